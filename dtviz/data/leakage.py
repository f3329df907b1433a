"""Spotting a column that gives the target away, as a copy, a recoding or something derived from it."""

import numpy as np
import pandas as pd

from dtviz.data.roles import kind_of

MIN_ROWS = 30  # in fewer, one column often does decide everything, as in a textbook's example
MAX_ERROR = 0.02  # of the error that guessing makes
MIN_CORRELATION = 0.999


def gives_away(column: pd.Series, target: pd.Series, task: str) -> bool:
    """Tell whether the column alone predicts the target, which has no blanks, almost without error."""
    if len(target) < MIN_ROWS or target.nunique() < 2:
        return False
    ordered = kind_of(column) != "category"
    if task == "regression":
        if kind_of(target) == "category":
            return False
        return _explains_numbers(column, _numbers(target)) or (ordered and _moves_with(column, target))
    classes = pd.factorize(target)[0]
    guessing_errors = len(classes) - np.bincount(classes).max()
    if guessing_errors < 5:
        return False
    allowed = MAX_ERROR * guessing_errors
    return _errors_by_value(column, classes) <= allowed or (ordered and _cuts_cleanly(column, classes))


def _groups(column: pd.Series) -> np.ndarray | None:
    """Number the values, unless so few recur that they would fit any target."""
    groups, values = pd.factorize(column, use_na_sentinel=False)
    return groups if 5 * len(values) <= len(column) else None


def _errors_by_value(column: pd.Series, classes: np.ndarray) -> float:
    groups = _groups(column)
    if groups is None:
        return np.inf
    width = classes.max() + 1
    pairs, counts = np.unique(groups * width + classes, return_counts=True)
    commonest = np.zeros(groups.max() + 1, np.int64)
    np.maximum.at(commonest, pairs // width, counts)
    return float(len(classes) - commonest.sum() + (commonest == 1).sum())  # a lone row proves nothing


def _cuts_cleanly(column: pd.Series, classes: np.ndarray) -> bool:
    """Tell whether each class has a range of the column to itself. Blanks count as one more value."""
    values = np.nan_to_num(column.rank(method="dense").to_numpy(np.float64))
    ranges = pd.Series(values).groupby(classes).agg(["min", "max"]).sort_values("min").to_numpy()
    return 5 * len(ranges) <= len(classes) and bool((ranges[1:, 0] > ranges[:-1, 1]).all())


def _explains_numbers(column: pd.Series, target: np.ndarray) -> bool:
    groups = _groups(column)
    if groups is None:
        return False
    target = target / np.abs(target).max()  # so that no square overflows or vanishes
    centred = target - target.mean()
    left = centred - (np.bincount(groups, centred) / np.bincount(groups))[groups]
    return bool(left @ left <= (1 - MIN_CORRELATION) * (centred @ centred))


def _moves_with(column: pd.Series, target: pd.Series) -> bool:
    known = column.notna()
    if known.sum() < max(MIN_ROWS, len(column) / 2):
        return False
    ranks, target_ranks = column[known].rank(), target[known].rank()
    return (
        min(ranks.nunique(), target_ranks.nunique()) > 1 and abs(ranks.corr(target_ranks)) >= MIN_CORRELATION
    )


def _numbers(target: pd.Series) -> np.ndarray:
    return (target.astype("int64") if kind_of(target) == "date" else target).to_numpy(np.float64)
