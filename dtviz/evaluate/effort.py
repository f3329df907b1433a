"""How much work a table is, and one progress bar over several pieces of it."""

from collections.abc import Callable, Sequence
from contextvars import copy_context
from typing import TypeVar

from dtviz.compiled import CELLS_WORTH_THREADS
from dtviz.data.dataset import Dataset
from dtviz.progress import listening, report

Item = TypeVar("Item")
Result = TypeVar("Result")


def is_heavy(dataset: Dataset) -> bool:
    """Whether folds repay their threads."""
    return dataset.values.size >= CELLS_WORTH_THREADS / 4


def in_turn(work: Callable[[Item], Result], items: Sequence[Item], stage: str) -> list[Result]:
    """Do the work for each item, reporting its progress as a slice of the whole stage."""
    outside, results = copy_context(), list[Result]()

    def forward(inner_stage: str, done: float) -> None:
        outside.run(report, stage, (len(results) + (done if inner_stage == stage else 0.0)) / len(items))

    with listening(forward):
        for item in items:
            results.append(work(item))
    return results
