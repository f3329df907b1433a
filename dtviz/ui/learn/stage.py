"""What a lesson's step stands on: a sample in a visit of its own, its text, and room for a tree."""

from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from dtviz.project import Project
from dtviz.tree.style import Algorithm
from dtviz.tree.tree import Tree
from dtviz.ui.tree_view import TreeView
from dtviz.ui.visit import Visit
from dtviz.ui.widgets import alert, choice, say
from dtviz.ui.work import Work, from_sample

ROOM = (610, 430)  # of a tree under a step's text, at 1366 × 768
WIDE_ROOM = (1050, 300)


@cache
def _sample(key: str, language: str) -> Work:
    """Shared by every visit, so that a whole class grows each lesson's trees once."""
    return from_sample(key, language)


class Stage:
    """One step of one lesson. Nothing done on it reaches the user's own project."""

    def __init__(self, outer: Visit, lesson: str, step: str) -> None:
        self.name, self.t = f"{lesson}.{step}", outer.t
        visit = outer.extras.get(f"lesson.{lesson}") or Visit(_sample("loan", outer.language), outer.language)
        if visit.actions is not outer.actions:  # it is new, or came along with a second window's copy
            visit = outer.extras[f"lesson.{lesson}"] = visit.copy()
        visit.language, visit.actions, visit.notices = outer.language, outer.actions, outer.notices
        self.visit: Visit = visit
        self._text = st.container(key="lesson_text")

    def sample(self, key: str, algorithm: Algorithm) -> Project:
        return _sample(key, self.visit.language).project.with_preset("textbook", algorithm)

    def tell(self, **facts: Any) -> None:
        """Write the step's text and its one thing to try, at the top, whenever the facts are known."""
        with self._text:
            say(self.t(f"learn.{self.name}.text", **facts))
            alert("info", self.t(f"learn.{self.name}.try", **facts))

    def columns(self) -> tuple[Any, Any]:
        left, right = st.container(key="beside").columns([3, 2], gap="medium")
        return left, right.container(key="lesson_panel")

    def ask(self, widget: Callable[..., Any], label: str, name: str, default: Any, **options: Any) -> Any:
        """A control. Its value must not name a column or category, since those follow the language."""
        return choice(self.visit, widget, label, key=f"lesson_{name}", default=default, **options)

    def view(self, project: Project, tree: Tree | None = None, room: tuple[int, int] = ROOM) -> TreeView:
        """Make `project` the lesson's own, and view its tree."""
        self.visit.work = Work(project, None)
        subject = self.name, project.recipe, project.edits, len(project.features)
        return TreeView(self.visit, tree or project.tree, "lesson_tree", subject=subject, room=room)
