"""What a tree knows about its table: names, kinds and categories, but no rows."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, Literal

from dtviz.data.cells.spec import ColumnSpec
from dtviz.data.cells.spec import as_text as as_text
from dtviz.data.cells.text import MISSING_TEXT, clean, tidy_name, unquoted
from dtviz.data.conventions import ColumnForm, Conventions
from dtviz.data.steps import Preparation
from dtviz.i18n.numbers import clock_text, exact

Kind = Literal["number", "date", "category"]
Numbers = Literal[
    "any", "whole", "counts", "flags", "years", "clock"
]  # counts are whole and not negative; flags are 0 and 1; clock is seconds
Task = Literal["classification", "regression"]

HOUR = 3600.0
DAY = 86_400.0  # dates are held as seconds since EPOCH
EPOCH = datetime(1970, 1, 1)
DATE_RANGE = (-62_135_596_800.0, 253_402_300_799.0)  # the years 1 to 9999, in seconds


# A DataFrame does not say how its file was written, so the commonest stray spaces are expected.
_USUAL_PADDING = ("\u00a0", "  ")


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
    percent: bool = field(default=False, compare=False)  # its file wrote 0.2 as 20%, and so do its thresholds
    merged: bool = False  # CHAID's: splits merge its codes, and an unseen value is not taken for a blank

    @property
    def continuous(self) -> bool:
        """Whether the column is cut at thresholds rather than split by code."""
        return self.kind != "category" and not self.n_codes

    @property
    def n_codes(self) -> int:
        return (len(self.categories) if self.edges is None else len(self.edges) + 1) + self.blank_branch

    @property
    def undivided(self) -> "Column":
        """As it was before a learner divided its numbers into ranges."""
        return (
            self if self.kind == "category" else replace(self, categories=(), edges=None, blank_branch=False)
        )

    @property
    def round_unit(self) -> float:
        """What a round threshold is a multiple of, times a power of ten; 0 if nothing is round."""
        return 0.0 if self.kind != "number" else HOUR if self.numbers == "clock" else 1.0

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The categories as text."""
        return tuple(map(as_text if self.kind == "category" else self.show, self.categories))

    def is_usual(self, value: float) -> bool:
        """Whether thresholds as people say them hold for this value, as they do for the training rows."""
        if any(min(pair) <= value <= max(pair) for pair in self.short_forms):
            return False
        if self.numbers == "flags":
            return value in (0, 1)
        return self.numbers in ("any", "clock") or (
            value % 1 == 0 and (value >= 0 or self.numbers != "counts")
        )

    def show(self, value: float) -> str:
        """Write a value or threshold of a number or date column."""
        if self.numbers == "clock":
            return clock_text(value)
        if self.kind != "date":
            return exact(value)
        moment = as_moment(value)
        return moment.date().isoformat() if self.step == DAY else moment.isoformat(" ")

    @cached_property
    def short_form_of(self) -> dict[float, float]:
        return dict(self.short_forms)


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
    counts: str | None = None  # the column that says how many rows each one stands for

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

    @cached_property
    def specs(self) -> dict[str, ColumnSpec]:
        """How new rows are read and prepared: for each column, the target, and whatever a filter names."""
        counted = all(isinstance(c, int | float) and not isinstance(c, bool) for c in self.classes or ())
        described = {self.preparation.name_of(source): (kind, ()) for source, kind in self.preparation.kinds}
        columns = {c.name: (c.kind, c.labels if c.kind == "category" else ()) for c in self.columns}
        target = {self.target: ("number" if counted else "category", self.class_labels)}
        return {name: self._spec(name, *both) for name, both in {**described, **columns, **target}.items()}

    def file_specs(self, names: Iterable[str]) -> list[ColumnSpec]:
        """Of the file's columns that these are read or made from."""
        sources = dict.fromkeys(source for name in names for source in self.preparation.sources_of(name))
        return [self.specs[self.preparation.name_of(source)] for source in sources]

    def _spec(self, name: str, kind: str, labels: tuple[str, ...]) -> ColumnSpec:
        if formula := self.preparation.formulas.get(name):
            own = (self._spec(self.preparation.name_of(source), "number", ()) for source in formula.sources)
            parts = tuple(replace(part, labels={}, span=None, rest=None) for part in own)
            return replace(self.preparation.spec(name, kind), formula=formula, parts=parts)
        spec, form = self.preparation.spec(self.preparation.source_of(name), kind), self.form_of(name)
        if spec.rest is not None:  # the tree lists no values, yet Gold may be chosen and gold be left
            labels = tuple(map(clean, form.spellings))
        made = {*spec.labels.values()} if spec.rest is None else set(MISSING_TEXT)
        is_unknown = self.conventions is None and spec.kind == "category"
        return replace(
            spec,
            heading=form.heading if tidy_name(unquoted(form.heading)) == spec.source else "",
            decimal=spec.decimal or form.decimal,
            day_first=form.day_first,
            unit=form.unit,
            padding=_USUAL_PADDING if is_unknown else form.padding,
            spellings=form.spellings,
            blanks=(*spec.blanks, *form.blanks, *(code for code, label in form.codes if not label)),
            codes={code: label for code, label in form.codes if label and spec.kind == "category"},
            zones=form.zones,
            values=tuple(dict.fromkeys((*spec.values, *(one for one in labels if one not in made)))),
        )
