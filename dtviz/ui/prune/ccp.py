"""Cost-complexity pruning on screen: the alpha slider with its curve, and the table of g(t)."""

import math
from typing import Any

import numpy as np
import streamlit as st

from dtviz.data.table import LARGE_CELLS
from dtviz.evaluate.pruning_curve import PruningCurve, alpha_of, pruning_curve
from dtviz.explain import words
from dtviz.explain.score_line import ranking_phrase, score_phrase
from dtviz.i18n import Translator
from dtviz.i18n.numbers import in_full, rounded
from dtviz.prune.ccp import UNPRUNED
from dtviz.prune.methods import CCP, COSTS, Cost
from dtviz.ui.component import mount
from dtviz.ui.inbox import abandonable
from dtviz.ui.prune.state import PruneState
from dtviz.ui.table_view import Heading, Row, show_table
from dtviz.ui.tree_view import TreeView
from dtviz.ui.visit import Visit
from dtviz.ui.widgets import bound, button, say

MOST_NODES_LISTED = 200


def current_cost(visit: Visit) -> Cost:
    pruning = visit.grown.pruning
    return pruning.cost if isinstance(pruning, CCP) else visit.state(PruneState).cost


def current_curve(visit: Visit) -> PruningCurve:
    project = visit.grown
    cheap = project.fit.dataset.values.size < LARGE_CELLS
    validate = (
        cheap
        or project.pruning == CCP(None, current_cost(visit))
        or project.fit.is_validated(current_cost(visit))
    )
    return pruning_curve(project, current_cost(visit), validate=validate)


def alpha_slider(visit: Visit, curve: PruningCurve, key: str = "alpha") -> None:
    """The slider under its curve. Any tree view with `gone_at` on the page follows it as it moves."""
    project, t, cost = visit.grown, visit.t, current_cost(visit)

    def release(stop: int) -> None:
        visit.state(PruneState).cost = cost
        alpha = float(curve.alphas[stop])
        visit.propose(visit.grown.pruned_by(None if alpha == UNPRUNED else CCP(alpha, cost)))

    data = project.remember("slider", (curve, visit.language), lambda: slider_data(curve, t))
    place: dict[str, Any] = {"stop": curve.stop_of(alpha_of(project)), "between": None}
    if project.max_leaves is not None:
        leaves = project.tree.n_leaves
        place = {
            "stop": int(np.abs(curve.leaves - leaves).argmin()),
            "between": t("ccp.sized_by_hand", leaves=leaves),
        }
    mount(
        visit,
        "alpha_view",
        key,
        data | place,
        {"alpha": release},
        subject=curve.alphas.tobytes(),
        version=lambda: (visit.grown.pruned_by(None).key, current_cost(visit)),
    )


def alpha_buttons(visit: Visit) -> None:
    t = visit.t

    def lowest() -> None:
        fit, cost = visit.grown.fit, current_cost(visit)
        alpha = float(fit.sequence(cost).alphas[fit.validation(cost).lowest])
        visit.propose(visit.grown.pruned_by(CCP(alpha, cost)))

    def simplest() -> None:
        visit.propose(visit.grown.pruned_by(CCP(None, current_cost(visit))))

    if visit.grown.recipe.goal == "rates":
        button(visit, t("ccp.best_size"), "simplest", simplest, help=t("ccp.best_size_help"))
        return
    with st.container(horizontal=True, gap="xsmall"):
        button(visit, t("ccp.lowest"), "lowest", abandonable(visit, lowest), help=t("ccp.lowest_help"))
        button(visit, t("ccp.simplest"), "simplest", simplest, help=t("ccp.simplest_help"))


def slider_data(curve: PruningCurve, t: Translator) -> dict[str, Any]:
    stops = []
    for alpha, leaves, score in zip(
        curve.alphas.tolist(), curve.leaves.tolist(), curve.scores.tolist(), strict=True
    ):
        if curve.of_rates:
            phrase = ranking_phrase(score, curve.measure, curve.measured_on, curve.rows, t)
        else:
            phrase = score_phrase(score, curve.measured_on, curve.rows, curve.measure == "rmse", t)
        stops.append(
            {
                "alpha": "–" if alpha == UNPRUNED else rounded(alpha, 2),
                "leaves": f"{leaves:,}",
                "readout": f"{t('bar.leaves', leaves=leaves)} · {phrase}",
                "caption": t("ccp.unpruned")
                if alpha == UNPRUNED
                else t("ccp.caption", alpha=rounded(alpha, 4)),
            }
        )
    curves = [{"kind": "training", "name": t("ccp.training"), "values": curve.training.tolist()}]
    shown = [curve.training]
    if curve.validated is not None:
        spread = curve.spread
        curves.append(
            {
                "kind": "validated",
                "name": t("ccp.validated_alone" if spread is None else "ccp.validated"),
                "values": [None if math.isnan(value) else value for value in curve.validated.tolist()],
                "spread": None if spread is None else spread.tolist(),
            }
        )
        shown.append(curve.validated if spread is None else curve.validated + spread)
    least = 0.5 if "auc" in curve.measure else 0.0  # what chance alone gives
    ticks = [
        (tick, f"{in_full(100 * tick)}%" if curve.measure in ("error", "cost") else in_full(tick))
        for tick in (least + _ticks(float(np.nanmax(shown)) - least or 0.5)).tolist()
    ]
    texts = {"slider": t("ccp.slider"), "curve": t(f"ccp.measure.{curve.measure}"), "leaves": t("ccp.leaves")}
    return {"stops": stops, "curves": curves, "ticks": ticks, "texts": texts}


def _ticks(highest: float) -> np.ndarray:
    power = 10.0 ** math.floor(math.log10(highest / 4))
    step = next(power * factor for factor in (1, 2, 5, 10) if highest / (power * factor) <= 5)
    return step * np.arange(math.ceil(highest / step - 1e-9) + 1)


def links_table(visit: Visit, view: TreeView) -> None:
    """g(t) for every internal node of the tree as it now stands, weakest first."""
    project, t, cost = visit.grown, visit.t, current_cost(visit)
    grown, sequence, alpha = project.fit.grown, project.fit.sequence(cost), alpha_of(project)
    links = project.remember(
        "links", (sequence, alpha), lambda: sequence.links(UNPRUNED if alpha is None else alpha)
    )
    nodes = links.nodes[:MOST_NODES_LISTED].tolist()
    rows = []
    for index, node in enumerate(nodes):
        as_leaf, as_subtree, g = (
            rounded(part[index], 4) for part in (links.as_leaf, links.as_subtree, links.g)
        )
        weakest = not grown.protected[node] and math.isclose(links.g[index], links.g[0], rel_tol=1e-9)
        verdict = t("verdict.protected") if grown.protected[node] else t("ccp.weakest") if weakest else ""
        arithmetic = f"({as_leaf} − {as_subtree}) ÷ ({links.leaves[index]} − 1)"
        rows.append(Row([node_label(visit, node), g], arithmetic, verdict, marked=weakest))
    say(t("ccp.formula" if rows else "ccp.nothing_left"), "quiet")
    if rows:
        picked = nodes.index(view.selected) if view.selected in nodes and view.tree is grown else None
        headings = [Heading(t("prune.node")), Heading("g(t)", t("ccp.g_help"))]
        show_table(
            visit,
            "links",
            headings,
            rows,
            height=230,
            picked=picked,
            on_pick=lambda row: show_node(view, nodes[row]),
        )
    if len(links.nodes) > len(nodes):
        say(t("ccp.weakest_listed", count=len(nodes), total=len(links.nodes)), "quiet")


def cost_picker(visit: Visit) -> None:
    t, cost = visit.t, current_cost(visit)
    if visit.grown.task == "classification":
        bound(
            visit,
            st.radio,
            t("ccp.cost"),
            key="ccp_cost_choice",
            value=cost,
            change=lambda new: _change_cost(visit, new),
            options=COSTS,
            format_func=lambda name: t(f"ccp.cost_{name}"),
            horizontal=True,
            help=t("ccp.cost_help"),
        )


def node_label(visit: Visit, node: int) -> str:
    """A question of the grown tree, by where it stands and what it asks."""
    grown, t = visit.grown.fit.grown, visit.t
    return t(
        "prune.node_label",
        place=words.node_name(grown, node, t, most=2),
        column=grown.schema.names[grown.split(node).column],
    )


def show_node(view: TreeView, grown_node: int) -> None:
    """Select a node of the grown tree in a view of it, or of a tree pruned from it."""
    found = np.flatnonzero(view.tree.nodes["origin"] == grown_node)
    if len(found):
        view.select(int(found[0]))


def _change_cost(visit: Visit, cost: Cost) -> None:
    visit.state(PruneState).cost = cost
    if visit.grown.pruning is not None:  # an alpha of one cost means nothing under the other
        visit.propose(visit.grown.pruned_by(CCP(None, cost)))
