"""What sets a tree's size, and the subtree of least impurity with at most so many leaves."""

from dataclasses import dataclass, replace

import numpy as np

from dtviz.grow.recipe import check_whole
from dtviz.prune.decisions import EQUAL
from dtviz.prune.kernels.sizes import fill_savings
from dtviz.prune.methods import Pruning
from dtviz.tree.layout import Stop
from dtviz.tree.tree import Tree


@dataclass(frozen=True)
class Leaves:
    """The best subtree of so many leaves. It is exact, whereas CCP skips sizes."""

    most: int
    after: Pruning | None = None
    for_edits: int = 0  # leaves that hand edits have added or freed; they go with the edits

    def __post_init__(self) -> None:
        check_whole("max_leaves", self.most, 1)

    @property
    def count(self) -> int:
        return self.most + self.for_edits


# The full tree, a pruner, or so many leaves. CCP without an alpha is the best size by cross-validation.
Size = Pruning | Leaves | None


def size_of(pruning: Pruning | None, max_leaves: int | None) -> Size:
    return pruning if max_leaves is None else Leaves(max_leaves, pruning)


def pruning_of(size: Size) -> Pruning | None:
    return size.after if isinstance(size, Leaves) else size


def max_leaves_of(size: Size) -> int | None:
    return size.count if isinstance(size, Leaves) else None


def with_pruning(size: Size, pruning: Pruning | None) -> Size:
    return replace(size, after=pruning) if isinstance(size, Leaves) else pruning


class Subtrees:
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


def within_leaves(tree: Tree, size: Leaves) -> Tree:
    return Subtrees(tree, size.count).subtree(size.count)
