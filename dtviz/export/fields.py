"""Taking checked values out of a project file's JSON."""

import math
from collections.abc import Collection
from typing import Any, TypeVar

Value = TypeVar("Value")
Record = dict[str, Any]


class Damaged(ValueError):
    """Its argument is the name of the field at fault."""


def require(holds: object, field: str) -> None:
    if not holds:
        raise Damaged(field)


def typed(value: Any, kind: type[Value], field: str) -> Value:
    require(type(value) is kind, field)
    return value


def take(record: Any, field: str, kind: type[Value], default: Value | None = None) -> Value:
    return typed(typed(record, dict, field).get(field, default), kind, field)


def number(value: Any, field: str, low: float = -math.inf, high: float = math.inf) -> float:
    require(type(value) in (int, float) and math.isfinite(value) and low <= value <= high, field)
    return float(value)


def index(value: Any, count: int, field: str) -> int:
    require(type(value) is int and 0 <= value < count, field)
    return int(value)


def choice(value: Any, choices: Collection[str], field: str) -> Any:
    require(type(value) is str and value in choices, field)
    return value


def labels(values: Any, field: str) -> tuple[Any, ...]:
    """Distinct categories or classes: all text, or all numbers and booleans."""
    kinds = {type(value) for value in typed(values, list, field)}
    require((kinds == {str} or kinds <= {int, float, bool}) and len(set(values)) == len(values), field)
    return tuple(values)
