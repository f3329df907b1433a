"""ID3 and CHAID know only categories: this turns numbers into ranges, and blanks into a category."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from dtviz.compiled import map_on_threads
from dtviz.data.dataset import Dataset
from dtviz.data.round_numbers import roundest
from dtviz.data.schema import Column

MOST_VALUES_AS_CATEGORIES = 10
ROUNDING = 1e-12  # of a sum of weights

# Divides a column, given its distinct values, the weight up to and with each, and the ranges wanted.
Division = Callable[[Column, np.ndarray, np.ndarray, int], Column]
Ranges = Mapping[int, tuple[float, ...]]  # edges, by the column's position


def binned(dataset: Dataset, bins: int, division: Division, *, merged: bool, given: Ranges) -> Dataset:
    def one(position: int) -> Column:
        line = dataset.values[position]
        known = ~np.isnan(line)
        column = replace(dataset.schema.columns[position], blank_branch=not known.all(), merged=merged)
        if column.kind == "category":
            return column
        if position in given:
            return replace(column, edges=given[position])
        if dataset.weights is None:
            distinct, weights = np.unique(line[known] if column.blank_branch else line, return_counts=True)
        else:
            distinct, places = np.unique(line[known], return_inverse=True)
            weights = np.bincount(places, dataset.weights[known])
        return division(column, distinct, np.cumsum(weights), bins)

    columns = map_on_threads(one, range(len(dataset.values)), dataset.values.size)
    return dataset.recoded(replace(dataset.schema, columns=tuple(columns)))


def by_equal_shares(column: Column, distinct: np.ndarray, through: np.ndarray, bins: int) -> Column:
    """Each edge is the value that leaves the nearest to an equal share below it; ties can merge ranges."""
    if len(distinct) <= MOST_VALUES_AS_CATEGORIES:
        return replace(column, categories=tuple(distinct.tolist()))
    below, bins = through[:-1], min(bins, len(distinct))
    wanted = np.arange(1, bins) * through[-1] / bins
    after = np.minimum(np.searchsorted(below, wanted), len(below) - 1)
    before = np.maximum(after - 1, 0)
    nearest = np.where(wanted - below[before] < below[after] - wanted * (1 + ROUNDING), before, after)
    return replace(column, edges=tuple(distinct[np.unique(nearest)].tolist()))


def by_round_shares(column: Column, distinct: np.ndarray, through: np.ndarray, bins: int) -> Column:
    """Each of those edges moves by up to a fifth of a range's share, to a round number."""
    column = by_equal_shares(column, distinct, through, bins)
    if not column.edges or not column.round_unit:
        return column
    below, slack = through[np.searchsorted(distinct, column.edges)], through[-1] / bins / 5
    first = np.searchsorted(through, below - slack)
    after = np.minimum(np.searchsorted(through, below + slack, side="right"), len(distinct) - 1)
    edges = np.unique(roundest(distinct[first], distinct[after], column.round_unit))
    return replace(column, edges=tuple(edges.tolist()))


def by_quantile(column: Column, distinct: np.ndarray, through: np.ndarray, bins: int) -> Column:
    """A value is in the first range whose share of the rows reaches its own."""
    ranges = np.ceil(through * (min(bins, 2**53) * (1 - ROUNDING) / (through.max(initial=0) or 1)))
    return replace(column, edges=tuple(distinct[:-1][ranges[1:] > ranges[:-1]].tolist()))
