"""A PowerPoint file: the tree as shapes joined by connectors, then the segments as a table."""

import io
import math
from datetime import UTC, datetime
from typing import Any

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.lang import MSO_LANGUAGE_ID
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.util import Pt

from dtviz.draw.colours import class_colour, mean_colour, rate_colour, tint
from dtviz.draw.flow import QUIET_INK
from dtviz.draw.greyscale import Greys
from dtviz.draw.scene import Focus
from dtviz.draw.svg import EDGE, INK, PAPER
from dtviz.draw.text import printable, shortened, text_width
from dtviz.evaluate.finding import finding
from dtviz.evaluate.policy import policy
from dtviz.evaluate.segments import segments
from dtviz.explain import summary, words
from dtviz.explain.finding import headline_text, measured_on
from dtviz.explain.segments import gains_table
from dtviz.export import slide_layout as layout
from dtviz.export.slide_layout import HEIGHT, WIDTH, Box, Part, SlideTree, line_count
from dtviz.i18n import Translator
from dtviz.project import Project

# In points, on a slide of 16:9.
SLIDE_WIDTH, SLIDE_HEIGHT, LEFT, TITLE_TOP, TOP, NOTE_TOP = 960, 540, 30, 12, 66, 502
TITLE_SIZE, LONG_TITLE_SIZE, NOTE_SIZE, TABLE_SIZE = 26, 18, 11, 12
CELL_ACROSS, CELL_DOWN, LEAST_FIRST_COLUMN, MOST_CELL_LINES = 6, 3, 300, 12
MOST_SEGMENTS = 40
STRIPE = "#f1f4f7"
TITLE_ONLY, LEFT_SIDE, RIGHT_SIDE = 5, 1, 3  # a layout of the template; where a connector holds on to a box
LANGUAGES = {"en": MSO_LANGUAGE_ID.ENGLISH_UK, "zh": MSO_LANGUAGE_ID.SIMPLIFIED_CHINESE}


def slides_bytes(project: Project, t: Translator, *, depth: int | None = None, grey: bool = False) -> bytes:
    tree = SlideTree(project.tree, Focus.of(project), t, depth)
    deck = _Deck(t, Greys(project.tree, tree.outcome) if grey else None)
    _tree_slides(deck, tree, project)
    _segment_slides(deck, project)
    return deck.saved(t("draw.title", target=project.target))


class _Deck:
    def __init__(self, t: Translator, greys: Greys | None) -> None:
        self.t, self.greys, self.file = t, greys, Presentation()
        # The template is 4:3. Its layouts are widened too, for the slides that the user adds.
        stretch = Pt(SLIDE_WIDTH) / (self.file.slide_width or 1)
        for template in (*self.file.slide_layouts, self.file.slide_master):
            for shape in template.placeholders:
                _place(shape, shape.left * stretch, shape.top, shape.width * stretch, shape.height)
        self.file.slide_width, self.file.slide_height = Pt(SLIDE_WIDTH), Pt(SLIDE_HEIGHT)

    def shade(self, colour: str) -> str:
        return self.greys.grey(colour) if self.greys else colour

    def colour(self, colour: str) -> RGBColor:
        return RGBColor.from_string(self.shade(colour)[1:])

    def fill(self, thing: Any, colour: str) -> None:
        thing.fill.solid()
        thing.fill.fore_color.rgb = self.colour(colour)

    def write(self, paragraph: Any, text: str, size: float, *, bold: bool = False, ink: str = INK) -> None:
        run = paragraph.add_run()
        run.text = printable(text)
        font = run.font
        font.size, font.bold, font.language_id = Pt(size), bold, LANGUAGES[self.t.language]
        font.name, font.color.rgb = "Arial", self.colour(ink)

    def slide(self, title: str, note: str) -> Any:
        slide = self.file.slides.add_slide(self.file.slide_layouts[TITLE_ONLY])
        _place(slide.shapes.title, *_lengths(LEFT, TITLE_TOP, WIDTH, TOP - TITLE_TOP - 6))
        below = slide.shapes.add_textbox(*_lengths(LEFT, NOTE_TOP, WIDTH, SLIDE_HEIGHT - NOTE_TOP - 6))
        size = TITLE_SIZE if text_width(title, TITLE_SIZE) * 1.06 < WIDTH else LONG_TITLE_SIZE
        heading, footing = (
            _framed(shape.text_frame, 0, 0).paragraphs[0] for shape in (slide.shapes.title, below)
        )
        self.write(heading, shortened(title, size, 1.7 * WIDTH), size, bold=True)
        self.write(footing, shortened(note, NOTE_SIZE, 1.9 * WIDTH), NOTE_SIZE, ink=QUIET_INK)
        return slide

    def saved(self, title: str) -> bytes:
        about, content = self.file.core_properties, io.BytesIO()
        about.title, about.author = printable(title)[:255], ""
        about.last_modified_by = about.comments = ""
        about.created = about.modified = datetime.now(UTC)
        self.file.save(content)
        return content.getvalue()


def _tree_slides(deck: _Deck, tree: SlideTree, project: Project) -> None:
    t, parts = deck.t, tree.parts()
    numbers = {part.boxes[0].node: number for number, part in reversed(list(enumerate(parts, 1)))}
    drawn, total = len({box.node for part in parts for box in part.boxes}), int((tree.tree.rows > 0).sum())
    cut = [t("slides.cut_short", drawn=drawn, total=total)] * (drawn < total)
    for part in parts:
        top, title = part.boxes[0].node, t("draw.title", target=project.target)
        if top:
            note = t("slides.way", conditions=words.way_to(tree.tree, top, t, layout.MOST_CATEGORIES))
        else:
            note = t("compare.between_sentences").join([summary.size_sentence(tree.tree, t), *cut])
        slide = deck.slide(title if part is parts[0] else t("slides.continued", title=title), note)
        _draw(deck, slide, tree, part, numbers)


def _draw(deck: _Deck, slide: Any, tree: SlideTree, part: Part, numbers: dict[int, int]) -> None:
    """`numbers` gives the slide on which a node's branches go on."""
    across = LEFT + (WIDTH - max(box.left + box.width for box in part.boxes)) / 2
    down = TOP + (HEIGHT - max(box.top + box.height for box in part.boxes)) / 2
    shapes, rows = {}, tree.tree.sizes
    for box in part.boxes:
        kind = MSO_SHAPE.ROUNDED_RECTANGLE if tree.tree.is_leaf[box.node] else MSO_SHAPE.RECTANGLE
        shape = slide.shapes.add_shape(
            kind, *_lengths(across + box.left, down + box.top, box.width, box.height)
        )
        _paint(deck, shape, tree, box.node)
        _label(deck, shape, tree, box, part.type_size, numbers.get(box.node))
        shapes[box.node] = shape
    for box in part.boxes[1:]:
        line = slide.shapes.add_connector(MSO_CONNECTOR.ELBOW, 0, 0, 0, 0)
        line.begin_connect(shapes[tree.tree.parent(box.node)], RIGHT_SIDE)
        line.end_connect(shapes[box.node], LEFT_SIDE)
        _outline(deck, line, EDGE, 0.75 + 3.5 * float(rows[box.node] / rows[0]))


def _paint(deck: _Deck, shape: Any, drawn: SlideTree, node: int) -> None:
    tree, outcome = drawn.tree, drawn.outcome
    if not tree.is_leaf[node]:
        deck.fill(shape, PAPER)
        _outline(deck, shape, EDGE, 1.0)
        return
    if tree.schema.regression:
        colour = mean_colour(tree, tree.answers[node, 0])
    elif drawn.focus.rates and outcome is not None:
        colour = rate_colour(tree, outcome, tree.class_shares(node)[outcome])
    else:
        colour = class_colour(int(tree.labels[node]))
    deck.fill(shape, tint(deck.shade(colour), 0.35))
    _outline(deck, shape, colour, 1.25)


def _label(deck: _Deck, shape: Any, tree: SlideTree, box: Box, size: int, goes_on: int | None) -> None:
    frame = _framed(shape.text_frame, layout.INSET_ACROSS, layout.INSET_DOWN)
    frame.auto_size = MSO_AUTO_SIZE.TEXT_TO_FIT_SHAPE  # where a wider font stands in for Arial
    (condition, figures), line = tree.texts(box.node), frame.paragraphs[0]
    shape.name = condition
    for number, piece in enumerate(box.condition):
        if number:
            line.add_line_break()
        deck.write(line, piece, size, bold=True)
    if not box.is_end:
        line = frame.add_paragraph()
        line.alignment = PP_ALIGN.LEFT
    deck.write(line, layout.SPACER * box.is_end + figures, size)
    if box.is_end and not tree.tree.is_leaf[box.node]:
        deck.write(line, layout.SPACER + tree.fold_text(box.node, goes_on), size, ink=QUIET_INK)


def _segment_slides(deck: _Deck, project: Project) -> None:
    t, found = deck.t, segments(project)
    table = gains_table(policy(project), t, MOST_SEGMENTS)
    notes = [measured_on(finding(project), t), *[t("segments.mark_help")] * found.has_doubts]
    if len(table.rows) < len(found):
        notes.append(t("segments.top_listed", count=len(table.rows), total=len(found)))
    widths = _column_widths(table.headings, table.rows)
    pages: list[list[list[str]]] = []
    rows = [[shortened(who, TABLE_SIZE, MOST_CELL_LINES * widths[0]), *rest] for who, *rest in table.rows]
    heights, head = [_row_height(row, widths) for row in rows], _row_height(table.headings, widths)
    evenly = head + sum(heights) / math.ceil(sum(heights) / (HEIGHT - head)) + max(heights)
    for row in rows:
        if not pages or sum(_row_height(one, widths) for one in (*pages[-1], row)) > min(evenly, HEIGHT):
            pages.append([table.headings])
        pages[-1].append(row)
    for page in pages:
        title = (
            headline_text(finding(project), t)
            if page is pages[0]
            else t("slides.continued", title=t("slides.segments"))
        )
        _table(deck, deck.slide(title, t("compare.between_sentences").join(notes)), page, widths)


def _column_widths(headings: list[str], rows: list[list[str]]) -> list[float]:
    """Figures keep to one line, their headings may take two, and the conditions get the rest."""
    widths = []
    for heading, *cells in list(zip(headings, *rows, strict=True))[1:]:
        longest = max(text_width(text, TABLE_SIZE) for text in cells) * 1.1 + TABLE_SIZE / 2
        whole = text_width(heading, TABLE_SIZE) * 1.1
        widths.append(max(longest, min(whole, max(whole / 2, 4.2 * TABLE_SIZE))) + 2 * CELL_ACROSS)
    squeeze = min((WIDTH - LEAST_FIRST_COLUMN) / sum(widths), 1.0)
    return [WIDTH - squeeze * sum(widths), *(squeeze * width for width in widths)]


def _row_height(row: list[str], widths: list[float]) -> float:
    cells = zip(row, widths, strict=True)
    lines = max(line_count(text, TABLE_SIZE, width - 2 * CELL_ACROSS + 0.5) for text, width in cells)
    return lines * TABLE_SIZE * layout.LEADING + 2 * CELL_DOWN + 1


def _table(deck: _Deck, slide: Any, rows: list[list[str]], widths: list[float]) -> None:
    table = slide.shapes.add_table(len(rows), len(widths), *_lengths(LEFT, TOP, WIDTH, HEIGHT)).table
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Pt(width)
    for number, (row, texts) in enumerate(zip(table.rows, rows, strict=True)):
        row.height = Pt(_row_height(texts, widths))
        for place, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            cell.margin_left = cell.margin_right = Pt(CELL_ACROSS)
            cell.margin_top = cell.margin_bottom = Pt(CELL_DOWN)
            cell.vertical_anchor, line = MSO_ANCHOR.MIDDLE, cell.text_frame.paragraphs[0]
            line.alignment = PP_ALIGN.RIGHT if place else PP_ALIGN.LEFT
            deck.fill(cell, INK if number == 0 else PAPER if number % 2 else STRIPE)
            deck.write(line, text, TABLE_SIZE, bold=number == 0, ink=PAPER if number == 0 else INK)


def _framed(frame: Any, across: float, down: float) -> Any:
    frame.word_wrap, frame.auto_size, frame.vertical_anchor = True, MSO_AUTO_SIZE.NONE, MSO_ANCHOR.MIDDLE
    frame.margin_left = frame.margin_right = Pt(across)
    frame.margin_top = frame.margin_bottom = Pt(down)
    frame.paragraphs[0].alignment = PP_ALIGN.LEFT
    return frame


def _outline(deck: _Deck, shape: Any, colour: str, width: float) -> None:
    shape.line.color.rgb, shape.line.width = deck.colour(colour), Pt(width)
    shape.element.find(".//{*}effectRef").set("idx", "0")  # the template would add a shadow


def _lengths(*points: float) -> list[Pt]:
    return [Pt(length) for length in points]


def _place(shape: Any, *bounds: float) -> None:
    shape.left, shape.top, shape.width, shape.height = map(round, bounds)
