"""Removing from a cell what its author cannot see, and telling which cells are blank, or the same."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

SPACES = "\u00a0\u2000-\u200a\u202f\u205f\u3000"
INVISIBLE = "\x00-\x08\x0b\x0c\x0e-\x1f\x7f\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff"
PADDING = " \t\r\n\x00\x1a\u00a0\u2002\u2003\u2009\u200b\u202f\u3000\ufeff"

_SPACE_RUN = re.compile(f"[ {SPACES}]+")
_HIDDEN = re.compile(f"\x1b\\[[0-9;]*m|[{INVISIBLE}]")  # the first part is a terminal's colour code
TEXT_FORMULA = re.compile(r'="([^"]*)"')  # how exports stop Excel from turning 007 into 7


_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_HALF_WIDTH = _FULL_WIDTH | str.maketrans("−–—‒￥￡’。", "----¥£'.")

_ERRORS = [
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"),
    *("#NV", "#WERT!", "#BEZUG!", "#ZAHL!", "#VALEUR!", "#N/D", "#¡DIV/0!", "#¡VALOR!", "Err:502"),
]
MISSING_TEXT = ["", "?", "？", *_ERRORS]
_ONLY_AMONG_VALUES = ["na", "n/a", "n.a.", "nan", "nat", "<na>", "null", "none", "\\n", "-", "--", "---", "."]
MISSING_VALUE = [*_ONLY_AMONG_VALUES, "–", "—", "——", "－", "−", "/", *(m.lower() for m in MISSING_TEXT)]


def clean(cell: str) -> str:
    cell = _SPACE_RUN.sub(" ", _HIDDEN.sub("", cell)).strip().replace("\r\n", "\n").replace("\r", "\n")
    if formula := TEXT_FORMULA.fullmatch(cell):
        cell = formula[1].strip()
    return unicodedata.normalize("NFC", cell)


def tidy_name(name: str) -> str:
    return " ".join(clean(name).split())


def unquoted(cell: str) -> str:
    """Most programs leave the quotation marks on a cell that follows a comma and a space."""
    return cell.strip()[1:-1].replace('""', '"') if re.fullmatch(r' +".*" *', cell) else cell


def half_width(cell: str) -> str:
    """Respell the digits and signs that Chinese keyboards and word processors produce."""
    return cell if cell.isascii() else cell.translate(_HALF_WIDTH)


def folded(text: str) -> str:
    """Take away the differences of case, of width and of a final full stop."""
    return re.sub(r"(?<=[^.。 ]) ?[.。]$", "", unicodedata.normalize("NFKD", text).lower())


def key_of(text: str) -> str:
    """What texts have in common that differ just in their typing: Gold and gold, or 007, 7 and 7.0."""
    key = folded(tidy_name(text))
    numeral = re.fullmatch(r"(-?)0*([0-9]+)(?:\.0+|(\.[0-9]*[1-9])0*)?", key) if len(key) < 40 else None
    return "".join(numeral.groups("")) if numeral else key


def by_key(texts: Iterable[str]) -> dict[str, str]:
    """The texts that are alone with their key."""
    keys = {text: key_of(text) for text in texts}
    rivals = Counter(keys.values())
    found = {key: text for text, key in keys.items() if rivals[key] == 1}
    if not any(map(str.isdigit, rivals)):  # databases write these as 1 and 0
        found |= {digit: found[word] for digit, word in (("1", "true"), ("0", "false")) if word in found}
    return found
