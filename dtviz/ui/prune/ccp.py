"""Cost-complexity pruning on screen: the alpha slider with its curve, and the map that follows it."""

import math
from typing import Any

import numpy as np
import streamlit as st

from dtviz.data.table import LARGE_CELLS
from dtviz.evaluate.pruning_curve import PruningCurve, alpha_of, pruning_curve
from dtviz.explain.score_line import ranking_phrase, score_phrase
from dtviz.i18n import Translator
from dtviz.i18n.numbers import in_full, readable
from dtviz.prune.ccp import UNPRUNED
from dtviz.prune.methods import CCP, COSTS, Cost
from dtviz.ui.prune.state import PruneState
from dtviz.ui.session.inbox import abandonable
from dtviz.ui.session.session import Session
from dtviz.ui.views.component import mount
from dtviz.ui.views.tree_view import TreeView
from dtviz.ui.views.widgets import bound, button


def current_cost(session: Session) -> Cost:
    pruning = session.grown.pruning
    return pruning.cost if isinstance(pruning, CCP) else session.state(PruneState).cost


def current_curve(session: Session) -> PruningCurve:
    project = session.grown
    cheap = project.fit.dataset.values.size < LARGE_CELLS
    validate = (
        cheap
        or project.pruning == CCP(None, current_cost(session))
        or project.fit.is_validated(current_cost(session))
    )
    return pruning_curve(project, current_cost(session), validate=validate)


def alpha_slider(session: Session, curve: PruningCurve, key: str = "alpha") -> None:
    """The slider under its curve. Any tree view with `gone_at` on the page follows it as it moves."""
    project, t, cost = session.grown, session.t, current_cost(session)

    def release(stop: int) -> None:
        session.state(PruneState).cost = cost
        alpha = float(curve.alphas[stop])
        session.propose(session.grown.pruned_by(None if alpha == UNPRUNED else CCP(alpha, cost)))

    data = project.remember("slider", (curve, session.language), lambda: slider_data(curve, t))
    between = None if project.max_leaves is None else t("ccp.sized_by_hand", leaves=project.tree.n_leaves)
    place = {"stop": _stop(session, curve), "between": between}
    mount(
        session,
        "alpha_view",
        key,
        data | place,
        {"alpha": release},
        subject=curve.alphas.tobytes(),
        version=lambda: (session.grown.pruned_by(None).key, current_cost(session)),
    )


def _stop(session: Session, curve: PruningCurve) -> int:
    """A size that was set by hand stands at the nearest stop."""
    project = session.grown
    if project.max_leaves is None:
        return curve.stop_of(alpha_of(project))
    return int(np.abs(curve.leaves - project.tree.n_leaves).argmin())


def alpha_map(session: Session, curve: PruningCurve, view: TreeView) -> None:
    """The tree as grown, which turns grey as the slider moves."""
    grown, t = session.grown.fit.grown, session.t
    origins, kept, stop = view.tree.nodes["origin"], session.grown.tree, _stop(session, curve)
    # The current stop shows the tree in use, even if that was sized by hand.
    asks = np.isin(np.arange(len(grown)), kept.nodes["origin"][~kept.is_leaf])
    gone_at = np.where(asks, np.maximum(curve.gone_at, stop + 1), np.minimum(curve.gone_at, stop))

    def go_to(node: int) -> None:
        """A view without the cut branches has only the leaf that took their place."""
        view.go_to(int(np.flatnonzero(np.isin(origins, grown.lineage(node)))[-1]))

    data = {
        "map": view.map(gone_at, grown),
        "selected": int(origins[view.selected]),
        "stop": stop,
        "label": t("view.map"),
        "caption": t("view.map_key" if grown.schema.weight is None else "weights.map_key"),
    }
    mount(session, "map_view", "map", data, {"open": go_to}, subject=(id(grown), view.state.camera))


def alpha_buttons(session: Session) -> None:
    t = session.t

    def lowest() -> None:
        fit, cost = session.grown.fit, current_cost(session)
        alpha = float(fit.sequence(cost).alphas[fit.validation(cost).lowest])
        session.propose(session.grown.pruned_by(CCP(alpha, cost)))

    def simplest() -> None:
        session.propose(session.grown.pruned_by(CCP(None, current_cost(session))))

    if session.grown.recipe.is_sized_by_ranking:
        button(session, t("ccp.best_size"), "simplest", simplest, help=t("ccp.best_size_help"))
        return
    with st.container(horizontal=True, gap="xsmall"):
        button(session, t("ccp.lowest"), "lowest", abandonable(session, lowest), help=t("ccp.lowest_help"))
        button(session, t("ccp.simplest"), "simplest", simplest, help=t("ccp.simplest_help"))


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
                "alpha": "–" if alpha == UNPRUNED else readable(alpha, 2),
                "leaves": f"{leaves:,}",
                "readout": f"{t('bar.leaves', leaves=leaves)} · {phrase}",
                "caption": t("ccp.unpruned")
                if alpha == UNPRUNED
                else t("ccp.caption", alpha=readable(alpha, 4)),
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


def cost_picker(session: Session) -> None:
    t, cost = session.t, current_cost(session)
    if session.grown.task == "classification":
        bound(
            session,
            st.radio,
            t("ccp.cost"),
            key="ccp_cost_choice",
            value=cost,
            change=lambda new: _change_cost(session, new),
            options=COSTS,
            format_func=lambda name: t(f"ccp.cost_{name}"),
            horizontal=True,
            help=t("ccp.cost_help"),
        )


def _change_cost(session: Session, cost: Cost) -> None:
    session.state(PruneState).cost = cost
    if session.grown.pruning is not None:  # an alpha of one cost means nothing under the other
        session.propose(session.grown.pruned_by(CCP(None, cost)))
