"""Prune: drag alpha or pick another pruner, and see which branches go and why."""

import streamlit as st

from dtviz.ui.prune import ccp, evidence, methods
from dtviz.ui.prune.state import PruneState
from dtviz.ui.shell.frame import open_page
from dtviz.ui.views.actions import guarded
from dtviz.ui.views.summary_bar import summary_bar
from dtviz.ui.views.tree_view import ROOM, beside, project_view
from dtviz.ui.views.widgets import say, tabs


def show() -> None:
    session = open_page()
    project, t = session.project, session.t
    if not project.has_working:
        st.info(t("prune.without_rows"))
        return
    curve = ccp.current_curve(session) if methods.uses_slider(project) else None
    view = project_view(session, "grown_tree", as_grown=True, room=(ROOM[0], ROOM[1] - 20))
    left, right = beside("pruning")
    with left:
        methods.show_pruned(view, curve, overview=True)
    with right, guarded(session):
        if curve is None:
            summary_bar(session)
            methods.method_picker(session)
            methods.method_settings(session)
        else:
            ccp.alpha_slider(session, curve)
            ccp.alpha_buttons(session)
        if project.hand_edits:
            say(t("prune.edits_kept"), "quiet")
        labels = {"nodes": t("prune.by_node"), "methods": t("prune.side_by_side")}
        tab = tabs(session, session.state(PruneState).tab, "prune_tab", labels, closed=curve is not None)
        if tab == "methods":
            if curve is not None:
                methods.method_picker(session)
                ccp.cost_picker(session)
            methods.side_by_side(session)
        elif tab == "nodes":
            evidence.evidence_panel(view)


show()
