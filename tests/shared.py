"""Where tests find their tables."""

import os
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[1]
TABLES = REPOSITORY / "tests" / "tables"
SHARED = REPOSITORY.parent / "shared"
REFERENCE = SHARED / "reference"
REFERENCE_2 = SHARED / "reference-2"

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir() and not os.environ.get("DTVIZ_REQUIRE_SHARED"),
    reason="the peers' trees and the outside tables are not beside this checkout",
)
