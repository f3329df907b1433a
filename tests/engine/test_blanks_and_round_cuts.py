"""The tree for rates: a blank is an answer, and cuts are round."""

import sqlite3
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import dtviz
from dtviz import steer
from dtviz.api.estimators import estimator_for
from dtviz.data.round_numbers import roundest
from dtviz.evaluate.policy import Policy
from dtviz.explain.case import Case
from dtviz.export.project_file import project_bytes, read_project
from dtviz.grow.alternatives import alternatives
from dtviz.grow.kernels.records import Reason
from dtviz.i18n import Translator
from dtviz.tree.conditions import leaf_conditions
from dtviz.tree.split import Cut

CLASSIFIERS = [dtviz.CARTClassifier, dtviz.C45Classifier, dtviz.ID3Classifier, dtviz.CTreeClassifier]
EVERY = [*CLASSIFIERS, dtviz.CARTRegressor, dtviz.CTreeRegressor]


def holed(seed, rows=600):
    """Blanks that go with low values, with high ones, with a category, or that tell on their own."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "low": random.normal(3000, 900, rows).round(3),
            "high": random.integers(0, 90, rows).astype(float),
            "alone": random.normal(size=rows).round(2),
            "plan": random.choice(list("abcd"), rows),
            "level": pd.Categorical(random.choice(list("xyz"), rows), list("xyz"), ordered=True),
            "tick": "ticked",
        }
    )
    X = X.mask(random.random(X.shape) < [0.15, 0.2, 0.25, 0.02 + 0.1 * (seed % 2), 0.2, 0.5])
    pulls = [
        ~(X.low > 2500),
        ~(X.high < 60),
        X.alone.isna(),
        ~X.plan.isin(["a", "b"]),
        X.level != "x",
        X.tick.isna(),
    ]
    return X, np.column_stack(pulls) @ random.permutation([2, 1.5, 1, 1, 0.7, 0.7]) + random.normal(
        0, 0.7, rows
    )


def grown(make, seed, **settings):
    X, y = holed(seed)
    y = y if "Regressor" in make.__name__ else pd.qcut(y, 2 + seed // 2 % 2, labels=False)
    weights = np.random.default_rng(seed).uniform(0.5, 2, len(X)) if seed % 3 == 2 else None
    return make(goal="rates", min_samples_leaf=20, max_depth=4, **settings).fit(X, y, weights), X


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("make", EVERY)
def test_the_table_scores_the_very_split_that_is_made(make, seed):
    project = grown(make, seed)[0].project_
    tree = project.tree
    assert len(tree) > 3 and not tree.blends and (tree.nodes["n_splits"] <= 1).all()
    for node in np.flatnonzero(~tree.is_leaf):
        search = project.search(node)
        made = search.candidates[0]
        assert (made.reason, made.split, made.known) == (Reason.CHOSEN, tree.split(node), pytest.approx(1))
        np.testing.assert_allclose(made.branches[:, 0], tree.statistics[tree.children(node), 0], atol=1e-9)
        for listed in search.candidates if "CTree" not in make.__name__ else ():
            if listed.split is not None and listed.reason != Reason.BRANCH_TOO_SMALL:
                assert search.measured(listed.split).score == pytest.approx(listed.score, abs=1e-9)
        every, by = alternatives(search, made.column), search.figures.decrease
        for index in range(0, len(every), max(len(every) // 7, 1)):
            assert getattr(search.measured(every.split(index)), by) == pytest.approx(
                every.scores[by][index], abs=1e-9
            )


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("regression", [False, True])
def test_blanks_go_where_scikit_learn_sends_them(regression, seed):
    """Values of one digit are as round as can be, so the cut is the best one too."""
    random = np.random.default_rng(seed)
    x = np.where(random.random(2000) < 0.2, np.nan, random.integers(1, 5, 2000))
    y = np.where(np.isnan(x), [0, 2.5, 1, 8][seed % 4], 2.5 * (x > 2)) + random.normal(size=2000)
    ours, theirs = (
        (dtviz.CARTRegressor, DecisionTreeRegressor)
        if regression
        else (dtviz.CARTClassifier, DecisionTreeClassifier)
    )
    X, y = x[:, None], y if regression else y > 1.2 + 3 * (seed % 4 == 3)
    models = ours(goal="rates", max_depth=1).fit(X, y), theirs(max_depth=1).fit(X, y)
    np.testing.assert_allclose(
        *(model.predict(X) if regression else model.predict_proba(X) for model in models)
    )


@pytest.mark.parametrize("seed", range(4))
def test_the_best_grouping_with_the_blank_is_that_of_brute_force(seed):
    X, y = holed(seed)
    y, cells = pd.qcut(y, 2 + seed % 2, labels=False), X["plan"].fillna("?")
    root = dtviz.CARTClassifier(goal="rates", min_samples_leaf=1).fit(X[["plan"]], y).candidates().loc[0]

    def mass(part):
        return len(part) - (np.bincount(part) ** 2).sum() / len(part)

    sides = (cells.isin(some) for size in (1, 2) for some in combinations("abcd?", size))
    assert root["gini"] == pytest.approx(min(mass(y[side]) + mass(y[~side]) for side in sides) / len(y))


@pytest.mark.parametrize("make", CLASSIFIERS)
@pytest.mark.parametrize("value", [512.5, "Price"])
def test_a_column_whose_blanks_are_the_whole_story_is_found(make, value):
    random = np.random.default_rng(0)
    blank = random.random(400) < 0.3
    X = pd.DataFrame(
        {"told": np.where(blank, None, value), "age": random.integers(18, 80, 400)}
    ).infer_objects()
    model = make(goal="rates", pruning=dtviz.CCP()).fit(X, random.random(400) < np.where(blank, 0.6, 0.06))
    assert (
        model.to_dict()["feature"] == "told"
        and "told is blank" in model.segments(outcome=True).loc[0, "conditions"]
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("make", EVERY)
def test_sql_python_and_a_saved_file_answer_alike_from_the_columns_shown(make, seed):
    model, X = grown(make, seed)
    X = pd.concat(
        [X, holed(seed + 50)[0].mask(np.random.default_rng(0).random(X.shape) < 0.2)], ignore_index=True
    )
    expected = pytest.approx(model.predict(X).tolist())
    tree = model.project_.tree
    shown = X[sorted({tree.schema.names[tree.split(node).column] for node in np.flatnonzero(~tree.is_leaf)})]
    database = sqlite3.connect(":memory:")
    shown.to_sql("data", database, index=False)
    assert [row[-1] for row in database.execute(model.to_sql())] == expected
    exec(model.to_python(), module := {})
    assert [module["predict"](row) for row in shown.to_dict("records")] == expected
    for with_table in (False, True):
        opened = read_project(project_bytes(model.project_, with_table=with_table), "a.dtviz")
        assert opened.has_working == with_table and estimator_for(opened).to_rules() == model.to_rules()


@pytest.mark.parametrize("make", EVERY)
def test_the_conditions_of_a_rule_pick_out_its_rows(make):
    project = grown(make, 1)[0].project_
    values = project.fit.training.dataset.values
    for leaf, conditions in leaf_conditions(project.tree).items():
        fits = [[c.blank if np.isnan(x) else c.holds(x) for x in values[c.column]] for c in conditions]
        assert np.all(fits, axis=0).sum() == project.tree.rows[leaf]


def test_where_training_had_no_blank_one_follows_the_larger_branch():
    x = np.arange(200.0)
    for make in CLASSIFIERS:
        model = make(goal="rates", max_depth=1).fit(x[:, None], x >= 150)
        assert model.predict_proba([[np.nan]]).tolist() == [[1, 0]]


def test_a_case_with_a_blank_gives_that_as_its_reason():
    X = pd.DataFrame({"score": [np.nan] * 40 + list(range(160))})
    tree = dtviz.CARTClassifier(goal="rates").fit(X, ["bad"] * 40 + ["good"] * 160).project_.tree
    case = Case.of(Policy.bare(tree), {})
    assert "score is blank" in case.reasons(Translator()) and not case.unknowns(Translator())


def test_a_typed_cut_sends_the_blanks_where_they_score_best():
    project = grown(dtviz.CARTClassifier, 0)[0].project_
    split = project.search(0).with_blanks_placed(Cut(0, (2600.0,)))
    tree = steer.with_split(project, 0, split).tree
    assert split.blanks == 0 and tree.split(0) == split
    assert tree.rows[1] == (~(project.table.frame["low"] > 2600)).sum()


@pytest.mark.parametrize("make", [dtviz.CARTClassifier, dtviz.C45Classifier, dtviz.CTreeClassifier])
def test_a_noisy_cut_is_round_and_a_clean_one_stays_clean(make):
    random = np.random.default_rng(0)
    x = random.uniform(0, 9000, 3000).round(3)
    noisy = make(goal="rates", max_depth=1).fit(
        x[:, None], random.random(3000) < np.where(x > 2980, 0.4, 0.2)
    )
    assert noisy.to_dict()["threshold"] == 3000
    clean = make(goal="rates", max_depth=1).fit(x[:, None], x > 2980)
    assert clean.score(x[:, None], x > 2980) == 1 and clean.to_dict()["threshold"] % 1 == 0


@pytest.mark.parametrize("seed", range(8))
def test_rounding_gives_up_no_more_than_it_may(seed):
    model, _ = grown(dtviz.CARTRegressor, 3 * seed)
    every, tree = model.candidates(feature="low"), model.project_.tree
    own = model.candidates().set_index("feature").loc["low", "score"]
    luck, best = (
        tree.impurity[0] / tree.rows[0],
        every.loc[every["reason"] != "branch_too_small", "score"].max(),
    )
    penalty = model.project_.search(0).best_of(0).penalty
    assert best - own <= 0.02 * (best + penalty) + luck + 1e-12


@pytest.mark.parametrize(
    ("lower", "upper", "expected"),
    [
        (2807.1, 3100, 3000),
        (2, 1000, 500),
        (0.25, 0.35, 0.3),
        (-3, 7, 0),
        (49, 50, 49),
        (-0.71, -0.69, -0.7),
        (1.9, 3, 2),
    ],
)
def test_the_roundest_number_in_a_gap(lower, upper, expected):
    assert roundest(np.array([lower], float), np.array([upper], float)).tolist() == [expected]


def test_the_first_tree_has_twelve_leaves_at_most_unless_its_first_question_has_more():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"x": random.normal(size=8000), "town": random.integers(0, 16, 8000).astype(str)})
    smooth = dtviz.recommend(X[["x"]], X["x"] + random.normal(0, 0.1, 8000), goal="rates")
    y = random.random(8000) < X["town"].astype(int) / 16
    wide = dtviz.C45Classifier(goal="rates", pruning=dtviz.CCP()).fit(X, y)
    assert 8 <= smooth.get_n_leaves() <= 12 and (wide.get_n_leaves(), wide.get_depth()) == (16, 1)
