"""Two things that both wander over time look related, however many rows there are."""

import numpy as np

from dtviz.data.dataset import Dataset

STRETCHES = 16
WITNESSES = 10  # what those are worth, since each carries on from the last
MOST_ROWS = 20_000  # are enough to tell


def shared_drift(dataset: Dataset) -> np.ndarray:
    """For each column, the share of the target that it explains by luck, beyond what independent rows allow.

    As with Moulton's factor for groups, that is the product of the two shares of variance that lie between
    stretches of time, over the number of independent ones.
    """
    if dataset.times is None:
        return np.zeros(len(dataset.values))
    order = np.argsort(dataset.times, kind="stable")[:: len(dataset) // MOST_ROWS + 1]
    stretch = np.arange(len(order)) * STRETCHES // len(order)

    def between(values: np.ndarray) -> float:
        ranks = np.searchsorted(np.sort(values), values).astype(float)
        ranks -= ranks.mean()
        means = np.bincount(stretch, ranks)[stretch] / np.bincount(stretch)[stretch]
        return max(float(means @ means / (ranks @ ranks or 1.0)) - STRETCHES / len(order), 0.0)

    return (
        np.array([between(line[order]) for line in dataset.values])
        * between(dataset.target[order])
        / WITNESSES
    )
