"""For a paper: one tree's cut-offs, calibration and methods, and how steady its parts are."""

import streamlit as st

from dtviz.draw.calibration import calibration_svg
from dtviz.evaluate.segments import segments
from dtviz.explain.paper import auc_sentence, cut_off_table, methods_text, recurrence_tables
from dtviz.ui.session.session import Session
from dtviz.ui.views.panel import paragraph, show_panel
from dtviz.ui.views.table_view import captioned
from dtviz.ui.views.widgets import say


def paper_panel(session: Session) -> None:
    project, t = session.project, session.t
    found = segments(project)
    if found.auc is not None and (cut_offs := cut_off_table(found, t)).rows:
        plot = calibration_svg(found, t)
        left, right = st.columns([7, 3])
        with left:
            show_panel(
                session, "cut_offs", [paragraph(auc_sentence(found, t), "strong"), captioned(cut_offs)]
            )
        with right:
            show_panel(
                session, "calibration", [plot, paragraph(t("paper.calibration"), "quiet") * bool(plot)]
            )
    say(t("report.heading.settings"), "strong")
    st.code(methods_text(project, t), language=None, wrap_lines=True)


def recurrence_panel(session: Session) -> None:
    if session.project.has_working and (tables := recurrence_tables(session.project, session.t)):
        say(session.t("paper.would_come_back"), "lead")
        show_panel(session, "recurrence", list(map(captioned, tables)))
