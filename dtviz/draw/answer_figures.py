"""Plotly figures of one model's answers: against the truth, and over two columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from dtviz.data.schema import Column
from dtviz.draw.colours import SCALE, class_colour
from dtviz.draw.compare_figures import HEIGHT, MODEL_COLOURS, NEUTRAL, blank_figure, literal, ticks
from dtviz.evaluate.curves import Curve
from dtviz.evaluate.probes import GRID, Regions
from dtviz.i18n import Translator
from dtviz.i18n.numbers import percent

OUTLINE = {"color": "#2f7fc1", "width": 3}
MOST_CLASSES_WITH_COUNTS = 20  # beyond it, the counts show on hovering


def confusion_figure(
    matrix: np.ndarray,
    labels: Sequence[str],
    cell: tuple[int, int] | None,
    t: Translator,
    *,
    weighted: bool = False,
) -> go.Figure:
    """`cell` gets an outline. A click selects a point whose x is the answer and whose y is the true class."""
    size = len(labels)
    figure = blank_figure(t("compare.axis.answer"), t("compare.axis.truth"), min(130 + 36 * size, 480))
    shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1e-300)
    signed = np.where(np.eye(len(matrix), size), shares, -shares).astype(np.float32)
    scale = [(0, "rgba(209,73,91,0.7)"), (0.5, "rgba(138,138,138,0.08)"), (1, "rgba(42,161,152,0.7)")]
    figure.add_heatmap(
        z=signed, zmin=-1, zmax=1, colorscale=scale, showscale=False, hoverinfo="skip", xgap=2, ygap=2
    )
    # A heatmap reports no clicks, so an unseen point lies on each cell.
    counted, total = size <= MOST_CLASSES_WITH_COUNTS, matrix.sum()
    truth, answer = np.nonzero((matrix > 0) | (size <= 6))
    figure.add_scatter(
        x=answer.tolist(),
        y=truth.tolist(),
        text=[percent(count / total, 1) if weighted else f"{count:,}" for count in matrix[truth, answer]],
        mode="markers+text" if counted else "markers",
        textfont={"size": 15 if size <= 6 else 11},
        marker={"symbol": "square", "size": max(120 // size, 6), "color": "rgba(0,0,0,0)"},
        hoverinfo="text",
        unselected={"textfont": {"color": NEUTRAL}},
    )
    if cell is not None:
        y, x = cell
        figure.add_shape(type="rect", x0=x - 0.48, x1=x + 0.48, y0=y - 0.48, y1=y + 0.48, line=OUTLINE)
    truths = [*labels, t("compare.other_class")][: len(matrix)]
    bare = {"showgrid": False, "zeroline": False}
    figure.update_xaxes(**ticks(labels, 16), **bare, range=(-0.5, size - 0.5))
    figure.update_yaxes(**ticks(truths, 16), **bare, range=(len(matrix) - 0.5, -0.5))
    return figure.update_layout(showlegend=False, clickmode="event+select", hoverdistance=80)


def predicted_figure(points: Curve, place: int, t: Translator) -> go.Figure:
    figure = blank_figure(t("compare.axis.actual"), t("compare.axis.predicted"), HEIGHT - 30)
    ends = points.x.min(), points.x.max()
    figure.add_scatter(x=ends, y=ends, mode="lines", line={"color": NEUTRAL, "dash": "dot"}, hoverinfo="skip")
    marker = {"color": MODEL_COLOURS[place], "opacity": 0.6, "size": 6}
    figure.add_scatter(x=points.x, y=points.y, mode="markers", marker=marker, hoverinfo="x+y")
    return figure.update_layout(showlegend=False)


def regions_figures(found: Sequence[Regions]) -> list[go.Figure]:
    """One colour scale for all. Its ends are the trees' answers: extreme rows would leave the rest grey."""
    low, high = min(one.answers.min() for one in found), max(one.answers.max() for one in found)
    return [_regions_figure(regions, low, high) for regions in found]


def _regions_figure(regions: Regions, low: float, high: float) -> go.Figure:
    points, schema = regions.points, regions.points.schema
    figure = blank_figure(literal(schema.names[0]), literal(schema.names[1]), HEIGHT + 50)
    random = np.random.default_rng(0)
    (across, x, x_axis), (up, y, y_axis) = (
        _placed(*side, random) for side in zip(schema.columns, regions.axes, points.values, strict=True)
    )
    ground = {"x": across, "y": up, "z": regions.answers, "opacity": 0.35, "showscale": False}
    dots = {"size": 5, "line": {"width": 0.5, "color": "white"}}
    if schema.regression:
        figure.add_heatmap(**ground, zmin=low, zmax=high, colorscale=SCALE, hoverinfo="z")
        shading = {"color": points.target, "cmin": low, "cmax": high, "colorscale": SCALE}
        bar = {"thickness": 8, "outlinewidth": 0}
        figure.add_scatter(
            x=x,
            y=y,
            mode="markers",
            marker=dots | shading | {"colorbar": bar},
            showlegend=False,
            hoverinfo="skip",
        )
    else:
        count = len(schema.class_labels)
        bands = [((label + end) / count, class_colour(label)) for label in range(count) for end in (0, 1)]
        figure.add_heatmap(**ground, zmin=-0.5, zmax=count - 0.5, colorscale=bands, hoverinfo="skip")
        for label in np.unique(points.target).astype(int).tolist():
            own, name = points.target == label, literal(schema.class_labels[label])
            marker = dots | {"color": class_colour(label)}
            figure.add_scatter(x=x[own], y=y[own], name=name, mode="markers", marker=marker, hoverinfo="name")
        figure.update_layout(showlegend=count <= 8)
    return figure.update_xaxes(**x_axis).update_yaxes(**y_axis)


def _placed(
    column: Column, axis: np.ndarray, values: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, dict[str, Any]]:
    """Return where the grid's steps and the points go along one axis, and that axis's settings."""
    bare = {"showgrid": False, "zeroline": False}
    if len(axis) < GRID:  # points scatter within their band, or they would hide each other
        labels = [column.show(value) if column.continuous else column.labels[int(value)] for value in axis]
        spots = np.searchsorted(axis, values) + random.uniform(-0.35, 0.35, len(values))
        return np.arange(len(axis)), spots, bare | ticks(labels, 14) | {"range": (-0.5, len(axis) - 0.5)}
    if column.kind == "date":  # Plotly counts milliseconds
        return axis * 1000, values * 1000, bare | {"type": "date", "tickformat": "%Y-%m-%d"}
    return axis, values, bare | {"range": (axis[0], axis[-1])}
