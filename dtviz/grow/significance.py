"""A node's candidates under CHAID and ctree: their own search, run again on the node's rows."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from dtviz.grow.candidates import Candidate, NodeSearch, SplitTable
from dtviz.grow.kernels import chaid, ctree, significance
from dtviz.grow.kernels.records import (
    BY_INFERENCE,
    BY_MERGING,
    BY_SCORE,
    MOST_CATEGORIES_FOR_ALL_SUBSETS,
    Reason,
)
from dtviz.grow.setup import Training
from dtviz.tree.layout import MEAN, SQUARED_ERROR, WEIGHT
from dtviz.tree.split import Split
from dtviz.tree.tree import Tree


class TestedSearch(NodeSearch):
    """A candidate's score is -log10 of its adjusted p-value, which still ranks those too small to print."""

    def _search(self) -> None:
        training, problem, (growth, scratch, size) = self.training, self.training.problem, self._entered()
        tester, end = training.tester(len(scratch.keys)), len(self.rows)
        scale = significance.weight_scale(self.statistics / training.statistics_unit, size[1], problem)
        self.scale = scale / training.weight_unit  # from the user's weights to the rows that a test counts
        significance.search_tested(growth, end, significance.EVERY_COLUMN, scale, problem, scratch, tester)
        self.found, self.results = scratch.found, tester.results.copy()
        self.found["score"] = -self.results["log_p"] / np.log(10)
        self.found["choice"] = np.where(np.isnan(self.found["score"]), -1, 0)
        # By column: the codes present, and the MERGE records, which name a group by its earliest place there.
        self.merges: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        for column in (one for one in self.columns if self.found["reason"][one] != Reason.ONE_VALUE):
            growth.splits[:], growth.counts[:] = 0, 0
            branches = significance.search_tested(growth, end, column, scale, problem, scratch, tester)
            lines, merges = tester.results[["categories", "merges"]][column].tolist()
            self.merges[column] = scratch.table_code[:lines].copy(), tester.merges[:merges].copy()
            if branches > 1 and self.found["choice"][column] >= 0:
                self._best_splits[column] = self._written_split(growth, branches)

    def best_of(self, column: int) -> Candidate:
        candidate = super().best_of(column)
        if candidate.split is None and self.found["choice"][column] >= 0:  # tested, but it has no cut
            return replace(candidate, **_figures(self.results[column]))
        return candidate

    def among_splits(self, column: int, scores: dict[str, np.ndarray]) -> SplitTable:
        by = self.figures.decrease
        return SplitTable([by], by, scores[by], self.best_of(column))

    def sizes(self, statistics: np.ndarray) -> np.ndarray:
        return statistics[:, WEIGHT] if self.tree.schema.regression else statistics.sum(axis=1)

    def counted(self, statistics: np.ndarray) -> np.ndarray:
        """The lines of statistics that have rows, as a test counts them."""
        filled = statistics[self.sizes(statistics) > 0]
        return filled * ([self.scale, 1, self.scale] if self.tree.schema.regression else self.scale)

    @cached_property
    def nearest(self) -> Candidate | None:
        """The column with the smallest p-value."""
        tested = (candidate for candidate in self.candidates if not np.isnan(candidate.p_value))
        return max(tested, key=self.standing, default=None)


class ChaidSearch(TestedSearch):
    """Tests the very groups of a split."""

    def measured(self, split: Split) -> Candidate:
        candidate = super().measured(split)
        return replace(candidate, **_figures(self.result_of(candidate)))

    def result_of(self, candidate: Candidate) -> np.void:
        """The TESTED record."""
        column = candidate.column
        if candidate.split in (None, self._best_splits[column]):
            return self.results[column]
        filled = self.counted(candidate.branches)
        tester = self.training.tester(max(len(filled), 2))
        tester.cells[: len(filled)], tester.groups[: len(filled)] = filled, np.arange(len(filled))
        tester.results[column] = self.results[column]
        chaid.test_groups(len(filled), column, tester)
        return tester.results[column]


class CtreeSearch(TestedSearch):
    """Tests a column, whatever the cut. Another statistic then picks among its cuts."""

    def measured(self, split: Split) -> Candidate:
        candidate = super().measured(split)
        cut = self._statistic_of(self.counted(candidate.branches))
        return replace(candidate, **_figures(self.results[split.column]), cut_statistic=cut)

    def _statistic_of(self, branches: np.ndarray) -> float:
        """The test's statistic with a split's branches for categories."""
        sizes = self.sizes(branches)
        if len(sizes) < 2:
            return 0.0
        if self.tree.schema.regression:
            between = sizes @ (branches[:, MEAN] - np.average(branches[:, MEAN], weights=sizes)) ** 2
            effect = between / (between + branches[:, SQUARED_ERROR].sum() or 1.0)
        else:
            seen = branches[:, branches.any(axis=0)]
            effect = (seen**2 / np.outer(sizes, seen.sum(axis=0))).sum() - 1
        return float(max(effect, 0.0) * max(sizes.sum() - 1, 0))

    def two_way_scores(self, column: int, lefts: np.ndarray, both: np.ndarray) -> dict[str, np.ndarray]:
        tested = {name: np.full(len(lefts), value) for name, value in _figures(self.results[column]).items()}
        cuts = {"cut_statistic": self._cut_statistics(column, lefts)}
        return super().two_way_scores(column, lefts, both) | tested | cuts

    def _cut_statistics(self, column: int, lefts: np.ndarray) -> np.ndarray:
        """The test's statistic with two sides for categories. `lefts` is as in `two_way_scores`."""
        known = self.tally(np.where(self.answered(column), 0, -1), 1)
        rows, out = float(self.sizes(known)[0]), np.empty(len(lefts))
        sums, both, spread = lefts, known[0], 0.0
        if self.tree.schema.regression:
            sums = lefts[:, 1:] - lefts[:, :1] * (known[0, MEAN] - self.statistics[MEAN])
            both, spread = np.zeros(1), float(known[0, SQUARED_ERROR]) * self.scale
        sums, sizes = np.ascontiguousarray(sums * self.scale), self.sizes(lefts) * self.scale
        ctree.score_sides(sums, sizes, both * self.scale, rows * self.scale, spread, out)
        return out * max(rows * self.scale - 1, 0)

    def standing(self, candidate: Candidate) -> float:
        """partykit goes by the statistic among the very smallest p-values."""
        is_tiny = -candidate.score * np.log(10) < ctree.RANKED_BY_STATISTIC
        return 1e3 + candidate.statistic if is_tiny else candidate.score

    def least_beside_cut(self, known_rows: float) -> float:
        return ctree.least_rows(len(self.rows), self.training.problem)

    def tries_all_groupings(self, categories_here: int) -> bool:
        return categories_here <= MOST_CATEGORIES_FOR_ALL_SUBSETS


def _figures(result: np.void) -> dict[str, Any]:
    log_p = float(result["log_p"])
    return {
        "score": -log_p / np.log(10) + 0.0,
        "statistic": float(result["statistic"]),
        "df": float(result["freedom"]),
        "p_value": float(np.exp(log_p)),
    }


_SEARCHES = {BY_SCORE: NodeSearch, BY_MERGING: ChaidSearch, BY_INFERENCE: CtreeSearch}


def search_at(
    training: Training, tree: Tree, node: int, *, kept: bool = True, most: int | None = None
) -> NodeSearch:
    """The search of whichever learner grew the tree."""
    return _SEARCHES[training.learner.splitter.search](training, tree, node, kept=kept, most=most)
