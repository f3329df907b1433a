"""A work as the files of one folder, and back.

The tables and the settings are two project files, so that a new setting writes no table. The file that the
table was read from lies beside them, so that it can still be read differently.
"""

import hashlib
import io
import zipfile
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

import pandas as pd

from dtviz.change import with_target
from dtviz.data.reading import ReadOptions
from dtviz.errors import DtvizError
from dtviz.export.disk import write_privately
from dtviz.export.project_file import project_bytes, read_project
from dtviz.grow.recipe import Recipe
from dtviz.i18n import LANGUAGES
from dtviz.project import Project
from dtviz.tree.builder import Node, build
from dtviz.ui.session.document import Document, from_file, from_sample, read_again
from dtviz.ui.session.draft import Draft, new_draft
from dtviz.ui.session.keeping.note import Note


def pack(folder: Path, document: Document, note: Note, last: tuple[Document, Note] | None) -> Note | None:
    """Write the files that the folder lacks, and return the note that would put them in force.

    `last` is what was packed here before. A work with neither a tree nor a source cannot be packed.
    """
    project, source = document.project, document.source
    if last is not None:
        old_work, old = last
        present = {name for name in old.parts if (folder / name).exists()}
        if document.has_file_of(old_work) and old.source in present:
            note = replace(note, source=old.source)
        same = project.table is old_work.project.table and project.test_table is old_work.project.test_table
        if same and old.tables in present:
            note = replace(
                note, tables=old.tables, settings=old.settings if old.settings in present else None
            )
    if source is not None:
        note = replace(note, reading={"name": source.name, "options": asdict(source.options)})
        if source.sample is None and note.source is None:
            write_privately(folder / (name := _source_name(source.content)), source.content)
            note = replace(note, source=name)
    try:
        stored = _as_stored(project)
    except DtvizError:
        roles = {"task": project.task, "features": list(project.features), "weight": project.weight}
        return replace(note, roles=roles) if note.settings or source else None
    if note.tables is None and project.table.has_rows:
        note = replace(note, tables=_put(folder, "table", project_bytes(_bare(stored), with_table=True)))
    return replace(note, settings=_put(folder, "settings", project_bytes(stored, with_table=False)))


def unpack(folder: Path, note: Note) -> Document:
    """Damaged files raise whatever their readers do."""
    document = (
        from_source(folder, note) if note.settings is None else _from_projects(folder, note, note.settings)
    )
    if note.roles is None:
        return document
    roles = note.roles
    aimed = with_target(document.project, note.target, roles["task"])
    return replace(document, project=aimed.changed(features=tuple(roles["features"]), weight=roles["weight"]))


def from_source(folder: Path, note: Note) -> Document:
    """The table as it is read from its file, without any settings."""
    assert note.reading is not None
    name, options = note.reading["name"], ReadOptions(**note.reading["options"])
    if note.sample is not None:
        twins = (from_sample(note.sample, language) for language in LANGUAGES)
        document = next(twin for twin in twins if twin.source and twin.source.name == name)
        document = (
            document
            if document.source and document.source.options == options
            else read_again(document, options)
        )
    else:
        content = (folder / str(note.source)).read_bytes()
        if _source_name(content) != note.source:
            raise DtvizError("project.damaged", name=name)
        document = from_file(content, name, options)
    return document


def typed_cells(document: Document, note: Note) -> Draft | None:
    if note.cells is None:
        return None
    draft = new_draft(document.project.table, blank=not note.cells["corrects"])
    draft.cells = pd.DataFrame(note.cells["rows"], columns=draft.start.columns)
    return draft


def _from_projects(folder: Path, note: Note, settings: str) -> Document:
    project = read_project((folder / settings).read_bytes(), settings, with_table=False)
    assert not project.has_working
    if note.tables is not None:
        rows = read_project((folder / note.tables).read_bytes(), note.tables)
        project = replace(project, table=rows.table, test_table=rows.test_table)
    source = None
    if note.reading is not None:
        with suppress(OSError, DtvizError):  # the table and the settings are whole without it
            source = from_source(folder, note).source
    if (
        source and project.table and source.reading.frame.equals(project.table.original_frame)
    ):  # hold one copy
        project = replace(project, table=project.table.with_frame(source.reading.frame))
    return Document(project if note.stored else project.regrown(), source)


def _as_stored(project: Project) -> Project:
    """A grown tree follows from its table and settings. A leaf holds its place, so keeping grows nothing."""
    if not project.has_working:
        return project
    schema = project.tree.schema if project.edits else project.dataset.schema  # edits use the tree's codes
    root = Node([1.0, 0.0, 0.0] if schema.regression else [1.0] * len(schema.class_labels))
    leaf = build(schema, root, "squared_error" if schema.regression else "gini")
    return replace(project, saved=leaf)


def _bare(project: Project) -> Project:
    """Its tables, under the settings that cost least to check and to open."""
    plain = replace(project.regrown(), recipe=Recipe(max_depth=1), size=None, edits=(), test_share=0.0)
    return _as_stored(plain.changed(features=project.features[:1], names=()))


def _source_name(content: bytes) -> str:
    return f"source-{hashlib.sha256(content).hexdigest()[:24]}.bin"


def _put(folder: Path, kind: str, project_file: bytes) -> str:
    """A zip holds the time of writing, so its name comes from its members' checksums."""
    with zipfile.ZipFile(io.BytesIO(project_file)) as archive:
        name = f"{kind}-{''.join(f'{one.CRC:08x}{one.file_size:x}' for one in archive.infolist())}.dtviz"
    write_privately(folder / name, project_file)
    return name
