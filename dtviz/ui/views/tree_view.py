"""The tree on screen: it can be clicked, dragged, zoomed, folded and stepped through."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st

from dtviz.data.table import digest_of
from dtviz.draw.folding import Room
from dtviz.draw.marks import opacity
from dtviz.draw.scene import NO_FOCUS, Cards, Focus, nearest_node, path_text
from dtviz.draw.spread import spreads_of
from dtviz.draw.tree_map import tree_map
from dtviz.draw.view import Emphasis, Form, Pruning, Unfolding, drawing
from dtviz.project import Project
from dtviz.tree.split import Path
from dtviz.tree.tree import Tree
from dtviz.ui.session.inbox import Query
from dtviz.ui.session.session import Session
from dtviz.ui.session.state import Choice, PageState
from dtviz.ui.views.component import mount

Ahead = Callable[[str], dict[str, Any]]

ROOM = (930, 560)  # of a view beside a panel, at 1366 × 768; a browser with another asks again
NO_EMPHASIS = Emphasis()
MOST_UNMAPPED = 60  # nodes; a larger tree keeps its overview when it is all unfolded
_TEXTS = (
    *("tree", "fit", "map", "outline", "diagram", "zoom_in", "zoom_out", "expand", "collapse", "fold"),
    *("first", "back", "play", "pause", "next", "last", "next_to_go"),
)


@dataclass
class Drawing(PageState):
    """How this session's trees are shown, on every page."""

    impurity: Choice[bool] = field(default_factory=Choice)
    edited: tuple[str, Path] = ("", ())  # the tree that the last hand edit made, and its node there
    rooms: dict[str, Room] = field(default_factory=dict)  # that each view last had in the browser


class TreeView:
    """One view of one tree. The browser keeps its selection for as long as the `subject` is the same.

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
        self.address = {"key": key, "subject": digest_of(tree.token if subject is None else subject)}
        impurity = session.state(Drawing).impurity.otherwise(False)
        spreads = None if project is None else spreads_of(project, tree)
        self.cards = session.project.cache.result(
            Cards, tree, session.t, focus, impurity=impurity, spreads=spreads
        )

    def first_drawing(
        self,
        form: Form = "",
        selected: Path = (),
        emphasis: Emphasis = NO_EMPHASIS,
        pruning: Pruning | None = None,
    ) -> dict[str, Any]:
        room = self.session.state(Drawing).rooms.get(self.key, self.room)
        start = Unfolding(room, form, nearest_node(self.tree, path_text(selected)))
        return self.session.project.cache.result(drawing, self.cards, start, emphasis, pruning)

    def show(
        self,
        *,
        height: int | None = None,
        form: Form = "",
        steps: bool = False,
        overview: bool = False,
        selected: Path | None = None,
        on_select: Callable[[str], object] | None = None,
        lit: Collection[int] = (),
        marked: Collection[int] = (),
        pruning: Pruning | None = None,
        ahead: Ahead | None = None,
    ) -> None:
        """Without a `height`, the view fills the window. With `overview`, a folded tree has its map.

        The browser moves its selection to `selected` when that is new, and tells `on_select` of every change.
        It asks `ahead` for the drawing of each algorithm or size that the pointer comes to, by its label.
        """
        t, emphasis = self.session.t, Emphasis(tuple(lit), tuple(marked))
        first = self.first_drawing(form, selected or (), emphasis, pruning)
        is_mapped = overview and (pruning or first["isFolded"] or len(self.tree) > MOST_UNMAPPED)
        data = self.address | {
            "first": first,
            "form": form,
            "tree": digest_of(self.tree.token),
            "selected": None if selected is None else path_text(selected),
            "maps": self._maps(pruning) if is_mapped else None,
            "mapKey": t("view.map_key" if self.tree.schema.weight is None else "weights.map_key"),
            "height": height,
            "legend": [
                (
                    key.text,
                    key.colour,
                    [*map(opacity, key.strengths)] if key.strengths[1:] else key.strengths,
                    key.acted,
                )
                for key in self.cards.key()
            ],
            "texts": {name: t(f"view.{name}") for name in _TEXTS}
            | {"step": t("view.step", step="{step}", steps="{steps}")},
            "replays": steps,
            "looksAhead": ahead is not None,
            "pruning": pruning
            and {
                "stop": pruning.stop,
                "followsSlider": pruning.follows_slider,
                "between": pruning.between is not None,
            },
        }
        reading = (
            partial(self._read, emphasis, pruning, ahead),
            (self.cards, emphasis, pruning and pruning.cache_key),
        )
        handlers = {"select": on_select} if on_select else None
        mount(
            self.session,
            "tree_view",
            self.key,
            data,
            handlers,
            subject=self.address["subject"],
            reading=reading,
        )

    def _read(
        self,
        emphasis: Emphasis,
        pruning: Pruning | None,
        ahead: Ahead | None,
        query: Query,
    ) -> dict[str, Any]:
        if ahead and "pointed" in query:
            return ahead(query["pointed"])
        state, action, node = (
            _unfolding(self.cards.tree, query),
            query.get("action", ""),
            int(query.get("node", 0)),
        )
        self.session.state(Drawing).rooms[self.key] = state.room
        return self.session.project.cache.result(drawing, self.cards, state, emphasis, pruning, action, node)

    def _maps(self, pruning: Pruning | None) -> list[dict[str, Any]]:
        """The second is of a tree that is at no stop of the slider."""
        cache, outcome, t = self.session.project.cache, self.cards.outcome, self.session.t
        stops = [pruning.gone_at, *[pruning.between] * (pruning.between is not None)] if pruning else [None]
        return [cache.result(tree_map, self.tree, outcome, t, gone_at) for gone_at in stops]


def _unfolding(tree: Tree, query: Query) -> Unfolding:
    def numbers(text: str, between: str = ",") -> list[int]:
        return [int(one) for one in text.split(between) if one]

    forms: dict[str, Form] = {"diagram": "diagram", "outline": "outline"}
    room, selected = (float(query["width"]), float(query["height"])), query.get("selected", "root")
    state = Unfolding(room, forms.get(query.get("form", ""), ""), nearest_node(tree, selected))
    if "opened" not in query:
        return state
    pairs = (numbers(pair, ":") for pair in query.get("pages", "").split(",") if pair)
    opened, pages = frozenset(numbers(query["opened"])), tuple((node, page) for node, page in pairs)
    return replace(state, opened=opened, shape=int(query["shape"]), pages=pages)


def project_view(
    session: Session,
    key: str,
    *,
    as_grown: bool = False,
    room: tuple[int, int] = ROOM,
    project: Project | None = None,
) -> TreeView:
    """A view of the session's own tree, which keeps its selection through hand edits and changes of size."""
    project = project or session.project
    subject, focus = replace(project, edits=(), size=None).tree_id, Focus.of(project)
    tree, focus = (project.fit.grown, focus.for_any_size()) if as_grown else (project.tree, focus)
    return TreeView(session, tree, key, subject=subject, room=room, focus=focus, project=project)


def beside(key: str) -> tuple[Any, Any]:
    """A place for a tree of the usual `ROOM`, and one for its panel, which scrolls on its own."""
    left, right = st.container(key="beside").columns([72, 28], gap="xsmall")
    return left, right.container(key=key)
