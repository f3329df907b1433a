"""A compact table whose text stays literal, with bars behind numbers and rows that can be picked."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from dtviz.ui.session.inbox import Version
from dtviz.ui.session.session import Session
from dtviz.ui.views.component import mount


@dataclass(frozen=True)
class Heading:
    text: str
    help: str = ""
    decides: bool = False  # the rows' bars go in this column


@dataclass(frozen=True)
class Row:
    cells: Sequence[str]  # the first is text, the others numbers
    note: str = ""  # a second line, under the first cell
    verdict: str = ""  # a second line, under the numbers
    bar: float = 0.0  # from 0 to 1
    marked: bool = False
    dimmed: bool = False


def show_table(
    session: Session,
    key: str,
    headings: Sequence[Heading],
    rows: Sequence[Row],
    *,
    height: int | None = None,
    picked: int | None = None,
    on_pick: Callable[[int], object] | None = None,
    subject: Hashable = None,
    version: Version = lambda: None,
) -> None:
    """A pick names a row as it was drawn. `subject` and `version` are those of `inbox.offer`."""
    data: dict[str, Any] = {
        "headings": [asdict(heading) for heading in headings],
        "rows": [vars(row) for row in rows],
        "height": height,
        "picked": picked,
    }
    handlers = None if on_pick is None else {"pick": on_pick}
    subject = subject, tuple((*row.cells, row.note) for row in rows)
    mount(session, "table_view", key, data, handlers, subject=subject, version=version)
