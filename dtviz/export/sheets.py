"""Tables for spreadsheets, as xlsx or CSV. Text stays text, even where it begins like a formula."""

import io
from collections.abc import Collection, Mapping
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
    """Excel takes a CSV for UTF-8 only after a byte order mark, which other programs trip over."""
    lines = [*csv_lines(pd.DataFrame([frame.columns], dtype="str")), *csv_lines(frame), ""]
    return (
        ("\r\n" if for_excel else "\n").join(lines).encode("utf-8-sig" if for_excel else "utf-8", "replace")
    )


def csv_lines(frame: pd.DataFrame) -> list[str]:
    """One for each row, without its end."""
    guarded = frame.apply(lambda cells: _guarded(cells) if kind_of(cells) == "category" else cells)
    text: str = guarded.to_csv(index=False, header=False, lineterminator=_ROW_END)
    return text.split(_ROW_END)[:-1]


def check_length(rows: int) -> None:
    if rows > MOST_ROWS:
        raise DtvizError("sheet.too_long", limit=MOST_ROWS)


def xlsx_bytes(sheets: Mapping[str, pd.DataFrame], shares: Collection[str] = ()) -> bytes:
    """Write a sheet for each table. The columns named in `shares` show as percentages."""
    check_length(max(map(len, sheets.values())))
    content = io.BytesIO()
    options = {"constant_memory": True, "nan_inf_to_errors": True, "remove_timezone": True}
    try:
        # The writer leaves its scratch files behind when it fails.
        with (
            TemporaryDirectory(prefix="dtviz-", ignore_cleanup_errors=True) as scratch,
            xlsxwriter.Workbook(content, options | {"tmpdir": scratch}) as book,
        ):
            for name, frame in sheets.items():
                _write_sheet(book, name, frame, shares)
    except (OSError, FileCreateError) as error:
        raise DtvizError("sheet.no_room", reason=str(error)) from None
    return content.getvalue()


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


def _write_sheet(book: Any, name: str, frame: pd.DataFrame, shares: Collection[str]) -> None:
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True, "bottom": 1})
    style = cache(lambda number_format: book.add_format({"num_format": number_format, "valign": "top"}))
    for column, (heading, cells) in enumerate(frame.items()):
        width = max(map(_width, [heading, *cells.iloc[:200]]))
        look: dict[str, Any] = {"text_wrap": width > WIDEST_COLUMN, "valign": "top"}
        if kind_of(cells) == "date":
            whole_days = (cells.dropna() == cells.dropna().dt.normalize()).all()
            look["num_format"] = "yyyy-mm-dd" if whole_days else "yyyy-mm-dd hh:mm:ss"
        elif heading in shares:
            look["num_format"] = "0.0%"
        sheet.set_column(column, column, min(width + 3, WIDEST_COLUMN), book.add_format(look))
        sheet.write_string(0, column, str(heading), bold)
    for row, cells in enumerate(frame.itertuples(index=False, name=None), 1):
        for column, cell in enumerate(cells):
            value, given = (cell.value, cell.number_format) if isinstance(cell, Formatted) else (cell, None)
            if isinstance(value, date) and value.year < 1900:  # before Excel's calendar; NaT has no year
                value, given = spelt(value), None
            if isinstance(value, str):  # `write` would take some texts for formulas or links
                sheet.write_string(row, column, value[:LONGEST_CELL], given and style(given))
            elif not pd.isna(value):
                given = given or _TIME_FORMATS.get(type(value))
                sheet.write(row, column, value, given and style(given))
    sheet.freeze_panes(1, 0)
    if frame.shape[1] > 1:
        sheet.autofilter(0, 0, len(frame), frame.shape[1] - 1)
