"""Work on disk. A restart is a server that has lost its memory; the browser tests kill a real one."""

import errno
import io
import os
import stat
import threading
import time
import zipfile
from dataclasses import replace

import pytest
import streamlit as st

from dtviz import steer
from dtviz.cli.arguments import parse
from dtviz.data.advice import Advice
from dtviz.data.reading import ReadOptions
from dtviz.data.steps import Rename
from dtviz.export.project_file import open_project, project_bytes
from dtviz.i18n import Translator
from dtviz.prune.methods import REP
from dtviz.prune.size import Leaves
from dtviz.ui.session import current
from dtviz.ui.session.document import (
    from_file,
    from_sample,
    read_again,
    with_remedy,
    with_steps,
    with_target,
    with_weight,
)
from dtviz.ui.session.draft import new_draft
from dtviz.ui.session.environment import KEEP, OPEN_FILE
from dtviz.ui.session.keeping import policy, shelf, writer
from dtviz.ui.session.keeping.sessions import follow, keep, restored
from dtviz.ui.session.keeping.writer import WRITER, Kept
from dtviz.ui.session.links import link_query
from dtviz.ui.session.owner import COOKIE
from dtviz.ui.session.session import Session
from tests.shared import TABLES

PRIVATE = b"salary,y\n1,a\n2,b\n3,b\n"


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "PAUSE_SECONDS", 0)
    return tmp_path / "data" / "kept"


@pytest.fixture
def folder(root):
    return root / ("f" * 64) / ("0" * 16)


@pytest.fixture
def keeping(start, monkeypatch):
    monkeypatch.setenv(KEEP, "1")

    def started(*page, **query):
        WRITER.finish()
        return start(*page, **query)

    return started


def kept(session, folder):
    session.state(Kept).folder = folder
    keep(session)
    WRITER.finish()
    assert session.state(Kept).trouble is None
    return session


def restart(app):
    """Return the key in its address."""
    WRITER.finish()
    current.STORE._entries.clear()
    return app.at.session_state["visit_key"]


def files(root):
    WRITER.finish()
    return [file for file in root.rglob("*") if file.is_file()]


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


def saved(with_table):
    return from_file(project_bytes(from_sample("cpu", "en").project, with_table=with_table), "cpu.dtviz")


@pytest.mark.parametrize(
    "make", [edited_ranges, mended, with_test_file, lambda: saved(True), lambda: saved(False)]
)
def test_a_work_comes_back_whole(folder, make):
    document = kept(Session(make(), "en"), folder).document
    back = restored(folder, "en").document
    assert type(back.project) is type(document.project) and back.sample == document.sample
    documents = [project_bytes(one.project, with_table=bool(one.project.table)) for one in (document, back)]
    assert members(documents[0]) == members(documents[1])
    if document.source is not None:
        assert (back.source.content, back.source.options) == (
            document.source.content,
            document.source.options,
        )


def members(project_file):
    archive = zipfile.ZipFile(io.BytesIO(project_file))
    return {name: archive.read(name) for name in archive.namelist()}


def test_a_translated_sample_stays_itself_and_typed_cells_stay_unused(folder):
    session = Session(changed(from_sample("loan", "zh"), seed=2), "zh")
    session.draft = new_draft(session.project.table)
    session.draft.cells = session.draft.cells.replace("青年", "少年")
    back = restored(kept(session, folder).state(Kept).folder, "en")
    assert link_query(back.document, "zh") == link_query(session.document, "zh")
    assert back.has_unused_cells and back.draft.cells.equals(session.draft.cells)


@pytest.mark.parametrize("had_a_tree", [False, True])
def test_work_without_a_tree_is_kept_too(folder, had_a_tree):
    rows = "".join(f"n{n},{n % 7},{'ab'[n % 2]}\n" for n in range(150))
    session = Session(changed(from_file(f"name,x,y\n{rows}".encode(), "own.csv"), seed=5), "en")
    if had_a_tree:
        kept(session, folder)
    session.commit(with_target(session.project, "name"))  # too many classes
    back = restored(kept(session, folder).state(Kept).folder, "en").project
    assert (back.target, back.features, back.seed) == ("name", ("x", "y"), 5 if had_a_tree else 0)
    assert back.table.frame.equals(session.project.table.frame)


def test_a_setting_writes_no_table_and_only_this_user_can_read_the_files(folder, root):
    session = kept(Session(from_file(PRIVATE, "own.csv"), "en"), folder)
    before = {file.name: file.stat().st_ino for file in files(root)}
    for one in (session, restored(folder, "en")):
        one.commit(one.project.changed(seed=one.project.seed + 1 + (one is session)))
        kept(one, folder)
    after = {file.name: file.stat().st_ino for file in files(root)}
    assert sorted(name[:5] for name, _ in before.items() & after.items() if name != "work.json") == [
        "sourc",
        "table",
    ]
    assert len(after) == 4 and list(open_project(*folder.glob("table*")).table.frame["salary"]) == [1, 2, 3]
    assert {stat.S_IMODE(path.stat().st_mode) for path in root.parent.rglob("*")} == {0o600, 0o700}


def test_two_servers_follow_each_other(folder):
    here = kept(Session(from_file(PRIVATE, "own.csv"), "en"), folder)
    there = restored(folder, "en")
    there.commit(there.project.changed(seed=7))
    kept(there, folder)
    follow(here)
    assert (here.project.seed, here.past[-1].project.seed) == (7, 0)


def test_old_work_leftovers_and_work_past_the_size_are_swept(folder, root, monkeypatch):
    def document(number, days):
        place = folder.with_name(f"{number:016}")
        kept(Session(changed(from_file(PRIVATE, "own.csv"), seed=number), "en"), place)
        (place / ".left.part").write_bytes(PRIVATE)
        for path in (*place.iterdir(), place):
            os.utime(path, (time.time() - days * 86400,) * 2)
        return place

    with monkeypatch.context() as patch:
        patch.setattr(shelf, "sweep", lambda _: None)
        expired, older, newer, unfinished, latest = map(document, range(5), (30.1, 29.9, 2, 1, 0))
    (unfinished / "work.json").unlink()
    os.utime(unfinished, (0, 0))
    assert restored(expired, "en") is None
    shelf.sweep(root)
    assert sorted(folder.parent.iterdir()) == [older, newer, latest]
    assert [file.parent for file in root.rglob("*.part")] == [latest]  # which may still be being written
    monkeypatch.setattr(shelf, "MOST_GIGABYTES", (sum(f.stat().st_size for f in files(root)) - 1) / 2**30)
    shelf.sweep(root)
    assert sorted(folder.parent.iterdir()) == [newer, latest]


def test_a_stalled_disk_holds_up_no_click_and_forgetting_beats_it(keeping, root, monkeypatch):
    reached, released = threading.Event(), threading.Event()
    app = keeping().upload("mine.csv", PRIVATE)
    WRITER.finish()
    monkeypatch.setattr(os, "fsync", lambda _: (reached.set(), released.wait(30)))
    app.session.commit(app.project.changed(seed=1))
    assert app.go("data") and reached.wait(30)
    app.click("forget_0")
    assert not released.is_set() and "mine.csv" not in app.text and not app.session.past
    released.set()
    assert files(root) == []


def test_recent_lists_each_table_to_its_own_browser_until_it_is_forgotten(keeping, root, cookies):
    app = keeping().upload("<first>.csv", PRIVATE)
    WRITER.finish()
    key = restart(app.upload("second.csv", PRIVATE.replace(b"salary", b"age")))
    first_screen = keeping()
    assert all(text in first_screen.text for text in ("&lt;first&gt;.csv", f"key={key}", "server’s disk"))
    assert str(root) not in first_screen.text  # which only its own machine is told
    assert first_screen.text.count('<p class="recent">') == 2  # not the sample that was only looked at

    cookies[COOKIE], mine = "b" * 64, cookies[COOKIE]
    stranger = keeping(key=key)
    assert "fresh start" in stranger.at.warning[0].value and "second.csv" not in stranger.text
    cookies[COOKIE] = mine
    assert keeping(key=key).project.table.name == "second.csv"
    WRITER.finish()
    first_screen.click("forget_0")
    assert "fresh start" in keeping(key=key).at.warning[0].value
    assert [file.read_bytes() for file in files(root) if "source" in file.name] == [PRIVATE]


def test_a_given_file_starts_new_work_and_forgetting_takes_its_copies(keeping, root, monkeypatch):
    monkeypatch.setenv(OPEN_FILE, str(TABLES / "two-tests.csv"))
    key = restart(keeping().set("sample", "iris"))
    assert keeping(key=key).session.document.sample == "iris"
    keeping()
    app = keeping()
    WRITER.finish()
    assert app.project.table.name == "two-tests.csv" and app.go("data").text.count('"recent"') == 1
    app.click("forget_0")
    assert not [file for file in files(root) if "source" in file.name]


@pytest.mark.parametrize(
    ("call", "code", "reason"), [("fsync", errno.ENOSPC, "disk is full"), ("open", errno.EROFS, "read-only")]
)
def test_a_disk_that_refuses_gives_one_notice_and_keeps_the_last_version(
    keeping, root, monkeypatch, call, code, reason
):
    def refuse(*_, **__):
        raise OSError(code, os.strerror(code))

    app, notices = keeping().upload("mine.csv", PRIVATE), []
    before = files(root)
    with monkeypatch.context() as patch:
        patch.setattr(os, call, refuse)
        for seed in (1, 2, 3):
            app.session.commit(app.project.changed(seed=seed))
            notices += [warning.value for warning in app.go("data").at.warning if "kept" in warning.value]
            WRITER.finish()
    assert len(notices) == 1 and reason in notices[0] and files(root) == before
    app.session.commit(app.project.changed(seed=4))
    assert keeping(key=restart(app.go("data"))).project.seed == 4


@pytest.mark.parametrize(
    ("damaged", "table", "seed", "notices"),
    [("source*", "mine.csv", 3, 0), ("table*", "mine.csv", 0, 1), ("*", "loan.en.csv", 0, 1)],
)
def test_a_damaged_file_gives_at_most_one_notice_and_the_rest_opens(
    keeping, folder, root, damaged, table, seed, notices
):
    app = keeping().upload("mine.csv", PRIVATE)
    app.session.commit(app.project.changed(seed=3))
    key = restart(app.go("data"))
    for file in root.glob(f"*/{key}/{damaged}"):
        file.write_bytes(file.read_bytes()[:-9])
    app = keeping(key=key)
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


def test_a_server_that_keeps_nothing_neither_writes_nor_shows_kept_work(keeping, root, monkeypatch):
    key = restart(keeping().upload("mine.csv", PRIVATE))
    before = files(root)
    monkeypatch.setenv(KEEP, "0")
    app = keeping(key=key)
    assert "mine.csv" not in app.text and "memory for 12 hours" in app.text and "temporary files" in app.text
    app.upload("other.csv", PRIVATE)
    assert files(root) == before


def test_the_flags():
    lines = ([], ["--keep"], ["open", "--no-keep"], ["--keep", "open"])
    assert [parse(line, Translator()).keep for line in lines] == [None, True, False, True]
