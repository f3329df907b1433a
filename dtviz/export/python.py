"""A tree as a Python module that needs only the standard library."""

import inspect
import math
import re
import textwrap
from dataclasses import fields
from typing import Any

import numpy as np

from dtviz.data.cells import dates, formulas, numbers, spec, text
from dtviz.data.cells.spec import ColumnSpec
from dtviz.data.schema import Column
from dtviz.evaluate.policy import Policy
from dtviz.export import standalone
from dtviz.i18n import Translator
from dtviz.tree.conditions import OneOf, Range, Sides, route
from dtviz.tree.tree import Tree


def python_module(plan: Policy, t: Translator) -> str:
    """The tree is a flat table of nodes: Python cannot compile `if`s nested a hundred deep."""
    tree = plan.tree
    nodes = [_node(plan, node) for node in range(len(tree))]
    rules = {
        int(plan.numbers[leaf]): repr(
            {plan.measure: float(plan.values[leaf]), "action": plan.actions.get(leaf)}
        )
        for leaf in plan.leaves
    }
    asked = {test["column"] for node in nodes for test in node.get("tests", ())}
    columns = {c.name: _column(c, tree.schema.specs[c.name]) for c in tree.schema.columns if c.name in asked}
    constants = [
        f"TARGET = {tree.schema.target!r}",
        f"CLASSES = {tree.schema.classes!r}",
        f"TIE = {tree.tie!r}",
        _table("RULES", rules),
        _table("NAMES", {int(plan.numbers[leaf]): repr(name) for leaf, name in plan.names.items()}),
        *([comment(t("code.steps"))] if tree.schema.preparation else []),
        _table("COLUMNS", columns),
        comment(t("code.nodes")),
        _table("NODES", dict(enumerate(map(repr, nodes)))),
    ]
    return f"{comment(t('code.module'))}\n\n{_code()}\n\n\n" + "\n".join(constants) + "\n"


def comment(sentence: str) -> str:
    """For the catalogues' own sentences. Users' text goes into code only through `repr`."""
    return "\n".join(f"# {line}" for line in textwrap.wrap(sentence, 100))


def _table(name: str, entries: dict[Any, str]) -> str:
    return f"{name} = {{\n" + "".join(f"    {key!r}: {value},\n" for key, value in entries.items()) + "}"


def _code() -> str:
    """The code that reads cells here, and the module's own, as one file."""
    imports, bodies = set(), []
    for module in (text, numbers, dates, formulas, spec, standalone):
        _, head, body = inspect.getsource(module).split("\n\n", 2)
        imports |= set(head.splitlines())
        bodies.append(re.sub(r"(?m)^from dtviz.*\n", "", body).strip())
    return "\n\n\n".join(["\n".join(sorted(imports)), *bodies])


def _spec(described: ColumnSpec) -> str:
    """Without the fields that have their usual value, or that only SQL needs."""
    usual = vars(ColumnSpec("", "")) | {
        name: getattr(described, name) for name in ("heading", "padding", "spellings", "parts")
    }
    given = [
        f"{f.name}={own!r}" for f in fields(described) if (own := getattr(described, f.name)) != usual[f.name]
    ]
    parts = [f"parts=({', '.join(map(_spec, described.parts))},)"] * bool(described.parts)
    return f"ColumnSpec({', '.join(given + parts)})"


def _column(column: Column, described: ColumnSpec) -> str:
    codes: dict[str, Any] = {"step": column.step} if column.step else {}
    if column.edges is not None:
        codes["edges"] = column.edges
    elif not column.continuous:
        codes |= {"values": tuple(_keys(column)[:-1]), "unseen_apart": column.merged}
    return (
        f"{{'spec': {_spec(described)}"
        + "".join(f", {key!r}: {value!r}" for key, value in codes.items())
        + "}"
    )


def _keys(column: Column) -> list[Any]:
    """By code, what the module turns a cell into."""
    known = column.labels if column.kind == "category" else column.categories
    return [*(known if column.edges is None else range(len(column.edges) + 1)), None]


def _node(plan: Policy, node: int) -> dict[str, Any]:
    tree = plan.tree
    answer = {"answer": tree.answers[node].tolist()}
    if not np.allclose(plan.answers[node], tree.answers[node], 1e-12, 0):
        answer["shares"] = plan.answers[node].tolist()
    if tree.is_leaf[node]:
        return {"rule": int(plan.numbers[node]), **answer}
    children, way = tree.children(node), route(tree, node)
    return {
        "tests": [_test(tree, sides, children) for sides in way.splits],
        "otherwise": {children[branch]: share for branch, share in way.otherwise.items()},
        **({} if tree.places_every_row else {"largest": int(tree.largest_child[node])}),
        **answer,
    }


def _test(tree: Tree, sides: Sides, children: range) -> dict[str, Any]:
    column, pairs = tree.schema.columns[sides[0].column], list(zip(sides, children, strict=True))
    if column.continuous:
        *lower, (_, highest) = sorted(
            (side.high.limit if side.high else math.inf, child)
            for side, child in pairs
            if isinstance(side, Range)
        )
        return {"column": column.name, "up_to": dict(lower), "else": highest}
    keys = _keys(column)
    go = {keys[code]: child for side, child in pairs if isinstance(side, OneOf) for code in side.codes}
    return {"column": column.name, "go": go}
