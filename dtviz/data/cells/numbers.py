"""Numbers as people write them. A cell is read twice: with a decimal point, and with a decimal comma."""

import re
from math import inf, isnan, nan

from dtviz.data.cells.text import half_width

_CURRENCY = (
    r"(?:US|HK|NT|AU|CA|NZ|CN|JP|[ACRS])?[$¥]|[€£₹₩₽₺₫฿₪]|元|美元|欧元|港元|日元|zł|Kč|kr\.?"
    r"|USD|EUR|GBP|CNY|RMB|JPY|CHF|HKD|CAD|AUD|INR|SEK|NOK|DKK|PLN"
)
_WRITTEN = re.compile(
    rf"'?(?P<lead>[-+(]?) ?(?P<before>{_CURRENCY})? ?(?P<sign>[-+(]?) ?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?)(?:[eE](?P<exponent>[-+]?[0-9]{1,4}))?"
    rf"(?: ?(?P<scale>[万亿]))?(?P<close>\)?) ?(?P<after>%|{_CURRENCY})? ?(?P<trail>[-)]?)"
)
_POSITIVE, _NEGATIVE = ("", "+"), ("-", "()")
_SCALES = {None: 0, "万": 4, "亿": 8}
_INFINITY = re.compile(r"[-+]?(?:inf|infinity|∞)", re.IGNORECASE)
_ACCOUNTING_ZERO = re.compile(rf"(?:{_CURRENCY}) ?-|- ?(?:{_CURRENCY})")
# Countries that use these signs write a decimal point, so $1,234 needs no question.
_POINT_CURRENCIES = {"$", "US$", "HK$", "£", "¥", "₹", "元", "美元", "RMB", "CNY", "GBP"}
_THOUSANDS = r"[1-9][0-9]{{0,2}}(?:[{0}' ][0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}"
_WITH_POINT = re.compile(rf"({_THOUSANDS.format(',')}|[0-9]*)(?:\.([0-9]*))?")
_WITH_COMMA = re.compile(r"([1-9][0-9]{0,2}(?:[.' ][0-9]{3})+|[0-9]*)(?:,([0-9]+))?")
_NO_GROUPING = str.maketrans("", "", ".,' ")


def read_number(cell: str) -> tuple[float, float]:
    """Return the value with a decimal point and with a decimal comma, NaN where that makes no sense."""
    cell = half_width(cell)
    found = _WRITTEN.fullmatch(cell)
    if not found:
        value = inf if _INFINITY.fullmatch(cell) else 0.0 if _ACCOUNTING_ZERO.fullmatch(cell) else nan
        return value, value
    signs = found["lead"] + found["sign"] + found["close"] + found["trail"]
    if signs not in _POSITIVE + _NEGATIVE:
        return nan, nan
    # Moving the exponent keeps 7% equal to 0.07, which dividing by 100 would not.
    exponent = int(found["exponent"] or 0) - 2 * (found["after"] == "%") + _SCALES[found["scale"]]

    def value_by(spelling: re.Pattern[str]) -> float:
        parts = spelling.fullmatch(found["digits"])
        if not parts:
            return nan
        size = float(f"{parts[1].translate(_NO_GROUPING)}.{parts[2] or 0}e{exponent}")
        return -size if signs in _NEGATIVE else size

    point, comma = value_by(_WITH_POINT), value_by(_WITH_COMMA)
    if not isnan(point) and (found["scale"] or (found["before"] or found["after"]) in _POINT_CURRENCIES):
        return point, nan
    if found["exponent"] and "." in found["digits"] and not isnan(point):
        return point, nan
    if found["exponent"] and "," in found["digits"] and not isnan(comma):
        return nan, comma
    return point, comma


def sign_of(cell: str) -> str | None:
    """The percent or currency sign of a cell that holds a number."""
    found = _WRITTEN.fullmatch(half_width(cell))
    return (found["before"] or found["after"]) if found else None
