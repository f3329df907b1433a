"""Sizing a tree for rates: how well subtrees of each size rank rows that they did not learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from dtviz.data.dataset import Dataset
from dtviz.prune.ccp import CcpSequence
from dtviz.prune.decisions import EQUAL
from dtviz.prune.kernels.ranks import add_rank_scores
from dtviz.prune.rep import squared_errors, sums_by_node
from dtviz.tree.tree import Tree

MOST_LEAVES = 12  # that can be read at a glance
MOST_SCORED = 40  # leaves; the curve goes on past the limit, to show what it gives up
FEWEST_IN_CLASS = 10  # rows; a rarer class would add only noise to the mean AUC
# A split by chance leaves the AUC as it was, but lowers R²; for classes, that is the R² of their indicators.
R2_BESIDE_AUC = 0.5
PRICE_IN_AUC, PRICE_IN_R2 = 0.0002, 0.002  # of a leaf
# What it takes to believe that anything was found: standard errors of AUC above ½, or rows × R².
LEAST_STANDARD_ERRORS, LEAST_ROWS_EXPLAINED = 3.25, 9.0

ErrorsAndWins = tuple[np.ndarray, np.ndarray]  # by pruning, as in `RankScores`


@dataclass(frozen=True, eq=False)
class RankScores:
    """Sums over some rows, with a line for each of several subtrees. Those of folds add up."""

    squared_error: np.ndarray
    wins: np.ndarray  # by class: the pairs of a row of it and one of another that are ranked rightly
    pairs: np.ndarray
    rows: np.ndarray  # effective ones, by class; one number for regression
    root_error: float

    def __add__(self, other: "RankScores") -> "RankScores":
        return RankScores(
            *(ours + theirs for ours, theirs in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    @property
    def classes(self) -> np.ndarray:
        """Those that count towards the AUC: none for regression, and otherwise two or more."""
        paired = self.pairs > 0
        return paired & (self.rows >= min([FEWEST_IN_CLASS, *np.sort(self.rows[paired])[-2:]]))

    @property
    def r2(self) -> np.ndarray:
        return 1 - self.squared_error / self.root_error if self.root_error else 0 * self.squared_error

    @property
    def auc(self) -> np.ndarray | None:
        """The mean of each class against the rest."""
        used = self.classes
        return (self.wins[:, used] / self.pairs[used]).mean(axis=1) if used.any() else None


@dataclass(frozen=True, eq=False)
class Ranking:
    """The scores across folds of the trees with one smallest leaf. Item i is for at most i + 1 leaves."""

    min_samples_leaf: int
    r2: np.ndarray
    auc: np.ndarray | None  # None for regression
    is_believed: np.ndarray  # chance alone would hardly score as well

    @classmethod
    def of(cls, min_samples_leaf: int, folds: Sequence[RankScores], rows: Dataset) -> "Ranking":
        if not folds:
            return cls(min_samples_leaf, np.zeros(MOST_SCORED), None, np.zeros(MOST_SCORED, bool))
        scores = sum(folds[1:], folds[0])
        count = min(scores.rows.sum(), rows.effective_rows)  # repeats score the same rows again
        if scores.auc is None:
            # One stretch of time can drift along with a column by luck, so most of them must agree.
            r2 = scores.r2 if rows.times is None else np.quantile([fold.r2 for fold in folds], 1 / 3, axis=0)
            return cls(min_samples_leaf, scores.r2, None, r2 > LEAST_ROWS_EXPLAINED / count)
        sizes = scores.rows[scores.classes] * count / scores.rows.sum()
        variances = (count + 1) / (12 * sizes * (count - sizes))  # Mann and Whitney's, where there is no link
        spread = np.sqrt(variances.mean() / max(len(sizes) - 1, 1))
        return cls(min_samples_leaf, scores.r2, scores.auc, scores.auc > 0.5 + LEAST_STANDARD_ERRORS * spread)

    def score(self, leaves: np.ndarray | int) -> np.ndarray:
        """AUC or R²; NaN for a tree larger than any that was scored."""
        scores = np.append(self.r2 if self.auc is None else self.auc, np.nan)
        return scores[np.minimum(leaves, len(scores)) - 1]

    def merit(self, leaves: np.ndarray, most: int = MOST_LEAVES) -> np.ndarray:
        """What picks among sizes. One that is too large, or no better than chance, has none."""
        known = np.minimum(leaves, MOST_SCORED)
        r2 = self.r2[known - 1]
        merit = r2 - PRICE_IN_R2 * known
        if self.auc is not None:
            merit = self.auc[known - 1] + R2_BESIDE_AUC * r2 - PRICE_IN_AUC * known
        return np.where((leaves <= most) & self.is_believed[known - 1], merit, -np.inf)

    @cached_property
    def best_merit(self) -> float:
        return float(self.merit(np.arange(1, MOST_LEAVES + 1)).max())

    def best_step(self, sequence: CcpSequence) -> int:
        """The smallest tree on a tie, and so the last step if nothing was found."""
        return (
            len(sequence.leaves)
            - 1
            - int(self.merit(sequence.leaves, _within(sequence, MOST_LEAVES))[::-1].argmax())
        )


def _within(sequence: CcpSequence, leaves: int) -> int:
    """A first question with more branches than that still counts as within the usual limit."""
    return max(leaves, len(sequence.tree.children(0))) if leaves >= MOST_LEAVES else leaves


def scores_by_size(sequence: CcpSequence, unseen: Dataset) -> RankScores:
    """Score the largest step of a sequence within 1, 2, … MOST_SCORED leaves."""
    steps = np.searchsorted(
        -sequence.leaves, [-_within(sequence, most) for most in range(1, MOST_SCORED + 1)]
    )
    return rank_scores(
        sequence,
        unseen,
        sequence.alphas[np.minimum(steps, len(sequence.alphas) - 1)],
        unseen.times is not None,
    )


def rank_scores(
    sequence: CcpSequence, rows: Dataset, alphas: np.ndarray, order_only: bool = False
) -> RankScores:
    """Score the tree at each alpha on rows in its codes. `order_only` forgives another level and scale."""
    tree = sequence.tree
    limits, places = np.unique(np.maximum(alphas, alphas * (1 + EQUAL)), return_inverse=True)
    leaf_from = np.searchsorted(limits, sequence.node_alpha)  # the root alone is one more pruning, the last
    lasts = np.column_stack([leaf_from, np.append(len(limits) + 1, leaf_from[tree.nodes["parent"][1:]])])
    ending = sums_by_node(tree, rows)
    sums = np.stack([ending, tree.total_below(ending)], axis=1)
    nodes = np.flatnonzero(lasts[:, 1])
    score = partial(_score_means, order_only) if tree.schema.regression else _score_rates
    errors, wins = score(tree, nodes, lasts[nodes], sums[nodes])
    weights = sums[0, 1, :1] if tree.schema.regression else sums[0, 1]
    counts = weights * (rows.effective_rows / (rows.each_weight.sum() or 1.0))
    return RankScores(errors[places], wins[places], weights * (weights.sum() - weights), counts, errors[-1])


def _score_rates(tree: Tree, nodes: np.ndarray, lasts: np.ndarray, sums: np.ndarray) -> ErrorsAndWins:
    weights = tree.answers[nodes] / np.where(tree.class_weight > 0, tree.class_weight, 1)
    rates, totals = (weights / weights.sum(axis=1, keepdims=True)).T.copy(), sums.sum(axis=2)
    errors, wins = np.zeros(lasts[0, 1]), np.zeros((len(rates), lasts[0, 1]))
    for label, own in enumerate(rates):
        parted = np.stack([sums[..., label], totals - sums[..., label]], axis=2)
        add_rank_scores(lasts, parted, own, np.argsort(own), EQUAL, errors, wins[label])
    return errors, wins.T


def _score_means(
    order_only: bool, tree: Tree, nodes: np.ndarray, lasts: np.ndarray, sums: np.ndarray
) -> ErrorsAndWins:
    errors = np.zeros(lasts[0, 1])
    for pruning in range(len(errors)):
        ending = np.where(pruning >= lasts[:, :1], sums[:, 1], sums[:, 0])
        reached = (pruning < lasts[:, 1]) & ending.any(axis=1)
        errors[pruning] = (
            _unexplained(tree.answers[nodes[reached], 0], ending[reached])
            if order_only
            else squared_errors(tree, nodes[reached], ending[reached]).sum()
        )
    return errors, np.zeros((len(errors), 1))


def _unexplained(means: np.ndarray, sums: np.ndarray) -> float:
    """The squared error left by the best line through these means; more than before if that line falls.

    Prices may all double in summer, and a tree that still puts them in order has found something.
    """
    weight, total, squares = sums.sum(axis=0)
    if not weight:
        return 0.0
    centred = means - sums[:, 0] @ means / weight
    spread, together = sums[:, 0] @ centred**2, sums[:, 1] @ centred
    return float(squares - total**2 / weight - (together * abs(together) / spread if np.ptp(means) else 0.0))
