"""From a DataFrame's cells to the float64 values that kernels read."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from dtviz.data.cells.spec import ColumnSpec
from dtviz.data.schema import DATE_RANGE, DAY, Column, Kind, Numbers, Schema, as_text
from dtviz.errors import DtvizError

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal"}
_TEXTS = {"string", "categorical", "mixed", "mixed-integer"}
_DATES = {"date", "datetime", "datetime64"}
_FIRST_DAY, _LAST_DAY = np.datetime64("0001-01-01"), np.datetime64("9999-12-31")
FEW_EDGES = 32  # comparing with each is then quicker than a search
_YEARS = (1700, 2100)
_ZONE = r"(:[0-9]{2}(?:\.[0-9]+)?) ?(?:Z|[-+][0-9]{2}(?::?[0-9]{2})?)$"


def learn_column(name: str, cells: pd.Series) -> tuple[Column, np.ndarray]:
    """Describe a training column, and encode it."""
    kind = _kind(cells)
    if isinstance(cells.dtype, pd.CategoricalDtype) and cells.dtype.ordered:
        levels = tuple(dict.fromkeys(_plain(_distinct(cells.dtype.categories.to_series())[1])))
        column = Column(name, "category", levels, ranked=True)
        return column, codes_of(column.labels, cells)
    if kind == "category":
        categories, codes = factorize(cells, numeric_order=False)
        return Column(name, kind, categories), codes
    values = numbers_of(name, cells) if kind == "number" else seconds_of(name, cells, to_show=True)
    if np.isinf(values).any():
        raise DtvizError("infinite_value", column=name, row=int(np.isinf(values).argmax()) + 1)
    if kind == "number":
        return Column(name, kind, numbers=_sort_of_numbers(values)), values
    known = values[~np.isnan(values)]
    return Column(name, kind, step=next((s for s in (DAY, 1.0) if not (known % s).any()), 0.0)), values


def _sort_of_numbers(values: np.ndarray) -> Numbers:
    if any((np.floor(some) < some).any() for some in (values[:100], values)):  # most fractions show early
        return "any"
    least, most = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    if max(-least, most) >= 1e15:  # where the next whole number is no longer a float
        return "any"
    if (least, most) == (0, 1):
        return "flags"
    return "years" if _YEARS[0] <= least <= most <= _YEARS[1] else "counts" if least >= 0 else "whole"


def factorize(cells: pd.Series, *, numeric_order: bool) -> tuple[tuple[Any, ...], np.ndarray]:
    """Return the distinct values in code point order (or numeric, if asked), and each cell's code."""
    codes, distinct = _distinct(cells)
    values = _plain(distinct)
    numeric = not any(isinstance(value, str) for value in values)
    categories = sorted(set(values), key=None if numeric and numeric_order else as_text)
    code_of = {value: code for code, value in enumerate(categories)}
    return tuple(categories), np.array([*(code_of[value] for value in values), np.nan])[codes]


def _plain(values: list[Any]) -> list[Any]:
    """Numbers stay numbers, unless they are among other things."""
    return values if all(isinstance(value, int | float) for value in values) else list(map(as_text, values))


def encode(schema: Schema, frame: pd.DataFrame) -> np.ndarray:
    """Encode new rows for a tree, matching columns by name. The result has one line for each column."""
    absent = [name for name in schema.names if name not in frame.columns]
    if absent:
        raise DtvizError("columns_absent", columns=absent)
    values = np.empty((len(schema.columns), len(frame)))
    for line, column in zip(values, schema.columns, strict=True):
        cells = frame[column.name]
        line[:] = to_branch_codes(column, _read(column, cells), cells)
    return values


def encode_target(schema: Schema, cells: pd.Series) -> np.ndarray:
    """Encode the true answers of new rows: NaN for a blank, -1 for a class the tree never saw."""
    if schema.regression:
        return numbers_of(schema.target, cells)
    codes = codes_of(schema.class_labels, cells)
    return np.where(np.isnan(codes) & cells.notna().to_numpy(), -1.0, codes)


def unseen_categories(columns: Iterable[Column], frame: pd.DataFrame) -> dict[str, dict[str, int]]:
    """Count, for each column that has any, the values that training never met."""
    found = {}
    for column in columns:
        if column.kind == "category" or column.categories:
            cells = frame[column.name]
            new = np.isnan(_own_codes(column, _read(column, cells))) & cells.notna().to_numpy()
            if new.any():
                found[column.name] = {as_text(v): int(n) for v, n in cells[new].value_counts().items() if n}
    return found


def to_branch_codes(column: Column, values: np.ndarray, cells: pd.Series | np.ndarray) -> np.ndarray:
    """Apply any ranges and blank branch. `values` were read from `cells`, and are NaN for an unseen one."""
    codes = _own_codes(column, values)
    if not column.blank_branch:
        return codes
    return np.where(pd.isna(cells if column.merged else codes), column.n_codes - 1, codes)


def _own_codes(column: Column, values: np.ndarray) -> np.ndarray:
    if column.kind == "category" or column.continuous:
        return values
    if column.edges is not None:
        return np.where(np.isnan(values), np.nan, _range_of(column.edges, values))
    codes = pd.Index(column.categories, dtype=float).get_indexer(values)
    return np.where(codes < 0, np.nan, codes)


def _range_of(edges: tuple[float, ...], values: np.ndarray) -> np.ndarray:
    if len(edges) > FEW_EDGES:
        return np.searchsorted(edges, values)
    return sum(((values > edge).view(np.uint8) for edge in edges), np.zeros(len(values), np.uint8))


def _read(column: Column, cells: pd.Series) -> np.ndarray:
    if column.kind == "category":
        return codes_of(column.labels, cells)
    if column.kind == "number":
        return numbers_of(column.name, cells)
    seconds = seconds_of(column.name, cells)
    return np.floor(seconds / column.step) * column.step if column.step else seconds


def _kind(cells: pd.Series) -> Kind:
    inferred = types.infer_dtype(cells, skipna=True)
    if inferred == "complex":
        raise DtvizError("complex_values")
    if inferred in _NUMBERS or types.is_timedelta64_dtype(cells):
        return "number"
    return "date" if inferred in _DATES else "category"


def _distinct(cells: pd.Series) -> tuple[np.ndarray, list[Any]]:
    try:
        codes, distinct = pd.factorize(cells)
    except TypeError:  # cells such as lists cannot be hashed
        codes, distinct = pd.factorize(cells.map(str, na_action="ignore"))
    return codes, [value.item() if isinstance(value, np.generic) else value for value in distinct.tolist()]


def each_value(cells: pd.Series, function: Callable[[Any], Any], dtype: type = float) -> np.ndarray:
    """Call a function once for each distinct value. A blank gives None, or what the dtype makes of that."""
    codes, distinct = _distinct(cells)
    return np.array([*map(function, distinct), None], dtype)[codes]


def codes_of(labels: tuple[str, ...], cells: pd.Series) -> np.ndarray:
    spec, code_of = ColumnSpec("", "category", values=labels), {label: i for i, label in enumerate(labels)}
    return each_value(cells, lambda value: code_of.get(spec.read(value)))


def as_read(spec: ColumnSpec, cells: pd.Series) -> pd.Series:
    """Give a DataFrame's text the meaning that it would have in a file."""
    if spec.kind == "category":
        codes, distinct = _distinct(cells)
        values = pd.Categorical(list(map(spec.read, distinct)))
        return pd.Series(values.take(codes, allow_fill=True), cells.index)
    if types.infer_dtype(cells) not in _TEXTS:
        return cells

    def read(cell: Any) -> float | None:
        try:
            return spec.read(cell)
        except (TypeError, ValueError):
            row = int(each_value(cells, lambda other: other == cell, bool).argmax()) + 1
            raise DtvizError(f"not_a_{spec.kind}", column=spec.source, value=str(cell), row=row) from None

    numbers = each_value(cells, read)
    return pd.Series(
        numbers if spec.kind == "number" else np.rint(numbers * 1e6).astype("M8[us]"), cells.index
    )


def numbers_of(name: str, cells: pd.Series) -> np.ndarray:
    if types.is_timedelta64_dtype(cells):
        cells = cells.dt.total_seconds()
    elif not types.is_numeric_dtype(cells):
        numbers = pd.to_numeric(cells.astype(object), errors="coerce")
        cells = _checked("not_a_number", name, cells, numbers)
    return cells.to_numpy(np.float64, na_value=np.nan)


def seconds_of(name: str, cells: pd.Series, *, to_show: bool = False) -> np.ndarray:
    """A time counts as its clock time, whatever its zone. Only the years 1 to 9999 can be shown."""
    if isinstance(cells.dtype, pd.ArrowDtype) or not types.is_datetime64_any_dtype(cells):
        # Only year-first text is taken here: the file reader is what settles day against month.
        texts = cells.astype(object).astype("str").str.replace(_ZONE, r"\1", regex=True)
        dates = pd.to_datetime(texts, errors="coerce", format="ISO8601")
        cells = _checked("not_a_date", name, cells, dates)
    moments = cells.dt.tz_localize(None).to_numpy()
    days = moments.astype("datetime64[D]")
    if to_show and (outside := (days < _FIRST_DAY) | (days > _LAST_DAY)).any():
        raise DtvizError("year_out_of_range", column=name, row=int(outside.argmax()) + 1)
    seconds = np.minimum(moments.astype("datetime64[us]").astype(np.int64) / 1e6, DATE_RANGE[1])
    return np.where(np.isnat(moments), np.nan, seconds)


def _checked(code: str, name: str, cells: pd.Series, converted: pd.Series) -> pd.Series:
    lost = (converted.isna() & cells.notna()).to_numpy()
    if lost.any():
        row = int(lost.argmax())
        raise DtvizError(code, column=name, value=str(cells.iloc[row]), row=row + 1)
    return converted
