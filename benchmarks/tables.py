"""The generated tables that speed is measured on, and the stopwatch."""

import time
from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification, make_friedman1

COLUMNS = 20


def classification(rows: int, classes: int = 2) -> tuple[pd.DataFrame, pd.Series]:
    X, y = make_classification(
        rows, COLUMNS, n_informative=10, n_classes=classes, flip_y=0.05, random_state=0
    )
    return _frame(X), pd.Series(y, name="y")


def regression(rows: int) -> tuple[pd.DataFrame, pd.Series]:
    X, y = make_friedman1(rows, COLUMNS, noise=1.0, random_state=0)
    return _frame(X), pd.Series(y, name="y")


def mixed(rows: int) -> tuple[pd.DataFrame, pd.Series]:
    """Every other column becomes eight shuffled categories, and a tenth of all cells blank."""
    X, y = classification(rows)
    random = np.random.default_rng(0)
    for name in X.columns[::2]:
        X[name] = pd.qcut(X[name], 8, labels=random.permutation(list("abcdefgh"))).astype("str")
    return X.mask(random.random(X.shape) < 0.1), y


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The best of some runs. Of three, the first also warms up."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def _frame(X: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(X, columns=[f"x{index}" for index in range(COLUMNS)])
