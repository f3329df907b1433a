"""Measuring and wrapping labels without fonts, since the viewer's fonts are not the server's."""

import re
import unicodedata
from functools import lru_cache

LONGEST = 400  # characters of one label
LONGEST_WORD = 14  # in type sizes; only a longer one is broken
_NARROW, _BROAD = set("iljtfr.,:;'|!()[]· I-/"), set("mwMW%@≤≥")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# A word with the space or joiner after it; a Chinese character with its closing punctuation.
_PIECES = re.compile(r"[^\s\u2e80-\U0010ffff_/]+[_/]?\s*|.[、，。）]?\s*")


def printable(text: str) -> str:
    """Replace the characters that XML and DOT cannot hold."""
    return _UNPRINTABLE.sub(" ", text)


def clipped(text: str) -> str:
    """No picture shows more than a text's two ends, so the rest is never measured."""
    return printable(text if len(text) <= LONGEST else f"{text[: LONGEST // 2]}…{text[1 - LONGEST // 2 :]}")


def text_width(text: str, size: float) -> float:
    """A slightly generous width in pixels for a sans-serif font."""
    return size * sum(map(_character_width, text))


@lru_cache(maxsize=8192)
def _character_width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0
    if character in _NARROW:
        return 0.33
    return 0.9 if character in _BROAD else 0.68 if character.isupper() else 0.57


def shortened(text: str, size: float, width: float) -> str:
    """Leave out the middle of a text that is too wide, since names often differ only at the end."""
    text = clipped(text)
    kept, whole = len(text), text_width(text, size)
    while kept > 2 and whole > width:
        kept = min(kept - 1, int(kept * width / whole) + 1)
        text = text[: (kept + 1) // 2] + "…" + text[len(text) - kept // 2 :]
        whole = text_width(text, size)
    return text


def wrap_list(
    items: list[str], separator: str, size: float, width: float, most_lines: int
) -> tuple[list[str], int]:
    """Break a list into lines between its items, and within an item only if it is too long for a line.

    Return the lines, and how many items they had room for.
    """
    lines: list[str] = []
    count = 0
    for item in map(clipped, items):
        if lines and text_width(joined := lines[-1] + separator + item, size) <= width:
            lines[-1] = joined
        else:
            own = wrap(item, size, width, min(most_lines, 3))
            if len(lines) + len(own) > most_lines:
                break
            lines[-1:] = [*(line + separator.rstrip() for line in lines[-1:]), *own]
        count += 1
    return lines, count


def wrap(text: str, size: float, width: float, most_lines: int) -> tuple[str, ...]:
    """Break text into lines. If it needs more than `most_lines`, its middle is left out."""
    lines, text = [""], clipped(text)
    if text_width(text, size) < width - 1e-6:
        return (text.rstrip(),)
    # An ordinary word or number may overhang rather than be broken.
    parts = [
        part
        for piece in _PIECES.findall(text)
        for part in (piece if text_width(piece, size) > max(1.6 * width, LONGEST_WORD * size) else [piece])
    ]
    used = 0.0
    for part in parts:
        if lines[-1] and used + text_width(part.rstrip(), size) > width:
            if len(lines) > most_lines:
                break
            lines.append("")
            used = 0.0
        lines[-1] += part
        used += text_width(part, size)
    if len(lines) > most_lines == 1:
        return (shortened(text, size, width),)
    if len(lines) > most_lines:
        end = parts.pop()
        while parts and text_width("…" + parts[-1] + end, size) <= width:
            end = parts.pop() + end
        lines[most_lines - 1 :] = ["…" + end]
    return tuple(line.rstrip() for line in lines)
