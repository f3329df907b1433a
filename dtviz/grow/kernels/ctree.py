"""Conditional inference (Hothorn, Hornik and Zeileis, 2006): a test picks the column, and only then a cut."""

import numpy as np

from dtviz.compiled import inner_kernel, kernel
from dtviz.grow.kernels.contingency import order_as_cart, pearson, squares, tabulate
from dtviz.grow.kernels.entries import blanks_first, class_of, count_known, rank_of, row_of, weight_of
from dtviz.grow.kernels.records import (
    KNOWN,
    LEFT,
    MOST_CATEGORIES_FOR_ALL_SUBSETS,
    TIE,
    Array,
    Growth,
    Problem,
    Reason,
    Scratch,
    Tester,
)
from dtviz.grow.kernels.rounding import round_cut
from dtviz.grow.kernels.tails import log_chi_square_tail
from dtviz.grow.kernels.writing import write_answers, write_cut
from dtviz.tree.kernels.measures import total
from dtviz.tree.layout import MEAN, WEIGHT

LEAST_SHARE = 0.01  # of a node's rows, on each side of a cut
RANKED_BY_STATISTIC = np.log(1.5e-154)  # as in partykit, which cannot tell smaller p-values apart
COLUMNS_TRIED = 2


@inner_kernel
def _number_against_target(
    entries: Array, in_any_order: Array, values: Array, problem: Problem, tester: Tester
) -> tuple[float, int, float]:
    """Return r² or η², the degrees of freedom (0 if the target has one value), and the rows' weight."""
    # Distances from the median, in units of the range, neither cancel nor overflow.
    middle = values[row_of(entries[len(entries) // 2])]
    unit = 0.5 / max(values[row_of(entries[len(entries) - 1])] / 2 - values[row_of(entries[0])] / 2, 1e-300)
    origin, middle = problem.target[row_of(entries[0])], middle * unit
    regression = problem.regression
    rows = xs = x_squares = ys = y_squares = products = 0.0
    sizes, sums = tester.totals, tester.kept
    for label in range(len(sizes)):
        sizes[label] = sums[label] = 0.0
    # Rows in the table's order are read faster than sorted ones.
    for entry in in_any_order if len(in_any_order) == len(entries) else entries:
        own, x = weight_of(entry, problem.weight), values[row_of(entry)] * unit - middle
        x_squares += own * x * x
        if regression:
            y = problem.target[row_of(entry)] - origin
            rows, xs, ys = rows + own, xs + own * x, ys + own * y
            y_squares, products = y_squares + own * y * y, products + own * x * y
        else:
            sizes[class_of(entry)] += own
            sums[class_of(entry)] += own * x
    if regression:
        x_spread, y_spread = x_squares - xs * xs / rows, y_squares - ys * (ys / rows)
        if min(x_spread, y_spread) <= 0.0:
            return 0.0, 0, rows
        return (products - xs * ys / rows) ** 2 / x_spread / y_spread, 1, rows
    rows, xs, between, classes = total(sizes), total(sums), 0.0, 0
    for label in range(len(sizes)):
        if sizes[label] > 0.0:
            between += (sums[label] - sizes[label] * xs / rows) ** 2 / sizes[label]
            classes += 1
    x_spread = x_squares - xs * xs / rows
    return (between / x_spread, classes - 1, rows) if x_spread > 0.0 else (0.0, 0, rows)


@inner_kernel
def _categories_against_target(lines: int, problem: Problem, tester: Tester) -> tuple[float, int, float]:
    """As `_number_against_target`, for the first lines of the cells."""
    for line in range(lines):
        tester.groups[line] = line
    if problem.regression:
        between, within, rows = squares(tester.groups[:lines], tester.cells)
        return (between / (between + within), lines - 1, rows) if between + within else (0.0, 0, rows)
    chi_square, classes, rows = pearson(tester.groups[:lines], tester)
    return chi_square / rows, (lines - 1) * (classes - 1), rows


@inner_kernel
def _test_column(
    order: Array,
    start: int,
    end: int,
    column: int,
    scale: float,
    problem: Problem,
    scratch: Scratch,
    tester: Tester,
) -> int:
    """Fill in a column's result, but for the adjustment, and its reason so far. Return the tests made.

    If a blank is an answer, numbers are also tested as blank or not, and the stronger test stands.
    """
    found, result, known = (
        scratch.found[column],
        tester.results[column],
        count_known(order[column, start:end]),
    )
    answered, tests = end - start if problem.splitter.blank_is_answer else known, 0
    result.statistic = result.freedom = result.log_p = result.raw_log_p = np.nan
    found.reason, ordered = Reason.ONE_VALUE, problem.n_codes[column] < 0
    for turn in range(1 + (ordered and known < answered)):
        as_numbers, lines = ordered and not turn, 0
        entries = order[column, start : start + (known if as_numbers else answered)]
        if len(entries) < 2 or rank_of(entries[0]) == rank_of(entries[len(entries) - 1]):
            continue
        if as_numbers:
            in_any_order = order[len(order) - 1, start:end]
            effect, freedom, rows = _number_against_target(
                entries, in_any_order, tester.values[column], problem, tester
            )
            rows *= scale
        else:
            lines = tabulate(entries, scale, problem, scratch, tester.cells, known * turn)
            effect, freedom, rows = _categories_against_target(lines, problem, tester)
        tests += freedom > 0
        found.reason = Reason.LOWER_SCORE if tests else Reason.ONE_TARGET
        statistic = max(rows - 1, 0.0) * effect
        log_p = log_chi_square_tail(statistic, float(freedom)) if freedom else np.nan
        if freedom and not log_p >= result.raw_log_p:
            result.effect, result.rows, result.freedom, result.categories = effect, rows, freedom, lines
            result.statistic, result.raw_log_p = statistic, log_p
    return tests


@inner_kernel
def _two_sides(left: Array, left_weight: float, known: Array, weight: float, spread: float) -> float:
    """χ² / n of two sides, given by class; or η², given by centred sums and the `spread` of all the rows."""
    if not 0.0 < left_weight < weight:
        return 0.0
    effect = 0.0
    for label in range(len(left)):
        below = spread or known[label]
        if below > 0.0:
            effect += (left[label] - known[label] * (left_weight / weight)) ** 2 / below
    return effect * weight / (left_weight * (weight - left_weight))


@kernel
def score_sides(
    lefts: Array, left_weights: Array, known: Array, weight: float, spread: float, out: Array
) -> None:
    for index in range(len(out)):
        out[index] = _two_sides(lefts[index], left_weights[index], known, weight, spread)


@kernel
def least_rows(rows: int, problem: Problem) -> float:
    return max(problem.min_leaf, np.ceil(LEAST_SHARE * rows))


@inner_kernel
def _best_cut(entries: Array, least: float, problem: Problem, scratch: Scratch) -> tuple[int, float]:
    """The last entry below the best cut, or -1; and its score, with 1 for the spread that all cuts share."""
    known, left, regression, weight = scratch.vectors[KNOWN], scratch.vectors[LEFT], problem.regression, 0.0
    for label in range(len(known)):
        known[label] = left[label] = 0.0
    for entry in entries:
        own = weight_of(entry, problem.weight)
        known[class_of(entry)] += scratch.amount[row_of(entry)] if regression else own
        weight += own
    best, bar, left_weight = -1, 0.0, 0.0
    for index in range(len(entries) - int(least)):
        entry, own = entries[index], weight_of(entries[index], problem.weight)
        left[class_of(entry)] += scratch.amount[row_of(entry)] if regression else own
        left_weight += own
        if index + 1 >= least and rank_of(entry) != rank_of(entries[index + 1]):
            score = _two_sides(left, left_weight, known, weight, 1.0 * regression)
            if score > bar:
                best, bar = index, score * (1.0 + TIE)
    return best, bar


@inner_kernel
def _move(line: int, sign: float, sums: Array, cells: Array, regression: bool) -> float:
    """Add a category to some sums, or take it out. Return the change in weight."""
    if regression:
        sums[0] += sign * cells[line, WEIGHT] * (cells[line, MEAN] - cells[0, MEAN])
        return sign * cells[line, WEIGHT]
    for label in range(len(sums)):
        sums[label] += sign * cells[line, label]
    return sign * total(cells[line])


@inner_kernel
def _best_groups(entries: Array, least: float, problem: Problem, scratch: Scratch, tester: Tester) -> int:
    """Mark each category's side. Return their number, or 0 if no grouping will do."""
    regression, cells, marks = problem.regression, tester.cells, scratch.marks
    count = tabulate(entries, 1.0, problem, scratch, cells, 0)
    every = count <= MOST_CATEGORIES_FOR_ALL_SUBSETS
    if not every:
        order_as_cart(entries, problem, scratch)
    known, left, weight = scratch.vectors[KNOWN], scratch.vectors[LEFT], 0.0
    for label in range(len(known)):
        known[label] = left[label] = 0.0
    for line in range(count):
        weight += _move(line, 1.0, known, cells, regression)
    best, bar, left_rows, left_weight = 0, 0.0, 0.0, 0.0
    for step in range(1, 1 << (count - 1) if every else count):
        # Counting in binary, where bit i is category i + 1: the bits that change are the lowest few.
        changed, line = step ^ (step - 1) if every else 1, 1 if every else scratch.sequence[step - 1]
        while changed:
            sign = 1.0 if changed == 1 else -1.0
            left_weight += _move(line, sign, left, cells, regression)
            left_rows += sign * scratch.table_rows[line]
            changed, line = changed >> 1, line + 1
        if least <= left_rows <= len(entries) - least:
            score = _two_sides(left, left_weight, known, weight, 1.0 * regression)
            if score > bar:
                best, bar = step, score * (1.0 + TIE)
    for place in range(count):
        if every:
            marks[place] = 2 * best >> place & 1
        else:
            marks[scratch.sequence[place]] = place < best
    for line in range(count - 1, -1, -1):
        marks[line] ^= marks[0]
    return count if best else 0


@inner_kernel
def write_best_cut(
    growth: Growth, start: int, end: int, column: int, problem: Problem, scratch: Scratch, tester: Tester
) -> tuple[int, int]:
    """Append a column's best split, if it has one. Return its branches, and a cut's entry."""
    entries, least = growth.order[column, start:end], least_rows(end - start, problem)
    known = count_known(entries)
    entries = entries if problem.splitter.blank_is_answer else entries[:known]
    if problem.n_codes[column] >= 0:
        count = _best_groups(entries, least, problem, scratch, tester)
        if count:
            write_answers(growth, column, count, problem, scratch)
        return 2 if count else 0, -1
    line, blanks, first = entries, len(entries) - known, 0
    position, score = _best_cut(entries, least, problem, scratch)
    if blanks:
        turned = scratch.spare[: len(entries)]
        blanks_first(entries, known, turned)
        other, other_score = _best_cut(turned, least, problem, scratch)
        if other >= blanks and other_score > score * (1.0 + TIE):
            line, first, position = turned, blanks, other
    if position < 0:
        return 0, -1
    if problem.splitter.blank_is_answer:
        position = round_cut(line, first, first + known, position, column, least, problem, scratch)[0] - first
    write_cut(growth, problem.values, column, start + position, start + position + 1, 0)
    growth.splits[growth.counts[0].splits - 1].blanks = 1 if first else 2 if blanks else 0
    return 2, position


@inner_kernel
def _merit(results: Array, column: int, by_statistic: bool) -> float:
    return np.log(results[column].statistic) if by_statistic else -results[column].log_p


@inner_kernel
def test_columns(
    order: Array, start: int, end: int, scale: float, problem: Problem, scratch: Scratch, tester: Tester
) -> None:
    """Test every column, allowing for their number."""
    found, results, tested = scratch.found, tester.results, 0
    for column in range(len(found)):
        tested += _test_column(order, start, end, column, scale, problem, scratch, tester)
    for column in range(len(found)):
        if found[column].reason == Reason.LOWER_SCORE:
            result = results[column]
            result.log_multiplier = np.log(tested)
            result.log_p = result.raw_log_p + result.log_multiplier
            if result.raw_log_p > -40.0:  # below it, 1 - (1 - p)^M is M·p to the last digit
                result.log_p = np.log(-np.expm1(tested * np.log1p(-np.exp(result.raw_log_p))))
            if result.log_p >= tester.log_alpha:
                found[column].reason = Reason.NOT_SIGNIFICANT


@inner_kernel
def likeliest_link(found: Array, results: Array) -> int:
    """The best column that is still in the running, or -1. The later one wins a tie."""
    by_statistic, best = False, -1
    for column in range(len(found)):
        by_statistic |= (
            found[column].reason == Reason.LOWER_SCORE and results[column].log_p < RANKED_BY_STATISTIC
        )
    for column in range(len(found)):
        if found[column].reason != Reason.LOWER_SCORE or (
            by_statistic and results[column].log_p >= RANKED_BY_STATISTIC
        ):
            continue
        if best < 0 or _merit(results, column, by_statistic) >= _merit(results, best, by_statistic) - TIE:
            best = column
    return best
