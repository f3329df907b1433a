"""The trees side by side: as diagrams if all of them fit, and else as outlines."""

from contextlib import suppress

import streamlit as st

from dtviz.cache import cached
from dtviz.draw.folding import MOST_TRIED, fits
from dtviz.draw.layout import lay_out
from dtviz.draw.scene import SHAPES, Cards, Focus
from dtviz.draw.spread import spreads_of
from dtviz.errors import DtvizError
from dtviz.explain.score_line import tree_caption
from dtviz.i18n import Translator
from dtviz.project import Project
from dtviz.ui.compare.lineup import Lineup, use_button
from dtviz.ui.session.session import Session
from dtviz.ui.views.tree_view import TreeView
from dtviz.ui.views.widgets import say

# Pixels at 1366 × 768. The frame is the gap between two views, and a view's own margins.
PAGE_WIDTH, HEIGHT, FRAME, NARROWEST = 1338, 460, 27, 300


def draw_trees(session: Session, lineup: Lineup, marks: dict[int, int]) -> None:
    """`marks` has the node to ring, by the tree's place."""
    projects = lineup.all_projects
    needs = [_need(project, session.t) + FRAME for project in projects]
    are_diagrams = sum(needs) <= PAGE_WIDTH
    shares = needs if are_diagrams else [1.0] * len(needs)
    columns = st.container(key="gallery").columns(shares, gap="xsmall")
    for place, (project, share, column) in enumerate(zip(projects, shares, columns, strict=True)):
        room = round(PAGE_WIDTH * share / sum(shares)) - FRAME, HEIGHT
        with column:
            _heading(session, lineup, place)
            view = TreeView(
                session,
                project.tree,
                f"contender_{place}",
                room=room,
                focus=Focus.of(project),
                project=project,
            )
            view.show(
                form="" if are_diagrams else "outline",
                marked=[marks[place]] if place in marks else [],
            )


def _heading(session: Session, lineup: Lineup, place: int) -> None:
    project, t = lineup.all_projects[place], session.t
    with st.container(
        key=f"contender_heading_{place}",
        horizontal=True,
        wrap=False,
        vertical_alignment="center",
        gap="xsmall",
    ):
        with st.container(gap=None):
            say(lineup.all_names[place], "strong")
            say(tree_caption(project, t), "quiet")
        use_button(session, project, place, t("compare.use"))


@cached
def _need(project: Project, t: Translator) -> float:
    """The least width of the whole diagram, of those that are not too tall."""
    tree, widths = project.tree, [float(PAGE_WIDTH)]
    cards, questions = Cards(tree, t, Focus.of(project), spreads=spreads_of(project)), set(range(len(tree)))
    with suppress(DtvizError):  # no Graphviz
        for shape in SHAPES[:3] if len(tree) < MOST_TRIED else ():
            if fits(cards.shaped(shape), questions, (PAGE_WIDTH, HEIGHT)):
                widths.append(lay_out(cards.shaped(shape).scene(questions)).width)
    return max(min(widths), NARROWEST)
