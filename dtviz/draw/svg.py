"""Cards as SVG. The app's view and the downloaded picture are the same drawing."""

from html import escape

from dtviz.draw import scene
from dtviz.draw.layout import Layout, lay_out
from dtviz.draw.scene import BAR, FOLD, LINE, PADDING, SMALL_SIZE, TITLE_SIZE, Card
from dtviz.draw.text import printable, text_width, wrap
from dtviz.i18n import Translator
from dtviz.tree.tree import Tree

MARGIN = 12.0
FONTS = (
    "Helvetica, Arial, 'Liberation Sans', 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
)
# Presentation attributes, which the app's style sheet overrides to follow its theme.
INK, PAPER, EDGE = "#1f2933", "#ffffff", "#a9b4bf"


def tree_svg(tree: Tree, t: Translator, *, most_nodes: int = scene.MOST_NODES_DRAWN) -> str:
    """A picture that stands alone, with its legend. A larger tree ends in folds, and says so."""
    cards = scene.Cards(tree, t).scene(scene.top_levels(tree, most_nodes))
    layout = lay_out(cards)
    width = max(layout.width, 360.0)
    caption, top = _caption(tree, cards, width, t)
    size = f'width="{width + 2 * MARGIN:.0f}" height="{layout.height + top + 2 * MARGIN:.0f}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width + 2 * MARGIN:.0f} {layout.height + top + 2 * MARGIN:.0f}"'
        f' font-family="{FONTS}" role="img"><title>{_text(t("draw.title", target=tree.schema.target))}</title>'
        f'<rect {size} fill="{PAPER}"/><g transform="translate({MARGIN} {MARGIN})">{caption}'
        f'<g transform="translate({(width - layout.width) / 2:.1f} {top})">{drawing(cards, layout)}</g></g></svg>\n'
    )


def drawing(cards: list[Card], layout: Layout) -> str:
    """The edges, then the nodes. Each carries `data-path` or `data-to` for the app's view."""
    placed = {card.node: (card, *place) for card, place in zip(cards, layout.places, strict=True)}
    edges = []
    for card, x, y in list(placed.values())[1:]:
        parent, from_x, from_y = placed[card.parent]
        from_y += parent.edge_height + parent.box_height
        bend = (from_y + y) / 2
        edges.append(
            f'<path class="edge" data-to="{scene.path_text(card.path)}" stroke-width="{scene.edge_width(card):.1f}"'
            f' d="M{from_x:.1f} {from_y:.1f}C{from_x:.1f} {bend + 4:.1f} {x:.1f} {bend - 8:.1f} {x:.1f} {y:.1f}"/>'
        )
    nodes = "".join(_node(*item) for item in placed.values())
    return (
        f'<g fill="none" stroke="{EDGE}" class="edges">{"".join(edges)}</g>'
        f'<g text-anchor="middle" font-size="{SMALL_SIZE}" fill="{INK}" class="nodes">{nodes}</g>'
    )


def _node(card: Card, x: float, y: float) -> str:
    left, top = -card.box_width / 2, card.edge_height
    kinds = {"leaf": card.is_leaf, "question": not card.is_leaf, "tiny": card.tiny, "hand": card.by_hand}
    box = f'x="{left:.1f}" y="{top}" width="{card.box_width:.1f}" height="{card.box_height}" rx="{13 if card.is_leaf else 3}"'
    outline = (
        f'stroke="{card.colour if card.is_leaf else EDGE}" stroke-width="{2.5 if card.by_hand else 1.3}"'
    )
    dashes = ' stroke-dasharray="4 3"' if card.tiny else ""
    parts = [f"<title>{escape(chr(10).join(map(printable, card.hint.splitlines())), quote=False)}</title>"]
    parts += _lines(card.edge, 12, LINE, 'class="branch"')
    parts.append(f'<rect class="box" {box} fill="{PAPER}" {outline}{dashes}/>')
    if card.is_leaf:
        parts.append(f'<rect class="tint" {box} fill="{card.colour}" fill-opacity="0.22"/>')
    parts += _lines(
        card.title, top + 17, LINE + 1, f'class="title" font-size="{TITLE_SIZE}" font-weight="bold"'
    )
    bar_top, start = top + (LINE + 1) * len(card.title) + 7, left + PADDING
    for colour, share in card.bar:
        length = share * (card.box_width - 2 * PADDING)
        parts.append(
            f'<rect x="{start:.1f}" y="{bar_top}" width="{length:.1f}" height="{BAR}" fill="{colour}"/>'
        )
        start += length
    parts += _lines(card.details, bar_top + BAR + 14, LINE, 'class="detail"')
    if card.hidden:
        width, bottom = text_width(card.fold, SMALL_SIZE) + 12, top + card.box_height
        parts.append(
            f'<g class="fold"><rect x="{-width / 2:.1f}" y="{bottom + 3}" width="{width:.1f}" height="{FOLD - 3}" rx="9"'
            f' fill="#e4eaf0"/><text y="{bottom + 16.5}">{_text(card.fold)}</text></g>'
        )
    return (
        f'<g class="node {" ".join(kind for kind, holds in kinds.items() if holds)}" data-path="{scene.path_text(card.path)}"'
        f' transform="translate({x:.1f} {y:.1f})">{"".join(parts)}</g>'
    )


def _caption(tree: Tree, cards: list[Card], width: float, t: Translator) -> tuple[str, float]:
    """Return the target's name and the legend, and their height."""
    name = wrap(tree.schema.target, TITLE_SIZE, width, 1)[0]
    parts = [f'<text y="12" font-size="{TITLE_SIZE}" font-weight="bold">{_text(name)}</text>']
    x, y = text_width(name, TITLE_SIZE) * 1.05 + 14, 12.0
    for colour, label in scene.legend(tree):
        label = wrap(label, SMALL_SIZE, 300, 1)[0]
        if x + 15 + text_width(label, SMALL_SIZE) > width:
            x, y = 0.0, y + 18
        parts.append(f'<rect x="{x:.1f}" y="{y - 10}" width="11" height="11" fill="{colour}"/>')
        parts.append(f'<text x="{x + 15:.1f}" y="{y}">{_text(label)}</text>')
        x += text_width(label, SMALL_SIZE) + 28
    if any(card.hidden for card in cards):
        y += 18
        parts.append(f'<text y="{y}">{_text(t("draw.cut_short", drawn=len(cards), total=len(tree)))}</text>')
    return f'<g font-size="{SMALL_SIZE}" fill="{INK}">{"".join(parts)}</g>', y + 16


def _lines(lines: tuple[str, ...], first: float, step: float, attributes: str) -> list[str]:
    return [
        f'<text {attributes} y="{first + step * index}">{_text(line)}</text>'
        for index, line in enumerate(lines)
    ]


def _text(text: str) -> str:
    return escape(printable(text), quote=False)
