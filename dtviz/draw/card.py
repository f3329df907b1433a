"""One node as it is drawn: its texts, and the room that they take. Lengths are in pixels."""

from dataclasses import dataclass
from functools import cached_property

from dtviz.draw.text import text_width
from dtviz.tree.split import Path

SIZE, LINE, BOLD = 13.0, 15.0, 1.05  # the last is how much wider bold type is
SIDE, TOP, LEAST_WIDTH = 4.0, 3.0, 52.0
BAR, SPREAD, FOLD, BADGE = 4.0, 12.0, 20.0, 18.0  # heights


@dataclass(frozen=True)
class Card:
    """From the top: the answer that led here, the figure and rows, the bar, and the question or verdict."""

    node: int
    parent: int
    path: Path
    asked: str  # the column that its parent asks about
    branch: str  # the answer to that
    edge: tuple[str, ...]  # the same, in lines
    figure: str  # the rate, the mean, or the commonest class's share
    figure_in_full: str  # with the class that it is of, if the tree is for answers
    count: str
    details: tuple[str, ...]
    title: tuple[str, ...]  # the question; in a leaf, its class and any name
    name: str
    answer: str  # the class that it gives as a leaf, if the tree is for answers
    number: int  # of a leaf, if the tree's leaves go by them; else 0
    acted: bool
    bar: tuple[tuple[str, float], ...]  # colours and shares, from the left
    colour: str
    strength: float  # of its tint as a leaf, from 0 to 1
    share: float  # of all the rows
    is_leaf: bool
    tiny: bool
    by_hand: bool
    hidden: int  # nodes folded away under it
    fold: str
    hint: str
    spread: tuple[float, ...] = ()

    @property
    def figures(self) -> str:
        return " · ".join(filter(None, [self.figure, self.count]))

    @property
    def badge_width(self) -> float:
        return max(BADGE, text_width(str(self.number), SIZE) + 7) if self.number else 0.0

    @property
    def badge_left(self) -> float:
        return -(self.badge_width + (self.title_width + SIDE) * bool(self.title)) / 2

    @cached_property
    def title_width(self) -> float:
        return BOLD * max((text_width(line, SIZE) for line in self.title), default=0.0)

    @property
    def fold_width(self) -> float:
        return text_width(self.fold, SIZE) + 12 if self.fold else 0.0

    @cached_property
    def box_width(self) -> float:
        plain = (text_width(line, SIZE) for line in (*self.edge, self.figures, *self.details))
        named = self.title_width + self.badge_width + SIDE * bool(self.number and self.title)
        return max(*plain, named, BOLD * text_width(self.answer, SIZE), LEAST_WIDTH) + 2 * SIDE

    @property
    def width(self) -> float:
        return max(self.box_width, self.fold_width)

    @property
    def bar_top(self) -> float:
        return TOP + LINE * (len(self.edge) + 1 + len(self.details)) + 2

    @property
    def title_top(self) -> float:
        return self.bar_top + (SPREAD if self.spread else BAR) + 2

    @property
    def box_height(self) -> float:
        return self.title_top + max(LINE * len(self.title), BADGE * bool(self.number)) + TOP + 1

    @property
    def height(self) -> float:
        """A folded card has no edges under it, so its count hangs in their room."""
        return self.box_height + (FOLD if self.fold and not self.hidden else 0.0)
