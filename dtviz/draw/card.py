"""One node as it is drawn: its texts, and the room that they take."""

from dataclasses import dataclass
from functools import cached_property

from dtviz.draw.text import text_width
from dtviz.tree.split import Path

TITLE_SIZE, SMALL_SIZE, LINE = 14.0, 12.5, 15.0
PADDING, BAR, FOLD, LEAST_WIDTH = 6.0, 6.0, 21.0, 56.0
SPREAD_WIDTH, SPREAD_HEIGHT = 48.0, 13.0
TIGHT_LINE, TIGHT_PADDING, TIGHT_BAR = 13.0, 4.0, 3.0
LABEL_INDENT = 15.0  # leaves room for the edges that start at a tight question's corner


@dataclass(frozen=True)
class Card:
    """In a tree that runs downwards. From the top: the branch's name, the box, and any fold."""

    node: int
    parent: int
    path: Path
    edge: tuple[str, ...]  # lines that name the branch leading here
    title: tuple[str, ...]  # the question, or a leaf's answer
    answer: str  # what a question would say as a leaf
    details: tuple[str, ...]
    bar: tuple[tuple[str, float], ...]  # colours and their shares of the width
    colour: str
    share: float  # of the root's rows
    is_leaf: bool
    tiny: bool
    by_hand: bool
    hidden: int  # nodes folded away beneath
    fold: str  # counts those, or the branches that an open question leaves out
    hint: str  # everything in full
    spread: tuple[float, ...] = ()  # a histogram of the target, from 0 to 1, which replaces the bar

    @property
    def is_end(self) -> bool:
        return self.is_leaf or self.hidden > 0

    @property
    def title_size(self) -> float:
        return TITLE_SIZE

    @cached_property
    def edge_width(self) -> float:
        return max((text_width(line, SMALL_SIZE) for line in self.edge), default=0.0)

    @property
    def fold_width(self) -> float:
        return text_width(self.fold, SMALL_SIZE) + 12 if self.fold else 0.0

    @cached_property
    def box_width(self) -> float:
        widths = [text_width(line, TITLE_SIZE) * 1.05 for line in self.title]
        widths += [text_width(line, SMALL_SIZE) for line in (*self.details, self.fold)]
        return max(*widths, LEAST_WIDTH) + 2 * PADDING

    @property
    def width(self) -> float:
        return max(self.box_width, self.edge_width)

    @property
    def edge_height(self) -> float:
        return LINE * len(self.edge) + 3 if self.edge else 0.0

    @property
    def bar_height(self) -> float:
        return SPREAD_HEIGHT if self.spread else BAR

    @property
    def box_height(self) -> float:
        return (LINE + 1) * len(self.title) + self.bar_height + 5 + LINE * len(self.details) + PADDING + 3

    @property
    def height(self) -> float:
        return self.edge_height + self.box_height + (FOLD if self.fold else 0.0)


class TightCard(Card):
    """In a tree that runs across. An end is one line: the branch's name, the box, and any fold."""

    @property
    def title_size(self) -> float:
        return SMALL_SIZE

    @cached_property
    def title_width(self) -> float:
        return max(text_width(line, SMALL_SIZE) for line in self.title)

    @cached_property
    def detail_width(self) -> float:
        """With the histogram, which stands after the details."""
        widest = max((text_width(line, SMALL_SIZE) for line in self.details), default=0.0)
        return widest + (SPREAD_WIDTH + TIGHT_PADDING if self.spread else 0.0)

    @cached_property
    def box_width(self) -> float:
        if self.is_end:
            return self.title_width + self.detail_width + 4 * TIGHT_PADDING
        return max(self.title_width, self.detail_width) + 2 * TIGHT_PADDING

    @property
    def width(self) -> float:
        """From the box's left side."""
        if self.is_end:
            return self.box_width + self.fold_width
        return max(self.box_width, LABEL_INDENT + max(self.edge_width, self.fold_width))

    @property
    def edge_height(self) -> float:
        return TIGHT_LINE * len(self.edge) + 2 if self.edge and not self.is_end else 0.0

    @property
    def box_height(self) -> float:
        lines = len(self.title) + len(self.details)
        if self.is_end:
            lines = max(len(self.title), len(self.details))
        return TIGHT_LINE * lines + 3 + (0.0 if self.spread else TIGHT_BAR)

    @property
    def height(self) -> float:
        return self.edge_height + self.box_height + (FOLD if self.fold and not self.is_end else 0.0)


class PaperCard(TightCard):
    """In a file, whose fonts have wider bold letters than the app's."""

    @cached_property
    def title_width(self) -> float:
        return 1.06 * max(text_width(line, SMALL_SIZE) for line in self.title)
