"""What a tree knows about its table: names, kinds and categories, but no rows."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, Literal

import numpy as np

from dtviz.data.conventions import ColumnForm, Conventions
from dtviz.data.steps import Preparation
from dtviz.i18n.numbers import exact

Kind = Literal["number", "date", "category"]
Numbers = Literal["any", "whole", "counts", "years"]  # counts are whole, and none is negative
Task = Literal["classification", "regression"]

DAY = 86_400.0  # dates are held as seconds since EPOCH
EPOCH = datetime(1970, 1, 1)
DATE_RANGE = (-62_135_596_800.0, 253_402_300_799.0)  # the years 1 to 9999, in seconds


def as_text(value: Any) -> str:
    """Spell a category or class. The code 10 is "10" whether it came as an integer or a float."""
    return exact(float(value)) if isinstance(value, float | np.floating) else str(value)


def as_moment(seconds: float) -> datetime:
    return EPOCH + timedelta(seconds=float(seconds))


@dataclass(frozen=True)
class Column:
    """One feature. Its values are float64: the number, the date's seconds or a code; NaN if blank."""

    name: str
    kind: Kind
    categories: tuple[Any, ...] = ()  # by code; for ID3, also the few values of a number or date column
    step: float = 0.0  # dates are rounded down to this many seconds: DAY if no time of day was seen
    edges: tuple[float, ...] | None = None  # ranges: code i is edges[i-1] < x <= edges[i]
    blank_branch: bool = False  # the last code stands for a blank or unseen value
    numbers: Numbers = field(default="any", compare=False)  # decides only how thresholds are worded
    # Long thresholds, each with a short number that divides the training rows alike.
    short_forms: Iterable[tuple[float, float]] = field(default=(), compare=False)
    ranked: bool = False  # its categories are levels, from the lowest, and are all listed, used or not
    merged: bool = False  # CHAID's: splits merge its codes, and an unseen value is not taken for a blank

    @property
    def continuous(self) -> bool:
        """Whether the column is cut at thresholds rather than split by code."""
        return self.kind != "category" and not self.n_codes

    @property
    def n_codes(self) -> int:
        return (len(self.categories) if self.edges is None else len(self.edges) + 1) + self.blank_branch

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The categories as text."""
        return tuple(map(as_text if self.kind == "category" else self.show, self.categories))

    def is_usual(self, value: float) -> bool:
        """Whether thresholds as people say them hold for this value, as they do for the training rows."""
        if any(min(pair) <= value <= max(pair) for pair in self.short_forms):
            return False
        return self.numbers == "any" or (value % 1 == 0 and (value >= 0 or self.numbers != "counts"))

    def show(self, value: float) -> str:
        """Write a value or threshold of a number or date column."""
        if self.kind != "date":
            return exact(value)
        moment = as_moment(value)
        return moment.date().isoformat() if self.step == DAY else moment.isoformat(" ")


@dataclass(frozen=True)
class Schema:
    columns: tuple[Column, ...]
    target: str
    classes: tuple[Any, ...] | None  # None for regression
    # How the training file was written, if there was one. It changes no answer for a given value.
    conventions: Conventions | None = field(default=None, compare=False)
    weight: str | None = None  # the column of row weights
    # What makes these columns out of a file's own. Rows from elsewhere go through it before they are encoded.
    preparation: Preparation = field(default=Preparation(), compare=False)

    @property
    def regression(self) -> bool:
        return self.classes is None

    @property
    def task(self) -> Task:
        return "regression" if self.regression else "classification"

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def form_of(self, name: str) -> ColumnForm:
        return (self.conventions and self.conventions.form_of(name)) or ColumnForm(name, 0)

    @cached_property
    def class_labels(self) -> tuple[str, ...]:
        return tuple(map(as_text, self.classes or ()))
