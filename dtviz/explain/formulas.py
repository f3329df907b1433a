"""What worked arithmetic is made of: equations in LaTeX, which hold no user's text, and tables of text."""

import math
from dataclasses import dataclass
from fractions import Fraction

from dtviz.i18n.numbers import TOO_MANY_DIGITS, grouped, in_full, rounded

MOST_TERMS = 16  # beyond it, the remaining branches or rows are summed into one term
LARGEST_DENOMINATOR = 100_000


@dataclass(frozen=True)
class TextTable:
    headings: list[str]
    rows: list[list[str]]
    caption: str = ""


@dataclass(frozen=True)
class Equation:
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
        says_more = self.terms and list(self.terms) != results[:1]
        sums = [f"= {self.terms[0]}", *self.terms[1:]] if says_more else []
        return [self.symbol, *sums, *(f"= {result}" for result in results)]


def number(value: float) -> str:
    """Four decimals, but from three significant digits for the smallest to eight for the largest."""
    size = abs(value)
    if TOO_MANY_DIGITS <= size < math.inf:
        return typeset(f"{value:.6e}")
    if 0.1 <= size < 1e4:
        return in_full(round(float(value), 4))
    return typeset(rounded(value, 8 if size >= 1e4 else 4 if size >= 0.01 else 3))


def typeset(text: str) -> str:
    mantissa, _, power = text.partition("e")
    if power:
        return rf"{mantissa} \cdot 10^{{{int(power)}}}"
    return grouped(text).replace(",", "{,}") if abs(float(text)) >= 1e4 else text


def fraction(part: float, whole: float) -> str:
    return rf"\frac{{{weight_term(part)}}}{{{weight_term(whole)}}}"


def weight_term(weight: float) -> str:
    """A count or a sum of weights. A large one needs no decimals."""
    return number(round(weight) if 1e4 <= weight < TOO_MANY_DIGITS else weight)


def summed(terms: list[str], parts: list[float]) -> tuple[str, ...]:
    return (terms[0], *(f"+ {term}" for term in terms[1:]), *the_rest(parts[len(terms) :]))


def the_rest(parts: list[float]) -> list[str]:
    return [rf"+ \underbrace{{{number(math.fsum(parts))}}}_{{\cdots ({len(parts)})}}"] if parts else []
