"""Which trees the Compare page holds: changing them, pinning one, and asking before long work."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from dtviz.evaluate.contenders import (
    MOST_CONTENDERS,
    Contender,
    opening_contenders,
    pin,
    refusal,
)
from dtviz.explain.verdicts import contender_names
from dtviz.grow.learners import RPART, learners_for
from dtviz.project import GrownProject, StoredProject
from dtviz.prune.methods import CCP, METHODS, REGRESSION_METHODS
from dtviz.ui.compare.state import CompareState
from dtviz.ui.visit import Visit
from dtviz.ui.widgets import alert, bound, button, say

# Above these sizes, work waits for a click.
CELLS_FOR_TREES, CELLS_FOR_FOLDS = 4_000_000, 200_000


@dataclass(frozen=True)
class Field:
    """The contenders that could be grown."""

    projects: list[GrownProject]
    names: list[str]

    @property
    def key(self) -> int:
        return hash(tuple((project.table, project.key) for project in self.projects))

    def unpruned(self, *, keep_edits: bool) -> "Field":
        """For views that leave pruning out. Trees that differ in nothing else become one."""
        growers: dict[Hashable, tuple[GrownProject, str]] = {}
        for project, name in zip(self.projects, self.names, strict=True):
            bare = replace(project, pruning=None, edits=project.edits if keep_edits else ())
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


def line_up(visit: Visit) -> Field | None:
    t = visit.t
    pairs = [(contender, contender.project(_current(visit))) for contender in contenders(visit)]
    present = [(contender.pinned is not None, project) for contender, project in pairs if project is not None]
    if len(present) < len(contenders(visit)):
        st.info(t("compare.pin_set_aside"))
    projects = [project for _, project in present]
    field = Field(projects, contender_names(projects, [pinned for pinned, _ in present], t))
    if not present or not wanted(visit, "trees", field.key):
        return None
    grown = []
    for project, name in zip(field.projects, field.names, strict=True):
        if (error := refusal(project)) is None:
            grown.append((project, name))
        else:
            alert("warning", t("compare.left_out", name=name, reason=error.message(t)))
    return Field([project for project, _ in grown], [name for _, name in grown]) if grown else None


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
    t, project, chosen = visit.t, visit.project, contenders(visit)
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
    button(
        visit,
        t("compare.pin"),
        "pin",
        partial(_pin, visit),
        type="primary" if project.hand_edits else "secondary",  # no other contender has those edits
        help=t("compare.pin_full" if full else "compare.pin_help", most=MOST_CONTENDERS),
        disabled=full or isinstance(project, StoredProject) or pin(project) in chosen,
    )


def _pin(visit: Visit) -> None:
    if pin(visit.grown) not in contenders(visit):
        _add(visit, pin(visit.grown))


def _add(visit: Visit, contender: Contender) -> None:
    _keep(visit, (*contenders(visit), contender)[:MOST_CONTENDERS])


def _replace(visit: Visit, place: int, *new: Contender) -> None:
    chosen = contenders(visit)
    _keep(visit, (*chosen[:place], *new, *chosen[place + 1 :]))


def _keep(visit: Visit, chosen: tuple[Contender, ...]) -> None:
    visit.state(CompareState).contenders[visit.project.task] = chosen


def _editor(visit: Visit, place: int, contender: Contender) -> None:
    t, regression = visit.t, visit.project.task == "regression"
    if contender.pinned is not None:
        say(
            t(
                f"compare.name.{'edited' if contender.pinned.edits else 'pinned'}",
                algorithm=contender.learner.name,
            )
        )
        return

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
        change=lambda name: change(learner=learners[name]),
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
