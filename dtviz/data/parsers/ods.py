"""Walking the XML of an ods sheet, for what calamine does not give."""

import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element, iterparse

from dtviz.data import limits


def elements(archive: zipfile.ZipFile, sheet: str) -> Iterator[tuple[str, Element, range]]:
    """Yield whole elements, but no other sheet's rows or columns. One element can stand for many rows."""
    rows, is_wanted = range(1, 1), False
    for event, element in iterparse(archive.open("content.xml"), ("start", "end")):
        tag = local(element.tag)
        if event == "start":
            is_wanted = attribute(element, "name") == sheet if tag == "table" else is_wanted
            continue
        if tag == "table-row" and is_wanted:
            rows = range(rows.stop, rows.stop + int(attribute(element, "number-rows-repeated") or 1))
        if is_wanted or tag not in ("table-row", "table-column"):
            yield tag, element, rows
        if tag == "table-row":
            element.clear()


def cells(row: Element) -> Iterator[tuple[Element, range]]:
    first = 0
    for cell in row:
        yield cell, range(first, first := first + repeats(cell))


def repeats(element: Element) -> int:
    return min(int(attribute(element, "number-columns-repeated") or 1), 10 * limits.MAX_COLUMNS)


def attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if local(key) == name), "")


def local(name: str) -> str:
    return name.rpartition("}")[2]
