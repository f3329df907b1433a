"""Dividing the rows, and what a model answers for the rows that it never saw."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from time import perf_counter
from typing import Literal, TypeVar

import numpy as np

from dtviz.cache import cached
from dtviz.data.dataset import Dataset
from dtviz.data.folds import folds, is_heavy, run_folds
from dtviz.data.table import Table
from dtviz.errors import DtvizError
from dtviz.presets import PRACTICAL_TEST_SHARE
from dtviz.project import Project
from dtviz.tree.routing import predict
from dtviz.tree.tree import Tree

Result = TypeVar("Result")
Method = Literal["folds", "holdout", "file"]


@dataclass(frozen=True, slots=True)
class Scheme:
    """Which rows score a model. The hold-out and the file are the project's own."""

    method: Method = "folds"
    folds: int = 5


@dataclass(frozen=True, eq=False)
class TestFold:
    """Rows to learn from, and rows to be scored on."""

    training: np.ndarray  # positions in the project's dataset
    source: Dataset  # that dataset, or the test file in its codes
    positions: np.ndarray  # of the test rows in `source`

    @property
    def test(self) -> Dataset:
        return self.source.take(self.positions)


@dataclass(frozen=True, eq=False)
class FoldPredictions:
    """One model, fitted on one division, and its answers for the test rows."""

    answers: np.ndarray  # the class's index, or the number
    chances: np.ndarray | None  # a line of class probabilities for each row
    seconds: float
    leaves: float = np.nan
    depth: float = np.nan


@dataclass(frozen=True, eq=False)
class Predictions:
    """One model's by_fold on every division. The row arrays run through the divisions in order."""

    by_fold: list[FoldPredictions]
    tested: Dataset  # the true answers and row numbers, without the columns

    @cached_property
    def answers(self) -> np.ndarray:
        return np.concatenate([fold.answers for fold in self.by_fold])

    @cached_property
    def parts(self) -> list[slice]:
        """The rows of each fold."""
        ends = np.cumsum([len(fold.answers) for fold in self.by_fold]).tolist()
        return [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]

    def chance_of(self, label: int) -> np.ndarray:
        return np.concatenate([fold.chances[:, label] for fold in self.by_fold if fold.chances is not None])


def divisions(project: Project, scheme: Scheme) -> list[TestFold]:
    """The same for every project that has this table, roles, hold-out and seed."""
    dataset = project.dataset
    if scheme.method == "file":
        tested_table(project, scheme)
        source, learnt = project.rows_of_test_file(dataset.schema)
        if source is None:
            raise DtvizError("all_rows_learnt", rows=learnt)
        return [TestFold(project.division.training, source, np.arange(len(source)))]
    if scheme.method == "holdout":
        division = replace(project, test_share=project.test_share or PRACTICAL_TEST_SHARE).division
        parts = [(division.training, division.test)]
    else:
        parts = folds(dataset, scheme.folds, project.seed)
    parts = [part for part in parts if all(dataset.each_weight[side].any() for side in part)]
    if not parts:
        raise DtvizError("compare.too_few_rows")
    return [TestFold(training, dataset, test) for training, test in parts]


def tested_table(project: Project, scheme: Scheme) -> Table:
    """The table that an outcome's row numbers point into."""
    table = project.prepared_test_table if scheme.method == "file" else project.table
    if table is None:
        raise DtvizError("compare.no_test_file")
    return table


def on_divisions(
    work: Callable[[TestFold], Result], project: Project, scheme: Scheme, stage: str
) -> list[Result]:
    return run_folds(work, divisions(project, scheme), stage, heavy=is_heavy(project.dataset))


def predictions_of(
    fold: Callable[[TestFold], FoldPredictions], project: Project, scheme: Scheme
) -> Predictions:
    parts = divisions(project, scheme)
    by_fold = run_folds(fold, parts, "score", heavy=is_heavy(project.dataset))
    bare = replace(parts[0].source, values=parts[0].source.values[:0])
    return Predictions(by_fold, bare.take(np.concatenate([part.positions for part in parts])))


def can_score(project: Project, scheme: Scheme) -> bool:
    """A stored tree cannot be grown again, so only rows that it never saw will do."""
    unseen = scheme.method == "file" or (scheme.method == "holdout" and project.test_share > 0)
    return unseen and project.tree.schema.class_labels == project.dataset.schema.class_labels


@cached
def tree_predictions(project: Project, scheme: Scheme) -> Predictions:
    """Grow and prune afresh for each division, so that nothing is learnt from its test rows.

    A saved tree answers as it is: ask `can_score` first.
    """
    return predictions_of(partial(_tree_answers, project), project, scheme)


def _tree_answers(project: Project, division: TestFold) -> FoldPredictions:
    if not project.has_working:
        return answered(project.tree, division.test)
    start = perf_counter()
    tree = project.refit(division.training)
    return answered(tree, division.test, perf_counter() - start)


def answered(tree: Tree, test: Dataset, seconds: float = np.nan) -> FoldPredictions:
    lines = predict(tree, test.recoded(tree.schema).values)
    if tree.schema.regression:
        return FoldPredictions(lines[:, 0], None, seconds, tree.n_leaves, tree.depth)
    return FoldPredictions(
        tree.likeliest(lines), lines.astype(np.float32), seconds, tree.n_leaves, tree.depth
    )
