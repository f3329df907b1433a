"""A table as a record and the Parquet of its original cells, and back."""

from typing import Any

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from dtviz.data import limits
from dtviz.data.conventions import Conventions
from dtviz.data.schema import as_text
from dtviz.data.table import Table
from dtviz.export.steps_record import StepsRecord, read_steps, steps_record
from dtviz.tree.builder import require

Level = str | bool | int | float


class TableRecord(msgspec.Struct, frozen=True):
    """Parquet forgets that a column of numbers holds categories, and their order, so the record says it."""

    name: str
    categorical: list[str]
    orders: dict[str, list[Level]] = {}
    conventions: Conventions | None = None
    steps: StepsRecord = []


def table_record(table: Table) -> TableRecord:
    original = table.original
    categories = original.frame.select_dtypes("category")
    orders = {
        name: [_level(value) for value in cells.cat.categories.tolist()]
        for name, cells in categories.items()
        if cells.cat.ordered
    }
    conventions, steps = original.conventions, steps_record(table.preparation)
    return TableRecord(original.name, list(categories.columns), orders, conventions, steps)


def table_parquet(table: Table) -> bytes:
    """Its cells before any step."""
    frame = table.original_frame.copy(deep=False)
    for name, cells in frame.items():
        if isinstance(cells.dtype, pd.SparseDtype):
            frame[name] = cells.sparse.to_dense()
    for name, cells in frame.select_dtypes(["object", "category", "interval"], exclude="str").items():
        try:
            stored = pa.array(cells).type
            stored = stored.value_type if pa.types.is_dictionary(stored) else stored
            is_plain = not (pa.types.is_nested(stored) or isinstance(stored, pa.BaseExtensionType))
        except (pa.ArrowException, OverflowError):
            is_plain = False
        if not is_plain:  # mixed cells are categories to a tree, and it knows them by their text
            frame[name] = cells.astype(object).map(as_text, na_action="ignore")
    return frame.to_parquet(index=False, compression="zstd")


def read_table_record(record: TableRecord, parquet: bytes) -> Table:
    """Damaged Parquet raises whatever pyarrow does."""
    file = pq.ParquetFile(pa.BufferReader(parquet))
    groups = [file.metadata.row_group(group) for group in range(file.metadata.num_row_groups)]
    limits.check_unpacked_size(sum(group.total_byte_size for group in groups))
    limits.check_unpacked_size(8 * file.metadata.num_rows * file.metadata.num_columns)
    cells = file.read()
    cells.validate(full=True)
    frame = cells.to_pandas(integer_object_nulls=True).reset_index(drop=True)
    require(frame.columns.is_unique and all(isinstance(name, str) for name in frame.columns), "table")
    frame = frame.astype(dict.fromkeys(record.categorical, "category"))
    for name, levels in record.orders.items():
        used = {as_text(level): level for level in frame[name].cat.categories}
        listed = [used.get(as_text(level), level) for level in levels]
        require(set(frame[name].dropna().unique()) <= set(listed), "orders")
        frame[name] = frame[name].cat.set_categories(listed, ordered=True)
    table = Table(frame, record.name, record.conventions)
    table = table.prepared(read_steps(record.steps).steps)
    require(not table.unfit, "steps")
    return table


def _level(value: Any) -> Level:
    if isinstance(value, np.number | np.bool_):
        return value.item()
    return value if isinstance(value, Level) else as_text(value)
