"""The grid for typing a table or correcting its cells. Each cell is kept in the session once it is typed."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from dtviz.errors import DtvizError
from dtviz.ui.data import steps
from dtviz.ui.data.state import DataState
from dtviz.ui.session.draft import MOST_COLUMNS, MOST_ROWS, Draft, fits, new_draft
from dtviz.ui.session.session import Session
from dtviz.ui.views.component import web_file
from dtviz.ui.views.widgets import alert, bound, button, say

MISTYPED_IN_VIEW = 3

_EDITOR = "grid_editor"


@dataclass
class _Editor:
    """One tab's widget. It reports edits to the cells that it was first given, so those must stay."""

    key: str
    given: pd.DataFrame
    shown: pd.DataFrame


def grid_editor(session: Session) -> None:
    t, table = session.t, session.project.table
    if session.draft is None or session.draft.table is not table:
        session.draft = new_draft(table)
    draft = session.draft
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        button(session, t("data.use_table"), "use_grid", partial(use_cells, session), type="primary")
        _discard_button(session)
        bound(
            session,
            st.toggle,
            t("data.blank_grid"),
            key="blank_grid",
            value=not draft.corrects,
            change=lambda blank: _start_again(session, blank=blank),
            disabled=draft.changed or not fits(table),
        )
        too_large = t("data.grid_too_large", rows=MOST_ROWS, columns=MOST_COLUMNS)
        say(t("data.grid_hint") if fits(table) else too_large, "quiet")
        if draft.corrects and table.preparation:
            say(t("prepare.grid_hint"), "quiet")
    with st.container(key="notes"):  # always there, or the grid would move in the page's tree and lose focus
        _mistyped_cells(session, draft)
    _editor(draft)


def keep_typing(session: Session) -> None:
    """Take this tab's cells into the draft. They may come with the click that leaves for another page."""
    editor, draft = st.session_state.get(_EDITOR), session.draft
    if (
        editor is None
        or draft is None
        or editor.shown is not draft.cells
        or editor.key not in st.session_state
    ):
        return
    cells = _with_edits(editor.given, st.session_state[editor.key])
    if not cells.equals(draft.cells):
        draft.cells = editor.shown = cells


def unused_cells(session: Session, page: str) -> None:
    """Wherever the grid is out of sight, say that the page does not show what was typed into it."""
    in_sight = page in ("", "data") and session.state(DataState).tab.picked == "type"
    if not session.has_unused_cells or in_sight or session.proposal is not None:
        return
    assert session.draft is not None
    with st.container(horizontal=True, vertical_alignment="center"):
        st.warning(session.t("data.unused_cells"))
        button(session, session.t("data.use_cells"), "use_cells", partial(use_cells, session), type="primary")
        _discard_button(session)
    _mistyped_cells(session, session.draft)


def use_cells(session: Session) -> None:
    """Make what was typed the table, unless a cell would be lost on the way."""
    draft, target = session.draft, session.project.target
    if draft is None or not session.has_unused_cells:
        return
    draft.refused = bool(draft.mistyped())
    if draft.refused:
        session.state(DataState).tab.pick("type")
        return
    document = draft.applied_to(session.document, session.t("data.typed_name"))
    if not draft.corrects:
        session.propose(document, uses_draft=True)
        return
    steps.propose(session, document, uses_draft=True)
    if draft.table.preparation.source_of(target) not in draft.names():
        session.tell("warning", session.t("data.target_removed", old=target, new=document.project.target))


def _start_again(session: Session, *, blank: bool) -> None:
    if not session.has_unused_cells:  # a cell may have come in since the switch was drawn
        session.draft = new_draft(session.project.table, blank=blank)


def _discard_button(session: Session) -> None:
    discard = partial(setattr, session, "draft", None)
    button(
        session,
        session.t("data.discard_cells"),
        "discard_cells",
        discard,
        disabled=not session.has_unused_cells,
    )


def _mistyped_cells(session: Session, draft: Draft) -> None:
    if not draft.refused:
        return
    with suppress(DtvizError):  # half-way through an edit it may be no table at all; using it says why
        for cell in draft.mistyped()[:MISTYPED_IN_VIEW]:
            text = session.t(f"data.mistyped.{cell.kind}", text=cell.text, row=cell.row, column=cell.column)
            alert("warning", text)


def _editor(draft: Draft) -> None:
    editor = st.session_state.get(_EDITOR)
    # Streamlit forgets a widget that was out of sight, and another tab may have typed on.
    if editor is None or editor.key not in st.session_state or editor.shown is not draft.cells:
        editor = st.session_state[_EDITOR] = _Editor(f"grid_{secrets.token_hex(4)}", draft.cells, draft.cells)
    with st.container(key="grid"):
        st.data_editor(
            editor.given,
            key=editor.key,
            num_rows="dynamic",
            hide_index=True,
            height=270,
            row_height=28,
            placeholder="",
        )
        st.html(f"<script>{web_file('grid_clicks.js')}</script>", unsafe_allow_javascript=True)


def _with_edits(cells: pd.DataFrame, edits: dict[str, Any]) -> pd.DataFrame:
    rows = cells.to_dict("records")
    for position, changes in edits["edited_rows"].items():
        rows[int(position)] |= changes
    deleted = set(edits["deleted_rows"])
    rows = [row for position, row in enumerate(rows) if position not in deleted] + edits["added_rows"]
    return pd.DataFrame([[row.get(name) or "" for name in cells] for row in rows], columns=cells.columns)
