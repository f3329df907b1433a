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
    blanks: np.ndarray | None = (
        None  # for each cut, their branch, if the node has some and they are an answer
    )
    blank_code: int = -1  # stands for them among `codes`

    def __len__(self) -> int:
        return len(self.reasons)

    def split(self, index: int) -> Split:
        blanks = None if self.blanks is None else int(self.blanks[index])
        if self.thresholds is not None:
            return Cut(self.column, (float(self.thresholds[index]),), self.comparison, blanks)
        if self.only is not None:
            return self.only
        sides = np.arange(len(self.codes)) <= index if self.masks is None else self.masks[index]
        groups = sorted(np.sort(self.codes[sides == side]).tolist() for side in (0, 1))
        if groups[1] == [self.blank_code]:
            return Groups(self.column, (tuple(range(self.blank_code)), ()), blanks=1)
        blanks = next((branch for branch in (0, 1) if self.blank_code in groups[branch]), blanks)
        known = (tuple(code for code in group if code != self.blank_code) for group in groups)
        return Groups(self.column, tuple(known), blanks=blanks)


def alternatives(search: NodeSearch, column: int) -> Alternatives:
    best = search.best_of(column)
    if search.training.is_cut(column):
        return _cuts(search, best)
    codes = search.codes(column)
    if search.training.learner.splitter.two_groups and len(present := np.unique(codes[codes >= 0])) > 1:
        return _groupings(search, best, present, np.where(codes < 0, -1, np.searchsorted(present, codes)))
    count = int(best.split is not None)
    scores = {name: np.full(count, getattr(best, name)) for name in search.figures.listed}
    return Alternatives(
        column, None, np.empty(0, int), None, scores, np.full(count, best.reason), only=best.split
    )


def _cuts(search: NodeSearch, best: Candidate) -> Alternatives:
    column, learner, by = best.column, search.training.learner, search.figures.decrease
    values = search.values(column)
    distinct = np.unique(values[~np.isnan(values)])
    lower, upper = distinct[:-1], distinct[1:]
    sums = _sums(
        search, np.where(search.answered(column), np.searchsorted(distinct, values), -1), len(distinct) + 1
    )
    lefts, both, blanks = np.cumsum(sums, axis=0)[: len(lower)], sums.sum(axis=0), None
    least = search.least_beside_cut(float(both[-1])) - EPSILON
    scores, smaller = _score(search, column, lefts, both)
    if sums[-1, -1]:  # the blanks, which so far went with the high values
        others, other_smaller = _score(search, column, lefts + sums[-1], both)
        low = (other_smaller >= least) & ((smaller < least) | (others[by] > scores[by] * (1 + TIE)))
        (scores, smaller), blanks = _score(search, column, lefts + low[:, None] * sums[-1], both), 1 - low
    thresholds = place_thresholds(search.training, column, lower, upper)
    winner = None
    if best.split is not None and (
        below := int(np.count_nonzero(branches_of(best.split, distinct) == 0))
    ) < len(distinct):
        winner = below - 1
    by_score = search.figures.deciding != "gain_ratio"
    reasons = _reasons(scores[by], winner, Reason.LOWER_SCORE if by_score else Reason.LOWER_GAIN)
    if winner is not None and search.training.problem.round_unit[column]:
        reasons[(scores[by] > scores[by][winner]) & (reasons != Reason.TIE)] = Reason.LESS_ROUND
    reasons[smaller < least] = Reason.BRANCH_TOO_SMALL
    reasons[lower + learner.splitter.least_gap >= upper] = Reason.TOO_CLOSE
    if winner is not None:
        reasons[winner] = best.reason
    if levels := search.training.n_codes(column):
        codes = np.arange(levels)
        return Alternatives(column, None, codes, codes < thresholds[:, None], scores, reasons, blanks=blanks)
    return Alternatives(
        column, thresholds, np.empty(0, int), None, scores, reasons, learner.comparison, blanks=blanks
    )


def _groupings(search: NodeSearch, best: Candidate, present: np.ndarray, group: np.ndarray) -> Alternatives:
    count, blank_code = len(present), search.training.n_codes(best.column)
    tries_all = search.tries_all_groupings(count)
    codes = present if tries_all else search.searched_order(best.column)
    sums = _sums(search, group, count)[np.searchsorted(present, codes)]
    masks = None
    if tries_all or count <= MOST_CATEGORIES_LISTED_IN_FULL:
        steps = np.arange(1, 2 ** (count - 1))
        masks = (steps ^ steps >> 1)[:, None] >> np.arange(count) & 1
    lefts = np.cumsum(sums, axis=0)[:-1] if masks is None else masks @ sums
    scores, smaller = _score(search, best.column, lefts, sums.sum(axis=0))
    winner = None
    if isinstance(best.split, Groups):
        sides = branches_of(best.split, np.where(codes == blank_code, np.nan, codes)) == 0
        taken = sides != sides[-1]  # no grouping takes the last category
        winner = int(taken.sum()) - 1 if masks is None else int((masks == taken).all(axis=1).argmax())
    reasons = _reasons(scores[search.figures.decrease], winner, Reason.LOWER_SCORE)
    reasons[smaller < search.least_beside_cut(0.0)] = Reason.BRANCH_TOO_SMALL
    if masks is not None and not tries_all:
        reasons[(np.diff(masks, axis=1) > 0).any(axis=1)] = Reason.SKIPPED
    if winner is not None:
        reasons[winner] = best.reason
    return Alternatives(best.column, None, codes, masks, scores, reasons, blank_code=blank_code)


def _sums(search: NodeSearch, group: np.ndarray, count: int) -> np.ndarray:
    """For each group of rows, sums: the weights by class, or the weight and centred sum; then the rows."""
    if search.tree.schema.regression:
        lines = search.weights, search.centred
        sums = [np.bincount(group[group >= 0], line[group >= 0], count) for line in lines]
    else:
        sums = list(search.tally(group, count).T)
    return np.column_stack([*sums, search.count_rows(group, count)]).astype(float)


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
