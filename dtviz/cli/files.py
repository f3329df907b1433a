"""What the commands share: reading a table by the flags, remarks, and output."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd

from dtviz.data.reading import Ambiguity, ReadOptions
from dtviz.data.reading.options import DOUBTFUL_ROWS
from dtviz.errors import DtvizError
from dtviz.export.disk import write_file


def read_options(options: Namespace) -> ReadOptions:
    return ReadOptions(
        sheet=options.sheet,
        header_row=options.header_row,
        encoding=options.encoding,
        separator="\t" if options.separator in ("tab", "\\t") else options.separator,
        decimal=options.decimal,
        day_first=options.date_order and options.date_order == "day-first",
        keep=DOUBTFUL_ROWS if options.keep_rows else (),
    )


def refuse_unsettled(questions: Sequence[Ambiguity]) -> None:
    if questions:
        raise DtvizError(f"cli.ask_{questions[0].code}", **questions[0].parameters)


def check_columns(frame: pd.DataFrame, names: Iterable[str]) -> None:
    for name in names:
        if name not in frame.columns:
            raise DtvizError("no_such_column", column=name, columns=list(frame.columns))


def check_not_input(output: str | None, *inputs: str) -> None:
    """Only the system knows every spelling of a file: links, and on some disks another case."""
    for name in inputs if output is not None else ():
        with suppress(OSError):  # one of the two is not there
            if Path(output or "").expanduser().samefile(Path(name).expanduser()):
                raise DtvizError("cli.overwrites_input", path=output)


def remark(lines: Iterable[str]) -> None:
    """Tell the user on standard error, so that standard output holds the result alone."""
    for line in lines:
        print(*line.splitlines(), file=sys.stderr)


def deliver(pieces: Iterable[bytes], output: str | None) -> None:
    if output is None:
        sys.stdout.buffer.writelines(pieces)
    else:
        write_file(output, pieces)
