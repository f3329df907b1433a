"""The cells of one sheet of a workbook, as text."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import time, timedelta
from itertools import islice
from typing import Any

from dtviz.data import limits
from dtviz.data.cells.text import key_of
from dtviz.data.parsers.layout import Area, layout_of
from dtviz.data.parsers.number_formats import NumberFormats
from dtviz.data.parsers.packed import check_sheet_extent, why_unreadable
from dtviz.data.parsers.spelling import Formatted, spelt
from dtviz.errors import DtvizError

BATCH_CELLS = 20_000
SHEETS_SEEN = 5
LONGEST_CODEBOOK, LONGEST_SUMMARY = 10_000, 30  # rows
_ABOUT_THE_DATA = re.compile(
    r"(?i)notes?|read ?me|about|info|cover|contents|instructions|meta ?data|legend|codebook"
    r"|(data )?dictionary|.{0,4}说明|封面|目录|备注"
)
_ODS_DURATION = re.compile(r"(-?)PT(\d{1,9})H(\d\d)M(\d\d(?:\.\d+)?)S")  # calamine converts only clock times


def parse_sheet(content: bytes, wanted: str | int | None) -> Iterator[Any]:
    """Yield the sheet's name and layout with the names of all sheets, and then batches of its filled rows.

    A batch is the rows by number, their length in characters, and the columns that have so far stored
    a fraction and a duration.
    """
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
    except calamine.PasswordError:
        raise DtvizError("password") from None
    except calamine.CalamineError:
        raise DtvizError(why_unreadable(content)) from None

    def load(name: str) -> Any:
        check_sheet_extent(content, name)
        sheet = book.get_sheet_by_name(name)
        limits.check_shape(sheet.height - limits.SPARE_ROWS, sheet.width)
        return sheet

    sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    names = tuple(s.name for s in sheets)
    if wanted is None:
        visible = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
        ordered = sorted(visible or names, key=lambda name: bool(_ABOUT_THE_DATA.fullmatch(name)))
        sheet = _first_table(map(load, ordered))
        others = [name for name in ordered if name != sheet.name]
        with suppress(DtvizError):  # another sheet is past a limit
            sheet = _described_by(sheet, map(load, others[:SHEETS_SEEN])) or sheet
    else:
        sheet = load(_named(wanted, names))
    layout = layout_of(content, sheet)
    yield sheet.name, layout.from_column(_first_column(sheet)), names
    yield from _batches(
        _filled_rows(sheet, layout.merged), _first_column(sheet), NumberFormats(content, sheet.name)
    )


def stored_rows(content: bytes, name: str, positions: range) -> Iterator[dict[int, list[Any]]]:
    """Yield batches of the filled rows by number, with some columns' values as stored; None for no value."""
    import python_calamine as calamine

    sheet = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_name(name)
    formats, first, batch = NumberFormats(content, name), _first_column(sheet), {}
    for number, row in _filled_rows(sheet, layout_of(content, sheet).merged):
        batch[number] = [_stored(row[i], formats.at(number, first + i)) for i in positions]
        if len(batch) * len(positions) > BATCH_CELLS:
            yield batch
            batch = {}
    yield batch


def _stored(value: Any, number_format: str | int | None) -> Any:
    if value == "":
        return None
    value = _as_duration(value) if type(value) is str else value
    return Formatted(value, number_format) if number_format else value


def _as_duration(text: str) -> str | timedelta:
    if not (found := _ODS_DURATION.fullmatch(text)):
        return text
    seconds = 3600 * int(found[2]) + 60 * int(found[3]) + float(found[4])
    return timedelta(seconds=-seconds if found[1] else seconds)


def _named(sheet: str | int, names: tuple[str, ...]) -> str:
    if isinstance(sheet, int) and 0 <= sheet < len(names):
        return names[sheet]
    if str(sheet) not in names:
        raise DtvizError("no_such_sheet", sheet=sheet, sheets=names)
    return str(sheet)


def _first_table(sheets: Iterator[Any]) -> Any:
    """Return the first sheet that has three rows of two cells, or else the fullest."""
    small = []
    for sheet in sheets:
        filled = [len(row) - row.count("") for _, row in islice(_filled_rows(sheet), 50)]
        if sum(count > 1 for count in filled) > 2:
            return sheet
        small.append((sum(filled), sheet))
    if not small:
        raise DtvizError("empty_file")
    return max(small, key=lambda entry: entry[0])[1]


def _described_by(first: Any, sheets: Iterator[Any]) -> Any:
    """Return the sheet, if any, of which this one is the codebook or a summary."""
    if first.height > LONGEST_CODEBOOK:
        return None

    def words(cells: Iterable[Any]) -> set[str]:
        return {key_of(cell) for cell in cells if type(cell) is str and cell}

    lists = [words(column) for column in islice(zip(*first.to_python(), strict=True), 5)]
    for sheet in sheets:
        top = [words(row) for _, row in islice(_filled_rows(sheet), 50)]
        names = next((row for row in top if len(row) >= min(3, sheet.width)), set())
        listed = max((len(names & one) for one in lists), default=0)
        # Data may well list the names of a cross table's columns, but is then the larger.
        is_codebook = listed > max(1, len(names) / 2) and sheet.height * sheet.width > first.height * len(
            lists
        )
        own = set().union(*lists)
        is_alike = 2 * len(own & names) > len(names)
        is_summary = 10 * first.height < sheet.height and len(own & set().union(*top)) > 1 and not is_alike
        if is_codebook or (is_summary and first.height <= LONGEST_SUMMARY):
            return sheet
    return None


def _first_column(sheet: Any) -> int:
    return int(sheet.end[1]) + 1 - len(next(sheet.iter_rows())) if sheet.end else 0


def _batches(
    filled: Iterable[tuple[int, list[Any]]], first: int, formats: NumberFormats
) -> Iterator[tuple[dict[int, list[str]], int, set[int], set[int]]]:
    rows: dict[int, list[str]] = {}
    length, fractions, durations, timed = 0, set[int](), set[int](), set[int]()
    for number, row in filled:
        cells = rows[number] = []
        for column, value in enumerate(row):
            if type(value) is str and value.endswith("S"):
                value = _as_duration(value)
            if type(value) is timedelta:
                durations.add(column)
            elif type(value) is time and column not in timed:  # in ods, only its format tells a duration
                timed.add(column)
                if "[h" in str(formats.at(number, first + column)):
                    durations.add(column)
            elif type(value) is float and not value.is_integer():
                fractions.add(column)
            cells.append(value if type(value) is str else spelt(value))
        length += sum(map(len, cells))
        if length + len(rows) * len(row) > limits.MEGABYTE // 4:
            yield rows, length, fractions, durations
            rows, length = {}, 0
    yield rows, length, fractions, durations


def _filled_rows(sheet: Any, merged: Iterable[Area] = ()) -> Iterator[tuple[int, list[Any]]]:
    """Yield rows with their numbers. A cell merged downwards is repeated in each row that has others."""
    if sheet.start is None:
        return
    (_, left), (bottom, right) = sheet.start, sheet.end
    continued: dict[int, list[int]] = {}
    for rows, (column, *_) in merged:
        for number in rows[1 : max(bottom + 2 - rows.start, 0)] if left <= column <= right else ():
            continued.setdefault(number, []).append(column - right - 1)  # counted from the row's end
    above = [""] * sheet.width
    for number, row in enumerate(sheet.iter_rows(), 1):
        if row.count("") < len(row):
            for column in continued.get(number, ()):
                row[column] = above[column]
            yield number, row
        above = row
