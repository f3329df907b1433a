"""Cost-complexity pruning (Breiman, Friedman, Olshen and Stone, 1984): true weakest-link pruning."""

from dataclasses import dataclass

import numpy as np

from dtviz.data.dataset import Dataset
from dtviz.prune.decisions import EQUAL, Decisions, Pruned, apply, judged
from dtviz.prune.kernels.links import add_loss_changes, weakest_links
from dtviz.prune.methods import Cost
from dtviz.tree.routing import all_arrivals
from dtviz.tree.tree import Tree

UNPRUNED = -1.0  # stands for an alpha before the first: alpha 0 already removes splits that gain nothing


@dataclass(frozen=True, eq=False)
class Links:
    """g(t) and its terms for the internal nodes of one subtree, weakest first."""

    nodes: np.ndarray  # in the grown tree
    as_leaf: np.ndarray
    as_subtree: np.ndarray
    leaves: np.ndarray
    g: np.ndarray


class CcpSequence:
    """The nested subtrees of a grown tree. Step i is the best tree from `alphas[i]` up to the next."""

    def __init__(self, tree: Tree, cost: Cost) -> None:
        self.tree = tree
        self.node_cost = (tree.weight * tree.impurity if cost == "impurity" else tree.error) / tree.weight[0]
        own, self._saved, self._splits = np.zeros((3, len(tree)))
        heap, tops = np.full((len(tree), 2), -1), np.empty(len(tree), np.int64)
        weakest_links(tree.nodes, self.node_cost, own, self._saved, self._splits, heap, tops)
        self._own = own
        inner = np.flatnonzero(~tree.is_leaf & ~tree.protected)
        goes_at = tree.least_above(np.where(tree.protected, np.inf, own))
        ordered = np.concatenate([[0.0], np.sort(goes_at[inner])])
        self.alphas = ordered[np.concatenate([[True], ordered[1:] > ordered[:-1] * (1 + EQUAL)])]
        steps = np.searchsorted(self.alphas, goes_at[inner], side="right") - 1
        # For each node, the alpha from which it is a leaf or gone.
        self.node_alpha = np.where(tree.is_leaf, UNPRUNED, np.inf)
        self.node_alpha[inner] = self.alphas[steps]
        count, parents = len(self.alphas), tree.nodes["parent"][1:]
        lost = np.bincount(steps, tree.nodes["n_children"][inner] - 1, count)
        self.leaves = tree.n_leaves - np.cumsum(lost).astype(int)
        rise = self.node_cost - np.bincount(parents, self.node_cost[1:], len(tree))
        self.costs = self.node_cost[tree.is_leaf].sum() + np.cumsum(
            np.bincount(steps, np.maximum(rise[inner], 0), count)
        )

    def step_at(self, alpha: float) -> int:
        return int(np.searchsorted(self.alphas, alpha * (1 + EQUAL), side="right")) - 1

    def judge(self, alpha: float) -> Decisions:
        """Each node's g at its turn, against alpha. Its subtree is then as the weaker links left it."""
        tree = self.tree
        inner = np.flatnonzero(~tree.is_leaf)
        nodes = inner[np.lexsort((-inner, self._own[inner]))]
        goes = np.minimum(self._own, self.node_alpha) <= alpha * (1 + EQUAL)
        at_its_turn = ~goes | (self._own <= alpha * (1 + 2 * EQUAL))  # the others go with an ancestor
        subtree = np.maximum(self.node_cost - self._saved, 0.0)
        return judged(
            tree,
            nodes[at_its_turn[nodes]],
            goes,
            self.node_cost,
            subtree,
            g=self._own,
            leaves=self._splits + 1,
        )

    def prune(self, alpha: float) -> Pruned:
        return apply(self.tree, self.judge(alpha), alpha)

    def links(self, tree: Tree) -> Links:
        """Of a tree that was pruned from the grown one."""
        cost = self.node_cost[tree.nodes["origin"]]
        inner = np.flatnonzero(~tree.is_leaf)
        as_leaf, as_subtree = cost[inner], tree.total_at_leaves(cost)[inner]
        leaves = tree.total_at_leaves(1.0)[inner]
        saved = as_leaf - as_subtree
        g = np.where(saved > 1e-12 * as_leaf, saved, 0.0) / np.maximum(leaves - 1, 1)
        nodes = tree.nodes["origin"][inner]
        order = np.lexsort((g, self.tree.protected[nodes]))
        return Links(nodes[order], as_leaf[order], as_subtree[order], leaves[order].astype(int), g[order])

    def losses(self, rows: Dataset, alphas: np.ndarray, class_weight: np.ndarray | None = None) -> np.ndarray:
        """For each ascending alpha, the pruned tree's summed loss on `rows`, and summed squared loss."""
        tree = self.tree
        answers, target, costs = tree.answers, rows.target, np.empty(0)
        if tree.schema.regression:
            answers, target = answers - answers[0], target - answers[0, 0]
        else:
            costs = np.ones(answers.shape[1]) if class_weight is None else class_weight
        steps = np.searchsorted(alphas * (1 + EQUAL), self.node_alpha)
        steps[np.isinf(self.node_alpha)] = len(alphas)
        parents, count = np.ascontiguousarray(tree.nodes["parent"]), len(alphas)
        work = np.zeros((count + 1, answers.shape[1])), np.empty(count, np.int64), np.zeros(count, bool)
        changes, weights = np.zeros((count, 2)), rows.each_weight
        for ended in all_arrivals(tree, rows.values):
            add_loss_changes(
                parents, steps, answers, *ended, target, weights, costs, tree.tie, *work, changes
            )
        return np.maximum(np.cumsum(changes, axis=0), 0.0)
