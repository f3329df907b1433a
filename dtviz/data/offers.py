"""What a table's columns may be, though only the user can say: in order, or weights."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from dtviz.data.conventions import ColumnForm
from dtviz.data.new_columns import several_answers
from dtviz.data.preparing import value_counts, values_by_label
from dtviz.data.roles import is_ordered, kind_of
from dtviz.data.scales import MOST_LEVELS, usual_order
from dtviz.data.steps import Order, SeveralAnswers
from dtviz.data.table import Table

_WEIGHT_NAME = re.compile(
    r"(?i)(?:(?:survey|sampl(?:e|ing)|case|row|person|final|design|pop(?:ulation)?|[dfpw]"
    r"|post(?:[\W_]?strat(?:ification)?)?)[\W_]?){0,3}"
    r"(?:weights?|wei?ght|wgt|wt)(?:[\W_]?(?:final|var|[0-9]+))?|fnlwgt|pspwght|wtssall|.{0,4}[权權][重数數]"
)


@dataclass(frozen=True, slots=True)
class OrderOffer:
    columns: tuple[str, ...]  # a survey asks many questions on one scale
    levels: tuple[str, ...]


def order_offers(table: Table, features: Sequence[str]) -> list[OrderOffer]:
    found: dict[tuple[str, ...], list[str]] = {}
    orders = {name: order for name in features if (order := _unsettled_order(table, name))}
    for name in sorted(orders, key=lambda name: -len(orders[name])):
        own = orders[name]
        wider = (levels for levels in found if [level for level in levels if level in own] == own)
        found.setdefault(next(wider, tuple(own)), []).append(name)
    return [OrderOffer(tuple(n for n in features if n in names), levels) for levels, names in found.items()]


def order_step(table: Table, name: str, labels: Sequence[str]) -> Order:
    source = table.preparation.source_of(name)
    values = values_by_label(table.original_frame[source], table.preparation)
    return Order(source, tuple(value for label in labels for value in values.get(label, ())))


def levels_of(cells: pd.Series) -> list[str]:
    """The values of a column that could be put in order."""
    if kind_of(cells) != "category" or cells.iloc[:1000].nunique() > MOST_LEVELS:
        return []
    levels = list(value_counts(cells))
    return levels if 2 <= len(levels) <= MOST_LEVELS else []


def likely_weight(table: Table, target: str) -> str | None:
    for name, cells in table.frame.items():
        form = (table.conventions and table.conventions.form_of(name)) or ColumnForm(name, 0)
        is_named = name != target and any(map(_WEIGHT_NAME.fullmatch, (name, form.variable or "")))
        is_plain = is_named and kind_of(cells) == "number" and not (form.unit or form.sign)
        if is_plain and not (cells < 0).any() and cells.nunique() > 1:
            return str(name)
    return None


def answer_offers(table: Table, target: str) -> list[SeveralAnswers]:
    frame, preparation = table.original_frame, table.preparation
    open_to_it = (
        one
        for one in frame
        if preparation.name_of(one) != target and not preparation.step(SeveralAnswers, one)
    )
    return [step for source in open_to_it if (step := several_answers(frame[source]))]


def _unsettled_order(table: Table, name: str) -> list[str] | None:
    cells, preparation = table.frame[name], table.preparation
    if (
        name in preparation.formulas
        or is_ordered(cells)
        or preparation.step(Order, preparation.source_of(name))
    ):
        return None
    return usual_order(levels_of(cells))
