"""Several tabs on one work: links between pages name it, and a tab redraws when another changes it."""

import json

import streamlit as st

from dtviz.ui.session.current import address_query
from dtviz.ui.session.session import Session
from dtviz.ui.views.component import web_file


def keep_tabs_together(session: Session) -> None:
    """Call this after the run's actions, so that the other tabs hear of what they changed."""
    cells = session.draft.rows if session.draft and session.has_unused_cells else None
    version = [
        str(id(value)) for value in (session.document, session.proposal, cells)
    ]  # each is only ever replaced
    state = json.dumps({"query": address_query(session), "version": " ".join(version)})
    with st.container(key="other_tabs"):
        st.button(session.t("shell.redraw"), key="redraw")  # a script's only way to ask for a run
        st.html(
            f"<script>{{{web_file('browser_tabs.js')}\nglobalThis.dtvizTabs.show({state});}}</script>",
            unsafe_allow_javascript=True,
        )
