"""Which nodes of a large tree are open, so that what is drawn stays readable and quick to lay out."""

from itertools import islice

import numpy as np

from dtviz.draw.layout import lay_out
from dtviz.draw.scene import MOST_NODES_DRAWN, Cards, drawn_children, opening_order
from dtviz.tree.tree import Tree

NODES_AT_A_TIME = 255
MOST_TRIED = 40  # layouts tried when filling a view
SMALL_SUBTREE = 8  # a fold with no more nodes than this opens whole


def fitting(
    cards: Cards, width: float, height: float, first: list[int], lasting: np.ndarray | None
) -> set[int]:
    """Open as many top nodes as fit a view. The root, and the nodes in `first`, open whatever happens."""
    tree = cards.tree

    def fits(opened: set[int]) -> bool:
        scene = cards.scene(opened)
        if sum(card.width for card in scene if card.node not in opened) > 3 * width:
            return False
        layout = lay_out(scene)
        return layout.width <= width and layout.height <= height

    candidates = list(islice(opening_order(tree, 0, lasting), MOST_TRIED))
    opened = {*candidates[:1], *first}
    if len(candidates) < MOST_TRIED and fits(opened | set(candidates)):
        return opened | set(candidates)
    least_rows = 0.0  # once a node has to stay folded, much smaller ones do not deserve the room
    for node in candidates:
        if node not in opened and tree.parent(node) in opened and tree.rows[node] >= least_rows:
            if fits(opened | {node}):
                opened.add(node)
            else:
                least_rows = max(least_rows, tree.rows[node] / 3)
    return opened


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
