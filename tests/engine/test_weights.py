"""Row weights, against repeated rows, class weights, pandas and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier

import dtviz
from tests.engine.trees import (
    CLASSIFIERS,
    KINDS,
    TEXTBOOK,
    answers,
    estimator,
    outline,
    probe_rows,
    pruners_for,
    random_table,
    walk,
)

SEEDS = range(12)


def splits(model):
    return {
        path: (node.get("feature"), node.get("threshold"), node.get("groups"), round(node["rows"] + 1e-8, 6))
        for path, node in walk(model.to_dict())
    }


def some_weights(seed, rows):
    return np.random.default_rng(seed).choice([0, 0.5, 1, 1, 2, 3.25], rows)


@pytest.mark.parametrize("kind", TEXTBOOK)
def test_whole_weights_grow_the_tree_of_repeated_rows(kind):
    for seed in SEEDS:
        X, y = random_table(seed, kind, blanks=0)
        times = np.random.default_rng(seed).integers(1, 5, len(X))
        weighted = estimator(kind).fit(X, y, times)
        repeated = estimator(kind).fit(X.loc[X.index.repeat(times)], y.repeat(times))
        assert outline(weighted) == outline(repeated), seed
        for ours, theirs in zip(*(m.candidates().itertuples() for m in (weighted, repeated)), strict=True):
            assert (ours.split, ours.score) == (theirs.split, pytest.approx(theirs.score)), seed


@pytest.mark.parametrize("kind", KINDS)
def test_multiplying_all_weights_changes_no_tree(kind):
    for seed in SEEDS:
        X, y = random_table(seed, kind, 60)
        pruning, weights = (
            [None, *pruners_for(kind)][seed % (1 + len(pruners_for(kind)))],
            some_weights(seed, 60),
        )
        one, *others = (
            estimator(kind, pruning=pruning).fit(X, y, weights * by) for by in (1, 0.1, 7e-40, 3e40)
        )
        for other in others:
            assert splits(other) == splits(one), seed
            np.testing.assert_allclose(
                answers(other, probe_rows(seed)), answers(one, probe_rows(seed)), atol=1e-9
            )


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_weights_by_class_act_as_class_weights_under_every_pruner(kind):
    costs = {"p": 10.0, "q": 35.0, "r": 5.0, "s": 20.0}
    for seed, pruning in enumerate([None, *pruners_for(kind)] * 2):
        X, y = random_table(seed, kind, 80, blanks=0.2 * (kind in ("c45", "j48")))
        X = X[["c1", "c2"]] if kind == "id3" else X
        by_row = estimator(kind, pruning=pruning).fit(X, y, y.map(costs))
        by_class = estimator(kind, pruning=pruning, class_weight=costs).fit(X, y)
        assert outline(by_row) == outline(by_class), seed
        assert splits(by_row) == splits(by_class), seed


@pytest.mark.parametrize("kind", KINDS)
def test_the_table_marks_the_split_that_a_weighted_tree_made(kind):
    for seed in range(4):
        X, y = random_table(seed, kind)
        model = estimator(kind).fit(X, y, some_weights(seed, len(X)))
        for path, node in walk(model.to_dict()):
            if "children" in node:
                (chosen,) = model.candidates(path).query("chosen").itertuples()
                assert (chosen.feature, chosen.reason) == (node["feature"], "chosen")
                (among_all,) = model.candidates(path, chosen.feature).query("chosen").itertuples()
                assert (among_all.split, among_all.score) == (chosen.split, pytest.approx(chosen.score))


def test_many_classes_match_scikit_learn():
    X, y = make_classification(900, 6, n_informative=5, n_redundant=0, n_classes=5, random_state=0)
    X, weights = X.astype(np.float32).astype(float), np.random.default_rng(0).lognormal(size=len(y))
    ours = dtviz.CARTClassifier(min_samples_leaf=15).fit(X, y, weights)
    theirs = DecisionTreeClassifier(min_samples_leaf=15, random_state=0).fit(X, y, weights)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-9)


def test_size_limits_count_rows_and_not_their_weight():
    X, y = pd.DataFrame({"x": range(6)}), list("abbbbb")
    root = dtviz.CARTClassifier(min_samples_leaf=2).fit(X, y, [100, 1, 1, 1, 1, 1]).to_dict()
    assert [(child["rows"], child["n"]) for child in root["children"]] == [(2, 101), (4, 4)]


def test_segments_are_a_weighted_group_by():
    X, y = random_table(0, "cart", 300, blanks=0)
    weights = pd.Series(np.random.default_rng(0).lognormal(size=300))
    found = dtviz.CARTClassifier().fit(X[["c2"]], y, weights).segments(outcome="q")
    groups = pd.DataFrame({"hit": weights * (y == "q"), "all": weights}).groupby(X["c2"]).sum()
    assert found["rate"].tolist() == pytest.approx(sorted(groups["hit"] / groups["all"], reverse=True))
    assert sorted(found["rows"]) == sorted(X["c2"].value_counts())


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf, "heavy"])
def test_a_weight_that_is_none_is_refused_by_its_row(weight):
    with pytest.raises(dtviz.DtvizError, match="Row 3 "):
        dtviz.CARTClassifier().fit(pd.DataFrame({"x": range(4)}), [None, "a", "b", "b"], [1, 1, weight, 1])


@pytest.mark.parametrize("kind", ["j48", "rpart", "regression"])
@pytest.mark.parametrize("with_table", [False, True])
def test_a_weighted_tree_is_saved_whole(kind, with_table, tmp_path):
    X, y = random_table(1, kind)
    model = estimator(kind, pruning=pruners_for(kind)[-1]).fit(X, y, some_weights(1, len(X)) * 1e20)
    dtviz.save(model, tmp_path / "tree.dtviz", with_table=with_table)
    assert dtviz.load(tmp_path / "tree.dtviz").to_dict() == model.to_dict()


@pytest.mark.parametrize("classes", [2, 3, 12])
@pytest.mark.parametrize("spread", [0.1, 1.0, 4.0])
def test_the_cuts_that_c45_rules_out_unscored_never_include_the_best(classes, spread):
    random = np.random.default_rng(classes)
    y, weights = random.integers(0, classes, 600), random.lognormal(sigma=spread, size=600)
    X = pd.DataFrame({f"x{i}": random.normal(y * i / 20) for i in range(60)})

    def bits(counts):
        return counts.sum(axis=-1) * entropy(counts, base=2, axis=-1)

    def best_gain(values):
        ordered = (np.eye(classes)[y] * weights[:, None])[np.argsort(values)]
        left, right = ordered.cumsum(axis=0), ordered[::-1].cumsum(axis=0)[::-1]
        return (bits(left[-1]) - bits(left[:-1]) - bits(right[1:])).max() / weights.sum()

    found = dtviz.C45Classifier(max_depth=1).fit(X, y, weights).candidates().set_index("feature")["gain"]
    assert found.to_dict() == pytest.approx({name: best_gain(X[name].to_numpy()) for name in X}, rel=1e-7)
