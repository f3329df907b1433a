import gc
import pickle
import weakref

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz import fit
from dtviz.cache import Cache, Digest
from dtviz.data.table import Table
from dtviz.evaluate.recommend import recommend_project
from dtviz.grow.recipe import Recipe
from dtviz.project import GrownProject

MEGABYTE = 2**20


def frame(rows=300, seed=0):
    numbers = np.random.default_rng(seed).random((rows, 3))
    return pd.DataFrame(numbers, columns=["a", "b", "y"]).assign(c=["x", "z"] * (rows // 2))


def project(table, **limits):
    return GrownProject(table, "y", "regression", ("a", "b", "c"), Recipe(**limits))


@pytest.fixture
def fits(monkeypatch):
    grown, grow = [], fit.grow
    monkeypatch.setattr(fit, "grow", lambda *given, **named: grown.append(1) or grow(*given, **named))
    return grown


def test_many_settings_on_one_table_are_each_grown_once(fits):
    table = Table(frame())
    for depth in [*range(1, 41)] * 3:
        assert project(table, max_depth=depth).tree.depth <= depth
    assert len(fits) == 40


def test_equal_tables_share_results_and_one_other_cell_does_not(fits):
    one, same, other = frame(60_000), frame(60_000), frame(60_000)
    other.loc[31_337, "c"] = "x"
    projects = [project(Table(cells), max_depth=1) for cells in (one, same, other)]
    assert projects[0].tree is projects[1].tree is not projects[2].tree
    assert len(fits) == 2


def test_results_go_with_the_last_table():
    first, second = project(Table(frame(seed=1))), project(Table(frame(seed=1)))
    recommend_project(first)
    rows, tree = weakref.ref(first.dataset), second.tree
    del first
    assert rows() is not None and second.tree is tree
    del second
    gc.collect()
    assert rows() is None


def test_the_least_recently_used_go_once_the_bytes_are_over_the_bound():
    cache, digest, made = Cache(3.5 * MEGABYTE, 0), Digest("table", 0), []

    def ask(key, megabytes=1):
        cache.remember(digest, key, lambda: made.append(key) or np.zeros(megabytes * MEGABYTE, np.uint8))

    for key in "abcdaeab":
        ask(key)
    assert made == list("abcdeb") and 4 * MEGABYTE < cache.bytes < 4.1 * MEGABYTE
    for key in ("huge", "a", "huge"):  # the largest result comes on top of the bound
        ask(key, 20 if key == "huge" else 1)
    assert made.count("huge") == 1


def test_an_array_counts_once_and_until_its_last_holder_goes():
    cache, digest, array = Cache(), Digest("table", 0), np.zeros(MEGABYTE, np.uint8)
    for key in range(5):
        cache.remember(digest, key, lambda: {"view": array[10:20]})
    assert MEGABYTE < cache.bytes < 1.1 * MEGABYTE
    del digest
    assert cache.bytes == 0


def test_each_fit_does_its_own_work_and_keeps_its_tree(fits):
    X = frame()
    y = X.pop("y")
    models = [dtviz.CARTRegressor().fit(X, y) for _ in range(2)]
    content = pickle.dumps(models.pop())
    assert pickle.loads(content).predict(X).tolist() == models[0].predict(X).tolist()
    assert len(fits) == 2


def test_a_tree_holds_no_training_rows():
    X = np.random.default_rng(0).random((20_000, 10))
    tree = dtviz.CARTClassifier(max_depth=1).fit(X, X[:, 0] > 0.5).project_.tree
    assert tree.is_outline and len(pickle.dumps(tree)) < 4000
