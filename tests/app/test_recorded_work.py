"""Work that earlier releases kept. shown.json has what the app of version 1 showed of each."""

import json
import os
import shutil

import numpy as np
import pytest

from dtviz.errors import DtvizError
from dtviz.ui.session.environment import KEEP
from dtviz.ui.session.keeping.keeper import keeper_of
from tests.app.keeping import OWNER, RECORDED, on_disk, opened, restart

SHOWN = json.loads((RECORDED / "shown.json").read_bytes())
# Version 1 has no trees. This one is for rates, whose cuts are round now; its rows and its four leaves stay.
REGROWN = {"resized": {"leaves": [[9, 29], [14, 5], [18, 18], [51, 6]]}}
EDITED = SHOWN["edited"]["key"]


@pytest.fixture
def root(tmp_path, start, monkeypatch):
    monkeypatch.setenv(KEEP, "1")
    restart()
    return tmp_path / "data" / "kept"


@pytest.fixture
def old(root):
    """The folders of version 1, last written long ago."""
    shutil.copytree(RECORDED / "version-1", root)
    for path in root.rglob("*"):
        os.utime(path, (1e9, 1e9))
    return root


def facts(project, key):
    table = project.table if project.table.has_rows else None
    try:
        tree, named = project.tree, sorted(project.segment_names.values())
        leaves = sorted(np.round(tree.statistics[tree.is_leaf], 6).tolist())
    except DtvizError:
        leaves, named = None, []
    return {
        "key": key,
        "name": table and table.name,
        "target": project.target,
        "features": list(project.features),
        "weight": project.weight,
        "seed": project.seed,
        "algorithm": project.recipe.algorithm,
        "max_depth": project.recipe.max_depth,
        "hand_edits": project.hand_edits,
        "names": [name for _, name in project.names],
        "steps": [type(step).__name__ for step in project.table.preparation.steps],
        "rows": table and len(table.frame),
        "test_rows": project.test_table and len(project.test_table.frame),
        "leaves": leaves,
        "named": named,
    }


@pytest.mark.parametrize("case", SHOWN)
def test_work_of_version_1_opens_at_its_address_and_says_once_that_it_was_grown_again(start, old, case):
    shown = SHOWN[case] | REGROWN.get(case, {})
    for is_first in (True, False):
        app = start(key=shown["key"])
        assert facts(app.project, app.at.session_state["session_key"]) == shown
        assert ("grown again" in app.text) == bool(is_first and shown["rows"] and shown["leaves"])
        assert app.session.has_unused_cells == (case == "typed_cells")
        assert (app.session.document.source is None) == (case in ("without_table", "project_with_table"))
        assert app.project.has_working == (case != "without_table")
        restart()
    assert sorted(path.name for path in old.iterdir()) == ["tables", "works.sqlite"]


@pytest.mark.parametrize("case", SHOWN)
def test_work_of_version_2_opens_with_its_tree(root, case):
    shutil.copytree(RECORDED / "version-2", root)
    session = opened(root, key := SHOWN[case]["key"])
    assert facts(session.project, key) == SHOWN[case] and not session.notices
    assert session.has_unused_cells == (case == "typed_cells")


def test_recent_lists_all_of_version_1_however_old_its_files_are(start, old):
    keeper_of(old).sync()
    app = start()
    listed = {case for case, shown in SHOWN.items() if f"key={shown['key']}" in app.text}
    assert SHOWN.keys() - listed == {"untouched_sample"} and not app.at.warning


def test_a_name_whose_segment_has_gone_stays_listed_until_it_is_removed(start, old):
    app = start("segments", key=EDITED)
    assert "no segment of this tree: “Gone later”." in app.text and "New and loyal" in app.text
    assert "Gone later" not in app.click("remove_names").text and len(app.project.names) == 2


@pytest.mark.parametrize(
    ("damaged", "table", "seed", "notices"),
    [("source*", "customers.csv", 3, 0), ("table*", "customers.csv", 0, 1), ("*", "loan.en.csv", 0, 1)],
)
def test_damaged_work_of_version_1_opens_as_far_as_it_can_and_stays_listed(
    start, old, damaged, table, seed, notices
):
    for file in old.glob(f"*/{EDITED}/{damaged}"):
        file.write_bytes(file.read_bytes()[:-30])
    app = start(key=EDITED)
    assert (app.project.table.name, app.project.seed) == (table, seed)
    assert sum("damaged" in warning.value for warning in app.at.warning) == notices
    assert len(keeper_of(old).works(OWNER)) == len(SHOWN) + notices


def test_forgetting_all_leaves_nothing_of_version_1_not_even_of_an_interrupted_write(start, old):
    (interrupted := old / OWNER / ("1" * 16)).mkdir()
    (interrupted / ".dtviz-1.part").write_bytes(b"months,plan")
    (old / "notes").mkdir()
    start(key=EDITED).click("forget_all").click("forget_all_yes")
    assert sorted(path.name for path in old.rglob("*")) == ["notes", "tables", "works.sqlite"]
    assert not any(word in on_disk(old) for word in (b"months", b"customers", b"huge"))
