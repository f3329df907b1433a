"""The tree on screen: it can be clicked, dragged, zoomed, folded and stepped through."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import numpy as np
import streamlit as st

from dtviz.draw import folding
from dtviz.draw.card import SMALL_SIZE
from dtviz.draw.dot import tree_dot
from dtviz.draw.scene import (
    MOST_BRANCHES_DRAWN,
    MOST_NODES_DRAWN,
    NO_FOCUS,
    Cards,
    Focus,
    branches_by_size,
    drawn_children,
    legend,
    parse_path,
    path_text,
    top_levels,
)
from dtviz.draw.spread import Spreads, spreads_of
from dtviz.draw.tree_map import tree_map
from dtviz.errors import DtvizError
from dtviz.i18n import Translator
from dtviz.project import Project
from dtviz.tree.split import Path
from dtviz.tree.tree import Tree
from dtviz.ui.session.inbox import Handlers
from dtviz.ui.session.session import Session
from dtviz.ui.session.state import Choice, PageState
from dtviz.ui.views import tree_data
from dtviz.ui.views.component import mount
from dtviz.ui.views.widgets import alert

LEAST_TEXT = 11.0  # pixels, when a tree first appears
LEAST_SCALE = LEAST_TEXT / SMALL_SIZE + 0.002
ROOM = (608, 522)  # of a view beside the inspector, at 1366 × 768
PRESENTING_ROOM = (540, 410)  # a larger view, but in larger type
MAP_HEIGHT = 56  # of the overview under a folded tree
MOST_UNMAPPED = 60  # nodes; a larger tree keeps its overview when it is all unfolded
FALLBACK_NODES = 31

_TEXTS = (
    "tree",
    "fit",
    "map",
    "turn_across",
    "turn_down",
    "zoom_in",
    "zoom_out",
    "expand",
    "collapse",
    "fold",
    "first",
    "back",
    "play",
    "pause",
    "next",
    "last",
    "next_to_go",
)
_stamps = count()


@dataclass
class ViewState:
    """What the user has done to one view. Nodes are held by path, so this outlasts an edit of the tree."""

    subject: Hashable  # when this changes, the view starts afresh
    selected: Path = ()
    opened: frozenset[Path] | None = None  # None until the user folds or unfolds
    across: bool | None = None  # None until the user turns the tree
    pages: Mapping[Path, int] = field(default_factory=dict)  # which of a node's many branches are drawn
    camera: int = field(default_factory=lambda: next(_stamps))  # a new number refits the view


@dataclass
class Drawing(PageState):
    """How this session's trees are shown, on every page."""

    impurity: Choice[bool] = field(default_factory=Choice)
    views: dict[str, ViewState] = field(default_factory=dict)  # by the view's key


class TreeView:
    """One view of one tree. `subject` names the tree; it defaults to the tree's own identity.

    With the `project` that grew it, the nodes of a regression tree show their distribution.
    """

    def __init__(
        self,
        session: Session,
        tree: Tree,
        key: str,
        *,
        subject: Hashable = None,
        room: tuple[int, int] = ROOM,
        focus: Focus = NO_FOCUS,
        project: Project | None = None,
    ) -> None:
        self.session, self.tree, self.key, self.room = session, tree, key, room
        self.focus, self._project, self._cache = focus, project, session.project.cache
        subject = tree.token if subject is None else subject
        views = session.state(Drawing).views
        if key not in views or views[key].subject != subject:
            views[key] = ViewState(subject)
        self.state = views[key]  # so a late click on this tree cannot reach the one that took its place
        self.select(self.selected)
        self._lasting: np.ndarray | None = None
        self._stop = 0
        self.has_overview = True  # whether a folded tree gets the map under it
        edited = np.flatnonzero(tree.protected)  # edits stay in sight
        self._first: list[int] = (
            edited[: folding.NODES_AT_A_TIME // 8].tolist() if self.state.opened is None else []
        )

    @property
    def selected(self) -> int:
        """The selected node or, if this tree lacks it, the nearest one above."""
        path = self.state.selected
        found = (self.tree.find(path[:depth]) for depth in range(len(path), -1, -1))
        return next(node for node in found if node is not None)

    def select(self, node: int) -> None:
        """Select a node from outside the drawing, unfolding the way to it."""
        tree, pages = self.tree, dict(self.state.pages)
        for child in tree.lineage(node)[1:]:
            if len(tree.children(parent := tree.parent(child))) > MOST_BRANCHES_DRAWN:
                rank = int(np.argmax(branches_by_size(tree, parent) == child))
                pages[tree.path(parent)] = rank // MOST_BRANCHES_DRAWN
        self.state.selected, self.state.pages = tree.path(node), pages

    def go_to(self, node: int) -> None:
        """Select a node and show what lies under it."""
        self.select(node)
        if not self.tree.is_leaf[node] and not self.opened().issuperset(self.tree.lineage(node)):
            self.open(node)

    def follow(self, tree: Tree, path: Path) -> None:
        """After an edit, stay on the edited node of the new tree, and show what lies under it."""
        self.tree, self._first, self._lasting, node = tree, [], None, tree.find(path)
        self.select(node or 0)
        if node is not None and self.state.opened is not None:
            self.open(node)

    def opened(self) -> set[int]:
        tree, state = self.tree, self.state
        if state.opened is None:
            nodes = set(self._opening().opened)
        else:
            nodes = {node for path in state.opened if (node := tree.find(path)) is not None} | set(
                self._first
            )
        above = tree.lineage(self.selected)[:-1]
        return nodes if nodes.issuperset(above) else folding.unfolded(tree, nodes, above[-1])

    def reachable(self) -> set[int]:
        """The open nodes or, where Graphviz is missing, those of the plain drawing and the selected one."""
        try:
            return self.opened()
        except DtvizError:
            return top_levels(self.tree, FALLBACK_NODES) | set(self.tree.lineage(self.selected))

    def open(self, node: int) -> None:
        self._keep_open(folding.unfolded(self.tree, self.opened(), node))

    def show(
        self,
        *,
        height: int | None = None,
        steps: bool = False,
        selectable: bool = True,
        lit: Collection[int] = (),
        marked: Collection[int] = (),
        gone_at: np.ndarray | None = None,
        stop: int = 0,
        marks_next: bool = False,
        between: np.ndarray | None = None,
        raised: Collection[int] = (),
    ) -> None:
        """Draw the tree. Without a `height`, the view fills the window.

        The ways to the `lit` nodes light up, and `marked` nodes get a ring; both are unfolded. `gone_at` has
        the stop of the alpha slider from which each node is a leaf, and `stop` the current one. `raised`
        nodes fade without their subtree. `between` is the `gone_at` of a tree that is at no stop, for stop 0.
        """
        tree, t = self.tree, self.session.t
        self._lasting, self._stop = gone_at, stop
        self.has_overview &= selectable
        ways = {above for node in (*lit, *marked) for above in tree.lineage(node)[:-1]}
        self._first = sorted({*self._first, *ways})[: folding.NODES_AT_A_TIME // 2]
        try:
            opened, cards = self.opened(), self._way()
            pages = {
                node: page for path, page in self.state.pages.items() if (node := tree.find(path)) is not None
            }
            scene = cards.scene(opened, pages=pages)
            folded = any(card.fold for card in scene)
            room = self._room(folded)
            picture = self._cache.result(tree_data.picture, cards, frozenset(opened), room, *pages.items())
        except DtvizError as error:
            alert("warning", error.message(t))
            st.graphviz_chart(tree_dot(tree, t, most_nodes=FALLBACK_NODES))
            return
        on_lit_way = {above for node in lit for above in tree.lineage(node)}
        data = picture | {
            "camera": self.state.camera,
            "selected": path_text(self.state.selected) if selectable else None,
            "selectedNode": self.selected,
            "across": cards.across,
            "map": self.map(gone_at)
            if self.has_overview and (folded or len(scene) > MOST_UNMAPPED)
            else None,
            "height": height,
            "leastScale": LEAST_SCALE,
            "legend": legend(tree),
            "spread": cards.spreads and cards.spreads.key(t),
            "target": tree.schema.target,
            "texts": {name: t(f"view.{name}") for name in _TEXTS}
            | {"step": t("view.step", step="{step}", steps="{steps}")},
            "steps": tree_data.replay(tree, scene) if steps else None,
            "lit": [path_text(card.path) for card in scene if card.node in on_lit_way],
            "marked": [path_text(card.path) for card in scene if card.node in marked],
            "pruning": None
            if gone_at is None
            else {
                "stop": stop,
                "marksNext": marks_next,
                "nodes": tree_data.pruning(cards, scene, gone_at, raised),
                "between": None if between is None else tree_data.pruning(cards, scene, between, raised),
            },
        }
        drawn = self.state.camera, self.session.project.edits, len(tree)
        handlers: Handlers = {
            "select": self._clicked,
            "unfold": self._unfolded,
            "fold": self._folded,
            "expand": self._expanded,
            "turn": self._turned,
            "more": self._paged,
            "open": self.go_to,
            "step": lambda number: self.go_to(int(np.flatnonzero(~tree.is_leaf)[number - 1])),
        }
        mount(self.session, "tree_view", self.key, data, handlers, subject=drawn)

    def map(self, gone_at: np.ndarray | None, tree: Tree | None = None) -> dict[str, Any]:
        """The map of the view's tree, or of the `tree` that it was pruned from."""
        mapped = self.tree if tree is None else tree
        return self._cache.result(tree_map, mapped, self.focus.outcome_in(mapped), gone_at)

    def _all_ways(self) -> tuple[Cards, ...]:
        impurity = self.session.state(Drawing).impurity.otherwise(False)
        spreads = None if self._project is None else spreads_of(self._project, self.tree)
        return self._cache.result(_all_ways, self.tree, self.session.t, self.focus, impurity, spreads)

    def _room(self, folded: bool) -> folding.Room:
        zoom = 1 / LEAST_SCALE
        return self.room[0] * zoom, (self.room[1] - MAP_HEIGHT * (folded and self.has_overview)) * zoom

    def _ways(self) -> tuple[Cards, ...]:
        return tuple(cards for cards in self._all_ways() if self.state.across in (None, cards.across))

    def _opening(self) -> folding.Opening:
        given = self._ways(), self._room(False), self._room(True), tuple(self._first)
        return self._cache.result(folding.opening, *given, self._lasting, self._stop)

    def _way(self) -> Cards:
        return self._ways()[self._opening().way]

    def _keep_open(self, nodes: set[int]) -> None:
        """Folding never turns the tree."""
        self.state.opened, self.state.across = frozenset(map(self.tree.path, nodes)), self._way().across

    def _turned(self, across: bool) -> None:
        self.state.across, self.state.opened = across, None

    def _clicked(self, path: str) -> None:
        self.state.selected = parse_path(path)

    def _unfolded(self, path: str) -> None:
        node = self.tree.node_at(parse_path(path))
        self.open(node)
        if node not in self.opened():
            self.session.tell("info", self.session.t("view.too_many", limit=MOST_NODES_DRAWN))

    def _folded(self, path: str) -> None:
        node, opened = self.tree.node_at(parse_path(path)), self.opened()
        if node in self.tree.lineage(self.selected)[:-1]:
            self.select(node)
        self._keep_open(opened - {node})

    def _paged(self, path: str) -> None:
        page = self.state.pages.get(parse_path(path), 0) + 1
        self.select(drawn_children(self.tree, self.tree.node_at(parse_path(path)), page)[0])

    def _expanded(self, expand: bool) -> None:
        if expand:
            self._keep_open(top_levels(self.tree, folding.NODES_AT_A_TIME))
        else:
            self.select(0)
            self.state.opened = None


def _all_ways(
    tree: Tree, t: Translator, focus: Focus, impurity: bool, spreads: Spreads | None
) -> tuple[Cards, ...]:
    down = Cards(tree, t, focus, impurity=impurity, spreads=spreads)
    return down, down.turned(), down.turned(terse=True)


def project_view(
    session: Session, tree: Tree, key: str, *, whatever_the_pruning: bool = False, taken: int = 0
) -> TreeView:
    """A view of the session's own tree, which keeps its folds and its selection through hand edits."""
    project = session.project
    unedited = replace(project, edits=(), size=None if whatever_the_pruning else project.pruning)
    subject = unedited.tree_id, session.presenting
    room = PRESENTING_ROOM if session.presenting else (ROOM[0], ROOM[1] - taken)
    return TreeView(session, tree, key, subject=subject, room=room, focus=Focus.of(project), project=project)
