"""The one search: `search_node` scores every column of a node, and `choose` picks the winner."""

import numpy as np

from dtviz.compiled import inner_kernel, kernel
from dtviz.grow.kernels.categories import scan_groups, tally_categories
from dtviz.grow.kernels.cuts import (
    scan_classes,
    scan_entropy,
    scan_means,
    scan_two_classes,
    scan_weighted_classes,
    scan_weighted_sums,
)
from dtviz.grow.kernels.entries import class_of, count_known, count_values, rank_of, row_of, weight_of
from dtviz.grow.kernels.formulas import extra_tries, gain_and_split_info, gain_ratio, net_gain
from dtviz.grow.kernels.records import (
    FALL,
    GAIN_RATIO,
    KNOWN,
    LEFT,
    NOISE,
    TIE,
    TOTAL,
    Array,
    Problem,
    Reason,
    Scratch,
)
from dtviz.tree.kernels.measures import gini, total
from dtviz.tree.layout import EPSILON, MEAN, SQUARED_ERROR, WEIGHT

AVERAGE_GAIN_SLACK = 1e-3
MOST_ROWS_BESIDE_CUT = 25.0  # that `share_beside_cut` can ask for


@kernel
def enter_node(
    entries: Array, shares: Array, statistics: Array, problem: Problem, scratch: Scratch
) -> tuple[float, float]:
    """Load a node's totals, and the amounts of its rows, into the scratch space.

    Return its rows, and how many rows of equal weight would say as much.
    """
    totals = scratch.vectors[TOTAL]
    if problem.regression:
        centred_sum = 0.0
        for entry in entries:
            centred = (problem.target[row_of(entry)] - statistics[MEAN]) * weight_of(entry, problem.weight)
            scratch.amount[row_of(entry)] = centred
            centred_sum += centred
        totals[0] = centred_sum
    else:
        for label in range(len(totals)):
            totals[label] = statistics[label] * problem.class_weight[label]
        for index in range(len(entries) if problem.fractional else 0):
            scratch.amount[row_of(entries[index])] = shares[index]
    amount = statistics[WEIGHT] if problem.regression else total(statistics)
    if not len(problem.weight):
        return amount, amount
    rows = squares = 0.0
    for index in range(len(entries)):
        share = shares[index] if problem.fractional else 1.0
        rows += share
        squares += share * problem.weight[row_of(entries[index])] ** 2
    return rows, amount**2 / squares


@inner_kernel
def leave_out_blanks(blanks: Array, problem: Problem, amount: Array, vectors: Array) -> tuple[float, float]:
    """Set the KNOWN totals to the node's less those of the blanks. Return the blanks' rows and weight."""
    for label in range(vectors.shape[1]):
        vectors[KNOWN, label] = vectors[TOTAL, label]
    rows = weight = 0.0
    for entry in blanks:
        share, code = amount[row_of(entry)] if problem.fractional else 1.0, class_of(entry)
        own = share * weight_of(entry, problem.weight) * problem.class_weight[code]
        rows, weight = rows + share, weight + own
        vectors[KNOWN, code] -= amount[row_of(entry)] if problem.regression else own
    return rows, weight


@kernel
def least_rows_beside_cut(known_rows: float, problem: Problem) -> float:
    asked = problem.splitter.share_beside_cut * known_rows / len(problem.class_weight)
    return min(asked, MOST_ROWS_BESIDE_CUT) if asked > problem.min_leaf + EPSILON else problem.min_leaf


@kernel
def gain_by_luck(statistics: Array, weights: Array, rows: float, problem: Problem) -> float:
    """What one split, fixed beforehand, is expected to gain on noise; 0 unless that is allowed for."""
    if not problem.splitter.allows_for_chance:
        return 0.0
    if problem.regression:
        return statistics[SQUARED_ERROR] / statistics[WEIGHT] / rows
    if problem.splitter.measure == FALL:
        return gini(weights) / rows
    classes = 0
    for weight in weights:
        classes += weight > 0.0
    return (classes - 1) / (2 * np.log(2.0) * rows)


@inner_kernel
def _have_one_target(entries: Array, target: Array) -> bool:
    same = 1
    while same < len(entries) and target[row_of(entries[same])] == target[row_of(entries[0])]:
        same += 1
    return same == len(entries)


@kernel
def search_node(
    order: Array,
    start: int,
    end: int,
    statistics: Array,
    size: tuple[float, float],
    problem: Problem,
    scratch: Scratch,
    every: bool,
) -> None:
    """Fill `scratch.found` for the node that was entered, which gave its `size`.

    Unless `every` column's best is wanted, a search by fall skips cuts that an earlier column beats.
    """
    vectors, class_weight = scratch.vectors, problem.class_weight
    known = vectors[KNOWN]
    rows, effective_rows = size
    weight = statistics[WEIGHT] if problem.regression else total(vectors[TOTAL])
    noise = NOISE * (statistics[SQUARED_ERROR] if problem.regression else weight)
    least, bar = int(problem.min_leaf), -1.0
    luck = gain_by_luck(statistics, vectors[TOTAL], effective_rows, problem)
    perfect = (statistics[SQUARED_ERROR] if problem.regression else weight * gini(vectors[TOTAL])) * (
        1 - TIE / 2
    )
    blank_rows, blank_weight = -1.0, 0.0
    for column in range(len(scratch.found)):
        found = scratch.found[column]
        found.score = found.gain = found.penalty = 0.0
        found.choice, found.cuts, found.reason = -1, 0, Reason.ONE_VALUE
        if bar >= perfect:  # as in most small nodes, where searching costs more than their rows do
            continue
        count = count_known(order[column, start:end])
        entries = order[column, start : start + count]
        if count < 2 or rank_of(entries[0]) == rank_of(entries[count - 1]):
            continue
        if (
            problem.splitter.needs_mixed_rows
            and count < end - start
            and _have_one_target(entries, problem.target)
        ):
            found.reason = Reason.ONE_TARGET
            continue
        if blank_rows or count < end - start:  # or else the KNOWN totals are the node's already
            blanks = order[column, start + count : end]
            blank_rows, blank_weight = leave_out_blanks(blanks, problem, scratch.amount, vectors)
        found.reason = Reason.BRANCH_TOO_SMALL
        if luck:
            ordered = problem.n_codes[column] < 0
            found.cuts = count_values(entries) - ordered
            found.penalty = extra_tries(found.cuts, ordered) * luck
        if problem.splitter.measure != FALL:
            _search_by_entropy(entries, column, rows, rows - blank_rows, weight, problem, scratch)
            continue
        if problem.n_codes[column] >= 0:
            present = tally_categories(entries, problem, scratch)
            choice, score = scan_groups(present, scratch, problem.min_leaf, bar, noise)
        elif len(problem.weight) and len(known) <= 2:
            choice, score = scan_weighted_sums(
                entries, problem, scratch.amount, known, weight - blank_weight, least, bar, noise
            )
        elif problem.regression:
            choice, score = scan_means(entries, scratch.amount, known[0], least, bar, noise)
        elif len(known) == 2:
            choice, score = scan_two_classes(entries, class_weight, known, least, bar, noise)
        elif problem.weighted:
            choice, score = scan_weighted_classes(entries, problem, vectors, least, bar, noise)
        else:
            choice, score = scan_classes(entries, known, vectors[LEFT], least, bar, noise)
        if choice >= 0:
            found.choice, found.reason = choice, Reason.LOWER_SCORE
            found.score = found.gain = score / weight - found.penalty
            if not every and not luck:
                bar = score


@inner_kernel
def _search_by_entropy(
    entries: Array,
    column: int,
    rows: float,
    known_rows: float,
    weight: float,
    problem: Problem,
    scratch: Scratch,
) -> None:
    found, table, known = scratch.found[column], scratch.table, scratch.vectors[KNOWN]
    splitter, branches = problem.splitter, 2
    if problem.n_codes[column] >= 0:
        branches = tally_categories(entries, problem, scratch)
        large = 0
        for branch in range(branches):
            large += scratch.table_rows[branch] > problem.min_leaf - EPSILON
        if large < (2 if splitter.two_large_branches or problem.min_leaf <= 1 else branches):
            return
        found.choice = 0
    else:
        least = least_rows_beside_cut(known_rows, problem) - EPSILON
        found.choice, cuts = scan_entropy(
            entries,
            problem.values[column],
            scratch.amount,
            problem,
            scratch.vectors,
            known_rows,
            least,
            weight,
            table[0],
        )
        if found.choice < 0:
            return
        for label in range(len(known)):
            table[1, label] = max(known[label] - table[0, label], 0.0)
        if splitter.penalises_cuts:
            found.cuts, found.penalty = cuts, np.log2(cuts) / rows
    gain, split_info = gain_and_split_info(table, branches, known, weight)
    found.gain = net_gain(gain, found.penalty, known_rows, splitter)
    found.score = gain_ratio(found.gain, split_info, rows) if splitter.measure == GAIN_RATIO else found.gain
    found.reason = Reason.LOWER_SCORE
    if splitter.penalises_cuts and problem.n_codes[column] < 0 and found.gain < splitter.margin:
        found.reason = Reason.PENALTY if found.gain > -found.penalty else Reason.NO_GAIN


@kernel
def average_gain(found: Array, many_valued: Array) -> float:
    """The mean gain of the candidates, many-valued ones aside. NaN if there are none."""
    gains, count = 0.0, 0
    for column in range(len(found)):
        if found[column].reason <= Reason.BELOW_AVERAGE_GAIN and not many_valued[column]:
            gains += found[column].gain
            count += 1
    return gains / count if count else np.nan


@kernel
def choose(found: Array, problem: Problem, impurity: float) -> int:
    """Return the winning column, or -1, and give every candidate its reason. The earliest wins a tie."""
    splitter = problem.splitter
    least_gain = splitter.least_gain + splitter.least_gain_share * impurity
    average = average_gain(found, problem.many_valued) if splitter.needs_average_gain else -np.inf
    least_score, tie = splitter.margin or -np.inf, 0.0 if splitter.margin else TIE
    noise = splitter.margin or NOISE * (impurity if problem.regression else 1.0)
    winner, bar = -1, least_score
    for column in range(len(found)):
        candidate = found[column]
        if candidate.reason != Reason.LOWER_SCORE:
            continue
        if np.isnan(average):
            candidate.reason = Reason.MANY_VALUES
        elif candidate.gain < average - AVERAGE_GAIN_SLACK:
            candidate.reason = Reason.BELOW_AVERAGE_GAIN
        elif candidate.gain < least_gain or candidate.score <= least_score:
            lucky = splitter.allows_for_chance and candidate.gain + candidate.penalty >= least_gain
            candidate.reason = Reason.BY_CHANCE if lucky else Reason.NO_GAIN
        elif candidate.score > bar:
            winner, bar = column, candidate.score * (1.0 + tie) + noise
    if winner >= 0:
        tied = 2 * found[winner].score - bar
        for column in range(winner + 1, len(found)):
            if found[column].reason == Reason.LOWER_SCORE and found[column].score >= tied:
                found[column].reason = Reason.TIE
        found[winner].reason = Reason.CHOSEN
        for column in range(len(found) if splitter.allows_for_chance else 0):
            if found[column].reason == Reason.LOWER_SCORE and _gross(found, column) > _gross(found, winner):
                found[column].reason = Reason.BY_CHANCE
    return winner


@inner_kernel
def _gross(found: Array, column: int) -> float:
    """A column's score before its penalty."""
    return found[column].score * (found[column].gain + found[column].penalty) / found[column].gain


@inner_kernel
def held_back(found: Array, n_codes: Array) -> int:
    """Return the column of categories that would have gained most but for chance, or -1."""
    best, most = -1, 0.0
    for column in range(len(found)):
        candidate = found[column]
        if (
            candidate.reason in (Reason.CHOSEN.value, Reason.BY_CHANCE.value)
            and candidate.gain + candidate.penalty > most
        ):
            best, most = column, candidate.gain + candidate.penalty
    return best if best >= 0 and found[best].reason == Reason.BY_CHANCE and n_codes[best] >= 0 else -1
