"""Work on disk. A restart is a server that has lost its memory; other tests kill real ones."""

import errno
import io
import os
import sqlite3
import stat
import sys
import threading
import zipfile
from contextlib import closing
from dataclasses import replace

import pytest
import streamlit as st

from dtviz import project as project_module
from dtviz import steer
from dtviz.change import with_remedy, with_steps, with_target, with_weight
from dtviz.cli.arguments import parse
from dtviz.data.advice import Advice
from dtviz.data.reading import ReadOptions
from dtviz.data.steps import Rename
from dtviz.export.project_file import project_bytes
from dtviz.i18n import Translator
from dtviz.prune.methods import REP
from dtviz.prune.size import Leaves
from dtviz.ui.session.document import from_file, from_sample, read_again
from dtviz.ui.session.draft import new_draft
from dtviz.ui.session.environment import KEEP, OPEN_FILE
from dtviz.ui.session.keeping import database, policy
from dtviz.ui.session.keeping.database import Database
from dtviz.ui.session.keeping.keeper import Keeper, keeper_of
from dtviz.ui.session.keeping.sessions import keep
from dtviz.ui.session.links import link_query
from dtviz.ui.session.owner import COOKIE
from dtviz.ui.session.session import Session
from tests.app.keeping import KEY, OTHER, OWNER, PRIVATE, age, at, on_disk, opened, restart, saved
from tests.data.tables import workbook_of
from tests.shared import TABLES


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv(KEEP, "1")
    monkeypatch.setattr(Keeper, "_run", Keeper.sync)  # after that, the tests say when it writes
    yield tmp_path / "data" / "kept"
    restart()


@pytest.fixture
def keeping(start, root, monkeypatch):
    monkeypatch.setenv(KEEP, "1")

    def started(*page, **query):
        keeper_of(root).sync()
        return start(*page, **query)

    return started


def key_of(app):
    return app.at.session_state["session_key"]


def tables(root):
    keeper_of(root).sync()
    return sorted((root / "tables").iterdir())


def lines(app):
    return app.text.count('<p class="recent">')


def with_seed(app, seed):
    app.session.commit(app.project.changed(seed=seed))
    return app.go("data")


def warnings(app):
    return " ".join(warning.value for warning in app.at.warning)


def new_work(root, name, content=PRIVATE, key=KEY):
    return saved(at(root, Session(from_file(content, name), "en"), key))


def changed(document, **settings):
    return replace(document, project=document.project.changed(**settings))


def edited_ranges():
    project = (document := from_sample("iris", "en")).project.with_preset("textbook", "id3")
    other = next(one for one in project.search(0).candidates if one.split and one.split.column == 0)
    return replace(document, project=steer.with_split(project, 0, other.split))


def mended():
    document = from_file(b"x,w,y\n1,1.5,p\n2,2,q\n3,1,\n1,4,q\n", "own.csv")
    document = read_again(document, ReadOptions(kinds=(("x", "category"),)))
    project = with_remedy(document.project.changed(features=("x",)), Advice("no_target", "y", {}))
    project = with_steps(project, [*project.table.preparation.steps, Rename("x", "kind")])
    return replace(document, project=with_weight(project, "w"))


def with_test_file():
    document = from_sample("penguins", "en")
    table = document.project.table
    return changed(document, test_table=table.with_frame(table.frame[:50]), size=Leaves(3, REP()), seed=4)


def project_file(with_table):
    return from_file(project_bytes(from_sample("cpu", "en").project, with_table=with_table), "cpu.dtviz")


@pytest.mark.parametrize("is_grown", [False, True])
@pytest.mark.parametrize(
    "make", [edited_ranges, mended, with_test_file, lambda: project_file(True), lambda: project_file(False)]
)
def test_a_work_comes_back_whole(root, make, is_grown):
    document = make()
    if is_grown:
        _ = document.project.tree
    saved(at(root, Session(document, "en")))
    back = opened(root).document
    assert back.project.has_working == document.project.has_working and back.sample == document.sample
    files = [project_bytes(one.project, with_table=one.project.table.has_rows) for one in (document, back)]
    assert members(files[0]) == members(files[1])
    if (source := document.source) is not None:
        assert (back.source.content, back.source.options) == (source.content, source.options)


def members(project_file):
    archive = zipfile.ZipFile(io.BytesIO(project_file))
    return {name: archive.read(name) for name in archive.namelist()}


def test_an_upgrade_that_grows_other_trees_changes_no_kept_tree(keeping, monkeypatch):
    app = keeping("grow", sample="iris")
    leaves, key, fit = app.project.tree.is_leaf.sum(), key_of(app), project_module.Fit
    restart()

    class Stump(fit):
        def __init__(self, rows, recipe, *rest):
            super().__init__(rows, replace(recipe, max_depth=1), *rest)

    monkeypatch.setattr(project_module, "Fit", Stump)
    project = keeping("grow", key=key).project
    assert project.tree.is_leaf.sum() == leaves > 2 and not project.has_working
    assert project.regrown().tree.is_leaf.sum() == 2


def test_keeping_grows_no_tree(root, monkeypatch):
    monkeypatch.setattr(project_module, "Fit", None)
    new_work(root, "ungrown.csv")
    assert opened(root).project.table.name == "ungrown.csv"


def test_a_translated_sample_stays_itself_and_typed_cells_stay_unused(root):
    session = at(root, Session(changed(from_sample("loan", "zh"), seed=2), "zh"))
    draft = session.drafts[session.project.table] = new_draft(session.project.table)
    draft.rows = [[cell.replace("青年", "少年") for cell in row] for row in draft.rows]
    saved(session)
    back = opened(root)
    assert link_query(back.document, "zh") == link_query(session.document, "zh")
    assert back.has_unused_cells and back.draft.rows == draft.rows


def test_a_corrected_workbook_keeps_its_other_sheets(root):
    document = from_file(workbook_of(One=[["x", "y"], [1, "a"], [2, "b"]], Two=[["u"], [1]]), "two.xlsx")
    draft = new_draft(document.project.table)
    draft.rows = [*draft.rows, ["3", "b"]]
    saved(at(root, Session(draft.applied_to(document, ""), "en")))
    back = opened(root)
    assert len(back.project.table.frame) == 3 and back.document.source.corrected.reading.sheets == (
        "One",
        "Two",
    )


@pytest.mark.parametrize("had_a_tree", [False, True])
def test_steps_and_settings_are_kept_while_no_tree_can_grow(root, had_a_tree):
    rows = "".join(f"n{n},{n % 7},{'ab'[n % 2]}\n" for n in range(150))
    session = at(root, Session(from_file(f"name,x,y\n{rows}".encode(), "own.csv"), "en"))
    if had_a_tree:
        _ = session.project.tree
        saved(session)
    session.commit(with_target(session.project, "name"))  # too many classes
    session.commit(with_steps(session.project, [Rename("x", "day")]))
    saved(session, seed=5)
    back = opened(root).project
    assert (back.target, back.features, back.seed) == ("name", ("day", "y"), 5)
    assert back.table.frame.equals(session.project.table.frame)


def test_a_setting_or_a_step_writes_no_table_and_only_this_user_can_read_the_files(root):
    session = new_work(root, "own.csv")
    before = {file: file.stat().st_ino for file in tables(root)}
    session.commit(with_steps(session.project, [Rename("salary", "pay")]))
    saved(session, seed=1)
    restart()
    saved(opened(root), seed=2)
    assert {file: file.stat().st_ino for file in tables(root)} == before
    assert sorted(file.suffix for file in before) == [".bin", ".parquet"]
    modes = {stat.S_IMODE(path.stat().st_mode) for path in (root.parent, *root.parent.rglob("*"))}
    assert modes == {0o600, 0o700} or sys.platform == "win32"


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


def test_a_stalled_disk_holds_up_neither_the_first_screen_nor_a_click(start, root, monkeypatch):
    released, transaction, callers = threading.Event(), Database._transaction, set()

    def stalled(*arguments):
        callers.add(threading.current_thread().name)
        released.wait(60)
        return transaction(*arguments)

    monkeypatch.setenv(KEEP, "1")
    monkeypatch.setattr(Database, "_transaction", stalled)
    app = with_seed(start().upload("mine.csv", PRIVATE), 1).go("grow").go("data")
    assert lines(app) == 1 and callers == {"dtviz-keep"} and not root.exists()
    released.set()
    assert "mine.csv" not in app.click("forget_0").text and b"salary" not in on_disk(root)


@pytest.mark.parametrize(
    ("call", "code", "reason"),
    [
        ("fsync", errno.ENOSPC, "disk is full"),
        ("open", errno.EROFS, "read-only"),
        ("replace", errno.EACCES, "locked"),
    ],
)
def test_a_disk_that_refuses_gives_one_notice_keeps_the_last_version_and_is_tried_again(
    keeping, root, monkeypatch, call, code, reason
):
    def refuse(*_, **__):
        raise OSError(code, os.strerror(code))

    app, notices = keeping().upload("mine.csv", PRIVATE), []
    before = tables(root)
    with monkeypatch.context() as patch:
        patch.setattr(os, call, refuse)
        app.upload("other.csv", OTHER)
        for seed in (1, 2, 3):
            assert tables(root) == before
            notices += [one.value for one in with_seed(app, seed).at.warning if "kept" in one.value]
        assert opened(root, key_of(app)).project.table.name == "mine.csv"
    assert len(notices) == 1 and reason in notices[0]
    restart()
    assert keeping(key=key_of(app)).project.seed == 3


def test_a_moments_lock_loses_nothing_and_is_not_mentioned(keeping, root, monkeypatch):
    app = keeping().upload("mine.csv", PRIVATE)
    keeper_of(root).sync()
    monkeypatch.setattr(database, "LOCK_SECONDS", 0)
    with closing(sqlite3.connect(root / "works.sqlite")) as scanner:
        scanner.execute("BEGIN EXCLUSIVE")
        with_seed(app, 4)
        keeper_of(root).sync()
    assert opened(root, key_of(app)).project.seed == 4 and "kept" not in warnings(app.go("data"))


def test_a_write_that_succeeds_late_does_not_take_the_address_back(root, monkeypatch):
    session = at(root, Session(from_file(PRIVATE, "first.csv"), "en"))
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda _: os.close(-1))
        saved(session)
    session.commit(from_file(OTHER, "second.csv"))
    keep(session)
    failures = [OSError()]
    monkeypatch.setattr(os, "fsync", lambda _: failures and os.close(-len([failures.pop()])))
    keeper_of(root).sync()
    assert opened(root).project.table.name == "second.csv" and len(tables(root)) == 4


@pytest.mark.parametrize(
    ("damaged", "table", "seed", "notices"),
    [
        ("tables/*.bin", "mine.csv", 3, 0),
        ("tables/*.parquet", "mine.csv", 0, 1),
        ("tables/*", "loan.en.csv", 0, 1),
        ("works.sqlite", "loan.en.csv", 0, 1),
    ],
)
def test_a_damaged_file_gives_at_most_one_notice_and_the_rest_opens(
    keeping, root, damaged, table, seed, notices
):
    saved(new_work(root, "mine.csv"), seed=3)
    restart()
    for file in root.glob(damaged):
        file.write_bytes(b"\1" * 200)
    app = keeping(key=KEY)
    assert (app.project.table.name, app.project.seed) == (table, seed)
    assert sum("damaged" in warning.value for warning in app.at.warning) == notices


@pytest.mark.parametrize(
    ("address", "headers", "user", "said", "is_kept"),
    [
        ("127.0.0.1", {"Host": "localhost:8501"}, {}, "", True),
        ("::1", {"Host": "[::1]:8501"}, {}, "", True),
        ("0.0.0.0", {"Host": "localhost:8501"}, {}, "", False),
        (None, {"Host": "localhost:8501"}, {}, "", False),
        ("127.0.0.1", {"Host": "localhost.trees.test"}, {}, "", False),
        ("127.0.0.1", {"Host": "[bad"}, {}, "", False),
        ("127.0.0.1", {"Host": "127.0.0.1:8501", "X-Forwarded-For": "192.0.2.1"}, {}, "", False),
        ("127.0.0.1", {"Host": "localhost"}, {"is_logged_in": True}, "", False),
        ("127.0.0.1", {"Host": "localhost"}, {}, "0", False),
        ("0.0.0.0", {"Host": "trees.test"}, {"is_logged_in": True}, "1", True),
    ],
)
def test_work_is_kept_only_on_ones_own_machine_unless_said(
    monkeypatch, address, headers, user, said, is_kept
):
    monkeypatch.setattr(st, "session_state", {"has_cookie": True})
    monkeypatch.setattr(st, "get_option", {"server.address": address}.get)
    monkeypatch.setattr(type(st.context), "headers", headers)
    monkeypatch.setattr(st, "user", user)
    monkeypatch.setenv(KEEP, said)
    assert policy.is_kept() is is_kept


def test_a_server_that_keeps_nothing_neither_writes_nor_shows_kept_work(start, root, monkeypatch):
    new_work(root, "mine.csv")
    restart()
    before = on_disk(root)
    monkeypatch.setenv(KEEP, "0")
    app = start(key=KEY)
    assert "mine.csv" not in app.text and "memory for 12 hours" in app.text and "temporary files" in app.text
    app.upload("other.csv", PRIVATE)
    restart()
    assert on_disk(root) == before


def test_the_flags():
    lines = ([], ["--keep"], ["open", "--no-keep"], ["--keep", "open"])
    assert [parse(line, Translator()).keep for line in lines] == [None, True, False, True]
