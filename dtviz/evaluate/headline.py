"""The one score shown beside a tree, with the always-guess baseline and the rows it was measured on."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from dtviz.cache import cached
from dtviz.data.dataset import Dataset
from dtviz.project import Project
from dtviz.tree.routing import decide
from dtviz.tree.tree import Tree


@dataclass(frozen=True)
class Headline:
    value: float  # accuracy, or root mean squared error
    baseline: float  # the same for always giving the root's answer
    measured_on: Literal["training", "test", "file"]
    rows: int
    optimistic: bool  # edited by someone who could see this score
    cost: float | None = None  # with class weights: the summed weights of the rows it got wrong
    baseline_cost: float | None = None
    lacks_weights: bool = False  # the tree is weighted, and the rows are of a file without that column


def scored_rows(project: Project) -> tuple[Dataset, Literal["training", "test", "file"]]:
    """The test rows if there are any, else the training rows; in the tree's codes."""
    if (test := project.test_rows) is not None:
        return test, "test" if project.test_table is None else "file"
    return project.training_rows.recoded(project.tree.schema), "training"


@cached
def headline(project: Project) -> Headline:
    rows, measured_on = scored_rows(project)
    return score_tree(project.tree, rows, measured_on, project.hand_edits > 0)


def score_tree(
    tree: Tree, rows: Dataset, measured_on: Literal["training", "test", "file"], optimistic: bool
) -> Headline:
    answers, lacks_weights = decide(tree, rows.values), bool(tree.schema.weight and rows.weights is None)
    score = partial(
        Headline, measured_on=measured_on, rows=len(rows), optimistic=optimistic, lacks_weights=lacks_weights
    )
    if tree.schema.regression:
        errors = [
            float(np.sqrt(rows.mean((given - rows.target) ** 2))) for given in (answers, tree.answers[0, 0])
        ]
        return score(errors[0], errors[1])
    commonest = tree.class_shares(0).argmax()
    value, baseline = (rows.mean(given == rows.target) for given in (answers, commonest))
    if (tree.class_weight == 1).all():
        return score(value, baseline)
    weights = np.append(tree.class_weight, 1.0)[rows.target.astype(np.intp)]  # an unknown class is -1
    cost, baseline_cost = (
        float(rows.unit_weights @ (weights * (given != rows.target))) for given in (answers, tree.labels[0])
    )
    return score(value, baseline, cost=cost, baseline_cost=baseline_cost)
