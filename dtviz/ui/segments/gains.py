"""The Segments page's other views: the gains and profit curves, the table, and the columns that matter."""

from dtviz.draw.gains_figures import gains_figure, importance_figure, profit_figure
from dtviz.evaluate.policy import policy
from dtviz.evaluate.segments import Segments
from dtviz.explain.segments import gains_table
from dtviz.explain.summary import ranked_importance
from dtviz.ui.session.session import Session
from dtviz.ui.views.table_view import Heading, Row, show_table
from dtviz.ui.views.widgets import chart, say

MOST_LISTED = 200


def curve_panel(session: Session, found: Segments) -> None:
    say(session.t(f"segments.about.curve_{'number' if found.outcome is None else 'class'}"), "quiet")
    chart(gains_figure(found, session.t), "gains_curve")


def profit_panel(session: Session, found: Segments) -> None:
    say(session.t("segments.about.profit"), "quiet")
    chart(profit_figure(policy(session.project), session.t), "profit_curve")


def table_panel(session: Session, found: Segments) -> None:
    t = session.t
    table = gains_table(policy(session.project), t, MOST_LISTED)
    show_table(
        session,
        "gains_table",
        [Heading(text) for text in table.headings],
        [Row(cells) for cells in table.rows],
        height=520,
    )
    say(t("segments.about.table"), "quiet")
    if found.has_doubts:
        say(t("segments.mark_help"), "quiet")
    if len(table.rows) < len(found):
        say(t("segments.top_listed", count=len(table.rows), total=len(found)), "quiet")


def importance_panel(session: Session, found: Segments) -> None:
    ranked = ranked_importance(found.tree)
    say(session.t("report.importance" if ranked else "segments.no_columns"), "quiet")
    if ranked:
        chart(importance_figure(ranked, session.t), "importance")
