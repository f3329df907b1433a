"""Links that reopen a sample with its settings. They never hold a session's key or a user's data."""

import json
from dataclasses import asdict, fields, replace
from typing import Any
from urllib.parse import urlencode

from dtviz.change import with_target
from dtviz.data.samples import SAMPLES
from dtviz.errors import DtvizError
from dtviz.grow.recipe import Recipe, check_choice
from dtviz.prune.methods import METHODS
from dtviz.ui.session.document import Document, from_sample

_WORDS = ("algorithm", "convention", "cost", "goal")  # the other settings are written as JSON
_OPTIONAL = ("max_leaves", "outcome")


def link_query(document: Document, language: str, *, presenting: bool = False) -> str | None:
    """Return the part after the `?`, or None if the table is not a sample."""
    project = document.project
    if document.sample is None or project.table is None or document.source is None or project.weight:
        return None
    sample, names = SAMPLES[document.sample], list(project.table.frame.columns)
    if sample.translated and document.source.name != sample.path(language).name:
        language = next(
            other for other in ("en", "zh") if other != language
        )  # class weights name its classes
    settings: dict[str, Any] = {"algorithm": project.recipe.algorithm}
    settings |= {
        name: value for name, value in asdict(project.recipe).items() if value != getattr(Recipe(), name)
    }
    settings |= {"test_share": project.test_share, "seed": project.seed}
    settings |= {name: value for name in _OPTIONAL if (value := getattr(project, name)) is not None}
    if (project.target, project.features) != (sample.target(language), sample.features(language)):
        settings |= {
            "target": names.index(project.target),
            "columns": [names.index(n) for n in project.features],
        }
    if project.pruning is not None:
        settings |= {name: value for name, value in asdict(project.pruning).items() if value is not None}
    query = {
        "sample": document.sample,
        "lang": language,
        "task": project.task,
        "pruning": project.pruning.name if project.pruning else "none",
    }
    query |= {
        name: value if name in _WORDS else json.dumps(value, separators=(",", ":"))
        for name, value in settings.items()
    }
    return urlencode(query | ({"present": "1"} if presenting else {}))


def names_sample(query: dict[str, str]) -> bool:
    return "sample" in query


def document_from(query: dict[str, str], language: str) -> Document:
    try:
        return _document_from(query, language)
    except (ValueError, TypeError, LookupError, RecursionError):
        raise DtvizError("bad_link") from None


def _document_from(query: dict[str, str], language: str) -> Document:
    def given(record: Any) -> dict[str, Any]:
        names = [field.name for field in fields(record) if field.name in query]
        return {name: query[name] if name in _WORDS else json.loads(query[name]) for name in names}

    document = from_sample(query["sample"], language)
    project = document.grown
    names = list(project.table.frame.columns)
    task: Any = query.get("task", project.task)
    check_choice("task", task, ("classification", "regression"))
    project = with_target(project, names[int(query["target"])] if "target" in query else project.target, task)
    if "columns" in query:
        chosen = {names[position] for position in json.loads(query["columns"])} - {project.target}
        project = project.changed(features=tuple(name for name in names if name in chosen))
    recipe = given(Recipe)
    if isinstance(recipe.get("class_weight"), list):
        recipe["class_weight"] = tuple((label, weight) for label, weight in recipe["class_weight"])
    if "pruning" in query:
        method = None if query["pruning"] == "none" else METHODS[query["pruning"]]
        project = project.changed(recipe=Recipe(**recipe), pruning=method and method(**given(method)))
    else:  # a link typed by hand: what it leaves out follows the sample's preset
        goal = recipe.get("goal", SAMPLES[query["sample"]].link_goal)
        preset = "practical" if goal == "rates" else project.preset
        project = project.with_preset(preset, recipe.get("algorithm"), goal).with_recipe(**recipe)
    project = project.changed(
        test_share=float(query.get("test_share", project.test_share)), seed=int(query.get("seed", 0))
    )
    project = project.changed(**{name: json.loads(query[name]) for name in _OPTIONAL if name in query})
    hash((project.key, project.outcome))  # a list where a number belongs fails here, not on a page
    return replace(document, project=project)
