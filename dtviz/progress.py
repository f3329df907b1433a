"""Lets long work say how far it is, to whoever asked in this thread. A listener may raise to stop it."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Listener = Callable[[str, float], None]  # the stage's code, and the share of it that is done

SECONDS_BETWEEN_REPORTS = 0.25

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(stage: str, done: float) -> None:
    if (listener := _listener.get()) is not None:
        listener(stage, done)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def patiently(items: Iterator[Item], tell: Callable[[], None]) -> Iterator[Item]:
    """Yield items that are slow to come, and keep calling `tell` meanwhile."""
    fetcher = ThreadPoolExecutor(1)
    try:
        while True:
            coming = fetcher.submit(list, islice(items, 1))
            while not wait([coming], SECONDS_BETWEEN_REPORTS).done:
                tell()
            if not coming.result():
                return
            yield from coming.result()
    finally:
        fetcher.shutdown(wait=False)
