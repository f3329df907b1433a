"""The one cache: results by their table's digest and the settings, bounded in bytes.

Whoever has an equal table shares its results. They go when the last such table does.
"""

import sys
import threading
import weakref
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import repeat
from types import FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd

Result = TypeVar("Result")

# The bound follows the tables in use, so that a class on one small table stays small. The largest result
# comes on top of it: a tree larger than the bound would otherwise be grown again at every look.
LEAST_BYTES, BYTES_PER_CELL, MOST_BYTES = 2**27, 64, 2**32
SHARED_FROM = 4096  # bytes; a larger part counts once, however many results hold it
MOST_ITEMS_WEIGHED, SAMPLED_ITEMS = 16, 4  # the items of a longer container are taken to be alike
REWEIGHED_AT = {4**power for power in range(12)}  # uses: results grow as their lazy parts are asked for

_CODE, _CONTAINERS = (type, ModuleType, FunctionType), (tuple, list, set, frozenset, dict)
_PLAIN, _WHOLE = {str, float, int, bool, type(None)}, (pd.DataFrame, pd.Series, pd.Index, np.generic)


@dataclass(frozen=True)
class Digest:
    """Names a table's content. While one is alive, the results under its text may be kept."""

    text: str
    cells: int


@dataclass
class _Entry:
    result: Any
    own_bytes: int = 0
    shared: tuple[int, ...] = ()  # by identity
    total_bytes: int = 0
    uses: int = 0


class Cache:
    def __init__(self, least_bytes: int = LEAST_BYTES, bytes_per_cell: int = BYTES_PER_CELL) -> None:
        self._least_bytes, self._bytes_per_cell = least_bytes, bytes_per_cell
        self._entries: OrderedDict[tuple[str, Hashable], _Entry] = OrderedDict()  # least recently used first
        self._parts: dict[int, tuple[object, int]] = {}  # the object keeps its identity from being reused
        self._holders: Counter[int] = Counter()
        self._watched: dict[int, tuple[weakref.ref[Digest], str, int]] = {}
        self._dead: deque[int] = deque()
        self._lock = threading.Lock()  # never held during the work itself
        self.bytes = self._largest = 0

    def remember(self, digest: Digest, key: Hashable, work: Callable[[], Result]) -> Result:
        """Return the result of `work`, doing it unless it is kept. Neither it nor `key` may hold a table."""
        place = digest.text, key
        with self._locked():
            self._watch(digest)
            if (entry := self._entries.get(place)) is not None:
                self._entries.move_to_end(place)
        entry = entry or _Entry(work())
        entry.uses += 1
        if entry.uses in REWEIGHED_AT:
            self._keep(place, entry)
        return cast(Result, entry.result)

    def _keep(self, place: tuple[str, Hashable], entry: _Entry) -> None:
        own_bytes, parts = _weigh((place, entry.result))
        with self._locked():
            self._drop(place)
            entry.own_bytes, entry.shared = own_bytes, tuple(parts)
            entry.total_bytes = own_bytes + sum(size for _, size in parts.values())
            self._entries[place] = entry
            self._largest = max(self._largest, entry.total_bytes)
            self.bytes += own_bytes + sum(parts[new][1] for new in parts.keys() - self._parts.keys())
            self._parts |= {identity: self._parts.get(identity, part) for identity, part in parts.items()}
            self._holders.update(entry.shared)
            self._trim()

    def _trim(self) -> None:
        cells = sum({text: cells for _, text, cells in self._watched.values()}.values())
        bound = min(self._least_bytes + self._bytes_per_cell * cells, MOST_BYTES)
        while self.bytes > bound + self._largest:
            self._drop(next(iter(self._entries)))

    def _drop(self, place: tuple[str, Hashable]) -> None:
        if (entry := self._entries.pop(place, None)) is None:
            return
        self.bytes -= entry.own_bytes
        if entry.total_bytes == self._largest:
            self._largest = max((other.total_bytes for other in self._entries.values()), default=0)
        self._holders.subtract(entry.shared)
        for identity in entry.shared:
            if not self._holders[identity]:
                del self._holders[identity]
                self.bytes -= self._parts.pop(identity)[1]

    def _watch(self, digest: Digest) -> None:
        identity = id(digest)

        def died(_: object) -> None:
            self._dead.append(identity)
            self._bury()

        if identity not in self._watched or self._watched[identity][0]() is None:
            self._forget_dead()
            self._watched[identity] = weakref.ref(digest, died), digest.text, digest.cells

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with self._lock:
            yield
        self._bury()

    def _bury(self) -> None:
        """A digest can die at any moment, even under the lock. Whoever holds that then clears up after it."""
        while self._dead and self._lock.acquire(blocking=False):
            try:
                self._forget_dead()
            finally:
                self._lock.release()

    def _forget_dead(self) -> None:
        while self._dead:
            text = self._watched.pop(self._dead.popleft())[1]
            if all(other != text for _, other, _ in self._watched.values()):
                for place in [place for place in self._entries if place[0] == text]:
                    self._drop(place)


def _weigh(result: object) -> tuple[int, dict[int, tuple[object, int]]]:
    """Return the bytes of a result's small parts, and its large parts with theirs."""
    own_bytes, shared, seen = 0.0, {}, set()
    waiting: list[tuple[Any, float]] = [(result, 1.0)]
    while waiting:
        part, stands_for = waiting.pop()
        if id(part) in seen or isinstance(part, _CODE):
            continue
        assert not isinstance(part, Digest), "a result that holds its table would never be let go"
        seen.add(id(part))
        if inner := () if type(part) in _PLAIN else _inside(part):
            is_long = len(inner) > MOST_ITEMS_WEIGHED and isinstance(part, _CONTAINERS)
            some = inner[:: len(inner) // SAMPLED_ITEMS] if is_long else inner
            waiting += zip(some, repeat(stands_for * len(inner) / len(some)))
        size = int(sys.getsizeof(part) * stands_for)
        if size >= SHARED_FROM:
            shared[id(part)] = part, size
        else:
            own_bytes += size
    return int(own_bytes), shared


def _inside(part: Any) -> Any:
    """What an object holds beyond its own size. pandas counts all of that in."""
    if isinstance(part, np.ndarray):
        return [] if part.base is None else [part.base]
    if isinstance(part, tuple):
        return part
    if isinstance(part, _CONTAINERS):  # copied in one step: another thread may be adding
        return tuple(part.values() if isinstance(part, dict) else part)
    if isinstance(part, _WHOLE):
        return []
    slots = [getattr(part, name, None) for name in getattr(type(part), "__slots__", ())]
    return [*slots, *getattr(part, "__dict__", {}).copy().values()]


CACHE = Cache()
