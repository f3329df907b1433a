"""The copy of the browser's grid that is kept with a work, and how it becomes the table."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from dtviz.change import with_original
from dtviz.data.reading import ReadOptions, read, unreadable_cells
from dtviz.data.reading.convert import spelling
from dtviz.data.reading.options import DOUBTFUL_ROWS
from dtviz.data.roles import is_ordered, kind_of
from dtviz.data.table import Table
from dtviz.ui.session.document import Document, Source, from_file

MOST_ROWS, MOST_COLUMNS = 1000, 24

Rows = list[list[str]]

_AS_TYPED = ReadOptions(encoding="utf_8", separator="\t")
# The grid shows a table in one known layout and spelling, so nothing in it needs guessing again.
_AS_SHOWN = replace(_AS_TYPED, header_row=1, decimal=".", keep=DOUBTFUL_ROWS)


@dataclass(frozen=True)
class Mistyped:
    """A cell that its column of numbers or dates would turn into a blank."""

    row: int  # the column names are row 1
    column: str
    kind: str
    text: str


@dataclass(eq=False)
class Draft:
    table: Table  # the one in use when the draft began, before its steps; under any other it is not shown
    corrects: bool  # whether it began as that table, or empty
    start: Rows  # the first holds the column names, so that they can be typed too
    rows: Rows
    refused: bool = False  # it was to be used, but has mistyped cells

    @property
    def changed(self) -> bool:
        return _trimmed(self.rows) != _trimmed(self.start)

    def mistyped(self) -> list[Mistyped]:
        content, options = self._content(), self._options()
        reading, written = read(content, "", options), read(content, "", replace(options, as_written=True))
        found = [
            Mistyped(int(written.rows[position]), name, kind_of(column), text)
            for name, column in reading.frame.items()
            for position, text in unreadable_cells(written.frame[name], kind_of(column)).items()
        ]
        return sorted(found, key=lambda cell: cell.row)

    def applied_to(self, document: Document, new_name: str) -> Document:
        """A new table or, if the draft corrects the current one, that with its roles and settings."""
        if not self.corrects:
            return from_file(self._content(), new_name, self._options())
        content, options, names, original = self._content(), self._options(), self.names(), self.table
        source = Source(content, original.name, options, read(content, "", options))
        source = replace(source, corrected=(document.source or source).file)
        frame = source.reading.frame.copy(deep=False)
        for old, new in names.items():  # typing does not take away an order that the file declared
            if is_ordered(cells := original.frame[old]):
                levels = [spelling(level) for level in cells.cat.categories]
                levels = list(dict.fromkeys([*levels, *frame[new].dropna()]))
                frame[new] = pd.Categorical(frame[new], levels, ordered=True)
        table = Table(frame, original.name, original.conventions and original.conventions.renamed(names))
        return replace(document, project=with_original(document.project, table, names), source=source)

    def names(self) -> dict[str, str]:
        """What each of the table's columns is called now. A column is known by its place in the grid."""
        if not self.corrects:
            return {}
        new = read(self._content(), "", replace(_AS_SHOWN, as_written=True)).frame.columns
        places = [place for place, (_, cells) in enumerate(self._frame().items()) if "".join(cells).strip()]
        old = self.table.original_frame.columns
        return {old[place]: name for place, name in zip(places, new, strict=False) if place < len(old)}

    def _options(self) -> ReadOptions:
        if not self.corrects:
            return _AS_TYPED
        frame = self.table.original_frame
        codes = [new for old, new in self.names().items() if kind_of(frame[old]) == "category"]
        return replace(_AS_SHOWN, kinds=tuple((name, "category") for name in codes))

    def _frame(self) -> pd.DataFrame:
        return pd.DataFrame(_trimmed(self.rows)).fillna("")

    def _content(self) -> bytes:
        return self._frame().to_csv(sep="\t", header=False, index=False).encode("utf-8", "replace")


def fits(table: Table) -> bool:
    return table.has_rows and len(table.original_frame) <= MOST_ROWS and table.frame.shape[1] <= MOST_COLUMNS


def new_draft(table: Table, *, blank: bool = False) -> Draft:
    rows: Rows = []
    if corrects := fits(table) and not blank:
        frame = table.original_frame.astype(object)
        rows = [
            list(frame),
            *([("" if pd.isna(cell) else spelling(cell)) for cell in row] for row in frame.to_numpy()),
        ]
    return Draft(table.original, corrects, rows, rows)


def _trimmed(rows: Rows) -> Rows:
    def without_blank_end(items: list[Any]) -> list[Any]:
        return items[: max((place for place, item in enumerate(items, 1) if item), default=0)]

    return without_blank_end(list(map(without_blank_end, rows)))
