"""Splits as small values, and their place in a tree's arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from dtviz.tree.layout import BRANCHES, CUT, EPSILON, GROUPS, SPLIT, Comparison

Path = tuple[int, ...]  # branches taken from the root; () is the root


@dataclass(frozen=True, slots=True)
class Cut:
    """A branch for each range between ascending thresholds, the lowest first."""

    column: int  # position in Schema.columns
    thresholds: tuple[float, ...]
    comparison: Comparison = Comparison.AT_MOST
    blanks: int | None = None  # their branch, if a blank is an answer; it may be one after the last range


@dataclass(frozen=True, slots=True)
class Groups:
    """A branch for each group of category codes. A category in no group counts as a blank."""

    column: int
    groups: tuple[tuple[int, ...], ...]
    # CHAID: the levels that were put in a group only for lying next to it, as no row had them.
    absent: tuple[int, ...] = field(default=(), compare=False)
    blanks: int | None = None  # their branch, if a blank is an answer; its group may then be empty


@dataclass(frozen=True, slots=True)
class Branches:
    """A branch for every code of the column."""

    column: int
    blanks: None = None


Split = Cut | Groups | Branches


@dataclass(frozen=True, slots=True)
class Surrogate:
    """A stand-in for a split, asked when the split gives no branch."""

    split: Cut | Groups
    to: tuple[int, ...]  # for each of its own branches, the node's
    agreement: float


def limit_of(threshold: np.ndarray | float, comparison: Comparison) -> np.ndarray:
    """Return the largest value that lies below a threshold."""
    if comparison == Comparison.UNDER:
        return np.nextafter(threshold, -np.inf)
    return np.add(threshold, EPSILON if comparison == Comparison.AT_MOST_NEARLY else 0.0)


def branch_count(split: Split, n_codes: int) -> int:
    if isinstance(split, Cut):
        return max(len(split.thresholds), split.blanks or 0) + 1
    return len(split.groups) if isinstance(split, Groups) else n_codes


class SplitWriter:
    """Collects splits into a tree's `splits` and `members`."""

    def __init__(self) -> None:
        self._records: list[dict[str, float]] = []
        self._members: list[tuple[int, int]] = []

    def __len__(self) -> int:
        return len(self._records)

    def add(self, split: Split, to: Sequence[int] | None = None, agreement: float = 0.0) -> "SplitWriter":
        record: dict[str, float] = {"column": split.column, "agreement": agreement}
        to = to or range(branch_count(split, 0))
        if split.blanks is not None:
            record["blanks"] = 1 + split.blanks
        if isinstance(split, Cut):
            for position, threshold in enumerate(split.thresholds or (np.inf,)):
                cut = {"kind": CUT, "threshold": threshold, "comparison": split.comparison}
                limit = float(limit_of(threshold, split.comparison))
                self._records.append(record | cut | {"limit": limit, "below": to[position], "above": -1})
            self._records[-1]["above"] = to[len(split.thresholds)]
        elif isinstance(split, Groups):
            members = sorted((code, to[side]) for side, group in enumerate(split.groups) for code in group)
            span = {"first_member": len(self._members), "n_members": len(members)}
            if absent := set(split.absent):
                members += [member for member in members if member[0] in absent]
                span["n_absent"] = len(members) - span["n_members"]
            self._records.append(record | span | {"kind": GROUPS})
            self._members += members
        else:
            self._records.append(record | {"kind": BRANCHES})
        return self

    def arrays(self) -> tuple[np.ndarray, np.ndarray]:
        records = [tuple(record.get(name, 0) for name in SPLIT.names or ()) for record in self._records]
        return np.array(records, SPLIT), np.array(self._members, np.int32).reshape(-1, 2)


def read_splits(
    records: np.ndarray, members: np.ndarray, branches: int
) -> Iterator[tuple[Split, tuple[int, ...], float]]:
    """Yield one node's splits, each with the branches that it leads to and its agreement."""
    thresholds: list[float] = []
    to: list[int] = []
    for record in records:
        column, agreement = int(record["column"]), float(record["agreement"])
        blanks = int(record["blanks"]) - 1 if record["blanks"] else None
        if record["kind"] == BRANCHES:
            yield Branches(column), (), agreement
        elif record["kind"] == GROUPS:
            end = record["first_member"] + record["n_members"]
            codes, sides = members[record["first_member"] : end].T
            groups = tuple(tuple(codes[sides == side].tolist()) for side in range(branches))
            absent = tuple(members[end : end + record["n_absent"], 0].tolist())
            yield Groups(column, groups, absent, blanks), tuple(range(branches)), agreement
        else:
            thresholds += [float(record["threshold"])] * bool(record["threshold"] < np.inf)
            to.append(int(record["below"]))
            if record["above"] >= 0:
                cut = Cut(column, tuple(thresholds), Comparison(record["comparison"]), blanks)
                yield cut, (*to, int(record["above"])), agreement
                thresholds, to = [], []


def as_surrogate(split: Split, to: tuple[int, ...], agreement: float) -> Surrogate:
    """Groups are listed by their earliest category, whichever branch they lead to."""
    assert not isinstance(split, Branches)
    if isinstance(split, Groups):
        groups = split.groups
        to = tuple(sorted(to, key=lambda branch: groups[branch] or (np.inf,)))
        split = Groups(split.column, tuple(groups[branch] for branch in to))
    return Surrogate(split, to, agreement)
