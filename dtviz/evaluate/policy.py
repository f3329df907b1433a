"""A tree with its decision applied: each leaf's number, name, rate and action. Every export reads this."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from dtviz.cache import cached
from dtviz.decision import Decision, Money
from dtviz.evaluate.segments import Segments, nearest, segments
from dtviz.project import Project
from dtviz.tree.names import SegmentKey, leaves_by_key
from dtviz.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class Policy:
    segments: Segments
    for_rates: bool = False
    names: Mapping[int, str] = field(default_factory=dict)  # by leaf
    decision: Decision | None = None
    chosen: tuple[int, ...] = ()  # the ranks of the segments to act on

    @classmethod
    def bare(cls, tree: Tree) -> "Policy":
        """For a tree that is no project's."""
        return cls(Segments.of(tree, tree.outcome_index(None, always=True), None, None))

    @property
    def tree(self) -> Tree:
        return self.segments.tree

    @property
    def numbers(self) -> np.ndarray:
        """By node."""
        return self.segments.numbers

    @property
    def measure(self) -> str:
        """What exports call a leaf's figure."""
        return "mean" if self.tree.schema.regression else "rate"

    @cached_property
    def leaves(self) -> list[int]:
        """Those that have training rows, by their numbers."""
        return sorted(self.segments.leaves.tolist(), key=self.numbers.__getitem__)

    @cached_property
    def actions(self) -> dict[int, str]:
        """By leaf."""
        action = self.decision.action if self.decision else ""
        return {int(self.segments.leaves[rank]): action for rank in self.chosen}

    @cached_property
    def answers(self) -> np.ndarray:
        """A line for each node: its mean, or the true share of each class. Costs play no part."""
        tree, outcome = self.tree, self.segments.outcome
        if outcome is None:
            return tree.answers
        weights = tree.statistics[tree.speakers]
        weights[:, outcome] *= self.segments.training.odds
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    @cached_property
    def values(self) -> np.ndarray:
        """Each node's rate or mean. A leaf's is that of the whole rows that count in it."""
        found, values = self.segments, self.answers[:, self.segments.outcome or 0].copy()
        own = found.training
        differ = (own.weight > 0) & ~np.isclose(own.value, values[found.leaves], 1e-9, 0)
        values[found.leaves[differ]] = own.value[differ]
        return values


@cached
def policy(project: Project) -> Policy:
    found, names = segments(project), project.segment_names
    return Policy(found, project.recipe.for_rates, names, project.decision, chosen_ranks(project))


@cached
def chosen_ranks(project: Project) -> tuple[int, ...]:
    """Only the training rows choose, so that the unseen ones can judge the choice."""
    found, decision = segments(project), project.decision
    if decision is None:
        return ()
    if decision.ticks is not None:
        leaves = project.cache.result(leaves_by_key, found.tree)
        ticked = np.isin(found.leaves, [leaves[key] for key in decision.ticks if key in leaves])
        return tuple(np.flatnonzero(ticked).tolist())
    if decision.budget is None and decision.money is not None:
        paying = direction(found, decision) * found.training.value > break_even(decision.money) * (1 + 1e-12)
        return tuple(np.flatnonzero(paying).tolist())
    order = budget_order(found, decision)
    shares = np.cumsum(found.training.shares[order])
    count = found.leading if decision.budget is None else nearest(shares, decision.budget)
    return tuple(sorted(order[:count]))


def direction(found: Segments, decision: Decision | None) -> int:
    """-1 if it is the low end of a number that matters."""
    return -1 if decision and decision.lowest and found.outcome is None else 1


def budget_order(found: Segments, decision: Decision | None) -> list[int]:
    """The ranks, in the order in which a growing budget takes them."""
    return list(range(len(found)))[:: direction(found, decision)]


def break_even(money: Money) -> float:
    return money.action_cost / money.hit_value


def ticks_for(project: Project, ranks: set[int]) -> tuple[SegmentKey, ...]:
    leaves = {*segments(project).leaves[list(ranks)].tolist()}
    return tuple(
        key for key, leaf in project.cache.result(leaves_by_key, project.tree).items() if leaf in leaves
    )


def lost_ticks(project: Project) -> list[SegmentKey]:
    """Those that fit no leaf of this tree. They come back with their segments."""
    ticks = (project.decision and project.decision.ticks) or ()
    return [key for key in ticks if key not in project.cache.result(leaves_by_key, project.tree)]
