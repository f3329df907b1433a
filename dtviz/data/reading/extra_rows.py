"""Finding the rows under the header that are not data: descriptions, footnotes, totals and broken lines.

A row is left out only on evidence. One that merely resembles these is kept, as doubtful.
"""

import re

import numpy as np
import pyarrow.compute as pc

from dtviz.data.cells.text import PADDING
from dtviz.data.parsers.layout import Area
from dtviz.data.reading.grid import Grid, blank_rows, where
from dtviz.data.reading.header import (
    EXPORT_DETAIL,
    SURVEY_MARK,
    VALUES,
    form_of,
    is_units_row,
    shape_of,
    usual_shapes,
)
from dtviz.data.reading.totals import LONGEST_FOOT, find_totals

ROWS_SEEN = 60
GAPS_SEEN = 20
LONGEST_VALUE = 15  # characters; longer text among numbers or dates is a remark, not a stray word

_FOOTNOTE = re.compile(
    r"(?i)[*#]+ |[†©]|(notes?|sources?|注|备注|说明|(数据|资料)?来源) ?[:：]"
    rf"|page \d+ of|end of (report|data|file)|[-=_+]{{5}}|{EXPORT_DETAIL.pattern}"
)
_RULE = re.compile(r":?[-=_+]{3,}:?")
_ORANGE_TYPES = {"c", "continuous", "d", "discrete", "s", "string", "text", "t", "time"}
_ORANGE_ROLES = re.compile(r"((c|class|m|meta|i|ignore|w|weight|\S+=\S+)( |$))*")


def extra_rows(
    body: Grid, header: list[str] | None, header_width: int | None, table: Area | None
) -> dict[str, list[int]]:
    """Return positions in `body`, under the code of the note that explains them."""
    if not len(body):
        return {}
    finder = _Finder(body)
    found = {"repeated_header": finder.repeats_of(header) if header else []}
    found["rules"] = [0] if all(_RULE.fullmatch(cell) for cell in finder.top[0] if cell) else []
    found["units"] = list(range(finder.descriptions())) if header else []
    notes, like_notes = finder.footnotes(sum(map(len, found.values())))
    end = len(body) - len(notes)
    second = finder.second_table(end, found["repeated_header"], table) if header else end
    found["footnotes"], found["second_table"] = notes, list(range(second, end))
    apart = [*found["repeated_header"], *found["units"]]
    totals, like_totals = find_totals(body, finder.shapes, finder.described, second, apart)
    found["totals"] = totals + finder.among(body.layout.totals)
    found["filtered"] = finder.among(body.layout.filtered)
    found["long_rows"] = finder.long_rows(header_width) if header_width else []
    questions = sum(cell.endswith(("?", "？")) and len(cell) > 3 for cell in finder.top[0])
    found["doubtful"] = [0] * (questions > 1) + like_notes + like_totals
    found["hidden"] = finder.among(body.layout.hidden)
    seen: set[int] = set()
    for code, positions in found.items():
        found[code] = sorted(set(positions) - seen)
        seen.update(positions)
    return {code: positions for code, positions in found.items() if positions}


class _Finder:
    def __init__(self, body: Grid) -> None:
        self.body = body
        self.top = body.cells(range(min(len(body), ROWS_SEEN, max(10, 20_000 // len(body.columns)))))
        self.shapes = usual_shapes(self.top[1:] or self.top)
        # The columns that a total leaves blank, and data does not.
        self.described = [
            column
            for column, shape in enumerate(self.shapes)
            if shape in ("text", "date") and 2 * sum(bool(row[column]) for row in self.top) > len(self.top)
        ]

    def repeats_of(self, header: list[str]) -> list[int]:
        named = [column for column, name in enumerate(header) if name]
        if len(named) < 2 or all(shape_of(header[column]) != "text" for column in named):
            return []
        first = named[0]
        positions = where(pc.equal(pc.utf8_trim(self.body.columns[first], PADDING), header[first]))
        rows = zip(positions, self.body.cells(positions), strict=True)
        repeats = [int(position) for position, row in rows if row == header]
        # A column may be named after one of its values, as 已婚 is over 已婚 and 未婚.
        names_are_values = any(row[i] == header[i] for row in self.top if row != header for i in named)
        return [] if names_are_values and not set(self.shapes) & set(VALUES) else repeats

    def descriptions(self) -> int:
        """Count the rows under the header that describe the columns: units, wording, types or roles."""
        if len(self.top) < 3 - bool(set(self.shapes) & set(VALUES)):
            return 0
        first, second = self.top[:2]
        below = [set(cells) - {"", "?"} for cells in zip(*self.top[2:] or [second], strict=True)]
        for count, row in ((2, second), (1, first)):
            marks = [c for c, seen in zip(row, below, strict=True) if SURVEY_MARK.match(c) and c not in seen]
            if marks and not any(shape_of(cell) in VALUES for cell in row):
                return count
        # Orange gives each column a type, or a list of its categories.
        typed = [
            (cell in _ORANGE_TYPES or (" " in cell and seen <= set(cell.split()))) and cell not in seen
            for cell, seen in zip(first, below, strict=True)
            if cell
        ]
        if len(typed) > 1 and all(typed):
            return 1 + (
                self.body.rows[1] == self.body.rows[0] + 1 and all(map(_ORANGE_ROLES.fullmatch, second))
            )
        over_values = [cell for cell, shape in zip(first, self.shapes, strict=True) if shape in VALUES]
        words = {cell for cell in over_values if shape_of(cell) == "text"}
        recurs = any(first[i] in below[i] | {second[i]} - {""} for i in self.described)
        only_words = len(words) > 1 and not recurs and not any(shape_of(c) in VALUES for c in over_values)
        no_units = bool(over_values) and set(first) - {""} <= {"-", "–", "—", "/"}  # a dash says "no unit"
        return int(only_words or no_units or is_units_row(first, self.shapes))

    def footnotes(self, set_aside: int) -> tuple[list[int], list[int]]:
        """Among the last rows that hold only a little text, find the remarks, and those that may be."""
        width = sum(shape != "missing" for shape in self.shapes)
        start = end = len(self.body)
        doubtful = []
        for position in range(end - 1, max(end - LONGEST_FOOT, 0), -1):
            filled = [(column, cell) for column, cell in enumerate(self.body.cells([position])[0]) if cell]
            if not filled or 2 * len(filled) > width or shape_of(filled[0][1]) != "text":
                break
            if any(shape_of(other) == self.shapes[i] == "number" for i, other in filled):
                break
            column, cell = filled[0]
            above = [row[column] for row in self.top[:position]]
            if form_of(cell) in map(form_of, above) and not _FOOTNOTE.match(cell):
                break
            is_long = len(cell) > max(2 * np.median([len(other) for other in above]), LONGEST_VALUE)
            unseparated = self.body.widths is not None and self.body.widths[position] == 1
            counts_rows = re.search(rf"(?i)(?<!\d){position - set_aside} ?(rows?|records?|[笔条行])", cell)
            out_of_place = is_long and (unseparated or self.shapes[column] != "text")
            if _FOOTNOTE.match(cell) or counts_rows or out_of_place or self._follows_gap(position):
                start = position
            elif is_long and len(filled) == 1:
                doubtful.append(position)
        return list(range(start, end)), doubtful

    def long_rows(self, header_width: int) -> list[int]:
        """Find lines with more fields than the header: a separator inside a cell has shifted the rest."""
        if self.body.widths is None or header_width >= len(self.body.columns):
            return []
        long = np.setdiff1d(np.arange(len(self.body)), blank_rows(self.body.columns[header_width:]))
        return long.tolist() if 2 * (self.body.widths > header_width).sum() <= len(self.body) else []

    def among(self, numbers: list[int]) -> list[int]:
        return np.flatnonzero(np.isin(self.body.rows, numbers)).tolist() if numbers else []

    def second_table(self, end: int, repeats: list[int], table: Area | None) -> int:
        """Find what begins below an empty row: outside a declared table, or under words of its own."""
        rows = self.body.rows[:end]
        starts = np.flatnonzero(np.diff(rows) > 1) + 1
        if table is not None:
            return int(next(iter(starts[rows[starts] >= table.rows.stop]), end))
        for start in np.setdiff1d(starts[(starts > 2) & (starts < end - 1)], repeats)[:GAPS_SEEN].tolist():
            above, block = self.top[:start], self.body.cells(range(start, min(start + ROWS_SEEN, end)))
            if start + 1 not in repeats and _is_another_table(above, block):
                return int(start)
        return end

    def _follows_gap(self, position: int) -> bool:
        rows = self.body.rows
        return bool(rows[position] - rows[position - 1] > 1 and np.median(np.diff(rows[:ROWS_SEEN])) == 1)


def _is_another_table(above: list[list[str]], block: list[list[str]]) -> bool:
    """It opens with new words, and has names over our numbers or no use for one of our columns."""
    ours, theirs = (list(zip(*rows, strict=True)) for rows in (above, block))
    words = [(i, cell) for i, cell in enumerate(block[0]) if cell]
    is_new = not block[0][0] or all(
        cell not in ours[i] for i, cell in words
    )  # a cross table's corner is blank
    if not is_new or any(shape_of(cell) != "text" for _, cell in words):
        return False
    names = [
        (cell, shape) for cell, shape in zip(block[len(words) == 1], usual_shapes(above), strict=True) if cell
    ]
    over_values = {shape_of(cell) for cell, _ in names} == {"text"} and any(
        shape in VALUES for _, shape in names
    )
    recurs = any(cell in own for cell, own in zip(block[1], ours, strict=True) if cell) and len(words) == 1
    return (over_values and not recurs) or any(
        all(own) and not any(other) for own, other in zip(ours, theirs, strict=True)
    )
