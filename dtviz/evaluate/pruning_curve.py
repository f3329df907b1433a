"""The stops of the alpha slider, each a real subtree, with its size and errors."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from dtviz.cache import cached
from dtviz.data.dataset import Dataset
from dtviz.evaluate.headline import headline, scored_rows
from dtviz.fit import Validation
from dtviz.grow.learners import DEFAULT
from dtviz.grow.recipe import Recipe
from dtviz.project import Project
from dtviz.prune.ccp import UNPRUNED, CcpSequence
from dtviz.prune.methods import Cost
from dtviz.prune.ranking import Ranking, rank_scores

Measure = Literal["error", "cost", "rmse", "auc", "mean_auc", "r2"]  # cost is an error rate weighted by class

MOST_STOPS = 500  # more than a slider has pixels; a longer sequence is thinned where its trees are largest
NEVER = 2**30


@dataclass(frozen=True, eq=False)
class PruningCurve:
    """Stop 0 is the unpruned tree."""

    measure: Measure  # of the curves
    alphas: np.ndarray
    leaves: np.ndarray
    training: np.ndarray
    validated: np.ndarray | None
    spread: np.ndarray | None  # one standard error
    scores: np.ndarray  # on the rows of the Headline: as there or, for rates, by the measure
    measured_on: str
    rows: int
    gone_at: np.ndarray  # for each node of the grown tree, the stop from which it is a leaf

    @property
    def of_rates(self) -> bool:
        """Whether higher is better."""
        return self.measure in ("auc", "mean_auc", "r2")

    @property
    def unseen(self) -> np.ndarray | None:
        """The scores as a curve beside the others. None if they are of training rows, or without costs."""
        if self.measured_on == "training" or self.measure == "cost":
            return None
        return 1 - self.scores if self.measure == "error" else self.scores

    def stop_of(self, alpha: float | None) -> int:
        return 0 if alpha is None else int(np.searchsorted(self.alphas, alpha * (1 + 1e-9), side="right")) - 1


def pruning_curve(project: Project, cost: Cost, *, validate: bool, by_rank: bool = False) -> PruningCurve:
    """With `by_rank`, even a tree for answers is measured as one for rates."""
    fit = project.fit
    sequence, ranking = fit.sequence(cost), fit.ranking if validate else None
    validation = fit.validation(cost) if validate and ranking is None else None
    steps = _thinned(len(sequence.alphas), [validation.lowest, validation.simplest] if validation else [])
    if project.alpha is not None:
        steps = np.union1d(steps, [sequence.step_at(project.alpha)])
    return _curve(
        project.unlabelled.changed(size=None),
        cost,
        steps,
        ranking,
        validation,
        by_rank or project.recipe.for_rates,
    )


def fully_grown(project: Project) -> Project:
    """As a book grows it, with no limit and no allowance for chance. The same rows are held out."""
    learner = DEFAULT if project.recipe.learner.tests_significance else project.recipe.learner
    recipe = Recipe(learner.algorithm, class_weight=project.recipe.class_weight, bins=project.recipe.bins)
    return project.changed(recipe=recipe, size=None, edits=())


@cached
def own_score(project: Project) -> float:
    """That of the project's tree, as the curve's `scores` would give it."""
    if not project.recipe.for_rates:
        return headline(project).value
    return float(
        _ranked(CcpSequence(project.tree, "impurity"), scored_rows(project)[0], np.array([UNPRUNED]))[0]
    )


def _ranked(sequence: CcpSequence, rows: Dataset, alphas: np.ndarray) -> np.ndarray:
    found = rank_scores(sequence, rows, alphas)
    if rows.schema.regression:
        return found.r2
    return np.full(len(alphas), 0.5) if found.auc is None else found.auc


def _thinned(count: int, wanted: list[int]) -> np.ndarray:
    if count <= MOST_STOPS:
        return np.arange(count)
    from_the_end = np.geomspace(1, count, MOST_STOPS).round().astype(int)
    return np.union1d(count - from_the_end, np.array(wanted, int))


@cached
def _curve(
    project: Project,
    cost: Cost,
    steps: np.ndarray,
    ranking: Ranking | None,
    validation: Validation | None,
    by_rank: bool,
) -> PruningCurve:
    fit = project.fit
    sequence, grown = fit.sequence(cost), fit.grown
    regression, alphas = grown.schema.regression, np.concatenate([[UNPRUNED], sequence.alphas[steps]])

    def error(rows: Dataset, class_weight: np.ndarray | None) -> np.ndarray:
        mean = sequence.losses(rows.with_unit_weights(), alphas, class_weight)[:, 0] / len(rows)
        return np.sqrt(mean) if regression else mean

    rows, measured_on = scored_rows(project)
    gone_at = np.where(np.isinf(sequence.node_alpha), NEVER, np.searchsorted(alphas, sequence.node_alpha))
    leaves = np.concatenate([[grown.n_leaves], sequence.leaves[steps]])
    rest = measured_on, len(rows), gone_at
    if by_rank:
        training, scores = (_ranked(sequence, own, alphas) for own in (fit.training.dataset, rows))
        curves = training, ranking.score(leaves) if ranking else None, None, scores
        of_classes: Measure = "auc" if len(grown.schema.class_labels) <= 2 else "mean_auc"
        return PruningCurve("r2" if regression else of_classes, alphas, leaves, *curves, *rest)
    scores = error(rows, None) if regression else 1 - error(rows, None)
    validated = spread = None
    if validation is not None and validation.folds:
        stops = np.concatenate([[0], steps])  # alpha 0 removes only splits that gain nothing
        validated, spread = validation.error[stops], validation.standard_error[stops]
        if regression:
            validated, spread = np.sqrt(validated), np.sqrt(validated + spread) - np.sqrt(validated)
    training = error(fit.training.dataset, fit.class_costs)
    measure: Measure = "rmse" if regression else "cost" if np.ptp(grown.class_weight) else "error"
    return PruningCurve(measure, alphas, leaves, training, validated, spread, scores, *rest)
