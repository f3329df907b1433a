"""Where tests find their tables."""

import os
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[1]
TABLES = REPOSITORY / "tests" / "tables"
REFERENCE = REPOSITORY.parent / "shared" / "reference"

needs_reference = pytest.mark.skipif(
    not REFERENCE.is_dir() and os.environ.get("CI") != "true",
    reason="the trees grown by Weka, rpart and scikit-learn are not beside this checkout",
)
