"""Where rows end up, and what the tree answers for them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dtviz.compiled import map_on_threads
from dtviz.data.dataset import Dataset
from dtviz.progress import report
from dtviz.tree.kernels.routing import BLOCK, descend, place, spread
from dtviz.tree.split import Split, SplitWriter
from dtviz.tree.tree import Tree

CHUNK = 16_384  # rows routed at once
BATCH_CELLS = 2_000_000  # arrivals times classes, held at once: a blended row can reach every leaf


class Arrivals(NamedTuple):
    """One entry for each row and each node where it ends; by ascending row."""

    rows: np.ndarray
    nodes: np.ndarray
    shares: np.ndarray  # 1, unless a node divided the row


def chunks(count: int) -> Iterator[np.ndarray]:
    for start in range(0, count, CHUNK):
        yield np.arange(start, min(start + CHUNK, count), dtype=np.int32)


def arrivals(tree: Tree, values: np.ndarray, rows: np.ndarray, *, training: bool = False) -> Arrivals:
    """Route a few rows of encoded `values`, as prediction does or as growth did."""
    return Arrivals(*map(np.concatenate, zip(*_batches(tree, values, rows, training), strict=True)))


def all_arrivals(tree: Tree, values: np.ndarray, *, training: bool = False) -> Iterator[Arrivals]:
    """Route every row, in batches of bounded size. A row's arrivals are all in one batch."""
    for rows in chunks(values.shape[1]):
        yield from _batches(tree, values, rows, training)


def branches_of(split: Split, values: np.ndarray) -> np.ndarray:
    """Return the branch that a split gives each value of its column; -1 for none."""
    branches = np.empty(len(values), np.intp)
    splits, members = SplitWriter().add(replace(split, column=0)).arrays()
    place(splits, members, np.ascontiguousarray(values, np.float64)[None], branches)
    return branches


def single_leaves(tree: Tree, values: np.ndarray, *, training: bool = False) -> tuple[np.ndarray, int]:
    """Return a leaf with training rows for each row, and how many had to follow the heaviest branch."""
    count, parents = values.shape[1], tree.nodes["parent"]
    ended = Arrivals(np.arange(count, dtype=np.int32), np.zeros(count, np.int32), np.empty(0))
    leaves, forced = np.empty(count, np.int32), np.zeros(count, bool)
    while len(ended.rows):
        _descend(tree, values, ended, training)
        leaves[ended.rows] = at = np.where(tree.weight[ended.nodes] > 0, ended.nodes, parents[ended.nodes])
        stuck = ~tree.is_leaf[at]
        forced[ended.rows[stuck]] = True
        ended = Arrivals(ended.rows[stuck], tree.largest_child[at[stuck]], ended.shares)
    return leaves, int(forced.sum())


def predict(tree: Tree, values: np.ndarray, answers: np.ndarray | None = None) -> np.ndarray:
    """Return a line for each row: its class probabilities or number, or its blend of other `answers`."""
    answers = tree.answers if answers is None else answers
    return _answer(tree, values, answers, answers, lambda lines: lines)


def decide(tree: Tree, values: np.ndarray) -> np.ndarray:
    """Return each row's class index, or its predicted number."""
    if tree.schema.regression:
        return predict(tree, values)[:, 0]
    return _answer(tree, values, tree.answers, tree.labels, tree.likeliest)


def _answer(
    tree: Tree,
    values: np.ndarray,
    answers: np.ndarray,
    by_node: np.ndarray,
    from_blend: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    result = np.empty((values.shape[1], *by_node.shape[1:]), by_node.dtype)

    def answer(rows: np.ndarray) -> None:
        for batch, ended in enumerate(_batches(tree, values, rows, False)):
            first, end = ended.rows[0], ended.rows[-1] + 1
            if len(ended.rows) == end - first:
                result[first:end] = by_node.take(ended.nodes, axis=0)
            else:
                lines = answers.take(ended.nodes, axis=0) * ended.shares[:, None]
                starts = np.searchsorted(ended.rows, np.arange(first, end, dtype=np.int32))
                result[first:end] = from_blend(np.add.reduceat(lines, starts))
            if batch:
                report("blend", end / len(result))

    # Blending can take long, and only the caller's thread can report.
    is_slow = tree.blends and len(tree) * CHUNK > BATCH_CELLS and np.isnan(values).any()
    map_on_threads(answer, chunks(len(result)), 0 if is_slow else values.size)
    return result


def rows_at(tree: Tree, training: Dataset, node: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions of the training rows that reached a node, and the share of each that did."""
    line = tree.lineage(node)
    off_the_way = np.ones(len(tree), bool)
    off_the_way[line[:-1]] = False
    way = tree.collapsed(off_the_way)
    end = way.node_at(tree.path(node))
    found = []
    for ended in all_arrivals(way, training.values, training=True):
        found.append((ended.rows[ended.nodes == end], ended.shares[ended.nodes == end]))
    return np.concatenate([rows for rows, _ in found]), np.concatenate([shares for _, shares in found])


def _descend(tree: Tree, values: np.ndarray, ended: Arrivals, training: bool) -> None:
    block = np.empty((3, BLOCK), np.uint32)
    descend(
        tree.nodes, tree.steps, tree.splits, tree.members, training, values, ended.rows, ended.nodes, block
    )


def _batches(tree: Tree, values: np.ndarray, rows: np.ndarray, training: bool) -> Iterator[Arrivals]:
    stopped = Arrivals(rows, np.zeros(len(rows), np.int32), np.ones(len(rows)))
    _descend(tree, values, stopped, training)
    if not tree.blends or tree.is_leaf[stopped.nodes].all():
        yield stopped
        return
    room = max(min(BATCH_CELLS // tree.answers.shape[1], len(rows) * len(tree)), len(tree))
    stack, at = (np.empty(len(tree), np.int32), np.empty(len(tree))), stopped.nodes
    while len(rows):
        ended = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room)
        done, count = spread(
            tree.nodes, tree.splits, tree.members, tree.branch_share, training, values, rows, at, ended, stack
        )
        yield Arrivals(*(part[:count] for part in ended))
        rows, at = rows[done:], at[done:]
