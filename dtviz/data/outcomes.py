"""Which of a target's classes is likeliest to be the one that matters."""

import numpy as np

from dtviz.data.no_answer import is_no_answer

FEWEST_ROWS, STRAY_SHARE = 5, 0.1  # a stray class has fewer rows, and under this share of the largest's
ABOUT_EQUAL = 0.4  # the smaller of two classes has at least this share
_YES = ("1", "yes", "true", "y", "t", "是", "有", "ja", "oui", "sí", "si")


def real_classes(labels: tuple[str, ...], rows: np.ndarray) -> list[int]:
    """Those that are neither stray nor a word for a blank; but at least two, if two have rows."""
    is_stray = ((rows < FEWEST_ROWS) & (rows <= STRAY_SHARE * rows.max())) | (rows < rows.sum() / 500)
    doubts = [2 * is_no_answer(label) + stray for label, stray in zip(labels, is_stray.tolist(), strict=True)]
    present = sorted(np.flatnonzero(rows).tolist(), key=lambda label: (doubts[label], -rows[label]))
    return sorted(present[: max(sum(not doubts[label] for label in present), 2)])


def usual_outcome(labels: tuple[str, ...], weights: np.ndarray, real: list[int]) -> int:
    """The rarest real class, the first on a tie. Of two about equal it is 1, yes or true."""
    rarest = min(real, key=lambda label: weights[label])
    if len(real) == 2 and weights[rarest] >= ABOUT_EQUAL * weights[real].sum():
        return next((label for label in real if labels[label].lower() in _YES), rarest)
    return rarest
