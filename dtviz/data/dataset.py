"""Encoded rows with their answers: what trees are grown on and scored on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtviz.data import copies
from dtviz.data.cells.numbers import CLOCK
from dtviz.data.conventions import ColumnForm, Conventions, is_answer_name
from dtviz.data.encoding import encode, encode_target, factorize, learn_column, to_branch_codes
from dtviz.data.limits import MAX_CLASSES, most_rows
from dtviz.data.schema import Column, Schema, Task
from dtviz.data.weights import effective_by_part, effective_rows, read_weights
from dtviz.errors import DtvizError, among_rows

LARGEST_TARGET = 1e100  # beyond it, squared sums overflow
FEWEST_TO_DIVIDE = 4  # groups or dates: one to check on, and the rest for folds


class Roles(NamedTuple):
    """The columns that say something about a row itself."""

    weight: str | None = None  # how much it counts
    counts: str | None = None  # how many rows it stands for
    group: str | None = None  # whose it is, such as a customer's
    time: str | None = None  # when it happened


@dataclass(frozen=True, eq=False)
class Dataset:
    schema: Schema
    values: np.ndarray  # one line for each column; see Column
    target: np.ndarray  # float64: the number, or the class's index
    rows: np.ndarray  # each row's position in the table it came from
    weights: np.ndarray | None = None  # by row, as the user gave them
    groups: np.ndarray | None = None  # by row, a code of its customer or the like, whose rows stay together
    times: np.ndarray | None = None  # by row, if the latest rows are the ones to check on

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
        return (len(self) if self.weights is None else effective_rows(self.weights)) / self.design_effect

    @property
    def clusters(self) -> np.ndarray | None:
        """What the rows come in: the user's groups, or else copies."""
        return self.originals if self.groups is None else self.groups

    @cached_property
    def design_effect(self) -> float:
        """How many rows say as much as one, since those of a group are alike."""
        if self.clusters is None or not self.each_weight.any():
            return 1.0
        target = self.target
        if not self.schema.regression:
            target = 1.0 * (target == np.bincount(target.astype(np.intp) + 1).argmax() - 1)
        (effective,) = effective_by_part(
            np.zeros(len(self), np.intp), 1, target, self.each_weight, self.clusters
        )
        return max(effective_rows(self.each_weight) / effective, 1.0)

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
        return (
            None if self.schema.counts or not len(self.values) else copies.originals(self.values, self.target)
        )

    def take(self, positions: np.ndarray) -> "Dataset":
        values, target, rows = self.values.take(positions, 1), self.target[positions], self.rows[positions]
        others = (
            None if line is None else line[positions] for line in (self.weights, self.groups, self.times)
        )
        return Dataset(self.schema, values, target, rows, *others)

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
    roles: Roles = Roles(),  # noqa: B008 (it is immutable)
) -> Dataset:
    """Encode a table, dropping the rows without a target."""
    if not len(features):
        raise DtvizError("no_features")
    rows = np.flatnonzero(target.notna().to_numpy())
    if not len(rows):
        raise DtvizError("no_rows", target=str(target.name))
    whole = frame
    if len(rows) < len(frame):
        frame, target = frame[list(features)].iloc[rows], target.iloc[rows]
    columns, values = [], np.empty((len(features), len(rows)))
    with among_rows(lambda: rows):
        for index, name in enumerate(features):
            column, values[index] = learn_column(name, frame[name])
            columns.append(_as_written(column, conventions.form_of(name) if conventions else None))
    named = {*features, str(target.name), *filter(None, [roles.weight])}
    schema = Schema(
        tuple(columns),
        str(target.name),
        None,
        conventions and conventions.about({*named, *filter(is_answer_name, whole.columns)}),
        roles.weight,
        counts=roles.counts,
    )
    if task == "regression":
        with among_rows(lambda: rows):
            answers = _regression_target(schema, target)
    else:
        classes, answers = factorize(target, numeric_order=True)
        if len(classes) > MAX_CLASSES:
            raise DtvizError(
                "too_many_classes", target=schema.target, classes=len(classes), limit=MAX_CLASSES
            )
        schema = replace(schema, classes=classes)
    dataset = with_roles(Dataset(schema, values, answers, rows), whole, roles)
    for code, role, line in (("groups", roles.group, dataset.groups), ("dates", roles.time, dataset.times)):
        if line is not None and (count := len(pd.unique(line[line > -np.inf]))) < FEWEST_TO_DIVIDE:
            raise DtvizError(f"too_few_{code}", column=role, count=count, least=FEWEST_TO_DIVIDE)
    return dataset


def _as_written(column: Column, form: ColumnForm | None) -> Column:
    if form is None or column.kind != "number":
        return column
    is_clock = form.unit == CLOCK and column.continuous
    return replace(column, numbers="clock" if is_clock else column.numbers, percent=form.sign == "%")


def answered_rows(schema: Schema, frame: pd.DataFrame, group: str | None = None) -> Dataset:
    """Encode the rows of another table that have a target. It need not have the other roles."""
    if schema.target not in frame.columns:
        raise DtvizError("columns_absent", columns=[schema.target])
    target = encode_target(schema, frame[schema.target])
    rows = np.flatnonzero(~np.isnan(target))
    if not len(rows):
        raise DtvizError("no_rows", target=schema.target)
    answered = Dataset(schema, encode(schema, frame), target, np.arange(len(target))).take(rows)
    return with_roles(answered, frame, Roles(schema.weight, schema.counts, group))


def with_roles(dataset: Dataset, frame: pd.DataFrame, roles: Roles) -> Dataset:
    """Read those of the roles that the rows' table has. Counts repeat the rows."""
    weight, counts, group, time = (frame[name] if name in frame.columns else None for name in roles)
    dataset = replace(
        dataset,
        weights=None if weight is None else read_weights(weight, dataset.rows),
        groups=None if group is None else _group_codes(group)[dataset.rows],
        times=None if time is None else _times(time)[dataset.rows],
    )
    if counts is None:
        return dataset
    repeats, most = read_weights(counts, dataset.rows), most_rows(len(dataset.values) + 1)
    if (repeats % 1).any():
        raise DtvizError(
            "counts_not_whole", column=roles.counts, row=int(dataset.rows[(repeats % 1).argmax()]) + 1
        )
    if repeats.sum() > most:
        raise DtvizError("counts_too_large", column=roles.counts, rows=int(repeats.sum()), limit=most)
    return dataset.take(np.repeat(np.arange(len(dataset)), repeats.astype(np.intp)))


def _group_codes(cells: pd.Series) -> np.ndarray:
    """A row without one is a group of its own."""
    codes = pd.factorize(cells)[0]
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)


def _times(cells: pd.Series) -> np.ndarray:
    """Text goes by its sorted order, as 2024-Q1 does. A row without a time counts as the earliest."""
    return np.nan_to_num(learn_column(str(cells.name), cells)[1], nan=-np.inf)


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
