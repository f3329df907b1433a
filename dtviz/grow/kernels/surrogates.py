"""Stand-ins for a split. `side` holds each row's child, or 2 if the split gives it none.

Agreement is by weight, and amounts within `slack` of each other are equal. Rows of no weight are not counted.
"""

from dtviz.compiled import inner_kernel
from dtviz.grow.kernels.entries import count_known, rank_of, row_of, weight_of
from dtviz.grow.kernels.records import MOST_SURROGATES, Array, Growth, Problem, Scratch
from dtviz.grow.kernels.writing import write_cut, write_groups

ROUNDING = 1e-11  # of a sum of weights
STRIDE = 32  # rows that are looked at one by one, before trying to pass over some


@inner_kernel
def weigh_sides(entries: Array, side: Array, weights: Array) -> tuple[float, float, int]:
    """Return the weight on each side, and the rows on both."""
    if not len(weights):  # whole numbers add up several times faster
        second_rows = unplaced = 0
        for entry in entries:
            way = int(side[row_of(entry)])
            second_rows, unplaced = second_rows + (way & 1), unplaced + (way >> 1)
        return float(len(entries) - unplaced - second_rows), float(second_rows), len(entries) - unplaced
    firsts, seconds, rows = 0.0, 0.0, 0
    for entry in entries:
        way, own = side[row_of(entry)], weight_of(entry, weights)
        firsts += own * (way == 0)
        seconds += own * (way == 1)
        rows += (way < 2) & (own > 0.0)
    return firsts, seconds, rows


@inner_kernel
def heavier_side(firsts: float, seconds: float, even_side: int) -> int:
    return even_side if abs(firsts - seconds) <= ROUNDING * (firsts + seconds) else int(seconds > firsts)


@inner_kernel
def _best_cut(
    entries: Array,
    side: Array,
    weights: Array,
    known: tuple[float, float, int],
    reach: int,
    bar: float,
    slack: float,
) -> tuple[float, int]:
    """Return the most that a cut sends the split's way, and 2 × its position + whether it is flipped.

    Only cuts within `reach` of either end can pass the bar.
    """
    firsts, seconds, rows = known
    choice, most, lead, left_rows, last = -1, 0.0, 0.0, 0, len(entries) - 1
    # With `lead` more firsts than seconds below it, a cut agrees on seconds + lead; flipped, firsts - lead.
    high, low = bar + slack - seconds, firsts - bar - slack
    skips = 3 * reach < last
    for start, end in ((0, reach), (last - reach, last)) if skips else ((0, last), (0, 0)):
        if start:
            rest = weigh_sides(entries[start:], side, weights)
            lead, left_rows = (firsts - rest[0]) - (seconds - rest[1]), rows - rest[2]
        while start < end:
            # An unweighted row moves the lead by 1, so this many cannot take it past either bound.
            calm = 0 if len(weights) else int(min(high - lead, lead - low))
            part = entries[start : min(end, start + max(calm, STRIDE)) + 1]
            if calm >= STRIDE:
                passed = weigh_sides(part[:-1], side, weights)
                lead, left_rows = lead + passed[0] - passed[1], left_rows + passed[2]
            for index in range(len(part) - 1 if calm < STRIDE else 0):
                way, own = side[row_of(part[index])], weight_of(part[index], weights)
                lead += own * (int(way == 0) - int(way == 1))
                left_rows += (way < 2) & (own > 0.0)
                if (
                    ((lead > high) | (lead < low))
                    and rank_of(part[index]) != rank_of(part[index + 1])
                    and 2 <= left_rows <= rows - 2
                ):
                    most = max(seconds + lead, firsts - lead)
                    choice = 2 * (start + index) + (firsts - lead > seconds + lead)
                    high, low = most + slack - seconds, firsts - most - slack
            start += len(part) - 1
    return most, choice


@inner_kernel
def _best_groups(
    entries: Array, side: Array, weights: Array, even_side: int, codes: Array, sides: Array
) -> tuple[float, int, int]:
    """Give each category its heavier side. Return what agrees, the rows that do not, and the categories."""
    agreeing, misrouted, count, start = 0.0, 0, 0, 0
    while start < len(entries):
        end, firsts, seconds, first_rows, second_rows = start, 0.0, 0.0, 0, 0
        while end < len(entries) and rank_of(entries[end]) == rank_of(entries[start]):
            way, own = side[row_of(entries[end])], weight_of(entries[end], weights)
            firsts += own * (way == 0)
            seconds += own * (way == 1)
            first_rows += (way == 0) & (own > 0.0)
            second_rows += (way == 1) & (own > 0.0)
            end += 1
        if first_rows + second_rows:
            codes[count], sides[count] = rank_of(entries[start]), heavier_side(firsts, seconds, even_side)
            agreeing += max(firsts, seconds)
            misrouted += first_rows if sides[count] else second_rows
            count += 1
        start = end
    return agreeing, misrouted, count


@inner_kernel
def _higher_side(entries: Array, side: Array, problem: Problem, firsts: float, seconds: float) -> int:
    first_sum = second_sum = 0.0
    for entry in entries:
        way, own = side[row_of(entry)], weight_of(entry, problem.weight)
        value = own * (problem.target[row_of(entry)] - problem.target[row_of(entries[0])])
        first_sum += value if way == 0 else 0.0
        second_sum += value if way == 1 else 0.0
    return 0 if first_sum * seconds > second_sum * firsts else 1


@inner_kernel
def add_surrogates(
    growth: Growth,
    start: int,
    end: int,
    split_column: int,
    sent: tuple[float, float, int],
    problem: Problem,
    scratch: Scratch,
) -> None:
    """Append the best surrogates of a split. `sent` is what `weigh_sides` gives for it."""
    side, found, order, weights = scratch.side, scratch.found, growth.order, problem.weight
    firsts, seconds, rows = sent
    majority, slack = max(firsts, seconds), ROUNDING * (firsts + seconds)
    # To beat the majority, one side of a cut must hold more of the smaller branch than of the larger.
    reach = end - start if len(weights) else end - start - int(abs(firsts - seconds))
    higher = -1
    for column in range(len(found)):
        found[column].score = 0.0  # here, what agrees
        if column == split_column or problem.n_codes[column] > problem.splitter.most_surrogate_categories:
            continue
        entries = order[column, start : start + count_known(order[column, start:end])]
        blank = weigh_sides(order[column, start + len(entries) : end], side, weights)
        known = firsts - blank[0], seconds - blank[1], rows - blank[2]
        if problem.n_codes[column] < 0:
            agreeing, choice = _best_cut(entries, side, weights, known, reach, majority, slack)
        else:
            if higher < 0:
                higher = _higher_side(order[len(found), start:end], side, problem, firsts, seconds)
            choice = heavier_side(known[0], known[1], higher)
            agreeing, misrouted, _ = _best_groups(
                entries, side, weights, choice, scratch.table_code, scratch.marks
            )
            if misrouted < problem.splitter.least_misrouted:
                agreeing = 0.0
        found[column].score, found[column].choice = agreeing, choice
    for _ in range(MOST_SURROGATES):
        best = 0
        for column in range(len(found)):
            if found[column].score > found[best].score + slack:
                best = column
        if found[best].score <= majority + slack:
            return
        split, choice = growth.splits[growth.counts[0].splits], found[best].choice
        split.agreement, found[best].score = found[best].score / (firsts + seconds), 0.0
        if problem.n_codes[best] < 0:
            lower = start + (choice >> 1)
            write_cut(growth, problem.values, best, lower, lower + 1, choice & 1)
        else:
            entries = order[best, start : start + count_known(order[best, start:end])]
            count = _best_groups(entries, side, weights, choice, scratch.table_code, scratch.marks)[2]
            write_groups(growth, best, scratch.table_code, scratch.marks, count)
