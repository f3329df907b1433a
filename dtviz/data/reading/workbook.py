"""Workbooks: xlsx, xls and ods."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from numbers import Integral

import pyarrow as pa
import pyarrow.compute as pc

from dtviz.data import limits
from dtviz.data.parsers.child import parse_in_child
from dtviz.data.parsers.packed import unpacked_size
from dtviz.data.parsers.sheets import parse_sheet
from dtviz.data.reading.grid import Grid, grid_of_rows
from dtviz.errors import DtvizError

_DURATION = r"^(?P<sign>-?)(?P<hours>[0-9]+):(?P<minutes>[0-9]{2}):(?P<seconds>[0-9]{2}(?:\.[0-9]+)?)$"


def read_workbook(content: bytes, sheet: str | int | None) -> tuple[Grid, str, tuple[str, ...]]:
    """Return a sheet's cells, its name, and the names of all sheets."""
    size = unpacked_size(content)
    limits.check_unpacked_size(size)
    fractions, durations = set[int](), set[int]()

    def rows() -> Iterator[tuple[int, list[str]]]:
        text = 0
        for batch, length, with_fractions, with_durations in parsed:
            limits.check_text_size(text := text + length, size)
            fractions.update(with_fractions)
            durations.update(with_durations)
            yield from batch.items()

    wanted = int(sheet) if isinstance(sheet, Integral) else sheet
    with closing(
        parse_in_child(parse_sheet, content, wanted, size=size, damaged="damaged_workbook")
    ) as parsed:
        name, layout, names = next(parsed)
        grid = grid_of_rows(rows())
    if sheet is not None and not len(grid):
        raise DtvizError("empty_sheet", sheet=name, sheets=names)
    grid = replace(grid, widths=None, layout=layout, stored_numbers=frozenset(fractions | durations))
    return grid.respelt({index: _in_seconds(grid.columns[index]) for index in durations}), name, names


def _in_seconds(cells: pa.Array) -> pa.Array:
    """Convert a column's durations, and the clock times among them, as which ods gives short ones."""
    found = pc.extract_regex(cells, _DURATION)
    hours, minutes, seconds = (
        pc.struct_field(found, part).cast(pa.float64()) for part in ("hours", "minutes", "seconds")
    )
    total = pc.add(pc.add(pc.multiply(hours, 3600), pc.multiply(minutes, 60)), seconds).cast(pa.string())
    return pc.coalesce(pc.binary_join_element_wise(pc.struct_field(found, "sign"), total, ""), cells)
