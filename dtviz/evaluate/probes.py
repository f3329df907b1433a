"""Experiments that grow a tree again: at every depth, with a column shuffled, or on two columns alone."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from dtviz.data.binning import MOST_VALUES_AS_CATEGORIES
from dtviz.data.dataset import Dataset
from dtviz.errors import DtvizError
from dtviz.evaluate.curves import some_of
from dtviz.evaluate.effort import in_turn
from dtviz.evaluate.predictions import Scheme, TestFold, on_divisions
from dtviz.fit import fit_tree, row_losses
from dtviz.project import Project
from dtviz.tree.importance import impurity_importance
from dtviz.tree.routing import decide
from dtviz.tree.tree import Tree

Result = TypeVar("Result")

DEPTHS = np.unique(np.concatenate([np.arange(21), np.geomspace(20, 1e6, 50).astype(int)]))
SHUFFLES, ROWS_FOR_ONE_SHUFFLE = 5, 5_000
GRID, MOST_CATEGORIES = 90, 20


@dataclass(frozen=True, eq=False)
class DepthErrors:
    """The unpruned tree cut at each depth: error rates weighted by class, or root mean squared errors."""

    depths: np.ndarray
    training: np.ndarray
    unseen: np.ndarray


@dataclass(frozen=True, eq=False)
class Importance:
    columns: tuple[str, ...]
    impurity: np.ndarray  # shares of the finished tree's decrease, on its training rows
    permutation: np.ndarray  # the rise in error on unseen rows when the column is shuffled


@dataclass(frozen=True, eq=False)
class Regions:
    points: Dataset  # a sample of the training rows, in the two columns
    axes: tuple[np.ndarray, np.ndarray]  # across and up: GRID even steps, or fewer single values or codes
    answers: np.ndarray  # a line for each step up


def depth_errors(projects: Sequence[Project], scheme: Scheme) -> list[DepthErrors]:
    return _for_each(projects, "depths", _depth_errors, scheme)


def importances(projects: Sequence[Project], scheme: Scheme) -> list[Importance]:
    return _for_each(projects, "importance", _importance, scheme)


def regions(projects: Sequence[Project], across: str, up: str) -> list[Regions]:
    """Each project's answers over two columns, having learnt from those two alone and without hand edits."""
    return _for_each(projects, "regions", _regions, across, up)


def leading_columns(trees: Sequence[Tree]) -> list[str]:
    """The columns by the work they do in these trees."""
    schema, work = trees[-1].schema, sum(impurity_importance(tree) for tree in trees)
    return [schema.names[column] for column in np.argsort(-work, kind="stable")]


def _for_each(
    projects: Sequence[Project], stage: str, probe: Callable[..., Result], *arguments: Hashable
) -> list[Result]:
    return in_turn(lambda one: one.cache.result(probe, *arguments, one.unlabelled), projects, stage)


def _loss(tree: Tree, rows: Dataset, weights: np.ndarray) -> float:
    return float(row_losses(decide(tree, rows.values), rows, weights) @ rows.each_weight)


def _weight(rows: Dataset, weights: np.ndarray) -> float:
    """The loss of getting every row wrong; for regression, what the rows weigh."""
    if rows.schema.regression:
        return float(rows.each_weight.sum())
    return float(row_losses(np.full(len(rows), np.nan), rows, weights) @ rows.each_weight)


def _errors(project: Project, totals: np.ndarray) -> np.ndarray:
    """Turn summed losses, whose last is the rows' weight, into errors."""
    means = totals[:-1] / max(totals[-1], 1e-300)
    return np.sqrt(means) if project.task == "regression" else means


def _depth_errors(scheme: Scheme, project: Project) -> DepthErrors:
    unlimited = replace(project, recipe=replace(project.recipe, max_depth=None), size=None)
    found = on_divisions(partial(_depth_losses, unlimited), project, scheme, "depths")
    deepest = max(depth for depth, _ in found)
    count = min(int(np.searchsorted(DEPTHS, deepest)) + 1, len(DEPTHS))
    totals = np.sum([lines for _, lines in found], axis=0)
    training, unseen = (_errors(project, line)[:count] for line in totals)
    return DepthErrors(np.minimum(DEPTHS[:count], deepest), training, unseen)


def _depth_losses(project: Project, division: TestFold) -> tuple[int, np.ndarray]:
    tree, weights = (
        project.refit(division.training),
        project.recipe.weights_for(project.dataset),
    )
    both = [rows.recoded(tree.schema) for rows in (project.dataset.take(division.training), division.test)]
    lines = np.empty((2, len(DEPTHS) + 1))
    for step, depth in enumerate(DEPTHS[: np.searchsorted(DEPTHS, tree.depth) + 1]):
        cut = tree.collapsed(tree.nodes["depth"] >= depth)
        lines[:, step:] = [[_loss(cut, rows, weights)] for rows in both]
    lines[:, -1] = [_weight(rows, weights) for rows in both]
    return tree.depth, lines


def _importance(scheme: Scheme, project: Project) -> Importance:
    totals = np.sum(on_divisions(partial(_shuffled_losses, project), project, scheme, "importance"), axis=0)
    errors = _errors(project, totals)
    return Importance(project.features, impurity_importance(project.tree), errors[:-1] - errors[-1])


def _shuffled_losses(project: Project, division: TestFold) -> np.ndarray:
    """The loss with each column shuffled, then with none, then the rows' weight."""
    tree, weights = project.refit(division.training), project.recipe.weights_for(project.dataset)
    rows, random = division.test.recoded(tree.schema), np.random.default_rng(project.seed)
    losses = np.full(len(rows.values) + 2, _loss(tree, rows, weights))
    losses[-1] = _weight(rows, weights)
    asked = {tree.split(node).column for node in np.flatnonzero(~tree.is_leaf).tolist()}
    for column in range(len(rows.values)) if rows.has_blanks else sorted(asked):  # blanks call on surrogates
        line, original, tried = rows.values[column], rows.values[column].copy(), []
        for _ in range(SHUFFLES if len(rows) < ROWS_FOR_ONE_SHUFFLE else 1):
            random.shuffle(line)
            tried.append(_loss(tree, rows, weights) - losses[-2])
        losses[column] += np.mean(tried)
        line[:] = original
    return losses


def _regions(across: str, up: str, project: Project) -> Regions:
    rows = project.training_rows
    pair = [rows.schema.names.index(name) for name in (across, up)]
    schema = replace(rows.schema, columns=tuple(rows.schema.columns[column] for column in pair))
    rows = replace(rows, schema=schema, values=rows.values[pair])
    tree = fit_tree(rows, project.recipe, project.size, seed=project.seed)
    axes = _axis(rows, 0), _axis(rows, 1)
    cells = np.array([line.ravel() for line in np.meshgrid(*axes)])
    grid = Dataset(schema, cells, np.zeros(cells.shape[1]), np.arange(cells.shape[1]))
    answers = decide(tree, grid.recoded(tree.schema).values).reshape(len(axes[1]), len(axes[0]))
    shown = ~np.isnan(rows.values).any(axis=0)
    for column, line, axis in zip(schema.columns, rows.values, axes, strict=True):
        shown &= column.continuous or np.isin(line, axis)
    return Regions(rows.take(np.flatnonzero(shown)[some_of(int(shown.sum()))]), axes, answers)


def _axis(rows: Dataset, column: int) -> np.ndarray:
    """Even steps over a column's range; or its few values, or the codes of its commonest categories."""
    known = rows.values[column][~np.isnan(rows.values[column])]
    if not len(known):
        raise DtvizError("compare.blank_column", column=rows.schema.names[column])
    distinct, counts = np.unique(known, return_counts=True)
    if rows.schema.columns[column].continuous and len(distinct) > MOST_VALUES_AS_CATEGORIES:
        margin = 0.03 * np.ptp(known)
        return np.linspace(distinct[0] - margin, distinct[-1] + margin, GRID)
    return np.sort(distinct[np.argsort(-counts, kind="stable")[:MOST_CATEGORIES]])
