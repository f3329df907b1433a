"""A tree dealt onto slides, from left to right. Each box holds its own condition. Lengths are in points."""

import heapq
import math
import re
from dataclasses import dataclass
from functools import cache

import numpy as np

from dtviz.draw.scene import Focus
from dtviz.draw.text import shortened, text_width
from dtviz.explain import words
from dtviz.i18n import Translator
from dtviz.tree.tree import Tree

WIDTH, HEIGHT = 900.0, 430.0  # that a slide has for the tree
TYPE_SIZES, CONTINUED_TYPE = (16, 14, 13, 12, 11, 10, 9), 11  # the second for a tree of several slides
LEADING, INSET_ACROSS, INSET_DOWN, GAP_ACROSS, GAP_DOWN = 1.2, 4.0, 1.5, 14.0, 2.5
# In type sizes: the widths of a level, of the last level and of a text, and the most room between two boxes.
LEAST_COLUMN, MOST_COLUMN, LAST_COLUMNS, LONGEST_TEXT, MOST_ROOM = 7.5, 17.0, (28.0, 22.0, 17.0), 44.0, 3.0
SLACK = 1.06  # for bold type
MOST_SLIDES, MOST_BRANCHES, MOST_CATEGORIES, CONTINUED_LEVELS = 12, 12, 8, 4
SPACER = "   "
_WORDS = re.compile(r"[^ \u2e80-\U0010ffff]+ *|.")
_JOINTS = re.compile(r"(?<=[_/.])(?=[^\W\d])")


@dataclass(frozen=True)
class Box:
    node: int
    left: float
    top: float
    width: float
    height: float
    condition: list[str]  # in pieces that each begin a line
    is_end: bool  # nothing follows it on this slide, so its texts share a line


@dataclass(frozen=True)
class Part:
    """One slide's boxes, parents first."""

    boxes: list[Box]
    type_size: int


Branches = dict[int, list[int]]  # the children shown for each open node, parents first


def line_count(text: str, size: float, width: float) -> int:
    """As slide programs break lines: at spaces, and inside a word that is longer than a line."""
    lines, used = 1, 0.0
    for word in _WORDS.findall(text):
        length = text_width(word.rstrip(), size)
        if used and used + length > width:
            lines, used = lines + 1, 0.0
        broken = max(math.ceil(length / width) - 1, 0)
        lines, used = lines + broken, used + text_width(word, size) - broken * width
    return lines


def _unbroken(text: str) -> str:
    return text.replace(" ", "\N{NO-BREAK SPACE}")


def _broken(text: str, size: float, width: float) -> list[str]:
    """Break an overlong name at its underscores, where a slide program would break it anywhere."""
    pieces = [""]
    for word in _WORDS.findall(text):
        first, *rest = _JOINTS.split(word) if text_width(word.rstrip(), size) > width else [word]
        pieces[-1] += (line := first)
        for joint in rest:
            if text_width((line := line + joint).rstrip(), size) > width:
                pieces.append("")
                line = joint
            pieces[-1] += joint
    return pieces


class SlideTree:
    def __init__(self, tree: Tree, focus: Focus, t: Translator, depth: int | None = None) -> None:
        self.tree, self.focus, self.t, self.depth = tree, focus, t, depth or tree.depth
        self.outcome = focus.outcome_in(tree)
        self._below = tree.total_below(tree.rows > 0) - 1
        self.texts = cache(self._texts)

    def parts(self) -> list[Part]:
        """The whole on one slide if it fits. Otherwise the largest branches go on to further slides."""
        if whole := self._whole():
            return [whole]
        parts: list[Part] = []
        waiting = self._starts(0)
        while waiting and len(parts) < MOST_SLIDES:
            top, children = waiting.pop(0)
            branches = self._filled({top: children})
            smallest = Part(self._boxes(top, branches, TYPE_SIZES[-1], LAST_COLUMNS[0]), TYPE_SIZES[-1])
            parts.append(self._largest(top, branches) or smallest)
            waiting += [start for box in parts[-1].boxes if box.is_end for start in self._starts(box.node)]
            waiting.sort(key=lambda start: (start[0] != top, self._by_rows(start[0])))
        return parts

    def fold_text(self, node: int, goes_on: int | None = None) -> str:
        """The slide on which a node's branches go on, or else how many nodes are left out."""
        if goes_on:
            return _unbroken(self.t("slides.goes_on", slide=goes_on))
        return _unbroken(self.t("draw.fold", count=int(self._below[node])))

    def _texts(self, node: int) -> tuple[str, str]:
        """The condition that leads to a node, and its figures."""
        tree, t = self.tree, self.t
        figures = words.node_summary(tree, node, t, self.outcome)
        figures = figures.replace(rows := words.rows_text(tree.rows[node], t), _unbroken(rows))
        if tree.is_leaf[node] and self.outcome is not None and not self.focus.rates:
            figures = t("slides.answer", answer=words.answer_text(tree, node), figures=figures)
        for most in range(MOST_CATEGORIES, 1, -1):
            condition = words.node_name(tree, node, t, most=most)
            if text_width(condition, 1.0) <= LONGEST_TEXT:
                break
        return shortened(condition, 1.0, LONGEST_TEXT), shortened(figures, 1.0, LONGEST_TEXT)

    def _by_rows(self, node: int) -> float:
        return -float(self.tree.rows[node])

    def _children(self, node: int) -> list[int]:
        if self.tree.nodes["depth"][node] >= self.depth:
            return []
        return [child for child in self.tree.children(node) if self.tree.rows[child] > 0]

    def _starts(self, node: int) -> list[tuple[int, list[int]]]:
        """A question with many branches takes several slides."""
        children = self._children(node)
        shares = np.array_split(children, math.ceil(len(children) / MOST_BRANCHES)) if children else []
        return [(node, share.tolist()) for share in shares]

    def _whole(self) -> Part | None:
        branches, reached = {}, [0]
        for node in reached:
            if children := self._children(node):
                branches[node] = children
                reached += children
            if len(reached) - len(branches) > HEIGHT / TYPE_SIZES[-1]:
                return None
        return self._largest(0, branches)

    def _filled(self, branches: Branches) -> Branches:
        """Open the nodes with the most rows, while they fit."""
        ((top, first),) = branches.items()
        depths = self.tree.nodes["depth"]
        waiting = sorted((self._by_rows(node), node) for node in first)
        while waiting:
            _, node = heapq.heappop(waiting)
            children = self._children(node)
            if 0 < len(children) <= MOST_BRANCHES and depths[node] - depths[top] < CONTINUED_LEVELS:
                more = branches | {node: children}
                if _fits(self._boxes(top, more, CONTINUED_TYPE, LAST_COLUMNS[0])):
                    branches = more
                    for child in children:
                        heapq.heappush(waiting, (self._by_rows(child), child))
        return branches

    def _largest(self, top: int, branches: Branches) -> Part | None:
        tried = (
            Part(self._boxes(top, branches, size, last), size) for size in TYPE_SIZES for last in LAST_COLUMNS
        )
        return next((part for part in tried if _fits(part.boxes)), None)

    def _boxes(self, top: int, branches: Branches, size: int, last: float) -> list[Box]:
        levels = {top: 0}
        for node, children in branches.items():
            levels |= dict.fromkeys(children, levels[node] + 1)
        lefts = self._columns({node: levels[node] for node in branches}, size, last)
        ends = {node: self._end_text(node) for node in levels if node not in branches}
        wanted = max(lefts[levels[node]] + text_width(text, size) * 1.25 for node, text in ends.items())
        right = max(min(wanted + 2 * INSET_ACROSS, WIDTH), lefts[-1] + min(LAST_COLUMNS) * size)
        widths, heights, conditions = {}, {}, {}
        for node, level in levels.items():
            widths[node] = (right if node in ends else lefts[level + 1] - GAP_ACROSS) - lefts[level]
            (condition, figures), inside = self.texts(node), (widths[node] - 2 * INSET_ACROSS) / SLACK
            conditions[node] = [condition] if node in ends else _broken(condition, size, inside)
            texts = [ends[node]] if node in ends else [*conditions[node], figures]
            lines = sum(line_count(text, size, inside) for text in texts)
            heights[node] = lines * size * LEADING + 2 * INSET_DOWN
        middles = _middles(top, branches, heights, GAP_DOWN)
        spare = HEIGHT - max(middles[node] + heights[node] / 2 for node in levels)
        room = float(np.clip(spare / len(ends), 0.0, MOST_ROOM * size))
        heights = {node: height + min(room / 3, size) for node, height in heights.items()}
        middles = _middles(top, branches, heights, GAP_DOWN + room - min(room / 3, size))
        return [
            Box(n, lefts[level], middles[n] - heights[n] / 2, widths[n], heights[n], conditions[n], n in ends)
            for n, level in levels.items()
        ]

    def _end_text(self, node: int) -> str:
        """At its longest, since slides have no numbers yet."""
        fold = max(self.fold_text(node), self.fold_text(node, MOST_SLIDES), key=len)
        return SPACER.join([*self.texts(node), *[fold] * (not self.tree.is_leaf[node])])

    def _columns(self, levels: dict[int, int], size: int, last: float) -> list[float]:
        """Each level's left edge. Levels take the width that their texts want, as far as the slide allows."""
        least = LEAST_COLUMN * size
        wanted = np.full(max(levels.values(), default=-1) + 1, least)
        for node, level in levels.items():
            longest = max(text_width(text, size) for text in self.texts(node)) * 1.2 + 2 * INSET_ACROSS
            wanted[level] = max(wanted[level], min(longest, MOST_COLUMN * size) if node else least)
        spare = WIDTH - last * size - (least + GAP_ACROSS) * len(wanted)
        widths = least + (wanted - least) * np.clip(spare / max((wanted - least).sum(), 1.0), 0.0, 1.0)
        return [0.0, *np.cumsum(widths + GAP_ACROSS).tolist()]


def _middles(top: int, branches: Branches, heights: dict[int, float], gap: float) -> dict[int, float]:
    """Each subtree has a band of its own, and a parent stands midway between its children within that."""
    bands = dict(heights)
    stacked = {}
    for node, children in reversed(branches.items()):
        stacked[node] = sum(bands[child] + gap for child in children) - gap
        bands[node] = max(heights[node], stacked[node])
    tops = {top: 0.0}
    for node, children in branches.items():
        down = tops[node] + (bands[node] - stacked[node]) / 2
        for child in children:
            tops[child], down = down, down + bands[child] + gap
    middles = {node: tops[node] + bands[node] / 2 for node in tops}
    for node, children in reversed(branches.items()):
        between, reach = (middles[children[0]] + middles[children[-1]]) / 2, (bands[node] - heights[node]) / 2
        middles[node] = min(max(between, middles[node] - reach), middles[node] + reach)
    return middles


def _fits(boxes: list[Box]) -> bool:
    return all(box.left + box.width <= WIDTH + 0.5 and box.top + box.height <= HEIGHT + 0.5 for box in boxes)
