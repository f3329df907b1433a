"""Data: bring a table, say what to predict, and see how it was read."""

from functools import partial

import streamlit as st

from dtviz.explain.preparation import step_sentences
from dtviz.project import StoredProject
from dtviz.ui.actions import guarded
from dtviz.ui.data import columns, findings, grid, prepare, roles, source
from dtviz.ui.data.state import DataState
from dtviz.ui.data.welcome import sample_tree, welcome
from dtviz.ui.inbox import abandonable
from dtviz.ui.shell import open_page, page_file
from dtviz.ui.sidebar import stored_notice
from dtviz.ui.summary_bar import history_buttons
from dtviz.ui.visit import Visit
from dtviz.ui.widgets import alert, button, say, tabs


def grow(visit: Visit) -> None:
    grid.use_cells(visit)
    if not visit.has_unused_cells and roles.obstacle(visit) is None:
        st.switch_page(page_file("grow"))


def table_panels(visit: Visit) -> None:
    project, t = visit.project, visit.t
    if isinstance(project, StoredProject):
        stored_notice(visit, project)
        st.page_link(page_file("grow"), label=t("data.see_tree"))
        for sentence in step_sentences(project.tree.schema.preparation, t):
            say(sentence, "quiet")
        return
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            roles.how_it_was_read(visit)
            history_buttons(visit)
            if visit.work.source is not None and visit.work.source.sample is None:
                source.reading_options(visit)
        obstacle = roles.obstacle(visit)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            roles.role_pickers(visit)
            st.space("stretch")
            possible = obstacle is None or visit.has_unused_cells
            go = abandonable(visit, partial(grow, visit))
            button(visit, t("data.grow"), "grow", go, type="primary", disabled=not possible)
        if obstacle is not None:
            alert("error", obstacle)
        findings.findings(visit)
    labels = {"look": t("data.look"), "prepare": prepare.tab_label(visit), "type": t("data.type")}
    tab = tabs(visit, visit.state(DataState).tab, "data_tab", labels)
    if tab == "type":
        grid.grid_editor(visit)
    elif tab == "prepare":
        prepare.prepare_panel(visit)
    else:
        left, right = st.columns([5, 4], gap="medium")
        with left:
            roles.preview(visit)
        with right:
            columns.column_list(visit)


def show() -> None:
    visit = open_page(settings=False)
    beside = welcome(visit)
    table_panels(visit)
    if beside is not None and roles.obstacle(visit) is None:
        with beside, guarded(visit):
            sample_tree(visit)


show()
