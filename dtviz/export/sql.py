"""A tree as one SELECT that gives the model's answer for every row, blanks included.

SQLGlot writes the names, values and functions. The CASE around them is the same in every dialect, and is
laid out here as text: a syntax tree would be walked by recursion.
"""

import numpy as np
from sqlglot import exp

from dtviz.errors import DtvizError
from dtviz.explain.rules import first_rules
from dtviz.export.kinds import DIALECTS
from dtviz.export.sql_blend import all_placed, blended_probabilities
from dtviz.export.sql_conditions import ALIAS, Conditions, double
from dtviz.grow.recipe import check_choice
from dtviz.tree.split import Cut, Split
from dtviz.tree.tree import Tree

MOST_NESTING = {"sqlite": 11}  # CASE within CASE; before version 3.46 its parser has a stack of 100
MOST_NESTING_ELSEWHERE = 40
BREAK = "\0"  # where a long condition goes on to a new line; no SQL text can hold this character


def tree_sql(tree: Tree, table: str = "data", dialect: str = "sqlite") -> str:
    check_choice("dialect", dialect, tuple(DIALECTS))
    if not isinstance(table, str) or not all(table.split(".")):
        raise DtvizError("sql.bad_table", value=table)
    texts = (text for column in tree.schema.columns for text in (column.name, *column.labels))
    if BREAK in "".join((table, *texts, *tree.schema.class_labels)):
        raise DtvizError("sql.null_character")
    conditions = Conditions(tree, dialect)
    source = ".".join(conditions.sql(exp.to_identifier(part)) for part in table.split("."))
    if tree.style.blends and len(tree) > 1 and len(tree.schema.class_labels) > 1:
        return _blending_select(conditions, f"{source} AS {ALIAS}")
    answer = _Case(conditions).text(1)
    if tree.schema.regression:
        answer = f"CAST({answer} AS {conditions.sql(exp.DataType.build('double'))})"
    return f"SELECT\n  {ALIAS}.*,\n  {answer} AS prediction\nFROM {source} AS {ALIAS}\n"


def _blending_select(conditions: Conditions, source: str) -> str:
    """The readable CASE for complete rows, and the likeliest class of the blend for the others."""
    tree, dialect = conditions.tree, conditions.dialect
    names = [f"dtviz_blend_{label + 1}" for label in range(len(tree.schema.class_labels))]
    complete = all_placed(conditions)
    sums = ",\n".join(
        f"    CASE WHEN {complete} THEN NULL ELSE\n      {terms}\n    END AS {name}"
        for name, terms in zip(names, blended_probabilities(conditions), strict=True)
    )
    largest = exp.func("GREATEST", *map(exp.column, names), dialect=dialect).sql(dialect)
    likeliest = "".join(
        f"    WHEN {name} >= {largest} - {double(tree.style.tie)} THEN {conditions.constant(label)}\n"
        for name, label in zip(names, tree.schema.classes or (), strict=True)
    )
    # Without this, these planners copy each sum to every place that names it.
    fence = {"sqlite": "\n  LIMIT -1 OFFSET 0", "postgres": "\n  OFFSET 0"}.get(dialect, "")
    return (
        f"SELECT\n  {ALIAS}.*,\n  CASE\n    WHEN {names[0]} IS NULL THEN {_Case(conditions).text(2)}\n"
        f"{likeliest}  END AS prediction\n"
        f"FROM (\n  SELECT\n    {ALIAS}.*,\n{sums}\n  FROM {source}{fence}\n) AS {ALIAS}\n"
    )


class _Case:
    """Writes the tree as a CASE. The branch that would nest deepest continues its parent's list of WHENs,
    so nesting grows with the logarithm of the leaves, however deep the tree."""

    def __init__(self, conditions: Conditions) -> None:
        self.conditions, self.tree = conditions, conditions.tree
        self.rules = first_rules(self.tree)
        self.nesting = np.zeros(len(self.tree), int)
        for node in np.flatnonzero(~self.tree.is_leaf)[::-1]:
            *others, deepest = np.sort(self.nesting[self.tree.children(node)])
            self.nesting[node] = max(deepest, max(others, default=0) + 1)
        nesting = self.nesting[0] + self.tree.style.blends  # blending wraps it in one more CASE
        if nesting > MOST_NESTING.get(conditions.dialect, MOST_NESTING_ELSEWHERE):
            raise DtvizError("sql.too_deep", engine=DIALECTS[conditions.dialect], depth=self.tree.depth)

    def text(self, indent: int) -> str:
        if len(self.tree) == 1:
            return self._answer(0)
        lines = ["CASE"]
        stack: list[tuple[int, int | str]] = [(indent, "END"), (indent + 1, 0)]
        while stack:
            level, item = stack.pop()
            if isinstance(item, str):
                lines.append("  " * level + item.replace(BREAK, "\n" + "  " * (level + 1)))
            else:
                stack += [(level + deeper, part) for deeper, part in reversed(self._parts(item))]
        return "\n".join(lines)

    def _parts(self, node: int) -> list[tuple[int, int | str]]:
        """A node's lines, and the nodes that are to be written between them; each with its extra indent."""
        tree, children = self.tree, list(self.tree.children(node))
        # On a tie, prefer the branch that takes the blanks: ELSE then says so without a word.
        last = max(
            children, key=lambda child: (self.nesting[child], tree.branch(child) == tree.fallback[node])
        )
        taken, unplaced = self._cart(node) if tree.style.algorithm == "cart" else self._direct(node)
        parts: list[tuple[int, int | str]] = []
        for child, condition in zip(children, taken, strict=True):
            if child != last and tree.is_leaf[child]:
                parts.append((0, f"WHEN {condition} THEN {self._rule(child)}"))
            elif child != last:
                parts += [(0, f"WHEN {condition} THEN CASE"), (1, child), (0, "END")]
        if unplaced and tree.is_leaf[last]:
            last_rule = f"WHEN {taken[tree.branch(last)]} THEN {self._rule(last)}"
            return [*parts, (0, last_rule), (0, f"ELSE {self._answer(node)}")]
        if unplaced:
            parts.append(
                (0, f"WHEN NOT COALESCE({taken[tree.branch(last)]}, FALSE) THEN {self._answer(node)}")
            )
        return [*parts, (0, f"ELSE {self._rule(last)}" if tree.is_leaf[last] else last)]

    def _direct(self, node: int) -> tuple[list[str], bool]:
        """A condition for each branch, and whether a row can meet none. C4.5 blends such rows elsewhere."""
        return self.conditions.sides(self.tree.split(node)), not self.tree.style.blends

    def _cart(self, node: int) -> tuple[list[str], bool]:
        conditions, split, fallback = self.conditions, self.tree.split(node), self.tree.fallback[node]
        tests: list[tuple[Split, tuple[int, int]]] = [(split, (0, 1))]
        tests += [(surrogate.split, surrogate.to) for surrogate in self.tree.surrogates(node)]
        sides = [conditions.sides(test)[:: -1 if to[0] else 1] for test, to in tests]
        taken = []
        for branch in (0, 1):
            # Each is NULL where its test has no answer, so COALESCE asks the next.
            verdicts = [
                own[branch]
                if isinstance(test, Cut)
                else f"CASE WHEN {own[branch]} THEN TRUE{BREAK}     WHEN {own[1 - branch]} THEN FALSE END"
                for (test, _), own in zip(tests, sides, strict=True)
            ]
            verdicts += ["TRUE"] * int(branch == fallback)
            taken.append(f"COALESCE({f',{BREAK}'.join(verdicts)})" if verdicts[1:] else sides[0][branch])
        return taken, fallback < 0

    def _answer(self, node: int) -> str:
        classes = self.tree.schema.classes
        if classes is None:
            return double(self.tree.answers[node, 0])
        return self.conditions.constant(classes[self.tree.labels[node]])

    def _rule(self, leaf: int) -> str:
        return f"{self._answer(leaf)} /* #{self.rules[leaf]} */"
