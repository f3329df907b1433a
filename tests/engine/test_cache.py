import gc
import pickle
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz import cache, fit, steer
from dtviz.cache import Cache
from dtviz.change import with_steps
from dtviz.data.steps import KeepRows, Selection
from dtviz.data.table import Table
from dtviz.evaluate.recommend import recommend_project
from dtviz.grow.recipe import Recipe
from dtviz.project import Project

MEGABYTE = 2**20


def frame(rows=300, seed=0):
    numbers = np.random.default_rng(seed).random((rows, 3))
    return pd.DataFrame(numbers, columns=["a", "b", "y"]).assign(c=["x", "z"] * (rows // 2))


def project(table, **limits):
    return Project(table, "y", "regression", ("a", "b", "c"), Recipe(**limits))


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


def zeros(made, name, megabytes=1):
    made.append(name)
    return np.zeros(megabytes * MEGABYTE, np.uint8)


class Log(list):
    cache_key = "log"


def test_the_least_recently_used_go_once_the_bytes_are_over_the_bound(monkeypatch):
    monkeypatch.setattr(cache, "LEAST_BYTES", 6.5 * MEGABYTE)
    kept, made = Cache("table", 0), Log()
    for name in "abcdefagab":
        kept.result(zeros, made, name)
    assert made == list("abcdefgb") and 6 * MEGABYTE < kept.bytes < 6.1 * MEGABYTE
    for name in ("huge", "a", "huge"):  # a result beyond the bound is kept, and leaves room for others
        kept.result(zeros, made, name, 20 if name == "huge" else 1)
    assert made.count("huge") == 1


def view_of(holder, start):
    return {"view": holder.array[start : start + 10]}


def test_an_array_counts_once_however_many_results_hold_it():
    kept, holder = Cache("table", 0), Log()
    holder.array = np.zeros(10 * MEGABYTE, np.uint8)
    for start in range(5):
        kept.result(view_of, holder, start)
    assert 10 * MEGABYTE < kept.bytes < 11 * MEGABYTE


def test_a_function_that_hides_its_inputs_is_refused():
    hidden = 1
    with pytest.raises(AssertionError, match="closes over"):
        Cache("table", 0).result(lambda: hidden)


def slowly(calls, fails_first):
    calls.append(1)
    time.sleep(0.05)  # the others arrive meanwhile
    if fails_first and len(calls) == 1:
        raise KeyboardInterrupt
    return object()


@pytest.mark.parametrize("fails_first", [False, True])
def test_ten_threads_work_one_result_out_once_and_take_over_from_one_that_stops(fails_first):
    kept, calls, together = Cache("table", 0), Log(), threading.Barrier(10)

    def ask(_):
        together.wait()
        try:
            return kept.result(slowly, calls, fails_first)
        except KeyboardInterrupt:
            return None

    with ThreadPoolExecutor(10) as pool:
        results = set(pool.map(ask, range(10))) - {None}
    assert (len(results), len(calls)) == (1, 1 + fails_first)


def test_the_steps_of_undo_hold_no_copies_of_rows(monkeypatch):
    monkeypatch.setattr(cache, "LEAST_BYTES", 0)
    history, copies = [project(Table(frame(100_000, seed=2)), max_depth=2)], []
    for step in range(50):
        history.append(with_steps(history[-1], [KeepRows("a", Selection((), step / 1000, None))]))
        assert history[-1].search(0).best is not None
        copies += [weakref.ref(one) for one in (history[-1].table.frame, history[-1].dataset.values)]
    assert sum(copy() is not None for copy in copies) <= 6
    assert len(history[1].dataset) == 100_000 > len(history[-1].dataset)


def test_a_tree_id_follows_the_rows_and_the_settings_but_not_the_labels():
    first = project(Table(frame()))
    labelled = first.changed(outcome="x", test_table=Table(frame(seed=3)), names=(((), "everyone"),))
    assert labelled.tree_id == first.tree_id == project(Table(frame())).tree_id
    assert labelled.tree is first.tree
    others = project(Table(frame(seed=1))), first.with_recipe(max_depth=2), steer.with_leaf(first, 1)
    assert len({one.tree_id for one in (first, *others, first.changed(test_share=0.2))}) == 5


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
    assert len(pickle.dumps(tree)) < 4000
