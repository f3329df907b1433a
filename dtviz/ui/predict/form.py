"""The form that describes one case. It starts from a row of the table, and any field may be emptied."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa
import streamlit as st

from dtviz.data.preparing import is_among
from dtviz.data.reading import convert_column
from dtviz.data.reading.convert import spelling
from dtviz.data.reading.numbers import signs_in
from dtviz.data.schema import Column, as_text
from dtviz.data.steps import Blanks
from dtviz.errors import DtvizError
from dtviz.explain.case import asked_columns, stand_in_columns
from dtviz.i18n.numbers import grouped
from dtviz.tree.tree import Tree
from dtviz.ui.session.session import Session
from dtviz.ui.session.state import Choice, PageState
from dtviz.ui.views.rows_view import show_rows
from dtviz.ui.views.widgets import bound, button, choice, literal, optional_number, say, with_value

FIELDS_AT_FIRST, FIELDS_IN_VIEW, FORM_HEIGHT = 30, 8, 330
MOST_OPTIONS = 2000  # beyond them, a category is typed
ROWS_LISTED, COLUMNS_LISTED = 500, 20


@dataclass(frozen=True)
class CaseForm:
    """Cells are held by name, so the case stays when the tree changes."""

    subject: Hashable  # the table and columns that it was entered for
    cells: dict[str, Any]
    row: int | None = None  # its position in the table, until a field is changed
    truth: str | None = None
    typed: dict[str, str] = field(default_factory=dict)  # as the user wrote them


@dataclass
class PredictState(PageState):
    tab: Choice[str] = field(default_factory=Choice)
    entry: CaseForm = field(default_factory=lambda: CaseForm(None, {}))
    more_fields: Choice[bool] = field(default_factory=Choice)


def case_form(session: Session) -> CaseForm:
    project, t = session.project, session.t
    tree, state = project.tree, session.state(PredictState)
    if state.entry.subject != _subject(session):
        _pick(session, None if not project.table.has_rows else 0)
    entry = state.entry
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        say(t("predict.describe"), "strong")
        _row_picker(session, entry)
        button(session, t("predict.clear"), "clear_case", partial(_pick, session, None), type="tertiary")
    asked = asked_columns(tree)
    others = _further_columns(tree)
    if entry.row is None and not state.more_fields.otherwise(False):  # what cannot be seen must not decide
        hidden = {tree.schema.names[position] for position in others}
        entry = state.entry = replace(
            entry, cells={k: cell for k, cell in entry.cells.items() if k not in hidden}
        )
    filled = sum(entry.cells.get(tree.schema.names[position]) is not None for position in others)
    scrolls = len(asked) + len(others) * state.more_fields.otherwise(False) > FIELDS_IN_VIEW
    with st.container(key="case_fields", height=FORM_HEIGHT if scrolls else "content", border=False):
        for position in asked[:FIELDS_AT_FIRST]:
            _field(session, entry, position)
        label = t(
            "predict.more_filled" if filled else "predict.more_fields", count=len(others), filled=filled
        )
        tip = t("predict.more_fields_help")
        more = partial(choice, session, st.toggle, label, state.more_fields, key="more_fields", help=tip)
        if others and more(default=False):
            for position in others:
                _field(session, entry, position)
    return entry


def _further_columns(tree: Tree) -> list[int]:
    return asked_columns(tree)[FIELDS_AT_FIRST:] + stand_in_columns(tree)


def _subject(session: Session) -> Hashable:
    project = session.project
    return id(project.table), project.target, tuple((c.name, c.kind) for c in project.tree.schema.columns)


def _pick(session: Session, row: int | None) -> None:
    """Fill the form from a row of the table, or empty it."""
    project = session.project
    entry = CaseForm(_subject(session), {})
    if row is not None and project.table.has_rows:
        cells = project.table.frame.iloc[[row]].astype(object).iloc[0].dropna().to_dict()
        truth = cells.pop(project.target, None)
        if truth is not None and project.task == "regression":
            truth = grouped(as_text(truth))
        entry = CaseForm(entry.subject, cells, row, None if truth is None else as_text(truth))
    session.state(PredictState).entry = entry


def _row_picker(session: Session, entry: CaseForm) -> None:
    project, t = session.project, session.t
    if not project.table.has_rows:
        return
    # A new key closes the list once a row is picked.
    frame, key = project.table.frame, f"rows_{entry.row}"
    popover = st.popover(t("predict.pick"), key=key, on_change="rerun")
    if not popover.open:
        return

    def clicked(event: Any) -> None:
        for row, _ in event.selection.cells:
            _pick(session, row)

    with popover:
        bound(
            session,
            optional_number,
            t("predict.row_number", rows=len(frame)),
            key="case_row",
            value=None if entry.row is None else entry.row + 1,
            change=lambda number: _pick(session, None if number is None else number - 1),
            min_value=1,
            max_value=len(frame),
            step=1,
        )
        names = [project.tree.schema.names[c] for c in asked_columns(project.tree)][:COLUMNS_LISTED]
        listed = frame.iloc[:ROWS_LISTED][[project.target, *names]]
        show_rows(
            listed.set_axis(range(1, len(listed) + 1)),
            key=f"{key}_list",
            on_select=with_value(session, f"{key}_list", clicked),
            selection_mode="single-cell",
            width=640,
            height=320,
            hide_index=False,
        )


def _field(session: Session, entry: CaseForm, position: int) -> None:
    column = session.project.tree.schema.columns[position]
    cell = entry.cells.get(column.name)
    ask = partial(
        bound,
        session,
        label=literal(column.name),
        key=f"field_{position}",
        subject=column.name,
        change=partial(_enter, session, column),
        placeholder=session.t("predict.unknown"),
    )
    if column.kind == "date":
        ask(st.text_input, value=spelling(cell), help=session.t("predict.date_help"))
    elif column.kind == "number" and not column.categories:
        # A number field would drop the % of 46% unseen.
        ask(st.text_input, value="" if cell is None else entry.typed.get(column.name, spelling(cell)))
    elif len(column.labels) > MOST_OPTIONS:
        ask(st.text_input, value="" if cell is None else as_text(cell))
    else:
        text = None if cell is None else as_text(cell)
        unseen = [] if text is None or text in column.labels else [text]
        ask(partial(st.selectbox, index=None), value=text, options=[*column.labels, *unseen])


def _enter(session: Session, column: Column, value: Any) -> None:
    state, typed = session.state(PredictState), (value or "").strip()
    if not typed:
        value = None
    elif column.kind == "number" and typed in column.labels:  # picked from ID3's few values
        value = float(typed)
    elif column.kind != "category":
        form = session.project.tree.schema.form_of(column.name)
        ways: dict[str, Any] = {"decimal": form.decimal or ".", "day_first": form.day_first}
        value = convert_column(pd.Series([typed], name=column.name), column.kind, **ways).iloc[0]
        if pd.isna(value):
            raise DtvizError(f"case.not_a_{column.kind}", value=typed)
        preparation = session.project.tree.schema.preparation
        codes = preparation.step(Blanks, preparation.source_of(column.name))
        value = None if codes and is_among(pd.Series([value]), codes.codes)[0] else value
    cells = state.entry.cells | {column.name: value}
    state.entry = CaseForm(state.entry.subject, cells, typed=state.entry.typed | {column.name: typed})


def remarks(session: Session, entry: CaseForm) -> Iterator[str]:
    """On typed values that were read as another number, or that lie outside all that the table has."""
    project, t = session.project, session.t
    for column in project.tree.schema.columns:
        typed, value = entry.typed.get(column.name), entry.cells.get(column.name)
        if not typed or value is None or column.kind == "category":
            continue
        if column.kind == "number" and signs_in(pa.array([typed])):
            yield t("predict.read_as", column=column.name, typed=typed, value=spelling(value))
        if project.table.has_rows:
            known = project.table.frame[column.name]
            if value < (least := known.min()) or value > known.max():
                ends = {"least": spelling(least), "most": spelling(known.max())}
                yield t("predict.outside", column=column.name, value=spelling(value), **ends)
