"""How the rows of one segment differ from everyone, on columns that its conditions do not mention."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dtviz.cache import cached
from dtviz.data.dataset import Dataset
from dtviz.data.weights import effective_rows
from dtviz.project import Project
from dtviz.tree.conditions import conditions_at
from dtviz.tree.routing import single_leaves

MOST_TRAITS = 3
# A trait must be large enough to matter, and too large for chance among many columns and categories.
LEAST_DEVIATIONS, LEAST_STANDARD_ERRORS = 0.25, 4.0
FEWEST_ROWS = 5  # that have a category
MOST_ROWS_COMPARED = 100_000


@dataclass(frozen=True)
class Trait:
    column: int
    code: int | None  # the category whose share is given; None for a mean
    here: float
    everyone: float
    deviations: float  # how far apart they are, in everyone's standard deviations


@cached
def segment_traits(project: Project, leaf: int) -> list[Trait]:
    """Among the training rows; there are none to compare beside a stored tree."""
    if not project.has_working:
        return []

    tree, rows = project.tree, project.fit.dataset
    inside = single_leaves(tree, rows.recoded(tree.schema).values, training=True)[0] == leaf
    return traits(rows, inside, {condition.column for condition in conditions_at(tree, leaf)})


def traits(rows: Dataset, inside: np.ndarray, asked: set[int]) -> list[Trait]:
    """The largest differences first. `inside` marks the segment's rows."""
    samples = np.flatnonzero(inside), np.arange(0, len(rows), len(rows) // MOST_ROWS_COMPARED + 1)
    found, weights = [], rows.unit_weights
    for position, (column, line) in enumerate(zip(rows.schema.columns, rows.values, strict=True)):
        known = (own[~np.isnan(line[own]) & (weights[own] > 0)] for own in samples)
        here, everyone = (_Values(line[own], weights[own]) for own in known)
        if position in asked or len(here.values) < FEWEST_ROWS or len(set(everyone.ends)) < 2:
            continue
        trait = (
            _by_mean(position, here, everyone) if column.continuous else _by_share(position, here, everyone)
        )
        if trait.deviations >= max(
            LEAST_DEVIATIONS, LEAST_STANDARD_ERRORS / np.sqrt(effective_rows(here.weights))
        ):
            found.append(trait)
    return sorted(found, key=lambda trait: -trait.deviations)[:MOST_TRAITS]


class _Values(NamedTuple):
    values: np.ndarray
    weights: np.ndarray

    @property
    def ends(self) -> tuple[float, ...]:
        return (self.values.min(), self.values.max()) if len(self.values) else ()


def _by_mean(column: int, here: _Values, everyone: _Values) -> Trait:
    own, usual = (float(np.average(values, weights=weights)) for values, weights in (here, everyone))
    deviation = np.sqrt(np.average((everyone.values - usual) ** 2, weights=everyone.weights))
    return Trait(column, None, own, usual, abs(own - usual) / float(deviation))


def _by_share(column: int, here: _Values, everyone: _Values) -> Trait:
    """The category that is most over-represented. On the arcsine scale, a share's deviation is always 1."""
    count = int(max(*here.ends, *everyone.ends)) + 1
    sums = (np.bincount(codes.astype(np.intp), weights, count) for codes, weights in (here, everyone))
    own, usual = (line / line.sum() for line in sums)
    enough = np.bincount(here.values.astype(np.intp), minlength=count) >= FEWEST_ROWS
    gaps = 2 * (np.arcsin(np.sqrt(own)) - np.arcsin(np.sqrt(usual))) * enough
    code = int(gaps.argmax())
    return Trait(column, code, float(own[code]), float(usual[code]), float(gaps[code]))
