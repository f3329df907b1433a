"""A workbook whose ordinary formulas give each typed row its rule, rate and action.

The working has a sheet of its own and finds a row by its position, so rows can be sorted, cut and deleted.
Each question is one column there, which keeps every formula short however deep the tree is.
"""

import io
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter.utility import quote_sheetname, xl_col_to_name

from dtviz.errors import DtvizError
from dtviz.evaluate.finding import finding
from dtviz.evaluate.policy import Policy, policy
from dtviz.explain import words
from dtviz.explain.case import asked_columns, stand_in_columns
from dtviz.explain.decision import decision_sentences
from dtviz.explain.finding import headline_text, measured_on
from dtviz.explain.preparation import step_sentences
from dtviz.explain.rules import RuleBook
from dtviz.explain.segments import outcome_text
from dtviz.export.formula_cells import UNREADABLE, FormulaCell, Lists, quoted
from dtviz.export.kinds import unused_names
from dtviz.export.sheets import workbook, write_sheet
from dtviz.i18n import Translator
from dtviz.project import Project
from dtviz.tree.conditions import OneOf, Range, Sides, route
from dtviz.tree.tree import Tree

ROWS = 1000
MOST_QUESTIONS, MOST_COLUMNS = 100, 60  # beyond them, a spreadsheet is slow to open
_ROW = "\0"  # stands for the row's number in a formula
_ANSWER_FILL, _NEW_FILL, _UNREADABLE_FILL = "#eef3f8", "#ffe8a3", "#f8c9c4"


def check_calculable(tree: Tree) -> None:
    if len(tree) == 1:
        raise DtvizError("calculator.no_question")
    if (questions := len(tree) - tree.n_leaves) > MOST_QUESTIONS or len(tree.consulted) > MOST_COLUMNS:
        sizes = {"questions": questions, "columns": len(tree.consulted)}
        raise DtvizError("calculator.too_large", most=MOST_QUESTIONS, most_columns=MOST_COLUMNS, **sizes)


def calculator_bytes(project: Project, t: Translator) -> bytes:
    plan, content = policy(project), io.BytesIO()
    check_calculable(plan.tree)
    with workbook(content) as book:
        front = book.add_worksheet(t("calculator.sheet.front"))
        rules = _policy_sheet(book, project, t)
        working = _Working(book, plan, front, t)
        _front_sheet(book, front, plan, working, rules, t)
    return content.getvalue()


class _Working:
    """A row's state is its rule, or minus the number of the question that it has come to, or else 0."""

    def __init__(self, book: Any, plan: Policy, front: Any, t: Translator) -> None:
        self.plan, tree, self._count = plan, plan.tree, 0
        self.sheet, self._bold = (
            book.add_worksheet(t("calculator.sheet.working")),
            book.add_format({"bold": True}),
        )
        self.lists = Lists(book.add_worksheet(t("calculator.sheet.lists")))
        positions = sorted(asked_columns(tree)) + stand_in_columns(tree)
        self._front, self._t = front, t
        self.typed: dict[
            str, tuple[FormulaCell, str, str]
        ] = {}  # by source: how it is read, its text, and that read
        self._values = {
            at: self._value(FormulaCell(tree.schema, tree.schema.columns[at], self.lists)) for at in positions
        }
        texts = [text for _, text, _ in self.typed.values()]
        problems = [
            f'IF({read}={UNREADABLE}," "&INDEX({_whole_column(front, xl_col_to_name(place))},1),"")'
            for place, (cell, _, read) in enumerate(self.typed.values())
            if cell.spec.kind != "category"
        ]
        problem = self._add(t("calculator.unreadable"), "&".join(problems) or '""')
        state = self._add(t("calculator.start"), f'IF(OR({"&".join(texts)}="",{problem}<>""),0,-1)')
        self._questions = {
            node: -number for number, node in enumerate(np.flatnonzero(~tree.is_leaf).tolist(), 1)
        }
        for node, number in self._questions.items():
            heading = t(
                "calculator.question", number=-number, column=tree.schema.names[tree.split(node).column]
            )
            state = self._add(heading, f"IF({state}={number},{self._onward(node)},{state})")
        said = f'IF({problem}="","",{quoted(t("calculator.cannot_read"))}&{problem})'
        self.rule = self._add("rule", f"IF({state}>0,{state},{said})")

    def column_of(self, cell: str) -> str:
        return _whole_column(self.sheet, cell.removesuffix(_ROW))

    def _value(self, cell: FormulaCell) -> str:
        t, name = self._t, cell.spec.source
        if cell.parts:
            texts, reads = zip(*map(self._read, cell.parts), strict=True)
            values = [
                read
                if part.spec.kind == "category"
                else self._add(t("calculator.value", column=part.spec.source), part.value(read))
                for part, read in zip(cell.parts, reads, strict=True)
            ]
            read = self._add(t("calculator.read", column=name), cell.worked_out(values, texts[0]))
        else:
            read = self._read(cell)[1]
        return self._add(t("calculator.value", column=name), cell.value(read))

    def _read(self, cell: FormulaCell) -> tuple[str, str]:
        """A column's text, and what that says. It gets its place on the front sheet at first need."""
        name, t = cell.spec.source, self._t
        if name in self.typed and self.typed[name][0].spec == cell.spec:
            return self.typed[name][1:]
        typed = f"INDEX({_whole_column(self._front, xl_col_to_name([*self.typed, name].index(name)))},ROW())"
        text = self._add(t("calculator.text", column=name), cell.text(typed))
        read = self._add(t("calculator.read", column=name), cell.read(typed, text))
        self.typed.setdefault(name, (cell, text, read))
        return text, read

    def _add(self, heading: str, formula: str) -> str:
        self.sheet.write_string(0, self._count, heading, self._bold)
        _fill(self.sheet, self._count, formula)
        self._count += 1
        return xl_col_to_name(self._count - 1) + _ROW

    def _onward(self, node: int) -> str:
        tree, way = self.plan.tree, route(self.plan.tree, node)
        largest = int(tree.largest_child[node])
        states = [self._state(child if tree.weight[child] else largest) for child in tree.children(node)]
        formula = str(self._state(largest) if way.default_branch is None else states[way.default_branch])
        for sides in reversed(way.splits):
            formula = self._test(sides, states, formula)
        return formula

    def _state(self, node: int) -> int:
        return self._questions.get(node) or int(self.plan.numbers[node])

    def _test(self, sides: Sides, states: list[int], otherwise: str) -> str:
        column, value = self.plan.tree.schema.columns[sides[0].column], self._values[sides[0].column]
        pairs = list(zip(sides, states, strict=True))
        if not column.continuous:
            by_code = {code: state for side, state in pairs if isinstance(side, OneOf) for code in side.codes}
            listed = self.lists.add([by_code.get(code, 0) for code in range(column.n_codes + 1)])
            found = f"INDEX({listed},{value})"
            return f"IF({found}=0,{otherwise},{found})"
        ranges = [(side.high, state) for side, state in pairs if isinstance(side, Range)]
        ranges.sort(key=lambda pair: -pair[0].limit if pair[0] else -np.inf)
        formula = str(ranges[0][1])
        for end, state in ranges[1:]:
            assert end is not None
            below = f"<{end.threshold!r}" if end.signs[0] == "<" else f"<={end.limit!r}"
            formula = f"IF({value}{below},{state},{formula})" if np.isfinite(end.limit) else str(state)
        return f"IF(ISNUMBER({value}),{formula},{otherwise})"


def _front_sheet(book: Any, sheet: Any, plan: Policy, working: _Working, rules: str, t: Translator) -> None:
    sources = list(working.typed)
    ours = unused_names(["rule", plan.measure, "action"], sources, str.lower)
    for place, name in enumerate([*sources, *ours]):
        look = {"bold": True, "bottom": 1} | ({"bg_color": _ANSWER_FILL} if place >= len(sources) else {})
        sheet.write_string(0, place, name, book.add_format(look))
    for place, (cell, _, read) in enumerate(working.typed.values()):
        width, area = max(len(cell.spec.source.encode("gb18030", "replace")) + 3, 13), (1, place, ROWS, place)
        sheet.set_column(place, place, width, book.add_format({"num_format": cell.number_format}))
        book.define_name(name := f"read_{place + 1}", f"={working.column_of(read)}")
        mark, fill = ("0", _NEW_FILL) if cell.spec.kind == "category" else (UNREADABLE, _UNREADABLE_FILL)
        marking = {"type": "formula", "criteria": f"=INDEX({name},ROW())={mark}"}
        if cell.spec.kind != "category" or cell.column.labels:  # a cell of several answers is never new
            sheet.conditional_format(*area, marking | {"format": book.add_format({"bg_color": fill})})
        if cell.spec.kind == "category" and cell.spec.rest is None and cell.spec.values:
            offer = {
                "validate": "list",
                "source": f"={working.lists.add(cell.spec.values)}",
                "error_type": "warning",
            }
            sheet.data_validation(*area, offer | {"error_message": t("calculator.new_value")})
    rule = xl_col_to_name(len(sources)) + _ROW
    formulas = {
        f"INDEX({working.column_of(working.rule)},ROW())": "General",
        f'IF(ISNUMBER({rule}),VLOOKUP({rule},{rules},2,FALSE),"")': "#,##0.00##"
        if plan.measure == "mean"
        else "0.0%",
        f'IF(ISNUMBER({rule}),VLOOKUP({rule},{rules},3,FALSE)&"","")': "General",
    }
    for place, (formula, number_format) in enumerate(formulas.items(), len(sources)):
        sheet.set_column(place, place, 30 if place == len(sources) else 14)
        look = {"num_format": number_format, "bg_color": _ANSWER_FILL, "align": "left"}
        _fill(sheet, place, formula, book.add_format(look))
    sheet.freeze_panes(1, 0)


def _policy_sheet(book: Any, project: Project, t: Translator) -> str:
    """Return the range of its table, whose first columns are the rule, the rate and the action."""
    plan, found = policy(project), finding(project)
    tree, ways = plan.tree, words.ways_to_leaves(plan.tree, t.as_in_file())
    rate = t(f"calculator.{plan.measure}", outcome=outcome_text(plan.segments, t))
    table = {
        t("rules.column.rule"): plan.numbers[plan.leaves],
        rate: plan.values[plan.leaves],
        t("rules.column.action"): [plan.actions.get(leaf) for leaf in plan.leaves],
        **({t("rules.column.name"): [plan.names.get(leaf) for leaf in plan.leaves]} if plan.names else {}),
        t("rules.column.conditions"): [ways[leaf] for leaf in plan.leaves],
    }
    title = pd.DataFrame([headline_text(found, t)])
    sheet = write_sheet(
        book, t("calculator.sheet.policy"), pd.DataFrame(table), [rate] * (plan.measure == "rate"), title
    )
    steps = tree.schema.preparation.about([tree.schema.target, *(column.name for column in tree.consulted)])
    notes = [
        *(decision_sentences(project, t) or [t("decision.none")]),
        measured_on(found, t),
        t("calculator.how", rows=ROWS),
        t("calculator.marks"),
        *step_sentences(steps, t),
        *(RuleBook.of(project).blank_notes(t) if tree.places_every_row else [t("calculator.largest")]),
    ]
    for row, note in enumerate(notes, len(plan.leaves) + 3):
        sheet.write_string(row, 0, note)
    return f"{quote_sheetname(sheet.name)}!$A$3:$C${len(plan.leaves) + 2}"


def _whole_column(sheet: Any, letter: str) -> str:
    return f"{quote_sheetname(sheet.name)}!${letter}:${letter}"


def _fill(sheet: Any, column: int, formula: str, look: Any = None) -> None:
    for row in range(1, ROWS + 1):
        sheet.write_formula(row, column, "=" + formula.replace(_ROW, str(row + 1)), look, "")
