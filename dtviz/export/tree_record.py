"""A fitted tree as the plain named fields of a project file, and back. See docs/project-format.md.

The kernels check no bounds, so reading accepts only what they can safely follow.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from dtviz.data import limits
from dtviz.data.schema import DAY, Column, Schema
from dtviz.export.fields import Record, choice, index, labels, number, require, take, typed
from dtviz.tree.layout import BRANCHES, CUT, GROUPS, NODE, TEST, Stop
from dtviz.tree.split import Branches, Cut, Groups, Split, Surrogate
from dtviz.tree.style import Style
from dtviz.tree.tree import Tree

MOST_ROWS, LARGEST_MEAN = 1e15, 1e101
DATE_RANGE = (-62_135_596_800.0, 253_402_300_799.0)  # the years 1 to 9999, in seconds
_STOPS = {stop.name.lower(): stop for stop in Stop}


def tree_record(tree: Tree) -> Record:
    tree, schema = tree.with_surrogates, tree.schema
    return {
        "columns": [_column_record(column) for column in schema.columns],
        "classes": schema.classes,
        "class_weights": None if schema.regression else tree.class_weight.tolist(),
        "nodes": [_node_record(tree, node) for node in range(len(tree))],
    }


def split_record(split: Split) -> Record:
    if isinstance(split, Cut):
        return {"column": split.column, "kind": "cut", "threshold": split.threshold}
    if isinstance(split, Groups):
        return {"column": split.column, "kind": "groups", "groups": [list(group) for group in split.groups]}
    return {"column": split.column, "kind": "branches"}


def _column_record(column: Column) -> Record:
    return {
        "name": column.name,
        "kind": column.kind,
        "categories": column.categories,
        "date_step": column.step,
        "range_edges": column.edges,
        "blank_branch": column.blank_branch,
    }


def _node_record(tree: Tree, node: int) -> Record:
    statistics = np.nan_to_num(tree.statistics[node]).tolist()
    record: Record = (
        dict(zip(("rows", "mean", "squared_error"), statistics, strict=True))
        if tree.schema.regression
        else {"counts": statistics}
    )
    if tree.nodes["by_hand"][node]:
        record["by_hand"] = True
    if tree.is_leaf[node]:
        return record | {"stop": tree.stop(node).name.lower()}
    record |= {"split": split_record(tree.split(node)), "children": list(tree.children(node))}
    if tree.style.algorithm == "cart":
        record["surrogates"] = [_surrogate_record(surrogate) for surrogate in tree.surrogates(node)]
        went = int(tree.nodes["fallback"][node])
        record["training_blanks"] = None if went < 0 else went
    return record


def _surrogate_record(surrogate: Surrogate) -> Record:
    return split_record(surrogate.split) | {
        "reversed": surrogate.to == (1, 0),
        "agreement": surrogate.agreement,
    }


def read_tree(record: Any, target: str, style: Style) -> Tree:
    schema = _read_schema(record, target, style)
    entries = take(record, "nodes", list)
    require(entries, "nodes")
    nodes, tests = np.zeros(len(entries), NODE), _Tests(schema, style)
    nodes["parent"][0], nodes["origin"], nodes["fallback"] = -1, np.arange(len(nodes)), -1
    reached = 1
    for position, (entry, node) in enumerate(zip(entries, nodes, strict=True)):
        # Children must be the next nodes that nothing has reached, which rules out cycles and orphans.
        children = take(entry, "children", list, [])
        end = reached + len(children)
        require(position < reached and end <= len(nodes), "children")
        require(children == list(range(reached, end)), "children")
        node["first_child"], node["n_children"] = reached, len(children)
        node["by_hand"] = take(entry, "by_hand", bool, False)
        if children:
            nodes["parent"][reached:end], nodes["depth"][reached:end] = position, node["depth"] + 1
            node["first_test"], node["n_tests"] = tests.add(entry, len(children))
            if style.algorithm == "cart" and entry.get("training_blanks") is not None:
                node["fallback"] = index(entry["training_blanks"], 2, "training_blanks")
        else:
            require("split" not in entry, "children")
            node["stop"] = _STOPS[choice(entry.get("stop"), _STOPS, "stop")]
        reached = end
    statistics = np.array([_read_statistics(entry, schema) for entry in entries])
    tree = Tree(schema, style, nodes, *tests.arrays(), statistics, _read_class_weights(record, schema))
    _check_rows(tree)
    return tree


def read_split(record: Any, schema: Schema, style: Style) -> Split:
    kind = choice(take(record, "kind", str), ("cut", "groups", "branches"), "kind")
    position = index(record.get("column"), len(schema.columns), "column")
    column = schema.columns[position]
    require(column.ordered == (kind == "cut"), "kind")
    if kind == "cut":
        return Cut(position, _value(record.get("threshold"), column.kind, "threshold"))
    if kind == "branches":
        require(style.algorithm != "cart" and column.n_codes, "kind")
        return Branches(position)
    groups = tuple(
        tuple(index(code, column.n_codes, "groups") for code in typed(group, list, "groups"))
        for group in take(record, "groups", list)
    )
    codes = [code for group in groups for code in group]
    require(codes and len(set(codes)) == len(codes), "groups")
    require(2 <= len(groups) <= (2 if style.algorithm == "cart" else max(column.n_codes, 2)), "groups")
    return Groups(position, groups)


class _Tests:
    """Collects the splits and surrogates of the nodes into a tree's arrays."""

    def __init__(self, schema: Schema, style: Style) -> None:
        self.schema, self.style = schema, style
        self.tests: list[Record] = []
        self.members: list[tuple[int, int]] = []

    def add(self, node: Record, children: int) -> tuple[int, int]:
        """Return the position of the node's first test, and their number."""
        first, split = len(self.tests), read_split(node.get("split"), self.schema, self.style)
        require(children == self._outcomes(split), "children")
        self._append(split, False, 0.0)
        for record in take(node, "surrogates", list, []):
            require(self.style.algorithm == "cart", "surrogates")
            self._append(
                read_split(record, self.schema, self.style),
                take(record, "reversed", bool),
                number(record.get("agreement"), "agreement"),
            )
        return first, len(self.tests) - first

    def arrays(self) -> tuple[np.ndarray, np.ndarray]:
        tests = np.zeros(len(self.tests), TEST)
        for name in self.tests[0] if self.tests else ():
            tests[name] = [test[name] for test in self.tests]
        tests["limit"] = self.style.limit(tests["threshold"])
        return tests, np.array(self.members, np.int32).reshape(-1, 2)

    def _outcomes(self, split: Split) -> int:
        if isinstance(split, Branches):
            return self.schema.columns[split.column].n_codes
        return len(split.groups) if isinstance(split, Groups) else 2

    def _append(self, split: Split, is_reversed: bool, agreement: float) -> None:
        groups = split.groups[:: -1 if is_reversed else 1] if isinstance(split, Groups) else ()
        members = sorted((code, side) for side, group in enumerate(groups) for code in group)
        self.tests.append(
            {
                "column": split.column,
                "kind": {Cut: CUT, Groups: GROUPS, Branches: BRANCHES}[type(split)],
                "threshold": split.threshold if isinstance(split, Cut) else 0.0,
                "flipped": is_reversed and isinstance(split, Cut),
                "agreement": agreement,
                "first_member": len(self.members),
                "n_members": len(members),
            }
        )
        self.members += members


def _read_schema(record: Any, target: str, style: Style) -> Schema:
    columns = tuple(_read_column(column, style) for column in take(record, "columns", list))
    names = {target, *(column.name for column in columns)}
    require(columns and len(names) == len(columns) + 1, "columns")
    if record.get("classes") is None:
        require(style.algorithm == "cart", "classes")
        return Schema(columns, target, None)
    classes = labels(record["classes"], "classes")
    require(1 <= len(classes) <= limits.MAX_CLASSES, "classes")
    return Schema(columns, target, classes)


def _read_column(record: Any, style: Style) -> Column:
    kind = choice(take(record, "kind", str), ("number", "date", "category"), "kind")
    categories, edges = labels(record.get("categories"), "categories"), None
    if kind != "category":
        categories = tuple(_value(value, kind, "categories") for value in categories)
    if record.get("range_edges") is not None:
        edges = tuple(_value(edge, kind, "range_edges") for edge in take(record, "range_edges", list))
        require(edges and kind != "category" and not categories, "range_edges")
        require(all(low < high for low, high in pairwise(edges)), "range_edges")
    step = number(record.get("date_step"), "date_step")
    require(step in (0, 1, DAY), "date_step")
    column = Column(
        take(record, "name", str), kind, categories, step, edges, take(record, "blank_branch", bool)
    )
    if style.algorithm == "id3":
        require(not column.ordered, "columns")
    else:
        require(column.ordered == (kind != "category") and not column.blank_branch, "columns")
    return column


def _value(value: Any, kind: str, field: str) -> float:
    return number(value, field, *DATE_RANGE) if kind == "date" else number(value, field)


def _read_statistics(node: Record, schema: Schema) -> list[float]:
    if schema.classes is None:
        return [
            number(node.get("rows"), "rows", 0, MOST_ROWS),
            number(node.get("mean"), "mean", -LARGEST_MEAN, LARGEST_MEAN),
            number(node.get("squared_error"), "squared_error", 0),
        ]
    counts = take(node, "counts", list)
    require(len(counts) == len(schema.classes), "counts")
    return [number(count, "counts", 0, MOST_ROWS) for count in counts]


def _read_class_weights(record: Record, schema: Schema) -> np.ndarray:
    if schema.classes is None:
        return np.ones(1)
    weights = take(record, "class_weights", list)
    require(len(weights) == len(schema.classes), "class_weights")
    return np.array([number(weight, "class_weights", 0) for weight in weights])


def _check_rows(tree: Tree) -> None:
    """Every answer must be a number, and a blended row must have a branch to go down."""
    field = "rows" if tree.schema.regression else "counts"
    below = np.bincount(tree.nodes["parent"][1:], tree.rows[1:], len(tree))
    require(tree.rows[0] > 0 and (tree.is_leaf | ((tree.rows > 0) & (below > 0))).all(), field)
    with np.errstate(all="ignore"):
        require(np.isfinite(tree.answers).all(), field)
