"""The Trees tab: the node where two of them part, and the rows on which they disagree."""

from itertools import combinations

import numpy as np
import streamlit as st

from dtviz.errors import DtvizError
from dtviz.evaluate.differences import disagreement, parting
from dtviz.evaluate.scoreboard import quick_scoreboard
from dtviz.explain import words
from dtviz.explain.differences import Side, parting_text
from dtviz.explain.verdicts import listed, opening_verdict
from dtviz.grow.learners import DEFAULT, IN_FRONT
from dtviz.i18n import Translator
from dtviz.project import Project
from dtviz.ui.compare.gallery import draw_trees
from dtviz.ui.compare.lineup import Lineup
from dtviz.ui.compare.rows import list_rows
from dtviz.ui.compare.state import CompareState
from dtviz.ui.session.session import Session
from dtviz.ui.views.widgets import choice, say
from dtviz.ui.views.working import candidate_table


def trees_panel(session: Session, lineup: Lineup) -> None:
    t, projects = session.t, lineup.projects
    if len(projects) < 2:
        if lineup.stored is None:
            say(t("compare.only_one"))
        draw_trees(session, lineup, {})
        return
    top, trees = st.container(key="verdict", gap=None), st.container()
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        pair = _pair_picker(session, lineup)
        marks = dict(zip(pair, parting(*(projects[place] for place in pair)) or (), strict=False))
        sides = [Side(lineup.names[place], projects[place], node) for place, node in marks.items()]
        with st.container(key="parting"):
            say(parting_text(sides[0], sides[1], t) if sides else t("compare.same_tree"))
    others = {place: _parts_at(projects, place) for place in range(len(projects)) if place not in marks}
    with top:
        say(_verdict(session, lineup, is_same=not marks and not any(map(len, others.values()))), "lead")
        if sides:
            say(_where(sides, t), "quiet")
    with trees:
        draw_trees(session, lineup, {place: min(nodes) for place, nodes in others.items() if nodes} | marks)
    for place, (side, column) in enumerate(zip(sides, st.columns(2) if sides else (), strict=True)):
        with column:
            say(t("compare.candidates", name=side.name), "strong")
            candidate_table(session, side.project.search(side.node), f"parting_table_{place}", height=260)
    _disagreement(session, lineup, pair)


def _parts_at(projects: list[Project], place: int) -> list[int]:
    """The nodes of one tree at which it parts from the others."""
    found = (parting(projects[place], other) for other in projects if other is not projects[place])
    return [nodes[0] for nodes in found if nodes]


def _verdict(session: Session, lineup: Lineup, *, is_same: bool) -> str:
    if is_same:
        return session.t("compare.opening.same", names=listed(lineup.names, session.t))
    try:
        return opening_verdict(quick_scoreboard(lineup.projects), lineup.names, session.t)
    except DtvizError as error:  # too few rows to score on
        return error.message(session.t)


def _pair_picker(session: Session, lineup: Lineup) -> tuple[int, int]:
    """At first, the earliest pair that differs; or the user's tree and another from the same recipe.

    Whoever went to "More" for an algorithm sees it beside the usual one.
    """
    projects, names = lineup.projects, lineup.names
    pairs = {f"{one} {other}": (one, other) for one, other in combinations(range(len(names)), 2)}

    def dullness(name: str) -> tuple[bool, ...]:
        one, other = pair = [projects[place] for place in pairs[name]]
        is_twin = other is session.project and one.recipe == other.recipe
        is_sought = session.project.recipe.algorithm not in IN_FRONT and any(
            p is session.project for p in pair
        )
        has_usual = is_sought and any(p.recipe.algorithm == DEFAULT.algorithm for p in pair)
        return parting(one, other) is None, not is_twin, not is_sought, not has_usual

    labels = {
        name: session.t("compare.versus", one=names[a], other=names[b]) for name, (a, b) in pairs.items()
    }
    chosen = choice(
        session,
        st.selectbox,
        session.t("compare.pick_pair"),
        session.state(CompareState).pair,
        key="compare_pair",
        default=min(pairs, key=dullness),
        options=list(pairs),
        format_func=labels.get,
        width=int(np.clip(60 + 7 * max(len(text.encode()) for text in labels.values()), 190, 430)),
    )
    return pairs[chosen]


def _where(sides: list[Side], t: Translator) -> str:
    (tree, node), names = (sides[0].project.tree, sides[0].node), listed([side.name for side in sides], t)
    return t(
        "compare.part_at" if node else "compare.part_at_root",
        names=names,
        way=words.way_to(tree, node, t, most=4),
    )


def _disagreement(session: Session, lineup: Lineup, pair: tuple[int, int]) -> None:
    t, (one, other) = session.t, (lineup.projects[place] for place in pair)
    found, names = disagreement(one, other), [lineup.names[place] for place in pair]
    case = "agree" if not len(found.rows) else "differ" if one.task == "regression" else "disagree"
    among = t(f"bar.rows.{found.measured_on}", rows=found.among)
    with st.container(key="disagreement"):
        say(t(f"compare.{case}", one=names[0], other=names[1], count=len(found.rows), among=among), "strong")
        labels = np.array(one.tree.schema.class_labels, object)
        answers = [labels[own] if len(labels) else own for own in found.answers]
        table = one.prepared_test_table or one.table
        list_rows(session, table, found.rows, dict(zip(names, answers, strict=True)), "disagreeing_rows")
