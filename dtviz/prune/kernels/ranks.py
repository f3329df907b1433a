"""How well each of several prunings of a tree ranks some rows."""

import numpy as np

from dtviz.compiled import kernel

Array = np.ndarray


@kernel
def add_rank_scores(
    lasts: Array, sums: Array, rates: Array, order: Array, tie: float, errors: Array, wins: Array
) -> None:
    """Add one class's squared error and wins, for each pruning. A tie is half a win.

    `lasts` has the first pruning in which each node is a leaf, and the first in which it is gone. `sums` has
    the weight that ends at it as a question and as a leaf: of the class, and of the others.
    """
    for pruning in range(len(wins)):
        below = hits = others = 0.0
        tied_rate = -1.0
        for node in order:
            if pruning >= lasts[node, 1]:
                continue
            ending, rate = sums[node, int(pruning >= lasts[node, 0])], rates[node]
            if rate - tied_rate > tie:
                wins[pruning] += hits * (below + others / 2)
                below, hits, others = below + others, 0.0, 0.0
            hits, others, tied_rate = hits + ending[0], others + ending[1], rate
            errors[pruning] += ending[0] * (1 - rate) ** 2 + ending[1] * rate**2
        wins[pruning] += hits * (below + others / 2)
