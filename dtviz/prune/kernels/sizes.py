"""The most impurity that a subtree can save with so many leaves, by dynamic programming."""

import numpy as np

from dtviz.compiled import inner_kernel, kernel

Array = np.ndarray


@inner_kernel
def _saved(table: Array, starts: Array, node: int, leaves: int) -> float:
    """Look a node's line up. Leaves beyond its end save no more."""
    return table[min(starts[node] + leaves, starts[node + 1] - 1)]


@kernel
def fill_savings(
    nodes: Array, is_last: Array, extra: Array, saving: Array, starts: Array, table: Array, taken: Array
) -> None:
    """Fill each node's line of `table`: what it and its later siblings save, by the extra leaves allowed.

    A split costs its `extra` leaves and brings its `saving`. `taken` gets the node's own part of the leaves,
    or -1 if it is best left a leaf. A line is as long as the leaves that it can use, so all take O(n log n).
    """
    for index in range(len(nodes) - 1, -1, -1):
        node = nodes[index]
        first = node.first_child + 0  # as wide as the other indices
        most = extra[index] + starts[first + 1] - starts[first] - 1 if node.n_children else -1
        later = 0 if is_last[index] else starts[index + 2] - starts[index + 1] - 1
        for leaves in range(starts[index + 1] - starts[index]):
            best, part = 0.0 if is_last[index] else _saved(table, starts, index + 1, leaves), -1
            for own in range(max(extra[index], min(leaves - later, most)), min(leaves, most) + 1):
                total = saving[index] + _saved(table, starts, first, own - extra[index])
                total += 0.0 if is_last[index] else _saved(table, starts, index + 1, leaves - own)
                if total > best:
                    best, part = total, own
            table[starts[index] + leaves], taken[starts[index] + leaves] = best, part
