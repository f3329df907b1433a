"""`dtviz fit`: grow a tree on a file, and print its rules."""

import re
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import pandas as pd

from dtviz.change import (
    first_project,
    with_choices,
    with_decision,
    with_division,
    with_features,
    with_steps,
    with_task,
    with_weight,
)
from dtviz.cli.files import check_columns, check_not_input, read_options, refuse_unsettled, remark
from dtviz.data.advice import advise, gathered_advice
from dtviz.data.blank_codes import far_off_runs, is_settled, likely_codes
from dtviz.data.cells.spec import ColumnSpec
from dtviz.data.cells.text import by_key, key_of
from dtviz.data.conventions import Conventions
from dtviz.data.dataset import Roles
from dtviz.data.new_columns import MOST_ANSWERS, several_answers
from dtviz.data.offers import answer_offers, likely_weight
from dtviz.data.preparing import blanks_step, is_among
from dtviz.data.reading import read
from dtviz.data.reading.report import first_few, for_others_too, gathered
from dtviz.data.roles import kind_of
from dtviz.data.steps import Blanks, SeveralAnswers
from dtviz.decision import Money
from dtviz.errors import DtvizError
from dtviz.evaluate.finding import check_of, finding
from dtviz.evaluate.headline import headline
from dtviz.explain.caveats import held_back_note
from dtviz.explain.decision import decision_sentences
from dtviz.explain.explainer import node_sentence
from dtviz.explain.finding import check_remark, check_text, finding_text, sizing_text
from dtviz.explain.rules import RuleBook
from dtviz.explain.score_line import context_line
from dtviz.explain.summary import score_sentence, size_sentence
from dtviz.export.disk import read_file
from dtviz.export.project_file import save_project
from dtviz.export.sharing import left_out_sentences
from dtviz.grow.learners import LEARNERS, LEARNERS_SETTINGS, algorithms_for
from dtviz.grow.recipe import ClassWeight, Recipe
from dtviz.i18n import Translator
from dtviz.project import Origin, Project
from dtviz.prune.methods import CCP, METHODS, Pruning

CHOICES = (*(field.name for field in fields(Recipe)), "preset", "test_share", "seed", "max_leaves")
METHOD_OF_SETTING = {field.name: name for name, method in METHODS.items() for field in fields(method)}


def run(options: Namespace, t: Translator) -> None:
    check_not_input(options.save, options.file)
    if options.with_table and options.save is None:
        raise DtvizError("cli.needs_flag", name="--with-table", needed="--save")
    kinds = tuple((column, "category") for column in options.categorical)
    origin = Origin(Path(options.file).name, replace(read_options(options), kinds=kinds))
    reading = read(read_file(options.file), origin.file, origin.options)
    _by_labels(options, reading.conventions)
    frame, target = reading.frame, options.target
    if target not in frame.columns and reading.sheets[1:]:
        where = {
            "sheet": reading.options.sheet,
            "sheets": reading.sheets,
            "columns": first_few(frame.columns),
        }
        raise DtvizError("cli.not_on_sheet", column=target, **where)
    check_columns(
        frame,
        [
            target,
            *filter(None, (getattr(options, role) for role in Roles._fields)),
            *(options.columns or ()),
            *options.exclude,
            *options.categorical,
        ],
    )
    used = {target, *(options.columns or frame.columns)} - set(options.exclude)
    refuse_unsettled([question for question in reading.ambiguities if question.concerns(used)])
    project = _with_settings(_with_roles(first_project(reading, origin, target), options), options)
    table = project.table
    _check_target(project, t)
    project = _with_decision(project, options)
    rules = RuleBook.of(project).text(t)
    if options.save is not None:
        save_project(project, options.save, with_table=options.with_table)
    # Remarks wait until nothing can be refused, so that a refusal stands alone.
    notes = (note for note in reading.remarks if note.warning and not is_settled(note, table.preparation))
    remark(note.message(t) for note in gathered(notes))
    remark(_remarks(table.frame, project, options, t))
    remark(left_out_sentences(project, t) if options.with_table else ())
    print(rules, end="", flush=True)
    score = (
        context_line(project, headline(project), t)
        if project.recipe.for_rates
        else score_sentence(project, t)
    )
    remark([size_sentence(project.tree, t), score])
    if project.recipe.learner.tests_significance and len(project.fit.grown) == 1:
        remark([node_sentence(project.search(0), t)])
    if project.recipe.for_rates:
        remark(_findings(project, t))
    else:
        check = check_of(project)
        remark(filter(None, [check_text(check, t), check_remark(check, t)]))
    remark(decision_sentences(project, t))


def _by_labels(options: Namespace, conventions: Conventions) -> None:
    """Take a name in another case, and the short name by which users of SPSS and Stata know a column."""
    names = {form.variable: form.name for form in conventions.columns if form.variable}
    names |= {form.name: form.name for form in conventions.columns}
    alike = by_key(names)

    def label(given: str) -> str:
        return names.get(given) or names.get(alike.get(key_of(given), ""), given)

    for flag in ("target", *Roles._fields):
        setattr(options, flag, (given := getattr(options, flag)) and label(given))
    for flag in ("columns", "exclude", "categorical", "several_answers"):
        setattr(options, flag, (given := getattr(options, flag)) and list(map(label, given)))
    for place, (name, sign, code) in enumerate(pair.partition("=") for pair in options.blank):
        options.blank[place] = label(name) + sign + code


def _blanks(frame: pd.DataFrame, pairs: list[str]) -> list[Blanks]:
    """Names and values may both hold an equals sign, so the table's own names say where a pair divides."""
    codes: dict[str, list[str]] = {}
    for pair in pairs:
        if pair.startswith("*=") and "*" not in frame.columns:  # wherever it looks like a code
            for own in (own for own, cells in frame.items() if pair[2:] in likely_codes(cells)):
                codes.setdefault(str(own), []).append(pair[2:])
            continue
        name = max((name for name in frame.columns if pair.startswith(f"{name}=")), key=len, default=None)
        if name is None and "=" in pair:
            check_columns(frame, [pair.partition("=")[0]])
        if name is None:
            raise DtvizError("cli.blank", value=pair)
        code = pair[len(name) + 1 :].replace("−", "-" if kind_of(frame[name]) == "number" else "−")
        if kind_of(frame[name]) != "number" and not is_among(frame[name], [code]).any():
            raise DtvizError("cli.no_such_code", column=name, value=code)
        codes.setdefault(name, []).append(code)
    return [blanks_step(frame[name], own) for name, own in codes.items()]


def _blank_flag(column: str, codes: list[str]) -> str:
    return _typed("--blank", [f"{column}={code}" for code in codes])


def _typed(name: str, values: list[str]) -> str:
    return " ".join([name, *(one if re.fullmatch(r"[\w=.-]+", one) else f'"{one}"' for one in values)])


def _check_target(project: Project, t: Translator) -> None:
    """If codes for blanks make the target unusable, the refusal gives the remedy."""
    try:
        _ = project.dataset
    except DtvizError as refusal:
        is_text = refusal.code in ("target_not_numeric", "too_many_classes")
        if is_text and (codes := likely_codes(project.table.frame[project.target])):
            flag = _blank_flag(project.target, codes)
            raise DtvizError("cli.coded_target", refusal=refusal.message(t), codes=codes, flag=flag) from None
        raise


def _findings(project: Project, t: Translator) -> Iterator[str]:
    if project.size == CCP():
        yield sizing_text(project, t)
    if len(project.tree) > 1:
        yield finding_text(finding(project), t)
    elif how := check_text(finding(project).check, t):
        yield t("finding.sentence", text=how)
    yield from filter(None, [held_back_note(project.tree, t)])


def _answers(project: Project, name: str) -> SeveralAnswers:
    if name == project.target:
        raise DtvizError("cli.target_as_column", target=name)
    if (step := several_answers(project.table.original_frame[name], only_if_likely=False)) is None:
        raise DtvizError("cli.no_answers", column=name, most=MOST_ANSWERS)
    return step


def _with_roles(project: Project, options: Namespace) -> Project:
    table, target = project.table, project.target
    if options.blank:
        met = [
            f"{one.column}={code}"
            for one in table.preparation.steps
            if isinstance(one, Blanks)
            for code in one.codes
        ]
        project = with_steps(project, _blanks(table.original_frame, [*met, *options.blank]))
    if options.several_answers:
        check_columns(table.original_frame, options.several_answers)
        project = with_steps(
            project,
            project.table.preparation.with_steps(
                *(_answers(project, name) for name in options.several_answers)
            ),
        )
        if options.columns:
            options.columns += [
                new for name in options.several_answers for new in project.table.preparation.made_from(name)
            ]
            options.exclude += options.several_answers
    if options.columns and target in options.columns:
        raise DtvizError("cli.target_as_column", target=target)
    for one, other in (("weight", "counts"), ("split", "group"), ("split", "time")):
        if getattr(options, one) and getattr(options, other):
            raise DtvizError("cli.either_flag", one=f"--{one}", other=f"--{other}")
    if (weight := options.weight or options.counts) in (target, *(options.columns or ())):
        raise DtvizError("cli.weight_as_column", column=weight)
    if weight is not None or (project.weight or project.counts) in options.exclude:
        project = with_weight(project, weight, as_counts=True if options.counts else None)
    if options.split or options.group or options.time:  # a group that was seen still shows how alike rows are
        group = options.group or (project.group if options.time and options.time != project.group else None)
        project = with_division(project, group, options.time)
    project = with_features(project, {*(options.columns or project.features)} - {*options.exclude})
    needs_classes = options.algorithm not in (None, *algorithms_for("regression"))
    return with_task(project, options.task or ("classification" if needs_classes else project.task))


def _with_settings(project: Project, options: Namespace) -> Project:
    choices = _given(options, *CHOICES) | _pruning(options)
    if options.class_weight and project.task == "regression":
        raise DtvizError("cli.needs_flag", name="--class-weight", needed="--task classification")
    if options.class_weight:
        choices["class_weight"] = _weights(options.class_weight)
    project = with_choices(project, choices)
    for name in {*choices} & {*LEARNERS_SETTINGS} - {*project.recipe.learner.own_settings}:
        takers = dict.fromkeys(one.algorithm for one in LEARNERS if name in one.own_settings)
        raise DtvizError("cli.needs_flag", name=_flag(name), needed=f"--algorithm {'|'.join(takers)}")
    if isinstance(project.recipe.class_weight, tuple):
        classes = project.dataset.schema.class_labels
        for label, _ in project.recipe.class_weight:
            if label not in classes:
                raise DtvizError("unknown_class", value=label, classes=classes)
    return project


def _with_decision(project: Project, options: Namespace) -> Project:
    for name, other in (("hit_value", "action_cost"), ("action_cost", "hit_value")):
        if _given(options, name) and not _given(options, other):
            raise DtvizError("cli.needs_flag", name=_flag(name), needed=_flag(other))
    for name, task in (
        ("lowest", "regression"),
        ("outcome", "classification"),
        ("base_rate", "classification"),
    ):
        if _given(options, name) and project.task != task:
            raise DtvizError("cli.needs_flag", name=_flag(name), needed=f"--task {task}")
    if options.outcome is not None:
        classes = project.dataset.schema.class_labels
        if (label := ColumnSpec("", "category", values=classes).read(options.outcome)) not in classes:
            raise DtvizError("unknown_class", value=options.outcome, classes=classes)
        project = project.changed(outcome=label)
    changes = _given(options, "budget", "action", "lowest", "base_rate")
    if options.hit_value is not None:
        changes["money"] = Money(options.hit_value, options.action_cost)
    return with_decision(project, **changes) if changes else project


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _given(options: Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(options, name) for name in names if getattr(options, name) is not None}


def _pruning(options: Namespace) -> dict[str, Pruning | None]:
    """A method's own setting, such as `--alpha`, is enough to choose it."""
    settings = _given(options, *METHOD_OF_SETTING)
    name = options.pruning or next((METHOD_OF_SETTING[setting] for setting in settings), None)
    if name is None:
        return {}
    for setting in settings:
        if METHOD_OF_SETTING[setting] != name:
            flag = "--no-subtree-raising" if setting == "subtree_raising" else f"--{setting}"
            raise DtvizError("cli.needs_flag", name=flag, needed=f"--pruning {METHOD_OF_SETTING[setting]}")
    return {"pruning": None if name == "none" else METHODS[name](**settings)}


def _weights(given: list[str]) -> ClassWeight:
    if given == ["balanced"]:
        return "balanced"
    try:
        return tuple((label, float(weight)) for label, weight in (pair.rsplit("=", 1) for pair in given))
    except ValueError:
        raise DtvizError("cli.class_weight", value=" ".join(given)) from None


def _remarks(frame: pd.DataFrame, project: Project, options: Namespace, t: Translator) -> Iterator[str]:
    target, classes = frame[project.target], project.tree.schema.class_labels
    advised = advise(frame, project.target, project.task, project.features)
    named = (*project.roles, *options.exclude)
    left_out = (one for one in advised if not (one.warning or options.columns or one.column in named))
    yield from (advice.message(t) for advice in gathered_advice(left_out))
    if project.counts is not None:
        yield t("finding.check.counts", column=project.counts, rows=len(project.dataset))
    if (weight := likely_weight(project.table, project.target)) in project.features and not options.columns:
        yield t("cli.may_be_weight", column=weight)
    for step in answer_offers(project.table, project.target):
        if step.column not in options.exclude and step.column in (options.columns or frame):
            remark = t("prepare.offer.answers", column=step.column, answers=first_few(step.answers))
            yield t("cli.several_answers", remark=remark, flag=_typed("--several-answers", [step.column]))
    for codes, (name, *others) in far_off_runs(project.table.original_frame):
        yield for_others_too(t("step.blanks", column=name, codes=codes), others, t)
    for advice in gathered_advice(advised):
        if advice.code in ("gives_away", "case_variants", "rare_classes", "copied_rows"):
            yield advice.message(t)
        elif advice.code == "blank_codes":
            flag = _blank_flag("*" if advice.also else advice.column, advice.parameters["codes"])
            yield t("cli.blank_codes", remark=advice.message(t), flag=flag)
    if blanks := int(target.isna().sum()):
        yield t("advice.no_target", column=project.target, count=blanks)
    if len(classes) == 1:
        yield t("advice.one_value", column=project.target, value=classes[0])
    elif options.task is None and pd.api.types.is_numeric_dtype(target):
        yield t(f"cli.as_{project.task}", target=project.target, classes=len(classes))
