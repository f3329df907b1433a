"""The score at every cut point of a column, over the rows that are being cut."""

import json
from collections.abc import Iterator, Sequence

import numpy as np

from dtviz.draw.colours import class_colour
from dtviz.draw.elements import EDGE, element, text, tooltip, xml_text
from dtviz.explain import words
from dtviz.grow.alternatives import Alternatives
from dtviz.grow.candidates import NodeSearch
from dtviz.i18n import Translator

MOST_CUTS_DRAWN, MOST_POINTS_DRAWN, BARS = 160, 500, 30
WIDTH, LEFT, RIGHT = 360.0, 4.0, 356.0
CURVE, ROWS = (20.0, 110.0), (134.0, 204.0)  # tops and bottoms
CURVE_COLOUR = "#7b68c8"


def cut_curve(
    search: NodeSearch, cuts: Alternatives, chosen: Sequence[float], t: Translator, *, picks: bool = False
) -> str:
    """With `picks`, a click on it sets the panel's `cut` to that cut's index."""
    assert cuts.thresholds is not None
    column, measure = search.tree.schema.columns[cuts.column], search.figures.plotted
    values, shown = search.values(cuts.column), _thinned(cuts.scores[measure])
    ends, scores = (float(np.nanmin(values)), float(np.nanmax(values))), cuts.scores[measure][shown]
    across = np.interp(cuts.thresholds[shown], ends, (LEFT, RIGHT))
    down = np.interp(scores, (scores.min(), scores.max()), CURVE[::-1])
    borders = [LEFT, *(across[1:] + across[:-1]) / 2, RIGHT]
    name, figures = t(f"measure.{measure}.name"), [words.figure_text(measure, score) for score in scores]
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(across, down, strict=True))
    title = t("steer.curve", measure=name, low=figures[scores.argmin()], high=figures[scores.argmax()])
    parts = [
        text(title, LEFT, CURVE[0] - 7),
        element("polyline", points=points, fill="none", stroke=CURVE_COLOUR, stroke_width=2),
        *(
            element("circle", cx=x, cy=y, r=3, fill=CURVE_COLOUR)
            for x, y in zip(across, down, strict=True)
            if len(shown) < 60
        ),
        *(_points if search.tree.schema.regression else _bars)(search, values, ends, t),
        *(
            element("path", d=f"M{x:.1f} {CURVE[0]}V{ROWS[1]}", stroke="currentColor", stroke_dasharray="4 3")
            for x in np.interp(chosen, ends, (LEFT, RIGHT))
        ),
        element("path", d=f"M{LEFT} {ROWS[1]}H{RIGHT}", stroke=EDGE),
        text(column.show(ends[0]), LEFT, ROWS[1] + 14),
        text(column.show(ends[1]), RIGHT, ROWS[1] + 14, text_anchor="end"),
    ]
    for index, left, right, figure in zip(shown.tolist(), borders, borders[1:], figures, strict=False):
        strip = {
            "x": left,
            "y": CURVE[0],
            "width": right - left,
            "height": ROWS[1] - CURVE[0],
            "fill_opacity": 0,
        }
        pick = json.dumps({"cut": index, "cuts": None}) if picks else None
        parts.append(
            element(
                "rect", tooltip(f"{column.show(cuts.thresholds[index])}: {figure}"), data_set=pick, **strip
            )
        )
    box = f"0 0 {WIDTH} {ROWS[1] + 18}"
    return element("svg", *parts, class_="cut-curve", viewBox=box, font_size=12, role="img", aria_label=title)


def _thinned(scores: np.ndarray) -> np.ndarray:
    """All the cuts or, of too many, the highest and lowest in each stretch."""
    if len(scores) <= MOST_CUTS_DRAWN:
        return np.arange(len(scores))
    stretches = np.array_split(np.arange(len(scores)), MOST_CUTS_DRAWN // 2)
    return np.unique([part[pick(scores[part])] for part in stretches for pick in (np.argmin, np.argmax)])


def _points(
    search: NodeSearch, values: np.ndarray, ends: tuple[float, float], t: Translator
) -> Iterator[str]:
    some = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(values)))[:MOST_POINTS_DRAWN]
    across, target = np.interp(values[some], ends, (LEFT, RIGHT)), search.target[some]
    down = np.interp(target, (target.min(), target.max()), ROWS[::-1])
    dots = "".join(f"M{x:.1f} {y:.1f}h0" for x, y in zip(across, down, strict=True))
    yield text(t.name(search.tree.schema.target), LEFT, ROWS[0] - 6)
    yield element("path", d=dots, stroke=class_colour(1), stroke_width=4, stroke_linecap="round", opacity=0.6)


def _bars(search: NodeSearch, values: np.ndarray, ends: tuple[float, float], t: Translator) -> Iterator[str]:
    """The rows along the column, with the classes stacked."""
    known, width = ~np.isnan(values), (RIGHT - LEFT) / BARS
    bar = np.minimum(np.interp(values[known], ends, (0, BARS)).astype(int), BARS - 1)
    labels, target, weights = (
        np.flatnonzero(search.statistics > 0).tolist(),
        search.target[known],
        search.weights[known],
    )
    counts = np.array([np.bincount(bar, weights * (target == label), BARS) for label in labels])
    heights = counts * (ROWS[1] - ROWS[0]) / counts.sum(axis=0).max()
    key = []
    for label, own, tops in zip(labels, heights, ROWS[1] - heights.cumsum(axis=0), strict=True):
        outline = "".join(
            f"M{LEFT + width * at:.1f} {tops[at]:.1f}h{width - 1:.1f}v{own[at]:.1f}h{1 - width:.1f}z"
            for at in np.flatnonzero(own)
        )
        yield element("path", d=outline, fill=class_colour(label))
        key += [
            element("tspan", "■ ", fill=class_colour(label)),
            xml_text(f"{words.class_name(search.tree, label, t)}  "),
        ]
    yield element("text", *key, x=LEFT, y=ROWS[0] - 6)
