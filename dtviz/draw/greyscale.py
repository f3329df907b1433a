"""Pictures without colour. The palette's colours are about equally light, so each gets a grey."""

import re

import numpy as np

from dtviz.draw.colours import SCALE, class_colour, mean_colour, mean_range
from dtviz.draw.elements import element
from dtviz.tree.tree import Tree

DARKEST, LIGHTEST = 70, 208
PLAIN_GREYS = 3  # that the eye tells apart; further classes are hatched
TILE = 4  # pixels
HATCHES = ("M-1 5L5-1M-1 1L1-1M3 5L5 3", "M2 0V4", "M-1-1L5 5M3-1L5 1M-1 3L1 5", "M0 2H4", "M2 0V4M0 2H4")
HATCH_TONES = (("#000000", "#e2e2e2"), ("#ffffff", "#303030"), ("#000000", "#999999"))  # line, ground
_TAG, _PAINT = re.compile(r"<[a-z][^<>]*>"), re.compile(r'\b(fill|stroke)="(#[0-9a-f]{6})"')


class Greys:
    """The outcome is the darkest class, and a higher rate or mean is darker."""

    def __init__(self, tree: Tree, outcome: int | None) -> None:
        self._levels: dict[str, float] = {}  # by colour, from 0 for the lightest to 1
        self._hatches: dict[str, int] = {}
        nodes = np.flatnonzero(tree.weight > 0)
        if tree.schema.regression:
            low, high = mean_range(tree)
            for mean in _spread(tree.answers[nodes, 0]):
                self._levels[mean_colour(tree, mean)] = (mean - low) / (high - low) if high > low else 0.5
            self._levels[SCALE[2]] = 1.0
            return
        classes = sorted(range(len(tree.schema.class_labels)), key=lambda label: label != outcome)
        plain, hatched = classes[:PLAIN_GREYS], classes[PLAIN_GREYS:]
        self._levels |= dict(zip(map(class_colour, plain), np.linspace(1, 0, len(plain)), strict=True))
        self._hatches = {class_colour(label): number for number, label in enumerate(hatched)}

    def grey(self, colour: str) -> str:
        """A colour that stands for no class, rate or mean keeps its lightness."""
        if colour in self._levels:
            value = LIGHTEST + (DARKEST - LIGHTEST) * self._levels[colour]
        else:
            value = float(np.dot(list(bytes.fromhex(colour[1:])), (0.299, 0.587, 0.114)))
        return "#" + f"{round(value):02x}" * 3

    def repaint(self, svg: str) -> str:
        def tag(found: re.Match[str]) -> str:
            under_text = "fill-opacity" in found[0]

            def paint(one: re.Match[str]) -> str:
                kind, colour = one.groups()
                if kind == "fill" and colour in self._hatches and not under_text:
                    return f'fill="url(#hatch{self._hatches[colour]})"'
                return f'{kind}="{self.grey(colour)}"'

            return _PAINT.sub(paint, found[0])

        patterns = element("defs", *map(_hatch, self._hatches.values())) if self._hatches else ""
        return _TAG.sub(tag, svg).replace("</svg>", f"{patterns}</svg>")


def _spread(values: np.ndarray) -> list[float]:
    """The distinct values in order, or in a huge tree enough steps to meet every colour of their scale."""
    distinct = np.unique(values)
    return (distinct if len(distinct) <= 1000 else np.linspace(distinct[0], distinct[-1], 1000)).tolist()


def _hatch(number: int) -> str:
    line, ground = HATCH_TONES[number % len(HATCH_TONES)]
    return element(
        "pattern",
        element("rect", width=TILE, height=TILE, fill=ground),
        element("path", d=HATCHES[number % len(HATCHES)], stroke=line, stroke_width=1.1),
        id=f"hatch{number}",
        width=TILE,
        height=TILE,
        patternUnits="userSpaceOnUse",
    )
