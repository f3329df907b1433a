"""Links that reopen a sample with its settings. They never hold a session's key or a user's data."""

import json
from collections.abc import Iterable
from dataclasses import asdict, fields, replace
from functools import partial
from typing import Any
from urllib.parse import urlencode

from dtviz.change import with_choices, with_target
from dtviz.data.samples import SAMPLES, Sample
from dtviz.errors import DtvizError
from dtviz.grow.recipe import Recipe, check_choice
from dtviz.project import Project
from dtviz.prune.methods import METHODS
from dtviz.prune.size import max_leaves_of
from dtviz.ui.session.document import Document, from_sample

_WORDS = ("algorithm", "convention", "cost", "goal", "preset")  # the other settings are written as JSON
_CHOICES = (
    *(field.name for field in fields(Recipe)),
    "preset",
    "test_share",
    "seed",
    "max_leaves",
    "outcome",
)


def link_query(document: Document, language: str) -> str | None:
    """Return the part after the `?`, or None if the table is not a sample."""
    project = document.project
    if document.sample is None or document.source is None or project.weight:
        return None
    sample, names = SAMPLES[document.sample], list(project.table.frame.columns)
    if document.source.name != sample.path(language).name:
        language = next(
            other for other in ("en", "zh") if other != language
        )  # class weights name its classes
    recipe, always = asdict(project.recipe), ("algorithm", "convention", "goal")
    settings = {name: x for name, x in recipe.items() if name in always or x != getattr(Recipe(), name)}
    settings |= {"test_share": project.test_share, "seed": project.seed}
    optional = {"max_leaves": max_leaves_of(project.size), "outcome": project.outcome}
    settings |= {name: value for name, value in optional.items() if value is not None}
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
    return urlencode(query)


def names_sample(query: dict[str, str]) -> bool:
    return "sample" in query


def document_from(query: dict[str, str], language: str) -> Document:
    try:
        return _document_from(query, language)
    except (ValueError, TypeError, LookupError, RecursionError):
        raise DtvizError("bad_link") from None


def _document_from(query: dict[str, str], language: str) -> Document:
    """The sample's first project, with the link's choices."""

    def given(names: Iterable[str]) -> dict[str, Any]:
        named = (name for name in names if name in query)
        return {name: query[name] if name in _WORDS else json.loads(query[name]) for name in named}

    document = from_sample(query["sample"], language)
    project = document.project
    names = list(project.table.frame.columns)
    task: Any = query.get("task", project.task)
    check_choice("task", task, ("classification", "regression"))
    project = with_target(project, names[int(query["target"])] if "target" in query else project.target, task)
    if "columns" in query:
        chosen = {names[position] for position in json.loads(query["columns"])} - {project.target}
        project = project.changed(features=tuple(name for name in names if name in chosen))
    choices = given(_CHOICES)
    own = partial(_own_class, SAMPLES[query["sample"]], project)
    if isinstance(choices.get("class_weight"), list):
        choices["class_weight"] = tuple((own(label), weight) for label, weight in choices["class_weight"])
    if choices.get("outcome") is not None:
        choices["outcome"] = own(choices["outcome"])
    if "pruning" in query:
        method = None if query["pruning"] == "none" else METHODS[query["pruning"]]
        choices["pruning"] = method and method(**given(field.name for field in fields(method)))
    project = with_choices(project, choices)
    hash(project)  # a list where a number belongs fails here, not on a page
    return replace(document, project=project)


def _own_class(sample: Sample, project: Project, label: Any) -> Any:
    """A link may name a class in English, whatever its language."""
    frame = project.table.frame
    english = sample.load("en").iloc[:, list(frame.columns).index(project.target)]
    return next(iter(frame[project.target][english == label].tolist()), label)
