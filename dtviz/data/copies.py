"""Telling copied rows from rows that are merely alike, as they must be in a table of few categories."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

LEAST_SHARE = 0.02  # of the rows; fewer copies cannot move a score much
LEAST_COPIES = 5
TIMES_CHANCE = 10
MOST_WITH_NEIGHBOURS = 0.25  # of the repeated rows


def originals(columns: Sequence[np.ndarray] | np.ndarray, target: np.ndarray) -> np.ndarray | None:
    """Return the position of each row's first copy, or None if the table repeats no more than is natural.

    It is natural if shuffling each column leaves many repeats. Columns that go together repeat more than
    that, but then the repeated rows also have neighbours, which differ from them in just one column.
    """
    least = max(LEAST_SHARE * len(target), LEAST_COPIES)
    cases = np.zeros(len(target), np.uint64)
    for place, column in enumerate(columns):
        cases += _hashed(column, place)
        if place.bit_count() == 1 and _repeats(cases) < least:  # most tables are settled by a few columns
            return None
    groups = pd.factorize(cases + _hashed(target, len(columns)))[0]
    firsts = np.flatnonzero(~pd.Index(groups).duplicated())
    if (copies := len(groups) - len(firsts)) < least:
        return None
    random = np.random.default_rng(0)
    shuffled = _sum(random.permutation(_hashed(column, place)) for place, column in enumerate(columns))
    if TIMES_CHANCE * _repeats(shuffled) > copies:
        return None
    has_neighbour = np.zeros(len(firsts), bool)
    for place, column in enumerate(columns):
        has_neighbour |= pd.Index(cases[firsts] - _hashed(column[firsts], place)).duplicated(keep=False)
    return None if has_neighbour[np.bincount(groups) > 1].mean() > MOST_WITH_NEIGHBOURS else firsts[groups]


def _hashed(column: np.ndarray, place: int) -> np.ndarray:
    """A row is known by the sum of its cells' hashes, from which one column is easily taken out."""
    values = np.where(np.isnan(column), np.nan, column + 0.0)  # one NaN, and one zero
    return pd.util.hash_array(pd.util.hash_array(values) + np.uint64(place + 1))


def _sum(hashes: Iterable[np.ndarray]) -> np.ndarray:
    return np.asarray(sum(hashes, np.uint64(0)))


def _repeats(hashes: np.ndarray) -> int:
    ordered = np.sort(hashes)
    return int(np.count_nonzero(ordered[1:] == ordered[:-1]))
