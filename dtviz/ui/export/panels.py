"""The tabs of the Export page. Each shows a preview; its files are made when they are asked for."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from html import escape

import pandas as pd
import streamlit as st

from dtviz.data.matching import source_names
from dtviz.draw.text import text_width
from dtviz.evaluate.policy import policy
from dtviz.explain.decision import choice_text, money_text
from dtviz.explain.rules import RuleBook
from dtviz.explain.weighting import weighting_notes
from dtviz.export.calculator import ROWS, check_calculable
from dtviz.export.formats import export, segments_csv
from dtviz.export.kinds import DIALECTS, FORMATS, file_stem
from dtviz.export.project_file import project_bytes
from dtviz.export.project_kind import SUFFIX
from dtviz.export.sharing import (
    FEWEST_TO_HIDE_IN,
    left_out,
    left_out_sentences,
    telling_leaves,
    without_left_out,
    without_telling_leaves,
)
from dtviz.i18n import Translator
from dtviz.project import Project
from dtviz.ui.session.session import Session
from dtviz.ui.session.state import Choice, PageState
from dtviz.ui.views.actions import guarded
from dtviz.ui.views.widgets import button, choice, say

MOST_RULES, MOST_VALUES = 1000, 12
PREVIEW_HEIGHT, PREVIEW_CHARACTERS = 520, 12_000
WIDTHS = {"conditions": 520, "blanks": 380}  # pixels
MOST_LINES = 8  # of one rule; a double click shows the rest


@dataclass
class ExportState(PageState):
    tab: Choice[str] = field(default_factory=Choice)
    blanks: Choice[bool] = field(default_factory=Choice)
    dialect: Choice[str] = field(default_factory=Choice)
    sql_table: Choice[str] = field(default_factory=Choice)
    with_table: Choice[bool] = field(default_factory=Choice)
    drops_left_out: Choice[bool] = field(default_factory=Choice)


def download(
    label: str,
    key: str,
    make: Callable[[], bytes],
    name: str,
    media_type: str,
    primary: bool = False,
    *,
    then: Callable[[], None] | None = None,
) -> None:
    st.download_button(
        label,
        make,
        name,
        media_type,
        key=key,
        on_click=then or "ignore",
        type="primary" if primary else "secondary",
        icon=":material/download:",
    )


def file_button(session: Session, kind: str, make: Callable[[], bytes], *, primary: bool = False) -> None:
    """The download of one of `FORMATS`."""
    name, media_type = file_stem(session.project) + FORMATS[kind].ending, FORMATS[kind].media_type
    download(session.t(f"export.get.{kind}"), f"get_{kind}", make, name, media_type, primary)


def rules(session: Session) -> None:
    project, t = session.project, session.t
    book, total = RuleBook.of(project), project.tree.n_leaves
    _heading(session, t("export.about.rules", count=total, target=project.target), "xlsx", "rules")
    frame = project.cache.result(RuleBook.frame, book, t, MOST_RULES, MOST_VALUES)
    table = st.container()
    blanks = choice(
        session,
        st.toggle,
        t("export.show_blanks"),
        session.state(ExportState).blanks,
        key="show_blanks",
        default=False,
    )
    with table:
        _rules_table(
            frame.filter(["rule", "conditions", "answer", "blanks"])
            if blanks
            else frame.drop(columns="blanks"),
            book,
            t,
        )
    for note in weighting_notes(book.tree, t, book.test):
        say(note, "quiet")
    if len(frame) < total:
        say(t("export.rules_shown", shown=len(frame), total=total), "quiet")
    if blanks:
        say(f"{book.blank_policy(t)} {t('export.blanks_help')}", "quiet")


def report(session: Session) -> None:
    _heading(session, session.t("export.about.report"), "html", "story", "segments")
    st.iframe(_made(session, "html"), height=PREVIEW_HEIGHT + 50)


def calculator(session: Session) -> None:
    with guarded(session):
        check_calculable(session.project.tree)
        _heading(session, session.t("export.about.calculator", rows=ROWS), "calculator")
        plan = policy(session.project)
        names = source_names(plan.tree.schema, [column.name for column in plan.tree.consulted])
        say(session.t("export.calculator_needs", columns=names), "quiet")


def sql(session: Session) -> None:
    t, state = session.t, session.state(ExportState)
    say(t("export.about.sql"))
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    with bar:
        dialect = choice(
            session,
            st.segmented_control,
            t("export.database"),
            state.dialect,
            key="dialect",
            default="sqlite",
            options=list(DIALECTS),
            format_func=DIALECTS.get,
            required=True,
        )
        table = choice(
            session,
            st.text_input,
            t("export.table"),
            state.sql_table,
            key="sql_table",
            default="data",
            width=220,
        )
    with guarded(session):
        options = {"table": table.strip(), "dialect": dialect}
        text = _made(session, "sql", **options)
        with bar:
            st.space("stretch")
            _button(session, "sql", True, **options)
        _code(text, "sql", t, PREVIEW_HEIGHT - 50)
        say(t("export.sql_blends" if session.project.tree.blends else "export.sql_blanks"), "quiet")


def python(session: Session) -> None:
    for kind in ("python", "script"):
        _heading(session, session.t(f"export.about.{kind}"), kind)
        _code(_made(session, kind), "python", session.t, PREVIEW_HEIGHT // 2)


def project_file(session: Session) -> None:
    project, t, state = session.project, session.t, session.state(ExportState)
    say(t("export.about.project"))
    with_table = False
    if project.table.has_rows:
        rows, columns = left_out(project)
        drops = bool(rows or columns) and state.drops_left_out.otherwise(False)
        project = project.cache.result(without_left_out, project) if drops else project
        height, width = project.table.original_frame.shape
        label = t("export.with_table", rows=height, columns=width)
        with_table = choice(session, st.toggle, label, state.with_table, key="with_table", default=True)
        if with_table and (rows or columns):
            for sentence in () if drops else left_out_sentences(project, t):
                say(sentence)
            label = t("export.drop_left_out")
            choice(session, st.toggle, label, state.drops_left_out, key="drop_left_out", default=False)
    say(t("export.table_included" if with_table else "export.table_left_out"), "quiet")
    make = partial(project_bytes, project, with_table=with_table)
    download(
        t("export.get.project"), "get_project", make, file_stem(project) + SUFFIX, "application/zip", True
    )


def decision_note(session: Session) -> None:
    project, t = session.project, session.t
    if project.decision or (project.recipe.for_rates and len(project.tree) > 1):
        plan = policy(project)
        say(choice_text(plan, t) or money_text(plan, t) or t("export.undecided"), "quiet")


def individuals_note(session: Session) -> None:
    project, t = session.project, session.t
    if not (count := len(telling_leaves(project.tree))):
        return
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        say(t("export.individuals", count=count, least=FEWEST_TO_HIDE_IN), "quiet")
        if project.has_working and len(project.tree) > 1:
            button(
                session,
                t("export.stop_above"),
                "stop_above",
                lambda: session.propose(without_telling_leaves(session.project)),
            )


def _heading(session: Session, about: str, *kinds: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        say(about)
        for kind in kinds:
            _button(session, kind, kind == kinds[0])


def _button(session: Session, kind: str, primary: bool, **options: str) -> None:
    file_button(
        session, kind, partial(for_download, session.project, kind, session.t, **options), primary=primary
    )


def for_download(project: Project, kind: str, t: Translator, **options: str) -> bytes:
    """A browser's CSV opens in a spreadsheet, where the command's goes to a program."""
    if kind == "segments":
        return segments_csv(project, t, for_excel=True)
    return export(project, kind, t, **options)


def _made(session: Session, kind: str, **options: str) -> str:
    project, t = session.project, session.t
    with st.spinner(t("export.working")):
        return project.cache.result(export, project, kind, t, **options).decode()


def _code(text: str, language: str, t: Translator, height: int) -> None:
    """Long code is cut short, and then shown without the button that would copy only its beginning."""
    if len(text) <= PREVIEW_CHARACTERS:
        st.code(text, language, wrap_lines=True, height=height if len(text) > 900 else "content")
        return
    with st.container(height=height - 30):
        st.html(
            f'<pre style="white-space:pre-wrap;font-size:0.85rem">{escape(text[:PREVIEW_CHARACTERS])} …</pre>'
        )
    say(t("export.cut_short"), "quiet")


def _rules_table(frame: pd.DataFrame, book: RuleBook, t: Translator) -> None:
    needed = {
        name: max(text_width(text, 13) for text in frame[name]) + 20 for name in WIDTHS if name in frame
    }
    lines = min(max(math.ceil(width / WIDTHS[name]) for name, width in needed.items()), MOST_LINES)
    row_height = 35 if lines == 1 else max(20 * lines, 62)  # Streamlit wraps text only in tall rows
    columns = {}
    for name in frame.columns:
        label = book.heading(name, t)
        if name in WIDTHS:
            columns[name] = st.column_config.TextColumn(label, width=WIDTHS[name])
        elif name.endswith("rate"):
            columns[name] = st.column_config.NumberColumn(
                label, format="%.0f%%" if book.outcome is None else "%.1f%%"
            )
        elif name.endswith("rows"):
            columns[name] = st.column_config.NumberColumn(label, format="localized")
        else:
            columns[name] = st.column_config.Column(label)
    shown = frame.assign(**{name: 100 * frame[name] for name in frame.columns if name.endswith("rate")})
    st.dataframe(
        shown.round({"rows": 2, "test_rows": 2}),
        hide_index=True,
        column_config=columns,
        row_height=row_height,
        height=min(PREVIEW_HEIGHT - 30, 38 + row_height * len(frame)),
        placeholder="–",
    )
