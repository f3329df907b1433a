"""A short script that grows the same tree again, also in scikit-learn where it can, or else loads it."""

from dataclasses import asdict
from pathlib import PurePath
from typing import Any

import numpy as np

from dtviz.data.reading.options import DOUBTFUL_ROWS
from dtviz.export.kinds import file_stem
from dtviz.export.project_kind import SUFFIX
from dtviz.export.python import comment
from dtviz.grow.learners import LEARNERS_SETTINGS
from dtviz.grow.recipe import Recipe
from dtviz.i18n import Translator
from dtviz.project import Project
from dtviz.prune.methods import CCP
from dtviz.prune.size import Leaves, max_leaves_of

TABLE_ENDINGS = ".csv .tsv .txt .xlsx .xls .ods .parquet .arff .sav .zsav .dta".split()  # noqa: SIM905
READING_OPTIONS = ("sheet", "header_row", "encoding", "separator", "decimal", "day_first")


def rebuild_script(project: Project, t: Translator, project_file: str | None = None) -> str:
    if (reason := _reason_to_load(project)) is not None:
        name = project_file or file_stem(project) + SUFFIX
        lines = [comment(t(f"code.load_{reason}")), "import dtviz\n", f"model = dtviz.load({name!r})"]
        return "\n".join([*lines, "print(model.to_rules())\n"])
    learner, kind = project.recipe.learner, "Regressor" if project.task == "regression" else "Classifier"
    weights = f", sample_weight=table[{project.weight!r}]" if project.weight else ""
    lines = [
        comment(t("code.script")),
        "import dtviz\n",
        *_reading(project),
        "X, y = table[features], table[target]\n",
        f"model = dtviz.{learner.estimator}{kind}({_arguments(_settings(project))}).fit(X, y{weights})",
        "print(model.to_rules())",
    ]
    if (settings := _scikit_learn_settings(project)) is not None:
        lines += [
            "\n" + comment(t("code.scikit_learn")),
            f"from sklearn.tree import {learner.twin}{kind}\n",
            f"equivalent = {learner.twin}{kind}({_arguments(settings)}).fit(X, y)",
        ]
    return "\n".join(lines) + "\n"


def _reason_to_load(project: Project) -> str | None:
    """What an estimator cannot be told, if anything. The project file holds it."""
    origin, schema = project.origin, project.tree.schema
    is_as_read = (
        origin is not None
        and PurePath(origin.file).suffix.lower() in TABLE_ENDINGS
        and origin.options.keep in ((), DOUBTFUL_ROWS)
        and not origin.options.drop_doubtful
        and not {*dict(origin.options.kinds)} & {*project.features, project.target, project.weight}
    )
    reasons = {
        "edited": project.edits,
        "stored": project.table.has_rows and not project.has_working,
        "held_out": project.test_share,
        "prepared": schema.preparation or any(project.roles[1:]) or not is_as_read,
    }
    return next(filter(reasons.get, reasons), None)


def _reading(project: Project) -> list[str]:
    assert project.origin is not None
    file, options = project.origin.file, project.origin.options
    given = {name: value for name in READING_OPTIONS if (value := getattr(options, name)) is not None}
    arguments = filter(None, [repr(file), _arguments(given | ({"keep_rows": True} if options.keep else {}))])
    lines = [
        f"target = {project.target!r}",
        f"features = {list(project.features)!r}",
        f"table = dtviz.read_table({', '.join(arguments)}).dropna(subset=[target])",
    ]
    if _has_fractional_classes(project):  # a classifier would refuse them as measurements
        lines.append('table = table.astype({target: "category"})')
    return lines


def _has_fractional_classes(project: Project) -> bool:
    classes = project.tree.schema.classes or ()
    return any(isinstance(label, float) and not label.is_integer() for label in classes)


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
    size = {"pruning": project.pruning, "max_leaves": max_leaves_of(project.size)}
    settings |= {name: value for name, value in size.items() if value is not None}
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
        or recipe.for_rates
        or isinstance(project.size, Leaves)
        or project.weight
        or recipe.min_gain
        or recipe.min_impurity
        or any(column.kind != "number" for column in project.tree.schema.columns)
        or (project.table.has_rows and project.training_rows.has_blanks)
        or (method is not None and not (isinstance(method, CCP) and method.cost == "impurity"))
    ):
        return None
    shared = ("max_depth", "min_samples_split", "min_samples_leaf", "class_weight")
    settings = {name: value for name, value in _settings(project).items() if name in shared}
    if isinstance(method, CCP):
        alpha = project.alpha if project.has_working else method.alpha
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
