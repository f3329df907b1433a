"""Showing rows of a user's table, with numbers and dates as the tree reads them."""

from collections.abc import Collection
from typing import Any

import pandas as pd
import streamlit as st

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
