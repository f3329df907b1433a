"""How often each of a tree's questions, and each leading segment, comes back in resamples."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from dtviz.cache import cached
from dtviz.data.dataset import Dataset
from dtviz.data.folds import is_heavy, run_folds
from dtviz.evaluate.finding import finding
from dtviz.evaluate.stability import resampled
from dtviz.fit import Fit
from dtviz.project import Project
from dtviz.prune.size import Leaves, within_leaves
from dtviz.tree.routing import single_leaves
from dtviz.tree.tree import Tree

RESAMPLES, MOST_CELLS, FEWEST_ROWS = 50, 200_000, 1000  # the last two bound each resample
MOST_CELLS_IN_ALL = 20_000_000  # so a table of over 400 columns gets fewer resamples
MOST_QUESTIONS, MOST_SEGMENTS, MOST_LEAVES = 15, 8, 200
OVERLAP = 0.7  # of the rows in either of two nodes, that must be in both


@dataclass(frozen=True, eq=False)
class Recurrence:
    """Shares of the resamples."""

    questions: list[int]
    anywhere: np.ndarray  # for each question: its column is asked
    in_place: np.ndarray  # and of much the same rows
    segments: list[int]
    found: np.ndarray  # for each of these leaves: some node has much the same rows
    resamples: int
    rows: int  # in a resample, about
    by_groups: bool


@cached
def recurrence(project: Project) -> Recurrence:
    """Each tree is cut to as many leaves. Hand edits are held in place, so their questions are not listed."""
    tree, rows = project.tree, project.fit.dataset.without_weightless()
    most = min(len(rows), max(MOST_CELLS // len(rows.values), FEWEST_ROWS))
    recipe = project.fit.recipe
    recipe = replace(recipe, min_samples_leaf=max(round(recipe.least_leaf_rows * most / len(rows)), 1))
    questions = np.flatnonzero(~tree.is_leaf & ~tree.protected)[:MOST_QUESTIONS].tolist()
    segments = finding(project).leaves[:MOST_SEGMENTS] if len(tree) > 1 else []
    probes = rows.take(np.random.default_rng(project.seed).permutation(len(rows))[:most])
    ends = single_leaves(tree, probes.recoded(tree.schema).values, training=True)[0]
    members = np.array([_under(tree, node)[ends] for node in (*questions, *segments)], float).reshape(
        -1, most
    )
    columns = np.array([tree.split(node).column for node in questions], int)
    grow = partial(
        Fit, recipe=recipe, edits=project.edits, seed=project.seed, ranges=project.fit.edited_ranges
    )
    work = partial(
        _comes_back, rows, grow, project.seed, min(tree.n_leaves, MOST_LEAVES), probes, members, columns
    )
    count = min(RESAMPLES, MOST_CELLS_IN_ALL // max(probes.values.size, 1))
    shares = np.mean(run_folds(work, range(count), "stability", heavy=is_heavy(probes)), axis=0)
    anywhere, in_place, found = np.split(shares, [len(questions), 2 * len(questions)])
    return Recurrence(questions, anywhere, in_place, segments, found, count, most, rows.groups is not None)


def _under(tree: Tree, node: int) -> np.ndarray:
    return ~tree.least_above(np.arange(len(tree)) != node)


def _comes_back(
    rows: Dataset,
    grow: Callable[[Dataset], Fit],
    seed: int,
    leaves: int,
    probes: Dataset,
    members: np.ndarray,
    columns: np.ndarray,
    resample: int,
) -> np.ndarray:
    """`members` has a line for each node looked for, which marks the `probes` in it."""
    tree = within_leaves(grow(resampled(rows, seed, resample, len(probes))).grown, Leaves(leaves))
    ends = single_leaves(tree, probes.recoded(tree.schema).values)[0]
    counts = tree.total_below(
        np.column_stack([np.bincount(ends, line, len(tree)) for line in (None, *members)])
    )
    sizes, shared = counts[:, :1], counts[:, 1:]
    is_alike = shared >= OVERLAP * np.maximum(sizes + members.sum(axis=1) - shared, 1)
    asked = np.array([-1 if tree.is_leaf[node] else tree.split(node).column for node in range(len(tree))])
    asks = asked[:, None] == columns
    in_place = asks & is_alike[:, : len(columns)]
    return np.concatenate([one.any(axis=0) for one in (asks, in_place, is_alike[:, len(columns) :])])
