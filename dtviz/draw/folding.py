"""Which way a tree runs and which of its nodes are open, so that what is drawn can be read."""

from collections.abc import Collection, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from dtviz.draw import across
from dtviz.draw.layout import MOST_TIERS, lay_out
from dtviz.draw.scene import MOST_NODES_DRAWN, Cards, drawn_children, opening_order
from dtviz.tree.tree import Tree

NODES_AT_A_TIME = 255
MOST_TRIED = 40  # layouts tried when filling a view
MOST_REFUSALS = 3  # then the view counts as full
SMALL_SUBTREE = 8  # a fold with no more nodes than this opens whole

Room = tuple[float, float]


class Opening(NamedTuple):
    way: int
    opened: frozenset[int]


def opening(
    ways: Sequence[Cards],
    room: Room,
    folded_room: Room,
    first: Collection[int] = (),
    lasting: np.ndarray | None = None,
    stop: int = 0,
) -> Opening:
    """Take the first of the `ways` that shows the whole tree or, failing that, the one that shows most.

    The root and the nodes in `first` open whatever happens. Then come those `lasting` beyond `stop`.
    Terse cards are taken only where they show the whole tree, or all that lasts.
    """
    questions = list(islice(opening_order(ways[0].tree, 0, lasting), MOST_TRIED))
    for way, cards in enumerate(ways) if len(questions) < MOST_TRIED else ():
        if fits(cards, {*questions}, room):
            return Opening(way, frozenset(questions))
    kept = {node for node in questions if lasting is not None and lasting[node] > stop}
    filled = []
    for way, cards in enumerate(ways):
        opened = {*questions[:1], *first}
        if kept and fits(cards, opened | kept, folded_room):
            opened |= kept
        elif cards.terse:
            continue
        filled.append(Opening(way, _filled(cards, opened, questions, folded_room)))
    return max(filled, key=lambda one: (kept <= one.opened, not ways[one.way].terse, len(one.opened)))


def fits(cards: Cards, opened: set[int], room: Room, *, tuned: bool = True) -> bool:
    """The ends alone mostly show that it does not, before the other cards are made or any is placed."""
    taken = 0.0
    for end in cards.ends(opened):
        taken += end.height / room[1] if cards.across else end.width / (MOST_TIERS * room[0])
        if taken > 1:
            return False
    if cards.across:
        return across.fits(cards.scene(opened), *room, tuned=tuned)
    layout = lay_out(cards.scene(opened))
    return layout.width <= room[0] + 0.01 and layout.height <= room[1] + 0.01


def _filled(cards: Cards, opened: set[int], questions: list[int], room: Room) -> frozenset[int]:
    tree = cards.tree
    least_rows = 0.0  # once a node has to stay folded, much smaller ones do not deserve the room
    refusals = 0
    for node in questions:
        if node not in opened and tree.parent(node) in opened and tree.rows[node] >= least_rows:
            if fits(cards, opened | {node}, room, tuned=False):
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
