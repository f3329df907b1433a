"""The line above a tree: its size and score, with undo and redo."""

from dataclasses import replace
from functools import partial

import streamlit as st

from dtviz import steer
from dtviz.evaluate.headline import headline
from dtviz.explain.caveats import caveats, held_back_note
from dtviz.explain.score_line import context_line, edit_effect, size_line
from dtviz.project import GrownProject
from dtviz.ui.size_note import size_note
from dtviz.ui.tree_controls import leaves_control
from dtviz.ui.visit import Visit
from dtviz.ui.widgets import alert, button, say


def summary_bar(visit: Visit, *, sizing: bool = False) -> None:
    project, t = visit.project, visit.t
    score = headline(project) if project.table is not None else None
    with st.container(key="summary"):
        say(size_line(project, score, t), "lead")
        with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xsmall"):
            context = [] if score is None else [*_change_by_last_edit(visit), context_line(project, score, t)]
            say(" · ".join(context), "quiet")
            if visit.presenting:
                leave_presentation(visit)
                return
            history_buttons(visit)
            if sizing:
                leaves_control(visit)


def leave_presentation(visit: Visit) -> None:
    button(
        visit, visit.t("bar.leave"), "leave", partial(setattr, visit, "presenting", False), type="tertiary"
    )


def history_buttons(visit: Visit) -> None:
    t = visit.t
    buttons = [("undo", visit.undo, bool(visit.past)), ("redo", visit.redo, bool(visit.future))]
    if visit.project.edits and isinstance(visit.project, GrownProject):
        buttons.append(("reset", lambda: visit.commit(steer.without_edits(visit.grown)), True))
    for name, action, possible in buttons if any(possible for *_, possible in buttons) else ():
        tip = t(f"bar.{name}_help")
        button(visit, t(f"bar.{name}"), name, action, type="tertiary", help=tip, disabled=not possible)


def tree_notes(visit: Visit) -> None:
    """Say why the tree is a lone leaf, or where the algorithm goes beyond its original."""
    project, t = visit.project, visit.t
    if not isinstance(project, GrownProject):
        return
    tree, training, source = project.tree, project.fit.training, visit.work.source
    asked = [question.parameters["column"] for question in source.reading.questions] if source else []
    if unsettled := [name for name in asked if name in (*project.features, project.target)]:
        alert("warning", t("bar.open_question", columns=unsettled))
    size_note(visit)
    notes = project.remember("caveats", (training, visit.language), lambda: caveats(training, t))
    notes = list(filter(None, [held_back_note(tree, t), *notes]))
    if notes and not visit.presenting:
        say(" ".join(notes), "quiet")


def _change_by_last_edit(visit: Visit) -> list[str]:
    project = visit.project
    before = visit.past[-1].project if visit.past else project
    if (
        not isinstance(before, GrownProject)
        or before.edits == project.edits
        or replace(before, edits=project.edits, held_alpha=project.held_alpha, max_leaves=project.max_leaves)
        != project
    ):
        return []
    return edit_effect(before, project, visit.t)
