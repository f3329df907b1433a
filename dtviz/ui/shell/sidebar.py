"""The settings that every page shares: algorithm, preset, limits, costs and the hold-out."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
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
from dtviz.ui.session.state import PageState
from dtviz.ui.shell.recommendation import recommend_button
from dtviz.ui.views.tree_controls import outcome_picker
from dtviz.ui.views.tree_view import Drawing
from dtviz.ui.views.widgets import bound, button, choice, optional_number, say

FIRST_COST = 5.0
MORE = "more"  # the choice that stands for the algorithms that are not in front


@dataclass
class SidebarState(PageState):
    refused: str | None = None  # until the sidebar has said why


def settings_sidebar(session: Session) -> None:
    project, t = session.project, session.t
    with st.sidebar:
        if not project.has_working:
            stored_notice(session, project)
            return
        name = t(f"sample.{session.document.sample}.name") if session.document.sample else project.table.name
        say(t("settings.table", table=name, target=project.target), "quiet")
        _algorithm(session)
        _preset(session)
        _outcome(session)
        _limit(
            session,
            "max_depth",
            min_value=0,
            step=1,
            placeholder=str(project.recipe.learner.defaults.max_depth or t("settings.no_limit")),
        )
        recommend_button(session)
        for section, content in (("more", _more), ("costs", _costs), ("share", _share)):
            if section != "costs" or _has_costs(project):
                expander = st.expander(t(f"settings.{section}"), key=f"settings_{section}", on_change="rerun")
                if expander.open:  # the browser redraws even hidden widgets on every click
                    with expander:
                        content(session)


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
    project, t, state = session.project, session.t, session.state(SidebarState)

    own, others = project.recipe.algorithm, [name for name in ALGORITHM_NAMES if name not in IN_FRONT]

    def change(algorithm: str) -> None:
        algorithm = others[0] if algorithm == MORE else algorithm
        try:
            session.propose(with_algorithm(session.project, algorithm))
        except DtvizError:
            state.refused = algorithm

    bound(
        session,
        st.segmented_control,
        t("settings.algorithm"),
        key="algorithm",
        value=own if own in IN_FRONT else MORE,
        change=change,
        options=[*IN_FRONT, MORE],
        format_func=lambda name: ALGORITHM_NAMES.get(name) or t("settings.more_algorithms"),
        required=True,
        width="stretch",
        help=t("settings.algorithm_help"),
    )
    if refused := state.refused:
        state.refused = None
        st.warning(t("settings.needs_classes", algorithm=ALGORITHM_NAMES[refused]))
    elif own in IN_FRONT:
        say(t(f"settings.about.{project.recipe.learner.method(project.task)}"), "quiet")
    if own not in IN_FRONT:
        bound(
            session,
            st.radio,
            t("settings.tested_algorithm"),
            key="other_algorithm",
            value=own,
            change=change,
            options=others,
            format_func=ALGORITHM_NAMES.get,
            captions=[t(f"settings.about.{name}") for name in others],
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
        width="stretch",
        help=t("settings.preset_help"),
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


def _more(session: Session) -> None:
    project, t = session.project, session.t
    recipe = project.recipe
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
