"""Tallying a categorical column, and the search for the best two groups."""

import numpy as np

from dtviz.compiled import inner_kernel, kernel
from dtviz.grow.kernels.entries import class_of, rank_of, row_of, weight_of
from dtviz.grow.kernels.formulas import improvement
from dtviz.grow.kernels.records import (
    KNOWN,
    LEFT,
    MORE_WORK,
    MOST_CATEGORIES_FOR_ALL_SUBSETS,
    TIE,
    WORK,
    Array,
    Problem,
    Scratch,
)

# An axis that stands out is found in a few passes. Where none does, any is as good.
FEWEST_PASSES, MOST_PASSES, CELLS_IN_ALL_PASSES = 12, 500, 100_000


@inner_kernel
def tally_categories(entries: Array, problem: Problem, scratch: Scratch) -> int:
    """Fill the scratch table with a line for each category present, in code order. Return their number."""
    table, class_weight, count, start = scratch.table, problem.class_weight, 0, 0
    while start < len(entries):
        code, end, rows, amounts = rank_of(entries[start]), start, 0.0, 0.0
        for label in range(table.shape[1]):
            table[count, label] = 0.0
        while end < len(entries) and rank_of(entries[end]) == code:
            entry = entries[end]
            share = scratch.amount[row_of(entry)] if problem.fractional else 1.0
            own = share * weight_of(entry, problem.weight)
            table[count, class_of(entry)] += scratch.amount[row_of(entry)] if problem.regression else own
            rows += share if own > 0.0 else 0.0
            amounts += own
            end += 1
        weight = 0.0
        for label in range(table.shape[1]):
            table[count, label] *= class_weight[label]
            weight += table[count, label]
        scratch.table_code[count], scratch.table_rows[count] = code, rows
        scratch.table_weight[count] = amounts if problem.regression else weight
        count, start = count + (rows > 0.0), end
    return count


@kernel
def tries_all_subsets(classes: int, categories: int) -> bool:
    return classes > 2 and categories <= MOST_CATEGORIES_FOR_ALL_SUBSETS


@inner_kernel
def order_categories(count: int, scratch: Scratch) -> None:
    """Sort the table's lines by mean target, share of the first class or first principal component."""
    table, keys = scratch.table, scratch.keys
    if table.shape[1] > 2:
        _project_on_first_component(count, scratch)
    else:
        for line in range(count):
            keys[line] = table[line, 0] / scratch.table_weight[line]
    largest = 1e-300
    for line in range(count):
        largest = max(largest, abs(keys[line]))
    for line in range(count):  # equal keys must stay equal despite rounding
        keys[line] = np.rint(keys[line] / largest * 2.0**36)
        scratch.sequence[line] = line
    _merge_sort(keys, scratch.sequence, scratch.marks, count)


@inner_kernel
def _merge_sort(keys: Array, sequence: Array, spare: Array, count: int) -> None:
    width = 1
    while width < count:
        for start in range(0, count, 2 * width):
            middle, end = min(start + width, count), min(start + 2 * width, count)
            left, right = start, middle
            for place in range(start, end):
                if right == end or (left < middle and keys[sequence[left]] <= keys[sequence[right]]):
                    spare[place], left = sequence[left], left + 1
                else:
                    spare[place], right = sequence[right], right + 1
        for place in range(count):
            sequence[place] = spare[place]
        width *= 2


@inner_kernel
def _project_on_first_component(count: int, scratch: Scratch) -> None:
    """Coppersmith, Hong and Hosking (1999), by power iteration on the weighted class shares."""
    table, weights, keys = scratch.table, scratch.table_weight, scratch.keys
    known, axis, pulled = scratch.vectors[KNOWN], scratch.vectors[WORK], scratch.vectors[MORE_WORK]
    weight = 0.0
    for label in range(len(known)):
        weight += known[label]
        axis[label] = np.sqrt(label + 2.0) % 1.0 + 0.01 * label  # a start that no real axis is square to
    for _ in range(max(FEWEST_PASSES, min(MOST_PASSES, CELLS_IN_ALL_PASSES // (count * len(known))))):
        centre = 0.0
        for label in range(len(known)):
            pulled[label] = 0.0
            centre += known[label] * axis[label]
        for line in range(count):
            along = 0.0
            for label in range(len(known)):
                along += table[line, label] * axis[label]
            keys[line] = key = along / weights[line] - centre / weight
            for label in range(len(known)):
                pulled[label] += key * table[line, label]
        length, moved = 0.0, 0.0
        for label in range(len(known)):
            length += pulled[label] ** 2
        if length == 0.0:
            return
        for label in range(len(known)):
            moved += abs(pulled[label] / np.sqrt(length) - axis[label])
            axis[label] = pulled[label] / np.sqrt(length)
        if moved < 1e-9:
            return


@inner_kernel
def scan_groups(count: int, scratch: Scratch, least: float, bar: float, noise: float) -> tuple[int, float]:
    """Return the best grouping and its improvement; -1 unless one scores more than `bar`.

    A grouping is named by its subset's bits where all are tried, and else by how many of the sorted
    categories it takes. Each step moves one category across: subsets come in Gray code order.
    """
    if count < 2:
        return -1, 0.0
    table, known, left = scratch.table, scratch.vectors[KNOWN], scratch.vectors[LEFT]
    every = tries_all_subsets(table.shape[1], count)
    if not every:
        order_categories(count, scratch)
    rows, weight = 0.0, 0.0
    for line in range(count):
        rows += scratch.table_rows[line]
        weight += scratch.table_weight[line]
    for label in range(len(left)):
        left[label] = 0.0
    best, best_score, left_rows, left_weight = -1, 0.0, 0.0, 0.0
    for step in range(1, 1 << (count - 1) if every else count):
        choice, line, sign = step, 0, 1.0
        if every:
            choice = step ^ (step >> 1)
            while not step >> line & 1:
                line += 1
            sign = 1.0 if choice >> line & 1 else -1.0
        else:
            line = scratch.sequence[step - 1]
        left_rows += sign * scratch.table_rows[line]
        left_weight += sign * scratch.table_weight[line]
        for label in range(len(left)):
            left[label] += sign * table[line, label]
        if left_rows >= least and rows - left_rows >= least:
            score = improvement(left, left_weight, known, weight)
            if score > bar:
                best, best_score, bar = choice, score, score * (1.0 + TIE) + noise
    return best, best_score


@inner_kernel
def mark_groups(count: int, choice: int, scratch: Scratch) -> None:
    """Mark each line of the table with its side in a grouping. The earliest category goes first."""
    marks = scratch.marks
    if tries_all_subsets(scratch.table.shape[1], count):
        for line in range(count):
            marks[line] = choice >> line & 1
    else:
        order_categories(count, scratch)
        for place in range(count):
            marks[scratch.sequence[place]] = place < choice
    for line in range(count - 1, -1, -1):
        marks[line] ^= marks[0]
