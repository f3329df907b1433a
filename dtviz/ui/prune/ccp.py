"""Cost-complexity pruning on screen: the alpha slider with its curve, and the map that follows it."""

import math
from typing import Any

import numpy as np
import streamlit as st

from dtviz.data.table import LARGE_CELLS
from dtviz.evaluate.pruning_curve import NEVER, PruningCurve, own_score, pruning_curve
from dtviz.explain.score_line import ranking_phrase, score_phrase
from dtviz.i18n import Translator
from dtviz.i18n.numbers import in_full, readable
from dtviz.project import Project
from dtviz.prune.ccp import UNPRUNED
from dtviz.prune.methods import CCP, COSTS, Cost
from dtviz.prune.size import Leaves
from dtviz.ui.prune.state import PruneState
from dtviz.ui.session.inbox import abandonable
from dtviz.ui.session.session import Session
from dtviz.ui.views.component import mount
from dtviz.ui.views.tree_view import TreeView
from dtviz.ui.views.widgets import bound, button


def current_cost(session: Session) -> Cost:
    pruning = session.project.pruning
    return pruning.cost if isinstance(pruning, CCP) else session.state(PruneState).cost


def current_curve(session: Session) -> PruningCurve:
    """A large table is cross-validated only when that is asked for."""
    project, cost = session.project, current_cost(session)
    cheap = project.fit.dataset.values.size < LARGE_CELLS
    validate = cheap or project.pruning == CCP(None, cost) or project.fit.is_validated(cost)
    return pruning_curve(project, cost, validate=validate)


def cut_away(project: Project) -> np.ndarray:
    """The project's tree as a `gone_at` of the grown one, for stop 0."""
    grown, tree = project.fit.grown, project.tree
    stands, asks = np.zeros(len(grown), bool), np.zeros(len(grown), bool)
    stands[tree.nodes["origin"]], asks[tree.nodes["origin"][~tree.is_leaf]] = True, True
    holds_survivors = grown.total_below(stands) > stands
    return np.where(asks | holds_survivors, NEVER, 0)


def between_stops(project: Project) -> np.ndarray | None:
    """A tree of so many leaves may be no stop's. It is shown until the slider is touched."""
    return cut_away(project) if isinstance(project.size, Leaves) else None


def alpha_slider(session: Session, curve: PruningCurve, key: str = "alpha") -> None:
    """The slider under its curve. Any tree view with `gone_at` on the page follows it as it moves."""
    project, t, cost = session.project, session.t, current_cost(session)

    def release(stop: int) -> None:
        session.state(PruneState).cost = cost
        alpha = float(curve.alphas[stop])
        session.propose(session.project.changed(size=None if alpha == UNPRUNED else CCP(alpha, cost)))

    data = project.cache.result(slider_data, curve, t)
    place: dict[str, Any] = {"stop": current_stop(project, curve), "between": None}
    if isinstance(project.size, Leaves):
        readout = _readout(curve, project.tree.n_leaves, own_score(project), t)
        place["between"] = {"readout": readout, "caption": t("ccp.sized_by_hand")}
    mount(
        session,
        "alpha_view",
        key,
        data | place,
        {"alpha": release},
        subject=curve.alphas.tobytes(),
        version=lambda: (session.project.changed(size=None).tree_id, current_cost(session)),
    )


def current_stop(project: Project, curve: PruningCurve) -> int:
    if isinstance(project.size, Leaves):
        return int(np.abs(curve.leaves - project.tree.n_leaves).argmin())
    return curve.stop_of(project.alpha)


def alpha_map(session: Session, curve: PruningCurve, view: TreeView) -> None:
    """The tree as grown, which turns grey as the slider moves."""
    project, t, origins = session.project, session.t, view.tree.nodes["origin"]
    grown, between = project.fit.grown, between_stops(project)

    def go_to(node: int) -> None:
        """A view without the cut branches has only the leaf that took their place."""
        view.go_to(int(np.flatnonzero(np.isin(origins, grown.lineage(node)))[-1]))

    data = {
        "map": view.map(curve.gone_at, grown),
        "between": None if between is None else view.map(between, grown),
        "selected": int(origins[view.selected]),
        "stop": current_stop(project, curve),
        "label": t("view.map"),
        "caption": t("view.map_key" if grown.schema.weight is None else "weights.map_key"),
    }
    mount(session, "map_view", "map", data, {"open": go_to}, subject=(grown.token, view.state.camera))


def alpha_buttons(session: Session) -> None:
    t = session.t

    def lowest() -> None:
        fit, cost = session.project.fit, current_cost(session)
        alpha = float(fit.sequence(cost).alphas[fit.validation(cost).lowest])
        session.propose(session.project.changed(size=CCP(alpha, cost)))

    def simplest() -> None:
        project, cost = session.project, current_cost(session)
        # Left to itself, cross-validation would size the tree as it was before the edits.
        session.propose(
            project.changed(size=CCP(project.fit.best_alpha(cost) if project.edits else None, cost))
        )

    if session.project.recipe.for_rates:
        button(session, t("ccp.best_size"), "simplest", simplest, help=t("ccp.best_size_help"))
        return
    with st.container(horizontal=True, gap="xsmall"):
        button(session, t("ccp.lowest"), "lowest", abandonable(session, lowest), help=t("ccp.lowest_help"))
        button(session, t("ccp.simplest"), "simplest", simplest, help=t("ccp.simplest_help"))


def _readout(curve: PruningCurve, leaves: int, score: float, t: Translator) -> str:
    if curve.of_rates:
        phrase = ranking_phrase(score, curve.measure, curve.measured_on, curve.rows, t)
    else:
        phrase = score_phrase(score, curve.measured_on, curve.rows, curve.measure == "rmse", t)
    return f"{t('bar.leaves', leaves=leaves)} · {phrase}"


def slider_data(curve: PruningCurve, t: Translator) -> dict[str, Any]:
    stops = []
    for alpha, leaves, score in zip(
        curve.alphas.tolist(), curve.leaves.tolist(), curve.scores.tolist(), strict=True
    ):
        stops.append(
            {
                "alpha": "–" if alpha == UNPRUNED else readable(alpha, 2),
                "leaves": f"{leaves:,}",
                "readout": _readout(curve, leaves, score, t),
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
    if session.project.task == "classification":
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
    if session.project.pruning is not None:  # an alpha of one cost means nothing under the other
        session.propose(session.project.changed(size=CCP(None, cost)))
