"""A tree's tests as SQL conditions on its columns' values."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta

from dtviz.data.schema import EPOCH
from dtviz.export.sql_cells import ALIAS, BREAK, Cell, Dialect
from dtviz.export.sql_formulas import NewCell
from dtviz.tree.conditions import Bound, Condition, OneOf, Range, Route, Sides, range_ends, runs
from dtviz.tree.layout import Comparison
from dtviz.tree.tree import Tree

TERMS_IN_A_ROW = 30  # engines nest a + b + c, and limit the nesting
# The others work the values out in a subquery of each result column, since SQLite has no lateral join.
_LATERAL = ("duckdb", "spark")


def joined(terms: Sequence[str], operator: str) -> str:
    while len(terms) > TERMS_IN_A_ROW:
        starts = range(0, len(terms), TERMS_IN_A_ROW)
        terms = [f"({operator.join(terms[start : start + TERMS_IN_A_ROW])})" for start in starts]
    return operator.join(terms)


class Conditions:
    """Unless it says otherwise, a condition is NULL for a blank."""

    def __init__(self, tree: Tree, dialect: Dialect) -> None:
        self.tree, self.dialect, self._is_lateral = tree, dialect, dialect.name in _LATERAL
        names, asked = tree.schema.names, sorted(set(tree.asked_splits["column"].tolist()))
        specs = {position: tree.schema.specs[names[position]] for position in asked}
        self.cells = {at: (NewCell if spec.formula else Cell)(spec, dialect) for at, spec in specs.items()}
        self._cells = {at: "v." * self._is_lateral + cell.name for at, cell in self.cells.items()}
        values = ",".join(f"\n    {cell.value()} AS {cell.name}" for cell in self.cells.values())
        # Without it, this planner copies each value's expression to every place that names it.
        fence = " OFFSET 0" * (dialect.name == "postgres")
        self._values = values and f"(SELECT{values}\n  {fence}) AS v".replace(BREAK, "\n         ")
        tests = (test for at, cell in self.cells.items() for test in cell.unreadable(self._cells[at]))
        self.unreadable = list(dict.fromkeys(tests))

    def over_values(self, expression: str) -> str:
        """Make a result column of an expression that names the values."""
        return (
            expression
            if self._is_lateral or not self._values
            else f"(SELECT {expression} FROM {self._values})"
        )

    def rows_of(self, table: str) -> str:
        return f"{table} AS {ALIAS}" + f", LATERAL {self._values}" * (self._is_lateral and bool(self._values))

    def holds(self, condition: Condition) -> str:
        """A set of categories is false for one that it does not name."""
        column = condition.column
        if isinstance(condition, OneOf):
            is_for_blanks = condition.blank and not condition.codes
            return self.blank(column) if is_for_blanks else self.among(column, condition.codes)
        ends = ((condition.low, True), (condition.high, False))
        within = " AND ".join(self._beside(column, end, above) for end, above in ends if end)
        return within or f"{self._cells[column]} IS NOT NULL"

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
            named = column.labels if column.kind == "category" else column.categories
            return self.dialect.one_of(cell, [named[code] for code in codes])
        stretches = [(code, code) for code in codes] if column.edges is None else runs(codes)
        ranges = [self._range(position, *stretch) for stretch in stretches]
        return f"({joined(ranges, ' OR ')})" if ranges[1:] else ranges[0]

    def _range(self, position: int, code: int, last: int) -> str:
        column = self.tree.schema.columns[position]
        if column.edges is not None:
            return self.holds(Range(position, *range_ends(column, code, last)))
        value = column.categories[code]
        return self.holds(Range(position, Bound(value, Comparison.UNDER), Bound(value)))

    def _beside(self, position: int, bound: Bound, above: bool) -> str:
        column, cell = self.tree.schema.columns[position], self._cells[position]
        if column.kind == "date":
            return f"{cell} {'>=' if above else '<'} {self._first_moment_above(bound.limit, column.step)}"
        if bound.comparison == Comparison.UNDER:
            return f"{cell} {'>=' if above else '<'} {self.dialect.number(bound.threshold)}"
        return f"{cell} {'>' if above else '<='} {self.dialect.number(bound.limit)}"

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
        if self.dialect.name == "sqlite":  # compared as text, where a value may leave out its trailing zeros
            return self.dialect.constant(text.rstrip("0") if moment.microsecond else text.removesuffix(":00"))
        precise = (
            "datetime(6)" if self.dialect.name == "mysql" else "datetime"
        )  # MySQL would round to seconds
        return self.dialect.cast(self.dialect.constant(text), "date" if moment.time() == time() else precise)


def _verdict(sides: Sides, written: list[str], branch: int) -> str:
    if isinstance(sides[branch], Range):
        return written[branch]
    others = joined(written[:branch] + written[branch + 1 :], " OR ")
    return f"CASE WHEN {written[branch]} THEN TRUE{BREAK}     WHEN {others} THEN FALSE END"
