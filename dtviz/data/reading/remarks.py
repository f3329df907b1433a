"""What the user is told, or asked, about one column."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta, timezone

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtviz.data.cells.dates import minutes_east, seconds_to
from dtviz.data.cells.numbers import CLOCK
from dtviz.data.parsers.spelling import LARGEST_EXACT
from dtviz.data.reading import dates, numbers
from dtviz.data.reading.columns import ExaminedColumn
from dtviz.data.reading.options import ReadOptions
from dtviz.data.reading.report import SHOWN, Ambiguity, Remark, Rereading, first_few
from dtviz.i18n.numbers import in_full

_DATE_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:dates?|datum|dob|birthday|born|joined|created|hired)(?:$|[\W_])|_(?:at|on)$)"
    r"|[a-z]Date|日期|生日"
)
_DAY_COUNTS = (10_000, 60_000)  # 1927 to 2064, as a spreadsheet counts days
_COMPACT_DATES = (19000101, 21001231)


def question_about(name: str, column: ExaminedColumn, rows: np.ndarray, options: ReadOptions) -> Ambiguity:
    position = column.positions(column.ambiguous)[0]
    index = column.spelling_at(position)
    usual, other = float(column.usual[index]), float(column.other[index])
    where = {"column": name, "value": column.spellings[index].as_py(), "row": int(rows[position])}
    if column.kind == "date":
        day = Rereading("day_first", replace(options, day_first=True), {"value": dates.written(usual)})
        month = Rereading("month_first", replace(options, day_first=False), {"value": dates.written(other)})
        return Ambiguity("day_first", where, (day, month))
    point = Rereading("decimal_point", replace(options, decimal="."), {"value": in_full(usual)})
    comma = Rereading("decimal_comma", replace(options, decimal=","), {"value": in_full(other)})
    return Ambiguity("decimal", where, (point, comma))


def notes_about(
    name: str, column: ExaminedColumn, rows: np.ndarray, options: ReadOptions
) -> Iterator[Remark]:
    def as_kind(kind: str) -> Rereading:
        return Rereading(f"as_{kind}", replace(options, kinds=options.kinds_with(name, kind)))

    if column.kind == "number" and name not in dict(options.kinds) and _could_be_days(name, column):
        yield Remark("day_counts", {"column": name}, True, as_kind("date"))
    if column.declared and column.doubt and name not in dict(options.kinds):
        yield Remark(
            column.doubt, {"column": name}, True, as_kind(column.doubt.removeprefix("declared_text_"))
        )
    if column.codes is None or (column.kind == "category" and column.doubt is None):
        return
    strays = column.positions(column.strays)
    found = {
        "column": name,
        "count": len(strays),
        "words": first_few(column.spellings.filter(column.strays)[: SHOWN + 1].to_pylist()),
        "rows": first_few(rows[strays]),
    }
    if column.doubt:
        wanted = "date" if column.doubt == "mixed_date" else "number"
        yield Remark(column.doubt, found, column.doubt.startswith("mixed"), as_kind(wanted))
        return
    if len(strays):
        yield Remark(f"strays_{column.kind}", found, True, as_kind("category"))
    if len(column.evidence()) == 2:
        yield Remark(f"two_ways_{column.kind}", {"column": name}, True)
    read = column.spellings.filter(~column.strays & ~column.missing)
    if column.kind == "date":
        if any(seconds_to(column.home, zone) for zone in column.zones):
            zone = timezone(timedelta(minutes=column.home[0])).tzname(None)
            yield Remark("time_zones", {"column": name, "zone": zone})
        unknown = [zone.upper() for zone in column.zones if minutes_east(zone) is None]
        if unknown and (column.home or unknown[1:]):
            yield Remark("unknown_zones", {"column": name, "zones": first_few(unknown)}, True)
        return
    if column.converted is not None and column.converted.any():
        cells = column.spellings.filter(column.converted)[: SHOWN + 1].to_pylist()
        values = np.where(np.isnan(column.usual), column.other, column.usual)[column.converted]
        pairs = first_few([f"{cell} → {in_full(value)}" for cell, value in zip(cells, values, strict=False)])
        count = len(column.positions(column.converted))
        yield Remark("bounds", {"column": name, "count": count, "pairs": pairs}, True, as_kind("category"))
    if column.unit == CLOCK:
        yield Remark("times", {"column": name}, False, as_kind("category"))
        return
    if column.unit:
        told = name in dict(options.kinds)  # then nobody has looked at the unit, which may be another
        yield Remark(
            "unit", {"column": name, "unit": column.unit}, told, None if told else as_kind("category")
        )
    signs = numbers.signs_in(read)
    bare = ~column.strays & ~column.missing & (column.usual != 0)
    if len(signs) > 1:
        yield Remark("mixed_signs", {"column": name, "signs": signs}, True)
    elif signs == ["%"] and pc.match_substring_regex(column.spellings.filter(bare), "[%％]").false_count:
        yield Remark("some_percent", {"column": name}, True)
    elif signs:
        yield Remark("percent" if signs == ["%"] else "currency", {"column": name, "sign": signs[0]})
    large = np.isfinite(column.usual) & (np.abs(column.usual) >= LARGEST_EXACT)
    if len(np.unique(column.usual[large])) < len(pc.unique(column.spellings.filter(large))):
        yield Remark("digits_lost", {"column": name}, True, as_kind("category"))
    elif name not in dict(options.kinds) and (pair := _merged_decimals(read)):
        yield Remark("zeros_lost", {"column": name, "pair": pair}, True, as_kind("category"))


def _merged_decimals(spellings: pa.Array) -> list[str]:
    """Find two spellings of one number that would be different versions or codes, as 1.1 and 1.10 are."""
    padded = spellings.filter(pc.match_substring_regex(spellings, r"^[0-9]+\.[0-9]+0$"))
    shorter = pc.utf8_slice_codeunits(padded, 0, -1)
    merged = padded.filter(pc.is_in(shorter, spellings))[:1].to_pylist() if len(padded) else []
    return [spelling for cell in merged for spelling in (cell[:-1], cell)]


def _could_be_days(name: str, column: ExaminedColumn) -> bool:
    if not _DATE_NAME.search(name):
        return False
    values = column.usual[np.isfinite(column.usual)]
    spans = (_DAY_COUNTS, _COMPACT_DATES) if len(values) else ()
    return any(low <= values.min() and values.max() <= high for low, high in spans)
