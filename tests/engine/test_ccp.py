"""The cost-complexity sequence, and the cross-validation that picks from it."""

import numpy as np
import pytest
from sklearn.base import clone

import dtviz
from dtviz.api.estimators import estimator_for
from dtviz.data.folds import folds
from dtviz.fit import Validation
from dtviz.prune.ccp import UNPRUNED
from dtviz.tree.routing import decide
from tests.engine import plain_pruners as plain
from tests.engine.trees import KINDS, TEXTBOOK, estimator, oracle_for, random_table, walk

each_cost = pytest.mark.parametrize("cost", ["impurity", "error"])


@each_cost
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", TEXTBOOK)
def test_each_step_is_the_smallest_best_of_all_subtrees(kind, seed, cost):
    X, y = random_table(seed, kind, rows=24)
    depth = 2 if kind == "id3" else 4
    oracle = oracle_for(kind, X, y, max_depth=depth)
    every = np.array(
        [(plain.cost(oracle, t, cost), len(plain.leaves(t))) for t in plain.subtrees(oracle.grow())]
    )
    model = estimator(kind, max_depth=depth).fit(X, y)
    path = model.pruning_path(cost)
    ends = [*path["alpha"][1:], 1e6]
    for step, end in zip(path.itertuples(), ends, strict=True):
        for alpha in (step.alpha, end * (1 - 1e-5)):
            totals = every @ [1, alpha]
            best = every[totals <= totals.min() + 1e-11]
            assert best[best[:, 1].argmin()].tolist() == pytest.approx([step.cost, step.leaves])
            assert model.project_.changed(size=dtviz.CCP(alpha, cost)).tree.n_leaves == step.leaves


@each_cost
@pytest.mark.parametrize("kind", TEXTBOOK)
def test_links_are_g_by_its_definition_weakest_first(kind, cost):
    X, y = random_table(3, kind)
    oracle, sequence = oracle_for(kind, X, y), estimator(kind).fit(X, y).project_.fit.sequence(cost)
    root = oracle.grow()
    for alpha in [UNPRUNED, *sequence.alphas]:
        expected = {}
        for path, node in walk(root if alpha < 0 else plain.ccp(oracle, root, alpha, cost)):
            if "children" in node:
                costs = plain.cost(oracle, plain.as_leaf(node), cost), plain.cost(oracle, node, cost)
                count = len(plain.leaves(node))
                expected[path] = pytest.approx((*costs, count, (costs[0] - costs[1]) / (count - 1)))
        links = sequence.links(sequence.prune(alpha).tree)
        found = zip(links.as_leaf, links.as_subtree, links.leaves, links.g, strict=True)
        assert dict(zip(map(sequence.tree.path, links.nodes), found, strict=True)) == expected
        assert links.g.tolist() == sorted(links.g)
        if 0 <= alpha < sequence.alphas[-1]:
            assert links.g[0] == pytest.approx(sequence.alphas[sequence.step_at(alpha) + 1])


def row_losses(tree, rows, class_weight):
    predicted = decide(tree, rows.values)
    if tree.schema.regression:
        return (predicted - rows.target) ** 2
    return (predicted != rows.target) * class_weight[rows.target.astype(int)]


@each_cost
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", KINDS)
def test_losses_are_those_of_pruning_and_predicting(kind, seed, cost):
    project = estimator(kind).fit(*random_table(seed, kind, rows=160)).project_.changed(test_share=0.5)
    sequence, rows = project.fit.sequence(cost), project.test_rows
    weights = np.arange(1.0, 1 + len(project.tree.class_weight))
    trees = [sequence.tree, *(sequence.prune(alpha).tree for alpha in sequence.alphas)]
    losses = np.array([row_losses(tree, rows, weights) for tree in trees])
    found = sequence.losses(rows, np.array([UNPRUNED, *sequence.alphas]), weights)
    np.testing.assert_allclose(found.T, [losses.sum(axis=1), (losses**2).sum(axis=1)], atol=1e-7)


@pytest.mark.parametrize(("kind", "class_weight"), [*((k, None) for k in KINDS), ("c45", "balanced")])
def test_cross_validation_is_that_of_fitting_each_fold(kind, class_weight):
    X, y = random_table(1, kind, rows=70)
    X = X.astype({"c1": "category"})
    settings = {"max_depth": 3} | ({"class_weight": class_weight} if class_weight else {})
    model = estimator(kind, pruning=dtviz.CCP(), **settings).fit(X, y)
    path, dataset = model.pruning_path(), model.project_.dataset
    alphas = path["alpha"].to_numpy()
    tried = [*np.sqrt(alphas[:-1] * alphas[1:]), 1e9]
    weight = len(y) / y.nunique() / y.map(y.value_counts()) if class_weight else np.ones(len(y))
    losses = np.empty((len(tried), len(y)))
    for training, test in folds(dataset, 10, 0):
        fold = clone(model).set_params(pruning=None).fit(X.iloc[training], y.iloc[training])
        project = fold.project_
        for step, alpha in enumerate(tried):
            fold = estimator_for(project.changed(size=dtviz.CCP(alpha)))
            predicted, truth = fold.predict(X.iloc[test]), y.iloc[test].to_numpy()
            losses[step, test] = (predicted - truth) ** 2 if "regression" in kind else predicted != truth
    losses *= np.asarray(weight)
    error, spread = losses.mean(axis=1), losses.std(axis=1) / np.sqrt(len(y))
    validation = model.project_.fit.validation("impurity")
    np.testing.assert_allclose([validation.error, validation.standard_error], [error, spread])
    within = error <= error.min() + spread[error.argmin()]
    assert model.get_n_leaves() == path["leaves"][within].min()


def test_the_one_standard_error_rule():
    validation = Validation(np.array([0.3, 0.2, 0.2, 0.26, 0.25, 0.4]), np.array([9, 9, 0.05, 9, 9, 9]), 10)
    assert (validation.lowest, validation.simplest) == (2, 4)
