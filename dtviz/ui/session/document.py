"""A project together with where its table came from, and the ways to start or re-read one."""

from dataclasses import dataclass, field, replace
from functools import cache
from typing import cast

from dtviz.change import first_project, with_original, with_task
from dtviz.data.reading import Reading, ReadOptions, read
from dtviz.data.samples import SAMPLES
from dtviz.data.schema import Task
from dtviz.data.table import Table
from dtviz.export.project_kind import is_project
from dtviz.i18n import Wording
from dtviz.project import Origin, Project


@dataclass(frozen=True, eq=False)
class Source:
    """A file as it was given, kept so that it can be read again with other options."""

    content: bytes
    name: str
    options: ReadOptions  # only what the user asked for
    reading: Reading
    sample: str | None = None
    corrected: "Source | None" = None  # the file, if these are its cells with corrections typed in

    @property
    def file(self) -> "Source":
        return self.corrected or self


@dataclass(frozen=True)
class Document:
    project: Project
    source: Source | None  # None for a project file
    opening: object = field(default_factory=object, compare=False)  # the same in all later versions of it

    @property
    def sample(self) -> str | None:
        """The sample's key, as long as the table is still exactly that sample."""
        source, table = self.source, self.project.table
        if source is None or source.sample is None or table.preparation:
            return None
        return source.sample if source.options == SAMPLES[source.sample].options else None

    def has_file_of(self, other: "Document") -> bool:
        return bool(self.source and other.source and self.source.content is other.source.content)


def from_file(content: bytes, name: str, options: ReadOptions | None = None) -> Document:
    if is_project(content, name):
        from dtviz.export.project_file import read_project

        return Document(read_project(content, name), None)
    options = options or ReadOptions()
    reading = read(content, name, options)
    return Document(first_project(reading, Origin(name, options)), Source(content, name, options, reading))


def from_sample(key: str, language: str) -> Document:
    sample, source = SAMPLES[key], _sample_source(key, language)
    project = first_project(source.reading, Origin(source.name, source.options), sample.target(language))
    project = with_task(project, cast(Task, sample.task))
    return Document(
        project.changed(features=sample.features(language), wording=sample.wording(language)), source
    )


@cache
def _sample_source(key: str, language: str) -> Source:
    """Read once, since a whole class opens the same sample at the same moment."""
    file, options = SAMPLES[key].path(language), SAMPLES[key].options
    content = SAMPLES[key].content(language)
    return Source(content, file.name, options, read(content, file.name, options), key)


def read_again(document: Document, options: ReadOptions) -> Document:
    source, project = document.source, document.project
    assert source is not None
    reading = read(source.content, source.name, options)
    table = Table(reading.frame, project.table.name, reading.conventions)
    project = with_original(project, table, origin=Origin(source.name, options))
    return replace(document, project=project, source=replace(source, options=options, reading=reading))


def in_language(document: Document, language: str) -> Document:
    """Swap a sample for its twin, unless something in the project names its categories."""
    project, key = document.project, document.sample
    if (
        key is None
        or project.edits
        or project.recipe.class_weight
        or project.test_table
        or project.outcome is not None
        or project.names
        or project.decision
        or any(project.roles)
        or not project.has_working
    ):
        return document
    twin = from_sample(key, language)
    name = dict(zip(project.table.frame.columns, twin.project.table.frame.columns, strict=True))
    said = (twin.project.wording, project.wording)
    wording = Wording(*(theirs if own else "" for theirs, own in zip(*said, strict=True)))
    features = tuple(name[feature] for feature in project.features)
    return replace(
        twin,
        opening=document.opening,
        project=project.changed(
            table=twin.project.table,
            target=name[project.target],
            features=features,
            origin=twin.project.origin,
            wording=wording,
        ),
    )
