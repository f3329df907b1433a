"""What acting on some segments earns."""

from typing import NamedTuple

import numpy as np

from dtviz.decision import Decision
from dtviz.evaluate.policy import budget_order, direction
from dtviz.evaluate.segments import Segments, Tally


class Profit(NamedTuple):
    """For each row that is acted on, with its 95% interval."""

    value: float
    low: float
    high: float


def profit_each(found: Segments, decision: Decision, sides: Tally) -> Profit:
    """`sides` are the chosen segments and the rest."""
    figures = [line[0] for line in (sides.value, *sides.interval)]
    value, *ends = _earned(found, decision, np.array(figures)).tolist()
    return Profit(value, min(ends), max(ends))


def profit_curve(found: Segments, decision: Decision, rows: Tally) -> tuple[np.ndarray, np.ndarray]:
    """As the budget grows from nothing: the share of the rows taken, and the profit for each row there is."""
    rows = rows.taken(np.array(budget_order(found, decision)))
    gains = np.nan_to_num(rows.shares * _earned(found, decision, rows.value))
    return np.append(0.0, rows.cumulative_rows), np.append(0.0, np.cumsum(gains))


def _earned(found: Segments, decision: Decision, values: np.ndarray) -> np.ndarray:
    assert decision.money is not None
    return direction(found, decision) * decision.money.hit_value * values - decision.money.action_cost
