"""The list of columns, in which a column's use and kind can be changed."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from dtviz.cache import cached
from dtviz.change import with_features, with_original
from dtviz.data.offers import levels_of
from dtviz.data.profile import ColumnProfile, profile
from dtviz.data.reading import convert_column
from dtviz.data.reading.options import KINDS
from dtviz.data.roles import is_ordered, kind_of
from dtviz.data.scales import MOST_LEVELS
from dtviz.data.steps import Blanks
from dtviz.data.table import Table
from dtviz.errors import DtvizError
from dtviz.ui.data import steps
from dtviz.ui.data.prepare import open_tool
from dtviz.ui.data.roles import set_weight
from dtviz.ui.data.source import read_with
from dtviz.ui.data.state import DataState
from dtviz.ui.data.tools import Bench, unorder
from dtviz.ui.session.inbox import queue
from dtviz.ui.session.session import Session


def column_list(session: Session) -> None:
    """Each column with its kind, blanks and distribution. Its use and kind can be changed in place."""
    project, t, profiles = session.project, session.t, _profiles(session.project.table)
    kinds = {kind: t(f"data.kind.{kind}") for kind in (*KINDS, "ordered", "weight")}
    rows = pd.DataFrame(
        {
            "use": p.name in project.features,
            "name": p.name,
            "kind": kinds[_kind_shown(session, p.name)],
            "blanks": p.blanks,
            "distinct": p.distinct,
            "spread": list(p.distribution),
        }
        for p in profiles
    )
    state = session.state(DataState)
    key = f"columns_{state.column_edits}"

    def edited() -> None:
        state.column_edits += 1
        for row, changes in st.session_state[key]["edited_rows"].items():
            name = profiles[int(row)].name
            if "use" in changes and name != project.target:
                queue(session, partial(set_use, session, name, changes["use"]))
            if "kind" in changes:
                kind = next(kind for kind in kinds if kinds[kind] == changes["kind"])
                queue(session, partial(set_kind, session, name, kind))

    config = st.column_config
    columns = {
        "use": config.CheckboxColumn(t("data.column.use"), width=62),
        "name": config.TextColumn(t("data.column.name")),
        "kind": config.SelectboxColumn(
            t("data.column.kind"),
            options=list(kinds.values()),
            required=True,
            help=t("data.column.kind_help"),
            width=90,
        ),
        "blanks": config.NumberColumn(t("data.column.blanks"), width=60),
        "distinct": config.NumberColumn(t("data.column.distinct"), width=66),
        "spread": config.BarChartColumn(t("data.column.spread"), y_min=0, color="#3a94d6", width=80),
    }
    st.data_editor(
        rows,
        key=key,
        on_change=edited,
        column_config=columns,
        disabled=["name", "blanks", "distinct", "spread"],
        hide_index=True,
        height=290,
        row_height=28,
    )


@cached
def _profiles(table: Table) -> list[ColumnProfile]:
    return profile(table.frame)


def _kind_shown(session: Session, name: str) -> str:
    cells = session.project.table.frame[name]
    return "weight" if name == session.project.weight else "ordered" if is_ordered(cells) else kind_of(cells)


def set_use(session: Session, name: str, used: bool) -> None:
    features = set(session.project.features)
    session.propose(with_features(session.project, features | {name} if used else features - {name}))


def set_kind(session: Session, name: str, kind: str) -> None:
    """An order, or being the weights, is something more than what the cells are read as."""
    if name in session.project.table.preparation.formulas:
        raise DtvizError("prepare.new_has_its_kind", column=name)
    bench, now = Bench(session, session.project.table.preparation.source_of(name)), _kind_shown(session, name)
    codes = bench.step(Blanks)
    if kind == "weight":
        set_weight(session, name)
    elif kind == "ordered":
        if not levels_of(bench.table.frame[name]):
            raise DtvizError("prepare.cannot_order", most=MOST_LEVELS)
        open_tool(session, bench.source, "order")
    elif (now, kind) == ("weight", "number"):
        set_weight(session, None)
    elif (now, kind) == ("ordered", "category"):
        unorder(bench)
    elif codes and codes.numbers and kind == kind_of(bench.original) == "category":
        steps.add(session, replace(codes, numbers=None))
    else:
        _read_as(session, name, kind)


def _read_as(session: Session, name: str, kind: str) -> None:
    source, table = session.document.source, session.project.table
    column = table.preparation.source_of(name)
    if source is not None:
        read_with(session, replace(source.options, kinds=source.options.kinds_with(column, kind)))
        return
    frame = table.original_frame.copy(deep=False)
    frame[column] = convert_column(frame[column], kind)
    steps.propose(session, with_original(session.project, replace(table.original, original_frame=frame)))
