"""Hold-outs and folds: by time if the rows have one; or else seeded, with groups and copies kept together."""

import warnings
from collections.abc import Callable, Sequence
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from itertools import pairwise, product
from typing import TypeVar

import numpy as np

from dtviz.compiled import CELLS_WORTH_THREADS
from dtviz.data.dataset import Dataset
from dtviz.data.schema import Schema
from dtviz.progress import listening, patiently, report

Job = TypeVar("Job")
Result = TypeVar("Result")

Fold = tuple[np.ndarray, np.ndarray]  # positions of the training rows, and of the test rows
CROSSED = 3  # stretches of time, by as many sets of groups


# A user who moves on stops the folds on purpose.
warnings.filterwarnings(
    "ignore", r".*(adjusting the input task iterator|unexpected thread)", UserWarning, "joblib"
)


class Division:
    """A dataset's training rows and its hold-out, which is drawn by the seed unless it is given in bits."""

    def __init__(self, dataset: Dataset, share: float, seed: int, held_out: bytes = b"") -> None:
        self.dataset = dataset
        given = np.unpackbits(np.frombuffer(held_out, np.uint8), count=len(dataset)) > 0 if held_out else None
        self.training, self.test = hold_out(dataset, share, seed) if given is None else _fold(given)

    def training_rows(self) -> Dataset:
        return self.dataset.take(self.training).with_own_categories()

    def held_out(self) -> Dataset:
        return self.dataset.take(self.test)

    def test_rows(self, schema: Schema) -> Dataset | None:
        """In a tree's codes. None if there are none that weigh anything."""
        rows = self.held_out()
        return rows.recoded(schema) if rows.each_weight.any() else None


def folds(dataset: Dataset, count: int, seed: int, repeats: int = 1) -> list[Fold]:
    """Return `count` folds for each repeat, or one for each row if there are fewer. A single row has none."""
    from sklearn.model_selection import KFold, StratifiedKFold  # slow to import, so off the first screen

    if dataset.times is not None:
        return _later_stretches(dataset.times, count)
    leaders, group_of = _groups(dataset)
    count = min(count, len(leaders))
    if count < 2:
        return []
    strata = None if dataset.schema.regression else _strata(dataset.target[leaders], count)
    splitter = KFold if strata is None else StratifiedKFold
    return [
        _fold(np.isin(group_of, test))
        for repeat in range(repeats)
        for _, test in splitter(count, shuffle=True, random_state=(seed + repeat) % 2**32).split(
            leaders, strata
        )
    ]


def later_and_other(dataset: Dataset, seed: int) -> list[Fold]:
    """Test on later rows of other groups. By time alone, a tree that has memorised the groups would pass."""
    crossed = product(folds(dataset, CROSSED, seed), folds(replace(dataset, times=None), CROSSED, seed))
    parts = ((np.intersect1d(a[0], b[0], True), np.intersect1d(a[1], b[1], True)) for a, b in crossed)
    return [part for part in parts if all(map(len, part))]


def hold_out(dataset: Dataset, share: float, seed: int) -> Fold:
    """Set a share of the rows aside."""
    if dataset.times is not None and share:
        times, counts = np.unique(dataset.times, return_counts=True)
        earlier = np.abs(np.cumsum(counts)[: max(len(times) - 1, 1)] - (1 - share) * len(dataset)).argmin()
        return _fold(dataset.times > times[earlier])
    leaders, group_of = _groups(dataset)
    return _fold(drawn(dataset, leaders, share, seed)[group_of])


def drawn(dataset: Dataset, rows: np.ndarray, share: float, seed: int) -> np.ndarray:
    """Mark a share of some rows, at random. Every class keeps at least one unmarked."""
    shuffled = np.random.default_rng(seed).permutation(len(rows))
    strata = (
        np.zeros(len(rows), np.intp) if dataset.schema.regression else dataset.target[rows].astype(np.intp)
    )
    by_class = shuffled[np.argsort(strata[shuffled], kind="stable")]
    sizes = np.bincount(strata)
    ends = np.cumsum(sizes)
    # Rounding the running total, not each class, keeps the overall share right.
    taken = np.minimum(np.diff(np.rint(ends * share), prepend=0).astype(np.intp), np.maximum(sizes - 1, 0))
    held = np.zeros(len(rows), bool)
    for end, count in zip(ends, taken, strict=True):
        held[by_class[end - count : end]] = True
    return held


def _groups(dataset: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each group, and each row's group. A tree that is tested on a copy shows its memory."""
    if dataset.clusters is None:
        return np.arange(len(dataset)), np.arange(len(dataset))
    return np.unique(dataset.clusters, return_index=True, return_inverse=True)[1:]


def _later_stretches(times: np.ndarray, count: int) -> list[Fold]:
    """Each fold learns from all that came before its stretch. Rows of one time stay together."""
    ordered = np.sort(times)
    starts = ordered[
        len(times) - max(len(times) // (count + 1), 1) * np.arange(1, min(count + 1, len(times)))
    ]
    starts = np.unique(np.append(starts[starts > ordered[0]], np.inf))
    return [
        (np.flatnonzero(times < start), np.flatnonzero((start <= times) & (times < end)))
        for start, end in pairwise(starts)
    ]


def _fold(is_test: np.ndarray) -> Fold:
    return np.flatnonzero(~is_test), np.flatnonzero(is_test)


def cross_validate(
    score: Callable[[Dataset, Dataset], Result], dataset: Dataset, parts: Sequence[Fold], stage: str
) -> list[Result]:
    """Call `score` with the training rows and the test rows of each fold."""
    return run_folds(partial(_on_fold, score, dataset), parts, stage, heavy=is_heavy(dataset))


def _on_fold(score: Callable[[Dataset, Dataset], Result], dataset: Dataset, fold: Fold) -> Result:
    return score(dataset.take(fold[0]), dataset.take(fold[1]))


def is_heavy(dataset: Dataset) -> bool:
    """Whether folds repay their threads."""
    return dataset.values.size >= CELLS_WORTH_THREADS / 4


def run_folds(work: Callable[[Job], Result], jobs: Sequence[Job], stage: str, *, heavy: bool) -> list[Result]:
    """Do independent jobs through joblib, and report progress under `stage`.

    Heavy ones run on threads. Light ones run in turn, which is quicker. Either kind follows a backend
    that the caller set with `joblib.parallel_config`, such as Dask.
    """
    from joblib import Parallel, delayed

    runner = Parallel(n_jobs=-1 if heavy else None, prefer="threads", return_as="generator", batch_size=1)
    outside, results = copy_context(), list[Result]()

    def tell(*_: object) -> None:
        outside.run(report, stage, len(results) / len(jobs))

    with listening(tell):  # a job's own reports only show that it is alive, and let the user stop it
        finished = runner(delayed(work)(job) for job in jobs)
        for result in patiently(finished, tell) if heavy else finished:
            results.append(result)
            tell()
    return results


def _strata(target: np.ndarray, count: int) -> np.ndarray | None:
    """Classes too small to reach every fold are dealt out along with the smallest class that can."""
    classes = target.astype(np.intp)
    sizes = np.bincount(classes)
    if sizes.max() < count:
        return None
    host = np.where(sizes >= count, sizes, len(target) + 1).argmin()
    return np.where(sizes[classes] >= count, classes, host)
