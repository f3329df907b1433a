"""Seeded hold-outs and folds, stratified as far as the classes allow. Copied rows stay together."""

import warnings
from collections.abc import Callable, Sequence
from contextvars import copy_context
from dataclasses import replace
from typing import TypeVar

import numpy as np

from dtviz.data.dataset import Dataset
from dtviz.progress import listening, patiently, report

Job = TypeVar("Job")
Result = TypeVar("Result")

Fold = tuple[np.ndarray, np.ndarray]  # positions of the training rows, and of the test rows


# A user who moves on stops the folds on purpose.
warnings.filterwarnings(
    "ignore", r".*(adjusting the input task iterator|unexpected thread)", UserWarning, "joblib"
)


def folds(dataset: Dataset, count: int, seed: int) -> list[Fold]:
    """Return `count` folds, or one for each row if there are fewer. A single row has none."""
    if dataset.originals is not None:
        return [_with_copies(dataset, fold) for fold in folds(_without_copies(dataset), count, seed)]
    from sklearn.model_selection import KFold, StratifiedKFold  # slow to import, so off the first screen

    count = min(count, len(dataset))
    if count < 2:
        return []
    strata = None if dataset.schema.regression else _strata(dataset.target, count)
    splitter = (KFold if strata is None else StratifiedKFold)(count, shuffle=True, random_state=seed)
    return list(splitter.split(dataset.target, strata))


def hold_out(dataset: Dataset, share: float, seed: int) -> Fold:
    """Set a share of the rows aside. Every class keeps at least one row for training."""
    if dataset.originals is not None:
        return _with_copies(dataset, hold_out(_without_copies(dataset), share, seed))
    shuffled = np.random.default_rng(seed).permutation(len(dataset))
    strata = np.zeros(len(dataset), np.intp) if dataset.schema.regression else dataset.target.astype(np.intp)
    by_class = shuffled[np.argsort(strata[shuffled], kind="stable")]
    sizes = np.bincount(strata)
    ends = np.cumsum(sizes)
    # Rounding the running total, not each class, keeps the overall share right.
    taken = np.minimum(np.diff(np.rint(ends * share), prepend=0).astype(np.intp), np.maximum(sizes - 1, 0))
    held = np.zeros(len(dataset), bool)
    for end, count in zip(ends, taken, strict=True):
        held[by_class[end - count : end]] = True
    return np.flatnonzero(~held), np.flatnonzero(held)


def _without_copies(dataset: Dataset) -> Dataset:
    assert dataset.originals is not None
    return replace(dataset.take(np.unique(dataset.originals)), copies_together=False)


def _with_copies(dataset: Dataset, fold: Fold) -> Fold:
    """Send each copy after its original: a tree that was tested on it would only show its memory."""
    assert dataset.originals is not None
    is_test = np.isin(dataset.originals, np.unique(dataset.originals)[fold[1]])
    return np.flatnonzero(~is_test), np.flatnonzero(is_test)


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
