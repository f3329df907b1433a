"""A table's first project, and changes to a project that keep the settings which still apply."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, cast

import pandas as pd

from dtviz.data.advice import Advice
from dtviz.data.blank_codes import codes_met
from dtviz.data.limits import most_rows
from dtviz.data.reading import Reading
from dtviz.data.roles import (
    default_features,
    guess_counts,
    guess_group,
    guess_target,
    guess_task,
    guess_time,
    holds_counts,
    kind_of,
)
from dtviz.data.schema import Task, as_text
from dtviz.data.steps import (
    Blanks,
    Preparation,
    Rename,
    SeveralAnswers,
    Step,
    TwoClasses,
    columns_of,
    with_sources,
)
from dtviz.data.table import Table
from dtviz.decision import Decision
from dtviz.errors import DtvizError
from dtviz.grow.learners import DEFAULT
from dtviz.grow.recipe import ClassWeight, Goal, Recipe, check_choice
from dtviz.presets import PRESETS, ROWS_FOR_PRACTICAL, Preset
from dtviz.project import Origin, Project
from dtviz.prune.methods import CCP, REGRESSION_METHODS
from dtviz.prune.size import Leaves, size_of
from dtviz.tree.names import with_columns_renamed


def first_project(reading: Reading, origin: Origin, target: str | None = None) -> Project:
    """What the app and the command start from. Without a `target`, it is guessed."""
    if target is not None and target not in reading.frame.columns:
        raise DtvizError("no_such_column", column=target, columns=list(reading.frame.columns))
    table = Table(reading.frame, origin.file, reading.conventions).prepared(codes_met(reading))
    frame, weight = table.frame, reading.weight or guess_counts(table.frame)
    weight = None if weight == target else weight
    project = _started(table, guess_target(frame.drop(columns=weight or [])) if target is None else target)
    # Under SPSS's WEIGHT BY, whole numbers are counts.
    project = with_weight(project, weight, as_counts=weight is not None and _can_repeat(project, weight))
    others = frame.drop(columns=[project.target, *filter(None, [weight])])
    # A small table gets the textbook's tree, and a date that is the only column has to be asked about.
    time = guess_time(others) if len(frame) >= ROWS_FOR_PRACTICAL and project.features[1:] else None
    return with_division(project, guess_group(others), time).changed(origin=origin)


def with_remedy(project: Project, advice: Advice) -> Project:
    table, features = advice.apply(project.table, project.features)
    return with_features(project, features) if table is project.table else _with_table(project, table)


def with_steps(project: Project, steps: Sequence[Step]) -> Project:
    """Prepare the table otherwise. New names for columns alone leave the tree as it is, with its edits."""
    before = project.table.preparation
    new = _with_table(project, project.table.prepared(steps))
    changes = {*before.steps} ^ {*new.table.preparation.steps}
    if all(isinstance(step, Rename) for step in changes):
        return replace(new, edits=project.edits, size=project.size, held_out=project.held_out)
    two = new.table.preparation.step(TwoClasses, before.source_of(project.target))
    return with_deed(new.changed(outcome=two.chosen), "") if two and two in changes else new


def with_original(
    project: Project, table: Table, sources: dict[str, str] | None = None, origin: Origin | None = None
) -> Project:
    """Put another version of the file's cells under the same steps. `sources` are its columns' new names."""
    before, test = project.table.preparation, project.test_table
    sources = {name: name for name in project.table.original_frame} if sources is None else sources

    def is_lost(step: Step) -> bool:
        if any(sources.get(column) not in table.frame.columns for column in columns_of(step)):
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
    return _with_table(replace(project, test_table=test, origin=origin), table, sources)


def _with_table(project: Project, table: Table, sources: dict[str, str] | None = None) -> Project:
    """Keep the roles and settings that still apply, each column under the name that it has now."""
    old, frame = project.table, table.frame
    sources = {name: name for name in old.original_frame} if sources is None else sources
    sources = {was: now for was, now in sources.items() if now in table.original_frame}
    names = {old.preparation.name_of(was): table.preparation.name_of(now) for was, now in sources.items()}
    lasting = old.preparation.formulas.keys() & table.preparation.formulas.keys()
    names |= {name: name for name in lasting}
    target = names.get(project.target, project.target)
    if target not in frame.columns:
        return replace(_started(table, guess_target(frame)), origin=project.origin)
    read_alike = {
        table.preparation.name_of(now)
        for was, now in sources.items()
        if kind_of(old.original_frame[was]) == kind_of(table.original_frame[now])
    }
    wanted = {names.get(name) for name in project.features}
    if new_columns := set(frame.columns) - read_alike - lasting - {target}:
        wanted |= new_columns & {*default_features(frame, target), *table.preparation.formulas}
    # A column of several answers gives way to them, and comes back when they go.
    before, after = (_divided(one.preparation) for one in (old, table))
    wanted = (
        (wanted | {*map(names.get, before - after)})
        - (after - before)
        - {*table.preparation.made_from(target)}
    )
    roles = {role: names.get(name) for role, name in project.roles._asdict().items() if name}
    for role, name in roles.items():
        if name == target or (name and role in ("weight", "counts") and kind_of(frame[name]) != "number"):
            roles[role] = None
    taken = {target, *roles.values()} - {
        names.get(name) for name in project.features if name in project.roles
    }
    new = project.changed(
        table=table,
        target=target,
        **roles,
        features=tuple(name for name in frame.columns if name in wanted and name not in taken),
        names=tuple((with_columns_renamed(key, names), name) for key, name in project.names),
    )
    if project.decision and project.decision.ticks:
        new = with_decision(
            new, ticks=tuple(with_columns_renamed(key, names) for key in project.decision.ticks)
        )
    if project.task == "classification":
        new = _with_classes_relabelled(new, project)
    same_kind = kind_of(old.frame[project.target]) == kind_of(frame[target])
    return new if same_kind else with_task(new, _task_of(frame, target))


def _divided(preparation: Preparation) -> set[str]:
    return {
        preparation.name_of(step.column) for step in preparation.steps if isinstance(step, SeveralAnswers)
    }


def _with_classes_relabelled(new: Project, old: Project) -> Project:
    """The chosen outcome and the costs follow their classes, and go with them."""
    weights, before, after = old.recipe.class_weight, old.table.preparation, new.table.preparation
    if old.outcome is None and not isinstance(weights, tuple):
        return new
    classes = {as_text(label) for label in new.table.frame[new.target].dropna().unique()}
    labels = after.labels(after.source_of(new.target))

    def now(label: str) -> str | None:
        values = before.values_for(before.source_of(old.target), [label])
        return next((one for one in (*map(labels.get, values, values), label) if one in classes), None)

    new = new.changed(outcome=old.outcome and now(old.outcome))
    if not isinstance(weights, tuple):
        return new
    moved = {
        label if now(as_text(label)) == as_text(label) else now(as_text(label)): x for label, x in weights
    }
    return new.with_recipe(class_weight=None if None in moved else tuple(moved.items()))


def with_features(project: Project, names: Collection[str]) -> Project:
    """A column that the tree may ask about is no longer the weights or counts."""
    features = tuple(name for name in project.table.frame.columns if name in names)
    ended = {role: None for role in ("weight", "counts") if getattr(project, role) in names}
    return project.changed(features=features, **ended)


def with_weight(project: Project, name: str | None, *, as_counts: bool | None = None) -> Project:
    """Unless told, those of a table of counts are counts, which may make it large enough for Practical."""
    if as_counts is None:
        as_counts = (
            name is not None and holds_counts(project.table.frame, name) and _can_repeat(project, name)
        )
    new = _with_roles(project, weight=None if as_counts else name, counts=name if as_counts else None)
    if _first_goal(new) != _first_goal(project) and project == _with_first_preset(project):
        return _with_first_preset(new)
    return new


def with_division(project: Project, group: str | None, time: str | None) -> Project:
    """Keep each group on one side of every test, or test on the latest rows. With both, time divides."""
    return _with_roles(project, group=group, time=time)


def _with_roles(project: Project, **roles: str | None) -> Project:
    """A column that gets a role stops being a feature. One that loses it returns, if it is fit to be one."""
    old, new = {getattr(project, role) for role in roles} - {None}, set(roles.values()) - {None}
    if project.target in new:
        raise DtvizError("role_of_target", column=project.target)
    returning = old & set(default_features(project.table.frame, project.target)) if old - new else set()
    features = {*project.features, *returning} - (new - old) - (returning & new)
    return with_features(project, features).changed(**roles)


def _can_repeat(project: Project, name: str) -> bool:
    counts = project.table.frame[name]
    return not (counts % 1).any() and bool(counts.sum() <= most_rows(len(project.features) + 1))


def with_target(project: Project, target: str, task: Task | None = None) -> Project:
    """Predict another column. The old target becomes a feature if it is fit to be one."""
    frame, old = project.table.frame, project.target
    if target != old:
        returning = (old,) if old in default_features(frame, target) else ()
        barred = (target, *project.table.preparation.made_from(target))
        features = tuple(
            name for name in frame.columns if name not in barred and name in project.features + returning
        )
        project = project.changed(target=target, features=features, outcome=None, names=(), decision=None)
        project = with_deed(project, "")
        if isinstance(project.size, Leaves):  # a number of leaves was meant for the old tree
            project = project.with_preset(project.preset).changed(test_share=project.test_share)
        ended = {role: None for role, name in project.roles._asdict().items() if name == target}
        project = with_costs(project.changed(**ended), None)
    return with_task(project, task or _task_of(frame, target))


def with_task(project: Project, task: Task) -> Project:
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


def with_costs(project: Project, weights: ClassWeight) -> Project:
    """A cost asks for answers: a tree for rates has money instead. An alpha is chosen again."""
    new = project.with_recipe(class_weight=weights)
    if isinstance(new.size, CCP):
        new = new.changed(size=CCP(None, new.size.cost))
    return new.with_goal("answers") if weights and new.recipe.for_rates else new


def with_decision(project: Project, **changes: Any) -> Project:
    return project.changed(decision=replace(project.decision or Decision(), **changes))


def with_outcome(project: Project, outcome: str | None) -> Project:
    """A true rate, and the user's word for it, were the old outcome's."""
    if project.tree.outcome_index(outcome, always=True) == project.tree.outcome_index(
        project.outcome, always=True
    ):
        return project.changed(outcome=outcome)
    decision = project.decision and replace(project.decision, base_rate=None)
    return with_deed(project.changed(outcome=outcome, decision=decision), "")


def with_deed(project: Project, deed: str) -> Project:
    return project.changed(wording=project.wording._replace(deed=deed))


def usual_goal(project: Project) -> Goal:
    """The goal that Practical and the search for a good tree aim at."""
    if project.preset == "practical" or project.recipe.class_weight:
        return project.recipe.goal
    return _first_goal(project)


def with_algorithm(project: Project, algorithm: str) -> Project:
    """Follow the preset, but keep a pruner that the user picked. An alpha means nothing to another tree."""
    new = project.with_preset(project.preset, algorithm).changed(test_share=project.test_share)
    if project.task not in new.recipe.learner.figures:
        raise DtvizError("needs_classes", algorithm=new.recipe.learner.name, target=project.target)
    picked = project.size != project.with_preset(project.preset).size
    return new.changed(size=project.size) if picked and not isinstance(project.size, CCP | Leaves) else new


def with_usual_preset(project: Project, preset: Preset) -> Project:
    return project.with_preset(preset, goal=usual_goal(project))


def with_choices(project: Project, choices: Mapping[str, Any]) -> Project:
    """Make the choices of a command or a link, in turn, as the app's controls do. They go by their fields."""
    if "algorithm" in choices:
        project = with_algorithm(project, choices["algorithm"])
    if "preset" in choices:
        check_choice("preset", choices["preset"], PRESETS)
        project = with_usual_preset(project, choices["preset"])
    if "class_weight" in choices:
        project = with_costs(project, choices["class_weight"])
    if choices.get("goal", project.recipe.goal) != project.recipe.goal:
        project = project.with_goal(choices["goal"])
    project = project.with_recipe(**{f.name: choices[f.name] for f in fields(Recipe) if f.name in choices})
    size = size_of(choices.get("pruning", project.pruning), choices.get("max_leaves"))
    others = {name: choices[name] for name in ("test_share", "seed") if name in choices}
    project = project.changed(size=size, **others)
    return with_outcome(project, choices["outcome"]) if "outcome" in choices else project


def _task_of(frame: pd.DataFrame, target: str) -> Task:
    return cast(Task, guess_task(frame[target]))


def _started(table: Table, target: str) -> Project:
    features = default_features(table.frame, target)
    return _with_first_preset(Project(table, target, _task_of(table.frame, target), features))


def _with_first_preset(project: Project) -> Project:
    goal = _first_goal(project)
    return project.with_preset("practical" if goal == "rates" else "textbook", goal=goal)


def _first_goal(project: Project) -> Goal:
    frame = project.table.frame
    rows = len(frame) if project.counts is None else frame[project.counts].sum()
    return "rates" if rows >= ROWS_FOR_PRACTICAL else "answers"
