"""The best cut of one ordered column. `entries` are the node's rows with a value, sorted.

A cut is named by the position of the last entry before it. Each scan returns -1 unless some cut
scores more than `bar`; the lowest cut wins a tie. Rows of no weight make no cut, and fill no branch.
"""

import numpy as np

from dtviz.compiled import inner_kernel
from dtviz.grow.kernels.entries import class_of, next_live, rank_of, row_of, weight_of
from dtviz.grow.kernels.formulas import improvement
from dtviz.grow.kernels.records import KNOWN, LEFT, MORE_WORK, NOISE, TIE, WORK, Array, Problem
from dtviz.tree.kernels.measures import total, xlogx

DRIFT = 1e-11  # more than a running sum of squares can be out by, relative to its largest value
BITS_IN_NAT = 1 / np.log(2.0)
BLOCK = 32  # entries, whose cuts are ruled out together


@inner_kernel
def scan_means(
    entries: Array, centred: Array, known_sum: float, least: int, bar: float, noise: float
) -> tuple[int, float]:
    """Regression. Scores are compared as fractions, so the loop has no division."""
    rows = float(len(entries))
    best, best_score, left_sum, left_rows = -1, 0.0, 0.0, 0.0
    bar *= rows
    for index in range(len(entries) - least):
        left_sum += centred[row_of(entries[index])]
        left_rows += 1.0
        above = (left_sum * rows - known_sum * left_rows) ** 2
        below = left_rows * (rows - left_rows)
        if (
            above > bar * below
            and index + 1 >= least
            and rank_of(entries[index]) != rank_of(entries[index + 1])
        ):
            best, best_score = index, above / (below * rows)
            bar = (best_score * (1.0 + TIE) + noise) * rows
    return best, best_score


@inner_kernel
def scan_two_classes(
    entries: Array, class_weight: Array, known: Array, least: int, bar: float, noise: float
) -> tuple[int, float]:
    """Gini with two classes, where counting one of them is enough.

    No cut in a block does better than if one class came first in it, which rules most blocks out.
    """
    weight = known[0] + known[1]
    first_weight, extra = class_weight[0], class_weight[1] - class_weight[0]
    # The numerator of `improvement` is (first_pull × rows - pull × seconds)², twice.
    first_pull = first_weight * known[1]
    pull = class_weight[1] * known[0] + first_pull
    best, best_score, seconds, left_weight = -1, 0.0, 0, 0.0
    bar *= weight / 2
    for start in range(0, len(entries) - least, BLOCK):
        end, before, least_below = min(start + BLOCK, len(entries) - least), seconds, left_weight
        for entry in entries[start:end]:
            seconds += int(class_of(entry))
        left_weight = first_weight * end + extra * seconds
        least_below = min(least_below * (weight - least_below), left_weight * (weight - left_weight))
        highest = first_pull * (end - (seconds - before)) - pull * before
        lowest = first_pull * (start + (seconds - before)) - pull * seconds
        if max(highest**2, lowest**2) < bar * least_below:
            continue
        left_rows, left_seconds = float(start), float(before)
        for index in range(np.uint64(start), np.uint64(end)):
            left_seconds += class_of(entries[index])
            left_rows += 1.0
            left_weight = first_weight * left_rows + extra * left_seconds
            above = (first_pull * left_rows - pull * left_seconds) ** 2
            below = left_weight * (weight - left_weight)
            if (
                above > bar * below
                and left_rows >= least
                and rank_of(entries[index]) != rank_of(entries[int(left_rows)])
            ):
                best, best_score = int(left_rows) - 1, 2 * above / (below * weight)
                bar = (best_score * (1.0 + TIE) + noise) * weight / 2
    return best, best_score


@inner_kernel
def scan_classes(
    entries: Array, known: Array, left: Array, least: int, bar: float, noise: float
) -> tuple[int, float]:
    """Gini with any number of unweighted classes, in constant time for each row."""
    weight, known_squares = 0.0, 0.0
    for label in range(len(known)):
        left[label] = 0.0
        weight += known[label]
        known_squares += known[label] ** 2
    base = known_squares / weight
    best, best_score, left_weight, left_squares, products = -1, 0.0, 0.0, 0.0, 0.0
    bar += base
    for index in range(len(entries) - least):
        code = class_of(entries[index])
        left_squares += 2 * left[code] + 1.0
        left[code] += 1.0
        products += known[code]
        left_weight += 1.0
        right_weight = weight - left_weight
        above = left_squares * right_weight + (known_squares - 2 * products + left_squares) * left_weight
        below = left_weight * right_weight
        if (
            above > bar * below
            and index + 1 >= least
            and rank_of(entries[index]) != rank_of(entries[index + 1])
        ):
            best, best_score = index, max(above / below - base, 0.0)
            bar = best_score * (1.0 + TIE) + noise + base
    return best, best_score


@inner_kernel
def _end_of_cuts(entries: Array, weights: Array, least: int) -> int:
    """The cuts before this entry leave `least` rows of some weight above them."""
    end = len(entries)
    while least and end:
        end -= 1
        least -= weight_of(entries[end], weights) > 0.0
    return end


@inner_kernel
def scan_weighted_sums(
    entries: Array,
    problem: Problem,
    centred: Array,
    known: Array,
    weight: float,
    least: int,
    bar: float,
    noise: float,
) -> tuple[int, float]:
    """Row weights, for regression or two classes: Gini is then twice the variance of being the second."""
    weights, class_weight, regression = problem.weight, problem.class_weight, len(known) == 1
    known_sum, unit = known[len(known) - 1], weight / len(known)
    best, best_score, left_sum, left_weight, left_rows = -1, 0.0, 0.0, 0.0, 0
    bar *= unit
    for index in range(_end_of_cuts(entries, weights, least)):
        entry = entries[index]
        own = weights[row_of(entry)] * class_weight[class_of(entry)]
        left_sum += centred[row_of(entry)] if regression else own * class_of(entry)
        left_weight += own
        left_rows += own > 0.0
        above = (left_sum * weight - known_sum * left_weight) ** 2
        below = left_weight * (weight - left_weight)
        if (
            above > bar * below
            and left_rows >= least
            and min(own, below) > 0.0
            and rank_of(entry) != rank_of(entries[next_live(entries, weights, index)])
        ):
            best, best_score = index, above / (below * unit)
            bar = (best_score * (1.0 + TIE) + noise) * unit
    return best, best_score


@inner_kernel
def scan_weighted_classes(
    entries: Array, problem: Problem, vectors: Array, least: int, bar: float, noise: float
) -> tuple[int, float]:
    """Gini with weights. Running sums of squares are inexact here, so they only pick the cuts to score."""
    weights, class_weight = problem.weight, problem.class_weight
    known, left, left_amounts = vectors[KNOWN], vectors[LEFT], vectors[WORK]
    weight, known_squares = total(known), 0.0
    for label in range(len(known)):
        left[label] = left_amounts[label] = 0.0
        known_squares += known[label] ** 2
    base, drift = known_squares / weight, DRIFT * weight**3
    best, best_score, left_rows, left_weight, left_squares, products = -1, 0.0, 0, 0.0, 0.0, 0.0
    for index in range(_end_of_cuts(entries, weights, least)):
        code, amount = class_of(entries[index]), weight_of(entries[index], weights)
        own = amount * class_weight[code]
        left_squares += own * (2 * left[code] + own)
        left_amounts[code] += amount
        left[code] = left_amounts[code] * class_weight[code]
        products += own * known[code]
        left_weight += own
        left_rows += own > 0.0
        above = left_squares * weight + (known_squares - 2 * products) * left_weight
        if (
            above + drift > (bar + base) * left_weight * (weight - left_weight)
            and left_rows >= least
            and own > 0.0
            and rank_of(entries[index]) != rank_of(entries[next_live(entries, weights, index)])
        ):
            score = improvement(left, total(left), known, weight)
            if score > bar:
                best, best_score, bar = index, score, score * (1.0 + TIE) + noise
    return best, best_score


@inner_kernel
def _xlogx(x: float, whole: Array) -> float:
    return whole[np.uint32(x)] if len(whole) else xlogx(x)


@inner_kernel
def _renew_term(terms: Array, label: int | np.uint32, left: float, right: float, whole: Array) -> float:
    """Return how much one class's part of the score changed."""
    old, terms[label] = terms[label], _xlogx(left, whole) + _xlogx(right, whole)
    return terms[label] - old


@inner_kernel
def scan_entropy(
    entries: Array,
    values: Array,
    shares: Array,
    problem: Problem,
    vectors: Array,
    known_rows: float,
    least: float,
    weight: float,
    best_left: Array,
) -> tuple[int, int]:
    """Return the cut of largest gain, and how many were admissible. Fill in its class weights.

    Without the table of logarithms, a cut is scored only if it might win. The score is convex in the left
    side's weights: a row adds at most its weight times the slope after it, log2(odds), and ln(x) ≤ x - 1.
    """
    known, left, scored, terms = vectors[KNOWN], vectors[LEFT], vectors[WORK], vectors[MORE_WORK]
    weights, class_weight, whole = problem.weight, problem.class_weight, problem.xlogx
    known_weight = total(known)
    for label in range(len(known)):
        left[label] = scored[label] = 0.0
        terms[label] = _xlogx(known[label], whole)
    by_classes = _xlogx(known_weight, whole)
    # Scores here are gain × the node's weight.
    splitter, drift = problem.splitter, TIE * weight
    margin, tie = (splitter.margin or 100 * NOISE) * weight, 0.0 if splitter.margin else TIE
    best, cuts, bar, ceiling, left_rows, left_weight = -1, 0, -np.inf, np.inf, 0.0, 0.0
    for index in range(len(entries) - 1):
        entry, following = entries[index], entries[index + 1]
        code = class_of(entry)
        share = shares[row_of(entry)] if problem.fractional else 1.0
        left_rows += share
        own = share * weight_of(entry, weights) * class_weight[code]
        left_weight += own
        amount = left[code] = left[code] + own
        rest = known[code] - amount
        if len(whole):
            by_classes += _renew_term(terms, code, amount, rest, whole)
        else:
            odds = amount * (known_weight - left_weight) / (rest * left_weight)
            ceiling += own * (odds - 1.0) * BITS_IN_NAT if rest > drift else np.inf
        if left_rows < least or known_rows - left_rows < least or rank_of(entry) == rank_of(following):
            continue
        if splitter.least_gap and values[row_of(entry)] + splitter.least_gap >= values[row_of(following)]:
            continue
        cuts += 1
        if not len(whole):
            if ceiling + drift < bar:
                continue
            for label in range(len(known)):
                if scored[label] != left[label]:
                    scored[label] = left[label]
                    by_classes += _renew_term(terms, label, left[label], known[label] - left[label], whole)
        score = ceiling = by_classes - _xlogx(left_weight, whole) - _xlogx(known_weight - left_weight, whole)
        if score > bar:
            best, bar = index, score + margin + tie * abs(score)
            for label in range(len(known)):
                best_left[label] = left[label]
    return best, cuts
