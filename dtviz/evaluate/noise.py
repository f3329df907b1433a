"""Whether the gap between two models could be luck."""

import numpy as np

from dtviz.data.weights import effective_rows

LEVEL = 0.05  # a gap with a larger p-value is within the noise


def p_value(
    one: np.ndarray,
    other: np.ndarray,
    parts: list[slice],
    *,
    squared: bool = False,
    weights: np.ndarray | None = None,
    groups: np.ndarray | None = None,
) -> float:
    """Test two models' losses, given for each row. `parts` holds the rows of each fold.

    A gap must pass on the rows and, if there are folds, on the folds too: a few small folds can agree
    exactly by chance, and the folds alone would then take one row's difference for certainty.
    """
    weights = np.ones(len(one)) if weights is None else weights
    gaps, sizes = one - other, weights
    if groups is not None:  # each counts as one row, of their joint weight
        sizes, sums = (np.bincount(groups, line) for line in (weights, weights * gaps))
        gaps, sizes = sums[sizes > 0] / sizes[sizes > 0], sizes[sizes > 0]
    if len(parts) < 2:
        return row_test(gaps, sizes)
    means = np.array(
        [[np.average(losses[part], weights=weights[part]) for part in parts] for losses in (one, other)]
    )
    first, second = np.sqrt(means) if squared else means  # squared errors are scored, and tested, as RMSE
    return max(row_test(gaps, sizes), corrected_fold_test(first - second))


def corrected_fold_test(fold_gaps: np.ndarray) -> float:
    """Nadeau and Bengio's t-test. Folds overlap, so the variance gains test rows / training rows."""
    folds = len(fold_gaps)
    return _t_test(fold_gaps, 1 / folds + 1 / (folds - 1), folds - 1)


def row_test(gaps: np.ndarray, weights: np.ndarray | None = None) -> float:
    """McNemar's exact test where every mistake costs the same; otherwise the paired t-test.

    Under weights, the rows count for as many as they are worth: their effective number.
    """
    from scipy.special import betainc

    weights = np.ones(len(gaps)) if weights is None else weights / weights.mean()
    if not (differing := (gaps != 0) & (weights > 0)).any():
        return 1.0
    if np.ptp(np.abs(gaps[differing])) == 0:
        rows, ahead = (
            effective_rows(weights[differing]),
            np.average(gaps[differing] > 0, weights=weights[differing]),
        )
        fewer = rows * min(ahead, 1 - ahead)
        return min(
            2 * float(betainc(rows - fewer, fewer + 1, 0.5)), 1.0
        )  # the binomial's tails, for any real count
    mean = np.average(gaps, weights=weights)
    return _t_test(mean + weights * (gaps - mean), 1 / len(gaps), effective_rows(weights) - 1)


def _t_test(gaps: np.ndarray, variance_factor: float, freedom: float) -> float:
    from scipy.stats import t

    if not gaps.any() or freedom <= 0:
        return 1.0
    gaps = gaps / np.abs(gaps).max()  # squared errors can overflow when squared again
    spread = np.sqrt(variance_factor * gaps.var(ddof=1))
    return float(2 * t.sf(abs(gaps.mean()) / spread, freedom)) if spread else 0.0
