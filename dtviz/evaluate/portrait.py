"""How the rows of one segment differ from everyone, on columns that its conditions do not mention."""

from dataclasses import dataclass

import numpy as np

from dtviz.data.dataset import Dataset
from dtviz.project import GrownProject, Project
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


def segment_traits(project: Project, leaf: int) -> list[Trait]:
    """Among the training rows; there are none to compare beside a stored tree."""
    if not isinstance(project, GrownProject):
        return []

    def work() -> list[Trait]:
        tree, rows = project.tree, project.fit.dataset
        inside = single_leaves(tree, rows.recoded(tree.schema).values, training=True)[0] == leaf
        return traits(rows, inside, {condition.column for condition in conditions_at(tree, leaf)})

    return project.remember("traits", (project.key, leaf), work)


def traits(rows: Dataset, inside: np.ndarray, asked: set[int]) -> list[Trait]:
    """The largest differences first. `inside` marks the segment's rows."""
    step, found = len(rows) // MOST_ROWS_COMPARED + 1, []
    for position, column in enumerate(rows.schema.columns):
        here, everyone = (
            line[~np.isnan(line)] for line in (rows.values[position, inside], rows.values[position, ::step])
        )
        if position in asked or len(here) < FEWEST_ROWS or not len(everyone) or not np.ptp(everyone):
            continue
        trait = _by_mean(position, here, everyone) if column.ordered else _by_share(position, here, everyone)
        if trait.deviations >= max(LEAST_DEVIATIONS, LEAST_STANDARD_ERRORS / np.sqrt(len(here))):
            found.append(trait)
    return sorted(found, key=lambda trait: -trait.deviations)[:MOST_TRAITS]


def _by_mean(column: int, here: np.ndarray, everyone: np.ndarray) -> Trait:
    means = float(here.mean()), float(everyone.mean())
    return Trait(column, None, *means, abs(means[0] - means[1]) / float(everyone.std()))


def _by_share(column: int, here: np.ndarray, everyone: np.ndarray) -> Trait:
    """The category that is most over-represented. On the arcsine scale, a share's deviation is always 1."""
    count = int(max(here.max(), everyone.max())) + 1
    own, usual = (
        np.bincount(codes.astype(np.intp), minlength=count) / len(codes) for codes in (here, everyone)
    )
    gaps = 2 * (np.arcsin(np.sqrt(own)) - np.arcsin(np.sqrt(usual))) * (own * len(here) >= FEWEST_ROWS)
    code = int(gaps.argmax())
    return Trait(column, code, float(own[code]), float(usual[code]), float(gaps[code]))
