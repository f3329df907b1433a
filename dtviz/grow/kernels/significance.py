"""The search of the learners that split only where a test says so, and their growing loop.

The other learners' loop does not call into these, so they are compiled only when first used.
"""

from dtviz.compiled import inner_kernel, kernel
from dtviz.grow.kernels.chaid import choose_by_merging, merge_categories, write_merged
from dtviz.grow.kernels.ctree import COLUMNS_TRIED, likeliest_link, test_columns, write_best_cut
from dtviz.grow.kernels.growth import CELLS_AT_A_TIME, has_room, split_node
from dtviz.grow.kernels.records import BY_MERGING, TIE, Array, Growth, Problem, Reason, Scratch, Tester
from dtviz.grow.kernels.search import enter_node
from dtviz.tree.kernels.measures import total
from dtviz.tree.layout import WEIGHT, Stop

EVERY_COLUMN = -1


@kernel
def weight_scale(statistics: Array, effective_rows: float, problem: Problem) -> float:
    """Makes a node's row weights add up to its effective rows (Kish), which is what a test may count."""
    return effective_rows / (statistics[WEIGHT] if problem.regression else total(statistics))


@inner_kernel
def _divide(
    growth: Growth,
    start: int,
    end: int,
    column: int,
    scale: float,
    problem: Problem,
    scratch: Scratch,
    tester: Tester,
) -> tuple[int, int]:
    """Append a tested column's split, if it has one. Return its branches, and a cut's entry."""
    if problem.splitter.search != BY_MERGING:
        return write_best_cut(growth, start, end, column, problem, scratch, tester)
    merge_categories(growth.order[column, start:end], column, scale, problem, scratch, tester)
    return write_merged(growth, column, problem, scratch, tester), -1


@inner_kernel
def _decide(
    growth: Growth, start: int, end: int, scale: float, problem: Problem, scratch: Scratch, tester: Tester
) -> tuple[int, int]:
    """Give every column of the entered node its result and reason, and divide the winner."""
    found, results, winner = scratch.found, tester.results, -1
    merging = problem.splitter.search == BY_MERGING
    if merging:
        winner = choose_by_merging(growth.order, start, end, scale, problem, scratch, tester)
    else:
        test_columns(growth.order, start, end, scale, problem, scratch, tester)
    for _ in range(COLUMNS_TRIED):
        column = winner if merging else likeliest_link(found, results)
        if column < 0:
            break
        branches, position = _divide(growth, start, end, column, scale, problem, scratch, tester)
        found[column].reason = Reason.CHOSEN if branches else Reason.BRANCH_TOO_SMALL
        if branches:
            split = growth.splits[growth.counts[0].splits - 1]
            split.statistic, split.log_p = results[column].statistic, results[column].log_p
            for other in range(len(found)):
                if found[other].reason == Reason.LOWER_SCORE and (
                    results[column].log_p - TIE <= results[other].log_p <= results[column].log_p + TIE
                ):
                    found[other].reason = Reason.TIE
            return branches, position
    return 0, -1


@kernel
def search_tested(
    growth: Growth, end: int, column: int, scale: float, problem: Problem, scratch: Scratch, tester: Tester
) -> int:
    """Test every column of the entered node; or, given a tested one, append its split. Return the branches.

    The two share an entry, since each entry compiles the whole search again.
    """
    if column == EVERY_COLUMN:
        return _decide(growth, 0, end, scale, problem, scratch, tester)[0]
    return _divide(growth, 0, end, column, scale, problem, scratch, tester)[0]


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
def grow_tested(growth: Growth, problem: Problem, scratch: Scratch, tester: Tester, most: int) -> bool:
    """As `grow_nodes`. No row is ever divided here, so a split needs no more room than its parent had."""
    counts, unsorted, cells = growth.counts[0], len(scratch.found), 0
    while counts.pending and most and cells < CELLS_AT_A_TIME:
        if not has_room(growth, len(scratch.keys)):
            return False
        counts.pending -= 1
        index = growth.pending[counts.pending]
        node, statistics = growth.nodes[index], growth.statistics[index]
        start, end = growth.spans[index, 0], growth.spans[index, 1]
        size = enter_node(
            growth.order[unsorted, start:end], growth.shares[start:end], statistics, problem, scratch
        )
        most, cells = most - 1, cells + (end - start) * unsorted
        scale = weight_scale(statistics, size[1], problem)
        branches, position = _decide(growth, start, end, scale, problem, scratch, tester)
        if not branches:
            node.stop = _why_none_won(scratch.found)
            continue
        node.first_split = counts.splits - 1
        split_node(growth, index, branches, position, problem, scratch)
    return True
