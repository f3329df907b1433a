"""Prune: drag alpha or pick another pruner, and see which branches go and why."""

import streamlit as st

from dtviz.project import GrownProject
from dtviz.ui.actions import guarded
from dtviz.ui.prune import ccp, evidence, methods
from dtviz.ui.prune.state import PruneState
from dtviz.ui.shell import open_page
from dtviz.ui.summary_bar import summary_bar
from dtviz.ui.widgets import choice, say, tabs


def show() -> None:
    visit = open_page()
    project, t, state = visit.project, visit.t, visit.state(PruneState)
    if not isinstance(project, GrownProject):
        st.info(t("prune.without_rows"))
        return
    curve = ccp.current_curve(visit) if methods.uses_slider(project) else None
    compact = choice(
        visit,
        st.sidebar.toggle,
        t("prune.compact"),
        state.compact,
        key="compact",
        default=False,
        help=t("prune.compact_help"),
    )
    if curve is not None:
        with st.sidebar:
            ccp.cost_picker(visit)
    view = methods.pruning_view(visit, compact)
    view.has_overview = curve is None  # the slider has the map under it
    left, right = st.container(key="beside").columns([3, 2])
    with left:
        summary_bar(visit)
        methods.show_pruned(visit, view, curve)
    with right, st.container(key="pruning"), guarded(visit):
        methods.method_picker(visit)
        if curve is None:
            methods.method_settings(visit)
        else:
            ccp.alpha_slider(visit, curve)
            ccp.alpha_map(visit, curve, view)
            ccp.alpha_buttons(visit)
        if project.hand_edits:
            say(t("prune.edits_kept"), "quiet")
        labels = {"nodes": t("prune.by_node"), "methods": t("prune.side_by_side")}
        if tabs(visit, state.tab, "prune_tab", labels) == "methods":
            methods.side_by_side(visit)
        elif curve is None:
            evidence.verdicts_table(visit, view)
        elif project.max_leaves is None:
            evidence.links_table(visit, view)


show()
