"""Sending rows down a tree, and passes over its nodes."""

import numpy as np

from dtviz.compiled import inner_kernel, kernel
from dtviz.tree.layout import BRANCHES, BY_SHARE, CUT, SMALLEST_SHARE

Array = np.ndarray

BLOCK = 256  # rows that descend together
CUTS_AT_A_TIME = 4


@inner_kernel
def outcome(splits: Array, index: int, members: Array, value: float) -> int:
    """Return the branch that one split picks for a value, or -1 if it gives no answer."""
    split = splits[index]
    if np.isnan(value):
        return split.blanks - 1
    if split.kind == CUT:
        return split.above if value > split.limit else split.below
    if split.kind == BRANCHES:
        return int(value)
    low, high = np.int64(split.first_member), split.first_member + split.n_members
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
def first_outcome(
    splits: Array, first: int, count: int, members: Array, values: Array, row: np.uint32
) -> int:
    """Ask a split, then its surrogates, until one answers."""
    for index in range(first, first + count):
        branch = outcome(splits, index, members, values[splits[index].column, row])
        if branch >= 0:
            return branch
    return -1


@kernel
def place(splits: Array, members: Array, values: Array, branches: Array) -> None:
    """Give each row of `values` the branch that these splits pick for it, or -1."""
    for row in range(len(branches)):
        branches[row] = first_outcome(splits, 0, len(splits), members, values, np.uint32(row))


@kernel
def descend(
    nodes: Array,
    steps: Array,
    splits: Array,
    members: Array,
    training: bool,
    values: Array,
    rows: Array,
    at: Array,
    block: Array,
) -> None:
    """Move each row down from its node in `at`, to a leaf or to a node that has no way for it.

    A block of rows takes several two-way cuts together, with no branch to mispredict, so that their
    memory reads overlap. Then the rows waiting at anything else are moved on, and finished ones leave.
    """
    indices, current, own_rows = block[0], block[1], block[2]
    for start in range(0, len(rows), BLOCK):
        count = min(BLOCK, len(rows) - start)
        for slot in range(count):
            indices[slot], current[slot], own_rows[slot] = start + slot, at[start + slot], rows[start + slot]
        while count:
            for _ in range(CUTS_AT_A_TIME):
                for slot in range(count):
                    step = steps[current[slot]]
                    value = values[step.column, own_rows[slot]]
                    current[slot] = (
                        current[slot] if np.isnan(value) else step.child + np.uint32(value > step.limit)
                    )
            kept = np.uint32(0)
            for slot in range(count):
                index, here, row = indices[slot], current[slot], own_rows[slot]
                step, node = steps[here], nodes[here]
                goes_on = node.n_children > 0
                if goes_on & ((step.child == here) | np.isnan(values[step.column, row])):
                    branch = first_outcome(splits, node.first_split, node.n_splits, members, values, row)
                    if branch < 0:
                        branch = node.training_blanks if training else node.blanks
                    goes_on = branch >= 0
                    here = np.uint32(node.first_child + branch) if goes_on else here
                at[index] = here
                indices[kept], current[kept], own_rows[kept] = index, here, row
                kept += np.uint32(goes_on)
            count = int(kept)


@kernel
def spread(
    nodes: Array,
    splits: Array,
    members: Array,
    branch_share: Array,
    training: bool,
    values: Array,
    rows: Array,
    at: Array,
    ended: tuple[Array, Array, Array],
    stack: tuple[Array, Array],
) -> tuple[int, int]:
    """Follow rows on from their nodes in `at`, down every branch of each node that divides them.

    Write (row, node, share) to `ended` until it is full. Return how many rows are whole, and their entries.
    """
    (ended_rows, ended_nodes, ended_shares), (stacked_nodes, stacked_shares) = ended, stack
    least, count = SMALLEST_SHARE if training else 0.0, 0
    for index in range(len(rows)):
        row, before, top = np.uint32(rows[index]), count, 1
        stacked_nodes[0], stacked_shares[0] = at[index], 1.0
        while top:
            top -= 1
            here, share = stacked_nodes[top], stacked_shares[top]
            node = nodes[here]
            if node.n_children:
                branch = first_outcome(splits, node.first_split, node.n_splits, members, values, row)
                if branch < 0:
                    branch = node.training_blanks if training else node.blanks
                if branch >= 0:
                    stacked_nodes[top] = node.first_child + branch
                    top += 1
                    continue
                if branch == BY_SHARE:
                    for child in range(node.first_child + node.n_children - 1, node.first_child - 1, -1):
                        if branch_share[child] > least:
                            stacked_nodes[top], stacked_shares[top] = child, share * branch_share[child]
                            top += 1
                    continue
            if count == len(ended_rows):
                return index, before
            ended_rows[count], ended_nodes[count], ended_shares[count] = row, here, share
            count += 1
    return len(rows), count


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
