"""Grow: the tree, and beside it the working of the selected node."""

import streamlit as st

from dtviz.ui.grow.inspector import inspector
from dtviz.ui.grow.solution import solution_button
from dtviz.ui.shell.frame import open_page
from dtviz.ui.views.actions import guarded
from dtviz.ui.views.size_note import offers_fewer_leaves
from dtviz.ui.views.summary_bar import summary_bar, tree_notes
from dtviz.ui.views.tree_view import project_view

OFFER_HEIGHT = 64  # that a note with a button takes from the tree


def show() -> None:
    session = open_page()
    view = project_view(
        session, session.project.tree, "tree", taken=OFFER_HEIGHT * offers_fewer_leaves(session)
    )
    left, right = st.container(key="beside").columns([3, 2])
    with left:
        summary_bar(session, sizing=True)
        with st.container(key="notes"):
            tree_notes(session)
        view.show(steps=True)
    with right, st.container(key="inspector"), guarded(session):
        inspector(session, view)
    solution_button(session)


show()
