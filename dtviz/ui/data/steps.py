"""The list of a table's steps, and making or removing one."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from dtviz.data.steps import Step
from dtviz.errors import DtvizError
from dtviz.explain.preparation import step_sentence
from dtviz.project import GrownProject
from dtviz.ui import work
from dtviz.ui.visit import Visit
from dtviz.ui.widgets import button, say
from dtviz.ui.work import Work


def step_list(visit: Visit) -> None:
    preparation, t = visit.grown.table.preparation, visit.t
    say(t("prepare.steps"), "strong")
    with st.container(key="steps", gap=None):
        for index, step in enumerate(preparation.steps):
            with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
                say(step_sentence(step, preparation, t), "small")
                take_away = partial(remove, visit, type(step), step.column)
                # The ticket names the step, and so outlasts the removal of another.
                key = f"remove_step_{index}_{hash((type(step), step.column)) % 2**32:x}"
                button(visit, t("prepare.remove"), key, take_away, type="tertiary")
    say(t("prepare.about_steps" if preparation else "prepare.no_steps"), "quiet")


def add(visit: Visit, *steps: Step) -> None:
    """Each takes the place of any step of its sort for its column."""
    _prepare(visit, visit.grown.table.preparation.with_steps(*steps), steps)


def remove(visit: Visit, sort: type[Step], source: str) -> None:
    _prepare(visit, visit.grown.table.preparation.without(sort, source), ())


def _prepare(visit: Visit, steps: Sequence[Step], new: Sequence[Step]) -> None:
    if tuple(steps) == visit.grown.table.preparation.steps:
        return
    project = work.with_steps(visit.grown, steps)
    for step in project.table.unfit:
        if step in new:
            raise DtvizError("prepare.unfit", step=step_sentence(step, project.table.preparation, visit.t))
    propose(visit, project)


def propose(visit: Visit, change: GrownProject | Work, *, uses_draft: bool = False) -> None:
    """Propose another version of the table, and name what no longer fits it."""
    before, project = visit.project, change.grown if isinstance(change, Work) else change
    visit.propose(change, uses_draft=uses_draft)
    if project.table is before.table:
        return
    if before.weight and not project.weight:
        visit.tell("warning", visit.t("prepare.weight_dropped", column=before.weight))
    for step in project.table.unfit:
        sentence = step_sentence(step, project.table.preparation, visit.t)
        visit.tell("warning", visit.t("prepare.dropped", step=sentence))
