"""Reading whole columns of numbers."""

from math import nan

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtviz.data.cells.numbers import read_number, sign_of
from dtviz.data.reading.grid import where

# Spellings that Arrow converts without a Python call for each cell.
_BARE_POINT = r"^-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?$"
_BARE_COMMA = r"^-?[0-9]+,[0-9]+$"
TWO_READINGS = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"


def read_numbers(cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Apply `read_number` to every cell."""
    point, comma = np.full(len(cells), nan), np.full(len(cells), nan)
    clear = pc.invert(pc.match_substring_regex(cells, TWO_READINGS))
    bare_point = pc.and_(clear, pc.match_substring_regex(cells, _BARE_POINT))
    point[where(bare_point)] = pc.cast(cells.filter(bare_point), pa.float64())
    whole = where(pc.and_not(bare_point, pc.match_substring(cells, ".")))
    comma[whole] = point[whole]
    bare_comma = pc.and_(clear, pc.match_substring_regex(cells, _BARE_COMMA))
    comma[where(bare_comma)] = pc.cast(pc.replace_substring(cells.filter(bare_comma), ",", "."), pa.float64())
    rest = where(pc.invert(pc.or_(bare_point, bare_comma)))
    if len(rest):
        point[rest], comma[rest] = np.array([read_number(cell) for cell in cells.take(rest).to_pylist()]).T
    return point, comma


def signs_in(cells: pa.Array) -> list[str]:
    """List the percent and currency signs among cells that hold numbers."""
    signed = cells.filter(pc.match_substring_regex(cells, r"[^-+0-9.,eE ()']"))
    rests = pc.unique(pc.replace_substring_regex(signed, r"\p{Nd}+", "1")).to_pylist()
    return sorted(set(filter(None, map(sign_of, rests))))
