"""The list of a table's steps, and making or removing one."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from dtviz.change import with_steps
from dtviz.data.steps import Step, place_of
from dtviz.errors import DtvizError
from dtviz.explain.preparation import step_sentence
from dtviz.project import Project
from dtviz.ui.session.document import Document
from dtviz.ui.session.session import Session
from dtviz.ui.views.widgets import button, say


def step_list(session: Session) -> None:
    preparation, t = session.project.table.preparation, session.t
    say(t("prepare.steps"), "strong")
    with st.container(key="steps", gap=None):
        for index, step in enumerate(preparation.steps):
            with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
                say(step_sentence(step, preparation, t), "small")
                take_away = partial(_take_away, session, place_of(step))
                # The ticket names the step, and so outlasts the removal of another.
                key = f"remove_step_{index}_{hash(place_of(step)) % 2**32:x}"
                button(session, t("prepare.remove"), key, take_away, type="tertiary")
    say(t("prepare.about_steps" if preparation else "prepare.no_steps"), "quiet")


def add(session: Session, *steps: Step) -> None:
    """Each takes the place of any step of its sort for its column."""
    _prepare(session, session.project.table.preparation.with_steps(*steps), steps)


def remove(session: Session, sort: type[Step], *sources: str) -> None:
    _prepare(session, session.project.table.preparation.without(sort, *sources), ())


def _take_away(session: Session, place: tuple[type[Step], str]) -> None:
    _prepare(
        session, [step for step in session.project.table.preparation.steps if place_of(step) != place], ()
    )


def _prepare(session: Session, steps: Sequence[Step], new: Sequence[Step]) -> None:
    if tuple(steps) == session.project.table.preparation.steps:
        return
    project = with_steps(session.project, steps)
    for step in project.table.unfit:
        if step in new:
            raise DtvizError("prepare.unfit", step=step_sentence(step, project.table.preparation, session.t))
    propose(session, project)


def propose(session: Session, change: Project | Document, *, uses_draft: bool = False) -> None:
    """Propose another version of the table, and name what no longer fits it."""
    before, project = session.project, change.project if isinstance(change, Document) else change
    session.propose(change, uses_draft=uses_draft)
    if project.table is before.table:
        return
    if before.weight and not project.weight:
        session.tell("warning", session.t("prepare.weight_dropped", column=before.weight))
    for step in project.table.unfit:
        sentence = step_sentence(step, project.table.preparation, session.t)
        session.tell("warning", session.t("prepare.dropped", step=sentence))
