"""Running a parser in a process of its own, so that the worst that a file can cause is a refusal.

Starting it takes longer than reading a small file, and one upload is read several times, so it waits a while.
"""

import atexit
import time
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event, Timer
from typing import Any

from dtviz.data import limits
from dtviz.errors import DtvizError
from dtviz.worker import Send, Worker

POLL_SECONDS = 0.05
IDLE_SECONDS = 10
LARGEST_REUSED = 20 * limits.MEGABYTE  # after a larger file, the child may hold on to much memory
SPARE_MEMORY = 256 * limits.MEGABYTE  # what a large child must leave to the rest of the machine

_idle: dict[Worker, Timer] = {}  # whoever takes a child out of this owns it


def parse_in_child(
    parser: Callable[..., Iterable[Any]], *arguments: Any, size: int, damaged: str
) -> Generator[Any, None, None]:
    """Yield what `parser(*arguments)` yields. Closing the generator ends the child.

    `parser` is a module's function. `size`, the file's unpacked bytes, sets the memory and time allowed.
    The parser's DtvizError is raised here, and any other exception becomes the refusal `damaged`.
    """
    child, finished, is_sound = _idle_child() or Worker(), Event(), False
    with ThreadPoolExecutor(1) as pool:
        watch = pool.submit(_watch, child, size, finished)
        try:
            for item in child.run(_parse, parser, arguments, damaged):
                if isinstance(item, DtvizError):
                    raise item
                yield item
            is_sound = True
        except ChildProcessError:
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
                child.close()


def _parse(send: Send, parser: Callable[..., Iterable[Any]], arguments: Any, damaged: str) -> None:
    try:
        for item in parser(*arguments):
            send(item)
    except DtvizError as error:
        send(error)
    except BaseException as error:  # a panic in Rust is no Exception
        send(DtvizError("too_much_memory" if isinstance(error, MemoryError) else damaged))


def _idle_child() -> Worker | None:
    with suppress(KeyError):
        child, timer = _idle.popitem()
        timer.cancel()
        if child.poll() is None:  # to a fork of its parent, it seems to have ended
            return child
        child.close()
    return None


def _dismiss(child: Worker) -> None:
    if _idle.pop(child, None):
        child.close()


@atexit.register
def _dismiss_all() -> None:
    for child in list(_idle):
        _dismiss(child)


def _watch(child: Worker, size: int, finished: Event) -> str | None:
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
