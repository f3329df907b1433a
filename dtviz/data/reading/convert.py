"""Bringing typed values, or a column that has already been read, to a given kind."""

from datetime import date, datetime
from math import isnan
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dtviz.data.reading.columns import LARGEST_EXACT, examine
from dtviz.data.reading.options import ReadOptions
from dtviz.errors import DtvizError


def spelling(value: Any) -> str:
    """Write a stored value as a spreadsheet shows it, without losing precision."""
    if isinstance(value, str):
        return value
    if isinstance(value, (float, np.floating)):
        if value.is_integer() and abs(float(value)) < LARGEST_EXACT:
            return str(int(value))
        return "" if isnan(value) else str(value)
    if isinstance(value, (bool, np.bool_)):
        return "TRUE" if value else "FALSE"
    if value is None or value is pd.NaT or value is pd.NA:
        return ""
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return value.isoformat() if isinstance(value, date) else str(value)


def cells_of(values: pd.Series) -> pa.Array:
    if isinstance(values.dtype, pd.StringDtype):
        return pa.chunked_array(pa.array(values.fillna(""))).combine_chunks().cast(pa.string())
    return pa.array([spelling(value) for value in values], pa.string())


def convert_column(
    cells: pd.Series, kind: str, *, decimal: str | None = None, day_first: bool | None = None
) -> pd.Series:
    """Convert to "number", "date" or "category". What cannot be read becomes missing.

    A value with two readings that neither the column nor the arguments settle is a DtvizError.
    """
    name = "" if cells.name is None else str(cells.name)
    ReadOptions(decimal=decimal, kinds=((name, kind),))  # refuses what is not a valid option
    column = examine(cells_of(cells) if len(cells) else pa.array([], pa.string()), kind)
    usual = True
    if kind != "category" and column.ambiguous.any() and not pd.api.types.is_numeric_dtype(cells):
        given = day_first if kind == "date" else decimal and decimal == "."
        sides = column.evidence()
        value = column.spellings.filter(column.ambiguous)[0].as_py()
        if given is not None:
            usual = bool(given)
        elif len(sides) == 1:
            usual = sides.pop()
        elif sides or "." not in value:  # typed alone, 1.234 has a decimal point and 01.02.2024 is day first
            code = "unclear_date" if kind == "date" else "unclear_number"
            raise DtvizError(code, column=name, value=value)
    return column.series(usual).set_axis(cells.index).rename(cells.name)


def unreadable_cells(cells: pd.Series, kind: str) -> pd.Series:
    """Return the cells that hold something, but that `convert_column` makes missing."""
    if kind == "category" or cells.empty:
        return cells.iloc[:0]
    column = examine(cells_of(cells), kind)
    return cells.iloc[column.positions(column.strays)]
