"""Grow, then prune; with the cross-validation that chooses a size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from dtviz.data.binning import Ranges
from dtviz.data.dataset import Dataset
from dtviz.data.folds import Fold, cross_validate, folds, hold_out, later_and_other
from dtviz.errors import DtvizError
from dtviz.grow.blanks import with_blank_rules
from dtviz.grow.grower import grow
from dtviz.grow.recipe import Edit, Recipe
from dtviz.grow.setup import Training, prepare, rows_that_count, typed_ranges
from dtviz.prune.ccp import CcpSequence
from dtviz.prune.decisions import Pruned, apply
from dtviz.prune.ebp import prune_error_based
from dtviz.prune.mep import judge_minimum_error
from dtviz.prune.methods import CCP, MEP, PEP, REGRESSION_METHODS, REP, Cost, Pruning
from dtviz.prune.pep import judge_pessimistic
from dtviz.prune.ranking import Ranking, RankScores, scores_by_size
from dtviz.prune.rep import judge_reduced_error
from dtviz.prune.size import Leaves, Size, pruning_of, within_leaves
from dtviz.tree.routing import decide
from dtviz.tree.short_forms import with_short_forms
from dtviz.tree.split import Groups
from dtviz.tree.tree import Tree

ROWS_FOR_FEWER_FOLDS = 20_000  # ten folds below it; five are as steady above it, at half the cost
# For rates: the smallest leaves tried, as shares of the rows, and the fewest rows that can be believed.
LEAF_SHARES, BELIEVABLE_ROWS = (0.01, 0.02, 0.04), 20
RANKING_FOLDS, ROWS_FOR_NO_REPEATS, ROWS_FOR_ONE_FOLD, MOST_ROWS_IN_FOLD = 5, 2_000, 50_000, 150_000


@dataclass(frozen=True, eq=False)
class Validation:
    """The cross-validated errors of several prunings of one tree: weighted error rates, or mean squares."""

    error: np.ndarray
    standard_error: np.ndarray
    folds: int

    @property
    def lowest(self) -> int:
        """The step with the lowest error; the simplest on a tie."""
        return int(np.flatnonzero(self.error <= self.error.min() * (1 + 1e-9))[-1])

    @property
    def simplest(self) -> int:
        """The last step within one standard error of the lowest."""
        bar = self.error[self.lowest] + self.standard_error[self.lowest]
        return int(np.flatnonzero(self.error <= bar * (1 + 1e-9))[-1])


class Fit:
    """A tree grown on some rows, which can then be pruned in several ways without growing it again.

    A `ranking` that was worked out beforehand sets the smallest leaf.
    A fold takes the `ranges` that the edits were made on: see `edited_ranges`.
    """

    def __init__(
        self,
        dataset: Dataset,
        recipe: Recipe,
        edits: tuple[Edit, ...] = (),
        seed: int = 0,
        kept_for_pruning: float = 0.0,
        ranking: Ranking | None = None,
        ranges: Ranges | None = None,
    ) -> None:
        self._ranking = ranking
        if ranking is not None:
            recipe = replace(recipe, min_samples_leaf=ranking.min_samples_leaf)
        self.recipe, self.edits, self.seed = recipe, edits, seed
        self.dataset, self.pruning_rows = dataset, None
        if kept_for_pruning:
            growing, pruning = hold_out(dataset, kept_for_pruning, seed)
            self.dataset, self.pruning_rows = dataset.take(growing), dataset.take(pruning)
        self.training = prepare(
            self.dataset, recipe, edited=bool(edits), ranges={**(ranges or {}), **typed_ranges(edits)}
        )
        self.grown = _grown(self.training, self.dataset, edits)
        self._sequences: dict[Cost, CcpSequence] = {}
        self._validations: dict[Cost, Validation] = {}

    @property
    def edited_ranges(self) -> Ranges:
        """An edit groups ranges by their codes, which would mean other values if a fold drew its own."""
        columns = self.training.dataset.schema.columns
        grouped = {edit.split.column for edit in self.edits if isinstance(edit.split, Groups)}
        return {place: edges for place in grouped if (edges := columns[place].edges) is not None}

    @property
    def ranking(self) -> Ranking | None:
        """How well each size ranks unseen rows, if that is what the tree is for."""
        if self._ranking is None and self.recipe.for_rates:
            self._ranking = best_ranking(rankings(self.dataset, self.recipe, self.seed))
        return self._ranking

    @property
    def class_costs(self) -> np.ndarray:
        """The class weights, scaled so that an average training row costs 1."""
        return self.grown.unit_class_weight * self.training.dataset.each_weight.mean()

    def sequence(self, cost: Cost) -> CcpSequence:
        if cost not in self._sequences:
            self._sequences[cost] = CcpSequence(self.grown, cost)
        return self._sequences[cost]

    def validation(self, cost: Cost) -> Validation:
        """Of each step of the CCP sequence."""
        if cost not in self._validations:
            alphas = self.sequence(cost).alphas
            # A step stands for a range of alphas, and is tried at the range's geometric middle.
            tried = np.append(np.sqrt(alphas[:-1]) * np.sqrt(alphas[1:]), np.inf)
            self._validations[cost] = self.validate(self._folds, cost, tried)
        return self._validations[cost]

    def is_validated(self, cost: Cost) -> bool:
        return cost in self._validations or self._ranking is not None

    def best_alpha(self, cost: Cost) -> float:
        sequence = self.sequence(cost)
        step = self.validation(cost).simplest if self.ranking is None else self.ranking.best_step(sequence)
        return float(sequence.alphas[step])

    def prune(self, method: Pruning) -> Pruned:
        grown = self.grown
        if grown.schema.regression and method.name not in REGRESSION_METHODS:
            raise DtvizError("pruner_needs_classes", method=method.name.upper())
        if isinstance(method, CCP):
            return self.sequence(method.cost).prune(
                self.best_alpha(method.cost) if method.alpha is None else float(method.alpha)
            )
        if isinstance(method, REP):
            assert self.pruning_rows is not None
            return apply(grown, judge_reduced_error(grown, self.pruning_rows.recoded(grown.schema)))
        if isinstance(method, PEP):
            return apply(grown, judge_pessimistic(grown))
        if isinstance(method, MEP):
            return apply(grown, judge_minimum_error(grown, method.m))
        pruned = prune_error_based(grown, self.training.dataset, method)
        return replace(pruned, tree=with_blank_rules(pruned.tree, self.recipe.learner))

    def tree_by(self, method: Pruning) -> Tree:
        if kept_for_pruning(method) and self.pruning_rows is None:  # it has to grow on fewer rows
            return fit_tree(self.dataset, self.recipe, method, self.edits, self.seed)
        return self.prune(method).tree

    def validate(
        self,
        divide: Callable[[Dataset], list[Fold]],
        cost: Cost,
        alphas: np.ndarray,
        others: Sequence[Pruning] = (),
        stage: str = "alpha",
    ) -> Validation:
        """Cross-validate CCP at each of some ascending alphas, and then some other pruners."""
        dataset = _rows_for_folds(self.dataset, self.recipe)
        parts = divide(dataset)
        # The standard error needs errors to the fourth power, so they are measured in a unit near their size.
        unit = 2.0 ** np.frexp(np.ptp(dataset.target))[1] if dataset.schema.regression else 1.0
        grower = partial(Fit, recipe=self.recipe, edits=self.edits, seed=self.seed, ranges=self.edited_ranges)
        score = partial(_losses, grower, cost, alphas, others, self.class_costs, unit)
        totals = sum(cross_validate(score, dataset, parts, stage), np.zeros((len(alphas) + len(others), 2)))
        scored = sum(dataset.each_weight[test].sum() for _, test in parts) or 1.0
        errors, squares = totals.T / scored
        # Repeats score the same rows again, so they do not shrink the standard error.
        spread = np.sqrt(np.maximum(squares - errors**2, 0.0) / min(scored, len(dataset)))
        return Validation(errors * unit**2, spread * unit**2, len(parts))

    def _folds(self, rows: Dataset) -> list[Fold]:
        return folds(rows, 10 if len(rows) < ROWS_FOR_FEWER_FOLDS else 5, self.seed)


def kept_for_pruning(method: Pruning | None) -> float:
    return float(method.fraction) if isinstance(method, REP) else 0.0


def fit_tree(
    dataset: Dataset,
    recipe: Recipe,
    size: Size,
    edits: tuple[Edit, ...] = (),
    seed: int = 0,
    ranges: Ranges | None = None,
) -> Tree:
    method = pruning_of(size)
    ranking = best_ranking(rankings(dataset, recipe, seed)) if recipe.tunes_smallest_leaf else None
    fit = Fit(dataset, recipe, edits, seed, kept_for_pruning(method), ranking, ranges)
    tree = fit.grown if method is None else fit.prune(method).tree
    return within_leaves(tree, size) if isinstance(size, Leaves) else tree


def rankings(dataset: Dataset, recipe: Recipe, seed: int) -> list[Ranking]:
    """Score each smallest leaf across folds. One that the user or the learner sets is the only one tried."""
    dataset = _rows_for_folds(dataset, recipe)
    rows, tried = len(dataset), [recipe.least_leaf_rows]
    if recipe.tunes_smallest_leaf and recipe.min_samples_leaf is None:
        fewest = min(round(BELIEVABLE_ROWS * dataset.design_effect), max(rows // 8, 5))
        tried = sorted({max(round(share * rows), fewest) for share in LEAF_SHARES})
    if dataset.times is not None and dataset.groups is not None:
        parts = later_and_other(dataset, seed)
    elif rows >= ROWS_FOR_ONE_FOLD and dataset.times is None:
        parts = [hold_out(dataset, max(1 / RANKING_FOLDS, 1 - MOST_ROWS_IN_FOLD / rows), seed)]
    else:
        parts = folds(dataset, RANKING_FOLDS, seed, repeats=1 + (rows < ROWS_FOR_NO_REPEATS))
    results = cross_validate(partial(_rank_scores, recipe, tried, rows), dataset, parts, "alpha")
    return [Ranking.of(leaf, [fold[place] for fold in results], dataset) for place, leaf in enumerate(tried)]


def _rows_for_folds(dataset: Dataset, recipe: Recipe) -> Dataset:
    dataset = rows_that_count(dataset, recipe, recipe.weights_for(dataset))
    return dataset.without_weightless().with_unit_weights()


def best_ranking(tried: list[Ranking]) -> Ranking | None:
    """The largest leaves win a tie."""
    return max(reversed(tried), key=lambda ranking: ranking.best_merit, default=None)


def row_losses(answers: np.ndarray, rows: Dataset, class_weight: np.ndarray) -> np.ndarray:
    """Each row's squared error, or the weight of its class if it was answered wrongly."""
    if rows.schema.regression:
        return (answers - rows.target) ** 2
    weights = np.append(class_weight, 1.0)[rows.target.astype(np.intp)]  # an unknown class is -1
    return weights * (answers != rows.target)


def _rank_scores(
    recipe: Recipe, tried: list[int], rows: int, training: Dataset, test: Dataset
) -> list[RankScores]:
    scaled = (max(round(leaf * len(training) / rows), 1) for leaf in tried)
    prepared = prepare(training, recipe)
    test = test.recoded(prepared.dataset.schema)
    trees = (_grown(prepared.with_smallest_leaf(leaf), training) for leaf in scaled)
    return [scores_by_size(CcpSequence(tree, "impurity"), test) for tree in trees]


def _grown(training: Training, rows: Dataset, edits: tuple[Edit, ...] = ()) -> Tree:
    tree, is_round = grow(training, edits), training.learner.splitter.blank_is_answer
    return tree if is_round else with_short_forms(tree, rows.values)


def _losses(
    grower: Callable[[Dataset], Fit],
    cost: Cost,
    alphas: np.ndarray,
    others: Sequence[Pruning],
    class_weight: np.ndarray,
    unit: float,
    training: Dataset,
    test: Dataset,
) -> np.ndarray:
    """A line for each alpha, then for each other pruner: the summed loss, and its summed square."""
    fit = grower(training)
    tree, test = fit.grown, test.recoded(fit.grown.schema)
    losses = [
        row_losses(decide(fit.tree_by(method), test.values), test, class_weight) * test.each_weight / unit**2
        for method in others
    ]
    if tree.schema.regression:
        tree = replace(tree, statistics=tree.statistics / [1, unit, unit] / [1, 1, unit])
        test, alphas = replace(test, target=test.target / unit), alphas / unit / unit
    by_alpha = CcpSequence(tree, cost).losses(test, alphas, class_weight) if len(alphas) else np.empty((0, 2))
    return np.vstack([by_alpha, *([own.sum(), own @ own] for own in losses)])
