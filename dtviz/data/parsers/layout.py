"""What a workbook declares about a sheet besides its cells: merged cells, tables and hidden rows."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self
from xml.etree import ElementTree

from dtviz.data import limits
from dtviz.data.parsers import ods
from dtviz.data.parsers.packed import column_number, related, sheet_part

_HIDING = re.compile(rb'<(?:\w+:)?(?:row (?=[^>]*hidden="[1t])[^>]*?\br="(\d+)"|filterColumn)')
_IN_ODS = re.compile(rb'-spanned=|:visibility="[cf]')


class Area(NamedTuple):
    rows: range  # from 1, as the sheet shows them
    columns: range  # from 0


@dataclass(frozen=True, slots=True)
class Layout:
    merged: list[Area] = field(default_factory=list)
    tables: list[Area] = field(default_factory=list)  # each starts with its header
    totals: list[int] = field(default_factory=list)  # the rows of those tables' totals
    filtered: list[int] = field(default_factory=list)
    hidden: list[int] = field(default_factory=list)  # by hand, or in a closed outline

    def from_column(self, first: int) -> Self:
        def moved(areas: list[Area]) -> list[Area]:
            return [Area(rows, range(max(own.start - first, 0), own.stop - first)) for rows, own in areas]

        return replace(self, merged=moved(self.merged), tables=moved(self.tables))


def layout_of(content: bytes, sheet: Any) -> Layout:
    archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
    if archive and "content.xml" in archive.namelist():
        return _of_ods(archive, sheet.name)
    layout = Layout()
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
        layout.merged.append(Area(range(top + 1, bottom + 2), range(left, right + 1)))
    if archive:
        with suppress(KeyError, ElementTree.ParseError):  # it is binary
            _add_from_xlsx(layout, archive, sheet_part(archive, sheet.name))
    return layout


def _add_from_xlsx(layout: Layout, archive: zipfile.ZipFile, part: str) -> None:
    marks = [found[1] for found in _search(archive, part, _HIDING)]
    is_filtered = None in marks
    for name in sorted({*related(archive, part).values()}):
        table = ElementTree.fromstring(archive.read(name)) if "/tables/" in name else None
        if table is None or table.get("headerRowCount") == "0":
            continue
        (left, top), (right, bottom) = re.findall(r"([A-Z]+)(\d+)", table.get("ref", ""))
        columns = range(column_number(left.encode()) - 1, column_number(right.encode()))
        layout.tables.append(Area(range(int(top), int(bottom) + 1), columns))
        layout.totals.extend([int(bottom)] * (table.get("totalsRowCount", "0") != "0"))
        is_filtered |= table.find(".//{*}filterColumn") is not None
    (layout.filtered if is_filtered else layout.hidden).extend(map(int, filter(None, marks)))


def _of_ods(archive: zipfile.ZipFile, sheet: str) -> Layout:
    layout = Layout()
    hiding = {"filter": layout.filtered, "collapse": layout.hidden}
    for tag, row, rows in (
        ods.elements(archive, sheet) if any(_search(archive, "content.xml", _IN_ODS)) else ()
    ):
        if tag != "table-row":
            continue
        hiding.get(ods.attribute(row, "visibility"), []).extend(rows[: limits.MAX_ROWS])
        for cell, columns in ods.cells(row):
            high, wide = (int(ods.attribute(cell, f"number-{way}-spanned") or 1) for way in Area._fields)
            if high * wide > 1:
                layout.merged.append(
                    Area(range(rows[0], rows[0] + high), range(columns[0], columns[0] + wide))
                )
    return layout


def _search(archive: zipfile.ZipFile, part: str, pattern: re.Pattern[bytes]) -> Iterator[re.Match[bytes]]:
    """Within single tags. That is many times quicker than parsing."""
    with archive.open(part) as stream:
        rest = b""
        while chunk := stream.read(limits.MEGABYTE):
            whole, _, rest = (rest[: limits.MEGABYTE] + chunk).rpartition(b">")
            yield from pattern.finditer(whole)
