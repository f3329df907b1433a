"""Predict: one case with its path and its reasons, or every row of a file."""

import streamlit as st

from dtviz.explain.case import Case
from dtviz.ui.predict.answer import answer_panel, lit_tree
from dtviz.ui.predict.file import file_panel
from dtviz.ui.predict.form import PredictState, case_form
from dtviz.ui.shell.frame import open_page
from dtviz.ui.views.actions import guarded
from dtviz.ui.views.widgets import tabs


def show() -> None:
    session = open_page(settings=False)
    tree, t = session.project.tree, session.t
    labels = {"case": t("predict.tab.case"), "file": t("predict.tab.file")}
    if tabs(session, session.state(PredictState).tab, "predict_tab", labels) == "file":
        file_panel(session)
        return
    form, answer, drawing = st.container(key="beside").columns([22, 30, 48])
    with form:
        entry = case_form(session)
    case = Case.of(tree, entry.cells)
    with answer, st.container(key="answer"), guarded(session):
        answer_panel(session, case, entry)
    with drawing:
        lit_tree(session, case)


show()
