"""How the cells of a file's column become the values that a tree asks about."""

import re
from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal
from functools import cached_property
from math import isfinite, isnan
from typing import Any

from dtviz.data.cells.dates import known_date, read_date, seconds_to, zone_in
from dtviz.data.cells.formulas import Formula
from dtviz.data.cells.numbers import read_measure
from dtviz.data.cells.text import MISSING_TEXT, MISSING_VALUE, PADDING, by_key, clean, key_of, unquoted


@dataclass(frozen=True)
class ColumnSpec:
    """A cell is `read` as the training file's were, and then `mapped` as the steps of preparation say."""

    source: str  # the column's name in the file
    kind: str  # what its cells are read as: "number", "date" or "category"
    heading: str = ""  # that name as it was written, if it had to be tidied
    decimal: str | None = None
    day_first: bool | None = None
    unit: str | None = None
    padding: tuple[str, ...] = ()  # what stood around cells, besides plain spaces
    spellings: tuple[str, ...] = ()  # untidy categories, or numbers such as 50+, that the file had
    blanks: tuple[str, ...] = ()  # the file's own marks, and the codes that were declared blank
    words_are_blank: bool = False  # among numbers
    values: tuple[str, ...] = ()  # the categories that are known
    codes: dict[str, str] = field(default_factory=dict)  # what SPSS or Stata stored for each of those
    zones: tuple[int, ...] = ()  # minutes east of UTC; a time in any other is converted to the first
    labels: dict[str, str] = field(default_factory=dict)  # by value
    span: tuple[float | None, float | None, str] | None = None  # the ends of the numbers that get this label
    rest: str | None = None  # the label of every other value, which otherwise stays as it is
    formula: Formula | None = None  # of a new column, whose value comes from its `parts` and not from a cell
    parts: tuple["ColumnSpec", ...] = ()

    def read(self, cell: Any) -> Any:
        """Return the category, the number or the date's seconds since 1970; None for a blank."""
        if self.kind == "category":
            return self._category(cell)
        if self.is_blank(str(cell)):
            return None
        text = clean(unquoted(str(cell)))
        if self.kind == "date":
            return self._one_of(*read_date(text), self.day_first, text) / 1e6 + seconds_to(
                self.zones, zone_in(text)
            )
        if not isinstance(cell, str):
            return cell.total_seconds() if isinstance(cell, timedelta) else float(cell)
        return self._one_of(
            *read_measure(text, self.unit), self.decimal == "." if self.decimal else None, text
        )

    @property
    def in_file(self) -> tuple["ColumnSpec", ...]:
        return self.parts or (self,)

    def value_of(self, cells: list[Any]) -> Any:
        """What the tree knows, given a cell for each of `in_file`."""
        if self.formula is None:
            return self.mapped(self.read(cells[0]))
        values = (part.value_of([cell]) for part, cell in zip(self.parts, cells, strict=True))
        return self.mapped(self.formula.of(*values))

    def is_blank(self, cell: str) -> bool:
        """Among numbers or dates."""
        text = clean(unquoted(cell))
        is_word = self.words_are_blank and not re.search(r"\d", text)
        return is_word or text.lower() in MISSING_VALUE or unquoted(cell).strip(PADDING) in self._blanks

    def mapped(self, value: Any) -> Any:
        text = as_text(value)
        if value is None or text in self._blanks:
            return None
        if self.span:
            least, most, label = self.span
            return (
                label if (least is None or value >= least) and (most is None or value <= most) else self.rest
            )
        if self.rest is not None:
            return self.labels.get(text, self.rest)
        return self.labels.get(text, text) if self.labels else value

    @cached_property
    def by_key(self) -> dict[str, str]:
        by_code = {key_of(code): value for code, value in self.codes.items()}
        return by_code | by_key({*self.values, *self.codes.values()})

    @cached_property
    def _values(self) -> frozenset[str]:
        return frozenset(self.values)

    @cached_property
    def _blanks(self) -> frozenset[str]:
        return frozenset(self.blanks)

    def _category(self, cell: Any) -> str | None:
        """A value that is not known as it stands is the only known one that differs just in its typing."""
        if not isinstance(cell, str) and str(cell).lower() in MISSING_VALUE:
            return None
        if (text := as_text(cell)) in self._values or clean(text) in self._values:
            return text if text in self._values else clean(text)
        if (text := clean(unquoted(text))) in self._values:
            return text
        return None if text in MISSING_TEXT else self.by_key.get(key_of(text), text)

    def _one_of(self, usual: float, other: float, is_usual: bool | None, text: str) -> float:
        """Choose between two readings. Unless told, 1.234 has a point and 01.02.2024 is day first."""
        if isnan(usual) and isnan(other) and self.kind == "date":
            usual = known_date(text)
        if isfinite(usual) and isfinite(other) and usual != other:
            if is_usual is None and "." not in text[:6]:
                raise ValueError(f"{self.source}: {text!r} can be read in two ways.")
            return other if is_usual is False else usual
        if not isfinite(usual) and not isfinite(other):
            raise ValueError(f"{self.source}: {text!r} is not a {self.kind}.")
        return usual if isfinite(usual) else other


def as_text(value: Any) -> str:
    """Spell a category or class. The code 10 is "10" whether it came as an integer or a float."""
    if type(value).__name__.startswith("float"):
        return format(Decimal(repr(float(value) + 0.0)).normalize(), "f")
    return str(value)
