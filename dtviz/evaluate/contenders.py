"""The trees being compared, as settings that follow the current project."""

from dataclasses import dataclass

from dtviz.cache import cached
from dtviz.errors import DtvizError
from dtviz.grow.learners import DEFAULT, IN_FRONT, Learner
from dtviz.project import Project
from dtviz.prune.methods import METHODS, REGRESSION_METHODS, Pruning

MOST_CONTENDERS = 4  # besides the user's own tree


@dataclass(frozen=True)
class Contender:
    """A learner and a pruning. The table, roles, goal, limits and class weights are the current project's."""

    learner: Learner
    pruning: Pruning | None

    def project(self, current: Project) -> Project:
        recipe = current.recipe.by(self.learner)
        return current.changed(recipe=recipe, size=self.pruning, edits=())


def opening_contenders(current: Project) -> tuple[Contender, ...]:
    """Each of the three algorithms under the current preset; for regression, one tree pruned in each way."""
    if current.task == "regression":
        prunings = (None, *(METHODS[name]() for name in REGRESSION_METHODS))
        return tuple(Contender(DEFAULT, pruning) for pruning in prunings)
    projects = (current.with_preset(current.preset, algorithm) for algorithm in IN_FRONT)
    return tuple(Contender(project.recipe.learner, project.pruning) for project in projects)


@cached
def refusal(project: Project) -> DtvizError | None:
    """Grow the tree. If it alone is too large, return why: the others can still be compared."""

    try:
        _ = project.tree
    except DtvizError as error:
        if error.code != "tree_too_large":
            raise
        return DtvizError(error.code, **error.parameters)  # without the traceback, which holds the nodes
    return None
