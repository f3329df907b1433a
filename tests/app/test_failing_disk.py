"""Keeping on a disk that is slow, full, locked or damaged."""

import errno
import os
import sqlite3
import threading
from contextlib import closing

import pytest

from dtviz.ui.session.document import from_file
from dtviz.ui.session.environment import KEEP
from dtviz.ui.session.keeping import database
from dtviz.ui.session.keeping.database import Database
from dtviz.ui.session.keeping.keeper import keeper_of
from dtviz.ui.session.keeping.sessions import keep
from dtviz.ui.session.session import Session
from tests.app import kept_app
from tests.app.keeping import KEY, OTHER, PRIVATE, at, on_disk, opened, restart, saved
from tests.app.kept_app import key_of, lines, new_work, tables, warnings, with_seed

root, keeping = kept_app.root, kept_app.keeping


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
