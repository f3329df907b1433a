"""What a tree found: the leading segments, how they were checked, and whether they held.

Every page, export and command words this one value.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from dtviz.cache import cached
from dtviz.data.dataset import Dataset
from dtviz.evaluate.policy import chosen_ranks
from dtviz.evaluate.segments import Segments, Tally, segments, tally, tally_by
from dtviz.project import Project
from dtviz.tree.routing import single_leaves

Verdict = Literal["nothing", "unchecked", "edited", "picked", "too_few", "held", "weaker", "unsure", "failed"]

STRETCHES = 8  # of the latest rows, across which a difference must be steady


@dataclass(frozen=True)
class Check:
    """Which rows a tree is judged on. `answers` is a file of which nobody knows if the tree has seen it.

    `gone` are groups or times that were not saved, without which no verdict would be fair.
    """

    kind: Literal["training", "random", "groups", "time", "file", "answers", "gone"]
    column: str = ""  # of the groups or times; for random rows, a date that the tree asks about
    groups: int = 0
    since: Any = None  # the earliest time among the rows
    learnt: int = 0  # rows of a test file that were left out, since the tree learnt from them


@dataclass(frozen=True, eq=False)
class Finding:
    segments: Segments
    chosen: tuple[int, ...]  # the ranks of the segments that it is about, ascending
    check: Check
    rows: Dataset | None  # those of the check, unless they are the training rows or were not saved
    is_edited: bool  # by someone who could see how it does on those rows

    def about(self, ranks: Iterable[int]) -> "Finding":
        chosen = tuple(sorted(ranks))
        return self if chosen == self.chosen else replace(self, chosen=chosen)

    @property
    def leaves(self) -> list[int]:
        return [int(self.segments.leaves[rank]) for rank in self.chosen]

    @property
    def end(self) -> int:
        """1 if the segments are the highest, -1 if the lowest, and 0 for any other choice."""
        count = len(self.chosen)
        return 1 if self.chosen[-1] < count else -1 if self.chosen[0] == len(self.segments) - count else 0

    @property
    def highest(self) -> "Finding":
        """For wording that speaks of the top of the ranking."""
        return self if self.end == 1 else self.about(range(self.segments.leading))

    def sides_of(self, rows: Tally) -> Tally:
        """First the chosen segments together, then the rest."""
        return rows.merged(
            np.isin(np.arange(len(self.segments)), self.chosen, invert=True).astype(np.intp), 2
        )

    @property
    def is_empty(self) -> bool:
        own = self.segments.training
        return len(self.segments) == 1 or not np.ptp(own.value[own.weight > 0])

    @property
    def expected(self) -> float:
        """The chosen segments' rate or mean on the training rows."""
        return float(self.sides_of(self.segments.training).value[0])

    @cached_property
    def sides(self) -> Tally | None:
        """The rows of the check: first those in the chosen segments, then the rest."""
        if (unseen := self.segments.unseen) is None or self.rows is None:
            return unseen and self.sides_of(unseen)
        return tally_by(self._is_rest, 2, self.segments.outcome, self.rows).corrected(unseen.odds)

    @cached_property
    def verdict(self) -> Verdict:
        """It held if the chosen segments are beyond the rest by the 95% interval of their difference."""
        if self.is_empty:
            return "nothing"
        if (sides := self.sides) is None or self.check.kind in ("answers", "gone"):
            return "unchecked"
        if self.is_edited:
            return "edited"
        return self.comparison(sides) if self.end else "picked"

    def comparison(self, sides: Tally) -> Verdict:
        """Whether they stand apart from the rest as they did in training."""
        if sides.too_few.any() or self.segments.judged is not self.segments.unseen:
            return "too_few"
        before = self.expected - self.segments.training.overall
        way = -1 if before < 0 else 1
        (top, rest), (low, high) = way * sides.value, way * np.array(sides.interval)[::way]
        if top - rest > np.hypot(top - low[0], high[1] - rest) and self._is_steady(way):
            return "weaker" if high[0] - way * sides.overall < way * before else "held"
        return "unsure" if top > rest or high[0] >= way * self.expected else "failed"

    @cached_property
    def _is_rest(self) -> np.ndarray:
        assert self.rows is not None
        ends = single_leaves(self.segments.tree, self.rows.values)[0]
        return np.isin(ends, self.leaves, invert=True).astype(np.intp)

    def _is_steady(self, way: int) -> bool:
        """Rows that are close in time drift together, so each stretch of them counts as one witness."""
        rows, outcome = self.rows, self.segments.outcome
        if rows is None or rows.times is None:
            return True
        from scipy.special import stdtrit  # slow to import

        values, side = rows.target if outcome is None else 1.0 * (rows.target == outcome), self._is_rest
        sides = tally_by(side, 2, outcome, rows)
        gap = way * (sides.value[0] - sides.value[1])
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
        links = [-way * np.corrcoef(*part)[0, 1] for part in parts if np.ptp(part[0]) and np.ptp(part[1])]
        count = len(links)
        return count > 2 and bool(
            np.mean(links) * count**0.5 > stdtrit(count - 1, 0.975) * np.std(links, ddof=1)
        )


@cached
def finding(project: Project) -> Finding:
    """About the segments of the decision, if it has any; else about the leading ones."""
    found, rows = segments(project), project.test_rows
    chosen = chosen_ranks(project) or tuple(range(found.leading))
    return Finding(
        found, chosen, check_of(project), rows and rows.without_weightless(), project.hand_edits > 0
    )


def finding_on(project: Project, rows: Dataset) -> Finding:
    """For the rows of a scored file that have their true answers."""
    own = segments(project)
    found = replace(own, unseen=tally(own.tree, own.leaves, own.outcome, rows))
    return Finding(found, finding(project).chosen, Check("answers"), rows.without_weightless(), False)


def check_of(project: Project) -> Check:
    rows, tree = project.test_rows, project.tree
    if project.test_table is not None:
        return Check("file" if rows else "training", learnt=project.rows_of_test_file(tree.schema)[1])
    if rows is None and tree.unseen_rows is not None:
        return Check("gone" if project.group or project.time else "random")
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
