"""Plotly figures of a tree's segments: how fast they find the outcome, and the columns they rest on."""

import numpy as np
import plotly.graph_objects as go

from dtviz.draw.colours import class_colour
from dtviz.draw.compare_figures import NEUTRAL, blank_figure, literal, ticks
from dtviz.evaluate.policy import Policy
from dtviz.evaluate.profit import profit_curve
from dtviz.evaluate.segments import Segments
from dtviz.explain.decision import PER_ROWS
from dtviz.explain.segments import outcome_text
from dtviz.i18n import Translator
from dtviz.i18n.numbers import percent

HEIGHT, MOST_BARS = 470, 20


def gains_figure(found: Segments, t: Translator) -> go.Figure:
    """For classes, the share of the outcome found; for a number, the mean of the rows taken."""
    regression = found.outcome is None
    up = t(f"segments.axis.{'mean' if regression else 'found'}", outcome=literal(outcome_text(found, t), 50))
    figure, colour = blank_figure(t("segments.axis.taken"), up, HEIGHT), class_colour(found.outcome or 0)
    ends = [found.judged.overall] * 2 if regression else [0, 1]
    figure.add_scatter(
        x=[0, 1],
        y=ends,
        name=t("segments.curve.chance"),
        mode="lines",
        line={"color": NEUTRAL, "dash": "dot"},
        hoverinfo="skip",
    )
    for name, rows in {"training": found.training, "unseen": found.judged}.items():
        if name == "training" or rows is found.unseen:
            start = [] if regression else [0.0]
            reached = rows.cumulative_rows > 0
            heights = rows.cumulative_value if regression else rows.cumulative_total
            figure.add_scatter(
                x=np.append(start, rows.cumulative_rows[reached]),
                y=np.append(start, heights[reached]),
                name=t(f"segments.curve.{name}"),
                mode="lines+markers" if len(found) <= 60 else "lines",
                line={
                    "color": colour,
                    "dash": "solid" if rows is found.judged else "dash",
                    "width": 3 if rows is found.judged else 1.5,
                },
                hovertemplate="%{x:.0%}: %{y}<extra></extra>",
            )
    return figure.update_layout(
        xaxis={"tickformat": ".0%"}, yaxis={"tickformat": ",~r" if regression else ".0%"}
    )


def profit_figure(plan: Policy, t: Translator) -> go.Figure:
    """Profit as the budget grows, with the best budget marked. Only the training rows say which that is."""
    found, decision, colour = plan.segments, plan.decision, class_colour(plan.segments.outcome or 0)
    assert decision is not None
    figure = blank_figure(t("segments.axis.taken"), t("segments.axis.profit", per=PER_ROWS), HEIGHT - 40)
    for name, rows in {"training": found.training, "unseen": found.unseen}.items():
        if rows is not None:
            shares, profits = profit_curve(found, decision, rows)
            is_judge = rows is (found.unseen or found.training)
            figure.add_scatter(
                x=shares,
                y=profits * PER_ROWS,
                name=t(f"segments.curve.{name}"),
                line={
                    "color": colour,
                    "dash": "solid" if is_judge else "dash",
                    "width": 3 if is_judge else 1.5,
                },
                hovertemplate="%{x:.0%}: %{y:,.3~r}<extra></extra>",
            )
    best = shares[profit_curve(found, decision, found.training)[1].argmax()]
    label = t("segments.curve.best", share=percent(best))
    figure.add_vline(
        best, line={"color": NEUTRAL, "dash": "dot"}, annotation={"text": label, "xanchor": "left"}
    )
    return figure.update_layout(xaxis={"tickformat": ".0%"}, yaxis={"tickformat": ",~r"})


def importance_figure(ranked: list[tuple[str, float]], t: Translator) -> go.Figure:
    names, shares = zip(*ranked[:MOST_BARS], strict=True)
    figure = blank_figure(t("segments.axis.importance"), "", min(90 + 36 * len(names), HEIGHT))
    figure.add_bar(
        x=shares,
        y=list(range(len(names))),
        orientation="h",
        marker_color=class_colour(1),
        texttemplate="%{x:.0%}",
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    return figure.update_xaxes(tickformat=".0%").update_yaxes(
        **ticks(names, 60), autorange="reversed", zeroline=False, showgrid=False
    )
