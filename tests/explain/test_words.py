"""Thresholds, amounts and categories as people read them."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.api.estimators import estimator_for
from dtviz.evaluate.policy import Policy
from dtviz.explain import words
from dtviz.explain.case import Case
from dtviz.explain.explainer import worked
from dtviz.i18n import Translator
from dtviz.tree.conditions import conditions_at

t = Translator("en")
LEARNERS = [
    dtviz.CARTClassifier(),
    dtviz.CARTClassifier(convention="rpart", min_samples_split=2, min_samples_leaf=1),
    dtviz.C45Classifier(convention="j48"),
    dtviz.ID3Classifier(),
]


def fitted(values, classes="aabb", **settings):
    return dtviz.CARTClassifier(**settings).fit(pd.DataFrame({"x": values}), list(classes))


def shortened(model):
    """As the app grows it."""
    project = model.project_
    return estimator_for(project.changed(table=replace(project.table, shared=True)))


def edges(model, t=t):
    tree = model.project_.tree
    return [words.branch_label(tree, tree.split(0), branch, t) for branch in (0, 1)]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1, 2, 3, 4], ["up to 2", "3 or more"]),
        ([0, 0, 1, 5], ["0", "1 or more"]),
        ([-4, -3, -2, 0], ["up to -3", "-2 or more"]),
        ([-4, 0, 1, 2], ["up to 0", "1 or more"]),
        ([1.4, 1.9, 3.0, 4.0], ["up to 2.45", "over 2.45"]),
        ([3.3, 1788.1234567, 1789.7654321, 2000.1], ["up to 1,789", "over 1,789"]),
        ([0.1, 0.123456789, 0.123556789, 0.2], ["up to 0.1235", "over 0.1235"]),
        ([1, 120_000, 135_000, 200_000], ["up to 127,500", "over 127,500"]),
        ([1950, 1990, 1992, 2010], ["up to 1991", "1992 or more"]),
        (pd.date_range("2024-03-01", periods=4), ["up to 2024-03-02", "after 2024-03-02"]),
        (["a, b", "c", "a", "b, c"], ["a, “b, c”", "“a, b”, c"]),
    ],
)
def test_edges_read_as_people_speak(values, expected):
    assert edges(shortened(fitted(values))) == expected


def test_id3s_ranges_are_shortened_too():
    x = np.pi * np.arange(1, 13)  # the sixth is 18.85, and the seventh 21.99
    model = dtviz.ID3Classifier(bins=2).fit(pd.DataFrame({"x": x}), list("aaaaaabbbbbb"))
    assert edges(shortened(model)) == ["up to 20.4", "over 20.4"]


def test_a_saved_tree_keeps_no_short_forms_of_splits_that_were_pruned(tmp_path):
    model = shortened(fitted(np.pi * np.arange(1, 9), "aaaabbba", max_leaves=2))
    assert len(dict(model.project_.fit.grown.schema.columns[0].short_forms)) == 2
    dtviz.save(model, tmp_path / "tree.dtviz")
    (pair,) = dtviz.load(tmp_path / "tree.dtviz").project_.tree.schema.columns[0].short_forms
    assert pair == (pytest.approx(4.5 * np.pi), 14.1)


def test_edges_in_chinese():
    assert edges(fitted([1, 2, 3, 4]), Translator("zh")) == ["不超过 2", "3 及以上"]
    tree = fitted([1, 2, 3, 4]).project_.tree
    assert [words.node_name(tree, n, Translator("zh")) for n in (1, 2)] == ["x 不超过 2", "x 为 3 及以上"]


def read_as_a_person(sentence, x):
    said = re.sub(r"(?<=\d),", "", sentence).removeprefix("x is ")
    for pattern, meaning in (
        (r"^(\S+)$", r"x == \1"),
        (r"^1 or less$", "x <= 1"),
        (r"(?:up to|at most) (\S+)", r"x <= \1"),
        (r"(\S+) to (\S+)", r"\1 <= x <= \2"),
        (r"(\S+) or more", r"x >= \1"),
        (r"over (\S+)", r"x > \1"),
        (r"under (\S+)", r"x < \1"),
    ):
        said = re.sub(pattern, meaning, said)
    return eval(said, {"x": x})


@pytest.mark.parametrize("model", LEARNERS)
@pytest.mark.parametrize(
    ("least", "unit"), [(0, 1), (-20, 1), (1980, 1), (980, 1), (0, 1500), (0, 0.37), (-5, np.pi / 7)]
)
def test_no_training_row_is_on_the_wrong_side_of_what_is_said(model, least, unit):
    random = np.random.default_rng(1)
    x = least + unit * random.integers(0, 40, 200)
    tree = shortened(model.fit(pd.DataFrame({"x": x}), (x // (3 * unit)) % 3)).project_.tree
    assert len(tree) > 3
    for node in range(1, len(tree)):
        (condition,) = conditions_at(tree, node)
        said = words.condition_text(tree, condition, t)
        assert sum(read_as_a_person(said, value) for value in x.tolist()) == tree.rows[node], said


def test_what_programs_read_stays_exact_and_a_saved_tree_keeps_its_words(tmp_path):
    model = fitted([1, 2, 3, 4])
    assert "if x ≤ 2.5, then" in model.to_rules()
    assert model.candidates()["split"].tolist() == ["≤ 2.5"]
    dtviz.save(model, tmp_path / "tree.dtviz")
    assert edges(dtviz.load(tmp_path / "tree.dtviz")) == ["up to 2", "3 or more"]
    commas = fitted(["a, b", "c", "a", "b, c"])
    assert commas.to_dict()["groups"] == [["a", "b, c"], ["a, b", "c"]]
    assert "{a, “b, c”}" in commas.to_rules() and "{“a, b”, c}" in commas.to_rules()


def test_a_shortened_threshold_is_saved_and_gives_way_to_a_case_that_it_would_misplace(tmp_path):
    dtviz.save(shortened(fitted([3.3, 1788.1234567, 1789.7654321, 2000.1])), tmp_path / "tree.dtviz")
    tree = dtviz.load(tmp_path / "tree.dtviz").project_.tree
    assert Case.of(Policy.bare(tree), {"x": 1790}).reasons(t).endswith("x is over 1,789.")
    assert Case.of(Policy.bare(tree), {"x": 1788.99}).reasons(t).endswith("x > 1788.9444444.")


def test_a_case_with_a_fraction_gets_the_exact_threshold():
    tree = fitted([1, 2, 3, 4]).project_.tree
    assert Case.of(Policy.bare(tree), {"x": 2}).reasons(t).endswith("x is at most 2.")
    assert Case.of(Policy.bare(tree), {"x": 2.3}).reasons(t).endswith("x ≤ 2.5.")


@pytest.mark.parametrize(("unit", "shown"), [(1e3, "6{,}066{,}666{,}667"), (1e5, r"6.066667 \cdot 10^{13}")])
def test_large_sums_are_short(unit, shown):
    model = dtviz.CARTRegressor().fit(
        pd.DataFrame({"x": [1, 1, 1, 2]}), np.array([200, 250, 310, 500]) * unit
    )
    search = model.project_.search(0)
    results = [step.pieces[-1] for step in worked(search, search.candidates[0])["squared_error"]]
    assert f"= {shown}" in results
    assert words.score_text(6066666666.67) == "6,066,666,667"
    assert words.score_text(6.0667e13) == "6.067×10¹³"


def test_a_tree_for_rates_says_its_thresholds_in_few_digits():
    x = np.arange(200) * np.pi  # 311.02 and 314.16 lie on either side
    model = dtviz.recommend(pd.DataFrame({"x": x}), np.where(x > 312, "a", "b"), goal="rates")
    assert edges(model) == ["up to 313", "over 313"]
