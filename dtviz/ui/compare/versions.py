"""The Versions tab: kept trees beside the one on screen, and the rows whose action changes between two."""

from itertools import combinations
from typing import Any

import numpy as np
import streamlit as st

from dtviz.evaluate.scoreboard import quick_scoreboard
from dtviz.evaluate.versions import changes, on_same_rows, version_of
from dtviz.explain.verdicts import opening_verdict
from dtviz.project import Project, Version
from dtviz.ui.compare.gallery import draw_trees
from dtviz.ui.compare.lineup import Lineup
from dtviz.ui.compare.rows import list_rows
from dtviz.ui.compare.state import CompareState
from dtviz.ui.session.session import Session
from dtviz.ui.views.widgets import bound, choice, say

MOST_SHOWN = 4
_SETTINGS = (
    "target",
    "task",
    "features",
    "roles",
    "recipe",
    "size",
    "edits",
    "test_share",
    "seed",
    "outcome",
    "decision",
)


def versions_panel(session: Session) -> None:
    project, t, state = session.project, session.t, session.state(CompareState)
    every = {one.name: one for one in project.versions}
    if not any(_is_on_screen(project, one) for one in project.versions):
        name = t("versions.on_screen")
        while name in every:
            name += " *"
        every[name] = project.cache.result(version_of, project, name)
    names = list(every)[-MOST_SHOWN:]
    if len(every) > 2:
        kept, label = state.versions, t("versions.shown")
        kept.picked = [name for name in kept.otherwise(names) if name in every] if kept.picked else None
        options = {"max_selections": MOST_SHOWN, "label_visibility": "collapsed", "select_all": False}
        bound(
            session,
            st.multiselect,
            label,
            key="versions_shown",
            value=kept.otherwise(names),
            change=kept.pick,
            options=list(every),
            **options,
        )
        names = kept.otherwise(names) or names
    if len(names) < 2:
        say(t("versions.only_one"))
        return
    projects = on_same_rows(project, [every[name] for name in names])
    is_tested = bool(projects[0].test_share)
    top, quoted = st.container(key="verdict"), [t("keeping.quoted", name=name) for name in names]
    with top:
        say(
            opening_verdict(quick_scoreboard(projects), quoted, t) if is_tested else t("versions.no_unseen"),
            "lead",
        )
    draw_trees(session, Lineup(projects, names), {})
    _changes(session, projects, names, top)


def _is_on_screen(project: Project, version: Version) -> bool:
    own = version.project
    same = all(getattr(own, name) == getattr(project, name) for name in _SETTINGS)
    return same and version.steps == project.table.preparation.steps


def _changes(session: Session, projects: list[Project], names: list[str], top: Any) -> None:
    t, pairs = session.t, list(combinations(range(len(names)), 2))
    labels = {f"{a} {b}": t("compare.versus", one=names[a], other=names[b]) for a, b in pairs}
    chosen = list(labels)[-1]
    if pairs[1:]:
        kept = session.state(CompareState).version_pair
        chosen = choice(
            session,
            st.selectbox,
            t("versions.pair"),
            kept,
            key="version_pair",
            default=chosen,
            options=list(labels),
            format_func=labels.get,
            width=400,
        )
    one, other = map(int, chosen.split())
    found, table = (
        session.project.cache.result(changes, projects[one], projects[other]),
        session.project.table.original,
    )
    facts = {"count": len(found.rows), "rows": len(table.frame), "one": names[one], "other": names[other]}
    gained = int(np.count_nonzero(found.before == ""))
    with top:
        say(
            t(
                "versions.answers" if found.of_answers else "versions.actions",
                **facts,
                gained=gained,
                lost=len(found.rows) - gained,
            ),
            "quiet",
        )
    with st.container(key="changes"):
        if found.is_assumed:
            say(t("versions.assumed"), "quiet")
        list_rows(
            session, table, found.rows, {names[one]: found.before, names[other]: found.after}, "changed_rows"
        )
