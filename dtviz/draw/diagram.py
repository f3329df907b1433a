"""Cards as a diagram, from the top down. The app's view and the downloaded picture are the same drawing."""

from dtviz.draw import marks
from dtviz.draw.card import BAR, LINE, SIDE, SIZE, TOP, Card
from dtviz.draw.elements import EDGE, INK, PAPER, element, text, xml_text
from dtviz.draw.layout import GAP_DOWN, lay_out
from dtviz.draw.marks import Picture
from dtviz.draw.scene import edge_width, path_text

BASELINE = 11.5  # below a line's top


def diagram(cards: list[Card], *, is_pruned_live: bool = False) -> Picture:
    """Under live pruning, each question also holds what it would show as a leaf."""
    layout = lay_out(cards)
    placed = {card.node: (card, *place) for card, place in zip(cards, layout.places, strict=True)}
    edges = [
        element(
            "path",
            class_="edge",
            data_to=path_text(card.path),
            stroke_width=edge_width(card),
            d=_way(*placed[card.parent], x, y, drop),
        )
        for (card, x, y), drop in list(zip(placed.values(), layout.drops, strict=True))[1:]
    ]
    nodes = (marks.node(card, x, y, *_parts(card, is_pruned_live)) for card, x, y in placed.values())
    svg = element("g", *edges, class_="edges", fill="none", stroke=EDGE)
    svg += element("g", *nodes, class_="nodes", text_anchor="middle", font_size=SIZE, fill=INK)
    return Picture(svg, layout.width, layout.height + GAP_DOWN * any(card.hidden for card in cards))


def _way(parent: Card, from_x: float, from_y: float, x: float, y: float, drop: float) -> str:
    from_y += parent.box_height
    bend = (from_y + y - drop) / 2
    curve = f"C{from_x:.1f} {bend + 3:.1f} {x:.1f} {bend - 5:.1f} {x:.1f} {y - drop:.1f}"
    return f"M{from_x:.1f} {from_y:.1f}{curve}V{y:.1f}"


def _parts(card: Card, is_pruned_live: bool) -> list[str]:
    """A leaf is round and tinted, a question square. A tiny leaf is dashed, a hand-made node bold."""
    left, inside = -card.box_width / 2, card.box_width - 2 * SIDE
    shape = {"x": left, "y": 0, "width": card.box_width, "height": card.box_height}
    border = {"stroke_width": 2.5 if card.by_hand else 1.2, "stroke_dasharray": "4 3" if card.tiny else None}
    figures = element("tspan", xml_text(card.figure), font_weight="bold") + xml_text(
        card.figures.removeprefix(card.figure)
    )
    figures_top, shift = TOP + LINE * len(card.edge), (card.badge_width + SIDE) / 2 * bool(card.number)
    parts = [
        element(
            "rect", class_="box", rx=10 if card.is_leaf else 3, fill=PAPER, stroke=EDGE, **shape, **border
        ),
        marks.tint(card, rx=10, **shape) if card.is_leaf or is_pruned_live else "",
        *_lines(card.edge, 0, TOP, class_="branch"),
        element("text", figures, class_="figures", y=figures_top + BASELINE),
        *_lines(card.details, 0, figures_top + LINE, class_="detail"),
        marks.histogram(card, left + SIDE, card.bar_top, inside)
        if card.spread
        else marks.bar(card, left + SIDE, card.bar_top, inside, BAR),
        *_lines(card.title, shift, card.title_top + 1, class_="title", font_weight="bold"),
        marks.fold(card, 0, card.box_height - 2),
    ]
    if card.number:
        parts.append(
            marks.badge(str(card.number), card.badge_left, card.title_top, card.badge_width, acted=card.acted)
        )
    if is_pruned_live and card.answer and not card.is_leaf:
        parts += _lines((card.answer,), 0, card.title_top + 1, class_="answer", font_weight="bold")
    return parts


def _lines(lines: tuple[str, ...], x: float, top: float, **look: str) -> list[str]:
    return [text(line, x, top + BASELINE + LINE * index, **look) for index, line in enumerate(lines)]
