"""Finding the rows under the header that are not data: units, totals, footnotes and broken lines."""

import re
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from dtviz.data.reading.columns import examine
from dtviz.data.reading.grid import Grid, blank_rows, where
from dtviz.data.reading.header import VALUES, is_units_row, shape_of, usual_shapes
from dtviz.data.reading.text import PADDING

ROWS_SEEN = 60
LONGEST_FOOT = 12
LABEL_COLUMNS = 3  # a total's label is in one of the first few columns, or the last
SUMMED_BY_HAND = 10_000  # in longer tables a total with no label must also have blanks

_TOTAL = (
    r"((grand|sub|overall)[- ]?)?totals?|sum|summe|gesamt(summe)?|insgesamt|totale|totaal|total général"
    r"|合\s*[计計]|[总總]\s*[计計]|小\s*[计計]|共计|总和|汇总|总数"
)
_STATISTIC = r"average|avg|mean|median|count|min|max|std|平均[值数分]?|均值|最[大小]值"
_LABEL = re.compile(rf"(?i)^\s*(({_TOTAL})|{_STATISTIC})\s*([(（].*[)）])?[:：]?\s*$")
_GROUP_LABEL = r"(?i)^(sub)?total .|. (sub)?total$|.(汇总|小计|合计)$"
_FOOTNOTE = re.compile(
    r"(?i)[*#†©]|(notes?|sources?|generated|exported|printed|page|end of)\b|\(?\d+ (rows?|records?)"
    r"|注|备注|说明|(数据|资料)?来源|制表|导出|共 ?\d+ ?[笔条行]|[-=_+]{5}"
)
_RULE = re.compile(r":?[-=_+]{3,}:?")
_SURVEY_SUBHEADING = re.compile(r'(Open-Ended )?Response$|\{"ImportId":')  # SurveyMonkey's and Qualtrics'


def extra_rows(body: Grid, header: list[str] | None, header_width: int | None) -> dict[str, list[int]]:
    """Return positions in `body`, under the code of the note that explains them."""
    if not len(body):
        return {}
    finder = _Finder(body)
    found = {"repeated_header": finder.repeats_of(header) if header else []}
    found["rules"] = [0] if all(_RULE.fullmatch(cell) for cell in body.cells([0])[0] if cell) else []
    found["units"] = finder.units() if header else []
    found["footnotes"] = finder.footnotes()
    found["totals"] = finder.totals(len(body) - len(found["footnotes"]))
    found["long_rows"] = finder.long_rows(header_width) if header_width else []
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

    @cached_property
    def numbers(self) -> dict[int, np.ndarray]:
        columns = (i for i, shape in enumerate(self.shapes) if shape == "number")
        examined = {i: examine(self.body.columns[i], "number") for i in columns}
        return {i: column.floats(column.evidence() != {False}) for i, column in examined.items()}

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

    def units(self) -> list[int]:
        if len(self.top) < 2:
            return []
        over_values = [
            shape_of(c) for c, shape in zip(self.top[0], self.shapes, strict=True) if shape in VALUES
        ]
        first, below = self.top[0], self.top[1:]
        described = any(first[i] and first[i] in (row[i] for row in below) for i in self.described)
        only_words = over_values.count("text") >= 2 and not set(over_values) & set(VALUES) and not described
        no_units = bool(over_values) and set(first) - {""} <= {"-", "–", "—", "/"}  # a dash says "no unit"
        found = [0] if only_words or no_units or is_units_row(first, self.shapes) else []
        return found + [i for i, row in enumerate(self.top[:2]) if self._is_survey_subheading(row)]

    def footnotes(self) -> list[int]:
        """Find the last rows, if each is a remark: text that spans no more than the start of the row."""
        width = sum(shape != "missing" for shape in self.shapes)
        start = end = len(self.body)
        for position in range(end - 1, max(end - LONGEST_FOOT, 0), -1):
            filled = [(column, cell) for column, cell in enumerate(self.body.cells([position])[0]) if cell]
            if not filled or 2 * len(filled) > width or shape_of(filled[0][1]) != "text":
                break
            column, cell = filled[0]
            if _LABEL.match(cell) and len(filled) > 1:
                break
            longest = max(len(row[column]) for row in self.top[: min(position, max(len(self.top) // 2, 1))])
            wordy = self.shapes[column] != "text" and not any(map(str.isdigit, cell))
            has_value = any(shape_of(other) == self.shapes[i] in VALUES for i, other in filled)
            out_of_place = wordy or (len(cell) > max(2 * longest, 15) and not has_value)
            if _FOOTNOTE.match(cell) or out_of_place or self._follows_gap(position):
                start = position
        return list(range(start, end))

    def totals(self, end: int) -> list[int]:
        if end < 3:
            return []
        labelled = self._labelled(end)
        found: list[int] = []
        for position, row in zip(labelled, self.body.cells(labelled), strict=True):
            column = labelled[position]
            in_foot = (
                all(after in labelled for after in range(position + 1, end)) and end - position < LONGEST_FOOT
            )
            label = _LABEL.match(row[column])
            # A total may count a column of text, but does not describe anything in it.
            others = [row[i] and shape_of(row[i]) != "number" for i in self.described if i != column]
            looks_apart = (bool(others) and not any(others)) or self.shapes[column] in VALUES
            has_number = any(shape_of(cell) == "number" for cell in row)
            if self._is_an_answer(row, column):
                certain = False
            elif label and label[2]:  # a word for a total
                closes_table = in_foot and not any(others) and self._is_only(position, column)
                certain = closes_table or (looks_apart and has_number)
            else:  # "average" is also a rating, so it must lead a row of numbers at the foot
                leads = bool(label) and has_number and not any(row[:column])
                certain = leads and in_foot and looks_apart and self._is_only(position, column)
            if certain:
                found.append(position)
            elif has_number and (looks_apart or self._is_only(position, column)):
                matches = self._summarises(
                    position, found, end, mean=bool(label and not label[2] and in_foot)
                )
                found += [position] * (2 * sum(matches) >= len(matches) > 0)
        if end - 1 not in found and end > 3 and self._is_unlabelled_total(end - 1, found):
            found.append(end - 1)
        return found

    def long_rows(self, header_width: int) -> list[int]:
        """Find lines with more fields than the header: a separator inside a cell has shifted the rest."""
        if self.body.widths is None or header_width >= len(self.body.columns):
            return []
        long = np.setdiff1d(np.arange(len(self.body)), blank_rows(self.body.columns[header_width:]))
        return long.tolist() if 2 * (self.body.widths > header_width).sum() <= len(self.body) else []

    def _is_survey_subheading(self, row: list[str]) -> bool:
        has_values = any(shape_of(cell) in VALUES for cell in row)
        is_marked = any(map(_SURVEY_SUBHEADING.match, row))
        return is_marked and not has_values and bool(set(self.shapes) & set(VALUES))

    def _labelled(self, end: int) -> dict[int, int]:
        """Map the rows with a word such as "Total" to the column that it is in."""
        used = [column for column, shape in enumerate(self.shapes) if shape != "missing"]
        labelled: dict[int, int] = {}
        for column in dict.fromkeys([0, *used[:LABEL_COLUMNS], *used[-1:]]):
            # Among numbers a label is looked for only at the foot; elsewhere it is named as a stray word.
            start = max(end - SUMMED_BY_HAND, 0) if self.shapes[column] == "number" else 0
            cells = self.body.columns[column][start:end]
            distinct = pc.unique(cells)
            labels = distinct.filter(pc.match_substring_regex(distinct, f"{_LABEL.pattern}|{_GROUP_LABEL}"))
            positions = start + where(pc.is_in(cells, labels))
            if len(positions) <= min(max(end / 2, 2), SUMMED_BY_HAND):
                labelled = dict.fromkeys(positions.tolist(), column) | labelled
        return dict(sorted(labelled.items()))

    def _is_an_answer(self, row: list[str], column: int) -> bool:
        """At the end of a row, in a column of words, "Total" may be a class, as "Partial" is."""
        return self.shapes[column] == "text" and any(row[:column]) and not any(row[column + 1 :])

    def _is_only(self, position: int, column: int) -> bool:
        """Tell whether a label is a subtotal's or occurs once, unlike the "average" of a rating."""
        cells = self.body.columns[column]
        if re.search(r"(?i)sub.?total|小计|汇总", cells[position].as_py()):
            return True
        return bool(pc.equal(cells, cells[position]).true_count == 1)

    def _follows_gap(self, position: int) -> bool:
        rows = self.body.rows
        return bool(rows[position] - rows[position - 1] > 1 and np.median(np.diff(rows[:ROWS_SEEN])) == 1)

    @np.errstate(over="ignore", invalid="ignore")
    def _summarises(self, position: int, totals: list[int], end: int, mean: bool = False) -> list[bool]:
        """For each number in a row, tell whether it sums up the other rows, or those since the last total."""
        data = np.ones(end, bool)
        data[[*totals, position]] = False
        since = totals[-1] + 1 if totals else 0
        matches = []
        for values in self.numbers.values():
            if np.isnan(values[position]):
                continue
            parts = [part[~np.isnan(part)] for part in (values[:end][data], values[since:position])]
            summaries = [part.mean() if mean else part.sum() for part in parts if np.count_nonzero(part) > 1]
            tolerance = 5e-3 if mean else 1e-4
            matches.append(bool(np.isclose(summaries, values[position], rtol=tolerance, atol=0).any()))
        return matches

    def _is_unlabelled_total(self, position: int, totals: list[int]) -> bool:
        (row,) = self.body.cells([position])
        undescribed = bool(self.described) and not any(row[column] for column in self.described)
        if not undescribed and position > SUMMED_BY_HAND:
            return False
        matches = self._summarises(position, totals, position + 1)
        if undescribed:
            return 2 * sum(matches) >= len(matches) > 0
        # Small counts add up by chance, as 1, 1, 0, 2 do.
        return (
            all(matches)
            and len(matches) >= 2
            and sum(abs(np.nan_to_num(v[position])) for v in self.numbers.values()) > 20
        )
