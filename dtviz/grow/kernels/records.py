"""What the growing kernels are handed. Python allocates all of it."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

Array = np.ndarray

# An entry of a sorted column is one int64: the value's rank (or code), the row's class, the row.
# A scan then reads a single stream, and a partition moves a single word.
CLASS_SHIFT, RANK_SHIFT = 28, 35
ROW_MASK, CLASS_MASK = (1 << CLASS_SHIFT) - 1, (1 << (RANK_SHIFT - CLASS_SHIFT)) - 1
BLANK_RANK = (1 << 28) - 1  # blanks sort last

TIE = 1e-9  # relative: a later candidate must beat the best so far by more than this
NOISE = 1e-14  # of a node's scale: differences below it are rounding
MOST_CATEGORIES_FOR_ALL_SUBSETS = 14
MOST_CATEGORIES_MERGED = 256  # by CHAID, which compares them in pairs
MOST_SURROGATES = 5

GAIN, GAIN_RATIO, FALL = range(3)  # what scores a split; the last is the fall in Gini or squared error
BY_SCORE, BY_MERGING, BY_INFERENCE = range(3)  # how a node is searched; the last two are CHAID's and ctree's


class Reason(IntEnum):
    """Why a candidate won or lost. The lower-case names are public."""

    CHOSEN = 0
    LOWER_SCORE = 1
    TIE = 2
    BELOW_AVERAGE_GAIN = 3
    BRANCH_TOO_SMALL = 4
    ONE_VALUE = 5
    NO_GAIN = 6
    PENALTY = 7
    MANY_VALUES = 8
    NOT_SPLIT = 9  # the best, but a stopping rule or pruning made the node a leaf
    OVERRULED = 10  # the best, but the user chose another
    BY_HAND = 11
    SKIPPED = 12  # a grouping that the ordered search need not try
    LOWER_GAIN = 13  # a cut of C4.5's, which picks among cuts by gain rather than ratio
    TOO_CLOSE = 14  # a cut between values that J48 takes for equal
    BY_CHANCE = 15  # it loses, or gains nothing, once what it could gain by chance is taken off
    ONE_TARGET = 16  # the rows that have the column all have the same target
    NOT_SIGNIFICANT = 17
    ALL_MERGED = 18  # CHAID was left with one group
    LESS_ROUND = 19  # a cut that scores a little more than the round one


# The best split of one column at one node.
FOUND = np.dtype(
    [
        ("score", "f8"),  # gain, gain ratio, or CART's improvement per unit of the node's weight
        ("gain", "f8"),  # the decrease of impurity, less the penalty
        ("penalty", "f8"),
        ("choice", "i8"),  # which cut or grouping: see the search that fills it; -1 if there is none
        ("blanks", "i8"),  # as in a SPLIT record
        ("cuts", "i8"),  # how many cuts or categories the penalty counts
        ("reason", "i8"),  # LOWER_SCORE while the column is in the running
    ]
)


class Splitter(NamedTuple):
    """How a learner searches a node: how it scores candidates, and which it admits."""

    measure: int
    search: int = BY_SCORE
    two_groups: bool = False  # of categories; or else there may be more branches
    least_gain: float = -np.inf  # a candidate must lower impurity by this much,
    least_gain_share: float = 0.0  # and by this share of the node's impurity besides
    margin: float = 0.0  # scores closer than this are equal; without one, TIE is relative
    least_gap: float = 0.0  # there is no cut between values closer than this
    share_beside_cut: float = 0.0  # of the mean rows per class, needed on each side of a cut
    penalises_cuts: bool = False  # by the logarithm of their number
    needs_average_gain: bool = False
    allows_for_chance: bool = False  # a column is charged what its many cuts or categories gain by luck
    blank_is_answer: bool = False  # it is searched as one more value, which may lie at either end
    two_large_branches: bool = False  # the smallest leaf is asked of two branches, not of all
    # A column is no candidate where its known rows have one target: cutting them only peels rows off.
    needs_mixed_rows: bool = False
    even_branch: int = 0  # of a row that no surrogate places, if the branches are equal
    least_misrouted: int = 0  # rows, by a surrogate on categories, or it is discarded
    most_surrogate_categories: int = 30  # a column of more, such as names, would leave with every export


class Problem(NamedTuple):
    """The training table and the recipe, in the form that kernels read."""

    values: Array
    target: Array
    weight: Array  # by row, near 1; empty if the rows have no weights
    n_codes: Array  # by column; -1 if it is cut in order
    many_valued: Array  # by column: J48 leaves these out of the average gain
    round_unit: Array  # by column: cuts are round multiples of it, or 0 to leave them where they score best
    drift: Array  # by column: for each row, how much more it gains by luck for drifting, as the target does
    design_effect: float  # how many rows say as much as one, since they come in groups
    class_weight: Array
    xlogx: Array  # x·log2(x) for whole x, when every weight is whole; otherwise empty
    splitter: Splitter
    regression: bool
    weighted: bool  # the rows have weights, or some class weight is not 1
    fractional: bool  # rows can be divided
    blanks_follow: bool  # a row with a blank follows a surrogate, or else the larger branch
    surrogates: bool
    max_depth: int
    min_split: float
    min_leaf: float
    min_gain: float
    min_impurity: float


class Scratch(NamedTuple):
    """Working space for one thread."""

    amount: Array  # by row: its share at the current node or, for regression, its weighted, centred target
    branch: Array  # by row: where the current split sends it
    side: Array  # the same in one byte, for two-way splits: 0, 1, or 2 for neither
    spare: Array  # entries on their way through a partition
    spare_shares: Array
    table: Array  # for each category present (or branch), its weight by class or its centred sum
    table_weight: Array
    table_rows: Array
    table_code: Array
    keys: Array  # by line of the table
    sequence: Array  # lines of the table, sorted by key
    marks: Array  # by line of the table, or by branch
    vectors: Array  # a few lines with one number for each class
    node: Array  # of the entered one: see the names below
    found: Array  # FOUND, by column


TOTAL, KNOWN, LEFT, WORK, MORE_WORK = range(5)  # lines of Scratch.vectors
NODE_WEIGHT, IMPURITY, LUCK = range(3)  # in Scratch.node; the last is what a fixed split gains on noise
BLANK_OR_NOT = 1  # a choice of C4.5's, in place of a branch for each category


class Growth(NamedTuple):
    """A subtree under construction."""

    order: Array  # a line of entries for each column, and a last one in no particular order
    shares: Array  # beside that last line, if rows can be divided
    nodes: Array
    statistics: Array
    row_counts: Array  # as in a Tree; its lines are empty if the rows have no weights
    spans: Array  # each node's start and end in `order`
    pending: Array  # a stack of nodes to split; the top one's span ends last
    splits: Array
    members: Array
    counts: Array  # one record of COUNTS


# How much of a Growth is in use. `copies` is the entries searched, less the rows that they add up to.
COUNTS = np.dtype([(name, "i8") for name in ("nodes", "pending", "splits", "members", "copies", "needed")])


class Scale(IntEnum):
    """A column at a node, as CHAID sees it."""

    NOMINAL = 0
    ORDINAL = 1
    FLOATING = 2  # ordinal, with a blank that may join any group


# The test of one column at one node.
TESTED = np.dtype(
    [
        ("statistic", "f8"),  # NaN if the column was not tested
        ("freedom", "f8"),
        ("residual_freedom", "f8"),  # of an F test
        ("raw_log_p", "f8"),
        ("log_multiplier", "f8"),  # of CHAID's groupings, or ctree's columns
        ("log_p", "f8"),  # adjusted
        ("effect", "f8"),  # ctree: r², η² or χ² / n
        ("rows", "f8"),  # ctree: that n
        ("kind", "i8"),  # a Scale
        ("categories", "i8"),  # ctree: 0 if it tested numbers as such
        ("groups", "i8"),
        ("merges", "i8"),
    ]
)


class Why(IntEnum):
    """Why CHAID merged two groups, or did not."""

    ALIKE = 0
    BLANK_JOINS = 1
    BLANK_APART = 2
    TOO_SMALL = 3
    POOLED = 4


MERGE = np.dtype([("first", "i8"), ("second", "i8"), ("log_p", "f8"), ("why", "i8")])


class Tester(NamedTuple):
    """What the tests of significance need: their levels, and working space for one thread."""

    regression: bool
    log_alpha: float
    log_alpha_merge: float
    values: Array  # the problem's, but a level is its rank among those that the table has
    in_order: Array  # by column
    blank_code: Array  # by column; -1 if it has none
    results: Array  # TESTED, by column
    cells: Array  # a line of statistics for each category present
    owner: Array  # by line: the one that it was merged into
    slots: Array  # by line: its place in `likeness`
    groups: Array
    likeness: Array  # log p of pairs of groups; NaN until it is needed
    merges: Array  # MERGE, of the last column merged
    pair: Array
    totals: Array  # these two are as wide as the cells
    kept: Array
    work: Array
