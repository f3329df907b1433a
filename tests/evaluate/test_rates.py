"""The tree that is sized for rates."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import r2_score

import dtviz
from benchmarks import rates
from dtviz import steer
from dtviz.data.dataset import answered_rows
from dtviz.explain.caveats import held_back_note
from dtviz.explain.explainer import node_sentence
from dtviz.i18n import Translator
from dtviz.prune.ranking import rank_scores
from dtviz.prune.size import Leaves
from dtviz.tree.routing import predict
from dtviz.ui.session.document import from_sample
from tests.engine.trees import walk
from tests.shared import needs_shared

t = Translator()


def table(seed, rows=2000):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.random((rows, 4)), columns=list("abcd"))
    return X.assign(state=random.integers(0, 50, rows).astype(str)), random


@needs_shared
def test_the_real_tables_reach_the_target():
    scores = rates.real_scores()
    assert scores["AUC"].mean() >= 0.775 and scores["leaves"].mean() <= 13
    assert scores["fewest"].min() >= 4 and scores["most"].max() <= 20


@needs_shared
@pytest.mark.parametrize("kind", [dtviz.ID3Classifier, dtviz.C45Classifier, dtviz.CARTClassifier])
@pytest.mark.parametrize("name", ["lending_club", "credit_data", "WVS"])
def test_every_learner_finds_a_readable_tree_that_its_candidates_explain(name, kind):
    model = kind(goal="rates", pruning=dtviz.CCP()).fit(*rates.load(rates.REAL / f"{name}.csv"))
    assert 3 <= model.get_n_leaves() <= 20
    for path, node in walk(model.to_dict()):
        assert node["n"] == 0 or node["n"] >= 20
        if "children" in node:
            candidates = model.candidates(path)
            assert (candidates["feature"][0], candidates["reason"][0]) == (node["feature"], "chosen")
            assert candidates["score"][0] == pytest.approx(candidates["score"].max())


@pytest.mark.parametrize("seed", range(6))
def test_on_noise_nothing_is_found(seed):
    X, random = table(seed, [150, 600, 2500][seed % 3])
    for y in (random.random(len(X)) < 0.15, random.integers(0, 4, len(X)), random.lognormal(size=len(X))):
        model = dtviz.recommend(X, y, goal="rates")
        assert model.get_n_leaves() == 1 and model.reason_.startswith("Nothing was found")


def test_a_rise_in_a_rare_outcome_is_kept_though_it_changes_no_label():
    X, random = table(0)
    y = random.random(len(X)) < np.where(X["b"] > 0.7, 0.2, 0.02)
    assert dtviz.recommend(X, y).get_n_leaves() == 1
    model = dtviz.recommend(X, y, goal="rates")
    root = model.to_dict()
    assert (root["feature"], root["threshold"]) == ("b", pytest.approx(0.7, abs=0.03))
    assert model.get_n_leaves() <= 4 and not model.predict(X).any()
    assert clone(model).fit(X, y).to_dict() == root and model.search_["chosen"].sum() == 1


def test_fifty_states_are_held_back_unless_they_matter():
    X, random = table(1, 1200)
    y = random.random(len(X)) < np.where(X["a"] > 0.5, 0.17, 0.09)
    assert dtviz.CARTClassifier(min_samples_leaf=24).fit(X, y).to_dict()["feature"] == "state"
    model = dtviz.CARTClassifier(goal="rates", min_samples_leaf=24).fit(X, y)
    state = model.candidates().set_index("feature").loc["state"]
    gini = 2 * y.mean() * (1 - y.mean())
    assert (model.to_dict()["feature"], state["reason"]) == ("a", "by_chance")
    assert state["score"] == pytest.approx(gini - state["gini"] - (50 - 2) * gini / len(X))
    assert "“state” looks better, but is held back: 50 categories" in node_sentence(
        model.project_.search(0), t
    )
    assert "“state” (50 categories)" in held_back_note(model.project_.tree, t)
    by_state = random.random(len(X)) < np.where(X["state"].astype(int) % 3, 0.1, 0.5)
    assert dtviz.recommend(X, by_state, goal="rates").to_dict()["feature"] == "state"


@pytest.mark.parametrize("classes", [2, 4, None])
def test_the_scores_of_each_size_are_scikit_learns(classes):
    X, random = table(2, 600)
    y = X["a"] + X["b"] + random.normal(0, 0.3, len(X))
    y = y if classes is None else pd.qcut(y, classes, labels=False)
    kind = dtviz.CARTRegressor if classes is None else dtviz.CARTClassifier
    project = kind(max_depth=5).fit(X[:400], y[:400]).project_
    sequence, rows = project.fit.sequence("impurity"), answered_rows(project.tree.schema, X.assign(y=y)[400:])
    scores = rank_scores(sequence, rows, sequence.alphas)
    for step, alpha in enumerate(sequence.alphas):
        answers = predict(sequence.prune(alpha).tree, rows.values)
        if classes is None:
            ratio = (1 - r2_score(y[400:], answers)) / (1 - r2_score(y[400:], [y[:400].mean()] * 200))
            assert scores.r2[step] == pytest.approx(1 - ratio, abs=1e-9)
        else:
            assert scores.auc[step] == pytest.approx(rates.auc(y[400:], answers.round(12)))


@pytest.mark.parametrize("y", [["a"], ["a", "a"], ["a", "b"], ["a"] * 30 + ["b"], list(range(100)) * 2])
def test_odd_targets_give_a_single_leaf(y):
    X = pd.DataFrame({"x": np.random.default_rng(0).random(len(y))})
    model = dtviz.recommend(X, y, task="classification", goal="rates")
    assert model.get_n_leaves() == 1 and "nan" not in model.reason_.lower()


def shape(project):
    tree = project.tree
    return {tree.path(node): tree.split(node) for node in np.flatnonzero(~tree.is_leaf).tolist()}


@pytest.mark.parametrize("goal", ["answers", "rates"])
@pytest.mark.parametrize("max_leaves", [None, 9])
def test_a_hand_edit_changes_only_its_own_subtree_and_counts_once(goal, max_leaves):
    project = from_sample("credit", "en").project.with_preset("practical", goal=goal)
    project = project.changed(size=Leaves(max_leaves)) if max_leaves else project
    tree = project.tree
    for node in range(1, len(tree)):
        if tree.is_leaf[node] and project.search(node).best is None:
            continue
        edited = (steer.with_one_more_level if tree.is_leaf[node] else steer.with_leaf)(project, node)
        path = tree.path(node)
        before, after = (
            {p: s for p, s in shape(one).items() if p[: len(path)] != path} for one in (project, edited)
        )
        assert before == after and edited.hand_edits == 1
        assert (path in shape(edited)) == tree.is_leaf[node]
        assert steer.without_edits(edited) == project
