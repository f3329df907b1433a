"""Grow: the tree, and beside it the working of the selected node."""

from functools import partial

from dtviz.ui.grow.ahead import draw_ahead
from dtviz.ui.grow.inspector import inspector
from dtviz.ui.shell.frame import open_page
from dtviz.ui.views.actions import guarded
from dtviz.ui.views.summary_bar import summary_bar, tree_notes
from dtviz.ui.views.tree_view import Drawing, beside, project_view


def show() -> None:
    session = open_page()
    view, (edited_tree, edited_node) = project_view(session, "tree"), session.state(Drawing).edited
    left, right = beside("inspector")
    with left:
        summary_bar(session)
        view.show(
            steps=True,
            overview=True,
            selected=edited_node if edited_tree == session.project.tree_id else None,
            ahead=partial(draw_ahead, session, view.key),
        )
    with right, guarded(session):
        tree_notes(session)
        inspector(view)


show()
