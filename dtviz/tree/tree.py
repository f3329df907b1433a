"""An immutable tree: flat arrays and a schema. Nodes are numbered level by level, the root being 0."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from dtviz.data.schema import Schema
from dtviz.errors import DtvizError
from dtviz.tree.kernels.routing import add_upward, renumber
from dtviz.tree.layout import CUT, MEAN, ROWS, SQUARED_ERROR, STEP, Stop
from dtviz.tree.split import Path, Split, Surrogate, read_surrogate, read_test
from dtviz.tree.style import Style

Criterion = Literal["entropy", "gini", "squared_error"]


@dataclass(frozen=True, eq=False)
class Tree:
    schema: Schema
    style: Style
    nodes: np.ndarray  # NODE records
    tests: np.ndarray  # TEST records
    members: np.ndarray  # lines of (code, outcome) for the GROUPS tests
    statistics: np.ndarray  # for each node its real rows by class, or (rows, mean, squared error)
    class_weight: np.ndarray  # by class, as the user gave it; (1,) for regression
    # A large CART tree on complete data finds its surrogates at first need: this grows it again with them.
    regrow: Callable[[], "Tree"] | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.nodes)

    @cached_property
    def is_leaf(self) -> np.ndarray:
        return self.nodes["n_children"] == 0

    @property
    def n_leaves(self) -> int:
        """Empty leaves count, as in Weka."""
        return int(self.is_leaf.sum())

    @property
    def depth(self) -> int:
        return int(self.nodes["depth"][-1])

    @cached_property
    def levels(self) -> list[slice]:
        """The nodes of each depth."""
        ends = np.cumsum(np.bincount(self.nodes["depth"])).tolist()
        return [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]

    def children(self, node: int) -> range:
        first = int(self.nodes["first_child"][node])
        return range(first, first + int(self.nodes["n_children"][node]))

    def parent(self, node: int) -> int:
        return int(self.nodes["parent"][node])

    def lineage(self, node: int) -> list[int]:
        """The nodes from the root down to this one."""
        line, parents = [node], self.nodes["parent"]
        while line[-1]:
            line.append(int(parents[line[-1]]))
        return line[::-1]

    def branch(self, node: int) -> int:
        """Which of its parent's children this node is."""
        return node - int(self.nodes["first_child"][self.parent(node)])

    def path(self, node: int) -> Path:
        line = np.array(self.lineage(node))
        return tuple((line[1:] - self.nodes["first_child"][line[:-1]]).tolist())

    def find(self, path: Path) -> int | None:
        node = 0
        for branch in path:
            children = self.children(node)
            if not 0 <= branch < len(children):
                return None
            node = children[branch]
        return node

    def node_at(self, path: Path) -> int:
        node = self.find(path)
        if node is None:
            raise DtvizError("no_such_node", path=str(tuple(path)))
        return node

    def stop(self, node: int) -> Stop:
        return Stop(self.nodes["stop"][node])

    def split(self, node: int) -> Split:
        """The question of an internal node."""
        return read_test(self.tests[self.nodes["first_test"][node]], self.members)

    def limit(self, node: int) -> float:
        """The largest value that takes the first branch of this node's Cut."""
        return float(self.tests["limit"][self.nodes["first_test"][node]])

    def surrogates(self, node: int) -> list[Surrogate]:
        tree = self.with_surrogates
        first, count = tree.nodes["first_test"][node], tree.nodes["n_tests"][node]
        return [read_surrogate(test, tree.members) for test in tree.tests[first + 1 : first + count]]

    @property
    def with_surrogates(self) -> "Tree":
        return self if self.regrow is None else self._completed

    @cached_property
    def _completed(self) -> "Tree":
        assert self.regrow is not None
        whole, nodes = self.regrow(), self.nodes.copy()
        for name in ("first_test", "n_tests"):
            nodes[name] = np.where(self.is_leaf, 0, whole.nodes[name][nodes["origin"]])
        return replace(self, nodes=nodes, tests=whole.tests, members=whole.members, regrow=None)

    @cached_property
    def steps(self) -> np.ndarray:
        steps = np.zeros(len(self), STEP)
        steps["limit"], steps["child"] = np.inf, np.arange(len(self))
        inner = np.flatnonzero(~self.is_leaf)
        cuts = inner[self.tests["kind"][self.nodes["first_test"][inner]] == CUT]
        tests = self.nodes["first_test"][cuts]
        steps["limit"][cuts], steps["column"][cuts] = self.tests["limit"][tests], self.tests["column"][tests]
        steps["child"][cuts] = self.nodes["first_child"][cuts]
        return steps

    @cached_property
    def fallback(self) -> np.ndarray:
        """For each node, the branch of a new row that no test can place; -1 if the node answers or blends."""
        branch = np.full(len(self), -1, np.int8)
        if self.style.algorithm == "cart":
            inner = np.flatnonzero(~self.is_leaf)
            first = self.nodes["first_child"][inner]
            lead = self.rows[first] - self.rows[first + 1]
            branch[inner] = np.where((lead == 0) & (self.style.convention == "rpart"), -1, lead < 0)
        return branch

    @cached_property
    def rows(self) -> np.ndarray:
        """Real training rows at each node, whatever the class weights."""
        return self.statistics[:, ROWS] if self.schema.regression else self.statistics.sum(axis=1)

    @cached_property
    def unit_class_weight(self) -> np.ndarray:
        """The class weights, scaled so that the whole table weighs as much as it has rows."""
        if self.schema.regression:
            return self.class_weight
        return scaled_class_weight(self.class_weight, self.statistics[0])

    @cached_property
    def class_weights(self) -> np.ndarray:
        """The weight of each class at each node."""
        return self.statistics * self.unit_class_weight

    @cached_property
    def weight(self) -> np.ndarray:
        return self.rows if self.schema.regression else self.class_weights.sum(axis=1)

    @cached_property
    def answers(self) -> np.ndarray:
        """A line for each node: its class probabilities, or its mean. An empty node gives its parent's."""
        speaker = np.arange(len(self))
        while (empty := self.rows[speaker] == 0).any():
            speaker[empty] = self.nodes["parent"][speaker[empty]]
        if self.schema.regression:
            return self.statistics[speaker, MEAN, None]
        return self.class_weights[speaker] / self.weight[speaker, None]

    @cached_property
    def labels(self) -> np.ndarray:
        """The index of the class that each node answers."""
        return self.likeliest(self.answers)

    def likeliest(self, probabilities: np.ndarray) -> np.ndarray:
        return (probabilities >= probabilities.max(axis=1, keepdims=True) - self.style.tie).argmax(axis=1)

    @property
    def criterion(self) -> Criterion:
        if self.schema.regression:
            return "squared_error"
        return "gini" if self.style.algorithm == "cart" else "entropy"

    @cached_property
    def impurity(self) -> np.ndarray:
        """Per row of each node: bits, Gini or mean squared error. An empty node has none."""
        if self.criterion == "squared_error":
            return self.statistics[:, SQUARED_ERROR] / np.maximum(self.rows, 1)
        shares = self.answers
        terms = 1 - shares if self.criterion == "gini" else -np.log2(np.where(shares > 0, shares, 1))
        return np.where(self.rows > 0, (shares * terms).sum(axis=1), 0.0) + 0.0

    @cached_property
    def error(self) -> np.ndarray:
        """The training error of each node as a leaf: misclassified weight, or squared error."""
        if self.schema.regression:
            return self.statistics[:, SQUARED_ERROR]
        return self.weight - self.class_weights.max(axis=1)

    def total_below(self, amounts: np.ndarray) -> np.ndarray:
        """For each node, the sum of `amounts` (a number or a line for each node) over its whole subtree."""
        totals = np.array(amounts, np.float64, order="C").reshape(len(self), -1)
        add_upward(self.nodes, totals)
        return totals.reshape(np.shape(amounts))

    def total_at_leaves(self, amounts: np.ndarray | float) -> np.ndarray:
        return self.total_below(np.where(self.is_leaf, amounts, 0.0))

    def least_above(self, amounts: np.ndarray) -> np.ndarray:
        """For each node, the least of its own amount and those of its ancestors."""
        least = amounts.copy()
        for level in self.levels[1:]:
            least[level] = np.minimum(least[level], least[self.nodes["parent"][level]])
        return least

    @cached_property
    def protected(self) -> np.ndarray:
        """Splits that no pruner may remove: those made by hand, and those above them."""
        return self.total_below(self.nodes["by_hand"] & ~self.is_leaf) > 0

    def collapsed(self, which: np.ndarray, stop: Stop = Stop.PRUNED) -> "Tree":
        """Return the tree with the marked nodes made leaves."""
        which = which & ~self.is_leaf
        if not which.any():
            return self
        nodes = self.nodes.copy()
        nodes["n_children"][which] = nodes["n_tests"][which] = 0
        nodes["stop"][which] = stop
        return self.rebuilt(nodes, self.statistics)

    def rebuilt(self, nodes: np.ndarray, statistics: np.ndarray) -> "Tree":
        """Return the tree that is reached from `nodes[0]`, numbered afresh."""
        ordered, source = np.empty_like(nodes), np.empty(len(nodes), np.int32)
        count = renumber(nodes, ordered, source)
        return replace(self, nodes=ordered[:count].copy(), statistics=statistics[source[:count]])


def scaled_class_weight(class_weight: np.ndarray, rows_by_class: np.ndarray) -> np.ndarray:
    if (class_weight == class_weight[0]).all():
        return np.ones(len(class_weight))
    return class_weight * (rows_by_class.sum() / (class_weight * rows_by_class).sum())
