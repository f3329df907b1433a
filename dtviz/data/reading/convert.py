"""Bringing typed values, or a column that has already been read, to a given kind."""

from math import isnan
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dtviz.data.parsers.spelling import spelt
from dtviz.data.reading.columns import examine
from dtviz.data.reading.options import ReadOptions
from dtviz.errors import DtvizError


def spelling(value: Any) -> str:
    """Write a value of a DataFrame as a spreadsheet shows it."""
    if isinstance(value, np.floating):
        value = float(str(value))  # a float32 keeps its own digits
    elif isinstance(value, np.bool_):
        value = bool(value)
    blank = value is None or value is pd.NaT or value is pd.NA or (isinstance(value, float) and isnan(value))
    return "" if blank else spelt(value)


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
