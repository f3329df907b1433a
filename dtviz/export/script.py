"""A short script that grows the same tree again with dtviz and, where it can, with scikit-learn."""

from dataclasses import asdict
from pathlib import PurePath
from typing import Any

import numpy as np

from dtviz.data.schema import Column
from dtviz.data.steps import Order
from dtviz.export.kinds import file_stem
from dtviz.export.python import comment
from dtviz.export.script_steps import can_be_written, step_lines
from dtviz.grow.learners import LEARNERS_SETTINGS
from dtviz.grow.recipe import Recipe
from dtviz.i18n import Translator
from dtviz.project import GrownProject, Project, StoredProject
from dtviz.prune.methods import CCP

TABLE_ENDINGS = (
    ".csv",
    ".tsv",
    ".txt",
    ".xlsx",
    ".xls",
    ".ods",
    ".parquet",
    ".arff",
    ".sav",
    ".zsav",
    ".dta",
)


def rebuild_script(project: Project, t: Translator) -> str:
    preparation = project.tree.schema.preparation
    is_kept = isinstance(project, StoredProject) and (project.table is not None or project.test_share)
    if project.edits or is_kept or not can_be_written(preparation):
        # Estimators take no hand edits, only the table says which rows were held out, and a tree that is
        # kept beside its table is one that the table no longer gives.
        lines = [
            comment(t(f"code.load_{'edited' if project.edits else 'stored' if is_kept else 'prepared'}")),
            "import dtviz\n",
            f"model = dtviz.load({file_stem(project) + '.dtviz'!r})",
        ]
        return "\n".join([*lines, "print(model.to_rules())\n"])
    learner, held_out = project.recipe.learner, _hold_out(project, t)
    kind = "Regressor" if project.task == "regression" else "Classifier"
    estimator = f"dtviz.{learner.estimator}{kind}({_arguments(_settings(project))})"

    def weighted(rows: str) -> str:
        return f", sample_weight={rows}[{project.weight!r}]" if project.weight else ""

    lines = [
        comment(t("code.script")),
        *(["import numpy as np"] if held_out else []),
        *(["import pandas as pd"] if held_out or preparation or _orders(project) else []),
        "import dtviz\n",
        *_reading(project),
        *held_out,
        "X, y = table[features], table[target]\n",
        f"model = {estimator}.fit(X, y{weighted('table')})",
        "print(model.to_rules())",
        *([f"print(model.score(test[features], test[target]{weighted('test')}))"] if held_out else []),
    ]
    if (settings := _scikit_learn_settings(project)) is not None:
        lines += [
            "\n" + comment(t("code.scikit_learn")),
            f"from sklearn.tree import {learner.twin}{kind}\n",
            f"equivalent = {learner.twin}{kind}({_arguments(settings)}).fit(X, y)",
        ]
    return "\n".join(lines) + "\n"


def _reading(project: Project) -> list[str]:
    name = "" if project.table is None else project.table.name
    file = name if PurePath(name).suffix.lower() in TABLE_ENDINGS else f"{file_stem(project)}.csv"
    lines = [
        f"target = {project.target!r}",
        f"features = {list(project.features)!r}",
        f"table = dtviz.read_table({file!r})",
    ]
    schema = project.tree.schema
    if schema.preparation:
        levels = {column.name: column.labels for column in schema.columns if column.ranked}
        lines += [*step_lines(schema.preparation, levels), "table = table"]
    lines[-1] += ".dropna(subset=[target])"
    coded = [column.name for column in schema.columns if _is_coded(column)]
    if _has_fractional_classes(project):
        coded.append(project.target)  # a classifier would refuse them as measurements
    if coded:
        lines.append(f"table = table.astype({dict.fromkeys(coded, 'category')!r})")
    return lines + _orders(project)


def _orders(project: Project) -> list[str]:
    """For the ordered columns that no step orders: a CSV file would not say."""
    lines, steps = [], project.tree.schema.preparation
    for column in project.tree.schema.columns:
        cells, source = f"table[{column.name!r}]", steps.source_of(column.name)
        if column.ranked and not (steps.step(Order, source) or steps.labels(source)):
            lines.append(f"{cells} = pd.Categorical({cells}, {list(column.categories)!r}, ordered=True)")
    return lines


def _has_fractional_classes(project: Project) -> bool:
    classes = project.tree.schema.classes or ()
    return any(isinstance(label, float) and not label.is_integer() for label in classes)


def _is_coded(column: Column) -> bool:
    """Whether a column of categories would be read as numbers."""
    digits = (label.lstrip("-").replace(".", "", 1) for label in column.labels)
    return column.kind == "category" and all(label.isdigit() for label in digits)


def _hold_out(project: Project, t: Translator) -> list[str]:
    test = project.test_rows
    if test is None or project.test_table is not None:
        return []
    lines, source, originals = ["\n" + comment(t("code.hold_out"))], "table", project.dataset.originals
    if originals is not None:  # copies follow their original
        source, test = (
            "distinct",
            test.take(np.flatnonzero(np.isin(test.rows, project.dataset.rows[originals]))),
        )
        lines += [
            "groups = table.groupby([*features, target], dropna=False).ngroup()",
            "distinct = table[~groups.duplicated()]",
        ]
    lines.append(
        f"shuffled = {source}.iloc[np.random.default_rng({project.seed}).permutation(len({source}))]"
    )
    if test.schema.classes is None:
        lines.append(f"test = shuffled.tail({len(test)})")
    else:
        counts = np.bincount(test.target.astype(np.intp), minlength=len(test.schema.classes))
        lines += [
            f"held_out = {dict(zip(test.schema.class_labels, counts.tolist(), strict=True))!r}",
            'labels = shuffled[target].astype(str).str.replace(r"^(-?\\d+)\\.0$", r"\\1", regex=True)'
            if not isinstance(test.schema.classes[0], str)
            else "labels = shuffled[target].astype(str)",
            "test = pd.concat(shuffled[labels == label].tail(rows) for label, rows in held_out.items())",
        ]
    if originals is not None:
        lines.append("test = table[groups.isin(groups[test.index])]")
    return [*lines, "table = table.drop(test.index)"]


def _settings(project: Project) -> dict[str, Any]:
    usual, given = asdict(Recipe()), asdict(project.recipe)
    unused = {"algorithm", "class_weight", *LEARNERS_SETTINGS} - {*project.recipe.learner.own_settings}
    names = dict(project.recipe.learner.parameter_names)
    settings = {
        names.get(name, name): value
        for name, value in given.items()
        if value != usual[name] and name not in unused
    }
    settings |= _class_weight(project)
    settings |= {
        name: value for name in ("pruning", "max_leaves") if (value := getattr(project, name)) is not None
    }
    return settings | ({"random_state": project.seed} if project.seed else {})


def _class_weight(project: Project) -> dict[str, Any]:
    tree, given = project.tree, project.recipe.class_weight
    if given is None or tree.schema.classes is None:
        return {}
    weights = dict(zip(tree.schema.classes, tree.class_weight.tolist(), strict=True))
    return {"class_weight": "balanced" if given == "balanced" else weights}


def _scikit_learn_settings(project: Project) -> dict[str, Any] | None:
    """None unless scikit-learn follows the same rules, on numbers without blanks."""
    recipe, method = project.recipe, project.pruning
    if (
        not recipe.learner.twin
        or _has_fractional_classes(project)
        or recipe.goal == "rates"
        or project.max_leaves
        or project.weight
        or recipe.min_gain
        or recipe.min_impurity
        or any(column.kind != "number" for column in project.tree.schema.columns)
        or (project.table is not None and project.training_rows.has_blanks)
        or (method is not None and not (isinstance(method, CCP) and method.cost == "impurity"))
    ):
        return None
    shared = ("max_depth", "min_samples_split", "min_samples_leaf", "class_weight")
    settings = {name: value for name, value in _settings(project).items() if name in shared}
    if isinstance(method, CCP):
        alpha = project.pruned.alpha if isinstance(project, GrownProject) and project.pruned else method.alpha
        if alpha is None:
            return None
        # Just above the step, lest rounding fall short of it; and 0 would switch pruning off there.
        settings["ccp_alpha"] = float(f"{max(alpha * (1 + 1e-8), 1e-12 * project.tree.impurity[0]):.10g}")
    return None if recipe.max_depth == 0 else settings | {"random_state": 0}


def _arguments(settings: dict[str, Any]) -> str:
    def written(value: Any) -> str:
        if hasattr(value, "get_params"):
            return f"dtviz.{type(value).__name__}({_arguments(value.get_params())})"
        return repr(value.item() if isinstance(value, np.generic) else value)

    return ", ".join(f"{name}={written(value)}" for name, value in settings.items())
