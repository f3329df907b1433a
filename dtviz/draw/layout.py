"""Graphviz places the cards. Its library comes with pygraphviz, so no `dot` program is needed."""

import threading
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import graphviz

from dtviz.draw.scene import Card
from dtviz.errors import DtvizError

POINTS = 72.0
GAP_ACROSS, GAP_DOWN = 10.0, 24.0

_GRAPHVIZ = threading.Lock()  # it keeps global state


@dataclass(frozen=True)
class Layout:
    places: tuple[tuple[float, float], ...]  # the middle of each card's top, in pixels
    width: float
    height: float


def run_graphviz(dot: str, output_format: str) -> bytes:
    pygraphviz = _library()
    with _GRAPHVIZ:
        graph = pygraphviz.AGraph(string=dot)
        try:
            return bytes(graph.draw(format=output_format, prog="dot"))
        finally:
            graph.close()


def lay_out(cards: list[Card]) -> Layout:
    index = {card.node: position for position, card in enumerate(cards)}
    return _lay_out(
        tuple((index.get(card.parent, -1), round(card.width), round(card.height)) for card in cards)
    )


@lru_cache(maxsize=512)
def _lay_out(boxes: tuple[tuple[int, int, int], ...]) -> Layout:
    """Only shapes and sizes come here, so the cache can be shared between users."""
    graph = graphviz.Digraph(
        graph_attr={"ordering": "out", "splines": "false", "nodesep": f"{GAP_ACROSS / POINTS:.3f}"},
        node_attr={"shape": "box", "fixedsize": "true", "label": "", "height": "0.5"},
    )
    levels: list[int] = []
    for box, (parent, width, _) in enumerate(boxes):
        graph.node(str(box), width=f"{width / POINTS:.3f}")
        levels.append(levels[parent] + 1 if box else 0)
        if box:
            graph.edge(str(parent), str(box))
    lines = [line.split() for line in run_graphviz(graph.source, "plain").decode().splitlines()]
    across = {int(line[1]): float(line[2]) * POINTS for line in lines if line[0] == "node"}
    tops = [0.0] * (levels[-1] + 2)  # cards hang from their level's top, where Graphviz would centre them
    for level, (_, _, height) in zip(levels, boxes, strict=True):
        tops[level + 1] = max(tops[level + 1], tops[level] + height + GAP_DOWN)
    places = tuple((across[box], tops[level]) for box, level in enumerate(levels))
    return Layout(places, float(lines[0][2]) * POINTS, tops[-1] - GAP_DOWN)


def _library() -> Any:
    try:
        import pygraphviz
    except (ImportError, OSError) as error:
        raise DtvizError("layout.unavailable", detail=str(error)) from None
    return pygraphviz
