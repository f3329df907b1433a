"""What keeps a new learner to a row of the table."""

import ast

from dtviz.grow.learners import LEARNERS
from dtviz.i18n import catalogue
from tests.shared import REPOSITORY

# "textbook" also names a preset, so comparisons with it are found by the field that they read.
NAMES = {name for learner in LEARNERS for name in (learner.algorithm, learner.convention)} - {"textbook"}


def compares_names(node):
    if isinstance(node, ast.Dict):
        parts = node.keys
    elif isinstance(node, ast.Compare | ast.MatchValue):
        parts = list(ast.walk(node))
    else:
        return False
    texts = {part.value for part in parts if isinstance(part, ast.Constant)}
    rows = {part.id.lower() for part in parts if isinstance(part, ast.Name) and part.id.isupper()}
    reads_convention = any(isinstance(part, ast.Attribute) and part.attr == "convention" for part in parts)
    return bool((texts | rows) & NAMES) or ("textbook" in texts and reads_convention)


def test_only_the_migration_asks_for_a_learner_by_name():
    files = [*REPOSITORY.glob("dtviz/**/*.py"), *REPOSITORY.glob("pages/*.py")]
    asking = [file.name for file in files if any(map(compares_names, ast.walk(ast.parse(file.read_bytes()))))]
    assert asking == ["migrations.py"]


def test_every_learner_has_its_texts():
    needed = {f"{area}.{one.convention}" for one in LEARNERS for area in ("convention", "summary.convention")}
    for figures in (figures for learner in LEARNERS for figures in learner.figures.values()):
        needed |= {f"measure.{name}.name" for name in (*figures.shown, figures.deciding_if_adjusted)}
        needed |= {f"{area}.{figures.deciding}" for area in ("differ.took", "differ.preferred")}
    methods = {learner.method(task) for learner in LEARNERS for task in learner.figures}
    needed |= {f"{area}.{method}" for method in methods for area in ["summary.method"]}
    needed |= {f"{area}.{one.algorithm}" for one in LEARNERS for area in ("settings.about", "paper.source")}
    assert needed - catalogue("en").keys() == set()
