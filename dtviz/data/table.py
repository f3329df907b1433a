"""A user's table, and a small memory of what has been worked out from it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pandas as pd

Result = TypeVar("Result")

LARGE_CELLS = 1_000_000
REMEMBERED, REMEMBERED_IF_LARGE = 24, 3  # results of each kind


@dataclass(frozen=True, eq=False)
class Table:
    """Tables compare by identity, and their frames are never changed: a corrected table is a new one."""

    frame: pd.DataFrame
    name: str = ""
    _memory: dict[str, dict[Hashable, Any]] = field(default_factory=dict, repr=False, init=False)

    def remember(self, kind: str, key: Hashable, work: Callable[[], Result]) -> Result:
        """Return the result of `work`, doing it only if `key` is not among the latest of its kind."""
        results = self._memory.setdefault(kind, {})
        try:
            result = results.pop(key)
        except KeyError:
            result = work()
        results[key] = result
        for oldest in list(results)[
            : -(REMEMBERED_IF_LARGE if self.frame.size >= LARGE_CELLS else REMEMBERED)
        ]:
            results.pop(oldest, None)
        return result

    def forget(self) -> None:
        self._memory.clear()
