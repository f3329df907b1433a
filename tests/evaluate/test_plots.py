import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import permutation_importance
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, validation_curve
from sklearn.tree import DecisionTreeClassifier

from dtviz.data.table import Table
from dtviz.evaluate import curves, probes
from dtviz.evaluate.predictions import Scheme, tree_predictions
from dtviz.evaluate.stability import Stability, root_stability
from dtviz.explain.verdicts import stability_text
from dtviz.grow.recipe import Recipe
from dtviz.i18n import Translator

SHALLOW = {"max_depth": 3, "min_samples_leaf": 20}  # no ties, so scikit-learn grows the same tree


def test_each_cell_of_the_confusion_matrix_lists_its_own_rows(credit):
    outcome = tree_predictions(credit.with_recipe(max_depth=3), Scheme())
    matrix = curves.confusion(outcome)
    assert matrix.sum(axis=1).tolist() == [300, 700]
    for (truth, answer), count in np.ndenumerate(matrix):
        rows = curves.rows_in_cell(outcome, truth, answer)
        assert credit.table.frame["class"].iloc[rows].tolist() == [["bad", "good"][truth]] * count


def test_a_class_that_only_the_test_file_has_gets_a_line_of_its_own(loan):
    frame = loan.table.frame.assign(ID=range(16, 31), approved=["maybe", None, *["yes"] * 13])
    outcome = tree_predictions(loan.changed(test_table=Table(frame)), Scheme("file"))
    assert curves.confusion(outcome).sum(axis=1).tolist() == [0, 13, 1]
    assert curves.rows_in_cell(outcome, 2, 1).tolist() == [0]
    assert curves.roc_and_lift(outcome, 0) is None


def test_roc_and_lift_follow_the_chances(credit):
    outcome = tree_predictions(credit.with_recipe(**SHALLOW), Scheme("holdout"))
    has, chance = outcome.tested.target == 0, outcome.chance_of(0)
    roc, lift = curves.roc_and_lift(outcome, 0)
    assert np.trapezoid(roc.y, roc.x) == pytest.approx(roc_auc_score(has, chance))
    assert lift.y[0] == pytest.approx(has[chance == chance.max()].mean() / has.mean())
    assert lift.y[-1] == pytest.approx(1)


def test_error_against_depth_equals_scikit_learns_validation_curve(numbers, project_of):
    (found,) = probes.depth_errors([project_of(numbers, recipe=Recipe(**SHALLOW))], Scheme())
    training, unseen = validation_curve(
        DecisionTreeClassifier(min_samples_leaf=20),
        numbers.iloc[:, :-1],
        numbers.y,
        param_name="max_depth",
        param_range=[1, 2, 3],
        cv=StratifiedKFold(5, shuffle=True, random_state=0),
    )
    assert found.training[1:4] == pytest.approx(1 - training.mean(axis=1))
    assert found.unseen[1:4] == pytest.approx(1 - unseen.mean(axis=1))
    assert found.depths.tolist() == list(range(len(found.depths))) and found.depths[-1] > 3


def test_importances_agree_with_scikit_learn(numbers, project_of):
    limits = SHALLOW | {"max_depth": 2}  # on half the rows, the third level has ties
    project = project_of(numbers, recipe=Recipe(**limits), test_share=0.5)
    (found,) = probes.importances([project], Scheme("holdout"))
    training, test = numbers.iloc[project.training_rows.rows], numbers.iloc[project.test_rows.rows]
    peer = DecisionTreeClassifier(**limits).fit(training.iloc[:, :-1], training.y)
    shuffled = permutation_importance(peer, test.iloc[:, :-1], test.y, n_repeats=30, random_state=0)
    assert found.impurity == pytest.approx(peer.feature_importances_)
    assert found.permutation == pytest.approx(shuffled.importances_mean, abs=0.03)
    assert found.permutation.max() > 0.1


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_regions_show_the_rule_behind_the_rows_with_few_points(project_of, algorithm):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"z": 0, "x": random.integers(0, 8, 4000), "kind": random.choice(list("pqr"), 4000)})
    frame["y"] = (frame.x > 3) & (frame.kind == "q")
    (found,) = probes.regions([project_of(frame, recipe=Recipe(algorithm))], "x", "kind")
    assert found.answers.tolist() == [[0] * 8, [0] * 4 + [1] * 4, [0] * 8]
    assert len(found.points) == curves.MOST_POINTS


def test_stability_tells_a_clear_winner_from_twins_and_from_noise(project_of):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 12))).add_prefix("x")
    clear, twins, noise = (
        root_stability([project_of(table)])[0]
        for table in (
            frame.assign(y=frame.x3 > 0),
            frame.assign(twin=frame.x3, y=frame.x3 > 0),
            frame.assign(y=[0, 1] * 100),
        )
    )
    assert clear.shares[3] == 1
    assert twins.shares[[3, 12]].tolist() == [0.5, 0.5]
    assert "its first question is no accident" in stability_text("CART", clear, Translator())
    assert "no steady first question" in stability_text("CART", noise, Translator())


def test_a_near_tie_for_the_first_question_is_not_called_likely():
    text = stability_text("CART", Stability(("a", "b"), np.array([0.51, 0.49]), 100), Translator())
    assert "no steady first question" in text
