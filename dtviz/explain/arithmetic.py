"""A split's formulas with the real numbers filled in. Every result shown is a kernel's own number.

Formulas are LaTeX and hold no user's text.
D is the node, D₁, D₂, … are its branches, and D̃ its rows with a value.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import takewhile

import numpy as np

from dtviz.grow.candidates import Candidate, NodeSearch
from dtviz.grow.kernels.formulas import extra_tries
from dtviz.i18n.numbers import TOO_MANY_DIGITS, grouped, in_full, rounded
from dtviz.tree.kernels.measures import entropy, gini
from dtviz.tree.layout import MEAN, SQUARED_ERROR, WEIGHT, Criterion

MOST_TERMS = 16  # beyond it, the remaining branches or rows are summed into one term
LARGEST_DENOMINATOR = 100_000

KNOWN = r"\tilde{D}"


@dataclass(frozen=True)
class Step:
    code: str  # the catalogues name it under `step.<code>`
    symbol: str
    terms: tuple[str, ...]  # joined, they are one expression; a line may break between them
    value: float
    exact: Fraction | None = None
    shown: str = ""  # the value as it is printed, if `number` would hide a difference

    @property
    def pieces(self) -> list[str]:
        """The whole equation."""
        results = [self.shown or number(self.value)]
        if self.exact is not None and 1 < self.exact.denominator <= LARGEST_DENOMINATOR:
            results.insert(0, rf"\frac{{{self.exact.numerator}}}{{{self.exact.denominator}}}")
        sums = (
            []
            if not self.terms or list(self.terms) == results[:1]
            else [f"= {self.terms[0]}", *self.terms[1:]]
        )
        return [self.symbol, *sums, *(f"= {result}" for result in results)]


def number(value: float) -> str:
    """Four decimals, but from three significant digits for the smallest to eight for the largest."""
    size = abs(value)
    if TOO_MANY_DIGITS <= size < math.inf:
        return _typeset(f"{value:.6e}")
    if 0.1 <= size < 1e4:
        return in_full(round(float(value), 4))
    return _typeset(rounded(value, 8 if size >= 1e4 else 4 if size >= 0.01 else 3))


def _typeset(text: str) -> str:
    mantissa, _, power = text.partition("e")
    if power:
        return rf"{mantissa} \cdot 10^{{{int(power)}}}"
    return grouped(text).replace(",", "{,}") if abs(float(text)) >= 1e4 else text


def worked(search: NodeSearch, candidate: Candidate) -> dict[Criterion, list[Step]]:
    """The steps of each family of measures, the one that decides first."""
    if search.tree.schema.regression:
        return {"squared_error": _squared_error_steps(search, candidate)}
    weights = _Weights(search, candidate)
    families: dict[Criterion, list[Step]] = {
        "entropy": _entropy_steps(weights, candidate, search),
        "gini": _gini_steps(weights, candidate, search),
    }
    return dict(sorted(families.items(), key=lambda item: item[0] != search.tree.criterion))


def deciding_steps(search: NodeSearch, candidate: Candidate) -> list[Step]:
    """The steps that lead to the score by which the learner ranks, and no further."""
    steps = worked(search, candidate)[search.tree.criterion]
    return list(takewhile(lambda step: step.code not in search.figures.idle_steps, steps))


class _Weights:
    """Class and row weights as the user gave them, so that whole counts stay whole."""

    def __init__(self, search: NodeSearch, candidate: Candidate) -> None:
        self.node = search.statistics * search.tree.class_weight
        table = candidate.branches * search.tree.class_weight
        self.branches = [(rf"D_{{{index + 1}}}", line) for index, line in enumerate(table) if line.sum() > 0]
        self.known = table.sum(axis=0)
        self.has_blanks = candidate.known < 1 - 1e-12
        self.before = KNOWN if self.has_blanks else "D"

    def share_step(self) -> list[Step]:
        known, whole = self.known.sum(), self.node.sum()
        return [Step("known", r"\rho", (_fraction(known, whole),), known / whole)] if self.has_blanks else []

    def weighted(self, values: list[float]) -> tuple[tuple[str, ...], float]:
        """The terms of the branches' values, each weighted by its share, and their sum."""
        whole = self.known.sum()
        parts = [line.sum() / whole * value for (_, line), value in zip(self.branches, values, strict=True)]
        terms = [
            rf"{_fraction(line.sum(), whole)} \times {number(value)}"
            for (_, line), value in zip(self.branches[:MOST_TERMS], values, strict=False)
        ]
        return _summed(terms, parts), math.fsum(parts)


def _entropy_steps(weights: _Weights, candidate: Candidate, search: NodeSearch) -> list[Step]:
    def step(code: str, name: str, line: np.ndarray) -> Step:
        return Step(code, f"H({name})", _information(line), entropy(np.ascontiguousarray(line)))

    before = step("entropy_known" if weights.has_blanks else "entropy", weights.before, weights.known)
    branches = [step("entropy_branches", name, line) for name, line in weights.branches[:MOST_TERMS]]
    terms, after = weights.weighted([entropy(np.ascontiguousarray(line)) for _, line in weights.branches])
    share = weights.share_step()
    fall = f"{number(before.value)} - {number(after)}"
    in_bits = search.tree.criterion == "entropy"
    raw_gain = candidate.gain + candidate.penalty * in_bits
    steps = [
        before,
        *branches,
        Step("entropy_after", rf"H({weights.before} \mid A)", terms, after),
        *share,
        Step(
            "gain", r"\mathrm{Gain}", (rf"{share[0].terms[0]} \times ({fall})" if share else fall,), raw_gain
        ),
    ]
    if in_bits:
        steps += _penalty_steps(search, candidate, r"\mathrm{Gain}", candidate.gain)
    blank = [weights.node.sum() - weights.known.sum()] * weights.has_blanks
    parts = np.array([*(line.sum() for _, line in weights.branches), *blank])
    steps.append(Step("split_info", r"\mathrm{SplitInfo}", _information(parts), candidate.split_info))
    if candidate.split_info > 0:
        ratio = rf"\frac{{{number(candidate.gain)}}}{{{number(candidate.split_info)}}}"
        steps.append(Step("gain_ratio", r"\mathrm{GainRatio}", (ratio,), candidate.gain_ratio))
    return steps


def _gini_steps(weights: _Weights, candidate: Candidate, search: NodeSearch) -> list[Step]:
    whole_counts = all((line == np.rint(line)).all() for _, line in weights.branches)

    def exact(line: np.ndarray) -> Fraction:
        return 1 - sum((Fraction(int(count), int(line.sum())) ** 2 for count in line), Fraction())

    def step(code: str, name: str, line: np.ndarray) -> Step:
        squares = [rf"- \left({_fraction(count, line.sum())}\right)^2" for count in line if count > 0]
        return Step(
            code,
            rf"\mathrm{{Gini}}({name})",
            ("1", *squares),
            gini(np.ascontiguousarray(line)),
            exact(line) if whole_counts else None,
        )

    before = step("gini_known" if weights.has_blanks else "gini", weights.before, weights.known)
    terms, _ = weights.weighted([gini(np.ascontiguousarray(line)) for _, line in weights.branches])
    after = None
    if whole_counts and len(weights.branches) <= MOST_TERMS:
        after = sum(
            (
                Fraction(int(line.sum()), int(weights.known.sum())) * exact(line)
                for _, line in weights.branches
            ),
            Fraction(),
        )
    steps = [
        before,
        *(step("gini_branches", name, line) for name, line in weights.branches[:MOST_TERMS]),
        Step("gini_after", rf"\mathrm{{Gini}}({weights.before}, A)", terms, candidate.gini, after),
    ]
    if search.tree.criterion != "gini":
        return steps
    share, fall = weights.share_step(), f"{number(before.value)} - {number(candidate.gini)}"
    return [
        *steps,
        *share,
        Step(
            "gini_fall",
            r"\Delta",
            (rf"{share[0].terms[0]} \times ({fall})" if share else fall,),
            candidate.score + candidate.penalty,
        ),
        *_penalty_steps(search, candidate, r"\Delta", candidate.score),
    ]


def _penalty_steps(search: NodeSearch, candidate: Candidate, symbol: str, net: float) -> list[Step]:
    """Take off J48's penalty on cuts, or the allowance for chance."""
    if not candidate.penalty:
        return []
    rows, ordered = number(search.tree.rows[search.node]), search.training.is_cut(candidate.column)
    code, less = "penalty", rf"\frac{{\log_2 {candidate.cuts}}}{{{rows}}}"
    if not (ordered and search.training.learner.scoring.penalises_cuts):
        tries = rf"\frac{{\log_2 {candidate.cuts}}}{{2}}" if ordered else f"({candidate.cuts} - 2)"
        luck = candidate.penalty / extra_tries(candidate.cuts, ordered) * search.tree.rows[search.node]
        code = "chance_cuts" if ordered else "chance_categories"
        less = rf"{tries} \times \frac{{{number(luck)}}}{{{rows}}}"
    return [Step(code, f"{symbol}'", (number(net + candidate.penalty), f"- {less}"), net)]


def _squared_error_steps(search: NodeSearch, candidate: Candidate) -> list[Step]:
    assert candidate.split is not None
    branch = search.branch_of_rows(candidate.split)
    spread = math.sqrt(search.statistics[SQUARED_ERROR] / search.statistics[WEIGHT])
    weighted = search.tree.schema.weight is not None

    def value(amount: float) -> str:
        return _typeset(rounded(amount, 6, scale=10 * spread))

    def steps(code: str, name: str, which: np.ndarray, statistics: np.ndarray) -> list[Step]:
        targets, weights = search.target[which], search.weights[which]
        mean, error = statistics[MEAN], statistics[SQUARED_ERROR]
        less = f"- {value(mean)}" if mean >= 0 else f"+ {value(-mean)}"
        shown = targets if len(targets) <= MOST_TERMS // 2 else targets[:3]
        terms = [
            rf"{_amount(weight)} \times " * weighted + f"({_typeset(in_full(target))} {less})^2"
            for target, weight in zip(shown, weights, strict=False)
        ]
        squares = _summed(terms, (weights * (targets - mean) ** 2).tolist())
        total = rf"\frac{{{_typeset(in_full(math.fsum(targets)))}}}{{{len(targets)}}}"
        if weighted:
            total = rf"\frac{{{number(weights @ targets)}}}{{{_amount(weights.sum())}}}"
        return [
            Step(code, rf"\bar{{y}}({name})", (total,), mean, shown=value(mean)),
            Step(code, rf"\mathrm{{SSE}}({name})", squares, error),
        ]

    has_blanks = bool((branch < 0).any())
    known = search.tally(np.where(branch < 0, -1, 0), 1)[0]
    result = steps("sse_known" if has_blanks else "sse", KNOWN if has_blanks else "D", branch >= 0, known)
    filled = [(index, line) for index, line in enumerate(candidate.branches) if line[WEIGHT]]
    for index, line in filled:
        result += steps("sse_branches", f"D_{{{index + 1}}}", branch == index, line)
    errors = [line[SQUARED_ERROR] for _, line in filled]
    whole = _amount(search.statistics[WEIGHT]) if weighted else len(branch)
    fall = rf"\frac{{{number(known[SQUARED_ERROR])} - {number(candidate.sse)}}}{{{whole}}}"
    after = Step(
        "sse_after",
        rf"\mathrm{{SSE}}({KNOWN if has_blanks else 'D'}, A)",
        _summed([number(error) for error in errors], errors),
        candidate.sse,
    )
    return [
        *result,
        after,
        Step("sse_fall", r"\Delta", (fall,), candidate.score + candidate.penalty),
        *_penalty_steps(search, candidate, r"\Delta", candidate.score),
    ]


def _amount(weight: float) -> str:
    """A count or a sum of weights. A large one needs no decimals."""
    return number(round(weight) if 1e4 <= weight < TOO_MANY_DIGITS else weight)


def _fraction(part: float, whole: float) -> str:
    return rf"\frac{{{_amount(part)}}}{{{_amount(whole)}}}"


def _information(weights: np.ndarray) -> tuple[str, ...]:
    """The terms of -Σ p·log2(p)."""
    whole, present = weights.sum(), weights[weights > 0]
    terms = [rf"- {_fraction(part, whole)} \log_2 {_fraction(part, whole)}" for part in present[:MOST_TERMS]]
    rest = present[MOST_TERMS:] / whole
    return (*terms, *_rest((-rest * np.log2(rest)).tolist()))


def _summed(terms: list[str], parts: list[float]) -> tuple[str, ...]:
    return (terms[0], *(f"+ {term}" for term in terms[1:]), *_rest(parts[len(terms) :]))


def _rest(parts: list[float]) -> list[str]:
    return [rf"+ \underbrace{{{number(math.fsum(parts))}}}_{{\cdots ({len(parts)})}}"] if parts else []
