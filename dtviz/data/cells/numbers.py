"""Numbers as people write them. A cell is read twice: with a decimal point, and with a decimal comma."""

import re
from decimal import Decimal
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
_BOUND = re.compile(
    r"(?:[<>≤≥]=?|(?:over|under|above|below|more than|less than|at least|up to) |大于|小于|超过|不足)?"
    r" ?(?P<number>.+?) ?(?:\+|(?:or|and) (?:more|less|over|under|above|below|older)|[及或]?以[上下])?",
    re.IGNORECASE,
)
_METRIC = (
    {"mg": -3, "g": 0, "kg": 3, "t": 6},
    {"mm": -3, "cm": -2, "m": 0, "km": 3},
    {"ml": -3, "cl": -2, "l": 0},
)
_TIME_OF_DAY = re.compile(
    r"(上午|下午)? ?([0-9]{1,3}):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]+)?))? ?(?:([ap])\.?m\.?)?",
    re.IGNORECASE,
)
CLOCK = "h:mm"  # the unit of a column of times, whose numbers are seconds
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


def read_measure(cell: str, unit: str | None) -> tuple[float, float]:
    """As `read_number`, in a column known to hold numbers of some unit, or of none.

    A bound, such as 50+ or <5, is its number, and 500 g among kg is 0.5.
    """
    found = _BOUND.fullmatch(half_width(cell))
    cell = re.sub(r"(?<=[0-9])\+", "", found["number"]) if found else cell
    if unit == CLOCK and not isnan(seconds := read_clock(cell)):
        return seconds, seconds
    if not unit:
        return read_number(cell)
    powers = next((family for family in _METRIC if unit.lower() in family), {})
    other = re.fullmatch(r"(.*[0-9]) ?([a-z]+)", cell.lower())
    if other and other[2] in powers:
        power = powers[other[2]] - powers[unit.lower()]
        point, comma = (float(Decimal(repr(one)).scaleb(power)) for one in read_number(other[1]))
        return point, comma
    plural = re.fullmatch(r"([^\W\d]{2,}?)s?", unit)
    return read_number(re.sub(f" ?{plural[1]}s?$" if plural else f" ?{re.escape(unit)}$", "", cell))


def read_clock(cell: str) -> float:
    """The seconds of 17:30, 5:30 PM or 36:15:00; NaN for anything else."""
    if not (found := _TIME_OF_DAY.fullmatch(half_width(cell))):
        return nan
    hours, half = int(found[2]), (found[1] or found[5] or "").lower()
    if half and hours <= 12:
        hours = hours % 12 + 12 * (half in ("下午", "p"))
    return 60 * (60 * hours + int(found[3])) + float(found[4] or 0)


def sign_of(cell: str) -> str | None:
    """The percent or currency sign of a cell that holds a number."""
    found = _WRITTEN.fullmatch(half_width(cell))
    return (found["before"] or found["after"]) if found else None
