"""The scoreboard, and the choice of the rows that it is measured on."""

import math
from dataclasses import replace
from functools import partial

import streamlit as st

from dtviz.data.dataset import answered_rows
from dtviz.data.matching import check_sources, read_for, source_names
from dtviz.data.preparing import for_scoring
from dtviz.data.reading import ReadOptions
from dtviz.data.table import Table
from dtviz.evaluate.scoreboard import Entry, Scoreboard, scoreboard
from dtviz.evaluate.trials import Method, Scheme, can_score
from dtviz.explain.verdicts import entry_name, measured_on, score_verdicts
from dtviz.i18n import Translator
from dtviz.i18n.numbers import in_full, percent, rounded
from dtviz.project import StoredProject
from dtviz.ui.compare.field import Field, use_button, wanted
from dtviz.ui.compare.state import CompareState, UnsettledFile, Workbook
from dtviz.ui.data.source import sheet_names
from dtviz.ui.table_view import Heading, Row, show_table
from dtviz.ui.visit import Visit
from dtviz.ui.widgets import alert, button, choice, file_box, literal, say

METHODS = ("folds", "holdout", "file")
FOLDS, MOST_FOLDS = 5, 10


def _method(visit: Visit) -> Method:
    """At first, one that can score the user's own tree."""
    project = visit.project
    usual: Method = "holdout" if isinstance(project, StoredProject) and project.held_share else "folds"
    return visit.state(CompareState).method.otherwise(usual if project.test_table is None else "file")


def current_scheme(visit: Visit) -> Scheme:
    """Until a test file is given, the other tabs stay with the folds."""
    method, folds = _method(visit), visit.state(CompareState).folds.otherwise(FOLDS)
    return Scheme("folds" if method == "file" and visit.project.test_table is None else method, folds)


def current_board(visit: Visit, field: Field) -> Scoreboard | None:
    scheme, ensembles = current_scheme(visit), visit.state(CompareState).ensembles.otherwise(False)
    if not wanted(
        visit, "scores", (tuple(one.key for one in field.projects), visit.project.table, scheme, ensembles)
    ):
        return None
    return scoreboard(field.projects, scheme, ensembles=ensembles, stored=field.stored)


def scores_panel(visit: Visit, field: Field) -> None:
    t = visit.t
    if not _method_picker(visit):
        return
    if field.stored is not None and not can_score(field.stored, current_scheme(visit)):
        st.info(t("compare.stored_unscored"))
        field = replace(field, stored=None)
    if (board := current_board(visit, field)) is None:
        return
    lead, *others = score_verdicts(board, field.all_names, t)
    with st.container(key="verdicts"):
        say(lead, "lead")
        _table(visit, board, field)
        say(measured_on(board, t), "quiet")
        for verdict in others:
            say(verdict)
    with st.container(horizontal=True, gap="xsmall"):
        for place, (project, name) in enumerate(zip(field.projects, field.names, strict=True)):
            use_button(visit, project, place, t("compare.use_named", name=name))
    kept, tip = visit.state(CompareState).ensembles, t("compare.ensembles_help")
    choice(visit, st.toggle, t("compare.ensembles"), kept, key="compare_ensembles", default=False, help=tip)


def _method_picker(visit: Visit) -> bool:
    """Return whether there are rows to score on."""
    t, test_table, state = visit.t, visit.project.test_table, visit.state(CompareState)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        method = choice(
            visit,
            st.segmented_control,
            t("compare.method.label"),
            state.method,
            key="compare_method",
            default=_method(visit),
            options=METHODS,
            format_func=lambda name: t(f"compare.method.{name}"),
            required=True,
            help=t("compare.method.help"),
        )
        if method == "folds":
            options = {"options": range(2, MOST_FOLDS + 1), "width": 120, "help": t("compare.folds_help")}
            choice(
                visit,
                st.selectbox,
                t("compare.folds"),
                state.folds,
                key="compare_folds",
                default=FOLDS,
                **options,
            )
        elif method == "file" and test_table is not None:
            button(
                visit,
                t("compare.drop_file"),
                "drop_test_file",
                lambda: visit.propose(visit.project.changed(test_table=None)),
            )
            say(test_table.name, "quiet")
    if method == "file" and test_table is None:
        _upload_box(visit)
        return False
    return True


def _upload_box(visit: Visit) -> None:
    t = visit.t
    file_box(visit, t("compare.upload"), "test_upload", partial(_receive, visit))
    if (workbook := visit.state(CompareState).workbook) is not None:
        say(t("compare.pick_sheet", name=workbook.name))
        with st.container(horizontal=True):
            for place, sheet in enumerate(workbook.sheets):
                use = partial(
                    _use_test_file, visit, workbook.content, workbook.name, ReadOptions(sheet=sheet)
                )
                button(visit, literal(sheet), f"test_sheet_{place}", use, subject=(workbook.name, sheet))
    if (unsettled := visit.state(CompareState).unsettled) is not None:
        content, name, question = unsettled
        alert("warning", question.message(t))
        with st.container(horizontal=True):
            for place, answer in enumerate(question.choices):
                use = partial(_use_test_file, visit, content, name, answer.options)
                button(
                    visit, literal(answer.label(t)), f"test_answer_{place}", use, subject=question.message(t)
                )


def _receive(visit: Visit, content: bytes, name: str) -> None:
    state, sheets = visit.state(CompareState), sheet_names(content)
    state.unsettled, state.workbook = None, Workbook(content, name, sheets) if sheets[1:] else None
    if state.workbook is None:
        _use_test_file(visit, content, name, ReadOptions())


def _use_test_file(visit: Visit, content: bytes, name: str, options: ReadOptions) -> None:
    project, state = visit.project, visit.state(CompareState)
    state.unsettled = None
    schema = project.dataset.schema
    needed = source_names(schema, (*project.features, project.target))
    reading = read_for(schema, content, name, options)
    if questions := [question for question in reading.questions if question.parameters["column"] in needed]:
        state.unsettled = UnsettledFile(content, name, questions[0])
        return
    # A file that cannot score is refused before anything changes.
    for names in ([project.target], project.features):
        check_sources(schema, reading.frame, names)
    answered_rows(schema, for_scoring(reading.frame, schema.preparation))
    state.workbook = None
    visit.propose(project.changed(test_table=Table(reading.frame, name)))
    for note in reading.notes:
        if note.warning:
            visit.tell("warning", note.message(visit.t))


def _table(visit: Visit, board: Scoreboard, field: Field) -> None:
    t = visit.t
    names = [name for name in board.best.scores if name != "spread"]
    labels = field.projects[0].dataset.schema.class_labels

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
            cells=[entry_name(entry, board, field.all_names, t), *(_cell(entry, name, t) for name in names)],
            note=t("bar.optimistic") if entry.optimistic else "",
            bar=entry.scores[board.ranked_by] / (top or 1.0),
            marked=entry is board.best,
            dimmed=not isinstance(entry.model, int),
        )
        for entry in board.entries
    ]
    show_table(visit, "scoreboard", [Heading(t("compare.model")), *map(heading, names)], rows)


def _cell(entry: Entry, name: str, t: Translator) -> str:
    value, spread = entry.scores[name], entry.scores["spread"]
    if math.isnan(value):
        return "–"
    if name == "accuracy":
        return f"{percent(value, 1)} ± {100 * spread:.1f}"
    if name == "rmse":
        return f"{rounded(value, 3)} ± {rounded(spread, 2)}"
    if name == "seconds":
        return (
            t("compare.seconds", value=f"{value:.1f}")
            if value >= 1
            else t("compare.milliseconds", value=f"{1000 * value:.0f}" if value >= 0.001 else "< 1")
        )
    if name in ("f1", "auc", "r2"):
        return f"{round(value, 3) + 0.0:.3f}"
    if name in ("leaves", "depth"):
        return in_full(round(value, 1))
    return percent(value, 1) if name == "balanced" else rounded(value, 3)
