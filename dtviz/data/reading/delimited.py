"""Text with separators: CSV, TSV, and cells pasted from a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtviz.data import limits
from dtviz.data.reading.grid import Grid, blank_rows, grid_of_rows, in_parallel, where
from dtviz.data.reading.options import SEPARATORS
from dtviz.errors import DtvizError

SAMPLE_BYTES = 65_536
SAMPLE_LINES = 100
LARGE_TEXT = 1_000_000
AT_ONCE_BYTES = 200 * limits.MEGABYTE
_EXCEL_HINT = re.compile(rb'"?sep=([\t -~])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_FENCED = re.compile(rb"\s*```\w*(?=[\r\n])(.*[\r\n])```\s*", re.DOTALL)
_NUMBER_WITH_COMMAS = re.compile(r"[-$¥£€]?\d+(?:,\d+|(?:,\d{3})+(?:\.\d+)?)?%?")
_QUOTED = re.compile(r'"[^"\n]*"')
_WORD = re.compile(r'"[^"]*"(?!\S)|\S+')
_CHINESE = re.compile("[\u4e00-\u9fff]")  # it puts no spaces between words
_END = "\ufffe"  # not a character, so no file ends with it


def start_of(text: bytes) -> str:
    return text[:SAMPLE_BYTES].decode(errors="ignore")  # the cut may fall inside a character


def read_delimited(text: bytes, separator: str | None) -> tuple[Grid, str]:
    """Return the cells and the separator between them."""
    if fenced := _FENCED.fullmatch(text):  # copied from a chat or a README
        text = fenced[1]
    if hint := _EXCEL_HINT.match(text):  # Excel shows no row for this line
        text, separator = text[hint.end() :], separator or hint[1].decode()
    separator = separator or _find_separator(start_of(text))
    text = _with_one_width(text, separator)
    grid = _read_even_lines(text, separator) if len(text) > LARGE_TEXT else None
    return grid or grid_of_rows(enumerate(_records(text, separator), 1)), separator


def swallowed_rows(text: bytes, grid: Grid, separator: str) -> list[int]:
    """Find rows in which a stray quote, closed by another further down, made one cell of whole lines."""
    width = len(grid.columns)
    quotes_below_header = text.find(b'"', text.find(b"\n") + 1) >= 0
    if width < 3 or not quotes_below_header or text.count(b"\n") < grid.rows[-1] + text.endswith(b"\n"):
        return []
    found: set[int] = set()
    for index, column in enumerate(grid.columns):
        positions = where(pc.match_substring(column, "\n"))
        for position, cell in zip(positions, column.take(positions).to_pylist(), strict=True):
            first, *middle, last = (line.count(separator) for line in cell.split("\n"))
            if (first, last) == (width - 1 - index, index) and set(middle) <= {width - 1}:
                found.add(int(grid.rows[position]))
    return sorted(found)


def _with_one_width(text: bytes, separator: str) -> bytes:
    """A table typed on a Chinese keyboard mixes full-width separators with plain ones."""
    if separator == " ":
        return text.replace("\u3000".encode(), b" ")
    wide = "，".encode()
    if separator not in ",，" or len(text) > SAMPLE_BYTES or wide not in text or b'"' in text:
        return text
    mark = separator.encode()
    merged = text.replace(b"," if mark == wide else wide, mark)
    before, after = (
        {line.count(mark) for line in one.splitlines() if line.strip()} for one in (text, merged)
    )
    return merged if len(before) > len(after) == 1 else text


def _find_separator(start: str) -> str:
    lines = [line for line in start.splitlines() if line.strip()][:SAMPLE_LINES]
    sample = "\n".join(lines).replace("\0", "")
    marks = [mark for mark in SEPARATORS if mark != " " and _is_widespread(mark, lines)]
    if marks == [","] and "," not in lines[0] and all(map(_NUMBER_WITH_COMMAS.fullmatch, lines[1:])):
        marks = []  # one column, of values such as 1,5 or 1,234
    if not marks:
        return " " if _is_aligned_by_spaces(lines) else "\t"
    return marks[0] if len(marks) == 1 else _likeliest_separator(sample, marks)


def _likeliest_separator(sample: str, marks: list[str]) -> str:
    from clevercsv import Detector

    # Shown quoted text, the detector would also try the marks and backslashes inside it.
    dialect = Detector().detect(_QUOTED.sub("text", sample), delimiters=marks)
    return dialect.delimiter if dialect and dialect.delimiter else marks[0]


def _is_widespread(mark: str, lines: list[str]) -> bool:
    """Tell a possible separator from the odd comma in a single column of text."""
    having = [mark in line for line in lines]
    return any(having[:1]) or (sum(having) > 1 and 3 * sum(having) >= len(lines))


def _is_aligned_by_spaces(lines: list[str]) -> bool:
    header, *rows = [_WORD.findall(line) for line in lines] or [[]]
    widths = set(map(len, rows))
    if len(header) < 2 or widths not in ({len(header)}, {len(header) + 1}):
        return False
    if widths != {len(header)}:  # R and pandas write row names, and no name above them
        return len({row[0] for row in rows}) == len(rows) and any(map(_is_written_by_program, rows[-1]))
    if len(header) > 2 or all(map(_is_written_by_program, rows[-1])) or _CHINESE.search(lines[-1]):
        return True
    # Two words may be one value, as in New York, but then they do not combine freely.
    pairs = set(map(tuple, rows))
    return all(len(set(words)) < len(pairs) for words in zip(*pairs, strict=True))


def _is_written_by_program(cell: str) -> bool:
    return bool(re.fullmatch(r'-?[0-9.]+|".*"', cell))


def _records(text: bytes, separator: str) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")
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


def _read_even_lines(text: bytes, separator: str) -> Grid | None:
    """Read quickly a large file in which every line has as many fields as the first, or return None."""
    from pyarrow import csv as arrow_csv

    width = len(next(csv.reader(start_of(text).splitlines()[:1], delimiter=separator)))
    if not separator.isascii() or separator == " " or not 0 < width <= limits.MAX_COLUMNS:
        return None
    quoted = text[text.find(b'"') : text.rfind(b'"') + 1] if b'"' in text else b""
    if quoted.count(b'"') % 2 or f'{separator} "'.encode() in text[: text.rfind(b'"') + 1]:
        return None  # Arrow would let an open quote pass, and miss one that follows a space
    spans_lines = b"\n" in quoted or b"\r" in quoted
    names = [str(index) for index in range(width)]
    options = (
        arrow_csv.ReadOptions(column_names=names, block_size=2 * limits.MEGABYTE),
        arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=spans_lines, ignore_empty_lines=False),
        arrow_csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
    )
    source = pa.BufferReader(text)
    batches, numbers, lines, filled = [], [], 0, 0
    try:
        # Reading at once uses every core; reading in a stream can stop as soon as a limit is passed.
        at_once = len(text) <= AT_ONCE_BYTES
        stream = (
            arrow_csv.read_csv(source, *options).to_batches()
            if at_once
            else arrow_csv.open_csv(source, *options)
        )
        for batch in stream:
            part = Grid(batch.columns, np.arange(lines + 1, lines + len(batch) + 1))
            part = part.without(blank_rows(part.columns))
            lines, filled = lines + len(batch), filled + len(part)
            limits.check_shape(filled - limits.SPARE_ROWS, width)
            batches.append(part.columns)
            numbers.append(part.rows)
    except pa.ArrowInvalid:
        return None
    return Grid(
        in_parallel(pa.concat_arrays, list(zip(*batches, strict=True)), filled), np.concatenate(numbers)
    )
