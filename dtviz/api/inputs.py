"""Taking whatever scikit-learn users pass as X and y."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d

from dtviz.data.dataset import Dataset
from dtviz.data.encoding import encode_target
from dtviz.data.schema import Schema, Task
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


def as_answered_rows(
    schema: Schema, values: np.ndarray, y: Any, sample_weight: Any
) -> tuple[Dataset, np.ndarray | None]:
    """Join encoded rows with their true answers and any weights, dropping the rows without an answer."""
    target = encode_target(schema, as_target(y))
    if values.shape[1] != len(target):
        raise DtvizError("lengths_differ", rows=values.shape[1], targets=len(target))
    known = np.flatnonzero(~np.isnan(target))
    if not len(known):
        raise DtvizError("no_rows", target=schema.target)
    rows = Dataset(schema, values, target, np.arange(len(target))).take(known)
    return rows, None if sample_weight is None else _as_weights(sample_weight, len(target))[known]


def _as_weights(given: Any, rows: int) -> np.ndarray:
    with as_refusal():
        weights = np.asarray(given, float)
    if weights.shape != (rows,):
        raise DtvizError("weights_shape", rows=rows)
    if (wrong := ~np.isfinite(weights) | (weights < 0)).any():
        raise DtvizError("bad_weight", row=int(wrong.argmax()) + 1, value=str(weights[wrong][0]))
    return weights


def class_index(schema: Schema, label: Any) -> int:
    if schema.regression:
        raise DtvizError("outcome_needs_classes", target=schema.target)
    index = encode_target(schema, pd.Series([label]))[0]
    if not index >= 0:
        raise DtvizError("unknown_class", value=str(label), classes=schema.class_labels)
    return int(index)
