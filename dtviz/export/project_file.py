"""The `.dtviz` file: a zip of JSON and, if wanted, the table as Parquet. See docs/project-format.md."""

import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from dtviz.data import limits
from dtviz.data.table import Table
from dtviz.errors import DtvizError
from dtviz.evaluate.segments import with_sums
from dtviz.export.disk import FilePath, read_file, write_file
from dtviz.export.migrations import VERSION
from dtviz.export.project_kind import DOCUMENT, is_project
from dtviz.export.project_record import as_saved, project_record, with_working
from dtviz.export.sharing import without_rows
from dtviz.export.table_record import TableRecord, read_table_record, table_parquet, table_record
from dtviz.export.tree_record import field_at_fault
from dtviz.project import Project
from dtviz.tree.builder import require

FORMAT = "dtviz-project"
LARGEST_DOCUMENT = 512 * limits.MEGABYTE
TABLES = ("table", "test_table")


def save_project(project: Project, path: FilePath, *, with_table: bool) -> None:
    write_file(path, project_bytes(project, with_table=with_table))


def open_project(path: FilePath, *, with_table: bool = True) -> Project:
    return read_project(read_file(path), Path(path).name, with_table=with_table)


def project_bytes(project: Project, *, with_table: bool) -> bytes:
    if with_table and not project.table.has_rows:
        raise DtvizError("needs_table")
    tables = {key: table for key in TABLES if with_table and (table := getattr(project, key)) is not None}
    records = {key: table_record(tables[key]) if key in tables else None for key in TABLES}
    bare = None if with_table else without_rows(project)
    tree, project = (
        (bare.tree, replace(project, versions=bare.versions)) if bare else (with_sums(project), project)
    )
    parts = {DOCUMENT: project_record(project, tree, format=FORMAT, **records)}
    parts |= {f"{key}.parquet": table_parquet(table) for key, table in tables.items()}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            # Parquet is compressed already, and deflating it takes longer than writing it.
            archive.writestr(name, content, None if name == DOCUMENT else zipfile.ZIP_STORED)
    # What could not be opened again must not pass for saved.
    if packed.tell() > limits.MAX_FILE_BYTES or len(parts[DOCUMENT]) > LARGEST_DOCUMENT:
        raise DtvizError("project.too_large")
    try:
        _as_saved(packed.getvalue(), ".dtviz", with_table)
    except DtvizError as refusal:
        if refusal.code == "unpacked_too_large":
            raise DtvizError("project.too_large") from None
        raise DtvizError("project.unreadable", field=refusal.parameters.get("field", "table")) from refusal
    return packed.getvalue()


def read_project(content: bytes, name: str, *, with_table: bool = True) -> Project:
    """Open a saved project. `with_table=False` skips its rows, and with them the work of growing it again."""
    return with_working(*_as_saved(content, name, with_table))


def _as_saved(content: bytes, name: str, with_table: bool) -> tuple[Project, float | None]:
    if not is_project(content, name):
        raise DtvizError("project.not_one", name=name)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            fields = _fields(archive, name)
            return as_saved(fields, lambda: _tables(archive, fields if with_table else {}))
    except msgspec.ValidationError as error:
        raise DtvizError("project.bad_field", name=name, field=field_at_fault(error)) from None
    except Exception as error:  # zip, JSON and Parquet each fail in ways of their own
        if isinstance(error, DtvizError) and error.code in ("project.newer", "unpacked_too_large"):
            raise
        if isinstance(error, DtvizError) and error.code == "unsound_tree":
            raise DtvizError("project.bad_field", name=name, **error.parameters) from None
        raise DtvizError("project.damaged", name=name) from error


def _member(archive: zipfile.ZipFile, name: str, largest: int) -> bytes:
    size = archive.getinfo(name).file_size
    require(size <= largest, name)
    with archive.open(name) as stream:
        return stream.read(size + 1)  # with a size, zipfile unpacks no more than that


def _fields(archive: zipfile.ZipFile, name: str) -> dict[str, Any]:
    fields: dict[str, Any] = json.loads(_member(archive, DOCUMENT, LARGEST_DOCUMENT))
    require(fields.get("format") == FORMAT, "format")
    require(type(version := fields.get("version")) is int and version >= 1, "version")
    if fields["version"] > VERSION:
        raise DtvizError("project.newer", name=name, version=version, known=VERSION)
    require(fields.get("tree"), "tree")
    return fields


def _tables(archive: zipfile.ZipFile, fields: dict[str, Any]) -> tuple[Table, Table | None]:
    def read(key: str) -> Table:
        parquet = _member(archive, f"{key}.parquet", limits.MAX_UNPACKED_BYTES)
        return read_table_record(msgspec.convert(fields[key], TableRecord), parquet)

    if fields.get("table") is None:
        return Table.without_rows(), None
    return read("table"), None if fields.get("test_table") is None else read("test_table")
