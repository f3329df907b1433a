"""CHAID and ctree: SciPy's distributions, hand-worked examples, and the rules that no peer's tree covers."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import dtviz
from dtviz import steer
from dtviz.grow.kernels.tails import log_chi_square_tail, log_f_tail
from dtviz.tree.split import Groups
from tests.engine.trees import answers, random_table, walk

SMALL = {"min_samples_split": 10, "min_samples_leaf": 4}
TESTING = {
    "chaid": dtviz.CHAIDClassifier,
    "chaid-regression": dtviz.CHAIDRegressor,
    "ctree": dtviz.CTreeClassifier,
    "ctree-regression": dtviz.CTreeRegressor,
}


def counted(counts, levels=None):
    """A column `x` and a target, from each value's rows by class."""
    rows = [(value, label) for value, own in counts.items() for label, n in enumerate(own) for _ in range(n)]
    table = pd.DataFrame(rows, columns=["x", "y"])
    return table[["x"]].astype(pd.CategoricalDtype(levels, True) if levels else object), table["y"]


def test_the_tails_are_scipys():
    for freedom in (1, 2, 7, 40, 5000):
        for statistic in (1e-6, 0.5, freedom, freedom + 2.5, freedom + 60, freedom + 900):
            expected = stats.chi2.logsf(statistic, freedom)
            assert log_chi_square_tail(float(statistic), float(freedom)) == pytest.approx(expected, abs=1e-9)
        for residual in (1, 6, 300, 1e6):
            for statistic in (1e-4, 0.9, 1.1, 1.5):
                expected = stats.f.logsf(statistic, freedom, residual)
                assert log_f_tail(statistic, float(freedom), float(residual)) == pytest.approx(
                    expected, abs=1e-7
                )
    assert log_chi_square_tail(40_000.0, 1.0) == pytest.approx(math.log(2) + special.log_ndtr(-200))


def test_ctree_on_a_worked_example():
    X, y = counted({"S": (7, 1), "M": (5, 3), "L": (1, 7)}, [*"SML"])
    X.loc[y == 0, "colour"], X.loc[y == 1, "colour"] = [*"a" * 6, *"b" * 4, *"c" * 3], [*"aabbbbccccc"]
    model = dtviz.CTreeClassifier().fit(X, y)
    listed = model.candidates()[["statistic", "df", "p_value"]].to_numpy()
    np.testing.assert_allclose(listed, [[8.6853, 1, 0.006405], [2.2517, 2, 0.543522]], rtol=1e-4)
    assert model.candidates((), "x")["cut_statistic"].tolist() == pytest.approx([5.1469, 8.0420], abs=1e-4)
    assert model.to_dict()["groups"] == [["S", "M"], ["L"]]


def test_chaid_on_a_worked_example():
    counts = {"a": (48, 12), "b": (45, 15), "c": (30, 30), "d": (15, 45), None: (8, 22)}
    root = (
        dtviz.CHAIDClassifier(max_depth=1).fit(*with_a_second_column(*counted(counts, [*"abcd"]))).to_dict()
    )
    assert (root["groups"], root["blank"]) == ([["a", "b"], ["c"], ["d"]], 2)
    assert (root["statistic"], root["p_value"]) == pytest.approx((56.3929, 6.817e-12), rel=1e-4, abs=0)


def with_a_second_column(X, y):
    """CHAID drops a row that has no value at all."""
    return X.assign(same=1), y


def test_ctree_ranks_levels_among_those_that_the_table_has():
    counts = {"S": (14, 2), "M": (10, 6), "L": (2, 14)}
    dense = dtviz.CTreeClassifier().fit(*counted(counts, [*"SML"])).to_dict()
    sparse = dtviz.CTreeClassifier().fit(*counted(counts, ["XS", "S", "M", "M+", "M++", "L"])).to_dict()
    assert sparse["statistic"] == pytest.approx(dense["statistic"])
    assert sparse["groups"] == [["XS", "S", "M"], ["M+", "M++", "L"]]


def test_ctree_sends_a_blank_to_the_second_of_equal_children():
    model = dtviz.CTreeClassifier().fit(*counted({"a": (15, 0), "b": (0, 15), None: (3, 0)}))
    assert [child["n"] for child in model.to_dict()["children"]] == [15, 18]
    assert model.predict(pd.DataFrame({"x": [None, "new"]})).tolist() == [1, 1]


def test_the_f_test_without_spread(tmp_path):
    X = pd.DataFrame({"x": [*"abc" * 10]})
    model = dtviz.CHAIDRegressor(**SMALL).fit(X, X["x"].map({"a": 0.1, "b": 0.1, "c": 0.7}))
    root = model.to_dict()
    assert (root["groups"], root["statistic"], root["p_value"]) == ([["a", "b"], ["c"]], math.inf, 0)
    dtviz.save(model, tmp_path / "tree.dtviz")
    assert dtviz.load(tmp_path / "tree.dtviz").to_dict() == root


def test_chaid_places_what_a_node_never_saw():
    counts = {"b": (60, 0, 0), "d": (0, 80, 0), None: (0, 0, 60)}
    new = pd.DataFrame({"x": [*"ace", None], "same": 1})
    in_order = dtviz.CHAIDClassifier().fit(*with_a_second_column(*counted(counts, [*"abcde"])))
    assert in_order.to_dict()["groups"] == [["b"], ["d"], []]
    assert in_order.predict(new).tolist() == [0, 1, 1, 2]
    assert dtviz.CHAIDClassifier().fit(*with_a_second_column(*counted(counts))).predict(new).tolist() == [
        1,
        1,
        1,
        2,
    ]
    even = dtviz.CHAIDClassifier().fit(*counted({"a": (55, 0, 0), "b": (0, 60, 0), "c": (0, 0, 60)}))
    assert even.predict(pd.DataFrame({"x": [None, "new"]})).tolist() == [1, 1]


@pytest.mark.parametrize("kind", TESTING)
def test_p_values_too_small_for_a_float_are_still_ranked(kind):
    random = np.random.default_rng(0)
    y = random.integers(2, size=20_000)
    X = pd.DataFrame(
        {name: y + random.normal(0, noise, len(y)) for name, noise in zip("abc", (1, 0.3, 0.6), strict=True)}
    )
    listed = TESTING[kind](max_depth=1).fit(X, y).candidates()
    assert (listed["feature"].tolist(), listed["p_value"].tolist()) == ([*"bca"], [0, 0, 0])


@pytest.mark.parametrize("kind", TESTING)
def test_five_thousand_categories_are_grouped(kind):
    random = np.random.default_rng(0)
    codes = random.integers(5000, size=40_000)
    X, y = pd.DataFrame({"x": codes.astype(str)}), (codes % 2 ^ (random.random(len(codes)) < 0.02))
    assert np.mean(np.rint(TESTING[kind](max_depth=2).fit(X, y).predict(X)) == y) > 0.97


@pytest.mark.parametrize("kind", TESTING)
def test_the_table_marks_the_split_made_with_its_own_figures(kind):
    for seed in range(6):
        X, y = random_table(seed, kind, 150)
        weights = np.random.default_rng(seed).lognormal(0, 0.3, len(y)) if seed > 3 else None
        model = TESTING[kind](**SMALL).fit(X, y, weights)
        assert model.get_n_leaves() > 1
        for path, node in walk(model.to_dict()):
            chosen = model.candidates(path).query("chosen")
            assert chosen["feature"].tolist() == [node["feature"]] if "children" in node else chosen.empty
            for line in chosen.itertuples():
                assert (line.statistic, line.p_value) == pytest.approx((node["statistic"], node["p_value"]))
                assert model.candidates(path, line.feature).query("chosen")["split"].tolist() == [line.split]


@pytest.mark.parametrize("kind", TESTING)
def test_weights_count_as_effective_rows_and_never_as_rows(kind):
    X, y = random_table(0, kind, 200)
    plain, heavy = (TESTING[kind](**SMALL).fit(X, y, weights) for weights in (None, np.full(200, 3000.0)))
    assert heavy.candidates()["p_value"].tolist() == pytest.approx(plain.candidates()["p_value"].tolist())
    np.testing.assert_allclose(answers(heavy, X), answers(plain, X))


def test_a_weighted_chi_square_is_scipys_over_the_design_effect():
    X, y = counted({"a": (70, 30), "b": (35, 65)})
    weights = np.random.default_rng(0).lognormal(0, 0.5, len(y))
    table = pd.crosstab(X["x"], y, weights, aggfunc="sum") * weights.sum() / (weights @ weights)
    expected = stats.chi2_contingency(table, correction=False).statistic
    assert dtviz.CHAIDClassifier().fit(X, y, weights).to_dict()["statistic"] == pytest.approx(expected)


@pytest.mark.parametrize("kind", TESTING)
def test_hand_edits_pruning_and_sizes_work_as_for_any_learner(kind):
    X, y = random_table(1, kind, 300)
    project = TESTING[kind](**SMALL).fit(X, y).project_
    other = project.search(1).candidates[1]
    edited = steer.with_split(project, 1, other.split)
    assert (edited.tree.split(0), edited.tree.split(1)) == (project.tree.split(0), other.split)
    assert edited.search(1).candidates[0].p_value == pytest.approx(other.p_value)
    for pruning in (dtviz.CCP(), dtviz.REP(), *([] if "regression" in kind else [dtviz.EBP()])):
        tree = edited.changed(size=pruning).tree
        assert tree.rows[tree.is_leaf].sum() == tree.rows[0]
    assert 1 < TESTING[kind](**SMALL, max_leaves=5).fit(X, y).get_n_leaves() <= 5


def test_chaid_without_a_depth_limit_goes_deeper_than_its_default():
    X, y = random_table(0, "regression", 3000)
    depths = [
        dtviz.CHAIDRegressor(**SMALL, **limit).fit(X, y).get_depth() for limit in ({}, {"max_depth": None})
    ]
    assert depths[0] == 3 < depths[1]


def test_a_grouping_of_ranges_made_by_hand_divides_the_same_values_in_a_fold():
    X = pd.DataFrame({"x": [*range(100), *[np.nan] * 10], "other": 1})
    project = dtviz.CHAIDClassifier().fit(X, np.arange(110) % 2).project_
    project = steer.with_split(project, 0, Groups(0, ((0, 1, 2, 10), (3, 4, 5, 6, 7, 8, 9))))
    fold = project.refit(np.arange(20, 110))
    assert fold.rows[fold.children(0)].tolist() == [10 + 10, 70]  # 20 to 29 and the blanks; 30 to 99
