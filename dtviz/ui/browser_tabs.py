"""Several tabs on one work: links between pages name it, and a tab redraws when another changes it."""

import json

import streamlit as st

from dtviz.ui.component import web_file
from dtviz.ui.session import address_query
from dtviz.ui.visit import Visit


def keep_tabs_together(visit: Visit) -> None:
    """Call this after the run's actions, so that the other tabs hear of what they changed."""
    cells = visit.draft.cells if visit.draft and visit.has_unused_cells else None
    version = [str(id(value)) for value in (visit.work, visit.proposal, cells)]  # each is only ever replaced
    state = json.dumps({"query": address_query(visit), "version": " ".join(version)})
    st.html(f"<style>{web_file('browser_tabs.css')}</style>")
    with st.container(key="other_tabs"):
        st.button(visit.t("shell.redraw"), key="redraw")  # a script's only way to ask for a run
        st.html(
            f"<script>{{{web_file('browser_tabs.js')}\nglobalThis.dtvizTabs.show({state});}}</script>",
            unsafe_allow_javascript=True,
        )
