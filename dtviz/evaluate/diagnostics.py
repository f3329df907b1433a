"""A tree as a diagnostic test: what each cut-off between its segments finds and misses, and how surely."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from dtviz.evaluate.segments import Segments, Tally


class Estimate(NamedTuple):
    """With its 95% interval. NaN where the rows do not give it."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class CutOff:
    """The first so many segments count as positive."""

    segments: int
    sensitivity: Estimate
    specificity: Estimate
    positive_value: Estimate
    negative_value: Estimate


def cut_offs(found: Segments, most: int) -> list[CutOff]:
    """Segments of the same training rate stay together. Of too many, `most` are spread over the rows."""
    rows, ends = found.judged, np.flatnonzero(np.diff(found.ranks)) + 1
    if len(ends) > most:
        wanted = np.searchsorted(rows.cumulative_rows[ends - 1], np.linspace(0, 1, most + 2)[1:-1])
        ends = np.unique(ends[np.minimum(wanted, len(ends) - 1)])
    (with_it, without), others = _effective_sides(rows), rows.weight - rows.total
    listed = []
    for end in ends.tolist():
        sides = rows.merged(1 * (np.arange(len(found)) >= end), 2)
        (positive, missed), (lows, highs) = sides.value, sides.interval
        listed.append(
            CutOff(
                end,
                _share(rows.total[:end].sum(), rows.total.sum(), with_it),
                _share(others[end:].sum(), others.sum(), without),
                Estimate(positive, lows[0], highs[0]),
                Estimate(1 - missed, 1 - highs[1], 1 - lows[1]),
            )
        )
    return listed


def auc_estimate(found: Segments) -> Estimate | None:
    """DeLong's interval, by the effective numbers of rows."""
    if (auc := found.auc) is None:
        return None
    rows, ranks = found.judged, found.ranks
    hits, others = (np.bincount(ranks, line) / line.sum() for line in (rows.total, rows.weight - rows.total))
    placements = 1 - np.cumsum(others) + others / 2, np.cumsum(hits) - hits / 2
    variance = sum(
        shares @ (own - auc) ** 2 / (count - 1) if count > 1 else np.nan
        for shares, own, count in zip((hits, others), placements, _effective_sides(rows), strict=True)
    )
    reach = NormalDist().inv_cdf(0.975) * np.sqrt(variance)
    return Estimate(auc, *np.clip([auc - reach, auc + reach], 0, 1).tolist())


def _effective_sides(rows: Tally) -> tuple[float, float]:
    """The rows with the outcome and without, each shrunk as weights and groups shrink its segment."""
    assert rows.hits is not None
    worth = np.divide(rows.effective_rows, rows.rows, out=np.zeros(len(rows.rows)), where=rows.rows > 0)
    return float(worth @ rows.hits), float(worth @ (rows.rows - rows.hits))


def _share(part: float, whole: float, rows: float) -> Estimate:
    one = Tally(np.array([rows]), None, np.array([whole]), np.array([part]), np.array([rows]))
    return Estimate(*(float(line[0]) for line in (one.value, *one.interval)))
