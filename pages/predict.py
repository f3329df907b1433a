"""Predict: one case with its path and its reasons, or every row of a file."""

import streamlit as st

from dtviz.explain.case import Case
from dtviz.ui.actions import guarded
from dtviz.ui.predict.answer import answer_panel, lit_tree
from dtviz.ui.predict.file import file_panel
from dtviz.ui.predict.form import PredictState, case_form
from dtviz.ui.shell import open_page
from dtviz.ui.widgets import tabs


def show() -> None:
    visit = open_page(settings=False)
    tree, t = visit.project.complete_tree, visit.t
    labels = {"case": t("predict.tab.case"), "file": t("predict.tab.file")}
    if tabs(visit, visit.state(PredictState).tab, "predict_tab", labels) == "file":
        file_panel(visit)
        return
    form, answer, drawing = st.container(key="beside").columns([22, 30, 48])
    with form:
        entry = case_form(visit)
    case = Case.of(tree, entry.cells)
    with answer, st.container(key="answer"), guarded(visit):
        answer_panel(visit, case, entry)
    with drawing:
        lit_tree(visit, case)


show()
