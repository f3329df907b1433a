"""Cost-complexity pruning on screen: the alpha slider with its curve, and the map that follows it."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from dtviz.data.table import LARGE_CELLS
from dtviz.draw.slider import readout_text, slider_data
from dtviz.evaluate.pruning_curve import NEVER, PruningCurve, fully_grown, own_score, pruning_curve
from dtviz.project import Project
from dtviz.prune.ccp import UNPRUNED
from dtviz.prune.methods import CCP, COSTS, Cost
from dtviz.prune.size import Leaves
from dtviz.ui.prune.state import PruneState
from dtviz.ui.session.inbox import abandonable
from dtviz.ui.session.session import Session
from dtviz.ui.views.component import mount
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
        readout = readout_text(curve, project.tree.n_leaves, own_score(project), None, t)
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

    with st.container(horizontal=True, gap="xsmall"):
        in_full = partial(_grow_fully, session)
        button(session, t("ccp.grow_fully"), "grow_fully", in_full, help=t("ccp.grow_fully_help"))
        if session.project.recipe.for_rates:
            button(session, t("ccp.best_size"), "simplest", simplest, help=t("ccp.best_size_help"))
            return
        button(session, t("ccp.lowest"), "lowest", abandonable(session, lowest), help=t("ccp.lowest_help"))
        button(session, t("ccp.simplest"), "simplest", simplest, help=t("ccp.simplest_help"))


def _grow_fully(session: Session) -> None:
    session.propose(fully_grown(session.project))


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
