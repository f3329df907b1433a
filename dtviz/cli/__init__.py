"""The `dtviz` command. A refusal is one line on standard error, and exit status 2."""

import io
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from dtviz.cli.arguments import chosen_language, parse
from dtviz.cli.waiting import showing_progress
from dtviz.errors import DtvizError
from dtviz.i18n import Translator

REFUSED, INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a redirected stream on Windows cannot hold ≤ or Chinese
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    t = Translator(chosen_language(arguments))
    try:
        options = parse(arguments, t)
        # Each command loads only what it needs: the engine takes seconds to import.
        with showing_progress(t), _tidying_up_when_terminated():
            import_module(f"dtviz.cli.{options.command}").run(options, t)
        sys.stdout.flush()
    except DtvizError as error:
        print("dtviz:", *error.message(t).splitlines(), file=sys.stderr)
        return REFUSED
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (OSError, MemoryError) as error:  # such as a full disk behind standard output
        print("dtviz:", t("cli.failed", reason=str(error) or type(error).__name__), file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


@contextmanager
def _tidying_up_when_terminated() -> Iterator[None]:
    """Unwind as after Ctrl-C, so that no scratch file keeps the user's rows."""
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
