"""The one grower. It hands nodes to the compiled loop, large ones on threads, and joins the subtrees."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

import numpy as np

from dtviz.compiled import CELLS_WORTH_THREADS, THREADS
from dtviz.grow.blanks import with_blank_rules
from dtviz.grow.budget import Budget
from dtviz.grow.learners import Learner
from dtviz.grow.recipe import Edit
from dtviz.grow.setup import Training
from dtviz.grow.subtree import OpenNode, Subtree, grow_subtree
from dtviz.grow.thresholds import place_thresholds
from dtviz.tree.builder import checked
from dtviz.tree.layout import CUT, GROUPS, Stop
from dtviz.tree.split import Path, limit_of
from dtviz.tree.tree import Tree

LARGEST_SUBTREE = 1 / 8  # of the rows; a larger node is split on its own, so that threads share its children
MOST_SINGLE_SPLITS = 24  # levels; a chain of lopsided splits gains nothing from threads
SECONDS_BETWEEN_REPORTS = 0.25

Grow = Callable[[OpenNode], tuple[Subtree, list[OpenNode]]]


def grow(training: Training, edits: Sequence[Edit] = ()) -> Tree:
    learner = training.learner
    tree = _undo_useless_splits(_joined(training, _subtrees(training, edits)), learner)
    tree.nodes["origin"] = np.arange(len(tree))
    return checked(with_blank_rules(tree, learner))


def _subtrees(training: Training, edits: Sequence[Edit]) -> dict[Path, Subtree]:
    rows, budget = len(training.dataset), Budget(training)
    edit_at = {edit.path: edit for edit in edits}
    above_edits = {path[:depth] for path in edit_at for depth in range(len(path))}
    threaded = training.dataset.values.size >= CELLS_WORTH_THREADS

    def grow_from(node: OpenNode) -> tuple[Subtree, list[OpenNode]]:
        large = threaded and node.rows > LARGEST_SUBTREE * rows and len(node.path) < MOST_SINGLE_SPLITS
        subtree, children = grow_subtree(
            training, node, edit_at.get(node.path), large or node.path in above_edits, budget
        )
        is_open = (subtree.nodes["stop"][1:] == Stop.NONE).tolist()
        edited = [subtree.forced and child.path in edit_at for child in children]
        return subtree, [
            child for child, *wanted in zip(children, is_open, edited, strict=False) if any(wanted)
        ]

    shares = np.ones(rows if training.problem.fractional else 0)
    root = OpenNode((), training.sort(np.arange(rows)), shares, 0, rows, rows)
    return dict(_run_on_threads(grow_from, root, budget) if threaded else _run(grow_from, root))


def _run(grow_from: Grow, root: OpenNode) -> Iterator[tuple[Path, Subtree]]:
    open_nodes = [root]
    while open_nodes:
        node = open_nodes.pop()
        subtree, children = grow_from(node)
        open_nodes += children
        yield node.path, subtree


def _run_on_threads(grow_from: Grow, root: OpenNode, budget: Budget) -> Iterator[tuple[Path, Subtree]]:
    pool = ThreadPoolExecutor(THREADS)
    running: dict[Future[tuple[Subtree, list[OpenNode]]], OpenNode] = {}
    # Largest first keeps the threads level. But nodes of divided rows each hold a copy, so few may wait.
    sign = 1 if len(root.shares) else -1
    waiting = [(0.0, root.path, root)]
    try:
        while waiting or running:
            while waiting and len(running) < THREADS:
                node = heapq.heappop(waiting)[-1]
                running[pool.submit(grow_from, node)] = node
            for future in wait(running, SECONDS_BETWEEN_REPORTS, FIRST_COMPLETED).done:
                node, (subtree, children) = running.pop(future), future.result()
                for child in children:
                    heapq.heappush(waiting, (sign * child.rows, child.path, child))
                yield node.path, subtree
            budget.report()
    finally:
        budget.abandoned = True
        pool.shutdown(wait=False, cancel_futures=True)


def _joined(training: Training, subtrees: dict[Path, Subtree]) -> Tree:
    paths = sorted(subtrees)  # the same arrays, whichever thread finished first
    starts: dict[Path, int] = {}
    node_count = split_count = member_count = 0
    forced_splits: list[int] = []
    for path in paths:
        subtree, starts[path] = subtrees[path], node_count
        subtree.nodes["first_child"] += node_count
        subtree.nodes["first_split"] += split_count
        subtree.splits["first_member"] += member_count
        forced_splits += range(split_count, split_count + subtree.forced)
        node_count += len(subtree.nodes)
        split_count += len(subtree.splits)
        member_count += len(subtree.members)
    nodes, statistics, splits, members = (
        _concatenate([getattr(subtrees[path], name) for path in paths])
        for name in ("nodes", "statistics", "splits", "members")
    )
    for path in paths[1:]:  # a subtree's root takes the place of the child that it grew from
        nodes[starts[path[:-1]] + 1 + path[-1]] = nodes[starts[path]]
    unplaced = splits["kind"] == CUT
    unplaced[forced_splits] = False
    _place_thresholds(training, splits, np.flatnonzero(unplaced))
    members = _with_levels_grouped(training, splits, members)
    statistics *= training.statistics_unit
    counts = (
        np.concatenate([subtrees[path].row_counts for path in paths])
        if len(training.problem.weight)
        else None
    )
    described = training.dataset.schema, training.figures.criterion, training.learner.tie
    return Tree(*described, nodes, splits, members, statistics, training.class_weight, counts).renumbered()


def _concatenate(arrays: list[np.ndarray]) -> np.ndarray:
    """Join as bytes: NumPy copies records field by field."""
    joined = np.concatenate([array.reshape(-1).view(np.uint8) for array in arrays])
    return joined.view(arrays[0].dtype).reshape(-1, *arrays[0].shape[1:])


def _place_thresholds(training: Training, splits: np.ndarray, which: np.ndarray) -> None:
    columns, comparison = splits["column"][which], training.learner.comparison
    splits["comparison"][which] = comparison
    for column in np.unique(columns):
        own = which[columns == column]
        thresholds = place_thresholds(training, column, splits["limit"][own], splits["threshold"][own])
        splits["threshold"][own], splits["limit"][own] = thresholds, limit_of(thresholds, comparison)


def _with_levels_grouped(training: Training, splits: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Rewrite each cut of levels as groups, so that a tree names categories. Return the longer `members`."""
    parts, count = [members], len(members)
    for position, column in enumerate(training.dataset.schema.columns):
        own = (
            np.flatnonzero((splits["column"] == position) & (splits["kind"] == CUT)) if column.ranked else ()
        )
        if not len(own):
            continue
        # Equal cuts share their members.
        cuts, place = np.unique(
            2 * splits["threshold"][own].clip(0, column.n_codes).astype(int) + splits["below"][own],
            return_inverse=True,
        )
        codes = np.arange(column.n_codes)
        branches = (codes > cuts[:, None] // 2) ^ (cuts[:, None] % 2)
        parts.append(np.column_stack([np.tile(codes, len(cuts)), branches.ravel()]).astype(np.int32))
        splits["kind"][own], splits["n_members"][own] = GROUPS, len(codes)
        splits["first_member"][own], count = count + place * len(codes), count + branches.size
    return np.concatenate(parts) if parts[1:] else members


def _undo_useless_splits(tree: Tree, learner: Learner) -> Tree:
    """Take back each split whose leaves make no fewer training errors than the node, if the learner does."""
    if learner.least_saving is None:
        return tree
    # rpart judges children first, but undoing one changes no sum above it, so one pass does.
    errors, share = learner.least_saving
    slack = errors + share * tree.error
    return tree.collapsed(
        (tree.total_at_leaves(tree.error) >= tree.error - slack) & ~tree.protected, Stop.COLLAPSED
    )
