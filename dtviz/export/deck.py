"""A PowerPoint file, and the plain things on its slides. Lengths are in points."""

import io
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.lang import MSO_LANGUAGE_ID
from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.util import Pt

from dtviz.draw.elements import INK, QUIET_INK
from dtviz.draw.greyscale import Greys
from dtviz.draw.text import printable, shortened, text_width
from dtviz.i18n import Translator

SLIDE_WIDTH, SLIDE_HEIGHT, LEFT, TITLE_TOP, TOP, NOTE_TOP = 960, 540, 30, 12, 66, 502
WIDTH, HEIGHT = 900.0, 430.0  # between the title and the note
TITLE_SIZE, LONG_TITLE_SIZE, NOTE_SIZE, LEADING = 26, 18, 11, 1.2
TITLE_ONLY = 5  # a layout of the template
LANGUAGES = {"en": MSO_LANGUAGE_ID.ENGLISH_UK, "zh": MSO_LANGUAGE_ID.SIMPLIFIED_CHINESE}


class Deck:
    def __init__(self, t: Translator, greys: Greys | None) -> None:
        self.t, self.greys, self.file = t, greys, Presentation()
        # The template is 4:3. Its layouts are widened too, for the slides that the user adds.
        stretch = Pt(SLIDE_WIDTH) / (self.file.slide_width or 1)
        for template in (*self.file.slide_layouts, self.file.slide_master):
            for shape in template.placeholders:
                place(shape, shape.left * stretch, shape.top, shape.width * stretch, shape.height)
        self.file.slide_width, self.file.slide_height = Pt(SLIDE_WIDTH), Pt(SLIDE_HEIGHT)

    def shade(self, colour: str) -> str:
        return self.greys.grey(colour) if self.greys else colour

    def fill(self, thing: Any, colour: str) -> None:
        thing.fill.solid()
        thing.fill.fore_color.rgb = self._rgb(colour)

    def outline(self, shape: Any, colour: str, width: float) -> None:
        shape.line.color.rgb, shape.line.width = self._rgb(colour), Pt(width)
        shape.element.find(".//{*}effectRef").set("idx", "0")  # the template would add a shadow

    def shape(
        self, slide: Any, bounds: Iterable[float], colour: str, kind: MSO_SHAPE = MSO_SHAPE.RECTANGLE
    ) -> Any:
        shape = slide.shapes.add_shape(kind, *lengths(*bounds))
        self.fill(shape, colour)
        self.outline(shape, colour, 0)
        return shape

    def write(self, paragraph: Any, text: str, size: float, *, bold: bool = False, ink: str = INK) -> None:
        run = paragraph.add_run()
        run.text = printable(text)
        font = run.font
        font.size, font.bold, font.language_id = Pt(size), bold, LANGUAGES[self.t.language]
        font.name, font.color.rgb = "Arial", self._rgb(ink)

    def text_box(self, slide: Any, *bounds: float) -> Any:
        return framed(slide.shapes.add_textbox(*lengths(*bounds)))

    def slide(self, title: str, note: str, *, title_height: float = TOP - TITLE_TOP - 6) -> Any:
        slide = self.file.slides.add_slide(self.file.slide_layouts[TITLE_ONLY])
        place(slide.shapes.title, *lengths(LEFT, TITLE_TOP, WIDTH, title_height))
        lines = title_height // (TITLE_SIZE * LEADING)
        size = TITLE_SIZE if text_width(title, TITLE_SIZE) * 1.12 < lines * WIDTH else LONG_TITLE_SIZE
        room = 0.85 * WIDTH * (title_height // (size * LEADING))
        self.write(framed(slide.shapes.title).paragraphs[0], shortened(title, size, room), size, bold=True)
        below = self.text_box(slide, LEFT, NOTE_TOP, WIDTH, SLIDE_HEIGHT - NOTE_TOP - 6)
        self.write(below.paragraphs[0], shortened(note, NOTE_SIZE, 1.9 * WIDTH), NOTE_SIZE, ink=QUIET_INK)
        return slide

    def saved(self, title: str) -> bytes:
        about, content = self.file.core_properties, io.BytesIO()
        about.title, about.author = printable(title)[:255], ""
        about.last_modified_by = about.comments = ""
        about.created = about.modified = datetime.now(UTC)
        self.file.save(content)
        return content.getvalue()

    def _rgb(self, colour: str) -> RGBColor:
        return RGBColor.from_string(self.shade(colour)[1:])


def framed(shape: Any) -> Any:
    frame = shape.text_frame
    frame.word_wrap, frame.auto_size, frame.vertical_anchor = True, MSO_AUTO_SIZE.NONE, MSO_ANCHOR.MIDDLE
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    frame.paragraphs[0].alignment = PP_ALIGN.LEFT
    return frame


def lengths(*points: float) -> list[Pt]:
    return [Pt(length) for length in points]


def place(shape: Any, *bounds: float) -> None:
    shape.left, shape.top, shape.width, shape.height = map(round, bounds)
