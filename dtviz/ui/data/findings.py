"""What looks wrong with a table, and what its columns may be, each with its one click."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import streamlit as st

from dtviz.cache import cached
from dtviz.change import with_remedy
from dtviz.data.advice import Advice, advise
from dtviz.data.blank_codes import far_off_codes, is_settled
from dtviz.data.folds import Division
from dtviz.data.offers import OrderOffer, likely_weight, order_offers, order_step
from dtviz.data.reading.report import first_few
from dtviz.data.steps import Blanks
from dtviz.data.table import Table
from dtviz.errors import DtvizError
from dtviz.evaluate.finding import division_check
from dtviz.explain.finding import check_text
from dtviz.ui.data import steps
from dtviz.ui.data.roles import set_weight
from dtviz.ui.data.source import read_with
from dtviz.ui.data.state import DataState
from dtviz.ui.session.session import Session, Tone
from dtviz.ui.views.check_note import divide
from dtviz.ui.views.widgets import alert, button, literal

NOTES_IN_VIEW = 3

Remedy = tuple[str, Callable[[], None]]
Notice = tuple[Tone, str, list[Remedy]]


def findings(session: Session) -> None:
    """Questions, warnings and hints about the table, each with its one-click remedy; the gravest first."""
    project, t, source = session.project, session.t, session.document.source
    if (state := session.state(DataState)).task_refused:
        state.task_refused = False
        alert("warning", t("data.needs_numbers", target=project.target))
    found: list[Notice] = list(_defaults(session))
    for question in source.reading.ambiguities if source else ():
        found.append(
            (
                "warning",
                question.message(t),
                [(c.label(t), partial(read_with, session, c.options)) for c in question.choices],
            )
        )
    for advice in _advice(project.table, project.target, project.task, project.features):
        if advice.column in (project.weight, project.counts) or (
            advice.column in project.roles and not advice.warning
        ):
            continue
        label, remedy = advice.remedy_label(t), partial(_follow, session, advice)
        found.append(
            ("warning" if advice.warning else "info", advice.message(t), [(label, remedy)] if label else [])
        )
    found += _offers(session)
    # These come last, since the reader has already dealt with what they report.
    for note in source.reading.remarks if source else ():
        if (note.warning or note.remedy) and not is_settled(note, project.table.preparation):
            remedies: list[Remedy] = (
                [(note.remedy.label(t), partial(read_with, session, note.remedy.options))]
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
                    session,
                    literal(label),
                    key,
                    action,
                    subject=text,
                    version=lambda: id(session.project.table),
                )


@cached
def _advice(table: Table, target: str, task: str, features: tuple[str, ...]) -> list[Advice]:
    return advise(table.frame, target, task, features)


def _defaults(session: Session) -> Iterator[Notice]:
    """What was decided without asking."""
    project, t, source = session.project, session.t, session.document.source
    with suppress(DtvizError):  # the page says why there is no tree
        if project.test_share and (project.group or project.time):
            check = division_check(project, project.cache.result(Division.held_out, project.division))
            undo = t("finding.check.at_random"), partial(divide, session, None, None)
            yield "info", t("finding.sentence", text=check_text(check, t)), [undo]
        if (counts := project.counts) is not None:
            undo = t("finding.check.as_weights"), partial(set_weight, session, counts, False)
            yield "info", t("finding.check.counts", column=counts, rows=len(project.dataset)), [undo]
    for step in project.table.preparation.steps if source else ():
        if isinstance(step, Blanks) and project.cache.result(_is_far_off, project.table.original, step):
            undo = t("advice.remedy.not_blanks"), partial(steps.remove, session, Blanks, step.column)
            yield "info", t("step.blanks", column=step.column, codes=step.codes), [undo]


def _is_far_off(table: Table, step: Blanks) -> bool:
    return bool({*far_off_codes(table.frame[step.column])} & {*step.codes})


def _offers(session: Session) -> Iterator[Notice]:
    """A sample is shown as its source has it."""
    project, t = session.project, session.t
    table, source = project.table, session.document.source
    if source is not None and source.sample is not None:
        return
    weight = table.cache.result(likely_weight, table, project.target)
    if weight is not None and not (project.weight or project.counts):
        remedy = t("prepare.offer.use_weight"), partial(set_weight, session, weight)
        yield "info", t("prepare.offer.weight", column=weight), [remedy]
    for offer in table.cache.result(order_offers, table, project.features):
        columns = [
            name if name == "…" else t("prepare.quoted", column=name) for name in first_few(offer.columns)
        ]
        text = t(
            "prepare.offer.order", columns=columns, count=len(offer.columns), levels=" → ".join(offer.levels)
        )
        yield "info", text, [(t("prepare.offer.use_order"), partial(_put_in_order, session, offer))]


def _put_in_order(session: Session, offer: OrderOffer) -> None:
    steps.add(session, *(order_step(session.project.table, name, offer.levels) for name in offer.columns))


def _follow(session: Session, advice: Advice) -> None:
    steps.propose(session, with_remedy(session.project, advice))
