"""The one score shown beside a tree, with the always-guess baseline and the rows it was measured on."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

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


def scored_rows(project: Project) -> tuple[Dataset, Literal["training", "test", "file"]]:
    """The test rows if there are any, else the training rows; in the tree's codes."""
    if (test := project.test_rows) is not None:
        return test, "test" if project.test_table is None else "file"
    return project.training_rows.recoded(project.tree.schema), "training"


def headline(project: Project) -> Headline:
    def work() -> Headline:
        rows, measured_on = scored_rows(project)
        return score_tree(project.tree, rows, measured_on, project.hand_edits > 0)

    return project.remember("headline", project.key, work)


def score_tree(
    tree: Tree, rows: Dataset, measured_on: Literal["training", "test", "file"], optimistic: bool
) -> Headline:
    answers = decide(tree, rows.values)
    if tree.schema.regression:
        errors = [
            float(np.sqrt(np.mean((given - rows.target) ** 2))) for given in (answers, tree.answers[0, 0])
        ]
        return Headline(errors[0], errors[1], measured_on, len(rows), optimistic)
    commonest = tree.class_shares(0).argmax()
    value, baseline = (float(np.mean(given == rows.target)) for given in (answers, commonest))
    if (tree.class_weight == 1).all():
        return Headline(value, baseline, measured_on, len(rows), optimistic)
    weights = np.append(tree.class_weight, 1.0)[rows.target.astype(np.intp)]  # an unknown class is -1
    cost, baseline_cost = (float(weights[given != rows.target].sum()) for given in (answers, tree.labels[0]))
    return Headline(value, baseline, measured_on, len(rows), optimistic, cost, baseline_cost)
