"""A `ColumnSpec` in SQL: the value that the tree knows, from a cell of any type. SQLGlot quotes all text."""

import re
import sqlite3
import threading
from collections.abc import Iterable
from contextlib import suppress
from itertools import product
from typing import Any

from sqlglot import exp

from dtviz.data.cells.numbers import CLOCK
from dtviz.data.cells.spec import ColumnSpec
from dtviz.data.steps import as_number
from dtviz.errors import DtvizError
from dtviz.i18n.numbers import exact

ALIAS = "t"
SAFE_DIGITS = 15  # engines read plain numbers as DECIMAL, which converts exactly up to this length
BREAK = "\0"  # where a long expression goes on to a new line; no SQL text can hold this character

_USUAL_BLANKS = ("", "?", "-", "NA", "N/A", "NULL", "NaN", "nan")
_NUMBER = "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$"
_CODE = r"-?[0-9]{1,15}(?:\.[0-9]+)?"  # a longer one would pass for its neighbour
_CLOCK = "[ T][0-9]{2}:[0-9]{2}(:[0-9]{2}([.][0-9]+)?)?(Z|[-+][0-9:]+)?"
_DATE = f"^[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}({_CLOCK})?$"
_WITHOUT_ZONE = {
    "duckdb": "CAST(REGEXP_EXTRACT({}, '^.{{10}}[ T0-9:.]*') AS TIMESTAMP)",
    "postgres": "CAST(SUBSTRING({} FROM '^.{{10}}[ T0-9:.]*') AS TIMESTAMP)",
    "mysql": "CAST(REGEXP_SUBSTR({}, '^.{{10}}[ T0-9:.]*') AS DATETIME(6))",
    "spark": "CAST(REGEXP_EXTRACT({}, '^.{{10}}[ T0-9:.]*', 0) AS TIMESTAMP)",
}
_IS_TEXT = {
    "sqlite": "TYPEOF({}) = 'text'",
    "duckdb": "TYPEOF({}) = 'VARCHAR'",
    "postgres": "CAST(PG_TYPEOF({}) AS TEXT) ~ 'text|char'",
    "mysql": "CHARSET({}) <> 'binary'",
    "spark": "TYPEOF({}) = 'string'",
}
_SQLITE, _SQLITE_LOCK = sqlite3.connect(":memory:", check_same_thread=False), threading.Lock()


def double(value: float) -> str:
    """An exponent makes a literal a floating-point number rather than a DECIMAL."""
    text = repr(float(value))
    return text if "e" in text else f"{text.removesuffix('.0')}e0"


class Dialect:
    """Writes names and values."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._written: dict[tuple[type, Any], str] = {}  # a large tree names the same values many times

    def sql(self, expression: exp.Expr) -> str:
        text = expression.sql(self.name, identify=True)
        if BREAK in text:
            raise DtvizError("sql.null_character")
        return text

    def constant(self, value: Any) -> str:
        if (key := (type(value), value)) not in self._written:
            self._written[key] = self.sql(exp.convert(value))
        return self._written[key]

    def number(self, value: float) -> str:
        text = exact(value)
        if len(text) > SAFE_DIGITS or "e" in text:
            text = double(value)
        if self.name == "sqlite" and not _sqlite_reads(text, value):
            numerator, denominator = value.as_integer_ratio()
            if max(abs(numerator), denominator) < 2**63:
                return f"(CAST({numerator} AS REAL) / {denominator})"
        return text

    def one_of(self, cell: str, values: Iterable[str | float]) -> str:
        listed = [self.constant(one) if isinstance(one, str) else self.number(one) for one in values]
        if not listed:
            return "FALSE"
        return f"{cell} IN ({', '.join(listed)})" if listed[1:] else f"{cell} = {listed[0]}"

    def cast(self, cell: str, kind: str) -> str:
        return exp.cast(exp.var(cell), kind).sql(self.name)

    def matches(self, text: str, pattern: str) -> str:
        return self.sql(exp.RegexpLike(this=exp.var(text), expression=exp.Literal.string(pattern)))


class Cell:
    """One column of the user's table. A subquery works out its `value` once, under its `name`."""

    def __init__(self, spec: ColumnSpec, dialect: Dialect) -> None:
        self.spec, self.dialect = spec, dialect
        self.name = dialect.sql(exp.to_identifier(spec.source))
        # DuckDB's reader trims the headings, and our query does so where something else loaded the table.
        heading = spec.heading.strip() if dialect.name == "duckdb" else spec.heading
        self._stored = f"{ALIAS}.{dialect.sql(exp.to_identifier(heading or spec.source))}"
        self._padding = [mark for mark in spec.padding if mark != BREAK]
        self._as_stored = len(set(map(self._trimmed, spec.values))) < len(
            spec.values
        )  # spaces tell them apart
        text = dialect.cast(self._stored, "text")
        for mark in self._padding:
            text = f"REPLACE({text}, {dialect.constant(mark)}, ' ')"
        self._text = f"TRIM({text})"

    def value(self) -> str:
        """NULL for a blank, and for a number or date that cannot be read."""
        spec, dialect = self.spec, self.dialect
        if spec.kind == "category":
            return self._label()
        value = self._date() if spec.kind == "date" else self._number()
        # Marks that a database would take for values, such as the date 0001-01-01.
        if spec.kind == "date" and (marks := [one for one in self._listed(spec.blanks) if one[:4].isdigit()]):
            return f"CASE WHEN NOT {dialect.one_of(self._text, marks)} THEN {value} END"
        codes = [code for code in map(as_number, spec.blanks) if code is not None]
        cases = [(dialect.one_of(value, codes), "NULL")] if codes else []
        if spec.span:
            ends = ((">=", spec.span[0]), ("<=", spec.span[1]))
            within = (f"{value} {sign} {dialect.number(end)}" for sign, end in ends if end is not None)
            cases.append((" AND ".join(within), dialect.constant(spec.span[2])))
        if spec.rest is None and not spec.labels:
            return _case(cases, value)
        numbers = {number: one for one in spec.values if (number := as_number(one)) is not None}
        rest = self._text if spec.rest is None else dialect.constant(spec.rest)
        cases.append((f"{value} IS NULL", "NULL"))
        return self._exactly(_case(cases, self._by_number(value, numbers, rest)))

    def unreadable(self, name: str) -> list[str]:
        """The tests for a cell that cannot be read, given the name of its value."""
        return [] if self.spec.kind == "category" else [self._is_unreadable(name)]

    def _is_unreadable(self, name: str) -> str:
        """With steps, the value is NULL for a code too."""
        spec = self.spec
        if spec.kind == "number" and any(as_number(code) is not None for code in spec.blanks):
            name = self._number()
        marks = self.dialect.one_of(self._text, self._listed((*_USUAL_BLANKS, *spec.blanks)))
        test = f"{name} IS NULL AND NOT {marks}"
        if not spec.words_are_blank:
            return test
        if self.dialect.name == "sqlite":
            return f"{test} AND {self._text} GLOB '*[0-9]*'"
        return f"{test} AND {self.dialect.matches(self._text, '[0-9]')}"

    def _number(self) -> str:
        """A bare CAST would make a word 0 in some engines, and fail in others."""
        dialect, stored, text = self.dialect, self._stored, self._text
        cases = self._known_numbers()
        if self.spec.decimal == ",":  # 1.234 is then a thousand and more, unless it is stored as a number
            cases.append((f"{_IS_TEXT[dialect.name].format(stored)} AND {text} LIKE '%.___'", "NULL"))
            text = f"REPLACE({text}, ',', '.')"
        if dialect.name != "sqlite":
            return _case([*cases, (dialect.matches(text, _NUMBER), dialect.cast(text, "double"))], joint=" ")
        # Text equals its own cast only if all of it is a number. As text, a stored number would lose digits.
        forms = [stored, text] if self._padding or self.spec.decimal == "," else [stored]
        cases += [(f"CAST({form} AS NUMERIC) = {form}", f"CAST({form} AS REAL)") for form in forms]
        return _case(cases, joint=" ")

    def _known_numbers(self) -> list[tuple[str, str]]:
        """Times, and such cells of the training file as 50+."""
        spec, dialect, text = self.spec, self.dialect, self._text
        cases = []
        for cell in spec.spellings if spec.kind == "number" else ():
            with suppress(ValueError):  # it was read by the way of the rest of its file
                if (value := spec.read(cell)) is not None:
                    cases.append((dialect.one_of(text, [self._trimmed(cell)]), double(value)))
        for hours, parts in product((1, 2), (1, 2)) if spec.unit == CLOCK else ():
            pattern = "[0-9]" * hours + ":[0-5][0-9]" * parts
            spans = [(1, hours, 3600), (hours + 2, 2, 60), (hours + 5, 2, 1)][: 1 + parts]
            terms = (
                f"{dialect.cast(f'SUBSTR({text}, {at}, {n})', 'double')} * {unit}" for at, n, unit in spans
            )
            fits = (
                f"{text} GLOB '{pattern}'"
                if dialect.name == "sqlite"
                else dialect.matches(text, f"^{pattern}$")
            )
            cases.append((fits, " + ".join(terms)))
        return cases

    def _date(self) -> str:
        """Only year-first text can be read in one way. A time from another zone gets no answer."""
        text, at_home = self._text, ""
        if self.spec.zones:
            elsewhere = " OR ".join(f"{text} LIKE '%:%{mark}%'" for mark in "+-Z")
            own = " OR ".join(f"{text} LIKE '%{end}'" for zone in self.spec.zones for end in _spellings(zone))
            at_home = f" AND ({own} OR NOT ({elsewhere}))"
        if self.dialect.name != "sqlite":
            moment = _WITHOUT_ZONE[self.dialect.name].format(text)
            return f"CASE WHEN {self.dialect.matches(text, _DATE)}{at_home} THEN {moment} END"
        is_date = f"DATE(SUBSTR({text}, 1, 10), '+0 days') = SUBSTR({text}, 1, 10) AND TIME({text}) NOT NULL"
        return f"CASE WHEN {is_date}{at_home} THEN RTRIM(REPLACE({text}, 'T', ' '), 'Z') END"

    def _label(self) -> str:
        """A database may hold TRUE as a boolean, and the code 007 as a number."""
        spec, dialect = self.spec, self.dialect
        text = self._exactly(dialect.cast(self._stored, "text") if self._as_stored else self._text)
        keyed = spec.by_key.items()
        numbers = {float(key): one for key, one in keyed if re.fullmatch(_CODE, key)}
        cells_of: dict[str | None, list[str]] = {}
        for cell in ("", "?", *spec.values, *spec.spellings):
            label, written = spec.mapped(spec.read(cell)), cell if self._as_stored else self._trimmed(cell)
            if re.fullmatch(_NUMBER, written) and float(written) in numbers:
                passes = label == spec.mapped(numbers[float(written)])
            else:
                passes = label == (written if spec.rest is None else spec.rest)
            if not passes and BREAK not in written:
                cells_of.setdefault(label, []).append(written)
        cases = [
            (dialect.one_of(text, dict.fromkeys(cells)), dialect.constant(k)) for k, cells in cells_of.items()
        ]
        for word, value in keyed:
            if word in ("true", "false"):
                cases.append((f"LOWER({self._text}) = '{word}'", dialect.constant(spec.mapped(value))))
        rest = (
            text
            if spec.rest is None
            else f"CASE WHEN {text} IS NOT NULL THEN {dialect.constant(spec.rest)} END"
        )
        return self._exactly(_case(cases, self._by_number(self._number(), numbers, rest)))

    def _by_number(self, number: str, values: dict[float, str], rest: str) -> str:
        dialect, mapped = self.dialect, self.spec.mapped
        cases = [
            f"WHEN {dialect.number(n)} THEN {dialect.constant(mapped(one))}" for n, one in values.items()
        ]
        return f"CASE {number} {' '.join(cases)} ELSE {rest} END" if cases else rest

    def _exactly(self, text: str) -> str:
        """MySQL's comparisons of text ignore case and accents."""
        return self.dialect.cast(text, "binary") if self.dialect.name == "mysql" else text

    def _trimmed(self, cell: str) -> str:
        """What the query's own trimming makes of a cell."""
        for mark in self._padding:
            cell = cell.replace(mark, " ")
        return cell.strip(" ")

    def _listed(self, cells: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(self._trimmed(cell) for cell in cells if BREAK not in cell))


def _case(cases: list[tuple[str, str]], otherwise: str = "", joint: str = BREAK) -> str:
    lines = [f"WHEN {test} THEN {value}" for test, value in cases] + [f"ELSE {otherwise}"] * bool(otherwise)
    return f"CASE {joint.join(lines)} END" if cases else otherwise


def _sqlite_reads(text: str, value: float) -> bool:
    """SQLite reads a few decimals as the neighbouring float, which would misplace an equal value."""
    with _SQLITE_LOCK:
        return bool(_SQLITE.execute("SELECT CAST(? AS REAL)", (text,)).fetchone()[0] == value)


def _spellings(minutes_east: int) -> list[str]:
    hours, minutes = divmod(abs(minutes_east), 60)
    start = f"{'-' if minutes_east < 0 else '+'}{hours:02}"
    return [
        f"{start}:{minutes:02}",
        f"{start}{minutes:02}",
        *[start] * (not minutes),
        *["Z"] * (not minutes_east),
    ]
