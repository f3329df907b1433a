"""Trying another split at a node, and the edits that change the tree by hand."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import streamlit as st

from dtviz import steer
from dtviz.data.schema import DAY, EPOCH, as_moment
from dtviz.draw.cut_figure import cut_figure
from dtviz.errors import DtvizError
from dtviz.explain import words
from dtviz.explain.explainer import cost_sentence
from dtviz.explain.reasons import reason_text
from dtviz.grow.alternatives import Alternatives, alternatives
from dtviz.grow.candidates import NodeSearch
from dtviz.grow.kernels.records import Reason
from dtviz.project import NodeRef, Project
from dtviz.tree.conditions import Bound
from dtviz.tree.split import Branches, Cut, Groups, Path, Split
from dtviz.ui.grow.state import GrowState, Tried
from dtviz.ui.session.session import Session
from dtviz.ui.views.table_view import Heading, Row, show_table
from dtviz.ui.views.tree_view import TreeView
from dtviz.ui.views.widgets import bound, button, chart, say, with_value
from dtviz.ui.views.working import measure_headings

MOST_GROUPINGS_LISTED = 500
MOST_CATEGORIES_REGROUPED = 300


def edit_button(
    session: Session,
    view: TreeView,
    label: str,
    key: str,
    edit: Callable[[Project, int], Project],
    **options: Any,
) -> None:
    """A button that edits the node it was drawn for, whatever is selected by then, if that is unchanged."""
    path = view.state.selected

    def apply() -> None:
        project = session.project
        node = project.tree.node_at(path)
        grown_path = project.fit.grown.path(int(project.tree.nodes["origin"][node]))
        session.commit(edit(project, node))
        view.follow(session.project.tree, grown_path)
        if len(session.project.tree) > 1 and steer.splits_outside(
            project, grown_path
        ) != steer.splits_outside(session.project, grown_path):
            session.tell("info", session.t("steer.others_changed"))

    subject = NodeRef(session.project.tree_id, path)
    button(
        session,
        label,
        key,
        apply,
        subject=subject,
        version=lambda: _node_version(session.project, path),
        **options,
    )


def _node_version(project: Project, path: Path) -> Hashable:
    """The same for as long as the node has the same rows and asks the same question."""
    tree = project.tree
    if (node := tree.find(path)) is None:
        return None
    splits = tuple(None if tree.is_leaf[one] else tree.split(one) for one in tree.lineage(node))
    rows = (
        project.table.digest,
        project.target,
        project.task,
        project.features,
        project.test_share,
        project.seed,
    )
    return rows, project.recipe.algorithm, project.recipe.bin_count, splits


def node_menu(session: Session, view: TreeView) -> None:
    project, t, node, tree = session.project, session.t, view.selected, view.tree
    # A new key closes the menu after an edit.
    menu = st.popover(t("steer.menu"), key=f"steer_menu_{hash(project.edits)}", on_change="rerun")
    if not menu.open:
        return
    can_split = project.search(node).best is not None and tree.impurity[node] > 0
    actions: dict[str, tuple[Callable[..., Project], bool]] = {
        "leaf": (steer.with_leaf, not tree.is_leaf[node]),
        "one_level": (steer.with_one_more_level, bool(tree.is_leaf[node]) and can_split),
        "rest": (steer.with_rest_grown, steer.is_stopped(project, node)),
        "bare": (lambda project, _: steer.bare_root(project), len(tree) > 1),
    }
    with menu:
        say(t("steer.hint"), "quiet")
        for name, (edit, possible) in actions.items():
            label = t(f"steer.{name}")
            edit_button(session, view, label, f"steer_{name}", edit, width="stretch", disabled=not possible)


class SplitPreview:
    """The split that the inspector is looking at: a listed candidate, or the user's variation of one."""

    def __init__(self, session: Session, view: TreeView, search: NodeSearch) -> None:
        self.session, self.view, self.search = session, view, search
        self._place = session.project.node_ref(view.selected)
        self._state = session.state(GrowState)
        self._drawn = self._tried(Tried(self._place))
        _, self.position, own = self._drawn
        self._one_sided = own is not None and len(set(search.branch_of_rows(own).tolist()) - {-1}) < 2
        listed = search.candidates[self.position]
        self.candidate = listed if own is None or self._one_sided else search.measured(own)
        self._in_field = self._split_of(self._drawn)
        self.splittable = search.tree.impurity[search.node] > 0 and (
            len(self._extremes()) > 1 or listed.split is not None
        )

    def pick(self, position: int) -> None:
        self._state.tried = Tried(self._place, position)

    def vary(self, split: Split) -> None:
        if not isinstance(split, Branches) and split.blanks is None:
            split = self.search.with_blanks_placed(split)
        self._state.tried = Tried(self._place, self.position, split)

    def offer(self) -> None:
        """If the split differs from the tree's, say what it costs and offer to make it."""
        session, t, split = self.session, self.session.t, self.candidate.split
        if split is None or split == self.search.made or not self.splittable or self._one_sided:
            return
        lost = len(steer.edits_under(session.project, self.view.selected))
        sentences = [
            cost_sentence(self.search, self.candidate, t),
            *[t("steer.replaces", count=lost)] * bool(lost),
        ]
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            say(" ".join(sentences), "quiet")
            edit_button(session, self.view, t("steer.use"), "use_split", self._use, type="primary")

    def explore(self) -> None:
        """Every cut or grouping of the column, any of which can be tried."""
        column = self.candidate.column
        every = self.session.project.cache.result(alternatives, self.search, column)
        if len(self._extremes()) < 2:
            say(self.session.t("steer.only_blank_or_not"), "quiet")
            return
        if self.search.tree.schema.columns[column].continuous:
            self._threshold_field(every)
            self._curve(every)
            return
        if not self.search.training.is_cut(column):
            self._group_field()
        self._groupings(every)

    def _tried(self, otherwise: Tried) -> Tried:
        tried = self._state.tried
        return tried if tried is not None and tried.place == self._place else otherwise

    def _split_of(self, tried: Tried) -> Split | None:
        return tried.variation or self.search.candidates[tried.position].split

    def _use(self, project: Project, node: int) -> Project:
        """What was picked or typed for this node before the press has been applied by now."""
        split = self._split_of(self._tried(self._drawn))
        if split is None:
            raise DtvizError("split_needs_two_sides")
        return project if split == self.search.made else steer.with_split(project, node, split)

    def _extremes(self) -> np.ndarray:
        values = self.search.values(self.candidate.column)
        known = values[~np.isnan(values)]
        return np.unique([known.min(), known.max()]) if len(known) else known

    def _refusal(self) -> None:
        if self._one_sided:
            st.warning(self.session.t("error.split_needs_two_sides"))

    def _threshold_field(self, cuts: Alternatives) -> None:
        index, t, split = self.candidate.column, self.session.t, self._in_field
        column = self.search.tree.schema.columns[index]
        assert cuts.thresholds is not None
        threshold = float(
            (split.thresholds if isinstance(split, Cut) and split.thresholds else cuts.thresholds)[0]
        )
        options: dict[str, Any] = {
            "key": f"threshold_{column.kind}_{column.step}",
            "subject": (self._place, index),
            "label_visibility": "collapsed",
            "width": 170,
        }
        with st.container(horizontal=True, vertical_alignment="center"):
            say(
                t("steer.threshold", column=column.name, sign=Bound(threshold, cuts.comparison).signs[0]),
                "quiet",
            )
            if column.kind == "number":
                bound(
                    self.session,
                    st.number_input,
                    t("steer.threshold_label"),
                    value=threshold,
                    change=lambda new: self.vary(self.search.training.cut(index, float(new))),
                    format="%.15g",
                    step=_step_for(cuts.thresholds),
                    **options,
                )
            else:
                self._date_field(threshold, options)
        self._refusal()

    def _date_field(self, threshold: float, options: dict[str, Any]) -> None:
        index, label = self.candidate.column, self.session.t("steer.threshold_label")
        low, high, now = (as_moment(value) for value in (*self._extremes(), threshold))
        if self.search.tree.schema.columns[index].step == DAY:
            bound(
                self.session,
                st.date_input,
                label,
                value=now.date(),
                min_value=low.date(),
                max_value=high.date(),
                change=lambda day: self.vary(
                    self.search.training.cut(index, (day - EPOCH.date()).total_seconds())
                ),
                **options,
            )
        else:
            bound(
                self.session,
                st.datetime_input,
                label,
                value=now,
                min_value=low,
                max_value=high,
                change=lambda moment: self.vary(
                    self.search.training.cut(index, (moment - EPOCH).total_seconds())
                ),
                **options,
            )

    def _curve(self, cuts: Alternatives) -> None:
        split, key = self.candidate.split, f"cut_curve_{hash(self._place)}_{cuts.column}"

        def clicked(event: Any) -> None:
            points = [point for point in event.selection.points if "customdata" in point]
            if points:
                self.vary(cuts.split(int(np.ravel(points[0]["customdata"])[0])))

        threshold = next(iter(split.thresholds), None) if isinstance(split, Cut) else None
        figure = cut_figure(self.search, cuts, threshold, self.session.t)
        chart(figure, key, on_select=with_value(self.session, key, clicked), selection_mode="points")

    def _group_field(self) -> None:
        index, t, split = self.candidate.column, self.session.t, self._in_field
        column, values = self.search.tree.schema.columns[index], self.search.values(index)
        present = np.unique(values[~np.isnan(values)]).astype(int).tolist()
        if len(present) > MOST_CATEGORIES_REGROUPED:
            return
        # Where there are surrogates, a category that is absent here is left to them.
        everything = present if self.search.tree.nodes["asks_surrogates"][0] else range(column.n_codes)

        def regroup(first: list[int]) -> None:
            self.vary(
                Groups(index, (tuple(sorted(first)), tuple(code for code in everything if code not in first)))
            )

        first = [code for code in split.groups[0] if code in present] if isinstance(split, Groups) else []
        bound(
            self.session,
            st.multiselect,
            t("steer.first_group"),
            key="first_group",
            subject=(self._place, index),
            value=first,
            change=regroup,
            options=present,
            format_func=lambda code: words.code_label(column, code, t),
            placeholder=t("steer.choose_categories"),
            select_all=False,
        )
        self._refusal()
        if column.kind != "category":
            say(t("steer.id3_ranges"), "quiet")

    def _groupings(self, every: Alternatives) -> None:
        t, search = self.session.t, self.search
        if not len(every.codes):
            return
        measures, ranked_by, scores, best = search.among_splits(every.column, every.scores)
        ranked = np.argsort(-scores, kind="stable")[:MOST_GROUPINGS_LISTED].tolist()
        is_cut = search.training.is_cut(every.column)
        ranked = sorted(ranked) if is_cut else ranked  # cuts of levels stay in their order
        top = max(float(scores.max()), 1e-300)
        gaps = every.scores[ranked_by] - getattr(best, ranked_by)
        rows = [
            Row(
                cells=[
                    words.split_label(search.tree, every.split(index), t, most=8),
                    *(words.figure_text(name, every.scores[name][index]) for name in measures),
                ],
                verdict=reason_text(Reason(every.reasons[index]), gaps[index], t),
                bar=float(scores[index]) / top,
                marked=bool(every.reasons[index] == Reason.CHOSEN),
            )
            for index in ranked
        ]
        picked = next(
            (row for row, index in enumerate(ranked) if every.split(index) == self.candidate.split), None
        )
        headings = [
            Heading(t("solution.split" if is_cut else "steer.grouping")),
            *measure_headings(measures, ranked_by, t),
        ]
        show_table(
            self.session,
            "groupings",
            headings,
            rows,
            height=260,
            picked=picked,
            subject=self._place,
            on_pick=lambda row: self.vary(every.split(ranked[row])),
        )
        if len(every) > len(ranked):
            say(t("working.best_listed", count=len(ranked), total=len(every)), "quiet")


def _step_for(thresholds: np.ndarray) -> float:
    """A round step of about a hundredth of the column's range."""
    spread = float(thresholds[-1] - thresholds[0]) or abs(float(thresholds[0])) or 1.0
    return float(10.0 ** np.floor(np.log10(spread / 10)))
