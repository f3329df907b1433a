"""Each segment's rate in training against its rate on unseen rows."""

import math

import numpy as np

from dtviz.draw.colours import class_colour
from dtviz.draw.elements import EDGE, FONTS, element, text, tooltip
from dtviz.evaluate.segments import Segments
from dtviz.explain.words import rate_text
from dtviz.i18n import Translator
from dtviz.i18n.numbers import percent

LEFT, TOP, SIDE = 62.0, 12.0, 290.0
MOST_POINTS, MOST_NUMBERED, TICKS = 200, 20, 5
STEPS = (0.01, 0.02, 0.05, 0.1, 0.2)


def calibration_svg(found: Segments, t: Translator) -> str:
    """Nothing without unseen rows, or for a number."""
    if (unseen := found.unseen) is None or found.outcome is None or not unseen.rows.any():
        return ""
    shown = np.argsort(-unseen.rows, kind="stable")[
        : min(np.count_nonzero(unseen.weight), MOST_POINTS)
    ].tolist()
    promised, (lows, highs) = found.training.value, unseen.interval
    highest = float(np.nanmax([promised[shown], highs[shown]]))
    step = next(one for one in STEPS if highest <= TICKS * one + 1e-9)
    end = step * max(math.ceil(highest / step - 1e-9), 1)

    def x(rate: float) -> float:
        return LEFT + SIDE * rate / end

    def y(rate: float) -> float:
        return TOP + SIDE * (1 - rate / end)

    parts = [
        element("rect", x=LEFT, y=TOP, width=SIDE, height=SIDE, fill="none", stroke=EDGE),
        element("path", d=f"M{x(0)} {y(0)}L{x(end)} {y(end)}", stroke=EDGE, stroke_dasharray="5 4"),
        text(t("paper.promised"), LEFT + SIDE / 2, TOP + SIDE + 38, text_anchor="middle"),
        text(t("paper.observed"), -TOP - SIDE / 2, 14, text_anchor="middle", transform="rotate(-90)"),
    ]
    for tick in np.arange(0, end + step / 2, step).tolist():
        parts.append(text(percent(tick), x(tick), TOP + SIDE + 17, text_anchor="middle"))
        parts.append(text(percent(tick), LEFT - 6, y(tick) + 4, text_anchor="end"))
    colour = class_colour(found.outcome)
    for rank in (one for one in shown if not np.isnan(promised[one])):
        across, seen = x(promised[rank]), unseen.value[rank]
        hint = (
            f"{t('draw.segment', number=found.number(rank))}: {rate_text(promised[rank])} → {rate_text(seen)}"
        )
        parts.append(
            element("path", d=f"M{across:.1f} {y(lows[rank]):.1f}V{y(highs[rank]):.1f}", stroke=colour)
        )
        parts.append(element("circle", tooltip(hint), cx=across, cy=y(seen), r=4, fill=colour))
        parts += [text(str(found.number(rank)), across + 6, y(seen) + 4, font_size=11)] * (
            len(shown) <= MOST_NUMBERED
        )
    size = {"width": LEFT + SIDE + 22, "height": TOP + SIDE + 46}
    look: dict[str, str | float] = {
        "font_size": 13,
        "font_family": FONTS,
        "fill": "currentColor",
        "role": "img",
        "aria_label": t("paper.calibration"),
    }
    return element("svg", *parts, viewBox="0 0 {width} {height}".format(**size), **size, **look)
