"""Whether the gap between two models could be luck."""

import numpy as np

LEVEL = 0.05  # a gap with a larger p-value is within the noise


def p_value(one: np.ndarray, other: np.ndarray, parts: list[slice], *, squared: bool = False) -> float:
    """Test two models' losses, given for each row. `parts` holds the rows of each fold.

    A gap must pass on the rows and, if there are folds, on the folds too: a few small folds can agree
    exactly by chance, and the folds alone would then take one row's difference for certainty.
    """
    if len(parts) < 2:
        return row_test(one - other)
    means = np.array([[losses[part].mean() for part in parts] for losses in (one, other)])
    first, second = np.sqrt(means) if squared else means  # squared errors are scored, and tested, as RMSE
    return max(row_test(one - other), corrected_fold_test(first - second))


def corrected_fold_test(fold_gaps: np.ndarray) -> float:
    """Nadeau and Bengio's t-test. Folds overlap, so the variance gains test rows / training rows."""
    folds = len(fold_gaps)
    return _t_test(fold_gaps, 1 / folds + 1 / (folds - 1))


def row_test(gaps: np.ndarray) -> float:
    """McNemar's exact test where every mistake costs the same; otherwise the paired t-test."""
    from scipy.stats import binomtest

    differing = gaps[gaps != 0]
    if not len(differing):
        return 1.0
    if np.ptp(np.abs(differing)) == 0:
        return float(binomtest(int((differing > 0).sum()), len(differing)).pvalue)
    return _t_test(gaps, 1 / len(gaps))


def _t_test(gaps: np.ndarray, variance_factor: float) -> float:
    from scipy.stats import t

    if not gaps.any():
        return 1.0
    gaps = gaps / np.abs(gaps).max()  # squared errors can overflow when squared again
    spread = np.sqrt(variance_factor * gaps.var(ddof=1))
    return float(2 * t.sf(abs(gaps.mean()) / spread, len(gaps) - 1)) if spread else 0.0
