"""Seeded tables, and ways to walk and compare trees."""

import numpy as np
import pandas as pd
import pytest

import dtviz
from tests.engine.oracle import Oracle, as_rows
from tests.shared import TABLES

KINDS = {
    "id3": (dtviz.ID3Classifier, {}),
    "c45": (dtviz.C45Classifier, {}),
    "cart": (dtviz.CARTClassifier, {}),
    "regression": (dtviz.CARTRegressor, {}),
    "j48": (dtviz.C45Classifier, {"convention": "j48"}),
    "rpart": (dtviz.CARTClassifier, {"convention": "rpart"}),
    "rpart-regression": (dtviz.CARTRegressor, {"convention": "rpart"}),
}
TEXTBOOK = ["id3", "c45", "cart", "regression"]
CLASSIFIERS = [kind for kind in KINDS if "regression" not in kind]


def estimator(kind, **settings):
    make, own = KINDS[kind]
    return make(**own, **settings)


def pruners_for(kind):
    anywhere = [dtviz.CCP(0.02), dtviz.CCP(cost="error"), dtviz.REP()]
    return anywhere + ([dtviz.PEP(), dtviz.MEP(), dtviz.EBP()] if kind in CLASSIFIERS else [])


def read(name, target):
    table = dtviz.read_table(TABLES / name)
    return table.drop(columns=target), table[target]


def random_table(seed, kind, rows=40, blanks=None):
    """Few distinct values, so ties abound; related columns, so surrogates do. Odd seeds have blanks."""
    rng = np.random.default_rng(seed)
    hidden = rng.normal(size=rows)

    def levels(count):
        return np.clip(
            np.rint((hidden * rng.choice([-1, 1]) + rng.normal(size=rows) + 2) * count / 5), 0, count - 1
        )

    columns = {
        "n1": levels(9) / 2,
        "c1": np.array(list("dbeac"))[levels(5).astype(int)],
        "n2": levels(4) - 2,
        "c2": np.array(list("xzy"))[levels(3).astype(int)],
    }
    X = pd.DataFrame({name: columns[name] for name in rng.permutation(list(columns)).tolist()})
    X = X.mask(rng.random(X.shape) < (0.2 * (seed % 2) if blanks is None else blanks))
    if "regression" in kind:
        return X, pd.Series(levels(12))
    return X, pd.Series(np.array(list("pqrs"))[levels(2 + seed % 3).astype(int)])


def probe_rows(seed):
    """New rows with blanks, unseen categories and unseen numbers."""
    X, _ = random_table(seed + 1000, "cart", 25, blanks=0.3)
    X.loc[:3, "c1"], X.loc[3:6, "n1"] = "new", 1.25
    return X


def oracle_for(kind, X, y, **settings):
    regression = kind == "regression"
    return Oracle("cart" if regression else kind, as_rows(X, y), regression, **settings)


def answers(model, X):
    return model.predict_proba(X) if hasattr(model, "predict_proba") else model.predict(X)[:, None]


def walk(root):
    """Yield the path and the dictionary of every node."""
    stack = [((), root)]
    while stack:
        path, node = stack.pop()
        yield path, node
        stack += [((*path, b), child) for b, child in enumerate(node.get("children", []))]


def outline(model):
    """The tests and sizes of a tree, without the last digits that depend on the order of summing."""
    return {
        path: (node.get("feature"), node.get("threshold"), node.get("groups"), round(node["n"] + 1e-8, 6))
        for path, node in walk(model.to_dict())
    }


def assert_same_as_oracle(model, oracle, root, probe):
    ours, theirs = dict(walk(model.to_dict())), dict(walk(root))
    for path in sorted(ours.keys() & theirs.keys(), key=len):
        our, their = ours[path], theirs[path]
        if oracle.regression:
            expected = len(their["rows"]), their["answer"][0], oracle.mass(their["rows"])
            assert (our["n"], our["mean"], our["sse"]) == pytest.approx(expected), path
        else:
            assert our["counts"] == pytest.approx(oracle.counts(their["rows"])), path
        for name in ("feature", "threshold", *(["groups"] if oracle.algorithm != "id3" else [])):
            assert our.get(name) == their.get(name), path
        surrogates = [{k: v for k, v in test.items() if k != "test"} for test in our.get("surrogates", [])]
        assert surrogates == their.get("surrogates", []), path
    assert ours.keys() == theirs.keys()
    expected = [oracle.predict(root, row) for row in as_rows(probe)]
    np.testing.assert_allclose(answers(model, probe), expected, atol=1e-9)
