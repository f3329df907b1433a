"""What looks wrong with a table, and what its columns may be, each with its one click."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

import streamlit as st

from dtviz.cache import cached
from dtviz.change import with_remedy
from dtviz.data.advice import Advice, advise, gathered_advice
from dtviz.data.blank_codes import far_off_codes, far_off_runs, is_settled
from dtviz.data.folds import Division
from dtviz.data.offers import OrderOffer, answer_offers, likely_weight, order_offers, order_step
from dtviz.data.reading.report import first_few, for_others_too, gathered
from dtviz.data.roles import kind_of
from dtviz.data.steps import Blanks
from dtviz.data.table import Table
from dtviz.errors import DtvizError
from dtviz.evaluate.finding import division_check
from dtviz.explain.finding import check_text
from dtviz.i18n import Translator
from dtviz.ui.data import steps
from dtviz.ui.data.new_column import date_part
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
    advised = _advice(project.table, project.target, project.task, project.features)
    has_role = {project.weight, project.counts}
    for advice in gathered_advice(
        one
        for one in advised
        if one.column not in has_role and (one.warning or one.column not in project.roles)
    ):
        label, remedy = advice.remedy_label(t), partial(_follow, session, advice)
        remedies: list[Remedy] = [(_for_all(label, advice.also, t), remedy)] if label else []
        found.append(("warning" if advice.warning else "info", advice.message(t), remedies))
    found += _offers(session)
    # These come last, since the reader has already dealt with what they report.
    remarks = source.reading.remarks if source else ()
    for note in gathered(one for one in remarks if not is_settled(one, project.table.preparation)):
        remedies = []
        if note.remedy:
            label = _for_all(note.remedy.label(t), note.also, t)
            remedies.append((label, partial(read_with, session, note.remedy.options)))
        if note.warning or note.remedy:
            found.append(("warning" if note.warning else "info", note.message(t), remedies))
    found.sort(key=lambda finding: finding[0] != "warning")
    rest = None
    for index, (tone, text, remedies) in enumerate(found):
        if index == NOTES_IN_VIEW:
            rest = st.expander(t("data.more_findings", count=len(found) - index))
        with (rest or st).container(horizontal=True, wrap=len(remedies) > 2, vertical_alignment="center"):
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


def _for_all(label: str, others: Sequence[str], t: Translator) -> str:
    return t("reading.choice.for_all", label=label, count=len(others) + 1) if others else label


@cached
def _advice(table: Table, target: str, task: str, features: tuple[str, ...]) -> list[Advice]:
    of_cells = ("blank_codes", "case_variants")  # a new column has no cells of its own to correct
    advised = advise(table.frame, target, task, features)
    return [
        one for one in advised if one.code not in of_cells or one.column not in table.preparation.formulas
    ]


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
    for codes, names in project.cache.result(_far_off, project.table) if source else ():
        undo = (
            _for_all(t("advice.remedy.not_blanks"), names[1:], t),
            partial(steps.remove, session, Blanks, *names),
        )
        yield "info", for_others_too(t("step.blanks", column=names[0], codes=codes), names[1:], t), [undo]


def _far_off(table: Table) -> list[tuple[list[str], list[str]]]:
    blanks = (step for step in table.preparation.steps if isinstance(step, Blanks))
    frame = table.original_frame
    return far_off_runs(
        frame[[one.column for one in blanks if {*far_off_codes(frame[one.column])} & {*one.codes}]]
    )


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
    for step in table.cache.result(answer_offers, table, project.target):
        text = t(
            "prepare.offer.answers",
            column=table.preparation.name_of(step.column),
            answers=first_few(step.answers),
        )
        yield "warning", text, [(t("prepare.offer.use_answers"), partial(steps.add, session, step))]
    clock = project.time
    if (
        clock
        and clock not in project.features
        and kind_of(table.frame[clock]) == "date"
        and not table.preparation.made_from(clock)
    ):
        parts = [date_part(table, table.preparation.source_of(clock), how, t) for how in ("month", "weekday")]
        yield (
            "info",
            t("prepare.offer.clock", column=clock),
            [(t("prepare.offer.use_clock"), partial(steps.add, session, *parts))],
        )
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
