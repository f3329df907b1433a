"""Prune: drag alpha or pick another pruner, and see which branches go and why."""

import streamlit as st

from dtviz.ui.prune import ccp, evidence, methods
from dtviz.ui.prune.state import PruneState
from dtviz.ui.shell.frame import open_page
from dtviz.ui.views.actions import guarded
from dtviz.ui.views.summary_bar import summary_bar
from dtviz.ui.views.widgets import choice, say, tabs


def show() -> None:
    session = open_page()
    project, t, state = session.project, session.t, session.state(PruneState)
    if not project.has_working:
        st.info(t("prune.without_rows"))
        return
    curve = ccp.current_curve(session) if methods.uses_slider(project) else None
    compact = choice(
        session,
        st.sidebar.toggle,
        t("prune.compact"),
        state.compact,
        key="compact",
        default=False,
        help=t("prune.compact_help"),
    )
    if curve is not None:
        with st.sidebar:
            ccp.cost_picker(session)
    view = methods.pruning_view(session, compact)
    view.has_overview = curve is None  # the slider has the map under it
    left, right = st.container(key="beside").columns([3, 2])
    with left:
        summary_bar(session)
        methods.show_pruned(session, view, curve)
    with right, st.container(key="pruning"), guarded(session):
        methods.method_picker(session)
        if curve is None:
            methods.method_settings(session)
        else:
            ccp.alpha_slider(session, curve)
            ccp.alpha_map(session, curve, view)
            ccp.alpha_buttons(session)
        if project.hand_edits:
            say(t("prune.edits_kept"), "quiet")
        labels = {"nodes": t("prune.by_node"), "methods": t("prune.side_by_side")}
        if tabs(session, state.tab, "prune_tab", labels) == "methods":
            methods.side_by_side(session)
        elif curve is None:
            evidence.verdicts_table(session, view)
        else:
            evidence.links_table(session, view)


show()
