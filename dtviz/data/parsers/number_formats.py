"""The number formats of a sheet's cells, which calamine does not give."""

import io
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from dtviz.data.parsers.ods_formats import ods_formats
from dtviz.data.parsers.packed import column_number, sheet_part, styles_part


def number_formats(content: bytes, sheet: str) -> Iterator[tuple[int, dict[int, str | int]]]:
    """Yield each row's number, with its formats by column from 0. An xls file yields nothing."""
    if not content.startswith(b"PK"):
        return iter(())
    archive = zipfile.ZipFile(io.BytesIO(content))
    return (ods_formats if "content.xml" in archive.namelist() else _xlsx_formats)(archive, sheet)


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
