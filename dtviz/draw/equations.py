"""Worked arithmetic as MathML, which browsers set without a script."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

from latex2mathml.converter import convert

from dtviz.draw.elements import element, xml_text
from dtviz.explain.formulas import Equation
from dtviz.i18n import Translator


def equations_html(steps: Iterable[Equation], t: Translator) -> str:
    parts = []
    for code, group in groupby(steps, lambda step: step.code):
        # One element for each term, since browsers do not break a formula across lines.
        lines = "<br>".join(" ".join(map(_mathml, step.pieces)) for step in group)
        parts.append(element("div", element("small", xml_text(t(f"step.{code}"))), lines, class_="step"))
    return "".join(parts)


@lru_cache(maxsize=4096)
def _mathml(latex: str) -> str:
    return str(convert(latex))
