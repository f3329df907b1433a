"""The grid for typing a table or correcting its cells. Each cell is kept in the visit once it is typed."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from dtviz.errors import DtvizError
from dtviz.ui.component import web_file
from dtviz.ui.data import steps
from dtviz.ui.data.state import DataState
from dtviz.ui.draft import MOST_COLUMNS, MOST_ROWS, Draft, fits, new_draft
from dtviz.ui.visit import Visit
from dtviz.ui.widgets import alert, bound, button, say

MISTYPED_IN_VIEW = 3

_EDITOR = "grid_editor"


@dataclass
class _Editor:
    """One tab's widget. It reports edits to the cells that it was first given, so those must stay."""

    key: str
    given: pd.DataFrame
    shown: pd.DataFrame


def grid_editor(visit: Visit) -> None:
    t, table = visit.t, visit.project.table
    if visit.draft is None or visit.draft.table is not table:
        visit.draft = new_draft(table)
    draft = visit.draft
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        button(visit, t("data.use_table"), "use_grid", partial(use_cells, visit), type="primary")
        _discard_button(visit)
        bound(
            visit,
            st.toggle,
            t("data.blank_grid"),
            key="blank_grid",
            value=not draft.corrects,
            change=lambda blank: _start_again(visit, blank=blank),
            disabled=draft.changed or not fits(table),
        )
        too_large = t("data.grid_too_large", rows=MOST_ROWS, columns=MOST_COLUMNS)
        say(t("data.grid_hint") if fits(table) else too_large, "quiet")
        if draft.corrects and table is not None and table.preparation:
            say(t("prepare.grid_hint"), "quiet")
    with st.container(key="notes"):  # always there, or the grid would move in the page's tree and lose focus
        _mistyped_cells(visit, draft)
    _editor(draft)


def keep_typing(visit: Visit) -> None:
    """Take this tab's cells into the draft. They may come with the click that leaves for another page."""
    editor, draft = st.session_state.get(_EDITOR), visit.draft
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


def unused_cells(visit: Visit, page: str) -> None:
    """Wherever the grid is out of sight, say that the page does not show what was typed into it."""
    in_sight = page in ("", "data") and visit.state(DataState).tab.picked == "type"
    if not visit.has_unused_cells or in_sight or visit.proposal is not None:
        return
    assert visit.draft is not None
    with st.container(horizontal=True, vertical_alignment="center"):
        st.warning(visit.t("data.unused_cells"))
        button(visit, visit.t("data.use_cells"), "use_cells", partial(use_cells, visit), type="primary")
        _discard_button(visit)
    _mistyped_cells(visit, visit.draft)


def use_cells(visit: Visit) -> None:
    """Make what was typed the table, unless a cell would be lost on the way."""
    draft, target = visit.draft, visit.project.target
    if draft is None or not visit.has_unused_cells:
        return
    draft.refused = bool(draft.mistyped())
    if draft.refused:
        visit.state(DataState).tab.pick("type")
        return
    work = draft.applied_to(visit.work, visit.t("data.typed_name"))
    if not draft.corrects:
        visit.propose(work, uses_draft=True)
        return
    steps.propose(visit, work, uses_draft=True)
    if draft.table and draft.table.preparation.source_of(target) not in draft.names():
        visit.tell("warning", visit.t("data.target_removed", old=target, new=work.project.target))


def _start_again(visit: Visit, *, blank: bool) -> None:
    if not visit.has_unused_cells:  # a cell may have come in since the switch was drawn
        visit.draft = new_draft(visit.project.table, blank=blank)


def _discard_button(visit: Visit) -> None:
    discard = partial(setattr, visit, "draft", None)
    button(
        visit, visit.t("data.discard_cells"), "discard_cells", discard, disabled=not visit.has_unused_cells
    )


def _mistyped_cells(visit: Visit, draft: Draft) -> None:
    if not draft.refused:
        return
    with suppress(DtvizError):  # half-way through an edit it may be no table at all; using it says why
        for cell in draft.mistyped()[:MISTYPED_IN_VIEW]:
            text = visit.t(f"data.mistyped.{cell.kind}", text=cell.text, row=cell.row, column=cell.column)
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
