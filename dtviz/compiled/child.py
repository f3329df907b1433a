"""A process that compiles kernels into Numba's cache. Compiling holds the GIL, which a server needs."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from importlib import import_module
from queue import SimpleQueue
from typing import Any

from numba.core import event

Signature = tuple[Any, ...]


def name_of(kernel: Any) -> str:
    return f"{kernel.__module__}:{kernel.__name__}"


class _Finishes(event.Listener):
    def __init__(self, tell: Callable[[str], object]) -> None:
        self.tell = tell

    def on_start(self, _: Any) -> None:
        pass

    def on_end(self, ended: Any) -> None:
        self.tell(name_of(ended.data["dispatcher"]))


def telling(tell: Callable[[str], object]) -> AbstractContextManager[object]:
    """Pass on the name of each function that this process finishes compiling."""
    return event.install_listener("numba:compile", _Finishes(tell))


class Child:
    """Starts at its first job. If it fails, the kernel is simply not in the cache afterwards."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def compile(self, kernel: Any, signature: Signature) -> Iterator[str]:
        """Yield the name of each function as it is finished."""
        with suppress(OSError):
            self._process = process = self._process or subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )
            assert process.stdin and process.stdout
            pickle.dump((name_of(kernel), signature), process.stdin)
            process.stdin.flush()
            while name := process.stdout.readline().strip():
                yield name.decode()

    def end(self) -> None:
        if self._process is not None:
            self._process.communicate()
            self._process = None


def serve() -> None:
    """Answer each job with the names of the functions compiled, then an empty line."""
    if hasattr(os, "nice"):
        os.nice(5)  # the server and the browser go first
    jobs: SimpleQueue[tuple[str, Signature]] = SimpleQueue()
    threading.Thread(target=_take_jobs, args=[jobs], daemon=True).start()
    try:
        with telling(lambda name: print(name, flush=True)):
            while True:
                name, signature = jobs.get()
                module, function = name.split(":")
                getattr(import_module(module), function).compile(signature)
                print(flush=True)
    finally:
        os._exit(1)  # an orderly end would wait for the thread that reads


def _take_jobs(jobs: SimpleQueue[tuple[str, Signature]]) -> None:
    """End the process when its input does, so that it never outlives the server."""
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)
