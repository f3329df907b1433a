"""Lets long work say how far it is, to whoever asked in this thread. A listener may raise to stop it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float], None]  # the stage's code, and the share of it that is done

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
