"""Drawing the trees on one screen, each with the room that its top needs."""

from dataclasses import dataclass

import streamlit as st

from dtviz.cache import cached
from dtviz.draw.card import SMALL_SIZE
from dtviz.draw.layout import lay_out
from dtviz.draw.scene import Cards, Focus
from dtviz.draw.spread import spreads_of
from dtviz.errors import DtvizError
from dtviz.evaluate.finding import finding
from dtviz.evaluate.headline import headline
from dtviz.explain.score_line import rates_score, score_phrase
from dtviz.i18n import Translator
from dtviz.project import Project
from dtviz.ui.compare.lineup import Lineup, use_button
from dtviz.ui.session.session import Session
from dtviz.ui.views.tree_view import LEAST_TEXT, TreeView
from dtviz.ui.views.widgets import say

# Pixels at 1366 × 768. The frame is a view's margins, legend and tools.
PAGE_WIDTH, GAP, FRAME_WIDTH, FRAME_HEIGHT = 1048, 15, 20, 82
NARROWEST, WIDEST = 250, 620
TALL, SHORT, TALLEST = 380, 220, 500


@dataclass(frozen=True)
class Room:
    width: float
    height: float


def draw_trees(session: Session, lineup: Lineup, marks: dict[int, int]) -> None:
    """In one row if they fit, else in two columns. `marks` has the node to ring, by the tree's place."""
    places = list(range(len(lineup.all_projects)))
    needs = [
        _need(project, marks.get(place, 0), session.t) for place, project in enumerate(lineup.all_projects)
    ]
    stacks = [[place] for place in places]
    if len(places) > 2 and sum(min(need.width, WIDEST) + GAP for need in needs) > PAGE_WIDTH + GAP:
        stacks = [places[::2], places[1::2]]
        if len(places) == 3:  # the tallest stands alone
            alone = max(reversed(places), key=lambda place: needs[place].height)
            stacks = sorted([[alone], [place for place in places if place != alone]])
    least = [min(max(needs[place].width for place in stack), WIDEST) for stack in stacks]
    spare = (PAGE_WIDTH - GAP * (len(stacks) - 1) - sum(least)) / len(stacks)
    widths = [width + spare for width in least]
    stacked = len(stacks) < len(places)
    tallest = min(max(need.height for need in needs), TALLEST)
    for stack, width, column in zip(stacks, widths, st.columns(widths), strict=True):
        for place in stack:
            height = max(tallest, 2 * SHORT + 60 if stacked else TALL)
            if stack[1:]:
                height = max(SHORT, min(max(needs[one].height for one in stack), TALLEST))
            with column:
                _heading(session, lineup, place)
                _draw(
                    session,
                    lineup.all_projects[place],
                    place,
                    marks.get(place),
                    Room(width, height),
                    needs[place],
                )


def _heading(session: Session, lineup: Lineup, place: int) -> None:
    project, t = lineup.all_projects[place], session.t
    with st.container(
        key=f"contender_heading_{place}", horizontal=True, vertical_alignment="center", gap="xsmall"
    ):
        with st.container(gap=None):
            say(lineup.all_names[place], "strong")
            say(_caption(project, t), "quiet")
        use_button(session, project, place, t("compare.use"))


def _draw(session: Session, project: Project, place: int, mark: int | None, room: Room, need: Room) -> None:
    inner = round(room.width - FRAME_WIDTH), round(room.height - FRAME_HEIGHT)
    subject = project.tree_id, inner, mark
    view = TreeView(
        session,
        project.tree,
        f"contender_{place}",
        subject=subject,
        room=inner,
        focus=Focus.of(project),
        project=project,
    )
    marked = [] if mark is None else [mark]
    # Lighting the way to a node also pans to it, which a mark outside the view needs.
    hidden = bool(mark) and (need.width > room.width or need.height > room.height)
    view.show(height=round(room.height), selectable=False, marked=marked, lit=marked if hidden else ())


@cached
def _need(project: Project, mark: int, t: Translator) -> Room:
    """The room for the root's branches and the way to a marked node, at the smallest readable size."""
    tree = project.tree
    try:
        layout = lay_out(
            Cards(tree, t, spreads=spreads_of(project)).scene({0, *tree.lineage(mark)[:-1][:20]})
        )
    except DtvizError:  # the view says why
        return Room(NARROWEST, SHORT)
    scale = LEAST_TEXT / SMALL_SIZE
    return Room(max(layout.width * scale + FRAME_WIDTH, NARROWEST), layout.height * scale + FRAME_HEIGHT)


@cached
def _caption(project: Project, t: Translator) -> str:
    score = headline(project)
    parts = [
        t("bar.leaves", leaves=project.tree.n_leaves),
        score_phrase(score.value, score.measured_on, score.rows, project.task == "regression", t),
    ]
    if project.recipe.for_rates:
        parts[1] = rates_score(finding(project), score, t)[0]
    return " · ".join([*parts, t("bar.optimistic")] if score.optimistic else parts)
