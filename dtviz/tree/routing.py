"""Where rows end up, and what the tree answers for them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from dtviz.compiled import map_on_threads
from dtviz.data.dataset import Dataset
from dtviz.tree.kernels.routing import BLOCK, descend
from dtviz.tree.layout import SMALLEST_SHARE
from dtviz.tree.tree import Tree

CHUNK = 16_384  # rows routed at once; bounds the memory of blending, where one row can reach many leaves


class Arrivals(NamedTuple):
    """One entry for each row and each node where it ends; by ascending row."""

    rows: np.ndarray
    nodes: np.ndarray
    shares: np.ndarray  # 1, unless C4.5 divided the row


def chunks(count: int) -> Iterator[np.ndarray]:
    for start in range(0, count, CHUNK):
        yield np.arange(start, min(start + CHUNK, count), dtype=np.int32)


def arrivals(tree: Tree, values: np.ndarray, rows: np.ndarray, *, training: bool = False) -> Arrivals:
    """Route some rows of encoded `values`, as prediction does or as growth did."""
    at = np.zeros(len(rows), np.int32)
    if tree.regrow is not None:
        _descend(tree, np.full(len(tree), -1, np.int8), values, rows, at)
        if tree.is_leaf[at].all():
            return Arrivals(rows, at, np.ones(len(rows)))
        tree = tree.with_surrogates
    _descend(
        tree, np.ascontiguousarray(tree.nodes["fallback"]) if training else tree.fallback, values, rows, at
    )
    ended = Arrivals(rows, at, np.ones(len(rows)))
    return _blend(tree, values, ended, SMALLEST_SHARE if training else 0.0) if tree.style.blends else ended


def predict(tree: Tree, values: np.ndarray) -> np.ndarray:
    """Return a line for each row: its class probabilities, or its predicted number."""
    return _answer(tree, values, tree.answers, lambda lines: lines)


def decide(tree: Tree, values: np.ndarray) -> np.ndarray:
    """Return each row's class index, or its predicted number."""
    if tree.schema.regression:
        return predict(tree, values)[:, 0]
    return _answer(tree, values, tree.labels, tree.likeliest)


def _answer(
    tree: Tree, values: np.ndarray, by_node: np.ndarray, from_blend: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    result = np.empty((values.shape[1], *by_node.shape[1:]), by_node.dtype)

    def answer(rows: np.ndarray) -> None:
        ended, place = arrivals(tree, values, rows), slice(rows[0], rows[-1] + 1)
        if len(ended.rows) == len(rows):
            result[place] = by_node.take(ended.nodes, axis=0)
        else:
            lines = tree.answers[ended.nodes] * ended.shares[:, None]
            result[place] = from_blend(np.add.reduceat(lines, np.searchsorted(ended.rows, rows)))

    map_on_threads(answer, chunks(len(result)), values.size)
    return result


def rows_at(tree: Tree, training: Dataset, node: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions of the training rows that reached a node, and the share of each that did."""
    line = tree.lineage(node)
    off_the_way = np.ones(len(tree), bool)
    off_the_way[line[:-1]] = False
    way = tree.collapsed(off_the_way)
    end = way.node_at(tree.path(node))
    found = []
    for rows in chunks(len(training)):
        ended = arrivals(way, training.values, rows, training=True)
        found.append((ended.rows[ended.nodes == end], ended.shares[ended.nodes == end]))
    return np.concatenate([rows for rows, _ in found]), np.concatenate([shares for _, shares in found])


def _descend(tree: Tree, fallback: np.ndarray, values: np.ndarray, rows: np.ndarray, at: np.ndarray) -> None:
    block = np.empty((3, BLOCK), np.uint32)
    descend(tree.nodes, tree.steps, tree.tests, tree.members, fallback, values, rows, at, block)


def _blend(tree: Tree, values: np.ndarray, ended: Arrivals, smallest: float) -> Arrivals:
    """Send the rows that are stuck at a blank down every branch, in proportion to its weight."""
    done = []
    while (stuck := ~tree.is_leaf[ended.nodes]).any():
        done.append([part[~stuck] for part in ended])
        counts = tree.nodes["n_children"][ended.nodes[stuck]]
        rows, parents, shares = (np.repeat(part[stuck], counts) for part in ended)
        branches = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
        at = (tree.nodes["first_child"][parents] + branches).astype(np.int32)
        proportions = tree.weight[at] / tree.weight[parents]
        live = proportions > smallest
        ended = Arrivals(rows[live], at[live], (shares * proportions)[live])
        _descend(tree, tree.fallback, values, ended.rows, ended.nodes)
    if not done:
        return ended
    rows, nodes, shares = (np.concatenate(parts) for parts in zip(*done, ended, strict=True))
    order = np.argsort(rows, kind="stable")
    return Arrivals(rows[order], nodes[order], shares[order])
