"""A node's candidates for the screen: the grower's own search, run again on the node's rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from dtviz.grow.kernels import categories, search
from dtviz.grow.kernels.contingency import order_as_cart
from dtviz.grow.kernels.formulas import MEASURES, measure, measure_regression
from dtviz.grow.kernels.growth import write_best
from dtviz.grow.kernels.records import IMPURITY, Growth, Reason, Scratch
from dtviz.grow.setup import Training
from dtviz.grow.thresholds import place_thresholds
from dtviz.tree.layout import CUT, MEAN, SQUARED_ERROR, WEIGHT
from dtviz.tree.routing import branches_of, rows_at
from dtviz.tree.split import Branches, Cut, Groups, Split, branch_count, read_splits
from dtviz.tree.tree import Tree

IN_THE_RUNNING = (Reason.CHOSEN, Reason.NOT_SPLIT, Reason.OVERRULED, Reason.TIE, Reason.LOWER_SCORE)


@dataclass(frozen=True, eq=False)
class Candidate:
    """One way to split a node, with every score. Scores that the task lacks are NaN."""

    column: int
    split: Split | None  # None if the column has one value here
    reason: Reason
    branches: np.ndarray  # for each branch, statistics as in a Tree, over the rows that have a value
    known: float  # the share of the node's rows that have one, by their weights
    score: float = np.nan  # what the algorithm ranks by
    gain: float = np.nan  # less the penalty
    split_info: float = np.nan
    gain_ratio: float = np.nan
    gini: float = np.nan
    sse: float = np.nan
    penalty: float = 0.0  # for the cuts or categories tried; it is already off the score
    cuts: int = 0  # the cuts or categories that it counts
    statistic: float = np.nan  # of a test of significance, as are the next two
    df: float = np.nan
    p_value: float = np.nan  # adjusted
    cut_statistic: float = np.nan  # ctree: what picks among a column's cuts

    @property
    def has_blanks(self) -> bool:
        return self.known < 1 - 1e-12


class SplitTable(NamedTuple):
    """How one column's splits are set out."""

    shown: list[str]
    ranked_by: str
    merits: np.ndarray  # higher is better
    rival: Candidate  # that each is held against


class NodeSearch:
    """The search at one node of a grown tree. `kept` is False where pruning has made the node a leaf.

    With `most`, about so many of the best columns become candidates, which is much quicker than all.
    """

    def __init__(
        self, training: Training, tree: Tree, node: int, *, kept: bool = True, most: int | None = None
    ) -> None:
        self.most = most
        self.training, self.tree, self.node, self.figures = training, tree, node, training.figures
        self.made = tree.split(node) if kept and not tree.is_leaf[node] else None
        rows, shares = rows_at(tree, training.dataset, node)
        weights = shares * training.dataset.each_weight[rows]
        self.rows, self.shares, self.weights = (line[weights > 0] for line in (rows, shares, weights))
        self.target = training.dataset.target[self.rows]
        self.statistics = tree.statistics[node].copy()
        self.found = training.scratch().found
        self.found["reason"], self.found["choice"] = Reason.ONE_VALUE, -1
        self._best_splits: list[Split | None] = [None] * len(self.found)
        self.average_gain = np.nan
        if len(self.rows):
            self._search()

    def _search(self) -> None:
        problem, (growth, scratch, size) = self.training.problem, self._entered()
        search.search_node(growth.order, 0, len(self.rows), size[0], problem, scratch, True)
        self.average_gain = search.average_gain(scratch.found, problem.many_valued)
        search.choose(scratch.found, problem, scratch.node[IMPURITY])
        self.found = scratch.found
        for column in (one for one in self.columns if self.found["choice"][one] >= 0):
            growth.splits[:], growth.counts[:] = 0, 0
            branches, _ = write_best(growth, 0, len(self.rows), column, problem, scratch)
            self._best_splits[column] = self._written_split(growth, branches)

    @property
    def columns(self) -> list[int]:
        found = self.found
        listed = np.isin(found["reason"], (Reason.CHOSEN, Reason.TIE))
        listed[[self.made.column] if self.made else []] = True
        for scores in (found["score"], found["score"] + found["penalty"]):
            listed[
                np.argsort(np.where(found["choice"] >= 0, -scores, np.inf), kind="stable")[: self.most]
            ] = True
        return np.flatnonzero(listed).tolist()

    def _entered(self) -> tuple[Growth, Scratch, tuple[float, float]]:
        training, scratch = self.training, self.training.scratch()
        growth = training.growth(training.sort(self.rows), self.shares, 1, len(scratch.keys))
        statistics = self.statistics / training.statistics_unit
        size = search.enter_node(growth.order[-1], self.shares, statistics, training.problem, scratch)
        return growth, scratch, size

    def _written_split(self, growth: Growth, branches: int) -> Split:
        written = growth.splits[:1]
        if written["kind"][0] != CUT:
            return next(read_splits(written, growth.members, branches))[0]
        column = int(written["column"][0])
        threshold = place_thresholds(self.training, column, written["limit"], written["threshold"])
        return self.training.cut(
            column, threshold.item(), int(written["blanks"][0]) - 1 if written["blanks"][0] else None
        )

    def searched_order(self, column: int) -> np.ndarray:
        """The codes of the categories present, in the order along which the search cuts."""
        growth, scratch, _ = self._entered()
        answered = growth.order[column, : np.count_nonzero(self.answered(column))]
        lines = scratch.sequence[: order_as_cart(answered, self.training.problem, scratch)]
        return np.minimum(scratch.table_code[lines], self.training.n_codes(column))

    def values(self, column: int) -> np.ndarray:
        return self.training.dataset.values[column, self.rows]

    def answered(self, column: int) -> np.ndarray:
        """Which of the node's rows a split of this column is scored on."""
        return ~np.isnan(self.values(column)) | self.training.learner.splitter.blank_is_answer

    def codes(self, column: int) -> np.ndarray:
        """Each row's category, where a blank that is an answer has the code after the last; or else -1."""
        blank = self.training.n_codes(column) if self.training.learner.splitter.blank_is_answer else -1
        return np.nan_to_num(self.values(column), nan=blank).astype(np.intp)

    def with_blanks_placed(self, split: Cut | Groups) -> Split:
        """Send the node's blanks down whichever branch of a split scores best, if they are an answer."""
        if not np.isnan(self.values(split.column)[self.answered(split.column)]).any():
            return split
        ways = [replace(split, blanks=branch) for branch in reversed(range(branch_count(split, 0)))]
        return max(ways, key=lambda way: getattr(self.measured(way), self.figures.decrease))

    @cached_property
    def candidates(self) -> list[Candidate]:
        """Each column's best split: the one made first, then by score, those out of the running last."""
        listed = [self.best_of(column) for column in self.columns]
        if self.made is not None and not any(c.reason in (Reason.CHOSEN, Reason.BY_HAND) for c in listed):
            listed.append(replace(self.measured(self.made), reason=Reason.BY_HAND))

        def rank(candidate: Candidate) -> tuple[bool, bool, bool, float]:
            made = candidate.reason in (Reason.CHOSEN, Reason.BY_HAND)
            best = candidate.reason in (Reason.NOT_SPLIT, Reason.OVERRULED)
            scored = not np.isnan(candidate.score) and candidate.reason != Reason.BRANCH_TOO_SMALL
            standing = float(f"{self.standing(candidate):.9g}") if scored else 0.0
            return not made, not best, not scored, -standing

        return sorted(listed, key=rank)

    def standing(self, candidate: Candidate) -> float:
        return candidate.score

    @property
    def best(self) -> Candidate | None:
        """The split that the algorithm picks here, whether or not the tree makes it."""
        winners = (Reason.CHOSEN, Reason.NOT_SPLIT, Reason.OVERRULED)
        return next((c for c in self.candidates if c.reason in winners), None)

    @property
    def ranked_by(self) -> str:
        """The figure that explains the order of the candidates."""
        adjusted = any(c.has_blanks or c.penalty for c in self.candidates if c.split is not None)
        return self.figures.deciding_if_adjusted if adjusted else self.figures.deciding

    @property
    def shown(self) -> list[str]:
        """The columns of the candidate table."""
        return list(dict.fromkeys([*self.figures.shown, self.ranked_by]))

    def among_splits(self, column: int, scores: dict[str, np.ndarray]) -> SplitTable:
        return SplitTable(self.shown, self.ranked_by, scores["score"], self.best or self.candidates[0])

    def own_split(self, column: int) -> Split | None:
        """The one that the learner finds for a column."""
        return self._best_splits[column]

    def best_of(self, column: int) -> Candidate:
        """One column's best split."""
        found, split = self.found[column], self._best_splits[column]
        reason = Reason(found["reason"])
        if (
            split is None
            and reason == Reason.BRANCH_TOO_SMALL
            and not self.training.learner.splitter.two_groups
            and not self.training.is_cut(column)
        ):
            return replace(self.measured(Branches(column)), reason=reason)
        if split is None:
            known = self.weights[self.answered(column)].sum() / max(self.weights.sum(), 1e-300)
            return Candidate(column, None, reason, np.empty((0, len(self.statistics))), known)
        if self.made is not None and self.divides_alike(split, self.made):
            split = self.made  # a threshold set by hand can differ, yet divide the rows alike
            reason = reason if reason == Reason.CHOSEN else Reason.BY_HAND
        elif reason == Reason.CHOSEN:
            reason = Reason.NOT_SPLIT if self.made is None else Reason.OVERRULED
        return replace(self.measured(split), reason=reason, score=float(found["score"]))

    def divides_alike(self, one: Split, other: Split | None) -> bool:
        if other is None or one.column != other.column:
            return False
        return one == other or np.array_equal(self.branch_of_rows(one), self.branch_of_rows(other))

    def branch_of_rows(self, split: Split) -> np.ndarray:
        """The branch that a split gives each of the node's rows; -1 for none."""
        return branches_of(split, self.values(split.column))

    def branch_taken(self, split: Split) -> np.ndarray:
        """The same, but with the blanks where the tree sent them, if it made this split."""
        branch = self.branch_of_rows(split)
        if split == self.made and not self.tree.blends and (branch < 0).any():
            for child in self.tree.children(self.node):
                reached = rows_at(self.tree, self.training.dataset, child)[0]
                branch[np.isin(self.rows, reached)] = self.tree.branch(child)
        return branch

    def tally(self, branch: np.ndarray, count: int) -> np.ndarray:
        """Statistics, as in a Tree, of the rows in each of `count` branches."""
        placed = branch >= 0
        branch, target, weights = branch[placed], self.target[placed], self.weights[placed]
        if not self.tree.schema.regression:
            width = len(self.statistics)
            cells = np.bincount(branch * width + target.astype(np.intp), weights, count * width)
            return cells.reshape(count, width).astype(float)
        centred, sizes = target - self.statistics[MEAN], np.bincount(branch, weights, count)
        offsets = np.bincount(branch, weights * centred, count) / np.where(sizes > 0, sizes, 1)
        squares = np.bincount(branch, weights * (centred - offsets[branch]) ** 2, count)
        return np.column_stack([sizes, offsets + self.statistics[MEAN], squares])

    def count_rows(self, branch: np.ndarray, count: int) -> np.ndarray:
        """The real rows in each of `count` branches, whatever they weigh."""
        return np.bincount(branch[branch >= 0], self.shares[branch >= 0], count)

    @cached_property
    def centred(self) -> np.ndarray:
        """Regression: each row's weight times its distance from the node's mean."""
        return self.weights * (self.target - self.statistics[MEAN])

    def measured(self, split: Split) -> Candidate:
        """Score any split of this node, as the search would."""
        branch = self.branch_of_rows(split)
        table = self.tally(branch, branch_count(split, self.training.n_codes(split.column)))
        known = float(self.weights[branch >= 0].sum() / self.weights.sum())
        penalty, cuts = self.found[["penalty", "cuts"]][split.column].tolist()
        candidate = Candidate(
            split.column, split, Reason.LOWER_SCORE, table, known, penalty=penalty, cuts=cuts
        )
        if self.tree.schema.regression:
            sizes = table[:, WEIGHT]
            gaps = table[:, MEAN] - sizes @ table[:, MEAN] / (sizes.sum() or 1.0)
            fall = np.array([sizes @ gaps**2])
            if len(table) == 2:  # by the search's own sum, so that equal splits tie
                fall = self.falls(self.centred[branch == 0].sum(keepdims=True), sizes[:1], branch >= 0)
            score = float(fall[0] / self.statistics[WEIGHT]) - penalty
            return replace(candidate, score=score, sse=float(table[:, SQUARED_ERROR].sum()))
        scores: dict[str, Any] = {
            name: float(line[0]) for name, line in self.scores(table[None], split.column).items()
        }
        return replace(candidate, **scores)

    def falls(self, left_sums: np.ndarray, left_weights: np.ndarray, known: np.ndarray) -> np.ndarray:
        """Regression: the fall in squared error for first branches with these centred sums and weights."""
        unit, out = self.training.weight_unit, np.empty(len(left_sums))
        both = self.centred[known].sum(keepdims=True) / unit, float(self.weights[known].sum() / unit)
        measure_regression(left_sums.reshape(-1, 1) / unit, left_weights / unit, *both, out)
        return out * unit

    def scores(self, tables: np.ndarray, column: int) -> dict[str, np.ndarray]:
        """Classification: the scores of several tables of weights by branch and class, over the same rows."""
        class_weight = self.training.problem.class_weight / self.training.weight_unit
        weights, measures = np.ascontiguousarray(tables * class_weight), np.zeros(len(tables), MEASURES)
        if len(tables):
            rows, known_rows = self.shares.sum(), self.shares[self.answered(column)].sum()
            node = float(self.statistics @ class_weight), float(rows), float(known_rows)
            penalty = float(self.found["penalty"][column])
            measure(weights, weights[0].sum(axis=0), *node, penalty, self.training.learner.splitter, measures)
        return {name: measures[name] for name in self.figures.listed if name in (MEASURES.names or ())}

    def two_way_scores(self, column: int, lefts: np.ndarray, both: np.ndarray) -> dict[str, np.ndarray]:
        """Score splits given by their first sides' weights by class, or weight and centred sum."""
        if not self.tree.schema.regression:
            return self.scores(np.stack([lefts, np.maximum(both - lefts, 0.0)], axis=1), column)
        known = self.answered(column)
        falls = self.falls(lefts[:, 1], lefts[:, 0], known)
        before = self.tally(np.where(known, 0, -1), 1)[0, SQUARED_ERROR]
        return {
            "score": falls / (self.statistics[WEIGHT] or 1.0) - self.found["penalty"][column],
            "sse": np.where(falls < before * (1 - 1e-13), before - falls, 0.0),
        }

    def least_beside_cut(self, known_rows: float) -> float:
        return search.least_rows_beside_cut(known_rows, self.training.problem)

    def tries_all_groupings(self, categories_here: int) -> bool:
        return categories.tries_all_subsets(len(self.training.class_weight), categories_here)
