"""The five pruners: a worked example, and plain recursive versions on random tables."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.api.frames import decisions_frame
from dtviz.data.dataset import make_dataset
from dtviz.prune.rep import judge_reduced_error
from tests.engine import plain_pruners as plain
from tests.engine.oracle import as_rows
from tests.engine.trees import (
    KINDS,
    TEXTBOOK,
    answers,
    assert_same_as_oracle,
    estimator,
    oracle_for,
    probe_rows,
    pruners_for,
    random_table,
    walk,
)

R, U, V = (), (0,), (1,)
each_algorithm = pytest.mark.parametrize("kind", ["id3", "c45", "cart"])
about = partial(pytest.approx, abs=5e-5)


def worked_rows(counts=((24, 1), (1, 4), (2, 5), (2, 11))):
    """The root has children u and v; u has leaves a and b, and v has c and d. Classes are A and B."""
    rows = [
        ("uuvv"[leaf], str(leaf == 1), str(leaf == 3), label)
        for leaf, pair in enumerate(counts)
        for label, count in zip("AB", pair, strict=True)
        for _ in range(count)
    ]
    table = pd.DataFrame(rows, columns=["top", "in_b", "in_d", "y"])
    return table.drop(columns="y"), table["y"]


def decided(kind, pruning):
    return estimator(kind, pruning=pruning).fit(*worked_rows()).pruning_decisions()


def lines(decisions, *names):
    return decisions[["path", "verdict", *(names or ("as_leaf", "as_subtree"))]].to_numpy().tolist()


@each_algorithm
def test_the_worked_ccp(kind):
    path = estimator(kind).fit(*worked_rows()).pruning_path("error")
    np.testing.assert_allclose(path, [[0, 3, 0.12], [0.06, 2, 0.18], [0.24, 1, 0.42]])
    assert lines(decided(kind, dtviz.CCP(0.06, "error")), "g", "as_leaf", "as_subtree") == [
        [V, "collapse", 0, about(4 / 50), about(4 / 50)],
        [U, "collapse", about(0.06), about(5 / 50), about(2 / 50)],
        [R, "keep", about(0.24), about(21 / 50), about(9 / 50)],
    ]


def test_the_worked_ccp_by_gini():
    path = dtviz.CARTClassifier().fit(*worked_rows()).pruning_path()
    assert path["alpha"].tolist() == pytest.approx([0, 0.003165, 0.096267, 0.192533], abs=5e-7)


@each_algorithm
def test_the_worked_rep(kind):
    tree = estimator(kind).fit(*worked_rows()).project_.tree
    X, y = worked_rows([(5, 1), (2, 1), (1, 2), (0, 4)])
    decisions = judge_reduced_error(tree, make_dataset(X, list(X), y, "classification"))
    assert lines(decisions_frame(tree, decisions)) == [
        [V, "collapse", 1, 1],
        [U, "collapse", 2, 3],
        [R, "keep", 8, 3],
    ]


@each_algorithm
def test_the_worked_pep(kind):
    assert lines(decided(kind, dtviz.PEP()), "as_leaf", "corrected", "standard_error") == [
        [R, "keep", 21.5, 8, about(2.5923)],
        [U, "keep", 5.5, 3, about(1.6432)],
        [V, "collapse", 4.5, 5, about(1.9365)],
    ]


@each_algorithm
@pytest.mark.parametrize(
    ("m", "v", "u", "r"),
    [
        (None, (0.2273, 0.2467), (0.1875, 0.1093), (0.4231, 0.1565)),
        (10, (0.3267, 0.3810), (0.2300, 0.1994), (0.4200, 0.2503)),
    ],
)
def test_the_worked_mep(kind, m, v, u, r):
    assert lines(decided(kind, dtviz.MEP(m))) == [
        [V, "collapse", *map(about, v)],
        [U, "keep", *map(about, u)],
        [R, "keep", *map(about, r)],
    ]


@each_algorithm
def test_the_worked_ebp(kind):
    u, v, r = lines(decided(kind, dtviz.EBP()))
    assert u == [U, "keep", about(7.0678), about(4.7646)]
    assert v == [V, "collapse", about(5.8738), about(6.97885)]  # 3.3918 + 3.5870, before rounding
    assert (r[:2], r[3]) == ([R, "keep"], pytest.approx(4.7646 + 5.8738, abs=1e-4))


def weights_totalling_the_rows(seed, kind, y):
    if seed % 4 < 2 or kind == "regression":
        return {}
    given = dict(zip(sorted(set(y)), [2.3, 0.7, 1.0, 1.6], strict=False))
    return {"class_weight": {label: weight / y.map(given).mean() for label, weight in given.items()}}


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("kind", TEXTBOOK)
def test_pruning_on_the_training_rows_is_the_plain_recursion(kind, seed):
    X, y = random_table(seed, kind, rows=60)
    settings = weights_totalling_the_rows(seed, kind, y)
    oracle = oracle_for(kind, X, y, **settings)
    root = oracle.grow()
    expected = {
        dtviz.CCP(0.021, cost): plain.ccp(oracle, root, 0.021, cost) for cost in ("impurity", "error")
    }
    if kind != "regression":
        expected |= {
            dtviz.PEP(): plain.pep(oracle, root),
            dtviz.MEP(): plain.mep(oracle, root, None),
            dtviz.MEP(5): plain.mep(oracle, root, 5),
            dtviz.EBP(): plain.ebp(oracle, root, 0.25, True),
            dtviz.EBP(0.4, False): plain.ebp(oracle, root, 0.4, False),
        }
    probe = probe_rows(seed)
    for pruning, pruned in expected.items():
        assert_same_as_oracle(estimator(kind, pruning=pruning, **settings).fit(X, y), oracle, pruned, probe)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("kind", TEXTBOOK)
def test_rep_is_the_plain_recursion_on_rows_kept_from_growing(kind, seed):
    X, y = random_table(seed, kind, rows=90)
    settings = weights_totalling_the_rows(seed, kind, y)
    model = estimator(kind, pruning=dtviz.REP(), **settings).fit(X, y)
    held = np.isin(np.arange(90), model.project_.fit.pruning_rows.rows)
    assert held.sum() == 30
    oracle = oracle_for(kind, X[~held], y[~held], **settings)
    pruned = plain.rep(oracle, oracle.grow(), as_rows(X[held], y[held]))
    assert_same_as_oracle(model, oracle, pruned, probe_rows(seed))


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("kind", KINDS)
def test_every_pruner_shrinks_every_tree_as_its_decisions_say(kind, seed):
    X, y = random_table(seed, kind, rows=120)
    for pruning in pruners_for(kind):
        model = estimator(kind, pruning=pruning).fit(X, y)
        decisions, grown = model.pruning_decisions(), model.project_.fit.grown
        assert np.isfinite(decisions[["as_leaf", "as_subtree"]]).all(axis=None)
        assert np.isfinite(answers(model, probe_rows(seed))).all()
        assert (model.get_n_leaves() < grown.n_leaves) == (decisions["verdict"] != "keep").any()
        if "raise" not in set(decisions["verdict"]):
            verdicts = dict(zip(decisions["path"], decisions["verdict"], strict=True))
            for path, node in walk(model.to_dict()):
                assert verdicts.get(path) == (
                    "keep" if "children" in node else {"pruned": "collapse"}.get(node["stop"])
                )


@pytest.mark.parametrize("pruning", [dtviz.PEP(), dtviz.MEP(), dtviz.EBP()])
def test_pruners_that_count_errors_refuse_regression(pruning):
    with pytest.raises(dtviz.DtvizError, match="CCP or REP"):
        dtviz.CARTRegressor(pruning=pruning).fit(*random_table(0, "regression"))
