"""A table that has been read, with what the user should know or decide about it."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from dtviz.data.conventions import Conventions
from dtviz.data.reading.options import ReadOptions
from dtviz.i18n import Translator

SHOWN = 5
LONGEST_QUOTE = 40

Item = TypeVar("Item")


def first_few(items: Sequence[Any] | np.ndarray) -> list[str]:
    """Keep a list short enough for one line of a message."""
    return [shortened(str(item)) for item in items[:SHOWN]] + ["…"] * (len(items) > SHOWN)


def shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 1] + "…"


@dataclass(frozen=True, slots=True)
class Rereading:
    """A button: reading the file again with `options` does what the label says."""

    code: str
    options: ReadOptions
    parameters: dict[str, Any] = field(default_factory=dict)

    def label(self, t: Translator) -> str:
        return t(f"reading.choice.{self.code}", **self.parameters)


@dataclass(frozen=True, slots=True)
class Remark:
    code: str
    parameters: dict[str, Any] = field(default_factory=dict)
    warning: bool = False
    remedy: Rereading | None = None
    also: tuple[str, ...] = ()  # other columns that it holds for

    def message(self, t: Translator) -> str:
        return for_others_too(t(f"reading.note.{self.code}", **self.parameters), self.also, t)


def for_others_too(remark: str, columns: Sequence[str], t: Translator) -> str:
    return (
        t("reading.note.also", remark=remark, count=len(columns), columns=first_few(columns))
        if columns
        else remark
    )


def runs_of_alike(items: Iterable[Item], key: Callable[[Item], Hashable | None]) -> list[list[Item]]:
    """Group many items of one key, in their order. A pair is easier to read apart."""
    alike: dict[Hashable, list[Item]] = {}
    for item in items:
        alike.setdefault(key(item) or id(item), []).append(item)
    return [part for own in alike.values() for part in ([own] if len(own) > 2 else [[one] for one in own])]


def gathered(notes: Iterable[Remark]) -> list[Remark]:
    """Make one remark, with one remedy, of those that say the same of many columns."""
    found = []
    for first, *others in runs_of_alike(
        notes, lambda one: (one.code, one.warning) if "column" in one.parameters else None
    ):
        if (remedy := first.remedy) and others:
            kind = remedy.code.removeprefix("as_")  # a column's only remedy is another kind
            kinds = dict(remedy.options.kinds) | {note.parameters["column"]: kind for note in others}
            remedy = replace(remedy, options=replace(remedy.options, kinds=tuple(kinds.items())))
        found.append(replace(first, remedy=remedy, also=tuple(note.parameters["column"] for note in others)))
    return found


@dataclass(frozen=True, slots=True)
class Ambiguity:
    """A value with two readings, which nothing in the table settles. Its column stays text meanwhile."""

    code: str  # the option that settles it: "decimal", "day_first" or "encoding"
    parameters: dict[str, Any]  # column, value and row; the column is None if it is about all of them
    choices: tuple[Rereading, ...]

    def message(self, t: Translator) -> str:
        return t(f"reading.question.{self.code}", **self.parameters)

    def concerns(self, columns: Collection[str]) -> bool:
        return self.parameters["column"] in (None, *columns)


@dataclass(frozen=True, slots=True, eq=False)
class Reading:
    frame: pd.DataFrame
    options: ReadOptions  # what was given, filled in with what was detected
    sheets: tuple[str, ...]
    remarks: tuple[Remark, ...]
    ambiguities: tuple[Ambiguity, ...]
    rows: np.ndarray  # for each row of the frame, its number in the file
    conventions: Conventions
    aside: dict[str, np.ndarray] = field(default_factory=dict)  # the numbers of rows left out, by remark
    weight: str | None = None  # the column that the file declares to hold the rows' weights
