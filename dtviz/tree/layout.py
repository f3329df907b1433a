"""The records that a tree's arrays are made of. Kernels compile these in."""

from enum import IntEnum
from typing import Literal

import numpy as np

Criterion = Literal["entropy", "gini", "squared_error"]

NODE = np.dtype(
    [
        ("parent", "i4"),  # -1 at the root
        ("first_child", "i4"),  # children are consecutive, and come after their parent
        ("n_children", "i4"),  # 0 at a leaf
        ("depth", "i4"),
        ("first_split", "i4"),  # they are asked in turn: the node's own, then its surrogates
        ("n_splits", "i4"),
        ("origin", "i4"),  # this node's index in the tree as it was grown
        ("blanks", "i4"),  # where a new row goes that no split places: a branch, or a code below
        ("training_blanks", "i4"),  # the same for the rows that the tree grew on
        ("held_back", "i4"),  # 1 + a column of categories that lost only by the allowance for chance; or 0
        ("asks_surrogates", "?"),  # even if none was found
        ("stop", "i1"),  # a Stop
        ("by_hand", "?"),
    ],
    align=True,
)

STAYS = -1  # the node itself answers
BY_SHARE = -2  # the row goes down every branch, in proportion to its weight

# A cut into more than two ranges is a run of CUT splits, each of which leaves higher values to the next.
# One that only parts the blanks from the rest has an infinite threshold.
SPLIT = np.dtype(
    [
        ("limit", "f8"),  # CUT: the largest value that is below, however the comparison is written
        ("threshold", "f8"),  # CUT: the number as it is written
        ("agreement", "f8"),  # surrogates: the share of rows sent the split's way
        ("statistic", "f8"),  # of the test of significance that chose the split; 0 if none did
        ("log_p", "f8"),  # the natural logarithm of its adjusted p-value
        ("column", "i4"),
        ("below", "i4"),  # CUT: the branch on each side; -1 gives no answer
        ("above", "i4"),
        ("first_member", "i4"),  # GROUPS: its lines of (code, branch) in `members`, by ascending code
        ("n_members", "i4"),
        ("n_absent", "i4"),  # more lines follow those: the members that no training row at the node had
        ("blanks", "i4"),  # 1 + the branch that a blank takes as its own answer; 0 if it gives none
        ("kind", "i1"),
        ("comparison", "i1"),  # CUT: a Comparison
    ],
    align=True,
)

# A node in brief, for routing. Any node but a two-way CUT leads to itself, under an infinite limit.
STEP = np.dtype([("limit", "f8"), ("column", "u4"), ("child", "u4")])

CUT, GROUPS, BRANCHES = 0, 1, 2  # kinds of split; in BRANCHES the code is the branch

WEIGHT, MEAN, SQUARED_ERROR = 0, 1, 2  # a regression node's statistics; otherwise they are weights by class

EPSILON = 1e-6  # amounts of rows closer than this are equal
SMALLEST_SHARE = 1e-6  # no part of a training row goes down a branch with less of the weight than this


class Comparison(IntEnum):
    """Which values lie below a threshold."""

    AT_MOST = 0  # x ≤ t
    UNDER = 1  # x < t
    AT_MOST_NEARLY = 2  # x ≤ t + EPSILON, written x ≤ t


class Stop(IntEnum):
    """Why a node is a leaf."""

    NONE = 0
    PURE = 1
    NO_COLUMN = 2
    MAX_DEPTH = 3
    MIN_SAMPLES_SPLIT = 4
    MIN_SAMPLES_LEAF = 5
    NO_GAIN = 6
    MIN_GAIN = 7
    MIN_IMPURITY = 8
    EMPTY = 9
    BY_HAND = 10
    COLLAPSED = 11  # the learner took back a split that left as many training errors
    PRUNED = 12
    MAX_LEAVES = 13
    BY_CHANCE = 14  # no split gains more than chance would
    NOT_SIGNIFICANT = 15  # no column passed the test
