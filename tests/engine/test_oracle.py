"""The compiled grower against the plain one, on random small tables."""

import numpy as np
import pandas as pd
import pytest

from tests.engine.trees import (
    TEXTBOOK,
    assert_same_as_oracle,
    estimator,
    oracle_for,
    probe_rows,
    random_table,
    walk,
)

SETTINGS = [{}, {}, {"min_samples_leaf": 3}, {"max_depth": 3, "min_samples_split": 7}, {}]


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("kind", TEXTBOOK)
def test_the_tree_and_its_predictions_are_the_oracles(kind, seed):
    X, y = random_table(seed, kind, rows=8 + 2 * seed)
    settings = SETTINGS[seed % 5]
    if seed % 5 == 4 and kind != "regression":
        settings = {"class_weight": {"p": 2.5, "q": 0.7}}
    oracle = oracle_for(kind, X, y, **settings)
    assert_same_as_oracle(estimator(kind, **settings).fit(X, y), oracle, oracle.grow(), probe_rows(seed))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", TEXTBOOK)
def test_every_columns_score_at_every_node_is_the_oracles(kind, seed):
    X, y = random_table(seed, kind)
    model, oracle = estimator(kind, max_depth=3).fit(X, y), oracle_for(kind, X, y, max_depth=3)
    for path, node in walk(oracle.grow()):
        if "children" in node:
            found = {name: oracle.candidate(node["rows"], name) for name in X}
            expected = {name: best[0] for name, best in found.items() if best}
            scores = model.candidates(path).set_index("feature")["score"].dropna()
            assert scores.to_dict() == pytest.approx(expected, abs=1e-9), path


@pytest.mark.parametrize("seed", range(8))
def test_cuts_that_the_search_rules_out_unseen_are_none_of_the_oracles(seed):
    """Long columns are scanned in blocks, and a lopsided split's surrogates only near the ends."""
    random = np.random.default_rng(seed)
    hidden = random.normal(size=240)
    noisy = hidden[:, None] * [1, -1, 1, -1] + random.normal(size=(240, 4)) * [0.2, 0.3, 0.5, 1.0]
    steps = 8 ** (1 + seed % 2)  # a power of two keeps the midpoints exact
    X = pd.DataFrame(np.rint(noisy * steps) / steps, columns=["n1", "n2", "n3", "n4"])
    X = X.mask(random.random(X.shape) < 0.05 * (seed % 3))
    y = pd.Series(np.where((abs(hidden) > 1.5) ^ (random.random(240) < 0.04), "p", "q"))
    settings = {"max_depth": 4, "class_weight": {"p": 2.5, "q": 0.7} if seed > 4 else {}}
    oracle = oracle_for("cart", X, y, **settings)
    assert_same_as_oracle(estimator("cart", **settings).fit(X, y), oracle, oracle.grow(), X)
