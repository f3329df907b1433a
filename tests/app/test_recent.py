"""Which works are listed, forgotten and removed."""

import pytest

from dtviz.change import with_steps
from dtviz.data.steps import Rename
from dtviz.ui.session.document import from_sample
from dtviz.ui.session.environment import KEEP, OPEN_FILE
from dtviz.ui.session.keeping import database
from dtviz.ui.session.keeping.keeper import keeper_of
from dtviz.ui.session.owner import COOKIE
from dtviz.ui.session.session import Session
from tests.app import kept_app
from tests.app.keeping import KEY, OTHER, OWNER, PRIVATE, age, at, on_disk, opened, restart, saved
from tests.app.kept_app import key_of, lines, new_work, tables, warnings, with_seed
from tests.shared import TABLES

root, keeping = kept_app.root, kept_app.keeping


@pytest.mark.parametrize("has_time_to_write", [False, True])
@pytest.mark.parametrize("second", [OTHER, PRIVATE])
def test_a_second_table_of_the_same_name_leaves_the_first_ones_work(keeping, root, second, has_time_to_write):
    app = with_seed(keeping().upload("export.csv", PRIVATE), 3)
    if has_time_to_write:
        keeper_of(root).sync()
    assert lines(app.upload("export.csv", second)) == 2
    (first,) = (work.key for work in keeper_of(root).works(OWNER) if work.changed)
    assert f"key={first}" in app.text
    restart()
    assert keeping(key=first).project.seed == 3
    assert keeping(key=key_of(app)).session.document.source.content == second


def test_a_sample_that_is_chosen_again_leaves_the_work_on_it_and_a_translation_is_no_change(keeping):
    app = keeping().set("language", "zh").set("language", "en")
    assert lines(app) == 0 and lines(with_seed(app, 3).set("language", "zh")) == 1
    assert lines(app.set("sample", "iris").set("sample", "loan")) == 1


def test_undo_leads_back_to_the_same_work_unless_it_has_since_been_changed_elsewhere(keeping, root):
    app = keeping().upload("first.csv", PRIVATE).upload("second.csv", OTHER)
    assert lines(app.click("undo")) == lines(app.click("redo")) == 2
    (first,) = (work.key for work in keeper_of(root).works(OWNER) if work.name == "first.csv")
    with_seed(keeping(key=first), 9)
    assert lines(app.click("undo")) == 3
    restart()
    assert keeping(key=first).project.seed == 9


def test_forgetting_leaves_no_trace_of_the_work_on_disk_or_in_undo(keeping, root):
    rows = "".join(f"{'private' * 40}{n % 9},{n},{'ab'[n % 3 == 0]}\n" for n in range(60))
    app = keeping().upload("secret.csv", f"wage,n,y\n{rows}".encode()).go("grow").go("data")
    keeper_of(root).sync()
    app.upload("other.csv", OTHER)
    keeper_of(root).sync()
    app.click("undo").session.commit(with_steps(app.project, [Rename("wage", "income")]))
    app.go("grow").go("data")
    keeper_of(root).sync()
    traces = (b"private", b"secret.csv", b"wage", b"income")
    assert all(trace in on_disk(root) for trace in traces)
    assert "Forgotten." in app.click("forget_0").text
    assert not any(trace in on_disk(root) for trace in traces) and not app.session.past
    assert lines(app.go("data")) == 1 and "other.csv" in app.text and b"Oslo" in on_disk(root)


def test_a_work_forgotten_in_one_tab_leaves_the_undo_of_another(keeping):
    app = keeping().upload("first.csv", PRIVATE).upload("second.csv", OTHER)
    keeping().click("forget_1")
    assert [one.project.table.name for one in app.session.past] == ["loan.en.csv"]


def test_forget_all_asks_first(keeping, root):
    app = keeping().upload("first.csv", PRIVATE).upload("second.csv", OTHER)
    assert "cannot be undone" in app.click("forget_all").text and lines(app) == 2
    assert "cannot be undone" not in app.click("forget_none").text and lines(app) == 2
    app.click("forget_all").click("forget_all_yes")
    assert lines(app) == 0 and tables(root) == []


def test_recent_lists_each_table_to_its_own_browser_until_it_is_forgotten(keeping, root, cookies):
    key = key_of(keeping().upload("<first>.csv", PRIVATE).upload("second.csv", OTHER))
    restart()
    first_screen = keeping()
    assert all(text in first_screen.text for text in ("&lt;first&gt;.csv", f"key={key}", "server’s disk"))
    assert str(root) not in first_screen.text  # which only its own machine is told
    assert lines(first_screen) == 2  # not the sample that was only looked at

    cookies[COOKIE], mine = "b" * 64, cookies[COOKIE]
    stranger = keeping(key=key)
    assert "fresh start" in warnings(stranger) and "second.csv" not in stranger.text
    cookies[COOKIE] = mine
    assert keeping(key=key).project.table.name == "second.csv"
    first_screen.click("forget_0")
    assert "fresh start" in warnings(keeping(key=key))
    assert [file.read_bytes() for file in tables(root) if file.suffix == ".bin"] == [PRIVATE]


def test_a_given_file_starts_new_work_and_forgetting_takes_its_copies(keeping, root, monkeypatch):
    monkeypatch.setenv(OPEN_FILE, str(TABLES / "two-tests.csv"))
    key = key_of(keeping().set("sample", "iris"))
    restart()
    assert keeping(key=key).session.document.sample == "iris"
    keeping()
    app = keeping()
    assert app.project.table.name == "two-tests.csv" and lines(app) == 1
    app.click("forget_0").go("grow")
    assert not [file for file in tables(root) if file.suffix == ".bin"]


def test_a_page_that_is_loaded_again_shows_another_servers_change(keeping, root):
    key = key_of(keeping().upload("mine.csv", PRIVATE))
    keeper_of(root).sync()
    saved(opened(root, key), seed=7)
    assert keeping(key=key).project.seed == 7


@pytest.mark.parametrize(
    ("days", "bound", "value", "removed", "words"),
    [
        (27.5, "KEPT_DAYS", 29, "“0.csv”.", "after 30 days"),
        (0.1, "MOST_WORKS", 3, "“0.csv”.", "make room"),
        (0.1, "MOST_GIGABYTES", 4000 / 2**30, "“0.csv”, “1.csv”.", "make room"),
    ],
)
def test_the_owner_is_told_once_of_work_that_expires_or_makes_room(
    keeping, root, monkeypatch, cookies, days, bound, value, removed, words
):
    for number in range(3):
        new_work(root, f"{number}.csv", PRIVATE + b"%d,a\n" % number, key=f"{number:016}")
        saved(at(root, Session(from_sample("iris", "en"), "en"), f"{number + 5:016}"))
        restart()
        age(root, 1 if number < 2 else days)
    app = keeping(key=f"{2:016}")
    cookies[COOKIE], mine = "b" * 64, cookies[COOKIE]
    stranger = keeping()
    monkeypatch.setattr(database, bound, value)
    keeper_of(root).sync(sweep=True)
    assert not warnings(stranger.go("data"))
    cookies[COOKIE] = mine
    said = warnings(app.go("grow"))
    assert words in said and said.endswith(f": {removed}")
    assert len([file for file in tables(root) if file.suffix == ".bin"]) == 3 - removed.count("csv")
    assert not warnings(app.go("grow")) and b"0.csv" not in on_disk(root)
    restart()
    assert not warnings(keeping("grow", key=f"{2:016}"))


def test_open_work_is_never_removed(keeping, root, monkeypatch):
    apps = [keeping().upload(f"{number}.csv", PRIVATE) for number in range(3)]
    keeper_of(root).sync()
    age(root, 31)
    monkeypatch.setattr(database, "MOST_GIGABYTES", 0)
    keeper_of(root).sync(sweep=True)
    restart()
    assert [keeping(key=key_of(app)).project.table.name for app in apps] == ["0.csv", "1.csv", "2.csv"]


def test_an_address_still_opens_work_that_would_have_expired_while_no_server_ran(start, root, monkeypatch):
    monkeypatch.setenv(KEEP, "1")
    new_work(root, "mine.csv")
    restart()
    age(root, 45)
    assert start(key=KEY).project.table.name == "mine.csv"
