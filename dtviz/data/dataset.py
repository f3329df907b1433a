"""Encoded rows with their answers: what trees are grown on and scored on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from dtviz.data import copies
from dtviz.data.conventions import Conventions
from dtviz.data.encoding import encode, encode_target, factorize, learn_column, to_branch_codes
from dtviz.data.limits import MAX_CLASSES
from dtviz.data.schema import Column, Schema, Task
from dtviz.data.weights import effective_rows, read_weights
from dtviz.errors import DtvizError, among_rows

LARGEST_TARGET = 1e100  # beyond it, squared sums overflow


@dataclass(frozen=True, eq=False)
class Dataset:
    schema: Schema
    values: np.ndarray  # one line for each column; see Column
    target: np.ndarray  # float64: the number, or the class's index
    rows: np.ndarray  # each row's position in the table it came from
    weights: np.ndarray | None = None  # by row, as the user gave them

    def __len__(self) -> int:
        return len(self.target)

    @cached_property
    def has_blanks(self) -> bool:
        return bool(len(self) and np.isnan(self.values.min()))

    @cached_property
    def each_weight(self) -> np.ndarray:
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def effective_rows(self) -> float:
        return len(self) if self.weights is None else effective_rows(self.weights)

    @cached_property
    def unit_weights(self) -> np.ndarray:
        """Each row's weight, scaled so that they add up to the rows."""
        return self.each_weight / (self.each_weight.mean() or 1.0)

    def with_unit_weights(self) -> "Dataset":
        return self if self.weights is None else replace(self, weights=self.unit_weights)

    def without_weightless(self) -> "Dataset":
        return self if self.each_weight.all() else self.take(np.flatnonzero(self.each_weight))

    def mean(self, values: np.ndarray, part: slice = slice(None)) -> float:
        """The weighted mean of a value for each row, over all the rows or a part of them."""
        return float(np.average(values[part], weights=self.unit_weights[part]))

    @cached_property
    def originals(self) -> np.ndarray | None:
        """The position of each row's first copy, if any row is a copy."""
        return copies.originals(self.values, self.target)

    def take(self, positions: np.ndarray) -> "Dataset":
        values, target, rows = self.values.take(positions, 1), self.target[positions], self.rows[positions]
        weights = None if self.weights is None else self.weights[positions]
        return replace(self, values=values, target=target, rows=rows, weights=weights)

    def with_own_categories(self) -> "Dataset":
        """Forget the categories that only other rows have, so that a tree learns nothing from those rows."""
        columns = []
        for column, line in zip(self.schema.columns, self.values, strict=True):
            if column.kind == "category" and not column.ranked:
                present = np.flatnonzero(np.bincount(line[~np.isnan(line)].astype(np.intp)))
                column = replace(column, categories=tuple(column.categories[code] for code in present))
            columns.append(column)
        return self.recoded(replace(self.schema, columns=tuple(columns)))

    def recoded(self, schema: Schema) -> "Dataset":
        """Express these rows in the codes of a tree that was grown on other rows of the same table."""
        if schema == self.schema:
            return self
        values = np.empty_like(self.values)
        for index, (old, new) in enumerate(zip(self.schema.columns, schema.columns, strict=True)):
            values[index] = _recode(self.values[index], old, new)
        return replace(self, schema=schema, values=values)


def make_dataset(
    frame: pd.DataFrame,
    features: Sequence[str],
    target: pd.Series,
    task: Task,
    conventions: Conventions | None = None,
    weight: str | None = None,
) -> Dataset:
    """Encode a table, dropping the rows without a target."""
    if not len(features):
        raise DtvizError("no_features")
    rows = np.flatnonzero(target.notna().to_numpy())
    if not len(rows):
        raise DtvizError("no_rows", target=str(target.name))
    weights = None if weight is None else read_weights(frame[weight], rows)
    if len(rows) < len(frame):
        frame, target = frame[list(features)].iloc[rows], target.iloc[rows]
    columns, values = [], np.empty((len(features), len(rows)))
    with among_rows(lambda: rows):
        for index, name in enumerate(features):
            column, values[index] = learn_column(name, frame[name])
            columns.append(column)
    schema = Schema(
        tuple(columns),
        str(target.name),
        None,
        conventions and conventions.about({*features, str(target.name), *filter(None, [weight])}),
        weight,
    )
    if task == "regression":
        with among_rows(lambda: rows):
            return Dataset(schema, values, _regression_target(schema, target), rows, weights=weights)
    classes, codes = factorize(target, numeric_order=True)
    if len(classes) > MAX_CLASSES:
        raise DtvizError("too_many_classes", target=schema.target, classes=len(classes), limit=MAX_CLASSES)
    return Dataset(replace(schema, classes=classes), values, codes, rows, weights=weights)


def answered_rows(schema: Schema, frame: pd.DataFrame) -> Dataset:
    """Encode the rows of another table that have a target. It need not have the weights."""
    if schema.target not in frame.columns:
        raise DtvizError("columns_absent", columns=[schema.target])
    target = encode_target(schema, frame[schema.target])
    rows = np.flatnonzero(~np.isnan(target))
    if not len(rows):
        raise DtvizError("no_rows", target=schema.target)
    answered = Dataset(schema, encode(schema, frame), target, np.arange(len(target))).take(rows)
    if schema.weight is None or schema.weight not in frame.columns:
        return answered
    return replace(answered, weights=read_weights(frame[schema.weight], rows))


def _regression_target(schema: Schema, target: pd.Series) -> np.ndarray:
    try:
        answers = np.array(encode_target(schema, target))
    except DtvizError as error:
        raise DtvizError(
            "target_not_numeric", target=schema.target, value=error.parameters["value"]
        ) from None
    if np.abs(answers).max() > LARGEST_TARGET:
        raise DtvizError("infinite_value", column=schema.target, row=int(np.abs(answers).argmax()) + 1)
    return answers


def _recode(line: np.ndarray, old: Column, new: Column) -> np.ndarray:
    if old == new:
        return line
    values = line
    if old.kind == "category":
        code_of = {label: code for code, label in enumerate(new.labels)}
        codes = np.array([*(code_of.get(label, np.nan) for label in old.labels), np.nan])
        values = codes[np.where(np.isnan(line), -1, line).astype(np.intp)]
    return to_branch_codes(new, values, line)
