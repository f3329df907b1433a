"""The button that finds a good tree, and what it had to say for as long as that tree is on screen."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from dtviz.change import usual_goal
from dtviz.evaluate.recommend import recommend_for_rates, recommend_project
from dtviz.explain.finding import sizing_text
from dtviz.explain.verdicts import recommendation_text
from dtviz.ui.session.inbox import abandonable
from dtviz.ui.session.session import Session
from dtviz.ui.session.state import PageState
from dtviz.ui.views.widgets import alert, button, say


@dataclass
class Recommended(PageState):
    tree_id: str = ""  # of the last one found


def recommend_button(session: Session) -> None:
    t, project = session.t, session.project
    find = abandonable(session, partial(_find, session))
    button(
        session,
        t("settings.recommend"),
        "recommend",
        find,
        width="stretch",
        help=t(f"settings.recommend_help.{usual_goal(project)}"),
    )


def recommendation_note(session: Session) -> None:
    t, project = session.t, session.project
    if session.state(Recommended).tree_id != project.tree_id:
        return
    if project.recipe.for_rates:
        text, sound = sizing_text(project, t), project.tree.n_leaves > 1
    else:
        found = recommend_project(project)
        text, sound = recommendation_text(found, t), found.beats_guessing
    with st.container(key="recommendation"):
        if sound:
            say(text, "quiet")
        else:
            alert("warning", text)


def _find(session: Session) -> None:
    project = session.project
    found = (
        recommend_for_rates(project) if usual_goal(project) == "rates" else recommend_project(project).project
    )
    session.state(Recommended).tree_id = found.tree_id
    session.propose(found)
