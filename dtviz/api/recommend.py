"""`dtviz.recommend`: a fitted estimator, chosen by cross-validation."""

from dataclasses import replace
from typing import Any

import pandas as pd

from dtviz.api.estimators import CARTClassifier, CARTRegressor, estimator_for
from dtviz.api.inputs import as_project, as_target
from dtviz.api.model import ClassWeight, TreeModel, _translator
from dtviz.data.roles import guess_task
from dtviz.data.schema import Task
from dtviz.data.table import Table
from dtviz.errors import DtvizError
from dtviz.evaluate.recommend import Recommendation, recommend_for_rates, recommend_project
from dtviz.explain.finding import sizing_text
from dtviz.explain.verdicts import recommendation_text
from dtviz.grow.recipe import GOALS, check_choice
from dtviz.project import Project
from dtviz.prune.ranking import MOST_LEAVES


def recommend(
    X: Any,
    y: Any,
    *,
    task: Task | None = None,
    class_weight: ClassWeight = None,
    max_depth: int | None = None,
    min_samples_leaf: int | None = None,
    random_state: int = 0,
    language: str = "en",
    goal: str = "answers",
    sample_weight: Any = None,
    groups: Any = None,
    times: Any = None,
) -> TreeModel:
    """Cross-validate a few algorithms and prunings, and fit the simplest that is about as good as the best.

    The result is an ordinary estimator with two more attributes: `reason_`, which says why it was chosen,
    and `search_`, a DataFrame of all that was tried. Without a `task`, it is guessed from y.
    With `goal="rates"`, it is the readable CART tree that best finds groups that differ.
    """
    t, target = _translator(language), as_target(y)
    task = task or ("classification" if class_weight is not None else _guessed_task(target))
    check_choice("task", task, ("classification", "regression"))
    check_choice("goal", goal, GOALS)
    limits: dict[str, Any] = {"max_depth": max_depth, "min_samples_leaf": min_samples_leaf}
    if task == "regression" and class_weight is not None:
        raise DtvizError("compare.weights_need_classes")
    start = (
        CARTRegressor(**limits)
        if task == "regression"
        else CARTClassifier(class_weight=class_weight, **limits)
    )
    project = as_project(X, target, task, sample_weight, groups, times).changed(
        recipe=start._recipe(), seed=random_state
    )
    if goal == "rates":
        project = recommend_for_rates(project)
        reason, search = sizing_text(project, t), _rankings_frame(project)
    else:
        found = recommend_project(project)
        project = replace(
            found.project, table=Table(project.table.frame, shared=False)
        )  # lets go of the trees that lost
        reason, search = recommendation_text(found, t), _search_frame(found)
    model = estimator_for(project, named=hasattr(X, "columns"))
    model.reason_, model.search_ = reason, search
    return model


def _guessed_task(target: pd.Series) -> Task:
    return "regression" if guess_task(target.infer_objects()) == "regression" else "classification"


def _search_frame(found: Recommendation) -> pd.DataFrame:
    lines = [
        (
            o.recipe.learner.name,
            o.pruning,
            o.leaves,
            o.error,
            o.standard_error,
            o is found.chosen,
        )
        for o in found.options
    ]
    frame = pd.DataFrame(
        lines, columns=["algorithm", "pruning", "leaves", "error", "standard_error", "chosen"]
    )
    return frame.sort_values(["error", "leaves"], ignore_index=True)


def _rankings_frame(project: Project) -> pd.DataFrame:
    chosen = project.fit.recipe.min_samples_leaf, project.tree.n_leaves
    lines = [
        (
            project.recipe.learner.name,
            one.min_samples_leaf,
            leaves,
            float(one.score(leaves)),
            (one.min_samples_leaf, leaves) == chosen,
        )
        for one in project.rankings
        for leaves in range(1, MOST_LEAVES + 1)
    ]
    frame = pd.DataFrame(lines, columns=["algorithm", "min_samples_leaf", "leaves", "score", "chosen"])
    return frame.sort_values(["score", "leaves"], ascending=[False, True], ignore_index=True)
