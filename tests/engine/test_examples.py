"""The figures of three textbook tables."""

import pytest

import dtviz
from tests.engine.trees import estimator, read

LOAN = {  # gain, gain ratio, best two-way Gini
    "年龄": (0.083007, 0.052372, 0.44),
    "有工作": (0.323650, 0.352447, 0.32),
    "有自己的房子": (0.419973, 0.432538, 0.266667),
    "信贷情况": (0.362990, 0.231854, 0.32),
}


def about(value):
    return pytest.approx(value, abs=5e-7)


@pytest.mark.parametrize("feature", LOAN)
def test_the_loan_tables_scores(feature):
    X, y = read("loan.csv", "类别")
    gain, ratio, gini = LOAN[feature]
    for kind, expected in [
        ("id3", {"score": gain, "gain": gain, "gain_ratio": ratio}),
        ("c45", {"score": ratio, "gain": gain, "gain_ratio": ratio}),
        ("cart", {"score": 0.48 - gini, "gini": gini}),
    ]:
        model = estimator(kind).fit(X.drop(columns="ID"), y)
        line = model.candidates().set_index("feature").loc[feature]
        own = model.candidates(feature=feature).sort_values("score").iloc[-1]
        assert line[list(expected)].to_dict() == about(expected)
        assert own[list(expected)].to_dict() == about(expected)


@pytest.mark.parametrize("kind", ["id3", "c45", "cart"])
def test_all_three_grow_the_same_loan_tree(kind):
    X, y = read("loan.csv", "类别")
    model = estimator(kind).fit(X.drop(columns="ID"), y)
    root = model.to_dict()
    no_house, house = root["children"]
    assert (root["feature"], root["groups"], house["label"]) == ("有自己的房子", [["否"], ["是"]], "是")
    assert (no_house["feature"], no_house["groups"]) == ("有工作", [["否"], ["是"]])
    assert [child["label"] for child in no_house["children"]] == ["否", "是"]
    assert model.get_n_leaves() == 3


def test_an_id_fools_the_gain_but_not_the_gain_ratio():
    X, y = read("loan.csv", "类别")
    X = X.astype({"ID": "str"})
    id3 = dtviz.ID3Classifier().fit(X, y)
    best = id3.candidates().iloc[0]
    assert (best["feature"], best["gain"], best["gain_ratio"]) == ("ID", about(0.970951), about(0.248523))
    assert id3.pruning_path()["cost"].iloc[-1] == about(0.970951)  # the root's entropy
    assert dtviz.C45Classifier().fit(X, y).to_dict()["feature"] == "有自己的房子"


def by_lone_job(model, score):
    """Each way to halve three jobs sets one against the rest."""
    every = model.candidates(feature="职业")
    assert len(every) == 3
    lone = [min(label.split(" | "), key=len) for label in every["split"]]
    return dict(zip(lone, zip(every[score], every["reason"], strict=True), strict=True))


def test_marriage_by_tv_habits():
    model = dtviz.CARTClassifier().fit(*read("tv-habits.csv", "婚姻情况"))
    assert by_lone_job(model, "gini") == {
        "学生": (about(0.404762), "lower_score"),
        "老师": (about(0.485714), "skipped"),
        "上班族": (about(0.342857), "lower_score"),
    }
    best = model.candidates().iloc[0]
    assert (best["feature"], best["threshold"], best["gini"]) == ("年龄", 19.5, about(0.228571))


def test_age_by_tv_habits():
    model = dtviz.CARTRegressor().fit(*read("tv-habits.csv", "年龄"))
    assert by_lone_job(model, "sse") == {
        "学生": (about(303), "lower_score"),
        "老师": (about(827.3), "skipped"),
        "上班族": (about(239.3), "chosen"),
    }
    root = model.to_dict()
    assert (root["sse"], root["groups"]) == (about(828), [["上班族"], ["学生", "老师"]])


def test_id3_takes_the_second_of_two_tests():
    model = dtviz.ID3Classifier().fit(*read("two-tests.csv", "label"))
    assert model.candidates()[["feature", "gain", "chosen"]].to_numpy().tolist() == [
        ["T2", about(0.295807), True],
        ["T1", about(0.073104), False],
    ]
    assert model.pruning_path()["cost"].iloc[-1] == about(1)
