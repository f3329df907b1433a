"""Tables of categories against the target, and the sums that tests are made of.

A line of `cells` is one category or group, with statistics as in a Tree. Class weights play no part.
"""

from dtviz.compiled import inner_kernel, kernel
from dtviz.grow.kernels.categories import order_categories, tally_categories
from dtviz.grow.kernels.entries import class_of, rank_of, row_of, weight_of
from dtviz.grow.kernels.records import KNOWN, Array, Problem, Scratch, Tester
from dtviz.tree.kernels.measures import total
from dtviz.tree.layout import MEAN, SQUARED_ERROR, WEIGHT


@inner_kernel
def tabulate(
    entries: Array, scale: float, problem: Problem, scratch: Scratch, cells: Array, as_one: int
) -> int:
    """Fill a line for each category present, in code order, its weights times `scale`. Return how many.

    The first `as_one` entries share a line, whatever their values.
    """
    count = start = 0
    while start < len(entries):
        code, end, line = rank_of(entries[start]), start, cells[count]
        for field in range(len(line)):
            line[field] = 0.0
        # Measured from a row's own target, so that equal targets have no spread at all.
        origin, weight, offsets, squares = problem.target[row_of(entries[start])], 0.0, 0.0, 0.0
        while end < as_one or (end < len(entries) and rank_of(entries[end]) == code):
            own = weight_of(entries[end], problem.weight) * scale
            if problem.regression:
                offset = problem.target[row_of(entries[end])] - origin
                weight, offsets, squares = weight + own, offsets + own * offset, squares + own * offset**2
            else:
                line[class_of(entries[end])] += own
            end += 1
        if problem.regression:
            line[WEIGHT], line[MEAN] = weight, origin + offsets / weight
            line[SQUARED_ERROR] = max(squares - offsets * (offsets / weight), 0.0)
        scratch.table_code[count], scratch.table_rows[count] = code, end - start
        count, start = count + 1, end
    return count


@kernel
def order_as_cart(entries: Array, problem: Problem, scratch: Scratch) -> int:
    """Put the categories present into `scratch.sequence`, alike ones together. Return their number."""
    count, known = tally_categories(entries, problem, scratch), scratch.vectors[KNOWN]
    for label in range(len(known)):
        known[label] = 0.0
        for line in range(count):
            known[label] += scratch.table[line, label]
    order_categories(count, scratch)
    return count


@inner_kernel
def pool(into: Array, other: Array, regression: bool) -> None:
    if not regression:
        for label in range(len(into)):
            into[label] += other[label]
        return
    weight, gap = into[WEIGHT] + other[WEIGHT], other[MEAN] - into[MEAN]
    into[SQUARED_ERROR] += other[SQUARED_ERROR] + gap**2 * (into[WEIGHT] * other[WEIGHT] / weight)
    into[WEIGHT], into[MEAN] = weight, into[MEAN] + gap * (other[WEIGHT] / weight)


@inner_kernel
def pearson(lines: Array, tester: Tester) -> tuple[float, int, float]:
    """Return χ² of these lines of the cells, and the classes and rows among them."""
    cells, totals, classes = tester.cells, tester.totals, 0
    for label in range(cells.shape[1]):
        totals[label] = 0.0
        for line in lines:
            totals[label] += cells[line, label]
        classes += totals[label] > 0.0
    statistic, rows = 0.0, total(totals)
    for line in lines:
        size = total(cells[line])
        for label in range(cells.shape[1]):
            expected = size * totals[label]
            statistic += (cells[line, label] * rows - expected) ** 2 / (expected * rows) if expected else 0.0
    return statistic, classes, rows


@inner_kernel
def squares(lines: Array, cells: Array) -> tuple[float, float, float]:
    """Return the sums of squares between and within these lines, and their rows."""
    origin, rows, offsets, within, between = cells[lines[0], MEAN], 0.0, 0.0, 0.0, 0.0
    for line in lines:
        rows += cells[line, WEIGHT]
        offsets += cells[line, WEIGHT] * (cells[line, MEAN] - origin)
        within += cells[line, SQUARED_ERROR]
    for line in lines:
        between += cells[line, WEIGHT] * (cells[line, MEAN] - origin - offsets / rows) ** 2
    return between, within, rows
