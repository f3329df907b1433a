"""The scoreboard, and the choice of the rows that it is measured on."""

import math
from dataclasses import replace
from functools import partial

import streamlit as st

from dtviz.data.matching import check_matched, check_sources, read_for, source_names
from dtviz.data.reading import ReadOptions
from dtviz.data.reading.report import gathered
from dtviz.data.table import Table
from dtviz.errors import DtvizError
from dtviz.evaluate.predictions import Method, Scheme, can_score
from dtviz.evaluate.scoreboard import Scoreboard, ScoreLine, scoreboard
from dtviz.explain.case import asked_columns
from dtviz.explain.verdicts import entry_name, measured_on, score_verdicts
from dtviz.i18n import Translator
from dtviz.i18n.numbers import grouped, in_full, percent, readable
from dtviz.ui.compare.lineup import Lineup, use_button, wanted
from dtviz.ui.compare.state import CompareState, UnsettledFile, Workbook
from dtviz.ui.data.source import fresh_options, sheet_names
from dtviz.ui.session.session import Session
from dtviz.ui.views.table_view import Heading, Row, show_table
from dtviz.ui.views.widgets import alert, button, choice, file_box, literal, say

METHODS = ("folds", "holdout", "file")
FOLDS, MOST_FOLDS = 5, 10


def _method(session: Session) -> Method:
    """At first, one that can score the user's own tree."""
    project = session.project
    usual: Method = "holdout" if not project.has_working and project.test_share else "folds"
    return session.state(CompareState).method.otherwise(usual if project.test_table is None else "file")


def current_scheme(session: Session) -> Scheme:
    """Until a test file is given, the other tabs stay with the folds."""
    method, folds = _method(session), session.state(CompareState).folds.otherwise(FOLDS)
    return Scheme("folds" if method == "file" and session.project.test_table is None else method, folds)


def current_board(session: Session, lineup: Lineup) -> Scoreboard | None:
    scheme, ensembles = current_scheme(session), session.state(CompareState).ensembles.otherwise(False)
    if not wanted(session, "scores", (lineup.key[: len(lineup.projects)], scheme, ensembles)):
        return None
    return scoreboard(lineup.all_projects, scheme, ensembles=ensembles)


def scores_panel(session: Session, lineup: Lineup) -> None:
    t = session.t
    if not _method_picker(session):
        return
    if lineup.stored is not None and not can_score(lineup.stored, current_scheme(session)):
        st.info(t("compare.stored_unscored"))
        lineup = replace(lineup, stored=None)
    if (board := current_board(session, lineup)) is None:
        return
    lead, *others = score_verdicts(board, lineup.all_names, t)
    with st.container(key="verdicts"):
        say(lead, "lead")
        _table(session, board, lineup)
        say(measured_on(board, session.project, t), "quiet")
        for verdict in others:
            say(verdict)
    with st.container(horizontal=True, gap="xsmall"):
        for place, (project, name) in enumerate(zip(lineup.projects, lineup.names, strict=True)):
            use_button(session, project, place, t("compare.use_named", name=name))
    kept, tip = session.state(CompareState).ensembles, t("compare.ensembles_help")
    choice(session, st.toggle, t("compare.ensembles"), kept, key="compare_ensembles", default=False, help=tip)


def _method_picker(session: Session) -> bool:
    """Return whether there are rows to score on."""
    t, test_table, state = session.t, session.project.test_table, session.state(CompareState)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        method = choice(
            session,
            st.segmented_control,
            t("compare.method.label"),
            state.method,
            key="compare_method",
            default=_method(session),
            options=METHODS,
            format_func=lambda name: t(f"compare.method.{name}"),
            required=True,
            help=t("compare.method.help"),
        )
        if method == "folds":
            options = {"options": range(2, MOST_FOLDS + 1), "width": 120, "help": t("compare.folds_help")}
            choice(
                session,
                st.selectbox,
                t("compare.folds"),
                state.folds,
                key="compare_folds",
                default=FOLDS,
                **options,
            )
        elif method == "file" and test_table is not None:
            button(
                session,
                t("compare.drop_file"),
                "drop_test_file",
                lambda: session.propose(session.project.changed(test_table=None)),
            )
            say(test_table.name, "quiet")
    if method == "file" and test_table is None:
        _upload_box(session)
        return False
    return True


def _upload_box(session: Session) -> None:
    t = session.t
    file_box(session, t("compare.upload"), "test_upload", partial(_receive, session))
    if (workbook := session.state(CompareState).workbook) is not None:
        say(t("compare.pick_sheet", name=workbook.name))
        with st.container(horizontal=True):
            for place, sheet in enumerate(workbook.sheets):
                use = partial(_use_test_file, session, workbook.content, workbook.name, fresh_options(sheet))
                button(session, literal(sheet), f"test_sheet_{place}", use, subject=(workbook.name, sheet))
    if (unsettled := session.state(CompareState).unsettled) is not None:
        content, name, question = unsettled
        alert("warning", question.message(t))
        with st.container(horizontal=True):
            for place, answer in enumerate(question.choices):
                use = partial(_use_test_file, session, content, name, answer.options)
                button(
                    session,
                    literal(answer.label(t)),
                    f"test_answer_{place}",
                    use,
                    subject=question.message(t),
                )


def _receive(session: Session, content: bytes, name: str) -> None:
    state, sheets = session.state(CompareState), sheet_names(content)
    state.unsettled, state.workbook = None, Workbook(content, name, sheets) if sheets[1:] else None
    if state.workbook is None:
        _use_test_file(session, content, name, fresh_options())


def _use_test_file(session: Session, content: bytes, name: str, options: ReadOptions) -> None:
    project, state = session.project, session.state(CompareState)
    state.unsettled = None
    schema = project.dataset.schema
    needed = source_names(schema, (*project.features, project.target))
    large = project.table.frame[list(project.features)].select_dtypes("number").abs().max() > 1
    reading = read_for(schema, content, name, options, large.index[large].tolist())
    if questions := [question for question in reading.ambiguities if question.concerns(needed)]:
        state.unsettled = UnsettledFile(content, name, questions[0])
        return
    # A file that cannot score is refused before anything changes.
    for names in ([project.target], project.features):
        check_sources(schema, reading.frame, names)
    check_matched(schema, reading, [schema.columns[column] for column in asked_columns(project.tree)])
    tested = project.changed(test_table=Table(reading.frame, name))
    new_rows, learnt = tested.rows_of_test_file(schema)
    if new_rows is None:
        raise DtvizError("all_rows_learnt", rows=learnt)
    state.workbook = None
    session.propose(tested)
    for note in gathered(note for note in reading.remarks if note.warning):
        session.tell("warning", note.message(session.t))


def _table(session: Session, board: Scoreboard, lineup: Lineup) -> None:
    t = session.t
    names = [name for name in board.best.scores if name != "spread"]
    labels = lineup.projects[0].dataset.schema.class_labels

    def heading(name: str) -> Heading:
        about = f"compare.column.{name}"
        if name in ("f1", "auc") and board.focus is not None:
            return Heading(
                t(f"{about}.name"), t(f"{about}.focus", label=labels[board.focus]), name == board.ranked_by
            )
        return Heading(t(f"{about}.name"), t(f"{about}.help"), name == board.ranked_by)

    top = (
        1.0
        if board.ranked_by in ("accuracy", "auc")
        else max(e.scores[board.ranked_by] for e in board.entries)
    )
    rows = [
        Row(
            cells=[entry_name(entry, board, lineup.all_names, t), *(_cell(entry, name, t) for name in names)],
            note=t("bar.optimistic") if entry.optimistic else "",
            bar=entry.scores[board.ranked_by] / (top or 1.0),
            marked=entry is board.best,
            dimmed=not isinstance(entry.model, int),
        )
        for entry in board.entries
    ]
    show_table(session, "scoreboard", [Heading(t("compare.model")), *map(heading, names)], rows)


def _cell(entry: ScoreLine, name: str, t: Translator) -> str:
    value, spread = entry.scores[name], entry.scores["spread"]
    if math.isnan(value):
        return "–"
    if name == "accuracy":
        return f"{percent(value, 1)} ± {100 * spread:.1f}"
    if name == "rmse":
        return f"{readable(value, 3)} ± {readable(spread, 2)}"
    if name == "seconds":
        return (
            t("compare.seconds", value=f"{value:.1f}")
            if value >= 1
            else t("compare.milliseconds", value=f"{1000 * value:.0f}" if value >= 0.001 else "< 1")
        )
    if name in ("f1", "auc", "r2"):
        return f"{round(value, 3) + 0.0:.3f}"
    if name in ("leaves", "depth"):
        return grouped(in_full(round(value, 1)))
    return percent(value, 1) if name == "balanced" else readable(value, 3)
