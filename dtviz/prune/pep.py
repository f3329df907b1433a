"""Pessimistic error pruning (Quinlan, 1987): from the root down, on the training rows alone."""

import numpy as np

from dtviz.prune.decisions import EQUAL, Decisions, judged
from dtviz.tree.tree import Tree


def judge_pessimistic(tree: Tree) -> Decisions:
    leaves = tree.total_at_leaves(tree.weight > 0)
    corrected = tree.total_at_leaves(tree.error) + leaves / 2
    spread = np.sqrt(np.maximum(corrected * (tree.weight - corrected), 0.0) / np.maximum(tree.weight, 1e-300))
    as_leaf, as_subtree = tree.error + 0.5, corrected + spread
    goes = as_leaf <= as_subtree * (1 + EQUAL)
    stands = tree.least_above(~goes | tree.protected)
    reached = np.concatenate([[True], stands[tree.nodes["parent"][1:]]])
    nodes = np.flatnonzero(reached & ~tree.is_leaf)
    return judged(
        tree, nodes, goes, as_leaf, as_subtree, corrected=corrected, standard_error=spread, leaves=leaves
    )
