from playwright.sync_api import expect

from dtviz.data.samples import SAMPLES


def open_topic(app, title):
    app.widget("topic").get_by_text(title).click()
    return app.settle()


def test_a_student_pastes_fourteen_rows_and_practises(app):
    app.open().page.get_by_role("button", name="Paste").first.click()
    app.widget("pasted").locator("textarea").fill(SAMPLES["tennis"].path("en").read_text())
    app.press("use_pasted").go("Learn").widget("topic").get_by_text("Practise by hand").click()
    app.settle().press("practice_algorithm", "ID3")
    app.widget("practice_columns").get_by_text("humidity").click()
    app.settle().type("practice_answer", "0.151")
    expect(app.widget("practice_feedback")).to_contain_text("another column does better")
    app.widget("practice_columns").get_by_text("outlook").click()
    app.settle().type("practice_answer", "0.5")
    first_step = app.widget("practice_steps").locator("input").first
    expect(first_step).to_be_in_viewport()
    first_step.fill("0.652")
    app.press("check")
    expect(app.widget("practice_feedback")).to_contain_text("natural logarithm")
    first_step.fill("0.94")
    app.type("practice_answer", "0.246").press("next_node")
    expect(app.page.get_by_text("Now at the node where outlook is rainy (5 rows).")).to_be_visible()


def test_a_lessons_alpha_prunes_its_own_tree_and_outlasts_a_refresh(app):
    open_topic(app.open("learn"), "Overfitting").press("next")
    app.page.locator('[data-role="alpha"]').press("End")
    expect(app.node("0")).to_have_attribute("data-pruned", "true")
    expect(app.page.get_by_text("1 leaf · 70% right")).to_be_visible()
    app.settle().page.reload()
    expect(app.node("0")).to_have_attribute("data-pruned", "true")
    assert "3 leaves" in app.go("Grow").text("summary")
