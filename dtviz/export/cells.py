"""Between a file's cells as text and as a workbook's values, changing neither value nor look."""

import re
from decimal import Decimal
from typing import Any

import pandas as pd

from dtviz.data.cells.text import MISSING_TEXT
from dtviz.data.parsers.spelling import Formatted
from dtviz.data.reading.stored import EXCELS_DIGITS

GENERAL_DIGITS = 11  # a spreadsheet rounds a longer number, unless it has a format
FEW_VALUES = 10

_PLAIN_NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?"
_PLAIN_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?: [0-9]{2}:[0-9]{2}:[0-9]{2})?"
_BUILT_IN = {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%"}
_BUILT_IN |= {37: "#,##0", 38: "#,##0", 39: "#,##0.00", 40: "#,##0.00"}
_LITERAL = r'(?:"[^"]*"|\\.|[_*].|\[[^]]*]|[-+$€£¥￥%() ])*'
_SIMPLE_FORMAT = re.compile(rf"({_LITERAL})([#0](?:[#0,]*[#0])?)(?:\.(0*)#*)?({_LITERAL})(?:;.*)?")
_PIECE = re.compile(r'"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*]|[_*].|\[[^]]*]')


def typed(cells: pd.Series, *, are_numbers: bool) -> pd.Series:
    """Give a text file's column the numbers or dates that a spreadsheet shows just as they were written."""
    text = cells.dropna().astype("str")
    is_number = text.str.fullmatch(_PLAIN_NUMBER) & (text.str.count("[0-9]") <= EXCELS_DIGITS)
    numbers, others = text[is_number], text[~is_number & ~text.isin(MISSING_TEXT)]
    if are_numbers or (len(numbers) > len(others) and not _are_codes(numbers, others)):
        # A ? or $1,200 stays, and the numbers around it are still numbers.
        values = {one: _number(one) for one in numbers.unique()}
        return pd.Series([values.get(cell, cell) for cell in cells], cells.index, object)
    if text.str.fullmatch(_PLAIN_DATE).all():
        dates = pd.to_datetime(cells.astype(object), format="ISO8601", errors="coerce")
        return dates if dates.count() == len(text) else cells
    return cells


def _are_codes(numbers: pd.Series, others: pd.Series) -> bool:
    """007 makes them all codes. So do telephone numbers, and versions such as 1.10 beside 1.1."""
    if others.str.fullmatch("[0-9]+").any() or numbers.str.fullmatch("[0-9]{10,}").all():
        return True
    decimals = numbers.str.replace(r"^[^.]*", "", regex=True).str.len()
    are_amounts = decimals.nunique() == 1 and numbers.nunique() > FEW_VALUES
    return bool(numbers.str.contains(r"\.[0-9]+0$").any()) and not are_amounts


def _number(text: str) -> float | Formatted:
    decimals = text.partition(".")[2]
    if len(text) <= GENERAL_DIGITS and not decimals.endswith("0"):
        return float(text)
    return Formatted(float(text), f"0.{'0' * len(decimals)}".rstrip("."))


def shown(cell: Any) -> str | None:
    """Write a number as its format does, but with every digit that it has. None if that is beyond us."""
    if not isinstance(cell, Formatted) or type(cell.value) not in (int, float):
        return None
    look = cell.number_format
    found = _SIMPLE_FORMAT.fullmatch(look if isinstance(look, str) else _BUILT_IN.get(look, ""))
    if not found:
        return None
    before, digits, decimals, after = found.groups("")
    size = Decimal(repr(abs(cell.value))).scaleb(2 * _PIECE.sub("", before + after).count("%"))
    whole, _, fraction = format(size.normalize(), "f").partition(".")
    whole = f"{int(whole):,}" if "," in digits else whole.zfill(digits.count("0"))
    number = f"{whole}.{fraction.ljust(len(decimals), '0')}".rstrip(".")
    before, after = (_PIECE.sub(lambda piece: "".join(piece.groups("")), side) for side in (before, after))
    return f"{'-' * (cell.value < 0)}{before}{number}{after}".strip()
