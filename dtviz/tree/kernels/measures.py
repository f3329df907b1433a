"""How mixed a node is, and which class it answers."""

import numpy as np

from dtviz.compiled import inner_kernel, kernel

Array = np.ndarray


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


@kernel
def impurities(lines: Array, by_gini: bool, out: Array) -> None:
    for index in range(len(lines)):
        out[index] = gini(lines[index]) if by_gini else entropy(lines[index])


@inner_kernel
def likeliest(probabilities: Array, tie: float) -> int:
    """Return the first class that is within `tie` of the most probable."""
    most = 0.0
    for probability in probabilities:
        most = max(most, probability)
    label = 0
    while probabilities[label] < most - tie:
        label += 1
    return label


@kernel
def likeliest_of_each(lines: Array, tie: float, out: Array) -> None:
    for index in range(len(lines)):
        out[index] = likeliest(lines[index], tie)
