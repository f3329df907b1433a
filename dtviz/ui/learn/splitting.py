"""The lessons on choosing a question: mixed groups, the best split, an ID column, and cutting a number."""

from dataclasses import replace

import numpy as np
import streamlit as st

from dtviz import steer
from dtviz.draw.cut_figure import cut_figure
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
from dtviz.ui.learn.stage import WIDE_ROOM, Stage
from dtviz.ui.views.table_view import Heading, Row, show_table
from dtviz.ui.views.tree_view import Drawing
from dtviz.ui.views.widgets import chart, literal, say
from dtviz.ui.views.working import candidate_table, formulas

MOST_OF_A_CLASS = 15
ID = 0  # the loan table's first column


def mixed_feel(stage: Stage) -> None:
    counts = _group(stage, with_formulas=False)
    stage.tell(rows=sum(counts), refused=counts[0], approved=counts[1])


def mixed_formulas(stage: Stage) -> None:
    _group(stage, with_formulas=True)
    stage.tell()


def mixed_tree(stage: Stage) -> None:
    project, t = stage.sample("loan", "id3"), stage.t
    stage.session.state(Drawing).impurity.pick(True)
    view, tree = stage.view(project), project.tree
    stage.tell(entropy=score_text(tree.impurity[0]), rows=len(project.dataset))
    left, right = stage.columns()
    with left:
        view.show()
    with right:
        counts = tree.statistics[view.selected].astype(int).tolist()
        say(words.way_to(tree, view.selected, t), "strong")
        _dots(stage, counts)
        formulas(_impurity_steps(project, counts), t, "lesson")


def _group(stage: Stage, *, with_formulas: bool) -> list[int]:
    """A group of applicants whose two counts the learner moves. It starts as the loan table."""
    project, t = stage.sample("loan", "id3"), stage.t
    classes = {"refused": stage.controls.refused, "approved": stage.controls.approved}
    left, right = st.container(key="beside").columns([2, 3], gap="large")
    with left:
        counts = [
            stage.ask(st.slider, t(f"learn.mixed.{name}"), kept, name, int(rows), max_value=MOST_OF_A_CLASS)
            for (name, kept), rows in zip(classes.items(), project.tree.statistics[0], strict=True)
        ]
        if not sum(counts):
            right.warning(t("learn.mixed.nobody"))
            return counts
        if with_formulas:
            formulas(_impurity_steps(project, counts), t, "lesson")
        else:
            _dots(stage, counts)
    with right:
        chart(mixing_figure(counts, t), "lesson_mixing")
    return counts


def _dots(stage: Stage, counts: list[int]) -> None:
    chart(
        group_figure(counts, [stage.t("learn.mixed.refused"), stage.t("learn.mixed.approved")]), "lesson_dots"
    )


def _impurity_steps(project: Project, counts: list[int]) -> list[Equation]:
    """Entropy and Gini of any counts: the first lines of the working for a split that holds just them."""
    search = project.search(0)
    group = replace(search.candidates[0], branches=np.array([counts], float))
    return [steps[0] for steps in worked(search, group).values()]


def split_try(stage: Stage) -> None:
    project, t = stage.sample("loan", "id3"), stage.t
    search, names = project.search(0), project.tree.schema.names
    left, right = stage.columns()
    with right:
        column = stage.ask(
            st.radio,
            t("learn.split.ask"),
            stage.controls.column,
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
    stage.tell(rows=len(project.dataset), entropy=steps["entropy"])
    stage.session.state(Drawing).impurity.pick(True)
    with left:
        assert candidate.split is not None
        stage.view(steer.with_split(project, 0, candidate.split, one_level=True)).show(selectable=False)


def split_compare(stage: Stage) -> None:
    search = stage.sample("loan", "id3").search(0)
    best = search.candidates[0]
    stage.tell(column=search.tree.schema.names[best.column], gain=score_text(best.gain))
    left, right = st.container(key="beside").columns([2, 3], gap="medium")
    with left:
        candidate = _picked(stage, search, best.column)
    with right:
        table = branch_table(search, candidate, stage.t)
        show_table(stage.session, "lesson_counts", [*map(Heading, table.headings)], [*map(Row, table.rows)])
        steps = worked(search, candidate)["entropy"]  # the gain ratio waits for the next lesson
        formulas([s for s in steps if s.code not in ("split_info", "gain_ratio")], stage.t, "lesson")


def split_repeat(stage: Stage) -> None:
    project = stage.sample("loan", "id3")
    view = stage.view(project)
    stage.tell(questions=int((~project.tree.is_leaf).sum()), leaves=project.tree.n_leaves)
    left, right = stage.columns()
    with left:
        view.show(steps=True)
    with right:
        search = project.search(view.selected)
        say(node_sentence(search, stage.t))
        if search.made is not None:
            candidate_table(stage.session, search, "lesson_candidates")


def id_trap(stage: Stage) -> None:
    used = stage.ask(st.toggle, stage.t("learn.id.use"), stage.controls.use_id, "use_id", False)
    project = _with_id(stage, "id3") if used else stage.sample("loan", "id3")
    stage.tell(rows=len(project.dataset), leaves=stage.sample("loan", "id3").tree.n_leaves)
    _wide_tree(stage, project)


def id_why(stage: Stage) -> None:
    search = _with_id(stage, "id3").search(0)
    ratios = _with_id(stage, "c45").search(0)
    rival = ratios.candidates[0]
    stage.tell(
        gain=score_text(_of_column(search, ID).gain),
        column=search.tree.schema.names[rival.column],
        rival=score_text(rival.gain),
    )
    left, right = st.container(key="beside").columns([2, 3], gap="medium")
    with left:
        column = _picked(stage, search, ID).column
    with right:
        say(search.tree.schema.names[column], "strong")
        steps = worked(ratios, _of_column(ratios, column))["entropy"]
        formulas([s for s in steps if s.code in ("gain", "split_info", "gain_ratio")], stage.t, "lesson")


def id_cure(stage: Stage) -> None:
    algorithm = stage.ask(
        st.segmented_control,
        stage.t("settings.algorithm"),
        stage.controls.algorithm,
        "algorithm",
        "id3",
        options=("id3", "c45"),
        format_func=ALGORITHM_NAMES.get,
        required=True,
        label_visibility="collapsed",
    )
    search = _with_id(stage, "c45").search(0)
    best = search.candidates[0]
    stage.tell(
        ratio=score_text(_of_column(search, ID).gain_ratio),
        column=search.tree.schema.names[best.column],
        rival=score_text(best.gain_ratio),
    )
    _wide_tree(stage, _with_id(stage, algorithm))


def _with_id(stage: Stage, algorithm: str) -> Project:
    project = stage.sample("loan", algorithm)
    return project.changed(features=(project.table.frame.columns[ID], *project.features))


def _wide_tree(stage: Stage, project: Project) -> None:
    say(node_sentence(project.search(0), stage.t), "strong")
    stage.view(project, room=WIDE_ROOM).show(selectable=False)


def cut_move(stage: Stage) -> None:
    project, t = stage.sample("tv", "cart"), stage.t
    search, age = project.search(0), len(project.features) - 1
    cuts, column = alternatives(search, age), project.tree.schema.columns[age]
    assert cuts.thresholds is not None
    stage.tell(rows=len(project.dataset), cuts=len(cuts), column=column.name, target=project.target)
    left, right = stage.columns()
    with right:
        threshold = stage.ask(
            st.select_slider,
            t("learn.cut.at"),
            stage.controls.threshold,
            "threshold",
            float(cuts.thresholds[0]),
            options=cuts.thresholds.tolist(),
            format_func=column.show,
        )
        split = Cut(age, (threshold,))
        best = search.divides_alike(split, _of_column(search, age).split)
        gini = score_text(search.measured(split).gini)
        say(t("learn.cut.best" if best else "learn.cut.score", gini=gini), "strong")
        chart(cut_figure(search, cuts, threshold, t).update_layout(height=310), "lesson_cuts")
    with left:
        stage.view(steer.with_split(project, 0, split, one_level=True)).show(selectable=False)


def cut_again(stage: Stage) -> None:
    project, t = stage.sample("iris", "cart").with_recipe(max_depth=2), stage.t
    view, root = stage.view(project), project.search(0)
    cuts = sum(len(alternatives(root, column)) for column in range(len(project.features)))
    stage.tell(rows=len(project.dataset), columns=len(project.features), cuts=cuts)
    left, right = stage.columns()
    with left:
        view.show()
    with right:
        search = project.search(view.selected)
        if isinstance(search.made, Cut):
            cut = words.node_name(project.tree, project.tree.children(view.selected)[0], t)
            say(t("learn.cut.chosen", cut=cut, gini=score_text(search.candidates[0].gini)), "strong")
            figure = cut_figure(
                search, alternatives(search, search.made.column), search.made.thresholds[0], t
            )
            chart(figure.update_layout(height=360), "lesson_cuts")
        else:
            say(t("learn.cut.leaf"))


def _of_column(search: NodeSearch, column: int) -> Candidate:
    return next(candidate for candidate in search.candidates if candidate.column == column)


def _picked(stage: Stage, search: NodeSearch, default: int) -> Candidate:
    """Show the candidates, and return the one that the learner has clicked."""
    kept = stage.controls.candidate
    candidate = _of_column(search, kept.otherwise(default))
    candidate_table(
        stage.session,
        search,
        "lesson_candidates",
        height=None,
        picked=search.candidates.index(candidate),
        on_pick=lambda row: kept.pick(search.candidates[row].column),
    )
    return candidate
