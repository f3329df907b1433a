"""Why a tree is a lone leaf, or too large to read, and what to do about it."""

import streamlit as st

from dtviz.explain.finding import sizing_text
from dtviz.project import Project
from dtviz.prune.methods import CCP
from dtviz.prune.ranking import MOST_LEAVES
from dtviz.prune.size import Leaves
from dtviz.tree.layout import Stop
from dtviz.ui.session.session import Session
from dtviz.ui.views.widgets import button, say


def size_note(session: Session) -> None:
    project = session.project
    if not project.has_working:
        return
    if len(project.tree) == 1:
        _lone_leaf_note(session, project)
    elif (
        project.recipe.learner.tests_significance
        and project.size is None
        and project.tree.n_leaves > MOST_LEAVES
    ):
        _many_leaves_note(session, project)


def _many_leaves_note(session: Session, project: Project) -> None:
    """The tree stays the one that R or SPSS would grow, until the user asks for less."""
    t = session.t
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        say(t("tested.many_leaves", leaves=project.tree.n_leaves), "quiet")
        button(
            session,
            t("tested.keep_best", leaves=MOST_LEAVES),
            "keep_best",
            lambda: session.propose(session.project.changed(size=Leaves(MOST_LEAVES))),
        )


def _tested_root_note(session: Session, project: Project) -> None:
    """The usual limits are meant for thousands of rows, so offer ones in proportion to a small table."""
    t, recipe, rows = session.t, project.recipe, round(project.tree.rows[0])
    leaf = min(max(rows // MOST_LEAVES, 1), recipe.least_leaf_rows)
    limits = {"min_samples_leaf": leaf, "min_samples_split": min(2 * leaf, recipe.least_split_rows)}
    facts = {"name": recipe.learner.name, "split": recipe.least_split_rows, "leaf": recipe.least_leaf_rows}
    if len(project.with_recipe(**limits).fit.grown) == 1:
        st.info(t("tested.nothing_passes", **facts, rows=rows))
        return
    st.info(t("tested.too_few_rows", **facts, rows=rows))
    button(
        session,
        t("tested.allow_smaller", leaf=leaf),
        "allow_smaller",
        lambda: session.propose(session.project.with_recipe(**limits)),
        subject=leaf,
        type="primary",
    )


def _lone_leaf_note(session: Session, project: Project) -> None:
    t, grown = session.t, project.fit.grown
    left_to_choose = isinstance(project.pruning, CCP) and project.pruning.alpha is None and not project.edits
    if len(project.dataset) == 1:
        st.info(t("bar.one_row"))
    elif project.tree.impurity[0] == 0:
        st.info(t("bar.one_value"))
    elif left_to_choose and project.recipe.for_rates:
        st.info(sizing_text(project, t))
    elif len(grown) > 1 and project.pruning is not None:
        st.info(t("bar.none_better" if left_to_choose else "bar.all_pruned"))
    elif (
        len(grown) == 1
        and project.recipe.learner.tests_significance
        and grown.stop(0) not in (Stop.BY_HAND, Stop.MAX_DEPTH)
    ):
        _tested_root_note(session, project)
