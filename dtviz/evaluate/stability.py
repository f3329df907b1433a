"""How often each column would win the root, had the rows been a little different."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from dtviz.data.dataset import Dataset
from dtviz.data.folds import is_heavy, run_folds
from dtviz.evaluate.effort import in_turn
from dtviz.fit import Fit
from dtviz.grow.kernels.records import Reason
from dtviz.grow.recipe import Recipe
from dtviz.grow.significance import search_at
from dtviz.project import Project

RESAMPLES, RESAMPLES_IF_LARGE, LARGE_ROWS = 100, 20, 50_000


@dataclass(frozen=True, eq=False)
class Stability:
    columns: tuple[str, ...]
    shares: np.ndarray  # of the resamples, by column; the rest found no split
    resamples: int

    @property
    def ranking(self) -> list[int]:
        return np.argsort(-self.shares, kind="stable").tolist()


def root_stability(projects: Sequence[Project]) -> list[Stability]:
    """Bootstrap the training rows, alike for every project. Pruning and hand edits play no part."""
    return in_turn(
        lambda one: one.cache.result(_stability, one.training_rows, one.seed, one.recipe),
        projects,
        "stability",
    )


def _stability(rows: Dataset, seed: int, recipe: Recipe) -> Stability:
    rows = rows.without_weightless()
    count = RESAMPLES if len(rows) < LARGE_ROWS else RESAMPLES_IF_LARGE
    work = partial(_root_winners, rows, replace(recipe, max_depth=0), seed)
    wins = run_folds(work, range(count), "stability", heavy=is_heavy(rows))
    return Stability(rows.schema.names, np.mean(wins, axis=0), count)


def resampled(rows: Dataset, seed: int, resample: int, most: int | None = None) -> Dataset:
    """Drawn with repeats: whole groups where there are groups, and else rows. With `most`, about so many."""
    random, share = np.random.default_rng([seed, resample]), min((most or len(rows)) / len(rows), 1.0)
    if rows.groups is None:
        return rows.take(random.integers(len(rows), size=round(share * len(rows))))
    groups = np.unique(rows.groups, return_inverse=True)[1]
    count = int(groups.max()) + 1
    times = np.bincount(random.integers(count, size=max(round(share * count), 1)), minlength=count)
    return rows.take(np.repeat(np.arange(len(rows)), times[groups]))


def _root_winners(rows: Dataset, recipe: Recipe, seed: int, resample: int) -> np.ndarray:
    """Columns that tie share the win: the earliest would take it every time, and look steadier than it is."""
    fit = Fit(resampled(rows, seed, resample), recipe, seed=seed)
    found = search_at(fit.training, fit.grown, 0).found
    winners = np.isin(found["reason"], (Reason.CHOSEN, Reason.TIE)) & (found["score"] > 0)
    return winners / max(winners.sum(), 1)
