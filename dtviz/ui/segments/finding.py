"""The top of the Segments page: the finding, the budget, and what can be taken away."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath

import streamlit as st

from dtviz.cache import cached
from dtviz.data.preparing import learning_rows
from dtviz.data.reading import ReadOptions
from dtviz.data.reading.report import shortened
from dtviz.data.table import Table
from dtviz.draw.segment_table import MOST_SEGMENTS
from dtviz.errors import DtvizError
from dtviz.evaluate.finding import Finding, finding
from dtviz.evaluate.segments import Segments, segments
from dtviz.explain.finding import headline_text, measured_on
from dtviz.export import pictures
from dtviz.export.kinds import FORMATS, XLSX, file_stem
from dtviz.export.scored import ScoredFile, score_file
from dtviz.export.segment_rows import top_rows
from dtviz.export.sheets import guarded_cells
from dtviz.i18n import Translator
from dtviz.i18n.numbers import percent
from dtviz.project import Project
from dtviz.ui.export.panels import download, for_download
from dtviz.ui.predict.file import Scoring
from dtviz.ui.segments.flow import drawn_table
from dtviz.ui.segments.state import SegmentsState, subject_of
from dtviz.ui.session.document import Source
from dtviz.ui.session.session import Session
from dtviz.ui.views.component import mount
from dtviz.ui.views.widgets import literal, say

MOST_ROWS_IN_WORKBOOK = 100_000  # of the whole file; a workbook of more takes minutes to write


def finding_bar(session: Session, found: Segments) -> None:
    project, t = session.project, session.t
    taken = min(session.state(SegmentsState).taken_of(project, found), MOST_SEGMENTS)
    with st.container(key="finding", horizontal=True, vertical_alignment="center", gap="xsmall"):
        with st.container(key="budget_place"):
            _budget(session, found, taken)
        if len(found) == 1:
            return
        if project.table.has_rows:
            own = partial(own_rows, project, session.document.source)
            _rows_button(
                session,
                t("segments.download"),
                "segment_rows",
                own,
                len(project.table.frame),
                file_stem(project),
                taken,
            )
        with st.popover(t("segments.take_away"), key="take_away"):
            _more(session, found, taken)
    if project.table.has_rows:
        _csv_remark(session, len(project.table.frame), partial(_first_guarded, project.table))


@cached
def _first_guarded(table: Table) -> list[str]:
    return guarded_cells(table.frame)[:1]


def _csv_remark(session: Session, rows: int, guarded: Callable[[], list[str]]) -> None:
    """It gives no count, since the rows are picked only at the download."""
    if rows > MOST_ROWS_IN_WORKBOOK and (cells := guarded()):
        say(session.t("segments.apostrophes", example=shortened(cells[0])), "quiet")


def _budget(session: Session, found: Segments, taken: int) -> None:
    project, t, state = session.project, session.t, session.state(SegmentsState)
    subject, shares = subject_of(project, found), found.judged.cumulative_rows[:MOST_SEGMENTS].tolist()

    def take(count: int) -> None:
        state.taken, state.budget = (subject, count), shares[count - 1]

    data = {
        "stops": project.cache.result(_budget_stops, finding(project), t),
        "taken": taken,
        "note": measured_on(finding(project).of_top(taken), t),
    }
    mount(
        session,
        "budget_view",
        "budget",
        data,
        {"take": take},
        subject=subject,
        version=lambda: subject_of(session.project, segments(session.project)),
    )


def _budget_stops(found: Finding, t: Translator) -> list[dict[str, str]]:
    return [
        {
            "finding": headline_text(found.of_top(count), t),
            "budget": t("segments.budget", share=percent(share)),
        }
        for count, share in enumerate(found.segments.judged.cumulative_rows[:MOST_SEGMENTS].tolist(), 1)
    ]


def own_rows(project: Project, source: Source | None) -> ScoredFile:
    """From the file as it was given, if there is one. Only the rows that the table kept are handed back."""
    tree, original = project.tree, project.table.original_frame
    if source is not None:
        scored = score_file(tree, source.content, source.name, source.options)
    else:
        options = ReadOptions(header_row=1, encoding="utf_8", separator=",", decimal=".")
        scored = score_file(tree, original.to_csv(index=False).encode(), "", options)
    return scored.only(learning_rows(scored.reading.frame, tree.schema.preparation))


def _rows_button(
    session: Session, label: str, key: str, scored: Callable[[], ScoredFile], rows: int, stem: str, taken: int
) -> None:
    project, t, as_workbook = session.project, session.t, rows <= MOST_ROWS_IN_WORKBOOK

    def make() -> bytes:
        chosen = top_rows(project, scored(), taken)
        return chosen.xlsx(t) if as_workbook else chosen.csv()

    name = f"{stem}_top_segments.{'xlsx' if as_workbook else 'csv'}"
    download(label, key, make, name, XLSX if as_workbook else "text/csv", key == "segment_rows")


def _more(session: Session, found: Segments, taken: int) -> None:
    project, t, stem = session.project, session.t, file_stem(session.project)
    if len(found) <= MOST_SEGMENTS:
        _picture_button(
            drawn_table(project, t).picture(finding(project).of_top(taken)),
            f"{stem}_segments",
            t("segments.get.picture"),
        )
    for kind in ("pptx", "html", "segments"):
        details = FORMATS[kind]
        download(
            t(f"segments.get.{kind}"),
            f"get_{kind}",
            partial(for_download, project, kind, t),
            stem + details.ending,
            details.media_type,
        )
    upload = session.state(Scoring).upload
    if upload is None or upload.scored is None or upload.scored.ambiguities:
        say(t("segments.score_first"), "quiet")
        return
    scored = partial(score_file, project.tree, upload.content, upload.name, upload.options)
    whole = upload.scored
    label, rows = literal(t("segments.get.scored", name=upload.name)), len(whole.as_written)
    _rows_button(session, label, "scored_segment_rows", scored, rows, PurePath(upload.name).stem, taken)
    _csv_remark(session, rows, lambda: whole.guarded)


def _picture_button(svg: str, stem: str, label: str) -> None:
    """A PNG goes into any slide or mail. Where the server lacks a font for it, the SVG uses the viewer's."""
    try:
        pictures.check_fonts(svg)
        kind, make = "png", partial(pictures.svg_as_png, svg)
    except DtvizError:
        kind, make = "svg", partial(str.encode, svg)
    download(label, "segments_picture", make, f"{stem}.{kind}", FORMATS[kind].media_type)
