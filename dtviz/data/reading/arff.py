"""Weka's ARFF, whose columns are what it declares them to be."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

import pyarrow as pa
import pyarrow.compute as pc

from dtviz.data import limits
from dtviz.data.reading.grid import Declared, Grid, grid_of_rows
from dtviz.errors import DtvizError

WEIGHT = "instance weight"
_KINDS = {"numeric": "number", "real": "number", "integer": "number", "string": "category", "date": "date"}
_BLANK = "\ufffe"  # stands for ? until the grid is made, which would drop a row of empty cells
_TOKEN = re.compile(
    r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[{}]|%.*|[^\s,{}]+"""
    r"|(?:^|(?<=,))(?=\s*+(?:,|$))"  # an empty field
)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
# From Java's SimpleDateFormat to strptime: a whole field, or else its letter.
_DATE_FIELDS = {"yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "D": "%j"}
_DATE_FIELDS |= {"H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p"}
_DATE_FIELDS |= {"EEEE": "%A", "E": "%a", "Z": "%z", "X": "%z", "z": "%Z"}


@dataclass(frozen=True, slots=True)
class _Attribute:
    name: str
    kind: str
    levels: frozenset[str] | None = None  # of a nominal attribute
    default: str = "0"  # what a sparse row leaves out
    date_format: str | None = None


def read_arff(text: bytes) -> Grid:
    lines = enumerate(io.TextIOWrapper(io.BytesIO(text), "utf-8"), 1)
    attributes: list[_Attribute] = []
    for number, line in lines:
        keyword, *rest = [token for token in _tokens(line) if token] or ["@relation"]
        if keyword.lower() == "@data":
            break
        if keyword.lower() == "@attribute" and (attribute := _attribute(rest)):
            attributes.append(attribute)
            limits.check_shape(0, len(attributes))
        elif keyword.lower() != "@relation":
            raise DtvizError("bad_arff_line", line=number)
    grid = grid_of_rows(enumerate(_rows(lines, attributes), 1))
    if not len(grid):
        raise DtvizError("no_data_rows")
    *columns, weights = [pc.if_else(pc.equal(column, _BLANK), "", column) for column in grid.columns]
    names, declared = [one.name for one in attributes], [Declared(one.kind) for one in attributes]
    if pc.not_equal(weights, "").true_count:
        columns.append(pc.if_else(pc.equal(weights, ""), "1", weights))
        names.append(WEIGHT)
        declared.append(Declared("number", is_weight=True))
    dates = {i: _dates(columns[i], one.date_format) for i, one in enumerate(attributes) if one.date_format}
    return Grid(columns, grid.rows, names=names, declared=dict(enumerate(declared))).respelt(dates)


def _tokens(line: str) -> list[str]:
    tokens = _TOKEN.findall(line.strip())
    return tokens[:-1] if tokens and tokens[-1].startswith("%") else tokens


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), token[1:-1])


def _attribute(tokens: list[str]) -> _Attribute | None:
    match [_unquoted(token) for token in tokens]:
        case [name, "{", *levels, "}"]:
            return _Attribute(name, "category", frozenset([*levels, _BLANK]), next(iter(levels), _BLANK))
        case [name, declared, *rest] if kind := _KINDS.get(declared.lower()):
            return _Attribute(name, kind, date_format=" ".join(rest) if kind == "date" else None)
    return None


def _rows(lines: Iterator[tuple[int, str]], attributes: list[_Attribute]) -> Iterator[list[str]]:
    """Yield each row's cells, and last its weight."""
    nominal = [(index, one.levels) for index, one in enumerate(attributes) if one.levels]
    for number, line in lines:
        tokens = _tokens(line)
        if tokens in ([], [""]):
            continue
        weight = _BLANK
        if tokens[-3::2] == ["{", "}"] and len(tokens) > 3:
            tokens, weight = tokens[:-3], tokens[-2]
        if tokens[0] == "{":
            tokens = _dense([token for token in tokens if token], attributes)
        elif len(tokens) != len(attributes):  # Weka takes any run of commas for one
            tokens = [token for token in tokens if token]
        row = [_BLANK if token == "?" else _unquoted(token) or _BLANK for token in tokens]
        if len(row) != len(attributes) or any(row[index] not in levels for index, levels in nominal):
            raise DtvizError("bad_arff_line", line=number)
        yield [*row, weight]


def _dense(tokens: list[str], attributes: list[_Attribute]) -> list[str]:
    """Write out a sparse row, such as {0 1.5, 3 yes}. One that is malformed has no cells."""
    given = dict(zip(tokens[1:-1:2], tokens[2:-1:2], strict=False))
    row = [given.pop(str(index), one.default) for index, one in enumerate(attributes)]
    return [] if given or len(tokens) % 2 or tokens[-1] != "}" else row


def _dates(cells: pa.Array, java_format: str) -> pa.Array:
    """Write dates year first. One that does not fit its format stays, and is read as if typed."""

    def field(found: re.Match[str]) -> str:
        return found[1] or _DATE_FIELDS.get(found[0]) or _DATE_FIELDS.get(found[2], found[0])

    pattern = re.sub(r"'([^']+)'|([a-zA-Z])\2*", field, java_format)

    def year_first(cell: str) -> str:
        try:
            moment = datetime.strptime(cell, pattern).replace(tzinfo=None)
        except (ValueError, re.error):
            return cell
        too_late = "%y" in pattern and moment.year >= 2030  # as everywhere else in the reader
        return moment.replace(year=moment.year - 100 * too_late).isoformat(" ")

    encoded = pc.dictionary_encode(cells)
    return pa.array(map(year_first, encoded.dictionary.to_pylist()), pa.string()).take(encoded.indices)
