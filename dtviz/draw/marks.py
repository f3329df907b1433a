"""The parts that a diagram's cards and an outline's lines share."""

from typing import NamedTuple

from dtviz.draw.card import BADGE, FOLD, SPREAD, Card
from dtviz.draw.elements import INK, PAPER, TRACK, element, text, tooltip
from dtviz.draw.scene import path_text

LIGHTEST, DARKEST = 0.05, 0.58  # opacities of a leaf's tint; text must stay legible on it, in either theme


class Picture(NamedTuple):
    svg: str  # its elements, without a root
    width: float
    height: float


def opacity(strength: float) -> float:
    return LIGHTEST + (DARKEST - LIGHTEST) * strength


def node(card: Card, x: float, y: float, *parts: str) -> str:
    """It carries `data-path` for the app's view."""
    kinds = {"leaf": card.is_leaf, "question": not card.is_leaf, "tiny": card.tiny, "hand": card.by_hand}
    return element(
        "g",
        tooltip(card.hint),
        *parts,
        class_=f"node {' '.join(filter(kinds.get, kinds))}",
        data_path=path_text(card.path),
        data_node=card.node,
        transform=f"translate({x:.1f} {y:.1f})",
    )


def tint(card: Card, **shape: float) -> str:
    """A question's shows only in the app, once pruning makes it a leaf."""
    look = {"fill": card.colour, "visibility": None if card.is_leaf else "hidden"}
    return element("rect", class_="tint", fill_opacity=opacity(card.strength), **shape, **look)


def bar(card: Card, left: float, top: float, width: float, height: float, full: float = 1.0) -> str:
    """Its whole width stands for a share of `full`."""
    parts = [element("rect", class_="track", x=left, y=top, width=width, height=height, fill=TRACK)]
    for colour, share in card.bar:
        parts.append(element("rect", x=left, y=top, width=share * width / full, height=height, fill=colour))
        left += share * width / full
    return "".join(parts)


def histogram(card: Card, left: float, top: float, width: float) -> str:
    step, base = width / len(card.spread), top + SPREAD
    outline = "".join(f"V{base - 0.7 - part * (SPREAD - 1):.1f}h{step:.1f}" for part in card.spread)
    return element(
        "path", class_="spread", d=f"M{left:.1f} {base:.1f}{outline}V{base:.1f}z", fill=card.colour
    )


def badge(label: str, left: float, top: float, width: float, *, acted: bool) -> str:
    """A leaf's number. It is dark if the leaf is to be acted on."""
    ground, ink = (INK, PAPER) if acted else (PAPER, INK)
    ring = element("rect", x=left, y=top, width=width, height=BADGE, rx=BADGE / 2, fill=ground, stroke=INK)
    number = text(label, left + width / 2, top + 13.5, text_anchor="middle", font_weight="bold", fill=ink)
    return element("g", ring, number, class_="badge acted" if acted else "badge")


def fold(card: Card, middle: float, top: float) -> str:
    """A folded question's count of nodes, or an open one's of branches."""
    if not card.fold:
        return ""
    pill = element(
        "rect",
        x=middle - card.fold_width / 2,
        y=top,
        width=card.fold_width,
        height=FOLD - 3,
        rx=8,
        fill=TRACK,
    )
    label = text(card.fold, middle, top + 13, text_anchor="middle")
    return element("g", pill, label, class_="fold" if card.hidden else "more")
