"""Finding rows of totals. A label says what a row claims to be, and its numbers must bear that out."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow.compute as pc

from dtviz.data.reading.columns import examine
from dtviz.data.reading.grid import Grid, where

Statistic = Callable[[np.ndarray], Any]

LONGEST_FOOT = 12
LABEL_COLUMNS = 3  # a label is in one of the first few columns, or the last
MOST_TOTALS = 10_000
SMALL_SUM = 20

_TOTAL = (
    r"((grand|sub|overall)[- ]?)?totals?|sum|summe|gesamt(summe)?|insgesamt|totale|totaal|total général"
    r"|[合总總小共]\s*[计計]|总和|汇总|总数"
)
_STATISTICS: dict[str, Statistic] = {
    rf"{_TOTAL}|(sub)?total .+|.+ (sub)?total|.+(汇总|小计|合计)": np.sum,
    "average|avg|mean|平均[值数分]?|均值": np.mean,
    "median": np.median,
    "count": len,
    "std": lambda values: np.std(values, ddof=len(values) > 1),
    "min|最小值": np.min,
    "max|最大值": np.max,
}
_MET_BY_CHANCE = (np.median, len, np.min, np.max)  # by ordinary rows, and Max and Min are also names
_LABEL = r"(?i)^\s*({})\s*([(（].*[)）])?[:：]?\s*$"


@np.errstate(all="ignore")
def find_totals(
    body: Grid, shapes: list[str], described: list[int], end: int, apart: list[int]
) -> tuple[list[int], list[int]]:
    """Return the rows before `end` that summarise the others, and those that only look as if they did.

    `described` are the columns that data fills with text or dates; `apart` are rows known not to be data.
    """
    labelled = _labelled(body, shapes, end)
    if (
        end > 3
        and (described or end <= MOST_TOTALS)
        and not any(body.cells([end - 1])[0][i] for i in described)
    ):
        labelled.setdefault(end - 1, (next(iter(described), 0), np.sum))  # a total that nobody labelled
    if end < 3 or not labelled:
        return [], []
    examined = [
        examine(body.columns[i][:end], "number") for i, shape in enumerate(shapes) if shape == "number"
    ]
    numbers = [column.floats(column.evidence() != {False}) for column in examined]
    foot = next((position + 1 for position in range(end - 1, -1, -1) if position not in labelled), 0)
    data = np.ones(end, bool)
    data[[position for position in apart if position < end]] = False
    found, doubtful, by_chance = list[int](), list[int](), list[int]()
    rows = dict(zip(labelled, body.cells(labelled), strict=True))
    labels = {position: row[labelled[position][0]] for position, row in rows.items()}
    uses = Counter(labels.values())
    for position, (column, statistic) in labelled.items():
        row, is_rare = rows[position], uses[labels[position]] == 1
        if statistic is not np.sum and (position < foot or not is_rare):
            continue  # the "average" of a rating
        # A total may count a column of text, but does not describe anything in it.
        others = [row[i] for i in described if i != column]
        undescribed = all(cell.isdigit() or not cell for cell in others)
        data[position] = False
        spans = [slice(found[-1] + 1 if found else 0, position)]
        spans += [slice(foot)] * (is_rare or position >= foot)
        matches = [
            any(_agrees(statistic, values[span][data[span]], values[position]) for span in spans)
            for values in numbers
            if not np.isnan(values[position])
        ]
        # Beside a word for a total, some columns may hold rates. Beside Total Recall, all must add up.
        is_word = statistic is not np.sum or bool(re.match(_LABEL.format(_TOTAL), row[column]))
        agrees = (1 + (is_word or (undescribed and bool(others)))) * sum(matches) >= len(matches) > 0
        if not described and not is_word:  # bare numbers: one column, or small counts, add up by chance
            agrees = (
                agrees and len(matches) > 1 and np.nansum([abs(v[position]) for v in numbers]) > SMALL_SUM
            )
        leads = is_word and undescribed and not any(row[:column])
        stands_out = leads and position >= foot and (shapes[column] != "text" or str(data.sum()) in others)
        if stands_out or (agrees and (undescribed or sum(matches) > 1)):
            (by_chance if statistic in _MET_BY_CHANCE and not stands_out else found).append(position)
        else:
            data[position] = True
            if leads and statistic not in _MET_BY_CHANCE and (others or (is_rare and position >= foot)):
                doubtful.append(position)
    # A label that is data in most of its rows, as "total" is beside "partial", added up by chance.
    proved = Counter(labels[position] for position in found)
    found = [position for position in found if 2 * proved[labels[position]] > uses[labels[position]]]
    in_company = len(by_chance) + sum(position >= foot for position in found) > 1
    return (found + by_chance, doubtful) if in_company else (found, doubtful + by_chance)


def _agrees(statistic: Statistic, values: np.ndarray, claimed: float) -> bool:
    known = values[~np.isnan(values)]
    return len(known) > 0 and bool(
        np.isclose(statistic(known), claimed, rtol=5e-3, atol=0)
    )  # it may be rounded


def _labelled(body: Grid, shapes: list[str], end: int) -> dict[int, tuple[int, Statistic]]:
    """Map the rows with a word such as "Total" to the column that it is in, and what it claims."""
    used = [column for column, shape in enumerate(shapes) if shape != "missing"]
    labelled: dict[int, tuple[int, Statistic]] = {}
    for column in dict.fromkeys([0, *used[:LABEL_COLUMNS], *used[-1:]]):
        # Among numbers a label is looked for only near the foot; elsewhere it is named as a stray word.
        start = max(end - MOST_TOTALS, 0) if shapes[column] == "number" else 0
        cells = body.columns[column][start:end]
        distinct = pc.unique(cells)
        labels = distinct.filter(pc.match_substring_regex(distinct, _LABEL.format("|".join(_STATISTICS))))
        positions = where(pc.is_in(cells, labels))
        if len(positions) <= min(max(end / 2, len(_STATISTICS)), MOST_TOTALS):
            for position, label in zip(positions.tolist(), cells.take(positions).to_pylist(), strict=True):
                claims = (f for words, f in _STATISTICS.items() if re.match(_LABEL.format(words), label))
                labelled.setdefault(start + position, (column, next(claims, np.sum)))
    return dict(sorted(labelled.items()))
