"""Grow: the tree, and beside it the working of the selected node."""

import streamlit as st

from dtviz.ui.actions import guarded
from dtviz.ui.grow.inspector import inspector
from dtviz.ui.grow.solution import solution_button
from dtviz.ui.shell import open_page
from dtviz.ui.size_note import offers_fewer_leaves
from dtviz.ui.summary_bar import summary_bar, tree_notes
from dtviz.ui.tree_view import project_view

OFFER_HEIGHT = 64  # that a note with a button takes from the tree


def show() -> None:
    visit = open_page()
    view = project_view(visit, visit.project.tree, "tree", taken=OFFER_HEIGHT * offers_fewer_leaves(visit))
    left, right = st.container(key="beside").columns([3, 2])
    with left:
        summary_bar(visit, sizing=True)
        with st.container(key="notes"):
            tree_notes(visit)
        view.show(steps=True)
    with right, st.container(key="inspector"), guarded(visit):
        inspector(visit, view)
    solution_button(visit)


show()
