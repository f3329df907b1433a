"""Sending rows down a tree, and passes over its nodes."""

import numpy as np

from dtviz.compiled import inner_kernel, kernel
from dtviz.tree.layout import BRANCHES, CUT

Array = np.ndarray

BLOCK = 256  # rows that descend together


@inner_kernel
def outcome(tests: Array, index: int, members: Array, value: float) -> int:
    """Return the child that one test picks for a value, or -1 if it gives no answer."""
    test = tests[index]
    if np.isnan(value):
        return -1
    if test.kind == CUT:
        return int(value > test.limit) ^ test.flipped
    if test.kind == BRANCHES:
        return int(value)
    low, high = np.int64(test.first_member), test.first_member + test.n_members
    while low < high:
        middle = (low + high) >> 1
        if members[middle, 0] == value:
            return members[middle, 1]
        if members[middle, 0] < value:
            low = middle + 1
        else:
            high = middle
    return -1


@inner_kernel
def first_outcome(tests: Array, first: int, count: int, members: Array, values: Array, row: np.uint32) -> int:
    """Ask a split, then its surrogates, until one answers."""
    for index in range(first, first + count):
        branch = outcome(tests, index, members, values[tests[index].column, row])
        if branch >= 0:
            return branch
    return -1


@kernel
def descend(
    nodes: Array,
    tests: Array,
    members: Array,
    fallback: Array,
    values: Array,
    rows: Array,
    at: Array,
    moving: Array,
) -> None:
    """Move each row down from its node in `at`, to a leaf or to a node that has no way for it.

    A block of rows advances a level at a time, so that their memory reads overlap.
    """
    for start in range(0, len(rows), BLOCK):
        count = 0
        for place in range(start, min(start + BLOCK, len(rows))):
            moving[count] = place
            count += nodes[at[place]].n_children > 0
        while count:
            kept = 0
            for slot in range(count):
                index = np.uint32(moving[slot])
                node = nodes[np.uint32(at[index])]
                test = tests[np.uint32(node.first_test)]
                row = np.uint32(rows[index])
                value = values[np.uint32(test.column), row]
                if test.kind == CUT and not np.isnan(value):
                    branch = int(value > test.limit)
                else:
                    branch = first_outcome(tests, node.first_test, node.n_tests, members, values, row)
                    if branch < 0:
                        branch = fallback[at[index]]
                        if branch < 0:
                            continue
                child = np.uint32(node.first_child + branch)
                at[index] = child
                moving[np.uint32(kept)] = index
                kept += nodes[child].n_children > 0
            count = kept


@kernel
def renumber(nodes: Array, ordered: Array, source: Array) -> int:
    """Copy the nodes that the root reaches into `ordered`, level by level. Return how many there are."""
    source[0] = 0
    ordered[0] = nodes[0]
    ordered[0].parent = -1
    ordered[0].depth = 0
    count, done = 1, 0
    while done < count:
        node = ordered[done]
        first = node.first_child
        node.first_child = count
        for child in range(first, first + node.n_children):
            source[count] = child
            ordered[count] = nodes[child]
            ordered[count].parent = done
            ordered[count].depth = node.depth + 1
            count += 1
        done += 1
    return count


@kernel
def add_upward(nodes: Array, amounts: Array) -> None:
    """Add each node's line of amounts to those of all its ancestors."""
    for node in range(len(nodes) - 1, 0, -1):
        for field in range(amounts.shape[1]):
            amounts[nodes[node].parent, field] += amounts[node, field]
