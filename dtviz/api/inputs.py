"""Taking whatever scikit-learn users pass as X and y."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d

from dtviz.data.schema import Task
from dtviz.data.table import Table
from dtviz.errors import DtvizError


@contextmanager
def as_refusal() -> Iterator[None]:
    """scikit-learn's checks name the cause well; callers still get a DtvizError."""
    try:
        yield
    except DtvizError:
        raise
    except (TypeError, ValueError) as error:
        raise DtvizError("bad_input", detail=str(error)) from None


def as_frame(X: Any) -> pd.DataFrame:
    """Return X with text for column names: `x0`, `x1`, … for an array."""
    if not isinstance(X, pd.DataFrame) and hasattr(X, "to_pandas"):
        X = X.to_pandas()
    if isinstance(X, pd.DataFrame):
        frame = X.set_axis([str(name) for name in X.columns], axis=1)
        if frame.columns.has_duplicates:
            raise DtvizError("repeated_column", column=frame.columns[frame.columns.duplicated()][0])
        return frame
    if isinstance(X, list | tuple):
        X = np.array(X, dtype=object)  # or numbers beside text would become text
    with as_refusal():
        array = check_array(X, dtype=None, ensure_all_finite=False)
    return pd.DataFrame(array, columns=[f"x{index}" for index in range(array.shape[1])], copy=False)


def as_target(y: Any) -> pd.Series:
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        y = y.iloc[:, 0]
    if not isinstance(y, pd.Series):
        if y is None:
            raise DtvizError("no_target_given")
        with as_refusal():
            y = pd.Series(y if isinstance(y, list) and np.ndim(y) == 1 else column_or_1d(y, warn=True))
    return y.reset_index(drop=True)


def as_table(X: Any, y: Any, task: Task) -> tuple[Table, str, tuple[str, ...]]:
    """Join X and y, row by row in order. Return the table, the target's name and the features."""
    frame, target = as_frame(X), as_target(y)
    if len(frame) != len(target):
        raise DtvizError("lengths_differ", rows=len(frame), targets=len(target))
    if task == "classification" and pd.api.types.is_float_dtype(target):
        with as_refusal(), np.errstate(invalid="ignore"):
            check_classification_targets(target.dropna().to_numpy(float))
    if not isinstance(X, pd.DataFrame):
        frame = frame.copy()  # it is a view of the caller's array, and the model keeps it
    name = "y" if target.name is None else str(target.name)
    while name in frame.columns:
        name += "_"
    return (
        Table(pd.concat([frame.reset_index(drop=True), target.rename(name)], axis=1), shared=False),
        name,
        tuple(frame.columns),
    )
