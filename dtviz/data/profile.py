"""A summary of each column, small enough for one line of a table."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dtviz.data.roles import is_ordered, kind_of

MAX_BARS = 12


@dataclass(frozen=True, slots=True)
class ColumnProfile:
    name: str
    kind: str  # "number", "date" or "category"
    blanks: int
    distinct: int
    distribution: tuple[int, ...]  # rows by value or equal range, ascending; or the commonest categories


def profile(frame: pd.DataFrame) -> list[ColumnProfile]:
    return [_profile(str(name), column) for name, column in frame.items()]


def _profile(name: str, column: pd.Series) -> ColumnProfile:
    kind, values = kind_of(column), column.dropna()
    if kind == "category":
        counts = values.value_counts(sort=not is_ordered(column)).to_numpy()
        counts = counts[counts > 0]
        bars = counts[:MAX_BARS]  # one bar for all the rest would make an even column look skewed
    else:
        numbers = (values.astype("int64") if kind == "date" else values).to_numpy(np.float64)
        distinct, counts = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
        bars = counts
        if len(distinct) > MAX_BARS:
            offsets = distinct / 2 - distinct[0] / 2  # halved, so that the widest range cannot overflow
            ranges = np.minimum((offsets / offsets[-1] * MAX_BARS).astype(int), MAX_BARS - 1)
            bars = np.bincount(ranges, counts, MAX_BARS)
    return ColumnProfile(name, kind, len(column) - len(values), len(counts), tuple(map(int, bars)))
