"""An immutable tree: flat arrays and a schema. Nodes are numbered level by level, the root being 0."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from secrets import token_hex

import numpy as np

from dtviz.data.outcomes import real_classes, usual_outcome
from dtviz.data.schema import Column, Schema
from dtviz.errors import DtvizError
from dtviz.tree.kernels.measures import impurities, likeliest_of_each
from dtviz.tree.kernels.routing import add_upward, renumber
from dtviz.tree.layout import (
    BY_SHARE,
    CUT,
    GROUPS,
    MEAN,
    SQUARED_ERROR,
    STEP,
    WEIGHT,
    Criterion,
    Stop,
)
from dtviz.tree.split import Path, Split, Surrogate, as_surrogate, read_splits


@dataclass(frozen=True, eq=False)
class Tree:
    """It says all that routing, pruning, drawing and exporting need, and nothing of who grew it."""

    schema: Schema
    criterion: Criterion
    tie: float  # class shares closer than this are a tie, which the first class wins
    nodes: np.ndarray  # NODE records
    splits: np.ndarray  # SPLIT records
    members: np.ndarray  # lines of (code, branch) for the GROUPS splits
    statistics: np.ndarray  # for each node its rows' weights by class, or (weight, mean, squared error)
    class_weight: (
        np.ndarray
    )  # by class, as the user gave it, and not part of `statistics`; (1,) for regression
    row_counts: np.ndarray | None = None  # see `counts`; None if every row weighs 1
    # Only in a saved tree: `leaf_sums` side by side, of the training and the unseen rows.
    whole_rows: np.ndarray | None = None
    unseen_rows: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.nodes)

    @cached_property
    def token(self) -> str:
        """No other tree has the same."""
        return token_hex()

    @cached_property
    def is_leaf(self) -> np.ndarray:
        return self.nodes["n_children"] == 0

    @property
    def n_leaves(self) -> int:
        """Empty leaves count, as in Weka."""
        return int(self.is_leaf.sum())

    @property
    def n_filled_leaves(self) -> int:
        return int((self.is_leaf & (self.rows > 0)).sum())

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
        return next(self._splits(node))[0]

    def significance(self, node: int) -> tuple[float, float] | None:
        """The statistic and the logarithm of the adjusted p-value, if a test chose the node's split."""
        statistic, log_p = self.splits[["statistic", "log_p"]][self.nodes["first_split"][node]].tolist()
        return (statistic, log_p) if statistic else None

    def surrogates(self, node: int) -> list[Surrogate]:
        return [as_surrogate(*found) for found in islice(self._splits(node), 1, None)]

    def _splits(self, node: int) -> Iterator[tuple[Split, tuple[int, ...], float]]:
        first, count = self.nodes["first_split"][node], self.nodes["n_splits"][node]
        return read_splits(self.splits[first : first + count], self.members, self.nodes["n_children"][node])

    def blanks(self, node: int) -> int:
        """Where a new row goes that none of the node's splits places: a branch, STAYS or BY_SHARE."""
        return int(self.nodes["blanks"][node])

    @cached_property
    def blends(self) -> bool:
        """Whether some node divides a row with a blank among its branches."""
        return bool((self.nodes["blanks"][~self.is_leaf] == BY_SHARE).any())

    @property
    def asked_splits(self) -> np.ndarray:
        """The splits of the internal nodes. Those of nodes that were pruned away stay in `splits`."""
        first, counts = (self.nodes[name][~self.is_leaf] for name in ("first_split", "n_splits"))
        return self.splits[np.repeat(first - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())]

    @property
    def consulted(self) -> list[Column]:
        """The columns of those splits, surrogates included."""
        return [self.schema.columns[position] for position in np.unique(self.asked_splits["column"])]

    @property
    def has_groups(self) -> bool:
        """Whether a row without a blank can still meet a split that has no branch for it."""
        return bool((self.splits["kind"] == GROUPS).any())

    @cached_property
    def steps(self) -> np.ndarray:
        steps = np.zeros(len(self), STEP)
        steps["limit"], steps["child"] = np.inf, np.arange(len(self))
        two_way = np.flatnonzero(self.nodes["n_children"] == 2)
        cuts = two_way[self.splits["kind"][self.nodes["first_split"][two_way]] == CUT]
        asked = self.nodes["first_split"][cuts]
        for field in ("limit", "column"):
            steps[field][cuts] = self.splits[field][asked]
        steps["child"][cuts] = self.nodes["first_child"][cuts]
        return steps

    @property
    def counts(self) -> np.ndarray:
        """For each node its real training rows by class, whatever they weigh. Regression has one column."""
        if self.row_counts is not None:
            return self.row_counts
        return self.statistics[:, WEIGHT, None] if self.schema.regression else self.statistics

    @cached_property
    def rows(self) -> np.ndarray:
        return self.counts.sum(axis=1)

    @cached_property
    def sizes(self) -> np.ndarray:
        """How large each node is drawn: its rows, or their weight in rows of average weight."""
        if self.row_counts is None:
            return self.rows
        weight = self.statistics[:, WEIGHT] if self.schema.regression else self.statistics.sum(axis=1)
        return weight * (self.rows[0] / weight[0])

    @property
    def leaf_sums(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each leaf's effective rows, counts and statistics when every row is whole and in one leaf.

        Where that was not saved, the tree's own stand in. They do not say how uneven any weights were.
        """
        if self.whole_rows is None:
            return self.rows * (1.0 if self.schema.weight is None else np.nan), self.counts, self.statistics
        return self.sums_in(self.whole_rows)

    def sums_in(self, lines: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        effective, counts, statistics = np.split(lines, [1, 1 + self.counts.shape[1]], axis=1)
        return effective[:, 0], counts, statistics

    def outcome_index(self, chosen: str | None, *, always: bool = False) -> int | None:
        """The class whose rate matters: the chosen one, or the usual one if there are two, or `always`."""
        labels = self.schema.class_labels
        if chosen in labels:
            return labels.index(chosen)
        real = real_classes(labels, self.counts[0]) if labels else []
        return (
            usual_outcome(labels, self.statistics[0], real)
            if real and (always or len(labels) == 2 or len(real) == 2)
            else None
        )

    def class_shares(self, node: int) -> np.ndarray:
        """How a node's rows divide among the classes, by their own weights. Class weights play no part."""
        return self.statistics[node] / (self.statistics[node].sum() or 1.0)

    @cached_property
    def unit_class_weight(self) -> np.ndarray:
        """The class weights, scaled so that the table, with any row weights, weighs as much as its rows."""
        if self.schema.regression:
            return self.class_weight
        return scaled_class_weight(self.class_weight, self.statistics[0], self.rows[0])

    @cached_property
    def class_weights(self) -> np.ndarray:
        """The weight of each class at each node."""
        return self.statistics * self.unit_class_weight

    @cached_property
    def weight(self) -> np.ndarray:
        return self.statistics[:, WEIGHT] if self.schema.regression else self.class_weights.sum(axis=1)

    @cached_property
    def branch_share(self) -> np.ndarray:
        """Each node's share of its parent's weight, which is its share of a row that the parent divides."""
        return np.concatenate([[1.0], self.weight[1:] / self.weight[self.nodes["parent"][1:]]])

    @cached_property
    def answers(self) -> np.ndarray:
        """A line for each node: its class probabilities, or its mean."""
        if self.schema.regression:
            return self.statistics[self.speakers, MEAN, None]
        return self.class_weights[self.speakers] / self.weight[self.speakers, None]

    @cached_property
    def speakers(self) -> np.ndarray:
        """The node whose rows speak for each: an empty one gives its parent's answer."""
        speaker = np.arange(len(self))
        while (empty := self.weight[speaker] == 0).any():
            speaker[empty] = self.nodes["parent"][speaker[empty]]
        return speaker

    @cached_property
    def largest_child(self) -> np.ndarray:
        """By node. A row counts there if the node's own rule would not take it to one leaf that has rows."""
        by_weight = np.lexsort((-self.weight, self.nodes["parent"]))  # siblings stay together
        return np.where(self.is_leaf, -1, by_weight[self.nodes["first_child"] * ~self.is_leaf]).astype(
            np.int32
        )

    @cached_property
    def places_every_row(self) -> bool:
        """Whether any row's answer is that of one leaf that has rows."""
        return bool((self.nodes["blanks"][~self.is_leaf] >= 0).all() and self.weight.all())

    @cached_property
    def labels(self) -> np.ndarray:
        """The index of the class that each node answers."""
        return self.likeliest(self.answers)

    def likeliest(self, probabilities: np.ndarray) -> np.ndarray:
        labels = np.empty(len(probabilities), np.intp)
        likeliest_of_each(np.ascontiguousarray(probabilities, np.float64), self.tie, labels)
        return labels

    @cached_property
    def impurity(self) -> np.ndarray:
        """Per unit of each node's weight: bits, Gini or mean squared error. An empty node has none."""
        if self.criterion == "squared_error":
            return self.statistics[:, SQUARED_ERROR] / np.where(self.weight > 0, self.weight, 1)
        values = np.empty(len(self))
        impurities(self.class_weights, self.criterion == "gini", values)
        return values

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

    @cached_property
    def first_rules(self) -> np.ndarray:
        """For each node, the number of the first leaf at or under it, from left to right and from 1."""
        leaves, first = self.total_at_leaves(1.0).astype(np.int64), np.ones(len(self), np.int64)
        before = np.cumsum(leaves) - leaves
        for level in self.levels[1:]:
            parents = self.nodes["parent"][level]
            first[level] = first[parents] + before[level] - before[self.nodes["first_child"][parents]]
        return first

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
        nodes["n_children"][which] = nodes["n_splits"][which] = 0
        nodes["stop"][which] = stop
        return replace(self, nodes=nodes).renumbered()

    def renumbered(self) -> "Tree":
        """Return the nodes that the root still reaches, level by level."""
        ordered, source = np.empty_like(self.nodes), np.empty(len(self), np.int32)
        source = source[: renumber(self.nodes, ordered, source)]
        return replace(
            self,
            nodes=first_records(ordered, len(source)),
            statistics=self.statistics.take(source, 0),
            row_counts=None if self.row_counts is None else self.row_counts.take(source, 0),
            whole_rows=None,
            unseen_rows=None,
        )


def first_records(records: np.ndarray, count: int) -> np.ndarray:
    """A copy. `take` moves whole records, where `copy` and indexing go field by field."""
    return records.take(np.arange(count))


def scaled_class_weight(class_weight: np.ndarray, by_class: np.ndarray, rows: float) -> np.ndarray:
    if (class_weight == class_weight[0]).all():
        return np.full(len(class_weight), rows / by_class.sum())
    return class_weight * (rows / (class_weight * by_class).sum())
