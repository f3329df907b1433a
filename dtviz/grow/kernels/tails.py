"""Upper tails of the chi-square and F distributions, and counts of groupings, all as natural logarithms.

On a large table p-values underflow, and their logarithms still rank them.
"""

import math

import numpy as np

from dtviz.compiled import inner_kernel, kernel

MOST_TERMS, SETTLED, TINY = 100_000, 1e-15, 1e-300


@inner_kernel
def _next_term(numerator: float, denominator: float, above: float, below: float) -> tuple[float, float]:
    """One step of Lentz's method. The fraction so far changes by `above / below`."""
    above, below = denominator + numerator / above, denominator + numerator / below
    return (above if abs(above) > TINY else TINY), (below if abs(below) > TINY else TINY)


@kernel
def log_chi_square_tail(statistic: float, freedom: float) -> float:
    shape, x = freedom / 2, statistic / 2
    if x <= 0.0:
        return 0.0
    front = shape * np.log(x) - x - math.lgamma(shape)
    if x < shape + 1:  # the lower tail's series
        term = series = 1 / shape
        for step in range(1, MOST_TERMS):
            term *= x / (shape + step)
            series += term
            if term < SETTLED * series:
                break
        return np.log1p(-np.exp(front) * series)
    fraction = above = x + 1 - shape
    below = np.inf
    for step in range(1, MOST_TERMS):
        above, below = _next_term(step * (shape - step), x + 2 * step + 1 - shape, above, below)
        fraction *= above / below
        if abs(above / below - 1) < SETTLED:
            break
    return front - np.log(fraction)


@inner_kernel
def _log_beta_tail(a: float, b: float, x: float, rest: float) -> float:
    """The regularised incomplete beta function, for x below its middle. `rest` is 1 - x."""
    fraction, above, below = 1.0, 1.0, np.inf
    for step in range(1, MOST_TERMS):
        half = step // 2
        numerator = -(a + half) * (a + b + half) if step % 2 else half * (b - half)
        above, below = _next_term(numerator * x / ((a + step - 1) * (a + step)), 1.0, above, below)
        fraction *= above / below
        if step % 2 and abs(above / below - 1) < SETTLED:
            break
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return a * np.log(x) + b * np.log(rest) - log_beta - np.log(a * fraction)


@kernel
def log_f_tail(statistic: float, freedom: float, residual_freedom: float) -> float:
    if statistic <= 0.0 or np.isinf(statistic):
        return 0.0 if statistic <= 0.0 else -np.inf
    a, b, odds = residual_freedom / 2, freedom / 2, freedom * statistic / residual_freedom
    x, rest = 1 / (1 + odds), odds / (1 + odds)
    if x < (a + 1) / (a + b + 2):
        return _log_beta_tail(a, b, x, rest)
    return np.log1p(-np.exp(_log_beta_tail(b, a, rest, x)))


@inner_kernel
def log_choose(whole: int, part: int) -> float:
    if not 0 <= part <= whole:
        return -np.inf
    return math.lgamma(whole + 1.0) - math.lgamma(part + 1.0) - math.lgamma(whole - part + 1.0)


@inner_kernel
def log_stirling(things: int, groups: int, work: np.ndarray) -> float:
    """The ways to share things among groups, none empty. `work` has room for `groups` + 1."""
    if things > 45 * groups:  # no group is likely to be left empty, to the last digit
        return things * np.log(groups) - math.lgamma(groups + 1.0)
    for count in range(groups + 1):
        work[count] = -np.inf if count else 0.0
    for _ in range(things):
        for count in range(groups, 0, -1):
            work[count] = np.logaddexp(np.log(count) + work[count], work[count - 1])
        work[0] = -np.inf
    return work[groups]
