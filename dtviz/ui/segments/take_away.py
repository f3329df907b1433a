"""What can be taken away from the Segments page: the rows to act on, and the main exports."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from dtviz.cache import cached
from dtviz.data.reading.report import shortened
from dtviz.data.table import Table
from dtviz.draw.segment_table import MOST_SEGMENTS, SegmentTable
from dtviz.errors import DtvizError
from dtviz.evaluate.finding import finding
from dtviz.evaluate.policy import policy
from dtviz.evaluate.reach import table_counts
from dtviz.export import pictures
from dtviz.export.calculator import check_calculable
from dtviz.export.kinds import FORMATS, file_stem
from dtviz.export.own_file import OwnFile
from dtviz.export.segment_rows import rows_to_act_on
from dtviz.export.sheets import guarded_cells
from dtviz.ui.export.panels import download, for_download
from dtviz.ui.predict.file import MOST_ROWS_IN_WORKBOOK, list_button
from dtviz.ui.segments.decide import as_shown
from dtviz.ui.session.inbox import queue
from dtviz.ui.session.session import Session
from dtviz.ui.views.widgets import say


def take_away(session: Session) -> None:
    project, t, source = as_shown(session.project), session.t, session.document.source

    def decide() -> None:
        queue(session, lambda: session.commit(as_shown(session.project)))

    if project.table.has_rows and (leaves := list(policy(project).actions)):
        rows = partial(rows_to_act_on, project, OwnFile(source.content, source.reading) if source else None)
        label = t("segments.download", rows=int(table_counts(project)[0][leaves].sum()))
        list_button(
            session, label, "segment_rows", rows, len(project.table.frame), file_stem(project), decide
        )
    menu = st.popover(t("segments.take_away"), key="take_away", on_change="rerun")
    if menu.open:
        with menu:
            _exports(session, decide)


def csv_remark(session: Session) -> None:
    """It gives no count, since the rows are picked only at the download."""
    table = session.project.table
    if len(table.frame) > MOST_ROWS_IN_WORKBOOK and (cells := _first_guarded(table)):
        say(session.t("segments.apostrophes", example=shortened(cells[0])), "quiet")


@cached
def _first_guarded(table: Table) -> list[str]:
    return guarded_cells(table.frame)[:1]


def _exports(session: Session, decide: Callable[[], None]) -> None:
    project, t = as_shown(session.project), session.t
    stem, plan = file_stem(project), policy(project)
    if len(plan.segments) <= MOST_SEGMENTS:
        svg = SegmentTable(plan, t).picture(finding(project))
        try:  # a PNG goes into any slide or mail; the SVG needs no font on the server
            pictures.check_fonts(svg)
            kind, make = "png", partial(pictures.svg_as_png, svg)
        except DtvizError:
            kind, make = "svg", partial(str.encode, svg)
        name = f"{stem}_segments.{kind}"
        download(
            t("segments.get.picture"), "segments_picture", make, name, FORMATS[kind].media_type, then=decide
        )
    kinds = ["pptx", "html", "segments", "calculator"]
    try:
        check_calculable(plan.tree)
    except DtvizError:  # the Export page says why
        kinds.pop()
    for kind in kinds:
        ending, media_type, _ = FORMATS[kind]
        make = partial(for_download, project, kind, t)
        download(t(f"segments.get.{kind}"), f"get_{kind}", make, stem + ending, media_type, then=decide)
    say(t("segments.score_first"), "quiet")
