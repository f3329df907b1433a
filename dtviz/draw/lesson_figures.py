"""The lessons' own charts: how mixed a group is, accuracy by depth, and a regression tree's staircase."""

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go

from dtviz.data.dataset import Dataset
from dtviz.draw.colours import class_colour
from dtviz.explain.words import score_text
from dtviz.grow.kernels.formulas import entropy, gini
from dtviz.i18n import Translator
from dtviz.tree.conditions import bounds_on
from dtviz.tree.routing import decide, rows_at
from dtviz.tree.tree import Tree

DOTS_IN_A_ROW = 10
_PURPLE, _GREEN, _GREY = "#7b68c8", "#009e73", "#8a8a8a"


def group_figure(counts: Sequence[int], names: Sequence[str]) -> go.Figure:
    """A dot for each row of a group of two classes."""
    figure = go.Figure()
    for label, symbol in enumerate(("square", "circle")):
        places = np.arange(counts[label]) + sum(counts[:label])
        figure.add_scatter(
            x=places % DOTS_IN_A_ROW,
            y=places // DOTS_IN_A_ROW,
            mode="markers",
            marker={"size": 26, "symbol": symbol, "color": class_colour(label)},
            name=escape(names[label]),
            hoverinfo="skip",
        )
    hidden = {"visible": False, "fixedrange": True}
    return _laid_out(figure, 170).update_layout(
        xaxis=hidden | {"range": (-0.6, DOTS_IN_A_ROW - 0.4)}, yaxis=hidden | {"range": (2.6, -0.7)}
    )


def mixing_figure(counts: Sequence[int], t: Translator) -> go.Figure:
    """Entropy and Gini for every share of the second class, with this group marked on both."""
    shares, figure = np.linspace(0, 1, 101), go.Figure()
    for name, formula, colour, dash in (
        ("entropy", entropy, _PURPLE, "solid"),
        ("gini", gini, _GREEN, "dash"),
    ):
        value = formula(np.array(counts, float))
        figure.add_scatter(
            x=shares,
            y=[formula(np.array([1 - share, share])) for share in shares],
            mode="lines",
            line={"color": colour, "dash": dash, "width": 2.5},
            name=t(f"learn.mixed.{name}"),
            hoverinfo="skip",
        )
        figure.add_scatter(
            x=[counts[1] / sum(counts)],
            y=[value],
            mode="markers+text",
            text=[score_text(value)],
            textposition="top center" if name == "entropy" else "bottom center",
            textfont={"size": 16},
            marker={"size": 14, "color": colour},
            cliponaxis=False,
            showlegend=False,
            hoverinfo="skip",
        )
    return _laid_out(figure, 400, t("learn.mixed.share"), t("learn.mixed.how_mixed")).update_layout(
        xaxis={"tickformat": ".0%", "range": (-0.05, 1.05)}, yaxis={"range": (-0.1, 1.1)}
    )


def depth_figure(training: Sequence[float], test: Sequence[float], depth: int, t: Translator) -> go.Figure:
    """The share that a tree gets right at each depth from 1, on rows it has seen and rows it has not."""
    figure = go.Figure()
    for name, scores, colour, dash in (("seen", training, _GREY, "dash"), ("unseen", test, _PURPLE, "solid")):
        depths = np.arange(1, len(scores) + 1)
        figure.add_scatter(
            x=depths,
            y=list(scores),
            mode="lines+markers",
            line={"color": colour, "dash": dash},
            marker={"size": np.where(depths == depth, 14, 4), "opacity": 1},
            name=t(f"learn.overfitting.{name}"),
            hovertemplate="%{y:.1%}<extra></extra>",
        )
    return _laid_out(figure, 320, t("learn.depth"), t("learn.overfitting.right")).update_layout(
        yaxis={"tickformat": ".0%"}
    )


def staircase_figure(tree: Tree, rows: Dataset, t: Translator, node: int = 0) -> go.Figure:
    """A tree on one numeric column: the rows as dots, and its answers as steps. A node's rows stand out."""
    values = rows.values[0]
    cuts = [bound.limit for bound in bounds_on(tree, 0)]
    edges = np.array([values.min(), *cuts, values.max()])
    heights = decide(tree, edges[None, 1:].copy())  # a value on a cut belongs to the step before it
    within = np.isin(np.arange(len(values)), rows_at(tree, rows, node)[0])
    figure = go.Figure()
    figure.add_scatter(
        x=values,
        y=rows.target,
        mode="markers",
        marker={"size": 7, "color": class_colour(1), "opacity": np.where(within, 0.9, 0.15)},
        name=t("learn.staircase.dots"),
    )
    figure.add_scatter(
        x=edges,
        y=[*heights, heights[-1]],
        mode="lines",
        line={"shape": "hv", "color": class_colour(4), "width": 3},
        name=t("learn.staircase.line"),
        hoverinfo="skip",
    )
    return _laid_out(figure, 340, escape(tree.schema.names[0]), escape(tree.schema.target))


def _laid_out(figure: go.Figure, height: int, across: str = "", up: str = "") -> go.Figure:
    def axis(title: str) -> dict[str, Any]:
        return {"title": {"text": title, "font": {"size": 13}}, "automargin": True, "zeroline": False}

    return figure.update_layout(
        template="none",
        height=height,
        margin={"l": 0, "r": 10, "t": 0, "b": 0},
        dragmode=False,
        showlegend=True,
        legend={
            "orientation": "h",
            "y": 1,
            "yanchor": "bottom",
            "itemclick": False,
            "itemdoubleclick": False,
        },
        xaxis=axis(across),
        yaxis=axis(up),
    )
