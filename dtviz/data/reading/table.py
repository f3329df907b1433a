"""From a grid of cells to a table: the header, the rows that are data, and the columns' names."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from dtviz.data import limits
from dtviz.data.cells.text import tidy_name
from dtviz.data.conventions import ColumnForm, Conventions
from dtviz.data.reading.extra_rows import extra_rows
from dtviz.data.reading.grid import Grid, is_blank
from dtviz.data.reading.header import find_header, names_above, unique_names
from dtviz.data.reading.options import ReadOptions
from dtviz.data.reading.report import Reading, Remark, Rereading, first_few
from dtviz.data.reading.sheet_tables import columns_beside, declared_table, without_columns
from dtviz.data.reading.text import as_written
from dtviz.data.reading.values import typed_table
from dtviz.errors import DtvizError

_HARMLESS = ("repeated_header", "rules")
_KEPT_IN_DOUBT = ("doubtful", "hidden")


def table_of(grid: Grid, given: ReadOptions, used: ReadOptions, ends_mid_line: bool = False) -> Reading:
    """Read a grid. `used` is `given` with whatever has been detected about the file so far."""
    if not grid.columns or (not len(grid) and grid.names is None):
        raise DtvizError("empty_file")
    notes: list[Remark] = []
    aside: dict[str, np.ndarray] = {}
    header, headings, body = grid.names, grid.names or [], grid
    if header is None:
        table = declared_table(grid, given.header_row)
        start, is_header = _table_start(grid, table.rows.start if table else given.header_row)
        has_header = is_header is not False
        number = int(grid.rows[start])
        used = replace(used, header_row=number if has_header else 0)
        if has_header:
            header, headings = names_above(grid, start), [cells[start].as_py() for cells in grid.columns]
            is_joined = header != grid.cells([start])[0]
            code = "header_joined" if is_joined else "header_below_titles" if start else "header"
            notes.append(Remark(code, {"row": number}))
            if is_header is None:
                as_data = (
                    None if start else Rereading("no_header", replace(given, header_row=0), {"row": number})
                )
                notes.append(Remark("doubtful_header", {"row": number}, True, as_data))
        else:
            remedy = Rereading("use_header", replace(given, header_row=number), {"row": number})
            notes.append(Remark("no_header", {"row": number}, given.header_row is None, remedy))
        width = int(grid.widths[start]) if grid.widths is not None and has_header else None
        body = grid.after(start + has_header)
        if header and width and _has_row_names(body, width):
            header, width = ["", *header[:width]], width + 1
            notes.append(Remark("row_names", warning=True))
        if table and header and (beside := columns_beside(grid, table)) and "beside" not in given.keep:
            body = without_columns(body, beside)
            header = ["" if index in beside else name for index, name in enumerate(header)]
            keep = Rereading("keep_columns", replace(given, keep=(*given.keep, "beside")))
            notes.append(Remark("beside", {"count": len(beside)}, True, keep))
        extras = extra_rows(body, header, width, table)
        notes += _uneven_lines(body, width, extras, ends_mid_line)
        notes += [_set_aside(code, body.rows[positions], given) for code, positions in extras.items()]
        aside = {code: body.rows[own] for code, own in extras.items() if not _is_kept(code, given)}
        body = body.without([position for code in aside for position in extras[code]])
    if not len(body):
        raise DtvizError("no_data_rows")
    names = _names(body, header, notes)
    limits.check_shape(len(body), len(names))
    width = len(body.columns) if body.widths is None else max(len(body.columns), int(np.median(body.widths)))
    forms = tuple(
        ColumnForm(name, i, variable=body.about(i).variable, codes=body.about(i).codes)
        for i, name in names.items()
    )
    layout = Conventions(header is not None, width, forms).headed(headings)
    if given.as_written:
        kept = np.searchsorted(grid.rows, body.rows)
        columns = dict(enumerate(body.columns))
        columns |= {i: said.written.take(kept) for i, said in grid.declared.items() if said.written}
        cells = {name: pd.Series(as_written(columns[i]), dtype="str") for i, name in names.items()}
        return Reading(pd.DataFrame(cells), used, (), tuple(notes), (), body.rows, layout)
    reading = typed_table(body, layout, given, used)
    weight = next((name for i, name in names.items() if body.about(i).is_weight), None)
    notes += [Remark("weights", {"column": weight}, True)] if weight else []
    return replace(reading, remarks=(*notes, *reading.remarks), aside=aside, weight=weight)


def _table_start(grid: Grid, header_row: int | None) -> tuple[int, bool | None]:
    if header_row is None:
        return find_header(grid)
    if header_row == 0:
        return 0, False
    position = int(np.searchsorted(grid.rows, header_row))
    if position == len(grid) or grid.rows[position] != header_row:
        raise DtvizError("empty_header_row", row=header_row, last=int(grid.rows[-1]))
    return position, True


def _has_row_names(body: Grid, header_width: int) -> bool:
    """R's write.table and pandas' to_string start each row with its name, and put no name above those."""
    if body.widths is None or len(body.columns) != header_width + 1 or not len(body):
        return False
    first, last = body.columns[0], body.columns[-1]
    all_longer = (body.widths > header_width).all() and is_blank(last).false_count > 0
    measured = pc.match_substring_regex(first, r"^-?[0-9]*[.,][0-9]+$").true_count > 0
    return bool(all_longer and not measured and len(first.unique()) == len(first))


def _uneven_lines(body: Grid, width: int | None, extras: dict[str, list[int]], cut: bool) -> Iterator[Remark]:
    """Warn of lines that do not fit the header. A last line that was cut off is added to `extras`."""
    if width is None or body.widths is None or not len(body):
        return
    data = np.ones(len(body), bool)
    data[[position for positions in extras.values() for position in positions]] = False
    short = np.flatnonzero(data & (body.widths < min(width, len(body.columns))))
    if cut and len(body) > 2 and short.tolist() == [len(body) - 1]:
        extras["cut_off"] = short.tolist()
    elif len(short):
        yield Remark("short_rows", {"count": len(short), "rows": first_few(body.rows[short])}, True)
    if "long_rows" not in extras and any(is_blank(column).false_count for column in body.columns[width:]):
        yield Remark("short_header", {"width": width}, True)


def _is_kept(code: str, given: ReadOptions) -> bool:
    return not given.drop_doubtful if code in _KEPT_IN_DOUBT else code in given.keep


def _set_aside(code: str, rows: np.ndarray, given: ReadOptions) -> Remark:
    found, kept = {"count": len(rows), "rows": first_few(rows)}, _is_kept(code, given)
    if code in _KEPT_IN_DOUBT:
        said, warning = code if kept else "dropped", kept
        reverse = replace(given, drop_doubtful=kept)
    else:
        said, warning = "kept" if kept else code, not kept and code not in _HARMLESS
        reverse = replace(given, keep=tuple(sorted({code} ^ set(given.keep))))
    return Remark(said, found, warning, Rereading("leave_out" if kept else "keep", reverse, found))


def _names(body: Grid, header: list[str] | None, notes: list[Remark]) -> dict[int, str]:
    """Name the columns, by position, leaving out those with neither a name nor a value."""
    written = [tidy_name(name) for name in header or [""] * len(body.columns)]
    kept = [i for i, column in enumerate(body.columns) if written[i] or is_blank(column).false_count]
    if not kept:
        raise DtvizError("no_data_rows")
    names = unique_names([written[index] or f"Column {place}" for place, index in enumerate(kept, 1)])
    renamed = [name for index, name in zip(kept, names, strict=True) if name != written[index]]
    if header and renamed:
        notes.append(Remark("renamed", {"columns": first_few(renamed)}))
    return dict(zip(kept, names, strict=True))
