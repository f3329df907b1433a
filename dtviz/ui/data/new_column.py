"""The tool that makes a new column from the one being prepared. It shows a few rows first."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st
from msgspec.structs import replace

from dtviz.data.cells.formulas import DATE_PARTS, FINENESS
from dtviz.data.new_columns import several_answers
from dtviz.data.preparing import for_scoring
from dtviz.data.roles import kind_of
from dtviz.data.schema import DAY, EPOCH
from dtviz.data.steps import Making, NewColumn, Preparation, columns_of
from dtviz.data.table import Table
from dtviz.errors import DtvizError
from dtviz.explain.preparation import end_text
from dtviz.i18n import Translator
from dtviz.ui.data import steps
from dtviz.ui.data.tools import Bench, typed_end
from dtviz.ui.session.state import Choice, PageState
from dtviz.ui.views.rows_view import show_rows
from dtviz.ui.views.widgets import alert, button, choice, say

ROWS_SHOWN, ROWS_SEARCHED = 4, 200
STATED_DATE = ""  # among the other columns


@dataclass
class NewColumnState(PageState):
    how: Choice[str] = field(default_factory=Choice)
    other: Choice[str] = field(default_factory=Choice)
    until: Choice[str] = field(default_factory=Choice)
    names: dict[str, Choice[str]] = field(default_factory=dict)  # typed, by the name that was offered


def date_part(table: Table, source: str, how: Any, t: Translator) -> NewColumn:
    labels = tuple(t(f"prepare.new.{how}s").split()) if how in ("month", "weekday") else ()
    return NewColumn(
        source, t(f"prepare.new.name.{how}", one=table.preparation.name_of(source)), how, labels=labels
    )


def can_give_columns(bench: Bench) -> bool:
    return kind_of(bench.cells) != "category" or _answers(bench) is not None


def new_column(bench: Bench) -> None:
    session, t = bench.session, bench.session.t
    if bench.name == session.project.target:
        say(t("prepare.new.is_target"), "small")
        return
    try:
        step = _answers(bench) if kind_of(bench.cells) == "category" else _chosen(bench)
    except DtvizError as error:
        alert("warning", error.message(t))
        return
    if step is not None:
        _preview(bench.table, step)
        button(
            session,
            t("prepare.new.add", count=len(step.formulas)),
            "add_column",
            partial(_add, bench, step),
            subject=step,
            type="primary",
        )


def _answers(bench: Bench) -> Making | None:
    return bench.table.cache.result(_answers_in, bench.table.original, bench.source)


def _answers_in(table: Table, source: str) -> Making | None:
    return several_answers(table.frame[source], only_if_likely=False)


def _chosen(bench: Bench) -> NewColumn | None:
    session, t, table, kind = bench.session, bench.session.t, bench.table, kind_of(bench.cells)
    state, preparation, frame = session.state(NewColumnState), table.preparation, table.original_frame
    target = preparation.source_of(session.project.target)
    others = [
        one
        for one in frame
        if one not in (bench.source, target) and (preparation.kind_of(one) or kind_of(frame[one])) == kind
    ]
    if kind == "number" and not others:
        say(t("prepare.new.needs_other"), "small")
        return None
    ask = partial(choice, session, subject=bench.source)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        ways = [*DATE_PARTS, "days"] if kind == "date" else list(FINENESS)[::-1]
        spell = {way: t(f"prepare.new.how.{way}") for way in ways}.get
        how: Any = ask(
            st.selectbox,
            t("prepare.new.what"),
            state.how,
            key="new_how",
            default=ways[0],
            options=ways,
            format_func=spell,
        )
        if how in DATE_PARTS:
            step = date_part(table, bench.source, how, t)
        else:
            step = _of_two(bench, how, others + [STATED_DATE] * (kind == "date"))
        kept = state.names.setdefault(step.name, Choice())
        name = ask(st.text_input, t("prepare.name"), kept, key="new_name", default=step.name)
    return replace(step, name=" ".join(name.split()) or step.name)


def _of_two(bench: Bench, how: Any, others: list[str]) -> NewColumn:
    session, t, name_of = bench.session, bench.session.t, bench.table.preparation.name_of
    state, ask = session.state(NewColumnState), partial(choice, session, subject=bench.source)
    names = {one: name_of(one) or t("prepare.new.stated_date") for one in others}
    other = ask(
        st.selectbox,
        t(f"prepare.new.with.{how}"),
        state.other,
        key="new_other",
        default=others[0],
        options=others,
        format_func=names.get,
    )
    if other != STATED_DATE:
        return NewColumn(
            bench.source, t(f"prepare.new.name.{how}", one=bench.name, other=names[other]), how, other
        )
    latest = bench.cells.max().date().isoformat() if bench.cells.count() else EPOCH.date().isoformat()
    typed = ask(st.text_input, t("prepare.new.date"), state.until, key="new_until", default=latest)
    until = (typed_end(bench, typed.strip() or latest, is_last=False) or 0.0) // DAY * DAY
    return NewColumn(
        bench.source,
        t("prepare.new.name.days", one=bench.name, other=end_text(until, is_date=True)),
        how,
        until=until,
    )


def _preview(table: Table, step: Making) -> None:
    preparation, sources = table.preparation, list(columns_of(step))
    rows = table.original_frame[sources].iloc[:ROWS_SEARCHED].drop_duplicates(step.column).iloc[:ROWS_SHOWN]
    made = for_scoring(rows, Preparation(preparation.with_steps(step)))
    shown = rows.rename(columns=preparation.names)
    for name in step.formulas:
        shown[name] = made[name]
    show_rows(shown, list(step.formulas))


def _add(bench: Bench, step: Making) -> None:
    if step not in bench.table.preparation.steps and (
        taken := step.formulas.keys() & {*bench.table.frame, *bench.table.original_frame}
    ):
        raise DtvizError("prepare.name_taken", name=min(taken))
    steps.add(bench.session, step)
