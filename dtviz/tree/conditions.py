"""The route in words: what each node asks of a row, and the conditions on the way to a node.

Rules, SQL, Python, the traced case and what-if are all written from these.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from dtviz.data.schema import Column
from dtviz.tree.layout import BY_SHARE, CUT, STAYS, Comparison
from dtviz.tree.split import Cut, Groups, Split, limit_of
from dtviz.tree.tree import Tree


@dataclass(frozen=True, slots=True)
class Bound:
    threshold: float
    comparison: Comparison = Comparison.AT_MOST

    @property
    def limit(self) -> float:
        """The largest value that lies below."""
        return float(limit_of(self.threshold, self.comparison))

    @property
    def signs(self) -> tuple[str, str]:
        """How the values below are written, and those above."""
        return ("<", "≥") if self.comparison == Comparison.UNDER else ("≤", ">")


@dataclass(frozen=True, slots=True)
class Range:
    """The values above `low` and below `high`. None is an open end."""

    column: int
    low: Bound | None
    high: Bound | None
    blank: bool = False  # the question names the blanks too

    def holds(self, value: float) -> bool:
        low = -np.inf if self.low is None else self.low.limit
        return bool(low < value <= (np.inf if self.high is None else self.high.limit))


@dataclass(frozen=True, slots=True)
class OneOf:
    """Without codes it is for blanks alone, in a column of any kind."""

    column: int
    codes: tuple[int, ...]
    blank: bool = False

    def holds(self, value: float) -> bool:
        return value in self.codes


Condition = Range | OneOf
Sides = tuple[Condition, ...]  # on one column, a condition for each branch of a node


@dataclass(frozen=True)
class Route:
    """How a row leaves a node: by the first of the `splits` that has a side for it, or by `otherwise`."""

    splits: tuple[Sides, ...]  # the split, then its surrogates
    otherwise: dict[
        int, float
    ]  # the share of the row for each branch that gets one; none if the node answers
    blends: bool

    @property
    def column(self) -> int:
        return self.splits[0][0].column

    @property
    def default_branch(self) -> int | None:
        """The one branch of a row that no split places."""
        return None if self.blends else next(iter(self.otherwise), None)

    def test_for(self, row: np.ndarray) -> int | None:
        """The position of the first split that places a row of encoded values."""
        placing = (any(side.holds(row[side.column]) for side in sides) for sides in self.splits)
        return next((position for position, places in enumerate(placing) if places), None)


def route(tree: Tree, node: int) -> Route:
    children, blanks = tree.children(node), tree.blanks(node)
    branches, split = range(len(children)), tree.split(node)
    splits = [tuple(branch_condition(split, branch) for branch in branches)]
    for surrogate in tree.surrogates(node):
        splits.append(tuple(branch_condition(surrogate.split, surrogate.to.index(b)) for b in branches))
    otherwise = {} if blanks == STAYS else {blanks: 1.0}
    if blanks == BY_SHARE:
        otherwise = {b: share for b, share in enumerate(tree.branch_share[children].tolist()) if share > 0}
    return Route(tuple(splits), otherwise, blanks == BY_SHARE)


def branch_condition(split: Split, branch: int) -> Condition:
    blank = branch == split.blanks
    if not isinstance(split, Cut):
        return OneOf(split.column, split.groups[branch] if isinstance(split, Groups) else (branch,), blank)
    if branch > len(split.thresholds):
        return OneOf(split.column, (), blank)
    ends = [None, *(Bound(threshold, split.comparison) for threshold in split.thresholds), None]
    return Range(split.column, ends[branch], ends[branch + 1], blank)


def range_ends(column: Column, code: int, last: int | None = None) -> tuple[Bound | None, Bound | None]:
    """The ends of one of the ranges that a column was divided into before growing, or of a run of them."""
    ends = [None, *map(Bound, column.edges or ()), None]
    return ends[code], ends[(code if last is None else last) + 1]


def runs(codes: Iterable[int]) -> list[tuple[int, int]]:
    """The first and last code of each stretch that has no gap."""
    found: list[tuple[int, int]] = []
    for code in sorted(codes):
        found.append((found.pop()[0] if found and found[-1][1] == code - 1 else code, code))
    return found


def last_condition(tree: Tree, node: int) -> Condition:
    """The condition on the branch that leads to a node."""
    return branch_condition(tree.split(tree.parent(node)), tree.branch(node))


def bounds_on(tree: Tree, column: int) -> list[Bound]:
    """Every place where the tree cuts a column, in ascending order."""
    splits = tree.asked_splits
    cuts = splits[(splits["column"] == column) & (splits["kind"] == CUT) & (splits["limit"] < np.inf)]
    cuts = cuts[np.unique(cuts["limit"], return_index=True)[1]]
    return [Bound(at, Comparison(how)) for at, how in cuts[["threshold", "comparison"]].tolist()]


def narrowed(conditions: dict[int, Condition], new: Condition) -> dict[int, Condition]:
    """Add one condition to those held by column."""
    old = conditions.get(new.column)
    if isinstance(old, Range) and isinstance(new, Range):
        low = max(filter(None, (old.low, new.low)), key=attrgetter("limit"), default=None)
        high = min(filter(None, (old.high, new.high)), key=attrgetter("limit"), default=None)
        new = replace(new, low=low, high=high)
    elif isinstance(old, OneOf) and isinstance(new, OneOf):
        new = replace(new, codes=tuple(sorted(set(old.codes) & set(new.codes))))
    elif isinstance(old, OneOf):
        new = replace(old, blank=new.blank)
    return conditions | {new.column: replace(new, blank=False) if old and not old.blank else new}


def conditions_at(tree: Tree, node: int) -> list[Condition]:
    """The conditions on the way to a node, merged into one range or set for each column."""
    conditions: dict[int, Condition] = {}
    for step in tree.lineage(node)[1:]:
        conditions = narrowed(conditions, last_condition(tree, step))
    return list(conditions.values())


def leaf_conditions(tree: Tree) -> dict[int, list[Condition]]:
    """The conditions of every leaf, from left to right."""
    found = {}
    stack: list[tuple[int, dict[int, Condition]]] = [(0, {})]
    while stack:
        node, conditions = stack.pop()
        if tree.is_leaf[node]:
            found[node] = list(conditions.values())
            continue
        split = tree.split(node)
        for branch, child in reversed(list(enumerate(tree.children(node)))):
            stack.append((child, narrowed(conditions, branch_condition(split, branch))))
    return found
