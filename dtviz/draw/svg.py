"""Cards as SVG. The app's view and the downloaded picture are the same drawing."""

import math
from html import escape

from dtviz.draw import scene
from dtviz.draw.card import (
    BAR,
    FOLD,
    LABEL_INDENT,
    LINE,
    PADDING,
    SMALL_SIZE,
    SPREAD_HEIGHT,
    SPREAD_WIDTH,
    TIGHT_BAR,
    TIGHT_LINE,
    TIGHT_PADDING,
    TITLE_SIZE,
    Card,
    TightCard,
)
from dtviz.draw.layout import Layout, lay_out
from dtviz.draw.scene import NO_FOCUS, Focus
from dtviz.draw.spread import Spreads
from dtviz.draw.text import printable, text_width, wrap
from dtviz.explain.weighting import weighted_by
from dtviz.i18n import Translator
from dtviz.tree.tree import Tree

MARGIN = 12.0
PAGE_WIDTH = 708.0  # pixels; at the 16 cm of an A4 page's text, the type is then 8 points
FONTS = (
    "Helvetica, Arial, 'Liberation Sans', 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
)
# Presentation attributes, which the app's style sheet overrides to follow its theme.
INK, PAPER, EDGE = "#1f2933", "#ffffff", "#a9b4bf"


def tree_svg(
    tree: Tree,
    t: Translator,
    focus: Focus = NO_FOCUS,
    *,
    most_nodes: int = scene.MOST_NODES_DRAWN,
    spreads: Spreads | None = None,
    room: float = PAGE_WIDTH,
) -> str:
    """A picture that stands alone, with its legend. A larger tree ends in folds, and says so.

    A tree too wide for the `room` runs from left to right, if that is narrower.
    """
    opened, room = scene.top_levels(tree, most_nodes), room - 2 * MARGIN
    cards = scene.Cards(tree, t, focus, spreads=spreads).scene(opened)
    layout = lay_out(cards)
    if layout.width > room:
        turned = scene.Cards(tree, t, focus, across=True, spreads=spreads, on_paper=True).scene(opened)
        if (narrower := lay_out(turned, room=(room, math.inf))).width < layout.width:
            cards, layout = turned, narrower
    inner = max(layout.width, 360.0)
    caption, top = _caption(tree, cards, spreads, inner, t)
    width, height = round(inner + 2 * MARGIN), round(layout.height + top + 2 * MARGIN)
    size, title = f'width="{width}" height="{height}"', t("draw.title", target=tree.schema.target)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}"'
        f' font-family="{FONTS}" role="img"><title>{xml_text(title)}</title>'
        f'<rect {size} fill="{PAPER}"/><g transform="translate({MARGIN} {MARGIN})">{caption}'
        f'<g transform="translate({(inner - layout.width) / 2:.1f} {top})">{drawing(cards, layout)}</g>'
        "</g></svg>\n"
    )


def drawing(cards: list[Card], layout: Layout) -> str:
    """The edges, then the nodes. Each carries `data-path` or `data-to` for the app's view."""
    placed = {card.node: (card, *place) for card, place in zip(cards, layout.places, strict=True)}
    edges = []
    for position, (card, x, y) in list(enumerate(placed.values()))[1:]:
        if isinstance(card, TightCard):
            way = _way_across(*placed[card.parent], card, x, y, layout.trunks[position])
        else:
            way = _way_down(*placed[card.parent], x, y, layout.drops[position])
        edges.append(
            f'<path class="edge" data-to="{scene.path_text(card.path)}"'
            f' stroke-width="{scene.edge_width(card):.1f}" d="{way}"/>'
        )
    nodes = "".join(_node(*item) for item in placed.values())
    return (
        f'<g fill="none" stroke="{EDGE}" class="edges">{"".join(edges)}</g>'
        f'<g text-anchor="middle" font-size="{SMALL_SIZE}" fill="{INK}" class="nodes">{nodes}</g>'
    )


def _way_down(parent: Card, from_x: float, from_y: float, x: float, y: float, drop: float) -> str:
    from_y += parent.edge_height + parent.box_height
    bend = (from_y + y - drop) / 2
    curve = f"C{from_x:.1f} {bend + 4:.1f} {x:.1f} {bend - 8:.1f} {x:.1f} {y - drop:.1f}V{y:.1f}"
    return f"M{from_x:.1f} {from_y:.1f}{curve}"


def _way_across(
    parent: Card, from_x: float, from_y: float, card: Card, x: float, y: float, trunk: float
) -> str:
    from_y += parent.edge_height + parent.box_height / 2
    y += card.edge_height + card.box_height / 2
    x -= card.box_width / 2 + (card.edge_width + 4 if card.is_end else 0.0)
    turn = min(max(y - from_y, -6), 6)
    start = min(trunk, from_x + parent.box_width / 2)
    corner = f"V{y - turn:.1f}Q{trunk:.1f} {y:.1f} {trunk + 6:.1f} {y:.1f}"
    return f"M{start:.1f} {from_y:.1f}H{trunk:.1f}{corner}H{x:.1f}"


def _node(card: Card, x: float, y: float) -> str:
    hint = "\n".join(map(xml_text, card.hint.splitlines()))
    parts = [f"<title>{hint}</title>", *(_tight_parts(card) if isinstance(card, TightCard) else _parts(card))]
    kinds = {"leaf": card.is_leaf, "question": not card.is_leaf, "tiny": card.tiny, "hand": card.by_hand}
    return (
        f'<g class="node {" ".join(filter(kinds.get, kinds))}" data-path="{scene.path_text(card.path)}"'
        f' transform="translate({x:.1f} {y:.1f})">{"".join(parts)}</g>'
    )


def _parts(card: Card) -> list[str]:
    top = card.edge_height
    bar_top = top + (LINE + 1) * len(card.title) + 7
    return [
        *_lines(card.edge, 12, LINE, 'class="branch"'),
        _box(card),
        *_lines(card.title, top + 17, LINE + 1, f'class="title" font-size="{TITLE_SIZE}" font-weight="bold"'),
        *(_spread(card, -SPREAD_WIDTH / 2, bar_top) or _bar(card, bar_top, BAR)),
        *_lines(card.details, bar_top + card.bar_height + 14, LINE, 'class="detail"'),
        _fold(card, 0, top + card.box_height + 3),
    ]


def _tight_parts(card: TightCard) -> list[str]:
    top, bottom, side = card.edge_height, card.edge_height + card.box_height, card.box_width / 2
    if card.is_end:
        label_x, label_y = -side - 2 - card.edge_width / 2, (bottom - TIGHT_LINE * len(card.edge)) / 2
        label = f'x="{label_x:.1f}"'
        title_x = 1.5 * TIGHT_PADDING - side + card.title_width / 2
        detail_x, detail_y = side - 1.5 * TIGHT_PADDING - card.detail_width / 2, top
        fold = _fold(card, side + 1 + card.fold_width / 2, (bottom - FOLD + 3) / 2)
    else:
        label, label_y = f'x="{LABEL_INDENT - side:.1f}" text-anchor="start"', 0.0
        title_x, detail_x, detail_y = 0.0, 0.0, top + TIGHT_LINE * len(card.title)
        fold = _fold(card, LABEL_INDENT - side + card.fold_width / 2, bottom + 3)
    spread = _spread(card, detail_x + card.detail_width / 2 - SPREAD_WIDTH, bottom - SPREAD_HEIGHT - 1.5)
    detail_x -= (SPREAD_WIDTH + TIGHT_PADDING) / 2 if spread else 0.0
    return [
        *_lines(card.edge, label_y + 10.5, TIGHT_LINE, f'class="branch" {label}'),
        _box(card),
        *_lines(card.title, top + 12, TIGHT_LINE, f'class="title" x="{title_x:.1f}" font-weight="bold"'),
        *(spread or _bar(card, bottom - TIGHT_BAR - 1, TIGHT_BAR - 0.5)),
        *_lines(card.details, detail_y + 12, TIGHT_LINE, f'class="detail" x="{detail_x:.1f}"'),
        fold,
    ]


def _box(card: Card) -> str:
    """A leaf is round and tinted, a question square. A tiny leaf is dashed, a hand-made node bold."""
    corner = 3 if not card.is_leaf else 8 if isinstance(card, TightCard) else 13
    shape = (
        f'x="{-card.box_width / 2:.1f}" y="{card.edge_height}" width="{card.box_width:.1f}"'
        f' height="{card.box_height}" rx="{corner}"'
    )
    stroke = f'stroke="{card.colour if card.is_leaf else EDGE}" stroke-width="{2.5 if card.by_hand else 1.3}"'
    dashes = ' stroke-dasharray="4 3"' if card.tiny else ""
    tint = f'<rect class="tint" {shape} fill="{card.colour}" fill-opacity="0.22"/>' if card.is_leaf else ""
    return f'<rect class="box" {shape} fill="{PAPER}" {stroke}{dashes}/>{tint}'


def _bar(card: Card, top: float, height: float) -> list[str]:
    parts, start = [], PADDING - card.box_width / 2
    for colour, share in card.bar:
        length = share * (card.box_width - 2 * PADDING)
        parts.append(
            f'<rect x="{start:.1f}" y="{top}" width="{length:.1f}" height="{height}" fill="{colour}"/>'
        )
        start += length
    return parts


def _spread(card: Card, left: float, top: float) -> list[str]:
    if not card.spread:
        return []
    step, base = SPREAD_WIDTH / len(card.spread), top + SPREAD_HEIGHT
    outline = "".join(f"V{base - 0.7 - part * (SPREAD_HEIGHT - 1):.1f}h{step:.1f}" for part in card.spread)
    way = f"M{left:.1f} {base:.1f}{outline}V{base:.1f}z"
    return [f'<path class="spread" d="{way}" fill="{card.colour}"/>']


def _fold(card: Card, middle: float, top: float) -> str:
    """A folded question's count of nodes, or an open one's of branches."""
    if not card.fold:
        return ""
    width = card.fold_width
    return (
        f'<g class="{"fold" if card.hidden else "more"}"><rect x="{middle - width / 2:.1f}" y="{top}"'
        f' width="{width:.1f}" height="{FOLD - 3}" rx="9" fill="#e4eaf0"/>'
        f'<text x="{middle:.1f}" y="{top + 13.5}">{xml_text(card.fold)}</text></g>'
    )


def _caption(
    tree: Tree, cards: list[Card], spreads: Spreads | None, width: float, t: Translator
) -> tuple[str, float]:
    """Return the target's name and the legend, and their height."""
    name = wrap(tree.schema.target, TITLE_SIZE, width, 1)[0]
    parts = [f'<text y="12" font-size="{TITLE_SIZE}" font-weight="bold">{xml_text(name)}</text>']
    x, y = text_width(name, TITLE_SIZE) * 1.05 + 14, 12.0
    for colour, label in scene.legend(tree):
        label = wrap(label, SMALL_SIZE, 300, 1)[0]
        if x + 15 + text_width(label, SMALL_SIZE) > width:
            x, y = 0.0, y + 18
        parts.append(f'<rect x="{x:.1f}" y="{y - 10}" width="11" height="11" fill="{colour}"/>')
        parts.append(f'<text x="{x + 15:.1f}" y="{y}">{xml_text(label)}</text>')
        x += text_width(label, SMALL_SIZE) + 28
    notes = [*([spreads.key(t)] if spreads else []), *weighted_by(tree, t)]
    if any(card.hidden for card in cards):
        notes.append(t("draw.cut_short", drawn=len(cards), total=len(tree)))
    for line in (line for note in notes for line in wrap(note, SMALL_SIZE, width, 3)):
        y += 18
        parts.append(f'<text y="{y}">{xml_text(line)}</text>')
    return f'<g font-size="{SMALL_SIZE}" fill="{INK}">{"".join(parts)}</g>', y + 16


def _lines(lines: tuple[str, ...], first: float, step: float, attributes: str) -> list[str]:
    return [
        f'<text {attributes} y="{first + step * index}">{xml_text(line)}</text>'
        for index, line in enumerate(lines)
    ]


def xml_text(text: str) -> str:
    return escape(printable(text), quote=False)
