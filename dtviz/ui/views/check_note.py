"""How the tree was checked, where that is not simply on random rows, with one click to change it."""

import streamlit as st

from dtviz.change import with_division
from dtviz.evaluate.finding import finding
from dtviz.explain.finding import check_remark, check_text
from dtviz.ui.session.session import Session
from dtviz.ui.views.widgets import button, say


def check_note(session: Session) -> None:
    check, t = finding(session.project).check, session.t
    if not (text := check_text(check, t) or check_remark(check, t)):
        return
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xsmall"):
        say(text, "quiet")
        if check.column:
            time = check.column if check.kind == "random" else None
            label = t("finding.check.by_time" if time else "finding.check.at_random")
            button(
                session,
                label,
                "change_check",
                lambda: divide(session, None, time),
                subject=check.column,
                type="tertiary",
            )


def divide(session: Session, group: str | None, time: str | None) -> None:
    project = with_division(session.project, group, time)
    _ = project.dataset  # too few groups or dates are refused before anything changes
    session.propose(project)
