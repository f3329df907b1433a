"""Predicting every row of an uploaded file."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath

import streamlit as st

from dtviz.data.limits import MAX_CELLS
from dtviz.data.matching import source_names
from dtviz.data.reading import ReadOptions
from dtviz.evaluate.policy import policy
from dtviz.explain.case import asked_columns
from dtviz.explain.summary import file_score_sentence
from dtviz.export.kinds import XLSX
from dtviz.export.scored import ScoredFile, score_file
from dtviz.export.sheets import MOST_ROWS
from dtviz.i18n.numbers import percent
from dtviz.ui.data.source import fresh_options, sheet_names
from dtviz.ui.export.panels import download
from dtviz.ui.session.session import Session
from dtviz.ui.session.state import PageState
from dtviz.ui.views.actions import guarded
from dtviz.ui.views.widgets import alert, bound, button, file_box, say

PREVIEW_ROWS, PREVIEW_COLUMNS, MOST_REMARKS, MOST_NAMED = 200, 60, 3, 25
MOST_ROWS_IN_WORKBOOK = 100_000  # of the whole file; a workbook of more takes minutes to write


@dataclass
class Upload:
    content: bytes
    name: str
    options: ReadOptions
    sheets: tuple[str, ...]
    scored: ScoredFile | None = None  # by the latest tree


@dataclass
class Scoring(PageState):
    upload: Upload | None = None

    def files(self) -> list[bytes]:
        return [self.upload.content] if self.upload else []


def file_panel(session: Session) -> None:
    t, tree = session.t, session.project.tree
    if scored := uploaded_rows(session, t("predict.file.upload")):
        _results(session, scored)
    elif session.state(Scoring).upload is None:
        names = source_names(tree.schema, [tree.schema.names[column] for column in asked_columns(tree)])
        if names:
            say(t("predict.file.needs", columns=names[:MOST_NAMED] + ["…"] * (len(names) > MOST_NAMED)))
        say(t("predict.file.about", target=tree.schema.preparation.source_of(tree.schema.target)), "quiet")


def uploaded_rows(session: Session, label: str) -> ScoredFile | None:
    """Take a file, and ask about it. Return it scored, once nothing is in doubt."""
    t, upload = session.t, session.state(Scoring).upload
    file_box(session, label, "score_upload", partial(_receive, session))
    if upload is None:
        return None
    plan = policy(session.project)
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    with guarded(session):
        if upload.scored is None or upload.scored.plan is not plan:
            upload.scored = None
            with st.spinner(t("predict.file.working")):
                upload.scored = score_file(plan, upload.content, upload.name, upload.options)
    with bar:  # a file that cannot be scored needs them most
        _file_controls(session, upload)
    return None if upload.scored is None or _ask(session, upload.scored) else upload.scored


def list_button(
    session: Session,
    label: str,
    key: str,
    rows: Callable[[], ScoredFile],
    length: int,
    stem: str,
    then: Callable[[], None] | None = None,
) -> None:
    """The download of the rows to act on, from a file of some `length`."""
    t, as_workbook = session.t, length <= MOST_ROWS_IN_WORKBOOK
    name, media_type = (
        (f"{stem}_to_act_on.xlsx", XLSX) if as_workbook else (f"{stem}_to_act_on.csv", "text/csv")
    )
    download(
        label,
        key,
        lambda: rows().xlsx(t) if as_workbook else rows().csv(t),
        name,
        media_type,
        bool(then),
        then=then,
    )


def _file_controls(session: Session, upload: Upload) -> None:
    t = session.t
    if len(upload.sheets) > 1:
        bound(
            session,
            st.selectbox,
            t("predict.file.sheet"),
            key="score_sheet",
            value=upload.scored.reading.options.sheet if upload.scored else upload.options.sheet,
            change=lambda sheet: _read_with(session, fresh_options(sheet)),
            options=upload.sheets,
            placeholder=t("predict.file.pick_sheet"),
            width=260,
        )
    button(
        session,
        t("predict.file.remove"),
        "score_remove",
        partial(setattr, session.state(Scoring), "upload", None),
    )
    say(upload.name, "quiet")


def _receive(session: Session, content: bytes, name: str) -> None:
    session.state(Scoring).upload = Upload(content, name, fresh_options(), sheet_names(content))


def _read_with(session: Session, options: ReadOptions) -> None:
    state = session.state(Scoring)
    state.upload = state.upload and replace(state.upload, options=options, scored=None)


def _ask(session: Session, scored: ScoredFile) -> bool:
    """Let the user settle how the file is read. Return whether a question is still open."""
    t = session.t
    for question in scored.ambiguities[:1]:
        alert("warning", question.message(t))
        with st.container(horizontal=True):
            for answer in question.choices:
                read = partial(_read_with, session, answer.options)
                button(session, answer.label(t), f"score_{answer.code}", read, subject=question.message(t))
    return bool(scored.ambiguities)


def _results(session: Session, scored: ScoredFile) -> None:
    t, upload, rows = session.t, session.state(Scoring).upload, len(scored.scored)
    assert upload is not None
    name, sheet = upload.name, scored.reading.options.sheet if upload.sheets[1:] else None
    own_stem = "_".join(filter(None, [PurePath(name).stem, re.sub(r"\W+", "_", str(sheet or ""))]))
    stem = f"{own_stem}_predictions"
    with st.container(horizontal=True, vertical_alignment="center"):
        say(t("predict.file.done", rows=rows, name=name), "lead")
        fits = len(scored.own.body) <= MOST_ROWS and scored.fits_in_memory
        if fits:
            download(
                t("predict.file.xlsx"), "scored_xlsx", partial(scored.xlsx, t), f"{stem}.xlsx", XLSX, True
            )
        if scored.fits_in_memory:
            download(
                t("predict.file.csv"),
                "scored_csv",
                partial(scored.csv, t),
                f"{stem}.csv",
                "text/csv",
                not fits,
            )
        else:
            alert("warning", t("error.scored.too_many_cells", limit=MAX_CELLS))
        if len(chosen := scored.in_leaves(list(scored.plan.actions))):
            label = t("predict.file.to_act_on", rows=len(chosen))
            list_button(session, label, "scored_segment_rows", partial(scored.only, chosen), rows, own_stem)
    for remark in filter(None, [scored.xlsx_remark(t), scored.csv_remark(t)]):
        say(remark, "quiet")
    if not session.project.recipe.for_rates and (counts := scored.class_counts()):
        parts = [
            t("predict.file.count", label=label, rows=n, share=percent(n / rows)) for label, n in counts[:8]
        ]
        say(t("predict.file.counts", counts=parts + ["…"] * (len(counts) > 8)))
    if scored.answered is not None:
        say(
            session.project.cache.result(
                file_score_sentence, session.project, scored.answered, scored.table, t
            )
        )
    remarks(session, scored)
    preview, added = scored.frame(PREVIEW_ROWS, t), scored.added
    first = sorted(
        added, key=lambda usual: scored.plan.for_rates and usual.startswith(("prediction", "probability"))
    )
    shown = [*map(added.get, first), *preview.columns[: -len(added)][:PREVIEW_COLUMNS]]
    shares = dict.fromkeys(scored.shares, st.column_config.NumberColumn(format="percent"))
    st.dataframe(
        preview[shown], hide_index=True, column_config=shares, placeholder="", row_height=28, height=340
    )
    say(t("predict.file.preview", rows=len(preview)), "quiet")


def remarks(session: Session, scored: ScoredFile) -> None:
    t, said = session.t, list(scored.remarks(session.t))
    remedies = {note.message(t): note.remedy for note in scored.reading.remarks}
    rest = None
    for index, remark in enumerate(said):
        if index == MOST_REMARKS:
            rest = st.expander(t("predict.file.more_remarks", count=len(said) - index))
        with (rest or st).container(horizontal=True, wrap=False, vertical_alignment="center"):
            alert("warning", remark)
            if (remedy := remedies.get(remark)) and remedy.code == "keep":
                keep = partial(_read_with, session, remedy.options)
                button(session, remedy.label(t), f"score_keep_{index}", keep, subject=remark)
