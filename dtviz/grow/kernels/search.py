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
)
from dtviz.grow.kernels.entries import class_of, count_known, rank_of, row_of
from dtviz.grow.kernels.formulas import gain_and_split_info, total
from dtviz.grow.kernels.records import (
    C45,
    CART,
    ID3,
    KNOWN,
    LEFT,
    NOISE,
    TIE,
    TOTAL,
    Reason,
    Rules,
    Sample,
    Scratch,
)
from dtviz.tree.layout import MEAN, SQUARED_ERROR
from dtviz.tree.style import J48_EPSILON

Array = np.ndarray

ID3_LEAST_GAIN = 1e-6
TEXTBOOK_LEAST_GAIN = 1e-12
J48_AVERAGE_SLACK = 1e-3
J48_LARGEST_LEAST_ROWS = 25.0


@kernel
def enter_node(
    entries: Array, shares: Array, statistics: Array, sample: Sample, rules: Rules, scratch: Scratch
) -> None:
    """Load a node's totals, and the amounts of its rows, into the scratch space."""
    totals = scratch.vectors[TOTAL]
    if rules.regression:
        centred_sum = 0.0
        for entry in entries:
            centred = sample.target[row_of(entry)] - statistics[MEAN]
            scratch.amount[row_of(entry)] = centred
            centred_sum += centred
        totals[0] = centred_sum
        return
    for label in range(len(totals)):
        totals[label] = statistics[label] * sample.class_weight[label]
    if rules.fractional:
        for index in range(len(entries)):
            scratch.amount[row_of(entries[index])] = shares[index]


@inner_kernel
def leave_out_blanks(
    blanks: Array, class_weight: Array, rules: Rules, amount: Array, vectors: Array
) -> float:
    """Set the KNOWN totals to the node's less those of the blanks. Return how many rows the blanks are."""
    for label in range(vectors.shape[1]):
        vectors[KNOWN, label] = vectors[TOTAL, label]
    rows = 0.0
    for entry in blanks:
        share = amount[row_of(entry)] if rules.fractional else 1.0
        rows += share
        code = class_of(entry)
        vectors[KNOWN, code] -= amount[row_of(entry)] if rules.regression else share * class_weight[code]
    return rows


@kernel
def least_rows_beside_cut(known_rows: float, classes: int, rules: Rules) -> float:
    if rules.algorithm == C45 and rules.peer and 0.1 * known_rows / classes > rules.min_leaf + J48_EPSILON:
        return min(0.1 * known_rows / classes, J48_LARGEST_LEAST_ROWS)
    return rules.min_leaf


@kernel
def search_node(
    order: Array,
    start: int,
    end: int,
    statistics: Array,
    sample: Sample,
    rules: Rules,
    scratch: Scratch,
    every: bool,
) -> None:
    """Fill `scratch.found` for the node that was entered.

    Unless `every` column's best is wanted, CART skips the cuts that an earlier column already beats.
    """
    vectors, class_weight = scratch.vectors, sample.class_weight
    known = vectors[KNOWN]
    rows = float(end - start) if rules.regression else total(statistics)
    weight = rows if rules.regression else total(vectors[TOTAL])
    noise = NOISE * (statistics[SQUARED_ERROR] if rules.regression else weight)
    least, bar = int(rules.min_leaf), -1.0
    for column in range(len(scratch.found)):
        found = scratch.found[column]
        found.score = found.gain = found.penalty = 0.0
        found.choice, found.cuts, found.reason = -1, 0, Reason.ONE_VALUE
        count = count_known(order[column, start:end])
        entries = order[column, start : start + count]
        if count < 2 or rank_of(entries[0]) == rank_of(entries[count - 1]):
            continue
        blank_rows = leave_out_blanks(
            order[column, start + count : end], class_weight, rules, scratch.amount, vectors
        )
        found.reason = Reason.BRANCH_TOO_SMALL
        if rules.algorithm != CART:
            _search_by_entropy(entries, column, rows, rows - blank_rows, weight, sample, rules, scratch)
            continue
        if sample.n_codes[column] >= 0:
            present = tally_categories(entries, class_weight, rules, scratch)
            choice, score = scan_groups(present, scratch, rules.min_leaf, bar, noise)
        elif rules.regression:
            choice, score = scan_means(entries, scratch.amount, known[0], least, bar, noise)
        elif len(known) == 2:
            choice, score = scan_two_classes(entries, class_weight, known, least, bar, noise)
        elif rules.weighted:
            choice, score = scan_weighted_classes(entries, class_weight, vectors, least, bar, noise)
        else:
            choice, score = scan_classes(entries, known, vectors[LEFT], least, bar, noise)
        if choice >= 0:
            found.choice, found.reason = choice, Reason.LOWER_SCORE
            found.score = found.gain = score / weight
            if not every:
                bar = score


@inner_kernel
def _search_by_entropy(
    entries: Array,
    column: int,
    rows: float,
    known_rows: float,
    weight: float,
    sample: Sample,
    rules: Rules,
    scratch: Scratch,
) -> None:
    found, table, known = scratch.found[column], scratch.table, scratch.vectors[KNOWN]
    branches = 2
    if sample.n_codes[column] >= 0:
        branches = tally_categories(entries, sample.class_weight, rules, scratch)
        large = 0
        for branch in range(branches):
            large += scratch.table_rows[branch] > rules.min_leaf - J48_EPSILON
        if large < (2 if rules.peer or rules.min_leaf <= 1 else branches):
            return
        found.choice = 0
    else:
        least = least_rows_beside_cut(known_rows, len(known), rules) - J48_EPSILON
        found.choice, found.cuts = scan_entropy(
            entries,
            sample.values[column],
            scratch.amount,
            sample.class_weight,
            sample.xlogx,
            scratch.vectors,
            rules,
            known_rows,
            least,
            weight,
            table[0],
        )
        if found.choice < 0:
            return
        for label in range(len(known)):
            table[1, label] = max(known[label] - table[0, label], 0.0)
        if rules.peer:
            found.penalty = np.log2(found.cuts) / rows
    gain, split_info = gain_and_split_info(table, branches, known, weight)
    if gain < (J48_EPSILON / known_rows if rules.peer else TEXTBOOK_LEAST_GAIN):
        gain = 0.0
    found.gain = found.score = gain - found.penalty
    if rules.algorithm == C45:
        found.score = found.gain / split_info if split_info * rows >= J48_EPSILON else 0.0
    found.reason = Reason.LOWER_SCORE
    if rules.peer and sample.n_codes[column] < 0 and found.gain < J48_EPSILON:
        found.reason = Reason.PENALTY if gain > 0.0 else Reason.NO_GAIN


@kernel
def average_gain(found: Array, many_valued: Array) -> float:
    """J48's bar: the mean gain of its candidates, many-valued ones aside. NaN if there are none."""
    gains, count = 0.0, 0
    for column in range(len(found)):
        if found[column].reason <= Reason.BELOW_AVERAGE_GAIN and not many_valued[column]:
            gains += found[column].gain
            count += 1
    return gains / count if count else np.nan


@kernel
def choose(found: Array, many_valued: Array, rules: Rules, impurity: float) -> int:
    """Return the winning column, or -1, and give every candidate its reason. The earliest wins a tie."""
    j48 = rules.algorithm == C45 and rules.peer
    least_gain = -np.inf  # textbook CART splits even for nothing, as scikit-learn does
    if rules.algorithm == ID3:
        least_gain = ID3_LEAST_GAIN
    elif rules.algorithm == C45 and not j48:
        least_gain = TEXTBOOK_LEAST_GAIN
    elif rules.algorithm == CART and rules.peer:
        least_gain = 1e-10 * impurity
    average = average_gain(found, many_valued) if j48 else 0.0
    winner, bar = -1, J48_EPSILON if j48 else -np.inf
    noise = J48_EPSILON if j48 else NOISE * (impurity if rules.regression else 1.0)
    for column in range(len(found)):
        candidate = found[column]
        if candidate.reason != Reason.LOWER_SCORE:
            continue
        if np.isnan(average):
            candidate.reason = Reason.MANY_VALUES
        elif j48 and candidate.gain < average - J48_AVERAGE_SLACK:
            candidate.reason = Reason.BELOW_AVERAGE_GAIN
        elif candidate.gain < least_gain or (j48 and candidate.score <= J48_EPSILON):
            candidate.reason = Reason.NO_GAIN
        elif candidate.score > bar:
            winner, bar = column, candidate.score * (1.0 if j48 else 1.0 + TIE) + noise
    if winner >= 0:
        tied = 2 * found[winner].score - bar
        for column in range(winner + 1, len(found)):
            if found[column].reason == Reason.LOWER_SCORE and found[column].score >= tied:
                found[column].reason = Reason.TIE
        found[winner].reason = Reason.CHOSEN
    return winner
