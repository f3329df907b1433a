"""The training rows as the story counts them: by node, and by the colour of their dots."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dtviz.data.dataset import Dataset
from dtviz.evaluate.segments import learnt_from
from dtviz.explain import words
from dtviz.i18n import Translator
from dtviz.i18n.numbers import row_count
from dtviz.project import Project
from dtviz.tree.layout import MEAN, WEIGHT
from dtviz.tree.routing import single_leaves
from dtviz.tree.tree import Tree

Nodes = Sequence[int]  # none of them under another


@dataclass(frozen=True, eq=False)
class Crowd:
    """Every row is whole and in one leaf, as on Segments. Without rows, the tree's own counts stand in.

    Under row weights `rows` are real ones, and all else is weighted, in rows of average weight.
    """

    tree: Tree
    outcome: int | None  # None for regression, and for many classes of which none was chosen
    rows: np.ndarray  # for each node
    counts: np.ndarray  # for each node, its rows by class; for regression, up to the overall mean and above
    totals: np.ndarray  # for each node, its rows with the outcome, or the sum of its target
    dataset: Dataset | None
    ends: np.ndarray  # the leaf of each row of `dataset`

    @classmethod
    def of(cls, project: Project) -> "Crowd":
        tree, dataset = project.tree, learnt_from(project)
        regression, ends = tree.schema.regression, np.empty(0, np.intp)
        outcome, (_, whole, statistics) = project.outcome_index, tree.leaf_sums
        rows = whole.sum(axis=1) * tree.is_leaf
        if dataset is not None:
            ends, target = single_leaves(tree, dataset.values, training=True)[0], dataset.target
            weights, rows = dataset.unit_weights, np.bincount(ends, minlength=len(tree)).astype(float)
            counts = np.zeros((len(tree), 2 if regression else tree.counts.shape[1]))
            colours = target > dataset.mean(target) if regression else target
            np.add.at(counts, (ends, colours.astype(np.intp)), weights)
            totals: np.ndarray = np.bincount(ends, weights * target, len(tree))
        elif regression:
            means, sizes = (
                statistics[:, MEAN],
                statistics[:, WEIGHT] * tree.is_leaf * (tree.rows[0] / tree.weight[0]),
            )
            counts, totals = (
                sizes[:, None] * np.eye(2)[(means > tree.answers[0, 0]).astype(np.intp)],
                sizes * means,
            )
        else:
            counts = statistics * tree.is_leaf[:, None] * (tree.rows[0] / tree.statistics[0].sum())
        if not regression:
            totals = counts[:, outcome or 0]
        rows, counts, totals = map(tree.total_below, (rows, counts, totals))
        return cls(tree, outcome, rows, counts, totals, dataset, ends)

    @property
    def kind(self) -> str:
        """What is told of a group: its `mean`, the `rate` of the outcome, or its `commonest` class."""
        return "mean" if self.tree.schema.regression else "commonest" if self.outcome is None else "rate"

    @cached_property
    def sizes(self) -> np.ndarray:
        return self.counts.sum(axis=1)

    @cached_property
    def last_rules(self) -> np.ndarray:
        """For each node, the number of the last leaf at or under it."""
        return self.tree.first_rules + self.tree.total_at_leaves(1.0).astype(np.int64) - 1

    def branches(self, node: int) -> list[int]:
        """The children that hold rows."""
        return [child for child in self.tree.children(node) if self.sizes[child] > 0]

    def size(self, nodes: Nodes) -> float:
        return float(self.sizes[list(nodes)].sum())

    def commonest(self, nodes: Nodes) -> int:
        return int(self.counts[list(nodes)].sum(axis=0).argmax())

    def total(self, nodes: Nodes) -> float:
        """The rows with the outcome or the commonest class, or the sum of the target."""
        amounts = self.counts[:, self.commonest(nodes)] if self.kind == "commonest" else self.totals
        return float(amounts[list(nodes)].sum())

    def value(self, nodes: Nodes) -> float:
        return self.total(nodes) / self.size(nodes)

    def unanswered(self, node: int) -> tuple[int, list[str]]:
        """How many of a node's rows are blank in a column asked here or on the way, and those columns."""
        if self.dataset is None:
            return 0, []
        tree, rules = self.tree, self.tree.first_rules[self.ends]
        own = np.flatnonzero((rules >= tree.first_rules[node]) & (rules <= self.last_rules[node]))
        asked = np.unique([tree.split(above).column for above in tree.lineage(node)])
        blank = np.isnan(self.dataset.values[np.ix_(asked, own)])
        return int(blank.any(axis=0).sum()), [tree.schema.names[one] for one in asked[blank.any(axis=1)]]

    def value_text(self, value: float) -> str:
        return words.amount_text(self.tree, value) if self.kind == "mean" else words.rate_text(value)

    def facts(self, nodes: Nodes, t: Translator) -> dict[str, str]:
        """What the story's texts may say of a group."""
        schema = self.tree.schema
        facts = {"rows": row_count(self.rows[list(nodes)].sum()), "value": self.value_text(self.value(nodes))}
        facts["target"] = t.name(schema.target)
        if schema.regression:
            return facts | words.outcome_facts(self.tree, None, t)
        label = self.commonest(nodes) if self.outcome is None else self.outcome
        facts |= {"label": words.class_name(self.tree, label, t), "hits": row_count(self.total(nodes))}
        return facts | words.outcome_facts(self.tree, label, t, is_outcome=label == self.outcome)
