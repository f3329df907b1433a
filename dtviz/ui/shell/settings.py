"""The settings that every page shares: algorithm, preset, limits, costs and the hold-out."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from dtviz.change import with_algorithm, with_costs, with_outcome, with_usual_preset
from dtviz.data.schema import as_text
from dtviz.errors import DtvizError
from dtviz.grow.learners import ALGORITHM_NAMES, IN_FRONT, conventions
from dtviz.presets import PRESETS
from dtviz.project import Project
from dtviz.ui.session import links
from dtviz.ui.session.session import Session
from dtviz.ui.shell.recommendation import recommend_button
from dtviz.ui.shell.versions import versions_menu
from dtviz.ui.views.summary_bar import history_buttons
from dtviz.ui.views.tree_controls import leaves_control, outcome_picker
from dtviz.ui.views.tree_view import Drawing
from dtviz.ui.views.widgets import bound, button, choice, optional_number, say

FIRST_COST = 5.0
MENU_WIDTH = 690


def settings_bar(session: Session) -> None:
    project, t = session.project, session.t
    with st.container(key="settings", horizontal=True, vertical_alignment="center", gap="xsmall"):
        if project.has_working:
            _algorithm(session)
            _preset(session)
            with suppress(DtvizError):  # the page says why
                leaves_control(session)
            # The browser redraws even hidden widgets on every click, so they are made only while it is open.
            if (menu := st.popover(t("settings.menu"), key="settings_menu", on_change="rerun")).open:
                with menu:
                    _menu(session)
            versions_menu(session)
            name = (
                t(f"sample.{session.document.sample}.name") if session.document.sample else project.table.name
            )
            say(t("settings.table", table=name, target=t.name(project.target)), "quiet")
        else:
            stored_notice(session, project)
            if project.table.has_rows:
                versions_menu(session)
        history_buttons(session)


def _menu(session: Session) -> None:
    tree, limits, rows = st.container(key="settings_columns", width=MENU_WIDTH).columns(3)
    with tree:
        _goal(session)
        _outcome(session)
        if _has_costs(session.project):
            _costs(session)
        recommend_button(session)
        _solution_button(session)
    with limits:
        _limits(session)
    with rows:
        _rows(session)
        _share(session)


def _solution_button(session: Session) -> None:
    project, t = session.project, session.t

    def page() -> str:
        from dtviz.export.solution import worked_solution

        return worked_solution(project, t)

    options: dict[str, Any] = {
        "help": t("solution.help"),
        "on_click": "ignore",
        "icon": ":material/download:",
    }
    st.download_button(
        t("solution.button"),
        page,
        "worked-solution.html",
        "text/html",
        "solution",
        width="stretch",
        **options,
    )


def _has_costs(project: Project) -> bool:
    """A tree for rates has money instead, on the Segments page."""
    return project.task == "classification" and bool(
        project.recipe.class_weight or not project.recipe.for_rates
    )


def stored_notice(session: Session, project: Project) -> None:
    """Say why there are no settings, and offer the one step that gives up the saved tree."""
    t = session.t
    say(t("settings.stored" if project.table.has_rows else "settings.without_table"), "quiet")
    if project.table.has_rows:
        regrow = partial(session.commit, project.regrown())
        button(
            session,
            t("settings.regrow"),
            "regrow",
            regrow,
            subject=project.tree_id,
            version=lambda: session.project.tree_id,
        )


def _algorithm(session: Session) -> None:
    t, own = session.t, session.project.recipe.algorithm

    def change(algorithm: str) -> None:
        try:
            session.propose(with_algorithm(session.project, algorithm))
        except DtvizError:
            session.tell("warning", t("settings.needs_classes", algorithm=ALGORITHM_NAMES[algorithm]))

    bound(
        session,
        st.segmented_control,
        t("settings.algorithm"),
        key="algorithm",
        value=own,
        change=change,
        options=list(dict.fromkeys([*IN_FRONT, own])),
        format_func=ALGORITHM_NAMES.get,
        required=True,
        label_visibility="collapsed",
    )
    # A new key closes the menu after a choice.
    if (
        menu := st.popover(t("settings.more_algorithms"), key=f"more_algorithms_{own}", on_change="rerun")
    ).open:
        with menu:
            bound(
                session,
                st.radio,
                t("settings.algorithm_help"),
                key="other_algorithm",
                value=own,
                change=change,
                options=list(ALGORITHM_NAMES),
                format_func=ALGORITHM_NAMES.get,
                captions=[t(f"settings.about.{name}") for name in ALGORITHM_NAMES],
            )


def _preset(session: Session) -> None:
    """One is lit only if choosing it would change nothing."""
    project, t = session.project, session.t

    bound(
        session,
        st.segmented_control,
        t("settings.preset"),
        key="preset",
        value=project.preset if with_usual_preset(project, project.preset) == project else None,
        change=lambda preset: session.propose(
            with_usual_preset(session.project, preset or session.project.preset)
        ),
        options=PRESETS,
        format_func=lambda preset: t(f"preset.{preset}"),
        required=True,
        label_visibility="collapsed",
    )


def _outcome(session: Session) -> None:
    """A textbook's tree needs none, so the student is spared the control."""
    project = session.project
    if project.preset == "practical" or project.outcome is not None:
        with suppress(DtvizError):  # the page says why
            outcome_picker(session, project.outcome_index)


def _recipe_change(session: Session, name: str) -> Callable[[Any], None]:
    return lambda value: session.propose(session.project.with_recipe(**{name: value}))


def _limit(
    session: Session,
    name: str,
    widget: Callable[..., Any] = optional_number,
    in_force: Any = None,
    **options: Any,
) -> None:
    t, value = session.t, in_force or getattr(session.project.recipe, name)
    options.setdefault("placeholder", t("settings.no_limit"))
    value = float(value) if value is not None and isinstance(options["step"], float) else value
    bound(
        session,
        widget,
        t(f"settings.{name}"),
        key=name,
        value=value,
        change=_recipe_change(session, name),
        help=t(f"settings.{name}_help"),
        **options,
    )


def _goal(session: Session) -> None:
    recipe, t = session.project.recipe, session.t
    bound(
        session,
        st.selectbox,
        t("settings.goal"),
        key="goal",
        value=recipe.goal,
        change=lambda goal: session.propose(session.project.with_goal(goal)),
        options=["rates", "answers"],
        format_func=lambda goal: t(f"goal.{goal}"),
        help=t("settings.goal_help"),
    )


def _limits(session: Session) -> None:
    recipe, t = session.project.recipe, session.t
    usual_depth = str(recipe.learner.defaults.max_depth or t("settings.no_limit"))
    _limit(session, "max_depth", min_value=0, step=1, placeholder=usual_depth)
    if "bins" in recipe.learner.own_settings:
        _limit(session, "bins", st.number_input, recipe.bin_count, min_value=2, step=1)
    for name in ("significance", "merge_significance"):
        if name in recipe.learner.own_settings:
            _limit(
                session,
                name,
                st.number_input,
                min_value=min(1e-9, getattr(recipe, name)),
                max_value=1.0,
                step=0.01,
                format="%g",
            )
    if "convention" in recipe.learner.own_settings:
        bound(
            session,
            st.selectbox,
            t("settings.convention"),
            key="convention",
            value=recipe.convention,
            change=_recipe_change(session, "convention"),
            options=list(conventions(recipe.algorithm)),
            format_func=lambda name: t(f"convention.{name}"),
            help=t("settings.convention_help"),
        )
    _limit(session, "min_samples_split", st.number_input, recipe.least_split_rows, min_value=2, step=1)
    least = t("settings.chosen_for_you") if recipe.tunes_smallest_leaf else str(recipe.least_leaf_rows)
    _limit(session, "min_samples_leaf", min_value=1, step=1, placeholder=least)
    for name in ("min_gain", "min_impurity"):
        if name in recipe.learner.own_settings:
            _limit(session, name, min_value=0.0, step=0.01, format="%g")


def _rows(session: Session) -> None:
    project, t = session.project, session.t
    say(t("settings.preset_help"), "quiet")
    bound(
        session,
        st.number_input,
        t("settings.test_share"),
        key="test_share",
        value=round(100 * project.test_share),
        change=lambda share: session.propose(session.project.changed(test_share=share / 100)),
        min_value=0,
        max_value=99,
        step=5,
        help=t("settings.test_share_help"),
    )
    bound(
        session,
        st.number_input,
        t("settings.seed"),
        key="seed",
        value=int(project.seed),
        change=lambda seed: session.propose(session.project.changed(seed=seed)),
        min_value=0,
        max_value=2**32 - 1,
        help=t("settings.seed_help"),
    )
    impurity = session.state(Drawing).impurity
    choice(session, st.toggle, t("settings.show_impurity"), impurity, key="show_impurity", default=False)


def _costs(session: Session) -> None:
    project, t = session.project, session.t
    try:
        classes = project.dataset.schema.classes or ()
    except DtvizError:  # the page says why
        return
    labels, weights = [as_text(label) for label in classes], project.recipe.class_weight
    pairs = weights if isinstance(weights, tuple) else ()
    label, factor = max(pairs, key=lambda pair: pair[1], default=(None, FIRST_COST))
    none, balanced = -1, -2
    position = (
        labels.index(as_text(label))
        if pairs and as_text(label) in labels
        else balanced
        if weights == "balanced"
        else none
    )

    def weigh(position: int, factor: float) -> None:
        named = ((classes[position], factor),) if position >= 0 else None
        weighed = with_costs(session.project, "balanced" if position == balanced else named)
        session.propose(with_outcome(weighed, labels[position]) if named else weighed)

    names = {none: t("settings.no_class"), **dict(enumerate(labels)), balanced: t("settings.balanced")}
    bound(
        session,
        st.selectbox,
        t("settings.focus"),
        key="focus",
        value=position,
        change=lambda new: weigh(new, factor),
        options=list(names),
        format_func=names.get,
        help=t("settings.focus_help"),
    )
    if position >= 0:
        bound(
            session,
            st.number_input,
            t("settings.factor"),
            key="factor",
            value=float(factor),
            change=lambda new: weigh(position, new),
            min_value=min(0.01, float(factor)),
            step=1.0,
            format="%g",
        )


def _share(session: Session) -> None:
    t = session.t
    query = links.link_query(session.document, session.language)
    if query is None:
        say(t("settings.no_link"), "quiet")
        return
    say(t("settings.link"), "quiet")
    st.code(f"{(st.context.url or '').split('?')[0]}?{query}", language=None)
