"""The tree from left to right, as ribbons as wide as their rows. Every leaf ends on a line of its own."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from dtviz.draw.colours import REST, class_colour, mean_colour
from dtviz.draw.elements import INK, QUIET_INK, element, text, tooltip, xml_text
from dtviz.draw.text import shortened, text_width, wrap
from dtviz.evaluate.segments import Segments
from dtviz.explain import words
from dtviz.i18n import Translator

SIZE, LINE = 12.0, 12.5
LEAST_GAP, MOST_GAP = 21.5, 46.0  # between leaves: room for a label, and for a line of the table
LEAST_THICKNESS, MOST_THICKNESS, THINNEST = 50.0, 170.0, 1.5  # of all the rows; of one ribbon
BEND, LEAST_LEVEL, MOST_LEVEL, LEAST_LAST_LEVEL = 26.0, 104.0, 210.0, 260.0  # widths
MOST_CATEGORIES_NAMED = 12


@dataclass(frozen=True)
class Ribbon:
    top: float
    thickness: float
    room: float  # for a label above it

    @property
    def middle(self) -> float:
        return self.top + self.thickness / 2


class Flow:
    """Fits `width` and `height` if it can. Higher rates go above lower ones."""

    def __init__(self, found: Segments, width: float, height: float, t: Translator) -> None:
        self.found, self.tree, self.t = found, found.tree, t
        self.order = self._top_down()
        self.ribbons = self._stacked(height)
        self.starts = self._levels(width)  # for each depth, where its ribbons bend away from their parents
        self.width = max(width, self.starts[-1] + LEAST_LAST_LEVEL)
        self.height = max(ribbon.top + ribbon.thickness for ribbon in self.ribbons.values()) + 14

    def children(self, node: int) -> list[int]:
        return sorted(
            (c for c in self.tree.children(node) if self.tree.weight[c] > 0), key=lambda c: -self._value(c)
        )

    def svg(self, names: Mapping[int, str]) -> str:
        shapes, labels = [self._ribbon(0, self.ribbons[0].top)], []
        for node in self.order:
            top = self.ribbons[node].top
            for child in self.children(node):
                shapes.append(self._ribbon(child, top))
                labels.append(self._label(child, names.get(child, "")))
                top += self.ribbons[node].thickness * self.tree.sizes[child] / self.tree.sizes[node]
        posts = (self._post(node) for node in self.order if not self.tree.is_leaf[node])
        return "".join([*shapes, element("g", *posts, class_="posts", fill=INK), *labels])

    def _value(self, node: int) -> float:
        outcome = self.found.outcome
        return float(self.tree.answers[node, 0] if outcome is None else self.tree.class_shares(node)[outcome])

    def _top_down(self) -> list[int]:
        order, waiting = [], [0]
        while waiting:
            order.append(waiting.pop())
            waiting += reversed(self.children(order[-1]))
        return order

    def _stacked(self, height: float) -> dict[int, Ribbon]:
        tree, leaves = self.tree, [node for node in self.order if self.tree.is_leaf[node]]
        gap = float(np.clip((height - 150) / len(leaves), LEAST_GAP, MOST_GAP))
        whole = float(np.clip(height - 14 - (gap + 0.8) * len(leaves), LEAST_THICKNESS, MOST_THICKNESS))
        thickness = np.maximum(whole * tree.sizes / tree.sizes[0], THINNEST)
        spans, bottom = {}, -(gap - LEAST_GAP) / 2
        for leaf in leaves:
            spans[leaf] = bottom + gap, (bottom := bottom + gap + thickness[leaf])
        for node in reversed(self.order):
            if children := self.children(node):
                spans[node] = spans[children[0]][0], spans[children[-1]][1]
        tops = {node: (top + bottom - thickness[node]) / 2 for node, (top, bottom) in spans.items()}
        return {
            node: Ribbon(top, thickness[node], min(top - spans[node][0] + gap, top))
            for node, top in tops.items()
        }

    def _levels(self, width: float) -> list[float]:
        tree, wanted = self.tree, np.full(max(self.tree.depth - 1, 0), LEAST_LEVEL)
        for node in self.order[1:]:
            if not tree.is_leaf[node]:
                level = tree.nodes["depth"][node] - 1
                longest = max(text_width(part, SIZE) for part in self._texts(node))
                wanted[level] = max(wanted[level], min(longest + BEND + 6, MOST_LEVEL))
        spare, extra = width - LEAST_LAST_LEVEL - LEAST_LEVEL * len(wanted) - 4, wanted - LEAST_LEVEL
        widths = LEAST_LEVEL + extra * np.clip(spare / max(extra.sum(), 1.0), 0.0, 1.0)
        return [4.0, *(4.0 + np.cumsum(widths)).tolist()]

    def _across(self, node: int) -> tuple[float, float]:
        depth = int(self.tree.nodes["depth"][node])
        end = self.width if self.tree.is_leaf[node] else self.starts[depth]
        return self.starts[depth - 1] if depth else 0.0, end

    def _ribbon(self, node: int, from_top: float) -> str:
        ribbon, (start, end), outcome = self.ribbons[node], self._across(node), self.found.outcome
        bent, middle, value = min(start + BEND, end), min(start + BEND / 2, end), self._value(node)

        def band(share: float, **look: str) -> str:
            top, bottom = ribbon.top, ribbon.top + ribbon.thickness * share
            from_bottom = from_top + bottom - top
            outline = (
                f"M{start:.1f} {from_top:.1f}C{middle:.1f} {from_top:.1f} {middle:.1f} {top:.1f}"
                f" {bent:.1f} {top:.1f}H{end:.1f}v{bottom - top:.2f}H{bent:.1f}C{middle:.1f} {bottom:.1f}"
                f" {middle:.1f} {from_bottom:.1f} {start:.1f} {from_bottom:.1f}Z"
            )
            return element("path", d=outline, **look)

        if outcome is None:
            return band(1.0, fill=mean_colour(self.tree, value))
        return band(1.0, class_="rest", fill=REST) + band(value, fill=class_colour(outcome))

    def _post(self, node: int) -> str:
        ribbon, x = self.ribbons[node], self._across(node)[1]
        return element("rect", x=x - 1.5, y=ribbon.top - 2, width=3, height=ribbon.thickness + 4, rx=1)

    def _texts(self, node: int, most: int = MOST_CATEGORIES_NAMED) -> tuple[str, str]:
        tree, split = self.tree, self.tree.split(self.tree.parent(node))
        answer = words.edge_label(tree, node, self.t, most)
        return self.t.name(tree.schema.names[split.column]), answer

    def _answer(self, node: int, width: float, lines: int) -> tuple[str, ...]:
        """The branch's label, with as many of its categories as fit."""
        for most in range(MOST_CATEGORIES_NAMED, 1, -1):
            if len(wrapped := wrap(self._texts(node, most)[1], SIZE, width, lines + 1)) <= lines:
                return wrapped
        return wrap(self._texts(node, 2)[1], SIZE, width, lines)

    def _label(self, node: int, name: str) -> str:
        ribbon, (start, end) = self.ribbons[node], self._across(node)
        x, y = start + BEND, ribbon.top - 3.5
        spare = end - x - text_width(" ".join(self._texts(node)), SIZE) - 20
        name = shortened(name, SIZE, max(spare, (end - x) * 0.55))
        width = end - x + (-text_width(name, SIZE) - 14 if name else -4 if self.tree.is_leaf[node] else 6)
        lines = max(int((ribbon.room - 5) // LINE), 1)
        fits = self.tree.is_leaf[node] and text_width(" ".join(self._texts(node)), SIZE) < width - 3
        stack = [self._one_line(node, width)] if lines == 1 or fits else self._stack(node, width, lines)
        parts = [element("text", line, x=x, y=y - LINE * up) for up, line in enumerate(reversed(stack))]
        if name:
            look = {"text_anchor": "end", "font_weight": "600", "font_style": "italic"}
            parts.append(text(name, end - 4, y, class_="name", **look))
        hint = tooltip(words.node_name(self.tree, node, self.t, most=60))
        return element("g", hint, *parts, class_="label")

    def _one_line(self, node: int, width: float) -> str:
        column = self._texts(node)[0]
        answer = self._answer(node, max(width - text_width(column, SIZE) - 6, width * 0.7), 1)[0]
        return f"{_quiet(shortened(column, SIZE, width - text_width(answer, SIZE) - 6))} {_strong(answer)}"

    def _stack(self, node: int, width: float, lines: int) -> list[str]:
        column, answers = self._texts(node)[0], self._answer(node, width, min(lines - 1, 3))
        whole = wrap(column, SIZE, width, 3)
        heads = whole if len(whole) <= min(lines - len(answers), 2) else (shortened(column, SIZE, width),)
        return [*map(_quiet, heads), *map(_strong, answers)]


def _quiet(label: str) -> str:
    return element("tspan", xml_text(label), class_="column", fill=QUIET_INK)


def _strong(label: str) -> str:
    return element("tspan", xml_text(label), font_weight="600")
