"""Turning a dataset and a recipe into what the kernels read."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from dtviz.compiled import map_on_threads
from dtviz.data.binning import Ranges, binned, by_equal_shares, by_quantile, by_round_shares
from dtviz.data.dataset import Dataset
from dtviz.data.drift import shared_drift
from dtviz.errors import DtvizError
from dtviz.grow.kernels import records
from dtviz.grow.kernels.entries import BUCKETS, DIGITS, assign_ranks, sort_coarsely
from dtviz.grow.kernels.records import Growth, Problem, Scratch, Tester
from dtviz.grow.learners import BlankRule, Figures, Learner, NumberRule
from dtviz.grow.recipe import Edit, Recipe
from dtviz.tree.layout import NODE, SPLIT
from dtviz.tree.split import Cut, Groups, Split, branch_count
from dtviz.tree.tree import scaled_class_weight

MANY_VALUED_SHARE = 0.3  # of the table's rows
NO_LIMIT = 2**31 - 1
_DIVISIONS = {
    NumberRule.RANGES: by_equal_shares,
    NumberRule.ROUND_RANGES: by_round_shares,
    NumberRule.QUANTILES: by_quantile,
}


@dataclass(frozen=True, eq=False)
class Training:
    """The rows a tree learns from, as its algorithm sees them."""

    dataset: Dataset
    recipe: Recipe
    class_weight: np.ndarray
    problem: Problem
    weight_unit: float  # the kernels' row weights are the user's over this power of two

    @property
    def learner(self) -> Learner:
        return self.recipe.learner

    @property
    def figures(self) -> Figures:
        return self.learner.figures[self.dataset.schema.task]

    @property
    def statistics_unit(self) -> np.ndarray:
        """Turns the kernels' statistics into a Tree's."""
        return np.array(
            [self.weight_unit, 1.0, self.weight_unit] if self.problem.regression else self.weight_unit
        )

    def with_smallest_leaf(self, rows: int) -> "Training":
        recipe = replace(self.recipe, min_samples_leaf=rows)
        return replace(self, recipe=recipe, problem=self.problem._replace(**_least_rows(recipe)))

    def is_cut(self, column: int) -> bool:
        return bool(self.problem.n_codes[column] < 0)

    def n_codes(self, column: int) -> int:
        return self.dataset.schema.columns[column].n_codes

    def cut(self, column: int, threshold: float, blanks: int | None = None) -> Cut | Groups:
        """A cut as this learner writes it. One of levels is two groups, which cover them all."""
        if count := self.n_codes(column):
            lower = int(min(threshold + 1, count))
            return Groups(column, (tuple(range(lower)), tuple(range(lower, count))), blanks=blanks)
        return Cut(column, (float(threshold),) * bool(threshold < np.inf), self.learner.comparison, blanks)

    def can_make(self, split: Split) -> bool:
        """Whether the grower can follow a split made by hand. The kernels take that on trust."""
        return self.dataset.schema.columns[split.column].continuous == isinstance(split, Cut)

    def in_own_terms(self, split: Split) -> Split:
        """A learner that knows only ranges follows typed cuts as groups of them: see `typed_ranges`."""
        column = self.dataset.schema.columns[split.column]
        if not isinstance(split, Cut) or column.edges is None:
            return split
        bands = np.searchsorted(split.thresholds, [*column.edges, np.inf]).tolist()
        if column.blank_branch:
            bands.append(len(split.thresholds) + 1 if split.blanks is None else split.blanks)
        branches = range(max(branch_count(split, 0), bands[-1] + 1))
        groups = tuple(tuple(code for code, band in enumerate(bands) if band == one) for one in branches)
        return Groups(split.column, groups, blanks=None if column.blank_branch else split.blanks)

    def sort(self, rows: np.ndarray) -> np.ndarray:
        """Return the `order` of a Growth for some rows."""
        values = self.dataset.values
        order = np.empty((len(values) + 1, len(rows)), np.int64)
        order[-1] = rows
        if not self.problem.regression:
            order[-1] |= self.dataset.target[rows].astype(np.int64) << records.CLASS_SHIFT

        def sort_column(column: int) -> None:
            _sort_column(values[column], order[-1], bool(self.n_codes(column)), order[column])

        map_on_threads(sort_column, range(len(values)), order.size)
        return order

    def scratch(self, branches: int = 2) -> Scratch:
        """Room for any split that the search can find, and for a forced one of so many `branches`."""
        columns, rows = self.dataset.values.shape
        lines, width = max(int(self.problem.n_codes.max()) + 1, branches, 2), len(self.class_weight)
        return Scratch(
            amount=np.empty(rows),
            branch=np.empty(rows, np.int32),
            side=np.empty(rows, np.uint8),
            spare=np.empty(rows + 1, np.int64),
            spare_shares=np.empty(rows if self.problem.fractional else 0),
            table=np.empty((lines, width)),
            table_weight=np.empty(lines),
            table_rows=np.empty(lines),
            table_code=np.empty(lines, np.int64),
            keys=np.empty(lines),
            sequence=np.empty(lines, np.int64),
            marks=np.empty(lines, np.int64),
            vectors=np.empty((records.MORE_WORK + 1, width)),
            node=np.empty(records.LUCK + 1),
            found=np.zeros(columns, records.FOUND),
        )

    def growth(self, order: np.ndarray, shares: np.ndarray, room: int, widest: int) -> Growth:
        """Room for so many nodes, whose splits have up to `widest` categories."""
        return Growth(
            order=order,
            shares=shares,
            nodes=np.zeros(room, NODE),
            statistics=np.empty((room, self._n_statistics)),
            row_counts=np.empty((room, len(self.class_weight) if len(self.problem.weight) else 0)),
            spans=np.empty((room, 2), np.int64),
            pending=np.zeros(room, np.int64),
            splits=np.zeros(room + records.MOST_SURROGATES + 2, SPLIT),
            members=np.empty((room + (records.MOST_SURROGATES + 2) * widest, 2), np.int32),
            counts=np.zeros(1, (np.record, records.COUNTS)),
        )

    @property
    def _n_statistics(self) -> int:
        return 3 if self.problem.regression else len(self.class_weight)

    def tester(self, lines: int) -> Tester:
        """Room for the tests of significance on a table of so many lines."""
        columns, paired = self.dataset.schema.columns, min(lines, records.MOST_CATEGORIES_MERGED + 1)
        return Tester(
            self.problem.regression,
            float(np.log(self.recipe.significance)),
            float(np.log(self.recipe.merge_significance)),
            self.tested_values,
            in_order=np.array([column.ranked or column.kind != "category" for column in columns]),
            blank_code=np.array([column.n_codes - 1 if column.blank_branch else -1 for column in columns]),
            results=np.zeros(len(self.dataset.values), records.TESTED),
            cells=np.empty((lines, self._n_statistics)),
            owner=np.empty(lines, np.int64),
            slots=np.empty(lines, np.int64),
            groups=np.empty(lines, np.int64),
            likeness=np.empty((paired, paired)),
            merges=np.empty(lines + 1, records.MERGE),
            pair=np.empty(2, np.int64),
            totals=np.empty(self._n_statistics),
            kept=np.empty(self._n_statistics),
            work=np.empty(lines + 1),
        )

    @cached_property
    def tested_values(self) -> np.ndarray:
        """To ctree, a level is its rank among those that the table has."""
        columns, values = self.dataset.schema.columns, self.dataset.values
        levels = [place for place, column in enumerate(columns) if column.ranked and self.is_cut(place)]
        values = values.copy() if levels else values
        for place in levels:
            known = ~np.isnan(values[place])
            values[place, known] = np.unique(values[place, known], return_inverse=True)[1]
        return values


def prepare(
    dataset: Dataset, recipe: Recipe, *, edited: bool = False, ranges: Ranges | None = None
) -> Training:
    learner = recipe.learner
    if dataset.schema.task not in learner.figures:
        raise DtvizError("needs_classes", algorithm=learner.name, target=dataset.schema.target)
    class_weight = recipe.weights_for(dataset)
    dataset = rows_that_count(dataset, recipe, class_weight)
    design_effect = dataset.design_effect if recipe.for_rates else 1.0
    drift = shared_drift(dataset) if recipe.for_rates else np.zeros(len(dataset.values))
    if learner.makes_ranges:
        division = _DIVISIONS[learner.numbers]
        dataset = binned(
            dataset, recipe.bin_count, division, merged=learner.blanks is BlankRule.MERGED, given=ranges or {}
        )
    weights, weight_unit, unit_weight = np.empty(0), 1.0, class_weight
    if dataset.weights is not None:
        weight_unit = float(2.0 ** np.frexp(dataset.weights.mean())[1])
        weights = dataset.weights / weight_unit
    if not dataset.schema.regression:
        by_class = np.bincount(dataset.target.astype(np.intp), dataset.weights, len(class_weight))
        unit_weight = scaled_class_weight(class_weight, by_class / weight_unit, len(dataset))
    weighted = dataset.weights is not None or bool((unit_weight != 1).any())
    # A grouping made by hand can leave a category out, which then counts as a blank.
    fractional = learner.blanks is BlankRule.BY_SHARE and (edited or dataset.has_blanks)
    cuts_levels = not learner.makes_ranges
    n_codes = np.array(
        [-1 if c.continuous or (c.ranked and cuts_levels) else c.n_codes for c in dataset.schema.columns]
    )
    many_valued = n_codes >= MANY_VALUED_SHARE * len(dataset) - 1e-6
    cuts_by_entropy = learner.splitter.measure != records.FALL and (n_codes < 0).any()
    counts = np.arange(len(dataset) + 1.0 if cuts_by_entropy and not fractional and not weighted else 0.0)
    problem = Problem(
        values=dataset.values,
        target=dataset.target,
        weight=weights,
        n_codes=n_codes,
        many_valued=many_valued & ~many_valued.all(),
        round_unit=np.array(
            [c.round_unit * (learner.numbers is NumberRule.ROUND) for c in dataset.schema.columns]
        ),
        drift=drift,
        design_effect=design_effect,
        class_weight=unit_weight,
        xlogx=counts * np.log2(np.maximum(counts, 1)),
        splitter=learner.splitter,
        regression=dataset.schema.regression,
        weighted=weighted,
        fractional=fractional,
        blanks_follow=learner.blanks not in (BlankRule.OWN_BRANCH, BlankRule.BY_SHARE),
        surrogates=learner.blanks is BlankRule.SURROGATES,
        max_depth=NO_LIMIT if recipe.depth_limit is None else min(int(recipe.depth_limit), NO_LIMIT),
        **_least_rows(recipe),
        min_gain=float(recipe.min_gain or 0.0),
        min_impurity=0.0 if learner.tests_significance else float(recipe.min_impurity or 0.0),
    )
    return Training(dataset, recipe, class_weight, problem, weight_unit)


def _least_rows(recipe: Recipe) -> dict[str, Any]:
    return {
        "min_split": float(recipe.least_split_rows),
        "min_leaf": float(min(recipe.least_leaf_rows, NO_LIMIT)),
    }


def typed_ranges(edits: Iterable[Edit]) -> Ranges:
    """Under ID3 and CHAID, the cuts typed for a column are its ranges throughout the tree."""
    edges: dict[int, set[float]] = {}
    for edit in edits:
        if isinstance(edit.split, Cut):
            edges.setdefault(edit.split.column, set()).update(edit.split.thresholds)
    return {column: tuple(sorted(own)) for column, own in edges.items()}


def rows_that_count(dataset: Dataset, recipe: Recipe, class_weight: np.ndarray) -> Dataset:
    """Leave out rows of no weight and those with no value at all, as far as the learner does."""
    counts, learner = np.ones(len(dataset), bool), recipe.learner
    if not class_weight.all():
        counts &= class_weight[dataset.target.astype(np.intp)] > 0
    keeps_all = dataset.weights is not None and learner.keeps_every_weighted_row
    if learner.drops_blank_rows and dataset.has_blanks and not keeps_all:
        counts &= ~np.isnan(dataset.values).all(axis=0)
    live = counts if dataset.weights is None else counts & (dataset.weights > 0)
    counts = counts if keeps_all else live
    if not live.any():
        raise DtvizError("no_rows_count")
    return dataset if counts.all() else dataset.take(np.flatnonzero(counts))


def _sort_column(values: np.ndarray, tags: np.ndarray, coded: bool, entries: np.ndarray) -> None:
    sort_coarsely(
        values, tags, coded, entries, np.empty_like(entries), np.zeros((DIGITS, BUCKETS), np.uint32)
    )
    if coded or assign_ranks(values, entries, 4 * len(entries)):
        return
    # Outliers squeezed the other values into too few keys.
    own = values[tags & records.ROW_MASK]
    positions = np.argsort(own)
    ordered = own[positions]
    ranks = np.cumsum(np.concatenate([[False], ordered[1:] != ordered[:-1]]))
    entries[:] = (
        np.where(np.isnan(ordered), records.BLANK_RANK, ranks) << records.RANK_SHIFT | tags[positions]
    )
