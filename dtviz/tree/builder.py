"""Making a tree from nodes, and the checks that every tree passes: the kernels check no bounds."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from dtviz.data.schema import Schema
from dtviz.errors import DtvizError
from dtviz.tree.layout import BRANCHES, BY_SHARE, CUT, GROUPS, NODE, STAYS, Criterion, Stop
from dtviz.tree.split import Cut, Groups, Split, SplitWriter, Surrogate, branch_count
from dtviz.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class Node:
    """The fields mean what they do in `Tree` and in `NODE`."""

    statistics: Sequence[float]
    split: Split | None = None
    children: Sequence["Node"] = ()
    counts: Sequence[float] | None = None  # None if every row weighs 1
    surrogates: Sequence[Surrogate] | None = None  # None if the node asks none
    blanks: int = STAYS
    training_blanks: int | None = None  # None for the same as `blanks`
    stop: Stop = Stop.NONE
    by_hand: bool = False
    significance: tuple[float, float] | None = None


def build(
    schema: Schema,
    root: Node,
    criterion: Criterion,
    tie: float = 0.0,
    class_weight: Sequence[float] | None = None,
) -> Tree:
    listed, parents, writer = [root], [-1], SplitWriter()
    for position, node in enumerate(listed):
        listed += node.children
        parents += [position] * len(node.children)
    nodes, reached = np.zeros(len(listed), NODE), 1
    nodes["parent"], nodes["origin"] = parents, np.arange(len(nodes))
    for node, record in zip(listed, nodes, strict=True):
        record["first_child"], record["n_children"] = reached, len(node.children)
        nodes["depth"][reached : (reached := reached + len(node.children))] = record["depth"] + 1
        record["stop"], record["by_hand"] = node.stop, node.by_hand
        record["blanks"], record["asks_surrogates"] = node.blanks, node.surrogates is not None
        record["training_blanks"] = node.blanks if node.training_blanks is None else node.training_blanks
        record["first_split"] = len(writer)
        _write_tests(node, schema, writer)
        record["n_splits"] = len(writer) - record["first_split"]
    width = len(schema.class_labels)
    statistics = _lines([node.statistics for node in listed], width or 3)
    counts = None
    if any(node.counts is not None for node in listed):
        own = [node.statistics[: width or 1] if node.counts is None else node.counts for node in listed]
        counts = _lines(own, width or 1)
    weights = np.ones(width or 1) if class_weight is None else _lines([class_weight], width)[0]
    splits, members = writer.arrays()
    for node, first in zip(listed, nodes["first_split"], strict=True):
        if node.split and node.significance:
            splits["statistic"][first], splits["log_p"][first] = node.significance
    return checked(Tree(schema, criterion, tie, nodes, splits, members, statistics, weights, counts))


def checked(tree: Tree) -> Tree:
    """Refuse a tree that a row could not safely be sent down, or that would answer with no number."""
    inner = tree.nodes.compress(~tree.is_leaf)
    require((tree.criterion == "squared_error") == tree.schema.regression, "criterion")
    for rule in ("blanks", "training_blanks"):
        require(((inner[rule] >= BY_SHARE) & (inner[rule] < inner["n_children"])).all(), rule)
    columns, splits = tree.schema.columns, tree.splits
    require(((splits["column"] >= 0) & (splits["column"] < len(columns))).all(), "column")
    continuous, n_codes = np.array([(column.continuous, column.n_codes) for column in columns]).T
    require((continuous[splits["column"]] == (splits["kind"] == CUT)).all(), "kind")
    require(not np.isnan(splits["limit"]).any(), "thresholds")
    grouped = splits[splits["kind"] == GROUPS]
    highest = tree.members[grouped["first_member"] + grouped["n_members"] - 1, 0]
    require((tree.members >= 0).all() and (highest < n_codes[grouped["column"]]).all(), "groups")
    wide = inner[splits["kind"][inner["first_split"]] == BRANCHES]
    require((wide["n_children"] >= n_codes[splits["column"][wide["first_split"]]]).all(), "children")
    with np.errstate(all="ignore"):
        below = np.bincount(tree.nodes["parent"][1:], tree.weight[1:], len(tree))
        require(tree.weight[0] > 0 and (tree.is_leaf | ((tree.weight > 0) & (below > 0))).all(), "counts")
        require(np.isfinite(tree.answers).all() and ((tree.rows > 0) | (tree.weight == 0)).all(), "counts")
    return tree


def check_split(split: Split, schema: Schema) -> None:
    """Refuse a split that does not suit its column, or that gives a value two branches."""
    require(0 <= split.column < len(schema.columns), "column")
    column = schema.columns[split.column]
    require(column.undivided.continuous if isinstance(split, Cut) else column.n_codes, "kind")
    if isinstance(split, Cut):
        ends = [-np.inf, *split.thresholds, np.inf]
        require(branch_count(split, 0) > 1 and all(low < high for low, high in pairwise(ends)), "thresholds")
    elif isinstance(split, Groups):
        codes = [code for group in split.groups for code in group]
        distinct = {code for code in codes if 0 <= code < column.n_codes}
        most = max(column.n_codes + (split.blanks is not None), 2)
        require(0 < len(codes) == len(distinct) and 2 <= len(split.groups) <= most, "groups")
    if split.blanks is not None:
        last = len(split.thresholds) + 1 if isinstance(split, Cut) else branch_count(split, 0) - 1
        require(0 <= split.blanks <= last, "blanks")


def _write_tests(node: Node, schema: Schema, writer: SplitWriter) -> None:
    require((node.split is None) == (not node.children), "children")
    if node.split is None:
        return
    branches = list(range(len(node.children)))
    check_split(node.split, schema)
    require(branch_count(node.split, schema.columns[node.split.column].n_codes) == len(branches), "children")
    require(node.split.blanks in (None, node.blanks), "blanks")
    writer.add(node.split)
    for surrogate in node.surrogates or ():
        check_split(surrogate.split, schema)
        require(
            branch_count(surrogate.split, 0) == len(branches) and surrogate.split.blanks is None, "surrogates"
        )
        require(sorted(surrogate.to) == branches, "surrogates")
        writer.add(surrogate.split, surrogate.to, surrogate.agreement)


def _lines(lines: list[Sequence[float]], width: int) -> np.ndarray:
    require(all(len(line) == width for line in lines), "counts")
    return np.array(lines, float)


def require(holds: object, field: str) -> None:
    if not holds:
        raise DtvizError("unsound_tree", field=field)
