"""The steps that prepare a table, as values.

Each names its column and its values as the file has them, so any step can go without disturbing another.
A value is its text, as `as_text` spells it.
"""

import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal, TypeVar

from msgspec import Meta, Struct
from msgspec.structs import replace

from dtviz.data.cells.formulas import DATE_PARTS, Formula
from dtviz.data.cells.spec import ColumnSpec, as_text

BLANK = ""  # stands for a blank among a step's values

LARGEST = sys.float_info.max
Finite = Annotated[float, Meta(ge=-LARGEST, le=LARGEST)]
Notation = Literal["plain", ".", ","]  # as programs write numbers, or as people do, with this decimal mark


class Selection(Struct, frozen=True):
    """The rows with one of `values` or, without any, those in a range. A date counts in seconds."""

    values: tuple[str, ...] = ()
    least: Finite | None = None
    most: Finite | None = None

    def __post_init__(self) -> None:
        if not self.values and self.least is None and self.most is None:
            raise ValueError("A selection needs values or an end.")


class _Step(Struct, frozen=True, tag_field="step"):
    """Tags and fields are those of the project file."""

    column: str


class Rename(_Step, frozen=True, tag="rename"):
    name: str


class Blanks(_Step, frozen=True, tag="blanks"):
    """Comes before the column's other steps."""

    codes: tuple[str, ...]
    numbers: Notation | None = None  # how the rest is read, if only the codes kept it from being numbers


class Relabel(_Step, frozen=True, tag="relabel"):
    """Values with the same label merge. Numbers become categories."""

    labels: tuple[tuple[str, str], ...]


class Order(_Step, frozen=True, tag="order"):
    levels: tuple[str, ...]  # the lowest first; none takes away the order that the file declared


class TwoClasses(_Step, frozen=True, tag="two_classes"):
    selection: Selection
    chosen: str
    rest: str


class KeepRows(_Step, frozen=True, tag="keep_rows"):
    selection: Selection


class DropRows(_Step, frozen=True, tag="drop_rows"):
    values: Annotated[tuple[str, ...], Meta(min_length=1)]


class DropCopies(_Step, frozen=True, tag="drop_copies"):
    others: tuple[str, ...]  # a copy is the same in these columns too


class NewColumn(_Step, frozen=True, tag="new_column"):
    """Made from the values of `column`, and of any `other`, once their codes are blanks."""

    name: str
    how: Literal["year", "month", "weekday", "hour", "days", "sum", "difference", "ratio"]
    other: str | None = None
    until: Finite | None = None  # the date that days are counted to, if there is no `other`
    labels: tuple[str, ...] = ()  # of months or weekdays

    def __post_init__(self) -> None:
        if (self.other is not None) + (self.how == "days" and self.until is not None) != (
            self.how not in DATE_PARTS
        ):
            raise ValueError("The formula does not have its parts.")

    @property
    def formulas(self) -> dict[str, Formula]:
        sources = (self.column,) if self.other is None else (self.column, self.other)
        return {self.name: Formula(self.how, sources, self.until if self.how == "days" else None)}


class SeveralAnswers(_Step, frozen=True, tag="several_answers"):
    """A column of 0 and 1 for each answer that a cell may list."""

    separator: Annotated[str, Meta(min_length=1, max_length=1)]
    answers: tuple[str, ...]

    @property
    def formulas(self) -> dict[str, Formula]:
        return {
            f"{self.column}: {one}": Formula("has", (self.column,), None, one, self.separator)
            for one in self.answers
        }


Filter = KeepRows | DropRows
Making = NewColumn | SeveralAnswers
Step = Rename | Blanks | Relabel | Order | TwoClasses | Filter | DropCopies | Making
OneStep = TypeVar("OneStep", bound=Step)


@dataclass(frozen=True)
class Preparation:
    """No two steps have the same `place_of`. A "source" is a column's name in the file."""

    steps: tuple[Step, ...] = ()
    kinds: tuple[tuple[str, str], ...] = ()  # that the steps' columns have in the file

    def __bool__(self) -> bool:
        return bool(self.steps)

    def step(self, sort: type[OneStep], source: str) -> OneStep | None:
        return next((one for one in self.steps if isinstance(one, sort) and one.column == source), None)

    def with_steps(self, *new: Step) -> tuple[Step, ...]:
        """The steps, with each new one in place of any of its sort for its column."""
        return tuple({place_of(step): step for step in (*self.steps, *new)}.values())

    def without(self, sort: type[Step], *sources: str) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if type(step) is not sort or step.column not in sources)

    @property
    def names(self) -> dict[str, str]:
        """The new name of each renamed source."""
        return {step.column: step.name for step in self.steps if isinstance(step, Rename)}

    def name_of(self, source: str) -> str:
        return self.names.get(source, source)

    def source_of(self, name: str) -> str:
        return next((source for source, new in self.names.items() if new == name), name)

    @cached_property
    def formulas(self) -> dict[str, Formula]:
        """Of the new columns, by their names."""
        return {
            name: one
            for step in self.steps
            if isinstance(step, Making)
            for name, one in step.formulas.items()
        }

    def sources_of(self, name: str) -> tuple[str, ...]:
        """The file's columns that one is made from."""
        return self.formulas[name].sources if name in self.formulas else (self.source_of(name),)

    def made_from(self, name: str) -> list[str]:
        return [new for new, formula in self.formulas.items() if self.source_of(name) in formula.sources]

    @property
    def filters(self) -> list[Filter]:
        return [step for step in self.steps if isinstance(step, Filter)]

    def labels(self, source: str) -> dict[str, str]:
        for new in self.steps:
            if isinstance(new, NewColumn) and new.name == source:
                return {str(number): label for number, label in enumerate(new.labels, 1)}
        step = self.step(Relabel, source)
        return dict(step.labels) if step else {}

    def kind_of(self, source: str) -> str | None:
        """The kind that a column has once its codes are blanks, which is how its other steps see it."""
        blanks = self.step(Blanks, source)
        return "number" if blanks and blanks.numbers else dict(self.kinds).get(source)

    def values_for(self, source: str, labels: Collection[str]) -> list[str]:
        """The values that end up under these labels."""
        label_of, blanks = self.labels(source), self.step(Blanks, source)
        codes = blanks.codes if blanks else ()
        unchanged = [label for label in labels if label not in label_of]
        relabelled = [value for value, label in label_of.items() if label in labels]
        return [value for value in (*relabelled, *unchanged) if value not in codes]

    def spec(self, source: str, kind: str) -> ColumnSpec:
        """What the steps make of a column's values. No back end needs to know more of them."""
        if source in self.formulas:
            return ColumnSpec(source, "number", values=tuple(self.labels(source)), labels=self.labels(source))
        kind, blanks, two = (
            self.kind_of(source) or kind,
            self.step(Blanks, source),
            self.step(TwoClasses, source),
        )

        def spelt(value: str) -> str:
            return as_text(number) if kind == "number" and (number := as_number(value)) is not None else value

        labels = dict.fromkeys(two.selection.values, two.chosen) if two else self.labels(source)
        named = (value for step in self.steps if step.column == source for value in _values_named(step))
        notation = blanks.numbers if blanks else None
        return ColumnSpec(
            source,
            kind,
            decimal=notation if notation in (".", ",") else None,
            blanks=tuple(map(spelt, blanks.codes)) if blanks else (),
            words_are_blank=bool(notation),
            values=tuple(spelt(value) for value in named if value != BLANK),
            labels={spelt(value): label for value, label in labels.items()},
            span=(two.selection.least, two.selection.most, two.chosen) if two and not labels else None,
            rest=two.rest if two else None,
        )

    def about(self, names: Collection[str]) -> "Preparation":
        """Forget the steps that neither make these columns nor choose the rows."""
        names = set(names)
        sources = {source for name in names for source in self.sources_of(name)}
        sources |= {name for step in self.steps if isinstance(step, DropCopies) for name in step.others}
        sources |= {step.column for step in self.steps if isinstance(step, Filter | DropCopies)}
        return Preparation(
            tuple(
                step
                for step in self.steps
                if (names & step.formulas.keys() if isinstance(step, Making) else step.column in sources)
            ),
            tuple(pair for pair in self.kinds if pair[0] in sources),
        )

    def without_values_beyond(self, names: Collection[str]) -> "Preparation":
        """Of the other columns, keep only the steps that it takes to read a file."""
        needed = self.about(names).steps
        steps = tuple(step for step in self.steps if step in needed or isinstance(step, Rename | Blanks))
        return Preparation(steps, self.kinds)


def place_of(step: Step) -> tuple[type[Step], str]:
    """A column has one step of each sort, but may give many new columns."""
    return type(step), step.name if isinstance(step, NewColumn) else step.column


def columns_of(step: Step) -> tuple[str, ...]:
    return step.formulas[step.name].sources if isinstance(step, NewColumn) else (step.column,)


def with_sources(step: Step, new: Mapping[str, str]) -> Step:
    """The same step for a file whose columns are called otherwise."""
    if isinstance(step, DropCopies):
        step = replace(step, others=tuple(new[name] for name in step.others if name in new))
    if isinstance(step, NewColumn) and step.other is not None:
        step = replace(step, other=new[step.other])
    return replace(step, column=new[step.column])


def _values_named(step: Step) -> tuple[str, ...]:
    match step:
        case Blanks(codes=values) | Order(levels=values) | DropRows(values=values):
            return values
        case Relabel(labels=labels):
            return tuple(value for value, _ in labels)
        case KeepRows(selection=selection) | TwoClasses(selection=selection):
            return selection.values
    return ()


def as_number(text: str | float) -> float | None:
    """The number that a step's value stands for, if it is one."""
    try:
        number = float(text)
    except ValueError:
        return None
    return number if number - number == 0 and "_" not in str(text) else None
