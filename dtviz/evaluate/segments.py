"""A tree's leaves as segments: how often the outcome that matters happens in each, and how surely."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from statistics import NormalDist

import numpy as np

from dtviz.data.dataset import Dataset
from dtviz.data.weights import quantiles
from dtviz.project import Project
from dtviz.tree.layout import MEAN, SQUARED_ERROR, WEIGHT
from dtviz.tree.routing import single_leaves
from dtviz.tree.tree import Tree

Z = NormalDist().inv_cdf(0.975)
FEWEST_TO_TELL = 10  # unseen rows in a segment, by their effective number


@dataclass(frozen=True, eq=False)
class Tally:
    """Some rows, by segment. A figure is NaN where the rows do not give it."""

    rows: np.ndarray
    hits: np.ndarray | None  # None for regression
    weight: np.ndarray
    total: np.ndarray  # the weight of the hits, or the weighted sum of the target
    effective_rows: np.ndarray  # (Σw)² / Σw²
    squared_error: np.ndarray | None = None
    quartiles: np.ndarray | None = None  # three for each segment
    forced: int = 0  # rows that reached no single leaf, and so followed the heaviest branch
    weighted: bool = False

    def taken(self, order: np.ndarray) -> "Tally":
        lines = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(
            self, **{name: line[order] for name, line in lines.items() if isinstance(line, np.ndarray)}
        )

    @cached_property
    def value(self) -> np.ndarray:
        """The rate, or the mean."""
        return _ratio(self.total, self.weight)

    @property
    def overall(self) -> float:
        return float(_ratio(self.total.sum(), self.weight.sum()))

    @property
    def too_few(self) -> np.ndarray:
        return self.effective_rows < FEWEST_TO_TELL - 1e-9

    @property
    def lift(self) -> np.ndarray:
        return _ratio(self.value, self.overall)

    @cached_property
    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        """95%: Wilson's for a rate, Student's for a mean."""
        rows, value = self.effective_rows, self.value
        if self.squared_error is not None:
            from scipy.special import stdtrit  # slow to import

            freedom = np.where(rows > 1 + 1e-9, rows - 1, np.nan)
            reach = stdtrit(freedom, 0.975) * np.sqrt(_ratio(self.squared_error, self.weight) / freedom)
            return value - reach, value + reach
        pull = _ratio(Z**2, rows)
        middle = (value + pull / 2) / (1 + pull)
        reach = np.sqrt(pull * value * (1 - value) + pull**2 / 4) / (1 + pull)
        return np.clip(middle - reach, 0.0, value), np.clip(middle + reach, value, 1.0)

    @property
    def cumulative_value(self) -> np.ndarray:
        """The rate or mean of each segment together with those before it."""
        return _ratio(np.cumsum(self.total), np.cumsum(self.weight))

    @property
    def auc(self) -> float | None:
        """How often a row with the outcome is in an earlier segment than one without; a tie counts half."""
        others = self.weight - self.total
        pairs = self.total.sum() * others.sum()
        return float(others @ (np.cumsum(self.total) - self.total / 2) / pairs) if pairs else None

    @property
    def cumulative_rows(self) -> np.ndarray:
        return _shares_so_far(self.weight)

    @property
    def cumulative_total(self) -> np.ndarray:
        return _shares_so_far(self.total)


@dataclass(frozen=True, eq=False)
class Segments:
    """The leaves that have training rows, from the highest training rate or mean to the lowest."""

    tree: Tree
    outcome: int | None  # the class's index; None for regression
    leaves: np.ndarray
    training: Tally
    unseen: Tally | None

    @classmethod
    def of(
        cls, tree: Tree, outcome: int | None, training: Dataset | None, unseen: Dataset | None
    ) -> "Segments":
        """Without `training`, the leaves' own counts stand in. Rows are in the tree's codes."""
        leaves = np.flatnonzero(tree.is_leaf & (tree.weight > 0))
        recorded = own = _recorded(tree, leaves, outcome)
        if training is not None:
            own = tally(tree, leaves, outcome, training, training=True)
        # Where blanks were divided, a leaf can be left without a whole row.
        order = np.lexsort((tree.first_rules[leaves], -np.where(own.weight > 0, own.value, recorded.value)))
        others = None if unseen is None else tally(tree, leaves[order], outcome, unseen)
        return cls(tree, outcome, leaves[order], own.taken(order), others)

    def __len__(self) -> int:
        return len(self.leaves)

    @property
    def judged(self) -> Tally:
        """The rows that say what the tree is good for: unseen ones, if any have the outcome."""
        unseen = self.unseen
        return unseen if unseen is not None and (unseen.hits is None or unseen.total.any()) else self.training

    @property
    def too_few(self) -> np.ndarray:
        """Whether too few unseen rows reach a segment to tell."""
        return np.zeros(len(self), bool) if self.unseen is None else self.unseen.too_few

    @property
    def crossed(self) -> np.ndarray:
        """Whether a segment is on one side of everyone in training, and on the other on unseen rows."""
        sides = [np.sign(rows.value - rows.overall) for rows in (self.training, self.unseen or self.training)]
        return (sides[0] * sides[1] < 0) & ~self.too_few

    @property
    def has_doubts(self) -> bool:
        return bool((self.too_few | self.crossed).any())

    def within(self, budget: float) -> int:
        """How many of the top segments come nearest to a share of the rows; at least one, and never all."""
        shares = self.judged.cumulative_rows[: max(len(self) - 1, 1)]
        return int(np.where(shares > 0, np.abs(shares - budget), np.inf).argmin()) + 1


def segments(project: Project, outcome: int | None = None) -> Segments:
    """With over two classes and none chosen, the outcome is the rarest."""
    tree = project.tree
    if outcome is None and not tree.schema.regression:
        chosen = tree.outcome_index(project.outcome)
        outcome = tree.rarest_class if chosen is None else chosen
    return project.cache.result(Segments.of, tree, outcome, learnt_from(project), project.test_rows)


def learnt_from(project: Project) -> Dataset | None:
    """The rows that the tree grew on, in its codes."""
    return project.fit.training.dataset if project.has_working else None


def tally(
    tree: Tree,
    leaves: np.ndarray,
    outcome: int | None,
    given: Dataset,
    *,
    training: bool = False,
) -> Tally:
    """Count some rows by leaf. With `training`, they go the way they went as the tree grew."""
    (ends, forced), target, nodes = (
        single_leaves(tree, given.values, training=training),
        given.target,
        len(tree),
    )

    def summed(amounts: np.ndarray | None) -> np.ndarray:
        return np.bincount(ends, amounts, nodes)[leaves]

    own, weights = given.each_weight, given.weights
    rows, weight = summed(None), summed(own)
    effective = np.nan_to_num(_ratio(weight**2, summed(own**2)))
    if outcome is not None:
        is_hit = target == outcome
        return Tally(
            rows,
            summed(is_hit).astype(int),
            weight,
            summed(own * is_hit),
            effective,
            forced=forced,
            weighted=weights is not None,
        )
    total, means = summed(own * target), np.zeros(nodes)
    means[leaves] = _ratio(total, weight)
    squares = summed(own * (target - means[ends]) ** 2)
    return Tally(
        rows,
        None,
        weight,
        total,
        effective,
        squares,
        _quartiles(leaves, target, ends, weights),
        forced,
        weights is not None,
    )


def _quartiles(
    leaves: np.ndarray, target: np.ndarray, ends: np.ndarray, weights: np.ndarray | None
) -> np.ndarray:
    order, found = np.argsort(ends, kind="stable"), np.full((len(leaves), 3), np.nan)
    starts, stops = (np.searchsorted(ends[order], leaves, side) for side in ("left", "right"))
    for line, start, stop in zip(found, starts, stops, strict=True):
        own = order[start:stop]
        if len(own) and (weights is None or weights[own].any()):
            line[:] = quantiles(target[own], (0.25, 0.5, 0.75), None if weights is None else weights[own])
    return found


def _recorded(tree: Tree, leaves: np.ndarray, outcome: int | None) -> Tally:
    """A tree does not record how uneven its rows' weights were, so a weighted one has no intervals."""
    statistics, rows = tree.statistics[leaves], tree.rows[leaves]
    effective = rows if tree.schema.weight is None else np.full(len(rows), np.nan)
    if outcome is not None:
        return Tally(
            rows, tree.counts[leaves, outcome], statistics.sum(axis=1), statistics[:, outcome], effective
        )
    weight = statistics[:, WEIGHT]
    return Tally(rows, None, weight, weight * statistics[:, MEAN], effective, statistics[:, SQUARED_ERROR])


def _ratio(above: np.ndarray | float, below: np.ndarray | float) -> np.ndarray:
    return np.divide(above, np.where(np.asarray(below) != 0, below, np.nan))


def _shares_so_far(amounts: np.ndarray) -> np.ndarray:
    sums = np.cumsum(amounts)
    return _ratio(sums, sums[-1])
