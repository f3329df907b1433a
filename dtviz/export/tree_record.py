"""A fitted tree as the named fields of a project file, and back. See docs/project-format.md.

msgspec checks each value's type and size; the builder then checks that they make a tree.
"""

import re
from dataclasses import replace
from itertools import pairwise
from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct

from dtviz.data import limits
from dtviz.data.conventions import Conventions
from dtviz.data.schema import DATE_RANGE, DAY, Column, Kind, Numbers, Schema
from dtviz.data.steps import LARGEST, Finite
from dtviz.export.steps_record import StepsRecord, read_steps, steps_record
from dtviz.tree.builder import Node, build, check_split, require
from dtviz.tree.layout import BY_SHARE, STAYS, Comparison, Criterion, Stop
from dtviz.tree.short_forms import said_in
from dtviz.tree.split import Branches, Cut, Groups, Split, Surrogate
from dtviz.tree.tree import Tree

Amount = Annotated[float, Meta(ge=0, le=LARGEST)]
Index = Annotated[int, Meta(ge=0, lt=2**31)]
_Rows = Annotated[float, Meta(ge=0, le=1e15)]
_Weight = Annotated[float, Meta(ge=0, le=1e115)]
_Labels = tuple[str | bool | int | float, ...]
_BlankRule = Index | Literal["stays", "by_share"]

_STOPS = {stop.name.lower(): stop for stop in Stop}
_COMPARISONS = {comparison.name.lower(): comparison for comparison in Comparison}
_BLANKS = {"stays": STAYS, "by_share": BY_SHARE}
_BLANK_NAMES: dict[int, _BlankRule] = {STAYS: "stays", BY_SHARE: "by_share"}


class SplitRecord(Struct, omit_defaults=True):
    column: Index
    kind: Literal["cut", "groups", "branches"]
    thresholds: tuple[Finite, ...] = ()
    comparison: str = ""
    groups: tuple[tuple[Index, ...], ...] = ()
    absent: tuple[Index, ...] = ()
    blanks: Index | None = None


class _SurrogateRecord(SplitRecord, kw_only=True):
    to: tuple[Index, ...]
    agreement: Finite


class _NodeRecord(Struct, omit_defaults=True):
    counts: list[_Rows] | None = None
    weights: list[_Weight] | None = None
    rows: _Rows | None = None
    mean: Annotated[float, Meta(ge=-1e101, le=1e101)] | None = None
    squared_error: Amount | None = None
    weight: _Weight | None = None
    by_hand: bool = False
    stop: str = ""
    split: SplitRecord | None = None
    children: tuple[Index, ...] = ()
    statistic: Amount | None = None
    log_p: Finite | None = None
    surrogates: list[_SurrogateRecord] | None = None
    blanks: _BlankRule | None = None
    training_blanks: _BlankRule | None = None


class _ColumnRecord(Struct, rename={"step": "date_step", "edges": "range_edges", "ranked": "ordered"}):
    """The fields of a `Column`."""

    name: str
    kind: Kind
    categories: _Labels
    step: float
    blank_branch: bool
    edges: tuple[Finite, ...] | None = None
    numbers: Numbers = "any"
    short_forms: tuple[tuple[Finite, Finite], ...] = ()
    ranked: bool = False
    merged: bool = False
    percent: bool = False


class TreeRecord(Struct, kw_only=True):
    criterion: Criterion
    tie: Annotated[float, Meta(ge=0, le=1)]
    columns: Annotated[list[_ColumnRecord], Meta(min_length=1)]
    classes: Annotated[_Labels, Meta(min_length=1, max_length=limits.MAX_CLASSES)] | None = None
    conventions: Conventions | None = None
    weight_column: str | None = None
    counts_column: str | None = None
    steps: StepsRecord = msgspec.field(default_factory=list)
    class_weights: list[Amount] | None = None
    nodes: list[_NodeRecord]
    whole_rows: list[list[Finite]] | None = None
    unseen_rows: list[list[Finite]] | None = None


def field_at_fault(error: msgspec.ValidationError) -> str:
    """msgspec's message ends with the field that is missing, or with the path to a wrong one."""
    named = re.findall(r"missing required field `(\w+)`", str(error)) or re.findall(r"\.(\w+)", str(error))
    return named[-1] if named else "project"


def tree_record(tree: Tree) -> TreeRecord:
    schema, fields = tree.schema, _ColumnRecord.__struct_fields__
    return TreeRecord(
        criterion=tree.criterion,
        tie=tree.tie,
        columns=[_ColumnRecord(*(getattr(column, field) for field in fields)) for column in said_in(tree)],
        classes=schema.classes,
        conventions=schema.conventions,
        weight_column=schema.weight,
        counts_column=schema.counts,
        steps=steps_record(schema.preparation),
        class_weights=None if schema.regression else tree.class_weight.tolist(),
        nodes=[_node_record(tree, node) for node in range(len(tree))],
        whole_rows=None if tree.whole_rows is None else tree.whole_rows[tree.is_leaf].tolist(),
        unseen_rows=None if tree.unseen_rows is None else tree.unseen_rows[tree.is_leaf].tolist(),
    )


def split_record(split: Split) -> SplitRecord:
    if isinstance(split, Cut):
        return SplitRecord(
            split.column, "cut", split.thresholds, split.comparison.name.lower(), blanks=split.blanks
        )
    if isinstance(split, Groups):
        return SplitRecord(
            split.column, "groups", groups=split.groups, absent=split.absent, blanks=split.blanks
        )
    return SplitRecord(split.column, "branches")


def _node_record(tree: Tree, node: int) -> _NodeRecord:
    statistics, counts = np.nan_to_num(tree.statistics[node]).tolist(), tree.counts[node].tolist()
    record, is_weighted = _NodeRecord(by_hand=bool(tree.nodes["by_hand"][node])), tree.row_counts is not None
    if tree.schema.regression:
        weight, record.mean, record.squared_error = statistics
        record.rows, record.weight = counts[0], weight if is_weighted else None
    else:
        record.counts, record.weights = counts, statistics if is_weighted else None
    if tree.is_leaf[node]:
        record.stop = tree.stop(node).name.lower()
        return record
    record.split, record.children = split_record(tree.split(node)), tuple(tree.children(node))
    if tested := tree.significance(node):
        record.statistic, record.log_p = np.nan_to_num(tested).tolist()  # JSON has no infinity
    if tree.nodes["asks_surrogates"][node]:
        record.surrogates = [
            _SurrogateRecord(*msgspec.structs.astuple(split_record(s.split)), to=s.to, agreement=s.agreement)
            for s in tree.surrogates(node)
        ]
    rules = tree.blanks(node), int(tree.nodes["training_blanks"][node])
    record.blanks, record.training_blanks = (_BLANK_NAMES.get(rule, rule) for rule in rules)
    return record


def read_tree(record: TreeRecord, target: str) -> Tree:
    schema = _read_schema(record, target)
    # Children must be the next nodes that nothing has reached, which rules out cycles and orphans.
    reached = 1
    for position, entry in enumerate(record.nodes):
        following = tuple(range(reached, reached + len(entry.children)))
        require(position < reached and entry.children == following, "children")
        reached += len(following)
    require(reached == len(record.nodes), "children")
    nodes: dict[int, Node] = {}
    for position, entry in reversed(list(enumerate(record.nodes))):
        nodes[position] = _read_node(entry, schema, [nodes.pop(child) for child in entry.children])
    require(schema.regression == (record.class_weights is None), "class_weights")
    tree = build(schema, nodes[0], record.criterion, record.tie, record.class_weights)
    whole, unseen = (_read_sums(tree, record, field) for field in ("whole_rows", "unseen_rows"))
    return replace(tree, whole_rows=whole, unseen_rows=unseen)


def _read_sums(tree: Tree, record: TreeRecord, field: str) -> np.ndarray | None:
    if (lines := getattr(record, field)) is None:
        return None
    sums = np.zeros_like(np.column_stack(tree.leaf_sums))
    require(np.shape(lines) == sums[tree.is_leaf].shape, field)
    sums[tree.is_leaf] = lines
    return sums


def _read_node(entry: _NodeRecord, schema: Schema, children: list[Node]) -> Node:
    statistics, counts = _read_statistics(entry, schema)
    if entry.split is None:
        require(entry.stop in _STOPS, "stop")
        return Node(statistics, None, children, counts, stop=_STOPS[entry.stop], by_hand=entry.by_hand)
    surrogates = None if entry.surrogates is None else [_read_surrogate(s, schema) for s in entry.surrogates]
    tested = None
    if entry.statistic is not None and entry.log_p is not None:
        tested = (np.inf, -np.inf) if entry.statistic == LARGEST else (entry.statistic, entry.log_p)
    rules = surrogates, _read_blanks(entry.blanks), _read_blanks(entry.training_blanks)
    split = read_split(entry.split, schema)
    return Node(statistics, split, children, counts, *rules, by_hand=entry.by_hand, significance=tested)


def _read_statistics(node: _NodeRecord, schema: Schema) -> tuple[list[float], list[float] | None]:
    """Return a node's statistics and, if its rows have weights, its counts."""
    if not schema.regression:
        require(node.counts, "counts")
        return (node.counts or [], None) if node.weights is None else (node.weights, node.counts)
    figures = [figure for figure in (node.rows, node.mean, node.squared_error) if figure is not None]
    require(len(figures) == 3, "mean")
    return (figures, None) if node.weight is None else ([node.weight, *figures[1:]], figures[:1])


def _read_surrogate(record: _SurrogateRecord, schema: Schema) -> Surrogate:
    split = read_split(record, schema)
    require(not isinstance(split, Branches), "surrogates")
    assert not isinstance(split, Branches)
    return Surrogate(split, record.to, record.agreement)


def _read_blanks(rule: _BlankRule | None) -> int:
    require(rule is not None, "blanks")
    return rule if isinstance(rule, int) else _BLANKS[str(rule)]


def read_split(record: SplitRecord, schema: Schema) -> Split:
    split: Split = Branches(record.column)
    if record.kind == "cut":
        require(record.comparison in _COMPARISONS, "comparison")
        split = Cut(record.column, record.thresholds, _COMPARISONS[record.comparison], record.blanks)
    elif record.kind == "groups":
        split = Groups(record.column, record.groups, record.absent, record.blanks)
    check_split(split, schema)
    require(_can_hold(schema.columns[split.column].kind, record.thresholds), "thresholds")
    return split


def _read_schema(record: TreeRecord, target: str) -> Schema:
    columns = tuple(map(_read_column, record.columns))
    require(len({target, *(column.name for column in columns)}) == len(columns) + 1, "columns")
    require(_are_labels(record.classes or ()), "classes")
    preparation = read_steps(record.steps)
    return Schema(
        columns,
        target,
        record.classes,
        record.conventions,
        record.weight_column,
        preparation,
        record.counts_column,
    )


def _read_column(record: _ColumnRecord) -> Column:
    column, kind = Column(**msgspec.structs.asdict(record)), record.kind
    require(_are_labels(column.categories) and _can_hold(kind, column.categories), "categories")
    if column.edges is not None:
        require(kind != "category" and not column.categories and _can_hold(kind, column.edges), "range_edges")
        require(all(low < high for low, high in pairwise(column.edges)), "range_edges")
    require(column.step in (0, 1, DAY), "date_step")
    require(kind == "number" or (column.numbers == "any" and not column.short_forms), "numbers")
    require(kind == "category" or not column.ranked, "ordered")
    return column


def _are_labels(values: _Labels) -> bool:
    """Distinct categories or classes: all text, or all numbers and booleans."""
    return len({isinstance(value, str) for value in values}) <= 1 and len(set(values)) == len(values)


def _can_hold(kind: Kind, values: _Labels) -> bool:
    low, high = DATE_RANGE if kind == "date" else (-LARGEST, LARGEST)
    return kind == "category" or all(not isinstance(v, str | bool) and low <= v <= high for v in values)
