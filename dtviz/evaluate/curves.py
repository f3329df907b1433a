"""The numbers behind the plots of a model's answers, thinned to what a screen can show."""

from dataclasses import dataclass

import numpy as np

from dtviz.evaluate.auc import usable_parts
from dtviz.evaluate.predictions import Predictions

MOST_POINTS, CURVE_POINTS = 1500, 600


@dataclass(frozen=True, eq=False)
class Curve:
    x: np.ndarray
    y: np.ndarray


def confusion(predictions: Predictions) -> np.ndarray:
    """Rows, or their weights, by true class and answer. A last line is for classes new to the tree."""
    from sklearn.metrics import confusion_matrix

    tested, count = predictions.tested, len(predictions.tested.schema.class_labels)
    matrix = confusion_matrix(
        tested.target.astype(np.intp),
        predictions.answers,
        labels=[*range(count), -1],
        sample_weight=tested.weights,
    )
    return np.asarray(matrix[: None if matrix[-1].any() else -1, :-1])


def rows_in_cell(predictions: Predictions, truth: int, answer: int) -> np.ndarray:
    """The table positions of the rows in one cell of `confusion`."""
    tested = predictions.tested
    truth = -1 if truth == len(tested.schema.class_labels) else truth
    return np.sort(tested.rows[(tested.target == truth) & (predictions.answers == answer)])


def commonest_mistake(matrix: np.ndarray) -> tuple[int, int]:
    """The fullest cell off the diagonal; the first cell if there are no mistakes."""
    truth, answer = divmod(
        int((matrix * (1 - np.eye(len(matrix), matrix.shape[1]))).argmax()), matrix.shape[1]
    )
    return truth, answer


def roc_and_lift(predictions: Predictions, label: int) -> tuple[Curve, Curve] | None:
    """For one class against the rest. None if no fold has rows both of it and of another class.

    The folds' curves are averaged, so the area under the result is the scoreboard's AUC.
    Lift says, for each share of the rows taken likeliest first, how many times commoner the class is there.
    """
    from sklearn.metrics import roc_curve

    has, chance = predictions.tested.target == label, predictions.chance_of(label)
    weights, common = predictions.tested.unit_weights, predictions.tested.mean(has)
    folds = [
        roc_curve(has[part], chance[part], sample_weight=weights[part])[:2]
        for part in usable_parts(predictions, label)
    ]
    if not folds:
        return None
    corners = np.concatenate([x for x, _ in folds])
    beside = np.unique([corners - 1e-10, corners + 1e-10])  # a curve may rise straight up at a corner
    beside = beside[(beside > 0) & (beside < 1)]
    heights = np.mean([np.interp(beside, x, y) for x, y in folds], axis=0)
    false_alarms, found = (np.concatenate([[0.0], line, [1.0]]) for line in (beside, heights))
    kept = np.unique(np.linspace(0, len(found) - 1, CURVE_POINTS).round().astype(int))
    taken, shares = false_alarms * (1 - common) + found * common, np.linspace(0.02, 1, 50)
    return Curve(false_alarms[kept], found[kept]), Curve(shares, np.interp(shares, taken, found) / shares)


def predicted_against_actual(predictions: Predictions) -> Curve:
    shown = some_of(len(predictions.tested))
    return Curve(predictions.tested.target[shown], predictions.answers[shown])


def some_of(count: int) -> np.ndarray:
    """All the positions, or a seeded sample of as many as a plot shows."""
    if count <= MOST_POINTS:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, MOST_POINTS, replace=False))
