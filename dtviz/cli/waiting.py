"""Saying how far long work has come."""

import sys
import time
from contextlib import AbstractContextManager

from dtviz.i18n import Translator
from dtviz.progress import listening

SECONDS_BETWEEN_LINES = 5.0


def showing_progress(t: Translator) -> AbstractContextManager[None]:
    """Only at a terminal: a program that reads standard error expects remarks, or one line of refusal."""
    last = time.monotonic()

    def show(stage: str, done: float) -> None:
        nonlocal last
        if time.monotonic() - last >= SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            print(t(f"progress.{stage}"), f"{done:.0%}", file=sys.stderr, flush=True)

    return listening(show if sys.stderr.isatty() else None)
