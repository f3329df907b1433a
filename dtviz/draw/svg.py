"""A picture of a tree that stands alone, with its key."""

import math

from dtviz.draw import marks
from dtviz.draw.card import BADGE, SIZE
from dtviz.draw.diagram import diagram
from dtviz.draw.elements import FONTS, INK, PAPER, element, text, tooltip
from dtviz.draw.folding import fitting_shape
from dtviz.draw.outline import outline
from dtviz.draw.scene import MOST_NODES_DRAWN, NO_FOCUS, SHAPES, Cards, Focus, Key, top_levels
from dtviz.draw.spread import Spreads
from dtviz.draw.text import text_width, wrap
from dtviz.i18n import Translator
from dtviz.tree.tree import Tree

MARGIN, LEAST_WIDTH, KEY_LINE, SWATCH = 12.0, 420.0, 21.0, 12.0
PAGE_WIDTH = 840.0  # pixels; at the 16 cm of an A4 page's text, the type is then 7 points
MOST_RESHAPED = 64  # nodes; no shape makes a larger tree fit a page


def tree_svg(
    tree: Tree,
    t: Translator,
    focus: Focus = NO_FOCUS,
    *,
    most_nodes: int = MOST_NODES_DRAWN,
    spreads: Spreads | None = None,
    room: float = PAGE_WIDTH,
    as_outline: bool = False,
) -> str:
    """A larger tree ends in folds, and says so. Cards are narrowed if that makes them fit the `room`."""
    opened, room = top_levels(tree, most_nodes), room - 2 * MARGIN
    cards = Cards(tree, t, focus, spreads=spreads)
    scene = cards.scene(opened)
    if not as_outline and len(scene) <= MOST_RESHAPED:
        scene = cards.shaped(fitting_shape(cards, opened, (room, math.inf), SHAPES[:3]) or SHAPES[1]).scene(
            opened
        )
    picture = outline(scene, max(room, LEAST_WIDTH)) if as_outline else diagram(scene)
    cut = [Key(t("draw.cut_short", drawn=len(scene), total=len(tree)))] * any(card.hidden for card in scene)
    inner = max(picture.width, LEAST_WIDTH)
    key, top = _key([*cards.key(), *cut], inner)
    width, height = round(inner + 2 * MARGIN), round(picture.height + top + 2 * MARGIN)
    placed = element("g", picture.svg, transform=f"translate({(inner - picture.width) / 2:.1f} {top})")
    whole = element(
        "svg",
        tooltip(t("draw.title", target=t.name(tree.schema.target))),
        element("rect", width=width, height=height, fill=PAPER),
        element("g", key, placed, transform=f"translate({MARGIN} {MARGIN})"),
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        font_family=FONTS,
        role="img",
    )
    return whole + "\n"


def _key(keys: list[Key], width: float) -> tuple[str, float]:
    """Return it and its height."""
    parts, x, y = [], 0.0, 0.0
    for key in keys:
        lead = SWATCH * len(key.strengths) + BADGE * key.acted
        for line in wrap(key.text, SIZE, width - lead - 5, 3):
            if x and x + lead + 5 + text_width(line, SIZE) > width:
                x, y = 0.0, y + KEY_LINE
            for place, strength in enumerate(key.strengths):
                thinned = marks.opacity(strength) if key.strengths[1:] else None
                square = {"x": x + SWATCH * place, "y": y + 3, "width": SWATCH, "height": SWATCH}
                parts.append(element("rect", fill=key.colour, fill_opacity=thinned, **square))
            parts += [marks.badge("", x, y, BADGE, acted=True)] * key.acted
            parts.append(text(line, x + lead + 5 * bool(lead), y + 13.5))
            x += lead + text_width(line, SIZE) + 20
    return element("g", *parts, font_size=SIZE, fill=INK), y + KEY_LINE + 6
