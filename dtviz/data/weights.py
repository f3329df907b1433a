"""Row weights: what counts as one, and how many rows they are worth."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from dtviz.errors import DtvizError

LEAST_WEIGHT, MOST_WEIGHT = 1e-100, 1e100  # beyond them, products of weights overflow or vanish
NEGLIGIBLE = 1e-30  # of the largest weight


def read_weights(cells: pd.Series, used: np.ndarray) -> np.ndarray:
    """The weights of the rows at these positions. Those of other rows may be anything."""
    own = cells.iloc[used]
    numbers = (
        own if pd.api.types.is_numeric_dtype(own) else pd.to_numeric(own.astype(object), errors="coerce")
    )
    weights = numbers.to_numpy(np.float64, na_value=np.nan)
    if (wrong := ~np.isfinite(weights) | (weights < 0)).any():
        row, value = int(used[wrong][0]) + 1, own.iloc[int(wrong.argmax())]
        if pd.isna(value):
            raise DtvizError("blank_weight", row=row)
        raise DtvizError("bad_weight", row=row, value=str(value))
    if not (largest := weights.max()):
        raise DtvizError("no_weight")
    if not LEAST_WEIGHT <= largest <= MOST_WEIGHT:
        raise DtvizError("extreme_row_weight", value=largest, least=LEAST_WEIGHT, most=MOST_WEIGHT)
    return np.where(weights < NEGLIGIBLE * largest, 0.0, weights)


def effective_rows(weights: np.ndarray) -> float:
    """How many rows of equal weight would say as much (Kish): (Σw)² / Σw²."""
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0


def quantiles(values: np.ndarray, shares: Sequence[float], weights: np.ndarray | None) -> np.ndarray:
    """Under weights, the first value at which their running total reaches each share."""
    if weights is None:
        return np.asarray(np.quantile(values, shares))
    return np.asarray(np.quantile(values, shares, weights=weights, method="inverted_cdf"))


def effective_by_part(
    parts: np.ndarray, count: int, values: np.ndarray, weights: np.ndarray, groups: np.ndarray | None
) -> np.ndarray:
    """The effective rows behind the mean of `values` in each of some parts, if rows also come in groups.

    For groups of m whose values correlate by ρ, that is n / (1 + (m - 1)ρ). All parts share one ρ.
    """
    sizes, squares = (np.bincount(parts, own, count) for own in (weights, weights**2))
    if groups is not None:
        safe = np.where(sizes > 0, sizes, 1.0)
        gaps = values - (np.bincount(parts, weights * values, count) / safe)[parts]
        variances = np.bincount(parts, weights * gaps**2, count) / safe
        cells, keys = pd.factorize(groups.astype(np.int64) * count + parts)
        pairs = np.maximum(np.bincount(keys % count, np.bincount(cells, weights) ** 2, count) - squares, 0.0)
        alike = (np.bincount(cells, weights * gaps) ** 2).sum() - ((weights * gaps) ** 2).sum()
        possible = pairs @ variances
        squares = squares + pairs * (np.clip(alike / possible, 0.0, 1.0) if possible > 0 else 1.0)
    return sizes**2 / np.where(squares > 0, squares, 1.0)
