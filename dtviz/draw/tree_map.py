"""The whole tree as a strip: a row for each level, width by rows, colour by rate."""

from typing import Any

import numpy as np

from dtviz.draw.colours import map_colours
from dtviz.draw.text import shortened
from dtviz.explain.words import asked_name
from dtviz.i18n import Translator
from dtviz.tree.tree import Tree

MOST_NODES_MAPPED = 20_000  # the largest; the rest are far thinner than a pixel
NAMED_LEVELS, LEAST_NAMED_SHARE = 3, 0.05
ACROSS = 100_000  # the strip's width, in the whole numbers that are sent


def tree_map(
    tree: Tree, outcome: int | None, t: Translator, gone_at: np.ndarray | None = None
) -> dict[str, Any]:
    """Lists with an entry for each node. `gone_at` has the stop from which a node is a leaf."""
    parents, rows = tree.nodes["parent"], tree.sizes
    starts, before = np.zeros(len(tree)), np.cumsum(rows) - rows
    for level in tree.levels[1:]:
        above = parents[level]
        starts[level] = starts[above] + before[level] - before[tree.nodes["first_child"][above]]
    nodes = np.sort(np.argsort(-rows, kind="stable")[: min(np.count_nonzero(rows), MOST_NODES_MAPPED)])
    palette, colours = map_colours(tree, outcome, nodes)
    depths, shares = tree.nodes["depth"][nodes], rows[nodes] / rows[0]
    named = np.flatnonzero((depths < NAMED_LEVELS) & (shares >= LEAST_NAMED_SHARE) & ~tree.is_leaf[nodes])
    return {
        "nodes": nodes.tolist(),
        "depths": depths.tolist(),
        "starts": np.rint(ACROSS * starts[nodes] / rows[0]).astype(int).tolist(),
        "widths": np.ceil(ACROSS * shares).astype(int).tolist(),
        "palette": palette,
        "colours": colours.tolist(),
        "cutAt": None if gone_at is None else [None, *gone_at[parents[nodes[1:]]].tolist()],
        "names": [
            {
                "at": at,
                "text": shortened(asked_name(tree, node, t), 13, 200),
                "goneAt": None if gone_at is None else int(gone_at[node]),
            }
            for at, node in zip(named.tolist(), nodes[named].tolist(), strict=True)
        ],
    }
