"""Each owner's sessions under their keys, in memory that is bounded and expires."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from dtviz.ui.session.owner import Owner
from dtviz.ui.session.session import Session

LIFETIME_HOURS = 12  # since the last use
MOST_SESSIONS = 500
MOST_BYTES = 6 * 2**30
SWEEP_SECONDS = 600


@dataclass(frozen=True)
class _LastUse:
    session: Session
    at: float


class Store:
    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self._entries: dict[tuple[Owner, str], _LastUse] = {}  # least recently used first
        self._lock = threading.Lock()
        self._clock = clock

    def add(self, owner: Owner, key: str, session: Session) -> Session:
        """The key means nothing to any other owner. If another tab was quicker, its session is returned."""
        with self._lock:
            entry = self._entries.setdefault((owner, key), _LastUse(session, self._clock()))
        self.trim()
        return entry.session

    def drop(self, owner: Owner, key: str) -> None:
        with self._lock:
            self._entries.pop((owner, key), None)

    def sessions_of(self, owner: Owner) -> dict[str, Session]:
        with self._lock:
            return {key: entry.session for (whose, key), entry in self._entries.items() if whose == owner}

    def use(self, owner: Owner, key: str) -> Session | None:
        """Return the owner's session, unless it has gone, and start its lifetime again."""
        with self._lock:
            entry = self._entries.pop((owner, key), None)
            if entry is None or self._expired(entry):
                return None
            self._entries[owner, key] = _LastUse(entry.session, self._clock())
            return entry.session

    def trim(self) -> None:
        """Drop what has expired, then what is past the bounds. The latest session always stays."""
        with self._lock:
            counted: dict[int, int] = {}
            kept, total = 0, 0
            for place, entry in reversed(list(self._entries.items())):
                new = {
                    thing: size for thing, size in entry.session.memory_use().items() if thing not in counted
                }
                too_much = kept >= MOST_SESSIONS or total + sum(new.values()) > MOST_BYTES
                if self._expired(entry) or (kept and too_much):
                    del self._entries[place]
                else:
                    counted |= new
                    kept, total = kept + 1, total + sum(new.values())

    def sweep_for_ever(self) -> None:
        """Expired data must go even when nobody comes."""
        while True:
            time.sleep(SWEEP_SECONDS)
            self.trim()

    def _expired(self, entry: _LastUse) -> bool:
        return self._clock() - entry.at > LIFETIME_HOURS * 3600
