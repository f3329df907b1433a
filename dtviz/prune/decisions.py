"""What a pruner decided at each node it judged, and the one function that applies it."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from dtviz.tree.tree import Tree

EQUAL = 1e-9  # relative; equality prunes


class Verdict(IntEnum):
    KEEP = 0
    COLLAPSE = 1
    RAISE = 2  # EBP: the heaviest child's subtree takes the node's place
    PROTECTED = 3  # it would have gone, but a split made by hand depends on it


@dataclass(frozen=True, eq=False)
class Decisions:
    """Parallel arrays in the order of judging. After raising, EBP judges a node again."""

    nodes: np.ndarray  # in the grown tree
    verdicts: np.ndarray
    as_leaf: np.ndarray  # the two numbers compared
    as_subtree: np.ndarray
    evidence: dict[str, np.ndarray]  # whatever else the method used, by name

    def __len__(self) -> int:
        return len(self.nodes)


@dataclass(frozen=True, eq=False)
class Pruned:
    tree: Tree
    decisions: Decisions
    alpha: float | None = None  # the one that CCP applied


def judged(
    tree: Tree,
    nodes: np.ndarray,
    goes: np.ndarray,
    as_leaf: np.ndarray,
    as_subtree: np.ndarray,
    **evidence: np.ndarray,
) -> Decisions:
    """Record the judgement of `nodes`. The other arrays cover the whole tree."""
    verdicts = np.where(goes, np.where(tree.protected, Verdict.PROTECTED, Verdict.COLLAPSE), Verdict.KEEP)
    kept = {name: values[nodes] for name, values in evidence.items()}
    return Decisions(nodes, verdicts[nodes], as_leaf[nodes], as_subtree[nodes], kept)


def apply(tree: Tree, decisions: Decisions, alpha: float | None = None) -> Pruned:
    which = np.zeros(len(tree), bool)
    which[decisions.nodes[decisions.verdicts == Verdict.COLLAPSE]] = True
    return Pruned(tree.collapsed(which), decisions, alpha)


def judge_children_first(tree: Tree, as_leaf: np.ndarray, own: np.ndarray, portion: np.ndarray) -> Decisions:
    """Compare each node as a leaf with its subtree as already pruned.

    A subtree's number is the node's `own` part plus, from each child, `portion` of the child's number.
    """
    as_subtree, goes = own.astype(float), np.zeros(len(tree), bool)
    for level in reversed(tree.levels):
        goes[level] = as_leaf[level] <= as_subtree[level] * (1 + EQUAL)
        is_leaf = tree.is_leaf[level] | (goes[level] & ~tree.protected[level])
        if level.start:
            passed_up = np.where(is_leaf, as_leaf[level], as_subtree[level]) * portion[level]
            np.add.at(as_subtree, tree.nodes["parent"][level], passed_up)
    return judged(tree, np.flatnonzero(~tree.is_leaf)[::-1], goes, as_leaf, as_subtree)
