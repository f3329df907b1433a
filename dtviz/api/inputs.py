"""Taking whatever scikit-learn users pass as X and y."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d

from dtviz.data.dataset import Dataset
from dtviz.data.encoding import as_read, encode, encode_target
from dtviz.data.matching import check_sources, respelt_names, unseen_remarks
from dtviz.data.preparing import column_for_scoring, for_scoring
from dtviz.data.schema import Schema, Task
from dtviz.data.table import Table
from dtviz.data.weights import read_weights
from dtviz.errors import DtvizError
from dtviz.i18n import Translator
from dtviz.project import Project
from dtviz.tree.tree import Tree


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


def as_project(X: Any, y: Any, task: Task, sample_weight: Any, groups: Any, times: Any) -> Project:
    """Join X, y and any weights, groups and times, row by row in order."""
    frame, target = as_frame(X), as_target(y)
    if len(frame) != len(target):
        raise DtvizError("lengths_differ", rows=len(frame), targets=len(target))
    if task == "classification" and pd.api.types.is_float_dtype(target):
        with as_refusal(), np.errstate(invalid="ignore"):
            check_classification_targets(target.dropna().to_numpy(float))
    if not isinstance(X, pd.DataFrame):
        frame = frame.copy()  # it is a view of the caller's array, and the model keeps it
    features, frame = tuple(frame.columns), frame.reset_index(drop=True)
    frame, name = _beside(frame, target, "y")
    roles: dict[str, Any] = {}
    if sample_weight is not None:
        frame, roles["weight"] = _beside(frame, _as_weights(sample_weight, len(frame)), "weight")
    for role, given in (("group", groups), ("time", times)):
        if given is not None and np.shape(given) != (len(frame),):
            raise DtvizError("role_shape", name=f"{role}s", rows=len(frame))
        if given is not None:
            frame, roles[role] = _beside(frame, pd.Series(given).reset_index(drop=True), role)
    return Project(Table(frame, shared=False), name, task, features, **roles)


def _beside(frame: pd.DataFrame, cells: pd.Series, unnamed: str) -> tuple[pd.DataFrame, str]:
    name = unnamed if cells.name is None else str(cells.name)
    while name in frame.columns:
        name += "_"
    return pd.concat([frame, cells.rename(name)], axis=1), name


def encoded_rows(tree: Tree, frame: pd.DataFrame) -> np.ndarray:
    """Read, prepare and encode new rows as a file's would be, and warn of categories that are really new."""
    schema = tree.schema
    specs = schema.file_specs(schema.names)
    frame = frame.rename(columns=respelt_names((spec.source for spec in specs), frame.columns))
    check_sources(schema, frame, schema.names)
    for spec in specs:
        if spec.kind == "category" or not pd.api.types.is_numeric_dtype(frame[spec.source]):
            frame[spec.source] = as_read(spec, frame[spec.source])
    frame = for_scoring(frame, schema.preparation)
    for remark in unseen_remarks(schema, tree.consulted, frame, Translator()):
        warnings.warn(remark, stacklevel=4)
    return encode(schema, frame)


def prepared_target(schema: Schema, y: Any) -> pd.Series:
    spec, cells = schema.specs[schema.target], as_target(y)
    cells = as_read(spec, cells) if spec.kind == "category" else cells
    return column_for_scoring(cells, schema.target, schema.preparation)


def as_answered_rows(schema: Schema, values: np.ndarray, y: Any, sample_weight: Any) -> Dataset:
    """Join encoded rows with their true answers and any weights, dropping the rows without an answer."""
    target = encode_target(schema, as_target(y))
    if values.shape[1] != len(target):
        raise DtvizError("lengths_differ", rows=values.shape[1], targets=len(target))
    known = np.flatnonzero(~np.isnan(target))
    if not len(known):
        raise DtvizError("no_rows", target=schema.target)
    rows = Dataset(schema, values, target, np.arange(len(target))).take(known)
    if sample_weight is None:
        return rows
    return replace(rows, weights=read_weights(_as_weights(sample_weight, len(target)), known))


def _as_weights(given: Any, rows: int) -> pd.Series:
    with as_refusal():
        cells = np.asarray(given).copy()
    if cells.shape != (rows,):
        raise DtvizError("weights_shape", rows=rows)
    return pd.Series(cells, name=getattr(given, "name", None))


def class_index(schema: Schema, label: Any) -> int:
    if schema.regression:
        raise DtvizError("outcome_needs_classes", target=schema.target)
    index = encode_target(schema, pd.Series([label]))[0]
    if not index >= 0:
        raise DtvizError("unknown_class", value=str(label), classes=schema.class_labels)
    return int(index)
