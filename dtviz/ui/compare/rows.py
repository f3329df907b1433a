"""Listing some of a table's rows, with the trees' answers in front."""

import numpy as np
import pandas as pd
import streamlit as st

from dtviz.data.table import Table
from dtviz.export.sheets import csv_bytes
from dtviz.ui.session.session import Session
from dtviz.ui.views.rows_view import show_rows
from dtviz.ui.views.widgets import say

ROWS_SHOWN = 200


def list_rows(
    session: Session, table: Table, positions: np.ndarray, answers: dict[str, np.ndarray], key: str
) -> None:
    t, target = session.t, session.project.target

    def frame(count: int | None = None) -> pd.DataFrame:
        rows = table.frame.iloc[positions[:count]].reset_index(drop=True)
        front = {t("compare.row"): positions[:count] + 1} | {
            name: own[:count] for name, own in answers.items()
        }
        named = {}
        for name, values in front.items():
            while name in rows.columns:
                name += "_"
            named[name] = values
        return pd.concat(
            [pd.DataFrame(named), rows.filter([target]), rows.drop(columns=target, errors="ignore")], axis=1
        )

    if not len(positions):
        return
    height = min(250, 32 + 28 * (len(positions) + 1))
    show_rows(frame(ROWS_SHOWN), answers, height=height)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            t("inspector.download", rows=len(positions)),
            lambda: csv_bytes(frame(), for_excel=True),
            "rows.csv",
            "text/csv",
            key=key,
            on_click="ignore",
        )
        if len(positions) > ROWS_SHOWN:
            say(t("compare.first_rows", count=ROWS_SHOWN), "quiet")
