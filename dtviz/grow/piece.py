"""One call's worth of growing: a node's rows go in, a subtree or one split comes out."""

from dataclasses import dataclass

import numpy as np

from dtviz.errors import DtvizError
from dtviz.grow.budget import Budget
from dtviz.grow.kernels.growth import describe, grow_nodes
from dtviz.grow.kernels.records import (
    MOST_SURROGATES,
    N_COPIES,
    N_MEMBERS,
    N_NODES,
    N_PENDING,
    N_TESTS,
    NEEDED_ENTRIES,
    WORK,
    Growth,
)
from dtviz.grow.kernels.significance import grow_tested
from dtviz.grow.recipe import Edit
from dtviz.grow.setup import NO_LIMIT, Training
from dtviz.tree.layout import NODE, TEST, WEIGHT, Stop
from dtviz.tree.split import Branches, Groups, Path, Split, SplitWriter, branch_count
from dtviz.tree.tree import first_records

NODES_AT_FIRST = 32_768
MIXED_SHARE = 0.1  # numbers are split down to the smallest leaf, but classes are mostly pure long before


@dataclass(frozen=True)
class Seed:
    """A node that is still to be grown: its span of sorted entries."""

    path: Path
    order: np.ndarray
    shares: np.ndarray
    start: int
    end: int
    rows: float  # fewer than the entries, if rows were divided

    @property
    def size(self) -> int:
        return self.end - self.start


@dataclass(frozen=True)
class Piece:
    """Arrays as in a Tree, but numbered on their own. Cuts hold their neighbours, not yet a threshold."""

    nodes: np.ndarray
    statistics: np.ndarray
    row_counts: np.ndarray
    tests: np.ndarray
    members: np.ndarray
    forced: bool  # whether the first test came from an edit, and so has its threshold


def grow_piece(
    training: Training, seed: Seed, edit: Edit | None, one_split: bool, budget: Budget
) -> tuple[Piece, list[Seed]]:
    """Grow the whole subtree or, with `one_split` or an edit, just the node. Then return its children too."""
    split = edit and edit.split
    widest = branch_count(split, training.n_codes(split.column)) if split else 0
    sample, settings, scratch = training.sample, training.settings, training.scratch(widest)
    one_split = one_split or edit is not None
    codes = training.n_codes(split.column) if split else 0
    growth = _start(training, seed, max(len(scratch.keys), codes), one_split)
    start, end = growth.spans[0]
    stop = describe(
        growth.order[-1, start:end],
        growth.shares[start:end],
        len(seed.path),
        growth.statistics[0],
        growth.row_counts[0],
        sample,
        settings,
        scratch.vectors[WORK],
    )
    branches = 0
    if edit is not None and stop != Stop.EMPTY:
        stop = Stop.BY_HAND
        if edit.split is not None:
            stop, branches = Stop.NONE, _force(training, growth, edit.split)
        growth.nodes["by_hand"][0] = True  # while it grows, even if the edit only holds a split in place
    growth.nodes["stop"][0], growth.counts[N_PENDING] = stop, stop == Stop.NONE
    counts, spent = growth.counts, (1, 0, 0.0)
    bench = training.bench(len(scratch.keys)) if training.learner.tests and edit is None else None
    most = 1 if one_split else NO_LIMIT
    while not budget.abandoned:
        if bench is None:
            fits = grow_nodes(growth, sample, settings, scratch, branches, most)
        else:
            fits = grow_tested(growth, sample, settings, scratch, bench, most)
        waiting = _rows(training, growth, growth.pending[: counts[N_PENDING]]).sum()
        before, spent = spent, (int(counts[N_NODES]), int(counts[N_COPIES]), seed.rows - float(waiting))
        budget.spend(spent[0] - before[0], spent[1] - before[1], spent[2] - before[2])
        if not fits:
            growth = _enlarged(growth, budget, len(scratch.keys))
        elif one_split or not counts[N_PENDING]:
            break
        else:
            budget.report()
    nodes, tests, members = counts[[N_NODES, N_TESTS, N_MEMBERS]]
    growth.nodes["by_hand"][0] &= edit is not None and edit.by_hand
    # Copies, or each small piece would keep room for the widest split alive.
    piece = Piece(
        first_records(growth.nodes, nodes),
        growth.statistics[:nodes].copy(),
        growth.row_counts[:nodes].copy(),
        first_records(growth.tests, tests),
        growth.members[:members].copy(),
        branches > 0,
    )
    if not one_split:
        return piece, []
    children = zip(
        growth.spans[1:nodes].tolist(), _rows(training, growth, slice(1, nodes)).tolist(), strict=True
    )
    return piece, [
        Seed((*seed.path, branch), growth.order, growth.shares, start, end, rows)
        for branch, ((start, end), rows) in enumerate(children)
    ]


def _rows(training: Training, growth: Growth, nodes: np.ndarray | slice) -> np.ndarray:
    if growth.row_counts.size:
        return growth.row_counts[nodes].sum(axis=1)
    return (
        growth.statistics[nodes, WEIGHT]
        if training.settings.regression
        else growth.statistics[nodes].sum(axis=1)
    )


def _start(training: Training, seed: Seed, widest: int, one_split: bool) -> Growth:
    order, shares, span = seed.order, seed.shares, (seed.start, seed.end)
    if training.settings.fractional:  # children can outgrow their parent's span, so it cannot be shared
        order, shares = order[:, seed.start : seed.end].copy(), shares[seed.start : seed.end].copy()
        span = (0, len(shares))
    expected = (
        2 * seed.size / training.settings.min_leaf * (1 if training.settings.regression else MIXED_SHARE)
    )
    room = widest + 1 + (0 if one_split else int(min(expected, NODES_AT_FIRST)))
    growth = Growth(
        order=order,
        shares=shares,
        nodes=np.zeros(room, NODE),
        statistics=np.empty((room, 3 if training.settings.regression else len(training.class_weight))),
        row_counts=np.empty((room, len(training.class_weight) if len(training.sample.weight) else 0)),
        spans=np.empty((room, 2), np.int64),
        pending=np.zeros(room, np.int64),
        tests=np.zeros(room + MOST_SURROGATES + 2, TEST),
        members=np.empty((room + (MOST_SURROGATES + 2) * widest, 2), np.int32),
        counts=np.zeros(NEEDED_ENTRIES + 1, np.int64),
    )
    growth.spans[0], growth.counts[N_NODES] = span, 1
    growth.nodes["depth"][0] = len(seed.path)
    return growth


def _force(training: Training, growth: Growth, split: Split) -> int:
    """Write an edit's test. Return its number of branches."""
    if not training.can_make(split):
        raise DtvizError("split_does_not_fit")
    test, members = SplitWriter().add(split).arrays()
    members, test["n_absent"] = members[: test["n_members"][0]], 0
    members = members[members[:, 0] < training.n_codes(split.column)]  # a fold may have fewer ranges
    test["n_members"] = len(members)
    growth.tests[:1], growth.members[: len(members)] = test, members
    growth.counts[N_TESTS], growth.counts[N_MEMBERS] = 1, len(members)
    if isinstance(split, Branches):
        return max(training.n_codes(split.column), 1)
    return int(members[:, 1].max(initial=1)) + 1 if isinstance(split, Groups) else 2


def _enlarged(growth: Growth, budget: Budget, widest: int) -> Growth:
    if growth.counts[NEEDED_ENTRIES] > growth.order.shape[1]:
        budget.check_held(int(growth.counts[NEEDED_ENTRIES]))
        extra = int(growth.counts[NEEDED_ENTRIES] * 1.25) - growth.order.shape[1]
        return growth._replace(
            order=np.pad(growth.order, ((0, 0), (0, extra))), shares=np.pad(growth.shares, (0, extra))
        )
    counts, most_nodes = growth.counts, budget.most_nodes + widest + 1
    doubled = {}
    for names, needed, most in (
        (("nodes", "statistics", "row_counts", "spans", "pending"), counts[N_NODES] + widest, most_nodes),
        (("tests",), counts[N_TESTS] + MOST_SURROGATES + 1, NO_LIMIT),
        (("members",), counts[N_MEMBERS] + (MOST_SURROGATES + 1) * widest, NO_LIMIT),
    ):
        for name in names:
            if needed > len(old := getattr(growth, name)):
                doubled[name] = np.zeros((min(2 * len(old), most), *old.shape[1:]), old.dtype)
                doubled[name][: len(old)] = old
    return growth._replace(**doubled)
