"""What the user means to do about a tree's segments. It changes no tree, and outlasts any one of them."""

from dataclasses import dataclass
from math import inf

from dtviz.errors import DtvizError
from dtviz.tree.names import SegmentKey

USUAL_ACTION = "act"


@dataclass(frozen=True)
class Money:
    hit_value: float  # of a row with the outcome or, for a number, of each unit of it
    action_cost: float  # for each row that is acted on

    def __post_init__(self) -> None:
        if not 0 < self.hit_value < inf:
            raise DtvizError("decision.hit_value", value=self.hit_value)
        if not 0 <= self.action_cost < inf:
            raise DtvizError("decision.action_cost", value=self.action_cost)


@dataclass(frozen=True)
class Decision:
    """The first of `ticks`, `budget` and `money` that is set chooses the segments. Else the leading ones."""

    ticks: tuple[SegmentKey, ...] | None = None
    budget: float | None = None  # a share of the training rows
    money: Money | None = None
    lowest: bool = False  # for a number: budget and money start from the lowest mean
    action: str = USUAL_ACTION
    base_rate: float | None = None  # of the outcome in truth, if the table was oversampled

    def __post_init__(self) -> None:
        if self.budget is not None and not 0 < self.budget <= 1:
            raise DtvizError("decision.budget", value=self.budget)
        if self.base_rate is not None and not 0 < self.base_rate < 1:
            raise DtvizError("decision.base_rate")
        if not self.action.strip():
            raise DtvizError("decision.action")

    @property
    def is_by_money(self) -> bool:
        return self.money is not None and self.ticks is None and self.budget is None
