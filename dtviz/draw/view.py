"""A tree as the app shows it. The browser holds what is selected and unfolded, and asks for each drawing."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from dtviz.draw import folding
from dtviz.draw.card import Card
from dtviz.draw.diagram import diagram
from dtviz.draw.layout import lay_out
from dtviz.draw.outline import outline
from dtviz.draw.scene import (
    MOST_BRANCHES_DRAWN,
    SHAPES,
    Cards,
    branches_by_size,
    drawn_children,
    path_text,
    top_levels,
)
from dtviz.errors import DtvizError
from dtviz.tree.tree import Tree

Form = Literal["", "diagram", "outline"]  # empty for whichever can be read
LEAST_OUTLINE_WIDTH = 260.0


@dataclass(frozen=True, eq=False)
class Pruning:
    """For each node, `gone_at` has the stop of the alpha slider from which it is a leaf."""

    gone_at: np.ndarray
    stop: int = 0
    follows_slider: bool = False
    between: np.ndarray | None = None  # the `gone_at` of a tree that is at no stop, for stop 0
    raised: frozenset[int] = frozenset()  # these fade without their subtree

    @property
    def cache_key(self) -> object:
        between = None if self.between is None else self.between.tobytes()
        return self.gone_at.tobytes(), self.stop, self.follows_slider, between, self.raised


@dataclass(frozen=True)
class Emphasis:
    lit: tuple[int, ...] = ()  # the ways to these light up
    marked: tuple[int, ...] = ()  # these get a ring


@dataclass(frozen=True)
class Unfolding:
    """What the user has done to a view."""

    room: folding.Room
    form: Form = ""
    selected: int = 0
    opened: frozenset[int] | None = None  # None until the user folds or unfolds
    shape: int = SHAPES.index(folding.FOLDED_SHAPE)  # kept while they do
    pages: tuple[tuple[int, int], ...] = ()  # which of a node's many branches are drawn


def drawing(
    cards: Cards,
    state: Unfolding,
    emphasis: Emphasis,
    pruning: Pruning | None,
    action: str = "",
    node: int = 0,
) -> dict[str, Any]:
    """The picture after an action on a node, with all that the view's script needs to know of it."""
    tree, shown = cards.tree, _opened(cards, state, emphasis, pruning)
    if action:
        state = shown = _after(tree, shown, action, node)
    assert shown.opened is not None
    opened, above = set(shown.opened), tree.lineage(shown.selected)[:-1]
    opened = opened if opened.issuperset(above) else folding.unfolded(tree, opened, above[-1])
    pages = dict(shown.pages) | _pages_to(tree, shown.selected)
    scene = cards.shaped(SHAPES[shown.shape if shown.form == "diagram" else 0]).scene(opened, pages=pages)
    picture, problem = None, ""
    try:
        lay_out(scene[:1])
        picture = diagram(scene, is_pruned_live=pruning is not None) if shown.form == "diagram" else None
    except DtvizError as error:  # no Graphviz
        problem = error.message(cards.t)
    is_diagram, picture = (
        picture is not None,
        picture or outline(scene, max(state.room[0], LEAST_OUTLINE_WIDTH)),
    )
    lit = {above for node in emphasis.lit for above in tree.lineage(node)}
    return {
        "svg": picture.svg,
        "size": (picture.width, picture.height),
        "room": state.room,
        "form": "diagram" if is_diagram else "outline",
        "problem": problem,
        "shape": shown.shape,
        "opened": [card.node for card in scene if card.node in opened],
        "pages": [f"{node}:{page}" for node, page in pages.items()],
        "selected": path_text(tree.path(shown.selected)),
        "isFolded": any(card.fold for card in scene),
        "steps": _replay(tree, scene),
        "lit": [path_text(card.path) for card in scene if card.node in lit],
        "marked": [path_text(card.path) for card in scene if card.node in emphasis.marked],
        "pruning": pruning
        and {
            "nodes": _fading(cards, scene, pruning.gone_at, pruning.raised),
            "between": None
            if pruning.between is None
            else _fading(cards, scene, pruning.between, pruning.raised),
        },
    }


def _opened(cards: Cards, state: Unfolding, emphasis: Emphasis, pruning: Pruning | None) -> Unfolding:
    """Settle what the user has left open: edits and emphasised nodes stay in sight."""
    if state.opened is not None:
        return state
    tree = cards.tree
    ways = {above for node in (*emphasis.lit, *emphasis.marked) for above in tree.lineage(node)[:-1]}
    edited = np.flatnonzero(tree.protected)[: folding.NODES_AT_A_TIME // 8].tolist()
    first = sorted({*edited, *ways})[: folding.NODES_AT_A_TIME // 2]
    lasting, stop = (None, 0) if pruning is None else (pruning.gone_at, pruning.stop)
    if pruning is not None and pruning.between is not None:
        lasting, stop = pruning.between, 0
    found = None
    if state.form != "outline":
        with suppress(DtvizError):  # no Graphviz
            found = folding.opening(cards, state.room, first, lasting, stop)
    shape, opened = found or folding.outline_opening(tree, first, lasting)
    form: Form = state.form or ("diagram" if shape else "outline")
    return replace(state, form=form, opened=opened, shape=SHAPES.index(shape or folding.FOLDED_SHAPE))


def _after(tree: Tree, state: Unfolding, action: str, node: int) -> Unfolding:
    opened = set(state.opened or ())
    if action == "expand":
        return replace(state, opened=frozenset(top_levels(tree, folding.NODES_AT_A_TIME)))
    if action == "fold":
        selected = node if node in tree.lineage(state.selected) else state.selected
        return replace(state, selected=selected, opened=frozenset(opened - {node}))
    if action == "more":
        return replace(state, selected=drawn_children(tree, node, dict(state.pages).get(node, 0) + 1)[0])
    if action == "step":
        node = int(np.flatnonzero(~tree.is_leaf)[node - 1])
    if not (tree.is_leaf[node] or opened.issuperset(tree.lineage(node))):
        opened = folding.unfolded(tree, opened, node)
    return replace(state, selected=state.selected if action == "unfold" else node, opened=frozenset(opened))


def _pages_to(tree: Tree, node: int) -> dict[int, int]:
    return {
        parent: int(np.argmax(branches_by_size(tree, parent) == child)) // MOST_BRANCHES_DRAWN
        for child in tree.lineage(node)[1:]
        if len(tree.children(parent := tree.parent(child))) > MOST_BRANCHES_DRAWN
    }


def _replay(tree: Tree, scene: list[Card]) -> dict[str, Any]:
    """Step n makes the tree's nth split, level by level, whether or not that is drawn yet."""
    numbers = np.cumsum(~tree.is_leaf)
    drawn = {path_text(card.path): int(numbers[card.node]) for card in scene if not card.is_leaf}
    return {"count": int(numbers[-1]), "numbers": drawn}


def _fading(cards: Cards, scene: list[Card], gone_at: np.ndarray, raised: Collection[int]) -> dict[str, Any]:
    """For each question drawn: when it becomes a leaf, and how its fold shrinks."""
    tree = cards.tree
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
                "raised": card.node in raised,
                "folds": [
                    (at, cards.fold_text(n)) for at, n in zip(stops.tolist(), left.tolist(), strict=True)
                ],
            }
    return described
