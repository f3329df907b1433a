"""Plotly figures that set several models side by side."""

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go

from dtviz.draw.text import printable
from dtviz.evaluate.curves import Curve
from dtviz.evaluate.probes import DepthErrors, Importance
from dtviz.evaluate.stability import Stability
from dtviz.i18n import Translator

# Not the first classes' colours, so that a model is not taken for a class. Dashes tell them apart too.
MODEL_COLOURS = ("#7b68c8", "#2aa198", "#d1495b", "#999933", "#7d8b99", "#a5673f", "#c46bb0")
DASHES = ("solid", "dash", "dashdot", "longdash", "dot", "longdashdot", "2px,6px")
NEUTRAL = "#8a8a8a"
HEIGHT, MOST_BARS, LONGEST_LABEL, LONGEST_NAME = 360, 10, 28, 70


def literal(text: str, longest: int = LONGEST_LABEL) -> str:
    """Plotly reads tags and entities in any text."""
    return escape(printable(text if len(text) <= longest else text[: longest - 1] + "…"), quote=False)


def blank_figure(across: str, up: str, height: int = HEIGHT) -> go.Figure:
    """The axis titles must already be literal."""
    return go.Figure(
        layout={
            "template": "none",
            "height": height,
            "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
            "legend": {"orientation": "h", "y": 1.01, "yanchor": "bottom", "x": 0},
            "xaxis": {"title": {"text": across}, "automargin": True},
            "yaxis": {"title": {"text": up}, "automargin": True},
            "dragmode": False,
        }
    )


def ticks(labels: Sequence[str], longest: int = LONGEST_LABEL) -> dict[str, Any]:
    """Labels at 0, 1, 2, …: as data, Plotly would take some for numbers or dates, and merge equal ones."""
    return {"tickvals": list(range(len(labels))), "ticktext": [literal(label, longest) for label in labels]}


def roc_figure(curves: Sequence[Curve], names: Sequence[str], t: Translator) -> go.Figure:
    figure = _curves(curves, names, (0, 1), t("compare.axis.false_alarms"), t("compare.axis.found"), t)
    return figure.update_yaxes(tickformat=".0%", range=(0, 1.02))


def lift_figure(curves: Sequence[Curve], names: Sequence[str], t: Translator) -> go.Figure:
    figure = _curves(curves, names, (1, 1), t("compare.axis.taken"), t("compare.axis.lift"), t)
    return figure.update_yaxes(hoverformat=".2f")


def _curves(
    curves: Sequence[Curve],
    names: Sequence[str],
    chance: tuple[int, int],
    across: str,
    up: str,
    t: Translator,
) -> go.Figure:
    figure = blank_figure(across, up)
    for place, (curve, name) in enumerate(zip(curves, names, strict=True)):
        line = {"color": MODEL_COLOURS[place], "dash": DASHES[place]}
        figure.add_scatter(x=curve.x, y=curve.y, name=literal(name, LONGEST_NAME), mode="lines", line=line)
    faint = {"color": NEUTRAL, "dash": "dot", "width": 1}
    figure.add_scatter(x=(0, 1), y=chance, name=t("compare.axis.chance"), mode="lines", line=faint)
    return figure.update_xaxes(tickformat=".0%", range=(0, 1.01))


def depth_figure(
    errors: Sequence[DepthErrors], names: Sequence[str], measure: str, t: Translator
) -> go.Figure:
    """`measure` is what the scoreboard ranks by: accuracy, cost or rmse."""
    figure = blank_figure(t("compare.axis.depth"), t(f"compare.axis.error.{measure}"))
    for place, (found, name) in enumerate(zip(errors, names, strict=True)):
        for rows, values, dash in (("unseen", found.unseen, "solid"), ("training", found.training, "dot")):
            figure.add_scatter(
                x=found.depths,
                y=values,
                name=t(f"compare.axis.{rows}", name=literal(name, LONGEST_NAME)),
                mode="lines+markers" if rows == "unseen" else "lines",
                line={"color": MODEL_COLOURS[place], "dash": dash},
                marker={"symbol": place},
            )
    deepest = max(int(found.depths[-1]) for found in errors)
    figure.update_xaxes(dtick=1 if deepest <= 30 else None, range=(-0.3, deepest + 0.3))
    return figure.update_yaxes(rangemode="tozero", tickformat=None if measure == "rmse" else ".0%")


def importance_figures(
    found: Sequence[Importance], names: Sequence[str], measure: str, t: Translator
) -> tuple[go.Figure, go.Figure]:
    """By impurity and by permutation, with the same columns in the same order."""
    impurity, permutation = np.array([f.impurity for f in found]), np.array([f.permutation for f in found])
    weight = impurity + np.maximum(permutation, 0) / max(permutation.max(), 1e-300)
    shown, columns = _leading(weight), found[0].columns
    by_impurity = _bars(impurity, shown, columns, names, t("compare.axis.impurity"))
    by_shuffling = _bars(permutation, shown, columns, names, t(f"compare.axis.permutation.{measure}"))
    return (
        by_impurity.update_xaxes(tickformat=".0%"),
        by_shuffling.update_xaxes(tickformat=None if measure == "rmse" else ".1~%"),
    )


def stability_figure(found: Sequence[Stability], names: Sequence[str], t: Translator) -> go.Figure:
    shares = np.array([stability.shares for stability in found])
    figure = _bars(shares, _leading(shares), found[0].columns, names, t("compare.axis.wins"))
    return figure.update_xaxes(tickformat=".0%", range=(0, 1.02))


def _leading(amounts: np.ndarray) -> list[int]:
    totals = amounts.sum(axis=0)
    return np.argsort(-totals, kind="stable")[: np.clip(np.count_nonzero(totals), 1, MOST_BARS)].tolist()


def _bars(
    amounts: np.ndarray, shown: list[int], columns: Sequence[str], names: Sequence[str], title: str
) -> go.Figure:
    figure = blank_figure(title, "", min(130 + 60 * len(shown), HEIGHT + 20))
    for place, (line, name) in enumerate(zip(amounts, names, strict=True)):
        figure.add_bar(
            x=line[shown],
            y=list(range(len(shown))),
            name=literal(name, LONGEST_NAME),
            orientation="h",
            marker_color=MODEL_COLOURS[place],
            hoverinfo="x+name",
        )
    figure.update_yaxes(**ticks([columns[column] for column in shown]), autorange="reversed", zeroline=False)
    return figure.update_layout(showlegend=True, barmode="group")
