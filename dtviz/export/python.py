"""A tree as a Python module that needs only the standard library."""

import math
import textwrap
from pathlib import Path
from typing import Any

from dtviz.data.conventions import ColumnForm
from dtviz.data.schema import Column
from dtviz.data.steps import Blanks, Preparation, TwoClasses, as_number
from dtviz.i18n import Translator
from dtviz.tree.conditions import OneOf, Range, Sides, route
from dtviz.tree.tree import Tree


def python_module(tree: Tree, t: Translator) -> str:
    """The tree is a flat table of nodes: Python cannot compile `if`s nested a hundred deep."""
    rules = tree.first_rules
    nodes = [_node(tree, node, int(rules[node])) for node in range(len(tree))]
    asked = {test["column"] for node in nodes for test in node.get("tests", ())}
    columns = {
        column.name: _column(column, tree.schema.form_of(column.name))
        | _steps(column, tree.schema.preparation)
        for column in tree.schema.columns
        if column.name in asked
    }
    constants = [
        f"TARGET = {tree.schema.target!r}",
        f"CLASSES = {tree.schema.classes!r}",
        f"TIE = {tree.tie!r}",
        *([comment(t("code.steps"))] if tree.schema.preparation else []),
        _table("COLUMNS", columns),
        comment(t("code.nodes")),
        _table("NODES", dict(enumerate(nodes))),
    ]
    template = Path(__file__).with_name("standalone.py").read_text("utf-8").split("\n", 1)[1]
    imports, code = template.split("# <tree>\n")[0], template.split("# </tree>")[1]
    return f"{comment(t('code.module'))}\n{imports}{code[2:]}\n\n" + "\n".join(constants) + "\n"


def comment(text: str) -> str:
    """For the catalogues' own sentences. Users' text goes into code only through `repr`."""
    return "\n".join(f"# {line}" for line in textwrap.wrap(text, 100))


def _table(name: str, entries: dict[Any, Any]) -> str:
    return f"{name} = {{\n" + "".join(f"    {key!r}: {value!r},\n" for key, value in entries.items()) + "}"


def _column(column: Column, form: ColumnForm) -> dict[str, Any]:
    described: dict[str, Any] = {"kind": column.kind}
    written = {"decimal": form.decimal, "sign": form.sign, "unit": form.unit, "day_first": form.day_first}
    described |= {name: way for name, way in written.items() if way is not None}
    if column.kind == "date":
        described["step"] = column.step
    if column.edges is not None:
        described["edges"] = column.edges
    elif not column.continuous:
        described["values"] = tuple(_keys(column)[: len(column.categories)])
    return described | ({"unseen_apart": True} if column.merged and column.kind == "category" else {})


def _steps(column: Column, preparation: Preparation) -> dict[str, Any]:
    source = preparation.source_of(column.name)
    blanks, two = preparation.step(Blanks, source), preparation.step(TwoClasses, source)
    are_numbers = preparation.kind_of(source) == "number"

    def cell(value: str) -> str | float:
        return number if are_numbers and (number := as_number(value)) is not None else value

    steps: dict[str, Any] = {"from": source} if source != column.name else {}
    if blanks:
        steps["blanks"] = tuple(map(cell, blanks.codes))
        steps |= {"decimal": ","} if blanks.numbers == "," else {}
    if two:
        ends = two.selection.least, two.selection.most
        steps["two_classes"] = (tuple(map(cell, two.selection.values)), *ends, two.chosen, two.rest)
    elif labels := preparation.labels(source):
        steps["labels"] = {cell(value): label for value, label in labels.items()}
    return steps | ({"from_numbers": True} if are_numbers and steps.keys() - {"from"} else {})


def _keys(column: Column) -> list[Any]:
    """By code, what the module turns a cell into."""
    known = column.labels if column.kind == "category" else column.categories
    return [*(known if column.edges is None else range(len(column.edges) + 1)), None]


def _node(tree: Tree, node: int, rule: int) -> dict[str, Any]:
    answer = {"answer": tree.answers[node].tolist()}
    if tree.is_leaf[node]:
        return {"rule": rule, **answer}
    children, way = tree.children(node), route(tree, node)
    otherwise = {children[branch]: share for branch, share in way.otherwise.items()}
    return {"tests": [_test(tree, sides, children) for sides in way.splits], "otherwise": otherwise, **answer}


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
