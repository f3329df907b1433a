"""PNG and PDF, converted from the SVG so that all three are the same picture."""

import math
import unicodedata
from functools import lru_cache
from html import escape
from xml.etree import ElementTree

import vl_convert

from dtviz.draw.elements import FONTS
from dtviz.errors import DtvizError

SHARPNESS, PRINT_RESOLUTION, POINTS_PER_INCH = 2.0, 300, 72
MOST_PIXELS, LONGEST_SIDE = 60_000_000, 32_000  # what picture viewers still open
LONGEST_PAGE = 14_400  # points; PDF readers cut off the rest
# The converter draws a whole line in one font, and would otherwise pick any that has the characters.
CHINESE_FONTS = "'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', 'WenQuanYi Micro Hei'"
IN_NO_FONT = "\U0010fffd"


def svg_as_png(svg: str, *, inches: float | None = None) -> bytes:
    """Given `inches`, the file states the resolution at which it prints that wide."""
    svg, width, height = _prepared(svg)
    wanted = max(SHARPNESS, (inches or 0) * PRINT_RESOLUTION / width)
    scale = min(wanted, math.sqrt(MOST_PIXELS / (width * height)), LONGEST_SIDE / max(width, height))
    ppi = scale * width / inches if inches else POINTS_PER_INCH
    return vl_convert.svg_to_png(svg, scale=scale * POINTS_PER_INCH / ppi, ppi=ppi)


def svg_as_pdf(svg: str) -> bytes:
    svg, width, height = _prepared(svg)
    if (scale := LONGEST_PAGE / max(width, height)) < 1:
        size = f'width="{width * scale:.0f}" height="{height * scale:.0f}"'
        svg = svg.replace(f'width="{width:.0f}" height="{height:.0f}"', size, 1)
    try:
        return vl_convert.svg_to_pdf(svg)
    except (RuntimeError, ValueError):  # a font of coloured pictures has no outlines to embed
        unfit = [character for character in sorted(_characters(svg)) if not _can_embed(character)]
        raise DtvizError("picture.no_pdf_font", characters=" ".join(unfit[:8]) or "…") from None


def check_fonts(svg: str) -> None:
    """Refuse a picture that this machine would draw with boxes."""
    missing = sorted(character for character in _characters(svg) if not _can_draw(character))
    if missing:
        raise DtvizError("picture.no_font", characters=" ".join(missing[:8]))


def _prepared(svg: str) -> tuple[str, float, float]:
    check_fonts(svg)
    root = ElementTree.fromstring(svg)
    if any("\u4e00" <= character <= "\u9fff" for character in _characters(svg)):
        svg = svg.replace(' font-family="', f' font-family="{CHINESE_FONTS}, ', 1)
    return svg, float(root.attrib["width"]), float(root.attrib["height"])


def _characters(svg: str) -> set[str]:
    texts = ElementTree.fromstring(svg).iterfind(".//{*}text")
    drawn = set("".join(text.text or "" for text in texts))
    return {c for c in drawn if not c.isascii() and unicodedata.category(c) not in ("Cf", "Zs", "Mn")}


@lru_cache(maxsize=20_000)
def _can_draw(character: str) -> bool:
    return _drawn(character) != _drawn(IN_NO_FONT)


def _can_embed(character: str) -> bool:
    try:
        return bool(vl_convert.svg_to_pdf(_specimen(character)))
    except (RuntimeError, ValueError):
        return False


@lru_cache(maxsize=2)
def _drawn(character: str) -> bytes:
    return vl_convert.svg_to_png(_specimen(character))


def _specimen(character: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24" font-family="{FONTS}">'
        f'<text y="18" font-size="16">{escape(character)}</text></svg>'
    )
