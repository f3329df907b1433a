"""ID3 knows only categories: this turns numbers into ranges, and blanks into a category."""

from dataclasses import replace

import numpy as np

from dtviz.data.dataset import Dataset
from dtviz.data.schema import Column

MOST_VALUES_AS_CATEGORIES = 10


def binned(dataset: Dataset, bins: int) -> Dataset:
    pairs = zip(dataset.schema.columns, dataset.values, strict=True)
    columns = tuple(_binned_column(column, line, dataset.each_weight, bins) for column, line in pairs)
    return dataset.recoded(replace(dataset.schema, columns=columns))


def _binned_column(column: Column, line: np.ndarray, weights: np.ndarray, bins: int) -> Column:
    known = line[~np.isnan(line)]
    column = replace(column, blank_branch=len(known) < len(line))
    if column.kind == "category":
        return column
    distinct, places = np.unique(known, return_inverse=True)
    counts = np.bincount(places, weights[~np.isnan(line)])
    if len(distinct) <= MOST_VALUES_AS_CATEGORIES:
        return replace(column, categories=tuple(distinct.tolist()))
    # Each edge is the value that leaves the nearest to an equal share below it; ties can merge ranges.
    below = np.cumsum(counts)[:-1]
    bins = min(bins, len(distinct))
    wanted = np.arange(1, bins) * counts.sum() / bins
    after = np.minimum(np.searchsorted(below, wanted), len(below) - 1)
    before = np.maximum(after - 1, 0)
    nearest = np.where(wanted - below[before] < below[after] - wanted * (1 + 1e-12), before, after)
    return replace(column, edges=tuple(distinct[np.unique(nearest)].tolist()))
