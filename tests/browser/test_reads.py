"""The route that components read from answers only its own visitor, about the tree on screen."""

import sys

from dtviz.ui.session.owner import COOKIE
from tests.browser.harness import running_server


def a_read(app):
    """The address and token with which the inspector asks for a node."""
    with app.page.expect_request(lambda request: "node=0" in request.url) as asked:
        app.click_node("0")
    return asked.value.url, {"x-dtviz-token": asked.value.headers["x-dtviz-token"]}


def test_only_the_same_browser_and_account_get_an_answer(new_app):
    own, other = new_app().open("grow"), new_app().open("grow")
    (url, token), (_, other_token) = a_read(own), a_read(other)
    answer = own.context.request.get(url, headers=token)
    assert "has a job" in answer.text() and answer.headers["cache-control"] == "no-store"
    refused = [
        own.context.request.get(url),
        own.context.request.get(url, headers=other_token),
        other.context.request.get(url, headers=token),
        own.context.request.get(url, headers=token | {"origin": "http://127.0.0.1:9"}),
    ]
    own.context.add_cookies([{"name": "_streamlit_user", "value": "someone else", "url": own.address}])
    refused.append(own.context.request.get(url, headers=token))
    own.context.clear_cookies(name="_streamlit_user")
    own.context.clear_cookies(name=COOKIE)
    refused.append(own.context.request.get(url, headers=token))
    assert [(one.status, "has a job" in one.text()) for one in refused] == [(403, False)] * 6


def test_a_read_about_an_earlier_tree_is_refused(app):
    url, token = a_read(app.open("grow"))
    app.press("algorithm", "ID3")
    assert app.context.request.get(url, headers=token).status == 409


def test_reads_follow_a_base_path(new_app):
    def command(port):
        flags = [f"--server.port={port}", "--server.headless=true", "--server.baseUrlPath=trees/class"]
        return [sys.executable, "-m", "streamlit", "run", "app.py", *flags]

    with running_server(command, base="/trees/class") as address:
        app = new_app(address).open("grow")
        url, token = a_read(app)
        assert url.startswith(f"{address}/_dtviz?") and "“has a job” wins" in app.text("inspector")
        assert app.context.request.get(url.replace("/trees/class", ""), headers=token).status == 404


def test_pointing_at_an_algorithm_asks_ahead_and_changes_nothing(app):
    before = app.open("grow").text("summary")
    with app.page.expect_response(lambda answer: "pointed=ID3" in answer.url) as asked:
        app.widget("algorithm").locator("button", has_text="ID3").hover()
    assert asked.value.status == 200
    assert app.settle().text("summary") == before and not app.widget("undo").count()


def test_the_tree_pointed_at_shows_on_the_click_and_is_the_one_that_the_page_brings(app):
    frame = app.open("grow?sample=credit").page.locator(".dtviz-tree .frame")
    before, button = frame.text_content(), app.widget("algorithm").locator("button", has_text="C4.5")
    with app.page.expect_response(lambda answer: "pointed=C4.5" in answer.url) as asked:
        button.hover()
    asked.value.finished()
    app.page.wait_for_timeout(200)  # for the page to parse it
    early = button.evaluate("one => (one.click(), document.querySelector('.dtviz-tree .frame').textContent)")
    app.settle()
    assert before != early == frame.text_content()
    assert app.press("undo").page.locator(".dtviz-tree .frame").text_content() == before
