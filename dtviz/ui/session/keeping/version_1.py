"""Version 1 kept a folder for each work. Its files move into the database as they are, to be read later."""

import hashlib
import json
import shutil
import zipfile
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import msgspec

from dtviz.change import with_target
from dtviz.data.table import Table
from dtviz.project import Project
from dtviz.ui.session.keeping.database import Database, File, KeptProject, Parts

_HEX = "[0-9a-f]"


class _Summary(msgspec.Struct):
    """Of `work.json`. The defaults stand for one that is damaged."""

    name: str = ""
    sample: str | None = None
    target: str = ""
    hand_edits: int = 0
    changed: bool = True
    stored: bool = False  # its tree is a saved one; any other is a single leaf that holds the place
    cells: object = None
    reading: object = None
    roles: dict | None = None  # while they gave no tree; the settings are the last that gave one
    tables: str | None = None  # this and the next two name files
    settings: str | None = None
    source: str | None = None


def migrate(database: Database, owner: str = _HEX * 64, key: str = _HEX * 16) -> None:
    """A folder goes only when the database has its work, so this can be cut short and run again."""
    for folder in database.folder.glob(f"{owner}/{key}"):
        if (file := folder / "work.json").exists():  # without it, it is what an interrupted write left
            database.save(*_work_in(folder, file), only_if_new=True)
            file.unlink()
        shutil.rmtree(folder)
    for folder in database.folder.glob(owner):
        with suppress(OSError):  # it holds more works
            folder.rmdir()


def _work_in(folder: Path, file: Path) -> tuple[KeptProject, Parts]:
    record, summary = file.read_bytes(), _Summary()
    with suppress(ValueError, msgspec.ValidationError):
        summary = _summary(record)
    work_id = hashlib.sha256(folder.name.encode() + record).hexdigest()
    work = KeptProject(
        id=work_id,
        owner=folder.parent.name,
        key=folder.name,
        revision=work_id[:16],
        saved_at=file.stat().st_mtime,
        table_digest=summary.source or work_id,
        name=summary.name,
        sample=summary.sample,
        target=summary.target,
        hand_edits=summary.hand_edits,
        changed=bool(summary.changed or summary.cells or not summary.reading),
        opens_on_tree=not (summary.roles or summary.cells),
    )
    roles = {summary.tables: "tables", summary.settings: "settings", summary.source: "source"}
    files = {
        roles.get(one.name, one.name): File(f"{work_id[:16]}-{one.name}", one.read_bytes)
        for one in (*folder.glob("*.dtviz"), *folder.glob("*.bin"))
    }
    return work, {"record": record, **files}


def read_old_project(parts: dict[str, bytes], from_source: Project | None) -> Project:
    """`from_source` is the first project of its file, which is all that a work that never had a tree has."""
    from dtviz.export.project_file import read_project

    summary = _summary(parts["record"])
    if summary.settings is None and from_source is not None:
        project = from_source
    else:
        project = read_project(parts["settings"], "settings.dtviz", with_table=False)
    if summary.tables is not None:
        table, test_table = (_table(parts["tables"], key) for key in ("table", "test_table"))
        project = replace(project, table=table or project.table, test_table=test_table)
    if not summary.stored:
        project = project.regrown()
    if (roles := summary.roles) is None:
        return project
    aimed = with_target(project, summary.target, roles["task"])
    return aimed.changed(features=tuple(roles["features"]), weight=roles["weight"])


def _summary(record: bytes) -> _Summary:
    return msgspec.convert(json.loads(record), _Summary)


def _table(project_file: bytes, key: str) -> Table | None:
    from dtviz.export.table_record import TableRecord, read_table_record

    with zipfile.ZipFile(BytesIO(project_file)) as archive:
        record = json.loads(archive.read("project.json"))[key]
        return record and read_table_record(
            msgspec.convert(record, TableRecord), archive.read(f"{key}.parquet")
        )
