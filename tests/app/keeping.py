"""Helpers for the tests of kept work. As a program, it is a server's keeping in a process of its own."""

import gc
import os
import shutil
import signal
import sqlite3
import sys
from contextlib import closing
from itertools import count
from pathlib import Path

from dtviz.i18n import Translator
from dtviz.ui.session import current
from dtviz.ui.session.document import from_file
from dtviz.ui.session.keeping import keeper
from dtviz.ui.session.keeping.keeper import keeper_of, stop_keeping
from dtviz.ui.session.keeping.sessions import Keeping, keep, restored
from dtviz.ui.session.session import Session

RECORDED = Path(__file__).with_name("kept")
OWNER = next((RECORDED / "version-1").iterdir()).name  # of the cookie that the tests' browser has
KEY = "0" * 16
PRIVATE = b"salary,y\n1,a\n2,b\n3,b\n"
OTHER = b"city,price\nRome,1\nOslo,5\nRome,2\nOslo,7\n"


def at(root, session, key=KEY):
    state = session.state(Keeping)
    state.keeper = keeper_of(root)
    state.address = state.keeper.address(OWNER, key)
    return session


def saved(session, **changes):
    session.commit(session.project.changed(**changes))
    keep(session)
    session.state(Keeping).keeper.sync()
    return session


def opened(root, key=KEY, language="en"):
    keeper = keeper_of(root)
    session = restored(keeper, keeper.address(OWNER, key), Translator(language))
    return session and at(root, session, key)


def restart():
    """The server loses its memory."""
    stop_keeping()
    current.STORE._entries.clear()
    gc.collect()


def age(root, days):
    with closing(sqlite3.connect(root / "works.sqlite")) as sql, sql:
        sql.execute("UPDATE works SET last_open = last_open - ?", [days * 86400])


def on_disk(root):
    return b"".join(file.read_bytes() for file in sorted(root.rglob("*")) if file.is_file())


def die_at(step):
    """Kill this process just before its so-manieth dealing with the disk."""
    steps, connect = count(), sqlite3.connect

    def act():
        if next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    def traced(*arguments):
        connection = connect(*arguments)
        connection.set_trace_callback(lambda text: text.startswith(("INSERT", "COMMIT")) and act())
        return connection

    sqlite3.connect = traced
    sys.addaudithook(lambda event, _: event in ("os.rename", "os.remove", "os.rmdir") and act())


def kill_at_every_step(folder, task):
    """Leave a numbered copy of `folder`/start for each step, as a kill there left it."""
    keeper.Keeper._run = lambda _: None  # only the task's own thread writes, so the steps are the same
    from_file(OTHER, "warm.csv").project.table.frame.to_parquet()
    for step in count():
        root = shutil.copytree(folder / "start", folder / str(step))
        if os.fork() == 0:
            session = opened(root) if task == "upload" else None
            die_at(step)
            if session is not None:
                session.commit(from_file(OTHER, "other.csv"))
                keep(session)
            keeper_of(root).sync()
            os._exit(0)
        if (status := os.wait()[1]) != signal.SIGKILL:
            sys.exit(status)


def serve(root, key):
    """Open a work, and change its seed to each number that comes in."""
    session = opened(root, key) or at(
        root, Session(from_file(PRIVATE + key.encode() + b",a\n", key), "en"), key
    )
    for line in sys.stdin:
        print(saved(session, seed=int(line)).project.seed, flush=True)


if __name__ == "__main__":
    {"kill": kill_at_every_step, "serve": serve}[sys.argv[1]](Path(sys.argv[2]), sys.argv[3])
