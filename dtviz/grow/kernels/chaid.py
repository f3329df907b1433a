"""CHAID (Kass, 1980): merge the categories that do not differ, then test the groups that are left.

`bench.groups` lists the groups by their earliest line of the cells, which holds the whole group's sums.
"""

import numpy as np

from dtviz.compiled import inner_kernel, kernel
from dtviz.grow.kernels.contingency import order_as_cart, pearson, pool, squares, tabulate
from dtviz.grow.kernels.records import (
    ALIKE,
    BLANK_APART,
    BLANK_JOINS,
    FLOATING,
    MOST_CATEGORIES_MERGED,
    NOMINAL,
    ORDINAL,
    POOLED,
    TIE,
    TOO_SMALL,
    Bench,
    Reason,
    Sample,
    Scratch,
    Settings,
)
from dtviz.grow.kernels.tails import log_chi_square_tail, log_choose, log_f_tail, log_stirling
from dtviz.tree.layout import GROUPS

Array = np.ndarray


@inner_kernel
def _test(lines: Array, bench: Bench, regression: bool) -> tuple[float, float, float, float]:
    """Return χ² or F of these groups alone, both degrees of freedom, and log p."""
    freedom = len(lines) - 1.0
    if not regression:
        statistic, classes, _ = pearson(lines, bench)
        freedom *= classes - 1
        return statistic, freedom, 0.0, log_chi_square_tail(statistic, freedom) if freedom else 0.0
    between, within, rows = squares(lines, bench.cells)
    residual = rows - len(lines)
    if not freedom or residual <= 0.0 or between == 0.0:
        return 0.0, freedom, max(residual, 0.0), 0.0
    statistic = between / freedom / (within / residual) if within else np.inf
    return statistic, freedom, residual, log_f_tail(statistic, freedom, residual)


@inner_kernel
def _likeness(first: int, second: int, bench: Bench, regression: bool) -> float:
    """log p of the groups at two places in the list, the lower first. It is worked out once."""
    one, other = bench.groups[first], bench.groups[second]
    slot = bench.slots[one], bench.slots[other]
    if np.isnan(bench.likeness[slot]):
        bench.pair[0], bench.pair[1] = one, other
        bench.likeness[slot] = _test(bench.pair, bench, regression)[3]
    return bench.likeness[slot]


@inner_kernel
def _note(one: int, other: int, log_p: float, why: int, column: int, bench: Bench) -> None:
    step = bench.steps[bench.results[column].steps]
    step.first, step.second, step.log_p, step.why = one, other, log_p, why
    bench.results[column].steps += 1


@inner_kernel
def _join(one: int, other: int, bench: Bench, scratch: Scratch, regression: bool) -> None:
    pool(bench.cells[one], bench.cells[other], regression)
    scratch.table_rows[one] += scratch.table_rows[other]
    bench.owner[other] = one


@inner_kernel
def _merge(
    first: int,
    second: int,
    count: int,
    why: int,
    column: int,
    bench: Bench,
    scratch: Scratch,
    regression: bool,
) -> int:
    """Merge the groups at two places, the lower first. Return how many are left."""
    one, other = bench.groups[first], bench.groups[second]
    _note(one, other, _likeness(first, second, bench, regression), why, column, bench)
    _join(one, other, bench, scratch, regression)
    for place in range(count):
        slot = bench.slots[bench.groups[place]]
        bench.likeness[bench.slots[one], slot] = bench.likeness[slot, bench.slots[one]] = np.nan
    for place in range(second, count - 1):
        bench.groups[place] = bench.groups[place + 1]
    return count - 1


@inner_kernel
def _partner(place: int, count: int, kind: int, lone_blank: bool, bench: Bench, regression: bool) -> int:
    """The place of the group that is most like this one, among those that it may merge with."""
    best, most = -1, -np.inf
    for other in range(count):
        low, high = min(place, other), max(place, other)
        if other != place and (kind == NOMINAL or high - low == 1 or (lone_blank and high == count - 1)):
            likeness = _likeness(low, high, bench, regression)
            if best < 0 or likeness > most + TIE:
                best, most = other, likeness
    return best


@inner_kernel
def _first_groups(
    entries: Array,
    lines: int,
    kind: int,
    column: int,
    sample: Sample,
    settings: Settings,
    scratch: Scratch,
    bench: Bench,
) -> int:
    """Start with a group for each line. Too many to compare in pairs are first pooled with neighbours."""
    pooled = lines - (kind == FLOATING)
    for line in range(lines):
        bench.owner[line] = scratch.sequence[line] = line
    if pooled > MOST_CATEGORIES_MERGED and kind == NOMINAL:
        order_as_cart(entries, sample, settings, scratch)
    for part in range(MOST_CATEGORIES_MERGED if pooled > MOST_CATEGORIES_MERGED else 0):
        members = scratch.sequence[
            part * pooled // MOST_CATEGORIES_MERGED : (part + 1) * pooled // MOST_CATEGORIES_MERGED
        ]
        earliest = lines
        for line in members:
            earliest = min(earliest, line)
        for line in members:
            if line != earliest:
                _note(earliest, line, 0.0, POOLED, column, bench)
                _join(earliest, line, bench, scratch, settings.regression)
    count = 0
    for line in range(lines):
        if bench.owner[line] == line:
            bench.groups[count], bench.slots[line], count = line, count, count + 1
    for first in range(count):
        for second in range(count):
            bench.likeness[first, second] = np.nan
    return count


@inner_kernel
def _place_blank(count: int, column: int, bench: Bench, scratch: Scratch, regression: bool) -> int:
    """Put the blank with the group that it is most like, if the groups then differ no less."""
    blank, cells = bench.groups[count - 1], bench.cells
    place = _partner(count - 1, count, FLOATING, True, bench, regression)
    host, alone = bench.groups[place], _test(bench.groups[:count], bench, regression)[3]
    for field in range(cells.shape[1]):
        bench.kept[field] = cells[host, field]
    pool(cells[host], cells[blank], regression)
    together = _test(bench.groups[: count - 1], bench, regression)[3]
    for field in range(cells.shape[1]):
        cells[host, field] = bench.kept[field]
    if together <= alone + TIE:
        return _merge(place, count - 1, count, BLANK_JOINS, column, bench, scratch, regression)
    _note(host, blank, _likeness(place, count - 1, bench, regression), BLANK_APART, column, bench)
    return count


@kernel
def merge_categories(
    entries: Array,
    column: int,
    scale: float,
    sample: Sample,
    settings: Settings,
    scratch: Scratch,
    bench: Bench,
) -> None:
    """Group one column, and fill in its result. `scratch.marks` then has each line's group."""
    regression, result, groups = settings.regression, bench.results[column], bench.groups
    lines = tabulate(entries, scale, sample, regression, scratch, bench.cells)
    kind = NOMINAL
    if bench.in_order[column]:
        kind = FLOATING if lines and scratch.table_code[lines - 1] == bench.blank_code[column] else ORDINAL
    result.kind, result.categories, result.steps, result.groups = kind, lines, 0, lines
    result.statistic = result.freedom = result.residual_freedom = result.log_p = result.raw_log_p = np.nan
    if lines < 2:
        return
    count, aside = (
        _first_groups(entries, lines, kind, column, sample, settings, scratch, bench),
        kind == FLOATING,
    )
    while count - aside > 2:
        first, second, most = 0, 1, -np.inf
        for low in range(count - aside - 1):
            for high in range(low + 1, count if kind == NOMINAL else low + 2):
                likeness = _likeness(low, high, bench, regression)
                if likeness > most + TIE:
                    first, second, most = low, high, likeness
        if most <= bench.log_alpha_merge:
            break
        count = _merge(first, second, count, ALIKE, column, bench, scratch, regression)
    if aside:
        count = _place_blank(count, column, bench, scratch, regression)
    while count > 1:
        small = 0
        for place in range(count):
            if scratch.table_rows[groups[place]] < scratch.table_rows[groups[small]]:
                small = place
        if scratch.table_rows[groups[small]] >= settings.min_leaf:
            break
        other = _partner(small, count, kind, aside and groups[count - 1] == lines - 1, bench, regression)
        count = _merge(
            min(small, other), max(small, other), count, TOO_SMALL, column, bench, scratch, regression
        )
    place = 0
    for line in range(lines):  # a line's owner is always an earlier one
        scratch.marks[line] = place if bench.owner[line] == line else scratch.marks[bench.owner[line]]
        place += bench.owner[line] == line
    test_groups(count, column, regression, bench)


@kernel
def test_groups(count: int, column: int, regression: bool, bench: Bench) -> None:
    """Test the listed groups, and allow for the ways in which the column could have made as many."""
    result, lines = bench.results[column], bench.results[column].categories
    result.groups = count
    if count < 2:
        return
    statistic, freedom, residual, log_p = _test(bench.groups[:count], bench, regression)
    result.statistic, result.freedom, result.residual_freedom = statistic, freedom, residual
    if result.kind == NOMINAL:
        ways = log_stirling(lines, count, bench.work)
    elif result.kind == ORDINAL:
        ways = log_choose(lines - 1, count - 1)
    else:
        ways = np.logaddexp(
            log_choose(lines - 2, count - 2), np.log(count) + log_choose(lines - 2, count - 1)
        )
    result.raw_log_p, result.log_multiplier, result.log_p = log_p, ways, min(log_p + ways, 0.0)


@inner_kernel
def choose_by_merging(
    order: Array,
    start: int,
    end: int,
    scale: float,
    sample: Sample,
    settings: Settings,
    scratch: Scratch,
    bench: Bench,
) -> int:
    """Give every column its reason, and return the winner or -1. The earliest wins a tie."""
    found, results, winner = scratch.found, bench.results, -1
    for column in range(len(found)):
        merge_categories(order[column, start:end], column, scale, sample, settings, scratch, bench)
        if results[column].groups < 2:
            found[column].reason = Reason.ALL_MERGED if results[column].categories > 1 else Reason.ONE_VALUE
        elif results[column].log_p > bench.log_alpha:
            found[column].reason = Reason.NOT_SIGNIFICANT
        else:
            found[column].reason = Reason.LOWER_SCORE
            if winner < 0 or results[column].log_p < results[winner].log_p - TIE:
                winner = column
    return winner


@inner_kernel
def write_merged(
    column: int, tests: Array, members: Array, sample: Sample, scratch: Scratch, bench: Bench
) -> int:
    """Write the groups just merged as the first of `tests`. A level with no row goes with the next one up."""
    test, result, codes = tests[0], bench.results[column], scratch.table_code
    test.kind, test.column, test.n_members, test.n_absent = GROUPS, column, result.categories, 0
    if result.kind == NOMINAL:
        for line in range(result.categories):
            members[line, 0], members[line, 1] = codes[line], scratch.marks[line]
        return result.groups
    has_blank = result.kind == FLOATING
    levels, last = sample.n_codes[column] - (bench.blank_code[column] >= 0), result.categories - 1 - has_blank
    test.n_members, line = levels + has_blank, 0
    for code in range(levels + has_blank):
        line += line < last and codes[line] < code
        members[code, 0], members[code, 1] = code, scratch.marks[line if code < levels else last + 1]
        if code < levels and codes[line] != code:
            absent = members[test.n_members + test.n_absent]
            absent[0], absent[1], test.n_absent = code, scratch.marks[line], test.n_absent + 1
    return result.groups
