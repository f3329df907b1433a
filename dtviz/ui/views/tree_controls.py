"""The two controls that stand beside a tree on several pages: its size, and the outcome that matters."""

import streamlit as st

from dtviz import steer
from dtviz.change import with_outcome
from dtviz.explain.words import plain_label
from dtviz.ui.session.session import Session
from dtviz.ui.views.widgets import bound, button, say

SIZE_SIGNS = {"−": -1, "＋": 1}


def leaves_control(session: Session) -> None:
    project, t = session.project, session.t
    if not project.has_working:
        return

    def step_button(name: str, sign: str) -> None:
        step = SIZE_SIGNS[sign]
        possible = steer.can_resize(project, step)
        button(
            session,
            sign,
            name,
            lambda: session.propose(steer.with_next_size(session.project, step)),
            help=t(f"bar.{name}_help" if possible or step < 0 else "bar.no_more_leaves"),
            disabled=not possible,
        )

    with st.container(
        key="size", horizontal=True, wrap=False, vertical_alignment="center", gap="xxsmall", width="content"
    ):
        say(t("bar.size"))
        step_button("fewer_leaves", "−")
        say(f"{project.tree.n_leaves:,}", "strong")
        step_button("more_leaves", "＋")


def outcome_picker(session: Session, shown: int | None, *, inline: bool = False) -> None:
    """`shown` is the class whose rate is on screen. The settings can also show no class's."""
    project, t = session.project, session.t
    labels = project.tree.schema.class_labels
    if len(labels) < 2:
        return
    names = (
        {-1: t("settings.no_outcome")}
        if not inline and project.changed(outcome=None).outcome_index is None
        else {}
    )
    names |= {
        index: t("segments.rate_of", label=name) if inline else name
        for index, name in enumerate(plain_label(labels, label, t) for label in range(len(labels)))
    }
    bound(
        session,
        st.selectbox,
        t("settings.outcome"),
        key="outcome",
        subject=labels,
        value=-1 if shown is None else shown,
        change=lambda index: session.commit(
            with_outcome(session.project, labels[index] if index >= 0 else None)
        ),
        options=list(names),
        format_func=names.get,
        help=t("settings.outcome_help"),
        label_visibility="collapsed" if inline else "visible",
        width=200 if inline else "stretch",
    )
