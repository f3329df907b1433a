"""Where a convention puts the threshold between two neighbouring values."""

import numpy as np

from dtviz.grow.setup import Training
from dtviz.tree.style import J48_EPSILON


def place_thresholds(training: Training, column: int, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """Return thresholds that read cleanly, since they are shown exactly as they are applied."""
    style, step = training.recipe.style, training.dataset.schema.columns[column].step
    middle = lower / 2 + upper / 2
    if style.convention == "j48":
        seen = np.sort(training.dataset.values[column])
        placed = seen[np.searchsorted(seen, middle + J48_EPSILON, side="right") - 1]
    elif step:
        placed = (np.ceil if style.strict else np.floor)(middle / step) * step
    else:
        placed = _without_noise(middle, np.maximum(np.abs(lower), np.abs(upper)))
    limit = style.limit(placed)
    separates = (lower <= limit) & (limit < upper)
    # Between floats that are next to each other, rounding can land on the wrong one.
    return np.where(separates, placed, upper if style.strict else lower) + 0.0


def _without_noise(values: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Round to the 15 digits that float64 holds of numbers of this size."""
    decimals = 14 - np.floor(np.log10(size))
    exact_power = (decimals >= 0) & (decimals <= 22)
    scale = 10.0 ** np.where(exact_power, decimals, 0)
    rounded = np.rint(values * scale) / scale
    rounded[~exact_power] = [float(f"{value:.15g}") for value in values[~exact_power]]
    return rounded
