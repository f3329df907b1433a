"""The search of the learners that split only where a test says so, and their growing loop.

The other learners' loop does not call into these, so they are compiled only when first used.
"""

import numpy as np

from dtviz.compiled import inner_kernel, kernel
from dtviz.grow.kernels.chaid import choose_by_merging, merge_categories, write_merged
from dtviz.grow.kernels.ctree import COLUMNS_TRIED, likeliest_link, test_columns, write_best_cut
from dtviz.grow.kernels.growth import CELLS_AT_A_TIME, has_room, split_node
from dtviz.grow.kernels.records import (
    N_MEMBERS,
    N_PENDING,
    N_TESTS,
    TIE,
    Bench,
    Growth,
    Reason,
    Sample,
    Scratch,
    Settings,
)
from dtviz.grow.kernels.search import enter_node
from dtviz.tree.kernels.measures import total
from dtviz.tree.layout import WEIGHT, Stop

Array = np.ndarray


@kernel
def weight_scale(statistics: Array, effective_rows: float, settings: Settings) -> float:
    """Makes a node's row weights add up to its effective rows (Kish), which is what a test may count."""
    return effective_rows / (statistics[WEIGHT] if settings.regression else total(statistics))


@kernel
def divide(
    entries: Array,
    column: int,
    scale: float,
    tests: Array,
    members: Array,
    sample: Sample,
    settings: Settings,
    scratch: Scratch,
    bench: Bench,
) -> tuple[int, int]:
    """Write a tested column's split as the first of `tests`. Return its branches, and a cut's entry."""
    if not bench.merges:
        return write_best_cut(entries, column, tests, members, sample, settings, scratch, bench)
    merge_categories(entries, column, scale, sample, settings, scratch, bench)
    return write_merged(column, tests, members, sample, scratch, bench), -1


@kernel
def decide(
    order: Array,
    start: int,
    end: int,
    scale: float,
    tests: Array,
    members: Array,
    sample: Sample,
    settings: Settings,
    scratch: Scratch,
    bench: Bench,
) -> tuple[int, int]:
    """Give every column of the entered node its result and reason, and `divide` the winner."""
    found, results, winner = scratch.found, bench.results, -1
    if bench.merges:
        winner = choose_by_merging(order, start, end, scale, sample, settings, scratch, bench)
    else:
        test_columns(order, start, end, scale, sample, settings, scratch, bench)
    for _ in range(COLUMNS_TRIED):
        column = winner if bench.merges else likeliest_link(found, results)
        if column < 0:
            break
        entries = order[column, start:end]
        branches, position = divide(entries, column, scale, tests, members, sample, settings, scratch, bench)
        found[column].reason = Reason.CHOSEN if branches else Reason.BRANCH_TOO_SMALL
        if branches:
            tests[0].statistic, tests[0].log_p = results[column].statistic, results[column].log_p
            for other in range(len(found)):
                if found[other].reason == Reason.LOWER_SCORE and (
                    results[column].log_p - TIE <= results[other].log_p <= results[column].log_p + TIE
                ):
                    found[other].reason = Reason.TIE
            return branches, position
    return 0, -1


@inner_kernel
def _why_none_won(found: Array) -> int:
    stop = Stop.NO_COLUMN.value
    for column in range(len(found)):
        if found[column].reason == Reason.BRANCH_TOO_SMALL:
            return Stop.MIN_SAMPLES_LEAF.value
        if found[column].reason in (Reason.NOT_SIGNIFICANT.value, Reason.ALL_MERGED.value):
            stop = Stop.NOT_SIGNIFICANT.value
    return stop


@kernel
def grow_tested(
    growth: Growth, sample: Sample, settings: Settings, scratch: Scratch, bench: Bench, most: int
) -> bool:
    """As `grow_nodes`. No row is ever divided here, so a split needs no more room than its parent had."""
    counts, unsorted, cells = growth.counts, len(scratch.found), 0
    while counts[N_PENDING] and most and cells < CELLS_AT_A_TIME:
        if not has_room(growth, len(scratch.keys)):
            return False
        counts[N_PENDING] -= 1
        index = growth.pending[counts[N_PENDING]]
        node, statistics = growth.nodes[index], growth.statistics[index]
        start, end = growth.spans[index, 0], growth.spans[index, 1]
        size = enter_node(
            growth.order[unsorted, start:end], growth.shares[start:end], statistics, sample, settings, scratch
        )
        most, cells = most - 1, cells + (end - start) * unsorted
        tests, members = growth.tests[counts[N_TESTS] :], growth.members[counts[N_MEMBERS] :]
        scale = weight_scale(statistics, size[1], settings)
        branches, position = decide(
            growth.order, start, end, scale, tests, members, sample, settings, scratch, bench
        )
        if not branches:
            node.stop = _why_none_won(scratch.found)
            continue
        node.first_test, tests[0].first_member = counts[N_TESTS], counts[N_MEMBERS]
        counts[N_TESTS] += 1
        counts[N_MEMBERS] += tests[0].n_members + tests[0].n_absent
        split_node(growth, index, branches, position, sample, settings, scratch)
    return True
