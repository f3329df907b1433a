"""The button that downloads a tree's whole derivation."""

import streamlit as st

from dtviz.ui.session.session import Session


def solution_button(session: Session) -> None:
    project, t = session.project, session.t
    if not project.has_working:
        return

    def page() -> str:
        from dtviz.export.solution import worked_solution

        return worked_solution(project, t)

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
