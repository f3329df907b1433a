"""Short numbers to say in place of long thresholds: 1,789 for 1788.61710635892, if no row lies between."""

from dataclasses import replace

import numpy as np

from dtviz.compiled import map_on_threads
from dtviz.data.schema import Column
from dtviz.tree.layout import CUT
from dtviz.tree.tree import Tree

MOST_QUESTIONS = 5000  # those with the most rows; nobody reads out the rest
FEWEST_DIGITS, LONG_FROM = 3, 8
_DECIMALS = np.arange(16)


def with_short_forms(tree: Tree, values: np.ndarray) -> Tree:
    """`values` are the training rows, not yet in ranges. All count, since pruning can move a split."""
    questions = np.flatnonzero(~tree.is_leaf)
    largest = questions[np.argsort(-tree.rows[questions], kind="stable")[:MOST_QUESTIONS]]
    splits = tree.splits[tree.nodes["first_split"][largest]]
    cuts = splits[splits["kind"] == CUT]

    def shortened(position: int) -> Column:
        column, own = tree.schema.columns[position], cuts[cuts["column"] == position]
        if column.kind != "number" or column.numbers != "any":
            return column
        thresholds, limits = own["threshold"], own["limit"]
        if column.edges is not None:
            thresholds = limits = np.array(column.edges)
        is_long = _rounded(thresholds, _decimals_for(thresholds, LONG_FROM - 1)) != thresholds
        if not is_long.any():
            return column
        seen = np.sort(values[position])
        above = np.searchsorted(seen, limits[is_long], side="right")
        short = _shortest_within(*seen.take(above - [[1], [0]], mode="clip"))
        pairs = zip(thresholds[is_long].tolist(), short.tolist(), strict=True)
        return replace(
            column, short_forms=tuple({long: said for long, said in pairs if np.isfinite(said)}.items())
        )

    columns = map_on_threads(shortened, range(len(values)), values.size)
    return replace(tree, schema=replace(tree.schema, columns=tuple(columns)))


def said_in(tree: Tree) -> list[Column]:
    """The tree's columns, without the short forms of splits that were pruned away."""
    applied = set(tree.splits["threshold"][tree.nodes["first_split"][~tree.is_leaf]].tolist())
    return [
        replace(column, short_forms=tuple(pair for pair in column.short_forms if pair[0] in applied))
        if column.edges is None
        else column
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
