"""A new column in SQL: its formula over the values of the table's own columns."""

from dtviz.data.cells.formulas import DAY, FINENESS, Formula
from dtviz.export.sql_cells import Cell, double

DAYS_FROM_A_MONDAY = 719_162  # that of 1 January of the year 1, to 1970
_IN_TEXT = {"year": (1, 4), "month": (6, 2), "hour": (12, 2)}  # where SQLite's dates have their parts
_DAY_NUMBER = {
    "sqlite": "CAST(JULIANDAY(SUBSTR({}, 1, 10)) - 2440587.5 AS INTEGER)",
    "duckdb": "(CAST({} AS DATE) - DATE '1970-01-01')",
    "postgres": "(CAST({} AS DATE) - DATE '1970-01-01')",
    "mysql": "DATEDIFF({}, DATE '1970-01-01')",
    "spark": "DATEDIFF({}, DATE '1970-01-01')",
}


class NewCell(Cell):
    @property
    def _parts(self) -> list[Cell]:
        return [Cell(part, self.dialect) for part in self.spec.parts]

    def value(self) -> str:
        assert self.spec.formula is not None
        number = self._worked_out(self.spec.formula, *(part.value() for part in self._parts))
        if not self.spec.labels:
            return number
        return self._exactly(self._by_number(number, {float(one): one for one in self.spec.labels}, "NULL"))

    def unreadable(self, name: str) -> list[str]:
        return [test for part in self._parts for test in part.unreadable(part.value())]

    def _worked_out(self, formula: Formula, first: str, second: str = "") -> str:
        dialect, how, day = self.dialect, formula.how, _DAY_NUMBER[self.dialect.name].format
        if how in FINENESS:
            exact = (
                f"{first} / NULLIF({second}, 0)"
                if how == "ratio"
                else f"{first} {'+' if how == 'sum' else '-'} {second}"
            )
            return f"ROUND(({exact}) * {double(FINENESS[how])}) / {double(FINENESS[how])}"
        if how == "days":
            return f"({day(second) if formula.until is None else int(formula.until // DAY)}) - {day(first)}"
        if how == "weekday":
            return f"({day(first)} + {DAYS_FROM_A_MONDAY}) % 7 + 1"
        if how == "has":
            return self._has(formula, first)
        if dialect.name == "sqlite":
            return "CAST(SUBSTR({}, {}, {}) AS INTEGER)".format(first, *_IN_TEXT[how])
        return f"EXTRACT({how.upper()} FROM {first})"

    def _has(self, formula: Formula, text: str) -> str:
        dialect = self.dialect
        mark, needle = map(dialect.constant, (formula.separator, formula.needle))
        pieces = mark, f"REPLACE({text}, ' ', '')", mark
        listed = f"CONCAT({', '.join(pieces)})" if dialect.name == "mysql" else " || ".join(pieces)
        place = f"{'STRPOS' if dialect.name == 'postgres' else 'INSTR'}({listed}, {needle})"
        return f"CASE WHEN {place} > 0 THEN 1 WHEN {place} = 0 THEN 0 END"
