"""Trees and yardsticks scored on the same rows, and which of their gaps are more than noise."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from dtviz.evaluate.auc import area_under_roc, ranking_losses, ranks_classes
from dtviz.evaluate.effort import in_turn
from dtviz.evaluate.noise import LEVEL, p_value
from dtviz.evaluate.predictions import Predictions, Scheme, tree_predictions
from dtviz.evaluate.yardsticks import ENSEMBLES, Yardstick, yardstick_predictions
from dtviz.fit import row_losses
from dtviz.project import Project

CELLS_FOR_FOLDS = 200_000  # more take longer than a page should


@dataclass(frozen=True, eq=False)
class ScoreLine:
    """One line of the scoreboard."""

    model: int | Yardstick  # a number is a contender's position
    predictions: Predictions
    scores: dict[str, float]  # NaN where a score has no meaning
    loss: float  # what ranks the lines: 1 - AUC, or the mean of the weighted or squared errors
    optimistic: bool  # edited by someone who had seen these rows


@dataclass(frozen=True, eq=False)
class Gap:
    """How another line stands to the best tree."""

    other: ScoreLine
    ahead: bool  # the other line is the better
    p_value: float

    @property
    def is_noise(self) -> bool:
        return self.p_value >= LEVEL


@dataclass(frozen=True, eq=False)
class Scoreboard:
    scheme: Scheme
    entries: list[ScoreLine]  # the contenders in order, then guessing, then any ensembles
    best: ScoreLine  # among the trees
    gaps: list[Gap]
    focus: int | None  # the class that matters: the outcome, or one that weighs more than the rest
    by_area: bool

    @property
    def rows(self) -> int:
        return len(self.best.predictions.tested)

    @property
    def folds(self) -> int:
        return len(self.best.predictions.by_fold)

    @property
    def ranked_by(self) -> str:
        return "auc" if self.by_area else self.error_measure

    @property
    def error_measure(self) -> str:
        return next(name for name in ("cost", "accuracy", "rmse") if name in self.best.scores)


def scoreboard(projects: Sequence[Project], scheme: Scheme, *, ensembles: bool = False) -> Scoreboard:
    """Score projects that share their table, roles, goal, class weights, test rows and seed."""
    return projects[0].cache.result(_scoreboard, list(projects), scheme, ensembles)


def quick_scoreboard(projects: Sequence[Project]) -> Scoreboard:
    """Of the very trees, on the rows kept from them. If there are none, trees are grown again on parts."""
    first = projects[0]
    if first.test_rows is not None:
        as_they_are = [replace(project, saved=project.tree) for project in projects]
        return scoreboard(as_they_are, Scheme("holdout" if first.test_table is None else "file"))
    return scoreboard(projects, Scheme("folds" if first.dataset.values.size < CELLS_FOR_FOLDS else "holdout"))


def _scoreboard(projects: list[Project], scheme: Scheme, ensembles: bool) -> Scoreboard:
    first = projects[0]
    weights = first.recipe.weights_for(first.dataset)
    heaviest = np.flatnonzero(weights == weights.max())
    focus = int(heaviest[0]) if len(heaviest) == 1 < len(weights) else None
    if ranks_classes(first) and (chosen := first.outcome_index) is not None:
        focus = chosen

    def by_area(scores: dict[str, float]) -> bool:
        return ranks_classes(first) and not np.isnan(scores["auc"])  # NaN for all lines, or for none

    def entry(model: int | Yardstick) -> ScoreLine:
        if isinstance(model, int):
            predictions, edited = (
                tree_predictions(projects[model].unlabelled, scheme),
                projects[model].hand_edits > 0,
            )
        else:
            predictions, edited = yardstick_predictions(first, scheme, model), False
        scores = measure(predictions, weights, focus)
        loss = (
            1 - scores["auc"]
            if by_area(scores)
            else predictions.tested.mean(row_losses(predictions.answers, predictions.tested, weights))
        )
        return ScoreLine(model, predictions, scores, float(loss), edited)

    def losses(line: ScoreLine) -> np.ndarray:
        if by_area(line.scores):
            return ranking_losses(line.predictions, range(len(weights)) if focus is None else [focus])
        return row_losses(line.predictions.answers, line.predictions.tested, weights)

    models: list[int | Yardstick] = [*range(len(projects)), "guess", *(ENSEMBLES if ensembles else ())]
    entries = in_turn(entry, models, "score")
    best = min(entries[: len(projects)], key=lambda entry: (entry.loss, entry.scores["leaves"]))
    test = partial(
        p_value,
        losses(best),
        parts=best.predictions.parts,
        squared=first.task == "regression",
        weights=best.predictions.tested.weights,
        groups=best.predictions.tested.groups,
    )
    gaps = [Gap(other, other.loss < best.loss, test(losses(other))) for other in entries if other is not best]
    return Scoreboard(scheme, entries, best, gaps, focus, by_area(best.scores))


def measure(predictions: Predictions, weights: np.ndarray, focus: int | None) -> dict[str, float]:
    """Scores over all the test rows together; size and time as the mean of the folds."""
    regression = predictions.tested.schema.regression
    with warnings.catch_warnings(action="ignore"):  # scikit-learn remarks on classes that the rows lack
        scores = _regression_scores(predictions) if regression else _class_scores(predictions, weights, focus)
    for name in ("leaves", "depth", "seconds"):
        scores[name] = np.mean([getattr(fold, name) for fold in predictions.by_fold])
    return {name: float(value) for name, value in scores.items()}


def _class_scores(predictions: Predictions, weights: np.ndarray, focus: int | None) -> dict[str, float]:
    from sklearn.metrics import balanced_accuracy_score, f1_score

    truth, answers = predictions.tested.target.astype(np.intp), predictions.answers
    right, by_row = truth == answers, {"sample_weight": predictions.tested.unit_weights}
    scores = {
        "accuracy": predictions.tested.mean(right),
        "spread": _spread(right, predictions),
        "balanced": balanced_accuracy_score(truth, answers, **by_row),
        "f1": f1_score(truth, answers, labels=None if focus is None else [focus], average="macro", **by_row),
        "auc": area_under_roc(predictions, range(len(weights)) if focus is None else [focus]),
    }
    if (weights != 1).any():
        scores["cost"] = float(
            row_losses(answers, predictions.tested, weights) @ predictions.tested.unit_weights
        )
    return scores


def _regression_scores(predictions: Predictions) -> dict[str, float]:
    from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

    truth, answers = predictions.tested.target, predictions.answers
    squares, by_row = (truth - answers) ** 2, {"sample_weight": predictions.tested.unit_weights}
    rmse = root_mean_squared_error(truth, answers, **by_row)
    if len(predictions.parts) > 1:
        spread = np.std(
            [np.sqrt(predictions.tested.mean(squares, part)) for part in predictions.parts], ddof=1
        )
    else:  # a root halves the relative error of what is under it
        spread = rmse * _spread(squares / rmse**2, predictions) / 2 if rmse else 0.0
    return {
        "rmse": rmse,
        "spread": float(spread),
        "mae": mean_absolute_error(truth, answers, **by_row),
        "r2": r2_score(truth, answers, **by_row) if np.ptp(truth) else np.nan,
    }


def _spread(values: np.ndarray, predictions: Predictions) -> float:
    """The standard deviation of the folds' means, or the standard error of the only mean."""
    rows = predictions.tested
    if len(predictions.parts) > 1:
        return float(np.std([rows.mean(values, part) for part in predictions.parts], ddof=1))
    return float(np.sqrt(rows.mean((values - rows.mean(values)) ** 2) / rows.effective_rows))
