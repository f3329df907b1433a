"""The variables of an SPSS or Stata file, with what the file says about each."""

import io
import struct
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dtviz.data import limits

_SPSS_HEADER_BYTES = 176


@dataclass(frozen=True, slots=True, eq=False)
class Variable:
    name: str
    label: str
    values: np.ndarray  # floats with NaN for a blank, or strings
    is_missing: np.ndarray  # marks the values that the file declares to stand for a blank
    tags: dict[int, str]  # Stata's .a to .z, by row
    value_labels: dict[Any, str]  # without those of missing values
    measure: str  # "nominal", "ordinal", "scale" or "unknown"
    display_format: str
    is_weight: bool
    is_mended: bool = False  # some of its text was not in the file's own encoding


def parse_variables(content: bytes, program: str, encoding: str | None) -> Iterator[Variable]:
    import pyreadstat

    try:
        yield from _variables(content, program, encoding)
    except (pyreadstat.ReadstatError, UnicodeError):  # one bad byte fails the whole file, before any variable
        if encoding or (program == "SPSS" and b"UTF-8" not in content):
            raise
        yield from map(_mended, _variables(content, program, "iso8859-1"))


def _mended(one: Variable) -> Variable:
    """Its texts hold a file's bytes. Those that are not UTF-8 were pasted in from Windows-1252."""
    strays = []

    def text(cell: Any) -> Any:
        if type(cell) is not str:
            return cell
        try:
            return cell.encode("iso8859-1").decode()
        except UnicodeError:
            strays.append(cell)
            return cell.encode("iso8859-1").decode("cp1252", "replace")

    values = np.array(list(map(text, one.values)), object) if one.values.dtype == object else one.values
    labels = {text(code): text(label) for code, label in one.value_labels.items()}
    one = replace(one, name=text(one.name), label=text(one.label), values=values, value_labels=labels)
    return replace(one, is_mended=bool(strays))


def _variables(content: bytes, program: str, encoding: str | None) -> Iterator[Variable]:
    import pyreadstat

    def read(**options: Any) -> tuple[Any, Any]:
        reader = pyreadstat.read_sav if program == "SPSS" else pyreadstat.read_dta
        # Its own conversion knows few of the formats of dates, and fails on a single impossible one.
        options |= {"disable_datetime_conversion": True, "user_missing": True, "encoding": encoding}
        return reader(io.BytesIO(content), output_format="dict", **options)

    about = read(metadataonly=True)[1]
    limits.check_shape(about.number_rows or 0, about.number_columns)
    # Some writers do not count their rows.
    columns, about = read(row_limit=0 if about.number_rows else limits.most_rows(about.number_columns) + 1)
    limits.check_shape(about.number_rows, about.number_columns)
    types = about.readstat_variable_types
    numeric = [name for name in columns if types[name] != "string"]
    weight = _weight_of(content, numeric) if program == "SPSS" else None
    for name in about.column_names:
        cells, tags = columns.pop(name)[: about.number_rows], {}
        if name not in numeric:
            values = np.array([cell or "" for cell in cells], object)
        else:
            if name in about.missing_user_values:
                tags = {row: f".{cell}" for row, cell in enumerate(cells) if type(cell) is str}
                cells = [None if type(cell) is str else cell for cell in cells]
            values = np.array(cells, np.float32 if types[name] == "float" else np.float64)
        ranges = [(one["lo"], one["hi"]) for one in about.missing_ranges.get(name, ())]
        labels = {
            code: label
            for code, label in about.variable_value_labels.get(name, {}).items()
            if (type(code) is str) != (name in numeric) and not _within(code, ranges)
        }
        described = about.variable_measure[name], about.original_variable_types[name] or "", name == weight
        label = about.column_names_to_labels[name] or ""
        yield Variable(name, label, values, _within(values, ranges), tags, labels, *described)


def _within(values: Any, ranges: list[tuple[Any, Any]]) -> np.ndarray:
    found = np.zeros(np.shape(values), bool)
    for low, high in ranges:
        low = -np.inf if low != low else low  # pyreadstat gives NaN for SPSS's LOWEST
        found |= (low <= values) & (values <= high)
    return found


def _weight_of(content: bytes, numeric: list[str]) -> str | None:
    """pyreadstat does not give it. The header counts records, of which a long text has several."""
    order = "<" if content[64] else ">"
    start, widths = _SPSS_HEADER_BYTES, []
    for _ in range(struct.unpack_from(f"{order}i", content, 76)[0]):
        width, has_label, missing = struct.unpack_from(f"{order}3i", content, start + 4)
        start += 32
        if has_label:
            start += 4 + -(-struct.unpack_from(f"{order}i", content, start)[0] // 4) * 4
        start += 8 * abs(missing)
        widths.append(width)
    return numeric[widths.count(0) - 1] if widths[-1:] == [0] else None
