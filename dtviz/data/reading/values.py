"""Turning the cells under the header into typed columns, settling 1,234 and 01/02/2024 on the way."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import call

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from dtviz.data.reading.columns import Column, examine
from dtviz.data.reading.grid import Grid, in_parallel
from dtviz.data.reading.options import ReadOptions
from dtviz.data.reading.remarks import notes_about, question_about
from dtviz.data.reading.report import Note, Question, Reading, first_few

_WAY_NOTES = {("number", False): "decimal_comma", ("date", True): "day_first", ("date", False): "month_first"}


def typed_table(body: Grid, names: dict[int, str], given: ReadOptions, used: ReadOptions) -> Reading:
    """Convert the named columns. Remedies build on `given`, so that the rest is still detected."""
    forced = dict(given.kinds)

    def examined(index: int) -> Column:
        return examine(body.columns[index], forced.get(names[index], body.kinds.get(index)))

    columns = dict(zip(names, in_parallel(examined, list(names), len(body)), strict=True))
    evidence = {index: column.evidence() for index, column in columns.items()}
    in_table: dict[str, set[bool]] = {"number": set(), "date": set(), "category": set()}
    for index, column in columns.items():
        in_table[column.kind] |= evidence[index] - ({True} if index in body.stored_numbers else set())
    told = {"number": None if given.decimal is None else given.decimal == ".", "date": given.day_first}

    conversions: list[Callable[[], pd.Series]] = []
    notes: list[Note] = []
    questions: list[Question] = []
    ways: dict[tuple[str, bool], list[str]] = {}
    for index, name in names.items():
        column, way = columns[index], None
        usual: bool | np.ndarray = True
        if column.kind != "category" and column.ambiguous.any():
            stored = _stored(column) if index in body.stored_numbers else np.zeros(1, bool)
            if (column.ambiguous & ~stored).any():
                way = told[column.kind]
                if way is None:
                    way = _settled(column, evidence[index] or in_table[column.kind], used.separator)
                if way is None:
                    questions.append(question_about(name, column, body.rows, given))
                    conversions.append(column.text)
                    continue
                usual = stored | way
        elif column.kind != "category" and len(evidence[index]) == 1:
            (way,) = evidence[index]
        if way is not None:
            ways.setdefault((column.kind, way), []).append(name)
        conversions.append(partial(column.series, usual))
        notes += notes_about(name, column, body.rows, given)

    notes[:0] = [
        Note(code, {"columns": first_few(ways[key])}) for key, code in _WAY_NOTES.items() if key in ways
    ]
    decimals, orders = ([way for kind, way in ways if kind == wanted] for wanted in ("number", "date"))
    asked = {question.code for question in questions}
    if given.decimal is None and len(decimals) == 1 and "decimal" not in asked:
        used = replace(used, decimal="." if decimals[0] else ",")
    if given.day_first is None and len(orders) == 1 and "day_first" not in asked:
        used = replace(used, day_first=orders[0])
    frame = pd.DataFrame(
        dict(zip(names.values(), in_parallel(call, conversions, len(body)), strict=True)), copy=False
    )
    return Reading(frame, used, (), tuple(notes), tuple(questions), body.rows)


def _stored(column: Column) -> np.ndarray:
    """Mark the spellings that stand for a workbook's own numbers, which no decimal setting may change."""
    plain = pc.match_substring_regex(column.spellings, r"^-?[0-9]+\.[0-9]+$")
    return np.asarray(plain.to_numpy(zero_copy_only=False))


def _settled(column: Column, evidence: set[bool], separator: str | None) -> bool | None:
    """Tell whether ambiguous cells are read the usual way, or None if that has to be asked."""
    only_points = not pc.match_substring(column.spellings.filter(column.ambiguous), ".").false_count
    if column.kind == "number" and only_points and separator == "," and not column.evidence():
        return None if evidence == {False} else True  # 1.234 is how any program writes a plain number
    if column.kind == "date" and only_points and not column.evidence():
        return True  # no country writes the month first with dots
    if evidence:
        return next(iter(evidence)) if len(evidence) == 1 else None
    if separator == ";" or _looks_grouped(column):  # semicolons go with decimal commas
        return None
    return True if only_points else None


def _looks_grouped(column: Column) -> bool:
    """Beside a bare 950, 1.200 is likelier to be thousands: with fixed decimals that would be 950.000."""
    bare = column.usual[np.isfinite(column.usual) & ~column.ambiguous & (column.usual != 0)]
    if column.kind != "number" or not len(bare) or not 100 <= np.abs(bare).max() < 1000:
        return False
    padded = pc.match_substring_regex(column.spellings.filter(column.ambiguous), r"\.[0-9]{2}0").true_count
    return bool(padded or bare.min() > column.usual[column.ambiguous].max())
