"""What a tree found: the leading segments, how they were checked, and whether they held.

Every page, export and command words this one value.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from dtviz.cache import cached
from dtviz.data.dataset import Dataset
from dtviz.evaluate.segments import Segments, Tally, learnt_from, segments, tally_by
from dtviz.project import Project
from dtviz.tree.routing import single_leaves

Verdict = Literal["nothing", "unchecked", "edited", "too_few", "held", "weaker", "unsure", "failed"]

STRETCHES = 8  # of the latest rows, across which a difference must be steady


@dataclass(frozen=True)
class Check:
    """Which rows a tree is judged on. `answers` is a file of which nobody knows if the tree has seen it."""

    kind: Literal["training", "random", "groups", "time", "file", "answers"]
    column: str = ""  # of the groups or times; for random rows, a date that the tree asks about
    groups: int = 0
    since: Any = None  # the earliest time among the rows
    learnt: int = 0  # rows of a test file that were left out, since the tree learnt from them


@dataclass(frozen=True, eq=False)
class Finding:
    segments: Segments
    count: int  # of the leading segments
    check: Check
    rows: Dataset | None  # those of the check, unless they are the training rows
    is_edited: bool  # by someone who could see how it does on those rows

    def of_top(self, count: int) -> "Finding":
        return self if count == self.count else replace(self, count=count)

    @property
    def is_empty(self) -> bool:
        own = self.segments.training
        return len(self.segments) == 1 or not np.ptp(own.value[own.weight > 0])

    @property
    def expected(self) -> float:
        """The leading segments' rate or mean on the training rows."""
        return float(self.segments.training.cumulative_value[self.count - 1])

    @cached_property
    def sides(self) -> Tally | None:
        """The rows of the check: first those in the leading segments, then the rest."""
        return None if self.rows is None else tally_by(self._is_rest, 2, self.segments.outcome, self.rows)

    @cached_property
    def verdict(self) -> Verdict:
        """It held if the leading segments are above the rest by the 95% interval of their difference."""
        if self.is_empty:
            return "nothing"
        if (sides := self.sides) is None or self.check.kind == "answers":
            return "unchecked"
        if self.is_edited:
            return "edited"
        if sides.too_few.any() or self.segments.judged is not self.segments.unseen:
            return "too_few"
        (top, rest), (low, high) = sides.value, sides.interval
        if top - rest > np.hypot(top - low[0], high[1] - rest) and self._is_steady(top - rest):
            before, now = self.expected - self.segments.training.overall, high[0] - sides.overall
            return "weaker" if now < before else "held"
        return "unsure" if top > rest or high[0] >= self.expected else "failed"

    @cached_property
    def _is_rest(self) -> np.ndarray:
        assert self.rows is not None
        ends = single_leaves(self.segments.tree, self.rows.values)[0]
        return np.isin(ends, self.segments.leaves[: self.count], invert=True).astype(np.intp)

    def _is_steady(self, gap: float) -> bool:
        """Rows that are close in time drift together, so each stretch of them counts as one witness."""
        rows, sides, outcome = self.rows, self.sides, self.segments.outcome
        assert rows is not None and sides is not None
        if rows.times is None:
            return True
        from scipy.special import stdtrit  # slow to import

        values, side = rows.target if outcome is None else 1.0 * (rows.target == outcome), self._is_rest
        pulls = (1 - 2 * side) * rows.each_weight * (values - sides.value[side]) / sides.weight[side]
        stretch = np.argsort(np.argsort(rows.times, kind="stable")) * STRETCHES // len(rows)
        # A stretch that holds much of one side also sets its mean, and so would seem to agree with it.
        held = np.max(
            [np.bincount(stretch, rows.each_weight * (side == s)) / sides.weight[s] for s in (0, 1)], 0
        )
        error = np.sqrt(np.sum((np.bincount(stretch, pulls) / np.maximum(1 - held, 1e-9)) ** 2))
        if held.max() < 1 - 1e-9 and gap > stdtrit(STRETCHES - 1, 0.975) * error:
            return True
        # Where everyone's level moves, so does the gap. Within each stretch its correlation is steadier.
        parts = [(values[stretch == one], side[stretch == one]) for one in range(STRETCHES)]
        links = [-np.corrcoef(*part)[0, 1] for part in parts if np.ptp(part[0]) and np.ptp(part[1])]
        count = len(links)
        return count > 2 and bool(
            np.mean(links) * count**0.5 > stdtrit(count - 1, 0.975) * np.std(links, ddof=1)
        )


@cached
def finding(project: Project) -> Finding:
    found, rows = segments(project), project.test_rows
    check, rows = check_of(project), rows and rows.without_weightless()
    return Finding(found, found.leading, check, rows, project.hand_edits > 0)


def finding_on(project: Project, rows: Dataset) -> Finding:
    """For the rows of a scored file that have their true answers."""
    own = segments(project)
    found = Segments.of(project.tree, own.outcome, learnt_from(project), rows)
    return Finding(found, own.leading, Check("answers"), rows.without_weightless(), False)


def check_of(project: Project) -> Check:
    rows, tree = project.test_rows, project.tree
    if project.test_table is not None:
        return Check("file" if rows else "training", learnt=project.rows_of_test_file(tree.schema)[1])
    if rows is None:
        return Check("training")
    if (check := division_check(project, rows)).kind != "random":
        return check
    asked = (tree.schema.columns[position] for position in tree.asked_splits["column"].tolist())
    return Check("random", next((column.name for column in asked if column.kind == "date"), ""))


def division_check(project: Project, held_out: Dataset) -> Check:
    """It needs no tree."""
    if held_out.times is not None and project.time is not None:
        return Check(
            "time",
            project.time,
            since=project.table.frame[project.time].iloc[held_out.rows[held_out.times.argmin()]],
        )
    if held_out.groups is not None and project.group is not None:
        return Check("groups", project.group, len(np.unique(held_out.groups)))
    return Check("random")
