"""The records that a tree's arrays are made of. Kernels compile these in."""

from enum import IntEnum

import numpy as np

NODE = np.dtype(
    [
        ("parent", "i4"),  # -1 at the root
        ("first_child", "i4"),  # children are consecutive, and come after their parent
        ("n_children", "i4"),  # 0 at a leaf
        ("depth", "i4"),
        ("first_test", "i4"),  # the split; its surrogates follow it, best first
        ("n_tests", "i4"),
        ("origin", "i4"),  # this node's index in the tree as it was grown
        ("stop", "i1"),  # a Stop
        ("fallback", "i1"),  # CART: where training sent rows that no test could place; -1 if they stayed
        ("by_hand", "?"),
    ],
    align=True,
)

TEST = np.dtype(
    [
        ("limit", "f8"),  # CUT: the first outcome is value <= limit, whatever the convention writes
        ("threshold", "f8"),  # CUT: the number as the convention writes it
        ("agreement", "f8"),  # surrogates: the share of rows sent the split's way
        ("column", "i4"),
        ("first_member", "i4"),  # GROUPS: its lines of (code, outcome) in `members`, by ascending code
        ("n_members", "i4"),
        ("kind", "i1"),
        ("flipped", "i1"),  # a CUT surrogate whose first outcome leads to the second child
    ],
    align=True,
)

# A node in brief, for routing. Any node but a CUT leads to itself, under an infinite limit.
STEP = np.dtype([("limit", "f8"), ("column", "u4"), ("child", "u4")])

CUT, GROUPS, BRANCHES = 0, 1, 2  # kinds of test; in BRANCHES the code is the outcome

ROWS, MEAN, SQUARED_ERROR = 0, 1, 2  # a regression node's statistics; otherwise they are rows by class

SMALLEST_SHARE = 1e-6  # C4.5 sends no part of a row down a branch with less of the weight than this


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
    COLLAPSED = 11  # J48 and rpart undo splits that leave as many training errors
    PRUNED = 12
