"""The estimators beside scikit-learn's trees, and inside its tools."""

import pickle

import numpy as np
import pytest
from sklearn.datasets import make_classification, make_regression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.estimator_checks import check_class_weight_classifiers, parametrize_with_checks

import dtviz
from tests.engine.trees import CLASSIFIERS, KINDS, TEXTBOOK, answers, estimator, probe_rows, random_table

TESTING = [dtviz.CHAIDClassifier, dtviz.CHAIDRegressor, dtviz.CTreeClassifier, dtviz.CTreeRegressor]


def expected_failures(model):
    if type(model) in TESTING:
        return {
            "check_sample_weight_equivalence_on_dense_data": "A test must not take a weight for so many rows."
        }
    if not isinstance(model, dtviz.C45Classifier | dtviz.CARTClassifier):
        return {}
    reason = (
        "Leaves grown until pure ignore class weights. scikit-learn's tree passes only because the check "
        "sets its min_weight_fraction_leaf, which dtviz lacks."
    )
    return {"check_class_weight_classifiers": reason}


@parametrize_with_checks(
    [*map(estimator, TEXTBOOK), *(make(min_samples_split=10, min_samples_leaf=3) for make in TESTING)],
    expected_failed_checks=expected_failures,
    xfail_strict=True,
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", ["c45", "cart"])
def test_the_check_of_class_weights_passes_once_leaves_can_be_mixed(kind):
    check_class_weight_classifiers(kind, estimator(kind, min_impurity=0.01))


def numbers(classes):
    """Values that 32-bit floats hold exactly, as scikit-learn rounds to those."""
    if classes:
        shares = [0.7, 0.3] if classes == 2 else [0.6, 0.3, 0.1]
        X, y = make_classification(
            600,
            6,
            n_informative=4,
            n_redundant=0,
            n_classes=classes,
            weights=shares,
            flip_y=0.2,
            random_state=1,
        )
    else:
        X, y = make_regression(600, 6, noise=30, random_state=1)
    return X.astype(np.float32).astype(float), y


@pytest.mark.parametrize("alpha", [0.0, 0.01])
@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 0.3, 1: 2.7}, {0: 0, 1: 3}])
@pytest.mark.parametrize("classes", [2, 3])
def test_class_weights_and_importances_are_scikit_learns(classes, class_weight, alpha):
    X, y = numbers(classes)
    settings = {"max_depth": 3, "min_samples_leaf": 15, "class_weight": class_weight}
    theirs = DecisionTreeClassifier(**settings, ccp_alpha=alpha, random_state=0).fit(X, y)
    ours = dtviz.CARTClassifier(**settings, pruning=dtviz.CCP(alpha) if alpha else None).fit(X, y)
    assert ours.get_n_leaves() == theirs.get_n_leaves()
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-12)
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-12)


def test_regression_and_its_importances_are_scikit_learns():
    X, y = numbers(0)
    theirs = DecisionTreeRegressor(min_samples_leaf=12, random_state=0).fit(X, y)
    ours = dtviz.CARTRegressor(min_samples_leaf=12).fit(X, y)
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X))
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-12)


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_class_weights_change_the_label_but_not_the_real_rows(kind):
    root = estimator(kind, class_weight={"b": 5}).fit([[0]] * 4, list("aaab")).to_dict()
    assert (root["label"], root["counts"], root["rows"]) == ("b", [3, 5], 4)


def test_in_a_pipeline_cross_validation_scores_as_scikit_learns_tree():
    X, y = numbers(3)
    ours, theirs = (
        cross_val_score(
            make_pipeline(StandardScaler(), tree(max_depth=2)), X, y, cv=3, scoring="neg_log_loss"
        )
        for tree in (dtviz.CARTClassifier, DecisionTreeClassifier)
    )
    np.testing.assert_allclose(ours, theirs)


def test_a_grid_search_over_alpha_scores_as_scikit_learns_tree():
    X, y = numbers(0)
    alphas, model = [10.0, 300.0, 3000.0], dtviz.CARTRegressor(min_samples_leaf=20, pruning=dtviz.CCP())
    ours = GridSearchCV(make_pipeline(model), {"cartregressor__pruning__alpha": alphas}, cv=KFold(3)).fit(
        X, y
    )
    theirs = GridSearchCV(DecisionTreeRegressor(min_samples_leaf=20), {"ccp_alpha": alphas}, cv=KFold(3)).fit(
        X, y
    )
    np.testing.assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])
    assert ours.best_estimator_[0].pruning == dtviz.CCP(theirs.best_params_["ccp_alpha"])
    assert model.pruning == dtviz.CCP()


@pytest.mark.parametrize("kind", KINDS)
def test_a_pickled_model_is_the_same_model(kind):
    model = estimator(kind, pruning=dtviz.CCP(0.01)).fit(*random_table(1, kind))
    copy = pickle.loads(pickle.dumps(model))
    assert copy.to_dict() == model.to_dict()
    np.testing.assert_array_equal(answers(copy, probe_rows(1)), answers(model, probe_rows(1)))


@pytest.mark.parametrize("heavy", [1e3, 1e5])
@pytest.mark.parametrize("classes", [2, 3])
def test_very_uneven_class_weights_still_give_scikit_learns_cut(classes, heavy):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20_000, 3)).astype(np.float32).astype(float)
    y = np.clip((0.3 * X[:, 0] + rng.normal(size=len(X)) + classes / 2).astype(int), 0, classes - 1)
    settings = {"max_depth": 1, "class_weight": {0: heavy / 3, 1: 1 / 3}}
    theirs = DecisionTreeClassifier(**settings).fit(X, y).tree_
    ours = dtviz.CARTClassifier(**settings).fit(X, y).to_dict()
    assert (ours["feature"], ours["threshold"]) == (
        f"x{theirs.feature[0]}",
        pytest.approx(theirs.threshold[0]),
    )
