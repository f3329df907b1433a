"""Odd columns work, and what cannot work is refused in words."""

import datetime

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import dtviz
from tests.engine.trees import KINDS, answers, estimator, pruners_for

Y = [0, 0, 0, 0, 1, 1, 1, 1]
X = pd.DataFrame({"x": np.arange(8.0), "c": list("abababab")})
TWO_VALUES = {
    "bool": pd.Series([False, True]),
    "nullable bool": pd.Series([False, True], dtype="boolean"),
    "category": pd.Series(["b", "a"], dtype=pd.CategoricalDtype(["b", "unused", "a"])),
    "numeric category": pd.Series([10, 2], dtype="category"),
    "nullable integer": pd.Series([1, 2], dtype="Int64"),
    "nullable float": pd.Series([0.5, 1.5], dtype="Float32"),
    "string": pd.Series(["a", "b"], dtype="string"),
    "mixed": pd.Series([1, "one"]),
    "date": pd.Series(pd.to_datetime(["2024-01-01", "2024-01-02"])),
    "date objects": pd.Series([datetime.date(1066, 10, 14), datetime.date(2500, 1, 1)]),
    "zoned time": pd.Series(
        pd.to_datetime(["2024-01-01 10:00:00", "2024-01-01 10:00:01"]).tz_localize("UTC")
    ),
    "duration": pd.Series(pd.to_timedelta([1, 2], unit="h")),
    "enormous": pd.Series([-1.7e308, 1.7e308]),
    "adjacent floats": pd.Series([1.0, np.nextafter(1.0, 2)]),
    "subnormal": pd.Series([0.0, 5e-324]),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", TWO_VALUES)
def test_any_kind_of_column_separates_its_two_values(name):
    column = TWO_VALUES[name].repeat(4).reset_index(drop=True)
    too_close_for_j48 = name in ("adjacent floats", "subnormal")
    for kind in (kind for kind in KINDS if not (kind == "j48" and too_close_for_j48)):
        for rows in (column, column.reindex(range(9))):  # the second has a blank
            frame = rows.to_frame("v")
            model = estimator(kind).fit(frame, [*Y, 1][: len(rows)])
            assert np.rint(model.predict(frame)[:8]).tolist() == Y, kind
            assert model.candidates(feature="v")["chosen"].tolist() == [True], kind
            assert model.to_dict()["feature"] == "v"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("blank", [np.nan, None, pd.NaT])
@pytest.mark.parametrize("kind", KINDS)
def test_a_wholly_blank_column_changes_nothing(kind, blank):
    rows = X.assign(blank=blank)
    model = estimator(kind).fit(rows, Y)
    assert model.to_dict() == estimator(kind).fit(X, Y).to_dict()
    assert model.candidates().iloc[-1][["feature", "reason"]].tolist() == ["blank", "one_value"]
    assert model.candidates(feature="blank").empty
    assert model.predict(rows).tolist() == Y


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS)
def test_one_row_gives_one_leaf(kind):
    for pruning in [None, *pruners_for(kind)]:
        model = estimator(kind, pruning=pruning).fit(X[:1], [7])
        assert model.predict(X).tolist() == [7] * 8
        assert model.candidates()["reason"].tolist() == ["one_value"] * 2


def test_a_fold_with_only_blank_rows_does_not_stop_rparts_cross_validation():
    model = estimator("rpart", pruning=dtviz.CCP()).fit([[1.0], [np.nan], [np.nan]], [0, 1, 1])
    assert model.predict([[1.0]]).tolist() == [0]


def test_rows_without_a_target_are_dropped():
    y = ["a", None, "a", "a", "b", "b", np.nan, "b"]
    model = dtviz.CARTClassifier().fit(X, y)
    assert (model.to_dict()["counts"], model.score(X, y)) == ([3, 3], 1)


@pytest.mark.parametrize("y", [[False, True], [1.0, 2.0], [-1, 1], ["10", "2"]])
def test_classes_keep_their_type(y):
    predicted = dtviz.CARTClassifier().fit([[0], [1]], y).predict([[0], [1]]).tolist()
    assert [(value, type(value)) for value in predicted] == [(value, type(value)) for value in y]


def test_columns_are_matched_by_name_and_rows_by_position():
    model = dtviz.CARTClassifier().fit(X.set_axis(range(8, 0, -1)), pd.Series(Y))
    assert model.predict(X[["c", "x"]].assign(extra=1)).tolist() == Y
    assert answers(model, X[:0]).shape == (0, 2)


def test_changing_the_array_after_fitting_changes_nothing():
    rows, y = np.arange(8.0)[:, None], np.array(Y, float)
    model = dtviz.CARTRegressor().fit(rows, y)
    rows[:], y[:] = 0, 0
    assert model.predict([[0], [7]]).tolist() == [0, 1]
    assert model.project_.table.frame.values.tolist() == [[row, Y[row]] for row in range(8)]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("convention", "j48"),
        ("convention", None),
        ("max_depth", -1),
        ("max_depth", 2.5),
        ("max_depth", True),
        ("min_samples_split", 1),
        ("min_samples_leaf", 0),
        ("min_samples_leaf", 0.1),
        ("min_gain", -1),
        ("min_gain", np.nan),
        ("min_impurity", "0.1"),
        ("class_weight", "even"),
        ("class_weight", {0: -1}),
        ("class_weight", [1, 2]),
        ("class_weight", (1, 2)),
        ("class_weight", np.array([1, 2])),
        ("pruning", "ccp"),
        ("pruning", dtviz.CCP),
        ("random_state", -1),
        ("random_state", 2**32),
        ("random_state", "seed"),
    ],
)
def test_a_bad_parameter_is_refused_by_name(name, value):
    with pytest.raises(dtviz.DtvizError, match=name):
        dtviz.CARTClassifier(**{"pruning": dtviz.CCP(), name: value}).fit(X, Y)


def fitted():
    return dtviz.CARTClassifier().fit(X, Y)


REFUSALS = [
    ("bad_number", lambda: dtviz.CCP(-0.1)),
    ("bad_choice", lambda: dtviz.CCP(cost="gini")),
    ("bad_share", lambda: dtviz.REP(1)),
    ("bad_number", lambda: dtviz.MEP(-1)),
    ("bad_confidence", lambda: dtviz.EBP(0.6)),
    ("bad_whole_number", lambda: dtviz.ID3Classifier(bins=1).fit(X, Y)),
    ("no_such_setting", lambda: dtviz.CARTClassifier().set_params(pruning__alpha=0.1)),
    ("no_such_setting", lambda: dtviz.CARTClassifier(pruning="ccp").set_params(pruning__alpha=0.1)),
    ("unknown_class", lambda: dtviz.CARTClassifier(class_weight={"z": 2}).fit(X, Y)),
    ("no_rows_count", lambda: dtviz.CARTClassifier(class_weight={0: 0, 1: 0}).fit(X, Y)),
    ("lengths_differ", lambda: dtviz.CARTClassifier().fit(X, Y[:3])),
    ("no_rows", lambda: dtviz.CARTClassifier().fit(X, [None] * 8)),
    ("no_rows", lambda: dtviz.CARTClassifier().fit(X[:0], [])),
    ("no_features", lambda: dtviz.CARTClassifier().fit(X[[]], Y)),
    ("repeated_column", lambda: dtviz.CARTClassifier().fit(X[["x", "x"]], Y)),
    ("infinite_value", lambda: dtviz.CARTClassifier().fit(X.assign(x=np.inf), Y)),
    ("infinite_value", lambda: dtviz.CARTRegressor().fit(X, [np.inf] * 8)),
    ("target_not_numeric", lambda: dtviz.CARTRegressor().fit(X, X["c"])),
    ("too_many_classes", lambda: dtviz.CARTClassifier().fit(np.ones((300, 1)), np.arange(300))),
    ("bad_input", lambda: dtviz.C45Classifier().fit(X, X["x"] / 3)),
    ("bad_input", lambda: dtviz.CARTClassifier().fit(X["x"], Y)),
    ("bad_input", lambda: dtviz.CARTClassifier().fit(X, X)),
    ("bad_input", lambda: dtviz.CARTClassifier().fit([[1, 2], [3]], [0, 1])),
    ("bad_input", lambda: dtviz.CARTClassifier().fit(sparse.eye(8).tocsr(), Y)),
    ("not_fitted", lambda: dtviz.CARTClassifier().predict(X)),
    ("columns_absent", lambda: fitted().predict(X[["c"]])),
    ("column_count", lambda: fitted().predict([[1]])),
    ("not_a_number", lambda: fitted().predict(X.assign(x="many"))),
    ("no_such_node", lambda: fitted().candidates((0, 0))),
    ("no_such_node", lambda: fitted().candidates("left")),
    ("no_such_node", lambda: fitted().candidates(0)),
    ("no_such_column", lambda: fitted().candidates(feature="z")),
    ("bad_choice", lambda: fitted().pruning_path("gini")),
]


@pytest.mark.parametrize(("code", "attempt"), REFUSALS, ids=[code for code, _ in REFUSALS])
def test_what_cannot_work_is_refused(code, attempt):
    with pytest.raises(dtviz.DtvizError) as refusal:
        attempt()
    assert refusal.value.code == code


def test_a_loaded_model_matches_columns_named_like_an_arrays(tmp_path):
    frame = pd.DataFrame({"x0": [1, 2, 3, 4], "x1": [9, 8, 1, 0]})
    dtviz.save(dtviz.CARTClassifier().fit(frame, list("aabb")), tmp_path / "a.dtviz")
    assert dtviz.load(tmp_path / "a.dtviz").predict(frame[["x1", "x0"]].assign(id=1)).tolist() == list("aabb")


def test_one_and_zero_weigh_true_and_false():
    model = dtviz.CARTClassifier(class_weight={0: 1, 1: 3}).fit([[1], [1]], [False, True])
    assert model.predict_proba([[1]]).tolist() == [[0.25, 0.75]]
