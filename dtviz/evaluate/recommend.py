"""The search behind "Find me a good tree": the simplest tree that is about as good as the best."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from dtviz.data.dataset import Dataset
from dtviz.data.folds import Fold, folds, run_folds
from dtviz.errors import DtvizError
from dtviz.evaluate.effort import in_turn, is_heavy
from dtviz.evaluate.trials import row_losses
from dtviz.fit import Fit, fit_tree
from dtviz.grow.learners import CART, J48
from dtviz.grow.recipe import Recipe
from dtviz.i18n.numbers import rounded
from dtviz.project import GrownProject
from dtviz.prune.ccp import CcpSequence
from dtviz.prune.methods import CCP, EBP, REP, Cost, Pruning
from dtviz.tree.routing import decide
from dtviz.tree.tree import Tree

TRIED = (CART, J48)  # those that can do the task
CONFIDENCES = (0.25, 0.1, 0.03)
# "About as good": within half a standard error of the best, and never more than half a point behind.
# The usual whole standard error gives away points on a small table.
STANDARD_ERRORS, MOST_GIVEN_UP = 0.5, 0.005
ROWS_FOR_NO_REPEATS, ROWS_FOR_FIVE_FOLDS, ROWS_FOR_ONE_FOLD = 2_000, 20_000, 200_000


@dataclass(frozen=True)
class Option:
    """One tree that was tried. Its error is a rate weighted by class, or a mean squared error."""

    recipe: Recipe
    pruning: Pruning
    leaves: int  # when grown on all the training rows
    error: float
    standard_error: float


@dataclass(frozen=True)
class Recommendation:
    project: GrownProject
    chosen: Option
    best: Option  # the lowest error, whatever its size
    guessing: Option  # the single leaf
    options: tuple[Option, ...]
    rows: int  # the training rows, which alone decided

    @property
    def beats_guessing(self) -> bool:
        return self.guessing.error - self.chosen.error > 2 * self.chosen.standard_error


def recommend_project(project: GrownProject) -> Recommendation:
    """Choose the algorithm and the pruning. The table, roles, limits, class weights and test rows stay."""
    start = replace(
        project,
        recipe=replace(project.recipe.by(CART), goal="answers"),
        pruning=None,
        edits=(),
        max_leaves=None,
        held_alpha=None,
    )
    options = project.remember("recommendation", start.key, lambda: _search(start))
    best = min(options, key=lambda option: (option.error, option.leaves))
    guessing = next(o for o in options if isinstance(o.pruning, CCP) and o.leaves == 1)
    point = MOST_GIVEN_UP * (guessing.error if start.task == "regression" else 1.0)  # of R², or of accuracy
    bar = best.error * (1 + 1e-9) + min(STANDARD_ERRORS * best.standard_error, point)
    chosen = min((o for o in options if o.error <= bar), key=lambda option: (option.leaves, option.error))
    project = start.changed(recipe=chosen.recipe, pruning=chosen.pruning)
    return Recommendation(project, chosen, best, guessing, options, len(start.training_rows))


def recommend_for_rates(project: GrownProject) -> GrownProject:
    """CART, sized by how well it ranks: two-way splits find the most for each leaf."""
    return project.with_goal("rates", CART.algorithm).changed(edits=())


def _search(start: GrownProject) -> tuple[Option, ...]:
    parts = _parts(start.training_rows, start.recipe, start.seed)
    recipes = [start.recipe.by(learner) for learner in TRIED if start.task in learner.figures]
    found = in_turn(lambda recipe: _options(start.changed(recipe=recipe), parts), recipes, "recommend")
    return tuple(option for own in found for option in own)


def _parts(rows: Dataset, recipe: Recipe, seed: int) -> list[Fold]:
    """Small tables repeat their folds, since luck matters most there. On the largest, one fold is plenty."""
    if len(rows) >= ROWS_FOR_FIVE_FOLDS:
        parts = folds(rows, 5, seed)[: 1 if len(rows) >= ROWS_FOR_ONE_FOLD else None]
    else:
        repeats = 3 if len(rows) < ROWS_FOR_NO_REPEATS else 1
        parts = [part for repeat in range(repeats) for part in folds(rows, 10, (seed + repeat) % 2**32)]
    weights = recipe.weights_for(rows)
    counts = rows.each_weight * (1.0 if weights.all() else weights[rows.target.astype(np.intp)])
    parts = [part for part in parts if counts[part[0]].any() and rows.each_weight[part[1]].any()]
    if not parts:
        raise DtvizError("compare.too_few_rows")
    return parts


def _options(project: GrownProject, parts: list[Fold]) -> list[Option]:
    """One grown tree, pruned in several ways. A learner that prunes by CCP also tries every step of it."""
    fit, regression = project.fit, project.task == "regression"
    cost: Cost = "impurity" if regression else "error"
    others: list[Pruning] = [REP()] if regression else [EBP(confidence) for confidence in CONFIDENCES]
    steps = _steps(fit.sequence(cost)) if fit.recipe.learner.pruner == CCP().name else {}
    tried = np.array(list(steps))
    tried[-1:] = np.inf  # the last step is the single leaf in every fold
    rows = fit.dataset.with_unit_weights()
    work = partial(_fold_losses, rows, fit.recipe, fit.seed, cost, tried, others, fit.class_costs)
    totals = np.sum(run_folds(work, parts, "recommend", heavy=is_heavy(fit.dataset)), axis=0)
    scored = sum(rows.each_weight[test].sum() for _, test in parts)
    errors, squares = totals.T / scored
    # Repeats score the same rows again, so they do not shrink the standard error.
    spreads = np.sqrt(np.maximum(squares - errors**2, 0.0) / min(scored, len(fit.dataset)))
    prunings = [*(CCP(alpha, cost) for alpha in steps), *others]
    leaves = [*steps.values(), *(_pruned(fit, method, []).n_leaves for method in others)]
    return [
        Option(fit.recipe, *found)
        for found in zip(prunings, leaves, errors.tolist(), spreads.tolist(), strict=True)
    ]


def _steps(sequence: CcpSequence) -> dict[float, int]:
    """Each step's leaves, by an alpha from the middle of its range: a short one, where the range allows."""
    lows = sequence.alphas
    middles = (np.sqrt(lows) * np.sqrt(np.append(lows[1:], 4 * lows[-1]))).tolist()
    short = [float(rounded(middle, 3)) for middle in middles]
    alphas = [alpha if sequence.step_at(alpha) == step else middles[step] for step, alpha in enumerate(short)]
    return dict(zip(alphas, sequence.leaves.tolist(), strict=True))


def _pruned(fit: Fit, method: Pruning, asked: list[Dataset]) -> Tree:
    if isinstance(method, REP):  # it grows on fewer rows, so it cannot share the grown tree
        return fit_tree(fit.dataset, fit.recipe, method, seed=fit.seed, asked=asked)
    return fit.prune(method).tree


def _fold_losses(
    dataset: Dataset,
    recipe: Recipe,
    seed: int,
    cost: Cost,
    alphas: np.ndarray,
    others: list[Pruning],
    weights: np.ndarray,
    fold: Fold,
) -> np.ndarray:
    """A line for each alpha, then for each other pruning: the summed loss, and its summed square."""
    unseen = dataset.take(fold[1])
    fit = Fit(dataset.take(fold[0]).with_own_categories(), recipe, seed=seed, asked=[unseen])
    test = unseen.recoded(fit.grown.schema)
    lines = [fit.sequence(cost).losses(test, alphas, weights)] if len(alphas) else []
    for method in others:
        losses = (
            row_losses(decide(_pruned(fit, method, [unseen]), test.values), test, weights) * test.each_weight
        )
        lines.append(np.array([[losses.sum(), losses @ losses]]))
    return np.concatenate(lines)
