"""Finding values that probably stand for a blank, such as −999, 99 or "Don't know"."""

import re

import numpy as np
import pandas as pd

from dtviz.data.no_answer import NO_ANSWER, OFF_THE_SCALE, is_no_answer, says
from dtviz.data.preparing import blanks_step, notation_of, value_counts
from dtviz.data.reading import Reading, Remark
from dtviz.data.reading.report import runs_of_alike
from dtviz.data.roles import kind_of
from dtviz.data.scales import usual_order
from dtviz.data.schema import as_text
from dtviz.data.steps import Blanks, Preparation

MOST_CATEGORIES = 2000
SCALE_POINTS = 11  # as from 0 to 10
NEIGHBOURS = 5  # the values at the end of the range, with which a code is compared

_CODE = re.compile(r"-[1-9]|-?(?:9+[6-9]|7{2,}|8{2,}|9+\.9+)|[89]")


def likely_codes(cells: pd.Series) -> list[str]:
    kind = kind_of(cells)
    if kind == "number":
        return _among_numbers(cells.dropna().to_numpy(float))
    if kind == "date" or cells.iloc[: 5 * MOST_CATEGORIES].nunique() > MOST_CATEGORIES:
        return []
    values = list(value_counts(cells))
    codes = [value for value in values if says(value, NO_ANSWER)]
    doubtful = [value for value in values if value not in codes and says(value, OFF_THE_SCALE)]
    rest = [value for value in values if value not in codes and value not in doubtful]
    if doubtful and not usual_order(rest + doubtful) and (codes or _are_answers(rest)):
        codes += doubtful
    return codes if len(values) - len(codes) > 1 else []


def _are_answers(values: list[str]) -> bool:
    is_yes_or_no = {value.lower() for value in values} in ({"yes", "no"}, {"是", "否"})
    return bool(is_yes_or_no or usual_order(values) or notation_of(pd.Series(values)))


def codes_met(reading: Reading) -> list[Blanks]:
    """Words for "no answer" that the reader took as blanks among numbers, and codes that can be nothing else.

    As steps, they reach the exports too.
    """
    found = (note.parameters for note in reading.remarks if note.code == "strays_number")
    words = {one["column"]: one["words"] for one in found if all(map(is_no_answer, one["words"]))}
    codes = {name: [*words.get(name, ()), *far_off_codes(cells)] for name, cells in reading.frame.items()}
    return [blanks_step(reading.frame[name], own) for name, own in codes.items() if own]


def far_off_codes(cells: pd.Series) -> list[str]:
    """Such as −999 among ages: further from the other values than those are wide."""
    if kind_of(cells) != "number" or not (cells.min() <= -99 or cells.max() >= 999):
        return []
    codes = [float(code) for code in likely_codes(cells)]
    rest = cells[~cells.isin(codes)] if codes else cells
    gaps = (max(rest.min() - code, code - rest.max()) for code in codes)
    return [
        as_text(code)
        for code, gap in zip(codes, gaps, strict=True)
        if (code <= -99 or code >= 999) and gap > rest.max() - rest.min()
    ]


def far_off_runs(frame: pd.DataFrame) -> list[tuple[list[str], list[str]]]:
    """Such codes, each with the columns that have just those."""
    codes = {str(name): own for name, cells in frame.items() if (own := far_off_codes(cells))}
    return [(codes[names[0]], names) for names in runs_of_alike(codes, lambda name: tuple(codes[name]))]


def is_settled(note: Remark, preparation: Preparation) -> bool:
    """Whether the reader's remark that words kept a column from being numbers no longer holds."""
    is_number = preparation.kind_of(note.parameters.get("column", "")) == "number"
    return is_number and note.code in ("mixed_number", "levels")


def _among_numbers(numbers: np.ndarray) -> list[str]:
    """A code looks like one, and stands apart from the rest. The outermost values are tried together."""
    if not len(numbers) or not (_looks_like_code(numbers.min(), -1) or _looks_like_code(numbers.max(), 1)):
        return []
    values, counts = np.unique(numbers, return_counts=True)
    codes: list[float] = []
    for sign in (-1, 1):
        outward, rows = (values * sign)[::sign], counts[::sign]
        run = 0
        while run < min(4, len(values) - 2) and _looks_like_code(sign * outward[-1 - run], sign):
            run += 1
        for size in range(run, 0, -1):
            if _stands_apart(sign * outward[:-size], rows[:-size], sign * outward[-size], rows[-size:].sum()):
                codes += (sign * outward[-size:]).tolist()
                break
        left = ~np.isin(values, codes)
        values, counts = values[left], counts[left]
    return [as_text(code) for code in sorted(codes)]


def _looks_like_code(value: float, sign: int) -> bool:
    return value * sign > 0 and bool(_CODE.fullmatch(as_text(value)))


def _stands_apart(rest: np.ndarray, rows: np.ndarray, code: float, coded: int) -> bool:
    """`rest` runs towards the code, and `rows` are its counts."""
    gap, span, whole = abs(code - rest[-1]), abs(rest[-1] - rest[0]), not (rest % 1).any()
    is_scale = whole and span + 1 == len(rest) <= SCALE_POINTS and min(rest[0], rest[-1]) in (0, 1)
    step = np.abs(np.diff(rest[-NEIGHBOURS - 1 :])).max()
    piles_up = coded >= 3 and coded >= 2 * np.median(rows[-NEIGHBOURS:])
    if code < 0:
        if code <= -77:
            return bool(gap > span and (coded > 1 or rest[-1] >= 0)) or (rest[-1] >= 0 and coded > 1)
        skips = gap > 1 and whole and rest[-1] >= 0 and (len(rest) > 2 or code < -1)
        return bool(coded > 1 and skips and (is_scale or piles_up or gap > 3 * step))
    if code < 10:  # a count thins out towards its end, where answers on a scale do not
        return bool(is_scale and gap > 2 and rest[0] == 1 and min(coded, rows[-1]) >= max(3, rows.sum() / 50))
    if whole and (rest % 10 == 9).mean() > 0.5:  # prices
        return False
    if is_scale:
        return bool(gap > span and (coded > 1 or rows[-1] >= rows.sum() / 20))
    return bool((coded > 1 and gap > 2 * span) or (piles_up and gap > 3 * step and rows[-1] < coded))
