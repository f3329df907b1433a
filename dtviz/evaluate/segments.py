"""A tree's leaves as segments: how often the outcome that matters happens in each, and how surely."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from statistics import NormalDist

import numpy as np

from dtviz.cache import cached
from dtviz.data.dataset import Dataset
from dtviz.data.weights import effective_by_part, quantiles
from dtviz.decision import Decision
from dtviz.project import Project
from dtviz.tree.layout import MEAN, SQUARED_ERROR, WEIGHT
from dtviz.tree.routing import single_leaves
from dtviz.tree.tree import Tree

FEWEST_TO_TELL, ENOUGH_TO_CHECK = 10, 30  # unseen rows, by their effective number
USUAL_BUDGET, LEAST_SHARE = 0.1, 0.05  # of the rows


@dataclass(frozen=True, eq=False)
class Tally:
    """Some rows, by segment. A figure is NaN where the rows do not give it."""

    rows: np.ndarray
    hits: np.ndarray | None  # None for regression
    weight: np.ndarray
    total: np.ndarray  # the weight of the hits, or the weighted sum of the target
    effective_rows: np.ndarray  # (Σw)² / Σw², and fewer where rows come in groups
    squared_error: np.ndarray | None = None
    quartiles: np.ndarray | None = None  # three for each segment
    forced: int = 0  # rows that reached no single leaf, and so followed the heaviest branch
    weighted: bool = False
    odds: float = 1.0  # what a true base rate has multiplied the outcome's weight by

    def taken(self, order: np.ndarray) -> "Tally":
        lines = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(
            self, **{name: line[order] for name, line in lines.items() if isinstance(line, np.ndarray)}
        )

    def corrected(self, odds: float) -> "Tally":
        weight = self.weight + self.total * (odds - 1)
        return replace(self, weight=weight, total=self.total * odds, odds=self.odds * odds)

    def merged(self, parts: np.ndarray, count: int) -> "Tally":
        """Several segments as one. Rows of one group in different segments are taken to be unrelated."""

        def summed(line: np.ndarray) -> np.ndarray:
            return np.bincount(parts, np.where(self.weight > 0, line, 0.0), count)

        weight, total, own = summed(self.weight), summed(self.total), self.corrected(1 / self.odds).weight
        effective = np.nan_to_num(_ratio(summed(own) ** 2, summed(_ratio(own**2, self.effective_rows))))
        whole = Tally(
            summed(self.rows), None, weight, total, effective, weighted=self.weighted, odds=self.odds
        )
        if self.squared_error is None:
            return replace(whole, hits=None if self.hits is None else summed(self.hits))
        between = self.weight * (self.value - whole.value[parts]) ** 2
        return replace(whole, squared_error=summed(self.squared_error + between))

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
        """A ratio says nothing of means on both sides of zero."""
        return _ratio(self.value, self.overall if not (self.value < 0).any() else 0.0)

    @cached_property
    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        return self.interval_at(0.05)

    def interval_at(self, chance: float) -> tuple[np.ndarray, np.ndarray]:
        """Wilson's for a rate, Student's for a mean. It misses the truth by this `chance`."""
        rows = self.effective_rows
        if self.squared_error is not None:
            from scipy.special import stdtrit  # slow to import

            freedom = np.where(rows > 1 + 1e-9, rows - 1, np.nan)
            reach = stdtrit(freedom, 1 - chance / 2) * np.sqrt(
                _ratio(self.squared_error, self.weight) / freedom
            )
            return self.value - reach, self.value + reach
        value, pull = at_odds(self.value, 1 / self.odds), _ratio(NormalDist().inv_cdf(chance / 2) ** 2, rows)
        middle = (value + pull / 2) / (1 + pull)
        reach = np.sqrt(pull * value * (1 - value) + pull**2 / 4) / (1 + pull)
        low, high = np.clip(middle - reach, 0.0, value), np.clip(middle + reach, value, 1.0)
        return at_odds(low, self.odds), at_odds(high, self.odds)

    @property
    def shares(self) -> np.ndarray:
        """Of all the rows."""
        return _ratio(self.weight, self.weight.sum())

    @property
    def cumulative_value(self) -> np.ndarray:
        """The rate or mean of each segment together with those before it."""
        return _ratio(np.cumsum(self.total), np.cumsum(self.weight))

    def auc(self, ranks: np.ndarray) -> float | None:
        """How often a row with the outcome has an earlier rank than one without; a tie counts half."""
        hits, others = (np.bincount(ranks, line) for line in (self.total, self.weight - self.total))
        pairs = hits.sum() * others.sum()
        return float(others @ (np.cumsum(hits) - hits / 2) / pairs) if pairs > 0 else None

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
    numbers: np.ndarray  # by node: the one number that a leaf has, on every page and in every export

    @classmethod
    def of(
        cls,
        tree: Tree,
        outcome: int | None,
        training: Dataset | None,
        unseen: Dataset | None,
        *,
        by_rank: bool = False,
    ) -> "Segments":
        """Rows are in the tree's codes. Without them, what the tree has recorded stands in.

        Leaves are numbered `by_rank`, or else from left to right.
        """
        leaves = np.flatnonzero(tree.is_leaf & (tree.weight > 0))
        own = (
            _recorded(tree.leaf_sums, leaves, outcome)
            if training is None
            else tally(tree, leaves, outcome, training, training=True)
        )
        # Where blanks were divided, a leaf can be left without a whole row.
        value = np.where(
            own.weight > 0,
            own.value,
            _recorded(replace(tree, whole_rows=None).leaf_sums, leaves, outcome).value,
        )
        order = np.lexsort((tree.first_rules[leaves], -value))
        leaves, others, numbers = leaves[order], None, tree.first_rules * tree.is_leaf
        if unseen is not None:
            others = tally(tree, leaves, outcome, unseen)
        elif tree.unseen_rows is not None:
            others = _recorded(tree.sums_in(tree.unseen_rows), leaves, outcome)
            others = replace(others, weighted=not np.allclose(others.rows, others.weight))
        if by_rank:
            numbers[np.append(leaves, np.flatnonzero(tree.is_leaf & (tree.weight == 0)))] = range(
                1, tree.n_leaves + 1
            )
        return cls(tree, outcome, leaves, own.taken(order), others, numbers)

    def at_base_rate(self, decision: Decision | None) -> "Segments":
        own, rate = self.training.overall, decision.base_rate if decision else None
        if rate is None or self.outcome is None or not 0 < own < 1:
            return self
        odds = rate / (1 - rate) * (1 - own) / own
        return replace(
            self, training=self.training.corrected(odds), unseen=self.unseen and self.unseen.corrected(odds)
        )

    def number(self, rank: int) -> int:
        return int(self.numbers[self.leaves[rank]])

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
        """Whether a segment is clearly on one side of everyone in training, and on the other when unseen."""
        (low, high), unseen = self.training.interval, self.unseen or self.training
        side = 1 * (low > self.training.overall) - (high < self.training.overall)
        return (side * (unseen.value - unseen.overall) < 0) & ~self.too_few

    @property
    def auc(self) -> float | None:
        """On the rows that judge the tree."""
        return None if self.outcome is None else self.judged.auc(self.ranks)

    @property
    def ranks(self) -> np.ndarray:
        """From 0. Segments of the same training rate are tied."""
        return np.cumsum(np.diff(np.nan_to_num(self.training.value), prepend=np.inf) < -1e-12) - 1

    @property
    def has_doubts(self) -> bool:
        return bool((self.too_few | self.crossed).any())

    @property
    def leading(self) -> int:
        """How many make the headline: about the usual budget, and if possible a twentieth of the rows.

        While too few unseen rows reach them for a fair check, others that are above everyone join.
        """
        shares = np.minimum(self.training.cumulative_rows, self.judged.cumulative_rows)
        fewest = min(int(np.count_nonzero(shares < LEAST_SHARE)) + 1, max(len(self) - 1, 1))
        if self.unseen is not None:
            short = np.cumsum(self.unseen.effective_rows) < ENOUGH_TO_CHECK
            above = np.count_nonzero(self.training.value[:-1] > self.training.overall)
            fewest = max(fewest, min(int(short.sum()) + 1, int(above)))
        return max(nearest(self.judged.cumulative_rows[: max(len(self) - 1, 1)], USUAL_BUDGET), fewest)


@cached
def segments(project: Project, outcome: int | None = None) -> Segments:
    """For another `outcome` than the project's, the leaves keep their numbers."""
    tree, rows = project.tree, (learnt_from(project), project.test_rows)
    if outcome not in (None, own := tree.outcome_index(project.outcome, always=True)):
        return replace(Segments.of(tree, outcome, *rows), numbers=segments(project).numbers)
    found = project.cache.result(Segments.of, tree, own, *rows, by_rank=project.recipe.for_rates)
    return found.at_base_rate(project.decision)


def nearest(shares_so_far: np.ndarray, budget: float) -> int:
    """How many segments come nearest to a share of the rows; at least one."""
    return int(np.where(shares_so_far > 0, np.abs(shares_so_far - budget), np.inf).argmin()) + 1


def at_odds(rates: np.ndarray, odds: float) -> np.ndarray:
    """The rates if each row with the outcome counted `odds` times."""
    return np.minimum(rates * odds / (1 + rates * (odds - 1)), 1.0)


def learnt_from(project: Project) -> Dataset | None:
    """The rows that the tree grew on, in its codes."""
    return project.fit.training.dataset if project.has_working else None


def tally(
    tree: Tree, leaves: np.ndarray, outcome: int | None, given: Dataset, *, training: bool = False
) -> Tally:
    """Count some rows by leaf. With `training`, they go the way they went as the tree grew."""
    given = given.without_weightless()
    ends, forced = single_leaves(tree, given.values, training=training)
    return replace(tally_by(ends, len(tree), outcome, given).taken(leaves), forced=forced)


def tally_by(parts: np.ndarray, count: int, outcome: int | None, given: Dataset) -> Tally:
    """Count rows by the part that each is in."""
    own, values = given.each_weight, given.target if outcome is None else 1.0 * (given.target == outcome)
    rows, weight, total = (np.bincount(parts, amounts, count) for amounts in (None, own, own * values))
    effective = effective_by_part(parts, count, values, own, given.clusters)
    counted = Tally(rows, None, weight, total, effective, weighted=given.weights is not None)
    if outcome is not None:
        return replace(counted, hits=np.bincount(parts, values, count).astype(int))
    squares = np.bincount(parts, own * (values - counted.value[parts]) ** 2, count)
    return replace(counted, squared_error=squares, quartiles=_quartiles(count, values, parts, given.weights))


def with_sums(project: Project) -> Tree:
    """The tree with what its segments need once the rows are gone."""
    tree, rows, unseen = project.tree, learnt_from(project), project.test_rows
    outcome = tree.outcome_index(project.outcome, always=True)
    if unseen is not None:
        tree = replace(tree, unseen_rows=_sums(tree, outcome, unseen, training=False))
    if rows is None:
        return tree
    whole = _sums(tree, outcome, rows, training=True)
    is_known = np.allclose(whole[tree.is_leaf], np.column_stack(tree.leaf_sums)[tree.is_leaf], 1e-9, 0)
    return tree if is_known else replace(tree, whole_rows=whole)


def _sums(tree: Tree, outcome: int | None, rows: Dataset, *, training: bool) -> np.ndarray:
    rows = rows.without_weightless()
    ends = single_leaves(tree, rows.values, training=training)[0]
    own, width = tally_by(ends, len(tree), outcome, rows), tree.counts.shape[1]
    if outcome is None:
        assert own.squared_error is not None
        return np.column_stack(
            [own.effective_rows, own.rows, own.weight, np.nan_to_num(own.value), own.squared_error]
        )
    # A class that the tree never saw counts as some other than the outcome.
    cells = ends * width + np.where(rows.target < 0, (outcome + 1) % width, rows.target).astype(np.intp)
    sums = (np.bincount(cells, w, len(tree) * width).reshape(-1, width) for w in (None, rows.weights))
    return np.column_stack([own.effective_rows, *sums])


def _quartiles(count: int, target: np.ndarray, ends: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    order, found = np.argsort(ends, kind="stable"), np.full((count, 3), np.nan)
    for line, own in zip(found, np.split(order, np.bincount(ends, minlength=count).cumsum()), strict=False):
        if len(own):
            line[:] = quantiles(target[own], (0.25, 0.5, 0.75), None if weights is None else weights[own])
    return found


def _recorded(sums: tuple[np.ndarray, ...], leaves: np.ndarray, outcome: int | None) -> Tally:
    effective, counts, statistics = (part[leaves] for part in sums)
    rows = counts.sum(axis=1)
    if outcome is not None:
        return Tally(rows, counts[:, outcome], statistics.sum(axis=1), statistics[:, outcome], effective)
    weight = statistics[:, WEIGHT]
    return Tally(rows, None, weight, weight * statistics[:, MEAN], effective, statistics[:, SQUARED_ERROR])


def _ratio(above: np.ndarray | float, below: np.ndarray | float) -> np.ndarray:
    return np.divide(above, np.where(np.asarray(below) != 0, below, np.nan))


def _shares_so_far(amounts: np.ndarray) -> np.ndarray:
    sums = np.cumsum(amounts)
    return _ratio(sums, sums[-1])
