"""The Prepare tab: one column and one tool at a time, beside the steps taken so far."""

from functools import partial

import streamlit as st

from dtviz.data.offers import levels_of
from dtviz.data.roles import kind_of
from dtviz.data.scales import MOST_LEVELS
from dtviz.data.steps import Rename, TwoClasses
from dtviz.errors import DtvizError
from dtviz.ui.data import steps, tools
from dtviz.ui.data.new_column import can_give_columns, new_column
from dtviz.ui.data.state import DataState
from dtviz.ui.data.tools import Bench
from dtviz.ui.session.session import Session
from dtviz.ui.views.widgets import bound, choice

_TOOLS = {
    "order": tools.order,
    "labels": tools.labels,
    "blanks": tools.blanks,
    "keep": tools.keep_rows,
    "two": tools.two_classes,
    "new": new_column,
}


def tab_label(session: Session) -> str:
    count = len(session.project.table.preparation.steps)
    return session.t("prepare.tab_steps", count=count) if count else session.t("prepare.tab")


def open_tool(session: Session, source: str, tool: str) -> None:
    state = session.state(DataState)
    state.tab.pick("prepare")
    state.column.pick(source)
    state.tool.pick(tool)


def prepare_panel(session: Session) -> None:
    left, right = st.columns([3, 2], gap="large")
    with left, st.container(key="bench"):
        bench = _column_picker(session)
        offered = _tools_for(bench)
        tool = choice(
            session,
            st.segmented_control,
            session.t("shell.view"),
            session.state(DataState).tool,
            key="prepare_tool",
            default=offered[0],
            options=offered,
            format_func=lambda name: session.t(f"prepare.tool.{name}"),
            required=True,
            subject=tuple(offered),
            label_visibility="collapsed",
        )
        _TOOLS[tool](bench)
    with right:
        steps.step_list(session)


def _column_picker(session: Session) -> Bench:
    project, t = session.project, session.t
    preparation = project.table.preparation
    with st.container(horizontal=True):
        source = choice(
            session,
            st.selectbox,
            t("prepare.column"),
            session.state(DataState).column,
            key="prepare_column",
            default=preparation.source_of(project.target),
            options=list(project.table.original_frame.columns),
            format_func=preparation.name_of,
            subject=tuple(project.table.frame.columns),
        )
        bound(
            session,
            st.text_input,
            t("prepare.name"),
            key="prepare_name",
            value=preparation.name_of(source),
            change=partial(_rename, session, source),
            subject=source,
        )
    return Bench(session, source)


def _tools_for(bench: Bench) -> list[str]:
    is_date, is_split = kind_of(bench.cells) == "date", bench.step(TwoClasses) is not None
    is_target = bench.name == bench.session.project.target
    useful = {
        # No learner uses the order of the target's classes.
        "order": not (is_split or is_target) and levels_of(bench.table.frame[bench.name]),
        "labels": not (is_split or is_date) and (bench.has_values or len(bench.counts) <= MOST_LEVELS),
        "blanks": not is_date,
        "keep": True,
        "new": can_give_columns(bench),
        "two": is_split or (is_target and not is_date and len(bench.counts) > 2),
    }
    return [tool for tool in _TOOLS if useful[tool]]


def _rename(session: Session, source: str, typed: str) -> None:
    table, name = session.project.table, " ".join(typed.split()) or source
    if name != table.preparation.name_of(source) and name in table.frame.columns:
        raise DtvizError("prepare.name_taken", name=name)
    if name == source:
        steps.remove(session, Rename, source)
    else:
        steps.add(session, Rename(source, name))
