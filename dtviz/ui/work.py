"""A project together with where its table came from, and the ways to start or re-read one."""

from dataclasses import dataclass, replace
from functools import cache
from typing import cast

import pandas as pd

from dtviz.data.advice import Advice
from dtviz.data.reading import Reading, ReadOptions, read
from dtviz.data.roles import default_features, guess_target, guess_task, kind_of
from dtviz.data.samples import SAMPLES
from dtviz.data.schema import Task
from dtviz.data.table import Table
from dtviz.export.project_kind import is_project
from dtviz.grow.learners import DEFAULT
from dtviz.grow.recipe import ClassWeight, Goal
from dtviz.project import GrownProject, Project, as_grown, default_preset
from dtviz.prune.methods import CCP, REGRESSION_METHODS
from dtviz.tree.names import with_columns_renamed


@dataclass(frozen=True, eq=False)
class Source:
    """A file as it was given, kept so that it can be read again with other options."""

    content: bytes
    name: str
    options: ReadOptions  # only what the user asked for
    reading: Reading
    sample: str | None = None
    remedies: tuple[Advice, ...] = ()  # those that changed the table since


@dataclass(frozen=True)
class Work:
    project: Project
    source: Source | None  # None for a project file

    @property
    def grown(self) -> GrownProject:
        return as_grown(self.project)

    @property
    def sample(self) -> str | None:
        """The sample's key, as long as the table is still exactly that sample."""
        source = self.source
        if source is None or source.sample is None or source.remedies:
            return None
        return source.sample if source.options == SAMPLES[source.sample].options else None

    def has_file_of(self, other: "Work") -> bool:
        return bool(self.source and other.source and self.source.content is other.source.content)


def from_file(content: bytes, name: str, options: ReadOptions | None = None) -> Work:
    if is_project(content, name):
        from dtviz.export.project_file import read_project

        return Work(read_project(content, name), None)
    options = options or ReadOptions()
    source = Source(content, name, options, read(content, name, options))
    frame = source.reading.frame
    return Work(_started(Table(frame, name, source.reading.conventions), guess_target(frame)), source)


def from_sample(key: str, language: str) -> Work:
    sample = SAMPLES[key]
    source, target = _sample_source(key, language), sample.target(language)
    project = _started(Table(source.reading.frame, source.name, source.reading.conventions), target)
    project = with_task(project, cast(Task, sample.task))
    return Work(project.changed(features=sample.features(language)), source)


@cache
def _sample_source(key: str, language: str) -> Source:
    """Read once, since a whole class opens the same sample at the same moment."""
    file, options = SAMPLES[key].path(language), SAMPLES[key].options
    content = file.read_bytes()
    return Source(content, file.name, options, read(content, file.name, options), key)


def read_again(work: Work, options: ReadOptions) -> Work:
    assert work.source is not None
    source = replace(
        work.source,
        options=options,
        reading=read(work.source.content, work.source.name, options),
        remedies=(),
    )
    table = replace(work.grown.table, conventions=source.reading.conventions)
    again = Work(with_frame(replace(work.grown, table=table), source.reading.frame), source)
    for advice in work.source.remedies:
        if advice.column in source.reading.frame.columns:
            again = with_remedy(again, advice)
    return again


def with_remedy(work: Work, advice: Advice) -> Work:
    table = work.grown.table
    frame, features = advice.apply(table.frame, work.project.features)
    if frame is table.frame:
        return replace(work, project=work.grown.changed(features=features))
    source = work.source and replace(work.source, remedies=(*work.source.remedies, advice))
    return Work(with_frame(work.grown, frame), source)


def with_frame(project: GrownProject, frame: pd.DataFrame) -> GrownProject:
    """Put another version of the table in place, keeping the roles and settings that still apply."""
    old, table = project.table.frame, project.table.with_frame(frame)
    if project.target not in frame.columns:
        return _started(table, guess_target(frame))
    same = [
        name for name in frame.columns if name in old.columns and kind_of(old[name]) == kind_of(frame[name])
    ]
    changed = [name for name in frame.columns if name not in same and name != project.target]
    usable = default_features(frame, project.target) if changed else ()
    features = tuple(n for n in frame.columns if n in project.features or (n in changed and n in usable))
    project = project.changed(table=table, features=features)
    weights = project.recipe.class_weight
    if isinstance(weights, tuple) and not all((frame[project.target] == label).any() for label, _ in weights):
        project = project.with_recipe(class_weight=None)
    return project if project.target in same else with_task(project, _task_of(frame, project.target))


def with_names(project: GrownProject, names: dict[str, str]) -> GrownProject:
    """Keep only the columns in `names`, each under its new name and in its old role."""
    table, test = project.table, project.test_table
    target = names.get(project.target, project.target)
    if test is not None:
        moved = {old: new for old, new in names.items() if old != new and old in test.frame}
        displaced = [name for name in test.frame if name in moved.values() and name not in moved]
        test = Table(test.frame.drop(columns=displaced).rename(columns=moved), test.name) if moved else test
    return project.changed(
        table=table.with_names(names),
        target=target,
        features=tuple(names[name] for name in project.features if names.get(name, target) != target),
        test_table=test,
        names=with_columns_renamed(project.names, names),
    )


def with_target(project: GrownProject, target: str, task: Task | None = None) -> GrownProject:
    """Predict another column. The old target becomes a feature if it is fit to be one."""
    frame, old = project.table.frame, project.target
    if target != old:
        returning = (old,) if old in default_features(frame, target) else ()
        features = tuple(
            name for name in frame.columns if name != target and name in project.features + returning
        )
        project = project.changed(target=target, features=features, outcome=None, names=(), max_leaves=None)
        project = with_costs(project, None)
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


def in_language(work: Work, language: str) -> Work:
    """Swap a translated sample for its twin, unless something in the project names its categories."""
    project, key = work.project, work.sample
    if (
        key is None
        or not SAMPLES[key].translated
        or project.edits
        or project.recipe.class_weight
        or project.test_table
        or project.outcome is not None
        or project.names
    ):
        return work
    twin = from_sample(key, language)
    project = work.grown
    name = dict(zip(project.table.frame.columns, twin.grown.table.frame.columns, strict=True))
    features = tuple(name[feature] for feature in project.features)
    return replace(
        twin,
        project=project.changed(table=twin.grown.table, target=name[project.target], features=features),
    )


def _task_of(frame: pd.DataFrame, target: str) -> Task:
    return cast(Task, guess_task(frame[target]))


def _started(table: Table, target: str) -> GrownProject:
    project = GrownProject(
        table, target, _task_of(table.frame, target), default_features(table.frame, target)
    )
    return project.with_preset(default_preset(len(table.frame)), goal=_first_goal(table))


def _first_goal(table: Table) -> Goal:
    return "rates" if default_preset(len(table.frame)) == "practical" else "answers"
