"""A tree as a Python module that needs only the standard library."""

import textwrap
from pathlib import Path
from typing import Any

from dtviz.data.schema import Column
from dtviz.explain.rules import first_rules
from dtviz.i18n import Translator
from dtviz.tree.split import Cut, Groups, Split
from dtviz.tree.tree import Tree


def python_module(tree: Tree, t: Translator) -> str:
    """The tree is a flat table of nodes: Python cannot compile `if`s nested a hundred deep."""
    tree, rules = tree.with_surrogates, first_rules(tree)
    nodes = [_node(tree, node, int(rules[node])) for node in range(len(tree))]
    asked = {test["column"] for node in nodes for test in node.get("tests", ())}
    columns = {column.name: _column(column) for column in tree.schema.columns if column.name in asked}
    constants = [
        f"TARGET = {tree.schema.target!r}",
        f"CLASSES = {tree.schema.classes!r}",
        f"TIE = {tree.style.tie!r}",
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


def _column(column: Column) -> dict[str, Any]:
    described: dict[str, Any] = {"kind": column.kind}
    if column.kind == "date":
        described["step"] = column.step
    if column.edges is not None:
        described["edges"] = column.edges
    elif not column.ordered:
        described["values"] = tuple(_keys(column)[: len(column.categories)])
    return described


def _keys(column: Column) -> list[Any]:
    """By code, what the module turns a cell into."""
    known = column.labels if column.kind == "category" else column.categories
    return [*(known if column.edges is None else range(len(column.edges) + 1)), None]


def _node(tree: Tree, node: int, rule: int) -> dict[str, Any]:
    answer = {"answer": tree.answers[node].tolist()}
    if tree.is_leaf[node]:
        return {"rule": rule, **answer}
    children = list(tree.children(node))
    tests = [_test(tree, tree.split(node), children)]
    tests += [_test(tree, s.split, [children[side] for side in s.to]) for s in tree.surrogates(node)]
    if tree.style.blends:
        shares = (tree.weight[children] / tree.weight[node]).tolist()
        otherwise = {child: share for child, share in zip(children, shares, strict=True) if share > 0}
    else:
        otherwise = {children[tree.fallback[node]]: 1.0} if tree.fallback[node] >= 0 else {}
    return {"tests": tests, "otherwise": otherwise, **answer}


def _test(tree: Tree, split: Split, children: list[int]) -> dict[str, Any]:
    column = tree.schema.columns[split.column]
    if isinstance(split, Cut):
        limit = float(tree.style.limit(split.threshold))
        return {"column": column.name, "up_to": limit, "then": children[0], "else": children[1]}
    keys = _keys(column)
    groups = split.groups if isinstance(split, Groups) else [(code,) for code in range(column.n_codes)]
    pairs = zip(groups, children, strict=False)
    return {"column": column.name, "go": {keys[code]: child for group, child in pairs for code in group}}
