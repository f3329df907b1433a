"""The number formats of a sheet's cells, which calamine does not give."""

import io
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from dtviz.data.parsers.ods_formats import ods_formats
from dtviz.data.parsers.packed import column_number, sheet_part, styles_part


class NumberFormats:
    """Looks up cells from the top of the sheet downwards, parsing no further than it is asked."""

    def __init__(self, content: bytes, sheet: str) -> None:
        self._rows, self._reached, self._looks = _by_row(content, sheet), 0, dict[int, str | int]()

    def at(self, row: int, column: int) -> str | int | None:
        """Rows count from 1, and columns from 0."""
        while self._reached < row:
            self._reached, self._looks = next(self._rows, (row, {}))
        return self._looks.get(column) if self._reached == row else None


def _by_row(content: bytes, sheet: str) -> Iterator[tuple[int, dict[int, str | int]]]:
    if content.startswith(b"PK"):  # an xls file yields nothing
        archive = zipfile.ZipFile(io.BytesIO(content))
        yield from (ods_formats if "content.xml" in archive.namelist() else _xlsx_formats)(archive, sheet)


def _xlsx_formats(archive: zipfile.ZipFile, sheet: str) -> Iterator[tuple[int, dict[int, str | int]]]:
    try:
        styles = ElementTree.fromstring(archive.read(styles_part(archive)))
        part = archive.open(sheet_part(archive, sheet))
    except (KeyError, ElementTree.ParseError):  # it has no styles, or is binary
        return
    codes = {one.get("numFmtId"): one.get("formatCode") for one in styles.iterfind("{*}numFmts/{*}numFmt")}
    ids = (style.get("numFmtId", "0") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    by_style = {str(style): codes.get(key) or int(key) for style, key in enumerate(ids)}
    number = 0
    for _, row in ElementTree.iterparse(part):
        if row.tag.rpartition("}")[2] != "row":
            continue
        number, column, found = int(row.get("r", number + 1)), 0, {}
        for cell in row:
            column = column_number(cell.get("r", "").rstrip("0123456789").encode()) or column + 1
            if look := by_style.get(cell.get("s", "0")):
                found[column - 1] = look
        row.clear()
        yield number, found
