"""Fitting, pruning and predicting against the peers: warm, from the DataFrame to the result."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import dtviz
from benchmarks import peers, tables
from benchmarks.tables import seconds

ROWS = 100_000


def report(work: str, ours: float, peer: str, theirs: float | None) -> None:
    if theirs is None:
        print(f"{work:44} {peer} is not installed: skipped", flush=True)
    else:
        print(f"{work:44} {ours:6.3f} s  {peer:13} {theirs:6.2f} s  {theirs / ours:5.1f}×", flush=True)


@contextmanager
def one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def against_our_own(work: str, ours: float, plain: float) -> None:
    print(f"{work:44} {ours:6.3f} s  {ours / plain:5.2f}× the time", flush=True)


def weights_and_tests() -> None:
    weights = np.random.default_rng(0).lognormal(size=ROWS)
    classes, numbers = tables.classification(ROWS), tables.regression(ROWS)
    for work, model, table in (
        ("CART", dtviz.CARTClassifier(), classes),
        ("CART, 10 classes", dtviz.CARTClassifier(), tables.classification(ROWS, 10)),
        ("CART, regression", dtviz.CARTRegressor(), numbers),
        ("C4.5 as J48", dtviz.C45Classifier(convention="j48", pruning=dtviz.EBP()), classes),
    ):
        plain, weighted = (seconds(partial(model.fit, *table, given), 7) for given in (None, weights))
        against_our_own(f"{work}, with row weights", weighted, plain)
    for kind, table in (("Classifier", classes), ("Regressor", numbers)):
        times = {
            name: seconds(partial(getattr(dtviz, name + kind)().fit, *table), 7)
            for name in ("CART", "CHAID", "CTree")
        }
        for name in ("CHAID", "CTree"):
            against_our_own(f"{name}{kind}, against full CART", times[name], times["CART"])
    own_time = seconds(partial(dtviz.CTreeClassifier().fit, *classes), 7)
    report("ctree, 100,000 × 20", own_time, "partykit", peers.ctree_time(*classes))


def main() -> None:
    X, y = tables.classification(ROWS)
    trees = [
        ("CART, 50,000 × 20, full depth", tables.classification(ROWS // 2), None),
        ("CART, 100,000 × 20, full depth", (X, y), None),
        ("CART, depth 8", (X, y), 8),
        ("CART, 10 classes", tables.classification(ROWS, 10), None),
        ("CART, regression", tables.regression(ROWS), None),
    ]
    for work, table, depth in trees:
        kinds = (dtviz.CARTClassifier, DecisionTreeClassifier)
        ours, theirs = (dtviz.CARTRegressor, DecisionTreeRegressor) if "regression" in work else kinds
        own_time = seconds(partial(ours(max_depth=depth).fit, *table))
        report(work, own_time, "scikit-learn", seconds(partial(theirs(max_depth=depth).fit, *table), 2))

    their_time = seconds(lambda: DecisionTreeClassifier().fit(X, y), 2)
    with one_core():
        own_time = seconds(partial(dtviz.CARTClassifier().fit, X, y), 7)
    report("CART, 100,000 × 20, on one core", own_time, "scikit-learn", their_time)

    own_time = seconds(lambda: dtviz.CARTClassifier().fit(X, y))
    report("CART, 100,000 × 20, full depth", own_time, "rpart", peers.rpart(X, y))
    report("CART, 100,000 × 20, full depth", own_time, "YDF", peers.ydf(X, y))

    mixed = tables.mixed(ROWS)
    own_time = seconds(lambda: dtviz.CARTClassifier(convention="rpart").fit(*mixed))
    report("CART, half categories, 10% blanks", own_time, "rpart", peers.rpart(*mixed))

    own_time = seconds(lambda: dtviz.C45Classifier(convention="j48", pruning=dtviz.EBP()).fit(X, y))
    report("C4.5 as J48, pruned", own_time, "J48", peers.j48(X, y))

    own_time = seconds(lambda: dtviz.CARTClassifier().fit(X, y).pruning_path())
    their_time = seconds(lambda: DecisionTreeClassifier().cost_complexity_pruning_path(X, y), 2)
    report("CCP sequence, with the fit", own_time, "scikit-learn", their_time)

    many = tables.classification(10 * ROWS)
    some = [part[:ROWS] for part in many]
    models = dtviz.CARTClassifier().fit(*some), DecisionTreeClassifier().fit(*some)
    own_time, their_time = (seconds(partial(model.predict, many[0])) for model in models)
    report("Predict 1,000,000 rows", own_time, "scikit-learn", their_time)
    weights_and_tests()
