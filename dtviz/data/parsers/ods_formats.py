"""The number formats of an ods sheet's cells, as Excel's codes."""

import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring

from dtviz.data.parsers.ods import attribute, cells, elements, local, repeats

_LETTERS = {"year": "yy", "month": "m", "day": "d", "hours": "h", "minutes": "m", "seconds": "s"}


def ods_formats(archive: zipfile.ZipFile, sheet: str) -> Iterator[tuple[int, dict[int, str | int]]]:
    """Yield the number of each row that has a value, with its formats by column from 0."""
    codes: dict[str, str] = {}  # by the name of a number's style, or of a cell's style that uses it
    if "styles.xml" in archive.namelist():
        for style in fromstring(archive.read("styles.xml")).iter():
            _learn(style, codes)
    defaults = list[str]()
    for tag, element, rows in elements(archive, sheet):
        if tag == "table-column":
            defaults += [attribute(element, "default-cell-style-name")] * repeats(element)
        elif tag != "table-row":
            _learn(element, codes)
        elif found := _in_row(element, defaults, codes):
            yield from ((row, found) for row in rows)


def _in_row(row: Element, defaults: list[str], codes: dict[str, str]) -> dict[int, str | int]:
    found = dict[int, str | int]()
    for cell, columns in cells(row):
        for column in columns if attribute(cell, "value-type") else ():
            if code := codes.get(attribute(cell, "style-name") or "".join(defaults[column : column + 1])):
                found[column] = code
    return found


def _learn(style: Element, codes: dict[str, str]) -> None:
    tag, name = local(style.tag), attribute(style, "name")
    if tag == "style":
        codes[name] = codes.get(
            attribute(style, "data-style-name") or attribute(style, "parent-style-name"), ""
        )
    elif tag in ("number-style", "percentage-style", "currency-style", "date-style", "time-style"):
        # A style for negative numbers names the one for the others.
        others = [codes.get(attribute(link, "apply-style-name"), "") for link in style.iterfind("{*}map")]
        codes[name] = ";".join([*others, "".join(_code(part, style) for part in style)])


def _code(part: Element, style: Element) -> str:
    tag, is_long = local(part.tag), attribute(part, "style") == "long"
    if tag in ("text", "currency-symbol"):
        literal = "".join(f"\\{character}" for character in part.text or "")
        return literal.replace("\\%", "%") if local(style.tag) == "percentage-style" else literal
    if tag in ("number", "scientific-number"):
        places, digits = (
            attribute(part, "decimal-places"),
            min(int(attribute(part, "min-integer-digits") or 1), 30),
        )
        if not places and digits == 1:
            return "General"
        whole = "#,##0" if attribute(part, "grouping") == "true" else "0" * digits or "#"
        return f"{whole}.{'0' * min(int(places or 0), 30)}".rstrip(".") + "E+00" * (tag != "number")
    letters = _LETTERS.get(tag, "") * (1 + is_long)
    if tag == "month" and attribute(part, "textual") == "true":
        return letters + "mm"
    if tag == "hours" and attribute(style, "truncate-on-overflow") == "false":
        return f"[{letters}]"
    return {"am-pm": "AM/PM", "day-of-week": "d" * (3 + is_long)}.get(tag, letters)
