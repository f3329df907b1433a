"""Reduced-error pruning (Quinlan, 1987): compare errors on rows that the tree did not learn from."""

from dataclasses import replace

import numpy as np

from dtviz.data.dataset import Dataset
from dtviz.prune.decisions import Decisions, judge_children_first
from dtviz.tree.routing import all_arrivals
from dtviz.tree.tree import Tree


def judge_reduced_error(tree: Tree, held_out: Dataset) -> Decisions:
    """`held_out` is in the tree's codes. A row that ends at an internal node counts against its subtree."""
    ending = sums_by_node(tree, held_out)
    passing = tree.total_below(ending)
    decisions = judge_children_first(tree, _errors(tree, passing), _errors(tree, ending), np.ones(len(tree)))
    if held_out.weights is not None:
        passing = tree.total_below(sums_by_node(tree, replace(held_out, weights=None)))
    rows = passing[:, 0] if tree.schema.regression else passing.sum(axis=1)
    return replace(decisions, evidence={"rows": rows[decisions.nodes]})


def sums_by_node(tree: Tree, held_out: Dataset) -> np.ndarray:
    """The weight that ends at each node, by class; for regression with its centred sum and squared sum."""
    sums = np.zeros(tree.statistics.shape)
    for ended in all_arrivals(tree, held_out.values):
        target, weights = held_out.target[ended.rows], ended.shares * held_out.each_weight[ended.rows]
        if tree.schema.regression:
            np.add.at(
                sums, ended.nodes, weights[:, None] * (target - tree.answers[0, 0])[:, None] ** np.arange(3)
            )
        else:  # by one index, which is many times quicker than by two
            cells = ended.nodes.astype(np.intp) * len(sums[0]) + target.astype(np.intp)
            np.add.at(sums.reshape(-1), cells, weights * (target >= 0))
    return sums


def squared_errors(tree: Tree, nodes: np.ndarray, sums: np.ndarray) -> np.ndarray:
    mean = tree.answers[nodes, 0] - tree.answers[0, 0]
    return np.maximum(sums[:, 2] - 2 * mean * sums[:, 1] + mean**2 * sums[:, 0], 0.0)


def _errors(tree: Tree, sums: np.ndarray) -> np.ndarray:
    if tree.schema.regression:
        return squared_errors(tree, np.arange(len(tree)), sums)
    wrong = np.arange(sums.shape[1]) != tree.labels[:, None]
    return (sums * tree.unit_class_weight * wrong).sum(axis=1)
