"""Measuring and wrapping labels without fonts, since the viewer's fonts are not the server's."""

import re
import unicodedata

_NARROW, _BROAD = set("iljtfr.,:;'|!()[]· I-/"), set("mwMW%@≤≥")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# A word with the space or joiner after it; a Chinese character with its closing punctuation.
_PIECES = re.compile(r"[^\s\u2e80-\U0010ffff_/]+[_/]?\s*|.[、，。）]?\s*")


def printable(text: str) -> str:
    """Replace the characters that XML and DOT cannot hold."""
    return _UNPRINTABLE.sub(" ", text)


def text_width(text: str, size: float) -> float:
    """A slightly generous width in pixels for a sans-serif font."""
    return size * sum(map(_character_width, text))


def _character_width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0
    if character in _NARROW:
        return 0.33
    return 0.9 if character in _BROAD else 0.68 if character.isupper() else 0.57


def shortened(text: str, size: float, width: float) -> str:
    """Leave out the middle of a text that is too wide, since names often differ only at the end."""
    text = printable(text if len(text) <= 400 else text[:200] + text[-200:])
    kept, whole = len(text), text_width(text, size)
    while kept > 2 and whole > width:
        kept = min(kept - 1, int(kept * width / whole) + 1)
        text = text[: (kept + 1) // 2] + "…" + text[len(text) - kept // 2 :]
        whole = text_width(text, size)
    return text


def wrap_list(items: list[str], separator: str, size: float, width: float) -> list[str]:
    """Break a list into lines between its items, and within an item only if it is too long for a line."""
    lines: list[str] = []
    for index, item in enumerate(items):
        item += separator if index < len(items) - 1 else ""
        if lines and text_width((lines[-1] + item).rstrip(), size) <= width:
            lines[-1] += printable(item)
        else:
            *full, last = wrap(item, size, width, 3)
            lines += [*full, last + item[len(item.rstrip()) :]]
    return [line.rstrip() for line in lines]


def wrap(text: str, size: float, width: float, most_lines: int) -> tuple[str, ...]:
    """Break text into lines, ending with an ellipsis if it needs more than `most_lines`."""
    lines = [""]
    for piece in _PIECES.findall(printable(text[:400])):
        # An ordinary word or number may overhang rather than be broken.
        for part in piece if text_width(piece, size) > 1.6 * width else [piece]:
            if lines[-1] and text_width((lines[-1] + part).rstrip(), size) > width:
                lines.append("")
            lines[-1] += part
    if len(lines) > most_lines:
        lines[most_lines - 1 :] = [lines[most_lines - 1].rstrip() + "…"]
    return tuple(line.rstrip() for line in lines)
