"""Stopping rules, and the rules of growth that no reference case exercises."""

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.grow.recipe import Edit
from dtviz.tree.split import Branches
from tests.engine.trees import KINDS, estimator, walk

X = pd.DataFrame({"a": list("llllrrrr"), "b": list("llrrllrr")})
Y = [0, 0, 0, 0, 0, 0, 1, 1]
# The root's impurity, and how far splitting on "a" lowers it. Its mixed child has more of both.
MEASURES = {
    "id3": (0.811278, 0.311278),
    "c45": (0.811278, 0.311278),
    "cart": (0.375, 0.125),
    "regression": (0.1875, 0.0625),
}


def stops(model):
    return {path: node["stop"] for path, node in walk(model.to_dict()) if "children" not in node}


@pytest.mark.parametrize("kind", KINDS)
def test_without_limits_growth_stops_at_pure_nodes(kind):
    assert stops(estimator(kind).fit(X, Y)) == {(0,): "pure", (1, 0): "pure", (1, 1): "pure"}


@pytest.mark.parametrize("kind", MEASURES)
@pytest.mark.parametrize(
    ("name", "stopping", "allowing"),
    [("max_depth", 1, 2), ("min_samples_split", 5, 4), ("min_samples_leaf", 3, 2)],
)
def test_a_limit_on_size_stops_growth_only_once_passed(kind, name, stopping, allowing):
    assert stops(estimator(kind, **{name: stopping}).fit(X, Y)) == {(0,): "pure", (1,): name}
    assert estimator(kind, **{name: allowing}).fit(X, Y).get_n_leaves() == 3


@pytest.mark.parametrize("kind", MEASURES)
@pytest.mark.parametrize(("name", "which"), [("min_impurity", 0), ("min_gain", 1)])
def test_a_limit_on_impurity_or_gain_is_per_row(kind, name, which):
    value = MEASURES[kind][which]
    stopped = estimator(kind, **{name: value + 1e-5}).fit(X, Y)
    assert stops(stopped) == {(): name}
    assert stopped.candidates()["reason"].tolist() == ["not_split", "tie"]
    assert estimator(kind, **{name: value}).fit(X, Y).get_n_leaves() == 3


@pytest.mark.parametrize("kind", KINDS)
def test_equal_rows_leave_no_column(kind):
    assert stops(estimator(kind).fit(X.iloc[[0] * 8], Y)) == {(): "no_column"}


@pytest.mark.parametrize("kind", KINDS)
def test_only_textbook_cart_splits_for_no_gain(kind):
    model = estimator(kind).fit(X, [0, 0, 1, 1, 1, 1, 0, 0])
    assert list(stops(model).values()) == (["pure"] * 4 if kind in ("cart", "regression") else ["no_gain"])


@pytest.mark.parametrize("kind", ["j48", "rpart"])
def test_the_peers_undo_a_split_that_saves_no_error(kind):
    assert stops(estimator(kind).fit(X[["a"]], [0, 0, 0, 0, 0, 0, 0, 1])) == {(): "collapsed"}


@pytest.mark.parametrize("kind", ["id3", "c45"])
def test_an_empty_branch_is_a_leaf_with_its_parents_answer(kind):
    rows = pd.DataFrame({"a": list("llllllrrr"), "b": list("xxyyzzxyy")})
    model = estimator(kind).fit(rows, [0, 0, 0, 0, 0, 0, 0, 1, 1])
    assert (stops(model)[1, 2], model.get_n_leaves()) == ("empty", 4)
    np.testing.assert_allclose(model.predict_proba(pd.DataFrame({"a": ["r"], "b": ["z"]})), [[1 / 3, 2 / 3]])


@pytest.mark.parametrize(("kind", "leaves"), [("id3", 1), ("c45", 1), ("j48", 3)])
def test_j48_needs_only_two_branches_of_the_least_size(kind, leaves):
    model = estimator(kind, min_samples_leaf=3).fit(
        pd.DataFrame({"c": list("xxxxyyyyyyyz")}), [0] * 4 + [1] * 8
    )
    assert model.get_n_leaves() == leaves


def test_rpart_stops_at_depth_30_unless_told_otherwise():
    rows, y = np.arange(40.0)[:, None], 4.0 ** np.arange(40)
    depths = [estimator("rpart-regression", max_depth=limit).fit(rows, y).get_depth() for limit in (None, 35)]
    assert depths == [30, 35]


@pytest.mark.parametrize(("rows", "threshold"), [(400, 19), (2000, 24)])
def test_j48_asks_for_a_tenth_of_a_class_beside_a_cut_but_at_most_25(rows, threshold):
    x = np.arange(rows)
    assert estimator("j48").fit(x[:, None], x < 18).to_dict()["threshold"] == threshold


def test_of_two_equally_heavy_children_the_last_is_tried_for_raising():
    # Both children hold 12 rows. The first is pure; the second's split on "b" fits the first too.
    rows = pd.DataFrame({"a": list("l" * 12 + "r" * 12), "b": list("x" * 14 + "y" * 10)})
    y = [0] * 14 + [1] * 10
    forced = dtviz.C45Classifier(convention="j48").fit(rows, y).project_
    project = forced.changed(edits=(Edit((), Branches(0), by_hand=False),))
    assert (project.tree.split(0), project.tree.n_leaves) == (Branches(0), 3)
    raised = project.changed(size=dtviz.EBP()).tree
    assert (raised.split(0), raised.statistics[1:].tolist()) == (Branches(1), [[14, 0], [0, 10]])


def test_tied_subsets_are_taken_in_gray_code_order():
    # {a, b} is second in that order and {b} third; in counting order {b} would come first.
    rows = pd.DataFrame({"c": list("aaabbbccc")})
    model = dtviz.CARTClassifier().fit(rows, [0, 1, 2, 0, 0, 0, 1, 1, 1])
    assert model.candidates(feature="c")["reason"].tolist() == ["lower_score", "chosen", "tie"]
    assert model.to_dict()["groups"] == [["a", "b"], ["c"]]


@pytest.mark.parametrize("seed", range(12))
def test_over_14_categories_are_cut_along_their_first_principal_component(seed):
    rng = np.random.default_rng(seed)
    count, classes = 15 + 3 * seed, 3 + seed % 4
    codes = np.repeat(np.arange(count), rng.integers(15, 40, count))
    chances = rng.dirichlet(np.ones(classes), count).cumsum(axis=1)
    rows = pd.DataFrame({"c": [f"c{code:02}" for code in codes]})
    y = (rng.random(len(codes))[:, None] > chances[codes]).sum(axis=1)
    counts = pd.crosstab(rows["c"], y)
    sizes = counts.sum(axis=1).to_numpy()
    shares = counts.to_numpy() / sizes[:, None]
    axis = np.linalg.eigh(np.cov(shares.T, fweights=sizes))[1][:, -1]
    ordered = counts.iloc[np.argsort(shares @ axis)]
    parts = [(ordered[:cut], ordered[cut:]) for cut in range(1, count)]
    purity = [sum((side.sum() ** 2).sum() / side.sum().sum() for side in pair) for pair in parts]
    model = dtviz.CARTClassifier(max_depth=1).fit(rows, y)
    assert model.to_dict()["groups"] == sorted(sorted(side.index) for side in parts[np.argmax(purity)])
    ginis = model.candidates(feature="c")["gini"]
    assert sorted(ginis) == pytest.approx(sorted(1 - np.array(purity) / len(y)))


@pytest.mark.parametrize(("values", "bins", "sizes"), [(10, 4, [2] * 10), (12, 4, [6] * 4), (12, 3, [8] * 3)])
def test_id3_cuts_over_ten_values_into_equal_ranges(values, bins, sizes):
    x = np.repeat(np.arange(values) ** 3, 2)
    root = dtviz.ID3Classifier(bins=bins).fit(x[:, None], x > 100).to_dict()
    assert [child["n"] for child in root["children"]] == sizes
