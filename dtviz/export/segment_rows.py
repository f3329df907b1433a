"""The table's own rows that fall in the chosen segments, with their own cells: the list to act on."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dtviz.data.cells.numbers import CLOCK
from dtviz.data.conventions import ColumnForm
from dtviz.data.reading import ReadOptions, read
from dtviz.data.schema import as_text
from dtviz.data.table import Table
from dtviz.evaluate.policy import policy
from dtviz.evaluate.reach import table_leaves
from dtviz.export.own_file import OwnFile
from dtviz.export.scored import ScoredFile
from dtviz.i18n.numbers import as_percentage, clock_text
from dtviz.project import Project

_AS_SPELT = ReadOptions(header_row=1, encoding="utf_8", separator=",", as_written=True)


def rows_to_act_on(project: Project, file: OwnFile | None) -> ScoredFile:
    """From the `file` that the table was read from, if there is one."""
    table, plan = project.table, policy(project)
    if file is None or not file.reading.frame.equals(table.original_frame):
        file = _spelt_again(table.original)
    chosen = np.isin(table_leaves(table, plan.tree), list(plan.actions))
    return ScoredFile(plan, file).only(table.original_rows()[chosen])


def _spelt_again(table: Table) -> OwnFile:
    """With the signs and units that the file had."""
    frame = table.frame.copy(deep=False)
    for form in table.conventions.columns if table.conventions else ():
        if (form.sign or form.unit) and pd.api.types.is_numeric_dtype(frame[form.name]):
            frame[form.name] = frame[form.name].map(
                lambda number, form=form: _spelt(number, form), na_action="ignore"
            )
    content = frame.to_csv(index=False).encode("utf-8", "replace")
    reading = read(content, "", _AS_SPELT)
    return OwnFile(content, replace(reading, frame=table.frame, rows=np.arange(len(frame)) + 2))


def _spelt(number: float, form: ColumnForm) -> str:
    if form.sign == "%":
        return as_percentage(number)
    if form.unit:
        return clock_text(number) if form.unit == CLOCK else f"{as_text(number)} {form.unit}"
    return f"{'-' * (number < 0)}{form.sign}{as_text(abs(number))}"
