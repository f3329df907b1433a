"""Cards as an outline: a line for each node, with figures on one scale. It fits any width."""

from dtviz.draw import marks
from dtviz.draw.card import BADGE, BOLD, FOLD, LINE, SIZE, Card
from dtviz.draw.elements import EDGE, INK, QUIET_INK, element, text, xml_text
from dtviz.draw.marks import Picture
from dtviz.draw.text import shortened, text_width, wrap

INDENT, GAP, BAR_WIDTH, SPACING = 11.0, 6.0, 40.0, 4.0
LEAST_TEXT, MOST_FIGURE = 110.0, 110.0  # widths
MOST_LINES = 6


def outline(cards: list[Card], width: float) -> Picture:
    lines = _Lines(cards, width)
    parts, top = [], 0.0
    for card in sorted(cards, key=lambda card: card.path):
        line, height = lines.of(card)
        parts.append(marks.node(card, 0, top, *line))
        top += height
    return Picture(element("g", *parts, class_="nodes", font_size=SIZE, fill=INK), width, top)


class _Lines:
    """From the right: the rows, the bar, the figure, and the number or fold. The conditions get the rest."""

    def __init__(self, cards: list[Card], width: float) -> None:
        self.width = width
        self.bar = width - max(text_width(card.count, SIZE) for card in cards) - 2 * GAP - BAR_WIDTH
        figures = max(BOLD * text_width(self._figure(card), SIZE) for card in cards)
        self.marks = self.bar - figures - 2 * GAP
        self.scale = max(sum(share for _, share in card.bar) for card in cards) or 1.0

    def of(self, card: Card) -> tuple[list[str], float]:
        mark = max(card.badge_width, card.fold_width * bool(card.hidden))
        right = self.marks - mark - GAP * bool(mark)
        depth = min(len(card.path), max(int((self.marks - LEAST_TEXT - BADGE) // INDENT), 1))
        left = GAP + INDENT * depth
        texts = self._conditions(card, left, max(right - left, LEAST_TEXT / 2))
        height = LINE * len(texts) + SPACING + (FOLD if card.fold and not card.hidden else 0)
        shape = {"x": 1, "y": 0.5, "width": self.width - 2, "height": height - 1, "rx": 4}
        weight = "bold" if card.is_leaf else None
        parts = [
            element("rect", class_="box", fill="none", **shape),
            element("path", class_="guide", d=f"M{left - 5:.1f} 3V{height - 3:.1f}", stroke=EDGE)
            if depth
            else "",
            *texts,
            text(
                self._figure(card),
                self.bar - GAP,
                LINE,
                class_="figures",
                text_anchor="end",
                font_weight=weight,
            ),
            element(
                "g",
                marks.bar(card, self.bar, 6, BAR_WIDTH, 9, self.scale),
                opacity=1 if card.is_leaf else 0.35,
            ),
            text(card.count, self.width - GAP, LINE, class_="quiet", text_anchor="end", fill=QUIET_INK),
        ]
        if card.number:
            parts.append(marks.badge(str(card.number), self.marks - mark, 1.5, mark, acted=card.acted))
        place = (self.marks - mark / 2, 2) if card.hidden else (left + card.fold_width / 2, height - FOLD)
        return [*parts, marks.fold(card, *place)], height

    def _figure(self, card: Card) -> str:
        return shortened(card.figure_in_full, SIZE, MOST_FIGURE)

    def _conditions(self, card: Card, left: float, width: float) -> list[str]:
        """The column quietly, and then its answer and any name."""
        asked = shortened(card.asked, SIZE, 2 * width)
        whole = " ".join(
            filter(None, ["✎" * card.by_hand, asked, card.branch, card.name and f"“{card.name}”"])
        )
        quiet, found = whole.index(asked) + len(asked), []
        for index, line in enumerate(wrap(whole, SIZE, width / BOLD, MOST_LINES)):
            start, end = line[: max(quiet, 0)], line[max(quiet, 0) :]
            quiet -= len(line) + whole[len(line) :].startswith(" ")
            whole = whole[len(line) :].lstrip()
            spans = element("tspan", xml_text(start), class_="quiet", fill=QUIET_INK)
            spans += element("tspan", xml_text(end), font_weight="600")
            found.append(element("text", spans, class_="branch", x=left, y=LINE * (index + 1)))
        return found
