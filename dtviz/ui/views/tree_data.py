"""What the tree view's script is told about a drawing."""

from collections.abc import Collection
from typing import Any

import numpy as np

from dtviz.draw.card import Card
from dtviz.draw.folding import Room
from dtviz.draw.layout import lay_out
from dtviz.draw.scene import Cards, path_text
from dtviz.draw.svg import drawing
from dtviz.draw.text import wrap
from dtviz.tree.tree import Tree


def picture(cards: Cards, opened: frozenset[int], room: Room, *pages: tuple[int, int]) -> dict[str, Any]:
    scene = cards.scene(opened, pages=dict(pages))
    layout = lay_out(scene, room=room)
    return {"svg": drawing(scene, layout), "size": (layout.width, layout.height)}


def replay(tree: Tree, scene: list[Card]) -> dict[str, Any]:
    """Step n makes the tree's nth split, level by level, whether or not that is drawn yet."""
    numbers = np.cumsum(~tree.is_leaf)
    drawn = {path_text(card.path): int(numbers[card.node]) for card in scene if not card.is_leaf}
    return {"count": int(numbers[-1]), "numbers": drawn}


def pruning(cards: Cards, scene: list[Card], gone_at: np.ndarray, raised: Collection[int]) -> dict[str, Any]:
    """For each question drawn: when it becomes a leaf, its answer then, and how its fold shrinks."""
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
                "colour": card.colour,
                "raised": card.node in raised,
                "answer": wrap(card.answer, card.title_size, card.box_width - 8, 1)[0],
                "folds": [
                    (at, cards.fold_text(n)) for at, n in zip(stops.tolist(), left.tolist(), strict=True)
                ],
            }
    return described
