"""The scores of a split, each written once. The search and the tables on screen both call these."""

import numpy as np

from dtviz.compiled import inner_kernel, kernel
from dtviz.grow.kernels.records import FALL, GAIN, GAIN_RATIO, Array, Splitter
from dtviz.tree.kernels.measures import entropy, gini, total, xlogx
from dtviz.tree.layout import EPSILON

SMALLEST_GAIN = 1e-12  # anything less is rounding

MEASURES = np.dtype([(name, "f8") for name in ("score", "gain", "split_info", "gain_ratio", "gini")])


@inner_kernel
def improvement(left: Array, left_weight: float, both: Array, weight: float) -> float:
    """Return how far a two-way split lowers weight × Gini or, given centred sums, the squared error.

    This form subtracts no large sums, so a split that changes nothing scores exactly 0.
    """
    if not 0.0 < left_weight < weight:  # one side is too light to show in the sum
        return 0.0
    squares = 0.0
    for index in range(len(left)):
        squares += (left[index] * weight - both[index] * left_weight) ** 2
    return squares / (weight * left_weight * (weight - left_weight))


@inner_kernel
def gain_and_split_info(table: Array, branches: int, known: Array, weight: float) -> tuple[float, float]:
    """`table` has the class weights of each branch, `known` their sum; `weight` includes the blanks."""
    known_weight = total(known)
    after = 0.0
    split_info = -xlogx((weight - known_weight) / weight)
    for branch in range(branches):
        branch_weight = total(table[branch])
        after += branch_weight * entropy(table[branch])
        split_info -= xlogx(branch_weight / weight)
    return max((known_weight * entropy(known) - after) / weight, 0.0), max(split_info, 0.0)


@inner_kernel
def net_gain(gain: float, penalty: float, known_rows: float, splitter: Splitter) -> float:
    """Return the gain less any penalty. One too small for the learner to see is none."""
    return (0.0 if gain < (splitter.margin / known_rows or SMALLEST_GAIN) else gain) - penalty


@kernel
def extra_tries(count: int, ordered: bool) -> float:
    """Return how many times over the best of `count` cuts, or a split of as many categories, gains by luck.

    The unit is what one split fixed beforehand gains on noise, which every column gets alike.
    """
    return np.log2(count) / 2 if ordered else count - 2.0


@inner_kernel
def gain_ratio(gain: float, split_info: float, rows: float) -> float:
    return gain / split_info if split_info * rows >= EPSILON else 0.0


@kernel
def measure(
    tables: Array,
    known: Array,
    weight: float,
    rows: float,
    known_rows: float,
    penalty: float,
    splitter: Splitter,
    measures: Array,
) -> None:
    """Work out every classification score for each table of class weights by branch.

    `gini` is that of the branches, weighted; its fall is per unit of the node's weight. The `penalty`
    comes off whatever the learner ranks by.
    """
    known_weight, bits = total(known), 0.0 if splitter.measure == FALL else penalty
    for index in range(len(tables)):
        table, result = tables[index], measures[index]
        gain, split_info = gain_and_split_info(table, len(table), known, weight)
        result.gain, result.split_info = net_gain(gain, bits, known_rows, splitter), split_info
        result.gain_ratio = gain_ratio(result.gain, split_info, rows)
        mass = 0.0
        for branch in range(len(table)):
            mass += total(table[branch]) * gini(table[branch])
        result.gini = mass / known_weight
        if splitter.measure == GAIN:
            result.score = result.gain
        elif splitter.measure == GAIN_RATIO:
            result.score = result.gain_ratio
        elif len(table) == 2 and total(table[0]) > 0.0 and total(table[1]) > 0.0:
            result.score = improvement(table[0], total(table[0]), known, known_weight) / weight - penalty
        else:
            result.score = max(known_weight * gini(known) - mass, 0.0) / weight - penalty


@kernel
def measure_regression(
    left_sums: Array, left_weights: Array, known_sum: Array, known_weight: float, out: Array
) -> None:
    """Work out the fall in squared error for each first branch, given by its centred sum and its weight."""
    for index in range(len(out)):
        out[index] = improvement(left_sums[index], left_weights[index], known_sum, known_weight)
