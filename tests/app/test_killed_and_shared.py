"""Kept work under real processes: killed at any moment, and several at once."""

import json
import random
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from dtviz.ui.session.document import from_file
from dtviz.ui.session.keeping import database
from dtviz.ui.session.keeping.keeper import keeper_of
from dtviz.ui.session.keeping.sessions import is_outdated, trouble
from dtviz.ui.session.session import Session
from tests.app.keeping import KEY, OTHER, OWNER, PRIVATE, RECORDED, age, at, opened, restart, saved
from tests.shared import REPOSITORY

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and SIGKILL")
PROGRAM = [sys.executable, "-m", "tests.app.keeping"]


@pytest.fixture(autouse=True)
def stopped():
    yield
    restart()


def killed_at_every_step(folder, task):
    restart()
    subprocess.run([*PROGRAM, "kill", folder, task], cwd=REPOSITORY, check=True, timeout=300)
    return sorted(folder.glob("[0-9]*"), key=lambda root: int(root.name))


@contextmanager
def server(root, key):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([*PROGRAM, "serve", root, key], cwd=REPOSITORY, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def change(process, seed):
    print(seed, file=process.stdin)
    assert int(process.stdout.readline()) == seed


def test_a_kill_at_any_step_of_keeping_a_new_table_leaves_a_whole_version_at_the_address(tmp_path):
    saved(at(tmp_path / "start", Session(from_file(PRIVATE, "mine.csv"), "en")), seed=7)
    found = []
    for root in killed_at_every_step(tmp_path, "upload"):
        session, works = opened(root), keeper_of(root).works(OWNER)
        found.append(session.project.table.name)
        assert not session.notices and len(list((root / "tables").iterdir())) == 2 * len(works)
        assert [opened(root, work.key).project.seed for work in works if work.name == "mine.csv"] == [7]
        restart()
    assert found == sorted(found) and found.count("mine.csv") > 5 and found[-1] == "other.csv"


def test_a_kill_at_any_step_of_the_migration_loses_and_doubles_nothing(tmp_path):
    shown = json.loads((RECORDED / "shown.json").read_bytes())
    works = {one["key"]: one for one in (shown["test_file"], shown["typed_cells"])}
    for key in works:
        shutil.copytree(RECORDED / "version-1" / OWNER / key, tmp_path / "start" / OWNER / key)
    roots = killed_at_every_step(tmp_path, "migrate")
    assert len(roots) > 20
    for root in roots:
        for key, work in works.items():
            session = opened(root, key)
            assert (len(session.project.table.frame), session.project.seed) == (work["rows"], work["seed"])
            assert session.document.source is not None
        assert {work.key for work in keeper_of(root).works(OWNER)} == works.keys()
        assert sorted(path.name for path in root.iterdir()) == ["tables", "works.sqlite"]
        restart()


def test_a_kill_amid_constant_writes_leaves_the_last_that_was_finished_or_the_next(tmp_path):
    chance = random.Random(0)
    for first in (1000, 2000, 3000):
        with server(tmp_path, KEY) as process:
            change(process, first)
            print(*range(first + 1, first + 1000), sep="\n", file=process.stdin)
            time.sleep(chance.uniform(0.05, 0.3))
            process.kill()
            finished = int([first, *process.stdout.read().split()][-1])
        assert opened(tmp_path).project.seed in (finished, finished + 1)
        restart()


def test_two_servers_write_at_once_and_the_last_writer_wins(tmp_path):
    mine, theirs = saved(at(tmp_path, Session(from_file(OTHER, "mine.csv"), "en"))), "1" * 16
    with server(tmp_path, theirs) as busy, server(tmp_path, KEY) as rival:
        change(busy, 1)
        print(*range(2, 41), sep="\n", file=busy.stdin)
        assert [trouble(saved(mine, seed=seed)) for seed in range(1, 41)] == [None] * 40
        assert [int(busy.stdout.readline()) for _ in range(2, 41)][-1] == 40
        change(rival, 50)
        assert [opened(tmp_path, key).project.seed for key in (KEY, theirs)] == [50, 40]
        assert is_outdated(mine) and not is_outdated(saved(mine, seed=60))
    assert opened(tmp_path).project.seed == 60 and len(keeper_of(tmp_path).works(OWNER)) == 2


def test_a_work_that_is_open_in_another_server_is_not_removed(tmp_path, monkeypatch):
    only_open, changed, closed = "1" * 16, "2" * 16, "3" * 16
    for key in (only_open, closed):
        saved(at(tmp_path, Session(from_file(OTHER, key), "en"), key))
    restart()
    age(tmp_path, 29)
    with server(tmp_path, only_open) as one, server(tmp_path, changed) as other:
        change(one, 0)  # the seed that it has
        change(other, 5)
        monkeypatch.setattr(database, "MOST_WORKS", 0)
        keeper_of(tmp_path).sync(sweep=True)
        assert {work.key for work in keeper_of(tmp_path).works(OWNER)} == {only_open, changed}
