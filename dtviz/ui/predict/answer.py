"""What the tree makes of one case: its answer, the reasons, and the path in the drawing."""

import streamlit as st

from dtviz.draw.scene import Focus
from dtviz.explain.case import Case
from dtviz.explain.weighting import weighting_notes
from dtviz.explain.what_if import alternatives
from dtviz.explain.words import class_name
from dtviz.i18n import Translator
from dtviz.i18n.numbers import percent
from dtviz.ui.predict.form import CaseForm, remarks
from dtviz.ui.session.session import Session
from dtviz.ui.views.table_view import Heading, Row, show_table
from dtviz.ui.views.tree_view import TreeView
from dtviz.ui.views.widgets import alert, say

MOST_CLASSES, MOST_UNKNOWNS = 5, 3
MOST_PATHS = 8  # of a blend; with more, only their upper part lights up


def answer_panel(session: Session, case: Case, entry: CaseForm) -> None:
    t, schema = session.t, case.tree.schema
    weighted = (case.tree.class_weight != 1).any()
    for remark in remarks(session, entry):
        alert("warning", remark)
    with st.container(border=True):
        _lead(case, t)
        if not schema.regression and (len(schema.class_labels) > 2 or not case.plan.for_rates):
            headings = [
                Heading(t("predict.class")),
                Heading(t("predict.probability"), t("predict.probability_help"), True),
            ]
            marked = class_name(case.tree, case.label if case.figure is None else case.figure, t)
            rows = [
                Row([label, percent(share)], bar=share, marked=label == marked)
                for label, share in case.likeliest(MOST_CLASSES, t)
            ]
            show_table(session, "probabilities", headings, rows)
        for note in (case.evidence(t), *weighting_notes(case.tree, t)):
            say(note, "quiet")
        if weighted:
            say(t("predict.by_cost"), "quiet")
        if entry.row is not None:
            key = "predict.from_row" if entry.truth is None else "predict.from_row_truth"
            say(t(key, row=entry.row + 1, truth=entry.truth), "quiet")


def reasons_panel(session: Session, case: Case) -> None:
    t = session.t
    say(t("predict.why"), "strong")
    say(case.reasons(t))
    unknowns = case.unknowns(t)
    for sentence in unknowns[:MOST_UNKNOWNS]:
        say(sentence, "quiet")
    if unknowns[MOST_UNKNOWNS:]:
        with st.expander(t("predict.more_unknowns", count=len(unknowns) - MOST_UNKNOWNS)):
            say(" ".join(unknowns[MOST_UNKNOWNS:]), "quiet")
    say(t("predict.what_if"), "strong")
    ways = [alternative.sentence(t) for alternative in alternatives(case)]
    if ways and case.figure is not None:
        say(t("what_if.largest"), "quiet")
    for sentence in ways or [t("what_if.no_class" if case.figure is None else "what_if.no_number")]:
        say(sentence)


def _lead(case: Case, t: Translator) -> None:
    plan, number = case.plan, case.plan.numbers[case.leaf]
    if plan.for_rates:
        name = plan.names.get(case.leaf)
        say(
            t(
                "predict.segment",
                number=t("rules.named", number=number, name=name) if name else number,
                answer=case.answer(t),
            ),
            "lead",
        )
    else:
        say(t("predict.answer", target=plan.tree.schema.target, answer=case.answer(t)), "lead")
    if plan.decision:
        action = plan.actions.get(case.leaf)
        say(t("predict.action", action=action) if action else t("predict.no_action"), "strong")


def lit_tree(session: Session, case: Case) -> None:
    ends, project = case.reached(MOST_PATHS), session.project
    # With the path in the subject, the view unfolds and frames each new path afresh.
    subject = case.tree.token, *ends
    view = TreeView(
        session, case.tree, "case_tree", subject=subject, focus=Focus.of(project), project=project
    )
    view.show(lit=ends)
