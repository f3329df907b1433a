"""How a tree is first shown: which shape its cards have and which nodes are open, so that all can be read."""

from bisect import bisect
from collections.abc import Collection, Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np

from dtviz.draw.layout import GAP_DOWN, fits_in
from dtviz.draw.scene import MOST_NODES_DRAWN, SHAPES, Cards, Shape, drawn_children, opening_order
from dtviz.tree.tree import Tree

NODES_AT_A_TIME = 255
MOST_TRIED = 40  # layouts tried when filling a view
USUALLY_OPEN = 15  # at most; bisecting among so many questions saves half of the layouts
MOST_REFUSALS = 3  # then the view counts as full
SMALL_SUBTREE = 8  # a fold with no more nodes than this opens whole
MOST_LINES = 32  # of an outline that opens whole
FOLDED_SHAPE = SHAPES[4]

Room = tuple[float, float]


class Opening(NamedTuple):
    shape: Shape | None  # None for the outline
    opened: frozenset[int]


def opening(
    cards: Cards, room: Room, first: Collection[int] = (), lasting: np.ndarray | None = None, stop: int = 0
) -> Opening:
    """The whole diagram if it fits; else the whole outline, if that is short; else the top of the diagram.

    The root and the nodes in `first` open whatever happens. Then come those `lasting` beyond `stop`.
    """
    tree = cards.tree
    questions = list(islice(opening_order(tree, 0, lasting), MOST_TRIED))
    if len(questions) < MOST_TRIED and (shape := fitting_shape(cards, {*questions}, room)):
        return Opening(shape, frozenset(questions))
    opened = {*questions[:1], *first}
    kept = opened | {node for node in questions if lasting is not None and lasting[node] > stop}
    if kept != opened and (shape := fitting_shape(cards, kept, room)):
        return Opening(shape, filled(cards.shaped(shape), kept, questions, room))
    is_short = drawn_count(tree, {*questions} if kept == opened else kept) <= MOST_LINES
    if is_short or not fits(cards.shaped(FOLDED_SHAPE), {*questions[:1]}, room):
        return outline_opening(tree, first, lasting)
    return Opening(FOLDED_SHAPE, filled(cards.shaped(FOLDED_SHAPE), opened, questions, room))


def outline_opening(tree: Tree, first: Collection[int] = (), lasting: np.ndarray | None = None) -> Opening:
    opened = {0, *first}
    for node in islice(opening_order(tree, 0, lasting), MOST_TRIED):
        if drawn_count(tree, opened | {node}) <= MOST_LINES:
            opened.add(node)
    return Opening(None, frozenset(opened))


def fitting_shape(
    cards: Cards, opened: set[int], room: Room, shapes: tuple[Shape, ...] = SHAPES
) -> Shape | None:
    return next((shape for shape in shapes if fits(cards.shaped(shape), opened, room)), None)


def fits(
    cards: Cards, opened: set[int], room: Room, top: int = 0, pages: Mapping[int, int] | None = None
) -> bool:
    scene = cards.scene(opened, top=top, pages=pages)
    return fits_in(scene, room[0], room[1] - GAP_DOWN * any(card.hidden for card in scene))


def filled(
    cards: Cards,
    opened: set[int],
    questions: list[int],
    room: Room,
    top: int = 0,
    pages: Mapping[int, int] | None = None,
) -> frozenset[int]:
    """Open more of the `questions`, in their order, while they fit."""
    tree, counts = cards.tree, range(1, USUALLY_OPEN + 1)
    surely = bisect(counts, False, key=lambda n: not fits(cards, {*opened, *questions[:n]}, room, top, pages))
    opened = {*opened, *questions[:surely]}
    least_rows = 0.0  # once a node has to stay folded, much smaller ones do not deserve the room
    refusals = 0
    for node in questions:
        if node not in opened and tree.parent(node) in opened and tree.rows[node] >= least_rows:
            if fits(cards, opened | {node}, room, top, pages):
                opened = opened | {node}
            elif (refusals := refusals + 1) == MOST_REFUSALS:
                break
            else:
                least_rows = max(least_rows, tree.rows[node] / 3)
    return frozenset(opened)


def unfolded(tree: Tree, opened: set[int], node: int) -> set[int]:
    """Open a node and the way to it. If that draws too much, the other branches fold."""
    way = set(tree.lineage(node))
    below = list(islice(opening_order(tree, node), SMALL_SUBTREE))
    if sum(len(drawn_children(tree, inner)) for inner in below) <= SMALL_SUBTREE:
        way |= set(below)
    for attempt in (opened | way, way):
        if drawn_count(tree, attempt) <= (NODES_AT_A_TIME + 100 if attempt is not way else MOST_NODES_DRAWN):
            return attempt
    return opened


def drawn_count(tree: Tree, opened: set[int]) -> int:
    reached = [0]
    for node in reached:
        if node in opened:
            reached += drawn_children(tree, node)
    return len(reached)
