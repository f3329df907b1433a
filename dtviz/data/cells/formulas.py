"""How a new column's value follows from those of a file's own columns."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from math import isfinite
from typing import Any

DAY = 86_400
DATE_PARTS = ("year", "month", "weekday", "hour")
# Results are rounded to these fractions, so that 0.1 + 0.2 is 0.3 in every program that works them out.
FINENESS = {"sum": 1e6, "difference": 1e6, "ratio": 1e9}


@dataclass(frozen=True)
class Formula:
    how: str  # one of DATE_PARTS or FINENESS, "days" from one date to another, or "has" an answer
    sources: tuple[str, ...]
    until: float | None = None  # in place of a second date
    answer: str = ""
    separator: str = ""

    @property
    def needle(self) -> str:
        """What is looked for in a cell that has lost its spaces, and gained a separator at each end."""
        return self.separator + self.answer.replace(" ", "") + self.separator

    def of(self, first: Any, second: Any = None) -> float | None:
        """Dates are seconds since 1970, and Monday is 1. A blank gives None, as does dividing by zero."""
        second = second if self.until is None else self.until
        if first is None or (second is None and self.sources[1:]):
            return None
        if self.how == "has":
            return float(self.needle in self.separator + first.replace(" ", "") + self.separator)
        if self.how == "days":
            return float(second // DAY - first // DAY)
        if self.how in DATE_PARTS:
            moment = datetime(1970, 1, 1) + timedelta(seconds=first // 1)
            return float(moment.isoweekday() if self.how == "weekday" else getattr(moment, self.how))
        if self.how == "ratio" and not second:
            return None
        exact = first / second if self.how == "ratio" else first + second * (1 if self.how == "sum" else -1)
        scaled = exact * FINENESS[self.how]
        return round(scaled) / FINENESS[self.how] if isfinite(scaled) else None
