"""The trees being compared, as settings that follow the current project."""

from dataclasses import dataclass, replace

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

    def project(self, current: Project) -> Project | None:
        """None for a hand-edited tree whose edits mean nothing on the current columns and rows."""
        if self.pinned is None:
            recipe = replace(current.recipe, algorithm=self.style.algorithm, convention=self.style.convention)
            return replace(current, recipe=recipe, pruning=self.pruning, edits=(), stored=None)
        shared = ("table", "target", "task", "features", "test_share", "test_table", "seed")
        project = self.pinned.changed(
            recipe=replace(self.pinned.recipe, class_weight=current.recipe.class_weight),
            **{name: getattr(current, name) for name in shared},
        )
        return project if project.edits == self.pinned.edits else None


def pin(project: Project) -> Contender:
    return Contender(project.recipe.style, project.pruning, project)


def opening_contenders(current: Project) -> tuple[Contender, ...]:
    """The three algorithms, pruned if the current tree is; for regression, CART pruned in three ways."""
    if current.task == "regression":
        return tuple(Contender(Style("cart", "textbook"), pruning) for pruning in (None, CCP(), REP()))
    practical = current.pruning is not None or current.test_share > 0
    projects = [
        current.with_preset("practical" if practical else "textbook", algorithm)
        for algorithm in ("id3", "c45", "cart")
    ]
    return tuple(Contender(project.recipe.style, project.pruning) for project in projects)
