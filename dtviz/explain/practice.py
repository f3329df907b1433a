"""Marking a split that a learner has worked by hand. The right values are the search's own."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from dtviz.explain.explainer import worked
from dtviz.explain.formulas import Equation
from dtviz.explain.tables import branch_name
from dtviz.grow.candidates import Candidate, NodeSearch
from dtviz.grow.kernels.records import NOISE, TIE, Reason
from dtviz.i18n import Translator
from dtviz.tree.kernels.measures import entropy, gini
from dtviz.tree.layout import WEIGHT

Standing = Literal["best", "tie", "other_cut", "other_column"]
Verdict = Literal["right", "right_so_far", "empty", "unreadable", "rough", "slip", "wrong"]

CARRIED = 0.0012  # what rounding each step to three decimals can add up to
MOST_CARRIED_SHARE = 0.15  # of a small value, or any small number would pass for it
CARRIED_SHARE_OF_ERROR = 0.002  # regression's numbers have no fixed scale
LONGEST_ANSWER = 60

_DECIMAL = re.compile(r"[-+]?(?=\.?[0-9])[0-9]*(?:\.([0-9]*))?(?:e([-+]?[0-9]{1,2}))?")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]*)?")
_LOOKALIKES = str.maketrans({"。": ".", "−": "-", "÷": "/", "⁄": "/"})
_IN_BITS = ("entropy", "entropy_known", "entropy_branches", "entropy_after", "gain", "split_info")


@dataclass(frozen=True, slots=True)
class Typed:
    value: float
    unit: float  # of its last digit; 0 for a fraction


@dataclass(frozen=True, slots=True)
class Quantity:
    """One value on the way to a split's score."""

    code: str  # the catalogues name it under `practice.ask.<code>`
    value: float
    branch: int | None = None

    @property
    def key(self) -> str:
        return self.code if self.branch is None else f"{self.code}_{self.branch + 1}"

    def label(self, t: Translator) -> str:
        return t(f"practice.ask.{self.code}", branch="" if self.branch is None else branch_name(self.branch))


@dataclass(frozen=True, slots=True)
class Mark:
    verdict: Verdict
    quantity: Quantity  # the first that went wrong, or else the last
    slip: str = ""  # the catalogues explain it under `practice.slip.<slip>`
    traced: bool = False  # every step before it was entered, and is right


def read_number(text: str, *, large: bool = False) -> Typed | None:
    """Read `0.247`, `0,247` or `4/15`. Only where numbers are `large` is `1,577` over a thousand."""
    parts = unicodedata.normalize("NFKC", text).translate(_LOOKALIKES).lower().split("/")
    if len(text) > LONGEST_ANSWER or len(parts) > 2:
        return None
    numbers = []
    for part in map(str.strip, parts):
        digits = part.replace(",", "" if large and _THOUSANDS.fullmatch(part) else ".")
        if (match := _DECIMAL.fullmatch(digits)) is None:
            return None
        numbers.append(Typed(float(digits), 10.0 ** (int(match[2] or 0) - len(match[1] or ""))))
    if len(numbers) == 1:
        return numbers[0]
    return Typed(numbers[0].value / numbers[1].value, 0.0) if numbers[1].value else None


def quantities(search: NodeSearch, candidate: Candidate) -> list[Quantity]:
    """The steps of the worked arithmetic, ending with the score that decides."""
    measure, regression = search.ranked_by, search.tree.schema.regression
    last = {"gini": "gini_after", "sse": "sse_after", "score": "sse_fall" if regression else "gini_fall"}
    steps = next(iter(worked(search, candidate).values()))
    steps = steps[: [step.code for step in steps].index(last.get(measure, measure)) + 1]
    if measure in ("gini", "sse"):  # the node's own impurity does not enter these
        steps = [step for step in steps if step.code.endswith(("_branches", "_after"))]
    return [_quantity(step) for step in steps]


def _quantity(step: Equation) -> Quantity:
    branch = re.search(r"D_\{(\d+)\}", step.symbol)
    code = step.code.replace("sse", "mean") if step.symbol.startswith(r"\bar") else step.code
    return Quantity(code, float(step.value), int(branch[1]) - 1 if branch else None)


def mark(search: NodeSearch, candidate: Candidate, answers: Mapping[str, str]) -> Mark:
    """Mark the texts typed under the quantities' keys. Any step before the last may be left empty."""
    asked, regression = quantities(search, candidate), search.tree.schema.regression
    given = [quantity for quantity in asked if answers.get(quantity.key, "").strip()]
    for position, quantity in enumerate(given):
        typed = read_number(answers[quantity.key], large=regression)
        if typed is None:
            return Mark("unreadable", quantity)
        if _agrees(typed, quantity.value, regression):
            continue
        traced = position == asked.index(quantity)
        slips = [
            (abs(typed.value - value), order, slip)
            for order, (slip, value) in enumerate(_slips(search, candidate, asked, quantity))
            if value and _agrees(typed, value, regression)  # a 0 could come from anything
        ]
        if slips:
            return Mark("slip", quantity, min(slips)[2], traced)
        near = abs(typed.value - quantity.value) <= min(typed.unit, abs(quantity.value) / 4)
        return Mark("rough" if near else "wrong", quantity, traced=traced)
    return Mark("right" if asked[-1] in given else "right_so_far" if given else "empty", asked[-1])


def _agrees(typed: Typed, right: float, regression: bool) -> bool:
    """Allow for the last digit's rounding, if there are digits enough, and for rounded steps before it."""
    size = abs(right)
    if regression:
        carried, fine_enough = CARRIED_SHARE_OF_ERROR * size, typed.unit <= size / 10
    else:
        carried = max(min(CARRIED, MOST_CARRIED_SHARE * size), 1e-12)
        fine_enough = typed.unit < 0.011 and typed.value != 0
    return abs(typed.value - right) <= carried + fine_enough * typed.unit / 2


def _slips(
    search: NodeSearch, candidate: Candidate, asked: list[Quantity], quantity: Quantity
) -> Iterator[tuple[str, float]]:
    """What each of the usual slips would give for this quantity."""
    code, value = quantity.code, quantity.value
    if search.tree.schema.regression:
        rows = candidate.branches[:, WEIGHT]
        if code in ("sse_branches", "sse_after"):
            yield "averaged", value / (rows.sum() if quantity.branch is None else rows[quantity.branch])
        if code == "sse_fall":
            yield "branches_for_drop", candidate.sse
            yield "not_per_row", value * len(search.rows)
        return
    if code in _IN_BITS:
        yield "natural_log", value * math.log(2)
        yield "log10", value * math.log10(2)
        yield "sign", -value
    yield from (("unweighted", result) for result in _unweighted(search, candidate, code))
    if code in ("gain", "gain_ratio", "gini_fall") and candidate.has_blanks:
        yield "blanks", value / candidate.known
    if code in ("gain", "gain_ratio"):
        yield "conditional_for_gain", next(q.value for q in asked if q.code == "entropy_after")
    if code == "gain":
        yield "ratio_for_gain", candidate.gain_ratio
    elif code == "gain_ratio":
        yield "gain_for_ratio", candidate.gain
        yield "upside_down", 1 / value if value else 0.0
    elif code == "gini_fall":
        yield "branches_for_drop", candidate.gini
    elif code.startswith("gini"):
        yield "not_from_one", 1 - value
        if code == "gini_after":
            yield "drop_for_gini", candidate.score
            yield "node_for_branches", float(search.tree.impurity[search.node])


def _unweighted(search: NodeSearch, candidate: Candidate, code: str) -> Iterator[float]:
    """The result if the branches were simply averaged, or simply added."""
    impurity = gini if search.tree.criterion == "gini" else entropy
    table = np.ascontiguousarray(candidate.branches * search.tree.class_weight)
    branches = [impurity(line) for line in table if line.sum() > 0]
    for after in (sum(branches) / len(branches), sum(branches)):
        fall = candidate.known * (impurity(table.sum(axis=0)) - after)
        if code in ("entropy_after", "gini_after"):
            yield after
        elif code in ("gain", "gini_fall"):
            yield fall
        elif code == "gain_ratio" and candidate.split_info:
            yield fall / candidate.split_info


def standing(search: NodeSearch, candidate: Candidate) -> Standing:
    """How a split compares with the algorithm's own. Whatever ties with that is as right."""
    best = search.best
    listed = next(c for c in search.candidates if c.column == candidate.column)
    if best is None or (listed is not best and listed.reason != Reason.TIE):
        return "other_column"
    # C4.5 picks among one column's cuts by gain, even where another cut has the higher ratio.
    measure = search.figures.decrease
    noise = NOISE * (search.tree.impurity[search.node] if search.tree.schema.regression else 1.0)
    if not math.isclose(getattr(candidate, measure), getattr(listed, measure), rel_tol=TIE, abs_tol=noise):
        return "other_cut"
    assert candidate.split is not None
    return "best" if search.divides_alike(candidate.split, best.split) else "tie"


def mark_sentence(result: Mark, t: Translator) -> str:
    """What to tell a learner whose score is not yet right. It never gives the value away."""
    step, how = result.quantity.label(t), t(f"practice.how.{result.quantity.code}")
    if result.verdict == "slip":
        return t("practice.mark.slip", step=step, slip=t(f"practice.slip.{result.slip}"))
    kind = "traced" if result.verdict == "wrong" and result.traced else result.verdict
    return t(f"practice.mark.{kind}", step=step, how=how)
