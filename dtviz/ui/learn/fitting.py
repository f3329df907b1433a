"""The lessons on a tree's size: overfitting and pruning, and a regression tree as a staircase."""

import streamlit as st

from dtviz.cache import cached
from dtviz.draw.lesson_figures import depth_figure, staircase_figure
from dtviz.evaluate.headline import headline, score_tree
from dtviz.explain import words
from dtviz.explain.score_line import score_value, size_line
from dtviz.i18n.numbers import row_count
from dtviz.project import Project
from dtviz.prune.methods import CCP
from dtviz.ui.learn.stage import Stage
from dtviz.ui.prune import ccp, methods
from dtviz.ui.views.widgets import chart, say

MEMORY = 3  # the column of the computers' table that the staircase climbs along
DEEPEST_STAIRCASE = 6


def overfitting_deepen(stage: Stage) -> None:
    full, t = _credit(stage), stage.t
    training, test = _scores_by_depth(full)
    left, right = stage.columns()
    with right:
        depth = stage.ask(
            st.slider,
            t("learn.depth"),
            stage.controls.depth,
            "depth",
            2,
            min_value=1,
            max_value=full.tree.depth,
        )
        project = full.with_recipe(max_depth=depth)
        seen, unseen = (score_value(scores[depth - 1], False) for scores in (training, test))
        say(t("learn.overfitting.scores", leaves=project.tree.n_leaves, seen=seen, unseen=unseen), "strong")
        chart(depth_figure(training, test, depth, t), "lesson_depths")
    stage.tell(training=len(full.training_rows), test=headline(full).rows)
    with left:
        stage.view(project).show(selectable=False)


def overfitting_prune(stage: Stage) -> None:
    full = _credit(stage)
    stage.tell(
        leaves=full.tree.n_leaves,
        seen=score_value(score_tree(full.tree, full.training_rows, "training", False).value, False),
        unseen=score_value(headline(full).value, False),
    )
    _pruning(stage, full, buttons=False)


def overfitting_choose(stage: Stage) -> None:
    full = _credit(stage)
    chosen = full.changed(size=CCP())
    stage.tell(
        leaves=chosen.tree.n_leaves,
        unseen=score_value(headline(chosen).value, False),
        full=score_value(headline(full).value, False),
        button=stage.t("ccp.simplest"),
    )
    _pruning(stage, full, buttons=True)


def _credit(stage: Stage) -> Project:
    return stage.sample("credit", "cart").with_preset("practical").changed(size=None)


@cached
def _scores_by_depth(full: Project) -> tuple[list[float], list[float]]:
    """The share right on the training rows and on the test rows, from depth 1 down."""
    tree, test = full.tree, full.test_rows
    assert test is not None
    cut = [tree.collapsed(tree.nodes["depth"] >= depth) for depth in range(1, tree.depth + 1)]
    return (
        [score_tree(one, full.training_rows, "training", False).value for one in cut],
        [score_tree(one, test, "test", False).value for one in cut],
    )


def _pruning(stage: Stage, full: Project, *, buttons: bool) -> None:
    """The Prune page's tree and slider. They change the pruning of the lesson's own project."""
    session = stage.session
    view = stage.view(full.changed(size=session.project.size), full.tree)
    curve = ccp.current_curve(session)
    left, right = stage.columns()
    with left:
        methods.show_pruned(session, view, curve)
    with right:
        ccp.alpha_slider(session, curve, "lesson_alpha")
        if buttons:
            ccp.alpha_buttons(session)


def staircase_climb(stage: Stage) -> None:
    left, right = stage.columns()
    with right:
        depth = stage.ask(
            st.slider, stage.t("learn.depth"), stage.controls.depth, "depth", 1, max_value=DEEPEST_STAIRCASE
        )
        project = _computers(stage, depth)
        say(size_line(project, headline(project), stage.t), "strong")
        chart(staircase_figure(project.tree, project.training_rows, stage.t), "lesson_staircase")
    stage.tell(rows=len(project.dataset))
    with left:
        stage.view(project).show(selectable=False)


def staircase_read(stage: Stage) -> None:
    project, t = _computers(stage, 3), stage.t
    view, tree = stage.view(project), project.tree
    stage.tell(steps=tree.n_leaves, highest=words.target_text(tree, tree.answers.max()))
    left, right = stage.columns()
    with left:
        view.show()
    with right:
        node = view.selected
        say(words.way_to(tree, node, t), "strong")
        say(t("learn.staircase.node", rows=row_count(tree.rows[node]), mean=words.answer_text(tree, node)))
        chart(staircase_figure(tree, project.training_rows, t, node), "lesson_staircase")


def _computers(stage: Stage, depth: int) -> Project:
    project = stage.sample("cpu", "cart")
    return project.changed(features=(project.features[MEMORY],)).with_recipe(max_depth=depth)
