"""Splits as people state them: typed cuts, numbered groups, and a place for the blanks."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from dtviz.data.cells.dates import known_date, read_date
from dtviz.data.cells.numbers import read_clock, read_number
from dtviz.data.schema import Column, Schema
from dtviz.errors import DtvizError
from dtviz.grow.candidates import NodeSearch
from dtviz.tree.split import Branches, Cut, Groups, Split, branch_count

MOST_CUTS = 30
MICROSECONDS = 1e6
OWN_BRANCH = -1  # for the blanks

_BETWEEN_CUTS = re.compile(r"[;；，、]|,\s|,$")


def read_cuts(text: str, schema: Schema, position: int, values: np.ndarray) -> tuple[float, ...]:
    """In ascending order. `values` are the column's: 100,200 is two cuts if no value comes near 100,200."""
    column, with_comma = schema.columns[position], schema.form_of(schema.names[position]).decimal == ","
    low, high = np.nanmin(values, initial=np.inf), np.nanmax(values, initial=-np.inf)
    cuts: list[float] = []
    for piece in filter(None, map(str.strip, _BETWEEN_CUTS.split(text))):
        whole = [_value(column, piece, with_comma)]
        parts = [_value(column, part, with_comma) for part in re.split(r"[,\s]+", piece)]
        readable = [reading for reading in (whole, parts) if all(map(math.isfinite, reading))]
        if not readable:
            raise DtvizError(f"cuts.unreadable_{column.kind}", text=piece)
        cuts += max(readable, key=lambda reading: all(low <= cut <= high for cut in reading))
    if not 0 < len(cuts) <= MOST_CUTS:
        raise DtvizError("cuts.count", most=MOST_CUTS)
    for one, other in pairwise(sorted(cuts)):
        if one == other:
            raise DtvizError("cuts.repeated", cut=column.show(one))
    return tuple(sorted(cuts))


def _value(column: Column, text: str, with_comma: bool) -> float:
    if column.kind == "date":
        readings = {one for one in (*read_date(text), known_date(text)) if not math.isnan(one)}
        return readings.pop() / MICROSECONDS if len(readings) == 1 else math.nan
    if column.numbers == "clock":
        return read_clock(text)
    point, comma = read_number(text)
    return comma if with_comma and "," in text else point


def codes_present(search: NodeSearch, position: int) -> list[int]:
    """The categories that the node's rows have, without the code of a blank."""
    column, values = search.tree.schema.columns[position], search.values(position)
    return [int(code) for code in np.unique(values[values < column.n_codes - column.blank_branch])]


def as_groups(split: Groups | Branches, column: Column) -> Groups:
    if isinstance(split, Groups):
        return split
    return Groups(split.column, tuple((code,) for code in range(column.n_codes)))


def numbered_groups(search: NodeSearch, position: int, numbers: Sequence[int]) -> Groups:
    """`numbers` has a group for each of `codes_present`. A level that is absent goes with the one below."""
    column, present = search.tree.schema.columns[position], codes_present(search, position)
    places = dict(zip(present, np.unique(numbers, return_inverse=True)[1].tolist(), strict=True))
    if column.ranked:
        below = np.searchsorted(present, range(len(column.categories)), side="right") - 1
        places = {code: places[present[max(at, 0)]] for code, at in enumerate(below.tolist())}
    groups = [tuple(code for code in places if places[code] == one) for one in range(len(set(numbers)))]
    return Groups(position, tuple(groups))


def without_blanks(split: Split, column: Column) -> Cut | Groups:
    if isinstance(split, Cut):
        return replace(split, blanks=None)
    count = column.n_codes - column.blank_branch
    groups = (tuple(code for code in group if code < count) for group in as_groups(split, column).groups)
    return Groups(split.column, tuple(filter(None, groups)))


def with_blanks(split: Split, column: Column, branch: int) -> Cut | Groups:
    """Send the blanks down a branch, or one of their own."""
    plain = without_blanks(split, column)
    branch = branch if 0 <= branch < branch_count(plain, 0) else branch_count(plain, 0)
    if isinstance(plain, Cut):
        return replace(plain, blanks=branch)
    groups = [*plain.groups, *[()] * (branch == len(plain.groups))]
    groups[branch] += (column.n_codes - 1,) * column.blank_branch
    return Groups(split.column, tuple(groups), blanks=None if column.blank_branch else branch)


def blanks_branch(split: Split, column: Column) -> int | None:
    """As `with_blanks` takes it. None if the learner's rule places them."""
    branch = split.blanks
    if column.blank_branch and not isinstance(split, Cut):
        groups = enumerate(as_groups(split, column).groups)
        branch = next((place for place, group in groups if column.n_codes - 1 in group), None)
    return OWN_BRANCH if branch == branch_count(without_blanks(split, column), 0) else branch


def as_cut(split: Split, column: Column) -> Cut | None:
    """A split of a column's ranges as the cuts between its groups. None if a group has a gap."""
    if isinstance(split, Cut):
        return split
    count, ends = (
        column.n_codes - column.blank_branch,
        column.categories if column.edges is None else column.edges,
    )
    groups = as_groups(split, column).groups
    known = [own for group in groups if (own := [code for code in group if code < count])]
    codes = [code for group in known for code in group]
    blanks = next((branch for branch, group in enumerate(groups) if count in group), split.blanks)
    if codes != sorted(codes) or any(min(group, default=count) == count for group in groups[:-1]):
        return None
    return Cut(split.column, tuple(float(ends[group[-1]]) for group in known[:-1]), blanks=blanks)
