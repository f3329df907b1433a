"""Numbers as people write them: no float noise, and no small value shown as 0."""

import math
from decimal import Decimal

TOO_MANY_DIGITS = 1e10  # a sum of this size is written with a power of ten
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def in_full(value: float) -> str:
    """Write a number in full, to 15 significant digits unless it is a larger whole number."""
    if not math.isfinite(value):
        return str(value)
    if value == int(value) and abs(value) < 1e18:
        return str(int(value))
    return _positional(f"{value:.15g}")


def exact(value: float) -> str:
    """Write the shortest text that reads back as this very number."""
    return in_full(value) if float(in_full(value)) == value else _positional(repr(float(value)))


def rounded(value: float, digits: int = 4, scale: float | None = None) -> str:
    """Round to `digits` significant digits of `scale` (the value itself if smaller), keeping whole digits.

    A scale keeps 1000000000000.1 and 1000000000002.1 apart: pass the spread of the numbers shown together.
    """
    if value == 0 or not math.isfinite(value):
        return in_full(value)
    size = min(abs(value), scale) if scale else abs(value)
    return in_full(round(float(value), max(digits - 1 - math.floor(math.log10(size)), 0)))


def readable(value: float, digits: int = 4, scale: float | None = None) -> str:
    """As `rounded`, with thousands separators."""
    return grouped(rounded(value, digits, scale))


def grouped(text: str) -> str:
    """Add thousands separators to a number that is written out."""
    return text if "e" in text or not math.isfinite(float(text)) else format(Decimal(text), ",f")


def with_power(value: float, digits: int = 4) -> str:
    """Write `1.412e13` as a book does."""
    mantissa, power = f"{value:.{digits - 1}e}".split("e")
    return times_ten_to(mantissa, int(power))


def times_ten_to(mantissa: str, power: int) -> str:
    return f"{mantissa}\N{MULTIPLICATION SIGN}10{str(power).translate(_SUPERSCRIPTS)}"


def row_count(rows: float) -> str:
    """Write a number of rows, which C4.5 can make fractional."""
    if abs(rows - round(rows)) < 1e-6 or rows >= 1000:
        return f"{round(rows):,}"
    return rounded(rows, 2) if rows < 1 else in_full(round(float(rows), 2 if rows < 10 else 1))


def weight_sum(weight: float) -> str:
    """Write a sum of row weights, in the user's own unit."""
    return with_power(weight) if weight >= TOO_MANY_DIGITS or 0 < weight < 1e-4 else readable(weight)


def percent(share: float, decimals: int = 0) -> str:
    """Write a share as a percentage, adding decimals rather than rounding to 0% or 100%."""
    while decimals < 4 and 1e-9 < share < 1 - 1e-9 and round(100 * share, decimals) in (0, 100):
        decimals += 1
    return f"{share:.{decimals}%}"


def as_percentage(share: float) -> str:
    """With every digit: 0.2005 is 20.05%."""
    return f"{Decimal(exact(share)).scaleb(2):f}%"


def _positional(text: str) -> str:
    number = Decimal(text)
    return format(number, "f") if -15 <= number.adjusted() < 18 else text


def clock_text(seconds: float) -> str:
    """`17:30`, with the seconds only if there are any."""
    minutes, rest = divmod(Decimal(exact(abs(seconds))), 60)
    text = f"{'-' * (seconds < 0)}{minutes // 60:02}:{minutes % 60:02}"
    return f"{text}:{'0' * (rest < 10)}{rest}" if rest else text
