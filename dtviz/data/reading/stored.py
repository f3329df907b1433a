"""A table's cells with the types and number formats that its file gave them, to be handed back unchanged."""

from contextlib import closing
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from dtviz.data.parsers.child import parse_in_child
from dtviz.data.parsers.packed import unpacked_size
from dtviz.data.parsers.sheets import stored_rows
from dtviz.data.reading.grid import Grid
from dtviz.data.reading.labelled import program_of, read_labelled
from dtviz.data.reading.parquet import read_parquet
from dtviz.data.reading.report import Reading

EXCELS_DIGITS = 15


def stored_cells(content: bytes, reading: Reading) -> pd.DataFrame | None:
    """Return the rows and columns of the reading's frame, or None for a text file, which has no types."""
    if any(note.code == "parquet" for note in reading.remarks):
        return _as_declared(read_parquet(content)[0], reading)
    if program_of(content):
        return _as_declared(read_labelled(content, reading.options)[0], reading)
    return _from_workbook(content, reading) if reading.sheets else None


def _from_workbook(content: bytes, reading: Reading) -> pd.DataFrame:
    positions = [form.position for form in reading.conventions.columns]
    place_of = {number: place for place, number in enumerate(reading.rows.tolist())}
    cells = np.full((len(place_of), len(positions)), None, object)
    asked, size = (content, reading.options.sheet, positions), unpacked_size(content)
    with closing(parse_in_child(stored_rows, *asked, size=size, damaged="damaged_workbook")) as batches:
        for batch in batches:
            for number in batch.keys() & place_of.keys():
                cells[place_of[number]] = batch[number]
    return pd.DataFrame(cells, columns=reading.frame.columns, dtype=object)


def _as_declared(grid: Grid, reading: Reading) -> pd.DataFrame:
    columns = {}
    for form in reading.conventions.columns:
        said = grid.about(form.position)
        texts = (said.written or grid.columns[form.position]).take(reading.rows - 1).to_pylist()
        kind = said.kind or "whole"
        kind = "truth" if kind == "category" and set(texts) <= {"TRUE", "FALSE", ""} else kind
        columns[form.name] = pd.Series([_value(text, kind) if text else None for text in texts], dtype=object)
    return pd.DataFrame(columns)


def _value(text: str, kind: str) -> Any:
    """What a spreadsheet could not hold stays text."""
    if kind == "truth":
        return text == "TRUE"
    try:
        if kind == "date":
            return datetime.fromisoformat(text)
        is_number = kind == "number" or (kind == "whole" and len(text.lstrip("-")) <= EXCELS_DIGITS)
        return float(text) if is_number and np.isfinite(float(text)) else text
    except ValueError:
        return text
