"""The trees being compared, as settings that follow the current project."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass, replace

from dtviz.data.table import LARGE_CELLS, REMEMBERED_IF_LARGE, Table
from dtviz.errors import DtvizError
from dtviz.project import Project
from dtviz.prune.methods import CCP, REP, Pruning
from dtviz.tree.style import Style

MOST_CONTENDERS = 4


@dataclass(frozen=True)
class Contender:
    """An algorithm and a pruning. The table, roles, limits and class weights are the current project's."""

    style: Style
    pruning: Pruning | None
    pinned: Project | None = None  # a tree as the user left it, which keeps its own limits and hand edits
    pinned_on: weakref.ref[Table] | None = None  # weak, so that a pin keeps no old table alive

    def project(self, current: Project) -> Project | None:
        """None for a hand-edited tree whose edits mean nothing on the current columns and rows."""
        if self.pinned is None:
            recipe = replace(current.recipe, algorithm=self.style.algorithm, convention=self.style.convention)
            return replace(current, recipe=recipe, pruning=self.pruning, edits=(), stored=None)
        shared = ("table", "target", "task", "features", "test_share", "test_table", "seed")
        project = replace(self.pinned, table=self.pinned_on() if self.pinned_on else None).changed(
            recipe=replace(self.pinned.recipe, class_weight=current.recipe.class_weight),
            **{name: getattr(current, name) for name in shared},
        )
        return project if project.edits == self.pinned.edits else None


def pin(project: Project) -> Contender:
    held = project.test_share if project.test_table is None else 0.0
    bare = replace(project, table=None, test_table=None, test_share=held)
    pinned_on = None if project.table is None else weakref.ref(project.table)
    return Contender(project.recipe.style, project.pruning, bare, pinned_on)


def opening_contenders(current: Project) -> tuple[Contender, ...]:
    """The three algorithms under the current preset; for regression, CART pruned in three ways."""
    if current.task == "regression":
        return tuple(Contender(Style("cart", "textbook"), pruning) for pruning in (None, CCP(), REP()))
    projects = (current.with_preset(current.preset, algorithm) for algorithm in ("id3", "c45", "cart"))
    return tuple(Contender(project.recipe.style, project.pruning) for project in projects)


def projects_of(contenders: Sequence[Contender], current: Project) -> list[Project | None]:
    projects, table = [contender.project(current) for contender in contenders], current.table
    if table is None or table.frame.size < LARGE_CELLS:
        return projects
    # A large table remembers few trees. One more would push the others out on every run, so it gets a twin.
    twin = current.remember("twin", None, lambda: Table(table.frame, table.name))
    return [
        replace(project, table=twin) if project and place >= REMEMBERED_IF_LARGE else project
        for place, project in enumerate(projects)
    ]


def refusal(project: Project) -> DtvizError | None:
    """Grow the tree. If it alone is too large, return why: the others can still be compared."""

    def work() -> DtvizError | None:
        try:
            _ = project.tree
        except DtvizError as error:
            if error.code != "tree_too_large":
                raise
            return DtvizError(error.code, **error.parameters)  # without the traceback, which holds the nodes
        return None

    return project.remember("refusal", project.key, work)
