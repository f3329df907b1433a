"""The line above a tree: its size and score, with undo and redo."""

from dataclasses import replace

import streamlit as st

from dtviz import steer
from dtviz.data.reading.report import first_few
from dtviz.evaluate.headline import headline
from dtviz.explain.caveats import caveats, held_back_note
from dtviz.explain.score_line import context_line, edit_effect, size_line
from dtviz.ui.session.session import Session
from dtviz.ui.views.check_note import check_note
from dtviz.ui.views.size_note import size_note
from dtviz.ui.views.widgets import alert, button, say


def summary_bar(session: Session) -> None:
    project, t = session.project, session.t
    score = headline(project) if project.table.has_rows else None
    with st.container(key="summary"):
        say(size_line(project, score, t), "lead")
        if score is not None:
            say(" · ".join([*_change_by_last_edit(session), context_line(project, score, t)]), "quiet")


def history_buttons(session: Session) -> None:
    t = session.t
    buttons = [("undo", session.undo, bool(session.past)), ("redo", session.redo, bool(session.future))]
    if session.project.edits and session.project.has_working:
        buttons.append(("reset", lambda: session.commit(steer.without_edits(session.project)), True))
    for name, action, possible in buttons if any(possible for *_, possible in buttons) else ():
        tip = t(f"bar.{name}_help")
        button(session, t(f"bar.{name}"), name, action, type="tertiary", help=tip, disabled=not possible)


def tree_notes(session: Session) -> None:
    """Say why the tree is a lone leaf, or where the algorithm goes beyond its original."""
    project, t = session.project, session.t
    if not project.has_working:
        return
    tree, training, source = project.tree, project.fit.training, session.document.source
    questions, used = source.reading.ambiguities if source else (), (*project.features, project.target)
    with st.container(key="notes"):
        if unsettled := [name for name in used if any(one.concerns([name]) for one in questions)]:
            alert("warning", t("bar.open_question", columns=first_few(unsettled)))
        size_note(session)
        check_note(session)
        if notes := list(
            filter(None, [held_back_note(tree, t), *project.cache.result(caveats, training, t)])
        ):
            say(" ".join(notes), "quiet")


def _change_by_last_edit(session: Session) -> list[str]:
    project = session.project
    before = session.past[-1].project if session.past else project
    if before.edits == project.edits or replace(before, edits=project.edits, size=project.size) != project:
        return []
    return edit_effect(before, project, session.t)
