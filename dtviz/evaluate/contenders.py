"""The trees being compared, as settings that follow the current project."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

from dtviz.errors import DtvizError
from dtviz.grow.learners import DEFAULT, Learner, algorithms_for
from dtviz.grow.recipe import Edit, Recipe
from dtviz.project import GrownProject
from dtviz.prune.methods import METHODS, REGRESSION_METHODS, Pruning

MOST_CONTENDERS = 4


@dataclass(frozen=True)
class Pin:
    """The limits and hand edits of a tree as the user left it. It keeps no table alive."""

    recipe: Recipe
    edits: tuple[Edit, ...]
    edit_key: Hashable


@dataclass(frozen=True)
class Contender:
    """A learner and a pruning. The table, roles, limits and class weights are the current project's."""

    learner: Learner
    pruning: Pruning | None
    pinned: Pin | None = None

    def project(self, current: GrownProject) -> GrownProject | None:
        """None for a hand-edited tree whose edits mean nothing on the current columns and rows."""
        if self.pinned is None:
            return replace(current, recipe=current.recipe.by(self.learner), pruning=self.pruning, edits=())
        recipe = replace(self.pinned.recipe, class_weight=current.recipe.class_weight)
        project = replace(current, recipe=recipe, pruning=self.pruning, edits=self.pinned.edits)
        return project if not project.edits or project.edit_key == self.pinned.edit_key else None


def pin(project: GrownProject) -> Contender:
    return Contender(
        project.recipe.learner, project.pruning, Pin(project.recipe, project.edits, project.edit_key)
    )


def opening_contenders(current: GrownProject) -> tuple[Contender, ...]:
    """Each algorithm under the current preset; for regression, one tree pruned in each way."""
    if current.task == "regression":
        prunings = (None, *(METHODS[name]() for name in REGRESSION_METHODS))
        return tuple(Contender(DEFAULT, pruning) for pruning in prunings)
    projects = (current.with_preset(current.preset, algorithm) for algorithm in algorithms_for(current.task))
    return tuple(Contender(project.recipe.learner, project.pruning) for project in projects)


def refusal(project: GrownProject) -> DtvizError | None:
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
