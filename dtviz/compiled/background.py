"""Compiling that holds nobody up: small arrays run uncompiled meanwhile, and large ones show progress."""

import gc
import logging
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pkgutil import resolve_name
from typing import Any

from numba.core import event

from dtviz.compiled import uncompiled
from dtviz.progress import report
from dtviz.worker import Send, Worker

Signature = tuple[Any, ...]

MOST_CELLS_UNCOMPILED = 5_000  # in any one array; a tree on so many takes about a second
STAGE = "compile"
NICENESS = 5  # the server and the browser go first


class Compiler:
    """Kernels compile where they are called, as usual, until `in_background` is set."""

    def __init__(self) -> None:
        self.in_background = False
        self._jobs: dict[tuple[Any, Signature], threading.Event] = {}  # in order, until each is done
        self._asked: dict[str, int] = {}  # the length of each function that the jobs need
        self._finished: set[str] = set()
        self._waiting: set[int] = set()
        self._lock = threading.Lock()

    def stand_in(self, kernel: Any, compile_here: Callable[..., Any], *arguments: Any) -> Any:
        """Return what to call, for arguments of types that the kernel is not yet loaded for."""
        if self.in_background and (done := self._job(kernel, tuple(map(kernel.typeof_pyval, arguments)))):
            if uncompiled.largest_array(arguments) <= MOST_CELLS_UNCOMPILED:
                return partial(uncompiled.run, kernel)
            self._wait(done)
        return compile_here(*arguments)

    @property
    def awaited_share(self) -> float | None:
        """How far compiling is, while any thread waits for it."""
        with self._lock:
            if not self._waiting or not self._asked:
                return None
            finished = sum(length for name, length in self._asked.items() if name in self._finished)
            return finished / sum(self._asked.values())

    def finish(self) -> None:
        """Wait for all that has been asked for. From then on, kernels compile where they are called."""
        self.in_background = False
        with self._lock:
            jobs = list(self._jobs.values())
        for done in jobs:
            self._wait(done)

    def _wait(self, done: threading.Event) -> None:
        self._waiting.add(threading.get_ident())
        try:
            while not done.wait(0.1):
                report(STAGE, self.awaited_share or 0.0)
        finally:
            self._waiting.remove(threading.get_ident())

    def _job(self, kernel: Any, signature: Signature) -> threading.Event | None:
        """Have the kernel compiled, unless it only needs loading."""
        with self._lock:
            if (kernel, signature) not in self._jobs:
                if signature in kernel.overloads or _is_on_disk(kernel, signature):
                    return None
                if not self._jobs:
                    threading.Thread(target=self._work, name="dtviz-compile", daemon=True).start()
                self._jobs[kernel, signature] = threading.Event()
                self._asked |= _lengths(kernel)
            return self._jobs[kernel, signature]

    def _work(self) -> None:
        worker, more = None, True
        while more:
            with self._lock:
                kernel, signature = next(iter(self._jobs))
            try:
                if kernel.stats.cache_path:
                    with suppress(OSError):  # the kernel is then simply not in the cache
                        worker = worker or Worker()
                        for name in worker.run(_compile, name_of(kernel), signature):
                            self._finished.add(name)
                with event.install_listener("numba:compile", _Progress(self._finished.add)):
                    kernel.compile(signature)  # only loads it, unless the cache could not be written
            except Exception:  # whoever waits compiles it again, and so gets the error
                logging.getLogger("dtviz").exception("%s could not be compiled", name_of(kernel))
            with self._lock:
                self._finished.update(_lengths(kernel))
                self._jobs.pop((kernel, signature)).set()
                if not (more := bool(self._jobs)):
                    self._asked.clear()
        if worker:
            worker.close()


class _Progress(event.Listener):
    """Passes on the name of each function that this process finishes compiling."""

    def __init__(self, send: Send) -> None:
        self.send = send

    def on_start(self, _: Any) -> None:
        pass

    def on_end(self, ended: Any) -> None:
        self.send(name_of(ended.data["dispatcher"]))


def _compile(send: Send, name: str, signature: Signature) -> None:
    """A worker's job: compile a kernel into Numba's cache."""
    if hasattr(os, "nice") and os.nice(0) < NICENESS:
        os.nice(NICENESS)
    gc.disable()  # the worker ends with the compiling
    with event.install_listener("numba:compile", _Progress(send)):
        resolve_name(name).compile(signature)


def name_of(kernel: Any) -> str:
    return f"{kernel.__module__}:{kernel.__name__}"


def _is_on_disk(kernel: Any, signature: Signature) -> bool:
    cache = kernel._cache
    if not kernel.stats.cache_path:
        return False
    return cache._index_key(signature, kernel.targetctx.codegen()) in cache._cache_file._load_index()


@cache
def _lengths(kernel: Any) -> dict[str, int]:
    """Of the code of a kernel, and of all that it calls. The time to compile each is about in proportion."""
    lengths = {name_of(kernel): len(kernel.py_func.__code__.co_code)}
    for callee in uncompiled.callees(kernel).values():
        lengths |= _lengths(callee)
    return lengths


COMPILER = Compiler()
