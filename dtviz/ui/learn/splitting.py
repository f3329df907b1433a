"""The lessons on choosing a question: mixed groups, the best split, an ID column, and cutting a number."""

from dataclasses import replace

import numpy as np
import streamlit as st

from dtviz import steer
from dtviz.draw.cut_curve import cut_curve
from dtviz.draw.lesson_figures import group_figure, mixing_figure
from dtviz.explain import words
from dtviz.explain.explainer import node_sentence, worked
from dtviz.explain.formulas import Equation
from dtviz.explain.practice import quantities
from dtviz.explain.tables import branch_table
from dtviz.explain.words import score_text
from dtviz.grow.alternatives import alternatives
from dtviz.grow.candidates import Candidate, NodeSearch
from dtviz.grow.learners import ALGORITHM_NAMES
from dtviz.project import Project
from dtviz.tree.split import Cut
from dtviz.ui.learn.lesson import WIDE_ROOM, Lesson
from dtviz.ui.views.panel import show_panel
from dtviz.ui.views.table_view import Heading, Row, show_table
from dtviz.ui.views.tree_view import Drawing
from dtviz.ui.views.widgets import chart, literal, say
from dtviz.ui.views.working import candidate_table, formulas

MOST_OF_A_CLASS = 15
ID = 0  # the loan table's first column


def mixed_feel(lesson: Lesson) -> None:
    counts = _group(lesson, with_formulas=False)
    lesson.tell(rows=sum(counts), refused=counts[0], approved=counts[1])


def mixed_formulas(lesson: Lesson) -> None:
    _group(lesson, with_formulas=True)
    lesson.tell()


def mixed_tree(lesson: Lesson) -> None:
    project, t = lesson.sample("loan", "id3"), lesson.t
    lesson.session.state(Drawing).impurity.pick(True)
    view, tree = lesson.view(project), project.tree
    lesson.tell(entropy=score_text(tree.impurity[0]), rows=len(project.dataset))
    left, right = lesson.columns()
    with left:
        node = lesson.node_picked_in(view)
    with right:
        counts = tree.statistics[node].astype(int).tolist()
        say(words.way_to(tree, node, t), "strong")
        _dots(lesson, counts)
        formulas(lesson.session, _impurity_steps(project, counts), "lesson")


def _group(lesson: Lesson, *, with_formulas: bool) -> list[int]:
    """A group of applicants whose two counts the learner moves. It starts as the loan table."""
    project, t = lesson.sample("loan", "id3"), lesson.t
    classes = {"refused": lesson.controls.refused, "approved": lesson.controls.approved}
    left, right = st.container(key="beside").columns([2, 3], gap="large")
    with left:
        counts = [
            lesson.ask(st.slider, t(f"learn.mixed.{name}"), kept, name, int(rows), max_value=MOST_OF_A_CLASS)
            for (name, kept), rows in zip(classes.items(), project.tree.statistics[0], strict=True)
        ]
        if not sum(counts):
            right.warning(t("learn.mixed.nobody"))
            return counts
        if with_formulas:
            formulas(lesson.session, _impurity_steps(project, counts), "lesson")
        else:
            _dots(lesson, counts)
    with right:
        chart(mixing_figure(counts, t), "lesson_mixing")
    return counts


def _dots(lesson: Lesson, counts: list[int]) -> None:
    chart(
        group_figure(counts, [lesson.t("learn.mixed.refused"), lesson.t("learn.mixed.approved")]),
        "lesson_dots",
    )


def _impurity_steps(project: Project, counts: list[int]) -> list[Equation]:
    """Entropy and Gini of any counts: the first lines of the working for a split that holds just them."""
    search = project.search(0)
    group = replace(search.candidates[0], branches=np.array([counts], float))
    return [steps[0] for steps in worked(search, group).values()]


def split_try(lesson: Lesson) -> None:
    project, t = lesson.sample("loan", "id3"), lesson.t
    search, names = project.search(0), project.tree.schema.names
    left, right = lesson.columns()
    with right:
        column = lesson.ask(
            st.radio,
            t("learn.split.ask"),
            lesson.controls.column,
            "column",
            0,
            options=range(len(names)),
            format_func=lambda index: literal(names[index]),
        )
        candidate = _of_column(search, column)
        steps = {question.code: score_text(question.value) for question in quantities(search, candidate)}
        say(t("learn.split.result", before=steps["entropy"], after=steps["entropy_after"]))
        say(t("learn.split.gain", gain=steps["gain"]), "lead")
        if candidate is search.best:
            st.success(t("learn.split.found"))
    lesson.tell(rows=len(project.dataset), entropy=steps["entropy"])
    lesson.session.state(Drawing).impurity.pick(True)
    with left:
        assert candidate.split is not None
        lesson.view(steer.with_split(project, 0, candidate.split, one_level=True)).show()


def split_compare(lesson: Lesson) -> None:
    search = lesson.sample("loan", "id3").search(0)
    best = search.candidates[0]
    lesson.tell(column=search.tree.schema.names[best.column], gain=score_text(best.gain))
    left, right = st.container(key="beside").columns([2, 3], gap="medium")
    with left:
        candidate = _picked(lesson, search, best.column)
    with right:
        table = branch_table(search, candidate, lesson.t)
        show_table(lesson.session, "lesson_counts", [*map(Heading, table.headings)], [*map(Row, table.rows)])
        steps = worked(search, candidate)["entropy"]  # the gain ratio waits for the next lesson
        formulas(lesson.session, [s for s in steps if s.code not in ("split_info", "gain_ratio")], "lesson")


def split_repeat(lesson: Lesson) -> None:
    project = lesson.sample("loan", "id3")
    view = lesson.view(project)
    lesson.tell(questions=int((~project.tree.is_leaf).sum()), leaves=project.tree.n_leaves)
    left, right = lesson.columns()
    with left:
        node = lesson.node_picked_in(view, steps=True)
    with right:
        search = project.search(node)
        say(node_sentence(search, lesson.t))
        if search.made is not None:
            candidate_table(lesson.session, search, "lesson_candidates")


def id_trap(lesson: Lesson) -> None:
    used = lesson.ask(st.toggle, lesson.t("learn.id.use"), lesson.controls.use_id, "use_id", False)
    project = _with_id(lesson, "id3") if used else lesson.sample("loan", "id3")
    lesson.tell(rows=len(project.dataset), leaves=lesson.sample("loan", "id3").tree.n_leaves)
    _wide_tree(lesson, project)


def id_why(lesson: Lesson) -> None:
    search = _with_id(lesson, "id3").search(0)
    ratios = _with_id(lesson, "c45").search(0)
    rival = ratios.candidates[0]
    lesson.tell(
        gain=score_text(_of_column(search, ID).gain),
        column=search.tree.schema.names[rival.column],
        rival=score_text(rival.gain),
    )
    left, right = st.container(key="beside").columns([2, 3], gap="medium")
    with left:
        column = _picked(lesson, search, ID).column
    with right:
        say(search.tree.schema.names[column], "strong")
        steps = worked(ratios, _of_column(ratios, column))["entropy"]
        formulas(
            lesson.session, [s for s in steps if s.code in ("gain", "split_info", "gain_ratio")], "lesson"
        )


def id_cure(lesson: Lesson) -> None:
    algorithm = lesson.ask(
        st.segmented_control,
        lesson.t("settings.algorithm"),
        lesson.controls.algorithm,
        "algorithm",
        "id3",
        options=("id3", "c45"),
        format_func=ALGORITHM_NAMES.get,
        required=True,
        label_visibility="collapsed",
    )
    search = _with_id(lesson, "c45").search(0)
    best = search.candidates[0]
    lesson.tell(
        ratio=score_text(_of_column(search, ID).gain_ratio),
        column=search.tree.schema.names[best.column],
        rival=score_text(best.gain_ratio),
    )
    _wide_tree(lesson, _with_id(lesson, algorithm))


def _with_id(lesson: Lesson, algorithm: str) -> Project:
    project = lesson.sample("loan", algorithm)
    return project.changed(features=(project.table.frame.columns[ID], *project.features))


def _wide_tree(lesson: Lesson, project: Project) -> None:
    say(node_sentence(project.search(0), lesson.t), "strong")
    lesson.view(project, room=WIDE_ROOM).show()


def cut_move(lesson: Lesson) -> None:
    project, t = lesson.sample("tv", "cart"), lesson.t
    search, age = project.search(0), len(project.features) - 1
    cuts, column = alternatives(search, age), project.tree.schema.columns[age]
    assert cuts.thresholds is not None
    lesson.tell(rows=len(project.dataset), cuts=len(cuts), column=column.name, target=project.target)
    left, right = lesson.columns()
    with right:
        threshold = lesson.ask(
            st.select_slider,
            t("learn.cut.at"),
            lesson.controls.threshold,
            "threshold",
            float(cuts.thresholds[0]),
            options=cuts.thresholds.tolist(),
            format_func=column.show,
        )
        split = Cut(age, (threshold,))
        best = search.divides_alike(split, _of_column(search, age).split)
        gini = score_text(search.measured(split).gini)
        say(t("learn.cut.best" if best else "learn.cut.score", gini=gini), "strong")
        show_panel(lesson.session, "lesson_cuts", [cut_curve(search, cuts, [threshold], t)])
    with left:
        lesson.view(steer.with_split(project, 0, split, one_level=True)).show()


def cut_again(lesson: Lesson) -> None:
    project, t = lesson.sample("iris", "cart").with_recipe(max_depth=2), lesson.t
    view, root = lesson.view(project), project.search(0)
    cuts = sum(len(alternatives(root, column)) for column in range(len(project.features)))
    lesson.tell(rows=len(project.dataset), columns=len(project.features), cuts=cuts)
    left, right = lesson.columns()
    with left:
        node = lesson.node_picked_in(view)
    with right:
        search = project.search(node)
        if isinstance(search.made, Cut):
            cut = words.node_name(project.tree, project.tree.children(node)[0], t)
            say(t("learn.cut.chosen", cut=cut, gini=score_text(search.candidates[0].gini)), "strong")
            curve = cut_curve(search, alternatives(search, search.made.column), search.made.thresholds, t)
            show_panel(lesson.session, "lesson_cuts", [curve])
        else:
            say(t("learn.cut.leaf"))


def _of_column(search: NodeSearch, column: int) -> Candidate:
    return next(candidate for candidate in search.candidates if candidate.column == column)


def _picked(lesson: Lesson, search: NodeSearch, default: int) -> Candidate:
    """Show the candidates, and return the one that the learner has clicked."""
    kept = lesson.controls.candidate
    candidate = _of_column(search, kept.otherwise(default))
    candidate_table(
        lesson.session,
        search,
        "lesson_candidates",
        height=None,
        picked=search.candidates.index(candidate),
        on_pick=lambda row: kept.pick(search.candidates[row].column),
    )
    return candidate
