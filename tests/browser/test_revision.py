"""The revision that the page publishes, on which every other browser test waits."""

from contextlib import contextmanager

import psutil
from playwright.sync_api import expect

from tests.browser.harness import FIRST_START, IDLE

NOTE_FIRST_REVISION = """(old) => {
    window.first = new Promise((done) => new MutationObserver(function look() {
        if (dtvizRevision() > old) done([location.pathname, document.querySelectorAll('.node').length]);
        else requestAnimationFrame(look);
    }).observe(document.querySelector('[data-testid=stApp]'), { attributes: true }));
}"""


@contextmanager
def stalled(server):
    process = psutil.Process(server.pid)
    process.suspend()
    try:
        yield
    finally:
        process.resume()


def test_there_is_none_while_a_read_or_an_event_is_unanswered(app, server):
    before = app.open("grow").revision
    with stalled(server):
        app.node("0").locator(".title").click(force=True)
        assert app.page.evaluate("dtvizRevision()") is None
    assert app.settle().revision == before and app.inspected() == "0"
    with stalled(server):
        app.widget("fewer_leaves").locator("button:visible").click()
        assert app.page.evaluate("dtvizRevision()") is None
    assert app.settle().revision == before + 1


def test_a_silent_server_is_not_taken_for_an_answer(app, server):
    app.open("grow?sample=credit")
    with stalled(server):
        for name in ("C4.5", "ID3"):
            app.widget("algorithm").get_by_text(name).click()
        app.page.evaluate(f"void settled({FIRST_START}).then(() => (window.seen = document.body.innerText))")
        app.page.wait_for_timeout(600)
        assert app.page.evaluate("window.seen") is None
    assert "highest information gain" in app.page.wait_for_function("window.seen").json_value()


def test_a_run_that_leaves_its_page_is_no_revision(app):
    app.page.evaluate(NOTE_FIRST_REVISION, app.open().revision)
    app.press("grow")
    assert app.page.evaluate("first") == ["/grow", 5]


def test_there_is_none_until_components_have_loaded_but_buttons_already_work(app):
    held = []
    app.page.route("**/BidiComponent*.js", lambda route: held.append(route))
    app.page.goto(f"{app.address}/learn")
    app.widget("next").locator("button:visible").click(timeout=FIRST_START)
    expect(app.page.locator(IDLE)).to_contain_text("2 of 3")
    assert app.page.evaluate("globalThis.dtvizRevision?.()") is None
    held.pop().continue_()
    assert "2 of 3" in app.settle().text()
