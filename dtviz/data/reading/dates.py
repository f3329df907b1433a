"""Reading whole columns of dates."""

import re
from math import nan

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dtviz.data.cells.dates import MONTH_AND_YEAR, minutes_east, read_date, zone_in
from dtviz.data.reading.grid import where

LAST_SECOND = 253_402_300_799e6  # as a float, any fraction after it can round up to the year 10000
_ISO = r"^[12][0-9]{3}-[0-9]{2}-[0-9]{2}([ T][0-9]{2}:[0-9]{2}(:[0-9]{2}(\.[0-9]{1,6})?)?)?$"
_ZONED = r"(?i)[0-9][:.][0-9]{2}.*(?:[zc]|[a-z]t|[-+][0-9:]+)(?: [0-9]{4})?$|t[0-9]{6}."


def read_dates(cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Apply `read_date` to every cell."""
    day_first = np.full(len(cells), nan)
    iso = pc.match_substring_regex(cells, _ISO)
    try:
        day_first[where(iso)] = pc.cast(pc.cast(cells.filter(iso), pa.timestamp("us")), pa.int64())
        rest = where(pc.invert(iso))
    except pa.ArrowInvalid:  # one impossible date, such as 30 February, fails the whole cast
        rest = np.arange(len(cells))
    month_first = day_first.copy()
    if len(rest):
        day_first[rest], month_first[rest] = np.array([read_date(c) for c in cells.take(rest).to_pylist()]).T
    return day_first, month_first


def zones_in(cells: pa.Array) -> pd.Series:
    """As they are written, by the positions of the cells that have one."""
    positions = where(pc.match_substring_regex(cells, _ZONED))
    zones = pd.Series(map(zone_in, cells.take(positions).to_pylist()), positions, object)
    return zones[zones != ""]


def home_of(zones: pd.Series) -> tuple[int, ...]:
    """The commonest zone, and the one an hour away from it if there are no others."""
    found = [own for own in dict.fromkeys(map(minutes_east, zones.value_counts().index)) if own is not None]
    return tuple(found if len(found) == 2 and abs(found[0] - found[1]) == 60 else found[:1])


def is_season(cell: str) -> bool:
    """Tell whether a cell such as 2011-12 could name two years in a row."""
    found = re.fullmatch(r"([0-9]{4})[-/]([0-9]{2})", cell)
    return found is not None and (int(found[1]) + 1) % 100 == int(found[2])


def may_lack_years(cells: pa.Array) -> bool:
    """Tell whether cells such as Jan-24 could be days. A series of months has more months than years."""
    if pc.match_substring_regex(cells, f"(?i)^{MONTH_AND_YEAR}$").false_count:
        return False
    months, numbers = zip(*(cell.lower().split("-") for cell in cells.to_pylist()), strict=True)
    return len(set(months)) <= len(set(numbers)) and max(map(int, numbers)) <= 31


def written(moment: float) -> str:
    return str(np.datetime64(int(moment), "us").astype("datetime64[D]"))
