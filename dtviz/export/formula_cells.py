"""A `ColumnSpec` as formulas: from a cell to its text, to what that says, to the tree's value."""

import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from xlsxwriter.utility import quote_sheetname, xl_col_to_name

from dtviz.data.cells.formulas import FINENESS
from dtviz.data.cells.numbers import CLOCK
from dtviz.data.cells.spec import ColumnSpec
from dtviz.data.cells.text import MISSING_TEXT, MISSING_VALUE, clean
from dtviz.data.schema import DAY, Column, Kind, Schema, as_text
from dtviz.data.steps import as_number

BLANK, UNREADABLE = '"-"', '"?"'
SERIAL_OF_1970 = 25_569
_SPACES = ("\u00a0", "\u3000", "\t")
_NEVER_SEEN = "\ufffd new"


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


class Lists:
    """A sheet of columns that formulas look things up in, so that no user's text stands in a formula."""

    def __init__(self, sheet: Any) -> None:
        self._sheet, self._count = sheet, 0

    def add(self, values: Sequence[str | float]) -> str:
        """Return the range, which starts in row 1."""
        for row, value in enumerate(values):
            (self._sheet.write_string if isinstance(value, str) else self._sheet.write_number)(
                row, self._count, value
            )
        letter, self._count = xl_col_to_name(self._count), self._count + 1
        return f"{quote_sheetname(self._sheet.name)}!${letter}$1:${letter}${len(values)}"

    def lookup(self, text: str, table: Mapping[str, str | float], otherwise: str) -> str:
        """MATCH would ignore case, and take * and ? for wildcards."""
        if not (table := {key: value for key, value in table.items() if key}):
            return otherwise
        keys = self.add(list(table))
        row = f"SUMPRODUCT(EXACT({keys},{text})*ROW({keys}))"
        return f"IF({row}>0,INDEX({self.add(list(table.values()))},{row}),{otherwise})"


class FormulaCell:
    """The tree's value is a number or BLANK where the column is cut, and otherwise a code from 1."""

    def __init__(self, schema: Schema, column: Column, lists: Lists, spec: ColumnSpec | None = None) -> None:
        self.column, self.lists, self.spec = column, lists, spec or schema.specs[column.name]
        # A new column's parts are read as plain columns, in which any text is a new category.
        self.parts = [
            FormulaCell(
                schema,
                Column(schema.preparation.name_of(one.source), cast(Kind, one.kind)),
                lists,
                _without_categories(one),
            )
            for one in self.spec.parts
        ]
        self._sign = schema.form_of(column.name).sign
        self._codes = {label: code for code, label in enumerate(column.labels, 1)}

    @property
    def number_format(self) -> str:
        """Of the cells to type in. Unless it is told, a spreadsheet makes a date of the category 1-2."""
        if self.spec.kind != "number":
            return "@" if self.spec.kind == "category" else "yyyy-mm-dd"
        return "[h]:mm" if self.spec.unit == CLOCK else "0.0#%" if self._sign == "%" else "General"

    def text(self, cell: str) -> str:
        spaced = cell
        for space in _SPACES:
            spaced = f'SUBSTITUTE({spaced},"{space}"," ")'
        return f'IFERROR(IF(ISLOGICAL({cell}),IF({cell},"TRUE","FALSE"),TRIM({spaced})),"#N/A")'

    def read(self, cell: str, text: str) -> str:
        """A number, BLANK or UNREADABLE. For a category its code, or 0 if it is new."""
        spec, lists = self.spec, self.lists
        if spec.kind == "category":
            known = (*MISSING_TEXT, *spec.blanks, *spec.spellings, *spec.values)
            exact = {clean(one): self._code(spec.mapped(spec.read(one))) for one in known}
            alike = {_as_typed(key): self._code(spec.mapped(one)) for key, one in spec.by_key.items()}
            alike |= {
                key.replace(".", ","): code for key, code in alike.items() if as_number(key) and "." in key
            }
            otherwise = lists.lookup(f"LOWER({text})", alike, "0" if spec.rest is None else str(self._new))
            return f'IF({text}="",{self._code(None)},{lists.lookup(text, exact, otherwise)})'
        marks: dict[str, str | float] = {clean(one).lower(): "-" for one in (*MISSING_VALUE, *spec.blanks)}
        for one in spec.spellings:
            with suppress(ValueError):  # it was read by the way of the rest of its file
                marks[clean(one).lower()] = "-" if (value := spec.read(one)) is None else value
        failed = UNREADABLE
        if spec.words_are_blank:
            failed = (
                f"IF(SUMPRODUCT(--ISNUMBER(FIND({{0,1,2,3,4,5,6,7,8,9}},{text})))>0,{UNREADABLE},{BLANK})"
            )
        written = lists.lookup(
            f"LOWER({text})", marks, f"IFERROR({self._scaled(self._parsed(text))},{failed})"
        )
        return f'IF({text}="",{BLANK},IF(ISNUMBER({cell}),{self._scaled(cell)},{written}))'

    def worked_out(self, values: list[str], text: str) -> str:
        """A new column's number or BLANK, given its parts' values and the first one's text."""
        formula = self.spec.formula
        assert formula is not None
        if formula.how == "has":
            marks = self.lists.add([formula.separator, formula.needle])
            listed = f'INDEX({marks},1)&SUBSTITUTE({text}," ","")&INDEX({marks},1)'
            return f"IF({values[0]}=0,1*ISNUMBER(FIND(INDEX({marks},2),{listed})),{BLANK})"
        first, second = (*values, repr(formula.until))[:2]
        day = f"INT({first}/{DAY:g})"
        if formula.how in FINENESS:
            sign, fine = {"sum": "+", "difference": "-", "ratio": "/"}[formula.how], FINENESS[formula.how]
            number = f"IFERROR(ROUND(({first}{sign}{second})*{fine:.0f},0)/{fine:.0f},{BLANK})"
        else:
            number = {
                "days": f"INT({second}/{DAY:g})-{day}",
                "weekday": f"MOD({day}+3,7)+1",
                "hour": f"INT(({first}-{day}*{DAY:g})/3600)",
            }.get(formula.how) or f"{formula.how.upper()}({day}+{SERIAL_OF_1970})"
        return f"IF(COUNT({','.join(values)})={len(values)},{number},{BLANK})"

    def value(self, read: str) -> str:
        spec, column = self.spec, self.column
        if spec.kind == "category":
            return f"IF({read}=0,{self._new},{read})"
        known = f"INT({read}/{column.step:g})*{column.step:g}" if column.step else read
        blank = BLANK if column.continuous else str(self._code(None))
        if column.edges is not None:
            known = f"1+SUMPRODUCT(--({known}>{self.lists.add(column.edges)}))" if column.edges else "1"
        elif spec.span:
            least, most, label = spec.span
            ends = [f"{read}{sign}{end!r}" for sign, end in ((">=", least), ("<=", most)) if end is not None]
            known = f"IF(AND({','.join(ends)}),{self._code(label)},{self._code(spec.rest)})"
        elif not column.continuous:
            known = self._code_of_number(known)
        if codes := [code for code in map(as_number, spec.blanks) if code is not None]:
            known = f"IF(ISNUMBER(MATCH({read},{self.lists.add(codes)},0)),{blank},{known})"
        return f"IF(ISNUMBER({read}),{known},{blank})"

    def _code_of_number(self, number: str) -> str:
        spec, column = self.spec, self.column
        codes = {
            float(one): code for code, one in enumerate(column.categories, 1) if column.kind != "category"
        }
        if column.kind == "category":
            named = (as_number(one) for one in spec.values)
            codes = {
                one: self._code(as_text(spec.mapped(one)))
                for one in named
                if one is not None and spec.mapped(one) is not None
            }
        if not codes:
            return str(self._new)
        found = (
            f"INDEX({self.lists.add(list(codes.values()))},MATCH({number},{self.lists.add(list(codes))},0))"
        )
        return f"IFERROR({found},{self._new})"

    @property
    def _new(self) -> int:
        return self._code(self.spec.rest or _NEVER_SEEN)

    def _code(self, label: str | None) -> int:
        """One past the column's codes has no branch."""
        column = self.column
        as_blank = column.blank_branch and (label is None or not column.merged)
        return self._codes.get(label or "", column.n_codes + (not as_blank))

    def _parsed(self, text: str) -> str:
        """Only what can be read in one way, whatever the spreadsheet's language."""
        if self.spec.kind == "date":
            return (
                f'IF(ISNUMBER(SEARCH("????-??-??",LEFT({text},10))),VALUE(SUBSTITUTE({text},"T"," ")),NA())'
            )
        if self.spec.unit == CLOCK:
            return f"TIMEVALUE({text})"
        point, group = (",", ".") if self.spec.decimal == "," else (".", ",")
        for mark in filter(None, (self.spec.unit, None if self._sign == "%" else self._sign)):
            text = f'SUBSTITUTE({text},{quoted(mark)},"")'
        ungrouped = f'IF(ISNUMBER(SEARCH("?{group}???",{text})),SUBSTITUTE({text},"{group}",""),{text})'
        return f'IF(TRIM({text})="",NA(),_xlfn.NUMBERVALUE({ungrouped},"{point}","\'"))'

    def _scaled(self, number: str) -> str:
        """A spreadsheet counts days where the tree counts seconds."""
        if self.spec.kind == "date":
            return f"ROUND(({number}-{SERIAL_OF_1970})*{DAY:g},3)"
        return f"ROUND({number}*{DAY:g},3)" if self.spec.unit == CLOCK else number


def _without_categories(spec: ColumnSpec) -> ColumnSpec:
    return replace(spec, values=(), spellings=(), codes={}) if spec.kind == "category" else spec


def _as_typed(key: str) -> str:
    return unicodedata.normalize("NFC", key)
