"""The child's side of `parse_in_child`, apart so that it starts without the parent's imports."""

import os
import pickle
import sys

from dtviz.errors import DtvizError


def serve() -> None:
    """Send each item in a tuple, and last None or a refusal."""
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing that a library prints is taken for a message
    parser, arguments, damaged = pickle.load(sys.stdin.buffer)
    refusal = None
    try:
        for item in parser(*arguments):
            pickle.dump((item,), output)
            output.flush()
    except DtvizError as error:
        refusal = error
    except BaseException as error:  # a panic in Rust is no Exception
        refusal = DtvizError("too_much_memory" if isinstance(error, MemoryError) else damaged)
    pickle.dump(refusal, output)
    output.close()
