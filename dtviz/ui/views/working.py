"""A node's candidate table and a split's picture and arithmetic, as any page shows them."""

import math
from collections.abc import Callable
from itertools import groupby

import streamlit as st

from dtviz.draw.split_picture import blanks_note, split_picture
from dtviz.explain.explainer import verdict_text, worked, working_tables
from dtviz.explain.formulas import Equation
from dtviz.explain.tables import counting_notes, split_note
from dtviz.explain.words import figure_text
from dtviz.grow.candidates import IN_THE_RUNNING, Candidate, NodeSearch
from dtviz.grow.kernels.records import Reason
from dtviz.i18n import Translator
from dtviz.project import NodeRef
from dtviz.tree.split import Split
from dtviz.ui.session.session import Session
from dtviz.ui.views.table_view import Heading, Row, show_table
from dtviz.ui.views.widgets import say

MOST_CANDIDATES_LISTED = 200


def measure_headings(measures: list[str], decides: str, t: Translator) -> list[Heading]:
    return [
        Heading(t(f"measure.{name}.name"), t(f"measure.{name}.help"), name == decides) for name in measures
    ]


def candidate_table(
    session: Session,
    search: NodeSearch,
    key: str,
    *,
    height: int | None = 250,
    picked: int | None = None,
    on_pick: Callable[[int], object] | None = None,
) -> None:
    """Every column's best split, ranked. `picked` and `on_pick` count in `search.candidates`."""
    t, listed = session.t, search.candidates[:MOST_CANDIDATES_LISTED]
    top = max((candidate.score for candidate in listed if 0 < candidate.score < math.inf), default=1.0)
    rows = [
        Row(
            cells=[
                search.tree.schema.names[c.column],
                *(figure_text(name, getattr(c, name)) for name in search.shown),
            ],
            note=split_note(search, c, t),
            verdict=verdict_text(search, c, t),
            bar=min(c.score / top, 1.0) if c.score > 0 else 0.0,
            marked=c.reason in (Reason.CHOSEN, Reason.BY_HAND),
            dimmed=c.reason not in (*IN_THE_RUNNING, Reason.BY_HAND),
        )
        for c in listed
    ]
    headings = [Heading(t("working.column")), *measure_headings(search.shown, search.ranked_by, t)]
    subject = NodeRef(session.project.tree_id, search.tree.path(search.node))
    show_table(session, key, headings, rows, height=height, picked=picked, on_pick=on_pick, subject=subject)
    if len(search.candidates) > len(listed):
        say(t("working.best_listed", count=len(listed), total=len(search.candidates)), "quiet")


def picture(session: Session, search: NodeSearch, split: Split) -> None:
    """What a split does to the node's rows, without a formula."""
    tree = search.tree
    outcome = session.project.outcome_index
    st.html(split_picture(search, split, outcome, session.t))
    if note := blanks_note(search, split, session.t):
        say(note, "quiet")
    kind = "number" if tree.schema.regression else "classes" if outcome is None else "rate"
    say(session.t(f"{'picture' if tree.schema.weight is None else 'weights'}.key_{kind}"), "quiet")


def tables(session: Session, search: NodeSearch, candidate: Candidate, key: str) -> None:
    for place, table in enumerate(working_tables(search, candidate, session.t)):
        if table.caption:
            say(table.caption, "quiet")
        headings, rows = [Heading(text) for text in table.headings], [Row(cells) for cells in table.rows]
        show_table(session, f"{key}_branches{place or ''}", headings, rows, height=220)


def arithmetic(session: Session, search: NodeSearch, candidate: Candidate, key: str) -> None:
    """The counts by branch, then the formulas: those that decide, and the others on request."""
    t = session.t
    tables(session, search, candidate, key)
    for note in counting_notes(search.tree, search.training.learner, t):
        say(note, "quiet")
    (_, deciding), *others = worked(search, candidate).items()
    formulas(deciding, t, key)
    for family, steps in others:
        expander = st.expander(t(f"working.also_{family}"), key=f"{key}_also", on_change="rerun")
        if expander.open:
            with expander:
                formulas(steps, t, f"{key}_{family}")


def formulas(steps: list[Equation], t: Translator, key: str) -> None:
    paragraphs = []
    for code, group in groupby(steps, lambda step: step.code):
        lines = [f"${' '.join(step.pieces)}$".replace(r"\frac", r"\dfrac") for step in group]
        paragraphs += [f":small[**{t(f'step.{code}')}**]", *lines]
    st.container(key=f"formulas_{key}").markdown("\n\n".join(paragraphs))
