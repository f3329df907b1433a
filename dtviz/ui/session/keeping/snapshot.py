"""What is kept of a session, as the parts of a work, and back."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import cachetools
import msgspec

from dtviz.data.reading import ReadOptions
from dtviz.data.table import Table
from dtviz.errors import DtvizError
from dtviz.i18n import LANGUAGES
from dtviz.project import Project
from dtviz.tree.tree import Tree
from dtviz.ui.session.document import Document, Source, from_file, from_sample, read_again
from dtviz.ui.session.draft import new_draft
from dtviz.ui.session.keeping.database import File, Parts
from dtviz.ui.session.keeping.version_1 import read_old_project
from dtviz.ui.session.session import Session


class _Cells(msgspec.Struct):
    """Typed, but not used yet."""

    corrects: bool
    rows: list[list[str]]


class _Reading(msgspec.Struct):
    name: str
    options: ReadOptions


class _Record(msgspec.Struct):
    """All but the project and the files. Version 1 wrote these fields, less the last two."""

    sample: str | None
    reading: _Reading | None
    cells: _Cells | None
    table_records: dict[str, Any] = {}
    corrected: _Reading | None = None


@dataclass(frozen=True)
class Snapshot:
    document: Document
    cells: _Cells | None
    tree: Tree | None  # once it has been grown: keeping grows nothing, or one slow tree would hold up all

    @classmethod
    def of(cls, session: Session) -> "Snapshot":
        draft = session.draft if session.has_unused_cells else None
        cells = None if draft is None else _Cells(draft.corrects, draft.rows)
        return cls(session.document, cells, session.project.tree_at_hand)

    def parts(self) -> Parts:
        from dtviz.export.project_record import project_record  # Parquet stays off the first screen
        from dtviz.export.table_record import table_parquet, table_record

        project, source = self.document.project, self.document.source
        parts: Parts = {"project": project_record(project, self.tree)}
        sample, reading = (source.sample, _Reading(source.name, source.options)) if source else (None, None)
        record = _Record(sample, reading, self.cells)
        for name, table in (("table", project.table), ("test_table", project.test_table)):
            if table is not None and table.has_rows:
                record.table_records[name] = table_record(table)
                parts[name] = File(f"{table.original.digest}.parquet", partial(table_parquet, table))
        if source is not None and source.sample is None:
            parts["source"] = File(f"{_digest(source)}.bin", lambda: source.content)
        if source is not None and (file := source.corrected) is not None:
            record.corrected = _Reading(file.name, file.options)
            parts["corrected"] = File(f"{_digest(file)}.bin", lambda: file.content)
        return parts | {"record": json.dumps(msgspec.to_builtins(record)).encode()}


def session_from(parts: dict[str, bytes], language: str) -> Session:
    """Damaged parts raise whatever their readers do."""
    record, first = _record(parts), None
    with suppress(KeyError, DtvizError):  # the table and the settings are whole without the file
        first = first_document(parts)
    source = first.source if first else None
    with suppress(KeyError, DtvizError):
        if source is not None and (file := record.corrected) is not None:
            source = replace(source, corrected=from_file(parts["corrected"], file.name, file.options).source)
    if "project" in parts:
        project = _project(record, parts, source)
    else:
        project = read_old_project(parts, first.project if first else None)
    session = Session(Document(project, source), language)
    if record.cells is not None:
        draft = new_draft(project.table, blank=not record.cells.corrects)
        session.drafts[draft.table] = replace(draft, rows=record.cells.rows)
    return session


def first_document(parts: dict[str, bytes]) -> Document:
    """The table as it is read from its file, without any settings."""
    record = _record(parts)
    if (reading := record.reading) is None:
        raise DtvizError("kept_damaged")
    if record.sample is None:
        return from_file(parts["source"], reading.name, reading.options)
    twins = (from_sample(record.sample, language) for language in LANGUAGES)
    document, source = {one.source.name: (one, one.source) for one in twins if one.source}[reading.name]
    return document if source.options == reading.options else read_again(document, reading.options)


def _record(parts: dict[str, bytes]) -> _Record:
    return msgspec.convert(json.loads(parts["record"]), _Record)


def _project(record: _Record, parts: dict[str, bytes], source: Source | None) -> Project:
    from dtviz.export.project_record import read_project_record
    from dtviz.export.table_record import TableRecord, read_table_record

    records = msgspec.convert(record.table_records, dict[str, TableRecord])
    tables = {name: read_table_record(one, parts[name]) for name, one in records.items()}
    table = tables.get("table") or Table.without_rows()
    if source is not None and source.reading.frame.equals(table.original_frame):  # hold one copy
        table = table.with_frame(source.reading.frame)
    return read_project_record(parts["project"], table, tables.get("test_table"))


@cachetools.cached(WeakKeyDictionary(), key=lambda source: source)
def _digest(source: Source) -> str:
    return hashlib.sha256(source.content).hexdigest()
