"""Text with separators: CSV, TSV, and cells pasted from a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow as pa

from dtviz.data import limits
from dtviz.data.reading.grid import Grid, blank_rows, grid_of_rows
from dtviz.data.reading.options import ENCODINGS, SEPARATORS
from dtviz.errors import DtvizError

SAMPLE_CHARACTERS = 65_536
SAMPLE_LINES = 100
LARGE_TEXT = 1_000_000
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_FENCED = re.compile(r"\s*```\w*(?=[\r\n])(.*[\r\n])```\s*", re.DOTALL)
_NUMBER_WITH_COMMAS = re.compile(r"[-$¥£€]?\d+(?:,\d+|(?:,\d{3})+(?:\.\d+)?)?%?")
_END = "\ufffe"  # not a character, so no file ends with it


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """Return the text and the name of its encoding."""
    if encoding is None:
        from charset_normalizer import from_bytes

        match = from_bytes(content, cp_isolation=list(ENCODINGS), threshold=1.0).best()
        if match is None:
            raise DtvizError("unknown_encoding")
        return str(match).removeprefix("\ufeff"), match.encoding
    try:
        return content.decode(encoding).removeprefix("\ufeff"), encoding
    except LookupError:
        raise DtvizError("bad_encoding", value=encoding) from None
    except UnicodeError:
        raise DtvizError("wrong_encoding", encoding=ENCODINGS.get(encoding, encoding)) from None


def read_delimited(text: str, separator: str | None) -> tuple[Grid, str]:
    """Return the cells and the separator between them."""
    if fenced := _FENCED.fullmatch(text):  # copied from a chat or a README
        text = fenced[1]
    if hint := _EXCEL_HINT.match(text):  # Excel shows no row for this line
        text, separator = text[hint.end() :], separator or hint[1]
    separator = separator or _find_separator(text)
    grid = _read_even_lines(text, separator) if len(text) > LARGE_TEXT else None
    return grid or grid_of_rows(_records(text, separator)), separator


def _find_separator(text: str) -> str:
    from clevercsv.consistency import ConsistencyDetector
    from clevercsv.dialect import SimpleDialect

    lines = [line for line in text[:SAMPLE_CHARACTERS].splitlines() if line.strip()][:SAMPLE_LINES]
    sample = "\n".join(lines).replace("\0", "")
    dialects = [SimpleDialect(mark, '"', "") for mark in SEPARATORS if mark in sample]
    if not dialects:
        return ","
    if "," not in lines[0] and all(_NUMBER_WITH_COMMAS.fullmatch(line.strip()) for line in lines[1:]):
        return next((mark for mark in SEPARATORS if mark in lines[0]), "\t")  # one column, of 1,5 or 1,234
    if len(dialects) == 1:
        return str(dialects[0].delimiter)
    scores = ConsistencyDetector(skip=False).compute_consistency_scores(sample, dialects)
    # P rewards even rows and T familiar cells. T alone can be 0 for the right separator, on cells like "<5".
    return str(
        max(dialects, key=lambda dialect: scores[dialect].P * (0.1 + (scores[dialect].T or 0))).delimiter
    )


def _records(text: str, separator: str) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
    reader = csv.reader(chain(lines, [_END]), delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for record in reader:
            if record and record[-1].endswith(_END):
                if record == [_END]:
                    return
                break
            yield record
            number += 1
    except csv.Error:  # a cell of over 128 KB, which is what an open quote makes of a long file
        pass
    raise DtvizError("open_quote", row=number)


def _read_even_lines(text: str, separator: str) -> Grid | None:
    """Read quickly a large file in which every line has as many fields as the first, or return None."""
    from pyarrow import csv as arrow_csv

    width = len(next(csv.reader([text[:SAMPLE_CHARACTERS].splitlines()[0]], delimiter=separator)))
    if not separator.isascii() or separator == " " or not 0 < width <= limits.MAX_COLUMNS:
        return None
    if '"' in text and (text.count('"') % 2 or f'{separator} "' in text):
        return None
    names = [str(index) for index in range(width)]
    batches, numbers, lines, filled = [], [], 0, 0
    try:
        for batch in arrow_csv.open_csv(
            pa.BufferReader(text.encode()),
            arrow_csv.ReadOptions(column_names=names, block_size=8 * limits.MEGABYTE, use_threads=False),
            arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
        ):
            part = Grid(batch.columns, np.arange(lines + 1, lines + len(batch) + 1))
            part = part.without(blank_rows(part.columns))
            lines, filled = lines + len(batch), filled + len(part)
            limits.check_shape(filled - limits.SPARE_ROWS, width)
            batches.append(part.columns)
            numbers.append(part.rows)
    except pa.ArrowInvalid:
        return None
    return Grid([pa.concat_arrays(chunks) for chunks in zip(*batches, strict=True)], np.concatenate(numbers))
