"""Places the cards of a tree that runs from left to right.

Graphviz gives each level a column of its own, and seven columns do not fit beside the inspector. Here
the ends share one column, a question stands between its branches, and it may start under its parent.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dtviz.draw.card import TIGHT_LINE, Card

GAP, INDENT, TRUNK, SPACE = 16.0, 22.0, 8.0, 2.0
STEPS = (1.0, 0.5, 0.34, 0.0)  # how far past its parent's left side a card starts, in the parent's widths
NEAR_MISS = 1.25  # a tree that overflows by less is worth tuning card by card
MOST_STRETCH = 1.4  # spare height goes between the cards
PAPER_STRETCH = 1.1  # where the height is free
MOST_TUNED = 64  # cards; in a larger tree, all questions take the same step


class Placed(NamedTuple):
    lefts: list[float]  # of each box
    middles: list[float]  # of each box, from the top
    trunks: list[float]  # where the edge that leads to each card runs up or down
    width: float
    height: float


def place(cards: list[Card], width: float, height: float) -> Placed:
    """Fit the room if that can be done, and otherwise come close."""
    *_, best = _better_and_better(cards, width, height, tuned=True)
    stretch = min(max(height / best.height, 1.0), MOST_STRETCH) if height < math.inf else PAPER_STRETCH
    return best._replace(middles=[middle * stretch for middle in best.middles], height=best.height * stretch)


def fits(cards: list[Card], width: float, height: float, *, tuned: bool) -> bool:
    """`tuned` tries as hard as `place` does, and is slower."""
    tried = _better_and_better(cards, width, height, tuned=tuned)
    return any(placed.width <= width + 0.01 and placed.height <= height + 0.01 for placed in tried)


def _better_and_better(cards: list[Card], width: float, height: float, *, tuned: bool) -> Iterator[Placed]:
    packer, least, steps = _Packer(cards, width), (math.inf, 0.0), list[float]()

    def trials() -> Iterator[list[float]]:
        yield from ([end if card.is_end else step for card in cards] for end in (1.0, 0.0) for step in STEPS)
        for position in [*range(1, len(cards))] * 2 if tuned and len(cards) <= MOST_TUNED else ():
            if not 1.0 < least[0] < NEAR_MISS:
                return
            for step in STEPS:
                if step != steps[position]:
                    yield [*steps[:position], step, *steps[position + 1 :]]

    for trial in trials():
        placed = packer.pack(trial)
        excess = max(placed.width / width, placed.height / height, 1.0), sum(placed.middles)
        if excess < least:
            least, steps = excess, trial
            yield placed


class _Packer:
    def __init__(self, cards: list[Card], room: float) -> None:
        self.cards, self.room = cards, room
        index = {card.node: position for position, card in enumerate(cards)}
        self.parents = [index.get(card.parent, -1) for card in cards]
        self.children: list[list[int]] = [[] for _ in cards]
        for position, parent in enumerate(self.parents[1:], 1):
            self.children[parent].append(position)
        self.questions = [position for position, card in enumerate(cards) if not card.is_end]
        self.ends = [position for position, card in enumerate(cards) if card.is_end]
        self.widths = [card.width for card in cards]
        self.leads = [card.edge_width + 4 if card.is_end else 0.0 for card in cards]  # an end's label
        self.reaches = [_reach(card) for card in cards]
        self.end_width = max(self.widths[end] for end in self.ends)
        self.strides = [self.widths[parent] + GAP for parent in self.parents]
        self.order = self._from_the_top()
        self._packed: dict[tuple[float, ...], Placed] = {}  # most changes of a step move no card

    def _from_the_top(self) -> list[int]:
        order, stack = [], [(0, False)]
        while stack:
            position, is_due = stack.pop()
            if is_due:
                order.append(position)
                continue
            below = [(child, False) for child in self.children[position]]
            below.insert((len(below) + 1) // 2, (position, True))
            stack += reversed(below)
        return order

    def pack(self, steps: list[float]) -> Placed:
        lefts = self._lefts(steps)
        if (key := tuple(lefts)) not in self._packed:
            self._packed[key] = self._stacked(lefts)
        return self._packed[key]

    def _stacked(self, lefts: list[float]) -> Placed:
        trunks = self._trunks(lefts)
        width = max(left + own for left, own in zip(lefts, self.widths, strict=True))
        floor = np.zeros(math.ceil(width) + 8)  # how far down each column of pixels is taken
        middles, last = [0.0] * len(lefts), 0.0
        for position in self.order:
            card, left, (above, below) = self.cards[position], lefts[position], self.reaches[position]
            start = max(left - self.leads[position], 0.0)
            own = floor[int(start) : int(left + self.widths[position]) + 3]
            edge = floor[int(trunks[position]) : int(start) + 1]
            stroke = 1.0 + 4.0 * card.share
            # On so few numbers, `argmax` is several times quicker than `max`.
            clear = own.item(own.argmax()) + above, edge.item(edge.argmax()) + stroke
            last = middles[position] = max(last + 10, *clear)
            edge[:] = last + stroke + SPACE
            own[:] = last + below + SPACE
        return Placed(lefts, middles, trunks, width, float(floor.max()) - SPACE)

    def _lefts(self, steps: list[float]) -> list[float]:
        """Each question takes its step, and as much more as the questions under it can spare."""
        cards, parents, strides = self.cards, self.parents, self.strides
        least = [max(INDENT, step * stride) for step, stride in zip(steps, strides, strict=True)]
        needs = list(self.leads)  # from a card's start to the column of ends
        for position in reversed(self.questions):
            needs[position] = max(
                self.widths[position] + SPACE,
                *(needs[child] + least[child] for child in self.children[position]),
            )
        column = max(self.room - self.end_width, needs[0])
        lefts = [0.0] * len(cards)
        for position in self.questions[1:]:
            lefts[position] = min(lefts[parents[position]] + strides[position], column - needs[position])
        roomy = (lefts[parents[end]] + strides[end] + needs[end] for end in self.ends if end)
        column = min(column, max(roomy, default=0.0))
        for end in self.ends:
            lefts[end] = column
        return lefts

    def _trunks(self, lefts: list[float]) -> list[float]:
        """An edge leaves by its parent's right side if there is room, and else by the top or bottom."""
        trunks = [0.0] * len(lefts)
        for position in self.questions:
            children, right = self.children[position], lefts[position] + self.widths[position]
            clear = [lefts[child] - self.leads[child] >= right + GAP - 1 for child in children]
            for child, is_clear in zip(children, clear, strict=True):
                by_the_side = is_clear if len(children) == 2 else all(clear)
                trunks[child] = right + TRUNK if by_the_side else lefts[position] + TRUNK
        return trunks


def _reach(card: Card) -> tuple[float, float]:
    """How far a card extends above and below the middle of its box."""
    if card.is_end:
        half = max(card.box_height, TIGHT_LINE * len(card.edge)) / 2
        return half, half
    above = card.edge_height + card.box_height / 2
    return above, card.height - above
