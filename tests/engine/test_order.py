"""Ordered categories, against the same levels given as numbers."""

import numpy as np
import pandas as pd
import pytest

import dtviz
from tests.engine.trees import KINDS, answers, estimator, random_table, read, walk

LEVELS = ["never", "rarely", "at times", "often", "mostly", "always", "unused"]


def as_levels(ranks):
    return pd.Categorical.from_codes(pd.Series(ranks).fillna(-1).astype(int), LEVELS, ordered=True)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "id3"])
def test_levels_are_cut_as_their_ranks_would_be(kind):
    for seed in range(8):
        X, y = random_table(seed, kind, 70)
        X["n2"] += 2
        levels = X.assign(n2=as_levels(X["n2"]))
        as_number, in_order = (estimator(kind).fit(table, y) for table in (X, levels))
        assert in_order.get_n_leaves() == as_number.get_n_leaves()
        assert in_order.candidates()["score"].tolist() == pytest.approx(
            as_number.candidates()["score"].tolist(), nan_ok=True
        )
        np.testing.assert_allclose(answers(in_order, levels), answers(as_number, X), atol=1e-9)
        for _, node in walk(in_order.to_dict()):
            if node.get("feature") == "n2":
                assert node["groups"][0] + node["groups"][1] == LEVELS


@pytest.mark.parametrize("kind", ["c45", "j48", "cart", "rpart"])
def test_a_level_without_rows_goes_with_the_nearer_and_else_the_lower(kind):
    model = estimator(kind).fit(pd.DataFrame({"how often": as_levels([0] * 5 + [4] * 5)}), [*"aaaaabbbbb"])
    assert model.predict(pd.DataFrame({"how often": LEVELS})).tolist() == [*"aaabbbb"]
    assert model.candidates().loc[0, "split"] == "at times or less | often or more"
    assert "how often is often or more" in model.to_rules()


def test_a_declared_level_that_training_never_met_follows_its_neighbour():
    X, y = read("ordered-categories/train.csv", "sent")
    order = pd.CategoricalDtype(["slight", "mild", "severe", "critical"], ordered=True)
    model = dtviz.CARTClassifier().fit(X.astype(order), y)
    assert model.predict(pd.DataFrame({"severity": ["critical"]})).tolist() == ["ward"]


def test_id3_lists_its_branches_in_order():
    model = dtviz.ID3Classifier().fit(pd.DataFrame({"x": as_levels([3, 0, 2, 1])}), [*"abab"])
    assert model.to_dict()["groups"] == [[level] for level in LEVELS]


@pytest.mark.parametrize("levels", [LEVELS, [30, 20, 10, 5, 4, 3, 2], pd.interval_range(0, 7)])
def test_the_order_is_saved_with_the_rows(levels, tmp_path):
    X = pd.DataFrame({"x": pd.Categorical.from_codes([0, 1, 2, 3, 5, 5], levels, ordered=True)})
    model = dtviz.CARTClassifier().fit(X, [*"aabbaa"])
    dtviz.save(model, tmp_path / "tree.dtviz", with_table=True)
    assert dtviz.load(tmp_path / "tree.dtviz").candidates().equals(model.candidates())
