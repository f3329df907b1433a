"""CHAID (Kass, 1980): merge the categories that do not differ, then test the groups that are left.

`tester.groups` lists the groups by their earliest line of the cells, which holds the whole group's sums.
"""

import numpy as np

from dtviz.compiled import inner_kernel, kernel
from dtviz.grow.kernels.contingency import order_as_cart, pearson, pool, squares, tabulate
from dtviz.grow.kernels.records import (
    MOST_CATEGORIES_MERGED,
    TIE,
    Array,
    Growth,
    Problem,
    Reason,
    Scale,
    Scratch,
    Tester,
    Why,
)
from dtviz.grow.kernels.tails import log_chi_square_tail, log_choose, log_f_tail, log_stirling
from dtviz.grow.kernels.writing import write_groups


@inner_kernel
def _test(lines: Array, tester: Tester) -> tuple[float, float, float, float]:
    """Return χ² or F of these groups alone, both degrees of freedom, and log p."""
    freedom = len(lines) - 1.0
    if not tester.regression:
        statistic, classes, _ = pearson(lines, tester)
        freedom *= classes - 1
        return statistic, freedom, 0.0, log_chi_square_tail(statistic, freedom) if freedom else 0.0
    between, within, rows = squares(lines, tester.cells)
    residual = rows - len(lines)
    if not freedom or residual <= 0.0 or between == 0.0:
        return 0.0, freedom, max(residual, 0.0), 0.0
    statistic = between / freedom / (within / residual) if within else np.inf
    return statistic, freedom, residual, log_f_tail(statistic, freedom, residual)


@inner_kernel
def _likeness(first: int, second: int, tester: Tester) -> float:
    """log p of the groups at two places in the list, the lower first. It is worked out once."""
    one, other = tester.groups[first], tester.groups[second]
    slot = tester.slots[one], tester.slots[other]
    if np.isnan(tester.likeness[slot]):
        tester.pair[0], tester.pair[1] = one, other
        tester.likeness[slot] = _test(tester.pair, tester)[3]
    return tester.likeness[slot]


@inner_kernel
def _note(one: int, other: int, log_p: float, why: Why, column: int, tester: Tester) -> None:
    merge = tester.merges[tester.results[column].merges]
    merge.first, merge.second, merge.log_p, merge.why = one, other, log_p, why
    tester.results[column].merges += 1


@inner_kernel
def _join(one: int, other: int, tester: Tester, scratch: Scratch) -> None:
    pool(tester.cells[one], tester.cells[other], tester.regression)
    scratch.table_rows[one] += scratch.table_rows[other]
    tester.owner[other] = one


@inner_kernel
def _merge(
    first: int, second: int, count: int, why: Why, column: int, tester: Tester, scratch: Scratch
) -> int:
    """Merge the groups at two places, the lower first. Return how many are left."""
    one, other = tester.groups[first], tester.groups[second]
    _note(one, other, _likeness(first, second, tester), why, column, tester)
    _join(one, other, tester, scratch)
    for place in range(count):
        slot = tester.slots[tester.groups[place]]
        tester.likeness[tester.slots[one], slot] = tester.likeness[slot, tester.slots[one]] = np.nan
    for place in range(second, count - 1):
        tester.groups[place] = tester.groups[place + 1]
    return count - 1


@inner_kernel
def _partner(place: int, count: int, kind: Scale, lone_blank: bool, tester: Tester) -> int:
    """The place of the group that is most like this one, among those that it may merge with."""
    best, most = -1, -np.inf
    for other in range(count):
        low, high = min(place, other), max(place, other)
        if other != place and (
            kind == Scale.NOMINAL or high - low == 1 or (lone_blank and high == count - 1)
        ):
            likeness = _likeness(low, high, tester)
            if best < 0 or likeness > most + TIE:
                best, most = other, likeness
    return best


@inner_kernel
def _first_groups(
    entries: Array, lines: int, kind: Scale, column: int, problem: Problem, scratch: Scratch, tester: Tester
) -> int:
    """Start with a group for each line. Too many to compare in pairs are first pooled with neighbours."""
    pooled = lines - (kind == Scale.FLOATING)
    for line in range(lines):
        tester.owner[line] = scratch.sequence[line] = line
    if pooled > MOST_CATEGORIES_MERGED and kind == Scale.NOMINAL:
        order_as_cart(entries, problem, scratch)
    for part in range(MOST_CATEGORIES_MERGED if pooled > MOST_CATEGORIES_MERGED else 0):
        members = scratch.sequence[
            part * pooled // MOST_CATEGORIES_MERGED : (part + 1) * pooled // MOST_CATEGORIES_MERGED
        ]
        earliest = lines
        for line in members:
            earliest = min(earliest, line)
        for line in members:
            if line != earliest:
                _note(earliest, line, 0.0, Why.POOLED, column, tester)
                _join(earliest, line, tester, scratch)
    count = 0
    for line in range(lines):
        if tester.owner[line] == line:
            tester.groups[count], tester.slots[line], count = line, count, count + 1
    for first in range(count):
        for second in range(count):
            tester.likeness[first, second] = np.nan
    return count


@inner_kernel
def _place_blank(count: int, column: int, tester: Tester, scratch: Scratch) -> int:
    """Put the blank with the group that it is most like, if the groups then differ no less."""
    blank, cells = tester.groups[count - 1], tester.cells
    place = _partner(count - 1, count, Scale.FLOATING, True, tester)
    host, alone = tester.groups[place], _test(tester.groups[:count], tester)[3]
    for field in range(cells.shape[1]):
        tester.kept[field] = cells[host, field]
    pool(cells[host], cells[blank], tester.regression)
    together = _test(tester.groups[: count - 1], tester)[3]
    for field in range(cells.shape[1]):
        cells[host, field] = tester.kept[field]
    if together <= alone + TIE:
        return _merge(place, count - 1, count, Why.BLANK_JOINS, column, tester, scratch)
    _note(host, blank, _likeness(place, count - 1, tester), Why.BLANK_APART, column, tester)
    return count


@inner_kernel
def merge_categories(
    entries: Array, column: int, scale: float, problem: Problem, scratch: Scratch, tester: Tester
) -> None:
    """Group one column, and fill in its result. `scratch.marks` then has each line's group."""
    result, groups = tester.results[column], tester.groups
    lines = tabulate(entries, scale, problem, scratch, tester.cells, 0)
    kind = Scale.NOMINAL
    if tester.in_order[column]:
        kind = (
            Scale.FLOATING
            if lines and scratch.table_code[lines - 1] == tester.blank_code[column]
            else Scale.ORDINAL
        )
    result.kind, result.categories, result.merges, result.groups = kind, lines, 0, lines
    result.statistic = result.freedom = result.residual_freedom = result.log_p = result.raw_log_p = np.nan
    if lines < 2:
        return
    count = _first_groups(entries, lines, kind, column, problem, scratch, tester)
    aside = kind == Scale.FLOATING
    while count - aside > 2:
        first, second, most = 0, 1, -np.inf
        for low in range(count - aside - 1):
            for high in range(low + 1, count if kind == Scale.NOMINAL else low + 2):
                likeness = _likeness(low, high, tester)
                if likeness > most + TIE:
                    first, second, most = low, high, likeness
        if most <= tester.log_alpha_merge:
            break
        count = _merge(first, second, count, Why.ALIKE, column, tester, scratch)
    if aside:
        count = _place_blank(count, column, tester, scratch)
    while count > 1:
        small = 0
        for place in range(count):
            if scratch.table_rows[groups[place]] < scratch.table_rows[groups[small]]:
                small = place
        if scratch.table_rows[groups[small]] >= problem.min_leaf:
            break
        other = _partner(small, count, kind, aside and groups[count - 1] == lines - 1, tester)
        count = _merge(min(small, other), max(small, other), count, Why.TOO_SMALL, column, tester, scratch)
    place = 0
    for line in range(lines):  # a line's owner is always an earlier one
        scratch.marks[line] = place if tester.owner[line] == line else scratch.marks[tester.owner[line]]
        place += tester.owner[line] == line
    test_groups(count, column, tester)


@kernel
def test_groups(count: int, column: int, tester: Tester) -> None:
    """Test the listed groups, and allow for the ways in which the column could have made as many."""
    result, lines = tester.results[column], tester.results[column].categories
    result.groups = count
    if count < 2:
        return
    statistic, freedom, residual, log_p = _test(tester.groups[:count], tester)
    result.statistic, result.freedom, result.residual_freedom = statistic, freedom, residual
    if result.kind == Scale.NOMINAL:
        ways = log_stirling(lines, count, tester.work)
    elif result.kind == Scale.ORDINAL:
        ways = log_choose(lines - 1, count - 1)
    else:
        ways = np.logaddexp(
            log_choose(lines - 2, count - 2), np.log(count) + log_choose(lines - 2, count - 1)
        )
    result.raw_log_p, result.log_multiplier, result.log_p = log_p, ways, min(log_p + ways, 0.0)


@inner_kernel
def choose_by_merging(
    order: Array, start: int, end: int, scale: float, problem: Problem, scratch: Scratch, tester: Tester
) -> int:
    """Give every column its reason, and return the winner or -1. The earliest wins a tie."""
    found, results, winner = scratch.found, tester.results, -1
    for column in range(len(found)):
        merge_categories(order[column, start:end], column, scale, problem, scratch, tester)
        if results[column].groups < 2:
            found[column].reason = Reason.ALL_MERGED if results[column].categories > 1 else Reason.ONE_VALUE
        elif results[column].log_p > tester.log_alpha:
            found[column].reason = Reason.NOT_SIGNIFICANT
        else:
            found[column].reason = Reason.LOWER_SCORE
            if winner < 0 or results[column].log_p < results[winner].log_p - TIE:
                winner = column
    return winner


@inner_kernel
def write_merged(growth: Growth, column: int, problem: Problem, scratch: Scratch, tester: Tester) -> int:
    """Append the groups just merged. Return their number. A level with no row joins the next one up."""
    counts, result, codes = growth.counts[0], tester.results[column], scratch.table_code
    split, members = growth.splits[counts.splits], growth.members[counts.members :]
    write_groups(growth, column, codes, scratch.marks, result.categories)
    if result.kind == Scale.NOMINAL:
        return result.groups
    has_blank = result.kind == Scale.FLOATING
    levels, last = (
        problem.n_codes[column] - (tester.blank_code[column] >= 0),
        result.categories - 1 - has_blank,
    )
    split.n_members, split.n_absent, line = levels + has_blank, 0, 0
    for code in range(levels + has_blank):
        line += line < last and codes[line] < code
        members[code, 0], members[code, 1] = code, scratch.marks[line if code < levels else last + 1]
        if code < levels and codes[line] != code:
            absent = members[split.n_members + split.n_absent]
            absent[0], absent[1], split.n_absent = code, scratch.marks[line], split.n_absent + 1
    counts.members = split.first_member + split.n_members + split.n_absent
    return result.groups
