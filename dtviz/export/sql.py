"""A tree as one SELECT that gives the rule, rate, action and answer of every row, blanks included.

SQLGlot writes the names, values and functions. The CASE around them is the same in every dialect, and is
laid out here as text: a syntax tree would be walked by recursion.
"""

from collections.abc import Iterator, Mapping

import numpy as np
from sqlglot import exp

from dtviz.data.matching import source_names
from dtviz.errors import DtvizError
from dtviz.evaluate.policy import Policy
from dtviz.export.kinds import DIALECTS, unused_names
from dtviz.export.sql_blend import all_placed, blended_answers
from dtviz.export.sql_cells import ALIAS, BREAK, Dialect, double
from dtviz.export.sql_conditions import Conditions, joined
from dtviz.export.sql_needs import needs_comment
from dtviz.grow.recipe import check_choice
from dtviz.i18n import Translator
from dtviz.tree.conditions import route
from dtviz.tree.tree import Tree

MOST_NESTING = {"sqlite": 11}  # CASE within CASE; before version 3.46 its parser has a stack of 100
MOST_NESTING_ELSEWHERE = 40
_BLEND = "dtviz_blend_"
_ENGLISH = Translator()


def tree_sql(plan: Policy, table: str = "data", dialect: str = "sqlite", t: Translator = _ENGLISH) -> str:
    """A subquery finds each row's rule, from which the other columns follow."""
    tree = plan.tree
    check_choice("dialect", dialect, tuple(DIALECTS))
    if not isinstance(table, str) or not all(table.split(".")):
        raise DtvizError("sql.bad_table", value=table)
    writer = Dialect(dialect)
    conditions = Conditions(tree, writer)
    source = ".".join(writer.sql(exp.to_identifier(part)) for part in table.split("."))
    if dialect == "duckdb" and any(
        one.heading != one.heading.strip() for cell in conditions.cells.values() for one in cell.spec.in_file
    ):
        source = rf"(SELECT COLUMNS('(?s)^[\s\pZ]*(.*?)[\s\pZ]*$') AS '\1' FROM {source})"
    wanted = ["rule", plan.measure, "action", *["segment"] * bool(plan.names), "prediction"]
    names = [writer.sql(exp.to_identifier(name)) for name in unused_names(wanted, _headings(tree), str.lower)]
    source, rule = _with_rules(plan, conditions, source, names[0]), f"{ALIAS}.{names[0]}"

    def by_rule(answers: Mapping[int, str]) -> str:
        lines = [
            f"\n    WHEN {plan.numbers[leaf]} THEN {answers[leaf]}" for leaf in plan.leaves if leaf in answers
        ]
        return f"CASE {rule}{''.join(lines)}\n  END" if lines else writer.cast("NULL", "text")

    def as_double(expression: str) -> str:  # PostgreSQL would give a DECIMAL
        return f"CAST({expression} AS {writer.sql(exp.DataType.build('double'))})"

    if tree.places_every_row:
        answer, rows = (
            by_rule({leaf: _answer(conditions, leaf) for leaf in plan.leaves}),
            f"{source} AS {ALIAS}",
        )
    else:
        answer, rows = _Case(conditions).text(), conditions.rows_of(source)
    answer = _blended(conditions, answer) if _blends(tree) else answer
    columns = [
        as_double(by_rule({leaf: double(plan.values[leaf]) for leaf in plan.leaves})),
        *(
            by_rule({leaf: writer.constant(text) for leaf, text in texts.items()})
            for texts in [plan.actions, *[plan.names] * bool(plan.names)]
        ),
        as_double(answer) if tree.schema.regression else answer,
    ]
    listed = "".join(f",\n  {column} AS {name}" for column, name in zip(columns, names[1:], strict=True))
    return f"SELECT\n{needs_comment(conditions, t)}  {ALIAS}.*{listed}\nFROM {rows}\n"


def _headings(tree: Tree) -> list[str]:
    schema = tree.schema
    forms = schema.conventions.columns if schema.conventions else ()
    return source_names(schema, [*schema.names, schema.target, *(form.name for form in forms)])


def _answer(conditions: Conditions, node: int) -> str:
    tree = conditions.tree
    if tree.schema.classes is None:
        return double(tree.answers[node, 0])
    return conditions.dialect.constant(tree.schema.classes[tree.labels[node]])


def _blends(tree: Tree) -> bool:
    return tree.blends and len(tree.schema.class_labels) != 1


def _with_rules(plan: Policy, conditions: Conditions, table: str, name: str) -> str:
    """The table with each row's rule, after the sums of any blend."""
    columns = [*(_blend_columns(conditions) if _blends(plan.tree) else ())]
    columns.append(f"{_Case(conditions, plan.numbers).text()} AS {name}")
    listed = "".join(f",\n  {column}" for column in columns)
    # Without this, these planners copy each column to every place that names it.
    fence = {"sqlite": "\nLIMIT -1 OFFSET 0", "postgres": "\nOFFSET 0"}.get(conditions.dialect.name, "")
    return f"(\nSELECT\n  {ALIAS}.*{listed}\nFROM {conditions.rows_of(table)}{fence}\n)"


def _blend_columns(conditions: Conditions) -> Iterator[str]:
    """Each class's probability, or the number; NULL for rows on a single path."""
    unblended = "".join(
        f"WHEN {test} THEN NULL\n    " for test in (*conditions.unreadable, all_placed(conditions))
    )
    for place, terms in enumerate(blended_answers(conditions), 1):
        blend = conditions.over_values(f"CASE {unblended}ELSE {terms}\n    END")
        yield f"{blend} AS {_BLEND}{place}"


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

    With the leaves' `numbers`, it gives that of the one leaf that a row counts in, in place of the answer.
    """

    def __init__(self, conditions: Conditions, numbers: np.ndarray | None = None) -> None:
        self.conditions, self.tree, self.numbers = conditions, conditions.tree, numbers
        self.nesting = np.zeros(len(self.tree), int)
        for node in np.flatnonzero(~self.tree.is_leaf)[::-1]:
            *others, deepest = np.sort(self.nesting[self.tree.children(node)])
            self.nesting[node] = max(deepest, max(others, default=0) + 1)
        nesting = self.nesting[0] + _blends(self.tree)  # blending wraps it in one more CASE
        if nesting > MOST_NESTING.get(conditions.dialect.name, MOST_NESTING_ELSEWHERE):
            raise DtvizError("sql.too_deep", engine=DIALECTS[conditions.dialect.name], depth=self.tree.depth)

    def text(self) -> str:
        if self.tree.is_leaf[0]:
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
        tree, way = self.tree, route(self.tree, node)
        # A row that would be blended never comes to the answers' CASE.
        taken = dict(
            zip(tree.children(node), self.conditions.taken(way, by_default=way.default_branch), strict=True)
        )
        is_unplaced = not way.otherwise and self.numbers is None
        usual = None if way.default_branch is None else tree.children(node)[way.default_branch]
        if self.numbers is not None and (usual is None or not tree.weight[list(taken)].all()):
            usual, taken = (
                int(tree.largest_child[node]),
                {c: one for c, one in taken.items() if tree.weight[c]},
            )
            others = joined([one for child, one in taken.items() if child != usual], " OR ") or "FALSE"
            taken[usual] = f"NOT COALESCE({others}, FALSE)"
        # On a tie, prefer the branch that takes the blanks: ELSE then says so without a word.
        last = max(taken, key=lambda child: (self.nesting[child], child == usual))
        parts: list[tuple[int, int | str]] = []
        for child, condition in taken.items():
            if child != last and tree.is_leaf[child]:
                parts.append((0, f"WHEN {condition} THEN {self._answer(child)}"))
            elif child != last:
                parts += [(0, f"WHEN {condition} THEN CASE"), (1, child), (0, "END")]
        if is_unplaced:
            parts.append((0, f"WHEN NOT COALESCE({taken[last]}, FALSE) THEN {self._answer(node)}"))
        if not parts:  # a CASE needs a WHEN
            parts.append((0, "WHEN FALSE THEN NULL"))
        return [*parts, (0, f"ELSE {self._answer(last)}" if tree.is_leaf[last] else last)]

    def _answer(self, node: int) -> str:
        return _answer(self.conditions, node) if self.numbers is None else str(self.numbers[node])
