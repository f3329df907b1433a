"""The tables of candidates tell the same story as the tree."""

import numpy as np
import pandas as pd
import pytest

import dtviz
from tests.engine.trees import KINDS, estimator, random_table, walk
from tests.reference import CASES, estimator_for, load_case, load_rows
from tests.shared import needs_shared


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", KINDS)
def test_the_table_marks_the_split_that_the_tree_made(kind, seed):
    X, y = random_table(seed, kind, rows=30)
    model = estimator(kind).fit(X, y)
    for path, node in walk(model.to_dict()):
        table = model.candidates(path)
        assert sorted(table["feature"]) == sorted(X)
        assert table["chosen"].tolist() == ["children" in node, False, False, False], path
        if "children" not in node:
            continue
        assert (table["feature"][0], table["reason"][0]) == (node["feature"], "chosen")
        assert table["threshold"][0] == pytest.approx(node.get("threshold", np.nan), nan_ok=True)
        if node["test"] == "subset":
            search = model.project_.search(model.project_.tree.node_at(path))
            labels = search.tree.schema.columns[search.best.column].labels
            assert [[labels[code] for code in group] for group in search.best.split.groups] == node["groups"]
        rivals = table[table["reason"].isin(["lower_score", "tie"])]
        assert (rivals["score"] <= table["score"][0] + 1e-6).all()


@pytest.mark.parametrize("seed", [2, 3])
@pytest.mark.parametrize("kind", KINDS)
def test_a_columns_own_table_holds_its_line_of_the_main_one(kind, seed):
    X, y = random_table(seed, kind, rows=50)
    model = estimator(kind, max_depth=2, min_samples_leaf=seed - 1).fit(X, y)
    numbers = ["known", "score", *(["sse"] if "regression" in kind else ["gain", "gain_ratio", "gini"])]
    ranked_by = "gain" if kind in ("c45", "j48") else "score"
    for path, _ in walk(model.to_dict()):
        for _, best in model.candidates(path).dropna(subset="score").iterrows():
            every = model.candidates(path, best["feature"])
            same = every[(every["split"] == best["split"]) & (every["reason"] == best["reason"])]
            assert len(same) == 1, (path, best["feature"])
            assert same.iloc[0][numbers].tolist() == pytest.approx(best[numbers].tolist(), abs=1e-9)
            assert every["chosen"].sum() == best["chosen"]
            tried = every[~every["reason"].isin(["branch_too_small", "skipped", "too_close"])]
            assert tried[ranked_by].max() == pytest.approx(best[ranked_by], abs=1e-6)


def test_every_cut_has_the_squared_error_of_its_two_sides():
    X, y = random_table(1, "regression")
    every = dtviz.CARTRegressor().fit(X, y).candidates(feature="n1")
    known = X["n1"].notna()
    assert len(every) == X["n1"].nunique() - 1
    for cut in every.itertuples():
        sides = y[known].groupby(X["n1"][known] <= cut.threshold)
        assert cut.sse == pytest.approx((sides.var(ddof=0) * sides.size()).sum())
        assert cut.known == pytest.approx(known.mean())


@pytest.mark.parametrize(("categories", "lines"), [(2, 1), (5, 15), (8, 127), (9, 8)])
def test_up_to_eight_categories_every_grouping_is_listed(categories, lines):
    X = pd.DataFrame({"c": [f"c{i}" for i in range(categories)]})
    every = dtviz.CARTRegressor().fit(X, np.arange(categories) ** 2 % 11).candidates(feature="c")
    assert len(every) == lines
    assert (every["reason"] != "skipped").sum() == categories - 1


def peers_score(model, case, path):
    """Score the peer's split on our rows at a node, by the definition of improvement."""
    node = dict(walk(case["tree"]))[path]
    X, y = load_rows(case)
    search = model.project_.search(model.project_.tree.node_at(path))
    rows = search.training.dataset.rows[search.rows]
    values = X[node["feature"]].iloc[rows].dropna()
    first = values.isin(node["groups"][0]) if "groups" in node else values <= node["threshold"]
    target = pd.get_dummies(y, dtype=float) if case["classes"] else y.to_frame()

    def mass(which):  # n × Gini is the squared error of the class indicators
        return target.loc[which].var(ddof=0).sum() * len(which)

    return (mass(values.index) - mass(values.index[first]) - mass(values.index[~first])) / len(rows)


@needs_shared
def test_where_a_peer_broke_a_tie_otherwise_its_split_scores_the_same_as_ours():
    compared = 0
    for case in (case for case in map(load_case, CASES) if case["ties"]):
        X, y = load_rows(case)
        model, ties = estimator_for(case).fit(X, y), [tuple(tie) for tie in case["ties"]]
        for path in ties:
            if any(path[:depth] in ties for depth in range(len(path))):
                continue  # below another tie, the trees hold different rows
            table = model.candidates(path).set_index("feature")
            if case["peer"] == "id3":
                theirs = table["score"][dict(walk(case["tree"]))[path]["feature"]]
            else:
                theirs = peers_score(model, case, path)
            assert table["score"].iloc[0] == pytest.approx(theirs, rel=1e-8), (case["data"], path)
            compared += 1
    assert compared > 10
