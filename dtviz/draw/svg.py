"""Cards as SVG. The app's view and the downloaded picture are the same drawing."""

from html import escape

from dtviz.draw import scene
from dtviz.draw.layout import Layout, lay_out
from dtviz.draw.scene import BAR, FOLD, LINE, NO_FOCUS, PADDING, SMALL_SIZE, TITLE_SIZE, Card, Focus
from dtviz.draw.text import printable, text_width, wrap
from dtviz.i18n import Translator
from dtviz.tree.tree import Tree

MARGIN = 12.0
FONTS = (
    "Helvetica, Arial, 'Liberation Sans', 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
)
# Presentation attributes, which the app's style sheet overrides to follow its theme.
INK, PAPER, EDGE = "#1f2933", "#ffffff", "#a9b4bf"


def tree_svg(
    tree: Tree, t: Translator, focus: Focus = NO_FOCUS, *, most_nodes: int = scene.MOST_NODES_DRAWN
) -> str:
    """A picture that stands alone, with its legend. A larger tree ends in folds, and says so."""
    cards = scene.Cards(tree, t, focus).scene(scene.top_levels(tree, most_nodes))
    layout = lay_out(cards)
    inner = max(layout.width, 360.0)
    caption, top = _caption(tree, cards, inner, t)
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
    for (card, x, y), drop in list(zip(placed.values(), layout.drops, strict=True))[1:]:
        parent, from_x, from_y = placed[card.parent]
        from_y += parent.edge_height + parent.box_height
        bend = (from_y + y - drop) / 2
        curve = f"C{from_x:.1f} {bend + 4:.1f} {x:.1f} {bend - 8:.1f} {x:.1f} {y - drop:.1f}V{y:.1f}"
        edges.append(
            f'<path class="edge" data-to="{scene.path_text(card.path)}"'
            f' stroke-width="{scene.edge_width(card):.1f}" d="M{from_x:.1f} {from_y:.1f}{curve}"/>'
        )
    nodes = "".join(_node(*item) for item in placed.values())
    return (
        f'<g fill="none" stroke="{EDGE}" class="edges">{"".join(edges)}</g>'
        f'<g text-anchor="middle" font-size="{SMALL_SIZE}" fill="{INK}" class="nodes">{nodes}</g>'
    )


def _node(card: Card, x: float, y: float) -> str:
    top = card.edge_height
    bar_top = top + (LINE + 1) * len(card.title) + 7
    hint = "\n".join(map(xml_text, card.hint.splitlines()))
    parts = [
        f"<title>{hint}</title>",
        *_lines(card.edge, 12, LINE, 'class="branch"'),
        _box(card),
        *_lines(card.title, top + 17, LINE + 1, f'class="title" font-size="{TITLE_SIZE}" font-weight="bold"'),
        *_bar(card, bar_top),
        *_lines(card.details, bar_top + BAR + 14, LINE, 'class="detail"'),
        _fold(card) if card.hidden else "",
    ]
    kinds = {"leaf": card.is_leaf, "question": not card.is_leaf, "tiny": card.tiny, "hand": card.by_hand}
    return (
        f'<g class="node {" ".join(filter(kinds.get, kinds))}" data-path="{scene.path_text(card.path)}"'
        f' transform="translate({x:.1f} {y:.1f})">{"".join(parts)}</g>'
    )


def _box(card: Card) -> str:
    """A leaf is round and tinted, a question square. A tiny leaf is dashed, a hand-made node bold."""
    shape = (
        f'x="{-card.box_width / 2:.1f}" y="{card.edge_height}" width="{card.box_width:.1f}"'
        f' height="{card.box_height}" rx="{13 if card.is_leaf else 3}"'
    )
    stroke = f'stroke="{card.colour if card.is_leaf else EDGE}" stroke-width="{2.5 if card.by_hand else 1.3}"'
    dashes = ' stroke-dasharray="4 3"' if card.tiny else ""
    tint = f'<rect class="tint" {shape} fill="{card.colour}" fill-opacity="0.22"/>' if card.is_leaf else ""
    return f'<rect class="box" {shape} fill="{PAPER}" {stroke}{dashes}/>{tint}'


def _bar(card: Card, top: float) -> list[str]:
    parts, start = [], PADDING - card.box_width / 2
    for colour, share in card.bar:
        length = share * (card.box_width - 2 * PADDING)
        parts.append(f'<rect x="{start:.1f}" y="{top}" width="{length:.1f}" height="{BAR}" fill="{colour}"/>')
        start += length
    return parts


def _fold(card: Card) -> str:
    width, top = text_width(card.fold, SMALL_SIZE) + 12, card.edge_height + card.box_height + 3
    return (
        f'<g class="fold"><rect x="{-width / 2:.1f}" y="{top}" width="{width:.1f}" height="{FOLD - 3}"'
        f' rx="9" fill="#e4eaf0"/><text y="{top + 13.5}">{xml_text(card.fold)}</text></g>'
    )


def _caption(tree: Tree, cards: list[Card], width: float, t: Translator) -> tuple[str, float]:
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
    if any(card.hidden for card in cards):
        y += 18
        parts.append(
            f'<text y="{y}">{xml_text(t("draw.cut_short", drawn=len(cards), total=len(tree)))}</text>'
        )
    return f'<g font-size="{SMALL_SIZE}" fill="{INK}">{"".join(parts)}</g>', y + 16


def _lines(lines: tuple[str, ...], first: float, step: float, attributes: str) -> list[str]:
    return [
        f'<text {attributes} y="{first + step * index}">{xml_text(line)}</text>'
        for index, line in enumerate(lines)
    ]


def xml_text(text: str) -> str:
    return escape(printable(text), quote=False)
