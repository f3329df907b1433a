"""Dates as people write them. A cell is read twice: day first, and month first."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from math import nan

from dtviz.data.cells.text import half_width

LONGEST_DATE = 80  # characters
_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)
_MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "januari februari maart april mei juni juli augustus september oktober november december",
)
_MONTHS = {"mrz": 3, "mrt": 3} | {
    spelling: month
    for names in _MONTH_NAMES
    for month, name in enumerate(names.split(), 1)
    for spelling in (name, name[:3], name[:4], name[:5])
    if spelling != "jui"  # juin or juillet
}
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? | ?\(?(?:星期|周)[一二三四五六日天]\)?")
_TIME = re.compile(
    r"(?:[-t:_]|,? |(?<=日))(?P<half>上午|下午)? ?(?P<hour>\d\d?)[:.时点](?P<minute>\d\d)"
    r"(?:[:.分](?P<second>\d\d(?:[.,:]\d+)?))?[分秒]? ?(?:(?P<meridiem>[ap])\.?m\.?|uhr)?"
    r" ?(?P<zone>(?:z|utc|gmt|[a-z]{1,2}[sd]t|[cew]et)? ?(?:[-+]\d\d?:?(?:\d\d)?)?)$"
)
# In hours. CST and IST are left out, since each names several zones.
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3}
_ZONES |= {"edt": -4, "est": -5, "cdt": -5, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8, "jst": 9, "kst": 9}
_OFFSET = re.compile(r"([-+])(\d\d??):?(\d\d)?$")
# Timestamps that are first put into the usual order: ISO 8601's basic form, and C's with the year last.
_BASIC = re.compile(r"^(\d{4})(\d\d)(\d\d)[t ](\d\d):?(\d\d):?(\d\d)?")
_YEAR_LAST = re.compile(r"^([a-z]{3} \d\d?)( \d\d:.*)( \d{4})$")
_YEAR, _DAY = r"(?P<year>\d{4}|\d\d)", r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_NAMED_MONTH = r"(?P<month>[a-zäçéû]{3,9})\.?"
MONTH_AND_YEAR = r"(?P<month>jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)-(?P<year>\d\d)"  # as in Excel
_ONE_READING = [
    re.compile(pattern)
    for pattern in (
        r"(?P<year>\d{4})([-/.:]) ?(?P<month>\d\d?)\2 ?(?P<day>\d\d?)\.?",
        rf"{_YEAR} ?年 ?(?P<month>\d\d?) ?月(?: ?(?P<day>\d\d?) ?[日号]?)?",
        rf"{_DAY}\.?(?: de |[-/ ])?{_NAMED_MONTH},?(?: de |[-/ ])?{_YEAR}",
        rf"{_NAMED_MONTH}[-/ ]{_DAY}(?:, ?|[-/ ]){_YEAR}",
        rf"(?P<year>\d{{4}})[-/ ]{_NAMED_MONTH}[-/ ]{_DAY}",
        rf"{_NAMED_MONTH}[-/ ](?P<year>\d{{4}})",
        MONTH_AND_YEAR,
        r"(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d)",
        r"(?P<month>\d\d)/(?P<year>(?:19|20)\d\d)",
    )
]
_TWO_READINGS = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")


def read_date(cell: str) -> tuple[float, float]:
    """Return the clock time in microseconds since 1970, day first and month first; NaN for nonsense."""
    if len(cell) > LONGEST_DATE or not any(map(str.isdigit, cell)):
        return nan, nan
    text, seconds = _in_usual_order(cell), 0.0
    if time := _TIME.search(text):
        text, seconds = text[: time.start()].strip(), _seconds(time)
    if found := _TWO_READINGS.fullmatch(text):
        first, mark, second, year = found.groups()
        if mark != "/" and len(year) == 2 and len(first + second) < 4:
            return nan, nan  # 1.2.10 is a version, and 3-4-12 a score
        return _moment(year, second, first, seconds), _moment(year, first, second, seconds)
    for spelling in _ONE_READING:
        if found := spelling.fullmatch(text):
            moment = _moment(found["year"], found["month"], found.groupdict().get("day") or "1", seconds)
            return moment, moment
    return nan, nan


def zone_in(cell: str) -> str:
    time = _TIME.search(_in_usual_order(cell))
    return time["zone"].strip() if time else ""


def minutes_east(zone: str) -> int | None:
    if offset := _OFFSET.search(zone):
        return int(f"{offset[1]}1") * (60 * int(offset[2]) + int(offset[3] or 0))
    return 60 * _ZONES[zone] if zone in _ZONES else None


def seconds_to(home: tuple[int, ...], zone: str) -> int:
    """What turns a clock time in this zone into one at home. Summer and winter time are both at home."""
    own = minutes_east(zone)
    return 60 * (home[0] - own) if home and own is not None and own not in home else 0


def _in_usual_order(cell: str) -> str:
    text = _WEEKDAY.sub("", half_width(cell).lower()).lstrip("'")
    if basic := _BASIC.match(text):
        text = "{}-{}-{} {}:{}:{}".format(*basic.groups("00")) + text[basic.end() :]
    return _YEAR_LAST.sub(r"\1\3\2", text)


def known_date(cell: str) -> float:
    """Read 20240131, 0001-01-01, a year or a spreadsheet's day count, in a column known to hold dates."""
    with suppress(ValueError):
        moment = datetime.fromisoformat(re.sub(r"^([0-9]{8})([0-9]{6})$", r"\1T\2", cell))
        return float((moment.replace(tzinfo=None) - _EPOCH) // _MICROSECOND)
    if re.fullmatch(r"(?:1[89]|20)[0-9]{2}", cell):
        return _moment(cell, "1", "1", 0)
    if re.fullmatch(r"[0-9]{4,5}(?:\.[0-9]+)?", cell):
        return _moment("1899", "12", "30", round(float(cell) * 86400))
    return nan


def _seconds(time: re.Match[str]) -> float:
    hour, minute, second = int(time["hour"]), int(time["minute"]), re.sub("[,:]", ".", time["second"] or "0")
    if hour > 24 or minute > 59 or float(second) >= 61:
        return nan
    if (half := time["half"] or time["meridiem"]) and hour <= 12:
        hour = hour % 12 + 12 * (half in ("下午", "p"))
    return 60 * (60 * hour + minute) + float(second)


def _moment(year: str, month: str, day: str, seconds: float) -> float:
    century = 0 if len(year) == 4 else 2000 if int(year) < 30 else 1900  # Excel's rule
    try:
        date = datetime(century + int(year), _MONTHS.get(month) or int(month), int(day))
        return (
            float((date + timedelta(seconds=seconds) - _EPOCH) // _MICROSECOND) if date.year >= 1000 else nan
        )
    except (ValueError, OverflowError):
        return nan
