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
        assert app.page.evaluate(SMALLEST_TEXT) >= 13 and app.page.locator(".fold").count() > 0
    app.click_node("0")
    assert "“duration” wins" in app.text("inspector") and "543" in app.text("inspector")

    app.go("Prune")
    full, faded = app.leaves("[data-role=readout]"), app.page.locator('[data-pruned="true"]')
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
    assert app.settle().leaves("[data-role=readout]") == live == int(app.text("size").split()[2])
    assert sent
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


def test_the_keyboard_walks_the_tree_as_a_diagram_and_as_an_outline(app):
    app.open("grow")
    app.page.locator(".frame").focus()
    for key in ("ArrowDown", "ArrowDown", "ArrowRight"):
        app.page.keyboard.press(key)
    expect(app.node("0.1")).to_have_attribute("aria-selected", "true")
    assert "has a job is yes" in app.settle().text("inspector")
    app.act("form").page.locator(".frame.outline").focus()
    app.hurry(0, *app.keys("ArrowUp", "ArrowLeft"))
    assert app.highlighted() == app.inspected() == "0"
    assert app.page.get_by_role("treeitem", level=3).count() == 2
    app.hurry(0, *app.keys("Enter"))
    assert app.page.get_by_role("treeitem", level=3).count() == 0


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
    assert "worse by 0.173" in app.pick("age").text("inspector")
    app.act("use-split")
    assert app.node("root").locator(".title").text_content() == "✎ age?"
    assert app.press("undo").node("root").locator(".title").text_content() == "owns a house?"


def test_a_threshold_can_be_picked_on_the_curve(app):
    app.open("grow?sample=iris&goal=answers").act("tab-cuts")
    app.page.locator(".cut-curve [data-set]").nth(20).click()
    threshold = app.settle().role("cuts").input_value()
    assert float(threshold) > 3
    assert f"up to {threshold}" in app.act("use-split").node("0").text_content()


def test_a_node_click_reruns_nothing_and_its_rows_can_be_downloaded(app):
    before = app.open("grow?sample=credit").revision
    assert app.click_node("0").act("tab-rows").revision == before
    with app.page.expect_download() as download:
        app.act("node-rows")
    count = int(re.search(r"Download the (\d+)", app.text("inspector"))[1])
    assert len(download.value.path().read_text("utf-8-sig").splitlines()) == count + 1 < 750


def test_groups_are_numbered_with_the_keyboard(app):
    app.open("grow").pick("credit").act("tab-cuts").role("groups").locator("input").first.focus()
    app.hurry(30, *app.keys("Control+a", "1", "Tab", "2", "Tab", "3"))
    assert app.page.locator(".groups input:focus").input_value() == "3"
    assert app.act("use-split").page.locator('[data-path="2"]').count() == 1


@pytest.mark.parametrize("method", ["REP", "PEP", "MEP", "EBP"])
def test_each_pruner_fades_what_it_cuts(app, method):
    app.open("prune?sample=credit&goal=answers").pruner(method).press("prune_tab", "Why").act("expand")
    standing = app.page.locator(":is(.leaf, .now-leaf):not([data-pruned])").count()
    assert app.page.locator("[data-pruned]").count() > 0 and "✂ cut" in app.text("pruning")
    assert 1 < standing <= leaves(app.text("summary"))


def test_clicking_the_curve_moves_the_slider(app):
    app.open("prune?sample=credit&goal=answers")
    before = int(role(app, "alpha").input_value())
    role(app, "curve").click(position={"x": 120, "y": 50})
    assert int(role(app, "alpha").input_value()) < before
    shown = app.settle().leaves("[data-role=readout]")
    assert "weakest link" in app.press("prune_tab", "Why").role("evidence").inner_text()
    assert leaves(app.go("Grow").text("summary")) == shown > 50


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
    assert leaves(role(app.go("Prune"), "readout").inner_text()) == sized
    box, faded = role(app, "alpha").bounding_box(), app.page.locator('[data-pruned="true"]')
    before = faded.count()
    app.page.mouse.move(box["x"] + box["width"] * 0.9, box["y"] + box["height"] / 2)
    app.page.mouse.down()
    live = leaves(role(app, "readout").inner_text())
    assert live < sized and faded.count() > before and role(app, "alpha").bounding_box() == box
    app.page.mouse.up()
    assert app.settle().role("alpha").bounding_box() == box and leaves(app.go("Grow").text("summary")) == live
