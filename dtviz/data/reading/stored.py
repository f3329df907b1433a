"""A table's cells with the types and number formats that its file gave them, to be handed back unchanged."""

from contextlib import closing
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from dtviz.data.parsers.child import parse_in_child
from dtviz.data.parsers.packed import unpacked_size
from dtviz.data.parsers.sheets import stored_rows
from dtviz.data.reading.grid import Grid
from dtviz.data.reading.report import Reading

EXCELS_DIGITS = 15


def stored_cells(content: bytes, reading: Reading, grid: Grid) -> pd.DataFrame | None:
    """Return the grid's cells by row number and position, or None for a text file, which has no types."""
    if reading.sheets:
        return _from_workbook(content, reading, grid)
    return _as_declared(grid) if grid.names else None


def _from_workbook(content: bytes, reading: Reading, grid: Grid) -> pd.DataFrame:
    asked, size = (content, reading.options.sheet, range(len(grid.columns))), unpacked_size(content)
    with closing(parse_in_child(stored_rows, *asked, size=size, damaged="damaged_workbook")) as batches:
        rows = {number: cells for batch in batches for number, cells in batch.items()}
    return pd.DataFrame([rows[number] for number in grid.rows.tolist()], grid.rows, dtype=object)


def _as_declared(grid: Grid) -> pd.DataFrame:
    columns = {}
    for position, cells in enumerate(grid.columns):
        said = grid.about(position)
        texts, kind = (said.written or cells).to_pylist(), said.kind or "whole"
        kind = "truth" if kind == "category" and set(texts) <= {"TRUE", "FALSE", ""} else kind
        columns[position] = pd.Series(
            [_value(text, kind) if text else None for text in texts], grid.rows, object
        )
    return pd.DataFrame(columns)


def _value(text: str, kind: str) -> Any:
    """What a spreadsheet could not hold stays text."""
    if kind == "truth":
        return text == "TRUE"
    try:
        if kind == "date":
            return datetime.fromisoformat(text)
        is_number = kind == "number" or (kind == "whole" and len(text.lstrip("-")) <= EXCELS_DIGITS)
        return float(text) if is_number and np.isfinite(float(text)) else text
    except ValueError:
        return text
