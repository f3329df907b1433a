"""Finding the row of column names, below whatever titles and export details come first."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from math import isnan

from dtviz.data.cells.dates import read_date
from dtviz.data.cells.numbers import read_number
from dtviz.data.cells.text import MISSING_VALUE
from dtviz.data.reading.grid import Grid

ROWS_SEEN = 150
LONGEST_PREAMBLE = 30  # rows as wide as the table; narrower ones are not counted
VALUES = ("number", "date")
YEARS = range(1900, 2101)

EXPORT_DETAIL = re.compile(
    r"(?:exported|generated|printed|prepared|downloaded)(?: (?:by|on|at|from|with)\b|:|$| \d)"
    r"|(?:导出|制表|填报)(?:[:：人于]|时间|日期|单位)",
    re.IGNORECASE,
)
SURVEY_MARK = re.compile(r'(Open-Ended )?Response$|\{"ImportId":')  # SurveyMonkey's and Qualtrics'
_UNIT = re.compile(
    r"[(\[（【].*[)\]）】]|in \w+|[%‰$€£¥℃℉°]|°[cf]|[kcmµμnd]?(?:[mgls]|pa|hz|wh?|v|j|mol)[²³23]?"
    r"|\w{1,4}/\w{1,4}[²³23]?|units?|years?|yrs?|months?|weeks?|days?|hours?|hrs?|h|min|minutes|sec|seconds"
    r"|lbs?|oz|ft|in|mph|ppm|bpm|mmhg|kcal|pcs|pts|points|percent|count|usd|eur|gbp|cny|rmb|dollars"
    r"|[ymd]{2,4}[-/.][ymd]{2}[-/.][ymd]{2,4}|单位|[万亿千]?[元人吨]|[岁年月天个件次分秒度]|[厘毫千]?[米克升]"
    r"|公斤|公里|小时|分钟|平方米",
    re.IGNORECASE,
)


def shape_of(cell: str) -> str:
    if cell.lower() in MISSING_VALUE:
        return "missing"
    if not all(map(isnan, read_number(cell))):
        return "number"
    return "text" if all(map(isnan, read_date(cell))) else "date"


def form_of(cell: str) -> str:
    """Make plant-1 and plant-20 alike."""
    return re.sub(r"\d+", "0", cell)


def usual_shapes(rows: list[list[str]]) -> list[str]:
    """Say what most cells of each column are: "number", "date", "text" or "missing"."""
    shapes = []
    for cells in zip(*rows, strict=True):
        counts = Counter(shape for cell in cells if (shape := shape_of(cell)) != "missing")
        shapes.append(max((*VALUES, "text"), key=counts.__getitem__) if counts else "missing")
    return shapes


def is_units_row(row: list[str], shapes: list[str]) -> bool:
    """Tell whether a row has units, and nothing else, above the columns of numbers and dates."""
    over_values = [
        c for c, shape in zip(row, shapes, strict=True) if shape in VALUES and shape_of(c) != "missing"
    ]
    if not over_values or any(shape_of(cell) != "text" for cell in over_values):
        return False
    return 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in over_values) >= len(over_values)


@dataclass(frozen=True, slots=True)
class _Top:
    """The first rows of a grid."""

    rows: list[list[str]]
    numbers: list[int]
    shapes: list[str]  # of each column, judged from the lower rows
    spanning: set[int]  # the numbers of the rows with a cell merged over some of the columns

    def filled(self, index: int) -> int:
        return sum(map(bool, self.rows[index]))

    def distinct(self, index: int) -> int:
        return len(set(self.rows[index]) - {""})

    def follows_gap(self, index: int) -> bool:
        return self.numbers[index] > self.numbers[index - 1] + 1

    def label(self, index: int) -> str:
        return next((cell for cell in self.rows[index] if cell), "")

    def is_remark(self, index: int) -> bool:
        return self.label(index).endswith((":", "：")) or self.label(index).startswith("# ")

    def votes(self, index: int) -> list[float]:
        """Give each cell a vote: above 0 if it looks like a name, and below 0 if like data."""
        row = self.rows[index]
        below = self.rows[index + 1 :]
        if len(row) > 2 or set(self.shapes) & set(VALUES):  # two words side by side recur by chance
            below = [other for other in below if other != row]  # joined files repeat the header
        numbers = [cell for cell in row if shape_of(cell) == "number"]
        counted = all(map(_is_small, numbers)) and _counts_up([int(cell) for cell in numbers], len(row))
        votes = []
        for column, (cell, usual) in enumerate(zip(row, self.shapes, strict=True)):
            shape = shape_of(cell)
            if shape == "missing" or usual == "missing":
                continue
            others = [other[column] for other in below if other[column]]
            if usual in VALUES:
                lone_year = len(numbers) == 1 and _is_year(cell) and not any(map(_is_year, others))
                named = (
                    shape != usual
                    or lone_year
                    or (counted and _is_year(cell) and not all(map(_is_year, others)))
                )
                votes.append(1.0 if named else 0.0 if counted and shape == "number" else -1.0)
            else:
                recurs = form_of(cell) in map(form_of, set(others))
                votes.append(-0.5 if recurs else 0.5 if 2 * len(set(others)) <= len(others) > 0 else 0.0)
        return votes

    def completes(self, index: int) -> bool:
        """Tell whether a row is the lower half of a header, naming columns that the upper half spans."""
        upper, lower = self.rows[index - 1], self.rows[index]
        spanned = [i for i, cell in enumerate(upper) if cell in ("", *upper[i - 1 : i])]
        if self.follows_gap(index) or not any(lower[i] for i in spanned):
            return False
        own = [cell for cell, above in zip(lower, upper, strict=True) if cell not in ("", above)]
        if any(map(SURVEY_MARK.match, own)) or (all(map(_is_year, own)) and len(own) > len({*own}) > 1):
            return True
        is_merged = self.numbers[index - 1] in self.spanning
        judged = [lower[i] for i in spanned if self.shapes[i] in VALUES or (is_merged and lower[i])]
        named = bool(judged) and all(shape_of(cell) == "text" for cell in judged)
        needs_upper = is_merged or not all(lower) or len(set(lower)) < len(lower)
        return named and needs_upper and min(self.votes(index), default=0) >= 0

    def is_data(self, index: int) -> bool:
        votes = self.votes(index)
        if 1.0 in votes:
            return False
        if -1.0 in votes:
            return 0.5 not in votes or -0.5 in votes or votes.count(-1.0) > 2 * votes.count(0.5)
        if any(map(_is_small, self.rows[index])):
            return -0.5 in votes and 0.5 not in votes
        return len(votes) > 2 and votes.count(-0.5) > max(1, 2 * votes.count(0.5))

    def is_unlike_names(self, index: int) -> bool:
        """Tell whether a row has as many signs of data as of names, or is bare numbers such as 1, 2, 3."""
        votes = self.votes(index)
        numbered = any(map(_is_small, self.rows[index]))
        return 1.0 not in votes and sum(votes) <= 0 and (numbered or min(votes, default=0) < 0)


def find_header(grid: Grid) -> tuple[int, bool | None]:
    """Return the position of the table's first row, and whether that is a header: None if in doubt."""
    rows = grid.cells(range(min(len(grid), ROWS_SEEN, max(20, 30_000 // len(grid.columns)))))
    if grid.widths is not None:  # a separator inside a cell makes a line longer, not a better header
        widths = grid.widths[: len(rows)].tolist()
        usual = Counter(widths).most_common(1)[0][0]
        for row in rows[widths.index(usual) :] if usual > 1 else ():
            row[usual:] = [""] * len(row[usual:])
    spanning = {one.rows.start for one in grid.layout.merged if 1 < len(one.columns) < len(grid.columns)}
    top = _Top(rows, grid.rows[: len(rows)].tolist(), usual_shapes(rows[len(rows) // 2 :]), spanning)
    widest = max(map(top.filled, range(len(rows))))
    best = first = next(i for i in range(len(rows)) if 2 * top.filled(i) > widest or not widest)
    for index in range(first + 1, min(first + LONGEST_PREAMBLE, len(rows) - 1)):
        if _is_better(top, index, best, first):
            best = index
    # A title starts at the left, so a lone name over the second of two columns is a header.
    lone_name = len(rows[0]) == 2 and not rows[0][0] and not top.is_data(0) and 1.0 not in top.votes(best)
    if len(rows) == 1 or (lone_name and not top.follows_gap(1)):
        return 0, True
    if best and top.completes(best):
        return best, True
    if best and top.is_unlike_names(best) and not top.is_data(best - 1):
        half_named = 2 * top.filled(best - 1) >= widest and not top.follows_gap(best)
        indented = not rows[best - 1][0] or top.is_data(best)  # unlike a title
        if (half_named and sum(top.votes(best)) < 0) or (indented and any(rows[best - 1][1:])):
            return best - 1, True  # a header that leaves many columns unnamed
    return best, False if top.is_data(best) else None if top.is_unlike_names(best) else True


def _is_better(top: _Top, index: int, best: int, first: int) -> bool:
    """Tell whether a later row is the header, and all the wide rows above it a preamble."""
    row, above = top.rows[index], range(first, index)
    if top.is_remark(index) or row == top.rows[best]:
        return False
    remarks = all(map(top.is_remark, above))
    narrower = all(top.distinct(other) < top.distinct(index) for other in above)
    set_apart = remarks or top.follows_gap(index)
    if not set_apart and index == best + 1 and is_units_row(row, top.shapes):
        return False
    if index == best + 1 and top.completes(index):
        return True
    if top.filled(index) < top.filled(best) or not (set_apart or narrower):
        return False
    votes, to_beat = top.votes(index), sum(top.votes(best))
    if min(votes, default=-1) < 0:
        return False
    if not narrower and any(top.is_data(i) and not top.is_remark(i) for i in range(best + 1, index)):
        return False  # a second table, or a stray word after an empty row
    if remarks and (len(above) > 1 or top.follows_gap(index)):
        return True
    if narrower and (set_apart or len(above) > 1) and min(top.votes(index - 1), default=0) >= 0:
        return True
    if top.follows_gap(index) and top.filled(first) <= 2 and EXPORT_DETAIL.match(top.label(first)):
        return True
    if index == first + 1 and not narrower and 1.0 not in votes:
        return False  # an empty row under the header
    return sum(votes) > to_beat or (sum(votes) == to_beat and 1.0 in votes)


def _counts_up(values: list[int], width: int) -> bool:
    """Tell whether whole numbers are names: years in order, or the 1, 2, 3 of numbered columns."""
    steps = {after - before for before, after in pairwise(values)}
    if values and all(value in YEARS for value in values):
        return len(steps) == 1 and steps <= {-1, 1, 5, 10}
    return steps == {1} and values[0] in (0, 1) and len(values) >= max(3, width - 2)


def _is_small(cell: str) -> bool:
    return bool(re.fullmatch(r"[0-9]{1,4}", cell))


def _is_year(cell: str) -> bool:
    return _is_small(cell) and int(cell) in YEARS


def names_above(grid: Grid, header: int) -> list[str]:
    """Return the header's cells. The rows above complete those that are blank, repeated or a mere mark."""
    (names,) = grid.cells([header])
    for index in range(header - 1, -1, -1):
        if grid.rows[index] != grid.rows[header] - (header - index):
            break
        (upper,) = grid.cells([index])
        if index == header - 1 and sum(map(bool, upper)) > 1:
            lacking = (not name or SURVEY_MARK.match(name) for name in names)
            names = [
                (lacks and above) or name for name, above, lacks in zip(names, upper, lacking, strict=True)
            ]
        spans = [one.columns for one in grid.layout.merged if grid.rows[index] in one.rows]
        if len({*(joined := _under_headings(names, upper, spans))}) > len({*names}):
            names = joined
    return names


def _under_headings(names: list[str], upper: list[str], spans: list[range]) -> list[str]:
    """A heading covers its merged cells, all of which get it. Unmerged, it reaches as far as the next."""
    uses, joined = Counter(filter(None, names)), list(names)
    starts = [index for index, cell in enumerate(upper) if cell]
    for start, end in pairwise([*starts, len(names)]):
        span = next((own for own in spans if own.start == start), None)
        covered = range(start, min(span.stop, end) if span else end)
        repeated = [index for index in covered if uses[names[index]] > 1]
        for index in covered if span and repeated else repeated:
            if names[index] not in ("", upper[start]):
                joined[index] = f"{upper[start]} {names[index]}"
    return joined


def unique_names(names: list[str]) -> list[str]:
    """Number the repeats, without taking a name that another column has."""
    taken, unique = set(names), dict[str, None]()
    for name in names:
        candidate, count = name, 1
        while candidate in unique or (count > 1 and candidate in taken):
            count += 1
            candidate = f"{name} ({count})"
        unique[candidate] = None
    return list(unique)
