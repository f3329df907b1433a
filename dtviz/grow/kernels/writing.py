"""Appending a split to a Growth."""

from dtviz.compiled import inner_kernel
from dtviz.grow.kernels.entries import row_of
from dtviz.grow.kernels.records import BLANK_RANK, Array, Growth, Problem, Scratch
from dtviz.tree.layout import CUT, GROUPS


@inner_kernel
def write_cut(growth: Growth, values: Array, column: int, lower: int, upper: int, below: int) -> None:
    """Append a cut between two entries. It notes both their values; the grower places the threshold later."""
    split = growth.splits[growth.counts[0].splits]
    split.kind, split.column, split.below, split.above = CUT, column, below, 1 - below
    split.limit = values[column, row_of(growth.order[column, lower])]
    split.threshold = values[column, row_of(growth.order[column, upper])]
    growth.counts[0].splits += 1


@inner_kernel
def write_groups(growth: Growth, column: int, codes: Array, sides: Array, count: int) -> None:
    split, first = growth.splits[growth.counts[0].splits], growth.counts[0].members
    split.kind, split.column, split.first_member, split.n_members = GROUPS, column, first, count
    for line in range(count):
        growth.members[first + line, 0], growth.members[first + line, 1] = codes[line], sides[line]
    growth.counts[0].splits += 1
    growth.counts[0].members += count


@inner_kernel
def write_answers(growth: Growth, column: int, count: int, problem: Problem, scratch: Scratch) -> None:
    """Append the marked lines of the table as groups. The last line may be the blanks'."""
    codes, marks, blanks = scratch.table_code, scratch.marks, 0
    if codes[count - 1] == BLANK_RANK:
        count, blanks = count - 1, 1 + marks[count - 1]
        apart = 0
        for line in range(count):
            apart += marks[line]
        if not apart:  # it asks "blank or not", which a category that is absent here can answer too
            count = problem.n_codes[column]
            for code in range(count):
                codes[code], marks[code] = code, 0
    write_groups(growth, column, codes, marks, count)
    growth.splits[growth.counts[0].splits - 1].blanks = blanks
