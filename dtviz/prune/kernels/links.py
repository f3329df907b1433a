"""Weakest links: the alpha at which each node goes, and what each step of the sequence costs."""

import numpy as np

from dtviz.compiled import inner_kernel, kernel
from dtviz.tree.kernels.measures import likeliest

Array = np.ndarray


@inner_kernel
def _merge(one: int, other: int, alphas: Array, heap: Array) -> int:
    """Merge two skew heaps with the largest alpha on top. A line of `heap` is a node's two subheaps."""
    top = last = -1
    while one >= 0 or other >= 0:
        if one < 0 or (other >= 0 and alphas[other] > alphas[one]):
            one, other = other, one
        if last < 0:
            top = one
        else:
            heap[last, 0] = one
        if other < 0:
            break
        last, one = one, heap[one, 1]
        heap[last, 1] = heap[last, 0]
    return top


@kernel
def weakest_links(
    nodes: Array, cost: Array, alphas: Array, saved: Array, splits: Array, heap: Array, tops: Array
) -> None:
    """Find each node's g at the moment it goes, if no ancestor goes first, in O(n log n).

    A node starts with only its own split, then takes in the descendants that outlast it, strongest
    first. `saved` and `splits` end as the numerator and denominator of its g.
    """
    for index in range(len(nodes) - 1, -1, -1):
        node, top = nodes[index], -1
        if node.n_children:
            saved[index], splits[index] = cost[index], node.n_children - 1
            for child in range(node.first_child, node.first_child + node.n_children):
                saved[index] -= cost[child]
                top = _merge(top, tops[child], alphas, heap)
            if saved[index] <= 1e-12 * cost[index]:
                saved[index] = 0.0
            while top >= 0 and alphas[top] * splits[index] >= saved[index]:
                saved[index] += saved[top]
                splits[index] += splits[top]
                top = _merge(heap[top, 0], heap[top, 1], alphas, heap)
            alphas[index] = saved[index] / max(splits[index], 1.0)
            top = _merge(top, index, alphas, heap)
        tops[index] = top


@inner_kernel
def _loss(answer: Array, truth: float, class_weight: Array, tie: float) -> float:
    if not len(class_weight):
        return (answer[0] - truth) ** 2
    if truth < 0:
        return 1.0
    return 0.0 if likeliest(answer, tie) == truth else class_weight[int(truth)]


@kernel
def add_loss_changes(
    parents: Array,
    steps: Array,
    answers: Array,
    rows: Array,
    ends: Array,
    shares: Array,
    target: Array,
    weights: Array,
    class_weight: Array,
    tie: float,
    moves: Array,
    touched: Array,
    marked: Array,
    changes: Array,
) -> None:
    """Add to `changes[step]` how the loss, and the squared loss, of some rows change at each step.

    `steps` has the step at which each node becomes a leaf. A row's answer moves up the tree only at the
    steps of its ancestors, so each row costs its depth, not the length of the sequence. `class_weight` is
    by class, and empty for regression. `moves` starts and ends as zeros; its last line is the answer.
    """
    answer, start = moves[len(moves) - 1], 0
    while start < len(rows):
        end, count = start, 0
        while end < len(rows) and rows[end] == rows[start]:
            speaker = np.int64(ends[end])
            for field in range(len(answer)):
                answer[field] += shares[end] * answers[speaker, field]
            node = np.int64(parents[speaker])
            while node >= 0 and steps[node] < len(changes):
                step = steps[node]
                for field in range(len(answer)):
                    moves[step, field] += shares[end] * (answers[node, field] - answers[speaker, field])
                if not marked[step]:
                    marked[step], place = True, count
                    while place and touched[place - 1] > step:
                        touched[place] = touched[place - 1]
                        place -= 1
                    touched[place], count = step, count + 1
                speaker, node = node, np.int64(parents[node])
            end += 1
        before = weights[rows[start]] * _loss(answer, target[rows[start]], class_weight, tie)
        changes[0, 0] += before
        changes[0, 1] += before**2
        for step in touched[:count]:
            marked[step] = False
            for field in range(len(answer)):
                answer[field] += moves[step, field]
                moves[step, field] = 0.0
            loss = weights[rows[start]] * _loss(answer, target[rows[start]], class_weight, tie)
            changes[step, 0] += loss - before
            changes[step, 1] += loss**2 - before**2
            before = loss
        for field in range(len(answer)):
            answer[field] = 0.0
        start = end
