"""Every way to split a node on one column: each cut, or each grouping of categories."""

from dataclasses import dataclass

import numpy as np

from dtviz.grow.candidates import Candidate, NodeSearch
from dtviz.grow.kernels.records import TIE, Reason
from dtviz.grow.thresholds import place_thresholds
from dtviz.tree.layout import EPSILON, Comparison
from dtviz.tree.routing import branches_of
from dtviz.tree.split import Cut, Groups, Split

MOST_CATEGORIES_LISTED_IN_FULL = 8


@dataclass(frozen=True, eq=False)
class Alternatives:
    """Parallel arrays, since a column can have a million cuts."""

    column: int
    thresholds: np.ndarray | None  # of cuts, ascending
    codes: np.ndarray  # of the categories present, in the order that `masks` or the prefixes follow
    masks: np.ndarray | None  # for each grouping, which of `codes` it takes; None if groupings are prefixes
    scores: dict[str, np.ndarray]  # named as in Candidate
    reasons: np.ndarray
    comparison: Comparison = Comparison.AT_MOST
    only: Split | None = None  # where the learner has one way to split a column

    def __len__(self) -> int:
        return len(self.reasons)

    def split(self, index: int) -> Split:
        if self.thresholds is not None:
            return Cut(self.column, (float(self.thresholds[index]),), self.comparison)
        if self.only is not None:
            return self.only
        sides = np.arange(len(self.codes)) <= index if self.masks is None else self.masks[index]
        first, second = sorted(tuple(np.sort(self.codes[sides == side]).tolist()) for side in (0, 1))
        return Groups(self.column, (first, second))


def alternatives(search: NodeSearch, column: int) -> Alternatives:
    best = search.best_of(column)
    values = search.values(column)
    distinct, group = np.unique(values[~np.isnan(values)], return_inverse=True)
    if search.training.is_cut(column):
        return _cuts(search, best, distinct, group)
    if search.training.learner.splitter.two_groups and len(distinct) > 1:
        return _groupings(search, best, distinct.astype(np.intp), group)
    count = int(best.split is not None)
    scores = {name: np.full(count, getattr(best, name)) for name in search.figures.listed}
    return Alternatives(
        column, None, np.empty(0, int), None, scores, np.full(count, best.reason), only=best.split
    )


def _cuts(search: NodeSearch, best: Candidate, distinct: np.ndarray, group: np.ndarray) -> Alternatives:
    lower, upper, learner = distinct[:-1], distinct[1:], search.training.learner
    sums = _sums(search, best.column, group, len(distinct))
    scores, smaller = _score(search, best.column, np.cumsum(sums, axis=0)[:-1], sums.sum(axis=0))
    thresholds = place_thresholds(search.training, best.column, lower, upper)
    least = search.least_beside_cut(float(sums[:, -1].sum()))
    winner = None
    if best.split is not None:
        winner = int(np.count_nonzero(branches_of(best.split, lower) == 0)) - 1
    by_score = search.figures.deciding != "gain_ratio"
    losing = Reason.LOWER_SCORE if by_score else Reason.LOWER_GAIN
    reasons = _reasons(scores[search.figures.decrease], winner, losing)
    reasons[smaller < least - EPSILON] = Reason.BRANCH_TOO_SMALL
    reasons[lower + learner.splitter.least_gap >= upper] = Reason.TOO_CLOSE
    if winner is not None:
        reasons[winner] = best.reason
    if levels := search.training.n_codes(best.column):
        codes = np.arange(levels)
        return Alternatives(best.column, None, codes, codes < thresholds[:, None], scores, reasons)
    return Alternatives(best.column, thresholds, np.empty(0, int), None, scores, reasons, learner.comparison)


def _groupings(search: NodeSearch, best: Candidate, present: np.ndarray, group: np.ndarray) -> Alternatives:
    count = len(present)
    tries_all = search.tries_all_groupings(count)
    codes = present if tries_all else search.searched_order(best.column)
    sums = _sums(search, best.column, group, count)[np.searchsorted(present, codes)]
    masks = None
    if tries_all or count <= MOST_CATEGORIES_LISTED_IN_FULL:
        steps = np.arange(1, 2 ** (count - 1))
        masks = (steps ^ steps >> 1)[:, None] >> np.arange(count) & 1
    lefts = np.cumsum(sums, axis=0)[:-1] if masks is None else masks @ sums
    scores, smaller = _score(search, best.column, lefts, sums.sum(axis=0))
    winner = None
    if isinstance(best.split, Groups):
        sides = np.isin(codes, best.split.groups[0])
        taken = sides != sides[-1]  # no grouping takes the last category
        winner = int(taken.sum()) - 1 if masks is None else int((masks == taken).all(axis=1).argmax())
    reasons = _reasons(scores[search.figures.decrease], winner, Reason.LOWER_SCORE)
    reasons[smaller < search.least_beside_cut(0.0)] = Reason.BRANCH_TOO_SMALL
    if masks is not None and not tries_all:
        reasons[(np.diff(masks, axis=1) > 0).any(axis=1)] = Reason.SKIPPED
    if winner is not None:
        reasons[winner] = best.reason
    return Alternatives(best.column, None, codes, masks, scores, reasons)


def _sums(search: NodeSearch, column: int, group: np.ndarray, count: int) -> np.ndarray:
    """For each distinct value, sums: the weights by class, or the weight and centred sum; then the rows."""
    known = ~np.isnan(search.values(column))
    branch = np.full(len(known), -1)
    branch[known] = group
    if search.tree.schema.regression:
        sums = [np.bincount(group, line[known], count) for line in (search.weights, search.centred)]
    else:
        sums = list(search.tally(branch, count).T)
    return np.column_stack([*sums, search.count_rows(branch, count)]).astype(float)


def _score(
    search: NodeSearch, column: int, lefts: np.ndarray, both: np.ndarray
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Return the scores of two-way splits, and the rows in the smaller branch of each."""
    smaller = np.minimum(lefts[:, -1], both[-1] - lefts[:, -1])
    return search.two_way_scores(column, lefts[:, :-1], both[:-1]), smaller


def _reasons(scores: np.ndarray, winner: int | None, losing: Reason) -> np.ndarray:
    reasons = np.full(len(scores), losing)
    if winner is not None:
        reasons[np.isclose(scores, scores[winner], rtol=TIE, atol=0.0)] = Reason.TIE
    return reasons
