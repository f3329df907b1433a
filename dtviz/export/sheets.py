"""Tables for spreadsheets, as xlsx or CSV. Text stays text, even where it begins like a formula."""

import io
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any

import pandas as pd
import xlsxwriter

from dtviz.data.roles import kind_of
from dtviz.errors import DtvizError

MOST_ROWS, LONGEST_CELL = 1_048_575, 32_767  # Excel's limits; one more row is the header
WIDEST_COLUMN = 80
_FORMULA_START = r"[=+\-@\t\r＝＋－＠]"
_SIGNED_NUMBER = r"[+\-][$€£¥]?[0-9.,' ]*(?:[eE][+\-]?[0-9]+)?[%$€£¥]?"  # or a sign alone: neither can run


def csv_bytes(frame: pd.DataFrame, *, for_excel: bool) -> bytes:
    """Excel takes a CSV for UTF-8 only after a byte order mark, which other programs trip over."""
    guarded = frame.apply(lambda cells: _guarded(cells) if kind_of(cells) == "category" else cells)
    header = _guarded(pd.Series(frame.columns)).tolist()
    text = guarded.to_csv(index=False, header=header, lineterminator="\r\n" if for_excel else "\n")
    return text.encode("utf-8-sig" if for_excel else "utf-8", "replace")


def xlsx_bytes(sheets: Mapping[str, pd.DataFrame], shares: Collection[str] = ()) -> bytes:
    """Write a sheet for each table. The columns named in `shares` show as percentages."""
    if any(len(frame) > MOST_ROWS for frame in sheets.values()):
        raise DtvizError("sheet.too_long", limit=MOST_ROWS)
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        for name, frame in sheets.items():
            _write_sheet(book, name, frame, shares)
    return content.getvalue()


def _guarded(cells: pd.Series) -> pd.Series:
    text = cells.astype("str")
    risky = text.str.match(_FORMULA_START) & ~text.str.fullmatch(_SIGNED_NUMBER)
    return text.mask(risky, "'" + text) if risky.any() else cells


def _write_sheet(book: Any, name: str, frame: pd.DataFrame, shares: Collection[str]) -> None:
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True, "bottom": 1})
    for column, (heading, cells) in enumerate(frame.items()):
        width = max(len(str(cell).encode("gb18030", "replace")) for cell in [heading, *cells.iloc[:200]])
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
            if isinstance(cell, str):  # `write` would take some texts for formulas or links
                sheet.write_string(row, column, cell[:LONGEST_CELL])
            elif isinstance(cell, datetime) and cell.year < 1901:  # before Excel's calendar
                sheet.write_string(row, column, cell.isoformat(" "))
            elif not pd.isna(cell):
                sheet.write(row, column, cell)
    sheet.freeze_panes(1, 0)
    if frame.shape[1] > 1:
        sheet.autofilter(0, 0, len(frame), frame.shape[1] - 1)
