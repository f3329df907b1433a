"""The top of the first screen: what dtviz is for, the ways to a table, and a sample's tree."""

from contextlib import AbstractContextManager

import streamlit as st

from dtviz.draw.scene import Focus
from dtviz.ui.data import recent, source
from dtviz.ui.data.state import DataState
from dtviz.ui.session.session import Session
from dtviz.ui.views.tree_view import TreeView
from dtviz.ui.views.widgets import say

TREE_ROOM, TREE_HEIGHT = (570, 370), 380  # at 1366 × 768


def welcome(session: Session) -> AbstractContextManager[object] | None:
    """Return the place for `sample_tree`. For an own table or work on one, all this shrinks to one line."""
    t, typing = session.t, session.state(DataState).tab.picked in ("prepare", "type")
    in_full = source.sample_in_use(session) is not None and not typing
    columns = st.columns([11, 9] if in_full else 1, gap="medium")
    with columns[0]:
        with st.container(key="welcome"):
            if in_full:
                st.html("<h1>dtviz</h1>")
                say(t("data.purpose"))
        with st.container(horizontal=True, wrap=False, vertical_alignment="bottom"):
            source.upload_box(session)
            source.paste_box(session)
            if not in_full:
                # A new key closes the menu after a choice.
                with st.popover(t("data.samples"), key=f"samples_{id(session.document.source)}"):
                    source.sample_cards(session, width=680)
                recent.menu(session)
        if in_full:
            source.sample_cards(session, width="stretch")
            recent.short_list(session)
    if not typing:
        recent.what_is_kept(session)
    return columns[1].container(key="sample_tree") if in_full else None


def sample_tree(session: Session) -> None:
    """Draw this last: the rest of the page need not wait for the tree."""
    project = session.project
    view = TreeView(
        session, project.tree, "first_tree", room=TREE_ROOM, focus=Focus.of(project), project=project
    )
    view.show(height=TREE_HEIGHT)
