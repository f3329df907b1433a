"""Splits as small values, and their place in a tree's arrays."""

from dataclasses import dataclass

import numpy as np

from dtviz.tree.layout import BRANCHES, CUT, GROUPS, TEST

Path = tuple[int, ...]  # branches taken from the root; () is the root


@dataclass(frozen=True, slots=True)
class Cut:
    """Values up to the threshold take the first branch (under rpart's convention, values below it)."""

    column: int  # position in Schema.columns
    threshold: float


@dataclass(frozen=True, slots=True)
class Groups:
    """A branch for each group of category codes. A category in no group counts as a blank."""

    column: int
    groups: tuple[tuple[int, ...], ...]


@dataclass(frozen=True, slots=True)
class Branches:
    """A branch for every code of the column."""

    column: int


Split = Cut | Groups | Branches


@dataclass(frozen=True, slots=True)
class Surrogate:
    """A stand-in for a CART split, asked when the split gives no side."""

    split: Split
    to: tuple[int, int]  # the child for its first and its second outcome
    agreement: float


def read_test(test: np.void, members: np.ndarray) -> Split:
    column = int(test["column"])
    if test["kind"] == CUT:
        return Cut(column, float(test["threshold"]))
    if test["kind"] == BRANCHES:
        return Branches(column)
    codes, outcomes = members[test["first_member"] : test["first_member"] + test["n_members"]].T
    count = max(int(outcomes.max()) + 1, 2)
    return Groups(column, tuple(tuple(codes[outcomes == side].tolist()) for side in range(count)))


def read_surrogate(test: np.void, members: np.ndarray) -> Surrogate:
    split, flipped = read_test(test, members), bool(test["flipped"])
    if isinstance(split, Groups) and split.groups[1] and split.groups[1] < (split.groups[0] or (2**31,)):
        split, flipped = Groups(split.column, split.groups[::-1]), True  # earliest category first
    return Surrogate(split, (1, 0) if flipped else (0, 1), float(test["agreement"]))


def write_test(split: Split, limit: float) -> tuple[np.ndarray, np.ndarray]:
    """Return one TEST record and its members. `limit` matters to a Cut alone."""
    test, members = np.zeros(1, TEST), np.empty((0, 2), np.int32)
    test["column"] = split.column
    if isinstance(split, Cut):
        test["kind"], test["threshold"], test["limit"] = CUT, split.threshold, limit
    elif isinstance(split, Groups):
        pairs = sorted((code, side) for side, group in enumerate(split.groups) for code in group)
        members = np.array(pairs, np.int32).reshape(-1, 2)
        test["kind"], test["n_members"] = GROUPS, len(members)
    else:
        test["kind"] = BRANCHES
    return test, members
