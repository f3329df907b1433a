"""Saying what a table's columns are for, and what looks wrong with it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from dtviz.data.advice import Advice, advise
from dtviz.data.profile import profile
from dtviz.data.reading import convert_column
from dtviz.data.reading.options import KINDS
from dtviz.data.roles import kind_of
from dtviz.data.schema import Task
from dtviz.errors import DtvizError
from dtviz.ui import work
from dtviz.ui.data.source import read_with
from dtviz.ui.data.state import DataState
from dtviz.ui.data.steps import tell_of_unfit
from dtviz.ui.inbox import queue
from dtviz.ui.rows_view import show_rows
from dtviz.ui.visit import Tone, Visit
from dtviz.ui.widgets import alert, bound, button, literal, say

PREVIEW_ROWS = 200
NOTES_IN_VIEW = 3

Remedy = tuple[str, Callable[[], None]]


def _frame(visit: Visit) -> pd.DataFrame:
    assert visit.project.table is not None
    return visit.project.table.frame


def role_pickers(visit: Visit) -> None:
    project, t, frame = visit.grown, visit.t, _frame(visit)

    def set_task(task: Task) -> None:
        if task == "regression" and kind_of(frame[project.target]) != "number":
            visit.state(DataState).task_refused = True
        else:
            visit.propose(work.with_task(visit.grown, task))

    def set_features(names: list[str]) -> None:
        visit.propose(visit.grown.changed(features=tuple(name for name in frame.columns if name in names)))

    others = [name for name in frame.columns if name != project.target]
    bound(
        visit,
        st.selectbox,
        t("data.target"),
        key="target",
        value=project.target,
        change=lambda name: visit.propose(work.with_target(visit.grown, name)),
        options=list(frame.columns),
        help=t("data.target_help"),
        width=260,
    )
    bound(
        visit,
        st.segmented_control,
        t("data.task"),
        key="task",
        value=project.task,
        change=set_task,
        options=["classification", "regression"],
        format_func=lambda task: t(f"data.{task}"),
        required=True,
        help=t("data.task_help"),
    )
    with st.popover(t("data.features", used=len(project.features), total=len(others)), key="features_menu"):
        bound(
            visit,
            st.multiselect,
            t("data.features_label"),
            key="features",
            value=list(project.features),
            change=set_features,
            options=others,
            placeholder=t("data.choose_columns"),
            width=460,
            wrap=True,
        )


def obstacle(visit: Visit) -> str | None:
    """Why no tree can be grown from the roles as they stand, with the way out."""
    try:
        rows = len(visit.grown.dataset)
    except DtvizError as error:
        return error.message(visit.t)
    return visit.t("bar.one_row") if rows == 1 else None


def findings(visit: Visit) -> None:
    """Questions, warnings and hints about the table, each with its one-click remedy; the gravest first."""
    project, t, source, frame = visit.grown, visit.t, visit.work.source, _frame(visit)
    if (state := visit.state(DataState)).task_refused:
        state.task_refused = False
        alert("warning", t("data.needs_numbers", target=project.target))
    found: list[tuple[Tone, str, list[Remedy]]] = []
    for question in source.reading.questions if source else ():
        found.append(
            (
                "warning",
                question.message(t),
                [(c.label(t), partial(read_with, visit, c.options)) for c in question.choices],
            )
        )
    roles = project.target, project.task, project.features, project.copies_together
    for advice in project.remember("advice", roles, lambda: advise(frame, *roles)):
        label, remedy = advice.remedy_label(t), partial(_follow, visit, advice)
        found.append(
            ("warning" if advice.warning else "info", advice.message(t), [(label, remedy)] if label else [])
        )
    # These come last, since the reader has already dealt with what they report.
    for note in source.reading.notes if source else ():
        if note.warning or note.remedy:
            remedies: list[Remedy] = (
                [(note.remedy.label(t), partial(read_with, visit, note.remedy.options))]
                if note.remedy
                else []
            )
            found.append(("warning" if note.warning else "info", note.message(t), remedies))
    found.sort(key=lambda finding: finding[0] != "warning")
    rest = None
    for index, (tone, text, remedies) in enumerate(found):
        if index == NOTES_IN_VIEW:
            rest = st.expander(t("data.more_findings", count=len(found) - index))
        with (rest or st).container(horizontal=True, wrap=False, vertical_alignment="center"):
            alert(tone, text)
            for number, (label, action) in enumerate(remedies):
                key = f"remedy_{index}_{number}"
                button(
                    visit, literal(label), key, action, subject=text, version=lambda: id(visit.project.table)
                )


def _follow(visit: Visit, advice: Advice) -> None:
    visit.propose(work.with_remedy(visit.grown, advice))


def how_it_was_read(visit: Visit) -> None:
    t, source, frame = visit.t, visit.work.source, _frame(visit)
    assert visit.project.table is not None
    name = t(f"sample.{source.sample}.name") if source and source.sample else visit.project.table.name
    with st.container(key="table_name"):
        say(t("data.size", name=name, rows=len(frame), columns=frame.shape[1]), "lead")
        if source is not None and source.sample is not None:
            credit = t("data.credit", credit=t(f"sample.{source.sample}.credit"))
            say(f"{t(f'sample.{source.sample}.teaches')} {credit}", "quiet")
        elif source is not None:
            say(
                " ".join(
                    note.message(t) for note in source.reading.notes if not (note.warning or note.remedy)
                ),
                "quiet",
            )


def preview(visit: Visit) -> None:
    frame = _frame(visit)
    shown = frame.head(min(PREVIEW_ROWS, 20_000 // frame.shape[1] + 1))
    show_rows(shown, height=290)
    if len(shown) < len(frame):
        say(visit.t("data.first_rows", rows=len(shown)), "quiet")


def column_list(visit: Visit) -> None:
    """Each column with its kind, blanks and distribution. Its use and kind can be changed in place."""
    project, t, frame = visit.grown, visit.t, _frame(visit)
    profiles = project.remember("profile", None, lambda: profile(frame))
    kinds = {kind: t(f"data.kind.{kind}") for kind in KINDS}
    rows = pd.DataFrame(
        {
            "use": p.name in project.features,
            "name": p.name,
            "kind": kinds[p.kind],
            "blanks": p.blanks,
            "distinct": p.distinct,
            "spread": list(p.distribution),
        }
        for p in profiles
    )
    state = visit.state(DataState)
    key = f"columns_{state.column_edits}"

    def edited() -> None:
        state.column_edits += 1
        for row, changes in st.session_state[key]["edited_rows"].items():
            name = profiles[int(row)].name
            if "use" in changes and name != project.target:
                queue(visit, partial(set_use, visit, name, changes["use"]))
            if "kind" in changes:
                kind = next(kind for kind in kinds if kinds[kind] == changes["kind"])
                queue(visit, partial(set_kind, visit, name, kind))

    config = st.column_config
    columns = {
        "use": config.CheckboxColumn(t("data.column.use"), width=62),
        "name": config.TextColumn(t("data.column.name")),
        "kind": config.SelectboxColumn(
            t("data.column.kind"),
            options=list(kinds.values()),
            required=True,
            help=t("data.column.kind_help"),
            width=80,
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


def set_use(visit: Visit, name: str, used: bool) -> None:
    project = visit.grown
    wanted = {*project.features, name} if used else set(project.features) - {name}
    visit.propose(
        project.changed(features=tuple(column for column in _frame(visit).columns if column in wanted))
    )


def set_kind(visit: Visit, name: str, kind: str) -> None:
    source, table = visit.work.source, visit.grown.table
    column = table.preparation.source_of(name)
    if source is not None:
        read_with(visit, replace(source.options, kinds=source.options.kinds_with(column, kind)))
        return
    frame = table.original.frame.copy(deep=False)
    frame[column] = convert_column(frame[column], kind)
    visit.propose(project := work.with_original(visit.grown, replace(table.original, frame=frame)))
    tell_of_unfit(visit, project)
