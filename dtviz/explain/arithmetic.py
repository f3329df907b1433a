"""A split's formulas with the real numbers filled in. Every result shown is a kernel's own number.

Formulas are LaTeX and hold no user's text.
D is the node, D₁, D₂, … are its branches, and D̃ its rows with a value.
"""

import math
from fractions import Fraction

import numpy as np

from dtviz.explain.formulas import (
    MOST_TERMS,
    Equation,
    fraction,
    number,
    summed,
    the_rest,
    typeset,
    weight_term,
)
from dtviz.grow.candidates import Candidate, NodeSearch
from dtviz.grow.kernels.formulas import extra_tries
from dtviz.i18n.numbers import in_full, rounded
from dtviz.tree.kernels.measures import entropy, gini
from dtviz.tree.layout import MEAN, SQUARED_ERROR, WEIGHT

KNOWN = r"\tilde{D}"


def impurity_equations(search: NodeSearch, candidate: Candidate) -> dict[str, list[Equation]]:
    if search.tree.schema.regression:
        return {"squared_error": _squared_error_steps(search, candidate)}
    weights = _Weights(search, candidate)
    families = {
        "entropy": _entropy_steps(weights, candidate, search),
        "gini": _gini_steps(weights, candidate, search),
    }
    return dict(sorted(families.items(), key=lambda item: item[0] != search.tree.criterion))


class _Weights:
    """Class and row weights as the user gave them, so that whole counts stay whole."""

    def __init__(self, search: NodeSearch, candidate: Candidate) -> None:
        self.node = search.statistics * search.tree.class_weight
        table = candidate.branches * search.tree.class_weight
        self.branches = [(rf"D_{{{index + 1}}}", line) for index, line in enumerate(table) if line.sum() > 0]
        self.known = table.sum(axis=0)
        self.has_blanks = candidate.has_blanks
        self.before = KNOWN if self.has_blanks else "D"

    def fall(self, code: str, symbol: str, before: float, after: float, value: float) -> list[Equation]:
        """The decrease of impurity, which counts only for the share of rows that have a value."""
        fall, known, whole = f"{number(before)} - {number(after)}", self.known.sum(), self.node.sum()
        if not self.has_blanks:
            return [Equation(code, symbol, (fall,), value)]
        share = Equation("known", r"\rho", (fraction(known, whole),), known / whole)
        return [share, Equation(code, symbol, (rf"{share.terms[0]} \times ({fall})",), value)]

    def weighted(self, values: list[float]) -> tuple[tuple[str, ...], float]:
        """The terms of the branches' values, each weighted by its share, and their sum."""
        whole = self.known.sum()
        parts = [line.sum() / whole * value for (_, line), value in zip(self.branches, values, strict=True)]
        terms = [
            rf"{fraction(line.sum(), whole)} \times {number(value)}"
            for (_, line), value in zip(self.branches[:MOST_TERMS], values, strict=False)
        ]
        return summed(terms, parts), math.fsum(parts)


def _entropy_steps(weights: _Weights, candidate: Candidate, search: NodeSearch) -> list[Equation]:
    def step(code: str, name: str, line: np.ndarray) -> Equation:
        return Equation(code, f"H({name})", _information(line), entropy(line))

    before = step("entropy_known" if weights.has_blanks else "entropy", weights.before, weights.known)
    branches = [step("entropy_branches", name, line) for name, line in weights.branches[:MOST_TERMS]]
    terms, after = weights.weighted([entropy(line) for _, line in weights.branches])
    in_bits = search.tree.criterion == "entropy"
    steps = [before, *branches, Equation("entropy_after", rf"H({weights.before} \mid A)", terms, after)]
    raw_gain = candidate.gain + candidate.penalty * in_bits
    steps += weights.fall("gain", r"\mathrm{Gain}", before.value, after, raw_gain)
    if in_bits:
        steps += _penalty_steps(search, candidate, r"\mathrm{Gain}", candidate.gain)
    blank = [weights.node.sum() - weights.known.sum()] * weights.has_blanks
    parts = np.array([*(line.sum() for _, line in weights.branches), *blank])
    steps.append(Equation("split_info", r"\mathrm{SplitInfo}", _information(parts), candidate.split_info))
    if candidate.split_info > 0:
        ratio = rf"\frac{{{number(candidate.gain)}}}{{{number(candidate.split_info)}}}"
        steps.append(Equation("gain_ratio", r"\mathrm{GainRatio}", (ratio,), candidate.gain_ratio))
    return steps


def _gini_steps(weights: _Weights, candidate: Candidate, search: NodeSearch) -> list[Equation]:
    whole_counts = all((line == np.rint(line)).all() for _, line in weights.branches)

    def exact(line: np.ndarray) -> Fraction:
        return 1 - sum((Fraction(int(count), int(line.sum())) ** 2 for count in line), Fraction())

    def step(code: str, name: str, line: np.ndarray) -> Equation:
        squares = [rf"- \left({fraction(count, line.sum())}\right)^2" for count in line if count > 0]
        symbol = rf"\mathrm{{Gini}}({name})"
        return Equation(code, symbol, ("1", *squares), gini(line), exact(line) if whole_counts else None)

    before = step("gini_known" if weights.has_blanks else "gini", weights.before, weights.known)
    terms, _ = weights.weighted([gini(line) for _, line in weights.branches])
    after = None
    if whole_counts and len(weights.branches) <= MOST_TERMS:
        mass = sum((int(line.sum()) * exact(line) for _, line in weights.branches), Fraction())
        after = mass / int(weights.known.sum())
    steps = [
        before,
        *(step("gini_branches", name, line) for name, line in weights.branches[:MOST_TERMS]),
        Equation("gini_after", rf"\mathrm{{Gini}}({weights.before}, A)", terms, candidate.gini, after),
    ]
    if search.tree.criterion != "gini":
        return steps
    raw_fall = candidate.score + candidate.penalty
    steps += weights.fall("gini_fall", r"\Delta", before.value, candidate.gini, raw_fall)
    return steps + _penalty_steps(search, candidate, r"\Delta", candidate.score)


def _penalty_steps(search: NodeSearch, candidate: Candidate, symbol: str, net: float) -> list[Equation]:
    """Take off J48's penalty on cuts, or the allowance for chance."""
    if not candidate.penalty:
        return []
    rows, ordered = number(search.tree.rows[search.node]), search.training.is_cut(candidate.column)
    code, less = "penalty", rf"\frac{{\log_2 {candidate.cuts}}}{{{rows}}}"
    if not (ordered and search.training.learner.splitter.penalises_cuts):
        tries = rf"\frac{{\log_2 {candidate.cuts}}}{{2}}" if ordered else f"({candidate.cuts} - 2)"
        luck = candidate.penalty / extra_tries(candidate.cuts, ordered) * search.tree.rows[search.node]
        code = "chance_cuts" if ordered else "chance_categories"
        less = rf"{tries} \times \frac{{{number(luck)}}}{{{rows}}}"
    return [Equation(code, f"{symbol}'", (number(net + candidate.penalty), f"- {less}"), net)]


def _squared_error_steps(search: NodeSearch, candidate: Candidate) -> list[Equation]:
    assert candidate.split is not None
    branch = search.branch_of_rows(candidate.split)
    spread = math.sqrt(search.statistics[SQUARED_ERROR] / search.statistics[WEIGHT])
    weighted = search.tree.schema.weight is not None

    def value(amount: float) -> str:
        return typeset(rounded(amount, 6, scale=10 * spread))

    def steps(code: str, name: str, which: np.ndarray, statistics: np.ndarray) -> list[Equation]:
        targets, weights = search.target[which], search.weights[which]
        mean, error = statistics[MEAN], statistics[SQUARED_ERROR]
        less = f"- {value(mean)}" if mean >= 0 else f"+ {value(-mean)}"
        shown = targets if len(targets) <= MOST_TERMS // 2 else targets[:3]
        terms = [
            rf"{weight_term(weight)} \times " * weighted + f"({typeset(in_full(target))} {less})^2"
            for target, weight in zip(shown, weights, strict=False)
        ]
        squares = summed(terms, (weights * (targets - mean) ** 2).tolist())
        total = rf"\frac{{{typeset(in_full(math.fsum(targets)))}}}{{{len(targets)}}}"
        if weighted:
            total = rf"\frac{{{number(weights @ targets)}}}{{{weight_term(weights.sum())}}}"
        return [
            Equation(code, rf"\bar{{y}}({name})", (total,), mean, shown=value(mean)),
            Equation(code, rf"\mathrm{{SSE}}({name})", squares, error),
        ]

    known, before = search.tally(np.where(branch < 0, -1, 0), 1)[0], KNOWN if (branch < 0).any() else "D"
    result = steps("sse_known" if before == KNOWN else "sse", before, branch >= 0, known)
    filled = [(index, line) for index, line in enumerate(candidate.branches) if line[WEIGHT]]
    for index, line in filled:
        result += steps("sse_branches", f"D_{{{index + 1}}}", branch == index, line)
    errors = [line[SQUARED_ERROR] for _, line in filled]
    after = summed([number(error) for error in errors], errors)
    result.append(Equation("sse_after", rf"\mathrm{{SSE}}({before}, A)", after, candidate.sse))
    whole = weight_term(search.statistics[WEIGHT]) if weighted else len(branch)
    fall = rf"\frac{{{number(known[SQUARED_ERROR])} - {number(candidate.sse)}}}{{{whole}}}"
    result.append(Equation("sse_fall", r"\Delta", (fall,), candidate.score + candidate.penalty))
    return result + _penalty_steps(search, candidate, r"\Delta", candidate.score)


def _information(weights: np.ndarray) -> tuple[str, ...]:
    """The terms of -Σ p·log2(p)."""
    whole, present = weights.sum(), weights[weights > 0]
    terms = [rf"- {fraction(part, whole)} \log_2 {fraction(part, whole)}" for part in present[:MOST_TERMS]]
    rest = present[MOST_TERMS:] / whole
    return (*terms, *the_rest((-rest * np.log2(rest)).tolist()))
