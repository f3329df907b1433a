"""Bytes to text. Excel writes a CSV in the code page of its user's region, which is therefore the hint."""

import codecs
import locale
import re
from contextlib import suppress
from dataclasses import replace
from math import inf

from dtviz.data.reading.options import ENCODINGS, ReadOptions
from dtviz.data.reading.report import Ambiguity, Remark, Rereading, shortened
from dtviz.errors import DtvizError
from dtviz.i18n import system_locale

MOST_CHAOS = 0.6  # on charset-normalizer's scale

_REGIONS = {
    "cp950": "zh.(tw|hk|mo|hant)",
    "gb18030": "zh",
    "cp932": "ja",
    "cp949": "ko",
    "cp874": "th",
    "cp1250": "cs|hu|pl|ro|sk|sl|hr|bs|sq|sr.latn",
    "cp1251": "ru|uk|be|bg|mk|sr|kk|ky|mn",
    "cp1253": "el",
    "cp1254": "tr|az",
    "cp1255": "he",
    "cp1256": "ar|fa|ur",
    "cp1257": "et|lv|lt",
    "cp1258": "vi",
}
_OFFERED = ("utf_8", "gb18030", "cp950", "cp932", "cp949", "cp1251", "cp1252")
# As against signs and accents: 12°C, ££ and Ação are all valid GBK.
_IDEOGRAPH = re.compile(rb"([\x80-\xff])(?!\1)[\x80-\xff](?![A-Za-z])")
_MISREAD_UTF8 = re.compile("[ÂÃ][^\0-\x7f]")


def code_page_of(region: str | None) -> str:
    """Windows' own for a locale's name, such as `pl-PL` or `zh_TW.UTF-8`."""
    pages = (page for page, names in _REGIONS.items() if re.match(rf"(?i)({names})(?![a-z])", region or ""))
    return next(pages, "cp1252")


def _system_code_page() -> str:
    own = locale.getencoding().replace("cp936", "gb18030")
    return own if own in _REGIONS else code_page_of(system_locale())


def as_utf8(content: bytes, options: ReadOptions) -> tuple[bytes, str, list[Remark], list[Ambiguity]]:
    """Return the text as UTF-8, which both parsers take, its encoding, and what to tell or ask about that."""
    found = options.encoding or _detected(content, options.code_page or _system_code_page())
    questions = [] if found else [_question(content, options)]
    encoding = found or "cp1252"
    if encoding == "utf_8" and not options.encoding:  # the library has checked every byte
        return content.removeprefix(codecs.BOM_UTF8), encoding, [], []
    try:
        text = content.decode(encoding, "replace")
    except LookupError:
        raise DtvizError("bad_encoding", value=encoding) from None
    lost, name = text.count("�") - content.count("�".encode()), ENCODINGS.get(encoding, encoding)
    if found and lost and 2 * lost > len(text) - len(text.encode("ascii", "ignore")):
        raise DtvizError("wrong_encoding", encoding=name)
    notes = [Remark("unreadable_letters", {"count": lost, "encoding": name}, True)] if found and lost else []
    if found and not encoding.startswith("utf") and (cell := _telling_cell(content)):
        notes.append(Remark("example", {"cell": shortened(cell.decode(encoding, "replace"))}))
    return text.encode().removeprefix(codecs.BOM_UTF8), encoding, notes, questions


def _detected(content: bytes, code_page: str) -> str | None:
    from charset_normalizer import from_bytes

    has_ideographs = not content.isascii() and bool(_IDEOGRAPH.search(content))
    if has_ideographs:  # Big5 and Shift-JIS would outbid the letters of a Greek or Cyrillic code page
        pages = [code_page, "gb18030", *["cp950", "cp932"] * (code_page in ("cp1252", "gb18030"))]
    else:
        pages = [code_page.replace("gb18030", "cp1252")]
    # The library prefers valid UTF-8 to a lookalike only after it has ruled out ASCII.
    known = ["ascii", "utf_8", "utf_16", *pages]
    matches = sorted(
        from_bytes(content, cp_isolation=known, threshold=inf), key=lambda one: known.index(one.encoding)
    )
    # Other text is hardly ever valid UTF-8. The library's own `best` would settle a tie alphabetically.
    match = min(matches, key=lambda one: (one.encoding != "utf_8", one), default=None)
    if match is None:
        return None
    is_garbled = match.encoding == "cp1252" and (
        (has_ideographs and match.chaos > MOST_CHAOS) or _MISREAD_UTF8.search(str(match))
    )
    return None if is_garbled else match.encoding.replace("ascii", "utf_8")


def readings_of(content: bytes) -> dict[str, str]:
    """One cell, under each encoding that can read it."""
    cell, readings = _telling_cell(content), {}
    for encoding in ENCODINGS if cell else ():
        with suppress(UnicodeError):
            readings[encoding] = shortened(cell.decode(encoding))
    return readings


def _question(content: bytes, options: ReadOptions) -> Ambiguity:
    readings = {name: cell for name, cell in readings_of(content).items() if name in _OFFERED}
    choices = tuple(
        Rereading("encoding", replace(options, encoding=name), {"value": cell, "name": ENCODINGS[name]})
        for name, cell in readings.items()
    )
    listed = [f"{cell} ({name})" for name, cell in readings.items()]
    return Ambiguity("encoding", {"column": None, "readings": listed}, choices)


def _telling_cell(content: bytes) -> bytes:
    """The first that is not ASCII. No encoding here has a separator inside a character."""
    if not (first := re.search(rb"[\x80-\xff]", content)):
        return b""
    at = first.start()
    before, after = content[max(at - 20, 0) : at], content[at : at + 400]
    ends = rb'[,;\t\r\n"]'
    return re.split(ends, before)[-1] + re.split(ends, after)[0]
