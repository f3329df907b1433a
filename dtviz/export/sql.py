"""A tree as one SELECT that gives the model's answer for every row, blanks included.

SQLGlot writes the names, values and functions. The CASE around them is the same in every dialect, and is
laid out here as text: a syntax tree would be walked by recursion.
"""

from collections.abc import Mapping

import numpy as np
from sqlglot import exp

from dtviz.errors import DtvizError
from dtviz.export.kinds import DIALECTS
from dtviz.export.sql_blend import all_placed, blended_answers
from dtviz.export.sql_conditions import ALIAS, BREAK, Conditions, as_stored, double
from dtviz.export.sql_needs import needs_comment
from dtviz.grow.recipe import check_choice
from dtviz.i18n import Translator
from dtviz.tree.conditions import route
from dtviz.tree.tree import Tree

MOST_NESTING = {"sqlite": 11}  # CASE within CASE; before version 3.46 its parser has a stack of 100
MOST_NESTING_ELSEWHERE = 40
_ENGLISH = Translator()


def tree_sql(
    tree: Tree,
    table: str = "data",
    dialect: str = "sqlite",
    names: Mapping[int, str] | None = None,
    t: Translator = _ENGLISH,
) -> str:
    """If some leaves have `names`, a `segment` column comes before the prediction."""
    names = names or {}
    check_choice("dialect", dialect, tuple(DIALECTS))
    if not isinstance(table, str) or not all(table.split(".")):
        raise DtvizError("sql.bad_table", value=table)
    stored = (as_stored(column, tree.schema.preparation) for column in tree.schema.columns)
    texts = (
        text
        for column in (*tree.schema.columns, *stored)
        for text in (column.name, *map(str, column.categories))
    )
    if BREAK in "".join((table, *texts, *tree.schema.class_labels, *names.values())):
        raise DtvizError("sql.null_character")
    conditions = Conditions(tree, dialect)
    source = ".".join(conditions.sql(exp.to_identifier(part)) for part in table.split("."))
    select = f"SELECT\n{needs_comment(tree, dialect, t)}  {ALIAS}.*,\n"
    if _blends(tree):
        return select + _blending_rest(conditions, f"{source} AS {ALIAS}", names)
    answer = _as_answer(conditions, _Case(conditions).text(1))
    segment = f"  {_Case(conditions, names).text(1)} AS segment,\n" if names else ""
    return f"{select}{segment}  {answer} AS prediction\nFROM {source} AS {ALIAS}\n"


def _as_answer(conditions: Conditions, case: str) -> str:
    """PostgreSQL would give a number as a DECIMAL."""
    if not conditions.tree.schema.regression:
        return case
    return f"CAST({case} AS {conditions.sql(exp.DataType.build('double'))})"


def _blends(tree: Tree) -> bool:
    return tree.blends and len(tree.schema.class_labels) != 1


def _blending_rest(conditions: Conditions, source: str, segments: Mapping[int, str]) -> str:
    """The readable CASE for complete rows, and the blend, or its likeliest class, for the others."""
    tree, dialect = conditions.tree, conditions.dialect
    names = [f"dtviz_blend_{label + 1}" for label in range(tree.answers.shape[1])]
    complete = all_placed(conditions)
    sums = ",\n".join(
        f"    CASE WHEN {complete} THEN NULL ELSE\n      {terms}\n    END AS {name}"
        for name, terms in zip(names, blended_answers(conditions), strict=True)
    )
    blend = f"    ELSE {names[0]}\n"
    if tree.schema.classes is not None:
        largest = exp.func("GREATEST", *map(exp.column, names), dialect=dialect).sql(dialect)
        blend = "".join(
            f"    WHEN {name} >= {largest} - {double(tree.tie)} THEN {conditions.constant(label)}\n"
            for name, label in zip(names, tree.schema.classes, strict=True)
        )
    # Without this, these planners copy each sum to every place that names it.
    fence = {"sqlite": "\n  LIMIT -1 OFFSET 0", "postgres": "\n  OFFSET 0"}.get(dialect, "")
    named = segments and _Case(conditions, segments).text(1)
    segment = f"  CASE WHEN {names[0]} IS NULL THEN {named} END AS segment,\n" if segments else ""
    case = f"CASE\n    WHEN {names[0]} IS NULL THEN {_Case(conditions).text(2)}\n{blend}  END"
    return (
        f"{segment}  {_as_answer(conditions, case)} AS prediction\n"
        f"FROM (\n  SELECT\n    {ALIAS}.*,\n{sums}\n  FROM {source}{fence}\n) AS {ALIAS}\n"
    )


class _Case:
    """Writes the tree as a CASE. The branch that would nest deepest continues its parent's list of WHENs,
    so nesting grows with the logarithm of the leaves, however deep the tree.

    With `names`, it gives the name of a row's leaf in place of the answer.
    """

    def __init__(self, conditions: Conditions, names: Mapping[int, str] | None = None) -> None:
        self.conditions, self.tree, self.names = conditions, conditions.tree, names
        self.rules = self.tree.first_rules
        self.nesting = np.zeros(len(self.tree), int)
        for node in np.flatnonzero(~self.tree.is_leaf)[::-1]:
            *others, deepest = np.sort(self.nesting[self.tree.children(node)])
            self.nesting[node] = max(deepest, max(others, default=0) + 1)
        nesting = self.nesting[0] + _blends(self.tree)  # blending wraps it in one more CASE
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
        way = route(tree, node)
        # On a tie, prefer the branch that takes the blanks: ELSE then says so without a word.
        last = max(
            children, key=lambda child: (self.nesting[child], tree.branch(child) == way.default_branch)
        )
        # A row that would be blended never comes this way.
        taken, unplaced = self.conditions.taken(way, by_default=way.default_branch), not way.otherwise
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

    def _answer(self, node: int) -> str:
        classes = self.tree.schema.classes
        if self.names is not None:
            return self.conditions.constant(self.names.get(node))
        if classes is None:
            return double(self.tree.answers[node, 0])
        return self.conditions.constant(classes[self.tree.labels[node]])

    def _rule(self, leaf: int) -> str:
        return f"{self._answer(leaf)} /* #{self.rules[leaf]} */"
