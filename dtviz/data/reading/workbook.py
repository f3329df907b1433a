"""Workbooks: xlsx, xls and ods."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from dtviz.data import limits
from dtviz.data.reading.convert import spelling
from dtviz.data.reading.grid import Grid, grid_of_rows
from dtviz.data.reading.packed import check_sheet_extent
from dtviz.errors import DtvizError

_ABOUT_THE_DATA = re.compile(
    r"(?i)notes?|read ?me|about|info|cover|contents|instructions|meta ?data|legend|codebook"
    r"|(data )?dictionary|.{0,4}说明|封面|目录|备注"
)


def read_workbook(
    content: bytes, archive: zipfile.ZipFile | None, sheet: str | int | None
) -> tuple[Grid, str, tuple[str, ...]]:
    """Return a sheet's cells, its name, and the names of all sheets."""
    import python_calamine as calamine

    def cells_of(name: str) -> Grid:
        if archive is not None:
            check_sheet_extent(archive, name)
        return _grid_of(book.get_sheet_by_name(name))

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        names = tuple(s.name for s in sheets)
        if sheet is not None:
            name = _named(sheet, names)
            grid = cells_of(name)
            if not len(grid):
                raise DtvizError("empty_sheet", sheet=name, sheets=names)
            return grid, name, names
        visible = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
        small: dict[str, Grid] = {}
        for name in sorted(visible or names, key=lambda name: bool(_ABOUT_THE_DATA.fullmatch(name))):
            grid = small[name] = cells_of(name)
            if sum(sum(map(bool, row)) > 1 for row in grid.cells(range(min(len(grid), 50)))) > 2:
                return grid, name, names
    except calamine.PasswordError:
        raise DtvizError("password") from None
    except calamine.CalamineError:
        raise DtvizError("damaged_workbook") from None
    if not small:
        raise DtvizError("empty_file")
    name = max(small, key=lambda name: len(small[name]) * len(small[name].columns))
    return small[name], name, names


def _named(sheet: str | int, names: tuple[str, ...]) -> str:
    if isinstance(sheet, int | np.integer) and 0 <= sheet < len(names):
        return names[sheet]
    if str(sheet) not in names:
        raise DtvizError("no_such_sheet", sheet=sheet, sheets=names)
    return str(sheet)


def _grid_of(sheet: Any) -> Grid:
    if sheet.start is None:
        return grid_of_rows([])
    limits.check_shape(sheet.height - limits.SPARE_ROWS, sheet.width)
    stored: set[int] = set()

    def spelt(row: list[Any]) -> list[str]:
        cells = []
        for column, value in enumerate(row):
            if type(value) is float and not value.is_integer():
                stored.add(column)
            cells.append(spelling(value))
        return cells

    grid = grid_of_rows(map(spelt, _unmerged_rows(sheet)))
    return replace(grid, widths=None, stored_numbers=frozenset(stored))


def _unmerged_rows(sheet: Any) -> Iterator[list[Any]]:
    """Yield the rows from row 1. A cell merged downwards is repeated in each row that has other cells."""
    (_, left), (bottom, right) = sheet.start, sheet.end
    continued: dict[int, list[int]] = {}
    for (first, column), (last, _) in sheet.merged_cell_ranges or ():
        for number in range(first + 1, min(last, bottom) + 1) if left <= column <= right else ():
            continued.setdefault(number, []).append(column - right - 1)  # counted from the row's end
    above = [""] * sheet.width
    for number, row in enumerate(sheet.iter_rows()):
        if number in continued and any(value != "" for value in row):
            for column in continued[number]:
                row[column] = above[column]
        yield row
        above = row
