"""Formats that declare their columns: Parquet and ARFF."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtviz.data import limits
from dtviz.data.reading.convert import spelling
from dtviz.data.reading.grid import Grid, grid_of_rows
from dtviz.errors import DtvizError

_DATE_ATTRIBUTE = re.compile(r"""(?im)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)date\b.*$""")
_WHOLE_ATTRIBUTE = re.compile(r"""(?im)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)(?:integer|real)\b.*$""")
_DECLARATION = re.compile(r"(?im)^[ \t]*(@relation|@attribute)\s+")
_FRACTIONAL = (pa.types.is_floating, pa.types.is_decimal, pa.types.is_duration)


def read_parquet(content: bytes) -> Grid:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(content))
        about = file.metadata
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        limits.check_shape(about.num_rows, len(names))
        limits.check_unpacked_size(
            sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        )
        batches, size = [], 0
        for batch in file.iter_batches(8192):  # a repeated text is stored once, so count as it is unpacked
            size += batch.nbytes
            limits.check_unpacked_size(size)
            batches.append(batch)
        table = pa.Table.from_batches(batches, file.schema_arrow)
        table.validate(full=True)
    except (pa.ArrowException, OSError, UnicodeError):
        raise DtvizError("damaged_parquet") from None
    stored = [c for name, c in zip(table.column_names, table.columns, strict=True) if name in names]
    columns = [_cells(name, column) for name, column in zip(names, stored, strict=True)]
    labelled = [i for i, column in enumerate(stored) if pa.types.is_dictionary(column.type)]
    numbers = [i for i, column in enumerate(stored) if any(test(column.type) for test in _FRACTIONAL)]
    kinds = dict.fromkeys(labelled, "category") | dict.fromkeys(numbers, "number")
    return Grid(columns, np.arange(1, len(table) + 1), None, names, kinds, frozenset(numbers))


def _cells(name: str, column: pa.ChunkedArray) -> pa.Array:
    if pa.types.is_timestamp(column.type):
        # Clock time and seconds are what the estimators make of the same columns in a DataFrame.
        column = pc.local_timestamp(column).cast(pa.timestamp("us"), safe=False)
    elif pa.types.is_duration(column.type):
        column = pa.chunked_array([pa.array(column.to_pandas().dt.total_seconds())])
    elif pa.types.is_boolean(column.type):
        column = pc.if_else(column, "TRUE", "FALSE")
    try:
        return column.cast(pa.string()).fill_null("").combine_chunks()
    except pa.ArrowException:
        raise DtvizError("nested_column", column=name) from None


def read_arff(text: bytes) -> Grid:
    import arff

    reached = 0

    def lines() -> Iterator[str]:
        nonlocal reached
        for line in io.TextIOWrapper(io.BytesIO(text), "utf-8"):
            reached += 1
            if line.lstrip().startswith("@"):
                # liac-arff knows no dates, cuts an "integer" 2.5 to 2, and wants a space after a keyword.
                line = _DECLARATION.sub(r"\1 ", line)
                line = _WHOLE_ATTRIBUTE.sub(r"\1numeric", _DATE_ATTRIBUTE.sub(r"\1string", line))
            yield line

    try:
        relation = arff.load(lines(), return_type=arff.DENSE_GEN)
        grid = grid_of_rows([spelling(value) or "?" for value in row] for row in relation["data"])
    except DtvizError:
        raise
    except (arff.ArffException, ValueError, IndexError):
        raise DtvizError("bad_arff_line", line=reached) from None
    if not len(grid):
        raise DtvizError("no_data_rows")
    names, types = zip(*relation["attributes"], strict=True)
    numbers = [index for index, declared in enumerate(types) if declared == "NUMERIC"]
    kinds = {index: "category" for index, declared in enumerate(types) if isinstance(declared, list)}
    kinds |= dict.fromkeys(numbers, "number")
    return replace(grid, widths=None, names=list(names), kinds=kinds, stored_numbers=frozenset(numbers))
