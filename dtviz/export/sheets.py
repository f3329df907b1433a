"""Tables for spreadsheets, as xlsx or CSV. Text stays text, even where it begins like a formula."""

import codecs
import io
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from functools import cache
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from dtviz.data.parsers.spelling import Formatted, spelt
from dtviz.data.roles import kind_of
from dtviz.errors import DtvizError

MOST_ROWS, LONGEST_CELL = 1_048_575, 32_767  # Excel's limits; one more row is the header
WIDEST_COLUMN = 80
MOST_CELLS_HELD = 2_000_000
_TIME_FORMATS = {
    date: "yyyy-mm-dd",
    datetime: "yyyy-mm-dd hh:mm:ss",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}
_ROW_END = "\r\n\uffff"  # a cell may hold a line break, but not this, which is no character
_FORMULA_START = r"[=+\-@\t\r＝＋－＠]"
_SIGNED_NUMBER = r"[+\-][$€£¥￥]?[0-9.,' ]*(?:[eE][+\-]?[0-9]+)?[%$€£¥]?"  # or a sign alone: neither can run


def csv_bytes(frame: pd.DataFrame, *, for_excel: bool) -> bytes:
    lines = [*csv_lines(pd.DataFrame([frame.columns], dtype="str")), *csv_lines(frame)]
    return csv_start(for_excel=for_excel) + csv_text(lines, for_excel=for_excel)


def csv_start(*, for_excel: bool) -> bytes:
    """Excel takes a CSV for UTF-8 only after a byte order mark, which other programs trip over."""
    return codecs.BOM_UTF8 * for_excel


def csv_text(lines: Iterable[str], *, for_excel: bool) -> bytes:
    return ("\r\n" if for_excel else "\n").join([*lines, ""]).encode("utf-8", "replace")


def csv_lines(frame: pd.DataFrame, separator: str = ",", decimal: str = ".") -> list[str]:
    """One for each row, without its end."""
    guarded = frame.apply(lambda cells: _guarded(cells) if kind_of(cells) == "category" else cells)
    text: str = guarded.to_csv(
        sep=separator, decimal=decimal, index=False, header=False, lineterminator=_ROW_END
    )
    return text.split(_ROW_END)[:-1]


def check_length(rows: int) -> None:
    if rows > MOST_ROWS:
        raise DtvizError("sheet.too_long", limit=MOST_ROWS)


def xlsx_bytes(
    sheets: Mapping[str, pd.DataFrame], shares: Collection[str] = (), titles: pd.DataFrame | None = None
) -> bytes:
    """Write a sheet for each table, under any `titles`. The columns named in `shares` show as percentages."""
    titles = pd.DataFrame() if titles is None else titles
    check_length(max(map(len, sheets.values())) + len(titles))
    content = io.BytesIO()
    # Writing row by row stores text in a way that Apple's Numbers may not show.
    with workbook(
        content, constant_memory=sum(frame.size for frame in sheets.values()) > MOST_CELLS_HELD
    ) as book:
        for name, frame in sheets.items():
            write_sheet(book, name, frame, shares, titles)
    return content.getvalue()


@contextmanager
def workbook(content: io.BytesIO, **options: bool) -> Iterator[Any]:
    try:
        # The writer leaves its scratch files behind when it fails.
        with TemporaryDirectory(prefix="dtviz-", ignore_cleanup_errors=True) as scratch:
            usual = {"nan_inf_to_errors": True, "remove_timezone": True, "tmpdir": scratch}
            with xlsxwriter.Workbook(content, usual | options) as book:
                yield book
    except (OSError, FileCreateError) as error:
        raise DtvizError("sheet.no_room", reason=str(error)) from None


def guarded_cells(frame: pd.DataFrame) -> list[str]:
    """The cells and names that `csv_bytes` puts an apostrophe before."""
    texts = [pd.Series(frame.columns), *(cells for _, cells in frame.items() if kind_of(cells) == "category")]
    return [cell for cells in texts for cell in cells[_like_formulas(cells)]]


def _like_formulas(cells: pd.Series) -> pd.Series:
    text = cells.astype("str")
    return text.str.match(_FORMULA_START) & ~text.str.fullmatch(_SIGNED_NUMBER)


def _guarded(cells: pd.Series) -> pd.Series:
    risky, text = _like_formulas(cells), cells.astype("str")
    return text.mask(risky, "'" + text) if risky.any() else cells


def _width(cell: Any) -> int:
    if isinstance(cell, Formatted):  # too narrow a column shows a number as ####
        return len(f"{cell.value:,.0f}" if isinstance(cell.value, float) else str(cell.value)) + len(
            str(cell.number_format)[:12]
        )
    return len(str(cell).encode("gb18030", "replace"))


def write_sheet(
    book: Any, name: str, frame: pd.DataFrame, shares: Collection[str], titles: pd.DataFrame
) -> Any:
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True, "bottom": 1})
    style = cache(lambda number_format: book.add_format({"num_format": number_format, "valign": "top"}))

    def write_rows(rows: pd.DataFrame, first: int) -> None:
        for row, cells in enumerate(rows.itertuples(index=False, name=None), first):
            for column, (value, given) in enumerate(map(_storable, cells)):
                if isinstance(value, str):  # `write` would take some texts for formulas or links
                    sheet.write_string(row, column, value[:LONGEST_CELL], given and style(given))
                elif not pd.isna(value):
                    sheet.write(row, column, value, given and style(given))

    write_rows(titles, 0)
    for column, (heading, cells) in enumerate(frame.items()):
        width = max(map(_width, [heading, *cells.iloc[:200]]))
        look: dict[str, Any] = {"text_wrap": width > WIDEST_COLUMN, "valign": "top"}
        if kind_of(cells) == "date":
            whole_days = (cells.dropna() == cells.dropna().dt.normalize()).all()
            look["num_format"] = "yyyy-mm-dd" if whole_days else "yyyy-mm-dd hh:mm:ss"
        elif heading in shares:
            look["num_format"] = "0.0%"
        sheet.set_column(column, column, min(width + 3, WIDEST_COLUMN), book.add_format(look))
        sheet.write_string(len(titles), column, str(heading), bold)
    write_rows(frame, len(titles) + 1)
    sheet.freeze_panes(len(titles) + 1, 0)
    if frame.shape[1] > 1:
        sheet.autofilter(len(titles), 0, len(titles) + len(frame), frame.shape[1] - 1)
    return sheet


def _storable(cell: Any) -> tuple[Any, Any]:
    """A value that the writer stores rightly, and its number format, if it needs one."""
    value, given = (cell.value, cell.number_format) if isinstance(cell, Formatted) else (cell, None)
    if isinstance(value, date) and value.year < 1900:  # before Excel's calendar; NaT has no year
        return spelt(value), None
    given = given or _TIME_FORMATS.get(type(value))
    if isinstance(value, datetime) and (value.year, value.month, value.day) == (1900, 1, 1):
        return 1 + (value - value.replace(hour=0, minute=0, second=0)) / timedelta(
            1
        ), given  # or it is a bare time
    return value, given
