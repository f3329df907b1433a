"""Every pruner on the same grown tree."""

import math
from dataclasses import dataclass

from dtviz.cache import cached
from dtviz.evaluate.auc import ranks_classes
from dtviz.evaluate.headline import Headline, score_tree
from dtviz.evaluate.segments import segments
from dtviz.project import Project
from dtviz.prune.methods import METHODS, REGRESSION_METHODS, Pruning


@dataclass(frozen=True)
class PrunerResult:
    method: Pruning | None
    leaves: int
    training: Headline
    test: Headline | None
    areas: tuple[float, ...]  # the AUC on the training and the test rows; NaN unless the goal is rates


@cached
def all_pruners(project: Project) -> list[PrunerResult]:
    """No pruning, then each method that the task allows. Only the current one has the user's settings."""
    names = REGRESSION_METHODS if project.task == "regression" else tuple(METHODS)
    current = project.pruning
    methods = [current if current is not None and current.name == name else METHODS[name]() for name in names]

    def result(method: Pruning | None) -> PrunerResult:
        other = project.changed(size=method)
        tree, test = other.tree, other.test_rows
        training = score_tree(tree, other.training_rows.recoded(tree.schema), "training", False)
        tested = None if test is None else score_tree(tree, test, "test", False)
        areas = tuple(
            (rows and ranks_classes(other) and segments(other).auc) or math.nan
            for rows in (other.training_rows, test)
        )
        return PrunerResult(method, tree.n_leaves, training, tested, areas)

    return [result(method) for method in (None, *methods)]
