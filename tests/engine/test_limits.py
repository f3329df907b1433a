"""Tables and settings at the edge end in a tree or a refusal, in bounded memory."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.data.encoding import encode
from dtviz.grow import budget, grower
from dtviz.progress import listening
from dtviz.tree import routing
from tests.export.test_code import module_of, run_in_sqlite
from tests.shared import TABLES

SMALL, CLASSES = pd.DataFrame({"x": [1, 2, 3, 4]}), list("aabb")


def mostly_blank(rows):
    random = np.random.default_rng(0)
    X, y = random.random((rows, 5)), random.integers(0, 2, rows)
    X[random.random(X.shape) < 0.6] = np.nan
    return X, y


def refusal(work):
    with pytest.raises(dtviz.DtvizError) as caught:
        work()
    return caught.value


def test_pieces_do_not_keep_room_for_the_widest_column(monkeypatch):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"postcode": random.integers(0, 500, 5000).astype(str), "x": random.random(5000)})
    y = random.integers(0, 10, 5000)
    dtviz.ID3Classifier().fit(X[:50], y[:50])
    monkeypatch.setattr(grower, "CELLS_WORTH_THREADS", 0)
    tracemalloc.start()
    try:
        assert dtviz.ID3Classifier().fit(X, y).get_n_leaves() > 1500
        assert tracemalloc.get_traced_memory()[1] < 15e6  # room in every piece would be over 50 MB
    finally:
        tracemalloc.stop()


def test_many_classes_allow_fewer_nodes():
    random = np.random.default_rng(0)
    X = pd.DataFrame({name: random.integers(0, 1000, 8000).astype(str) for name in "pq"})
    error = refusal(lambda: dtviz.ID3Classifier().fit(X, random.integers(0, 100, 8000)))
    assert (error.code, error.parameters) == ("tree_too_large", {"limit": 200_000})


@pytest.mark.parametrize("threads_from", [0, 10**9])
def test_copies_of_rows_with_blanks_are_limited(monkeypatch, threads_from):
    X, y = mostly_blank(1000)
    monkeypatch.setattr(grower, "CELLS_WORTH_THREADS", threads_from)
    monkeypatch.setattr(budget, "MOST_COPIES_SEARCHED", 100_000)
    assert refusal(lambda: dtviz.C45Classifier().fit(X, y)).code == "too_many_blanks"
    assert dtviz.C45Classifier(max_depth=3).fit(X, y).get_depth() == 3
    assert dtviz.C45Classifier().fit(np.random.default_rng(1).random(X.shape), y).get_depth() > 20


def test_hopeless_growth_is_given_up_early(monkeypatch):
    X, y = mostly_blank(10_000)  # needs about 100,000,000 cells of copies
    monkeypatch.setattr(budget, "MOST_COPIES_SEARCHED", 100_000_000)
    monkeypatch.setattr(budget, "HOPELESS_PACE", 0.1)
    shares = []
    with listening(lambda stage, done: shares.append(done)):
        assert refusal(lambda: dtviz.C45Classifier().fit(X, y)).code == "too_many_blanks"
    assert max(shares, default=0) < 0.5
    assert dtviz.C45Classifier(max_depth=3).fit(X, y).get_depth() == 3


def test_slow_growth_reports_its_progress():
    shares = []
    with listening(lambda stage, done: shares.append(done)):
        dtviz.C45Classifier().fit(*mostly_blank(5000))
    assert shares and shares == sorted(shares) and 0 < shares[0] <= shares[-1] < 1


def test_blended_rows_are_answered_in_small_batches(monkeypatch):
    X, y = mostly_blank(300)
    model = dtviz.C45Classifier().fit(X, y)
    tree, frame = model.project_.tree, pd.DataFrame(X, columns=list(model.project_.features))
    monkeypatch.setattr(routing, "BATCH_CELLS", 2000)
    sizes = [len(batch.rows) for batch in routing.all_arrivals(tree, encode(tree.schema, frame))]
    assert len(sizes) > 3 and max(sizes) <= 1000
    expected = [module_of(model)["predict_proba"](row)[1] for row in frame[::10].to_dict("records")]
    assert model.predict_proba(X)[::10, 1] == pytest.approx(expected)


@pytest.mark.parametrize("scale", [1e80, 1e99, 1e-100])
@pytest.mark.parametrize("goal", ["answers", "rates"])
def test_the_targets_size_changes_no_pruning(scale, goal):
    random = np.random.default_rng(0)
    X = random.random((120, 2))
    y = 2 * (X[:, 0] > 0.5) + random.random(120)
    usual, scaled = (dtviz.CARTRegressor(pruning=dtviz.CCP(), goal=goal).fit(X, y * s) for s in (1, scale))
    assert scaled.predict(X) / scale == pytest.approx(usual.predict(X))


@pytest.mark.parametrize("confidence", [1e-17, 5e-324])
def test_a_tiny_confidence_prunes_everything(confidence):
    assert dtviz.C45Classifier(pruning=dtviz.EBP(confidence)).fit(SMALL, CLASSES).get_n_leaves() == 1


@pytest.mark.parametrize("weight", [1e308, 1e-320])
def test_a_weight_that_would_overflow_is_refused(weight):
    model = dtviz.CARTClassifier(class_weight={"a": weight})
    assert refusal(lambda: model.fit(SMALL, CLASSES)).code == "extreme_weight"


@pytest.mark.parametrize("day", ["10000-01-01", "0000-06-01", "400000-01-01"])
def test_a_year_that_cannot_be_shown_is_refused(day):
    X = pd.DataFrame({"d": np.array(["2024-01-01", day], "datetime64[s]")})
    error = refusal(lambda: dtviz.CARTClassifier().fit(X, ["a", "b"]))
    assert (error.code, error.parameters["row"]) == ("year_out_of_range", 2)


@pytest.mark.parametrize("estimator", [dtviz.ID3Classifier, dtviz.CARTClassifier])
@pytest.mark.parametrize("last", ["9999-12-31", "9999-12-31T23:59:59.5"])
def test_the_calendars_ends_are_shown_and_saved(estimator, last, tmp_path):
    X = pd.DataFrame({"d": np.array(["0001-01-01", last], "datetime64[us]")})
    model = estimator().fit(X, ["a", "b"])
    dtviz.save(model, tmp_path / "m.dtviz")
    assert dtviz.load(tmp_path / "m.dtviz").to_rules() == model.to_rules()
    assert run_in_sqlite(model, X) == ["a", "b"] == [module_of(model)["predict"]({"d": d}) for d in X["d"]]


def test_blanks_grow_no_chain():
    table = dtviz.read_table(TABLES / "blank-chain" / "train.csv")
    model, complete = dtviz.CARTClassifier().fit(table[["marker"]], table["state"]), table.dropna()
    assert model.get_n_leaves() <= 4 and model.score(complete, complete["state"]) == 1
    assert "one_target" in [model.candidates((branch,))["reason"][0] for branch in (0, 1)]
    numbers = (table["state"] == "well") * 1.5
    assert dtviz.CARTRegressor().fit(table[["marker"]], numbers).get_n_leaves() <= 4
