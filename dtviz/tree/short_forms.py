"""Short numbers to say in place of long thresholds: 1,789 for 1788.61710635892, if no row lies between."""

from dataclasses import replace

import numpy as np

from dtviz.tree.layout import CUT
from dtviz.tree.tree import Tree

MOST_NODES = 500  # from the top; nobody reads out the rest
FEWEST_DIGITS, LONG_FROM = 3, 8
_DECIMALS = np.arange(16)


def with_short_forms(tree: Tree, values: np.ndarray) -> Tree:
    """`values` are the training rows. All of a column's count, since pruning can move a split."""
    top = tree.nodes[:MOST_NODES]
    tests = tree.tests[top["first_test"][top["n_children"] > 0]]
    cuts = tests[tests["kind"] == CUT]
    cuts = cuts[
        _rounded(cuts["threshold"], _decimals_for(cuts["threshold"], LONG_FROM - 1)) != cuts["threshold"]
    ]
    if not len(cuts):
        return tree
    positions, gaps = np.unique(cuts["column"]).tolist(), np.empty((len(cuts), 2))
    for position in positions:
        own, seen = cuts["column"] == position, np.sort(values[position])
        above = np.searchsorted(seen, cuts["limit"][own], side="right")
        gaps[own] = seen.take(above[:, None] - [1, 0], mode="clip")
    short = _shortest_within(*gaps.T)
    columns = list(tree.schema.columns)
    for position in positions:
        if columns[position].kind == "number" and columns[position].numbers == "any":
            own = (cuts["column"] == position) & ~np.isnan(short)
            pairs = zip(cuts["threshold"][own].tolist(), short[own].tolist(), strict=True)
            columns[position] = replace(columns[position], short_forms=tuple(pairs))
    return replace(tree, schema=replace(tree.schema, columns=tuple(columns)))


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
