"""Checking the same tree on a later file, or on the rows that were set aside."""

from dtviz.evaluate.policy import policy
from dtviz.evaluate.recheck import recheck, recheck_on_unseen
from dtviz.explain.recheck import chosen_sentences, opening_sentence, recheck_frame, recheck_table
from dtviz.explain.verdicts import joined
from dtviz.export.kinds import file_stem
from dtviz.export.sheets import csv_bytes
from dtviz.ui.export.panels import download
from dtviz.ui.predict.file import Scoring, remarks, uploaded_rows
from dtviz.ui.session.session import Session
from dtviz.ui.views.table_view import Heading, Row, show_table
from dtviz.ui.views.widgets import say

MOST_LISTED, TABLE_HEIGHT = 200, 400


def check_panel(session: Session) -> None:
    project, t, plan = session.project, session.t, policy(session.project)
    if scored := uploaded_rows(session, t("recheck.upload")):
        check, learnt = project.cache.result(recheck, project, scored.rows, scored.table)
        notes = [t("finding.check.learnt", rows=learnt)] * bool(learnt)
    elif session.state(Scoring).upload is None and plan.segments.unseen is not None:
        check, notes = recheck_on_unseen(project), [t("recheck.set_aside")]
    else:
        say(t("recheck.about", target=plan.tree.schema.target), "quiet")
        return
    say(opening_sentence(check, t), "lead")
    say(joined([*chosen_sentences(check, plan, t), *notes], t), "small")
    if scored:
        remarks(session, scored)
    table, moved = recheck_table(check, plan, t, MOST_LISTED), check.rate_moved.tolist()
    rows = [Row(cells, marked=bool(way)) for cells, way in zip(table.rows, moved, strict=False)]
    show_table(session, "recheck", [Heading(text) for text in table.headings], rows, height=TABLE_HEIGHT)
    say(t("recheck.marks"), "quiet")
    name = f"{file_stem(project)}_check.csv"
    download(
        t("predict.file.csv"),
        "check_csv",
        lambda: csv_bytes(recheck_frame(check, plan, t), for_excel=True),
        name,
        "text/csv",
    )
