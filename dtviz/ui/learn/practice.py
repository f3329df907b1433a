"""Practice: the learner builds the tree of their own table, one node at a time."""

import weakref
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st

from dtviz.data.samples import SAMPLES
from dtviz.explain import words
from dtviz.explain.caveats import caveats
from dtviz.explain.explainer import node_sentence
from dtviz.explain.practice import Mark, Quantity, mark, mark_sentence, quantities, standing
from dtviz.grow.candidates import Candidate, NodeSearch
from dtviz.grow.learners import ALGORITHM_NAMES, DEFAULT, IN_FRONT, algorithms_for
from dtviz.project import Project
from dtviz.tree.split import Split
from dtviz.ui.learn.exercise import (
    Progress,
    by_the_book,
    counts_table,
    offer_labels,
    splits_on_offer,
    usable_columns,
)
from dtviz.ui.session.document import Document, from_sample
from dtviz.ui.session.inbox import queue
from dtviz.ui.session.session import Session
from dtviz.ui.session.state import Choice, PageState
from dtviz.ui.views.panel import show_panel
from dtviz.ui.views.table_view import Heading, Row, show_table
from dtviz.ui.views.tree_view import TreeView
from dtviz.ui.views.widgets import alert, bound, button, choice, say
from dtviz.ui.views.working import arithmetic, candidate_table

TREE_ROOM = (500, 270)
FIELDS_IN_A_ROW = 3
MOST_SET_ASIDE = 30
OWN_TABLE = "own"


@dataclass(frozen=True)
class Sheet:
    """The learner's work at the current node."""

    column: int | None = None
    option: int = 0  # among the column's splits on offer
    typed: Mapping[str, str] = field(default_factory=dict)
    mark: Mark | None = None
    scored: tuple[Candidate, ...] = ()  # the splits whose score the learner got right
    outcome: str = ""  # once the node is done: "best", "tie" or "shown"
    then: Progress | None = None  # and the progress to go on from


@dataclass(frozen=True)
class Place:
    subject: Hashable  # the table, columns and algorithm practised on
    table: weakref.ref[Any] | None
    progress: Progress = field(default_factory=Progress)
    sheet: Sheet = field(default_factory=Sheet)


@dataclass
class PracticeState(PageState):
    place: Place = field(default_factory=lambda: Place(None, None))
    set_aside: dict[Hashable, Place] = field(default_factory=dict)  # by subject, to come back to
    sample: Choice[str] = field(default_factory=Choice)
    opened: tuple[tuple[str, str], Document] | None = None  # a sample's key and language, and that sample
    algorithms: tuple[str, str] | None = None  # the project's, and the one picked beside it


def practice(session: Session) -> None:
    t, document = session.t, _table_picker(session)
    if not document.project.table.has_rows:
        st.info(t("practice.without_table"))
        return
    book = _heading(session, document.project)
    place = _place(session, document, book)
    waiting = place.progress.waiting(book)
    if not waiting:
        _finished(session, book, place.progress)
        return
    search = place.progress.project(book).search(waiting[0])
    left, right = st.container(key="beside").columns(2, gap="medium")
    if place.sheet.then is None:
        with left:
            column = _column_picker(session, search, place.sheet)
        with right, st.container(key="inspector"):
            _worksheet(session, book, search, column)
    else:
        with left:
            say(node_sentence(search, t))
            candidate_table(session, search, "practice_candidates", height=215)
        with right, st.container(key="inspector"):
            _solution(session, book, search)
    with left:
        tree = (place.sheet.then or place.progress).tree(book)
        view = TreeView(session, tree, "practice_tree", room=TREE_ROOM)
        path = search.tree.path(search.node)
        view.show(height=340, selected=path, lit=[] if place.sheet.then else [tree.node_at(path)])


def _table_picker(session: Session) -> Document:
    """A sample is practised on beside the user's work, which stays as it is."""
    t, state = session.t, session.state(PracticeState)
    key = choice(
        session,
        st.sidebar.selectbox,
        t("practice.table"),
        state.sample,
        key="practice_table",
        default=OWN_TABLE,
        options=[OWN_TABLE, *SAMPLES],
        format_func=lambda name: t(f"sample.{name}.name" if name in SAMPLES else "practice.own_table"),
    )
    if key == OWN_TABLE:
        return session.document
    if state.opened is None or state.opened[0] != (key, session.language):
        state.opened = (key, session.language), from_sample(key, session.language)
    return state.opened[1]


def _heading(session: Session, project: Project) -> Project:
    """Name the table and offer the algorithms. The choice lasts until the project's own algorithm changes."""
    t = session.t
    options, state = (
        [one for one in algorithms_for(project.task) if one in IN_FRONT],
        session.state(PracticeState),
    )
    own = project.recipe.algorithm if project.recipe.algorithm in options else DEFAULT.algorithm
    beside, algorithm = state.algorithms or (own, own)
    book = by_the_book(project, algorithm if beside == own and algorithm in options else own)

    def pick(new: str) -> None:
        state.algorithms = own, new

    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        with st.container(key="summary"):
            say(t("practice.title", target=project.target), "lead")
            say(t("practice.rules", table=project.table.name, rows=len(book.dataset)), "quiet")
            if project.weight is not None:
                say(t("weights.practice", column=project.weight), "quiet")
        bound(
            session,
            st.segmented_control,
            t("settings.algorithm"),
            key="practice_algorithm",
            value=book.recipe.algorithm,
            change=pick,
            options=options,
            format_func=ALGORITHM_NAMES.get,
            required=True,
            label_visibility="collapsed",
        )
    return book


def _place(session: Session, document: Document, book: Project) -> Place:
    table, state = book.table, session.state(PracticeState)
    columns = tuple(map(table.frame.columns.get_loc, (book.target, *book.features)))
    subject = document.sample, columns, book.task, book.recipe
    place = state.place
    if place.subject != subject:
        state.set_aside = dict([*state.set_aside.items(), (place.subject, place)][-MOST_SET_ASIDE:])
        place = state.set_aside.pop(subject, Place(subject, weakref.ref(table)))
    if place.table is None or place.table() is not table:
        progress = (
            (place.sheet.then or place.progress).in_translation(book) if document.sample else Progress()
        )
        place = Place(subject, weakref.ref(table), progress)
    state.place = place
    return place


def _version(session: Session) -> Hashable:
    """Changes when the learner finishes a node or moves on."""
    place = session.state(PracticeState).place
    return place.subject, len(place.progress.solved), place.sheet.outcome


def _button(session: Session, label: str, key: str, action: Callable[[], None], **options: Any) -> None:
    button(session, label, key, action, subject=key, version=partial(_version, session), **options)


def _write(session: Session, **changes: Any) -> None:
    state = session.state(PracticeState)
    state.place = replace(state.place, sheet=replace(state.place.sheet, **changes))


def _go_on(session: Session, progress: Progress) -> None:
    state = session.state(PracticeState)
    state.place = replace(state.place, progress=progress, sheet=Sheet())


def _column_picker(session: Session, search: NodeSearch, sheet: Sheet) -> int:
    t, tree, measure = session.t, search.tree, search.ranked_by
    columns = usable_columns(search)
    column = columns[0] if sheet.column is None else sheet.column
    say(t("practice.pick", best=t(f"measure.{measure}.best")), "strong")
    rows = words.rows_text(tree.rows[search.node], t)
    if search.node:
        say(
            t("practice.node", way=words.way_to(tree, search.node, t, most=3, exact=True), rows=rows), "quiet"
        )
    scores = {
        c.column: words.score_text(getattr(c, measure)) for c in sorted(sheet.scored, key=lambda c: c.score)
    }
    show_table(
        session,
        "practice_columns",
        [Heading(t("working.column")), Heading(t(f"measure.{measure}.name"), t(f"measure.{measure}.help"))],
        [Row([tree.schema.names[index], scores.get(index, "?")]) for index in columns],
        height=185,
        picked=columns.index(column),
        version=partial(_version, session),
        on_pick=lambda row: _write(session, column=columns[row], option=0, typed={}, mark=None),
    )
    return column


def _worksheet(session: Session, book: Project, search: NodeSearch, column: int) -> None:
    t, place = session.t, session.state(PracticeState).place
    sheet = place.sheet
    splits, total = book.cache.result(splits_on_offer, search, column)
    candidate = search.measured(splits[sheet.option])
    *steps, last = quantities(search, candidate)
    say(t("practice.work_out", column=search.tree.schema.names[column]), "strong")
    if total > 1:
        _split_picker(session, search, splits, total)
    show_table(session, "practice_counts", *counts_table(search, splits[sheet.option], t), height=200)
    # Fresh keys for each split, so that no field keeps the numbers of another.
    prefix = f"practice_{len(place.progress.solved)}_{column}_{sheet.option}_{id(search.tree)}"

    def box(quantity: Quantity) -> None:
        key = f"{prefix}_{quantity.key}"
        st.session_state.setdefault(key, sheet.typed.get(quantity.key, ""))
        st.text_input(quantity.label(t), key=key, help=t(f"practice.how.{quantity.code}"), autocomplete="off")

    def submitted() -> None:
        typed = {q.key: st.session_state.get(f"{prefix}_{q.key}", "") for q in (*steps, last)}
        _check(session, book, search, candidate, typed)

    with st.form("practice_form", border=False):
        with st.container(key="practice_answer", horizontal=True, vertical_alignment="bottom"):
            box(last)
            st.form_submit_button(
                t("practice.check"), key="check", type="primary", on_click=partial(queue, session, submitted)
            )
        _feedback(session, search, candidate, sheet.mark)
        stuck = sheet.mark is not None and sheet.mark.verdict == "wrong"
        begun = any(sheet.typed.get(step.key) for step in steps)
        with st.expander(t("practice.steps"), expanded=stuck or begun), st.container(key="practice_steps"):
            for start in range(0, len(steps), FIELDS_IN_A_ROW):
                for cell, step in zip(
                    st.columns(FIELDS_IN_A_ROW, vertical_alignment="bottom"), steps[start:], strict=False
                ):
                    with cell:
                        box(step)
    _button(session, t("practice.show"), "show", partial(_show, session, book, search), type="tertiary")
    training = search.training
    if notes := book.cache.result(caveats, training, t):
        say(" ".join(notes), "quiet")


def _split_picker(session: Session, search: NodeSearch, splits: list[Split], total: int) -> None:
    t = session.t
    labels = offer_labels(search.tree, splits, t)
    bound(
        session,
        st.selectbox,
        t("practice.all_splits" if total == len(splits) else "practice.some_splits", count=len(splits)),
        key="practice_split",
        subject=(search.node, splits[0].column),
        value=session.state(PracticeState).place.sheet.option,
        change=lambda option: _write(session, column=splits[0].column, option=option, typed={}, mark=None),
        options=range(len(splits)),
        format_func=labels.__getitem__,
    )


def _check(
    session: Session, book: Project, search: NodeSearch, candidate: Candidate, typed: dict[str, str]
) -> None:
    place, result = session.state(PracticeState).place, mark(search, candidate, typed)
    _write(session, typed=typed, mark=result)
    if result.verdict != "right":
        return
    _write(session, scored=(*place.sheet.scored, candidate))
    if (outcome := standing(search, candidate)) in ("best", "tie"):
        assert candidate.split is not None
        then = place.progress.after(book, search.node, candidate.split, unaided=True)
        _write(session, outcome=outcome, then=then)


def _show(session: Session, book: Project, search: NodeSearch) -> None:
    assert search.made is not None
    then = session.state(PracticeState).place.progress.after(book, search.node, search.made, unaided=False)
    _write(session, outcome="shown", then=then)


def _feedback(session: Session, search: NodeSearch, candidate: Candidate, result: Mark | None) -> None:
    with st.container(key="practice_feedback"):
        if result is None:
            say(session.t("practice.formats"), "quiet")
        elif result.verdict == "right":
            alert("info", session.t(f"practice.{standing(search, candidate)}"))
        else:
            alert("info" if result.verdict == "right_so_far" else "warning", mark_sentence(result, session.t))


def _solution(session: Session, book: Project, search: NodeSearch) -> None:
    t, sheet = session.t, session.state(PracticeState).place.sheet
    assert sheet.then is not None
    shown = sheet.outcome == "shown"
    candidate = search.candidates[0] if shown else sheet.scored[-1]
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        column = search.tree.schema.names[candidate.column]
        alert("info" if shown else "success", t(f"practice.{sheet.outcome}", column=column))
        label = t("practice.next_node" if sheet.then.waiting(book) else "practice.finish")
        _button(session, label, "next_node", partial(_go_on, session, sheet.then), type="primary")
    show_panel(session, "practice_arithmetic", [arithmetic(search, candidate, t)])


def _finished(session: Session, book: Project, progress: Progress) -> None:
    t = session.t
    if not progress.solved:
        st.info(t("practice.nothing_to_split"))
        return
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        st.success(t("practice.finished", unaided=progress.unaided, splits=len(progress.solved)))
        _button(session, t("practice.again"), "again", partial(_go_on, session, Progress()))
    TreeView(session, progress.tree(book), "practice_result", room=(1000, 480)).show()
