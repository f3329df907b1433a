"""Removing from a cell what its author cannot see, and telling which cells mean "no value"."""

import re
import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

_SPACES = "\u00a0\u2000-\u200a\u202f\u205f\u3000"
_INVISIBLE = "\x00-\x08\x0b\x0c\x0e-\x1f\x7f\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff"
PADDING = " \t\r\n\x00\x1a\u00a0\u2002\u2003\u2009\u200b\u202f\u3000\ufeff"

_SPACE_RUN = re.compile(f"[ {_SPACES}]+")
_HIDDEN = re.compile(f"\x1b\\[[0-9;]*m|[{_INVISIBLE}]")  # the first part is a terminal's colour code
_TEXT_FORMULA = re.compile(r'="([^"]*)"')  # how exports stop Excel from turning 007 into 7
_NEEDS_CLEANING = f'^\\s|\\s$|  |^="|[\\r{_SPACES}{_INVISIBLE}\\p{{M}}\u1100-\u11ff]'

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
    if formula := _TEXT_FORMULA.fullmatch(cell):
        cell = formula[1].strip()
    return unicodedata.normalize("NFC", cell)


def tidy_name(name: str) -> str:
    return " ".join(clean(name).split())


def clean_all(cells: pa.Array) -> pa.Array:
    cells = pc.utf8_trim(cells, PADDING)
    untidy = pc.match_substring_regex(cells, _NEEDS_CLEANING)
    if not untidy.true_count:
        return cells
    cleaned = pa.array([clean(cell) for cell in cells.filter(untidy).to_pylist()], cells.type)
    return pc.replace_with_mask(cells, untidy, cleaned)


def as_written(cells: pa.Array) -> pa.Array:
    """Take off only what wraps a value. An empty cell becomes null."""
    cells = pc.replace_substring_regex(pc.utf8_trim(cells, PADDING), f"^{_TEXT_FORMULA.pattern}$", r"\1")
    return pc.if_else(pc.equal(cells, ""), None, cells)


def half_width(cell: str) -> str:
    """Respell the digits and signs that Chinese keyboards and word processors produce."""
    return cell if cell.isascii() else cell.translate(_HALF_WIDTH)
