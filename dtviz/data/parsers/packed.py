"""Measuring a packed workbook before it is unpacked, since a small file can stand for a huge sheet."""

import io
import posixpath
import re
import zipfile
from xml.etree import ElementTree

from dtviz.data import limits
from dtviz.errors import DtvizError

LEAST_CELL_BYTES = 15  # <c><v>1</v></c>
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb' r="([A-Z]+)(\d+)"[^>/]*>\s*<[^/]')


def unpacked_size(content: bytes) -> int:
    if not content.startswith(b"PK"):
        return len(content)
    try:
        return sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise DtvizError("damaged_workbook") from None


def why_unreadable(content: bytes) -> str:
    """Return the code of the refusal for a file that calamine cannot open."""
    parts = zipfile.ZipFile(io.BytesIO(content)).namelist() if content.startswith(b"PK") else ["xl/"]
    if any(part.startswith(("xl/", "content.xml")) for part in parts):
        return "damaged_workbook"
    return "document" if any(part.endswith(("[Content_Types].xml", ".iwa")) for part in parts) else "archive"


def check_sheet_extent(content: bytes, sheet: str) -> None:
    """Refuse an xlsx sheet whose filled cells span too much, sooner than the watch on memory would."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        entry = archive.getinfo(sheet_part(archive, sheet))
    except (zipfile.BadZipFile, KeyError, ElementTree.ParseError):  # another format, or an unusual layout
        return
    with archive.open(entry) as part:
        chunk = part.read(limits.MEGABYTE)
        if stated := _DIMENSION.search(chunk):
            rows, columns = int(stated[2]), column_number(stated[1])
            if _fits(rows, columns):
                return
            if entry.file_size >= LEAST_CELL_BYTES * rows * columns:  # large enough to be that full
                limits.check_shape(rows - limits.SPARE_ROWS, columns)
        # The stated size includes cells that are only formatted, so the filled ones have to be found.
        rows = columns = 0
        while chunk:
            if cells := _FILLED_CELL.findall(chunk):
                rows = max(rows, int(cells[-1][1]))
                columns = max(columns, *map(column_number, {letters for letters, _ in cells}))
                limits.check_shape(rows - limits.SPARE_ROWS, columns)
            more = part.read(limits.MEGABYTE)
            chunk = more and chunk[-200:] + more


def sheet_part(archive: zipfile.ZipFile, sheet: str) -> str:
    book = related(archive, "")["officeDocument"]
    sheets = ElementTree.fromstring(archive.read(book)).iterfind(".//{*}sheet")
    links = {s.get("name"): value for s in sheets for key, value in s.items() if key.endswith("}id")}
    return related(archive, book)[links[sheet]]


def styles_part(archive: zipfile.ZipFile) -> str:
    return related(archive, related(archive, "")["officeDocument"])["styles"]


def related(archive: zipfile.ZipFile, part: str) -> dict[str, str]:
    """The parts that one links to, by the link's id and by its type."""
    folder, name = posixpath.split(part)
    if (links := posixpath.join(folder, "_rels", f"{name}.rels")) not in archive.namelist():
        return {}
    return {
        key: posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
        for link in ElementTree.fromstring(archive.read(links))
        for key in (link.get("Id", ""), posixpath.basename(link.get("Type", "")))
    }


def _fits(rows: int, columns: int) -> bool:
    return columns <= limits.MAX_COLUMNS and rows <= limits.MAX_ROWS and rows * columns <= limits.MAX_CELLS


def column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
