"""SPSS and Stata files, whose columns are what their labels and measurement levels declare them to be."""

import codecs
import re
from collections import Counter
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtviz.data import limits
from dtviz.data.cells.text import tidy_name
from dtviz.data.parsers.child import parse_in_child
from dtviz.data.parsers.spelling import spelt
from dtviz.data.parsers.variables import Variable, parse_variables
from dtviz.data.reading.grid import Declared, Grid
from dtviz.data.reading.options import ReadOptions
from dtviz.data.reading.report import Remark, Rereading, first_few
from dtviz.errors import DtvizError

_OLD_STATA = re.compile(rb"[\x68-\x73][\x01\x02]\x01\x00|<stata_dta><header><release>117")  # before Unicode
_SPSS_DATE = re.compile(r"([AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR)[0-9.]*")
_STATA_DATE = re.compile(r"%-?(?:t([cCdwmqhy])|d)(.*)")
_MONTHS_IN = {"m": 1, "q": 3, "h": 6, "y": 12}
_FURTHEST = 1e12  # seconds; past the year 9999, and short of overflowing


def program_of(content: bytes) -> str | None:
    if content.startswith((b"$FL2", b"$FL3")):
        return "SPSS"
    return "Stata" if content.startswith(b"<stata_dta>") or _OLD_STATA.match(content) else None


def read_labelled(content: bytes, options: ReadOptions) -> tuple[Grid, ReadOptions, list[Remark]]:
    """Return the cells, the options that were used, and what the user should know."""
    program, undeclared = program_of(content), bool(_OLD_STATA.match(content))
    if content.startswith(b"<stata_dta>") and b"</stata_dta>" not in content[-100:]:
        raise DtvizError("damaged_labelled")  # the parser would stop quietly among the value labels
    used = replace(options, encoding=options.encoding or ("cp1252" if undeclared else None))
    variables = _parsed(content, program, used.encoding)
    if not variables or not len(variables[0].values):
        raise DtvizError("no_data_rows")
    names = _distinct({one.name: tidy_name(one.label) or one.name for one in variables})
    columns, declared = zip(*(_column(one) for one in variables), strict=True)
    rows = np.arange(1, len(columns[0]) + 1)
    grid = Grid(list(columns), rows, names=list(names.values()), declared=dict(enumerate(declared)))

    notes = [Remark("labelled", {"program": program})]
    if coded := [names[one.name] for one in variables if one.tags or one.is_missing.any()]:
        notes.append(Remark("declared_missing", {"columns": first_few(coded)}))
    if mended := [names[one.name] for one in variables if one.is_mended]:
        notes.append(Remark("mended", {"columns": first_few(mended)}, True))
    told = dict(options.kinds).keys()
    for one, said in zip(variables, declared, strict=True):
        if said.kind == "number" and said.labels is not None and not told & {one.name, names[one.name]}:
            notes += _labels_unused(names[one.name], one, options)
    if undeclared and not options.encoding and not all(map(_is_ascii, variables)):
        chinese = Rereading("gbk", replace(options, encoding="gb18030"))
        notes.append(Remark("old_stata", {}, True, chinese))
    return grid, used, notes


def _parsed(content: bytes, program: str | None, encoding: str | None) -> list[Variable]:
    try:  # iconv's name for it
        encoding = encoding and codecs.lookup(encoding).name
    except LookupError:
        raise DtvizError("bad_encoding", value=encoding) from None
    size, variables, text = limits.packed_size(content), [], 0
    damaged = "damaged_or_misencoded" if encoding else "damaged_labelled"
    parsed = parse_in_child(parse_variables, content, program, encoding, size=size, damaged=damaged)
    with closing(parsed):
        for one in parsed:
            text += sum(map(len, one.values)) if one.values.dtype == object else 0
            limits.check_text_size(text, len(content))
            variables.append(one)
    return variables


def _distinct(labels: dict[Any, str]) -> dict[Any, str]:
    """Add its name or code to a label that several share. A count would change with the file's order."""
    uses = Counter(labels.values())
    return {
        key: label if uses[label] == 1 or label == spelt(key) else f"{label} ({spelt(key)})"
        for key, label in labels.items()
    }


def _column(one: Variable) -> tuple[pa.Array, Declared]:
    is_text = one.values.dtype == object
    values = one.values if is_text else _in_time(one.values, one.display_format)
    written = pa.array(values, from_pandas=True).cast(pa.string()).fill_null("")
    cells = pc.if_else(one.is_missing, "", written)
    if one.is_weight:  # SPSS leaves out a case whose weight is missing or negative
        cells = pc.if_else(one.is_missing | ~(values > 0), "0", cells)
    kind = "category" if is_text else "date" if values.dtype.kind == "M" else "number"
    labels = order = None
    missing = written.filter(one.is_missing).unique().to_pylist()
    meanings = dict.fromkeys(missing if kind != "date" else (), "")
    if kind != "date" and (one.value_labels or one.measure in ("nominal", "ordinal")):
        spellings = {cell if is_text else float(cell): cell for cell in cells.unique().to_pylist() if cell}
        codes = sorted({*spellings, *one.value_labels} - {""})
        levels = _distinct({code: tidy_name(one.value_labels.get(code, "")) or spelt(code) for code in codes})
        meanings |= {spelt(code): label for code, label in levels.items() if code in one.value_labels}
        places = pc.index_in(cells, pa.array(spellings.values(), pa.string()))
        labels = pa.array([levels[code] for code in spellings], pa.string()).take(places).fill_null("")
        # An age may have a label for 99, and a rating labels for its two ends.
        unlabelled = len(spellings.keys() - one.value_labels.keys())
        few_unlabelled = not unlabelled or (one.measure != "scale" and 2 * unlabelled < len(spellings))
        if one.measure in ("nominal", "ordinal") or few_unlabelled:
            kind = "category"
        if one.measure == "ordinal":
            order = tuple(levels.values())
    if labels is not None and kind == "category":
        written = pc.if_else(one.is_missing, written, labels)
    if one.tags:
        tagged = np.isin(np.arange(len(cells)), list(one.tags))
        written = pc.replace_with_mask(written, tagged, pa.array(one.tags.values()))
    return cells, Declared(kind, written, labels, order, one.name, one.is_weight, tuple(meanings.items()))


def _in_time(values: np.ndarray, display_format: str) -> np.ndarray:
    """Turn the numbers that stand for dates into dates, and Stata's times of day into seconds."""
    stata = _STATA_DATE.fullmatch(display_format)
    if not stata:
        return _after("1582-10-14", values) if _SPSS_DATE.fullmatch(display_format) else values
    unit, counts = (stata[1] or "d").lower(), values.astype(np.float64)
    if unit == "c":
        is_clock = stata[2] and not re.search("[YyDdNnJj]", stata[2]) and not (counts >= 86_400_000).any()
        return counts / 1000 if is_clock else _after("1960-01-01", counts / 1000)
    if unit != "d":
        whole = np.floor(np.nan_to_num(counts).clip(-1e5, 1e6)).astype(np.int64) - 1960 * (unit == "y")
        # Every year has 52 weeks, the first of which starts on 1 January.
        months, weeks = (whole // 52 * 12, whole % 52) if unit == "w" else (whole * _MONTHS_IN[unit], 0)
        first_days = (np.datetime64("1960-01") + months) - np.datetime64("1960-01-01")
        counts = np.where(np.isnan(counts), np.nan, first_days.astype(np.int64) + 7 * weeks)
    return _after("1960-01-01", counts * 86_400)


def _after(origin: str, seconds: np.ndarray) -> np.ndarray:
    passed = np.rint(seconds.clip(-_FURTHEST, _FURTHEST) * 1000).astype("timedelta64[ms]")
    return np.asarray(np.datetime64(origin) + passed)


def _labels_unused(name: str, one: Variable, options: ReadOptions) -> list[Remark]:
    met = [f"{spelt(code)} = {label}" for code, label in one.value_labels.items() if code in one.values]
    remedy = Rereading("as_category", replace(options, kinds=options.kinds_with(name, "category")))
    return (
        [Remark("partly_labelled", {"column": name, "labels": first_few(met)}, True, remedy)] if met else []
    )


def _is_ascii(one: Variable) -> bool:
    cells = one.values if one.values.dtype == object else ()
    return all(map(str.isascii, (one.name, one.label, *one.value_labels.values(), *cells)))
