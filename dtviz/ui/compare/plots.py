"""The Compare page's plots, one at a time, and the stability of the first question."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from dtviz.draw import answer_figures, compare_figures
from dtviz.evaluate import curves, probes
from dtviz.evaluate.auc import area_under_roc
from dtviz.evaluate.predictions import tested_table
from dtviz.evaluate.scoreboard import Scoreboard
from dtviz.evaluate.stability import root_stability
from dtviz.explain.verdicts import entry_name, listed, measured_on, stability_text
from dtviz.ui.compare.lineup import Lineup, wanted
from dtviz.ui.compare.paper import paper_panel, recurrence_panel
from dtviz.ui.compare.rows import list_rows
from dtviz.ui.compare.scores import current_board
from dtviz.ui.compare.state import CompareState, MatrixCell
from dtviz.ui.session.session import Session
from dtviz.ui.session.state import Choice
from dtviz.ui.views.widgets import chart, choice, say, tabs, with_value

MOST_CLASSES_SIDE_BY_SIDE = 5


def plots_panel(session: Session, lineup: Lineup) -> None:
    t = session.t
    first = (
        {"predicted": _predicted}
        if session.project.task == "regression"
        else {"confusion": _confusion, "roc": _roc}
    )
    scored = first | {"depths": _depths, "importance": _importance}
    labels = {name: t(f"compare.plot.{name}.name") for name in (*scored, "regions", "paper")}
    plot = tabs(session, session.state(CompareState).plot, "compare_plot", labels)
    say(t(f"compare.plot.{plot}.about"))
    if plot == "paper":
        paper_panel(session)
        return
    lineup = _without_stored(session, lineup)
    if plot == "regions":
        _regions(session, lineup)
    elif (board := current_board(session, lineup)) is not None:
        say(measured_on(board, session.project, t), "quiet")
        if edited := [
            entry_name(entry, board, lineup.names, t) for entry in board.entries if entry.optimistic
        ]:
            say(t("compare.verdict.optimistic", names=listed(edited, t)), "quiet")
        scored[plot](session, lineup, board)


def stability_panel(session: Session, lineup: Lineup) -> None:
    t = session.t
    if not wanted(session, "stability", lineup.key):
        return
    recurrence_panel(session)
    growers = _without_stored(session, lineup).unpruned(keep_edits=False)
    found = root_stability(growers.projects)
    say(t("compare.stability.title"), "lead")
    say(t("compare.stability.about", count=found[0].resamples), "quiet")
    for name, stability in zip(growers.names, found, strict=True):
        say(stability_text(name, stability, t))
    chart(compare_figures.stability_figure(found, growers.names, t), "stability_chart")


def _without_stored(session: Session, lineup: Lineup) -> Lineup:
    if lineup.stored is not None:
        say(session.t("compare.stored_absent"), "quiet")
    return Lineup(lineup.projects, lineup.names)


def _pick(
    session: Session, label: str, kept: Choice[int], key: str, labels: Sequence[str], default: int = 0
) -> int:
    options = {"options": range(len(labels)), "format_func": labels.__getitem__, "width": 280}
    return choice(session, st.selectbox, label, kept, key=key, default=default, **options)


def _confusion(session: Session, lineup: Lineup, board: Scoreboard) -> None:
    t, labels = session.t, lineup.projects[0].dataset.schema.class_labels
    state, places = session.state(CompareState), list(range(len(lineup.names)))
    if len(labels) > MOST_CLASSES_SIDE_BY_SIDE:
        places = [_pick(session, t("compare.model"), state.matrix, "compare_matrix", lineup.names)]
    matrices = {place: curves.confusion(board.entries[place].predictions) for place in places}
    if weighted := board.best.predictions.tested.weights is not None:
        say(t("weights.confusion"), "quiet")
    subject = hash((lineup.key, board.scheme, *places))
    clicked = state.cell
    if clicked is None or clicked.subject != subject:
        clicked = MatrixCell(subject, places[0], *curves.commonest_mistake(matrices[places[0]]))
    _, place, truth, answer = clicked

    def pick(place: int, event: Any) -> None:
        for point in event["selection"]["points"][:1]:
            state.cell = MatrixCell(subject, place, point["y"], point["x"])

    for own, column in zip(places, st.columns(len(places)), strict=True):
        with column:
            if len(places) > 1:
                say(lineup.names[own], "strong")
            key, cell = f"confusion_{own}", (truth, answer) if own == place else None
            figure = answer_figures.confusion_figure(matrices[own], labels, cell, t, weighted=weighted)
            chart(
                figure, key, on_select=with_value(session, key, partial(pick, own)), selection_mode="points"
            )
    rows = curves.rows_in_cell(board.entries[place].predictions, truth, answer)
    true_label = (*labels, t("compare.other_class"))[truth]
    with st.container(key="cell"):
        facts = {
            "name": lineup.names[place],
            "truth": true_label,
            "answer": labels[answer],
            "count": len(rows),
        }
        say(t("compare.cell", **facts), "strong")
        list_rows(session, tested_table(session.project, board.scheme), rows, {}, "cell_rows")


def _roc(session: Session, lineup: Lineup, board: Scoreboard) -> None:
    t, labels = session.t, lineup.projects[0].dataset.schema.class_labels
    kept = session.state(CompareState).roc_class
    label = _pick(session, t("compare.pick_class"), kept, "compare_class", labels, board.focus or 0)
    entries = [entry for entry in board.entries if entry.model != "guess"]
    found = [session.project.cache.result(curves.roc_and_lift, entry.predictions, label) for entry in entries]
    pairs = [pair for pair in found if pair is not None]
    if not pairs:
        say(t("compare.no_curve", label=labels[label]))
        return
    names = [entry_name(entry, board, lineup.names, t) for entry in entries]
    with_areas = [
        t("compare.with_area", name=name, area=area_under_roc(entry.predictions, [label]))
        for name, entry in zip(names, entries, strict=True)
    ]
    left, right = st.columns(2)
    with left:
        chart(compare_figures.roc_figure([roc for roc, _ in pairs], with_areas, t), "roc_chart")
    with right:
        chart(compare_figures.lift_figure([lift for _, lift in pairs], names, t), "lift_chart")


def _predicted(session: Session, lineup: Lineup, board: Scoreboard) -> None:
    points = [
        curves.predicted_against_actual(entry.predictions) for entry in board.entries[: len(lineup.names)]
    ]
    for place, column in enumerate(st.columns(len(points))):
        with column:
            say(lineup.names[place], "strong")
            chart(answer_figures.predicted_figure(points[place], place, session.t), f"predicted_{place}")
    if board.rows > curves.MOST_POINTS:
        say(session.t("compare.some_points", count=curves.MOST_POINTS), "quiet")


def _depths(session: Session, lineup: Lineup, board: Scoreboard) -> None:
    if wanted(session, "depths", (lineup.key, board.scheme)):
        growers = lineup.unpruned(keep_edits=True)
        found = probes.depth_errors(growers.projects, board.scheme)
        chart(
            compare_figures.depth_figure(found, growers.names, board.error_measure, session.t), "depth_chart"
        )


def _importance(session: Session, lineup: Lineup, board: Scoreboard) -> None:
    if not wanted(session, "importance", (lineup.key, board.scheme)):
        return
    t, found = session.t, probes.importances(lineup.projects, board.scheme)
    figures = compare_figures.importance_figures(found, lineup.names, board.error_measure, t)
    for name, figure, column in zip(("impurity", "permutation"), figures, st.columns(2), strict=True):
        with column:
            say(t(f"compare.plot.importance.{name}"), "strong")
            chart(figure, f"{name}_chart")


def _regions(session: Session, lineup: Lineup) -> None:
    t, columns = session.t, probes.leading_columns([project.tree for project in lineup.projects])
    if len(columns) < 2:
        say(t("compare.needs_two_columns"))
        return
    with st.container(horizontal=True):
        state, select = session.state(CompareState), partial(choice, session, st.selectbox, width=280)
        across = select(
            t("compare.across"), state.across, key="compare_across", default=columns[0], options=columns
        )
        others = [name for name in columns if name != across]
        up = select(t("compare.up"), state.up, key="compare_up", default=others[0], options=others)
    if not wanted(session, "regions", (lineup.key, across, up)):
        return
    found = probes.regions(lineup.projects, across, up)
    figures = answer_figures.regions_figures(found)
    for place, column in enumerate(st.columns(len(found))):
        with column:
            say(lineup.names[place], "strong")
            chart(figures[place], f"regions_{place}")
    if len(found[0].points) < len(lineup.projects[0].training_rows):
        say(t("compare.some_points", count=len(found[0].points)), "quiet")
