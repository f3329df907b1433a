"""The whole job in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.harness import running_server
from tests.shared import REPOSITORY

CREDIT = REPOSITORY / "dtviz" / "data" / "samples" / "credit.csv"
SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll('.dtviz-tree .node text')]
    .map((text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a))"""
PLACES = """() => Object.fromEntries([...document.querySelectorAll('[data-path]')]
    .map((node) => [node.dataset.path, node.getScreenCTM().e + ' ' + node.getScreenCTM().f]))"""


def role(app, name):
    return app.page.locator(f'[data-role="{name}"]')


def shown(app):
    return app.page.locator("[data-path]:not(.unborn)").count()


def leaves(text):
    return int(re.search(r"(\d+) lea", text)[1])


def test_upload_grow_click_and_drag_alpha(new_app):
    app = new_app(animated=True)
    app.open().upload(CREDIT).press("grow").press("preset", "Textbook")
    for algorithm, words in (
        ("ID3", "information gain: 0.095"),
        ("C4.5", "gain ratio"),
        ("CART", "(Gini): 0.372"),
    ):
        app.press("algorithm", algorithm)
        assert words in app.text("inspector")
        assert app.page.evaluate(SMALLEST_TEXT) >= 11 and app.page.locator(".fold").count() > 0
    app.click_node("0")
    assert "“duration” wins" in app.text("inspector") and "543" in app.text("inspector")

    app.go("Prune")
    full, faded = leaves(app.text("summary")), app.page.locator('[data-pruned="true"]')
    assert faded.count() == 0
    sent = []
    session = app.context.new_cdp_session(app.page)
    session.send("Network.enable")
    session.on("Network.webSocketFrameSent", sent.append)
    box = role(app, "alpha").bounding_box()
    middle = box["y"] + box["height"] / 2
    app.page.mouse.move(box["x"] + 8, middle)
    app.page.mouse.down()
    app.page.mouse.move(box["x"] + box["width"] * 0.94, middle, steps=12)
    live = leaves(role(app, "readout").inner_text())
    assert faded.count() > 0 and 1 < live < 12 < full and app.page.locator(".node.next").count() >= 1
    assert [frame for frame in sent if frame["response"]["opcode"] == 2] == []
    app.page.mouse.up()
    assert leaves(app.settle().text("summary")) == live
    assert sent

    app.widget("compact").locator("label").first.click()
    app.settle()
    assert faded.count() == 0 and shown(app) <= 2 * live - 1
    assert leaves(app.go("Grow").text("summary")) == live


def test_prune_opens_directly_on_a_fresh_server(new_app):
    with running_server() as address:
        app = new_app(address).open("prune")
        expect(role(app, "alpha")).to_be_visible()
        assert app.node("root").count() == 1 and "Compare" in app.text()
        # The root's g(t) is 0.48 / 2, below its child's 0.267 / 1.
        assert app.page.locator(".node.next").get_attribute("data-path") == "root"


def test_the_tree_can_be_dragged_zoomed_and_folded(app):
    app.open("grow?sample=credit&goal=answers&pruning=none")
    before, count = app.node("root").bounding_box(), shown(app)
    frame = app.page.locator(".frame").bounding_box()
    app.page.mouse.move(frame["x"] + 10, frame["y"] + 10)
    app.page.mouse.down()
    app.page.mouse.move(frame["x"] + 50, frame["y"] + 30, steps=3)
    app.page.mouse.up()
    assert app.node("root").bounding_box()["x"] == pytest.approx(before["x"] + 40, abs=1)
    role(app, "zoom-out").click()
    zoomed = app.node("root").bounding_box()
    assert zoomed["width"] < before["width"] * 0.85
    assert app.click_node("0").node("root").bounding_box()["x"] == pytest.approx(zoomed["x"], abs=2)
    app.page.locator(".fold").first.click()
    assert shown(app.settle()) > count
    app.click_node("root").node("root").locator(".refold").click()
    assert shown(app.settle()) == 1
    role(app, "expand").click()
    assert shown(app.settle()) == 255


def test_the_keyboard_walks_the_tree_and_the_picker_selects_in_it(app):
    app.open("grow")
    app.page.locator(".frame").focus()
    for key in ("ArrowDown", "ArrowDown", "ArrowRight"):
        app.page.keyboard.press(key)
    expect(app.node("0.1")).to_have_attribute("aria-selected", "true")
    assert "has a job = yes" in app.settle().text("inspector")
    app.choose("node", "owns a house = no")
    expect(app.node("0")).to_have_attribute("aria-selected", "true")


def test_stepping_unfolds_the_tree_in_place(app):
    app.open("grow")
    places = app.page.evaluate(PLACES)
    role(app, "first").click()
    assert shown(app) == 1
    role(app, "next").click()
    assert shown(app) == 3 and "“owns a house” wins" in app.settle().text("inspector")
    role(app, "play").click()
    assert shown(app) == 5 and "“has a job” wins" in app.settle().text("inspector")
    expect(app.node("0")).to_have_attribute("aria-selected", "true")
    role(app, "back").click()
    assert shown(app) == 3 and app.page.evaluate(PLACES) == places
    role(app, "last").click()
    assert role(app, "step").inner_text() == "step 2 / 2"


def test_a_forced_split_is_marked_and_can_be_undone(app):
    app.open("grow")
    app.widget("candidates").locator("tbody", has_text="age").click()
    assert "worse by 0.173" in app.settle().text("inspector")
    app.press("use_split")
    assert app.node("root").locator(".title").text_content() == "✎ age"
    assert app.press("undo").node("root").locator(".title").text_content() == "owns a house"


def test_a_threshold_can_be_picked_on_the_curve(app):
    app.open("grow?sample=iris&goal=answers").press("inspector_tab", "Cut points")
    point = app.widget("inspector").locator(".scatterlayer .point").nth(20)
    point.scroll_into_view_if_needed()
    point.hover(force=True)
    app.page.wait_for_selector(".hovertext")
    app.page.mouse.down()
    app.page.mouse.up()
    expect(app.widget("use_split")).to_be_visible()
    threshold = app.settle().widget("inspector").locator("input[type=number]").input_value()
    assert float(threshold) > 3
    assert f"up to {threshold}" in app.press("use_split").node("0").text_content()


@pytest.mark.parametrize("method", ["REP", "PEP", "MEP", "EBP"])
def test_each_pruner_fades_what_it_cuts(app, method):
    app.open("prune?sample=credit&goal=answers").press("method", method)
    role(app, "expand").click()
    app.settle()
    standing = app.page.locator(":is(.leaf, .now-leaf):not([data-pruned])").count()
    assert app.page.locator("[data-pruned]").count() > 0 and "✂ cut" in app.text("verdicts")
    assert 1 < standing <= leaves(app.text("summary"))


def test_clicking_the_curve_moves_the_slider(app):
    app.open("prune?sample=credit&goal=answers")
    before = int(role(app, "alpha").input_value())
    role(app, "curve").click(position={"x": 120, "y": 50})
    assert int(role(app, "alpha").input_value()) < before
    assert leaves(app.settle().text("summary")) == leaves(role(app, "readout").inner_text()) > 50
    assert "weakest link" in app.text("links")


def test_a_run_that_lasts_says_so_and_takes_no_clicks(new_app):
    page = new_app(animated=True).open("grow?lang=zh").page
    notice = "getComputedStyle(document.querySelector('.st-key-progress'), '::after')"
    assert page.evaluate(f"{notice}.content") == "none"
    page.get_by_test_id("stApp").evaluate("(app) => (app.dataset.testScriptState = 'running')")
    page.wait_for_function(f"{notice}.visibility === 'visible'")
    assert page.evaluate(f"[{notice}.content, {notice}.pointerEvents]") == ['"正在处理…"', "none"]


def test_the_slider_takes_over_from_leaves_without_a_jump(app):
    app.open("grow?sample=churn").press("fewer_leaves").press("fewer_leaves")
    sized = leaves(app.text("summary"))
    assert leaves(role(app.go("Prune"), "readout").inner_text()) == sized == leaves(app.text("summary"))
    box, faded = role(app, "alpha").bounding_box(), app.page.locator('[data-pruned="true"]')
    before = faded.count()
    app.page.mouse.move(box["x"] + box["width"] * 0.9, box["y"] + box["height"] / 2)
    app.page.mouse.down()
    live = leaves(role(app, "readout").inner_text())
    assert live < sized and faded.count() > before and role(app, "alpha").bounding_box() == box
    app.page.mouse.up()
    assert leaves(app.settle().text("summary")) == live and role(app, "alpha").bounding_box() == box
