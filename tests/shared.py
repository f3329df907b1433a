"""Where tests find their tables."""

import os
from pathlib import Path

import numpy as np
import pytest

from dtviz.data.table import Table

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
