"""A process for work that the server must not do itself: compiling holds the GIL, and a parser can abort.

It is a new interpreter. Multiprocessing would import the user's script again, or need fork.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any, BinaryIO

Send = Callable[[Any], None]

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_PACKAGE_ROOT = str(Path(__file__).parents[1])


class Worker(subprocess.Popen[bytes]):
    """Does one job at a time, and never outlives its parent. A job that raises ends it with status 1."""

    def __init__(self) -> None:
        paths = sys.path if _PACKAGE_ROOT in sys.path else [_PACKAGE_ROOT, *sys.path]
        super().__init__(
            [sys.executable, "-P", "-S", "-c", _START, *map(str, filter(None, paths))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def run(self, job: Callable[..., None], *arguments: Any) -> Iterator[Any]:
        """Call a module's function as `job(send, *arguments)` in the process, and yield what it sends."""
        assert self.stdin and self.stdout
        try:
            pickle.dump((job, arguments), self.stdin)
            self.stdin.flush()
            while message := pickle.load(self.stdout):
                yield message[0]
        except (EOFError, OSError, pickle.UnpicklingError):
            raise ChildProcessError from None

    def close(self) -> None:
        with suppress(OSError), self:
            self.kill()


def serve() -> None:
    """The process's side. Each item goes in a tuple, and an empty one ends the job."""
    # Libraries must not find the pipes in place of a console. What one prints would pass for a message,
    # and on Windows a DLL that touches standard input as it loads would hang behind the thread that reads.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def reply(*message: Any) -> None:
        pickle.dump(message, replies)
        replies.flush()

    jobs: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_take_jobs, args=[requests, jobs], daemon=True).start()
    try:
        while True:
            job, arguments = jobs.get()
            job(reply, *arguments)
            del arguments  # they may be a whole file
            reply()
    finally:
        os._exit(1)  # an orderly end would wait for the thread that reads


def _take_jobs(requests: BinaryIO, jobs: SimpleQueue[Any]) -> None:
    """End the process when its input does, even in the middle of a job."""
    try:
        while True:
            jobs.put(pickle.load(requests))
    finally:
        os._exit(1)
