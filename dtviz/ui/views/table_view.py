"""A compact table whose text stays literal, with bars behind numbers and rows that can be picked."""

import json
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from dtviz.draw.elements import element, xml_text
from dtviz.explain.formulas import TextTable
from dtviz.ui.session.inbox import Version
from dtviz.ui.session.session import Session
from dtviz.ui.views.panel import paragraph, sending, show_panel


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


def table(
    headings: Sequence[Heading],
    rows: Sequence[Row],
    *,
    height: int | None = None,
    picked: int | None = None,
    control: Callable[[int], dict[str, Any]] | None = None,
    role: str | None = None,
    wide: bool = False,
) -> str:
    """`control` gives the attributes that make a row act when it is picked. In a `wide` one nothing wraps."""
    titles = (
        element("th", xml_text(one.text), scope="col", title=one.help or None, class_=_decides(one))
        for one in headings
    )
    bodies = [
        _body(
            row,
            headings,
            control(index) | {"tabindex": 0, "aria_selected": json.dumps(index == picked)} if control else {},
        )
        for index, row in enumerate(rows)
    ]
    whole = element("table", element("thead", element("tr", *titles)), *bodies)
    style = f"max-height:{height / 15:.2f}rem" if height else None
    return element("div", whole, class_="dtviz-table" + " wide" * wide, style=style, data_role=role)


def captioned(text: TextTable, height: int | None = None) -> str:
    return paragraph(text.caption, "quiet") + table(
        [*map(Heading, text.headings)], [*map(Row, text.rows)], height=height
    )


def _decides(heading: Heading) -> str | None:
    return "decides" if heading.decides else None


def _body(row: Row, headings: Sequence[Heading], attributes: dict[str, Any]) -> str:
    """A row with a note or a verdict takes two lines."""
    cells = (
        element(
            "td", xml_text(text), class_=_decides(one), style=f"--bar:{row.bar:.0%}" if one.decides else None
        )
        for text, one in zip(row.cells[1:], headings[1:], strict=False)
    )
    lines = [element("tr", element("th", xml_text(row.cells[0]), scope="row"), *cells)]
    if row.note or row.verdict:
        both = element("div", *(element("span", xml_text(text)) for text in (row.note, row.verdict)))
        lines.append(element("tr", element("td", both, colspan=len(row.cells)), class_="second"))
    look = " ".join(["marked"] * bool(row.marked) + ["dimmed"] * bool(row.dimmed))
    return element("tbody", *lines, class_=look or None, **attributes)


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
    drawn = table(
        headings, rows, height=height, picked=picked, control=partial(sending, "pick") if on_pick else None
    )
    handlers = None if on_pick is None else {"pick": on_pick}
    subject = subject, tuple((*row.cells, row.note) for row in rows)
    show_panel(session, key, [drawn], handlers, subject=subject, version=version)
