"""Models to hold the trees against: always guessing, and scikit-learn's ensembles."""

from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Any, Literal

import numpy as np

from dtviz.cache import cached
from dtviz.data.dataset import Dataset
from dtviz.evaluate.predictions import FoldPredictions, Predictions, Scheme, TestFold, predictions_of
from dtviz.grow.recipe import Recipe
from dtviz.project import Project

Yardstick = Literal["guess", "forest", "boosting"]
ENSEMBLES: tuple[Yardstick, ...] = ("forest", "boosting")

MOST_CATEGORIES = 32  # of a column get an indicator each; the rarer ones share the last
MOST_ROWS_PER_FOREST_TREE = 20_000
LARGEST_VALUE = 1e30  # the forest works in float32


def yardstick_predictions(project: Project, scheme: Scheme, yardstick: Yardstick) -> Predictions:
    """It outlasts a change of the tree's own settings."""
    plain = replace(project.unlabelled, recipe=Recipe(class_weight=project.recipe.class_weight))
    return _outcome(replace(plain, size=None, edits=()), scheme, yardstick)


@cached
def _outcome(project: Project, scheme: Scheme, yardstick: Yardstick) -> Predictions:
    weights = project.recipe.weights_for(project.dataset)
    return predictions_of(partial(_trial, project.dataset, weights, yardstick, project.seed), project, scheme)


def _trial(
    dataset: Dataset, weights: np.ndarray, yardstick: Yardstick, seed: int, division: TestFold
) -> FoldPredictions:
    start, target, count = perf_counter(), dataset.target[division.training], len(division.positions)
    by_row = dataset.unit_weights[division.training]
    size = (1, 0) if yardstick == "guess" else (np.nan, np.nan)
    model = (
        None
        if yardstick == "guess"
        else _ensemble(dataset.take(division.training).without_weightless(), yardstick, seed)
    )
    seconds = perf_counter() - start
    if dataset.schema.regression:
        answers = (
            np.full(count, np.average(target, weights=by_row))
            if model is None
            else model.predict(_matrix(division.test))
        )
        return FoldPredictions(answers, None, seconds, *size)
    chances = np.zeros((count, len(weights)))
    if model is None:
        chances[:] = np.bincount(target.astype(np.intp), by_row, len(weights))
    else:
        chances[:, model.classes_.astype(np.intp)] = model.predict_proba(_matrix(division.test))
    chances *= weights  # as in a tree's leaf, the answer is the one that is expected to cost least
    chances /= np.maximum(chances.sum(axis=1, keepdims=True), 1e-300)
    return FoldPredictions(chances.argmax(axis=1), chances.astype(np.float32), seconds, *size)


def _ensemble(rows: Dataset, yardstick: Yardstick, seed: int) -> Any:
    """A fitted pipeline, or None where there is nothing to learn."""
    from sklearn import ensemble
    from sklearn.compose import make_column_transformer
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import OneHotEncoder
    from threadpoolctl import threadpool_limits

    filled = np.flatnonzero(~np.isnan(rows.values).all(axis=1)).tolist()
    if not filled or np.ptp(rows.target) == 0:
        return None
    kinds = rows.schema.columns
    coded = [column for column in filled if not (kinds[column].continuous or kinds[column].ranked)]
    indicators = OneHotEncoder(
        max_categories=MOST_CATEGORIES, handle_unknown="infrequent_if_exist", sparse_output=False
    )
    columns = make_column_transformer((indicators, coded), ("passthrough", sorted({*filled} - {*coded})))
    regression = rows.schema.regression
    if yardstick == "forest":
        forest = ensemble.RandomForestRegressor if regression else ensemble.RandomForestClassifier
        model = forest(max_samples=min(len(rows), MOST_ROWS_PER_FOREST_TREE), random_state=seed)
    else:
        boosting = (
            ensemble.HistGradientBoostingRegressor if regression else ensemble.HistGradientBoostingClassifier
        )
        # The default of 20 rows a leaf cannot split a small table; early stopping refuses a one-row class.
        least = int(np.clip(len(rows) // 20, 1, 20))
        model = boosting(min_samples_leaf=least, early_stopping=False, random_state=seed)
    with threadpool_limits(1, "openmp"):  # its threads spin while they wait, which stalls other users
        steps = Pipeline([("columns", columns), ("model", model)])
        return steps.fit(_matrix(rows), rows.target, model__sample_weight=rows.with_unit_weights().weights)


def _matrix(rows: Dataset) -> np.ndarray:
    return np.clip(rows.values.T, -LARGEST_VALUE, LARGEST_VALUE)
