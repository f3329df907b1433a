"""Parsers that misbehave, for the child process to import."""

import os
import time


def talkative(*items):
    print("noise", flush=True)
    yield os.getpid()
    yield from items


def aborting():
    yield 1
    os.abort()


def panicking():
    raise BaseException


def endless():
    yield os.getpid()
    time.sleep(600)
