"""Where a learner puts the threshold between two neighbouring values."""

import numpy as np

from dtviz.data.round_numbers import roundest
from dtviz.grow.learners import NumberRule
from dtviz.grow.setup import Training
from dtviz.tree.layout import EPSILON, Comparison
from dtviz.tree.split import limit_of


def place_thresholds(training: Training, column: int, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """Return thresholds that read cleanly, since they are shown exactly as they are applied."""
    learner, step = training.learner, training.dataset.schema.columns[column].step
    middle, strict = lower / 2 + upper / 2, learner.comparison == Comparison.UNDER
    if np.isnan(upper).any():  # the cut parts the blanks from all the values
        placed, between = np.full(len(lower), np.inf), ~np.isnan(upper)
        placed[between] = place_thresholds(training, column, lower[between], upper[between])
        return placed
    if unit := training.problem.round_unit[column]:
        return roundest(lower, upper, unit)
    if learner.numbers is NumberRule.LOWER_VALUE:
        return lower + (0.5 if training.n_codes(column) else 0.0)
    if training.n_codes(column):  # a level that lies between goes with the nearer, or else the lower
        return np.floor(middle) + 0.5
    if learner.numbers is NumberRule.SEEN_VALUE:
        seen = np.sort(training.dataset.values[column])
        placed = seen[np.searchsorted(seen, middle + EPSILON, side="right") - 1]
    elif step:
        placed = (np.ceil if strict else np.floor)(middle / step) * step
    else:
        placed = _without_noise(middle, np.maximum(np.abs(lower), np.abs(upper)))
    limit = limit_of(placed, learner.comparison)
    separates = (lower <= limit) & (limit < upper)
    # Between floats that are next to each other, rounding can land on the wrong one.
    return np.where(separates, placed, upper if strict else lower) + 0.0


def _without_noise(values: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Round to the 15 digits that float64 holds of numbers of this size."""
    decimals = 14 - np.floor(np.log10(size))
    exact_power = (decimals >= 0) & (decimals <= 22)
    scale = 10.0 ** np.where(exact_power, decimals, 0)
    rounded = np.rint(values * scale) / scale
    rounded[~exact_power] = [float(f"{value:.15g}") for value in values[~exact_power]]
    return rounded
