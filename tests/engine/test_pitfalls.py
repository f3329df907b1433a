"""Small tables of the kinds that make tree tools crash or answer wrongly."""

import pickle
from xml.etree import ElementTree

import numpy as np
import pytest

import dtviz
from dtviz.data.encoding import unseen_categories
from dtviz.data.roles import default_features
from dtviz.draw.layout import run_graphviz
from tests.engine.trees import estimator, pruners_for, read, walk
from tests.shared import TABLES

each_algorithm = pytest.mark.parametrize("kind", ["id3", "c45", "cart"])


def cart(name, target, **settings):
    return dtviz.CARTClassifier(**settings).fit(*read(name, target))


def pictured(model):
    """The text of our own picture, and of Graphviz's rendering of our DOT."""
    pictures = model.to_svg(), run_graphviz(model.to_dot(), "svg")
    lines = [ElementTree.fromstring(svg).iterfind(".//{*}text") for svg in pictures]
    return [" ".join("".join(line.itertext()) for line in texts) for texts in lines]


@each_algorithm
def test_an_unseen_category_gets_the_majority_answer(kind):
    model = estimator(kind).fit(*read("unseen-category.csv", "renewed"))
    new = dtviz.read_table(TABLES / "unseen-category-new.csv")
    assert model.predict(new).tolist() == ["no", "yes", "yes"]
    assert unseen_categories(model.project_.tree.schema.columns, new) == {"channel": {"web": 1}}


def test_close_big_numbers_stay_apart():
    model = cart("close-big-numbers.csv", "result")
    assert (model.to_dict()["threshold"], model.get_n_leaves()) == (20240131.5, 2)
    new = dtviz.read_table(TABLES / "close-big-numbers-new.csv")
    assert model.predict(new).tolist() == ["pass", "pass", "fail"]
    assert all("up to 20,240,131" in text and "20,240,132 or more" in text for text in pictured(model))


def test_tiny_thresholds_are_exact():
    model = cart("tiny-thresholds.csv", "effect")
    thresholds = [node["threshold"] for _, node in walk(model.to_dict()) if "children" in node]
    assert sorted(thresholds) == [0.0000013, 0.0000017]
    assert model.score(*read("tiny-thresholds.csv", "effect")) == 1
    assert all("0.0000013" in text and "0.0000017" in text for text in pictured(model))


@pytest.mark.parametrize("convention", ["textbook", "rpart"])
@pytest.mark.parametrize(
    ("name", "target", "means", "error"),
    [
        ("tiny-target.csv", "strain", ["0.000000001", "0.000000003"], 1e-18),
        ("huge-target.csv", "total", ["1000000000000.1", "1000000000002.1"], 1),
    ],
)
def test_the_scale_of_a_target_does_not_matter(name, target, means, error, convention):
    model = dtviz.CARTRegressor(convention=convention).fit(*read(name, target))
    root = model.to_dict()
    assert (root["threshold"], model.get_n_leaves()) == (2.5, 2)
    assert [(leaf["mean"], leaf["sse"]) for leaf in root["children"]] == [(float(m), 0) for m in means]
    assert root["sse"] / root["n"] == pytest.approx(error, rel=1e-3, abs=0)
    assert all(mean in text.replace(",", "") for mean in means for text in pictured(model))


def test_none_and_na_are_categories():
    X, y = read("none-is-a-category.csv", "claim")
    model = dtviz.CARTClassifier().fit(X, y)
    assert (model.to_dict()["feature"], model.to_dict()["n"]) == ("insurance", 9)
    assert model.candidates()["known"].tolist() == [1, 1]
    assert model.predict(X[X["insurance"] == "None"]).tolist() == ["yes"] * 3


@each_algorithm
def test_special_characters_are_drawn_as_they_are(kind):
    model = estimator(kind).fit(*read("special-characters.csv", "R&D {team}"))
    assert model.get_n_leaves() == 3
    literal = ['size "A" <cm>', "<5", '12" & up', "new\\old\\", "<low>", 'a|b & "c"', "x\\N"]
    for text in pictured(model):
        assert [piece for piece in literal if piece not in text] == []


def test_a_table_saved_as_gbk():
    X, y = read("chinese-gbk.csv", "出游")
    model = dtviz.CARTClassifier().fit(X, y)
    assert (model.to_dict()["feature"], model.to_dict()["n"]) == ("天气", 8)
    assert set(model.predict(X[X["天气"] == "雨"])) == {"不去"}
    assert all("天气" in text and "不去" in text for text in pictured(model))


@each_algorithm
def test_numeric_classes_keep_their_codes_and_counts(kind):
    X, y = read("class-codes.csv", "grade")
    model = estimator(kind).fit(X, y)
    assert list(map(str, model.classes_)) == ["2", "7", "10"]
    assert model.to_dict()["counts"] == [3, 4, 5]
    assert list(map(str, model.predict(X.drop_duplicates()))) == ["10", "2", "7"]


@each_algorithm
def test_one_class_gives_one_leaf(kind):
    for pruning in [None, *pruners_for(kind)]:
        model = estimator(kind, pruning=pruning).fit(*read("one-class.csv", "status"))
        rows = 4 if pruning == dtviz.REP() else 6
        assert model.to_dict() == {"n": rows, "counts": [rows], "label": "ok", "stop": "pure"}
        assert model.feature_importances_.tolist() == [0, 0]
        assert model.pruning_path().to_numpy().tolist() == [[0, 1, 0]]
        assert not model.candidates()["chosen"].any()
    assert all("ok" in text for text in pictured(model))


@each_algorithm
def test_no_useful_split(kind):
    X, y = read("no-useful-split.csv", "outcome")
    model = estimator(kind).fit(X, y)
    np.testing.assert_allclose(model.predict_proba(X), [[1 / 3, 2 / 3]] * 6)
    table = model.candidates().set_index("feature")
    assert table["gain_ratio"][["shift", "speed"]].tolist() == [0, 0]
    assert table["reason"]["plant"] == "one_value"


def test_rows_with_a_blank_are_used():
    model = cart("blank-feature.csv", "late")
    root = model.to_dict()
    assert (root["feature"], root["threshold"]) == ("income", 22)
    assert sum(child["n"] for child in root["children"]) == 10
    assert all(np.isfinite(node.get("threshold", 0)) for _, node in walk(root))


def test_dates_are_cut_as_dates():
    table = dtviz.read_table(TABLES / "ids-and-dates.csv")
    assert default_features(table, "on_time") == ("ordered",)
    model = dtviz.CARTClassifier().fit(table[["ordered"]], table["on_time"])
    day = model.to_dict()["threshold"][:10]
    assert "2024-02-27" <= day < "2024-03-05"
    assert model.get_n_leaves() == 2
    assert all(day in text for text in pictured(model))
    assert model.predict(dtviz.read_table(TABLES / "ids-and-dates-new.csv")).tolist() == ["no", "yes"]


@pytest.mark.parametrize(("cost", "last"), [("impurity", 0.18), ("error", 0.2)])
def test_every_alpha_offered_can_be_applied(cost, last):
    grown = cart("pruning-alphas.csv", "passed")
    path = grown.pruning_path(cost)
    assert (grown.get_n_leaves(), path["leaves"].tolist()) == (3, [2, 1])
    assert path["alpha"].tolist() == [0, pytest.approx(last)]
    roots = [
        cart("pruning-alphas.csv", "passed", pruning=dtviz.CCP(a, cost)).to_dict() for a in (0, 1e-6, last)
    ]
    assert [len(list(walk(root))) for root in roots] == [3, 3, 1]
    assert (roots[1]["threshold"], roots[2]["label"]) == (2.5, "no")


def test_a_very_deep_tree():
    X, y = read("deep-tree.csv", "side")
    model = dtviz.CARTClassifier().fit(X, y)
    for one in (model, pickle.loads(pickle.dumps(model))):
        assert (one.get_depth(), one.score(X, y)) == (1199, 1)
    deepest = max((path for path, _ in walk(model.to_dict())), key=len)
    assert model.candidates(deepest[:-1])["chosen"].tolist() == [True]
    assert model.pruning_path()["leaves"].iloc[[0, -1]].tolist() == [1200, 1]
    assert model.to_dot().count("->") == 2398
    assert "2,399" in model.to_svg()
    for pruning in pruners_for("cart"):
        assert len(dtviz.CARTClassifier(pruning=pruning).fit(X, y).pruning_decisions()) > 0
