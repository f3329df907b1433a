"""The tree on screen: it can be clicked, dragged, zoomed, folded and stepped through."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import numpy as np
import streamlit as st

from dtviz.draw import folding
from dtviz.draw.dot import tree_dot
from dtviz.draw.layout import lay_out
from dtviz.draw.scene import (
    MOST_NODES_DRAWN,
    NO_FOCUS,
    SMALL_SIZE,
    TITLE_SIZE,
    Card,
    Cards,
    Focus,
    legend,
    parse_path,
    path_text,
    top_levels,
)
from dtviz.draw.svg import drawing
from dtviz.draw.text import wrap
from dtviz.errors import DtvizError
from dtviz.i18n import Translator
from dtviz.tree.split import Path
from dtviz.tree.tree import Tree
from dtviz.ui.component import mount
from dtviz.ui.inbox import Handlers
from dtviz.ui.state import Choice, PageState
from dtviz.ui.visit import Visit
from dtviz.ui.widgets import alert

LEAST_TEXT = 11.0  # pixels, when a tree first appears
ROOM = (610, 520)  # of a view beside the inspector, at 1366 × 768
PRESENTING_ROOM = (540, 410)  # a larger view, but in larger type
FALLBACK_NODES = 31

_TEXTS = (
    "tree",
    "fit",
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


@dataclass(frozen=True)
class ViewState:
    """What the user has done to one view. Nodes are held by path, so this outlasts an edit of the tree."""

    subject: Hashable  # when this changes, the view starts afresh
    selected: Path = ()
    opened: frozenset[Path] | None = None  # None until the user folds or unfolds
    camera: int = field(default_factory=lambda: next(_stamps))  # a new number refits the view


@dataclass
class Drawing(PageState):
    """How this visit's trees are shown, on every page."""

    impurity: Choice[bool] = field(default_factory=Choice)
    views: dict[str, ViewState] = field(default_factory=dict)  # by the view's key


class TreeView:
    """One view of one tree. `subject` names the tree; it defaults to the tree's own identity."""

    def __init__(
        self,
        visit: Visit,
        tree: Tree,
        key: str,
        *,
        subject: Hashable = None,
        room: tuple[int, int] = ROOM,
        focus: Focus = NO_FOCUS,
    ) -> None:
        self.visit, self.tree, self.key, self.room = visit, tree, key, room
        subject = hash((id(tree), len(tree)) if subject is None else subject)
        self._views = visit.state(Drawing).views
        if key not in self._views or self._views[key].subject != subject:
            self._views[key] = ViewState(subject)
        self.select(self.selected)
        impurity = visit.state(Drawing).impurity.otherwise(False)
        self.cards: Cards = visit.project.remember(
            "cards",
            (tree, visit.language, focus, impurity),
            lambda: Cards(tree, visit.t, focus, impurity=impurity),
        )
        self._lasting: np.ndarray | None = None
        edited = np.flatnonzero(tree.protected)  # edits stay in sight
        self._first: list[int] = (
            edited[: folding.NODES_AT_A_TIME // 8].tolist() if self.state.opened is None else []
        )

    @property
    def state(self) -> ViewState:
        return self._views[self.key]

    @property
    def selected(self) -> int:
        """The selected node or, if this tree lacks it, the nearest one above."""
        path = self.state.selected
        found = (self.tree.find(path[:depth]) for depth in range(len(path), -1, -1))
        return next(node for node in found if node is not None)

    def select(self, node: int) -> None:
        """Select a node from outside the drawing, unfolding the way to it."""
        self._update(selected=self.tree.path(node))

    def follow(self, tree: Tree, path: Path) -> None:
        """After an edit, stay on the edited node of the new tree, and show what lies under it."""
        self.tree, self._first, self._lasting, node = tree, [], None, tree.find(path)
        self.select(node or 0)
        if node is not None and self.state.opened is not None:
            self.open(node)

    def opened(self) -> set[int]:
        tree, state = self.tree, self.state
        if state.opened is None:
            zoom = SMALL_SIZE / LEAST_TEXT
            lasting = self._lasting
            key = (
                self.cards,
                self.room,
                tuple(self._first),
                None if lasting is None else hash(lasting.tobytes()),
            )
            nodes = set(
                self.visit.project.remember(
                    "fitting",
                    key,
                    lambda: folding.fitting(
                        self.cards, self.room[0] * zoom, self.room[1] * zoom, self._first, lasting
                    ),
                )
            )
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
        raised: Collection[int] = (),
    ) -> None:
        """Draw the tree. Without a `height`, the view fills the window.

        The ways to the `lit` nodes light up, and `marked` nodes get a ring; both are unfolded. `gone_at` has
        the stop of the alpha slider from which each node is a leaf, and `stop` the current one. `raised`
        nodes fade without their subtree.
        """
        tree, t = self.tree, self.visit.t
        self._lasting = gone_at
        ways = {above for node in (*lit, *marked) for above in tree.lineage(node)[:-1]}
        self._first = sorted({*self._first, *ways})[: folding.NODES_AT_A_TIME // 2]
        try:
            opened = self.opened()
            scene = self.cards.scene(opened)
            picture = self.visit.project.remember(
                "drawing", (self.cards, frozenset(opened)), lambda: _picture(scene)
            )
        except DtvizError as error:
            alert("warning", error.message(t))
            st.graphviz_chart(tree_dot(tree, t, most_nodes=FALLBACK_NODES))
            return
        on_lit_way = {above for node in lit for above in tree.lineage(node)}
        data = picture | {
            "camera": self.state.camera,
            "selected": path_text(self.state.selected) if selectable else None,
            "height": height,
            "leastScale": LEAST_TEXT / SMALL_SIZE + 0.002,
            "legend": legend(tree),
            "target": tree.schema.target,
            "texts": {name: t(f"view.{name}") for name in _TEXTS}
            | {"step": t("view.step", step="{step}", steps="{steps}")},
            "steps": [path_text(card.path) for card in scene if card.node in opened and not card.is_leaf]
            if steps
            else None,
            "lit": [path_text(card.path) for card in scene if card.node in on_lit_way],
            "marked": [path_text(card.path) for card in scene if card.node in marked],
            "pruning": None
            if gone_at is None
            else {"stop": stop, "marksNext": marks_next, "nodes": _pruning(tree, scene, gone_at, raised, t)},
        }
        drawn = self.state.camera, self.visit.project.edits, len(tree)
        handlers: Handlers = {
            "select": self._clicked,
            "unfold": self._unfolded,
            "fold": self._folded,
            "expand": self._expanded,
        }
        mount(self.visit, "tree_view", self.key, data, handlers, subject=drawn)

    def _update(self, **changes: Any) -> None:
        self._views[self.key] = replace(self.state, **changes)

    def _keep_open(self, nodes: set[int]) -> None:
        self._update(opened=frozenset(map(self.tree.path, nodes)))

    def _clicked(self, path: str) -> None:
        self._update(selected=parse_path(path))

    def _unfolded(self, path: str) -> None:
        node = self.tree.node_at(parse_path(path))
        self.open(node)
        if node not in self.opened():
            self.visit.tell("info", self.visit.t("view.too_many", limit=MOST_NODES_DRAWN))

    def _folded(self, path: str) -> None:
        node, opened = self.tree.node_at(parse_path(path)), self.opened()
        if node in self.tree.lineage(self.selected)[:-1]:
            self.select(node)
        self._keep_open(opened - {node})

    def _expanded(self, expand: bool) -> None:
        if expand:
            self._keep_open(top_levels(self.tree, folding.NODES_AT_A_TIME))
        else:
            self.select(0)
            self._update(opened=None)


def _picture(scene: list[Card]) -> dict[str, Any]:
    layout = lay_out(scene)
    return {"svg": drawing(scene, layout), "size": (layout.width, layout.height)}


def _pruning(
    tree: Tree, scene: list[Card], gone_at: np.ndarray, raised: Collection[int], t: Translator
) -> dict[str, Any]:
    """For each question drawn: when it becomes a leaf, its answer then, and how its fold shrinks."""
    folded = {card.node for card in scene if card.hidden}
    owner = np.full(len(tree), -1)  # for each hidden node, the fold that holds it
    owner[list(folded)] = list(folded)
    parents = tree.nodes["parent"]
    for level in tree.levels[1:]:
        owner[level] = np.maximum(owner[level], owner[parents[level]])
    hidden = np.flatnonzero((owner >= 0) & (owner != np.arange(len(tree))) & (tree.rows > 0))
    described = {}
    for card in scene:
        if not card.is_leaf:
            stops, counts = np.unique(
                gone_at[parents[hidden[owner[hidden] == card.node]]], return_counts=True
            )
            left = card.hidden - np.cumsum(counts)
            described[path_text(card.path)] = {
                "goneAt": int(gone_at[card.node]),
                "colour": card.colour,
                "raised": card.node in raised,
                "answer": wrap(card.answer, TITLE_SIZE, card.box_width - 12, 1)[0],
                "folds": [
                    (at, t("draw.fold", count=n)) for at, n in zip(stops.tolist(), left.tolist(), strict=True)
                ],
            }
    return described


def project_view(visit: Visit, tree: Tree, key: str, *, whatever_the_pruning: bool = False) -> TreeView:
    """A view of the visit's own tree, which keeps its folds and its selection through hand edits."""
    project = visit.project
    settings = replace(
        project,
        edits=(),
        held_alpha=None,
        max_leaves=None,
        pruning=None if whatever_the_pruning else project.pruning,
    )
    subject = id(project.table), settings.key, visit.presenting
    room = PRESENTING_ROOM if visit.presenting else ROOM
    return TreeView(visit, tree, key, subject=subject, room=room, focus=Focus.of(project))
