"""Minimum-error pruning (Niblett and Bratko, 1986; the m-estimate of Cestnik and Bratko, 1991)."""

import numpy as np

from dtviz.prune.decisions import Decisions, judge_children_first
from dtviz.tree.tree import Tree


def static_errors(tree: Tree, m: float | None) -> np.ndarray:
    """Each node's expected error rate as a leaf."""
    classes = tree.class_weights.shape[1]
    prior = np.ones(classes) if m is None else m * tree.answers[0]
    return np.asarray(
        1 - (tree.class_weights + prior).max(axis=1) / np.maximum(tree.weight + prior.sum(), 1e-300)
    )


def judge_minimum_error(tree: Tree, m: float | None) -> Decisions:
    """Compare each node's static error with the error backed up from its children."""
    parents = tree.nodes["parent"][1:]
    portion = np.concatenate([[1.0], tree.weight[1:] / np.bincount(parents, tree.weight[1:], 1)[parents]])
    return judge_children_first(tree, static_errors(tree, m), np.zeros(len(tree)), portion)
