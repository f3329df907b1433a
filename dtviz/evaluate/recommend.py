"""The search behind "Find me a good tree": the simplest tree that is about as good as the best."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from dtviz.cache import cached
from dtviz.data.dataset import Dataset
from dtviz.data.folds import Fold, folds
from dtviz.errors import DtvizError
from dtviz.evaluate.effort import in_turn
from dtviz.fit import Fit
from dtviz.grow.learners import CART, J48
from dtviz.grow.recipe import Recipe
from dtviz.i18n.numbers import rounded
from dtviz.project import Project
from dtviz.prune.ccp import CcpSequence
from dtviz.prune.methods import CCP, EBP, REP, Cost, Pruning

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
    project: Project
    chosen: Option
    best: Option  # the lowest error, whatever its size
    guessing: Option  # the single leaf
    options: tuple[Option, ...]
    rows: int  # the training rows, which alone decided

    @property
    def beats_guessing(self) -> bool:
        return self.guessing.error - self.chosen.error > 2 * self.chosen.standard_error


def recommend_project(project: Project) -> Recommendation:
    """Choose the algorithm and the pruning. The table, roles, limits, class weights and test rows stay."""
    recipe = replace(project.recipe.by(CART), goal="answers")
    start = project.changed(recipe=recipe, size=None, edits=())
    options = _search(start.unlabelled)
    best = min(options, key=lambda option: (option.error, option.leaves))
    guessing = next(o for o in options if isinstance(o.pruning, CCP) and o.leaves == 1)
    point = MOST_GIVEN_UP * (guessing.error if start.task == "regression" else 1.0)  # of R², or of accuracy
    bar = best.error * (1 + 1e-9) + min(STANDARD_ERRORS * best.standard_error, point)
    chosen = min((o for o in options if o.error <= bar), key=lambda option: (option.leaves, option.error))
    project = start.changed(recipe=chosen.recipe, size=chosen.pruning)
    return Recommendation(project, chosen, best, guessing, options, len(start.training_rows))


def recommend_for_rates(project: Project) -> Project:
    """CART, sized by how well it ranks: two-way splits find the most for each leaf."""
    return project.with_goal("rates", CART.algorithm).changed(edits=())


@cached
def _search(start: Project) -> tuple[Option, ...]:
    recipes = [start.recipe.by(learner) for learner in TRIED if start.task in learner.figures]
    found = in_turn(lambda recipe: _options(start.changed(recipe=recipe).fit), recipes, "recommend")
    return tuple(option for own in found for option in own)


def _folds(seed: int, rows: Dataset) -> list[Fold]:
    """Small tables repeat their folds, since luck matters most there. On the largest, one fold is plenty."""
    if len(rows) >= ROWS_FOR_FIVE_FOLDS:
        return folds(rows, 5, seed)[: 1 if len(rows) >= ROWS_FOR_ONE_FOLD else None]
    return folds(rows, 10, seed, repeats=3 if len(rows) < ROWS_FOR_NO_REPEATS else 1)


def _options(fit: Fit) -> list[Option]:
    """One grown tree, pruned in several ways. A learner that prunes by CCP also tries every step of it."""
    regression = fit.grown.schema.regression
    cost: Cost = "impurity" if regression else "error"
    others: list[Pruning] = [REP()] if regression else [EBP(confidence) for confidence in CONFIDENCES]
    steps = _steps(fit.sequence(cost)) if fit.recipe.learner.pruner == CCP().name else {}
    tried = np.array(list(steps))
    tried[-1:] = np.inf  # the last step is the single leaf in every fold
    scores = fit.validate(partial(_folds, fit.seed), cost, tried, others, "recommend")
    if not scores.folds:
        raise DtvizError("compare.too_few_rows")
    prunings = [*(CCP(alpha, cost) for alpha in steps), *others]
    leaves = [*steps.values(), *(fit.tree_by(method).n_leaves for method in others)]
    found = zip(prunings, leaves, scores.error.tolist(), scores.standard_error.tolist(), strict=True)
    return [Option(fit.recipe, *one) for one in found]


def _steps(sequence: CcpSequence) -> dict[float, int]:
    """Each step's leaves, by an alpha from the middle of its range: a short one, where the range allows."""
    lows = sequence.alphas
    middles = (np.sqrt(lows) * np.sqrt(np.append(lows[1:], 4 * lows[-1]))).tolist()
    short = [float(rounded(middle, 3)) for middle in middles]
    alphas = [alpha if sequence.step_at(alpha) == step else middles[step] for step, alpha in enumerate(short)]
    return dict(zip(alphas, sequence.leaves.tolist(), strict=True))
