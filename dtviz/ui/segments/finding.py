"""The top of the Segments page: the finding, the budget, and what the decision comes to."""

import streamlit as st

from dtviz.change import with_decision
from dtviz.draw.segment_table import MOST_SEGMENTS
from dtviz.evaluate.finding import finding
from dtviz.evaluate.policy import budget_order, chosen_ranks, policy
from dtviz.evaluate.segments import Segments, segments
from dtviz.explain.decision import lost_text, money_text, profit_text, reach_text
from dtviz.explain.finding import headline_text, measured_on
from dtviz.explain.verdicts import joined
from dtviz.i18n import Translator
from dtviz.i18n.numbers import percent
from dtviz.project import Project
from dtviz.ui.segments.decide import ticked, with_budget
from dtviz.ui.segments.state import subject_of
from dtviz.ui.segments.take_away import take_away
from dtviz.ui.session.session import Session
from dtviz.ui.views.component import mount
from dtviz.ui.views.widgets import button, say


def finding_bar(session: Session, found: Segments) -> None:
    with st.container(key="finding", horizontal=True, vertical_alignment="center", gap="xsmall"):
        with st.container(key="budget_place"):
            _budget(session, found)
        if len(found) > 1:
            take_away(session)


def decision_notes(session: Session) -> None:
    project, t, plan = session.project, session.t, policy(session.project)
    sentences = [money_text(plan, t), profit_text(plan, finding(project), t), lost_text(project, t)]
    if not any(sentences):
        return
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        say(joined(list(filter(None, sentences)), t), "small")
        best = with_decision(project, budget=None, ticks=None)
        if project.decision and project.decision.money and chosen_ranks(best) not in (plan.chosen, ()):
            button(
                session,
                t("decide.best"),
                "best_budget",
                lambda: session.commit(with_decision(session.project, budget=None, ticks=None)),
            )


def _budget(session: Session, found: Segments) -> None:
    project, t, ranks = session.project, session.t, ticked(session.project)
    notes = [measured_on(finding(project), t)]
    if len(found) > 1 and project.table.has_rows:
        notes.append(reach_text(project, finding(project), t))
    data = {
        "stops": project.cache.result(_stops, project, t),
        "shown": _stop(project, ranks, t),
        "note": joined(notes, t) if ranks else "",
    }
    mount(
        session,
        "budget_view",
        "budget",
        data,
        {"take": lambda count: session.commit(with_budget(session.project, count))},
        subject=subject_of(project, found),
        version=lambda: subject_of(session.project, segments(session.project)),
    )


def _stops(project: Project, t: Translator) -> list[dict[str, object]]:
    order = budget_order(segments(project), project.decision)
    return [_stop(project, tuple(order[:count]), t) for count in range(1, min(len(order), MOST_SEGMENTS) + 1)]


def _stop(project: Project, ranks: tuple[int, ...], t: Translator) -> dict[str, object]:
    found = segments(project)
    return {
        "finding": headline_text(finding(project).about(ranks), t) if ranks else t("decide.nothing"),
        "budget": t("segments.budget", share=percent(found.judged.shares[list(ranks)].sum())),
        "count": len(ranks),
        "adds": found.number(ranks[-1]) if ranks else None,
    }
