"""The cells of a file as text, before anything is known about what they mean."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtviz.data import limits
from dtviz.data.cells.text import PADDING, clean
from dtviz.data.parsers.layout import Layout

BATCH_CELLS = 500_000
PARALLEL_ROWS = 50_000

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True, slots=True, eq=False)
class Declared:
    """What a format says about a column."""

    kind: str | None = None
    written: pa.Array | None = None  # all its cells as the file shows them, if we respelt them
    labels: pa.Array | None = None  # all its cells as categories, if they are stored as codes
    order: tuple[str, ...] | None = None  # of those categories, used or not
    variable: str | None = None  # its name in the file, if it goes by its label
    is_weight: bool = False
    codes: tuple[tuple[str, str], ...] = ()  # see `ColumnForm.codes`


@dataclass(frozen=True, slots=True, eq=False)
class Grid:
    columns: list[pa.Array]  # of strings, with "" for an empty cell
    rows: np.ndarray  # each row's number in the file, from 1; empty rows are left out
    widths: np.ndarray | None = None  # for text with uneven lines, the number of fields in each
    names: list[str] | None = None  # for formats that store the column names apart from the rows
    declared: dict[int, Declared] = field(default_factory=dict)  # by column
    stored_numbers: frozenset[int] = frozenset()  # undeclared columns whose decimal points we wrote ourselves
    layout: Layout = field(default_factory=Layout)  # of a workbook's sheet

    def __len__(self) -> int:
        return len(self.rows)

    def cells(self, positions: Iterable[int]) -> list[list[str]]:
        """Return some rows, cleaned."""
        index = pa.array(list(positions), pa.int64())
        columns = [[clean(cell) for cell in column.take(index).to_pylist()] for column in self.columns]
        return [list(row) for row in zip(*columns, strict=True)]

    def about(self, column: int) -> Declared:
        return self.declared.get(column, Declared())

    def respelt(self, columns: dict[int, pa.Array]) -> "Grid":
        """Replace some columns by spellings that mean what the format declares."""
        declared = self.declared | {i: replace(self.about(i), written=self.columns[i]) for i in columns}
        respelt = [columns.get(index, cells) for index, cells in enumerate(self.columns)]
        return replace(self, columns=respelt, declared=declared)

    def after(self, count: int) -> "Grid":
        widths = None if self.widths is None else self.widths[count:]
        return replace(self, columns=[c[count:] for c in self.columns], rows=self.rows[count:], widths=widths)

    def without(self, positions: Sequence[int] | np.ndarray) -> "Grid":
        if not len(positions):
            return self
        kept = np.ones(len(self), bool)
        kept[positions] = False
        mask, widths = pa.array(kept), None if self.widths is None else self.widths[kept]
        columns = [column.filter(mask) for column in self.columns]
        return replace(self, columns=columns, rows=self.rows[kept], widths=widths)


def in_parallel(job: Callable[[Item], Result], columns: Sequence[Item], rows: int) -> list[Result]:
    """Do a job for each column. Arrow and NumPy release the GIL, so long columns gain from threads."""
    if rows < PARALLEL_ROWS:
        return [job(column) for column in columns]
    with ThreadPoolExecutor(min(pa.cpu_count(), 4)) as pool:
        return list(pool.map(job, columns))


def where(mask: pa.Array) -> np.ndarray:
    return np.flatnonzero(mask.to_numpy(zero_copy_only=False))


def is_blank(cells: pa.Array) -> pa.Array:
    return pc.equal(pc.utf8_ltrim(cells, PADDING), "")


def blank_rows(columns: Sequence[pa.Array]) -> np.ndarray:
    positions = where(is_blank(columns[0]))
    for column in columns[1:]:
        if not len(positions):
            break
        positions = positions[where(is_blank(column.take(positions)))]
    return positions


def grid_of_rows(rows: Iterable[tuple[int, Sequence[str]]]) -> Grid:
    """Collect numbered rows of any lengths, stopping as soon as they pass a limit."""
    chunks: list[list[pa.Array]] = []
    batch: list[Sequence[str]] = []
    numbers: list[int] = []
    widths: list[int] = []
    width = 1

    def store_batch() -> None:
        limits.check_shape(len(numbers) - limits.SPARE_ROWS, width)
        columns = list(zip_longest(*batch, fillvalue=""))
        while len(chunks) < len(columns):
            chunks.append([pa.repeat("", len(numbers) - len(batch))])
        for chunk, cells in zip_longest(chunks, columns, fillvalue=[""] * len(batch)):
            chunk.append(pa.array(cells, pa.string()))
        batch.clear()

    for number, row in rows:
        if not any(row):
            continue
        numbers.append(number)
        widths.append(len(row))
        if len(row) > width:  # separators after the last cell make no columns
            width = max(width, next(i for i in range(len(row), 0, -1) if row[i - 1]))
            row = row[:width]
        batch.append(row)
        if len(batch) * width >= BATCH_CELLS:
            store_batch()
    store_batch()
    columns = [pa.concat_arrays(chunk) for chunk in chunks]
    grid = Grid(columns, np.array(numbers, np.int64), np.array(widths, np.int64))
    return grid.without(blank_rows(columns)) if columns else grid
