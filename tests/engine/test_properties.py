"""What holds of every tree, and of every route by which one is grown."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.compiled import CELLS_WORTH_THREADS
from dtviz.grow import grower, setup
from tests.engine.trees import KINDS, answers, estimator, outline, probe_rows, random_table, walk

each_kind = pytest.mark.parametrize("kind", KINDS)
each_seed = pytest.mark.parametrize("seed", range(6))


@each_seed
@each_kind
def test_row_order_does_not_change_the_tree(kind, seed):
    X, y = random_table(seed, kind, rows=150)
    y = y / 10 if "regression" in kind else y  # tenths round differently in each order
    order = np.random.default_rng(seed).permutation(len(X))
    assert outline(estimator(kind).fit(X.iloc[order], y.iloc[order])) == outline(estimator(kind).fit(X, y))


@each_seed
@each_kind
def test_childrens_weights_sum_to_their_parents(kind, seed):
    X, y = random_table(seed, kind, rows=150)
    for pruning in [None, *([] if "regression" in kind else [dtviz.EBP()])]:
        for path, node in walk(estimator(kind, pruning=pruning).fit(X, y).to_dict()):
            if "children" in node:
                below = sum(np.array(child.get("counts", child["n"])) for child in node["children"])
                stayed = node.get("counts", node["n"]) - below
                rows_can_stay = "rpart" in kind and X.isna().any(axis=None)
                assert (stayed >= 0).all() if rows_can_stay else np.allclose(stayed, 0), path


@pytest.mark.parametrize("cost", ["impurity", "error"])
@each_kind
def test_pruned_trees_nest_as_alpha_rises(kind, cost):
    model = estimator(kind).fit(*random_table(1, kind, rows=100))
    trees = [model.project_.changed(size=dtviz.CCP(a, cost)).tree for a in model.pruning_path(cost)["alpha"]]
    paths = [set(map(tree.path, range(len(tree)))) for tree in trees]
    assert all(smaller < larger for larger, smaller in pairwise(paths))
    assert len(paths) > 2
    assert paths[-1] == {()}


@each_seed
@pytest.mark.parametrize("kind", ["cart", "regression", "rpart", "rpart-regression"])
def test_a_monotone_change_keeps_carts_partition(kind, seed):
    X, y = random_table(seed, kind, rows=100)
    bent = X.assign(n1=np.exp(9 * X["n1"]), n2=X["n2"] ** 3 * 1e-9)
    plain, changed = (
        {
            path: (feature, groups, n)
            for path, (feature, _, groups, n) in outline(estimator(kind).fit(rows, y)).items()
        }
        for rows in (X, bent)
    )
    assert plain == changed


def test_outliers_that_defeat_the_quick_sort_change_nothing(monkeypatch):
    rng = np.random.default_rng(0)
    x = rng.integers(0, 300, 500).astype(float)
    x[:20], x[20] = np.nan, 300
    y = np.sin(np.nan_to_num(x) / 9) + rng.normal(size=500) > 0
    plain = dtviz.CARTClassifier().fit(x[:, None], y).predict_proba(x[:, None])
    quick, assign_ranks = [], setup.assign_ranks
    monkeypatch.setattr(setup, "assign_ranks", lambda *given: quick.append(assign_ranks(*given)) or quick[-1])
    x[20] = 1e30
    np.testing.assert_array_equal(dtviz.CARTClassifier().fit(x[:, None], y).predict_proba(x[:, None]), plain)
    assert quick == [False]


def large_table(kind, blanks, text=True):
    X, y = random_table(2, kind, rows=CELLS_WORTH_THREADS // 10, blanks=blanks)
    noise = np.random.default_rng(0).normal(size=(len(X), 8)) + X[["n1"]].fillna(2).to_numpy()
    return pd.concat([X if text else X[["n1", "n2"]], pd.DataFrame(noise).add_prefix("x")], axis=1), y


@pytest.mark.parametrize(
    ("kind", "blanks", "text", "pruning"),
    [
        ("id3", 0.05, True, None),
        ("c45", 0.05, True, None),
        ("j48", 0, True, dtviz.EBP()),
        ("cart", 0, True, None),
        ("cart", 0, True, dtviz.EBP()),
        ("cart", 0, False, dtviz.EBP()),
        ("regression", 0, True, dtviz.CCP(0.001)),
        ("rpart", 0, True, None),
        ("rpart-regression", 0.05, True, None),
    ],
)
def test_threads_give_the_plain_tree(kind, blanks, text, pruning, monkeypatch):
    X, y = large_table(kind, blanks, text)
    probe = X[:500].mask(np.random.default_rng(1).random((500, X.shape[1])) < 0.3)
    settings = {"max_depth": 4 if kind == "id3" else 9, "pruning": pruning}
    quick = estimator(kind, **settings).fit(X, y)
    found = answers(quick, X), answers(quick, probe), quick.to_dict()
    monkeypatch.setattr(grower, "CELLS_WORTH_THREADS", np.inf)
    plain = estimator(kind, **settings).fit(X, y)
    np.testing.assert_array_equal(
        found[0], np.concatenate([answers(plain, X[:9000]), answers(plain, X[9000:])])
    )
    np.testing.assert_array_equal(found[1], answers(plain, probe))
    assert found[2] == plain.to_dict()


def test_fits_on_several_threads_do_not_disturb_each_other():
    def fit(job):
        kind, seed = job
        model = estimator(kind, pruning=dtviz.CCP(0.002)).fit(*random_table(seed, kind, rows=600))
        return outline(model), answers(model, probe_rows(seed)).tolist()

    jobs = [(kind, seed) for kind in KINDS for seed in range(2)]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(fit, jobs)) == list(map(fit, jobs))
