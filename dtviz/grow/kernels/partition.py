"""Sharing a node's sorted entries among its children, keeping their order."""

import numpy as np

from dtviz.compiled import inner_kernel
from dtviz.grow.kernels.entries import row_of
from dtviz.grow.kernels.records import Array, Scratch


@inner_kernel
def partition_in_two(entries: Array, side: Array, spare: Array) -> None:
    """Move side 0 to the front. Each entry is written to both places, so no branch is mispredicted."""
    firsts = seconds = np.uint64(0)
    for entry in entries:
        way = np.uint64(side[row_of(entry)])
        entries[firsts] = spare[seconds] = entry
        firsts += np.uint64(1) - way
        seconds += way
    rest = entries[firsts:]
    for index in range(len(rest)):
        rest[index] = spare[index]


@inner_kernel
def partition(
    line: Array, shares: Array, start: int, end: int, spans: Array, receiving: int, scratch: Scratch
) -> None:
    """Deal entries to the children's `spans`, with their shares if `shares` is not empty.

    A row with no branch goes to each of the first `receiving` branches in `scratch.sequence`, weighted by
    `scratch.keys`. With none, it stays behind.
    """
    cursor = scratch.marks
    for branch in range(len(spans)):
        cursor[branch] = spans[branch, 0]
    for index in range(end - start):
        scratch.spare[index] = line[start + index]
        if len(shares):
            scratch.spare_shares[index] = shares[start + index]
    for index in range(end - start):
        entry = scratch.spare[index]
        own = scratch.branch[row_of(entry)]
        for copy in range(1 if own >= 0 else receiving):
            branch = own if own >= 0 else scratch.sequence[copy]
            line[cursor[branch]] = entry
            if len(shares):
                shares[cursor[branch]] = scratch.spare_shares[index] * (
                    1.0 if own >= 0 else scratch.keys[copy]
                )
            cursor[branch] += 1
