"""The score at every cut point of a column, over the rows that are being cut."""

from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go

from dtviz.draw.colours import class_colour
from dtviz.grow.alternatives import Alternatives
from dtviz.grow.candidates import NodeSearch
from dtviz.i18n import Translator

MOST_CUTS_DRAWN = 1200
MOST_POINTS_DRAWN = 1500
BARS = 30
_PATTERNS = ("", "/", ".", "\\", "x", "-", "+", "|")  # so that colour is not the only sign of a class


def cut_figure(search: NodeSearch, cuts: Alternatives, threshold: float | None, t: Translator) -> go.Figure:
    """The curve's points carry their cut's index as custom data."""
    assert cuts.thresholds is not None
    column, measure = search.tree.schema.columns[cuts.column], search.figures.plotted

    def axis(values: Any) -> Any:
        return (
            (np.asarray(values) * 1e3).astype("datetime64[ms]")
            if column.kind == "date"
            else np.asarray(values)
        )

    shown = _thinned(cuts.scores[measure])
    curve = go.Scatter(
        x=axis(cuts.thresholds[shown]),
        y=cuts.scores[measure][shown],
        customdata=shown.tolist(),
        mode="lines+markers",
        marker={"size": 7 if len(shown) < 60 else 3},
        line={"color": "#7b68c8", "width": 2},
        unselected={"marker": {"opacity": 1}},
        showlegend=False,
        hovertemplate="%{x}: %{y:.4g}<extra></extra>",
        yaxis="y2",
    )
    figure = go.Figure([curve, *_rows(search, cuts.column, axis)])
    below = (
        escape(search.tree.schema.target)
        if search.tree.schema.regression
        else t("weights.sum" if search.tree.schema.weight else "working.rows")
    )
    shapes = []
    if threshold is not None:
        at = str(axis(threshold)) if column.kind == "date" else threshold
        shapes = [
            {
                "type": "line",
                "x0": at,
                "x1": at,
                "y0": 0,
                "y1": 1,
                "yref": "paper",
                "line": {"dash": "dash", "width": 1.5, "color": "#8a8a8a"},
            }
        ]
    return figure.update_layout(
        template="none",
        height=235,
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        barmode="stack",
        bargap=0.05,
        hovermode="x",
        dragmode=False,
        shapes=shapes,
        legend={"orientation": "h", "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        xaxis={"automargin": True},
        yaxis={"domain": (0, 0.42), "title": {"text": below, "font": {"size": 12}}, "automargin": True},
        yaxis2={
            "domain": (0.5, 1),
            "title": {"text": t(f"measure.{measure}.name"), "font": {"size": 12}},
            "automargin": True,
        },
    )


def _thinned(scores: np.ndarray) -> np.ndarray:
    """All the cuts or, of too many, the highest and lowest in each stretch."""
    if len(scores) <= MOST_CUTS_DRAWN:
        return np.arange(len(scores))
    stretches = np.array_split(np.arange(len(scores)), MOST_CUTS_DRAWN // 2)
    return np.unique([part[pick(scores[part])] for part in stretches for pick in (np.argmin, np.argmax)])


def _rows(search: NodeSearch, column: int, axis: Any) -> list[Any]:
    values = search.values(column)
    known = ~np.isnan(values)
    values, target, shares = values[known], search.target[known], search.weights[known]
    if search.tree.schema.regression:
        some = np.random.default_rng(0).permutation(len(values))[:MOST_POINTS_DRAWN]
        marker = {"size": 5, "opacity": 0.6, "color": class_colour(1)}
        return [
            go.Scatter(
                x=axis(values[some]),
                y=target[some],
                mode="markers",
                marker=marker,
                showlegend=False,
                hoverinfo="skip",
            )
        ]
    places, bar = np.unique(values, return_inverse=True)
    if len(places) > BARS:
        width = (places[-1] - places[0]) / BARS
        bar, places = (
            np.minimum((values - places[0]) // width, BARS - 1).astype(int),
            places[0] + width * (np.arange(BARS) + 0.5),
        )
    return [
        go.Bar(
            x=axis(places),
            y=np.bincount(bar, shares * (target == label), len(places)),
            name=escape(name),
            marker={
                "color": class_colour(label),
                "pattern": {"shape": _PATTERNS[label % len(_PATTERNS)], "fillmode": "overlay", "size": 5},
            },
            hoverinfo="skip",
        )
        for label, name in enumerate(search.tree.schema.class_labels)
        if search.statistics[label] > 0
    ]
