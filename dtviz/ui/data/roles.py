"""Saying what a table's columns are for."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from dtviz.change import with_features, with_target, with_task, with_weight
from dtviz.data.reading.report import gathered
from dtviz.data.roles import kind_of
from dtviz.data.schema import Task
from dtviz.data.steps import KeepRows, Selection
from dtviz.errors import DtvizError
from dtviz.ui.data import steps
from dtviz.ui.data.state import DataState
from dtviz.ui.session.session import Session
from dtviz.ui.views.check_note import divide
from dtviz.ui.views.rows_view import show_rows, with_clock_times
from dtviz.ui.views.widgets import bound, button, say

PREVIEW_ROWS = 200
MOST_WORDING = 40  # characters


def role_pickers(session: Session) -> None:
    project, t, frame = session.project, session.t, session.project.table.frame

    def set_task(task: Task) -> None:
        if task == "regression" and kind_of(frame[project.target]) != "number":
            session.state(DataState).task_refused = True
        else:
            session.propose(with_task(session.project, task))

    def set_features(names: list[str]) -> None:
        session.propose(with_features(session.project, names))

    others = [name for name in frame.columns if name not in (project.target, project.weight, project.counts)]
    bound(
        session,
        st.selectbox,
        t("data.target"),
        key="target",
        value=project.target,
        change=lambda name: session.propose(with_target(session.project, name)),
        options=[name for name in frame.columns if name not in project.table.preparation.formulas],
        help=t("data.target_help"),
        width=260,
    )
    bound(
        session,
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
    counts = {"used": len(project.features), "total": len(others)}
    with st.popover(
        t(f"data.features{'_weighted' * bool(project.weight or project.counts)}", **counts),
        key="features_menu",
    ):
        bound(
            session,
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
        _other_roles(session)
    _wording(session)


def _wording(session: Session) -> None:
    project, t = session.project, session.t

    def change(name: str, text: str) -> None:
        wording = session.project.wording._replace(**{name: " ".join(text.split())})
        session.commit(session.project.changed(wording=wording))

    for name in ("unit", "deed") if project.task == "classification" else ("unit",):
        bound(
            session,
            st.text_input,
            t(f"data.{name}"),
            key=name,
            value=getattr(project.wording, name),
            change=partial(change, name),
            placeholder=t(f"data.{name}_hint"),
            help=t("data.wording_help"),
            max_chars=MOST_WORDING,
            width=150,
        )


def _other_roles(session: Session) -> None:
    project, t, frame = session.project, session.t, session.project.table.frame
    others, weight = (
        [name for name in frame.columns if name != project.target],
        project.weight or project.counts,
    )

    def picker(
        key: str, text: str, value: str | None, names: list[str], change: Callable[[str | None], None]
    ) -> None:
        bound(
            session,
            st.selectbox,
            t(text),
            key=key,
            value=value or "",
            change=lambda name: change(name or None),
            options=list(dict.fromkeys(["", *names, value or ""])),
            format_func=lambda name: (
                name or t("data.no_weight" if key == "weight" else "finding.check.no_column")
            ),
            help=t(f"{text.removesuffix('_column')}_help"),
        )

    with st.container(horizontal=True):
        picker(
            "group",
            "finding.check.group",
            project.group,
            others,
            lambda name: divide(session, name, session.project.time),
        )
        picker(
            "time",
            "finding.check.time_column",
            project.time,
            others,
            lambda name: divide(session, session.project.group, name),
        )
    if numbers := [name for name in others if kind_of(frame[name]) == "number"]:
        picker("weight", "data.weight", weight, numbers, partial(set_weight, session))
    if weight is not None:
        bound(
            session,
            st.toggle,
            t("finding.check.as_counts"),
            key="as_counts",
            value=project.counts is not None,
            change=lambda as_counts: set_weight(session, weight, as_counts),
            help=t("finding.check.as_counts_help"),
        )


def set_weight(session: Session, name: str | None, as_counts: bool | None = None) -> None:
    if name is not None and (
        name == session.project.target or kind_of(session.project.table.frame[name]) != "number"
    ):
        raise DtvizError("prepare.weight_kind", column=name)
    project = with_weight(session.project, name, as_counts=as_counts)
    if as_counts:
        _ = project.dataset  # refuses what cannot be counts
    session.propose(project)


def obstacle(session: Session) -> str | None:
    """Why no tree can be grown from the roles as they stand, with the way out."""
    try:
        rows = len(session.project.dataset)
    except DtvizError as error:
        return error.message(session.t)
    return session.t("bar.one_row") if rows == 1 else None


def way_out(session: Session) -> None:
    """A table may be too large to correct by hand."""
    project = session.project
    if (name := project.weight or project.counts) and not (project.table.frame[name] >= 0).all():
        step = KeepRows(project.table.preparation.source_of(name), Selection(least=0.0))
        button(
            session, session.t("data.drop_unweighted"), "drop_unweighted", partial(steps.add, session, step)
        )


def how_it_was_read(session: Session) -> None:
    t, source, frame = session.t, session.document.source, session.project.table.frame
    name = t(f"sample.{source.sample}.name") if source and source.sample else session.project.table.name
    with st.container(key="table_name"):
        total = len(session.project.table.original_frame)
        size = {"name": name, "rows": len(frame), "columns": frame.shape[1], "total": total}
        say(t("data.size" if len(frame) == total else "data.size_kept", **size), "lead")
        if source is not None and source.sample is not None:
            credit = t("data.credit", credit=t(f"sample.{source.sample}.credit"))
            say(f"{t(f'sample.{source.sample}.teaches')} {credit}", "quiet")
        elif source is not None and source.corrected is not None:
            say(t("data.corrected"), "quiet")
        elif source is not None:
            say(
                " ".join(
                    note.message(t)
                    for note in gathered(source.reading.remarks)
                    if not (note.warning or note.remedy)
                ),
                "quiet",
            )


def preview(session: Session) -> None:
    frame = session.project.table.frame
    shown = frame.head(min(PREVIEW_ROWS, 20_000 // frame.shape[1] + 1))
    show_rows(with_clock_times(shown, session.project.table.conventions), height=290)
    if len(shown) < len(frame):
        say(session.t("data.first_rows", rows=len(shown)), "quiet")
