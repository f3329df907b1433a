"""The diagram on slides, as shapes that can be edited. A large tree goes on over several."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import PP_ALIGN
from pptx.util import Pt

from dtviz.draw import folding
from dtviz.draw.card import BADGE, BAR, LINE, SIDE, SIZE, SPREAD, Card
from dtviz.draw.colours import tint
from dtviz.draw.elements import EDGE, INK, PAPER, QUIET_INK, TRACK
from dtviz.draw.layout import GAP_DOWN, lay_out
from dtviz.draw.marks import opacity
from dtviz.draw.scene import SHAPES, Cards, branches_by_size, edge_width, opening_order
from dtviz.draw.text import printable, shortened
from dtviz.explain import summary, words
from dtviz.export.deck import HEIGHT, LEFT, NOTE_SIZE, TOP, WIDTH, Deck, framed

LEAST_TYPE, MOST_TYPE, KEY_HEIGHT = 9.0, 16.0, 22.0  # points
ROOM = (WIDTH * SIZE / LEAST_TYPE, (HEIGHT - KEY_HEIGHT) * SIZE / LEAST_TYPE)  # in a card's pixels
MOST_SLIDES, MOST_BRANCHES, MOST_CATEGORIES, MOST_IN_KEY = 12, 12, 8, 12
TOP_SIDE, BOTTOM_SIDE = 0, 2  # where a connector holds on to a box


def tree_slides(deck: Deck, cards: Cards, depth: int | None) -> None:
    tree, t = cards.tree, deck.t
    scenes = list(islice(_scenes(cards, depth or tree.depth), MOST_SLIDES))
    first = len(deck.file.slides) + 1
    goes_on = {scene[0].node: number for number, scene in reversed(list(enumerate(scenes, first)))}
    drawn, total = len({card.node for scene in scenes for card in scene}), int((tree.rows > 0).sum())
    cut = [t("slides.cut_short", drawn=drawn, total=total)] * (drawn < total)
    for scene in scenes:
        top, title = scene[0].node, t("draw.title", target=t.name(tree.schema.target))
        if top:
            note = t("slides.way", conditions=words.way_to(tree, top, t, MOST_CATEGORIES))
        else:
            note = t("compare.between_sentences").join([summary.size_sentence(tree, t), *cut])
        slide = deck.slide(title if scene is scenes[0] else t("slides.continued", title=title), note)
        _key(deck, slide, cards)
        _draw(deck, slide, scene, goes_on)


def _scenes(cards: Cards, depth: int) -> Iterator[list[Card]]:
    """Each slide's cards: all that fit under its top, and then what was left folded."""
    tree, waiting = cards.tree, [(0, 0)]
    for top, page in waiting:
        within = (node for node in opening_order(tree, top) if tree.nodes["depth"][node] < depth)
        questions, pages = list(islice(within, folding.MOST_TRIED)), {top: page}
        shapes = SHAPES if len(questions) < folding.MOST_TRIED and not page else ()
        whole = (one for shape in shapes if folding.fits(one := cards.shaped(shape), {*questions}, ROOM, top))
        if (shaped := next(whole, None)) is not None:
            yield shaped.scene(questions, top=top)
            continue
        shaped = cards.shaped(folding.FOLDED_SHAPE, MOST_BRANCHES)
        narrow = [node for node in questions if len(branches_by_size(tree, node)) <= MOST_BRANCHES]
        scene = shaped.scene(folding.filled(shaped, {top}, narrow, ROOM, top, pages), top=top, pages=pages)
        waiting += [(top, page + 1)] * (len(branches_by_size(tree, top)) > MOST_BRANCHES * (page + 1))
        waiting += [(card.node, 0) for card in scene if card.hidden and len(card.path) < depth]
        yield scene


def _key(deck: Deck, slide: Any, cards: Cards) -> None:
    line = deck.text_box(slide, LEFT, TOP - 6, WIDTH, KEY_HEIGHT).paragraphs[0]
    for key in cards.key()[:MOST_IN_KEY]:
        for strength in key.strengths:
            colour = deck.shade(key.colour)
            deck.write(
                line, "■", NOTE_SIZE, ink=tint(colour, opacity(strength)) if key.strengths[1:] else colour
            )
        deck.write(line, f"{'●' * key.acted} {shortened(key.text, NOTE_SIZE, WIDTH / 2)}    ", NOTE_SIZE)


class _Place(NamedTuple):
    """Of a card: the middle of its top, and the points to one of its pixels."""

    x: float
    y: float
    scale: float

    def bounds(self, left: float, top: float, width: float, height: float) -> tuple[float, ...]:
        return self.x + left * self.scale, self.y + top * self.scale, width * self.scale, height * self.scale


def _draw(deck: Deck, slide: Any, scene: list[Card], goes_on: dict[int, int]) -> None:
    """`goes_on` gives the slide on which a folded node's branches are."""
    layout, boxes = lay_out(scene), dict[int, Any]()
    scale = min(WIDTH / layout.width, (HEIGHT - KEY_HEIGHT) / (layout.height + GAP_DOWN), MOST_TYPE / SIZE)
    left = LEFT + (WIDTH - scale * layout.width) / 2
    # Connectors come first, so that they pass under the cards.
    lines = [slide.shapes.add_connector(MSO_CONNECTOR.STRAIGHT, 0, 0, 0, 0) for _ in scene[1:]]
    for card, (x, y) in zip(scene, layout.places, strict=True):
        at = _Place(left + x * scale, TOP + KEY_HEIGHT + y * scale, scale)
        boxes[card.node] = _box(deck, slide, card, at)
        _marks(deck, slide, card, at)
        if card.hidden:
            text = deck.t("slides.goes_on", slide=goes_on[card.node]) if card.node in goes_on else card.fold
            under = deck.text_box(slide, *at.bounds(-card.width / 2, card.box_height, card.width, LINE))
            _label(deck, under, text, SIZE * scale, QUIET_INK)
    for card, line in zip(scene[1:], lines, strict=True):
        line.begin_connect(boxes[card.parent], BOTTOM_SIDE)
        line.end_connect(boxes[card.node], TOP_SIDE)
        deck.outline(line, EDGE, edge_width(card) * scale / 2)


def _box(deck: Deck, slide: Any, card: Card, at: _Place) -> Any:
    """Its lines are broken beforehand, so no slide program breaks a word."""
    colour = tint(deck.shade(card.colour), opacity(card.strength)) if card.is_leaf else PAPER
    kind = MSO_SHAPE.ROUNDED_RECTANGLE if card.is_leaf else MSO_SHAPE.RECTANGLE
    box = deck.shape(slide, at.bounds(-card.box_width / 2, 0, card.box_width, card.box_height), colour, kind)
    deck.outline(box, EDGE, 2 if card.by_hand else 1)
    box.name, frame = printable(card.hint.partition("\n")[0]), framed(box)
    frame.word_wrap = False
    above = [*card.edge, card.figures, *card.details]
    lead = " " * round((card.badge_width + SIDE) / (0.28 * SIZE)) if card.number else ""  # for the badge
    for index, text in enumerate([*above, *(lead + line for line in card.title or [""])]):
        line = frame.add_paragraph() if index else frame.paragraphs[0]
        line.alignment, line.line_spacing = PP_ALIGN.CENTER, Pt(LINE * at.scale)
        line.space_before = Pt((card.title_top - card.bar_top + 3) * at.scale * (index == len(above)))
        deck.write(line, text, SIZE * at.scale, bold=index == len(card.edge) or index >= len(above))
    return box


def _marks(deck: Deck, slide: Any, card: Card, at: _Place) -> None:
    inside = card.box_width - 2 * SIDE
    left, top = -inside / 2, card.bar_top + (SPREAD - BAR) / 2 * bool(card.spread)
    deck.shape(slide, at.bounds(left, top, inside, BAR), TRACK)
    for colour, share in card.bar:
        deck.shape(slide, at.bounds(left, top, share * inside, BAR), colour)
        left += share * inside
    if card.number:
        ground, ink = (INK, PAPER) if card.acted else (PAPER, INK)
        bounds = at.bounds(card.badge_left, card.title_top, card.badge_width, BADGE)
        badge = deck.shape(slide, bounds, ground, MSO_SHAPE.OVAL)
        deck.outline(badge, INK, 0.75)
        _label(deck, framed(badge), str(card.number), SIZE * at.scale, ink)


def _label(deck: Deck, frame: Any, text: str, size: float, ink: str) -> None:
    frame.word_wrap, frame.paragraphs[0].alignment = False, PP_ALIGN.CENTER
    deck.write(frame.paragraphs[0], text, size, ink=ink)
