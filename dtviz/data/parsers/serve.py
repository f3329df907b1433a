"""The child's side of `parse_in_child`, apart so that it starts without the parent's imports."""

import os
import pickle
import sys
from contextlib import suppress
from typing import Any, BinaryIO

from dtviz.errors import DtvizError


def serve() -> None:
    """For each request, send each item in a tuple, and last None or a refusal."""
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing that a library prints is taken for a message
    with suppress(EOFError):
        while True:
            pickle.dump(_refusal_after(output, *pickle.load(sys.stdin.buffer)), output)
            output.flush()


def _refusal_after(output: BinaryIO, parser: Any, arguments: Any, damaged: str) -> DtvizError | None:
    try:
        for item in parser(*arguments):
            pickle.dump((item,), output)
            output.flush()
    except DtvizError as error:
        return error
    except BaseException as error:  # a panic in Rust is no Exception
        return DtvizError("too_much_memory" if isinstance(error, MemoryError) else damaged)
    return None
