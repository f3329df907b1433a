import pytest


def inside(part, whole):
    a, b = part.bounding_box(), whole.bounding_box()
    return all(
        b[at] - 1 <= a[at] and a[at] + a[size] <= b[at] + b[size] + 1
        for at, size in (("x", "width"), ("y", "height"))
    )


@pytest.mark.parametrize(
    "query", ["sample=loan&columns=[0,1,2,3,4]", "sample=credit&lang=zh", "sample=churn"]
)
def test_three_trees_and_their_parting_are_in_view_at_once(app, query):
    app.open(f"compare?{query}")
    assert app.page.locator(".node.marked").count() == 3 and " unseen rows" in app.text("verdict").replace(
        "行没见过", " unseen rows"
    )
    assert (
        app.page.locator(".frame.outline").count() == 3 * ("churn" in query)
        and not app.page.locator(".fold").count()
    )
    for place in range(3):
        view = app.widget(f"contender_{place}")
        frame = view.locator(".frame")
        assert inside(view.locator(".nodes"), frame)
        assert frame.bounding_box()["y"] + frame.bounding_box()["height"] <= 768


def test_a_click_on_a_confusion_cell_lists_its_rows(app):
    app.open("compare?sample=credit").press("compare_tab", "Plots")
    for place, cell, said in (
        (2, 2, "answers “bad”"),
        (0, 3, "answers “good”"),
        (2, 2, "answers “bad”"),
    ):
        count = app.widget(f"confusion_{place}").locator(".textpoint").nth(cell)
        box, rows = count.bounding_box(), count.text_content()
        app.page.mouse.move(box["x"] - 25, box["y"])  # off the number, but within its cell
        app.page.wait_for_timeout(200)
        with app.revising():
            app.page.mouse.click(box["x"] - 25, box["y"])
        name = (
            app.widget(f"confusion_{place}")
            .locator("xpath=ancestor::*[@data-testid='stColumn']")
            .locator(".say")
        )
        assert f"{name.inner_text()} {said} for {rows} rows whose true class is “good”" in app.text("cell")
