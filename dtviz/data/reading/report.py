"""A table that has been read, with what the user should know or decide about it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from dtviz.data.conventions import Conventions
from dtviz.data.reading.options import ReadOptions
from dtviz.i18n import Translator

SHOWN = 5
LONGEST_QUOTE = 40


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

    def message(self, t: Translator) -> str:
        return t(f"reading.note.{self.code}", **self.parameters)


@dataclass(frozen=True, slots=True)
class Ambiguity:
    """A value with two readings, which nothing in the table settles. Its column stays text meanwhile."""

    code: str  # the option that settles it: "decimal" or "day_first"
    parameters: dict[str, Any]  # column, value and row
    choices: tuple[Rereading, ...]

    def message(self, t: Translator) -> str:
        return t(f"reading.question.{self.code}", **self.parameters)


@dataclass(frozen=True, slots=True, eq=False)
class Reading:
    frame: pd.DataFrame
    options: ReadOptions  # what was given, filled in with what was detected
    sheets: tuple[str, ...]
    remarks: tuple[Remark, ...]
    ambiguities: tuple[Ambiguity, ...]
    rows: np.ndarray  # for each row of the frame, its number in the file
    conventions: Conventions
    weight: str | None = None  # the column that the file declares to hold the rows' weights
