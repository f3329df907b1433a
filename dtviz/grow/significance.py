"""A node's candidates under CHAID and ctree: their own search, run again on the node's rows."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from dtviz.grow.candidates import Candidate, NodeSearch, SplitTable
from dtviz.grow.kernels import chaid, ctree, significance
from dtviz.grow.kernels.records import MOST_CATEGORIES_FOR_ALL_SUBSETS, Reason
from dtviz.grow.setup import Training
from dtviz.grow.thresholds import place_thresholds
from dtviz.tree.layout import CUT, MEAN, SQUARED_ERROR, TEST, WEIGHT
from dtviz.tree.split import Split, read_splits
from dtviz.tree.tree import Tree


class TestedSearch(NodeSearch):
    """A candidate's score is -log10 of its adjusted p-value, which still ranks those too small to print."""

    def _search(self) -> None:
        training, order = self.training, self.training.sort(self.rows)
        sample, settings, (scratch, size) = training.sample, training.settings, self._entered(order)
        bench = training.bench(len(scratch.keys))
        scale = significance.weight_scale(self.statistics / training.statistics_unit, size[1], settings)
        self.scale = scale / training.weight_unit  # from the user's weights to the rows that a test counts
        written = np.zeros(1, TEST), np.empty((2 * len(scratch.keys), 2), np.int32)
        significance.decide(order, 0, len(self.rows), scale, *written, sample, settings, scratch, bench)
        self.found, self.results, self._merges = scratch.found, bench.results.copy(), {}
        self.found["score"] = -self.results["log_p"] / np.log(10)
        self.found["choice"] = np.where(np.isnan(self.found["score"]), -1, 0)
        for column in np.flatnonzero(self.found["reason"] != Reason.ONE_VALUE).tolist():
            branches, _ = significance.divide(
                order[column], column, scale, *written, sample, settings, scratch, bench
            )
            lines, steps = bench.results[["categories", "steps"]][column].tolist()
            self._merges[column] = scratch.table_code[:lines].copy(), bench.steps[:steps].copy()
            if branches > 1 and self.found["choice"][column] >= 0:
                self._best_splits[column] = self._written_split(column, *written, branches)

    def _written_split(self, column: int, tests: np.ndarray, members: np.ndarray, branches: int) -> Split:
        if tests["kind"][0] != CUT:
            return next(read_splits(tests, members, branches))[0]
        threshold = place_thresholds(self.training, column, tests["limit"], tests["threshold"])
        return self.training.cut(column, threshold.item())

    def merges(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """CHAID: the codes present, and the MERGE steps, which name a group by its earliest place in them."""
        return self._merges[column]

    def best_of(self, column: int) -> Candidate:
        candidate = super().best_of(column)
        if candidate.split is None and self.found["choice"][column] >= 0:  # tested, but it has no cut
            return replace(candidate, **_figures(self.results[column]))
        return candidate

    def measured(self, split: Split) -> Candidate:
        candidate = super().measured(split)
        if self.training.learner.two_groups:
            cut = self.cut_statistics(candidate.branches[:1], split.column)
            return replace(candidate, **_figures(self.results[split.column]), cut_statistic=float(cut[0]))
        return replace(candidate, **_figures(self.result_of(candidate)))

    def result_of(self, candidate: Candidate) -> np.void:
        """The TESTED record. ctree tests a column, whatever the cut; CHAID tests the very groups."""
        column, split = candidate.column, candidate.split
        if self.training.learner.two_groups or split is None or split == self._best_splits[column]:
            return self.results[column]
        filled = self.counted(candidate.branches[self.sizes(candidate.branches) > 0])
        bench = self.training.bench(max(len(filled), 2))
        bench.cells[: len(filled)], bench.groups[: len(filled)] = filled, np.arange(len(filled))
        bench.results[column] = self.results[column]
        chaid.test_groups(len(filled), column, self.tree.schema.regression, bench)
        return bench.results[column]

    def tested_values(self, column: int) -> np.ndarray:
        return self.training.tested_values[column, self.rows]

    def standing(self, candidate: Candidate) -> float:
        """partykit goes by the statistic among the very smallest p-values."""
        is_tiny = (
            self.training.learner.two_groups and -candidate.score * np.log(10) < ctree.RANKED_BY_STATISTIC
        )
        return 1e3 + candidate.statistic if is_tiny else candidate.score

    def among_splits(self, column: int, scores: dict[str, np.ndarray]) -> SplitTable:
        by = self.figures.decrease
        return SplitTable([by], by, scores[by], self.best_of(column))

    def sizes(self, statistics: np.ndarray) -> np.ndarray:
        return statistics[:, WEIGHT] if self.tree.schema.regression else statistics.sum(axis=1)

    def counted(self, statistics: np.ndarray) -> np.ndarray:
        """Lines of statistics as a test counts them."""
        return statistics * ([self.scale, 1, self.scale] if self.tree.schema.regression else self.scale)

    def cut_statistics(self, firsts: np.ndarray, column: int) -> np.ndarray:
        """ctree: the test's statistic with two sides for categories, given the first side's statistics."""
        known = self.counted(self.tally(np.where(np.isnan(self.values(column)), -1, 0), 1))
        lefts, rows, out = self.counted(firsts), float(self.sizes(known)[0]), np.empty(len(firsts))
        sums, both, spread = lefts, known[0], 0.0
        if self.tree.schema.regression:
            sums = (lefts[:, WEIGHT] * (lefts[:, MEAN] - known[0, MEAN]))[:, None]
            both, spread = np.zeros(1), float(known[0, SQUARED_ERROR])
        ctree.score_sides(sums.copy(), self.sizes(lefts).copy(), both, rows, spread, out)
        return out * max(rows - 1, 0)

    def two_way_scores(self, column: int, lefts: np.ndarray, both: np.ndarray) -> dict[str, np.ndarray]:
        firsts = lefts
        if self.tree.schema.regression:
            means = self.statistics[MEAN] + lefts[:, 1] / lefts[:, 0]
            firsts = np.column_stack([lefts[:, 0], means, np.zeros(len(lefts))])
        tested = {name: np.full(len(lefts), value) for name, value in _figures(self.results[column]).items()}
        scores = super().two_way_scores(column, lefts, both) | tested
        scores["cut_statistic"] = self.cut_statistics(firsts, column)
        return {name: scores[name] for name in self.figures.listed}

    def least_beside_cut(self, known_rows: float) -> float:
        return ctree.least_rows(len(self.rows), self.training.settings)

    def tries_all_groupings(self, categories_here: int) -> bool:
        return categories_here <= MOST_CATEGORIES_FOR_ALL_SUBSETS

    @cached_property
    def nearest(self) -> Candidate | None:
        """The column with the smallest p-value."""
        tested = (candidate for candidate in self.candidates if not np.isnan(candidate.p_value))
        return max(tested, key=self.standing, default=None)


def _figures(result: np.void) -> dict[str, Any]:
    log_p = float(result["log_p"])
    return {
        "score": -log_p / np.log(10) + 0.0,
        "statistic": float(result["statistic"]),
        "df": float(result["freedom"]),
        "p_value": float(np.exp(log_p)),
    }


def search_at(training: Training, tree: Tree, node: int, *, kept: bool = True) -> NodeSearch:
    """The search of whichever learner grew the tree."""
    return (TestedSearch if training.learner.tests else NodeSearch)(training, tree, node, kept=kept)
