"""The process that compiles kernels and runs parsers."""

import os
import sys
import time
from contextlib import closing

import pytest

from dtviz.worker import Worker


def look_at_console(send):
    print("not a message", flush=True)
    send([os.path.samestat(os.fstat(descriptor), os.stat(os.devnull)) for descriptor in (0, 1)])
    send(sys.stdin.read())


def sleep(send):
    send(None)
    time.sleep(600)


def fail(send):
    raise ValueError


def test_a_job_does_not_find_the_pipes_as_its_console():
    """On Windows, SciPy's DLLs never finish loading while a thread waits on standard input."""
    with closing(Worker()) as worker:
        sent = worker.run(look_at_console)
        assert next(sent) == [True, True]
        assert list(sent) == [""]


def test_a_busy_worker_ends_when_its_parent_does():
    with closing(Worker()) as worker:
        next(worker.run(sleep))
        worker.stdin.close()
        assert worker.wait(30) == 1


def test_a_job_that_raises_ends_the_worker():
    with closing(Worker()) as worker, pytest.raises(ChildProcessError):
        list(worker.run(fail))
