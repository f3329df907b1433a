"""How well a model ranks rows: the area under the ROC curve, and each row's part in it."""

from collections.abc import Sequence

import numpy as np

from dtviz.evaluate.predictions import Predictions
from dtviz.project import Project


def ranks_classes(project: Project) -> bool:
    """Whether a tree is to be judged by its AUC rather than by its mistakes."""
    return project.recipe.for_rates and project.task == "classification"


def usable_parts(predictions: Predictions, label: int) -> list[slice]:
    """The folds that have rows both of the class and of another."""
    has, counts = predictions.tested.target == label, predictions.tested.each_weight > 0
    return [part for part in predictions.parts if (has & counts)[part].any() and (~has & counts)[part].any()]


def area_under_roc(predictions: Predictions, labels: Sequence[int]) -> float:
    """Each class against the rest, within each fold: each fold's tree has its own scale of chances."""
    from sklearn.metrics import roc_auc_score

    by_class, weights = [], predictions.tested.unit_weights
    for label in labels:
        has, chance = predictions.tested.target == label, predictions.chance_of(label)
        if usable := usable_parts(predictions, label):
            areas = [roc_auc_score(has[part], chance[part], sample_weight=weights[part]) for part in usable]
            by_class.append(np.mean(areas))
    return float(np.mean(by_class)) if by_class else np.nan


def ranking_losses(predictions: Predictions, labels: Sequence[int]) -> np.ndarray:
    """A loss for each row whose weighted mean in a fold is 1 - AUC, and whose variance is DeLong's."""
    by_class = []
    for label in labels:
        has, chance = predictions.tested.target == label, predictions.chance_of(label)
        if usable := usable_parts(predictions, label):
            losses = np.full(len(has), 1 - area_under_roc(predictions, [label]))
            for part in usable:
                losses[part] = _misranked(has[part], chance[part], predictions.tested.unit_weights[part])
            by_class.append(losses)
    return np.asarray(np.mean(by_class, axis=0))


def _misranked(has: np.ndarray, chance: np.ndarray, weights: np.ndarray) -> np.ndarray:
    losses = np.empty(len(has))
    for side, signed in ((has, chance), (~has, -chance)):
        order = np.argsort(signed[~side])
        others, below = signed[~side][order], np.append(0.0, np.cumsum(weights[~side][order]))
        passed = sum(below[np.searchsorted(others, signed[side], end)] for end in ("left", "right"))
        wrong = 1 - passed / (2 * below[-1])  # the share of the other side that outranks the row
        mean = np.average(wrong, weights=weights[side])
        losses[side] = mean + (wrong - mean) / np.average(side, weights=weights)
    return losses
