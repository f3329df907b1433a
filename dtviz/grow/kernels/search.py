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
from dtviz.grow.kernels.entries import (
    blanks_first,
    class_of,
    count_known,
    count_values,
    rank_of,
    row_of,
    weight_of,
)
from dtviz.grow.kernels.formulas import extra_tries, gain_and_split_info, gain_ratio, net_gain
from dtviz.grow.kernels.records import (
    BLANK_OR_NOT,
    BLANK_RANK,
    FALL,
    GAIN_RATIO,
    IMPURITY,
    KNOWN,
    LEFT,
    LUCK,
    NODE_WEIGHT,
    NOISE,
    TIE,
    TOTAL,
    WORK,
    Array,
    Problem,
    Reason,
    Scratch,
)
from dtviz.grow.kernels.rounding import round_cut
from dtviz.tree.kernels.measures import entropy, gini, total
from dtviz.tree.layout import EPSILON, MEAN, SQUARED_ERROR, WEIGHT

AVERAGE_GAIN_SLACK = 1e-3
MOST_ROWS_BESIDE_CUT = 25.0  # that `share_beside_cut` can ask for


@inner_kernel
def node_impurity(statistics: Array, problem: Problem, work: Array) -> float:
    if problem.regression:
        return statistics[SQUARED_ERROR] / statistics[WEIGHT]
    for label in range(len(work)):
        work[label] = statistics[label] * problem.class_weight[label]
    return gini(work) if problem.splitter.measure == FALL else entropy(work)


@inner_kernel
def _gain_by_luck(impurity: float, weights: Array, rows: float, problem: Problem) -> float:
    """What one split, fixed beforehand, is expected to gain on noise; 0 unless that is allowed for."""
    if not problem.splitter.allows_for_chance:
        return 0.0
    if problem.splitter.measure == FALL:
        return impurity / rows
    classes = 0
    for weight in weights:
        classes += weight > 0.0
    return (classes - 1) / (2 * np.log(2.0) * rows)


@kernel
def enter_node(
    entries: Array, shares: Array, statistics: Array, problem: Problem, scratch: Scratch
) -> tuple[float, float]:
    """Load a node's totals and impurity, and the amounts of its rows, into the scratch space.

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
    rows = squares = 0.0 if len(problem.weight) else amount
    for index in range(len(entries) if len(problem.weight) else 0):
        share = shares[index] if problem.fractional else 1.0
        rows += share
        squares += share * problem.weight[row_of(entries[index])] ** 2
    effective_rows = (amount**2 / squares if len(problem.weight) else amount) / problem.design_effect
    node = scratch.node
    node[NODE_WEIGHT] = amount if problem.regression else total(totals)
    node[IMPURITY] = node_impurity(statistics, problem, scratch.vectors[WORK])
    node[LUCK] = _gain_by_luck(node[IMPURITY], totals, effective_rows, problem)
    return rows, effective_rows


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


@inner_kernel
def _have_one_target(entries: Array, target: Array) -> bool:
    same = 1
    while same < len(entries) and target[row_of(entries[same])] == target[row_of(entries[0])]:
        same += 1
    return same == len(entries)


@kernel
def search_node(
    order: Array, start: int, end: int, rows: float, problem: Problem, scratch: Scratch, every: bool
) -> None:
    """Fill `scratch.found` for the node that was entered, which gave its `rows`.

    Unless `every` column's best is wanted, a search by fall skips cuts that an earlier column beats.
    """
    splitter, vectors = problem.splitter, scratch.vectors
    weight, luck = scratch.node[NODE_WEIGHT], scratch.node[LUCK]
    mass = weight * scratch.node[IMPURITY]
    noise, perfect = NOISE * (mass if problem.regression else weight), mass * (1 - TIE / 2)
    bar, leader, blank_rows, blank_weight = -1.0, -np.inf, -1.0, 0.0
    for column in range(len(scratch.found)):
        found = scratch.found[column]
        found.score = found.gain = found.penalty = 0.0
        found.choice, found.blanks, found.cuts, found.reason = -1, 0, 0, Reason.ONE_VALUE
        if bar >= perfect:  # as in most small nodes, where searching costs more than their rows do
            continue
        known = count_known(order[column, start:end])
        count = end - start if splitter.blank_is_answer else known
        entries, ordered = order[column, start : start + count], problem.n_codes[column] < 0
        if count < 2 or rank_of(entries[0]) == rank_of(entries[count - 1]):
            continue
        if splitter.needs_mixed_rows and count < end - start and _have_one_target(entries, problem.target):
            found.reason = Reason.ONE_TARGET
            continue
        if blank_rows or count < end - start:  # or else the KNOWN totals are the node's already
            blanks = order[column, start + count : end]
            blank_rows, blank_weight = leave_out_blanks(blanks, problem, scratch.amount, vectors)
        found.reason = Reason.BRANCH_TOO_SMALL
        if luck:
            found.cuts = count_values(entries) - ordered
            if ordered and known < count:  # blanks go to either side of each cut, or stand alone
                found.cuts = 2 * found.cuts - 1
            found.penalty = extra_tries(found.cuts, ordered) * luck * (1.0 + problem.drift[column] * rows)
        branches, score = 2, 0.0
        if ordered:
            size = rows, rows - blank_rows, weight - blank_weight
            score = _search_cuts(entries, known, column, size, bar, noise, leader, problem, scratch)
        elif splitter.measure == FALL:
            present = tally_categories(entries, problem, scratch)
            found.choice, score = scan_groups(present, scratch, problem.min_leaf, bar, noise)
        else:
            branches = _search_branches(entries, column, problem, scratch)
        if found.choice < 0:
            continue
        found.reason = Reason.LOWER_SCORE
        if splitter.measure != FALL:
            _score_by_entropy(column, branches, rows, rows - blank_rows, problem, scratch)
            continue
        found.score = found.gain = score / weight - found.penalty
        if not every:
            bar, leader = -1.0 if luck else score, max(leader, found.score)


@inner_kernel
def _scan_by_fall(
    entries: Array, known_weight: float, bar: float, noise: float, problem: Problem, scratch: Scratch
) -> tuple[int, float]:
    vectors, least = scratch.vectors, int(problem.min_leaf)
    known = vectors[KNOWN]
    if len(problem.weight) and len(known) <= 2:
        return scan_weighted_sums(entries, problem, scratch.amount, known, known_weight, least, bar, noise)
    if problem.regression:
        return scan_means(entries, scratch.amount, known[0], least, bar, noise)
    if len(known) == 2:
        return scan_two_classes(entries, problem.class_weight, known, least, bar, noise)
    if problem.weighted:
        return scan_weighted_classes(entries, problem, vectors, least, bar, noise)
    return scan_classes(entries, known, vectors[LEFT], least, bar, noise)


@inner_kernel
def _search_cuts(
    entries: Array,
    known: int,
    column: int,
    size: tuple[float, float, float],
    bar: float,
    noise: float,
    leader: float,
    problem: Problem,
    scratch: Scratch,
) -> float:
    """Note the best cut, and return its gain times the node's weight. Entropy leaves its sides in the table.

    `size` is the node's rows, and the rows and weight that are searched. A cut that cannot beat the `leader`
    is not worth rounding.
    """
    found, table, totals = scratch.found[column], scratch.table, scratch.vectors[KNOWN]
    (rows, known_rows, known_weight), weight = size, scratch.node[NODE_WEIGHT]
    least = least_rows_beside_cut(known_rows, problem) - EPSILON
    line, best_line, blanks, first, best = entries, entries, len(entries) - known, 0, -1.0
    for before in range(0, blanks + 1, max(blanks, 1)):  # how many blanks stand before the values
        if before:
            line = scratch.spare[: len(entries)]
            blanks_first(entries, known, line)
        if problem.splitter.measure == FALL:
            choice, score = _scan_by_fall(line, known_weight, bar, noise, problem, scratch)
        else:
            values, vectors = problem.values[column], scratch.vectors
            choice, cuts = scan_entropy(
                line, values, scratch.amount, problem, vectors, known_rows, least, weight, table[0]
            )
            for label in range(len(totals)):
                table[1, label] = max(totals[label] - table[0, label], 0.0)
            score = weight * gain_and_split_info(table, 2, totals, weight)[0]
            if problem.splitter.penalises_cuts and cuts:
                found.cuts, found.penalty = cuts, np.log2(cuts) / rows
        if choice >= before and score > best * (1.0 + TIE) + noise * (before > 0):
            found.choice, best, best_line, first = choice, score, line, before
    if problem.splitter.blank_is_answer and found.choice >= 0:
        if best / weight - found.penalty > leader:
            choice, gain = round_cut(
                best_line, first, first + known, found.choice, column, least, problem, scratch
            )
            found.choice, best = choice, gain * weight
        found.choice, found.blanks = found.choice - first, 1 if first else 2 if blanks else 0
    return best


@inner_kernel
def _search_branches(entries: Array, column: int, problem: Problem, scratch: Scratch) -> int:
    """Leave a branch for each category in the table, blanks included, and return their number."""
    found, table, rows = scratch.found[column], scratch.table, scratch.table_rows
    branches, least = tally_categories(entries, problem, scratch), problem.min_leaf - EPSILON
    last = branches - 1
    found.blanks = branches if branches and scratch.table_code[last] == BLANK_RANK else 0
    if found.blanks and rows[last] <= least and last > 1:  # too few for a branch of their own
        branches, found.blanks = last, 1 + _best_host(last, scratch)
        rows[found.blanks - 1] += rows[last]
        for label in range(table.shape[1]):
            table[found.blanks - 1, label] += table[last, label]
    large = 0
    for branch in range(branches):
        large += rows[branch] > least
    if large >= (2 if problem.splitter.two_large_branches or problem.min_leaf <= 1 else branches):
        found.choice = 0
    elif found.blanks == last + 1 > 0 and min(rows[last], len(entries) - rows[last]) > least:
        for label in range(table.shape[1]):
            table[1, label] = table[last, label]
            table[0, label] = max(scratch.vectors[KNOWN, label] - table[last, label], 0.0)
        found.choice, found.blanks, branches = BLANK_OR_NOT, 2, 2
    if found.blanks:
        found.penalty *= extra_tries(branches, False) / max(extra_tries(found.cuts, False), 1.0)
        found.cuts = branches
    return branches


@inner_kernel
def _best_host(last: int, scratch: Scratch) -> int:
    """The earlier line of the table whose entropy rises least when the last is added to it."""
    table, both, host, least = scratch.table, scratch.vectors[WORK], 0, np.inf
    for line in range(last):
        for label in range(len(both)):
            both[label] = table[line, label] + table[last, label]
        rise = total(both) * entropy(both) - total(table[line]) * entropy(table[line])
        if rise < least * (1.0 - TIE):
            host, least = line, rise
    return host


@inner_kernel
def _score_by_entropy(
    column: int, branches: int, rows: float, known_rows: float, problem: Problem, scratch: Scratch
) -> None:
    """Of the split in the table."""
    found, splitter = scratch.found[column], problem.splitter
    gain, split_info = gain_and_split_info(
        scratch.table, branches, scratch.vectors[KNOWN], scratch.node[NODE_WEIGHT]
    )
    found.gain = net_gain(gain, found.penalty, known_rows, splitter)
    found.score = gain_ratio(found.gain, split_info, rows) if splitter.measure == GAIN_RATIO else found.gain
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
