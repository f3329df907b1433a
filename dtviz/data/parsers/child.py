"""Running a parser in a process of its own, so that the worst that a file can cause is a refusal.

The child is a new interpreter. Multiprocessing would import the user's script again, or need fork.
Starting it takes longer than reading a small file, and one upload is read several times, so it waits a while.
"""

import atexit
import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Event, Timer
from typing import Any

from dtviz.data import limits
from dtviz.errors import DtvizError

POLL_SECONDS = 0.05
IDLE_SECONDS = 10
LARGEST_REUSED = 20 * limits.MEGABYTE  # after a larger file, the child may hold on to much memory
SPARE_MEMORY = 256 * limits.MEGABYTE  # what a large child must leave to the rest of the machine
_START = "import sys; sys.path[:] = sys.argv[1:]; from dtviz.data.parsers.serve import serve; serve()"
_PACKAGE_ROOT = str(Path(__file__).parents[3])

_idle: dict[subprocess.Popen[bytes], Timer] = {}  # whoever takes a child out of this owns it


def parse_in_child(
    parser: Callable[..., Iterable[Any]], *arguments: Any, size: int, damaged: str
) -> Generator[Any, None, None]:
    """Yield what `parser(*arguments)` yields. Closing the generator ends the child.

    `parser` is a module's function. `size`, the file's unpacked bytes, sets the memory and time allowed.
    The parser's DtvizError is raised here, and any other exception becomes the refusal `damaged`.
    """
    child, finished, is_sound = _idle_child() or _new_child(), Event(), False
    assert child.stdin and child.stdout
    with ThreadPoolExecutor(1) as pool:
        watch = pool.submit(_watch, child, size, finished)
        try:
            pickle.dump((parser, arguments, damaged), child.stdin)
            child.stdin.flush()
            while (message := pickle.load(child.stdout)) is not None:
                if isinstance(message, DtvizError):
                    raise message
                yield message[0]
            is_sound = True
        except (EOFError, OSError, pickle.UnpicklingError):
            finished.set()
            # Python exits with 1 if it cannot start; a parser that is denied memory aborts.
            stopped = watch.result() or ("parser_failed" if child.wait() == 1 else "too_much_memory")
            raise DtvizError(stopped) from None
        finally:
            finished.set()
            if is_sound and size <= LARGEST_REUSED and not _idle and not watch.result():
                _idle[child] = timer = Timer(IDLE_SECONDS, _dismiss, [child])
                timer.daemon = True
                timer.start()
            else:
                _end(child)


def _new_child() -> subprocess.Popen[bytes]:
    paths = sys.path if _PACKAGE_ROOT in sys.path else [_PACKAGE_ROOT, *sys.path]
    return subprocess.Popen(
        [sys.executable, "-P", "-S", "-c", _START, *map(str, filter(None, paths))],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _idle_child() -> subprocess.Popen[bytes] | None:
    with suppress(KeyError):
        child, timer = _idle.popitem()
        timer.cancel()
        if child.poll() is None:  # to a fork of its parent, it seems to have ended
            return child
        _end(child)
    return None


def _dismiss(child: subprocess.Popen[bytes]) -> None:
    if _idle.pop(child, None):
        _end(child)


def _end(child: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), child:
        child.kill()


@atexit.register
def _dismiss_all() -> None:
    for child in list(_idle):
        _dismiss(child)


def _watch(child: subprocess.Popen[bytes], size: int, finished: Event) -> str | None:
    """End the child if it passes a limit, and return the code of the refusal."""
    deadline = time.monotonic() + limits.parsing_seconds(size)
    while not finished.wait(POLL_SECONDS):
        import psutil  # a small file is read before this is needed

        used = 0
        with suppress(psutil.Error):
            process = psutil.Process(child.pid)
            # On Windows a virtual environment's python.exe only launches the real one.
            used = sum(one.memory_info().rss for one in (process, *process.children()))
        crowding = used > SPARE_MEMORY > psutil.virtual_memory().available
        too_large = crowding or used > limits.parsing_memory(size)
        if too_large or time.monotonic() > deadline:
            child.kill()
            return "too_much_memory" if too_large else "too_slow"
    return None
