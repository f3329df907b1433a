"""What a lesson's step stands on: a sample in a session of its own, its text, and room for a tree."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

import streamlit as st

from dtviz.draw.scene import nearest_node
from dtviz.project import Project
from dtviz.tree.tree import Tree
from dtviz.ui.session.document import Document, from_sample
from dtviz.ui.session.inbox import Inbox
from dtviz.ui.session.session import Session
from dtviz.ui.session.state import Choice, PageState
from dtviz.ui.views.tree_view import TreeView
from dtviz.ui.views.widgets import alert, choice, say

ROOM = (610, 440)  # of a tree under a step's text, at 1366 × 768
WIDE_ROOM = (1050, 300)

T = TypeVar("T")


@dataclass
class Lessons(PageState):
    sessions: dict[str, Session] = field(default_factory=dict)  # each lesson has one of its own


@dataclass
class Controls(PageState):
    """Of one lesson. No value names a column or category, since those follow the language."""

    refused: Choice[int] = field(default_factory=Choice)
    approved: Choice[int] = field(default_factory=Choice)
    column: Choice[int] = field(default_factory=Choice)
    candidate: Choice[int] = field(default_factory=Choice)
    use_id: Choice[bool] = field(default_factory=Choice)
    algorithm: Choice[str] = field(default_factory=Choice)
    threshold: Choice[float] = field(default_factory=Choice)
    categories: Choice[int] = field(default_factory=Choice)
    depth: Choice[int] = field(default_factory=Choice)
    node: Choice[tuple[str, str]] = field(
        default_factory=Choice
    )  # a view's subject, and the path picked in it


@cache
def _sample(key: str, language: str) -> Document:
    """Shared by every session, so that a whole class grows each lesson's trees once."""
    return from_sample(key, language)


class Lesson:
    """One step of one lesson. Nothing done on it reaches the user's own project."""

    def __init__(self, outer: Session, lesson: str, step: str) -> None:
        self.name, self.t = f"{lesson}.{step}", outer.t
        sessions = outer.state(Lessons).sessions
        session = sessions.setdefault(lesson, Session(_sample("loan", outer.language), outer.language))
        session.language, session.actions, session.notices = outer.language, outer.actions, outer.notices
        session.states[Inbox] = outer.state(Inbox)
        self.session: Session = session
        self.controls = session.state(Controls)
        self._text = st.container(key="lesson_text")

    def sample(self, key: str, algorithm: str) -> Project:
        return _sample(key, self.session.language).project.with_preset("textbook", algorithm)

    def tell(self, **facts: Any) -> None:
        """Write the step's text and its one thing to try, at the top, whenever the facts are known."""
        with self._text:
            say(self.t(f"learn.{self.name}.text", **facts))
            alert("info", self.t(f"learn.{self.name}.try", **facts))

    def columns(self) -> tuple[Any, Any]:
        left, right = st.container(key="beside").columns([3, 2], gap="medium")
        return left, right.container(key="lesson_panel")

    def ask(
        self, widget: Callable[..., Any], label: str, kept: Choice[T], name: str, default: T, **options: Any
    ) -> T:
        return choice(self.session, widget, label, kept, key=f"lesson_{name}", default=default, **options)

    def view(self, project: Project, tree: Tree | None = None, room: tuple[int, int] = ROOM) -> TreeView:
        """Make `project` the lesson's own, and view its tree."""
        self.session.document = Document(project, None)
        subject = self.name, project.recipe, project.edits, len(project.features)
        return TreeView(
            self.session, tree or project.tree, "lesson_tree", subject=subject, room=room, project=project
        )

    def node_picked_in(self, view: TreeView, *, steps: bool = False) -> int:
        """Show a view whose selection the rest of the step explains."""
        subject, kept = view.address["subject"], self.controls.node
        own, path = kept.otherwise((subject, "root"))
        node = nearest_node(view.tree, path if own == subject else "root")
        view.show(steps=steps, selected=view.tree.path(node), on_select=lambda new: kept.pick((subject, new)))
        return node
