"""Trees changed by hand."""

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz import steer
from dtviz.api.estimators import estimator_for
from dtviz.grow.kernels.records import Reason
from dtviz.grow.recipe import Edit
from dtviz.tree.layout import Stop
from dtviz.tree.routing import predict, rows_at
from dtviz.tree.split import Branches, Cut, Groups
from tests.engine.trees import (
    KINDS,
    TEXTBOOK,
    assert_same_as_oracle,
    estimator,
    oracle_for,
    outline,
    probe_rows,
    pruners_for,
    random_table,
)

each_kind = pytest.mark.parametrize("kind", KINDS)
with_and_without_blanks = pytest.mark.parametrize("seed", [2, 3])
N1, C1, N2, C2 = range(4)


def table(kind, seed):
    X, y = random_table(seed, kind, rows=80)
    return X[["n1", "c1", "n2", "c2"]], y


def project_for(kind, seed=3, **settings):
    return estimator(kind, **settings).fit(*table(kind, seed)).project_


def shape(project):
    return outline(estimator_for(project))


def splits_for(kind):
    """Splits that an algorithm can be given; the second leaves a category out."""
    splits = [Groups(C1, ((0, 4), (1, 2, 3))), Groups(C1, ((3,), (0, 1, 2)))]
    if kind != "id3":
        splits.append(Cut(N1, (1.6,)))
    if kind in ("id3", "c45", "j48"):
        splits += [Branches(C2), Groups(C1, ((0,), (1, 2), (3, 4)))]
    return splits


@with_and_without_blanks
@pytest.mark.parametrize("kind", TEXTBOOK)
def test_below_a_forced_split_the_algorithm_goes_on_as_usual(kind, seed):
    X, y = table(kind, seed)
    oracle = oracle_for(kind, X, y)
    forced = []
    if kind != "id3":
        forced.append((Cut(N1, (1.6,)), {"feature": "n1", "threshold": 1.6}))
        forced.append((Groups(C1, ((0, 4), (1, 2))), {"feature": "c1", "groups": [["a", "e"], ["b", "c"]]}))
    if kind in ("id3", "c45"):
        forced.append((Branches(C2), oracle.tests(oracle.rows, "c2")[0]))
    for split, test in forced:
        model = estimator_for(steer.with_split(project_for(kind, seed), 0, split))
        assert_same_as_oracle(
            model, oracle, oracle.divide(oracle.leaf(oracle.rows, None), test, 0), probe_rows(seed)
        )


@with_and_without_blanks
@each_kind
def test_a_forced_split_is_marked_and_every_node_finds_its_rows(kind, seed):
    for split in splits_for(kind):
        project = steer.with_split(project_for(kind, seed, max_depth=2), 0, split)
        tree, first = project.tree, project.search(0).candidates[0]
        assert (tree.split(0), first.split, project.hand_edits) == (split, split, 1)
        assert first.reason in (Reason.BY_HAND, Reason.CHOSEN)
        found = [rows_at(tree, project.fit.training.dataset, node)[1].sum() for node in range(len(tree))]
        np.testing.assert_allclose(found, tree.rows)


@with_and_without_blanks
@each_kind
def test_no_pruner_removes_a_split_made_by_hand(kind, seed):
    top, below = splits_for(kind)[0], Groups(C2, ((0,), (1, 2)))
    project = steer.with_split(project_for(kind, seed), 0, top)
    project = steer.with_split(project, 2, below)
    for pruning in [dtviz.CCP(1e6), *pruners_for(kind)]:
        pruned = project.changed(size=pruning, edits=project.edits)
        tree = pruned.tree
        assert (tree.split(0), tree.split(2)) == (top, below), pruning
        assert not tree.is_leaf[[0, 2]].any()
        assert np.isfinite(predict(tree, pruned.training_rows.recoded(tree.schema).values)).all()
    strongest = project.changed(size=dtviz.CCP(1e6))
    assert strongest.tree.n_leaves == strongest.fit.sequence("impurity").leaves[-1] == 3


@with_and_without_blanks
@each_kind
def test_growing_level_by_level_from_a_bare_root_ends_in_the_usual_tree(kind, seed):
    whole = project_for(kind, seed, max_depth=3)
    project = steer.bare_root(whole)
    assert (len(project.tree), project.tree.stop(0)) == (1, Stop.BY_HAND)
    for node in np.flatnonzero(~whole.tree.is_leaf):
        before, path = len(project.tree), whole.tree.path(node)
        project = steer.with_one_more_level(project, project.tree.node_at(path))
        assert len(project.tree) == before + len(whole.tree.children(node))
        assert shape(steer.with_rest_grown(project, 0)) == shape(whole)
    assert shape(project) == shape(whole)
    assert steer.without_edits(project) == whole


@each_kind
def test_a_leaf_made_by_hand_changes_nothing_else_and_can_be_grown_again(kind):
    whole = project_for(kind)
    node = int(np.flatnonzero(~whole.tree.is_leaf)[1])
    path, project = whole.tree.path(node), steer.with_leaf(whole, node)
    assert project.tree.stop(node) == Stop.BY_HAND
    others = {at: line for at, line in shape(whole).items() if at[: len(path)] != path}
    assert {at: line for at, line in shape(project).items() if at != path} == others
    assert [edit.path for edit in steer.edits_under(project, 0)] == [path]
    assert steer.with_rest_grown(project, node) == whole
    assert steer.with_split(project, 0, splits_for(kind)[0]).hand_edits == 1


@each_kind
def test_a_split_made_by_hand_overrides_the_stopping_rules(kind):
    project = steer.with_split(project_for(kind, max_depth=0), 0, splits_for(kind)[0])
    project = steer.with_split(project, 2, Groups(C2, ((0,), (1, 2))))
    assert (project.tree.depth, project.tree.n_leaves) == (2, 3)


@pytest.mark.parametrize(
    ("kind", "split"),
    [
        ("cart", Cut(N1, (99.0,))),
        ("cart", Cut(N1, (np.nan,))),
        ("cart", Cut(C1, (1.5,))),
        ("cart", Cut(9, (1.5,))),
        ("cart", Cut(N1, (1.5, 1.5))),
        ("cart", Groups(N1, ((0,), (1,)))),
        ("cart", Groups(C1, ((0, 1), (1, 2)))),
        ("cart", Groups(C1, ((0,), (1, 99)))),
        ("c45", Groups(C2, ((0,), (), (), (), (), (), (1,)))),
        ("c45", Branches(N1)),
        ("id3", Cut(N1, (99.0,))),
    ],
)
def test_a_split_that_cannot_work_is_refused(kind, split):
    with pytest.raises(dtviz.DtvizError):
        steer.with_split(project_for(kind), 0, split)


def test_there_is_no_next_level_under_equal_rows():
    with pytest.raises(dtviz.DtvizError, match="No column"):
        steer.with_one_more_level(dtviz.CARTClassifier().fit([[1], [1]], [0, 1]).project_, 0)


def test_an_edit_lands_on_the_node_shown_after_subtree_raising():
    rows = pd.DataFrame({"a": list("l" * 12 + "r" * 12), "b": list("x" * 14 + "y" * 10)})
    project = dtviz.C45Classifier(pruning=dtviz.EBP()).fit(rows, [0] * 14 + [1] * 10).project_
    project = project.changed(edits=(Edit((), Branches(0), by_hand=False),))
    assert project.tree.split(0) == project.search(0).candidates[0].split == Branches(1)
    assert [edit.path for edit in steer.with_leaf(project, 0).edits] == [(), (1,)]


@each_kind
def test_refitting_learns_from_the_given_rows_alone(kind):
    X, y = table(kind, 3)
    some = np.flatnonzero(X["c1"] != "a")
    project = project_for(kind, pruning=dtviz.CCP(0.01))
    alone = estimator(kind, pruning=dtviz.CCP(0.01)).fit(X.iloc[some], y.iloc[some]).project_.tree
    np.testing.assert_array_equal(project.refit(some).statistics, alone.statistics)
    for split in splits_for(kind):
        edited = steer.with_split(project, 0, split, one_level=True)
        for positions in (some, np.flatnonzero(X["c1"] == "b"), np.flatnonzero(X["c1"].isna())):
            tree = edited.refit(positions)
            assert tree.depth <= 1
            assert np.isfinite(predict(tree, edited.dataset.recoded(tree.schema).values)).all()
        assert edited.refit(some).split(0).column == split.column


def test_a_grouping_of_id3s_ranges_survives_a_fold_with_fewer_of_them():
    x = np.array([0.0, 0, 1, 1, 2, 3])
    project = dtviz.ID3Classifier().fit(x[:, None], [0, 0, 1, 1, 0, 1]).project_
    tree = steer.with_split(project, 0, Groups(0, ((3,), (2,), (1,), (0,)))).refit(np.arange(4))
    assert tree.rows.tolist() == [4, 0, 0, 2, 2]


@pytest.mark.parametrize(
    ("kind", "changes", "kept"),
    [
        ("cart", {"size": dtviz.REP()}, True),
        ("cart", {"seed": 1}, True),
        ("cart", {"max_depth": 1}, True),
        ("cart", {"class_weight": "balanced"}, True),
        ("id3", {"size": dtviz.PEP()}, True),
        ("cart", {"convention": "rpart"}, False),
        ("cart", {"algorithm": "c45"}, False),
        ("cart", {"features": ("c1", "n1")}, False),
        ("cart", {"test_share": 0.25}, False),
        ("id3", {"bins": 3}, False),
        ("id3", {"class_weight": (("p", 0),)}, False),
        ("id3", {"size": dtviz.REP()}, False),
    ],
)
def test_edits_last_as_long_as_they_mean_the_same(kind, changes, kept):
    project = steer.with_split(project_for(kind), 0, splits_for(kind)[0])
    of_recipe = hasattr(project.recipe, next(iter(changes)))
    changed = project.with_recipe(**changes) if of_recipe else project.changed(**changes)
    assert changed.edits == (project.edits if kept else ())
    assert changed.tree.nodes["by_hand"][0] == kept
