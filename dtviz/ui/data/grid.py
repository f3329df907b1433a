"""The grid for typing a table or correcting its cells."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec
import streamlit as st

from dtviz.data.roles import is_ordered
from dtviz.errors import DtvizError
from dtviz.ui.data import steps
from dtviz.ui.data.state import DataState
from dtviz.ui.session.draft import MOST_COLUMNS, MOST_ROWS, Draft, Rows, fits, new_draft
from dtviz.ui.session.session import Session
from dtviz.ui.views.component import mount
from dtviz.ui.views.widgets import alert, bound, button, say

MISTYPED_IN_VIEW = 3


def grid_editor(session: Session) -> None:
    t, table = session.t, session.project.table
    draft = session.drafts[table.original] = session.draft or new_draft(table)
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
    _grid(session, draft)


def _grid(session: Session, draft: Draft) -> None:
    state = session.state(DataState)

    def receive(sent: dict[str, Any]) -> None:
        state.cells_received = str(sent["stamp"])
        rows = msgspec.convert(sent["rows"], Rows)
        session.drafts[draft.table] = replace(
            draft, rows=rows, refused=session.drafts.get(draft.table, draft).refused
        )

    data = {
        "table": f"{draft.table.digest} {draft.corrects}",
        "rows": draft.rows,
        "received": state.cells_received,
        "texts": {
            name: session.t(f"data.grid.{name}") for name in ("undo", "redo", "remove_row", "clear_column")
        },
    }
    mount(session, "grid_view", "grid", data, {"cells": receive}, subject=(id(draft.table), draft.corrects))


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
    draft, project = session.draft, session.project
    target = project.table.preparation.source_of(project.target)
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
    for old, new in draft.names().items():
        before, after = draft.table.frame[old], document.project.table.original_frame[new]
        if is_ordered(before) and (added := list(after.cat.categories[len(before.cat.categories) :])):
            session.tell("warning", session.t("data.new_levels", column=new, values=added))
    if target not in draft.names():
        session.tell(
            "warning", session.t("data.target_removed", old=project.target, new=document.project.target)
        )


def _start_again(session: Session, *, blank: bool) -> None:
    if not session.has_unused_cells:  # a cell may have come in since the switch was drawn
        session.drafts[session.project.table.original] = new_draft(session.project.table, blank=blank)


def _discard_button(session: Session) -> None:
    """Never disabled: the server hears of typing only after a pause."""
    button(session, session.t("data.discard_cells"), "discard_cells", partial(_discard, session))


def _discard(session: Session) -> None:
    if (draft := session.draft) is not None:
        session.drafts[draft.table] = replace(draft, rows=draft.start, refused=False)


def _mistyped_cells(session: Session, draft: Draft) -> None:
    if not draft.refused:
        return
    with suppress(DtvizError):  # half-way through an edit it may be no table at all; using it says why
        for cell in draft.mistyped()[:MISTYPED_IN_VIEW]:
            text = session.t(f"data.mistyped.{cell.kind}", text=cell.text, row=cell.row, column=cell.column)
            alert("warning", text)
