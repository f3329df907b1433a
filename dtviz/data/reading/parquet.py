"""Parquet, whose columns are what it declares them to be."""

from contextlib import closing
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dtviz.data import limits
from dtviz.data.parsers.child import parse_in_child
from dtviz.data.parsers.parquet import parse_parquet
from dtviz.data.reading.grid import Declared, Grid
from dtviz.errors import DtvizError

_FRACTIONAL = (pa.types.is_floating, pa.types.is_decimal)


def read_parquet(content: bytes) -> tuple[Grid, list[str]]:
    """Return the cells, and the names of the columns left out because they hold no single values."""
    batches, size = [], 0
    unpacked = limits.packed_size(content)
    with closing(parse_in_child(parse_parquet, content, size=unpacked, damaged="damaged_parquet")) as parsed:
        schema = next(parsed)
        for batch in parsed:
            limits.check_unpacked_size(size := size + sum(map(_unpacked_size, batch.columns)))
            batches.append(batch)
    if not batches:
        raise DtvizError("no_data_rows")
    table = pa.Table.from_batches(batches)
    names, columns, declared, nested = list[str](), [], dict[int, Declared](), []
    try:
        from_pandas = {one["field_name"]: one for one in (schema.pandas_metadata or {}).get("columns", ())}
    except (ValueError, KeyError, TypeError, AttributeError):
        raise DtvizError("damaged_parquet") from None
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name.startswith("__index_level_"):
            continue
        try:
            values, kind = _values(column, from_pandas.get(name, {}))
            order = _order(values, from_pandas.get(name, {}))
            columns.append(values.cast(pa.string()).fill_null("").combine_chunks())
        except (pa.ArrowException, ValueError):
            nested.append(name)
            continue
        declared[len(names)] = Declared(kind, order=order)
        names.append(name)
    if nested and not names:
        raise DtvizError("nested_column", column=nested[0])
    return Grid(columns, np.arange(1, len(table) + 1), None, names, declared), nested


def _order(values: pa.ChunkedArray, from_pandas: dict[str, Any]) -> tuple[str, ...] | None:
    if pa.types.is_dictionary(values.type) and values.type.ordered:
        # A group of rows may list only the categories that it uses.
        levels = pa.concat_arrays(sorted((one.dictionary for one in values.chunks), key=len, reverse=True))
    elif isinstance(said := from_pandas.get("metadata"), dict) and said.get("ordered"):
        levels = values.unique().sort()  # Arrow gives back the dictionary only of text
    else:
        return None
    return tuple(filter(None, levels.cast(pa.string()).unique().to_pylist()))


def _unpacked_size(column: pa.Array) -> int:
    if pa.types.is_dictionary(column.type) and not pa.types.is_primitive(column.type.value_type):
        lengths = pc.binary_length(column.dictionary.cast(pa.large_binary()))
        return int(pc.sum(lengths.take(column.indices), min_count=0).as_py())
    return int(column.nbytes)


def _values(column: pa.ChunkedArray, from_pandas: dict[str, Any]) -> tuple[pa.ChunkedArray, str | None]:
    """Return values that Arrow can write as text, and their kind. That of whole numbers is left open."""
    if isinstance(column.type, pa.BaseExtensionType):
        column = pa.chunked_array([chunk.storage for chunk in column.chunks])
    if (stored_as := str(from_pandas.get("numpy_type"))).startswith("period["):
        ordinals = column.fill_null(np.iinfo(np.int64).min).to_numpy()  # the least is NaT
        periods = pd.PeriodIndex.from_ordinals(ordinals, freq=stored_as.removeprefix("period[")[:-1])
        column = pa.chunked_array([pa.array(periods.to_timestamp())])
    kind: str | None = "category"
    if pa.types.is_timestamp(column.type):
        # Clock time and seconds are what the estimators make of the same columns in a DataFrame.
        column, kind = column.cast(pa.timestamp("us", column.type.tz), safe=False), "date"
        if column.type.tz:  # Arrow has no database of zones on some systems
            column = pa.chunked_array([pa.array(column.to_pandas().dt.tz_localize(None))])
    elif pa.types.is_date(column.type):
        kind = "date"
    elif pa.types.is_duration(column.type):
        column, kind = pa.chunked_array([pa.array(column.to_pandas().dt.total_seconds())]), "number"
    elif any(test(column.type) for test in _FRACTIONAL):
        kind = "number"
    elif pa.types.is_integer(column.type):
        kind = None
    elif pa.types.is_boolean(column.type):
        column = pc.if_else(column, "TRUE", "FALSE")
    elif column.type == pa.binary(16):
        column = pa.chunked_array([[one and str(UUID(bytes=one)) for one in column.to_pylist()]], pa.string())
    return column, "category" if from_pandas.get("pandas_type") == "categorical" else kind
