"""The button that downloads a tree's whole derivation."""

import streamlit as st

from dtviz.ui.visit import Visit


def solution_button(visit: Visit) -> None:
    project, t = visit.project, visit.t

    def page() -> str:
        from dtviz.export.solution import worked_solution

        return worked_solution(project, t)

    if project.has_rows:
        st.sidebar.download_button(
            t("solution.button"),
            page,
            "worked-solution.html",
            "text/html",
            key="solution",
            help=t("solution.help"),
            on_click="ignore",
            width="stretch",
            icon=":material/download:",
        )
