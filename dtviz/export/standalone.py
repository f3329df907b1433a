"""The code of the exported Python module. `python.py` puts a tree in place of the marked constants."""

import re
import unicodedata
from bisect import bisect_left
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

# <tree>
CLASSES: Any = None
TIE = 0.0
COLUMNS: dict[str, Any] = {}
NODES: dict[int, Any] = {}
# </tree>


def predict(row: dict) -> Any:
    """Return the tree's answer for one row. A value that is None, NaN, "" or left out is a blank."""
    totals = _totals(row)
    if CLASSES is None:
        return totals[0]
    return next(label for label, total in zip(CLASSES, totals, strict=True) if total >= max(totals) - TIE)


def predict_proba(row: dict) -> dict:
    """Return the probability of each class."""
    if CLASSES is None:
        raise TypeError("This tree predicts a number, which has no probabilities.")
    return dict(zip(CLASSES, _totals(row), strict=True))


def _totals(row: dict) -> list:
    row = {str(name): value for name, value in row.items()}
    values = {
        name: _encoded(column, _prepared(column, row.get(column.get("from", name))))
        for name, column in COLUMNS.items()
    }
    totals, waiting = [0.0] * len(NODES[0]["answer"]), [(0, 1.0)]
    while waiting:
        number, share = waiting.pop()
        node = NODES[number]
        answers = (_child(test, values[test["column"]]) for test in node.get("tests", ()))
        child = next((child for child in answers if child is not None), None)
        onward = node.get("otherwise", {}) if child is None else {child: 1.0}
        waiting += [(child, share * part) for child, part in onward.items()]
        if not onward:
            totals = [total + share * part for total, part in zip(totals, node["answer"], strict=True)]
    return totals


def _child(test: dict, value: Any) -> Any:
    if "up_to" not in test:
        return test["go"].get(value)
    if value is None:
        return None
    return next((child for limit, child in test["up_to"].items() if value <= limit), test["else"])


def _prepared(column: dict, value: Any) -> Any:
    """Return a cell of the original table as the tree knows it."""
    if not column.keys() & {"blanks", "labels", "two_classes"}:
        return value
    blanks, labels = column.get("blanks", ()), column.get("labels", {})
    values, least, most, chosen, rest = column.get("two_classes", ((), None, None, None, None))
    if column.get("from_numbers"):
        is_word = isinstance(value, str) and not re.search(r"\d", value)
        if is_word or _is_blank(value) or str(value).strip() in blanks:
            return None
        value = _number(value, column)
    elif value in ("", "?") if isinstance(value, str) else _is_blank(value):
        return None
    else:
        value = _category(value, (*blanks, *labels, *values)) or value
    if value in blanks:
        return None
    if chosen is None:
        return labels.get(value, value)
    if values:
        return chosen if value in values else rest
    return chosen if (least is None or value >= least) and (most is None or value <= most) else rest


def _encoded(column: dict, value: Any) -> Any:
    """Return the number, seconds, category or range that the tests compare; None for a blank."""
    known = column.get("values", ())
    if column["kind"] == "category":
        category = _category(value, known) if isinstance(value, str) or not _is_blank(value) else None
        is_unseen = category is None and column.get("unseen_apart") and not _is_blank(value)
        return NotImplemented if is_unseen else category  # which no test has a branch for
    if _is_blank(value):
        return None
    value = value.total_seconds() if isinstance(value, timedelta) else value
    value = _seconds(value, column) if column["kind"] == "date" else _number(value, column)
    if "edges" in column:
        return bisect_left(column["edges"], value)
    return value if "values" not in column or value in known else None


def _category(value: Any, known: tuple) -> Any:
    if isinstance(value, float) or type(value).__name__.startswith("float"):
        value = format(Decimal(repr(float(value) + 0.0)).normalize(), "f")  # 10.0 is the category 10
    return str(value) if str(value) in known else _alike(str(value), known)


def _alike(text: str, known: tuple) -> Any:
    """Return the category that another program would write as `text`, if there is one."""
    alike = {_common_spelling(label): label for label in known}
    if alike.keys() <= {"true", "false"}:
        alike |= {str(int(word == "true")): label for word, label in alike.items()}
    return alike.get(_common_spelling(text))


def _common_spelling(text: str) -> str:
    if text.lower() in ("true", "false"):
        return text.lower()
    return text.rstrip("0").rstrip(".") if re.fullmatch(r"-?[0-9]+\.[0-9]+", text) else text


def _is_blank(value: Any) -> bool:
    marks = ("", "?", "-", "na", "n/a", "nan", "nat", "null", "<na>", "none", "--", ".", "#n/a")
    return value is None or str(value).strip().lower() in marks


def _number(value: Any, column: dict) -> float:
    """Text is read as the training file wrote it: 10% is 0.1, and ($1,200.50) is -1200.5."""
    if not isinstance(value, str):
        return float(value)
    text = _plain(value).replace("−", "-")
    unit = re.sub(r"(?<=\w\w)s$", "", _plain(column.get("unit", "")))
    text = re.sub(f"{re.escape(unit)}s?$", "", text) if unit else text
    currency = r"[A-Z]{0,2}[$¥]|[€£₹₩₽₺₫฿₪]|[美欧港日]?元|USD|EUR|GBP|CNY|RMB"
    text = text.replace(_plain(column["sign"]), "") if column.get("sign", "%") != "%" else text
    text = re.sub(rf"{currency}|[\s'’]", "", text)
    found = re.fullmatch(r"([-+(]?)([0-9.,]*[0-9]\.?)(?:[eE]([-+]?[0-9]+))?([万亿%]?)([-)]?)(%?)", text)
    if not found:
        return 0.0 if text == "-" else float(value)  # accountants write $ - for nothing
    sign, digits, exponent, scale, trail, percent = found.groups("")
    # The other decimal mark counts where the training file's makes no sense.
    marks = [(".", ","), (",", ".")]
    for point, mark in marks[::-1] if column.get("decimal") == "," else marks:
        grouped = f"[1-9][0-9]?[0-9]?([{mark}][0-9]{{2,3}})*[{mark}][0-9]{{3}}"
        if re.fullmatch(f"({grouped}|[0-9]*)([{point}][0-9]*)?", digits):
            power = int(exponent or 0) + {"": 0, "%": -2, "万": 4, "亿": 8}[scale or percent]
            size = float(f"{digits.replace(mark, '').replace(point, '.')}e{power}")
            return -size if sign == "-" or trail else size
    raise ValueError(f"Not a number: {value!r}")


def _seconds(value: Any, column: dict) -> float:
    moment = value if isinstance(value, datetime) else _moment(_plain(str(value)), column.get("day_first"))
    seconds, step = (moment.replace(tzinfo=None) - datetime(1970, 1, 1)).total_seconds(), column["step"]
    return seconds // step * step if step else seconds


def _moment(text: str, day_first: Any) -> datetime:
    """A date such as 01/04/2024 is read in the training file's order, and refused if that is not known."""
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    days = ["%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%d%b%Y"]
    if day_first is not None:
        orders = ["%d %m", "%m %d"] if day_first else ["%m %d", "%d %m"]
        days += [f"{order} {year}" for order in orders for year in ("%Y", "%y")]
    words = re.sub(
        r"[-/,:年月日\s]+|\.(?![0-9]{3,6}$)|(?<!:[0-9]{2})\.|(?<=[0-9])(T|st|nd|rd|th)", " ", text
    ).strip()
    clocks = ("", " %H %M", " %H %M %S", " %H %M %S.%f", " %I %M %p", " %I %M %S %p")
    for form in [*(day + clock for clock in clocks for day in days), "%Y %m", "%b %Y", "%B %Y"]:
        with suppress(ValueError):
            return datetime.strptime(words, form)
    raise ValueError(f"Not a date that can be read in one way; write it as 2024-03-31: {text!r}")


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip()
