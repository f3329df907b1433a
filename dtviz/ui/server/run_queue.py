"""Visitors' runs go one after another. Dozens at once spend more time passing the GIL round than working."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class RunQueue:
    """The next run starts when the last one ends, or has had its `seconds`: long work holds nobody up."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._line = seconds, threading.Lock()
        self._ended, self._due = threading.Event(), 0.0

    @property
    def is_idle(self) -> bool:
        return self._ended.is_set()

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._line:
            self._ended.wait(max(self._due - time.monotonic(), 0.0))
            ended = self._ended = threading.Event()
            self._due = time.monotonic() + self._seconds
        try:
            yield
        finally:
            ended.set()


RUNS = RunQueue(0.2)
