"""Packing sorted columns into entries, and reading them."""

import numpy as np

from dtviz.compiled import inner_kernel, kernel
from dtviz.grow.kernels.records import BLANK_RANK, CLASS_MASK, CLASS_SHIFT, RANK_SHIFT, ROW_MASK, Array

DIGITS, DIGIT_BITS = 3, 10  # of a sort key
BUCKETS = 1 << DIGIT_BITS


# These return unsigned numbers, which spares Numba's check for negative indices.
@inner_kernel
def row_of(entry: int) -> np.uint32:
    return np.uint32(entry & ROW_MASK)


@inner_kernel
def class_of(entry: int) -> np.uint32:
    return np.uint32((entry >> CLASS_SHIFT) & CLASS_MASK)


@inner_kernel
def rank_of(entry: int) -> int:
    return entry >> RANK_SHIFT


@inner_kernel
def weight_of(entry: int, weights: Array) -> float:
    return weights[row_of(entry)] if len(weights) else 1.0


@inner_kernel
def next_live(entries: Array, weights: Array, index: int) -> int:
    """The next entry with any weight. There must be one."""
    index += 1
    while weight_of(entries[index], weights) == 0.0:
        index += 1
    return index


@inner_kernel
def count_known(entries: Array) -> int:
    count = len(entries)
    while count and rank_of(entries[count - 1]) == BLANK_RANK:
        count -= 1
    return count


@inner_kernel
def blanks_first(entries: Array, known: int, spare: Array) -> None:
    """Copy the entries to `spare`, for a scan that sends the blanks with the low values."""
    blanks = len(entries) - known
    for index in range(len(entries)):
        spare[index + blanks if index < known else index - known] = entries[index]


@inner_kernel
def count_values(entries: Array) -> int:
    count = 1
    for index in range(1, len(entries)):
        count += rank_of(entries[index]) != rank_of(entries[index - 1])
    return count


@inner_kernel
def _make_sort_keys(values: Array, tags: Array, coded: bool, entries: Array) -> None:
    """Write words that sort as the values do: the rank's place holds a coarse version of each value.

    Sorting plain words is several times faster than an argsort. `tags` holds each row's class and index.
    """
    lowest, highest = np.inf, -np.inf
    for tag in tags:
        value = values[row_of(tag)]
        lowest = value if value < lowest else lowest
        highest = value if value > highest else highest
    scale = (BLANK_RANK - 2) / (highest / 2 - lowest / 2)
    if not 0.0 < scale < np.inf:
        scale = 0.0
    for index in range(len(tags)):
        value = values[row_of(tags[index])]
        key = BLANK_RANK if np.isnan(value) else int(value if coded else (value / 2 - lowest / 2) * scale)
        entries[index] = key << RANK_SHIFT | tags[index]


@inner_kernel
def _digit_of(entry: int, place: int) -> np.uint32:
    return np.uint32((rank_of(entry) >> (DIGIT_BITS * place)) & (BUCKETS - 1))


@kernel
def sort_coarsely(
    values: Array, tags: Array, coded: bool, entries: Array, spare: Array, starts: Array
) -> None:
    """A radix sort. NumPy's takes twice as long, and ten times on some processors. `starts` must be zeros."""
    source, target = spare, entries  # an odd number of passes ends in the entries
    _make_sort_keys(values, tags, coded, source)
    for entry in source:
        for place in range(DIGITS):
            starts[place, _digit_of(entry, place)] += 1
    for place in range(DIGITS):
        cursor, before = starts[place], 0
        for bucket in range(BUCKETS):
            cursor[bucket], before = before, before + cursor[bucket]
        for entry in source:
            target[cursor[_digit_of(entry, place)]] = entry
            cursor[_digit_of(entry, place)] += 1
        source, target = target, source


@kernel
def assign_ranks(values: Array, entries: Array, patience: int) -> bool:
    """Put entries whose keys are equal in exact order, and replace each key by a dense rank.

    Return False, leaving the entries unusable, if that takes more than `patience` moves.
    """
    known, start, rank = count_known(entries), 0, 0
    while start < known:
        end = start + 1
        while end < known and rank_of(entries[end]) == rank_of(entries[start]):
            entry, place = entries[end], end
            while place > start and values[row_of(entries[place - 1])] > values[row_of(entry)]:
                entries[place] = entries[place - 1]
                place -= 1
            entries[place] = entry
            patience -= end - place
            if patience < 0:
                return False
            end += 1
        for index in range(start, end):
            if index > start and values[row_of(entries[index])] > values[row_of(entries[index - 1])]:
                rank += 1
            entries[index] = rank << RANK_SHIFT | entries[index] & ((1 << RANK_SHIFT) - 1)
        start, rank = end, rank + 1
    return True
