"""The ways in: a file's bytes, or a path. A file is known by its content."""

import csv
import io
import os
import re
import warnings
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from dtviz.data import limits
from dtviz.data.conventions import Conventions
from dtviz.data.reading.arff import read_arff
from dtviz.data.reading.decoding import as_utf8
from dtviz.data.reading.delimited import read_delimited, start_of, swallowed_rows
from dtviz.data.reading.grid import Grid
from dtviz.data.reading.labelled import program_of, read_labelled
from dtviz.data.reading.options import DOUBTFUL_ROWS, ENCODINGS, SEPARATORS, ReadOptions
from dtviz.data.reading.parquet import read_parquet
from dtviz.data.reading.report import Ambiguity, Reading, Remark, first_few, gathered
from dtviz.data.reading.table import table_of
from dtviz.data.reading.variants import as_pairs, variants_in
from dtviz.data.reading.workbook import read_workbook
from dtviz.errors import DtvizError
from dtviz.i18n import Translator

_DETECT = ReadOptions()
_ZIP, _OLD_OFFICE = (b"PK\x03\x04", b"PK\x05\x06"), b"\xd0\xcf\x11\xe0"
_NOT_TABLES = {
    "pdf": (b"%PDF-",),
    "picture": (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"),
    "archive": (b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!\x1a", b"\xfd7zXZ", b"BZh91AY"),
    "document": (b"{\\rtf",),
    "password": (b"\x1c\0\0\0\0\0\0\0ENCRYPTED",),  # by SPSS
}
_OTHER_TEXT = {
    "web_page": re.compile(r"\s*<(?:!doctype|\?xml|html|table|meta|head)[\s>]", re.IGNORECASE),
    "json": re.compile(r'\s*(?:\[\s*)?\{\s*"[^"]*"\s*:|\s*\[\s*\['),
}
_ARFF = re.compile(r"(?:\s*+%[^\r\n]*+)*+\s*+@relation\s", re.IGNORECASE)
_CONTROL = re.compile("[\x01-\x08\x0e-\x19]")


def read(content: bytes, name: str, options: ReadOptions = _DETECT) -> Reading:
    limits.check_file_size(len(content))
    if not content:
        raise DtvizError("empty_file")
    for code, signatures in _NOT_TABLES.items():
        if content.startswith(signatures):
            raise DtvizError(code)
    if content.startswith((*_ZIP, _OLD_OFFICE)):
        return _read_workbook(content, name, options)
    if _is_parquet(content):
        grid, nested = read_parquet(content)
        left_out = [Remark("nested_columns", {"columns": first_few(nested)}, True)] if nested else []
        return _with_notes(table_of(grid, options, options), Remark("parquet"), *left_out)
    if program_of(content):
        grid, used, notes = read_labelled(content, options)
        return _with_notes(table_of(grid, options, used), *notes)
    return _read_text(content, options)


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | int | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    keep_rows: bool = False,
) -> pd.DataFrame:
    """Read a CSV, TSV, xlsx, xls, ods, Parquet, ARFF, SPSS or Stata file into a typed DataFrame.

    Options left out are detected. `header_row` counts from 1, and 0 means no header. `decimal` and
    `day_first` settle values such as 1,234 and 01/02/2024, which are refused if nothing else does.
    Rows set aside and cells that could not be read are reported as warnings. `keep_rows` keeps those
    that look like units, totals or notes.
    """
    keep = DOUBTFUL_ROWS if keep_rows else ()
    options = ReadOptions(sheet, header_row, encoding, separator, decimal, day_first, keep=keep)
    file = Path(path).expanduser()
    try:
        limits.check_file_size(file.stat().st_size)
        content = file.read_bytes()
    except FileNotFoundError:
        raise DtvizError("no_such_file", path=str(path)) from None
    except OSError as error:
        raise DtvizError("unreadable_file", path=str(path), reason=error.strerror) from None
    reading = read(content, file.name, options)
    if reading.ambiguities:
        raise DtvizError(f"ask_{reading.ambiguities[0].code}", **reading.ambiguities[0].parameters)
    for note in gathered(note for note in reading.remarks if note.warning):
        warnings.warn(note.message(Translator()), stacklevel=2)
    for name, column in reading.frame.items():  # the app and the command get this from `advise`
        if variants := variants_in(column):
            remark = Translator()("advice.case_variants", column=name, pairs=as_pairs(variants))
            warnings.warn(remark, stacklevel=2)
    return reading.frame


def whole_grid(content: bytes, reading: Reading) -> Grid:
    """Every cell of the file, or of the sheet, that a reading was made from."""
    options = reading.options
    if reading.sheets:
        return read_workbook(content, options.sheet)[0]
    if _is_parquet(content):
        return read_parquet(content)[0]
    if program_of(content):
        return read_labelled(content, options)[0]
    text = as_utf8(content, options)[0]
    return read_arff(text) if _ARFF.match(start_of(text)) else read_delimited(text, options.separator)[0]


def _is_parquet(content: bytes) -> bool:
    return content.startswith(b"PAR1") and (content.endswith(b"PAR1") or content[4:5] == b"\x15")


def _read_workbook(content: bytes, name: str, options: ReadOptions) -> Reading:
    if name.lower().endswith((".doc", ".ppt", ".odt", ".odp")):
        raise DtvizError("document")
    grid, sheet, sheets = read_workbook(content, options.sheet)
    reading = replace(table_of(grid, options, replace(options, sheet=sheet)), sheets=sheets)
    return _with_notes(
        reading, Remark("sheets" if sheets[1:] else "sheet", {"sheet": sheet, "count": len(sheets)})
    )


def _read_text(content: bytes, options: ReadOptions) -> Reading:
    text, encoding, notes, questions = as_utf8(content, options)
    start = start_of(text)
    if len(_CONTROL.findall(start)) > 0.02 * len(start) or start.count("\0") > 0.45 * len(start):
        raise DtvizError("not_text")
    for code, opening in _OTHER_TEXT.items():
        if opening.match(start):
            raise DtvizError(code)
    used, found = replace(options, encoding=encoding), {"encoding": ENCODINGS.get(encoding, encoding)}
    if _ARFF.match(start):
        reading = table_of(read_arff(text), options, used)
        if reading.weight:  # Weka's class is the last column
            reading.frame.insert(0, reading.weight, reading.frame.pop(reading.weight))
        return _with_notes(_asking(reading, questions), Remark("arff", found), *notes)
    grid, separator = read_delimited(text, options.separator)
    ends_mid_line = not text.endswith((b"\n", b"\r"))
    reading = table_of(grid, options, replace(used, separator=separator), ends_mid_line)
    reading = replace(reading, conventions=_with_leading_spaces(reading, text, separator))
    if rows := swallowed_rows(text, grid, separator):
        reading = _with_notes(
            reading, Remark("stray_quote", {"count": len(rows), "rows": first_few(rows)}, True)
        )
    layout = SEPARATORS.get(separator, "other") if len(grid.columns) > 1 else "one_column"
    return _with_notes(
        _asking(reading, questions), Remark(f"text_{layout}", found | {"separator": separator}), *notes
    )


def _with_leading_spaces(reading: Reading, text: bytes, separator: str) -> Conventions:
    """Our parser skips the spaces after a separator. Others keep them, and quotation marks behind them."""
    lines = csv.reader(io.StringIO(start_of(text), newline=""), delimiter=separator)
    header = list(islice(lines, reading.options.header_row))[-1:]
    conventions = reading.conventions.headed(chain(*header))
    if f'{separator} "'.encode() not in text:
        return conventions
    forms = (replace(form, padding=(*form.padding, '"')) for form in conventions.columns)
    return replace(conventions, columns=tuple(forms))


def _with_notes(reading: Reading, *notes: Remark) -> Reading:
    return replace(reading, remarks=(*notes, *reading.remarks))


def _asking(reading: Reading, questions: list[Ambiguity]) -> Reading:
    return replace(reading, ambiguities=(*questions, *reading.ambiguities))
