"""The `.dtviz` file: a zip of JSON and, if wanted, the table as Parquet. See docs/project-format.md."""

import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from dtviz.data import limits
from dtviz.data.schema import Schema, as_text
from dtviz.data.table import Table
from dtviz.errors import DtvizError
from dtviz.export.disk import FilePath, read_file, write_file
from dtviz.export.fields import Damaged, Record, choice, index, number, require, take, typed
from dtviz.export.migrations import VERSION, migrate
from dtviz.export.project_kind import DOCUMENT, is_project
from dtviz.export.table_record import TableRecord, read_table_record, table_parquet, table_record
from dtviz.export.tree_record import (
    SplitRecord,
    TreeRecord,
    field_at_fault,
    read_split,
    read_tree,
    split_record,
    tree_record,
)
from dtviz.grow.recipe import Edit, Recipe
from dtviz.project import Project, StoredProject
from dtviz.prune.methods import METHODS, Pruning
from dtviz.tree.names import SegmentKey
from dtviz.tree.tree import Tree

FORMAT = "dtviz-project"
LARGEST_DOCUMENT = 512 * limits.MEGABYTE
# Spelled out, so that renaming a field in the code cannot change the format unnoticed.
RECIPE_FIELDS = (
    "algorithm",
    "convention",
    "bins",
    "max_depth",
    "min_samples_split",
    "min_samples_leaf",
    "min_gain",
    "min_impurity",
    "goal",
)
LEVEL_FIELDS = ("significance", "merge_significance")  # a file need not have these
TABLES = ("table", "test_table")


def save_project(project: Project, path: FilePath, *, with_table: bool) -> None:
    write_file(path, project_bytes(project, with_table=with_table))


def open_project(path: FilePath, *, with_table: bool = True) -> Project:
    return read_project(read_file(path), Path(path).name, with_table=with_table)


def project_bytes(project: Project, *, with_table: bool) -> bytes:
    if with_table and project.table is None:
        raise DtvizError("needs_table")
    tables = {key: table for key in TABLES if with_table and (table := getattr(project, key)) is not None}
    document = {
        "format": FORMAT,
        "version": VERSION,
        "target": project.target,
        "outcome": project.outcome,
        "names": [{"conditions": key, "name": name} for key, name in project.names],
        "settings": _settings_record(project),
        "edits": [
            {"path": edit.path, "split": edit.split and split_record(edit.split), "by_hand": edit.by_hand}
            for edit in project.edits
        ],
        **{key: msgspec.to_builtins(table_record(tables[key])) if key in tables else None for key in TABLES},
        "tree": tree_record(project.complete_tree),
    }
    text = json.dumps(msgspec.to_builtins(document, enc_hook=_plain_value), ensure_ascii=False)
    parts = {DOCUMENT: text.encode("utf-8", "backslashreplace")}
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
        _as_stored(packed.getvalue(), ".dtviz", with_table)
    except DtvizError as refusal:
        if refusal.code == "unpacked_too_large":
            raise DtvizError("project.too_large") from None
        raise DtvizError("project.unreadable", field=refusal.parameters.get("field", "table")) from refusal
    return packed.getvalue()


def read_project(content: bytes, name: str, *, with_table: bool = True) -> Project:
    """Open a saved project. `with_table=False` skips its rows, and with them the work of growing it again."""
    project = _as_stored(content, name, with_table)
    return project if project.table is None else _regrown(project)


def _as_stored(content: bytes, name: str, with_table: bool) -> StoredProject:
    if not is_project(content, name):
        raise DtvizError("project.not_one", name=name)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            document = _document(archive, name)
            project = _without_table(document)
            if with_table and document.get("table") is not None:
                table, test_table = (_table(archive, document, key) for key in TABLES)
                table = table and _without_unused_order(table, project.tree.schema)
                project = replace(project, table=table, test_table=test_table)
                _check_table(project)
    except Damaged as error:
        raise DtvizError("project.bad_field", name=name, field=str(error)) from None
    except msgspec.ValidationError as error:
        raise DtvizError("project.bad_field", name=name, field=field_at_fault(error)) from None
    except Exception as error:  # zip, JSON and Parquet each fail in ways of their own
        if isinstance(error, DtvizError) and error.code in ("project.newer", "unpacked_too_large"):
            raise
        if isinstance(error, DtvizError) and error.code == "unsound_tree":
            raise DtvizError("project.bad_field", name=name, **error.parameters) from None
        raise DtvizError("project.damaged", name=name) from error
    return project


def _settings_record(project: Project) -> Record:
    method = project.pruning
    return {
        **{field: getattr(project.recipe, field) for field in RECIPE_FIELDS},
        "bins": project.recipe.bin_count,
        "min_samples_split": project.recipe.least_split_rows,
        **{field: getattr(project.recipe, field) for field in LEVEL_FIELDS},
        "class_weight": project.recipe.class_weight,
        "pruning": method and {"method": method.name, **method.get_params()},
        "test_share": project.test_share,
        "unseen_share": project.held_share,
        "seed": project.seed,
        "max_leaves": project.max_leaves,
        "held_alpha": project.held_alpha,
        "copies_together": project.copies_together,
    }


def _plain_value(value: Any) -> Any:
    return value.item() if isinstance(value, np.number | np.bool_) else as_text(value)


def _member(archive: zipfile.ZipFile, name: str, largest: int) -> bytes:
    size = archive.getinfo(name).file_size
    require(size <= largest, name)
    with archive.open(name) as stream:
        return stream.read(size + 1)  # with a size, zipfile unpacks no more than that


def _document(archive: zipfile.ZipFile, name: str) -> Record:
    document = json.loads(_member(archive, DOCUMENT, LARGEST_DOCUMENT))
    require(take(document, "format", str) == FORMAT, "format")
    version = take(document, "version", int)
    if version > VERSION:
        raise DtvizError("project.newer", name=name, version=version, known=VERSION)
    require(version >= 1, "version")
    migrate(document, version)
    return document


def _without_table(document: Record) -> StoredProject:
    settings = take(document, "settings", dict)
    weights = settings.get("class_weight")
    if isinstance(weights, list):
        require(all(isinstance(label, str | int | float) for label, _ in weights), "class_weight")
        weights = tuple((label, weight) for label, weight in weights)
    given = (*RECIPE_FIELDS, *(field for field in LEVEL_FIELDS if field in settings))
    recipe = Recipe(**{field: settings[field] for field in given}, class_weight=weights).with_defaults_unset()
    tree = read_tree(msgspec.convert(document.get("tree"), TreeRecord), take(document, "target", str))
    require(tree.schema.task in recipe.learner.figures, "algorithm")
    return StoredProject.of(
        tree,
        recipe=recipe,
        pruning=_pruning(settings.get("pruning")),
        edits=tuple(_edit(record, tree) for record in take(document, "edits", list)),
        test_share=number(settings.get("test_share"), "test_share"),
        unseen_share=number(settings.get("unseen_share"), "unseen_share", 0, settings["test_share"]),
        seed=take(settings, "seed", int),
        max_leaves=settings.get("max_leaves"),
        held_alpha=None
        if settings.get("held_alpha") is None
        else number(settings["held_alpha"], "held_alpha", 0),
        copies_together=take(settings, "copies_together", bool, False),
        outcome=None if document.get("outcome") is None else take(document, "outcome", str),
        names=tuple(_name(record) for record in take(document, "names", list, [])),
    )


def _name(record: Any) -> tuple[SegmentKey, str]:
    conditions = (typed(condition, list, "conditions") for condition in take(record, "conditions", list))
    key = tuple(tuple(typed(text, str, "conditions") for text in condition) for condition in conditions)
    require(all(key), "conditions")
    return key, take(record, "name", str)


def _pruning(record: Any) -> Pruning | None:
    if record is None:
        return None
    settings = dict(typed(record, dict, "pruning"))
    method = METHODS[choice(settings.pop("method", None), METHODS, "pruning")](**settings)
    require(all(isinstance(value, str | int | float | None) for value in settings.values()), "pruning")
    return method


def _edit(record: Any, tree: Tree) -> Edit:
    path = tuple(index(branch, 2**31, "path") for branch in take(record, "path", list))
    split = (
        None
        if record.get("split") is None
        else read_split(msgspec.convert(record["split"], SplitRecord), tree.schema)
    )
    return Edit(path, split, take(record, "by_hand", bool))


def _table(archive: zipfile.ZipFile, document: Record, key: str) -> Table | None:
    if document.get(key) is None:
        return None
    parquet = _member(archive, f"{key}.parquet", limits.MAX_UNPACKED_BYTES)
    return read_table_record(msgspec.convert(document[key], TableRecord), parquet)


def _without_unused_order(table: Table, schema: Schema) -> Table:
    """A tree saved when orders were ignored must be the one that its rows grow again."""
    if table.preparation:  # steps are no older than orders
        return table
    frame = table.frame
    unused = [
        c.name for c in schema.columns if not c.ranked and getattr(frame[c.name].dtype, "ordered", False)
    ]
    return table.with_frame(frame.assign(**{name: frame[name].cat.as_unordered() for name in unused}))


def _check_table(project: Project) -> None:
    """The tree and the edits name columns and categories by position, so the rows must agree with them."""

    def outline(schema: Schema) -> object:
        columns = [column.labels if column.kind == "category" else column.kind for column in schema.columns]
        return columns, schema.class_labels

    ours, saved = project.training_rows.schema, project.tree.schema
    if not project.edits:  # a later release may hold other rows out, and so meet other categories
        ours, saved = (
            replace(schema, columns=tuple(replace(column, categories=()) for column in schema.columns))
            for schema in (ours, saved)
        )
    require(outline(ours) == outline(saved), "table")


def _regrown(project: StoredProject) -> Project:
    """Let go of the saved tree if the rows give the same one, so that its working can be shown."""
    fresh, saved = project.regrown(), project.tree
    try:
        grown = read_tree(tree_record(fresh.complete_tree), saved.schema.target)
    except (DtvizError, Damaged):
        return project
    same = (
        (grown.schema, grown.criterion, grown.tie) == (saved.schema, saved.criterion, saved.tie)
        and np.array_equal(grown.members, saved.members)
        and all(np.array_equal(grown.nodes[f], saved.nodes[f]) for f in ("n_children", "n_splits", "blanks"))
        and all(np.array_equal(grown.splits[f], saved.splits[f]) for f in ("column", "limit", "below"))
        and np.allclose(grown.statistics, saved.statistics, rtol=1e-9, atol=0)
        and np.allclose(grown.answers, saved.answers, rtol=1e-12, atol=0)
    )
    return fresh if same else project
