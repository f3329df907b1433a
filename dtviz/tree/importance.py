"""How much of a tree's work each column does."""

import numpy as np

from dtviz.tree.tree import Tree


def impurity_importance(tree: Tree) -> np.ndarray:
    """Each column's share of the total decrease in impurity; all zero if nothing decreased."""
    mass = tree.weight * tree.impurity
    decrease = mass - np.bincount(tree.nodes["parent"][1:], mass[1:], len(tree))
    inner = np.flatnonzero(~tree.is_leaf & (decrease > 1e-12 * mass))
    columns = tree.splits["column"][tree.nodes["first_split"][inner]]
    totals = np.bincount(columns, decrease[inner], len(tree.schema.columns)).astype(float)
    return totals / totals.sum() if totals.any() else totals
