"""Cleaning whole columns of cells."""

import pyarrow as pa
import pyarrow.compute as pc

from dtviz.data.cells.text import INVISIBLE, PADDING, SPACES, TEXT_FORMULA, clean

_NEEDS_CLEANING = f'^\\s|\\s$|  |^="|[\\r{SPACES}{INVISIBLE}\\p{{M}}\u1100-\u11ff]'


def clean_all(cells: pa.Array) -> pa.Array:
    cells = pc.utf8_trim(cells, PADDING)
    untidy = pc.match_substring_regex(cells, _NEEDS_CLEANING)
    if not untidy.true_count:
        return cells
    cleaned = pa.array([clean(cell) for cell in cells.filter(untidy).to_pylist()], cells.type)
    return pc.replace_with_mask(cells, untidy, cleaned)


def as_written(cells: pa.Array) -> pa.Array:
    """Take off only what wraps a value. An empty cell becomes null."""
    cells = pc.replace_substring_regex(pc.utf8_trim(cells, PADDING), f"^{TEXT_FORMULA.pattern}$", r"\1")
    return pc.if_else(pc.equal(cells, ""), None, cells)
