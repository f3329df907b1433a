"""What a workbook declares about a sheet besides its cells."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any, NamedTuple

from dtviz.data import limits
from dtviz.data.parsers import ods


class Area(NamedTuple):
    """Rows and columns count from 0."""

    rows: range
    columns: range


def merged_areas(content: bytes, sheet: Any) -> list[Area]:
    archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
    if archive and "content.xml" in archive.namelist():
        return list(_merged_in_ods(archive, sheet.name))
    corners = sheet.merged_cell_ranges
    return [Area(range(top, end + 1), range(left, right + 1)) for (top, left), (end, right) in corners]


def _merged_in_ods(archive: zipfile.ZipFile, sheet: str) -> Iterator[Area]:
    if not _mentions(archive, "content.xml", b"-spanned="):
        return
    for tag, row, rows in ods.elements(archive, sheet):
        for cell, columns in ods.cells(row) if tag == "table-row" else ():
            high, wide = (int(ods.attribute(cell, f"number-{way}-spanned") or 1) for way in Area._fields)
            if high * wide > 1:
                yield Area(range(rows[0], rows[0] + high), range(columns[0], columns[0] + wide))


def _mentions(archive: zipfile.ZipFile, part: str, word: bytes) -> bool:
    """Searching is many times quicker than parsing."""
    with archive.open(part) as stream:
        end = b""
        while chunk := stream.read(limits.MEGABYTE):
            if word in end + chunk:
                return True
            end = chunk[-len(word) :]
    return False
