"""A subtree that one thread grows from one node's rows."""

from dataclasses import dataclass

import numpy as np

from dtviz.errors import DtvizError
from dtviz.grow.budget import Budget
from dtviz.grow.kernels.growth import describe, grow_nodes
from dtviz.grow.kernels.records import MOST_SURROGATES, WORK, Growth
from dtviz.grow.kernels.significance import grow_tested
from dtviz.grow.recipe import Edit
from dtviz.grow.setup import NO_LIMIT, Training
from dtviz.tree.layout import WEIGHT, Stop
from dtviz.tree.split import Branches, Groups, Path, Split, SplitWriter, branch_count
from dtviz.tree.tree import first_records

NODES_AT_FIRST = 32_768
FEW_LEAVES = 500  # room for all of them is cheaper than enlarging once
MIXED_SHARE = 0.1  # numbers are split down to the smallest leaf, but classes are mostly pure long before


@dataclass(frozen=True)
class OpenNode:
    """A node that is still to be grown: its span of sorted entries."""

    path: Path
    order: np.ndarray
    shares: np.ndarray
    start: int
    end: int
    rows: float  # fewer than the entries, if rows were divided


@dataclass(frozen=True)
class Subtree:
    """Arrays as in a Tree, but numbered on their own. Cuts hold their neighbours, not yet a threshold."""

    nodes: np.ndarray
    statistics: np.ndarray
    row_counts: np.ndarray
    splits: np.ndarray
    members: np.ndarray
    forced: int  # how many of the first splits came from an edit, and so have their thresholds


def grow_subtree(
    training: Training, node: OpenNode, edit: Edit | None, one_split: bool, budget: Budget
) -> tuple[Subtree, list[OpenNode]]:
    """Grow the whole subtree or, with `one_split` or an edit, just the node. Then return its children too."""
    split = training.in_own_terms(edit.split) if edit and edit.split else None
    codes = training.n_codes(split.column) if split else 0
    problem, scratch = training.problem, training.scratch(branch_count(split, codes) if split else 0)
    one_split = one_split or edit is not None
    growth = _start(training, node, max(len(scratch.keys), codes), one_split)
    start, end = growth.spans[0]
    stop = describe(
        growth.order[-1, start:end],
        growth.shares[start:end],
        len(node.path),
        growth.statistics[0],
        growth.row_counts[0],
        problem,
        scratch.vectors[WORK],
    )
    branches = forced = 0
    if edit is not None and stop != Stop.EMPTY:
        stop = Stop.BY_HAND
        if split is not None:
            stop, branches = Stop.NONE, _force(training, growth, split)
            forced = int(growth.counts[0].splits)
        growth.nodes["by_hand"][0] = True  # while it grows, even if the edit only holds a split in place
    growth.nodes["stop"][0], growth.counts[0].pending = stop, stop == Stop.NONE
    counts, spent = growth.counts[0], (1, 0, 0.0)
    tested = training.learner.tests_significance and edit is None
    tester = training.tester(len(scratch.keys)) if tested else None
    most = 1 if one_split else NO_LIMIT
    while not budget.abandoned:
        if tester is None:
            fits = grow_nodes(growth, problem, scratch, branches, most)
        else:
            fits = grow_tested(growth, problem, scratch, tester, most)
        waiting = _rows(training, growth, growth.pending[: counts.pending]).sum()
        before, spent = spent, (int(counts.nodes), int(counts.copies), node.rows - float(waiting))
        budget.spend(spent[0] - before[0], spent[1] - before[1], spent[2] - before[2])
        if not fits:
            growth = _enlarged(growth, budget, len(scratch.keys))
        elif one_split or not counts.pending:
            break
        else:
            budget.report()
    nodes = counts.nodes
    growth.nodes["by_hand"][0] &= edit is not None and edit.by_hand
    # Copies, or each small subtree would keep room for the widest split alive.
    subtree = Subtree(
        first_records(growth.nodes, nodes),
        growth.statistics[:nodes].copy(),
        growth.row_counts[:nodes].copy(),
        first_records(growth.splits, counts.splits),
        growth.members[: counts.members].copy(),
        forced,
    )
    if not one_split:
        return subtree, []
    children = zip(
        growth.spans[1:nodes].tolist(), _rows(training, growth, slice(1, nodes)).tolist(), strict=True
    )
    return subtree, [
        OpenNode((*node.path, branch), growth.order, growth.shares, start, end, rows)
        for branch, ((start, end), rows) in enumerate(children)
    ]


def _rows(training: Training, growth: Growth, nodes: np.ndarray | slice) -> np.ndarray:
    counts = growth.row_counts if growth.row_counts.size else growth.statistics
    return counts[nodes, WEIGHT] if training.problem.regression else counts[nodes].sum(axis=1)


def _start(training: Training, node: OpenNode, widest: int, one_split: bool) -> Growth:
    order, shares, span = node.order, node.shares, (node.start, node.end)
    if training.problem.fractional:  # children can outgrow their parent's span, so it cannot be shared
        order, shares = order[:, node.start : node.end].copy(), shares[node.start : node.end].copy()
        span = (0, len(shares))
    leaves = (node.end - node.start) / training.problem.min_leaf
    expected = 2 * leaves * (1 if training.problem.regression or leaves < FEW_LEAVES else MIXED_SHARE)
    room = widest + 1 + (0 if one_split else int(min(expected, NODES_AT_FIRST)))
    growth = training.growth(order, shares, room, widest)
    growth.spans[0], growth.counts[0].nodes = span, 1
    growth.nodes["depth"][0] = len(node.path)
    return growth


def _force(training: Training, growth: Growth, split: Split) -> int:
    """Write an edit's split. Return its number of branches."""
    if not training.can_make(split):
        raise DtvizError("split_does_not_fit")
    record, members = SplitWriter().add(split).arrays()
    members, record["n_absent"] = members[: record["n_members"][0]], 0
    members = members[members[:, 0] < training.n_codes(split.column)]  # a fold may have fewer ranges
    record["n_members"] = len(members)
    growth.splits[: len(record)], growth.members[: len(members)] = record, members
    growth.counts[0].splits, growth.counts[0].members = len(record), len(members)
    if isinstance(split, Branches):
        return max(training.n_codes(split.column), 1)
    if isinstance(split, Groups):
        return int(members[:, 1].max(initial=split.blanks or 1)) + 1
    return branch_count(split, 0)


def _enlarged(growth: Growth, budget: Budget, widest: int) -> Growth:
    counts, most_nodes = growth.counts[0], budget.most_nodes + widest + 1
    if counts.needed > growth.order.shape[1]:
        budget.check_held(int(counts.needed))
        extra = int(counts.needed * 1.25) - growth.order.shape[1]
        return growth._replace(
            order=np.pad(growth.order, ((0, 0), (0, extra))), shares=np.pad(growth.shares, (0, extra))
        )
    doubled = {}
    for names, needed, most in (
        (("nodes", "statistics", "row_counts", "spans", "pending"), counts.nodes + widest, most_nodes),
        (("splits",), counts.splits + MOST_SURROGATES + 1, NO_LIMIT),
        (("members",), counts.members + (MOST_SURROGATES + 1) * widest, NO_LIMIT),
    ):
        for name in names:
            if needed > len(old := getattr(growth, name)):
                doubled[name] = np.zeros((min(2 * len(old), most), *old.shape[1:]), old.dtype)
                doubled[name][: len(old)] = old
    return growth._replace(**doubled)
