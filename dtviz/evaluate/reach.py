"""The table's own rows by segment, those without an answer too: what a list of rows to act on has."""

import numpy as np

from dtviz.cache import cached
from dtviz.data.encoding import encode, encode_target
from dtviz.data.table import Table
from dtviz.evaluate.segments import segments
from dtviz.project import Project
from dtviz.tree.routing import single_leaves
from dtviz.tree.tree import Tree


@cached
def table_leaves(table: Table, tree: Tree) -> np.ndarray:
    return single_leaves(tree, encode(tree.schema, table.frame))[0]


def table_counts(project: Project) -> tuple[np.ndarray, np.ndarray]:
    """By node: the rows, and those with the outcome."""
    return _counts(project.table, project.tree, segments(project).outcome)


@cached
def _counts(table: Table, tree: Tree, outcome: int | None) -> tuple[np.ndarray, np.ndarray]:
    leaves, schema = table_leaves(table, tree), tree.schema
    hits = (
        leaves[:0]
        if outcome is None
        else leaves[encode_target(schema, table.frame[schema.target]) == outcome]
    )
    return np.bincount(leaves, minlength=len(tree)), np.bincount(hits, minlength=len(tree))
