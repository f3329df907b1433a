"""Placing cards. Graphviz does it; pygraphviz brings its library along."""

import math
import threading
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import graphviz
import numpy as np

from dtviz.draw.card import Card
from dtviz.errors import DtvizError

POINTS = 72.0
GAP_ACROSS, GAP_DOWN = 5.0, 15.0
WIDEST_FAN, MOST_TIERS = 880.0, 3

_GRAPHVIZ = threading.Lock()  # it keeps global state


@dataclass(frozen=True)
class Layout:
    places: tuple[tuple[float, float], ...]  # the middle of each card's top, in pixels
    width: float
    height: float
    drops: tuple[float, ...]  # how far each card hangs below its level's top


class _Box(NamedTuple):
    """The room that Graphviz keeps for a card, and the card's offset within it."""

    parent: int
    width: float
    height: float
    shift: float = 0.0
    drop: float = 0.0


def run_graphviz(dot: str, output_format: str) -> bytes:
    pygraphviz = _library()
    with _GRAPHVIZ:
        graph = pygraphviz.AGraph(string=dot)
        try:
            return bytes(graph.draw(format=output_format, prog="dot"))
        finally:
            graph.close()


def lay_out(cards: list[Card]) -> Layout:
    return _lay_out(_boxes(cards))


def fits_in(cards: list[Card], width: float, height: float) -> bool:
    """The levels' own sizes mostly show that they do not, before anything is placed."""
    boxes = _boxes(cards)
    levels, tops = _levels(boxes)
    least_width = np.bincount(levels, [box.width + GAP_ACROSS for box in boxes]).max() - GAP_ACROSS
    return tops[-1] - GAP_DOWN <= height and least_width <= width and _lay_out(boxes).width <= width


def _boxes(cards: list[Card]) -> tuple[_Box, ...]:
    index = {card.node: position for position, card in enumerate(cards)}
    boxes = [
        _Box(index.get(card.parent, -1), math.ceil(card.width), math.ceil(card.height)) for card in cards
    ]
    return tuple(_staggered(boxes))


def _levels(boxes: tuple[_Box, ...]) -> tuple[list[int], list[float]]:
    """Each box's level, and each level's top. Cards hang from it, where Graphviz would centre them."""
    levels = [0]
    for box in boxes[1:]:
        levels.append(levels[box.parent] + 1)
    tops = [0.0] * (levels[-1] + 2)
    for level, box in zip(levels, boxes, strict=True):
        tops[level + 1] = max(tops[level + 1], tops[level] + box.height + GAP_DOWN)
    return levels, tops


def _staggered(boxes: list[_Box]) -> list[_Box]:
    """Deal one wide question's cards onto two or three tiers, where their columns can overlap."""
    top, *fan = boxes
    if sum(box.width + GAP_ACROSS for box in fan) <= WIDEST_FAN or any(box.parent for box in fan):
        return boxes
    width, height, dealt = max(box.width for box in fan), max(box.height for box in fan), [top]
    tiers = min(math.ceil((width + GAP_ACROSS) * (len(fan) + 1) / WIDEST_FAN), MOST_TIERS)
    slot = (width + GAP_ACROSS) / tiers - GAP_ACROSS
    for place in range(len(fan)):
        overhang = (width - slot) / 2 * ((place == 0) - (place == len(fan) - 1))
        drop = place % tiers * (height + GAP_DOWN)
        dealt.append(_Box(0, slot + abs(overhang), drop + height, overhang / 2, drop))
    return dealt


@lru_cache(maxsize=512)
def _lay_out(boxes: tuple[_Box, ...]) -> Layout:
    """Only shapes and sizes come here, so the cache can be shared between users."""
    graph = graphviz.Digraph(
        graph_attr={"ordering": "out", "splines": "false", "nodesep": f"{GAP_ACROSS / POINTS:.3f}"},
        node_attr={"shape": "box", "fixedsize": "true", "label": "", "height": "0.5"},
    )
    for name, box in enumerate(boxes):
        graph.node(str(name), width=f"{box.width / POINTS:.3f}")
        if name:
            graph.edge(str(box.parent), str(name))
    lines = [line.split() for line in run_graphviz(graph.source, "plain").decode().splitlines()]
    across = {int(line[1]): float(line[2]) * POINTS for line in lines if line[0] == "node"}
    levels, tops = _levels(boxes)
    places = tuple((across[n] + box.shift, tops[levels[n]] + box.drop) for n, box in enumerate(boxes))
    return Layout(places, float(lines[0][2]) * POINTS, tops[-1] - GAP_DOWN, tuple(box.drop for box in boxes))


def _library() -> Any:
    try:
        import pygraphviz
    except (ImportError, OSError) as error:
        raise DtvizError("layout.unavailable", detail=str(error)) from None
    return pygraphviz
