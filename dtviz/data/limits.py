"""How large a table may be. Each limit is checked as early as the file's format allows."""

from dtviz.errors import DtvizError

MEGABYTE = 1024**2
MAX_FILE_BYTES = 500 * MEGABYTE
MAX_UNPACKED_BYTES = 2048 * MEGABYTE
MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 50_000_000
MAX_CLASSES = 100

# Titles, headers and totals do not count, but are only told apart once the whole file is read.
SPARE_ROWS = 100


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise DtvizError("file_too_large", limit=MAX_FILE_BYTES // MEGABYTE)


def check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise DtvizError("unpacked_too_large", limit=MAX_UNPACKED_BYTES // (1024 * MEGABYTE))


def check_text_size(size: int, stored: int) -> None:
    """A text that recurs is stored once, so a small file can stand for more than any CSV may hold."""
    check_unpacked_size(size)
    if size > MAX_FILE_BYTES + stored:
        raise DtvizError("too_much_text", limit=MAX_FILE_BYTES // MEGABYTE)


def packed_size(content: bytes) -> int:
    """Allow for a file that is packed tightly, and does not say to what size it unpacks."""
    return min(20 * len(content), MAX_UNPACKED_BYTES)


def parsing_memory(size: int) -> int:
    """Return the bytes that a parser may use on a file of this unpacked size.

    calamine takes 64 for each cell that a sheet spans, filled or not, and more for each filled one.
    """
    return 200 * MEGABYTE + 64 * MAX_CELLS + 3 * size


def parsing_seconds(size: int) -> float:
    return 60 + size / MEGABYTE


def most_rows(columns: int) -> int:
    return min(MAX_ROWS, MAX_CELLS // max(columns, 1))


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise DtvizError("too_many_columns", limit=MAX_COLUMNS)
    if rows > MAX_ROWS:
        raise DtvizError("too_many_rows", limit=MAX_ROWS)
    if rows * columns > MAX_CELLS:
        raise DtvizError("too_many_cells", limit=MAX_CELLS)
