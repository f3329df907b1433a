"""A user's file, handed back with our columns after its own: every row in its place, or a list of some."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtviz.data.reading import Reading
from dtviz.data.reading.files import whole_grid
from dtviz.data.reading.grid import Grid
from dtviz.data.reading.stored import stored_cells
from dtviz.data.reading.text import as_written
from dtviz.export.cells import shown, typed
from dtviz.export.sheets import check_length, csv_lines, csv_start, csv_text, xlsx_bytes
from dtviz.export.xlsx_columns import can_add_columns, with_columns

PIECE_CELLS = 2_000_000


class Additions(NamedTuple):
    """Our columns. Many rows have the same cells in them, which are then spelt once."""

    names: list[str]
    shares: list[str]  # the names of those that are
    at: Callable[[np.ndarray], tuple[pd.DataFrame, np.ndarray]]  # by row numbers: some lines, and each row's


@dataclass(frozen=True, eq=False)
class OwnFile:
    content: bytes
    reading: Reading

    @cached_property
    def cells(self) -> pd.DataFrame:
        """Every filled row by its number, as text, so that 007, ? and $1,200 come back unchanged."""
        grid = self._grid
        written = (grid.about(position).written or cells for position, cells in enumerate(grid.columns))
        columns = (pd.Series(as_written(cells), dtype="str") for cells in written)
        return pd.DataFrame(dict(enumerate(columns))).set_axis(grid.rows)

    @cached_property
    def headings(self) -> list[str]:
        """By position. A file without any gets the names that the rules use."""
        if self._header:
            return list(self.cells.loc[self._header].fillna(""))
        names = {form.position: form.name for form in self.reading.conventions.columns}
        return self._grid.names or [names.get(position, "") for position in self.cells]

    @property
    def body(self) -> np.ndarray:
        """The numbers of all the rows under the header, empty ones too."""
        return np.arange(self._header + 1 if self._header else self._grid.rows[0], self._grid.rows[-1] + 1)

    @cached_property
    def is_kept_whole(self) -> bool:
        """Whether the workbook that it comes back as is the very one that was given."""
        return bool(self._header and self.reading.sheets) and can_add_columns(self.content)

    def column(self, name: str) -> pd.Series:
        """One of the reading's columns, with its rows."""
        form = self.reading.conventions.form_of(name)
        assert form is not None
        return self.cells[form.position].reindex(self.reading.rows)

    def csv_pieces(
        self, ours: Additions, listed: np.ndarray | None, marks: tuple[str, str], *, for_excel: bool
    ) -> Iterator[bytes]:
        """`marks` are the separator and the decimal mark. Given the `listed` rows, only they are written."""
        cells, (separator, decimal) = self.cells, marks
        if self.reading.sheets and self._stored is not None:
            cells = self._stored.map(shown).astype("str").fillna(cells)
        titles, names, cells = self._parts(cells, listed)
        head = [
            titles.reindex(columns=range(len(names) + len(ours.names))),
            pd.DataFrame([names + ours.names]),
        ]
        lines = [line for rows in head for line in csv_lines(rows.astype("str"), separator)]
        yield csv_start(for_excel=for_excel) + csv_text(lines, for_excel=for_excel)
        numbers = self.body if listed is None else listed
        length = PIECE_CELLS // (len(names) + len(ours.names)) + 1
        for start in range(0, len(numbers), length):
            answers, places = ours.at(rows := numbers[start : start + length])
            added, own = csv_lines(answers, separator, decimal), csv_lines(cells.reindex(rows), separator)
            lines = [
                f"{line}{separator}{added[place]}" for line, place in zip(own, places.tolist(), strict=True)
            ]
            yield csv_text(lines, for_excel=for_excel)

    def xlsx(self, ours: Additions, listed: np.ndarray | None, sheet: str, numeric: Collection[str]) -> bytes:
        """A new workbook gets a `sheet` of this name. The `numeric` columns of a text file hold numbers."""
        check_length(len(numbers := self.body if listed is None else listed))
        answers, places = ours.at(numbers)
        if listed is None and self.is_kept_whole:
            return with_columns(
                self.content, str(self.reading.options.sheet), self._header, answers, places, ours.shares
            )
        titles, names, cells = self._parts(self.cells if self._stored is None else self._stored, listed)
        cells = cells.reindex(numbers)
        if self._stored is None:
            positions = {form.position for form in self.reading.conventions.columns if form.name in numeric}
            cells = pd.DataFrame({at: typed(own, are_numbers=at in positions) for at, own in cells.items()})
        whole = pd.concat([cells.set_axis(names, axis=1), answers.iloc[places].set_axis(numbers)], axis=1)
        return xlsx_bytes({sheet: whole}, ours.shares, titles)

    def _parts(
        self, cells: pd.DataFrame, listed: np.ndarray | None
    ) -> tuple[pd.DataFrame, list[str], pd.DataFrame]:
        """What stands above the header, the header, and the columns. A list has only those of the table."""
        if listed is None:
            return cells.reindex(range(1, self._header)), self.headings, cells
        forms = self.reading.conventions.columns
        own = [self.headings[form.position] for form in forms]
        names = own if len(set(own) - {""}) == len(own) else [form.name for form in forms]
        return pd.DataFrame(), names, cells[[form.position for form in forms]]

    @property
    def _header(self) -> int:
        """Its row's number, or 0 if the names are not among the rows."""
        return 0 if self._grid.names else self.reading.options.header_row or 0

    @cached_property
    def _grid(self) -> Grid:
        return whole_grid(self.content, self.reading)

    @cached_property
    def _stored(self) -> pd.DataFrame | None:
        return stored_cells(self.content, self.reading, self._grid)
