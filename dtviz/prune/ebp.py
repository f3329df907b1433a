"""Error-based pruning (Quinlan, 1993), as in C4.5 release 8 and J48."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np

from dtviz.data.dataset import Dataset
from dtviz.prune.decisions import Decisions, Pruned
from dtviz.prune.kernels.raising import RaisingScratch, TreeWithRows, prune_by_error
from dtviz.prune.methods import EBP
from dtviz.tree.layout import Stop
from dtviz.tree.routing import all_arrivals
from dtviz.tree.tree import Tree


def prune_error_based(tree: Tree, training: Dataset, method: EBP) -> Pruned:
    """`training` holds the rows that the tree was grown on. Raising moves nodes, so this returns the tree."""
    blends = tree.blends and (training.has_blanks or tree.has_groups)
    z = -NormalDist().inv_cdf(method.confidence)  # 1 - confidence could round to 1
    room, logged = 4, -1
    while logged < 0:
        nodes, statistics, work = tree.nodes.copy(), tree.statistics.copy(), _work(tree, training, room)
        subject = TreeWithRows(
            nodes=nodes,
            splits=tree.splits,
            members=tree.members,
            statistics=statistics,
            protected=tree.protected,
            values=training.values,
            classes=training.target.astype(np.uint8),
            class_weight=tree.unit_class_weight,
            confidence=float(method.confidence),
            z=z,
            raises=bool(method.subtree_raising),
            blends=blends,
        )
        logged, room = prune_by_error(subject, work), room * 4
    nodes["stop"][(nodes["stop"] == Stop.EMPTY) & statistics.any(axis=1)] = Stop.PRUNED
    origins, verdicts, as_leaf, as_subtree, raised = work.log[:logged].T.copy()
    decisions = Decisions(origins.astype(int), verdicts.astype(int), as_leaf, as_subtree, {"raised": raised})
    pruned = replace(tree, nodes=nodes, statistics=statistics).renumbered()
    return Pruned(pruned if tree.row_counts is None else _recounted(pruned, training), decisions)


def _recounted(tree: Tree, training: Dataset) -> Tree:
    """Raising moves rows, and the kernel follows only their weights."""
    ending = np.zeros_like(tree.statistics)
    for ended in all_arrivals(tree, training.values, training=True):
        np.add.at(ending, (ended.nodes, training.target[ended.rows].astype(np.intp)), ended.shares)
    return replace(tree, row_counts=tree.total_below(ending))


def _work(tree: Tree, training: Dataset, room: int) -> RaisingScratch:
    rows = len(training)
    places, widest = room * rows, int(tree.nodes["n_children"].max())
    work = RaisingScratch(
        rows=np.empty(places, np.int32),
        shares=np.empty(places),
        branches=np.empty(places, np.int32),
        spans=np.empty((len(tree), 3), np.int64),
        trial_spans=np.empty((len(tree), 3), np.int64),
        stack=np.empty(len(tree) + 1, np.int64),
        trial_stack=np.empty(len(tree) + 1, np.int64),
        estimates=np.empty(len(tree)),
        weights=np.empty(widest),
        cursors=np.empty(widest, np.int64),
        receiving=np.empty(widest, np.int64),
        counts=np.empty(tree.statistics.shape[1]),
        log=np.empty((room * len(tree), 5)),
    )
    work.rows[:rows], work.shares[:rows], work.spans[0] = (
        np.arange(rows),
        training.each_weight,
        (0, rows, rows),
    )
    return work
