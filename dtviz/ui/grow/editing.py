"""The edits that change the tree by hand, and their buttons."""

from collections.abc import Callable
from typing import Any

from dtviz import steer
from dtviz.data.table import digest_of
from dtviz.draw.elements import element, xml_text
from dtviz.draw.scene import parse_path
from dtviz.errors import DtvizError
from dtviz.i18n import Translator
from dtviz.project import Project
from dtviz.ui.grow.trying import Tried
from dtviz.ui.session.inbox import Inbox
from dtviz.ui.session.session import Session
from dtviz.ui.views.panel import paragraph, push_button, sending
from dtviz.ui.views.tree_view import Drawing


def _with_tried_split(tried: Tried) -> Project:
    if tried.split is None:
        raise DtvizError("split_needs_two_sides")
    return (
        tried.project
        if tried.split == tried.search.made
        else steer.with_split(tried.project, tried.node, tried.split)
    )


_EDITS: dict[str, Callable[[Tried], Project]] = {
    "use-split": _with_tried_split,
    "leaf": lambda tried: steer.with_leaf(tried.project, tried.node),
    "one_level": lambda tried: steer.with_one_more_level(tried.project, tried.node),
    "rest": lambda tried: steer.with_rest_grown(tried.project, tried.node),
    "bare": lambda tried: steer.bare_root(tried.project),
}


def apply_edit(session: Session, event: dict[str, Any]) -> None:
    """Edit the node that the button was drawn for, if that still has the same rows and question."""
    project, query = session.project, {name: str(value) for name, value in event.items() if value is not None}
    node = project.tree.find(parse_path(query["node"]))
    if node is None or not project.has_working or _node_version(project, node) != query["version"]:
        session.state(Inbox).refuse()
        return
    path = project.fit.grown.path(int(project.tree.nodes["origin"][node]))
    session.commit(_EDITS[query["edit"]](Tried(project, query)))
    edited = session.project
    session.state(Drawing).edited = edited.tree_id, path
    if len(edited.tree) > 1 and steer.splits_outside(project, path) != steer.splits_outside(edited, path):
        session.tell("info", session.t("steer.others_changed"))


def edit_button(tried: Tried, name: str, label: str, **attributes: Any) -> str:
    value = {"edit": name, "version": _node_version(tried.project, tried.node)}
    return push_button(label, data_role=name, **sending("edit", value), **attributes)


def edit_menu(tried: Tried, t: Translator) -> str:
    tree, node = tried.project.tree, tried.node
    possible = {
        "leaf": not tree.is_leaf[node],
        "one_level": tree.is_leaf[node] and tried.search.best is not None and tree.impurity[node] > 0,
        "rest": steer.is_stopped(tried.project, node),
        "bare": len(tree) > 1,
    }
    buttons = (
        edit_button(tried, name, t(f"steer.{name}"), disabled=None if can else "")
        for name, can in possible.items()
    )
    choices = element("div", paragraph(t("steer.hint"), "quiet"), *buttons)
    return element(
        "details", element("summary", xml_text(t("steer.menu")), data_role="edit"), choices, class_="menu"
    )


def _node_version(project: Project, node: int) -> str:
    tree = project.tree
    splits = tuple(None if tree.is_leaf[one] else tree.split(one) for one in tree.lineage(node))
    return digest_of(project.edits_id, splits)
