"""Moving a cut to the roundest number that scores within noise of the best."""

import numpy as np

from dtviz.compiled import inner_kernel
from dtviz.grow.kernels.entries import class_of, row_of, weight_of
from dtviz.grow.kernels.formulas import gain_and_split_info, improvement
from dtviz.grow.kernels.records import FALL, IMPURITY, LEFT, LUCK, NODE_WEIGHT, TOTAL, Array, Problem, Scratch

SHARE_GIVEN_UP = 0.02  # of the gain, besides what a split gains by luck
HOPELESS = 5  # times that loss; no cut further out is tried


@inner_kernel
def _move_cut(entries: Array, old: int, new: int, problem: Problem, scratch: Scratch) -> float:
    """Change the LEFT sums from the first `old` entries to the first `new`. Return the change in weight."""
    left, sign, moved = scratch.vectors[LEFT], 1.0 if new > old else -1.0, 0.0
    for entry in entries[min(old, new) : max(old, new)]:
        own = weight_of(entry, problem.weight) * problem.class_weight[class_of(entry)]
        left[class_of(entry)] += sign * (scratch.amount[row_of(entry)] if problem.regression else own)
        moved += own
    return sign * moved


@inner_kernel
def _gain(left_weight: float, problem: Problem, scratch: Scratch) -> float:
    """Of the cut in the LEFT sums. Under entropy it leaves the two sides in the table."""
    left, both, weight = scratch.vectors[LEFT], scratch.vectors[TOTAL], scratch.node[NODE_WEIGHT]
    if problem.splitter.measure == FALL:
        return improvement(left, left_weight, both, weight) / weight
    for label in range(len(left)):
        scratch.table[0, label] = max(left[label], 0.0)
        scratch.table[1, label] = max(both[label] - left[label], 0.0)
    return gain_and_split_info(scratch.table, 2, both, weight)[0]


@inner_kernel
def _count_up_to(entries: Array, low: int, high: int, values: Array, limit: float) -> int:
    while low < high:
        middle = (low + high) >> 1
        if values[row_of(entries[middle])] <= limit:
            low = middle + 1
        else:
            high = middle
    return low


@inner_kernel
def round_cut(
    entries: Array,
    first: int,
    end: int,
    position: int,
    column: int,
    least: float,
    problem: Problem,
    scratch: Scratch,
) -> tuple[int, float]:
    """Return the last entry below the round cut, and its gain. The entries with a value run from `first`.

    Outwards from the best cut, it tries the nearest multiples of 1, 5, 10, 50, … on each side. The threshold
    itself is placed later, as the roundest number between the two entries.
    """
    values, unit, count = problem.values[column], problem.round_unit[column], position + 1
    for label in range(scratch.vectors.shape[1]):
        scratch.vectors[LEFT, label] = 0.0
    left_weight = _move_cut(entries, 0, count, problem, scratch)
    best = gain = _gain(left_weight, problem, scratch)
    if not unit or not first < count < end:
        return position, gain
    # Noise cannot be more than the impurity that is left, so a clean cut stays clean.
    loss = min(SHARE_GIVEN_UP * best + scratch.node[LUCK], max(scratch.node[IMPURITY] - best, 0.0))
    lower, upper = values[row_of(entries[position])], values[row_of(entries[count])]
    farthest = max(abs(values[row_of(entries[first])]), abs(values[row_of(entries[end - 1])]))
    chosen, roundest = count, -1
    for side in range(2):
        level, step = 0, unit * 10.0 ** np.floor(np.log10((upper - lower) / unit))
        while 0.0 < step / 10 <= farthest:
            threshold = (np.ceil(upper / step - 1e-9) - 1 + side + 1e-9) * step
            new = _count_up_to(entries, first, end, values, threshold)
            if not first < new < end or min(new, len(entries) - new) < least:
                break
            left_weight += _move_cut(entries, count, new, problem, scratch)
            count, own = new, _gain(left_weight, problem, scratch)
            if own < best - HOPELESS * loss - 1e-9 * best:
                break
            if own >= best - loss - 1e-9 * best and (level > roundest or (level == roundest and own > gain)):
                chosen, roundest, gain = count, level, own
            level, step = level + 1, step * (2 if level % 2 else 5)
    left_weight += _move_cut(entries, count, chosen, problem, scratch)
    return chosen - 1, _gain(left_weight, problem, scratch)
