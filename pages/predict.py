"""Predict: one case with its path and its reasons, every row of a file, or a check on later rows."""

from dtviz.evaluate.policy import policy
from dtviz.explain.case import Case
from dtviz.ui.predict.answer import answer_panel, lit_tree, reasons_panel
from dtviz.ui.predict.check import check_panel
from dtviz.ui.predict.file import file_panel
from dtviz.ui.predict.form import PredictState, case_form
from dtviz.ui.shell.frame import open_page
from dtviz.ui.views.actions import guarded
from dtviz.ui.views.tree_view import beside
from dtviz.ui.views.widgets import tabs


def show() -> None:
    session = open_page(settings=False)
    labels = {name: session.t(f"predict.tab.{name}") for name in ("case", "file", "check")}
    if (tab := tabs(session, session.state(PredictState).tab, "predict_tab", labels)) != "case":
        (file_panel if tab == "file" else check_panel)(session)
        return
    drawing, panel = beside("case")
    lead, form, reasons = panel.container(key="answer"), panel.container(), panel.container(key="reasons")
    with form:
        entry = case_form(session)
    case = Case.of(policy(session.project), entry.cells)
    with lead, guarded(session):
        answer_panel(session, case, entry)
    with reasons, guarded(session):
        reasons_panel(session, case)
    with drawing:
        lit_tree(session, case)


show()
