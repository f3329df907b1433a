"""The one grower. It hands nodes to the compiled loop, on threads if they are large, and joins the pieces."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace

import numpy as np

from dtviz.compiled import CELLS_WORTH_THREADS, THREADS
from dtviz.grow.blanks import with_blank_rules
from dtviz.grow.budget import Budget
from dtviz.grow.learners import Learner
from dtviz.grow.piece import Piece, Seed, grow_piece
from dtviz.grow.recipe import Edit
from dtviz.grow.setup import Training
from dtviz.grow.thresholds import place_thresholds
from dtviz.tree.builder import checked
from dtviz.tree.layout import CUT, GROUPS, Stop
from dtviz.tree.split import Path, limit_of
from dtviz.tree.tree import Tree

LARGEST_PIECE = 1 / 8  # of the rows; a larger node is split on its own, so that threads share its children
MOST_SINGLE_SPLITS = 24  # levels; a chain of lopsided splits gains nothing from threads
CELLS_WORTH_OUTLINE = 200_000
SECONDS_BETWEEN_REPORTS = 0.25

Step = Callable[[Seed], tuple[Piece, list[Seed]]]


def grow(training: Training, edits: Sequence[Edit] = (), *, outline: bool = False) -> Tree:
    """With `outline`, a large tree is spared the search for surrogates if no training row needs them."""
    dataset, learner = training.dataset, training.learner
    outline = outline and dataset.values.size >= CELLS_WORTH_OUTLINE and not edits and not dataset.has_blanks
    if outline:
        training = replace(training, settings=training.settings._replace(surrogates=False))
    tree = _undo_useless_splits(_joined(training, _pieces(training, edits)), learner)
    tree.nodes["origin"] = np.arange(len(tree))
    return checked(with_blank_rules(tree, learner, outline=outline))


def _pieces(training: Training, edits: Sequence[Edit]) -> dict[Path, Piece]:
    rows, budget = len(training.dataset), Budget(training)
    edit_at = {edit.path: edit for edit in edits}
    above_edits = {path[:depth] for path in edit_at for depth in range(len(path))}
    threaded = training.dataset.values.size >= CELLS_WORTH_THREADS

    def step(seed: Seed) -> tuple[Piece, list[Seed]]:
        large = threaded and seed.rows > LARGEST_PIECE * rows and len(seed.path) < MOST_SINGLE_SPLITS
        piece, children = grow_piece(
            training, seed, edit_at.get(seed.path), large or seed.path in above_edits, budget
        )
        is_open = (piece.nodes["stop"][1:] == Stop.NONE).tolist()
        edited = [piece.forced and child.path in edit_at for child in children]
        return piece, [
            child for child, *wanted in zip(children, is_open, edited, strict=False) if any(wanted)
        ]

    shares = np.ones(rows if training.settings.fractional else 0)
    root = Seed((), training.sort(np.arange(rows)), shares, 0, rows, rows)
    return dict(_run_on_threads(step, root, budget) if threaded else _run(step, root))


def _run(step: Step, root: Seed) -> Iterator[tuple[Path, Piece]]:
    seeds = [root]
    while seeds:
        seed = seeds.pop()
        piece, children = step(seed)
        seeds += children
        yield seed.path, piece


def _run_on_threads(step: Step, root: Seed, budget: Budget) -> Iterator[tuple[Path, Piece]]:
    pool = ThreadPoolExecutor(THREADS)
    running: dict[Future[tuple[Piece, list[Seed]]], Seed] = {}
    # Largest first keeps the threads level. But seeds of divided rows each hold a copy, so few may wait.
    sign = 1 if len(root.shares) else -1
    waiting = [(0.0, root.path, root)]
    try:
        while waiting or running:
            while waiting and len(running) < THREADS:
                seed = heapq.heappop(waiting)[-1]
                running[pool.submit(step, seed)] = seed
            for future in wait(running, SECONDS_BETWEEN_REPORTS, FIRST_COMPLETED).done:
                seed, (piece, children) = running.pop(future), future.result()
                for child in children:
                    heapq.heappush(waiting, (sign * child.rows, child.path, child))
                yield seed.path, piece
            budget.report()
    finally:
        budget.abandoned = True
        pool.shutdown(wait=False, cancel_futures=True)


def _joined(training: Training, pieces: dict[Path, Piece]) -> Tree:
    paths = sorted(pieces)  # the same arrays, whichever thread finished first
    starts: dict[Path, int] = {}
    node_count = test_count = member_count = 0
    forced_tests = []
    for path in paths:
        piece, starts[path] = pieces[path], node_count
        piece.nodes["first_child"] += node_count
        piece.nodes["first_test"] += test_count
        piece.tests["first_member"] += member_count
        if piece.forced:
            forced_tests.append(test_count)
        node_count += len(piece.nodes)
        test_count += len(piece.tests)
        member_count += len(piece.members)
    nodes, statistics, tests, members = (
        _concatenate([getattr(pieces[path], name) for path in paths])
        for name in ("nodes", "statistics", "tests", "members")
    )
    for path in paths[1:]:  # a piece's root takes the place of the child that it grew from
        nodes[starts[path[:-1]] + 1 + path[-1]] = nodes[starts[path]]
    unplaced = tests["kind"] == CUT
    unplaced[forced_tests] = False
    _place_thresholds(training, tests, np.flatnonzero(unplaced))
    members = _with_levels_grouped(training, tests, members)
    statistics *= training.statistics_unit
    counts = (
        np.concatenate([pieces[path].row_counts for path in paths]) if len(training.sample.weight) else None
    )
    described = training.dataset.schema, training.figures.criterion, training.learner.tie
    return Tree(*described, nodes, tests, members, statistics, training.class_weight, counts).renumbered()


def _concatenate(arrays: list[np.ndarray]) -> np.ndarray:
    """Join as bytes: NumPy copies records field by field."""
    joined = np.concatenate([array.reshape(-1).view(np.uint8) for array in arrays])
    return joined.view(arrays[0].dtype).reshape(-1, *arrays[0].shape[1:])


def _place_thresholds(training: Training, tests: np.ndarray, which: np.ndarray) -> None:
    columns, comparison = tests["column"][which], training.learner.comparison
    tests["comparison"][which] = comparison
    for column in np.unique(columns):
        own = which[columns == column]
        thresholds = place_thresholds(training, column, tests["limit"][own], tests["threshold"][own])
        tests["threshold"][own], tests["limit"][own] = thresholds, limit_of(thresholds, comparison)


def _with_levels_grouped(training: Training, tests: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Rewrite each cut of levels as groups, so that a tree names categories. Return the longer `members`."""
    parts, count = [members], len(members)
    for position, column in enumerate(training.dataset.schema.columns):
        own = np.flatnonzero((tests["column"] == position) & (tests["kind"] == CUT)) if column.ranked else ()
        if not len(own):
            continue
        # Equal cuts share their members.
        cuts, place = np.unique(
            2 * tests["threshold"][own].astype(int) + tests["below"][own], return_inverse=True
        )
        codes = np.arange(column.n_codes)
        branches = (codes > cuts[:, None] // 2) ^ (cuts[:, None] % 2)
        parts.append(np.column_stack([np.tile(codes, len(cuts)), branches.ravel()]).astype(np.int32))
        tests["kind"][own], tests["n_members"][own] = GROUPS, len(codes)
        tests["first_member"][own], count = count + place * len(codes), count + branches.size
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
