"""A user's table, and a small memory of what has been worked out from it."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import pandas as pd

Result = TypeVar("Result")

LARGE_CELLS = 1_000_000
REMEMBERED, REMEMBERED_IF_LARGE = 12, 3  # results of each kind

_ABSENT = object()
_REORDERING = threading.Lock()  # never held during the work itself


@dataclass(frozen=True, eq=False)
class Table:
    """Tables compare by identity, and their frames are never changed: a corrected table is a new one."""

    frame: pd.DataFrame
    name: str = ""
    _memory: dict[str, dict[Hashable, Any]] = field(default_factory=dict, repr=False, init=False)

    def remember(self, kind: str, key: Hashable, work: Callable[[], Result]) -> Result:
        """Return the result of `work`, doing it only if `key` is not among the latest of its kind."""
        results = self._memory.setdefault(kind, {})
        with _REORDERING:
            result = results.get(key, _ABSENT)
        if result is _ABSENT:
            result = work()
        with _REORDERING:
            results.pop(key, None)
            results[key] = result
            if len(results) > (REMEMBERED_IF_LARGE if self.frame.size >= LARGE_CELLS else REMEMBERED):
                del results[next(iter(results))]
        return cast(Result, result)
