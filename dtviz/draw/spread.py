"""The distribution of a numeric target at each node, on one scale for the whole tree."""

import numpy as np

from dtviz.data.dataset import Dataset
from dtviz.data.weights import quantiles
from dtviz.evaluate.segments import learnt_from
from dtviz.explain.words import amount_text
from dtviz.i18n import Translator
from dtviz.project import Project
from dtviz.tree.routing import all_arrivals
from dtviz.tree.tree import Tree

BINS = 12
TAIL = 0.01  # the share of rows at either end that joins the outer bin, so that outliers do not set the scale


class Spreads:
    def __init__(self, tree: Tree, training: Dataset) -> None:
        self.low, self.high = quantiles(training.target, (TAIL, 1 - TAIL), training.weights).tolist()
        self._ends = {"low": amount_text(tree, self.low), "high": amount_text(tree, self.high)}
        arrived = all_arrivals(tree, training.values, training=True)
        rows, nodes, shares = map(np.concatenate, zip(*arrived, strict=True))
        # In the order of the leaves, the rows under any node are one stretch.
        self._first, self._leaves = tree.first_rules, tree.total_at_leaves(1.0)
        order = np.argsort(self._first[nodes], kind="stable")
        self._rules, self._shares = self._first[nodes][order], (shares * training.each_weight[rows])[order]
        limits = np.linspace(self.low, self.high, BINS + 1)[1:-1]
        self._bins = np.searchsorted(limits, training.target[rows[order]], side="right")

    def at(self, node: int) -> tuple[float, ...]:
        """The height of each bin; the tallest is 1."""
        first = int(self._first[node])
        start, stop = np.searchsorted(self._rules, (first, first + int(self._leaves[node])))
        counts = np.bincount(self._bins[start:stop], self._shares[start:stop], BINS)
        return tuple((counts / (counts.max() or 1.0)).tolist())

    def key(self, t: Translator) -> str:
        """The scale, for a legend."""
        return t("view.spread", **self._ends)


def spreads_of(project: Project, tree: Tree | None = None) -> Spreads | None:
    """For the project's tree, or another grown on its rows. None without a numeric target, or the rows."""
    drawn = project.tree if tree is None else tree
    if not drawn.schema.regression or (rows := learnt_from(project)) is None:
        return None
    return project.cache.result(Spreads, drawn, rows)
