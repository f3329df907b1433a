"""Runs a command under a memory cap and a deadline, and ends every process that it started (Linux).

The watcher is a process of its own, in a session of its own, so it outlives a parent that is killed and
clears up after it. It counts resident memory, since Chromium and Arrow reserve far more than they use.
"""

import ctypes
import fcntl
import os
import select
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import psutil

MEGABYTE = 2**20
SPARE_MEGABYTES = 512  # what a command that is larger than this must leave to the rest of the machine
POLL_SECONDS = 0.05
TOO_SLOW, TOO_LARGE, ORPHANED = 124, 125, 126  # exit statuses
LOCK = Path(tempfile.gettempdir(), f"dtviz-benchmarks-{os.getuid()}.lock")
_SET_PDEATHSIG, _SET_CHILD_SUBREAPER = 1, 36  # of prctl


def run(command: Sequence[str], megabytes: float, seconds: float, output: IO[str] | None = None) -> int:
    """Return the command's exit status, or why it was ended. The cap is for all its processes together."""
    watcher = [sys.executable, __file__, str(megabytes), str(seconds), *command]
    # The watcher's input ends when this process does, however that happens.
    with subprocess.Popen(watcher, stdin=subprocess.PIPE, stdout=output, start_new_session=True) as process:
        try:
            return process.wait()
        except KeyboardInterrupt:
            process.communicate()
            raise


@contextmanager
def one_at_a_time(lock: Path = LOCK) -> Iterator[None]:
    with lock.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            sys.exit("Another benchmark is running on this machine.")
        yield


def _watch(command: list[str], megabytes: float, seconds: float) -> int:
    prctl: Callable[[int, int], int] = ctypes.CDLL(None).prctl
    prctl(_SET_CHILD_SUBREAPER, 1)  # a process whose parent has gone becomes ours, and so is still found
    for stop in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(stop, lambda *_: sys.exit(ORPHANED))
    deadline = time.monotonic() + seconds
    with tempfile.TemporaryDirectory() as scratch:  # a killed process leaves its tables behind
        child = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            env=os.environ | {"TMPDIR": scratch, "DTVIZ_DATA_DIR": scratch},
            preexec_fn=lambda: prctl(_SET_PDEATHSIG, signal.SIGKILL),
        )
        try:
            while child.poll() is None:
                if select.select([sys.stdin], [], [], POLL_SECONDS)[0]:
                    return ORPHANED
                used, free = _resident_megabytes(), psutil.virtual_memory().available / MEGABYTE
                if used > megabytes or used > SPARE_MEGABYTES > free:
                    print(
                        f"Ended at {used:,.0f} MB: the cap is {megabytes:,.0f} MB, with {free:,.0f} MB free"
                    )
                    return TOO_LARGE
                if time.monotonic() > deadline:
                    print(f"Ended at its deadline of {seconds:,.0f} s")
                    return TOO_SLOW
            return child.returncode if child.returncode >= 0 else 128 - child.returncode
        finally:
            _end_descendants()


def _resident_megabytes() -> float:
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total / MEGABYTE


def _end_descendants() -> None:
    while descendants := psutil.Process().children(recursive=True):
        for process in descendants:
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(descendants, timeout=POLL_SECONDS)


if __name__ == "__main__":
    sys.exit(_watch(sys.argv[3:], float(sys.argv[1]), float(sys.argv[2])))
