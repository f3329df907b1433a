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
from dtviz.explain.verdicts import contender_names
from dtviz.grow.learners import RPART, learners_for
from dtviz.project import GrownProject, Project, StoredProject
from dtviz.prune.methods import CCP, METHODS, REGRESSION_METHODS
from dtviz.ui.compare.state import CompareState
from dtviz.ui.summary_bar import history_buttons
from dtviz.ui.visit import Visit
from dtviz.ui.widgets import alert, bound, button, say

# Above these sizes, work waits for a click.
CELLS_FOR_TREES, CELLS_FOR_FOLDS = 4_000_000, 200_000


@dataclass(frozen=True)
class Field:
    """The trees that could be grown, the user's among them. If theirs is stored, it comes after them."""

    projects: list[GrownProject]
    names: list[str]
    stored: StoredProject | None = None
    stored_name: str = ""

    @property
    def all_projects(self) -> list[Project]:
        return [*self.projects, *([self.stored] if self.stored else [])]

    @property
    def all_names(self) -> list[str]:
        return [*self.names, *([self.stored_name] if self.stored else [])]

    @property
    def key(self) -> int:
        return hash(tuple((project.table, project.key) for project in self.all_projects))

    def unpruned(self, *, keep_edits: bool) -> "Field":
        """For views that leave pruning out. Trees that differ in nothing else become one."""
        growers: dict[Hashable, tuple[GrownProject, str]] = {}
        for project, name in zip(self.projects, self.names, strict=True):
            bare = replace(project, pruning=None, max_leaves=None, edits=project.edits if keep_edits else ())
            growers.setdefault((bare.recipe, bare.edits), (bare, name))
        algorithms = [project.recipe.learner.name for project, _ in growers.values()]
        names = [
            algorithm if algorithms.count(algorithm) == 1 else name
            for algorithm, (_, name) in zip(algorithms, growers.values(), strict=True)
        ]
        return Field([project for project, _ in growers.values()], names)


def _current(visit: Visit) -> GrownProject:
    """The rows and settings that the contenders grow by. A stored tree stays as it is."""
    return visit.project.regrown() if isinstance(visit.project, StoredProject) else visit.project


def contenders(visit: Visit) -> tuple[Contender, ...]:
    """They follow the preset until the user changes one."""
    chosen = visit.state(CompareState).contenders.get(visit.project.task)
    return chosen or opening_contenders(_current(visit))


def _rivals_and_own(visit: Visit) -> tuple[list[GrownProject], int | None]:
    """The user's tree takes the place of a contender that is the same, so that choosing one moves nothing."""
    own, projects = visit.project, [one.project(_current(visit)) for one in contenders(visit)]
    if isinstance(own, StoredProject):
        return projects, None
    place = [*(project.key for project in projects), own.key].index(own.key)
    projects[place : place + 1] = [own]
    return projects, place


def line_up(visit: Visit) -> Field | None:
    t, (projects, own) = visit.t, _rivals_and_own(visit)
    stored = visit.project if isinstance(visit.project, StoredProject) else None
    if stored is None:
        names, stored_name = contender_names(projects, own, t), ""
    else:
        *names, stored_name = contender_names([*projects, stored], len(projects), t)
    if not wanted(visit, "trees", Field(projects, names).key):
        return None
    field = Field([], [], stored, stored_name)
    for project, name in zip(projects, names, strict=True):
        if (error := refusal(project)) is None:
            field.projects.append(project)
            field.names.append(name)
        else:
            alert("warning", t("compare.left_out", name=name, reason=error.message(t)))
    return field if field.projects else None


def use_button(visit: Visit, project: Project, place: int, label: str) -> None:
    """Makes a contender the tree of every page."""
    if not isinstance(project, GrownProject) or project is visit.project:
        return
    chosen = Contender(project.recipe.learner, project.pruning)
    button(
        visit,
        label,
        f"use_tree_{place}",
        lambda: visit.propose(chosen.project(_current(visit))),
        subject=chosen,
    )


def wanted(visit: Visit, work: str, key: Hashable) -> bool:
    """Whether to do some work now. On a large table, offer a button first."""
    project, t, agreed = visit.project, visit.t, visit.state(CompareState).agreed
    assert project.table is not None
    rows, cells = len(project.table.frame), CELLS_FOR_TREES if work == "trees" else CELLS_FOR_FOLDS
    if rows * len(project.features) < cells or agreed.get(work) == hash(key):
        return True
    say(t("compare.large", rows=rows))
    agree = partial(agreed.update, {work: hash(key)})
    button(
        visit, t(f"compare.start.{work}"), "compare_start", agree, subject=(work, hash(key)), type="primary"
    )
    return False


def controls(visit: Visit) -> None:
    t, chosen = visit.t, contenders(visit)
    full = len(chosen) >= MOST_CONTENDERS
    with st.popover(t("compare.change"), key="change_trees"), st.container(width=560):
        say(t("compare.change_hint"), "quiet")
        for place, contender in enumerate(chosen):
            with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
                _editor(visit, place, contender)
                button(
                    visit,
                    t("compare.remove"),
                    f"remove_{place}",
                    partial(_replace, visit, place),
                    version=lambda: len(contenders(visit)),
                    disabled=len(chosen) < 2,
                )
        with st.container(horizontal=True):
            add = partial(_add, visit, Contender(RPART, CCP()))
            button(visit, t("compare.add"), "add_tree", add, disabled=full)
            button(visit, t("compare.restore"), "restore_trees", partial(_keep, visit, ()))
    history_buttons(visit)


def _add(visit: Visit, contender: Contender) -> None:
    _keep(visit, (*contenders(visit), contender)[:MOST_CONTENDERS])


def _replace(visit: Visit, place: int, *new: Contender) -> None:
    chosen = contenders(visit)
    _keep(visit, (*chosen[:place], *new, *chosen[place + 1 :]))


def _keep(visit: Visit, chosen: tuple[Contender, ...]) -> None:
    visit.state(CompareState).contenders[visit.project.task] = chosen


def _editor(visit: Visit, place: int, contender: Contender) -> None:
    t, regression = visit.t, visit.project.task == "regression"

    def change(**changes: Any) -> None:
        for now in contenders(visit)[place : place + 1]:
            _replace(visit, place, replace(now, **changes))

    learners = {f"{one.algorithm} {one.convention}": one for one in learners_for(visit.project.task)}
    bound(
        visit,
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
        visit,
        st.selectbox,
        t("prune.method"),
        key=f"pruning_{place}",
        value=contender.pruning.name if contender.pruning else "none",
        change=lambda name: change(pruning=METHODS[name]() if name in METHODS else None),
        options=["none", *(REGRESSION_METHODS if regression else METHODS)],
        format_func=lambda name: t(f"prune.name.{name}"),
        label_visibility="collapsed",
    )
