"""Segments: which groups matter, how surely, and the rows to act on."""

import streamlit as st

from dtviz.evaluate.segments import segments
from dtviz.ui.segments.finding import finding_bar
from dtviz.ui.segments.flow import flow_panel
from dtviz.ui.segments.gains import curve_panel, importance_panel, table_panel
from dtviz.ui.segments.state import SegmentsState
from dtviz.ui.shell import open_page
from dtviz.ui.size_note import size_note
from dtviz.ui.summary_bar import history_buttons
from dtviz.ui.tree_controls import leaves_control, outcome_picker
from dtviz.ui.widgets import tabs

PANELS = {"flow": flow_panel, "curve": curve_panel, "table": table_panel, "importance": importance_panel}


def show() -> None:
    visit = open_page(settings=False)
    found, t = segments(visit.project), visit.t
    finding_bar(visit, found)
    with st.container(key="segment_tools", horizontal=True, vertical_alignment="center", gap="small"):
        labels = {name: t(f"segments.tab.{name}") for name in PANELS}
        tab = tabs(visit, visit.state(SegmentsState).tab, "segments_tab", labels)
        history_buttons(visit)
        outcome_picker(visit, found.outcome, inline=True)
        leaves_control(visit)
    with st.container(key="notes"):
        size_note(visit)
    PANELS[tab](visit, found)


show()
