"""Seeing all of a tree: its direction, the map, zooming, replay and very wide nodes."""

import pytest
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
OUTSIDE_THEIR_CARDS = """() => [...document.querySelectorAll('.node > text')].filter((text) => {
    const own = text.getBoundingClientRect();
    const box = text.parentNode.querySelector('.box').getBoundingClientRect();
    return own.left < box.left || own.right > box.right ||
        own.top < box.top - 1 || own.bottom > box.bottom + 1;
}).map((text) => text.textContent)"""
SELECTED = "[aria-selected=true] > .box"


@needs_shared
@pytest.mark.parametrize(
    ("name", "query", "scheme"),
    [("credit_data", "lang=en", "light"), ("ames", "lang=zh", "dark"), ("credit_data", "lang=zh", "light")],
)
def test_the_tallest_and_the_widest_first_tree_open_whole_with_their_words_inside(
    new_app, name, query, scheme
):
    app = new_app(color_scheme=scheme).open(f"?{query}").upload(SHARED / "real" / f"{name}.csv")
    for page in ("predict", "grow"):
        app.open(f"{page}?{app.page.url.partition('?')[2]}")
        assert app.page.locator(".node.leaf").count() == 12 and app.page.locator(".edge").count() == 22
        assert app.page.evaluate(SMALLEST_TEXT) >= 13 and app.page.evaluate(OUT_OF_VIEW, ".box") == 0
        assert app.page.evaluate(OUTSIDE_THEIR_CARDS) == []
    expect(role(app, "tree-map")).to_have_count(0)
    assert app.page.locator(".dtviz-table").first.evaluate("table => table.scrollWidth <= table.clientWidth")
    expect(role(app, "candidates")).to_be_in_viewport(ratio=1)


def test_in_a_smaller_window_nothing_is_cut_off(new_app):
    app = new_app(viewport={"width": 1280, "height": 640}).open("grow?sample=churn")
    assert app.page.evaluate(SMALLEST_TEXT) >= 13 and app.page.evaluate(OUTSIDE_THEIR_CARDS) == []
    assert app.page.locator(".frame.outline").count() or app.page.evaluate(OUT_OF_VIEW, ".box") == 0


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
    role(app, "tree-map").click(position={"x": 90, "y": 40})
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
    assert "town is town 9" in app.text("inspector")  # the last in alphabetical order
