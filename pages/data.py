"""Data: bring a table, say what to predict, and see how it was read."""

from functools import partial

import streamlit as st

from dtviz.explain.preparation import step_sentences
from dtviz.ui.data import columns, findings, grid, prepare, roles, source
from dtviz.ui.data.state import DataState
from dtviz.ui.data.welcome import sample_tree, welcome
from dtviz.ui.session.inbox import abandonable
from dtviz.ui.session.session import Session
from dtviz.ui.shell.frame import open_page, page_file
from dtviz.ui.shell.settings import stored_notice
from dtviz.ui.views.actions import guarded
from dtviz.ui.views.summary_bar import history_buttons
from dtviz.ui.views.widgets import alert, button, say, tabs


def grow(session: Session) -> None:
    grid.use_cells(session)
    if not session.has_unused_cells and roles.obstacle(session) is None:
        st.switch_page(page_file("grow"))


def table_panels(session: Session) -> None:
    project, t = session.project, session.t
    if not project.has_working:
        stored_notice(session, project)
        st.page_link(page_file("grow"), label=t("data.see_tree"))
        for sentence in step_sentences(project.tree.schema.preparation, t):
            say(sentence, "quiet")
        return
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            roles.how_it_was_read(session)
            history_buttons(session)
            if session.document.source is not None and session.document.source.sample is None:
                source.reading_options(session)
        obstacle = roles.obstacle(session)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            roles.role_pickers(session)
            st.space("stretch")
            possible = obstacle is None or session.has_unused_cells
            go = abandonable(session, partial(grow, session))
            button(session, t("data.grow"), "grow", go, type="primary", disabled=not possible)
        if obstacle is not None:
            with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
                alert("error", obstacle)
                roles.way_out(session)
        findings.findings(session)
    labels = {"look": t("data.look"), "prepare": prepare.tab_label(session), "type": t("data.type")}
    tab = tabs(session, session.state(DataState).tab, "data_tab", labels)
    if tab == "type":
        grid.grid_editor(session)
    elif tab == "prepare":
        prepare.prepare_panel(session)
    else:
        left, right = st.columns([5, 4], gap="medium")
        with left:
            roles.preview(session)
        with right:
            columns.column_list(session)


def show() -> None:
    session = open_page(settings=False)
    beside = welcome(session)
    table_panels(session)
    if beside is not None and roles.obstacle(session) is None:
        with beside, guarded(session):
            sample_tree(session)


show()
