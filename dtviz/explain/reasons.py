"""Why a split won or lost, and why growth stopped, in one sentence."""

from dataclasses import dataclass

import numpy as np

from dtviz.explain.words import figure_text, p_text, p_text_of, score_text, split_label
from dtviz.grow.candidates import Candidate, NodeSearch
from dtviz.grow.kernels.records import Reason
from dtviz.grow.significance import TestedSearch
from dtviz.i18n import Translator
from dtviz.i18n.numbers import in_full, percent, row_count
from dtviz.tree.layout import Stop


def reason_text(reason: Reason, gap: float, t: Translator) -> str:
    """`gap` is how far the split is from the best one, in the figure that ranks them."""
    return t(f"reason.{reason.name.lower()}", gap=score_text(abs(gap)))


@dataclass(frozen=True)
class ScoreReasons:
    search: NodeSearch
    t: Translator

    def verdict(self, candidate: Candidate) -> str:
        best, measure = self.search.best or self.search.candidates[0], self.search.ranked_by
        return reason_text(candidate.reason, getattr(candidate, measure) - getattr(best, measure), self.t)

    def node(self, cut_by: Stop) -> str:
        search, t, tree, node = self.search, self.t, self.search.tree, self.search.node
        if search.made is None:
            return self.stopped(tree.stop(node) if tree.is_leaf[node] else cut_by)
        made, by_hand = search.candidates[0], tree.nodes["by_hand"][node]
        column = self.t.name(tree.schema.names[made.column])
        if made.reason != Reason.BY_HAND:
            return t("why.by_hand_and_best", column=column) if by_hand else self.won(made)
        if search.best is None:
            return t("why.by_hand_alone", column=column)
        return t("why.by_hand" if by_hand else "why.held", column=column, cost=self.cost(made))

    def won(self, made: Candidate) -> str:
        search, t, names = self.search, self.t, self.search.tree.schema.names
        measure = search.ranked_by
        facts = {
            "column": self.t.name(names[made.column]),
            "measure": t(f"measure.{measure}.best"),
            "value": score_text(getattr(made, measure)),
        }
        tied = [self.t.name(names[c.column]) for c in search.candidates if c.reason == Reason.TIE]
        if tied:
            return t("why.tie", **facts, others=tied[:3] + ["…"] * (len(tied) > 3))
        by_chance = (c for c in search.candidates if c.reason == Reason.BY_CHANCE)
        lucky = max([made, *by_chance], key=lambda candidate: candidate.score + candidate.penalty)
        if lucky is not made:
            kind = "cuts" if search.training.is_cut(lucky.column) else "categories"
            return t(
                f"why.held_back_{kind}", **facts, other=self.t.name(names[lucky.column]), count=lucky.cuts
            )
        if (plain := search.figures.deciding) != measure:
            scored = [
                made,
                *(c for c in search.candidates if c.has_blanks and c.reason == Reason.LOWER_SCORE),
            ]
            if (purest := min(scored, key=lambda candidate: getattr(candidate, plain))) is not made:
                return t(
                    "why.held_back_blanks",
                    **facts,
                    other=self.t.name(names[purest.column]),
                    known=percent(purest.known),
                )
        barred = [
            c for c in search.candidates if c.reason == Reason.BELOW_AVERAGE_GAIN and c.score > made.score
        ]
        if barred:
            return t(
                "why.above_average",
                **facts,
                other=names[barred[0].column],
                average=score_text(search.average_gain),
            )
        return t("why.no_gain" if made.score <= 0 else "why.wins", **facts)

    def stopped(self, stop: Stop) -> str:
        search, t = self.search, self.t
        tree, node, recipe, best = search.tree, search.node, search.training.recipe, search.best
        if stop == Stop.PURE and tree.schema.regression:
            return t("stop.pure_number")
        return t(
            f"stop.{stop.name.lower()}",
            rows=row_count(tree.rows[node]),
            depth=recipe.depth_limit,
            split=recipe.least_split_rows,
            leaf=recipe.least_leaf_rows,
            gain=score_text(np.nan if best is None else getattr(best, search.figures.decrease)),
            least_gain=in_full(recipe.min_gain or 0),
            impurity=score_text(tree.impurity[node]),
            least_impurity=in_full(recipe.min_impurity or 0),
        )

    def cost(self, tried: Candidate) -> str:
        best = self.search.best
        return self._cost_by(self.search.ranked_by, tried, best is not None and tried.score < best.score)

    def _cost_by(self, measure: str, tried: Candidate, is_worse: bool) -> str:
        best, t = self.search.best, self.t
        own = {
            "measure": t(f"measure.{measure}.name"),
            "value": figure_text(measure, getattr(tried, measure)),
        }
        if best is None:
            return t("why.cost_alone", **own)
        gap = abs(getattr(tried, measure) - getattr(best, measure))
        is_same = gap <= 1e-9 * abs(getattr(best, measure))
        is_rounded = tried.column == best.column and self.search.training.problem.round_unit[best.column]
        kind = (
            "cost_same"
            if is_same
            else "cost"
            if is_worse
            else "cost_less_round"
            if is_rounded
            else "cost_barred"
        )
        figures = {"best": figure_text(measure, getattr(best, measure)), "gap": figure_text(measure, gap)}
        return t(f"why.{kind}", **own, **figures, split=self._named(best))

    def _named(self, candidate: Candidate) -> str:
        assert candidate.split is not None
        tree = self.search.tree
        column = self.t.name(tree.schema.names[candidate.column])
        return f"{column} {split_label(tree, candidate.split, self.t, most=3)}"


@dataclass(frozen=True)
class SignificanceReasons(ScoreReasons):
    search: TestedSearch

    def verdict(self, candidate: Candidate) -> str:
        if candidate.reason in (Reason.LOWER_SCORE, Reason.TIE):
            return self.t(f"tested.{candidate.reason.name.lower()}")
        return super().verdict(candidate)

    def won(self, made: Candidate) -> str:
        names = self.search.tree.schema.names
        uncut = [
            self.t.name(names[c.column])
            for c in self.search.candidates
            if c.reason == Reason.BRANCH_TOO_SMALL
        ]
        key = "tested.wins_after" if uncut else "tested.wins"
        return self.t(key, column=self.t.name(names[made.column]), p=p_text(made.p_value), other=uncut)

    def stopped(self, stop: Stop) -> str:
        search, t, nearest = self.search, self.t, self.search.nearest
        if nearest is None:
            return t("tested.stops_merged") if stop == Stop.NOT_SIGNIFICANT else super().stopped(stop)
        facts = {
            "column": self.t.name(search.tree.schema.names[nearest.column]),
            "p": p_text(nearest.p_value),
        }
        if stop == Stop.NOT_SIGNIFICANT:
            return t("tested.stops", **facts, level=in_full(search.training.recipe.significance))
        has_no_cut = stop == Stop.MIN_SAMPLES_LEAF and nearest.reason == Reason.BRANCH_TOO_SMALL
        return t("tested.no_cut", **facts) if has_no_cut else super().stopped(stop)

    def cost(self, tried: Candidate) -> str:
        best, own = self.search.best, self.search.best_of(tried.column)
        assert tried.split is not None
        if not np.isnan(tried.cut_statistic) and not self.search.divides_alike(tried.split, own.split):
            figures = (figure_text("cut_statistic", one.cut_statistic) for one in (tried, own))
            facts = dict(zip(("value", "best"), figures, strict=True))
            return self.t("tested.cost_of_cut", p=p_text(tried.p_value), **facts)
        if best is None:
            return self.t("tested.cost_alone", p=p_text(tried.p_value))
        own_p, best_p = p_text_of(tried.score), p_text_of(best.score)
        return self.t("tested.cost", p=own_p, best=best_p, split=self._named(best))
