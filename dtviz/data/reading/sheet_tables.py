"""Keeping to the table that a sheet declares, among whatever else stands on it."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from dtviz.data.parsers.layout import Area
from dtviz.data.reading.grid import Grid, blank_rows, is_blank


def declared_table(grid: Grid, header_row: int | None) -> Area | None:
    """The one under this header, or else the longest, unless that is only a list beside the data."""
    tables = [one for one in grid.layout.tables if one.rows.start in grid.rows]
    if header_row is not None:
        tables = [one for one in tables if one.rows.start == header_row]
    table = max(tables, key=lambda one: len(one.rows) * len(one.columns), default=None)
    return table if table and (header_row or 3 * len(table.rows) > len(grid)) else None


def columns_beside(grid: Grid, table: Area) -> list[int]:
    """Those beyond an empty column. One that touches the table has been added to it."""
    within = pa.array(np.flatnonzero((grid.rows >= table.rows.start) & (grid.rows < table.rows.stop)))
    empty = [i for i, cells in enumerate(grid.columns) if not is_blank(cells.take(within)).false_count]
    left = max((i for i in empty if i < table.columns.start), default=-1)
    right = min((i for i in empty if i >= table.columns.stop), default=len(grid.columns))
    return [i for i in range(len(grid.columns)) if not left < i < right and i not in empty]


def without_columns(grid: Grid, positions: list[int]) -> Grid:
    """They stay as empty ones, so that the others keep their places."""
    empty = pa.repeat("", len(grid))
    grid = replace(grid, columns=[empty if i in positions else cells for i, cells in enumerate(grid.columns)])
    return grid.without(blank_rows(grid.columns))
