"""Results that are worth keeping, under their function and its arguments.

Each table has a cache, which it shares with every equal table, and which goes when the last of them does.
"""

import sys
import threading
from collections.abc import Callable, Hashable
from functools import wraps
from itertools import repeat
from types import FunctionType, ModuleType
from typing import Any, ParamSpec, TypeVar, cast
from weakref import WeakValueDictionary

import cachetools
import numpy as np
import pandas as pd

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

LEAST_BYTES, BYTES_PER_CELL = 2**27, 32
LEAST_RESULT_BYTES = 2**15  # allows for what a result works out later
LARGEST_SHARE = 0.2  # of the bound, that one result counts for: a huge tree must not push its own rows out
MOST_ITEMS_WEIGHED, SAMPLED_ITEMS = 16, 4  # the items of a longer container are taken to be alike

_CODE, _CONTAINERS = (type, ModuleType, FunctionType), (tuple, list, set, frozenset, dict)
_FRAMES = (pd.DataFrame, pd.Series, pd.Index)


class Cache:
    """The least recently used results go first. However many threads ask for one, only one works it out."""

    def __init__(self, digest: str, cells: int) -> None:
        self._owner, bound = (digest, cells), LEAST_BYTES + BYTES_PER_CELL * cells
        weighed: WeakValueDictionary[int, np.ndarray] = WeakValueDictionary()

        def size(result: object) -> float:
            return min(max(_weigh(result, weighed), LEAST_RESULT_BYTES), LARGEST_SHARE * bound)

        self._results: cachetools.LRUCache[Hashable, Any] = cachetools.LRUCache(bound, size)
        self._call = cachetools.cached(self._results, _key, condition=threading.Condition())(
            lambda function, *arguments, **options: function(*arguments, **options)
        )

    @property
    def bytes(self) -> int:
        return int(self._results.currsize)

    def result(
        self, function: Callable[Arguments, Result], *arguments: Arguments.args, **options: Arguments.kwargs
    ) -> Result:
        assert not getattr(function, "__closure__", None), "what it closes over would be missing from the key"
        return cast(Result, self._call(function, *arguments, **options))

    def __reduce__(self) -> tuple[Any, ...]:
        return cache_of, self._owner


_caches: WeakValueDictionary[str, Cache] = WeakValueDictionary()
_making = threading.Lock()


def cache_of(digest: str, cells: int) -> Cache:
    with _making:
        return _caches.setdefault(digest, Cache(digest, cells))


def cached(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Keep a function's results in the cache of its first argument, a table or a project."""

    @wraps(function)
    def remembered(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        return cast(Cache, cast(Any, arguments[0]).cache).result(function, *arguments, **options)

    return remembered


def _key(*arguments: Any, **options: Any) -> Hashable:
    """A table or a project gives a `cache_key` in its place, or the cache would keep its own table alive."""

    def part(value: Any) -> Hashable:
        value = getattr(value, "cache_key", value)
        if isinstance(value, np.ndarray):
            return value.tobytes()
        return tuple(map(part, value)) if isinstance(value, list) else value

    return *map(part, arguments), *((name, part(value)) for name, value in options.items())


def _weigh(result: object, weighed: WeakValueDictionary[int, np.ndarray]) -> float:
    """Its bytes, less the arrays that an earlier result has been charged for."""
    total, seen = 0.0, set()
    waiting: list[tuple[Any, float]] = [(result, 1.0)]
    while waiting:
        part, stands_for = waiting.pop()
        if id(part) in seen or id(part) in weighed or isinstance(part, _CODE):
            continue
        seen.add(id(part))
        total += sys.getsizeof(part) * stands_for
        if isinstance(part, np.ndarray) and part.nbytes >= LEAST_RESULT_BYTES:
            weighed[id(part)] = part
        if inner := _inside(part):
            is_long = len(inner) > MOST_ITEMS_WEIGHED and isinstance(part, _CONTAINERS)
            some = inner[:: len(inner) // SAMPLED_ITEMS] if is_long else inner
            waiting += zip(some, repeat(stands_for * len(inner) / len(some)))
    return total


def _inside(part: Any) -> tuple[Any, ...]:
    """What an object holds beyond its own size. pandas counts all of that in."""
    if isinstance(part, np.ndarray):
        return () if part.base is None else (part.base,)
    if isinstance(part, _CONTAINERS):  # copied in one step: another thread may be adding
        return tuple(part.values() if isinstance(part, dict) else part)
    if isinstance(part, _FRAMES):
        return ()
    slots = [getattr(part, name, None) for name in getattr(type(part), "__slots__", ())]
    return *slots, *getattr(part, "__dict__", {}).copy().values()
