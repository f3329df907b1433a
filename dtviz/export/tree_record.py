"""A fitted tree as the named fields of a project file, and back. See docs/project-format.md.

Reading checks each value's type and size; the builder then checks that they make a tree.
"""

from itertools import pairwise
from typing import Any, get_args

import numpy as np

from dtviz.data import limits
from dtviz.data.schema import DATE_RANGE, DAY, Column, Numbers, Schema
from dtviz.export.conventions_record import conventions_record, read_conventions
from dtviz.export.fields import Damaged, Record, choice, index, labels, number, require, take, typed
from dtviz.export.steps_record import read_steps, steps_record
from dtviz.tree.builder import Node, build, check_split
from dtviz.tree.layout import BY_SHARE, STAYS, Comparison, Criterion, Stop
from dtviz.tree.short_forms import said_in
from dtviz.tree.split import Branches, Cut, Groups, Split, Surrogate
from dtviz.tree.tree import Tree

MOST_ROWS, LARGEST_MEAN, LARGEST_WEIGHT = 1e15, 1e101, 1e115
_STOPS = {stop.name.lower(): stop for stop in Stop}
_COMPARISONS = {comparison.name.lower(): comparison for comparison in Comparison}
_BLANKS = {"stays": STAYS, "by_share": BY_SHARE}
_BLANK_NAMES = {code: name for name, code in _BLANKS.items()}


def tree_record(tree: Tree) -> Record:
    schema = tree.schema
    return {
        "criterion": tree.criterion,
        "tie": tree.tie,
        "columns": [_column_record(column) for column in said_in(tree)],
        "classes": schema.classes,
        "conventions": conventions_record(schema.conventions),
        "weight_column": schema.weight,
        "steps": steps_record(schema.preparation),
        "class_weights": None if schema.regression else tree.class_weight.tolist(),
        "nodes": [_node_record(tree, node) for node in range(len(tree))],
    }


def split_record(split: Split) -> Record:
    if isinstance(split, Cut):
        return {
            "column": split.column,
            "kind": "cut",
            "thresholds": list(split.thresholds),
            "comparison": split.comparison.name.lower(),
        }
    if isinstance(split, Groups):
        record = {"column": split.column, "kind": "groups", "groups": [list(group) for group in split.groups]}
        return record | ({"absent": list(split.absent)} if split.absent else {})
    return {"column": split.column, "kind": "branches"}


def _column_record(column: Column) -> Record:
    return {
        "name": column.name,
        "kind": column.kind,
        "categories": column.categories,
        "date_step": column.step,
        "range_edges": column.edges,
        "blank_branch": column.blank_branch,
        "numbers": column.numbers,
        "short_forms": column.short_forms,
        "ordered": column.ranked,
        "merged": column.merged,
    }


def _node_record(tree: Tree, node: int) -> Record:
    statistics, counts = np.nan_to_num(tree.statistics[node]).tolist(), tree.counts[node].tolist()
    record: Record = {"counts": counts}
    weights: Record = {"weights": statistics}
    if tree.schema.regression:
        weight, mean, squared_error = statistics
        record, weights = (
            {"rows": counts[0], "mean": mean, "squared_error": squared_error},
            {"weight": weight},
        )
    if tree.row_counts is not None:
        record |= weights
    if tree.nodes["by_hand"][node]:
        record["by_hand"] = True
    if tree.is_leaf[node]:
        return record | {"stop": tree.stop(node).name.lower()}
    record |= {"split": split_record(tree.split(node)), "children": list(tree.children(node))}
    if tested := tree.significance(node):
        record["statistic"], record["log_p"] = np.nan_to_num(tested).tolist()  # JSON has no infinity
    if tree.nodes["asks_surrogates"][node]:
        record["surrogates"] = [
            split_record(one.split) | {"to": list(one.to), "agreement": one.agreement}
            for one in tree.surrogates(node)
        ]
    rules = {"blanks": tree.blanks(node), "training_blanks": int(tree.nodes["training_blanks"][node])}
    return record | {name: _BLANK_NAMES.get(rule, rule) for name, rule in rules.items()}


def read_tree(record: Any, target: str) -> Tree:
    schema, entries = _read_schema(record, target), take(record, "nodes", list)
    # Children must be the next nodes that nothing has reached, which rules out cycles and orphans.
    reached = 1
    for position, entry in enumerate(entries):
        children = take(entry, "children", list, [])
        require(position < reached and children == list(range(reached, reached + len(children))), "children")
        reached += len(children)
    require(reached == len(entries), "children")
    nodes: dict[int, Node] = {}
    for position, entry in reversed(list(enumerate(entries))):
        nodes[position] = _read_node(entry, schema, [nodes.pop(child) for child in entry.get("children", ())])
    weights = None if schema.regression else _amounts(record, "class_weights", np.inf)
    criterion = choice(record.get("criterion"), get_args(Criterion), "criterion")
    return build(schema, nodes[0], criterion, number(record.get("tie"), "tie", 0, 1), weights)


def _read_node(entry: Record, schema: Schema, children: list[Node]) -> Node:
    statistics, counts = _read_statistics(entry, schema)
    by_hand = take(entry, "by_hand", bool, False)
    if "split" not in entry:
        stop = _STOPS[choice(entry.get("stop"), _STOPS, "stop")]
        return Node(statistics, None, children, counts, stop=stop, by_hand=by_hand)
    surrogates = None
    if "surrogates" in entry:
        surrogates = [_read_surrogate(record, schema) for record in take(entry, "surrogates", list)]
    blanks, training_blanks = (_read_blanks(entry, name) for name in ("blanks", "training_blanks"))
    split = read_split(entry["split"], schema)
    tested = None
    if "statistic" in entry:
        figures = number(entry["statistic"], "statistic", 0), number(entry.get("log_p"), "log_p")
        tested = (np.inf, -np.inf) if figures[0] == np.finfo(float).max else figures
    rules = surrogates, blanks, training_blanks
    return Node(statistics, split, children, counts, *rules, by_hand=by_hand, significance=tested)


def _read_surrogate(record: Any, schema: Schema) -> Surrogate:
    split = read_split(record, schema)
    if isinstance(split, Branches):
        raise Damaged("surrogates")
    to = tuple(index(branch, 2**31, "to") for branch in take(record, "to", list))
    return Surrogate(split, to, number(record.get("agreement"), "agreement"))


def _read_blanks(entry: Record, name: str) -> int:
    rule = entry.get(name)
    return _BLANKS[choice(rule, _BLANKS, name)] if isinstance(rule, str) else index(rule, 2**31, name)


def read_split(record: Any, schema: Schema) -> Split:
    kind = choice(take(record, "kind", str), ("cut", "groups", "branches"), "kind")
    position = index(record.get("column"), len(schema.columns), "column")
    split: Split = Branches(position)
    if kind == "cut":
        ends = (
            _value(end, schema.columns[position].kind, "thresholds")
            for end in take(record, "thresholds", list)
        )
        split = Cut(
            position, tuple(ends), _COMPARISONS[choice(record.get("comparison"), _COMPARISONS, "comparison")]
        )
    elif kind == "groups":
        groups = (typed(group, list, "groups") for group in take(record, "groups", list))
        codes = tuple(tuple(typed(code, int, "groups") for code in group) for group in groups)
        split = Groups(
            position, codes, tuple(typed(code, int, "absent") for code in take(record, "absent", list, []))
        )
    check_split(split, schema)
    return split


def _read_schema(record: Any, target: str) -> Schema:
    columns = tuple(_read_column(column) for column in take(record, "columns", list))
    names = {target, *(column.name for column in columns)}
    require(columns and len(names) == len(columns) + 1, "columns")
    conventions = read_conventions(record.get("conventions"))
    weight = None if record.get("weight_column") is None else take(record, "weight_column", str)
    if record.get("classes") is None:
        return Schema(columns, target, None, conventions, weight, read_steps(record))
    classes = labels(record["classes"], "classes")
    require(1 <= len(classes) <= limits.MAX_CLASSES, "classes")
    return Schema(columns, target, classes, conventions, weight, read_steps(record))


def _read_column(record: Any) -> Column:
    kind = choice(take(record, "kind", str), ("number", "date", "category"), "kind")
    categories, edges = labels(record.get("categories"), "categories"), None
    if kind != "category":
        categories = tuple(_value(value, kind, "categories") for value in categories)
    if record.get("range_edges") is not None:
        edges = tuple(_value(edge, kind, "range_edges") for edge in take(record, "range_edges", list))
        require(kind != "category" and not categories, "range_edges")
        require(all(low < high for low, high in pairwise(edges)), "range_edges")
    step = number(record.get("date_step"), "date_step")
    require(step in (0, 1, DAY), "date_step")
    numbers = choice(record.get("numbers", "any"), get_args(Numbers), "numbers")
    require(numbers == "any" or kind == "number", "numbers")
    pairs = [typed(pair, list, "short_forms") for pair in take(record, "short_forms", list, [])]
    require(all(len(pair) == 2 and kind == "number" for pair in pairs), "short_forms")
    short_forms = tuple((number(long, "short_forms"), number(short, "short_forms")) for long, short in pairs)
    ranked, apart = (take(record, name, bool, False) for name in ("ordered", "merged"))
    require(kind == "category" or not ranked, "ordered")
    name, blank_branch = take(record, "name", str), take(record, "blank_branch", bool)
    return Column(name, kind, categories, step, edges, blank_branch, numbers, short_forms, ranked, apart)


def _value(value: Any, kind: str, field: str) -> float:
    return number(value, field, *DATE_RANGE) if kind == "date" else number(value, field)


def _read_statistics(node: Record, schema: Schema) -> tuple[list[float], list[float] | None]:
    """Return a node's statistics and, if its rows have weights, its counts."""
    if not schema.regression:
        counts = _amounts(node, "counts")
        return (_amounts(node, "weights", LARGEST_WEIGHT), counts) if "weights" in node else (counts, None)
    rows = number(node.get("rows"), "rows", 0, MOST_ROWS)
    statistics = [
        number(node.get("weight", rows), "weight", 0, LARGEST_WEIGHT),
        number(node.get("mean"), "mean", -LARGEST_MEAN, LARGEST_MEAN),
        number(node.get("squared_error"), "squared_error", 0),
    ]
    return statistics, [rows] if "weight" in node else None


def _amounts(record: Record, field: str, most: float = MOST_ROWS) -> list[float]:
    return [number(amount, field, 0, most) for amount in take(record, field, list)]
