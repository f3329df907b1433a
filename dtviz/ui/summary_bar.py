"""The line above a tree: its size and score, with undo and redo."""

from functools import partial

import streamlit as st

from dtviz import steer
from dtviz.evaluate.headline import headline
from dtviz.explain.reasons import caveats
from dtviz.explain.score_line import context_line, score_value, size_line
from dtviz.i18n.numbers import in_full
from dtviz.project import GrownProject
from dtviz.ui.visit import Visit
from dtviz.ui.widgets import alert, button, say


def summary_bar(visit: Visit) -> None:
    project, t = visit.project, visit.t
    score = headline(project) if project.table is not None else None
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xsmall"):
        with st.container(key="summary"):
            say(size_line(project, score, t), "lead")
            if score is not None:
                say(" · ".join([*_change_by_last_edit(visit), context_line(project, score, t)]), "quiet")
        if visit.presenting:
            leave_presentation(visit)
        else:
            history_buttons(visit)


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
    if len(project.dataset) == 1:
        st.info(t("bar.one_row"))
    elif tree.impurity[0] == 0:
        st.info(t("bar.one_value"))
    elif len(tree) == 1 and len(project.fit.grown) > 1:
        st.info(t("bar.all_pruned"))
    notes = project.remember("caveats", (training, visit.language), lambda: caveats(training, t))
    if notes and not visit.presenting:
        say(" ".join(notes), "quiet")


def _change_by_last_edit(visit: Visit) -> list[str]:
    project = visit.project
    before = visit.past[-1].project if visit.past else project
    if (
        not isinstance(before, GrownProject)
        or before.edits == project.edits
        or before.changed(edits=project.edits) != project
    ):
        return []
    old, new = scores = headline(before), headline(project)
    values = [score_value(score.value, project.task == "regression") for score in scores]
    change = visit.t("bar.changed", before=values[0], after=values[1])
    if old.cost is None or new.cost is None:
        return [change]
    costs = [in_full(round(cost, 1)) for cost in (old.cost, new.cost)]
    return [change, visit.t("bar.cost_changed", before=costs[0], after=costs[1])]
