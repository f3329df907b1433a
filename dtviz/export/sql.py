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
from dtviz.export.sql_cells import ALIAS, BREAK, Dialect, double
from dtviz.export.sql_conditions import Conditions
from dtviz.export.sql_needs import needs_comment
from dtviz.grow.recipe import check_choice
from dtviz.i18n import Translator
from dtviz.tree.conditions import route
from dtviz.tree.tree import Tree

MOST_NESTING = {"sqlite": 11}  # CASE within CASE; before version 3.46 its parser has a stack of 100
MOST_NESTING_ELSEWHERE = 40
_BLEND = "dtviz_blend_"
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
    writer = Dialect(dialect)
    conditions = Conditions(tree, writer)
    source = ".".join(writer.sql(exp.to_identifier(part)) for part in table.split("."))
    if dialect == "duckdb" and any(
        cell.spec.heading != cell.spec.heading.strip() for cell in conditions.cells.values()
    ):
        source = rf"(SELECT COLUMNS('(?s)^[\s\pZ]*(.*?)[\s\pZ]*$') AS '\1' FROM {source})"
    answer = _Case(conditions).text()
    segment = _Case(conditions, names).text() if names else ""
    if _blends(tree):
        source, answer = _with_blends(conditions, source), _blended(conditions, answer)
        segment = segment and f"CASE WHEN {_BLEND}1 IS NULL THEN {segment} END"
    if tree.schema.regression:  # PostgreSQL would give a DECIMAL
        answer = f"CAST({answer} AS {writer.sql(exp.DataType.build('double'))})"
    columns = [f"{ALIAS}.*", *[f"{segment} AS segment"] * bool(names), f"{answer} AS prediction"]
    listed = ",\n  ".join(columns)
    return f"SELECT\n{needs_comment(conditions, t)}  {listed}\nFROM {conditions.rows_of(source)}\n"


def _blends(tree: Tree) -> bool:
    return tree.blends and len(tree.schema.class_labels) != 1


def _with_blends(conditions: Conditions, table: str) -> str:
    """The table with a column for each class's probability, or the number; NULL for rows on a single path."""
    unblended = "".join(
        f"WHEN {test} THEN NULL\n    " for test in (*conditions.unreadable, all_placed(conditions))
    )
    blends = (
        conditions.over_values(f"CASE {unblended}ELSE {terms}\n    END")
        for terms in blended_answers(conditions)
    )
    sums = ",\n".join(f"    {blend} AS {_BLEND}{place}" for place, blend in enumerate(blends, 1))
    # Without this, these planners copy each sum to every place that names it.
    fence = {"sqlite": "\n  LIMIT -1 OFFSET 0", "postgres": "\n  OFFSET 0"}.get(conditions.dialect.name, "")
    return f"(\n  SELECT\n    {ALIAS}.*,\n{sums}\n  FROM {conditions.rows_of(table)}{fence}\n)"


def _blended(conditions: Conditions, case: str) -> str:
    """The readable CASE for complete rows, and the blend, or its likeliest class, for the others."""
    tree, dialect = conditions.tree, conditions.dialect
    names = [f"{_BLEND}{label + 1}" for label in range(tree.answers.shape[1])]
    blend = f"    ELSE {names[0]}\n"
    if tree.schema.classes is not None:
        largest = exp.func("GREATEST", *map(exp.column, names), dialect=dialect.name).sql(dialect.name)
        blend = "".join(
            f"    WHEN {name} >= {largest} - {double(tree.tie)} THEN {dialect.constant(label)}\n"
            for name, label in zip(names, tree.schema.classes, strict=True)
        )
    return f"CASE\n    WHEN {names[0]} IS NULL THEN {case}\n{blend}  END"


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
        if nesting > MOST_NESTING.get(conditions.dialect.name, MOST_NESTING_ELSEWHERE):
            raise DtvizError("sql.too_deep", engine=DIALECTS[conditions.dialect.name], depth=self.tree.depth)

    def text(self) -> str:
        if len(self.tree) == 1:
            return self._answer(0)
        lines = ["CASE", *(f"    WHEN {test} THEN NULL" for test in self.conditions.unreadable)]
        stack: list[tuple[int, int | str]] = [(1, "END"), (2, 0)]
        while stack:
            level, item = stack.pop()
            if isinstance(item, str):
                lines.append("  " * level + item.replace(BREAK, "\n" + "  " * (level + 1)))
            else:
                stack += [(level + deeper, part) for deeper, part in reversed(self._parts(item))]
        return self.conditions.over_values("\n".join(lines))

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
            return self.conditions.dialect.constant(self.names.get(node))
        if classes is None:
            return double(self.tree.answers[node, 0])
        return self.conditions.dialect.constant(classes[self.tree.labels[node]])

    def _rule(self, leaf: int) -> str:
        return f"{self._answer(leaf)} /* #{self.rules[leaf]} */"
