"""Slides to send: the finding and the decision, then the tree, then the segments as a table."""

import math
from typing import Any

from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from dtviz.draw.elements import INK, PAPER
from dtviz.draw.greyscale import Greys
from dtviz.draw.scene import Cards, Focus
from dtviz.draw.text import text_width, wrap
from dtviz.evaluate.finding import finding
from dtviz.evaluate.policy import policy
from dtviz.explain.decision import decision_sentences
from dtviz.explain.finding import headline_text, measured_on
from dtviz.explain.segments import gains_table
from dtviz.export.deck import HEIGHT, LEADING, LEFT, TITLE_TOP, TOP, WIDTH, Deck, lengths
from dtviz.export.slide_tree import tree_slides
from dtviz.i18n import Translator
from dtviz.project import Project

HEADLINE_HEIGHT, SENTENCE_SIZE, TABLE_SIZE = 96, 16, 12
CELL_ACROSS, CELL_DOWN, LEAST_FIRST_COLUMN, MOST_CELL_LINES = 6, 3, 300, 8
BOLD = 1.1
MOST_SEGMENTS = 40
STRIPE = "#f1f4f7"

Line = list[tuple[str, ...]]  # of a table: each cell's lines of text


def slides_bytes(project: Project, t: Translator, *, depth: int | None = None, grey: bool = False) -> bytes:
    cards = Cards(project.tree, t, Focus.of(project))
    deck = Deck(t, Greys(project.tree, cards.outcome) if grey else None)
    _first_slide(deck, project)
    tree_slides(deck, cards, depth)
    _segment_slides(deck, project)
    return deck.saved(t("draw.title", target=project.target))


def _first_slide(deck: Deck, project: Project) -> None:
    """Whom to act on, how many they are, and what to expect."""
    t, plan, found = deck.t, policy(project), finding(project)
    slide = deck.slide(headline_text(found, t), measured_on(found, t), title_height=HEADLINE_HEIGHT)
    sentences, top = decision_sentences(project, t), float(TITLE_TOP + HEADLINE_HEIGHT)
    height = sum(len(wrap(one, SENTENCE_SIZE, WIDTH, 4)) + 0.4 for one in sentences) * SENTENCE_SIZE * LEADING
    if sentences:
        frame = deck.text_box(slide, LEFT, top, WIDTH, height)
        for index, sentence in enumerate(sentences):
            line = frame.add_paragraph() if index else frame.paragraphs[0]
            line.space_after = Pt(0.4 * SENTENCE_SIZE)
            deck.write(line, sentence, SENTENCE_SIZE, bold=not index)
    if len(plan.segments) < 2 or not found.chosen:
        return
    table = gains_table(plan, t, MOST_SEGMENTS, found.chosen)
    wanted = [t(f"segments.column.{name}") for name in ("who", plan.measure, "unseen")]
    places = [place for place, heading in enumerate(table.headings) if heading in wanted]
    widths, (head, *lines) = _set_out([[row[at] for at in places] for row in (table.headings, *table.rows)])
    top += height + 6
    room = TOP + HEIGHT - top - _height(head) - _height([("",)])
    fitting = [line for count, line in enumerate(lines, 1) if sum(map(_height, lines[:count])) <= room]
    rest = len(found.chosen) - len(fitting)
    more: Line = [(t("slides.more", count=rest),), *[("",)] * len(places[1:])]
    _table(deck, slide, [head, *fitting, *[more] * bool(rest)], widths, top)


def _segment_slides(deck: Deck, project: Project) -> None:
    t, plan = deck.t, policy(project)
    table, found = gains_table(plan, t, MOST_SEGMENTS), plan.segments
    notes = [measured_on(finding(project), t), *[t("segments.mark_help")] * found.has_doubts]
    if len(table.rows) < len(found):
        notes.append(t("segments.top_listed", count=len(table.rows), total=len(found)))
    widths, (head, *lines) = _set_out([table.headings, *table.rows])
    pages: list[list[Line]] = []
    heights = [_height(line) for line in lines]
    evenly = _height(head) + sum(heights) / math.ceil(sum(heights) / (HEIGHT - _height(head))) + max(heights)
    for line in lines:
        if not pages or sum(map(_height, (*pages[-1], line))) > min(evenly, HEIGHT):
            pages.append([head])
        pages[-1].append(line)
    for page in pages:
        title = (
            t("slides.segments") if page is pages[0] else t("slides.continued", title=t("slides.segments"))
        )
        _table(deck, deck.slide(title, t("compare.between_sentences").join(notes)), page, widths, TOP)


def _set_out(rows: list[list[str]]) -> tuple[list[float], list[Line]]:
    """Each column is as wide as its longest word at least, and the conditions get the rest."""

    def width(texts: tuple[str, ...], most: float) -> float:
        lines = (line for text in texts for line in wrap(text, TABLE_SIZE, most, MOST_CELL_LINES))
        return BOLD * max(text_width(line, TABLE_SIZE) for line in lines)

    columns = list(zip(*rows, strict=True))[1:]
    most = (WIDTH - LEAST_FIRST_COLUMN) / len(columns)
    inner = [max(width(column[:1], 5 * TABLE_SIZE), width(column[1:], 1.6 * most)) for column in columns]
    inner.insert(0, WIDTH - sum(inner) - 2 * CELL_ACROSS * len(rows[0]))
    lines = [
        [
            wrap(text, TABLE_SIZE, room / BOLD + 1, MOST_CELL_LINES)
            for text, room in zip(row, inner, strict=True)
        ]
        for row in rows
    ]
    return [room + 2 * CELL_ACROSS for room in inner], lines


def _height(line: Line) -> float:
    return max(map(len, line)) * TABLE_SIZE * LEADING + 2 * CELL_DOWN + 1


def _table(deck: Deck, slide: Any, lines: list[Line], widths: list[float], top: float) -> None:
    table = slide.shapes.add_table(len(lines), len(widths), *lengths(LEFT, top, WIDTH, HEIGHT)).table
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Pt(width)
    for number, (row, line) in enumerate(zip(table.rows, lines, strict=True)):
        row.height = Pt(_height(line))
        for place, (cell, texts) in enumerate(zip(row.cells, line, strict=True)):
            cell.margin_left = cell.margin_right = Pt(CELL_ACROSS)
            cell.margin_top = cell.margin_bottom = Pt(CELL_DOWN)
            cell.vertical_anchor, paragraph = MSO_ANCHOR.MIDDLE, cell.text_frame.paragraphs[0]
            paragraph.alignment, paragraph.font.size = (
                PP_ALIGN.RIGHT if place else PP_ALIGN.LEFT,
                Pt(TABLE_SIZE),
            )
            deck.fill(cell, INK if number == 0 else PAPER if number % 2 else STRIPE)
            for index, text in enumerate(texts):
                if index:
                    paragraph.add_line_break()
                deck.write(
                    paragraph, text or " ", TABLE_SIZE, bold=number == 0, ink=PAPER if number == 0 else INK
                )
