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
from dtviz.ui.learn.lesson import Lesson
from dtviz.ui.prune import ccp, methods
from dtviz.ui.views.widgets import chart, say

MEMORY = 3  # the column of the computers' table that the staircase climbs along
DEEPEST_STAIRCASE = 6


def overfitting_deepen(lesson: Lesson) -> None:
    full, t = _credit(lesson), lesson.t
    training, test = _scores_by_depth(full)
    left, right = lesson.columns()
    with right:
        depth = lesson.ask(
            st.slider,
            t("learn.depth"),
            lesson.controls.depth,
            "depth",
            2,
            min_value=1,
            max_value=full.tree.depth,
        )
        project = full.with_recipe(max_depth=depth)
        seen, unseen = (score_value(scores[depth - 1], False) for scores in (training, test))
        say(t("learn.overfitting.scores", leaves=project.tree.n_leaves, seen=seen, unseen=unseen), "strong")
        chart(depth_figure(training, test, depth, t), "lesson_depths")
    lesson.tell(training=len(full.training_rows), test=headline(full).rows)
    with left:
        lesson.view(project).show()


def overfitting_prune(lesson: Lesson) -> None:
    full = _credit(lesson)
    lesson.tell(
        leaves=full.tree.n_leaves,
        seen=score_value(score_tree(full.tree, full.training_rows, "training", False).value, False),
        unseen=score_value(headline(full).value, False),
    )
    _pruning(lesson, full, buttons=False)


def overfitting_choose(lesson: Lesson) -> None:
    full = _credit(lesson)
    chosen = full.changed(size=CCP())
    lesson.tell(
        leaves=chosen.tree.n_leaves,
        unseen=score_value(headline(chosen).value, False),
        full=score_value(headline(full).value, False),
        button=lesson.t("ccp.simplest"),
    )
    _pruning(lesson, full, buttons=True)


def _credit(lesson: Lesson) -> Project:
    return lesson.sample("credit", "cart").with_preset("practical").changed(size=None)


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


def _pruning(lesson: Lesson, full: Project, *, buttons: bool) -> None:
    """The Prune page's tree and slider. They change the pruning of the lesson's own project."""
    session = lesson.session
    view = lesson.view(full.changed(size=session.project.size), full.tree)
    curve = ccp.current_curve(session)
    left, right = lesson.columns()
    with left:
        methods.show_pruned(view, curve)
    with right:
        ccp.alpha_slider(session, curve, "lesson_alpha")
        if buttons:
            ccp.alpha_buttons(session)


def staircase_climb(lesson: Lesson) -> None:
    left, right = lesson.columns()
    with right:
        depth = lesson.ask(
            st.slider, lesson.t("learn.depth"), lesson.controls.depth, "depth", 1, max_value=DEEPEST_STAIRCASE
        )
        project = _computers(lesson, depth)
        say(size_line(project, headline(project), lesson.t), "strong")
        chart(staircase_figure(project.tree, project.training_rows, lesson.t), "lesson_staircase")
    lesson.tell(rows=len(project.dataset))
    with left:
        lesson.view(project).show()


def staircase_read(lesson: Lesson) -> None:
    project, t = _computers(lesson, 3), lesson.t
    view, tree = lesson.view(project), project.tree
    lesson.tell(steps=tree.n_leaves, highest=words.target_text(tree, tree.answers.max()))
    left, right = lesson.columns()
    with left:
        node = lesson.node_picked_in(view)
    with right:
        say(words.way_to(tree, node, t), "strong")
        say(t("learn.staircase.node", rows=row_count(tree.rows[node]), mean=words.answer_text(tree, node)))
        chart(staircase_figure(tree, project.training_rows, t, node), "lesson_staircase")


def _computers(lesson: Lesson, depth: int) -> Project:
    project = lesson.sample("cpu", "cart")
    return project.changed(features=(project.features[MEMORY],)).with_recipe(max_depth=depth)
