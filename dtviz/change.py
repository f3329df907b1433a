"""Changing a project's table or the roles of its columns, and keeping the settings that still apply."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import cast

import pandas as pd

from dtviz.data.advice import Advice
from dtviz.data.roles import default_features, guess_target, guess_task, kind_of
from dtviz.data.schema import Task, as_text
from dtviz.data.steps import Blanks, Rename, Step, TwoClasses, with_sources
from dtviz.data.table import Table
from dtviz.grow.learners import DEFAULT
from dtviz.grow.recipe import ClassWeight, Goal
from dtviz.project import GrownProject, default_preset
from dtviz.prune.methods import CCP, REGRESSION_METHODS
from dtviz.tree.names import with_columns_renamed


def with_remedy(project: GrownProject, advice: Advice) -> GrownProject:
    table, features = advice.apply(project.table, project.features)
    return with_features(project, features) if table is project.table else _with_table(project, table)


def with_steps(project: GrownProject, steps: Sequence[Step]) -> GrownProject:
    """Prepare the table otherwise. New names for columns alone leave the tree as it is, with its edits."""
    before = project.table.preparation
    new = _with_table(project, project.table.prepared(steps))
    changes = {*before.steps} ^ {*new.table.preparation.steps}
    if all(isinstance(step, Rename) for step in changes):
        return replace(new, edits=project.edits, held_alpha=project.held_alpha)
    two = new.table.preparation.step(TwoClasses, before.source_of(project.target))
    return new.labelled(outcome=two.chosen) if two and two in changes else new


def with_original(project: GrownProject, table: Table, sources: dict[str, str] | None = None) -> GrownProject:
    """Put another version of the file's cells under the same steps. `sources` are its columns' new names."""
    before, test = project.table.preparation, project.test_table
    sources = {name: name for name in project.table.original.frame} if sources is None else sources

    def is_lost(step: Step) -> bool:
        if sources.get(step.column) not in table.frame.columns:
            return True
        # Numbers that are now to be read as text must not be turned back.
        kinds = dict(before.kinds)[step.column], kind_of(table.frame[sources[step.column]])
        return isinstance(step, Blanks) and bool(step.numbers) and kinds == ("number", "category")

    lost = tuple(filter(is_lost, before.steps))
    table = table.prepared([with_sources(step, sources) for step in before.steps if step not in lost])
    if lost:
        table = replace(table, unprepared=table.original, unfit=(*table.unfit, *lost))
    if test is not None and (moved := {a: b for a, b in sources.items() if a != b and a in test.frame}):
        displaced = [name for name in test.frame if name in moved.values() and name not in moved]
        test = Table(test.frame.drop(columns=displaced).rename(columns=moved), test.name)
    return _with_table(replace(project, test_table=test), table, sources)


def _with_table(project: GrownProject, table: Table, sources: dict[str, str] | None = None) -> GrownProject:
    """Keep the roles and settings that still apply, each column under the name that it has now."""
    old, frame = project.table, table.frame
    sources = {name: name for name in old.original.frame} if sources is None else sources
    sources = {was: now for was, now in sources.items() if now in table.original.frame}
    names = {old.preparation.name_of(was): table.preparation.name_of(now) for was, now in sources.items()}
    target = names.get(project.target, project.target)
    if target not in frame.columns:
        return first_project(table, guess_target(frame))
    read_alike = {
        table.preparation.name_of(now)
        for was, now in sources.items()
        if kind_of(old.original.frame[was]) == kind_of(table.original.frame[now])
    }
    wanted = {names.get(name) for name in project.features}
    if new_columns := set(frame.columns) - read_alike - {target}:
        wanted |= new_columns & set(default_features(frame, target))
    weight = names.get(project.weight) if project.weight else None
    new = project.changed(
        table=table,
        target=target,
        weight=weight if weight and weight != target and kind_of(frame[weight]) == "number" else None,
        features=tuple(name for name in frame.columns if name in wanted and name not in (target, weight)),
        names=with_columns_renamed(project.names, names),
    )
    if project.task == "classification":
        new = _with_classes_relabelled(new, project)
    same_kind = kind_of(old.frame[project.target]) == kind_of(frame[target])
    return new if same_kind else with_task(new, _task_of(frame, target))


def _with_classes_relabelled(new: GrownProject, old: GrownProject) -> GrownProject:
    """The chosen outcome and the costs follow their classes, and go with them."""
    weights, before, after = old.recipe.class_weight, old.table.preparation, new.table.preparation
    if old.outcome is None and not isinstance(weights, tuple):
        return new
    classes = {as_text(label) for label in new.table.frame[new.target].dropna().unique()}
    labels = after.labels(after.source_of(new.target))

    def now(label: str) -> str | None:
        values = before.values_for(before.source_of(old.target), [label])
        return next((one for one in (*map(labels.get, values, values), label) if one in classes), None)

    new = new.labelled(outcome=old.outcome and now(old.outcome))
    if not isinstance(weights, tuple):
        return new
    moved = {
        label if now(as_text(label)) == as_text(label) else now(as_text(label)): x for label, x in weights
    }
    return new.with_recipe(class_weight=None if None in moved else tuple(moved.items()))


def with_features(project: GrownProject, names: Collection[str]) -> GrownProject:
    """A column that the tree may ask about is no longer the weights."""
    features = tuple(name for name in project.table.frame.columns if name in names)
    return project.changed(features=features, weight=None if project.weight in names else project.weight)


def with_weight(project: GrownProject, name: str | None) -> GrownProject:
    """The old weights become a feature again, if they are fit to be one."""
    old = project.weight
    returning = {old} if old and old in default_features(project.table.frame, project.target) else set()
    return with_features(project, {*project.features, *returning} - {name}).changed(weight=name)


def with_target(project: GrownProject, target: str, task: Task | None = None) -> GrownProject:
    """Predict another column. The old target becomes a feature if it is fit to be one."""
    frame, old = project.table.frame, project.target
    if target != old:
        returning = (old,) if old in default_features(frame, target) else ()
        features = tuple(
            name for name in frame.columns if name != target and name in project.features + returning
        )
        project = project.changed(target=target, features=features, outcome=None, names=(), max_leaves=None)
        project = with_costs(project.changed(weight=None) if project.weight == target else project, None)
    return with_task(project, task or _task_of(frame, target))


def with_task(project: GrownProject, task: Task) -> GrownProject:
    """Regression leaves only the learners and pruners that need no classes."""
    project = project.changed(task=task)
    if task == "classification":
        return project
    project = project.with_recipe(class_weight=None)
    if task not in project.recipe.learner.figures or (
        project.pruning and project.pruning.name not in REGRESSION_METHODS
    ):
        return project.with_preset(project.preset, DEFAULT.algorithm)
    return project


def with_costs(project: GrownProject, weights: ClassWeight) -> GrownProject:
    """A cost asks for answers, and rates come back when it goes. An alpha is chosen again."""
    before, new = project.recipe.class_weight, project.with_recipe(class_weight=weights)
    if isinstance(new.pruning, CCP) and new.pruning.alpha is not None:
        new = new.changed(pruning=CCP(None, new.pruning.cost))
    if weights and not before and new.recipe.goal == "rates":
        return new.with_goal("answers")
    if before and not weights and new == new.with_goal("answers"):
        return new.with_goal(_first_goal(new.table))
    return new


def usual_goal(project: GrownProject) -> Goal:
    """The goal that Practical and the search for a good tree aim at."""
    if project.preset == "practical" or project.recipe.class_weight:
        return project.recipe.goal
    return _first_goal(project.table)


def _task_of(frame: pd.DataFrame, target: str) -> Task:
    return cast(Task, guess_task(frame[target]))


def first_project(table: Table, target: str) -> GrownProject:
    project = GrownProject(
        table, target, _task_of(table.frame, target), default_features(table.frame, target)
    )
    return project.with_preset(default_preset(len(table.frame)), goal=_first_goal(table))


def _first_goal(table: Table) -> Goal:
    return "rates" if default_preset(len(table.frame)) == "practical" else "answers"
