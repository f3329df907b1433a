"""Users' work is kept, kept apart, and shown as they wrote it."""

import copy
import csv
import io
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

from playwright.sync_api import expect

from dtviz.ui.session.keeping.database import Database
from tests.browser.harness import running_server

PAGES = ("Grow", "Prune", "Compare", "Predict", "Export", "Learn", "Data")
SMALL = [("x", "y"), *[("a", "no"), ("b", "yes")] * 4]
COLUMN, TARGET = "**b** <i>x</i> $a^1$", '![p](//127.0.0.1:9/p) "q"'
VALUES, CLASSES = ("> 50K", r"a\n :smile:", "<b>&amp;"), ("<img src=x>", "`c` \\ [l](u)")


def as_upload(name, rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return {"name": name, "mimeType": "text/csv", "buffer": text.getvalue().encode()}


# The app, with a disk that hangs in the middle of a write once a file of this name exists.
STALLING = """
import pathlib, runpy, sqlite3, sys, threading
stall, connect = pathlib.Path(sys.argv.pop(1)), sqlite3.connect

def stalling(statement):
    if statement.startswith("INSERT INTO parts") and stall.exists():
        stall.unlink()
        threading.Event().wait()

def traced(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(stalling)
    return connection

sqlite3.connect = traced
runpy.run_module("dtviz", run_name="__main__")
"""


def wait_for(app, condition):
    for _ in range(600):
        if condition():
            return
        app.page.wait_for_timeout(50)
    raise TimeoutError


def test_work_outlives_a_refresh_and_a_server_killed_in_the_middle_of_a_write(
    new_app, server, data_folder, tmp_path
):
    def command(port):
        return [sys.executable, "-c", STALLING, tmp_path / "stall", "--no-browser", f"--port={port}"]

    def kept():
        works = Database(Path(data_folder["DTVIZ_DATA_DIR"]) / "kept").works()
        return [work.hand_edits for work in works if work.name == "mine.csv"]

    rows = [
        ("wind", "sun", "play"),
        *((n, "ab"[n % 2], "yes" if n < 5 else "no") for n in (1, 1, 2, 4, 7, 8, 8, 10)),
    ]
    with running_server(command, env=data_folder) as first:
        app = new_app(first).open()
        app.upload(as_upload("mine.csv", rows)).go("Grow").press("algorithm", "C4.5")
        app.pick("sun").act("use-split")
        app.page.reload()
        expect(app.node("root").locator(".title")).to_have_text("✎ sun?")
        wait_for(app, lambda: kept() == [1])
        (tmp_path / "stall").touch()
        app.settle().press("reset")
        wait_for(app, lambda: not (tmp_path / "stall").exists())
        expect(app.node("root").locator(".title")).to_have_text("wind?")

    with running_server(env=data_folder, port=int(first.rsplit(":")[-1])):
        expect(app.node("root").locator(".title")).to_have_text("✎ sun?")  # the open tab, untouched
        assert app.settle().click_node("1").inspected() == "1"
        assert "mine.csv" in app.text() and "highest gain ratio" in app.text()
        assert app.page.get_by_test_id("stAlert").count() == 0
        app.page.goto("about:blank")

    app.address = server  # on another port
    app.open().widget("recent").get_by_role("link", name="mine.csv").click()
    expect(app.node("root").locator(".title")).to_have_text("✎ sun?")
    app.settle().go("Data").page.get_by_role("button", name="Recent").click()
    assert kept() and "Loan applications: 15 rows" in app.press("forget_0").text()
    assert kept() == []


def test_two_users_never_see_each_others_data(new_app):
    first, second = new_app().open(), new_app().open()
    for app, secret in ((first, "salary"), (second, "diagnosis")):
        app.upload(as_upload("table.csv", [(secret, "y"), *[("a", "no"), ("b", "yes")] * 4])).go("Grow")
    assert "salary" in first.go("Prune").text() and "diagnosis" not in first.page.content()
    assert "diagnosis" in second.go("Prune").text() and "salary" not in second.page.content()
    assert "owns a house" in new_app().open("grow").text()


def path_of(app):
    return app.page.url.removeprefix(f"{app.address}/")


def test_a_copied_address_leaks_nothing_in_either_direction(new_app):
    first = new_app().open().upload(as_upload("salaries.csv", SMALL)).sample("Play tennis")
    address = path_of(first)
    first.page.goto("about:blank")
    second = new_app().open(address)
    assert "belongs to another browser" in second.text() and "Loan applications: 15 rows" in second.text()
    assert second.widget("undo").count() == 0
    second.upload(as_upload("diagnoses.csv", SMALL))
    assert "Play tennis: 14 rows" in first.open(address).text()
    assert "salaries.csv" in first.press("undo").text()
    assert "diagnoses.csv" not in first.open(path_of(second)).text()
    assert "dtviz" not in first.page.evaluate("document.cookie")


def test_a_top_link_opened_in_a_new_tab_shows_the_same_work_and_both_stay_current(app):
    app.open().upload(as_upload("mine.csv", SMALL)).go("Grow")
    with app.context.expect_page() as opened:
        app.page.get_by_test_id("stTopNavLink").filter(has_text="Prune").click(button="middle")
    other = copy.copy(app)
    other.page = opened.value
    other.page.bring_to_front()
    expect(other.page.locator('[data-role="alpha"]')).to_be_visible(timeout=30_000)
    assert "mine.csv" in other.settle().text() and "/prune?" in other.page.url
    other.press("algorithm", "ID3")
    app.page.bring_to_front()
    expect(app.role("inspector")).to_contain_text("highest information gain")
    other.page.bring_to_front()
    assert "Loan applications" in other.open("grow").text()  # an address without a key is a new work
    other.press("algorithm", "C4.5")
    app.page.bring_to_front()
    assert "highest information gain" in app.go("Prune").go("Grow").text()


def test_only_the_page_sets_the_cookie_and_no_shared_cache_may_keep_it(server):
    with closing(HTTPConnection(server.removeprefix("http://"))) as connection:

        def headers(path, accept):
            connection.request("GET", path, headers={"Accept": accept})
            response = connection.getresponse()
            response.read()
            return response.headers

        pages = [headers(path, "text/html") for path in ("/", "/grow")]
        assert len({page["Set-Cookie"] for page in pages}) == 2
        assert all("private" in page["Cache-Control"] and "HttpOnly" in page["Set-Cookie"] for page in pages)
        assert headers("/favicon.png", "image/*")["Set-Cookie"] is None


def test_markup_in_a_table_stays_text_on_every_page(app):
    rows = [(COLUMN, "_n_ <u>", "~~k~~", TARGET)]
    rows += [(VALUES[n % 3], n % 7 + 0.5, "same", CLASSES[n % 3 == 0]) for n in range(30)]
    app.open().upload(as_upload("*my* <b>file.csv", rows))
    assert "*my* <b>file.csv" in app.text() and "“~~k~~”" in app.text()
    app.go("Grow").press("algorithm", "ID3")
    drawn = app.page.locator(".dtviz-tree").text_content()
    assert all(text in drawn for text in (COLUMN, TARGET, *VALUES, *CLASSES))
    assert COLUMN in app.text("inspector") and CLASSES[0] in app.text("inspector")
    app.pick("_n_ <u>").press("algorithm", "CART").pick("_n_ <u>").act("tab-cuts")
    assert all(name in app.page.locator(".cut-curve").text_content() for name in CLASSES)
    assert all(value in app.act("tab-rows").role("rows").inner_text() for value in VALUES)
    for page in PAGES:
        app.go(page)
        assert app.page.locator('img[src="x"], img[src*="9/p"], a[href="u"], u, del').count() == 0, page
        assert (
            app.page.locator("i, b, strong")
            .filter(has_text="x")
            .filter(has_not_text="p")
            .all_inner_texts()
            .count("x")
            == 0
        ), page


def test_the_language_follows_the_browser_and_stays_in_the_address(new_app):
    app = new_app(locale="zh-CN").open().go("生长")
    assert "有自己的房子" in app.text("inspector") and "lang=zh" in app.page.url
    app.press("language", "English").go("Prune")
    assert "lang=en" in app.page.url and "owns a house" in app.text()
