"""Showing rows of a user's table, with numbers and dates as the tree reads them."""

from collections.abc import Collection
from typing import Any

import pandas as pd
import streamlit as st

from dtviz.data.cells.numbers import CLOCK
from dtviz.data.conventions import Conventions
from dtviz.data.roles import kind_of
from dtviz.i18n.numbers import clock_text

ROW_HEIGHT = 28


def show_rows(rows: pd.DataFrame, computed: Collection[str] = (), **options: Any) -> None:
    """The `computed` columns are ours, not the user's, and are rounded."""
    formats = {name: _format(column, 6 if name in computed else 15) for name, column in rows.items()}
    options.setdefault("hide_index", True)
    st.dataframe(rows, row_height=ROW_HEIGHT, placeholder="", column_config=formats, **options)


def _format(column: pd.Series, digits: int) -> Any:
    # Streamlit's default rounds to four places, and its "plain" shows 95 as 95.00000000000001.
    if column.dtype.kind == "f":
        return st.column_config.NumberColumn(format=f"%.{digits}g")
    if column.dtype.kind == "M" and (column.dropna().dt.normalize() == column.dropna()).all():
        return st.column_config.DateColumn()
    return st.column_config.Column()


def with_clock_times(rows: pd.DataFrame, conventions: Conventions | None) -> pd.DataFrame:
    """A table holds times as seconds."""
    forms = conventions.columns if conventions else ()
    names = [
        form.name
        for form in forms
        if form.unit == CLOCK and form.name in rows and kind_of(rows[form.name]) == "number"
    ]
    return rows.assign(**{name: rows[name].map(clock_text, na_action="ignore") for name in names})
