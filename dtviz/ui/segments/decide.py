"""Making the decision: by the budget, by ticks or with money."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from dtviz.change import with_decision
from dtviz.decision import Decision, Money
from dtviz.evaluate.finding import finding
from dtviz.evaluate.policy import budget_order, chosen_ranks, ticks_for
from dtviz.evaluate.segments import Segments, segments
from dtviz.project import Project
from dtviz.tree.names import LONGEST_NAME, tidied
from dtviz.ui.segments.state import SegmentsState
from dtviz.ui.session.session import Session
from dtviz.ui.views.widgets import bound, button, optional_number, say


def ticked(project: Project) -> tuple[int, ...]:
    """Until there is a decision, the page proposes the leading segments."""
    return chosen_ranks(project) if project.decision else finding(project).chosen


def with_budget(project: Project, count: int) -> Project:
    found = segments(project)
    share = np.cumsum(found.training.shares[budget_order(found, project.decision)])[count - 1]
    taken = with_decision(project, budget=float(np.clip(share, 1e-12, 1.0)), ticks=None)
    # A segment without a whole row of its own adds nothing to the share.
    return (
        taken
        if len(chosen_ranks(taken)) == count
        else _with_ticks(taken, {*budget_order(found, project.decision)[:count]})
    )


def with_tick(project: Project, rank: int, is_ticked: bool) -> Project:
    return _with_ticks(project, {*ticked(project)} - {rank} | ({rank} if is_ticked else set()))


def as_shown(project: Project) -> Project:
    """The proposal becomes the decision once something is taken away, so that all exports agree."""
    return project if project.decision else with_budget(project, len(ticked(project)))


def _with_ticks(project: Project, ranks: set[int]) -> Project:
    return with_decision(project, ticks=ticks_for(project, ranks), budget=None)


def decision_menu(session: Session, found: Segments) -> None:
    t, decision = session.t, session.project.decision or Decision()
    menu = st.popover(t("decide.menu"), key="decide", on_change="rerun")
    if not menu.open:
        return

    def change(**changes: Any) -> None:
        session.commit(with_decision(as_shown(session.project), **changes))

    with menu:
        bound(
            session,
            st.text_input,
            t("decide.action"),
            key="action",
            value=decision.action,
            change=lambda name: change(action=tidied(name) or Decision().action),
            max_chars=LONGEST_NAME,
        )
        _money(session, "class" if found.outcome is not None else "loss" if decision.lowest else "number")
        if found.outcome is not None:
            bound(
                session,
                optional_number,
                t("decide.base_rate"),
                key="base_rate",
                value=decision.base_rate and round(100 * decision.base_rate, 10),
                change=lambda rate: change(base_rate=None if rate is None else rate / 100),
                step=1.0,
                format="%g",
                placeholder=t("decide.as_in_table"),
                help=t("decide.base_rate_help"),
            )
        if session.project.decision:
            button(session, t("decide.clear"), "clear_decision", lambda: _clear(session), type="tertiary")


def end_picker(session: Session) -> None:
    """For a number, in place of the outcome."""
    t, decision = session.t, session.project.decision

    def change(lowest: bool) -> None:
        session.commit(with_decision(as_shown(session.project), lowest=lowest, ticks=None))

    bound(
        session,
        st.selectbox,
        t("decide.end"),
        key="end",
        value=bool(decision and decision.lowest),
        change=change,
        options=[False, True],
        format_func=lambda lowest: t("decide.lowest" if lowest else "decide.highest"),
        label_visibility="collapsed",
        width=200,
    )


def _money(session: Session, kind: str) -> None:
    t, state = session.t, session.state(SegmentsState)

    def amounts() -> dict[str, Any]:
        money = session.project.decision and session.project.decision.money
        return dict(vars(money)) if money else state.amounts

    def enter(name: str, amount: float | None) -> None:
        given: dict[str, Any] = amounts() | {name: amount}
        project = session.project
        Money(**{key: 1.0 if one is None else one for key, one in given.items()})  # refuses nonsense at once
        if None not in given.values():
            state.amounts = dict.fromkeys(given)
            session.commit(with_decision(project, money=Money(**given), budget=None, ticks=None))
            return
        state.amounts = given
        if project.decision and project.decision.money:
            kept = _with_ticks(project, {*ticked(project)}) if project.decision.is_by_money else project
            session.commit(with_decision(kept, money=None))

    with st.container(horizontal=True, wrap=False):
        for name, label in (
            ("hit_value", t(f"decide.hit_value_{kind}")),
            ("action_cost", t("decide.action_cost")),
        ):
            change = partial(enter, name)
            bound(
                session,
                optional_number,
                label,
                key=name,
                value=amounts()[name],
                change=change,
                step=1.0,
                format="%g",
            )
    say(t("decide.money_help"), "quiet")


def _clear(session: Session) -> None:
    session.commit(replace(session.project, decision=None))
