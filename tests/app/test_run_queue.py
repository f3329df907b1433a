import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from dtviz.ui.server.run_queue import RunQueue

PATIENCE = 30


def enter(turnstile, entered):
    with turnstile.turn():
        entered.set()


def test_a_run_waits_for_the_one_before_it_even_if_that_fails():
    turnstile, entered = RunQueue(2 * PATIENCE), threading.Event()
    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(KeyError), turnstile.turn():
            pool.submit(enter, turnstile, entered)
            assert not entered.wait(0.1)
            raise KeyError
        assert entered.wait(PATIENCE)


def test_a_long_run_lets_the_next_one_start():
    turnstile, entered = RunQueue(0.01), threading.Event()
    with ThreadPoolExecutor(1) as pool, turnstile.turn():
        pool.submit(enter, turnstile, entered)
        assert entered.wait(PATIENCE)
