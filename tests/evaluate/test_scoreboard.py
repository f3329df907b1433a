import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_predict, cross_val_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from dtviz import steer
from dtviz.data.table import Table
from dtviz.errors import DtvizError
from dtviz.evaluate import noise
from dtviz.evaluate.auc import ranking_losses
from dtviz.evaluate.contenders import opening_contenders
from dtviz.evaluate.curves import roc_and_lift
from dtviz.evaluate.headline import headline
from dtviz.evaluate.predictions import Scheme
from dtviz.evaluate.scoreboard import scoreboard
from dtviz.explain.verdicts import measured_on, score_verdicts
from dtviz.grow.recipe import Recipe
from dtviz.i18n import LANGUAGES, Translator
from dtviz.progress import listening
from dtviz.project import Project
from dtviz.prune.methods import CCP, EBP, MEP, PEP, REP

SHALLOW = {"max_depth": 2, "min_samples_leaf": 20}  # no ties, so scikit-learn grows the same tree


def opening(project):
    return [contender.project(project) for contender in opening_contenders(project)]


def test_class_scores_equal_scikit_learns_on_the_same_folds(numbers, project_of):
    tree, guess = scoreboard([project_of(numbers, recipe=Recipe(**SHALLOW))], Scheme()).entries
    X, y, folds = numbers.iloc[:, :-1], numbers.y, StratifiedKFold(5, shuffle=True, random_state=0)
    peer = DecisionTreeClassifier(**SHALLOW)
    answers = cross_val_predict(peer, X, y, cv=folds)
    expected = {
        "accuracy": metrics.accuracy_score(y, answers),
        "spread": cross_val_score(peer, X, y, cv=folds).std(ddof=1),
        "balanced": metrics.balanced_accuracy_score(y, answers),
        "f1": metrics.f1_score(y, answers, average="macro"),
        "auc": cross_val_score(peer, X, y, cv=folds, scoring="roc_auc").mean(),
        "depth": 2,
    }
    assert {name: tree.scores[name] for name in expected} == pytest.approx(expected)
    assert guess.scores["accuracy"] == pytest.approx(
        cross_val_score(DummyClassifier(), X, y, cv=folds).mean()
    )
    assert guess.scores["auc"] == 0.5


def test_regression_scores_equal_scikit_learns(amounts, project_of):
    scores = scoreboard([project_of(amounts, "regression", recipe=Recipe(**SHALLOW))], Scheme()).best.scores
    folds = KFold(5, shuffle=True, random_state=0)
    answers = cross_val_predict(DecisionTreeRegressor(**SHALLOW), amounts.iloc[:, :-1], amounts.y, cv=folds)
    errors = answers - amounts.y
    expected = [
        np.sqrt((errors**2).mean()),
        errors.abs().mean(),
        1 - (errors**2).mean() / amounts.y.var(ddof=0),
    ]
    assert [scores[name] for name in ("rmse", "mae", "r2")] == pytest.approx(expected)


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_the_hold_out_and_the_file_give_the_score_shown_beside_the_tree(credit, algorithm):
    held = credit.with_preset("practical", algorithm).with_recipe(class_weight=(("bad", 5),))
    frame = credit.table.frame
    filed = held.changed(table=Table(frame.iloc[:700]), test_table=Table(frame.iloc[700:]))
    for project, method, rows in ((held, "holdout", 250), (filed, "file", 300)):
        board, shown = scoreboard([project], Scheme(method)), headline(project)
        assert (board.best.scores["accuracy"], board.best.scores["cost"]) == (shown.value, shown.cost)
        assert board.entries[1].scores["cost"] == shown.baseline_cost
        assert str(rows) in measured_on(board, project, Translator())


def test_a_costly_class_is_missed_less_and_costs_are_totalled(credit):
    plain = credit.with_preset("practical", "cart")
    boards = [scoreboard([p], Scheme()) for p in (plain, plain.with_recipe(class_weight=(("bad", 5),)))]
    truth = credit.table.frame["class"].to_numpy()[boards[0].best.predictions.tested.rows]
    said = [np.array(["bad", "good"])[board.best.predictions.answers] for board in boards]
    missed = [((truth == "bad") & (answers == "good")).sum() for answers in said]
    assert missed[1] < missed[0] / 2
    assert boards[1].best.scores["cost"] == 5 * missed[1] + ((truth == "good") & (said[1] == "bad")).sum()
    assert boards[1].best.scores["f1"] == pytest.approx(metrics.f1_score(truth, said[1], pos_label="bad"))
    assert boards[1].entries[1].scores["cost"] == 700  # refusing every loan loses the 700 good ones


@pytest.mark.parametrize("pruning", [None, CCP(), REP(), PEP(), MEP(), EBP()], ids=repr)
def test_with_shuffled_labels_every_pipeline_stays_at_chance(credit, project_of, pruning):
    labels = np.random.default_rng(3).permutation(["a", "b"] * 500)
    frame = credit.table.frame.iloc[:, :-1].assign(name=[f"n{i}" for i in range(1000)], y=labels)
    start = project_of(frame, size=pruning)
    styles = [
        ("id3", "textbook"),
        ("c45", "textbook"),
        ("c45", "j48"),
        ("cart", "textbook"),
        ("cart", "rpart"),
    ]
    projects = [start.changed(recipe=Recipe(*style)) for style in styles]
    for entry in scoreboard(projects, Scheme(), ensembles=pruning is None).entries:
        assert entry.scores["accuracy"] == pytest.approx(0.5, abs=0.05)  # three standard errors


@pytest.mark.parametrize("method", ["folds", "holdout"])
@pytest.mark.parametrize(
    "labels", [list("aaaaaabbbbbc"), list("aaaaaaaaaaaa"), list("abcdefghijkk")], ids="".join
)
def test_awkward_classes_are_still_scored(project_of, labels, method):
    frame = pd.DataFrame({"x": np.arange(12.0), "blank": np.nan, "kind": ["u", "v", None] * 4, "y": labels})
    projects = opening(project_of(frame, test_share=0.5))
    board = scoreboard(projects, Scheme(method, 2), ensembles=method == "folds")
    assert method == "holdout" or sorted(board.best.predictions.tested.rows) == list(range(12))
    assert all(0 <= entry.scores["accuracy"] <= 1 for entry in board.entries)
    assert all(score_verdicts(board, "ABC", Translator(language)) for language in LANGUAGES)


def test_rows_that_cannot_score_are_refused_by_name(loan, project_of):
    with pytest.raises(DtvizError, match="too few rows"):
        scoreboard([project_of(loan.table.frame.iloc[:1])], Scheme())
    with pytest.raises(DtvizError, match="approved"):
        scoreboard([loan.changed(test_table=Table(loan.table.frame.iloc[:, :-1]))], Scheme("file"))


def test_the_fold_test_allows_for_overlap():
    gaps = np.array([0.02, 0.03, 0.01, 0.04, 0.00])
    # The mean 0.02 over sqrt((1/5 + 1/4) * 0.00025) is t = 1.886, where the plain test has 2.83.
    assert noise.corrected_fold_test(gaps) == pytest.approx(2 * stats.t.sf(1.8856, 4), abs=1e-4)
    assert stats.ttest_1samp(gaps, 0).pvalue < noise.LEVEL < noise.corrected_fold_test(gaps)


def test_the_row_test_is_mcnemars_or_the_paired_t_test():
    assert noise.row_test(np.array([1.0] * 8 + [-1] + [0] * 50)) == pytest.approx(2 * (1 + 9) / 2**9)
    gaps = np.random.default_rng(0).normal(0.2, 1, 80)
    assert noise.row_test(gaps) == pytest.approx(stats.ttest_1samp(gaps, 0).pvalue)


def test_two_folds_that_agree_by_one_row_prove_nothing():
    assert noise.p_value(np.array([1.0, 0, 0, 1, 0, 0]), np.zeros(6), [slice(0, 3), slice(3, 6)]) == 0.5


def test_verdicts_tell_noise_from_a_real_gap(amounts, project_of):
    start = project_of(amounts, "regression")
    projects = [start.with_recipe(max_depth=depth) for depth in (1, 5, 6)]
    verdicts = score_verdicts(
        scoreboard(projects, Scheme(), ensembles=True), ["stump", "5", "6"], Translator()
    )
    assert "over stump is more than noise" in verdicts[0]
    assert "is within the noise" in verdicts[0]
    assert "clearly beats always" in verdicts[1]
    assert verdicts[3].startswith("Gradient boosting is clearly better")


def test_under_the_rates_goal_trees_are_ranked_by_their_auc(credit):
    board = scoreboard(opening(credit.with_goal("rates")), Scheme())
    assert board.best.scores["auc"] == max(entry.scores["auc"] for entry in board.entries)
    trees, guessing = score_verdicts(board, "abc", Translator())
    assert f"an AUC of {board.best.scores['auc']:.3f}" in trees
    assert "clearly beats always giving the same answer (an AUC of 0.500)" in guessing


def test_ranking_losses_have_delongs_variance(credit):
    outcome = scoreboard([credit.with_recipe(**SHALLOW)], Scheme("holdout")).best.predictions
    has, chance = outcome.tested.target == 0, outcome.chance_of(0)
    wins = (np.sign(chance[has][:, None] - chance[~has]) + 1) / 2  # every pair
    losses = ranking_losses(outcome, [0])
    assert losses.mean() == pytest.approx(1 - wins.mean())
    delong = wins.mean(axis=1).var() / has.sum() + wins.mean(axis=0).var() / (~has).sum()
    assert losses.var() / len(losses) == pytest.approx(delong, rel=1e-5)


def test_the_area_under_the_drawn_curve_is_the_auc_in_the_table(credit):
    for entry in scoreboard(opening(credit.with_preset("practical")), Scheme()).entries:
        roc, _ = roc_and_lift(entry.predictions, 0)
        assert np.trapezoid(roc.y, roc.x) == pytest.approx(entry.scores["auc"], abs=2e-4)


def test_an_edited_tree_is_marked_optimistic(loan):
    board = scoreboard([loan, steer.with_leaf(loan, 0)], Scheme())
    assert [entry.optimistic for entry in board.entries] == [False, True, False]
    assert "mine: the scores are optimistic" in score_verdicts(board, ["theirs", "mine"], Translator())[-1]


def test_work_reports_progress_can_be_stopped_and_is_not_repeated(credit, monkeypatch):
    fits, refit = [], Project.refit
    monkeypatch.setattr(Project, "refit", lambda *arguments: fits.append(1) or refit(*arguments))

    def stop(stage, done):
        raise InterruptedError

    with listening(stop), pytest.raises(InterruptedError):
        scoreboard(opening(credit), Scheme())
    assert len(fits) < 5
    shares = []
    with listening(lambda stage, done: shares.append(done)):
        scoreboard(opening(credit), Scheme())
    assert shares == sorted(shares) and shares[-1] == 1
    fits.clear()
    scoreboard(opening(credit), Scheme())
    scoreboard(opening(credit)[:2], Scheme())
    assert fits == []
