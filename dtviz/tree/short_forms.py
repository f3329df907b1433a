"""Short numbers to say in place of long thresholds: 1,789 for 1788.61710635892, if no row lies between."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from dtviz.data.schema import Column
from dtviz.tree.layout import CUT
from dtviz.tree.tree import Tree

MOST_QUESTIONS = 5000  # on one column, those with the most rows; nobody reads out the rest
FEWEST_DIGITS, LONG_FROM = 3, 8
_DECIMALS = np.arange(16)


class ShortForms:
    """A column's pairs of a long threshold and its short form. They take a sort, so they wait until read."""

    def __init__(self, cuts: Callable[[], tuple[np.ndarray, np.ndarray]], values: np.ndarray) -> None:
        self._cuts, self._values = cuts, values

    @cached_property
    def _pairs(self) -> tuple[tuple[float, float], ...]:
        thresholds, limits = self._cuts()
        is_long = _rounded(thresholds, _decimals_for(thresholds, LONG_FROM - 1)) != thresholds
        if not is_long.any():
            return ()
        seen = np.sort(self._values)
        above = np.searchsorted(seen, limits[is_long], side="right")
        short = _shortest_within(*seen.take(above - [[1], [0]], mode="clip"))
        pairs = zip(thresholds[is_long].tolist(), short.tolist(), strict=True)
        return tuple({long: said for long, said in pairs if np.isfinite(said)}.items())

    def __iter__(self) -> Iterator[tuple[float, float]]:
        return iter(self._pairs)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle of a tree holds none of its rows."""
        return tuple, (self._pairs,)


def with_short_forms(tree: Tree, values: np.ndarray) -> Tree:
    """`values` are the training rows, not yet in ranges. All count, since pruning can move a split."""
    columns = tuple(
        replace(column, short_forms=ShortForms(partial(_cuts, tree, position), values[position]))
        if column.kind == "number" and column.numbers == "any"
        else column
        for position, column in enumerate(tree.schema.columns)
    )
    return replace(tree, schema=replace(tree.schema, columns=columns))


def _cuts(tree: Tree, position: int) -> tuple[np.ndarray, np.ndarray]:
    """The thresholds of a column, and the limits that they are applied as."""
    if (edges := tree.schema.columns[position].edges) is not None:
        return np.array(edges), np.array(edges)
    questions = np.flatnonzero(~tree.is_leaf)
    questions = questions[tree.splits["column"][tree.nodes["first_split"][questions]] == position]
    largest = questions[np.argsort(-tree.rows[questions], kind="stable")[:MOST_QUESTIONS]]
    own = tree.splits[tree.nodes["first_split"][largest]]
    own = own[own["kind"] == CUT]
    return own["threshold"], own["limit"]


def said_in(tree: Tree) -> list[Column]:
    """The tree's columns, without the short forms of splits that were pruned away."""
    applied = set(tree.splits["threshold"][tree.nodes["first_split"][~tree.is_leaf]].tolist())
    return [
        replace(column, short_forms=tuple(p for p in column.short_forms if column.edges or p[0] in applied))
        for column in tree.schema.columns
    ]


def _shortest_within(lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """For each gap, the number of fewest decimals that lies strictly inside; NaN if none does."""
    middle = (lower / 2 + upper / 2)[:, None]
    tried = _rounded(middle, _DECIMALS)
    fits = (lower[:, None] < tried) & (tried < upper[:, None])
    fits &= _decimals_for(middle, FEWEST_DIGITS) <= _DECIMALS
    return np.where(fits.any(axis=1), tried[np.arange(len(tried)), fits.argmax(axis=1)], np.nan)


def _decimals_for(values: np.ndarray, digits: int) -> np.ndarray:
    return np.clip(digits - 1 - np.floor(np.log10(np.abs(values).clip(1e-30))), 0, 22)


def _rounded(values: np.ndarray, decimals: np.ndarray) -> np.ndarray:
    return np.rint(values.clip(-1e200, 1e200) * 10.0**decimals) / 10.0**decimals
