"""One progress bar over several pieces of work."""

from collections.abc import Callable, Sequence
from contextvars import copy_context
from typing import TypeVar

from dtviz.progress import listening, report

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_turn(work: Callable[[Item], Result], items: Sequence[Item], stage: str) -> list[Result]:
    """Do the work for each item, reporting its progress as a slice of the whole stage."""
    outside, results = copy_context(), list[Result]()

    def forward(inner_stage: str, done: float) -> None:
        outside.run(report, stage, (len(results) + (done if inner_stage == stage else 0.0)) / len(items))

    with listening(forward):
        for item in items:
            results.append(work(item))
    return results
