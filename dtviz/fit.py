"""Grow, then prune; with the inner cross-validation that chooses CCP's alpha."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from dtviz.compiled import CELLS_WORTH_THREADS
from dtviz.data.binning import Ranges
from dtviz.data.dataset import Dataset
from dtviz.data.folds import Fold, folds, hold_out, run_folds
from dtviz.errors import DtvizError
from dtviz.grow.blanks import with_blank_rules, with_surrogates_of
from dtviz.grow.grower import grow
from dtviz.grow.recipe import Edit, Recipe
from dtviz.grow.setup import prepare, rows_that_count
from dtviz.prune.ccp import CcpSequence
from dtviz.prune.decisions import Pruned, apply
from dtviz.prune.ebp import prune_error_based
from dtviz.prune.mep import judge_minimum_error
from dtviz.prune.methods import CCP, MEP, PEP, REGRESSION_METHODS, REP, Cost, Pruning
from dtviz.prune.pep import judge_pessimistic
from dtviz.prune.ranking import Ranking, RankScores, scores_by_size
from dtviz.prune.rep import judge_reduced_error
from dtviz.prune.size import within_leaves
from dtviz.tree.routing import can_answer
from dtviz.tree.short_forms import with_short_forms
from dtviz.tree.split import Groups
from dtviz.tree.tree import Tree

ROWS_FOR_FEWER_FOLDS = 20_000  # ten folds below it; five are as steady above it, at half the cost
# For rates: the smallest leaves tried, as shares of the rows, and the fewest rows that can be believed.
LEAF_SHARES, BELIEVABLE_ROWS = (0.01, 0.02, 0.04), 20
RANKING_FOLDS, ROWS_FOR_NO_REPEATS, ROWS_FOR_ONE_FOLD, MOST_ROWS_IN_FOLD = 5, 2_000, 50_000, 150_000


@dataclass(frozen=True, eq=False)
class Validation:
    """The cross-validated error of each step of a CCP sequence: weighted error rate, or mean square."""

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

    If all the rows that it will be `asked` about are given, and none needs a surrogate, it may be an outline.
    A `ranking` sets the smallest leaf, and chooses alpha in place of the cross-validation by errors.
    A tree that will be `read_out` gets short forms of its long thresholds, at a sort of their columns.
    A fold takes the `ranges` that the edits were made on: see `edited_ranges`.
    """

    def __init__(
        self,
        dataset: Dataset,
        recipe: Recipe,
        edits: tuple[Edit, ...] = (),
        seed: int = 0,
        kept_for_pruning: float = 0.0,
        asked: Sequence[Dataset] | None = None,
        ranking: Ranking | None = None,
        read_out: bool = False,
        ranges: Ranges | None = None,
    ) -> None:
        self.ranking = ranking
        if ranking is not None:
            recipe = replace(recipe, min_samples_leaf=ranking.min_samples_leaf)
        self.recipe, self.edits, self.seed = recipe, edits, seed
        self.dataset, self.pruning_rows = dataset, None
        if kept_for_pruning:
            growing, pruning = hold_out(dataset, kept_for_pruning, seed)
            self.dataset, self.pruning_rows = dataset.take(growing), dataset.take(pruning)
        self.training = prepare(self.dataset, recipe, edited=bool(edits), ranges=ranges)
        others = [*(asked or ()), *filter(None, [self.pruning_rows])]
        self.grown = grow(
            self.training, edits, outline=asked is not None and not any(o.has_blanks for o in others)
        )
        self._whole: Tree | None = None
        if self.grown.is_outline and not all(
            can_answer(self.grown, o.recoded(self.grown.schema).values) for o in others
        ):
            self.grown = self.completed(self.grown)
        if read_out:
            self.grown = with_short_forms(self.grown, self.dataset.values)
        self._sequences: dict[Cost, CcpSequence] = {}
        self._validations: dict[Cost, Validation] = {}

    @property
    def edited_ranges(self) -> Ranges:
        """An edit groups ranges by their codes, which would mean other values if a fold drew its own."""
        columns = self.training.dataset.schema.columns
        grouped = {edit.split.column for edit in self.edits if isinstance(edit.split, Groups)}
        return {place: edges for place in grouped if (edges := columns[place].edges) is not None}

    def completed(self, tree: Tree) -> Tree:
        """Return the grown tree, or one pruned from it, with its surrogates."""
        if not tree.is_outline:
            return tree
        if self._whole is None:
            self._whole = grow(self.training, self.edits)
        return with_surrogates_of(self._whole, tree, self.recipe.learner)

    @property
    def class_costs(self) -> np.ndarray:
        """The class weights, scaled so that an average training row costs 1."""
        return self.grown.unit_class_weight * self.training.dataset.each_weight.mean()

    def sequence(self, cost: Cost) -> CcpSequence:
        if cost not in self._sequences:
            self._sequences[cost] = CcpSequence(self.grown, cost)
        return self._sequences[cost]

    def validation(self, cost: Cost) -> Validation:
        if cost not in self._validations:
            self._validations[cost] = self._validate(cost)
        return self._validations[cost]

    def is_validated(self, cost: Cost) -> bool:
        return cost in self._validations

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
        if grown.has_groups:  # a raised split meets categories that it never saw
            grown = self.completed(grown)
        pruned = prune_error_based(grown, self.training.dataset, method)
        return replace(
            pruned, tree=with_blank_rules(pruned.tree, self.recipe.learner, outline=grown.is_outline)
        )

    def _validate(self, cost: Cost) -> Validation:
        alphas = self.sequence(cost).alphas
        dataset = _rows_for_folds(self.dataset, self.recipe)
        # A step stands for a range of alphas, and is tried at the range's geometric middle.
        tried = np.append(np.sqrt(alphas[:-1]) * np.sqrt(alphas[1:]), np.inf)
        parts = folds(dataset, 10 if len(dataset) < ROWS_FOR_FEWER_FOLDS else 5, self.seed)
        # The standard error needs errors to the fourth power, so they are measured in a unit near their size.
        unit = 2.0 ** np.frexp(np.ptp(dataset.target))[1] if dataset.schema.regression else 1.0
        work = partial(
            _fold_losses,
            dataset,
            self.recipe,
            self.edits,
            self.edited_ranges,
            cost,
            tried,
            self.class_costs,
            unit,
        )
        results = run_folds(work, parts, "alpha", heavy=dataset.values.size >= CELLS_WORTH_THREADS / 4)
        losses, squares = sum(results, np.zeros((len(alphas), 2))).T
        rows = len(dataset)
        spread = np.sqrt(np.maximum(squares - losses**2 / rows, 0.0))
        return Validation(losses / rows * unit**2, spread / rows * unit**2, len(parts))


def kept_for_pruning(method: Pruning | None) -> float:
    return float(method.fraction) if isinstance(method, REP) else 0.0


def fit_tree(
    dataset: Dataset,
    recipe: Recipe,
    method: Pruning | None,
    edits: tuple[Edit, ...] = (),
    seed: int = 0,
    asked: Sequence[Dataset] | None = None,
    max_leaves: int | None = None,
    ranges: Ranges | None = None,
) -> Tree:
    ranking = best_ranking(rankings(dataset, recipe, seed))
    fit = Fit(dataset, recipe, edits, seed, kept_for_pruning(method), asked, ranking, ranges=ranges)
    return within_leaves(fit.grown if method is None else fit.prune(method).tree, max_leaves)


def rankings(dataset: Dataset, recipe: Recipe, seed: int) -> list[Ranking]:
    """Score each smallest leaf across folds, if the goal is rates. The user's own is the only one tried."""
    if not recipe.is_sized_by_ranking:
        return []
    dataset = _rows_for_folds(dataset, recipe)
    rows = len(dataset)
    fewest = min(BELIEVABLE_ROWS, max(rows // 8, 5))
    tried = sorted({recipe.min_samples_leaf or max(round(share * rows), fewest) for share in LEAF_SHARES})
    if rows >= ROWS_FOR_ONE_FOLD:
        parts = [hold_out(dataset, max(1 / RANKING_FOLDS, 1 - MOST_ROWS_IN_FOLD / rows), seed)]
    else:
        seeds = [(seed + repeat) % 2**32 for repeat in range(1 + (rows < ROWS_FOR_NO_REPEATS))]
        parts = [part for own in seeds for part in folds(dataset, RANKING_FOLDS, own)]
    work = partial(_fold_scores, dataset, recipe, tried)
    results = run_folds(work, parts, "alpha", heavy=dataset.values.size >= CELLS_WORTH_THREADS / 4)
    return [
        Ranking.of(leaf, [fold[place] for fold in results], dataset.effective_rows)
        for place, leaf in enumerate(tried)
    ]


def _rows_for_folds(dataset: Dataset, recipe: Recipe) -> Dataset:
    dataset = rows_that_count(dataset, recipe, recipe.weights_for(dataset))
    return dataset.without_weightless().with_unit_weights()


def best_ranking(tried: list[Ranking]) -> Ranking | None:
    """The largest leaves win a tie."""
    return max(reversed(tried), key=lambda ranking: ranking.best_merit, default=None)


def _fold_scores(dataset: Dataset, recipe: Recipe, tried: list[int], fold: Fold) -> list[RankScores]:
    training, test = dataset.take(fold[0]), dataset.take(fold[1])
    scaled = (max(round(leaf * len(training) / len(dataset)), 1) for leaf in tried)
    fits = (Fit(training, replace(recipe, min_samples_leaf=leaf), asked=[test]) for leaf in scaled)
    return [scores_by_size(fit.sequence("impurity"), test.recoded(fit.grown.schema)) for fit in fits]


def _fold_losses(
    dataset: Dataset,
    recipe: Recipe,
    edits: tuple[Edit, ...],
    ranges: Ranges,
    cost: Cost,
    alphas: np.ndarray,
    class_weight: np.ndarray,
    unit: float,
    fold: Fold,
) -> np.ndarray:
    test = dataset.take(fold[1])
    tree = Fit(dataset.take(fold[0]), recipe, edits, asked=[test], ranges=ranges).grown
    if tree.schema.regression:
        tree = replace(tree, statistics=tree.statistics / [1, unit, unit] / [1, 1, unit])
        test, alphas = replace(test, target=test.target / unit), alphas / unit / unit
    return CcpSequence(tree, cost).losses(test.recoded(tree.schema), alphas, class_weight)
