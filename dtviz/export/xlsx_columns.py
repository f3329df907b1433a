"""Adding columns to one sheet of an xlsx file, and leaving every other byte's meaning alone.

A library that loads and saves a workbook would lose its charts, and the values of its formulas.
"""

import io
import re
import zipfile
from collections.abc import Collection, Iterator
from copy import deepcopy
from typing import Any
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd
from lxml import etree
from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from dtviz.data.parsers.packed import column_number, related, sheet_part
from dtviz.data.parsers.spelling import Formatted
from dtviz.draw.text import printable, text_width

PERCENTAGE = "10"  # Excel's own number format 0.00%
_ROWS = re.compile(rb"(<((?:\w+:)?)sheetData\b[^>]*>)(.*)(</\2sheetData>)", re.DOTALL)
_ROW, _CELL = (
    re.compile(rb"<((?:\w+:)?%b)\b([^>]*?)(?:/>|>(.*?)</\1>)" % tag, re.DOTALL) for tag in (b"row", b"c")
)
_PLACE = re.compile(rb"""\sr=["']([A-Z]*)(\d+)""")
_STYLE, _SPANS = (re.compile(rb"""\s%b=["'][^"']*.""" % name) for name in (b"s", b"spans"))


def can_add_columns(content: bytes) -> bool:
    """Not to one with macros, which would have to keep its own ending."""
    if not content.startswith(b"PK") or "[Content_Types].xml" not in (archive := _opened(content)).namelist():
        return False
    return b"spreadsheetml.sheet.main+xml" in archive.read("[Content_Types].xml")


def with_columns(
    content: bytes, sheet: str, header: int, lines: pd.DataFrame, places: np.ndarray, shares: Collection[str]
) -> bytes:
    """`places` has a position in `lines` for each row under the `header`."""
    book = _Book(content)
    part = sheet_part(book.archive, sheet)
    start, opening, prefix, rows, closing, end = _ROWS.split(book.archive.read(part), 1)
    frame = book.parts[part] = _parsed(start + opening + closing + end)
    first, names = _first_free_column(rows, frame, header), list(lines.columns)
    tag, share_style = prefix.decode(), book.percentage_style() if shares else ""
    styles = [share_style if name in shares else "" for name in names]
    spelt = [book.cells(tag, line, styles) for line in lines.itertuples(index=False, name=None)]
    letters = [xl_col_to_name(first + offset) for offset in range(len(names))]

    def extended(number: int, row: re.Match[bytes]) -> bytes:
        if not header <= number <= header + len(places):
            return row[0]
        # What stood in our place was only formatting.
        own = [cell for column, cell in _cells(row) if column < first]
        style = _STYLE.search(own[-1][2]) if own else None
        headings = [style[0].decode() if style else ""] * len(names)
        cells = book.cells(tag, names, headings) if number == header else spelt[places[number - header - 1]]
        ours = "".join(
            f'<{tag}c r="{at}{number}"{cell}</{tag}c>'
            for at, cell in zip(letters, cells, strict=True)
            if cell
        )
        return b"<%b%b>%b%b</%b>" % (
            row[1],
            _SPANS.sub(b"", row[2]),
            b"".join(c[0] for c in own),
            ours.encode(),
            row[1],
        )

    rows = b"".join(extended(number, row) for number, row in _rows(rows))
    _make_room(frame, first, names)
    tables = [book.part(name) for name in {*related(book.archive, part).values()} if "/tables/" in name]
    for holder in (frame, *tables):
        _widen_ranges(holder, header, first, names)
    return book.saved(part, rows)


class _Book:
    def __init__(self, content: bytes) -> None:
        self.archive, self.parts = _opened(content), dict[str, Any]()
        self._links = related(self.archive, related(self.archive, "")["officeDocument"])
        self._texts: dict[str, int] = {}

    def part(self, name: str) -> Any:
        if name not in self.parts:
            self.parts[name] = _parsed(self.archive.read(name))
        return self.parts[name]

    def percentage_style(self) -> str:
        styles = self.part(self._links["styles"]).find("{*}cellXfs") if "styles" in self._links else None
        if styles is None or not len(styles):
            return ""
        styles.append(style := deepcopy(styles[0]))
        style.attrib.update({"numFmtId": PERCENTAGE, "applyNumberFormat": "1"})
        styles.set("count", str(len(styles)))
        return f' s="{len(styles) - 1}"'

    def cells(self, tag: str, values: Collection[Any], styles: list[str]) -> list[str]:
        """Each cell's XML between its place and its end; nothing for an empty one."""
        values = [value.value if isinstance(value, Formatted) else value for value in values]
        return [
            "" if pd.isna(v) else style + self._value(tag, v) for v, style in zip(values, styles, strict=True)
        ]

    def _value(self, tag: str, value: Any) -> str:
        if not isinstance(value, str | pd.Timestamp):
            return f"><{tag}v>{value}</{tag}v>"
        text = printable(str(value))
        if self._links.get("sharedStrings") not in self.archive.namelist():
            return f' t="inlineStr"><{tag}is><{tag}t>{escape(text)}</{tag}t></{tag}is>'
        if text not in self._texts:
            shared = self.part(self._links["sharedStrings"])
            self._texts[text] = len(shared.findall("{*}si"))
            _child(_child(shared, "si"), "t").text = text
            etree.strip_attributes(shared, "count", "uniqueCount")
        return f' t="s"><{tag}v>{self._texts[text]}</{tag}v>'

    def saved(self, sheet: str, rows: bytes) -> bytes:
        self.parts[sheet].find("{*}sheetData").text = " "  # so that it keeps its closing tag
        parts = {
            name: etree.tostring(root, encoding="UTF-8", standalone=True) for name, root in self.parts.items()
        }
        parts[sheet] = _ROWS.sub(lambda found: found[1] + rows + found[4], parts[sheet], 1)
        with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
            for name in self.archive.namelist():
                archive.writestr(name, parts.get(name) or self.archive.read(name))
        return content.getvalue()


def _rows(rows: bytes) -> Iterator[tuple[int, re.Match[bytes]]]:
    number = 0
    for row in _ROW.finditer(rows):
        yield (number := int(place[2]) if (place := _PLACE.search(row[2])) else number + 1), row


def _cells(row: re.Match[bytes]) -> Iterator[tuple[int, re.Match[bytes]]]:
    """Each with its column, from 0."""
    column = 0
    for cell in _CELL.finditer(row[3] or b""):
        column = column_number(place[1]) if (place := _PLACE.search(cell[2])) else column + 1
        yield column - 1, cell


def _first_free_column(rows: bytes, sheet: Any, header: int) -> int:
    filled = (
        column for number, row in _rows(rows) if number >= header for column, cell in _cells(row) if cell[3]
    )
    corners = (_corners(merged.get("ref"))[1] for merged in sheet.iter("{*}mergeCell"))
    return int(max([max(filled), *(column for row, column in corners if row + 1 >= header)])) + 1


def _make_room(sheet: Any, first: int, names: list[str]) -> None:
    """Our columns get widths of their own, and are not hidden with the unused ones."""
    if (columns := sheet.find("{*}cols")) is None:
        sheet.find("{*}sheetData").addprevious(columns := _child(sheet, "cols"))
    runs = [(int(run.get("min")), int(run.get("max")), dict(run.attrib)) for run in columns]
    ours = [
        (at, at, {"width": f"{max(text_width(name, 2.0) + 4, 11):.0f}", "customWidth": "1"})
        for at, name in enumerate(names, first + 1)
    ]
    before = [(low, min(high, first), look) for low, high, look in runs]
    after = [(max(low, first + len(names) + 1), high, look) for low, high, look in runs]
    columns.clear()
    for low, high, look in (*before, *ours, *after):
        if low <= high:
            _child(columns, "col").attrib.update(look | {"min": str(low), "max": str(high)})
    for extent in sheet.findall("{*}dimension"):  # it is optional, and would now be wrong
        sheet.remove(extent)


def _widen_ranges(holder: Any, header: int, first: int, names: list[str]) -> None:
    """A filter or a table must take our columns in, or sorting it would part rows from their answers."""
    columns = holder.find("{*}tableColumns")
    own = [] if columns is None else list(columns)
    if {column.get("name").lower() for column in own} & {name.lower() for name in names}:
        return
    for ranged in holder.iter("{*}table", "{*}autoFilter"):
        (top, _), (bottom, right) = _corners(ranged.get("ref", "A1"))
        if (top + 1, right + 1) != (header, first):
            continue
        ranged.set(
            "ref", f"{ranged.get('ref').partition(':')[0]}:{xl_col_to_name(right + len(names))}{bottom + 1}"
        )
        if ranged is holder:
            for number, name in enumerate(names, max(int(column.get("id")) for column in own) + 1):
                _child(columns, "tableColumn").attrib.update({"id": str(number), "name": printable(name)})
            columns.set("count", str(len(columns)))


def _corners(area: str) -> list[tuple[int, int]]:
    return [xl_cell_to_rowcol(area.split(":")[end]) for end in (0, -1)]


def _child(parent: Any, name: str) -> Any:
    return etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, name))


def _opened(content: bytes) -> zipfile.ZipFile:
    return zipfile.ZipFile(io.BytesIO(content))


def _parsed(xml: bytes) -> Any:
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, huge_tree=True))
