"""The columns of a Parquet file, as Arrow holds them."""

from collections.abc import Iterator
from typing import Any

from dtviz.data import limits

BATCH_ROWS = 8192


def parse_parquet(content: bytes) -> Iterator[Any]:
    """Yield the schema, and then batches of rows."""
    import pyarrow as pa
    from pyarrow import parquet

    # In nanoseconds, the default, a year such as 9999 wraps round.
    file = parquet.ParquetFile(pa.BufferReader(content), coerce_int96_timestamp_unit="us")
    about, schema = file.metadata, file.schema_arrow
    limits.check_shape(about.num_rows, sum(not name.startswith("__index_level_") for name in schema.names))
    limits.check_unpacked_size(sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
    yield schema
    for batch in file.iter_batches(BATCH_ROWS):
        batch.validate(full=True)
        yield batch
