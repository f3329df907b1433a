"""The number formats of an ods sheet's cells, as Excel's codes."""

import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring, iterparse

from dtviz.data import limits

_LETTERS = {"year": "yy", "month": "m", "day": "d", "hours": "h", "minutes": "m", "seconds": "s"}


def ods_formats(archive: zipfile.ZipFile, sheet: str) -> Iterator[tuple[int, dict[int, str | int]]]:
    """Yield the number of each row that has a value, with its formats by column from 0."""
    codes: dict[str, str] = {}  # by the name of a number's style, or of a cell's style that uses it
    if "styles.xml" in archive.namelist():
        for style in fromstring(archive.read("styles.xml")).iter():
            _learn(style, codes)
    defaults, number, is_wanted = list[str](), 1, False
    for event, element in iterparse(archive.open("content.xml"), ("start", "end")):
        tag = _local(element.tag)
        if event == "start":
            is_wanted = _get(element, "name") == sheet if tag == "table" else is_wanted
        elif tag == "table-column" and is_wanted:
            defaults += [_get(element, "default-cell-style-name")] * _repeats(element)
        elif tag == "table-row":
            count = int(_get(element, "number-rows-repeated") or 1) * is_wanted
            if is_wanted and (found := _in_row(element, defaults, codes)):
                yield from ((own, found) for own in range(number, number + count))
            number += count
            element.clear()
        else:
            _learn(element, codes)


def _in_row(row: Element, defaults: list[str], codes: dict[str, str]) -> dict[int, str | int]:
    found, first = dict[int, str | int](), 0
    for cell in row:
        columns = range(first, first := first + _repeats(cell))
        for column in columns if _get(cell, "value-type") else ():
            if code := codes.get(_get(cell, "style-name") or "".join(defaults[column : column + 1])):
                found[column] = code
    return found


def _learn(style: Element, codes: dict[str, str]) -> None:
    tag, name = _local(style.tag), _get(style, "name")
    if tag == "style":
        codes[name] = codes.get(_get(style, "data-style-name") or _get(style, "parent-style-name"), "")
    elif tag in ("number-style", "percentage-style", "currency-style", "date-style", "time-style"):
        # A style for negative numbers names the one for the others.
        others = [codes.get(_get(link, "apply-style-name"), "") for link in style.iterfind("{*}map")]
        codes[name] = ";".join([*others, "".join(_code(part, style) for part in style)])


def _code(part: Element, style: Element) -> str:
    tag, is_long = _local(part.tag), _get(part, "style") == "long"
    if tag in ("text", "currency-symbol"):
        literal = "".join(f"\\{character}" for character in part.text or "")
        return literal.replace("\\%", "%") if _local(style.tag) == "percentage-style" else literal
    if tag in ("number", "scientific-number"):
        places, digits = _get(part, "decimal-places"), min(int(_get(part, "min-integer-digits") or 1), 30)
        if not places and digits == 1:
            return "General"
        whole = "#,##0" if _get(part, "grouping") == "true" else "0" * digits or "#"
        return f"{whole}.{'0' * min(int(places or 0), 30)}".rstrip(".") + "E+00" * (tag != "number")
    letters = _LETTERS.get(tag, "") * (1 + is_long)
    if tag == "month" and _get(part, "textual") == "true":
        return letters + "mm"
    if tag == "hours" and _get(style, "truncate-on-overflow") == "false":
        return f"[{letters}]"
    return {"am-pm": "AM/PM", "day-of-week": "d" * (3 + is_long)}.get(tag, letters)


def _repeats(element: Element) -> int:
    return min(int(_get(element, "number-columns-repeated") or 1), 10 * limits.MAX_COLUMNS)


def _get(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if _local(key) == name), "")


def _local(name: str) -> str:
    return name.rpartition("}")[2]
