"""Stand-ins for a split. `side` holds each row's child, or 2 if the split gives it none."""

import numpy as np

from dtviz.compiled import inner_kernel
from dtviz.grow.kernels.entries import count_known, rank_of, row_of
from dtviz.grow.kernels.records import MOST_SURROGATES, N_MEMBERS, N_TESTS, Growth, Sample, Scratch, Settings
from dtviz.tree.layout import CUT, GROUPS

Array = np.ndarray


@inner_kernel
def write_cut(growth: Growth, values: Array, column: int, position: int, below: int) -> None:
    """Append a cut after an entry. It notes both neighbours; the grower places the threshold later."""
    test = growth.tests[growth.counts[N_TESTS]]
    test.kind, test.column, test.below, test.above = CUT, column, below, 1 - below
    test.limit = values[column, row_of(growth.order[column, position])]
    test.threshold = values[column, row_of(growth.order[column, position + 1])]
    growth.counts[N_TESTS] += 1


@inner_kernel
def write_groups(growth: Growth, column: int, codes: Array, sides: Array, count: int) -> None:
    test, first = growth.tests[growth.counts[N_TESTS]], growth.counts[N_MEMBERS]
    test.kind, test.column, test.first_member, test.n_members = GROUPS, column, first, count
    for line in range(count):
        growth.members[first + line, 0], growth.members[first + line, 1] = codes[line], sides[line]
    growth.counts[N_TESTS] += 1
    growth.counts[N_MEMBERS] += count


@inner_kernel
def _best_cut(entries: Array, side: Array, firsts: int, seconds: int, bar: int) -> tuple[int, int]:
    """Return the most rows that a cut sends the split's way, and 2 × its position + whether it is flipped."""
    choice, left_firsts, left_seconds = -1, 0, 0
    for index in range(len(entries) - 1):
        way = side[row_of(entries[index])]
        left_firsts += way == 0
        left_seconds += way == 1
        straight, flipped = left_firsts + seconds - left_seconds, left_seconds + firsts - left_firsts
        if max(straight, flipped) > bar and rank_of(entries[index]) != rank_of(entries[index + 1]):
            left = left_firsts + left_seconds
            if left >= 2 and firsts + seconds - left >= 2:
                bar, choice = max(straight, flipped), 2 * index + (flipped > straight)
    return (bar if choice >= 0 else 0), choice


@inner_kernel
def _best_groups(entries: Array, side: Array, even_side: int, codes: Array, sides: Array) -> tuple[int, int]:
    """Give each category the side of most of its rows. Return the rows agreeing and categories placed."""
    agreeing, count, start = 0, 0, 0
    while start < len(entries):
        end, firsts, seconds = start, 0, 0
        while end < len(entries) and rank_of(entries[end]) == rank_of(entries[start]):
            way = side[row_of(entries[end])]
            firsts += way == 0
            seconds += way == 1
            end += 1
        if firsts + seconds:
            codes[count] = rank_of(entries[start])
            sides[count] = even_side if firsts == seconds else seconds > firsts
            agreeing += max(firsts, seconds)
            count += 1
        start = end
    return agreeing, count


@inner_kernel
def _higher_side(entries: Array, side: Array, target: Array, firsts: int, seconds: int) -> int:
    first_sum = second_sum = 0.0
    for entry in entries:
        way, value = side[row_of(entry)], target[row_of(entry)] - target[row_of(entries[0])]
        first_sum += value if way == 0 else 0.0
        second_sum += value if way == 1 else 0.0
    return 0 if first_sum * seconds > second_sum * firsts else 1


@inner_kernel
def add_surrogates(
    growth: Growth,
    start: int,
    end: int,
    split_column: int,
    firsts: int,
    seconds: int,
    sample: Sample,
    settings: Settings,
    scratch: Scratch,
) -> None:
    """Append the best surrogates of a split that sent `firsts` and `seconds` rows to its two children."""
    side, found, order = scratch.side, scratch.found, growth.order
    majority = max(firsts, seconds)
    higher = _higher_side(order[len(found), start:end], side, sample.target, firsts, seconds)
    for column in range(len(found)):
        found[column].cuts = 0  # here, the rows that agree
        if column == split_column:
            continue
        known = start + count_known(order[column, start:end])
        known_firsts, known_seconds = firsts, seconds
        for entry in order[column, known:end]:
            known_firsts -= side[row_of(entry)] == 0
            known_seconds -= side[row_of(entry)] == 1
        entries = order[column, start:known]
        if sample.n_codes[column] < 0:
            agreeing, choice = _best_cut(entries, side, known_firsts, known_seconds, majority)
        else:
            choice = higher if known_firsts == known_seconds else int(known_seconds > known_firsts)
            agreeing, _ = _best_groups(entries, side, choice, scratch.table_code, scratch.marks)
            if known_firsts + known_seconds - agreeing < settings.least_misrouted:
                agreeing = 0
        found[column].cuts, found[column].choice = agreeing, choice
    for _ in range(MOST_SURROGATES):
        best = 0
        for column in range(len(found)):
            if found[column].cuts > found[best].cuts:
                best = column
        if found[best].cuts <= majority:
            return
        test, choice = growth.tests[growth.counts[N_TESTS]], found[best].choice
        test.agreement, found[best].cuts = found[best].cuts / (firsts + seconds), 0
        if sample.n_codes[best] < 0:
            write_cut(growth, sample.values, best, start + (choice >> 1), choice & 1)
        else:
            entries = order[best, start : start + count_known(order[best, start:end])]
            _, count = _best_groups(entries, side, choice, scratch.table_code, scratch.marks)
            write_groups(growth, best, scratch.table_code, scratch.marks, count)
