"""The code of the exported Python module. `python.py` puts a tree in place of the marked constants."""

import re
from bisect import bisect_left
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
    values = {name: _encoded(column, row.get(name)) for name, column in COLUMNS.items()}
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


def _encoded(column: dict, value: Any) -> Any:
    """Return the number, seconds, category or range that the tests compare; None for a blank."""
    known = column.get("values", ())
    if column["kind"] == "category":
        if not isinstance(value, str) and _is_blank(value):
            return None
        if isinstance(value, float) or type(value).__name__.startswith("float"):
            value = format(Decimal(repr(float(value) + 0.0)).normalize(), "f")  # 10.0 is the category 10
        return str(value) if str(value) in known else _alike(str(value), known)
    if _is_blank(value):
        return None
    value = value.total_seconds() if isinstance(value, timedelta) else value
    value = _seconds(value, column["step"]) if column["kind"] == "date" else float(value)
    if "edges" in column:
        return bisect_left(column["edges"], value)
    return value if "values" not in column or value in known else None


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
    marks = ("", "?", "-", "na", "n/a", "nan", "nat", "null", "<na>")
    return value is None or str(value).strip().lower() in marks


def _seconds(value: Any, step: float) -> float:
    moment = value if isinstance(value, datetime) else datetime.fromisoformat(str(value).strip())
    seconds = (moment.replace(tzinfo=None) - datetime(1970, 1, 1)).total_seconds()
    return seconds // step * step if step else seconds
