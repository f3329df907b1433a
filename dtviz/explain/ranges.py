"""A range of numbers or dates, as people say it and in exact notation."""

import math
from typing import NamedTuple

from dtviz.data.schema import Column
from dtviz.i18n import Translator
from dtviz.i18n.numbers import as_percentage, grouped
from dtviz.tree.conditions import Bound

LARGE_AMOUNT = 1000  # from here "over 50,000" is more natural than "50,001 or more"


class _End(NamedTuple):
    value: float
    included: bool


def spoken_range(
    column: Column, low: Bound | None, high: Bound | None, t: Translator, *, in_sentence: bool = False
) -> str:
    """`up to 2`, `3 to 5`, `over 2.45`. It holds for the same training rows as the exact range."""
    in_sentence &= not t.verbatim
    first, last = low and _end(column, low, above=True), high and _end(column, high, above=False)
    if (
        column.numbers == "flags"
        and not t.verbatim
        and (first, last) in (((1, True), None), (None, (0, True)))
    ):
        return t("words.yes" if first else "words.no")
    if first is None and column.numbers in ("counts", "flags") and last == (0, True):
        first = last
    if first is None and column.numbers == "counts" and last == (1, True) and not t.verbatim:
        return t("range.levels.up_to", last="1")
    if first and last and first.included and last.included:
        ends = {"first": _amount(column, first.value), "last": _amount(column, last.value)}
        return ends["first"] if first == last else t("range.between", **ends)
    kind = "date" if column.kind == "date" else "number"
    parts = [
        t(f"range.{kind}.{names[end.included]}", value=_amount(column, end.value))
        for end, names in (
            (first, ("over", "from")),
            (last, ("under", "at_most" if in_sentence else "up_to")),
        )
        if end
    ]
    return t("range.both", low=parts[0], high=parts[1]) if parts[1:] else parts[0]


def _end(column: Column, bound: Bound, *, above: bool) -> _End:
    """The end of the values above a bound, or of those below it."""
    round_amount = bound.threshold % 100 == 0 and abs(bound.threshold) >= LARGE_AMOUNT
    if column.numbers in ("any", "clock") or (round_amount and column.numbers != "years"):
        said = column.short_form_of.get(bound.threshold, bound.threshold)
        return _End(said, (bound.signs[0] == "≤") != above)
    return _End(math.floor(bound.limit) + above, True)


def _amount(column: Column, value: float) -> str:
    if column.percent:
        return as_percentage(value)
    text = column.show(value)
    return text if column.kind == "date" or column.numbers in ("years", "clock") else grouped(text)


def exact_range(column: Column, low: Bound | None, high: Bound | None) -> str:
    """`≤ 2.5`, `(2, 5]`."""
    if low is not None and high is not None:
        opening, closing = "(" if low.signs[0] == "≤" else "[", "]" if high.signs[0] == "≤" else ")"
        return f"{opening}{column.show(low.threshold)}, {column.show(high.threshold)}{closing}"
    end = low or high
    assert end is not None
    return f"{end.signs[high is None]} {column.show(end.threshold)}"


def exact_condition(column: Column, low: Bound | None, high: Bound | None) -> str:
    """`age ≤ 2.5`, `30 < age ≤ 45`."""
    if low is None or high is None:
        return f"{column.name} {exact_range(column, low, high)}"
    sign = "<" if low.signs[0] == "≤" else "≤"
    return f"{column.show(low.threshold)} {sign} {exact_condition(column, None, high)}"
