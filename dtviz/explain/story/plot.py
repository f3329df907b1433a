"""Which questions the story tells, in what order, and how much of the tree is in view for each."""

import heapq
from dataclasses import dataclass

import numpy as np

from dtviz.explain.story.crowd import Crowd

MOST_TOLD_WHOLE = 19  # questions, which is any first tree of the app
QUESTIONS_OF_LARGE_TREE = 12
MOST_PILES, MOST_LEVELS = 7, 4  # what can be read from the back of a room, at 1024 × 768


@dataclass(frozen=True)
class View:
    """The questions on screen, which hang from `top`. Rows outside it make one pile."""

    top: int
    asked: frozenset[int]


def questions(crowd: Crowd) -> list[int]:
    """The questions that explain most, each followed by all those under it."""
    tree = crowd.tree
    mixed = tree.weight * tree.impurity
    worth = mixed - tree.total_at_leaves(mixed)  # a weak question counts for the strong ones under it
    count = int((~tree.is_leaf).sum())
    most = count if count <= MOST_TOLD_WHOLE else QUESTIONS_OF_LARGE_TREE
    chosen: set[int] = set()
    waiting = [(0.0, 0)]
    while waiting and len(chosen) < most:
        node = heapq.heappop(waiting)[1]
        if len(crowd.branches(node)) > 1:
            chosen.add(node)
            for child in named_branches(crowd, node):
                heapq.heappush(waiting, (-worth[child], child))
    return sorted(chosen, key=lambda node: [(-worth[above], above) for above in tree.lineage(node)])


def named_branches(crowd: Crowd, node: int) -> list[int]:
    """The branches that get a pile of their own: all, or the largest of a wide split."""
    branches = crowd.branches(node)
    if len(branches) < MOST_PILES:
        return branches
    return sorted(sorted(branches, key=lambda child: -crowd.sizes[child])[: MOST_PILES - 2])


def view_of(crowd: Crowd, told: list[int]) -> View:
    """Keep the last of `told` in view. For room, close other questions, and then leave out the top."""
    tree, depth = crowd.tree, crowd.tree.nodes["depth"]
    way, asked = tree.lineage(told[-1]), list(told)

    def crowded() -> bool:
        piles = sum(min(len(crowd.branches(node)), MOST_PILES - 1) - 1 for node in asked) + 1 + bool(way[0])
        return piles > MOST_PILES or bool(np.ptp(depth[asked]) >= MOST_LEVELS)

    while crowded():
        aside = [node for node in asked if node not in way]
        asked.remove(max(aside, key=lambda node: depth[node]) if aside else way.pop(0))
    return View(way[0], frozenset(asked))


def outside(crowd: Crowd, nodes: list[int]) -> list[int]:
    """The fewest nodes that hold all the other rows."""
    on_the_way = {above for node in nodes for above in crowd.tree.lineage(node)}
    beside = {child for above in on_the_way - set(nodes) for child in crowd.branches(above)}
    return sorted(beside - on_the_way)
