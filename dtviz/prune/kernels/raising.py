"""Error-based pruning with subtree raising, which must send training rows down the tree again."""

from typing import NamedTuple

import numpy as np

from dtviz.compiled import inner_kernel, kernel
from dtviz.tree.kernels.routing import first_outcome
from dtviz.tree.layout import BY_SHARE, EPSILON, SMALLEST_SHARE, Stop

Array = np.ndarray

SLACK = 0.1  # estimated errors that a simpler tree is allowed on top
KEEP, COLLAPSE, RAISE, PROTECTED = range(4)  # as in Verdict


class TreeWithRows(NamedTuple):
    """The tree being pruned in place, and its training rows."""

    nodes: Array
    splits: Array
    members: Array
    statistics: Array
    protected: Array
    values: Array
    classes: Array
    class_weight: Array
    confidence: float
    z: float
    raises: bool
    blends: bool  # some rows are divided among branches


class RaisingScratch(NamedTuple):
    rows: Array  # spans of this belong to nodes
    shares: Array
    branches: Array  # beside them
    spans: Array  # by node: start, end, and the first free place above its ancestors' spans
    trial_spans: Array
    stack: Array  # a node to enter, or its complement to judge
    trial_stack: Array
    estimates: Array  # by node: the estimated errors of its subtree
    weights: Array  # by branch
    cursors: Array
    receiving: Array
    counts: Array  # by class
    log: Array  # lines of origin, verdict, leaf, tree, raised


@kernel
def estimated_errors(weight: float, errors: float, confidence: float, z: float) -> float:
    """C4.5's upper bound U(N, e) on the errors of a leaf."""
    if weight < EPSILON:
        return 0.0
    at_least_one = max(errors, 1.0)
    if at_least_one + 0.5 >= weight:
        bound = max(weight, at_least_one)
    else:
        rate = (at_least_one + 0.5) / weight
        spread = z * np.sqrt(rate * (1 - rate) / weight + z * z / (4 * weight * weight))
        bound = weight * (rate + z * z / (2 * weight) + spread) / (1 + z * z / weight)
    if errors >= 1.0:
        return bound
    spotless = weight * (1 - confidence ** (1 / weight))
    return spotless + errors * (bound - spotless)


@inner_kernel
def _as_leaf(counts: Array, class_weight: Array, confidence: float, z: float) -> tuple[float, float]:
    weight = most = 0.0
    for label in range(len(counts)):
        weight += counts[label] * class_weight[label]
        most = max(most, counts[label] * class_weight[label])
    return estimated_errors(weight, weight - most, confidence, z), weight


@inner_kernel
def _distribute(index: int, spans: Array, tree: TreeWithRows, work: RaisingScratch) -> bool:
    """Give a node's children their rows, in its own span unless rows are divided. False if out of room."""
    node, rows, shares = tree.nodes[index], work.rows, work.shares
    start, end, free = spans[index, 0], spans[index, 1], spans[index, 2]
    for branch in range(node.n_children):
        work.weights[branch], work.cursors[branch] = 0.0, 0
    unplaced, known = 0, 0.0
    for place in range(start, end):
        row = np.uint32(rows[place])
        branch = first_outcome(tree.splits, node.first_split, node.n_splits, tree.members, tree.values, row)
        work.branches[place] = branch = node.training_blanks if branch < 0 else branch
        if branch < 0:
            unplaced += 1
            continue
        work.cursors[branch] += 1
        if tree.blends and node.training_blanks == BY_SHARE:
            weight = shares[place] * tree.class_weight[tree.classes[row]]
            work.weights[branch] += weight
            known += weight
    receiving, cursor = 0, free
    for branch in range(node.n_children):
        size = work.cursors[branch]
        if unplaced and work.weights[branch] > SMALLEST_SHARE * known:
            work.receiving[receiving], receiving, size = branch, receiving + 1, size + unplaced
        work.cursors[branch] = spans[node.first_child + branch, 0] = cursor
        spans[node.first_child + branch, 1] = cursor = cursor + size
    if cursor > len(rows):
        return False
    for place in range(start, end):
        own = work.branches[place]
        for copy in range(1 if own >= 0 else receiving):
            branch = own if own >= 0 else work.receiving[copy]
            rows[work.cursors[branch]] = rows[place]
            shares[work.cursors[branch]] = shares[place] * (1.0 if own >= 0 else work.weights[branch] / known)
            work.cursors[branch] += 1
    shift = 0 if unplaced else free - start
    for place in range(start, start if unplaced else end):
        rows[place], shares[place] = rows[place + shift], shares[place + shift]
    for child in range(node.first_child, node.first_child + node.n_children):
        spans[child, 0] -= shift
        spans[child, 1] -= shift
        spans[child, 2] = cursor if unplaced else free
    return True


@inner_kernel
def _if_raised(index: int, heaviest: int, tree: TreeWithRows, work: RaisingScratch) -> float:
    """Estimate the errors of a child's subtree given all the node's rows. NaN if out of room.

    Unless shares must be worked out afresh, the child's own rows are already counted, so only its
    siblings' rows are sent. That keeps the whole pass near O(n log n × depth).
    """
    node, spans, trial = tree.nodes[index], work.spans, work.trial_spans
    cursor = free = spans[index, 2]
    if free + spans[index, 1] - spans[index, 0] > len(work.rows):
        return np.nan
    afresh = tree.blends or spans[node.first_child, 2] != free
    for place in range(spans[index, 0], spans[index, 1]):
        if afresh or not spans[heaviest, 0] <= place < spans[heaviest, 1]:
            work.rows[cursor], work.shares[cursor] = work.rows[place], work.shares[place]
            cursor += 1
    trial[heaviest, 0], trial[heaviest, 1], trial[heaviest, 2] = free, cursor, cursor
    work.trial_stack[0], depth, errors = heaviest, 1, 0.0
    while depth:
        depth -= 1
        at = work.trial_stack[depth]
        if trial[at, 0] == trial[at, 1]:
            errors += 0.0 if afresh else work.estimates[at]
        elif tree.nodes[at].n_children:
            if not _distribute(at, trial, tree, work):
                return np.nan
            first = tree.nodes[at].first_child
            for child in range(first, first + tree.nodes[at].n_children):
                work.trial_stack[depth], depth = child, depth + 1
        else:
            for label in range(len(work.counts)):
                work.counts[label] = 0.0 if afresh else tree.statistics[at, label]
            for place in range(trial[at, 0], trial[at, 1]):
                work.counts[tree.classes[work.rows[place]]] += work.shares[place]
            errors += _as_leaf(work.counts, tree.class_weight, tree.confidence, tree.z)[0]
    return errors


@kernel
def prune_by_error(tree: TreeWithRows, work: RaisingScratch) -> int:
    """Prune children first. Return the number of lines logged, or -1 if `work` is too small."""
    nodes, statistics = tree.nodes, tree.statistics
    work.stack[0], depth, logged = 0, 1, 0
    while depth:
        depth -= 1
        entering = work.stack[depth] >= 0
        index = work.stack[depth] if entering else ~work.stack[depth]
        node = nodes[index]
        children = range(node.first_child, node.first_child + node.n_children)
        if entering:
            for label in range(statistics.shape[1]):
                statistics[index, label] = 0.0
            for place in range(work.spans[index, 0], work.spans[index, 1]):
                statistics[index, tree.classes[work.rows[place]]] += work.shares[place]
            work.estimates[index] = _as_leaf(statistics[index], tree.class_weight, tree.confidence, tree.z)[0]
            if node.n_children:
                if not _distribute(index, work.spans, tree, work):
                    return -1
                work.stack[depth], depth = ~index, depth + 1
                for branch in range(node.n_children - 1, -1, -1):
                    work.stack[depth], depth = node.first_child + branch, depth + 1
            continue
        as_leaf, as_tree, heaviest, most = work.estimates[index], 0.0, node.first_child, 0.0
        for child in children:
            as_tree += work.estimates[child]
            weight = _as_leaf(statistics[child], tree.class_weight, tree.confidence, tree.z)[1]
            if weight > most - EPSILON:  # the last one wins a tie
                heaviest, most = child, weight
        raised = _if_raised(index, heaviest, tree, work) if tree.raises else np.inf
        if np.isnan(raised) or logged == len(work.log):
            return -1
        verdict = KEEP
        if as_leaf < min(as_tree, raised) + SLACK + EPSILON:
            verdict = COLLAPSE
        elif raised < as_tree + SLACK + EPSILON:
            verdict = RAISE
        if verdict != KEEP and tree.protected[node.origin]:
            verdict = PROTECTED
        line, logged = work.log[logged], logged + 1
        line[0], line[1], line[2], line[3], line[4] = node.origin, verdict, as_leaf, as_tree, raised
        if verdict == COLLAPSE:
            node.n_children, node.n_splits, node.stop = 0, 0, Stop.PRUNED
        elif verdict == RAISE:
            nodes[index] = nodes[heaviest]
            work.stack[depth], depth = index, depth + 1
        else:
            work.estimates[index] = as_tree
    return logged
