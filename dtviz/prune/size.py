"""The subtree of least impurity with at most so many leaves. It is exact, whereas CCP skips sizes."""

import numpy as np

from dtviz.prune.decisions import EQUAL
from dtviz.prune.kernels.sizes import fill_savings
from dtviz.tree.layout import Stop
from dtviz.tree.tree import Tree


class Sizes:
    """The best subtrees of up to `most` leaves. Empty branches do not count, and hand-made splits stay."""

    def __init__(self, tree: Tree, most: int) -> None:
        self.tree, parents, first = tree, tree.nodes["parent"], tree.nodes["first_child"]
        mass = tree.weight * tree.impurity
        saving = mass - np.bincount(parents[1:], mass[1:], len(tree))
        saving[saving <= 1e-12 * mass] = 0.0
        extra = np.maximum(np.bincount(parents[1:], tree.weight[1:] > 0, len(tree)).astype(np.int64) - 1, 0)
        self.fewest = 1 + int(extra[tree.protected].sum())
        extra[tree.protected] = 0
        self._extra, self._ends = extra, (first + tree.nodes["n_children"])[parents]
        self._ends[0] = 1  # for each node, the end of its siblings
        usable = np.append(0, np.cumsum(tree.total_below(extra))).astype(np.int64)
        lengths = np.minimum(usable[self._ends] - usable[:-1], min(max(most - self.fewest, 0), len(tree))) + 1
        self._starts = np.append(0, np.cumsum(lengths))
        table, self._taken = np.empty(self._starts[-1]), np.empty(self._starts[-1], np.int32)
        is_last = self._ends == np.arange(1, len(tree) + 1)
        fill_savings(tree.nodes, is_last, extra, saving, self._starts, table, self._taken)
        best = table[: lengths[0]]
        # The sizes at which a larger subtree saves more: a tie goes to fewer leaves.
        self.leaves = self.fewest + np.flatnonzero(np.append(True, best[1:] > best[:-1] * (1 + EQUAL)))

    def subtree(self, most: int) -> Tree:
        tree, stays = self.tree, self.tree.protected.copy()
        size = self.leaves[max(int(np.searchsorted(self.leaves, min(most, len(tree)), side="right")) - 1, 0)]
        waiting = [(0, int(size) - self.fewest)]
        while waiting:
            eldest, leaves = waiting.pop()
            for node in range(eldest, self._ends[eldest]):
                own = int(self._taken[min(self._starts[node] + leaves, self._starts[node + 1] - 1)])
                if own >= 0:
                    stays[node], leaves = True, leaves - own
                    waiting.append((tree.children(node).start, own - int(self._extra[node])))
        return tree.collapsed(~stays, Stop.MAX_LEAVES)


def within_leaves(tree: Tree, most: int | None) -> Tree:
    return tree if most is None else Sizes(tree, most).subtree(most)
