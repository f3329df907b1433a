"""Visits under unguessable keys, in memory that is bounded and expires."""

import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from dtviz.ui.visit import Visit

LIFETIME_HOURS = 12  # since the last use
MOST_VISITS = 500
MOST_BYTES = 6 * 2**30
SWEEP_SECONDS = 600


@dataclass
class _Entry:
    visit: Visit
    session: str  # the browser connection that used it last
    used: float


class Store:
    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self._entries: dict[str, _Entry] = {}  # least recently used first
        self._lock = threading.Lock()
        self._clock = clock

    def add(self, visit: Visit, session: str) -> str:
        key = secrets.token_urlsafe(18)
        with self._lock:
            self._entries[key] = _Entry(visit, session, self._clock())
        self.trim()
        return key

    def peek(self, key: str) -> tuple[Visit, str] | None:
        """Return a visit that has not expired, and the connection that used it last."""
        entry = self._entries.get(key)
        return None if entry is None or self._expired(entry) else (entry.visit, entry.session)

    def touch(self, key: str, session: str) -> None:
        with self._lock:
            if (entry := self._entries.pop(key, None)) is not None:
                self._entries[key] = _Entry(entry.visit, session, self._clock())

    def trim(self) -> None:
        """Drop what has expired, then what is past the bounds. The latest visit always stays."""
        with self._lock:
            held: dict[int, int] = {}
            kept, total = 0, 0
            for key, entry in reversed(list(self._entries.items())):
                new = {thing: size for thing, size in entry.visit.held().items() if thing not in held}
                too_much = kept >= MOST_VISITS or total + sum(new.values()) > MOST_BYTES
                if self._expired(entry) or (kept and too_much):
                    del self._entries[key]
                else:
                    held |= new
                    kept, total = kept + 1, total + sum(new.values())

    def sweep_for_ever(self) -> None:
        """Expired data must go even when nobody comes."""
        while True:
            time.sleep(SWEEP_SECONDS)
            self.trim()

    def _expired(self, entry: _Entry) -> bool:
        return self._clock() - entry.used > LIFETIME_HOURS * 3600
