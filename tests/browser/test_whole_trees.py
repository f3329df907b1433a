"""Seeing all of a tree: its direction, the map, zooming, replay and very wide nodes."""

from playwright.sync_api import expect

from tests.browser.test_main_job import SMALLEST_TEXT, role
from tests.shared import SHARED, needs_shared

OUT_OF_VIEW = """(selector) => {
    const frame = document.querySelector('.frame').getBoundingClientRect();
    return [...document.querySelectorAll(selector)].map((box) => box.getBoundingClientRect()).filter((box) =>
        box.left < frame.left || box.right > frame.right || box.top < frame.top || box.bottom > frame.bottom
    ).length;
}"""
COLOURED = """async () => {
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    const map = document.querySelector('[data-role=tree-map]');
    const pixels = map.getContext('2d').getImageData(0, 0, map.width, map.height).data;
    return pixels.filter((value, at) => at % 4 === 3 && value === 255).length;
}"""
SELECTED = "[aria-selected=true] > .box"


@needs_shared
def test_the_first_tree_opens_whole_and_the_tree_can_be_turned(app):
    app.open().upload(SHARED / "real" / "mlc_churn.csv")
    for page in ("Prune", "Grow"):
        app.go(page)
        assert app.leaves(".st-key-summary") == 11 <= app.page.locator(".node.leaf").count()
        assert app.page.evaluate(SMALLEST_TEXT) >= 11 and app.page.evaluate(OUT_OF_VIEW, ".box") == 0
    assert app.page.locator(".node.leaf").count() == 11
    expect(role(app, "tree-map")).to_have_count(0)
    role(app, "direction").click()
    expect(role(app, "tree-map")).to_be_visible()
    assert app.node("0").bounding_box()["y"] > app.node("root").bounding_box()["y"]


def test_the_map_follows_the_slider_and_opens_a_node(app):
    app.open("prune?sample=credit&goal=answers&pruning=none")
    box, coloured = role(app, "alpha").bounding_box(), [app.page.evaluate(COLOURED)]
    app.page.mouse.move(box["x"] + 8, box["y"] + 10)
    app.page.mouse.down()
    for share in (0.4, 0.7, 0.95):
        app.page.mouse.move(box["x"] + box["width"] * share, box["y"] + 10)
        coloured.append(app.page.evaluate(COLOURED))
    assert coloured == sorted(set(coloured), reverse=True)
    app.page.mouse.up()
    app.settle()
    role(app, "tree-map").click(position={"x": 90, "y": 80})
    assert app.settle().highlighted().count(".") >= 5 and app.page.evaluate(OUT_OF_VIEW, SELECTED) == 0


def test_replay_unfolds_and_zooming_in_finds_the_selection(app):
    app.open("grow?sample=credit&goal=answers&pruning=none")
    assert role(app, "step").inner_text().endswith(f"/ {app.leaves('.st-key-summary') - 1}")
    app.hurry(0, app.click("[data-role=first]"), *[app.click("[data-role=next]")] * 25)
    assert role(app, "step").inner_text().startswith("step 25 /")
    assert app.page.locator(".question:not(.unsplit)").count() == 25
    assert app.page.locator(".question:not(.unsplit) .fold").count() == 0
    assert app.highlighted() == app.inspected() and app.page.evaluate(OUT_OF_VIEW, SELECTED) == 0
    role(app, "expand").click()
    title = app.settle().node(app.highlighted()).locator(".title").first
    expect(title).to_be_hidden()
    role(app, "zoom-in").click()
    expect(title).to_be_visible()
    assert app.page.evaluate(OUT_OF_VIEW, SELECTED) == 0


def test_branches_beyond_the_sixtieth_can_be_reached(app):
    rows = "".join(f"town {n % 70},{'yes' if n % 2 else 'no'}\n" for n in range(700))
    file = {"name": "towns.csv", "mimeType": "text/csv", "buffer": f"town,bought\n{rows}".encode()}
    app.open().upload(file).go("Grow").press("preset", "Textbook").press("algorithm", "ID3")
    expect(app.node("69")).to_have_count(0)
    app.page.locator(".more").click()
    assert app.settle().click_node("69").highlighted() == "69"
    assert "town = town 9" in app.text("inspector")  # the last in alphabetical order
