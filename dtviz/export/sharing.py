"""What leaves with a tree: no more of the table than it needs, and a true word on what that is."""

from dataclasses import replace

import numpy as np

from dtviz.data.reading.report import first_few
from dtviz.data.schema import Column
from dtviz.data.steps import DropCopies, Preparation, columns_of
from dtviz.data.table import Table
from dtviz.evaluate.segments import with_sums
from dtviz.i18n import Translator
from dtviz.project import Project, Version
from dtviz.steer import with_leaf
from dtviz.tree.tree import Tree

FEWEST_TO_HIDE_IN = 5  # rows of a leaf


def without_rows(project: Project) -> Project:
    """Of a column that no question asks about, only the name and the kind are left."""
    tree = with_sums(project)
    schema, edited = tree.schema, [edit.split.column for edit in project.edits if edit.split]
    asked = {one.name for one in tree.consulted} | {schema.names[position] for position in edited}
    known = {*asked, schema.target, *filter(None, (schema.weight, schema.counts))}
    schema = replace(
        schema,
        columns=tuple(one if one.name in asked else Column(one.name, one.kind) for one in schema.columns),
        conventions=schema.conventions and schema.conventions.without_cells_of(set(schema.names) - known),
        preparation=schema.preparation.without_values_beyond(known),
    )
    bare = ((one, without_rows(one.project)) for one in project.versions)
    versions = tuple(Version(one.name, own, own.tree.schema.preparation.steps, 0, b"") for one, own in bare)
    return replace(
        project,
        table=Table.without_rows(),
        test_table=None,
        saved=replace(tree, schema=schema),
        versions=versions,
    )


def left_out(project: Project) -> tuple[int, list[str]]:
    """How many of the file's rows play no part in the tree, and which of its columns."""
    table, needed = project.table, set[str]()
    for own, preparation in [
        (project, table.preparation),
        *((one.project, Preparation(one.steps)) for one in project.versions),
    ]:
        used = {*own.features, own.target, *filter(None, own.roles)}
        needed |= {
            *map(preparation.source_of, used),
            *(name for step in preparation.about(used).steps for name in columns_of(step)),
        }
        needed |= {name for step in preparation.steps if isinstance(step, DropCopies) for name in step.others}
    columns = [name for name in table.original_frame.columns if name not in needed]
    return len(table.original_frame) - len(table.frame), columns


def left_out_sentences(project: Project, t: Translator) -> list[str]:
    rows, columns = left_out(project)
    said = {"rows": rows, "columns": first_few(columns)}
    return [t(f"export.also_{name}", **said) for name, value in said.items() if value]


def without_left_out(project: Project) -> Project:
    """The same tree, from a table that has nothing else."""
    table, test, columns = project.table, project.test_table, left_out(project)[1]
    frame = table.original_frame.iloc[table.original_rows()].drop(columns=columns).reset_index(drop=True)
    conventions = table.original.conventions and table.original.conventions.about(frame.columns)
    smaller = Table(frame, table.name, conventions).prepared(table.preparation.steps)
    test = test and Table(test.frame.filter(frame.columns), test.name)
    versions = tuple(
        _of_rows(one, table.original_rows()) if one.rows == len(table.original_frame) else one
        for one in project.versions
    )
    return replace(project, table=smaller, test_table=test, origin=None, versions=versions)


def _of_rows(version: Version, kept: np.ndarray) -> Version:
    learnt = np.unpackbits(np.frombuffer(version.learnt, np.uint8))[kept]
    return replace(version, rows=len(kept), learnt=np.packbits(learnt).tobytes())


def telling_leaves(tree: Tree) -> np.ndarray:
    """Those of so few rows that their conditions and answers describe individuals."""
    return np.flatnonzero(tree.is_leaf & (tree.rows > 0) & (tree.rows < FEWEST_TO_HIDE_IN))


def without_telling_leaves(project: Project) -> Project:
    least = max(project.recipe.least_leaf_rows, FEWEST_TO_HIDE_IN)
    project = project.with_recipe(min_samples_leaf=least)
    # ID3 and C4.5 ask that many rows of only two branches.
    while len(project.tree) > 1 and len(leaves := telling_leaves(project.tree)):
        project = with_leaf(project, project.tree.parent(int(leaves[0])))
    return project
