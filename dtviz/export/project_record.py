"""A project's roles, settings, edits and tree as JSON, and back. See docs/project-format.md."""

import json
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any, Literal

import msgspec
import numpy as np
from msgspec import Struct

from dtviz.data.schema import Schema, Task, as_text
from dtviz.data.steps import Step
from dtviz.data.table import Table
from dtviz.decision import Decision
from dtviz.errors import DtvizError
from dtviz.export.migrations import VERSION, migrate
from dtviz.export.tree_record import (
    Amount,
    Index,
    SplitRecord,
    TreeRecord,
    read_split,
    read_tree,
    split_record,
    tree_record,
)
from dtviz.grow.recipe import Edit, Recipe
from dtviz.i18n import Wording
from dtviz.project import Origin, Project, Version
from dtviz.prune.methods import CCP, METHODS, Pruning
from dtviz.prune.size import Leaves, Size, with_pruning
from dtviz.tree.builder import require
from dtviz.tree.names import SegmentKey
from dtviz.tree.tree import Tree

_Value = str | bool | int | float


class _Settings(Struct):
    """Those beside the fields of a `Recipe`, which stand in the same object."""

    class_weight: Literal["balanced"] | tuple[tuple[_Value, float], ...] | None
    pruning: dict[str, _Value | None] | None
    max_leaves: int | None
    leaves_for_edits: int
    chosen_alpha: Amount | None
    test_share: float
    seed: int
    held_out: bytes


class _Name(Struct):
    conditions: SegmentKey
    name: str


class _Edit(Struct):
    path: tuple[Index, ...]
    split: SplitRecord | None
    by_hand: bool


class _Record(Struct):
    target: str
    task: Task
    features: tuple[str, ...]
    weight: str | None
    outcome: str | None
    origin: Origin | None
    names: list[_Name]
    settings: dict[str, Any]
    edits: list[_Edit]
    tree: TreeRecord | None
    counts: str | None = None
    group: str | None = None
    time: str | None = None
    decision: Decision | None = None
    wording: Wording = Wording()
    versions: list["_Version"] = []


class _Version(Struct):
    name: str
    project: dict[str, Any]  # a record of its own, in the format that it states
    steps: tuple[Step, ...]
    rows: Index
    learnt: bytes


def project_record(project: Project, tree: Tree | None, **more: object) -> bytes:
    """`tree` is the project's, or None to have it grown on opening. `more` are further fields."""
    return json.dumps(_fields(project, tree, more), ensure_ascii=False).encode("utf-8", "backslashreplace")


def _fields(project: Project, tree: Tree | None, more: dict[str, object]) -> dict[str, Any]:
    size, method = project.size, project.pruning
    is_chosen = tree is not None and project.has_working and isinstance(method, CCP) and method.alpha is None
    settings = _Settings(
        project.recipe.class_weight,
        None if method is None else {"method": method.name, **method.get_params()},
        size.most if isinstance(size, Leaves) else None,
        size.for_edits if isinstance(size, Leaves) else 0,
        project.alpha if is_chosen else None,
        project.test_share,
        project.seed,
        project.held_out,
    )
    record = _Record(
        project.target,
        project.task,
        project.features,
        project.weight,
        project.outcome,
        project.origin,
        [_Name(*pair) for pair in project.names],
        asdict(project.recipe) | msgspec.structs.asdict(settings),
        [_Edit(e.path, None if e.split is None else split_record(e.split), e.by_hand) for e in project.edits],
        None if tree is None else tree_record(tree),
        *project.roles[1:],
        project.decision,
        project.wording,
        [
            _Version(one.name, _fields(one.project, one.project.tree, {}), one.steps, one.rows, one.learnt)
            for one in project.versions
        ],
    )
    fields: dict[str, Any] = msgspec.to_builtins(
        more | {"version": VERSION} | msgspec.structs.asdict(record), enc_hook=_plain
    )
    return fields


def read_project_record(content: bytes, table: Table, test_table: Table | None) -> Project:
    """It has its working if the table still grows the tree. Otherwise it holds the tree as it was saved."""
    return with_working(*as_saved(json.loads(content), lambda: (table, test_table)))


def as_saved(
    fields: dict[str, Any], tables: Callable[[], tuple[Table, Table | None]]
) -> tuple[Project, float | None]:
    """Return the project without growing it, and the alpha that cross-validation had chosen.

    `tables` is asked once the fields have been migrated.
    """
    finish, (table, test_table) = migrate(fields), tables()
    record = msgspec.convert(fields, _Record)
    settings = msgspec.convert(record.settings, _Settings)
    recipe = replace(
        msgspec.convert(record.settings | {"class_weight": None}, Recipe), class_weight=settings.class_weight
    )
    ticks = (record.decision and record.decision.ticks) or ()
    require(all(map(all, (*ticks, *(name.conditions for name in record.names)))), "conditions")
    tree = None if record.tree is None else read_tree(record.tree, record.target)
    project = finish(
        Project(
            table,
            record.target,
            record.task,
            record.features,
            recipe,
            _size(settings),
            test_share=settings.test_share,
            seed=settings.seed,
            weight=record.weight,
            counts=record.counts,
            group=record.group,
            time=record.time,
            held_out=settings.held_out,
            saved=tree,
            test_table=test_table,
            outcome=record.outcome,
            names=tuple((name.conditions, name.name) for name in record.names),
            decision=record.decision,
            wording=record.wording,
            origin=record.origin,
            versions=tuple(map(_read_version, record.versions)),
        )
    )
    edits = tuple(
        Edit(e.path, None if e.split is None else read_split(e.split, project.tree.schema), e.by_hand)
        for e in record.edits
    )
    project = replace(project, edits=edits)
    if tree is not None:
        _check(project, tree.schema)
    return project, settings.chosen_alpha


def _read_version(record: _Version) -> Version:
    require(record.project.get("tree") and not record.project.get("versions"), "versions")
    require(len(record.learnt) == -(-record.rows // 8), "learnt")
    project = as_saved(record.project, lambda: (Table.without_rows(), None))[0]
    return Version(record.name, project, record.steps, record.rows, record.learnt)


def with_working(project: Project, chosen_alpha: float | None) -> Project:
    """Let go of a saved tree if the rows grow the same, by its settings or at the alpha that it had."""
    if project.saved is None or not project.table.has_rows:
        return project
    tried = [project.regrown()]
    if chosen_alpha is not None and isinstance(project.pruning, CCP):
        pinned = with_pruning(project.size, replace(project.pruning, alpha=chosen_alpha))
        tried.append(replace(tried[0], size=pinned))
    return next((one for one in tried if _grows(one, project.saved)), project)


def _size(settings: _Settings) -> Size:
    method: Pruning | None = None
    if (given := settings.pruning) is not None:
        require(given.get("method") in METHODS, "pruning")
        parameters: dict[str, Any] = {name: value for name, value in given.items() if name != "method"}
        method = METHODS[str(given["method"])](**parameters)
    if settings.max_leaves is None:
        return method
    return Leaves(settings.max_leaves, method, settings.leaves_for_edits)


def _check(project: Project, saved: Schema) -> None:
    """The tree and the edits name columns and categories by position, so the rest must agree with them."""
    require(
        (saved.task, saved.names, saved.weight, saved.counts)
        == (project.task, project.features, *project.roles[:2]),
        "tree",
    )
    require(saved.task in project.recipe.learner.figures, "algorithm")

    def layout(schema: Schema) -> object:
        # Without edits, categories may differ: a later release may hold other rows out.
        columns = [c.labels if c.kind == "category" and project.edits else c.kind for c in schema.columns]
        return columns, schema.class_labels

    require(not project.table.has_rows or layout(project.training_rows.schema) == layout(saved), "table")


def _grows(project: Project, saved: Tree) -> bool:
    try:
        grown, saved = _as_stored(project.tree), _as_stored(saved)
    except (DtvizError, msgspec.ValidationError):
        return False
    return (
        (grown.schema, grown.criterion, grown.tie) == (saved.schema, saved.criterion, saved.tie)
        and np.array_equal(grown.members, saved.members)
        and all(np.array_equal(grown.nodes[f], saved.nodes[f]) for f in ("n_children", "n_splits", "blanks"))
        and all(
            np.array_equal(grown.splits[f], saved.splits[f]) for f in ("column", "limit", "below", "blanks")
        )
        and np.allclose(grown.statistics, saved.statistics, rtol=1e-9, atol=0)
        and np.allclose(grown.answers, saved.answers, rtol=1e-12, atol=0)
    )


def _as_stored(tree: Tree) -> Tree:
    written = msgspec.to_builtins(tree_record(tree), enc_hook=_plain)
    return read_tree(msgspec.convert(written, TreeRecord), tree.schema.target)


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.number | np.bool_) else as_text(value)
