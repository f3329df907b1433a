"""Where two trees grown on the same rows first part, and the rows on which they disagree."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from dtviz.cache import cached
from dtviz.data.dataset import Dataset
from dtviz.evaluate.headline import scored_rows
from dtviz.project import Project
from dtviz.tree.routing import branches_of, decide
from dtviz.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class Disagreement:
    """The rows that two trees answer differently; for regression, the widest gaps first."""

    rows: np.ndarray  # positions in the table or the test file
    answers: tuple[np.ndarray, np.ndarray]
    truth: np.ndarray
    among: int  # rows looked at
    measured_on: str  # as in a Headline


@cached
def parting(one: Project, other: Project) -> tuple[int, int] | None:
    """The topmost node at which the trees divide the rows differently, as its number in each tree."""
    # Algorithms write one division in different ways (a cut or ranges; branches or groups, in any order),
    # so nodes are matched by the rows that they receive.
    rows, trees = one.training_rows, (one.tree, other.tree)
    coded = [rows.recoded(tree.schema) for tree in trees]
    waiting = deque([((0, 0), np.arange(len(rows)))])
    while waiting:
        nodes, here = waiting.popleft()
        columns = {
            None if tree.is_leaf[node] else tree.split(node).column
            for tree, node in zip(trees, nodes, strict=True)
        }
        if len(columns) > 1:
            return nodes
        if (column := columns.pop()) is None:
            continue
        here = here[~np.isnan(rows.values[column, here])]
        first, second = (_branches(*side, here) for side in zip(trees, nodes, coded, strict=True))
        placed = (first >= 0) & (second >= 0)
        here, first, second = here[placed], first[placed], second[placed]
        branches, examples, counts = np.unique(first, return_index=True, return_counts=True)
        partners = second[examples]
        if len(set(partners)) < len(partners) or (partners[np.searchsorted(branches, first)] != second).any():
            return nodes
        groups = np.split(here[np.argsort(first, kind="stable")], np.cumsum(counts)[:-1])
        for branch, partner, group in zip(branches, partners, groups, strict=False):
            children = trees[0].children(nodes[0])[branch], trees[1].children(nodes[1])[partner]
            waiting.append((children, group))
    return None


def _branches(tree: Tree, node: int, rows: Dataset, positions: np.ndarray) -> np.ndarray:
    split = tree.split(node)
    return branches_of(split, rows.values[split.column, positions])


@cached
def disagreement(one: Project, other: Project) -> Disagreement:
    """Among the test rows if there are any, else the training rows."""

    (rows, measured_on), (same_rows, _) = scored_rows(one), scored_rows(other)
    first, second = decide(one.tree, rows.values), decide(other.tree, same_rows.values)
    gaps = np.abs(first - second)
    if rows.schema.regression:
        found = np.flatnonzero(gaps > 1e-9 * np.sqrt(one.tree.impurity[0]))
        found = found[np.argsort(-gaps[found], kind="stable")]
    else:
        found = np.flatnonzero(gaps)
    answers = first[found], second[found]
    return Disagreement(rows.rows[found], answers, rows.target[found], len(rows), measured_on)
