"""Each formula once. The search and the tables on screen both call these."""

import numpy as np

from dtviz.compiled import inner_kernel, kernel

Array = np.ndarray

MEASURES = np.dtype([("gain", "f8"), ("split_info", "f8"), ("gini", "f8"), ("improvement", "f8")])


@inner_kernel
def xlogx(x: float) -> float:
    return x * np.log2(x) if x > 0.0 else 0.0


@inner_kernel
def total(vector: Array) -> float:
    result = 0.0
    for amount in vector:
        result += amount
    return result


@kernel
def entropy(weights: Array) -> float:
    """Return -Σ p·log2(p). No weight, no entropy."""
    whole = total(weights)
    result = 0.0
    for weight in weights:
        if weight > 0.0:
            result -= xlogx(weight / whole)
    return result


@kernel
def gini(weights: Array) -> float:
    """Return 1 - Σ p², as Σ p·(1 - p), which cannot round below 0."""
    whole = total(weights)
    result = 0.0
    for weight in weights:
        if weight > 0.0:
            result += weight / whole * (1.0 - weight / whole)
    return result


@inner_kernel
def improvement(left: Array, left_weight: float, both: Array, weight: float) -> float:
    """Return how far a two-way split lowers weight × Gini or, given centred sums, the squared error.

    This form subtracts no large sums, so a split that changes nothing scores exactly 0.
    """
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


@kernel
def measure(tables: Array, known: Array, weight: float, measures: Array) -> None:
    """Work out every classification score for each table of class weights by branch.

    `gini` is that of the branches, weighted; `improvement` is CART's score, per unit of the node's weight.
    """
    known_weight = total(known)
    for index in range(len(tables)):
        table, result = tables[index], measures[index]
        gain, split_info = gain_and_split_info(table, len(table), known, weight)
        result.gain, result.split_info = gain, split_info
        mass = 0.0
        for branch in range(len(table)):
            mass += total(table[branch]) * gini(table[branch])
        result.gini = mass / known_weight
        result.improvement = max(known_weight * gini(known) - mass, 0.0) / weight
        if len(table) == 2 and total(table[0]) > 0.0 and total(table[1]) > 0.0:
            result.improvement = improvement(table[0], total(table[0]), known, known_weight) / weight


@kernel
def measure_regression(
    left_sums: Array, left_rows: Array, known_sum: Array, known_rows: float, out: Array
) -> None:
    """Work out the fall in squared error for each first branch, given by its centred sum and its rows."""
    for index in range(len(out)):
        divides = 0.0 < left_rows[index] < known_rows
        out[index] = (
            improvement(left_sums[index], left_rows[index], known_sum, known_rows) if divides else 0.0
        )
