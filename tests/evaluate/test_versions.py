"""Kept versions: the same unseen rows, the rows that change, and saving."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from dtviz import DtvizError
from dtviz.change import with_decision, with_original, with_steps, with_target
from dtviz.data.steps import KeepRows, Selection
from dtviz.data.table import Table
from dtviz.evaluate.scoreboard import quick_scoreboard
from dtviz.evaluate.versions import changes, on_same_rows, on_table_of, version_of, with_version
from dtviz.export.project_file import project_bytes, read_project
from dtviz.export.project_record import with_working
from dtviz.export.sharing import without_left_out
from dtviz.ui.session.document import from_file
from tests.export.policies import STEPS, accounts, as_file, policy_by_hand
from tests.export.test_one_decision import scored


@pytest.fixture(scope="module")
def trees():
    """The first has no new columns; the second has other rows held out, and a filter."""
    plain = with_decision(from_file(as_file(accounts()), "accounts.csv").project, budget=0.2)
    other = with_steps(plain, [*STEPS, KeepRows("debt", Selection(most=2.0))]).changed(seed=5)
    return plain, other


def kept(*projects):
    return replace(projects[-1], versions=tuple(version_of(one, f"v{n}") for n, one in enumerate(projects)))


def test_versions_are_scored_on_just_the_rows_that_none_learnt_from(trees):
    project, raw = kept(*trees), accounts()
    learnt = [one.table.original_rows()[one.training_rows.rows] for one in trees]
    unseen = raw[raw["debt"] <= 2].drop(np.concatenate(learnt), errors="ignore")
    board = quick_scoreboard(on_same_rows(project, project.versions))
    assert 20 < board.rows == len(unseen)
    for tree, entry in zip(trees, board.entries, strict=False):
        rates = [rate.expected for _, rate, _ in scored(tree, unseen)]
        assert entry.scores["auc"] == pytest.approx(roc_auc_score(unseen["y"] == "bad", rates))


def test_the_rows_that_change_are_those_whose_scored_files_differ(trees):
    project = kept(*trees)
    before, after = ([action for *_, action in scored(one, accounts())] for one in trees)
    found = changes(*on_same_rows(project, project.versions))
    assert found.rows.tolist() == [
        row for row, pair in enumerate(zip(before, after, strict=True)) if len(set(pair)) > 1
    ]
    assert len(found.rows) and not found.is_assumed


@pytest.mark.parametrize("prepare", [lambda project: project, without_left_out])
def test_versions_are_saved_and_come_back_with_their_edits(trees, prepare):
    project = prepare(kept(policy_by_hand("id3"), trees[0]))
    reopened = read_project(project_bytes(project, with_table=True), "a.dtviz")
    restored = with_working(on_table_of(reopened, reopened.versions[0]), None)
    assert restored.has_working and restored.hand_edits == 11 and len(restored.versions) == 2
    assert scored(restored) == scored(policy_by_hand("id3"))


def test_saved_without_its_table_a_version_tells_no_more_than_its_tree(trees):
    project = kept(trees[1].with_recipe(max_depth=1), trees[1].with_recipe(max_depth=0))
    (first, _) = read_project(project_bytes(project, with_table=False), "a.dtviz").versions
    assert (
        first.learnt == b""
        and not first.project.tree.schema.columns[project.features.index("town")].categories
    )


def test_what_cannot_be_compared_fairly_is_refused(trees):
    project = kept(trees[0])
    fewer = with_original(project, Table(project.table.original_frame.iloc[1:].reset_index(drop=True)))
    for changed, said in (
        (fewer, "Rows have been added or removed"),
        (with_target(project, "town"), "different things"),
    ):
        with pytest.raises(DtvizError, match=said):
            on_same_rows(changed, with_version(changed, "now").versions)
    with pytest.raises(DtvizError, match="already a version"):
        with_version(project, "v0")
