"""Where tests find their tables."""

import os
from pathlib import Path

import numpy as np
import pytest

from dtviz.data.table import Table
from dtviz.export.formats import export
from dtviz.export.kinds import file_stem
from dtviz.export.project_file import save_project
from dtviz.i18n import Translator
from dtviz.project import Project

REPOSITORY = Path(__file__).parents[1]
TABLES = REPOSITORY / "tests" / "tables"
SHARED = REPOSITORY.parent / "shared"
REFERENCE = SHARED / "reference"
REFERENCE_2 = SHARED / "reference-2"

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir() and not os.environ.get("DTVIZ_REQUIRE_SHARED"),
    reason="the peers' trees and the outside tables are not beside this checkout",
)


def with_weights(project):
    """Give a project's rows uneven weights in the thousands, as a survey has, in the column `w`."""
    frame = project.table.frame
    weights = np.random.default_rng(0).lognormal(8, 0.8, len(frame)).round(2)
    return project.changed(table=Table(frame.assign(w=weights)), weight="w")


def without_rows(tree):
    """The project of a tree that was saved without its table."""
    schema = tree.schema
    return Project(
        Table.without_rows(), schema.target, schema.task, schema.names, weight=schema.weight, saved=tree
    )


def run_script(project):
    """Run a project's script in the current folder, beside its saved file. Return the script's names."""
    save_project(project, file_stem(project) + ".dtviz", with_table=False)
    exec(export(project, "script", Translator()), names := {})
    return names
