"""New columns for a whole table, as `Formula.of` gives them for one row; and cells of several answers."""

from collections import Counter

import numpy as np
import pandas as pd

from dtviz.data.cells.formulas import DATE_PARTS, DAY, FINENESS, Formula
from dtviz.data.cells.spec import ColumnSpec
from dtviz.data.encoding import each_value, numbers_of, seconds_of
from dtviz.data.roles import kind_of
from dtviz.data.steps import SeveralAnswers

SEPARATORS = ";；|,，、"
MOST_ANSWERS, LONGEST_ANSWER, ROWS_LOOKED_AT = 40, 80, 2000
LEAST_SHARE = 0.1  # of the cells, that list several


def kind_needed(formula: Formula) -> str:
    return "category" if formula.how == "has" else "number" if formula.how in FINENESS else "date"


def worked_out(formula: Formula, frame: pd.DataFrame) -> np.ndarray:
    cells = [frame[source] for source in formula.sources]
    if formula.how == "has":
        spec = ColumnSpec("", "category")
        return each_value(cells[0], lambda cell: formula.of(spec.read(cell)))
    read = numbers_of if formula.how in FINENESS else seconds_of
    first, *others = (read(source, one) for source, one in zip(formula.sources, cells, strict=True))
    second = others[0] if others else formula.until
    if formula.how in DATE_PARTS:
        moments = pd.DatetimeIndex(np.floor(first).astype("M8[s]"))
        part = moments.day_of_week + 1 if formula.how == "weekday" else getattr(moments, formula.how)
        return np.asarray(part, float)
    assert second is not None
    with np.errstate(all="ignore"):
        if formula.how == "days":
            return np.asarray(second // DAY - first // DAY)
        exact = {"sum": np.add, "difference": np.subtract, "ratio": np.divide}[formula.how](first, second)
        values = np.rint(exact * FINENESS[formula.how]) / FINENESS[formula.how] + 0.0
    return np.where(np.isfinite(values), values, np.nan)


def several_answers(cells: pd.Series, *, only_if_likely: bool = True) -> SeveralAnswers | None:
    """It is likely where a few answers come in many combinations, unlike the parts of "Town, Country"."""
    if kind_of(cells) != "category":
        return None
    some = cells.iloc[:: len(cells) // ROWS_LOOKED_AT + 1].dropna().astype("str")
    separator = max(SEPARATORS, key=lambda mark: some.str.contains(mark, regex=False).sum())
    listing = some.str.contains(separator, regex=False)
    if not listing.any() or (only_if_likely and listing.mean() < LEAST_SHARE):
        return None
    if len(_answers(some, separator)) > MOST_ANSWERS:
        return None
    answers, lists = _answers(cells, separator), [one.split(separator) for one in some.unique()]
    firsts, later = (
        {one.strip() for own in lists for one in own[part]} for part in (slice(1), slice(1, None))
    )
    is_likely = len(firsts & later) >= max(len(later) / 3, 1) and len(lists) > len(answers)
    if (only_if_likely and not is_likely) or max(map(len, answers), default=np.inf) > LONGEST_ANSWER:
        return None
    return SeveralAnswers(str(cells.name), separator, tuple(sorted(answers[:MOST_ANSWERS])))


def _answers(cells: pd.Series, separator: str) -> list[str]:
    """The commonest first."""
    counts, spellings = Counter[str](), dict[str, str]()
    for cell, rows in cells.value_counts().items():
        for answer in filter(None, map(str.strip, str(cell).split(separator))):
            counts[spellings.setdefault(answer.replace(" ", ""), answer)] += rows
    return [answer for answer, rows in counts.most_common() if rows]
