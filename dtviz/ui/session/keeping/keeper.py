"""The one thread that writes kept work, and its list of the works, so that a run never waits for the disk."""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakValueDictionary

from dtviz.ui.session.keeping.database import OPEN_SECONDS, Database, KeptProject, Parts
from dtviz.ui.session.keeping.version_1 import migrate

PAUSE_SECONDS = 0.2  # lets the page reach the browser first, and makes one write of several quick changes
POLL_SECONDS = 2  # for other servers' changes, and before a failed write is tried again
DISK_ERRORS = (OSError, sqlite3.Error)


@dataclass(frozen=True)
class Address:
    """Its work is open for as long as a session or a connection holds this object."""

    owner: str
    key: str


@dataclass
class _Change:
    work: KeptProject
    parts: Callable[[], Parts]
    trouble: Exception | None  # of the last try


class Keeper:
    def __init__(self, folder: Path) -> None:
        self.database = Database(folder)
        self.has_list = False
        self._saved: list[KeptProject] = []
        self._unsaved: dict[str, _Change] = {}  # the latest of each work, oldest first
        self._told: set[str] = set()  # removed works whose owners know it
        self._open: WeakValueDictionary[tuple[str, str], Address] = WeakValueDictionary()
        self._lock = threading.Lock()  # over those four, and never held while the disk works
        self._disk = threading.RLock()
        self._sweep_at = 0.0
        self._wake, self._stopped = threading.Event(), False
        self._thread = threading.Thread(target=self._run, name="dtviz-keep", daemon=True)

    def address(self, owner: str, key: str) -> Address:
        with self._lock:
            address = self._open.setdefault((owner, key), Address(owner, key))
            if self._thread.ident is None:  # only now, or its first sweep might remove this very work
                self._thread.start()
            return address

    def works(self, owner: str) -> list[KeptProject]:
        """The latest first, as they will be when all changes are written."""
        with self._lock:
            works = {work.id: work for work in self._saved if work.owner == owner and not work.removed}
            unsaved = [change.work for change in self._unsaved.values() if change.work.owner == owner]
        for new in unsaved:
            works |= {work.id: work.moved_aside() for work in works.values() if work.key == new.key}
            works[new.id] = new
        return sorted(works.values(), key=lambda work: -work.saved_at)

    def take_removed(self, owner: str) -> list[KeptProject]:
        """Those that expired or made room. Each is given out once."""
        with self._lock:
            removed = [work for work in self._saved if work.owner == owner and work.removed]
            untold = [work for work in removed if work.id not in self._told]
            self._told |= {work.id for work in untold}
        return untold

    def trouble(self, work: KeptProject) -> Exception | None:
        change = self._unsaved.get(work.id)
        return change.trouble if change else None

    def save(self, work: KeptProject, parts: Callable[[], Parts]) -> None:
        with self._lock:
            trouble = self.trouble(work)
            self._unsaved.pop(work.id, None)
            self._unsaved[work.id] = _Change(work, parts, trouble)
        self._wake.set()

    def read(self, address: Address) -> tuple[KeptProject, dict[str, bytes]] | None:
        """This waits for the disk, as `forget` does."""
        with self._disk:
            self.sync(sweep=True)  # so that other servers know that it is open
            migrate(self.database, address.owner, address.key)  # raises what a sweep would pass over
            for work in self.database.works():
                if Address(work.owner, work.key) == address:
                    return work, self.database.parts(work)
        return None

    def forget(self, owner: str, ids: Collection[str]) -> None:
        with self._disk:
            migrate(self.database, owner)  # an old folder that stayed would bring its work back
            self.database.delete(ids)
            with self._lock:
                self._saved = [work for work in self._saved if work.id not in ids]
                self._unsaved = {one: change for one, change in self._unsaved.items() if one not in ids}
            self.database.delete_unused_files()

    def sync(self, *, sweep: bool = False) -> None:
        """Write all changes, and learn those of other servers."""
        with self._disk:
            with self._lock:
                changes, opened = list(self._unsaved.values()), list(self._open)
                told = [work.id for work in self._saved if work.removed and work.id in self._told]
            for change in changes:
                self._write(change)
            if sweep or changes or told or time.monotonic() >= self._sweep_at:
                self._sweep_at = time.monotonic() + OPEN_SECONDS / 3
                with suppress(*DISK_ERRORS):
                    migrate(self.database)
                with suppress(*DISK_ERRORS):
                    self.database.delete(told)
                    self.database.sweep(opened)
                with suppress(*DISK_ERRORS):
                    self.database.delete_unused_files()
            with suppress(*DISK_ERRORS):
                self._saved = self.database.works()
            self.has_list = True

    def stop(self) -> None:
        self._stopped = True
        self.sync()

    def _run(self) -> None:
        while not self._stopped:
            started = time.thread_time()
            self.sync()
            # A large table that fails again and again must not take a core.
            self._wake.wait(POLL_SECONDS + 10 * (time.thread_time() - started))
            time.sleep(PAUSE_SECONDS)
            self._wake.clear()

    def _write(self, change: _Change) -> None:
        """A change that fails stays, to be tried again for as long as its address is open."""
        work = change.work
        try:
            self.database.save(work, change.parts())
            saved = self.database.works()
        except Exception as error:
            if change.trouble is None and not isinstance(error, (*DISK_ERRORS, MemoryError)):
                logging.getLogger("dtviz").exception("A work could not be kept")
            change.trouble, saved = error.with_traceback(None), self._saved
            if (work.owner, work.key) in self._open:
                return
        with self._lock:
            self._saved = saved
            if self._unsaved.get(work.id) is change:
                del self._unsaved[work.id]
            for other in self._unsaved.values():  # an earlier one that failed must not take the address back
                if other.work.key == work.key and other.work.saved_at < work.saved_at and other is not change:
                    other.work = other.work.moved_aside()


_keepers: dict[Path, Keeper] = {}
_starting = threading.Lock()


def keeper_of(folder: Path) -> Keeper:
    with _starting:
        if folder not in _keepers:
            _keepers[folder] = Keeper(folder)
        return _keepers[folder]


def stop_keeping() -> None:
    """Write what is waiting first."""
    while _keepers:
        _keepers.popitem()[1].stop()
