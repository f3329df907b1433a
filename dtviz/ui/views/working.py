"""A node's candidate table and a split's picture and arithmetic, as parts of a panel."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from dtviz.draw.elements import element, xml_text
from dtviz.draw.equations import equations_html
from dtviz.draw.split_picture import blanks_note, split_picture
from dtviz.explain.explainer import verdict_text, worked, working_tables
from dtviz.explain.formulas import Equation
from dtviz.explain.tables import counting_notes, split_note
from dtviz.explain.words import figure_text
from dtviz.grow.candidates import IN_THE_RUNNING, Candidate, NodeSearch
from dtviz.grow.kernels.records import Reason
from dtviz.i18n import Translator
from dtviz.tree.split import Split
from dtviz.ui.session.session import Session
from dtviz.ui.views.panel import paragraph, sending, show_panel
from dtviz.ui.views.table_view import Heading, Row, captioned, table

MOST_CANDIDATES_LISTED = 200


def measure_headings(measures: list[str], decides: str, t: Translator) -> list[Heading]:
    return [
        Heading(t(f"measure.{name}.name"), t(f"measure.{name}.help"), name == decides) for name in measures
    ]


def candidates(search: NodeSearch, t: Translator, **options: Any) -> str:
    """Every column's best split, ranked. The `options` are those of `table`."""
    listed = search.candidates[:MOST_CANDIDATES_LISTED]
    top = max((candidate.score for candidate in listed if 0 < candidate.score < math.inf), default=1.0)
    rows = [
        Row(
            cells=[
                t.name(search.tree.schema.names[c.column]),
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
    rest = t("working.best_listed", count=len(listed), total=len(search.candidates))
    drawn = table(headings, rows, role="candidates", **options)
    return drawn + paragraph(rest, "quiet") * (len(search.candidates) > len(listed))


def candidate_table(
    session: Session,
    search: NodeSearch,
    key: str,
    *,
    height: int | None = 250,
    picked: int | None = None,
    on_pick: Callable[[int], object] | None = None,
) -> None:
    """`picked` and `on_pick` count in `search.candidates`."""
    control = partial(sending, "pick") if on_pick else None
    drawn = candidates(search, session.t, height=height, picked=picked, control=control)
    handlers = None if on_pick is None else {"pick": on_pick}
    show_panel(session, key, [drawn], handlers, subject=(search.tree.token, search.node))


def picture(search: NodeSearch, split: Split, outcome: int | None, t: Translator) -> str:
    """What a split does to the node's rows, without a formula."""
    schema = search.tree.schema
    kind = "number" if schema.regression else "classes" if outcome is None else "rate"
    notes = (
        blanks_note(search, split, t),
        t(f"{'picture' if schema.weight is None else 'weights'}.key_{kind}"),
    )
    return split_picture(search, split, outcome, t) + "".join(paragraph(note, "quiet") for note in notes)


def tables(search: NodeSearch, candidate: Candidate, t: Translator) -> str:
    return "".join(captioned(one, height=220) for one in working_tables(search, candidate, t))


def arithmetic(search: NodeSearch, candidate: Candidate, t: Translator) -> str:
    """The counts by branch, then the formulas: those that decide, and the others on request."""
    notes = (paragraph(note, "quiet") for note in counting_notes(search.tree, search.training.learner, t))
    (_, deciding), *others = worked(search, candidate).items()
    folded = (
        element(
            "details", element("summary", xml_text(t(f"working.also_{family}"))), equations_html(steps, t)
        )
        for family, steps in others
    )
    return "".join([tables(search, candidate, t), *notes, equations_html(deciding, t), *folded])


def formulas(session: Session, steps: list[Equation], key: str) -> None:
    show_panel(session, f"formulas_{key}", [equations_html(steps, session.t)])
