"""The Segments page's other views: the gains curve, the gains table, and the columns that matter."""

from dtviz.draw.gains_figures import gains_figure, importance_figure
from dtviz.evaluate.segments import Segments
from dtviz.explain.segments import gains_table
from dtviz.explain.summary import ranked_importance
from dtviz.ui.table_view import Heading, Row, show_table
from dtviz.ui.visit import Visit
from dtviz.ui.widgets import chart, say

MOST_LISTED = 200


def curve_panel(visit: Visit, found: Segments) -> None:
    say(visit.t(f"segments.about.curve_{'number' if found.outcome is None else 'class'}"), "quiet")
    chart(gains_figure(found, visit.t), "gains_curve")


def table_panel(visit: Visit, found: Segments) -> None:
    t = visit.t
    table = gains_table(found, visit.project.segment_names, t, MOST_LISTED)
    show_table(
        visit,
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


def importance_panel(visit: Visit, found: Segments) -> None:
    ranked = ranked_importance(found.tree)
    say(visit.t("report.importance" if ranked else "segments.no_columns"), "quiet")
    if ranked:
        chart(importance_figure(ranked, visit.t), "importance")
