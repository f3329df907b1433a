"""A tree's tests as SQL conditions. Every name and value is quoted by SQLGlot, for its dialect."""

import sqlite3
import threading
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from typing import Any

from sqlglot import exp

from dtviz.data.schema import EPOCH, Column
from dtviz.data.steps import Blanks, Preparation, Selection, TwoClasses, as_number
from dtviz.i18n.numbers import exact
from dtviz.tree.conditions import Bound, Condition, OneOf, Range, Route, Sides, range_ends, runs
from dtviz.tree.layout import Comparison
from dtviz.tree.tree import Tree

ALIAS = "t"
TERMS_IN_A_ROW = 30  # engines nest a + b + c, and limit the nesting
SAFE_DIGITS = 15  # engines read plain numbers as DECIMAL, which converts exactly up to this length

BREAK = "\0"  # where a long condition goes on to a new line; no SQL text can hold this character

_TRUTH = {"true": ("true", "1"), "false": ("false", "0")}
_NUMBER = "^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$"
_SQLITE, _SQLITE_LOCK = sqlite3.connect(":memory:", check_same_thread=False), threading.Lock()


def holds_truth(column: Column) -> bool:
    """Whether its categories are the words TRUE and FALSE, which a database may have stored as booleans."""
    words = {category.lower() for category in column.categories if isinstance(category, str)}
    return 0 < len(words) == len(column.categories) and words <= _TRUTH.keys()


def as_stored(column: Column, preparation: Preparation) -> Column:
    """The column that this one was prepared from, with the values that it holds apart from its codes."""
    source, values = preparation.source_of(column.name), column.categories
    if two := preparation.step(TwoClasses, source):
        values = two.selection.values
    elif preparation.labels(source):
        values = tuple(preparation.values_for(source, column.labels))
        # A new label would pass as it is, but cannot turn up among numbers or truth values.
        old = replace(column, categories=tuple(preparation.labels(source)))
        if holds_truth(old):
            values = tuple(value for value in values if value.lower() in _TRUTH)
        elif all(as_number(value) is not None for value in old.categories):
            values = tuple(value for value in values if as_number(value) is not None)
    else:
        return replace(column, name=source)
    return Column(source, "number" if preparation.kind_of(source) == "number" else "category", values)


def joined(terms: Sequence[str], operator: str) -> str:
    while len(terms) > TERMS_IN_A_ROW:
        starts = range(0, len(terms), TERMS_IN_A_ROW)
        terms = [f"({operator.join(terms[start : start + TERMS_IN_A_ROW])})" for start in starts]
    return operator.join(terms)


def double(value: float) -> str:
    """An exponent makes a literal a floating-point number rather than a DECIMAL."""
    text = repr(float(value))
    return text if "e" in text else f"{text.removesuffix('.0')}e0"


class Conditions:
    """Unless it says otherwise, a condition is NULL for a blank."""

    def __init__(self, tree: Tree, dialect: str) -> None:
        self.tree, self.dialect = tree, dialect
        self._written: dict[tuple[type, Any], str] = {}  # a large tree names the same values many times
        self._preparation = tree.schema.preparation
        self._stored = [as_stored(column, self._preparation) for column in tree.schema.columns]
        self._cells = [self._prepared_cell(column) for column in self._stored]

    def sql(self, expression: exp.Expr) -> str:
        return expression.sql(self.dialect, identify=True)

    def constant(self, value: Any) -> str:
        key = type(value), value
        if key not in self._written:
            self._written[key] = self.sql(exp.convert(value))
        return self._written[key]

    def holds(self, condition: Condition) -> str:
        """A set of categories is false for one that it does not name."""
        if isinstance(condition, OneOf):
            return self.among(condition.column, condition.codes)
        ends = ((condition.low, True), (condition.high, False))
        return " AND ".join(self._beside(condition.column, end, above) for end, above in ends if end)

    def taken(self, way: Route, *, by_default: int | None = None) -> list[str]:
        """For each branch, whether a node's tests send the row there; or none has an answer, `by_default`."""
        tests, taken = [(sides, [self.holds(side) for side in sides]) for sides in way.splits], []
        for branch, alone in enumerate(tests[0][1]):
            # Each is NULL where its test has no answer, so COALESCE asks the next.
            verdicts = (
                [_verdict(sides, written, branch) for sides, written in tests]
                if tests[1:] or branch == by_default
                else []
            )
            verdicts += ["TRUE"] * (branch == by_default)
            taken.append(f"COALESCE({f',{BREAK}'.join(verdicts)})" if verdicts else alone)
        return taken

    def placed(self, way: Route) -> str:
        """True if some test of a node has a branch for the row."""
        tests = [self._placed(sides) for sides in way.splits]
        return f"({' OR '.join(tests)})" if tests[1:] else tests[0]

    def _placed(self, sides: Sides) -> str:
        column = sides[0].column
        if isinstance(sides[0], Range):
            return f"{self._cells[column]} IS NOT NULL"
        return self.among(
            column, sorted(code for side in sides if isinstance(side, OneOf) for code in side.codes)
        )

    def blank(self, column: int) -> str:
        return f"{self._cells[column]} IS NULL"

    def among(self, position: int, codes: Sequence[int]) -> str:
        column, cell = self.tree.schema.columns[position], self._cells[position]
        blank_code = column.n_codes - 1
        if column.blank_branch and blank_code in codes and column.merged:
            rest = [code for code in codes if code != blank_code]
            return (
                f"({self.blank(position)} OR {self.among(position, rest)})" if rest else self.blank(position)
            )
        if column.blank_branch and blank_code in codes:  # it takes whatever no other code does
            others = sorted(set(range(blank_code)) - set(codes))
            if column.edges is not None and len(others) == blank_code:
                return self.blank(position)
            return f"NOT COALESCE({self.among(position, others)}, FALSE)"
        if not codes:
            return "FALSE"
        if column.edges is None and column.kind != "date":
            named = [column.categories[code] for code in codes]
            stored = self._stored[position]
            if self._preparation.step(TwoClasses, stored.name):
                stored = column
            elif self._preparation.labels(stored.name):
                values = self._preparation.values_for(stored.name, named)
                named = [value for value in values if value in stored.categories]
            return self._one_of(stored, cell, named)
        stretches = [(code, code) for code in codes] if column.edges is None else runs(codes)
        ranges = [self._range(position, *stretch) for stretch in stretches]
        return f"({joined(ranges, ' OR ')})" if ranges[1:] else ranges[0]

    def _one_of(self, column: Column, cell: str, named: Sequence[Any]) -> str:
        if holds_truth(column):
            named = [text for word in named for text in _TRUTH[word.lower()]]
        if column.kind == "category":
            values = [self.constant(value) for value in named]
        else:
            values = [self._number(number) for value in named if (number := as_number(value)) is not None]
        if not values:
            return "FALSE"
        return f"{cell} IN ({', '.join(values)})" if values[1:] else f"{cell} = {values[0]}"

    def _prepared_cell(self, column: Column) -> str:
        """Among categories a code needs no word: like a blank, it is in none of the lists, unless CHAID's."""
        cell, blanks = self._cell(column), self._preparation.step(Blanks, column.name)
        two = self._preparation.step(TwoClasses, column.name)
        if blanks and blanks.numbers:
            cell = self._number_in(cell, blanks.numbers)
        if blanks and (column.kind == "number" or two or column.merged):
            is_code = self._one_of(column, cell, [] if holds_truth(column) else blanks.codes)
            cell = cell if is_code == "FALSE" else f"CASE WHEN {is_code} THEN NULL ELSE {cell} END"
        if two:
            chosen, rest = self.constant(two.chosen), self.constant(two.rest)
            selected = self._selects(column, cell, two.selection)
            cell = f"CASE WHEN {selected} THEN {chosen} WHEN {cell} IS NOT NULL THEN {rest} END"
        return cell

    def _selects(self, column: Column, cell: str, selection: Selection) -> str:
        if selection.values:
            return self._one_of(column, cell, selection.values)
        ends = ((">=", selection.least), ("<=", selection.most))
        return " AND ".join(f"{cell} {sign} {self._number(end)}" for sign, end in ends if end is not None)

    def _number_in(self, cell: str, notation: str) -> str:
        """NULL for any word. A bare CAST would make it 0 in some engines, and fail in others."""
        text = self.sql(exp.cast(exp.var(cell), "text"))
        if notation != "plain":
            text = f"REPLACE({text}, ',', '{'.' if notation == ',' else ''}')"
        number = self.sql(exp.cast(exp.var(text), "double"))
        if self.dialect == "sqlite":  # as text, a number of its own would lose digits
            is_number = f"{text} GLOB '*[0-9]*' AND {text} NOT GLOB '*[^0-9eE.+ -]*'"
            return f"CASE WHEN TYPEOF({cell}) <> 'text' THEN {cell} WHEN {is_number} THEN {number} END"
        is_number = self.sql(exp.RegexpLike(this=exp.var(text), expression=exp.Literal.string(_NUMBER)))
        return f"CASE WHEN {is_number} THEN {number} END"

    def _range(self, position: int, code: int, last: int) -> str:
        column = self.tree.schema.columns[position]
        if column.edges is not None:
            within = self.holds(Range(position, *range_ends(column, code, last)))
            return within or f"{self._cells[position]} IS NOT NULL"
        value = column.categories[code]
        return self.holds(Range(position, Bound(value, Comparison.UNDER), Bound(value)))

    def _beside(self, position: int, bound: Bound, above: bool) -> str:
        column, cell = self.tree.schema.columns[position], self._cells[position]
        if column.kind == "date":
            return f"{cell} {'>=' if above else '<'} {self._first_moment_above(bound.limit, column.step)}"
        if bound.comparison == Comparison.UNDER:
            return f"{cell} {'>=' if above else '<'} {self._number(bound.threshold)}"
        return f"{cell} {'>' if above else '<='} {self._number(bound.limit)}"

    def _first_moment_above(self, limit: float, step: float) -> str:
        """The tree rounds dates down to their step, so all of the limit's day or second lies below."""
        if step:
            micros = int(limit // step + 1) * int(step) * 10**6
        else:
            micros = round(limit * 1e6) - 64
            while micros / 1e6 <= limit:
                micros += 1
        moment = EPOCH + min(timedelta(microseconds=micros), datetime.max - EPOCH)
        text = moment.date().isoformat() if moment.time() == time() else moment.isoformat(" ")
        if self.dialect == "sqlite":  # compared as text, where a value may leave out its trailing zeros
            return self.constant(text.rstrip("0") if moment.microsecond else text.removesuffix(":00"))
        precise = "datetime(6)" if self.dialect == "mysql" else "datetime"  # MySQL would round to seconds
        return self.sql(exp.cast(exp.Literal.string(text), "date" if moment.time() == time() else precise))

    def _number(self, value: float) -> str:
        text = exact(value)
        if len(text) > SAFE_DIGITS or "e" in text:
            text = double(value)
        if self.dialect == "sqlite" and not _sqlite_reads(text, value):
            numerator, denominator = value.as_integer_ratio()
            if max(abs(numerator), denominator) < 2**63:
                return f"(CAST({numerator} AS REAL) / {denominator})"
        return text

    def _cell(self, column: Column) -> str:
        name = exp.to_identifier(column.name, quoted=True)
        holds_text = column.kind == "category" and any(isinstance(one, str) for one in column.categories)
        # SQLite takes an unknown "name" for a string, unless it is qualified.
        cell: exp.Expr = exp.column(name, ALIAS if self.dialect == "sqlite" else None)
        if self.dialect == "sqlite" and column.kind == "date":
            cell = exp.func("REPLACE", cell, exp.Literal.string("T"), exp.Literal.string(" "))
        if holds_truth(column):  # stored as a boolean, as 1 and 0 or as words, it reads alike as text
            cell = exp.Lower(this=exp.cast(cell, "text"))
        elif self.dialect == "mysql" and holds_text:
            cell = exp.cast(cell, "binary")  # its text comparisons ignore case and accents
        return cell.sql(self.dialect)


def _verdict(sides: Sides, written: list[str], branch: int) -> str:
    if isinstance(sides[branch], Range):
        return written[branch]
    others = joined(written[:branch] + written[branch + 1 :], " OR ")
    return f"CASE WHEN {written[branch]} THEN TRUE{BREAK}     WHEN {others} THEN FALSE END"


def _sqlite_reads(text: str, value: float) -> bool:
    """SQLite reads a few decimals as the neighbouring float, which would misplace an equal value."""
    with _SQLITE_LOCK:
        return bool(_SQLITE.execute("SELECT CAST(? AS REAL)", (text,)).fetchone()[0] == value)
