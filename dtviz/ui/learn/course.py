"""The order of the lessons and their steps, and the learner's place among them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from dtviz.ui.learn import chance, fitting, splitting
from dtviz.ui.learn.lesson import Lesson
from dtviz.ui.session.session import Session
from dtviz.ui.session.state import PageState
from dtviz.ui.views.widgets import bound, button, say

PRACTICE = "practice"
LESSONS: dict[str, dict[str, Callable[[Lesson], None]]] = {
    "mixed": {
        "feel": splitting.mixed_feel,
        "formulas": splitting.mixed_formulas,
        "tree": splitting.mixed_tree,
    },
    "split": {
        "one": splitting.split_try,
        "compare": splitting.split_compare,
        "repeat": splitting.split_repeat,
    },
    "id": {"trap": splitting.id_trap, "why": splitting.id_why, "cure": splitting.id_cure},
    "cut": {"move": splitting.cut_move, "again": splitting.cut_again},
    "overfitting": {
        "deepen": fitting.overfitting_deepen,
        "prune": fitting.overfitting_prune,
        "choose": fitting.overfitting_choose,
    },
    "staircase": {"climb": fitting.staircase_climb, "read": fitting.staircase_read},
    "chance": {"trial": chance.chance_trial},
}
_ROUTE = [*((lesson, step) for lesson, steps in LESSONS.items() for step in steps), (PRACTICE, "")]


@dataclass
class CourseState(PageState):
    place: tuple[str, str] = _ROUTE[0]  # the lesson and its step


def contents(session: Session) -> str:
    """List the lessons and practice in the sidebar, and return the open one."""
    t, topic = session.t, _place(session)[0]
    titles = {
        lesson: t("learn.numbered", number=number, title=t(f"learn.{lesson}.title"))
        for number, lesson in enumerate(LESSONS, 1)
    } | {PRACTICE: f"**{t('learn.practice')}**"}
    bound(
        session,
        st.sidebar.radio,
        t("learn.contents"),
        key="topic",
        value=topic,
        change=lambda new: _go(session, next(place for place in _ROUTE if place[0] == new)),
        options=list(titles),
        format_func=titles.get,
    )
    return topic


def lesson(session: Session) -> None:
    t, (name, step) = session.t, _place(session)
    steps, position = list(LESSONS[name]), _ROUTE.index((name, step))
    following = _ROUTE[position + 1]
    onward = "next" if following[0] == name else "to_practice" if following[0] == PRACTICE else "next_lesson"
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        title = t(f"learn.{name}.title")
        say(t("learn.heading", title=title, step=steps.index(step) + 1, steps=len(steps)), "lead")
        if position:
            button(session, t("learn.back"), "back", partial(_step, session, -1))
        button(session, t(f"learn.{onward}"), "next", partial(_step, session, 1), type="primary")
    LESSONS[name][step](Lesson(session, name, step))


def _place(session: Session) -> tuple[str, str]:
    return session.state(CourseState).place


def _step(session: Session, steps: int) -> None:
    _go(session, _ROUTE[min(max(_ROUTE.index(_place(session)) + steps, 0), len(_ROUTE) - 1)])


def _go(session: Session, place: tuple[str, str]) -> None:
    session.state(CourseState).place = place
