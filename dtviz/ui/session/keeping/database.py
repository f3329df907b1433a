"""Kept works on disk: a SQLite file, and beside it the tables, named by digest. Servers may share both.

A table is written before the commit that names it, and deleted only after the last that named it.
"""

import json
import sqlite3
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NamedTuple

from dtviz.export.disk import write_privately
from dtviz.ui.session.owner import COOKIE_DAYS

KEPT_DAYS = 30  # since it was last open
MOST_GIGABYTES, MOST_WORKS = 2, 1000
OPEN_SECONDS = 900  # a work counts as open for this long after a server last said so
LOCK_SECONDS = 30  # to wait for another server's write
DAY = 86400

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS works (id PRIMARY KEY, owner, key, revision, last_open, removed, summary);
    CREATE TABLE IF NOT EXISTS parts (work REFERENCES works ON DELETE CASCADE, name, size, file, content);
    CREATE INDEX IF NOT EXISTS parts_by_work ON parts (work);
"""


@dataclass(frozen=True)
class KeptProject:
    """What Recent knows of a kept work."""

    id: str
    owner: str
    key: str  # of its address
    revision: str  # new at each change; becomes its key when another work takes its address
    saved_at: float
    table_digest: str
    name: str
    sample: str | None
    target: str
    hand_edits: int
    changed: bool  # since its table was opened
    opens_on_tree: bool
    removed: str | None = None  # why, until its owner has been told

    def moved_aside(self) -> "KeptProject":
        return replace(self, key=self.revision)


class File(NamedTuple):
    """A part of a work that is too large to write at every change."""

    name: str
    content: Callable[[], bytes]


Parts = dict[str, bytes | File]


def worth_listing(works: Collection[KeptProject]) -> list[KeptProject]:
    """In the same order, without a sample that was only looked at, or a mere copy of another's table."""
    tables = {(work.owner, work.table_digest) for work in works if work.changed}
    listed = []
    for work in works:
        if work.changed or not (work.sample or (work.owner, work.table_digest) in tables):
            listed.append(work)
            tables.add((work.owner, work.table_digest))
    return listed


class Database:
    def __init__(self, folder: Path) -> None:
        self.folder, self._file, self._tables = folder, folder / "works.sqlite", folder / "tables"

    def works(self) -> list[KeptProject]:
        with self._transaction("DEFERRED") as sql:
            return _works(sql)

    def parts(self, work: KeptProject) -> dict[str, bytes]:
        """One whose file has gone is left out."""
        with self._transaction("DEFERRED") as sql:
            rows = sql.execute("SELECT name, file, content FROM parts WHERE work = ?", [work.id])
            return {
                name: (self._tables / file).read_bytes() if file else content
                for name, file, content in rows
                if not file or (self._tables / file).exists()
            }

    def save(self, work: KeptProject, parts: Parts, *, only_if_new: bool = False) -> None:
        """Put it at its address. Another work that is there moves aside."""
        with self._transaction() as sql:
            if only_if_new and sql.execute("SELECT 1 FROM works WHERE id = ?", [work.id]).fetchone():
                return
            own = {file for (file,) in sql.execute("SELECT file FROM parts WHERE work = ?", [work.id])}
            sql.execute("UPDATE works SET key = revision WHERE owner = ? AND key = ?", [work.owner, work.key])
            row = work.id, work.owner, work.key, work.revision, time.time(), json.dumps(asdict(work))
            sql.execute("REPLACE INTO works VALUES (?, ?, ?, ?, ?, NULL, ?)", row)
            for name, part in parts.items():
                if isinstance(part, bytes):
                    sql.execute(
                        "INSERT INTO parts VALUES (?, ?, ?, NULL, ?)", [work.id, name, len(part), part]
                    )
                    continue
                file = self._tables / part.name
                if part.name not in own or not file.exists():  # another work's copy may be damaged
                    write_privately(file, part.content())
                size = file.stat().st_size
                sql.execute("INSERT INTO parts VALUES (?, ?, ?, ?, NULL)", [work.id, name, size, part.name])

    def delete(self, ids: Collection[str]) -> None:
        with self._transaction() as sql:
            sql.executemany("DELETE FROM works WHERE id = ?", zip(ids))

    def delete_unused_files(self) -> None:
        """Files are written under the same lock, so one that no work names is no write under way."""
        with self._transaction() as sql:
            used = {
                self._tables / file for (file,) in sql.execute("SELECT file FROM parts WHERE file NOT NULL")
            }
            for file in set(self._tables.iterdir()) - used:
                file.unlink()

    def sweep(self, open_addresses: Collection[tuple[str, str]]) -> None:
        """Remove what has expired, then what is past the bounds, but nothing that any server has open."""
        now = time.time()
        with self._transaction() as sql:
            opened = [(now, *address) for address in open_addresses]
            sql.executemany("UPDATE works SET last_open = ? WHERE owner = ? AND key = ?", opened)
            # By then its owner's cookie has gone, and nobody is left to tell.
            sql.execute(
                "DELETE FROM works WHERE removed NOT NULL AND last_open < ?", [now - COOKIE_DAYS * DAY]
            )
            idle = dict(sql.execute("SELECT id, ? - last_open FROM works", [now]))
            works = sorted((one for one in _works(sql) if not one.removed), key=lambda one: idle[one.id])
            listed = {work.id for work in worth_listing(works)}
            closed = [work for work in reversed(works) if idle[work.id] > OPEN_SECONDS]
            expired = {work.id for work in closed if idle[work.id] > KEPT_DAYS * DAY}
            for work in sorted(closed, key=lambda one: (one.id not in expired, one.id in listed)):
                if work.id not in expired and not _is_too_full(sql):
                    break
                sql.execute("DELETE FROM works WHERE id = ?", [work.id])
                if work.id in listed:  # only its name stays, to tell its owner by
                    why = "expired" if work.id in expired else "no_room"
                    row = work.id, work.owner, now, why, json.dumps(asdict(replace(work, target="")))
                    sql.execute("INSERT INTO works VALUES (?, ?, '', '', ?, ?, ?)", row)

    @contextmanager
    def _transaction(self, lock: str = "IMMEDIATE") -> Iterator[sqlite3.Connection]:
        for folder in (self.folder.parent, self.folder, self._tables):
            folder.mkdir(0o700, parents=True, exist_ok=True)
        if not self._file.exists():
            self._file.touch(0o600)  # the journal takes the same mode
        with closing(sqlite3.connect(self._file, LOCK_SECONDS)) as sql, sql:
            # Deleted rows are overwritten, and the default journal, unlike a write-ahead log, goes at commit.
            sql.executescript(f"PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON; {_SCHEMA} BEGIN {lock};")
            yield sql


def _works(sql: sqlite3.Connection) -> list[KeptProject]:
    rows = sql.execute("SELECT summary, key, removed FROM works")
    return [replace(KeptProject(**json.loads(summary)), key=key, removed=why) for summary, key, why in rows]


def _is_too_full(sql: sqlite3.Connection) -> bool:
    (count,) = sql.execute("SELECT count(*) FROM works WHERE removed IS NULL").fetchone()
    (size,) = sql.execute(
        "SELECT total(size) FROM (SELECT size FROM parts GROUP BY ifnull(file, rowid))"
    ).fetchone()
    return bool(count > MOST_WORKS or size > MOST_GIGABYTES * 2**30)
