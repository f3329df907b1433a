"""Stored values as text."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

LARGEST_EXACT = 2**53


@dataclass(frozen=True, slots=True)
class Formatted:
    """A workbook's value with its number format."""

    value: Any
    number_format: str | int  # its code, or the number of one of Excel's own, which follow the user's locale


def spelt(value: Any) -> str:
    """Write one of Python's own values as a spreadsheet shows it, without losing precision."""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < LARGEST_EXACT else str(value)
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, timedelta):
        hours, rest = divmod(abs(value), timedelta(hours=1))
        return f"{'-' * (value.days < 0)}{hours}{str(rest)[1:]}"
    return str(value)
