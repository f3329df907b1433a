"""Which trees the Compare page holds: changing them, choosing one, and asking before long work."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from dtviz.evaluate.contenders import (
    MOST_CONTENDERS,
    Contender,
    opening_contenders,
    refusal,
)
from dtviz.evaluate.scoreboard import CELLS_FOR_FOLDS
from dtviz.explain.verdicts import contender_names
from dtviz.grow.learners import RPART, learners_for
from dtviz.project import Project
from dtviz.prune.methods import CCP, METHODS, REGRESSION_METHODS
from dtviz.ui.compare.state import CompareState
from dtviz.ui.session.session import Session
from dtviz.ui.views.widgets import alert, bound, button, say

# Above this size, work waits for a click.
CELLS_FOR_TREES = 4_000_000


@dataclass(frozen=True)
class Lineup:
    """The trees that could be grown, the user's among them. If theirs is stored, it comes after them."""

    projects: list[Project]
    names: list[str]
    stored: Project | None = None
    stored_name: str = ""

    @property
    def all_projects(self) -> list[Project]:
        return [*self.projects, *([self.stored] if self.stored else [])]

    @property
    def all_names(self) -> list[str]:
        return [*self.names, *([self.stored_name] if self.stored else [])]

    @property
    def key(self) -> tuple[str, ...]:
        return tuple(project.tree_id for project in self.all_projects)

    def unpruned(self, *, keep_edits: bool) -> "Lineup":
        """For views that leave pruning out. Trees that differ in nothing else become one."""
        growers: dict[Hashable, tuple[Project, str]] = {}
        for project, name in zip(self.projects, self.names, strict=True):
            bare = replace(project, size=None, edits=project.edits if keep_edits else ())
            growers.setdefault((bare.recipe, bare.edits), (bare, name))
        algorithms = [project.recipe.learner.name for project, _ in growers.values()]
        names = [
            algorithm if algorithms.count(algorithm) == 1 else name
            for algorithm, (_, name) in zip(algorithms, growers.values(), strict=True)
        ]
        return Lineup([project for project, _ in growers.values()], names)


def contenders(session: Session) -> tuple[Contender, ...]:
    """They follow the preset until the user changes one."""
    chosen = session.state(CompareState).contenders.get(session.project.task)
    return chosen or opening_contenders(session.project.regrown())


def _rivals_and_own(session: Session) -> tuple[list[Project], int | None]:
    """The user's tree takes the place of a contender that is the same, so that choosing one moves nothing."""
    own, projects = session.project, [one.project(session.project.regrown()) for one in contenders(session)]
    if not own.has_working:
        return projects, None
    place = [*(project.tree_id for project in projects), own.tree_id].index(own.tree_id)
    projects[place : place + 1] = [own]
    return projects, place


def line_up(session: Session) -> Lineup | None:
    t, (projects, own) = session.t, _rivals_and_own(session)
    stored = None if session.project.has_working else session.project
    if stored is None:
        names, stored_name = contender_names(projects, own, t), ""
    else:
        *names, stored_name = contender_names([*projects, stored], len(projects), t)
    if not wanted(session, "trees", Lineup(projects, names).key):
        return None
    lineup = Lineup([], [], stored, stored_name)
    for project, name in zip(projects, names, strict=True):
        if (error := refusal(project)) is None:
            lineup.projects.append(project)
            lineup.names.append(name)
        else:
            alert("warning", t("compare.left_out", name=name, reason=error.message(t)))
    return lineup if lineup.projects else None


def use_button(session: Session, project: Project, place: int, label: str) -> None:
    """Makes a contender the tree of every page."""
    if not project.has_working or project is session.project:
        return
    chosen = Contender(project.recipe.learner, project.pruning)
    button(
        session,
        label,
        f"use_tree_{place}",
        lambda: session.propose(chosen.project(session.project.regrown())),
        subject=chosen,
    )


def wanted(session: Session, kind: str, key: Hashable) -> bool:
    """Whether to do some work now. On a large table, offer a button first."""
    project, t, agreed = session.project, session.t, session.state(CompareState).agreed
    rows, cells = len(project.table.frame), CELLS_FOR_TREES if kind == "trees" else CELLS_FOR_FOLDS
    if rows * len(project.features) < cells or agreed.get(kind) == hash(key):
        return True
    say(t("compare.large", rows=rows))
    agree = partial(agreed.update, {kind: hash(key)})
    button(
        session,
        t(f"compare.start.{kind}"),
        "compare_start",
        agree,
        subject=(kind, hash(key)),
        type="primary",
    )
    return False


def controls(session: Session) -> None:
    t, chosen = session.t, contenders(session)
    full = len(chosen) >= MOST_CONTENDERS
    with st.popover(t("compare.change"), key="change_trees"), st.container(width=560):
        say(t("compare.change_hint"), "quiet")
        for place, contender in enumerate(chosen):
            with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
                _editor(session, place, contender)
                button(
                    session,
                    t("compare.remove"),
                    f"remove_{place}",
                    partial(_replace, session, place),
                    version=lambda: len(contenders(session)),
                    disabled=len(chosen) < 2,
                )
        with st.container(horizontal=True):
            add = partial(_add, session, Contender(RPART, CCP()))
            button(session, t("compare.add"), "add_tree", add, disabled=full)
            button(session, t("compare.restore"), "restore_trees", partial(_keep, session, ()))


def _add(session: Session, contender: Contender) -> None:
    _keep(session, (*contenders(session), contender)[:MOST_CONTENDERS])


def _replace(session: Session, place: int, *new: Contender) -> None:
    chosen = contenders(session)
    _keep(session, (*chosen[:place], *new, *chosen[place + 1 :]))


def _keep(session: Session, chosen: tuple[Contender, ...]) -> None:
    session.state(CompareState).contenders[session.project.task] = chosen


def _editor(session: Session, place: int, contender: Contender) -> None:
    t, regression = session.t, session.project.task == "regression"

    def change(**changes: Any) -> None:
        for now in contenders(session)[place : place + 1]:
            _replace(session, place, replace(now, **changes))

    learners = {f"{one.algorithm} {one.convention}": one for one in learners_for(session.project.task)}
    bound(
        session,
        st.selectbox,
        t("settings.algorithm"),
        key=f"learner_{place}",
        value=f"{contender.learner.algorithm} {contender.learner.convention}",
        change=lambda name: change(
            learner=learners[name], pruning=contender.pruning if learners[name].pruner else None
        ),
        options=list(learners),
        format_func=lambda name: t(
            f"compare.learner.{learners[name].convention}", algorithm=learners[name].name
        ),
        label_visibility="collapsed",
    )
    bound(
        session,
        st.selectbox,
        t("prune.method"),
        key=f"pruning_{place}",
        value=contender.pruning.name if contender.pruning else "none",
        change=lambda name: change(pruning=METHODS[name]() if name in METHODS else None),
        options=["none", *(REGRESSION_METHODS if regression else METHODS)],
        format_func=lambda name: t(f"prune.name.{name}"),
        label_visibility="collapsed",
    )
