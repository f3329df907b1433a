"""A tree as nested dictionaries of plain values."""

import math
from typing import Any

from dtviz.data.schema import Column, as_moment
from dtviz.explain.words import code_name
from dtviz.i18n import Translator
from dtviz.tree.layout import SQUARED_ERROR, Comparison
from dtviz.tree.split import Cut, Groups, Split
from dtviz.tree.tree import Tree


def tree_as_dict(tree: Tree) -> dict[str, Any]:
    nodes = [_node(tree, node) for node in range(len(tree))]
    for node, described in enumerate(nodes):
        if not tree.is_leaf[node]:
            described["children"] = [nodes[child] for child in tree.children(node)]
    return nodes[0]


def _node(tree: Tree, node: int) -> dict[str, Any]:
    statistics = tree.statistics[node]
    described: dict[str, Any]
    if tree.schema.classes is None:
        described = {
            "n": float(tree.weight[node]),
            "mean": float(tree.answers[node, 0]),
            "sse": float(statistics[SQUARED_ERROR]),
        }
    else:
        counts = statistics * tree.class_weight
        described = {
            "n": float(counts.sum()),
            "counts": counts.tolist(),
            "label": tree.schema.classes[tree.labels[node]],
        }
    if tree.row_counts is not None or (tree.class_weight != 1).any():
        described["rows"] = float(tree.rows[node])
    if tree.is_leaf[node]:
        return described | {"stop": tree.stop(node).name.lower()}
    split = tree.split(node)
    if isinstance(split, Groups) and tree.schema.columns[split.column].merged:
        described |= _merged_test(tree, split)
    else:
        described |= _test(tree, split)
    if split.blanks is not None:
        described["blank"] = split.blanks
    if tested := tree.significance(node):
        described |= {"statistic": tested[0], "p_value": math.exp(tested[1])}
    if tree.nodes["asks_surrogates"][node]:
        described["surrogates"] = [
            _test(tree, s.split) | {"to": list(s.to), "agree": s.agreement} for s in tree.surrogates(node)
        ]
    return described


def _test(tree: Tree, split: Split) -> dict[str, Any]:
    column = tree.schema.columns[split.column]
    if isinstance(split, Cut):
        ends = [_threshold(column, end) for end in split.thresholds]
        if not ends:
            return {"feature": column.name, "test": "blank"}
        if ends[1:]:
            return {"feature": column.name, "test": "intervals", "thresholds": ends}
        test = "lt" if split.comparison == Comparison.UNDER else "le"
        return {"feature": column.name, "test": test, "threshold": ends[0]}
    groups = split.groups if isinstance(split, Groups) else [(code,) for code in range(column.n_codes)]
    names = [[code_name(column, code, Translator(), exact=True) for code in group] for group in groups]
    return {
        "feature": column.name,
        "test": "subset" if isinstance(split, Groups) else "multiway",
        "groups": names,
    }


def _merged_test(tree: Tree, split: Groups) -> dict[str, Any]:
    """Neighbouring ranges are given by their thresholds, and the blank by the child that takes it."""
    column = tree.schema.columns[split.column]
    blank = column.n_codes - 1 if column.blank_branch else None
    described: dict[str, Any] = {"feature": column.name}
    for child, group in enumerate(split.groups):
        if blank in group:
            described["blank"] = child
    groups = [[code for code in group if code != blank] for group in split.groups]
    codes = [code for group in groups for code in group]
    if column.edges is not None and codes == list(range(len(column.edges) + 1)):
        ends = [column.edges[group[-1]] for group in groups if group and group[-1] < len(column.edges)]
        return described | {"test": "intervals", "thresholds": [_threshold(column, end) for end in ends]}
    names = [
        [code_name(column, code, Translator(), exact=True) for code in group if code not in split.absent]
        for group in groups
    ]
    return described | {"test": "multiway", "groups": names}


def _threshold(column: Column, value: float) -> float | str:
    return as_moment(value).isoformat() if column.kind == "date" else value
