"""`max_leaves` against every subtree there is."""

import itertools

import pytest

import dtviz
from dtviz import steer
from dtviz.prune.size import Leaves, Subtrees
from tests.engine.trees import KINDS, estimator, random_table


def every_subtree(tree, node=0):
    """Yield the leaves with rows and the impurity of each subtree that keeps the hand-made splits."""
    if not tree.protected[node]:
        yield int(tree.rows[node] > 0), tree.weight[node] * tree.impurity[node]
    if not tree.is_leaf[node]:
        for parts in itertools.product(*(best_by_size(tree, child).items() for child in tree.children(node))):
            yield tuple(map(sum, zip(*parts, strict=True)))


def best_by_size(tree, node=0):
    return dict(sorted(every_subtree(tree, node), reverse=True))


def size_and_impurity(tree):
    return int((tree.is_leaf & (tree.rows > 0)).sum()), (tree.weight * tree.impurity)[tree.is_leaf].sum()


def assert_best(project):
    options = best_by_size(project.tree)
    for most in range(1, max(options) + 2):
        allowed = {size: cost for size, cost in options.items() if size <= max(most, min(options))}
        least = min(allowed.values())
        fewest = min(size for size, cost in allowed.items() if cost <= least + 1e-9)
        assert size_and_impurity(project.changed(size=Leaves(most)).tree) == (fewest, pytest.approx(least))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", KINDS)
def test_it_keeps_the_subtree_of_least_impurity_and_on_a_tie_the_smaller(kind, seed):
    assert_best(estimator(kind, max_depth=4).fit(*random_table(seed, kind, 50)).project_)


@pytest.mark.parametrize("kind", ["id3", "cart"])
def test_splits_made_by_hand_stay_past_the_limit(kind):
    project = estimator(kind, max_depth=4).fit(*random_table(2, kind, 60)).project_
    node = next(
        n for n in range(len(project.tree)) if len(project.tree.path(n)) == 2 and not project.tree.is_leaf[n]
    )
    edited = steer.with_split(project, node, project.tree.split(node))
    assert_best(edited)
    assert edited.changed(size=Leaves(1)).tree.depth == 3


def test_it_comes_after_pruning_and_reaches_sizes_that_ccp_skips():
    X, y = random_table(4, "regression", 200)
    full = dtviz.CARTRegressor().fit(X, y)
    skipped = set(Subtrees(full.project_.tree, 1000).leaves.tolist()) - set(full.pruning_path()["leaves"])
    size = min(skipped)
    assert dtviz.CARTRegressor(max_leaves=size).fit(X, y).get_n_leaves() == size
    pruned = dtviz.CARTRegressor(pruning=dtviz.CCP(0.1)).fit(X, y)
    assert pruned.set_params(max_leaves=10**12).fit(X, y).get_n_leaves() < full.get_n_leaves()


@pytest.mark.parametrize("value", [0, 2.5, "8", True])
def test_a_limit_that_is_no_whole_number_is_refused(value):
    with pytest.raises(dtviz.DtvizError, match="max_leaves"):
        dtviz.CARTClassifier(max_leaves=value).fit([[1], [2]], ["a", "b"])
