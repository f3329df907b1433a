"""Segments: which groups matter, how surely, and the rows to act on."""

import streamlit as st

from dtviz.evaluate.segments import segments
from dtviz.ui.segments.decide import decision_menu, end_picker
from dtviz.ui.segments.finding import decision_notes, finding_bar
from dtviz.ui.segments.flow import flow_panel, unused_names_note
from dtviz.ui.segments.gains import curve_panel, importance_panel, profit_panel, table_panel
from dtviz.ui.segments.state import SegmentsState
from dtviz.ui.segments.take_away import csv_remark
from dtviz.ui.shell.frame import open_page
from dtviz.ui.views.size_note import size_note
from dtviz.ui.views.summary_bar import history_buttons
from dtviz.ui.views.tree_controls import leaves_control, outcome_picker
from dtviz.ui.views.widgets import tabs

PANELS = {
    "flow": flow_panel,
    "curve": curve_panel,
    "profit": profit_panel,
    "table": table_panel,
    "importance": importance_panel,
}


def show() -> None:
    session = open_page(settings=False)
    found, t, decision = segments(session.project), session.t, session.project.decision
    finding_bar(session, found)
    with st.container(key="segment_tools", horizontal=True, vertical_alignment="center", gap="small"):
        labels = {
            name: t(f"segments.tab.{name}")
            for name in PANELS
            if name != "profit" or (decision and decision.money)
        }
        tab = tabs(session, session.state(SegmentsState).tab, "segments_tab", labels)
        history_buttons(session)
        decision_menu(session, found)
        if found.outcome is None:
            end_picker(session)
        outcome_picker(session, found.outcome, inline=True)
        leaves_control(session)
    with st.container(key="notes"):
        decision_notes(session)
        csv_remark(session)
        size_note(session)
        unused_names_note(session)
    PANELS[tab](session, found)


show()
