import joblib
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_diabetes, load_iris
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_predict
from sklearn.tree import DecisionTreeRegressor

import dtviz
from benchmarks import accuracy
from dtviz.data.table import Table
from dtviz.evaluate.recommend import recommend_project
from dtviz.explain.verdicts import recommendation_text
from dtviz.i18n import Translator
from tests.shared import needs_shared


@needs_shared
def test_the_classic_tables_reach_the_peers_accuracy_with_few_leaves():
    mean = accuracy.report(accuracy.classic_tables())
    assert (round(mean["J48 right %"], 1), round(mean["J48 leaves"], 1)) == (80.4, 24.2)  # as Weka scores
    assert mean["right %"] >= 80.4
    assert mean["leaves"] < 20


def test_other_tables_come_within_a_point_of_j48_with_fewer_leaves():
    mean = accuracy.report(accuracy.other_tables())
    assert mean["right %"] >= mean["J48 right %"] - 1
    assert mean["leaves"] < mean["J48 leaves"]


def test_held_out_rows_choose_nothing(credit):
    project = credit.with_preset("practical").with_recipe(class_weight=(("bad", 3),))
    frame = credit.table.frame.copy()
    held = project.test_rows.rows
    frame.iloc[held, :-1] = frame.iloc[held[::-1], :-1].to_numpy()
    found, again = recommend_project(project), recommend_project(project.changed(table=Table(frame)))
    assert found.options == again.options
    assert (found.rows, found.project.test_share) == (750, 0.25)
    assert found.project.recipe.class_weight == (("bad", 3),)
    assert recommend_project(found.project).options is found.options


def test_every_option_has_the_size_that_its_settings_give(credit):
    for option in recommend_project(credit).options:
        assert credit.changed(recipe=option.recipe, size=option.pruning).tree.n_leaves == option.leaves


def test_an_options_error_is_its_cross_validated_error(credit):
    found = recommend_project(credit)
    X, y = credit.table.frame.iloc[:, :-1], credit.table.frame["class"]
    j48 = dtviz.C45Classifier(convention="j48", pruning=dtviz.EBP())
    errors = [
        (cross_val_predict(j48, X, y, cv=StratifiedKFold(10, shuffle=True, random_state=seed)) != y).mean()
        for seed in range(3)
    ]
    (option,) = [o for o in found.options if (o.recipe.algorithm, o.pruning) == ("c45", dtviz.EBP())]
    assert option.error == pytest.approx(np.mean(errors))


def test_with_shuffled_labels_the_choice_stays_at_chance_and_says_so(numbers):
    X, y = numbers.iloc[:, :-1], np.random.default_rng(0).permutation([0, 1] * 300)
    right = []
    for training, test in KFold(5).split(X):
        model = dtviz.recommend(X.iloc[training], y[training])
        right.append(model.score(X.iloc[test], y[test]))
        assert "always giving the same answer" in model.reason_
    assert np.mean(right) == pytest.approx(0.5, abs=0.06)


def test_the_result_is_an_ordinary_estimator_with_a_reason():
    X, y = load_iris(return_X_y=True)
    model = dtviz.recommend(X, y)
    assert clone(model).fit(X, y).to_dict() == model.to_dict()
    assert f"{model.get_n_leaves()} leaves" in model.reason_
    assert model.search_.query("chosen").leaves.item() == model.get_n_leaves()
    limited = dtviz.recommend(X, y, max_depth=1, language="zh")
    assert limited.get_depth() == 1
    assert "生长限制" in limited.reason_


def test_numbers_get_a_regression_tree_that_beats_an_unpruned_one():
    X, y = load_diabetes(return_X_y=True)
    model = dtviz.recommend(X[:300], y[:300])
    assert isinstance(model, dtviz.CARTRegressor)
    unpruned = DecisionTreeRegressor(random_state=0).fit(X[:300], y[:300])
    assert model.score(X[300:], y[300:]) > max(unpruned.score(X[300:], y[300:]), 0.25)


def test_the_loan_sample_gets_the_books_tree(loan):
    found = recommend_project(loan.changed(features=loan.features[1:]))
    assert found.project.tree.n_leaves == 3
    assert "3 leaves" in recommendation_text(found, Translator())


@pytest.mark.parametrize("y", [["a", "a", "a"], ["a", "b", None], [0.5, 0.5, 1.5]])
def test_tiny_tables_get_a_single_leaf(y):
    assert dtviz.recommend([[1], [1], [1]], y).get_n_leaves() == 1


@pytest.mark.parametrize(
    ("y", "settings", "cause"),
    [
        (["a"], {}, "too few rows"),
        ([None, None], {}, "No row has a value"),
        (["a", "b"], {"task": "ranking"}, "task cannot be"),
        ([1, 2], {"task": "regression", "class_weight": "balanced"}, "applies to classes"),
    ],
)
def test_refusals_name_the_cause(y, settings, cause):
    with pytest.raises(dtviz.DtvizError, match=cause):
        dtviz.recommend(np.zeros((len(y), 1)), y, **settings)


def test_folds_follow_the_backend_that_a_script_sets(numbers):
    X, y = numbers.iloc[:, :-1], numbers.y
    with joblib.parallel_config(backend="loky", n_jobs=2):
        elsewhere = dtviz.recommend(X, y)
    assert elsewhere.search_.equals(dtviz.recommend(X, y).search_)
