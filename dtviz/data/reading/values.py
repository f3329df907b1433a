"""Turning the cells under the header into typed columns, settling 1,234 and 01/02/2024 on the way."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import call
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dtviz.data.cells.text import MISSING_TEXT, PADDING, by_key
from dtviz.data.conventions import ColumnForm, Conventions
from dtviz.data.reading import numbers
from dtviz.data.reading.columns import ExaminedColumn, declared_text, examine
from dtviz.data.reading.grid import Grid, in_parallel
from dtviz.data.reading.options import ReadOptions
from dtviz.data.reading.remarks import notes_about, question_about
from dtviz.data.reading.report import Ambiguity, Reading, Remark, first_few
from dtviz.data.roles import FEWEST_GROUPS, is_code_name

MOST_SPELLINGS = 10_000  # kept of one column; beyond that it holds free text

_WAY_NOTES = {("number", False): "decimal_comma", ("date", True): "day_first", ("date", False): "month_first"}


def typed_table(body: Grid, layout: Conventions, given: ReadOptions, used: ReadOptions) -> Reading:
    """Convert the named columns. Remedies build on `given`, so that the rest is still detected."""
    names = {form.position: form.name for form in layout.columns}
    forced, precedents, zones = dict(given.kinds), dict(given.precedents), dict(given.zones)
    taken = set(names.values())
    by_variable: dict[str | None, str] = {name: kind for name, kind in given.kinds if name not in taken}

    def examined(index: int) -> ExaminedColumn:
        cells, said = body.columns[index], body.about(index)
        kind = forced.get(names[index]) or by_variable.get(said.variable) or said.kind
        if kind == "category" and (said.labels or said.kind == kind):
            return declared_text(said.labels or cells, said.order)
        column = examine(cells, kind)
        if column.kind == "date":
            column.convert_times(zones.get(names[index], ()))
        is_code = kind is None and column.kind == "number" and is_code_name(names[index])
        is_label = is_code and len(pc.unique(cells)) < min(FEWEST_GROUPS, len(cells) / 2)  # as in region_id
        return examine(cells, "category") if is_label else column

    stored_numbers = body.stored_numbers | {
        index for index, said in body.declared.items() if said.kind == "number" or said.labels
    }
    columns = dict(zip(names, in_parallel(examined, list(names), len(body)), strict=True))
    evidence = {
        index: column.evidence() if column.kind != "category" else set() for index, column in columns.items()
    }
    in_table: dict[str, set[bool]] = {"number": set(), "date": set(), "category": set()}
    for index, column in columns.items():
        in_table[column.kind] |= evidence[index] - ({True} if index in stored_numbers else set())
    told = {"number": None if given.decimal is None else given.decimal == ".", "date": given.day_first}

    conversions: list[Callable[[], pd.Series]] = []
    notes: list[Remark] = []
    questions: list[Ambiguity] = []
    ways: dict[tuple[str, bool], list[str]] = {}
    forms = {form.position: form for form in layout.columns}
    for index, name in names.items():
        column, way = columns[index], None
        usual: bool | np.ndarray = True
        if column.kind != "category" and column.ambiguous.any():
            stored = _stored(column) if index in stored_numbers else np.zeros(1, bool)
            if (column.ambiguous & ~stored).any():
                way = told[column.kind]
                if way is None and len(evidence[index] - {True} if stored.any() else evidence[index]) != 1:
                    way = precedents.get(name)
                    if way is not None and in_table[column.kind] == {not way}:
                        notes.append(Remark(f"as_before_{column.kind}", {"column": name}, True))
                if way is None:
                    way = _settled(column, evidence[index] or in_table[column.kind], used.separator)
                if way is None:
                    questions.append(question_about(name, column, body.rows, given))
                    conversions.append(column.text)
                    continue
                usual = stored | way
        elif column.kind != "category" and len(evidence[index]) == 1:
            (way,) = evidence[index]
        forms[index] = _as_written(forms[index], column)
        if column.kind != "category":
            own = None if index in stored_numbers and way else way
            forms[index] = _form(forms[index], column, [own, told[column.kind], _only(in_table[column.kind])])
        if way is not None:
            ways.setdefault((column.kind, way), []).append(name)
        conversions.append(partial(column.series, usual))
        notes += notes_about(name, column, body.rows, given)

    notes[:0] = [
        Remark(code, {"columns": first_few(ways[key])}) for key, code in _WAY_NOTES.items() if key in ways
    ]
    if ordered := [names[i] for i, column in columns.items() if len(column.order or ()) > 2]:
        notes.append(Remark("declared_order", {"columns": first_few(ordered)}))
    decimals, orders = ([way for kind, way in ways if kind == wanted] for wanted in ("number", "date"))
    asked = {question.code for question in questions}
    if given.decimal is None and len(decimals) == 1 and "decimal" not in asked:
        used = replace(used, decimal="." if decimals[0] else ",")
    if given.day_first is None and len(orders) == 1 and "day_first" not in asked:
        used = replace(used, day_first=orders[0])
    frame = pd.DataFrame(
        dict(zip(names.values(), in_parallel(call, conversions, len(body)), strict=True)), copy=False
    )
    return Reading(
        frame,
        used,
        (),
        tuple(notes),
        tuple(questions),
        body.rows,
        replace(layout, columns=tuple(forms.values())),
    )


def _only(evidence: set[bool]) -> bool | None:
    return next(iter(evidence)) if len(evidence) == 1 else None


def _form(form: ColumnForm, column: ExaminedColumn, ways: list[bool | None]) -> ColumnForm:
    """Record how a column was written. The first of `ways` that is known counts."""
    way = next((way for way in ways if way is not None), None)
    if column.kind == "date":
        return replace(form, day_first=way, zones=column.home)
    signs = [] if column.codes is None else numbers.signs_in(column.spellings)
    decimal: Literal[".", ","] | None = None if way is None else "." if way else ","
    return replace(form, decimal=decimal, sign=signs[0] if len(signs) == 1 else None, unit=column.unit)


def _as_written(form: ColumnForm, column: ExaminedColumn) -> ColumnForm:
    """Record the cells that a program without this reader, such as a database, would misread."""
    if column.written is None:
        return form
    cells = pc.utf8_trim(column.written, PADDING)
    padded = column.written.filter(pc.not_equal(cells, pc.utf8_trim(column.written, " ")))
    padding = tuple(mark for mark in PADDING.lstrip(" ") if pc.match_substring(padded, mark).true_count)

    def listed(marked: pa.Array | np.ndarray) -> tuple[str, ...]:
        return tuple(filter(None, cells.filter(marked).unique()[:MOST_SPELLINGS].to_pylist()))

    if column.kind != "category":
        spellings = () if column.converted is None else listed(column.converted)
        return replace(
            form, padding=padding, spellings=spellings, blanks=listed(column.missing | column.strays)
        )
    values = column.spellings.to_pylist() if len(cells) <= MOST_SPELLINGS else []
    doubtful = pa.array([*MISSING_TEXT, *set(values) - set(by_key(values).values())])
    untidy = pc.or_(pc.not_equal(cells, column.spellings), pc.is_in(column.spellings, doubtful))
    return replace(form, padding=padding, spellings=listed(untidy))


def _stored(column: ExaminedColumn) -> np.ndarray:
    """Mark the spellings that stand for a workbook's own numbers, which no decimal setting may change."""
    as_we_spell = pc.match_substring_regex(column.spellings, r"^-?[0-9]+\.[0-9]+$")
    return np.asarray(as_we_spell.to_numpy(zero_copy_only=False))


def _settled(column: ExaminedColumn, evidence: set[bool], separator: str | None) -> bool | None:
    """Tell whether ambiguous cells are read the usual way, or None if that has to be asked."""
    only_points = not pc.match_substring(column.spellings.filter(column.ambiguous), ".").false_count
    if column.kind == "number" and only_points and separator == "," and not column.evidence():
        return None if evidence == {False} else True  # 1.234 is how any program writes a plain number
    if column.kind == "date" and only_points and not column.evidence():
        return True  # no country writes the month first with dots
    if evidence:
        return _only(evidence)
    if separator == ";" or _looks_grouped(column):  # semicolons go with decimal commas
        return None
    return True if only_points else None


def _looks_grouped(column: ExaminedColumn) -> bool:
    """Beside a bare 950, 1.200 is likelier to be thousands: with fixed decimals that would be 950.000."""
    bare = column.usual[np.isfinite(column.usual) & ~column.ambiguous & (column.usual != 0)]
    if column.kind != "number" or not len(bare) or not 100 <= np.abs(bare).max() < 1000:
        return False
    padded = pc.match_substring_regex(column.spellings.filter(column.ambiguous), r"\.[0-9]{2}0").true_count
    return bool(padded or bare.min() > column.usual[column.ambiguous].max())
