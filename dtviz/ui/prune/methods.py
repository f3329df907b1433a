"""The Prune page's parts: choosing a method, its settings, its verdicts, and all methods side by side."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from dtviz.draw.view import Pruning
from dtviz.evaluate.auc import ranks_classes
from dtviz.evaluate.headline import Headline
from dtviz.evaluate.pruners import PrunerResult, all_pruners
from dtviz.evaluate.pruning_curve import PruningCurve
from dtviz.explain.score_line import score_value
from dtviz.i18n.numbers import rounded
from dtviz.project import Project
from dtviz.prune.methods import CCP, EBP, MEP, METHODS, REGRESSION_METHODS, REP
from dtviz.ui.prune.ccp import between_stops, current_stop, cut_away
from dtviz.ui.session.session import Session
from dtviz.ui.views.table_view import Heading, Row, show_table
from dtviz.ui.views.tree_view import TreeView
from dtviz.ui.views.widgets import bound, optional_number, say


def uses_slider(project: Project) -> bool:
    """No pruning is the slider's first stop."""
    return project.pruning is None or isinstance(project.pruning, CCP)


def method_picker(session: Session) -> None:
    project, t = session.project, session.t
    name = project.pruning.name if project.pruning else "ccp"
    names = REGRESSION_METHODS if project.task == "regression" else tuple(METHODS)
    bound(
        session,
        st.segmented_control,
        t("prune.method"),
        key="method",
        value=name,
        change=lambda new: session.propose(session.project.changed(size=METHODS[new]())),
        options=names,
        format_func=str.upper,
        required=True,
        label_visibility="collapsed",
        width="stretch",
    )
    say(t(f"prune.about.{name}"), "quiet")
    if isinstance(project.pruning, REP):
        say(
            t(
                "prune.rows_divided",
                growing=len(project.fit.dataset),
                pruning=len(project.fit.pruning_rows or ()),
            ),
            "quiet",
        )


def show_pruned(view: TreeView, curve: PruningCurve | None, *, overview: bool = False) -> None:
    """Draw the tree as grown, with whatever the pruner cuts away faded."""
    project = view.session.project
    if curve is None:
        raised = frozenset(range(len(view.tree))) - set(project.tree.nodes["origin"].tolist())
        pruning = Pruning(cut_away(project), raised=raised)
    else:
        pruning = Pruning(curve.gone_at, current_stop(project, curve), True, between_stops(project))
    view.show(pruning=pruning, overview=overview)


def method_settings(session: Session) -> None:
    method, t = session.project.pruning, session.t

    def setting(widget: Any, name: str, value: Any, **options: Any) -> None:
        def change(new: Any) -> None:
            now = session.project.pruning
            if now is not None and type(now) is type(method):
                changed = replace(now, **{name: new / 100 if name == "fraction" else new})
                session.propose(session.project.changed(size=changed))

        bound(
            session,
            widget,
            t(f"prune.{name}"),
            key=f"prune_{name}",
            value=value,
            change=change,
            help=t(f"prune.{name}_help"),
            **options,
        )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if isinstance(method, REP):
            setting(
                st.number_input,
                "fraction",
                min(max(round(100 * method.fraction), 1), 99),
                min_value=1,
                max_value=99,
                step=5,
            )
        elif isinstance(method, MEP):
            setting(
                optional_number,
                "m",
                method.m and float(method.m),
                min_value=0.0,
                step=1.0,
                format="%g",
                placeholder=t("prune.no_m"),
            )
        elif isinstance(method, EBP):
            setting(
                st.number_input,
                "confidence",
                float(method.confidence),
                min_value=min(0.001, method.confidence),
                max_value=0.5,
                step=0.05,
                format="%g",
            )
            setting(st.checkbox, "subtree_raising", bool(method.subtree_raising))


def side_by_side(session: Session) -> None:
    project, t = session.project, session.t
    results, regression = all_pruners(project), project.task == "regression"

    def error(score: Headline | None) -> str:
        return (
            "–" if score is None else score_value(score.value if regression else 1 - score.value, regression)
        )

    def use(row: int) -> None:
        session.propose(session.project.changed(size=results[row].method))

    def cost(score: Headline | None) -> str:
        return "–" if score is None or score.cost is None else rounded(score.cost)

    def area(value: float) -> str:
        return "–" if math.isnan(value) else f"{value:.3f}"

    columns: dict[str, Callable[[PrunerResult], str]] = {"leaves": lambda one: f"{one.leaves:,}"}
    if ranks_classes(project):
        columns |= {
            "training_auc": lambda one: area(one.areas[0]),
            "test_auc": lambda one: area(one.areas[1]),
        }
    else:
        columns |= {
            "training_error": lambda one: error(one.training),
            "test_error": lambda one: error(one.test),
        }
    if results[0].training.cost is not None:
        columns |= {"training_cost": lambda one: cost(one.training), "test_cost": lambda one: cost(one.test)}
    rows = [
        Row(
            [
                t(f"prune.name.{one.method.name if one.method else 'none'}"),
                *(cell(one) for cell in columns.values()),
            ]
        )
        for one in results
    ]
    headings = [
        Heading(t(f"prune.{name}"), t("prune.cost_help") if name.endswith("cost") else "")
        for name in ("method", *columns)
    ]
    show_table(
        session,
        "pruners",
        headings,
        rows,
        picked=next((row for row, one in enumerate(results) if one.method == project.size), None),
        on_pick=use,
    )
    training, test = results[0].training, results[0].test
    say(
        t("prune.no_test_rows", training=training.rows)
        if test is None
        else t("prune.measured_on", training=training.rows, test=test.rows),
        "quiet",
    )
