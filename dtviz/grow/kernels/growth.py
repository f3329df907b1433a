"""The growing loop: pop a node, search it, split it, push its children."""

from dtviz.compiled import inner_kernel, kernel
from dtviz.grow.kernels.categories import mark_groups, tally_categories
from dtviz.grow.kernels.entries import class_of, count_known, next_live, rank_of, row_of, weight_of
from dtviz.grow.kernels.partition import partition, partition_in_two
from dtviz.grow.kernels.records import (
    BLANK_OR_NOT,
    FALL,
    IMPURITY,
    MOST_SURROGATES,
    TIE,
    WORK,
    Array,
    Growth,
    Problem,
    Reason,
    Scratch,
)
from dtviz.grow.kernels.search import (
    choose,
    enter_node,
    held_back,
    leave_out_blanks,
    node_impurity,
    search_node,
)
from dtviz.grow.kernels.surrogates import add_surrogates, heavier_side, weigh_sides
from dtviz.grow.kernels.writing import write_answers, write_cut
from dtviz.tree.kernels.measures import total
from dtviz.tree.kernels.routing import first_outcome, outcome
from dtviz.tree.layout import BRANCHES, CUT, EPSILON, MEAN, SMALLEST_SHARE, SQUARED_ERROR, WEIGHT, Stop

CELLS_AT_A_TIME = 10_000_000  # searched in one call, so that the caller can show progress, or stop


@kernel
def describe(
    entries: Array,
    shares: Array,
    depth: int,
    statistics: Array,
    row_counts: Array,
    problem: Problem,
    work: Array,
) -> int:
    """Fill in a node's statistics. Return the stopping rule that holds before any search, if one does."""
    for field in range(len(statistics)):
        statistics[field] = 0.0
    for field in range(len(row_counts)):
        row_counts[field] = 0.0
    for index in range(len(entries) if len(row_counts) else 0):
        row_counts[class_of(entries[index])] += shares[index] if problem.fractional else 1.0
    weights, first = problem.weight, 0
    while first < len(entries) and weight_of(entries[first], weights) == 0.0:
        first += 1
    if first == len(entries):
        return Stop.EMPTY.value
    rows = float(len(entries))
    if problem.regression:
        origin, weight, offsets, squares = problem.target[row_of(entries[first])], 0.0, 0.0, 0.0
        for entry in entries:
            weight += weight_of(entry, weights)
            offsets += (problem.target[row_of(entry)] - origin) * weight_of(entry, weights)
        offset = offsets / weight
        for entry in entries:
            squares += (problem.target[row_of(entry)] - origin - offset) ** 2 * weight_of(entry, weights)
        statistics[WEIGHT], statistics[MEAN], statistics[SQUARED_ERROR] = weight, origin + offset, squares
        pure = squares == 0.0
    else:
        for index in range(len(entries)):
            share = shares[index] if problem.fractional else 1.0
            statistics[class_of(entries[index])] += share * weight_of(entries[index], weights)
        counts, live, most = row_counts if len(row_counts) else statistics, 0.0, 0.0
        for label in range(len(counts)):
            if statistics[label] > 0.0:
                live, most = live + counts[label], max(most, counts[label])
        rows, pure = total(counts), live - most < EPSILON
    if pure:
        return Stop.PURE.value
    if depth >= problem.max_depth:
        return Stop.MAX_DEPTH.value
    if rows < problem.min_split - EPSILON:
        return Stop.MIN_SAMPLES_SPLIT.value
    least_impurity = problem.min_impurity * (1 - TIE)
    if least_impurity > 0.0 and node_impurity(statistics, problem, work) < least_impurity:
        return Stop.MIN_IMPURITY.value
    if rows < 2 * problem.min_leaf - EPSILON:
        return Stop.MIN_SAMPLES_LEAF.value
    return Stop.NONE.value


@inner_kernel
def _why_none_won(found: Array) -> int:
    stop = Stop.NO_COLUMN.value
    for column in range(len(found)):
        reason = found[column].reason
        if reason == Reason.BY_CHANCE:
            return Stop.BY_CHANCE.value
        if reason == Reason.BRANCH_TOO_SMALL:
            stop = Stop.MIN_SAMPLES_LEAF.value if stop == Stop.NO_COLUMN else stop
        elif reason not in (Reason.ONE_VALUE.value, Reason.ONE_TARGET.value, Reason.MANY_VALUES.value):
            stop = Stop.NO_GAIN.value
    return stop


@kernel
def write_best(
    growth: Growth, start: int, end: int, column: int, problem: Problem, scratch: Scratch
) -> tuple[int, int]:
    """Append a column's best split. Return its branches, and the last entry below it if it is a cut."""
    found, line = scratch.found[column], growth.order[column]
    choice = found.choice
    if problem.n_codes[column] < 0:
        values, upper = problem.values[column], next_live(line, problem.weight, start + choice)
        write_cut(growth, problem.values, column, start + choice, upper, 0)
        growth.splits[growth.counts[0].splits - 1].blanks = found.blanks
        middle = values[row_of(line[start + choice])] / 2 + values[row_of(line[upper])] / 2
        while start + choice + 1 < upper and values[row_of(line[start + choice + 1])] < middle:
            choice += 1  # past rows of no weight
        return 2, choice
    if not (problem.splitter.two_groups or found.blanks):
        split = growth.splits[growth.counts[0].splits]
        split.kind, split.column = BRANCHES, column
        growth.counts[0].splits += 1
        return problem.n_codes[column], -1
    known = end if problem.splitter.blank_is_answer else start + count_known(line[start:end])
    leave_out_blanks(line[known:end], problem, scratch.amount, scratch.vectors)
    count = tally_categories(line[start:known], problem, scratch)
    branches = 2
    if problem.splitter.two_groups:
        mark_groups(count, choice, scratch)
    else:
        for place in range(count - 1):
            scratch.marks[place] = 0 if choice == BLANK_OR_NOT else place
        scratch.marks[count - 1], branches = found.blanks - 1, max(scratch.marks[count - 2] + 1, found.blanks)
    write_answers(growth, column, count, problem, scratch)
    return branches, -1


@inner_kernel
def _assign_branches(
    growth: Growth, index: int, branches: int, position: int, problem: Problem, scratch: Scratch
) -> int:
    """Give each row its branch, and count each branch in `table_rows`. Return the rows left without one.

    `position` is the last entry before a cut that the search found, which spares reading the values.
    """
    node, splits, sizes = growth.nodes[index], growth.splits, scratch.table_rows
    column, start, end = splits[node.first_split].column, growth.spans[index, 0], growth.spans[index, 1]
    entries = growth.order[column, start:end]
    known, unplaced, cuts = count_known(entries), 0, growth.counts[0].splits - node.first_split
    for branch in range(branches):
        sizes[branch] = 0.0
    if position >= 0 and known == len(entries):
        for place in range(known):
            scratch.side[row_of(entries[place])] = place > position
        sizes[0], sizes[1] = position + 1, known - position - 1
    else:
        for place in range(len(entries)):
            row, branch = row_of(entries[place]), splits[node.first_split].blanks - 1
            if place < known and position >= 0:
                branch = int(place > position)
            elif place < known and splits[node.first_split].kind == CUT:
                branch = first_outcome(splits, node.first_split, cuts, growth.members, problem.values, row)
            elif place < known:
                branch = outcome(splits, node.first_split, growth.members, float(rank_of(entries[place])))
            scratch.branch[row], scratch.side[row] = branch, branch if 0 <= branch < 2 else 2
            if branch < 0:
                unplaced += 1
            else:
                sizes[branch] += 1.0
    if not problem.blanks_follow:
        return unplaced
    sent = sizes[0], sizes[1], int(sizes[0] + sizes[1])
    if len(problem.weight):
        sent = weigh_sides(entries, scratch.side, problem.weight)
    node.training_blanks = heavier_side(sent[0], sent[1], problem.splitter.even_branch)
    for branch in range(branches if branches > 2 else 0):
        if not branch or sizes[branch] > sizes[node.training_blanks]:
            node.training_blanks = branch
    if splits[node.first_split].blanks:
        node.training_blanks = splits[node.first_split].blanks - 1
    if problem.surrogates and branches == 2 and not splits[node.first_split].blanks:
        add_surrogates(growth, start, end, column, sent, problem, scratch)
    for place in range(len(entries) if unplaced else 0):
        row = row_of(entries[place])
        # As in rpart, a row of no weight stays if its category is in neither group.
        if scratch.branch[row] < 0 and (place >= known or weight_of(entries[place], problem.weight) > 0.0):
            count = growth.counts[0].splits - node.first_split
            branch = first_outcome(splits, node.first_split, count, growth.members, problem.values, row)
            branch = node.training_blanks if branch < 0 else branch
            if branch >= 0:
                scratch.branch[row] = scratch.side[row] = branch
                sizes[branch] += 1.0
                unplaced -= 1
    return unplaced


@inner_kernel
def _share_blanks(entries: Array, branches: int, unplaced: int, problem: Problem, scratch: Scratch) -> int:
    """List the branches that rows with a blank go down, with their shares. Return their number."""
    weights, known, receiving = scratch.table_weight, 0.0, 0
    for branch in range(branches):
        weights[branch] = 0.0
    for entry in entries:
        if scratch.branch[row_of(entry)] >= 0:
            weight = scratch.amount[row_of(entry)] * weight_of(entry, problem.weight)
            weight *= problem.class_weight[class_of(entry)]
            weights[scratch.branch[row_of(entry)]] += weight
            known += weight
    for branch in range(branches):
        if weights[branch] > SMALLEST_SHARE * known:
            scratch.sequence[receiving], scratch.keys[receiving] = branch, weights[branch] / known
            scratch.table_rows[branch] += unplaced
            receiving += 1
    return receiving


@inner_kernel
def split_node(
    growth: Growth, index: int, branches: int, position: int, problem: Problem, scratch: Scratch
) -> bool:
    """Make the children of a node whose split is written. Return False if their rows need more room."""
    node, order, counts = growth.nodes[index], growth.order, growth.counts[0]
    start, end, unsorted = growth.spans[index, 0], growth.spans[index, 1], len(scratch.found)
    unplaced, receiving = _assign_branches(growth, index, branches, position, problem, scratch), 0
    if unplaced == end - start:  # a split made by hand, on rows that all lack its column
        node.stop = Stop.NO_COLUMN
        return True
    if unplaced and problem.fractional:
        receiving = _share_blanks(order[unsorted, start:end], branches, unplaced, problem, scratch)
    first = counts.nodes
    spans, cursor = growth.spans[first : first + branches], start
    for branch in range(branches):
        spans[branch, 0] = cursor
        cursor += int(scratch.table_rows[branch])
        spans[branch, 1] = cursor
    if cursor > order.shape[1]:
        counts.needed = cursor
        return False
    in_two = branches == 2 and not unplaced
    if in_two and not problem.fractional:
        partition_in_two(order[unsorted, start:end], scratch.side, scratch.spare)
    else:
        for entry in order[unsorted, start : end if in_two else start]:
            scratch.branch[row_of(entry)] = scratch.side[row_of(entry)]
        partition(order[unsorted], growth.shares, start, end, spans, receiving, scratch)
    node.first_child, node.n_children, node.n_splits = first, branches, counts.splits - node.first_split
    counts.nodes += branches
    any_open = False
    for child in range(first, first + branches):
        low, high = growth.spans[child, 0], growth.spans[child, 1]
        stop = describe(
            order[unsorted, low:high],
            growth.shares[low:high],
            node.depth + 1,
            growth.statistics[child],
            growth.row_counts[child],
            problem,
            scratch.vectors[WORK],
        )
        made = growth.nodes[child]
        made.depth, made.stop = node.depth + 1, stop
        if stop == Stop.NONE:
            growth.pending[counts.pending] = child
            counts.pending += 1
            any_open = True
    # A forced split may have another forced split beneath it, whatever the stopping rules say.
    for column in range(unsorted if any_open or node.by_hand else 0):
        if in_two:
            partition_in_two(order[column, start:end], scratch.side, scratch.spare)
        else:
            partition(order[column], growth.shares[:0], start, end, spans, receiving, scratch)
    return True


@inner_kernel
def has_room(growth: Growth, widest: int) -> bool:
    counts = growth.counts[0]
    return (
        counts.nodes + widest <= len(growth.nodes)
        and counts.splits + MOST_SURROGATES < len(growth.splits)
        and counts.members + (MOST_SURROGATES + 1) * widest <= len(growth.members)
    )


@kernel
def grow_nodes(growth: Growth, problem: Problem, scratch: Scratch, forced_branches: int, most: int) -> bool:
    """Decide up to `most` pending nodes. Return False, with nothing lost, if `growth` needs more room.

    With `forced_branches`, the first split is already written and is the root's split.
    """
    counts, unsorted = growth.counts[0], len(scratch.found)
    widest, cells = len(scratch.keys), 0
    while counts.pending and most and cells < CELLS_AT_A_TIME:
        if not has_room(growth, widest):
            return False
        counts.pending -= 1
        index = growth.pending[counts.pending]
        node, statistics = growth.nodes[index], growth.statistics[index]
        start, end, members = growth.spans[index, 0], growth.spans[index, 1], counts.members
        size = enter_node(
            growth.order[unsorted, start:end], growth.shares[start:end], statistics, problem, scratch
        )
        splits, branches, position = counts.splits, forced_branches, -1
        most -= 1
        cells += (end - start) * unsorted
        if problem.fractional:
            counts.copies += int(end - start - size[0])
        if not forced_branches:
            search_node(growth.order, start, end, size[0], problem, scratch, problem.splitter.measure != FALL)
            column = choose(scratch.found, problem, scratch.node[IMPURITY])
            node.held_back = 1 + held_back(scratch.found, problem.n_codes)
            if column < 0:
                node.stop = _why_none_won(scratch.found)
                continue
            if scratch.found[column].gain < problem.min_gain * (1 - TIE):
                node.stop = Stop.MIN_GAIN
                continue
            node.first_split = splits
            branches, position = write_best(growth, start, end, column, problem, scratch)
        if not split_node(growth, index, branches, position, problem, scratch):
            counts.splits, counts.members = splits, members
            counts.pending += 1
            return False
    return True
