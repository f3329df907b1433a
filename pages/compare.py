"""Compare: several trees on the same rows, where they part, and how far their scores can be trusted."""

import streamlit as st

from dtviz.explain.weighting import weighting_notes
from dtviz.ui.compare.lineup import controls, line_up
from dtviz.ui.compare.plots import plots_panel, stability_panel
from dtviz.ui.compare.scores import scores_panel
from dtviz.ui.compare.state import CompareState
from dtviz.ui.compare.trees import trees_panel
from dtviz.ui.compare.versions import versions_panel
from dtviz.ui.shell.frame import open_page
from dtviz.ui.views.widgets import say, tabs

PANELS = {"trees": trees_panel, "scores": scores_panel, "plots": plots_panel, "stability": stability_panel}


def show() -> None:
    session = open_page()
    t = session.t
    if not session.project.table.has_rows:
        st.info(t("compare.without_rows"))
        return
    with st.container(key="compare_tools", horizontal=True, vertical_alignment="center"):
        labels = {
            name: t(f"compare.tab.{name}")
            for name in (*["versions"] * bool(session.project.versions), *PANELS)
        }
        tab = tabs(session, session.state(CompareState).tab, "compare_tab", labels)
        if tab != "versions":
            controls(session)
    if tab == "versions":
        versions_panel(session)
    elif (lineup := line_up(session)) is not None:
        for note in weighting_notes(lineup.projects[0].tree, t, lineup.projects[0].test_rows):
            say(note, "quiet")
        PANELS[tab](session, lineup)


show()
