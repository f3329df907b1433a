import itertools
import re

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.data.encoding import encode
from dtviz.data.samples import SAMPLES
from dtviz.evaluate.policy import Policy, policy
from dtviz.explain.case import Case
from dtviz.explain.rules import RuleBook
from dtviz.explain.what_if import alternatives
from dtviz.i18n import Translator
from tests.export.models import fitted

t = Translator()


def case_of(model, **cells):
    return Case.of(policy(model.project_), cells)


def on_tennis(estimator):
    table = SAMPLES["tennis"].load("en").set_axis(["outlook", "heat", "humidity", "wind", "play"], axis=1)
    return estimator.fit(table.drop(columns="play").astype(str).map(str.lower), table["play"].str.lower())


def test_conditions_are_merged_by_column():
    model = dtviz.CARTClassifier().fit(
        pd.DataFrame({"age": [25, 35, 40, 50]}), pd.Series(list("abba"), name="y")
    )
    assert model.to_rules().splitlines()[:3] == [
        "Rule 1: if age ≤ 30, then y = a (100% right on 1 training row)",
        "Rule 2: if 30 < age ≤ 45, then y = b (100% right on 2 training rows)",
        "Rule 3: if age > 45, then y = a (100% right on 1 training row)",
    ]
    assert "Rules 1–3: a blank “age” counts as age > 30." in model.to_rules()
    assert RuleBook.of(model.project_).frame(t)["blanks"].tolist() == ["", "age", ""]


def test_the_rules_of_a_tree_for_rates_give_the_outcomes_rate():
    table = pd.DataFrame({"x": [0, 1] * 200, "y": "stays"})
    table.loc[(table.index % 8 == 1) | (table.index % 100 == 0), "y"] = "leaves"
    project = (
        dtviz.CARTClassifier(goal="rates").fit(table[["x"]], table["y"]).project_.changed(test_share=0.25)
    )
    book, test = RuleBook.of(project), table.iloc[project.test_rows.rows]
    frame = book.frame(t)
    assert "answer" not in frame and book.heading("test_rate", t) == "“leaves” in test"
    for name, rows in (("rate", table.drop(test.index)), ("test_rate", test)):
        assert frame[name].tolist() == pytest.approx(
            (rows["y"] == "leaves").groupby(rows["x"]).mean().tolist()[::-1]
        )


def test_rules_applied_as_written_give_their_own_counts():
    table = SAMPLES["iris"].load("en")
    table.columns = [*"abcd", "kind"]
    project = dtviz.CARTClassifier(max_depth=3).fit(table[list("abcd")], table["kind"]).project_
    project = project.changed(test_share=0.4)
    test = table.iloc[project.test_rows.rows]
    frame = RuleBook.of(project).frame(t)
    written = re.findall(r"if (.*), then", RuleBook.of(project).text(t))
    for rule, conditions in zip(frame.itertuples(), written, strict=True):
        for rows, count, rate in (
            (table.drop(test.index), rule.rows, rule.rate),
            (test, rule.test_rows, rule.test_rate),
        ):
            covered = rows.query(conditions.replace("≤", "<="))
            assert count == len(covered)
            assert rate == pytest.approx((covered["kind"] == rule.answer).mean(), nan_ok=True)
    assert frame["rule"].tolist() == list(range(1, project.tree.n_leaves + 1))


@pytest.mark.parametrize(
    "name", ["mixed:id3", "edited:c45", "mixed:regression", "one-class:cart", "deep-tree:cart"]
)
@pytest.mark.parametrize("language", ["en", "zh"])
def test_there_is_one_rule_for_each_leaf(name, language):
    model, _ = fitted(name)
    numbers = re.findall(r"^(?:Rule|规则) (\d+)[:：]", model.to_rules(language=language), re.MULTILINE)
    assert numbers == [str(number + 1) for number in range(model.get_n_leaves())]


def test_small_numbers_keep_their_digits():
    assert re.search(r"if 0\.0000013 < \S+ ≤ 0\.0000017,", fitted("tiny-thresholds:cart")[0].to_rules())
    assert "strain = 0.000000003" in fitted("tiny-target:regression")[0].to_rules()
    assert "total = 1000000000002.1" in fitted("huge-target:regression")[0].to_rules()


def test_a_case_gives_its_reasons_and_rows():
    case = case_of(on_tennis(dtviz.ID3Classifier()), outlook="sunny", humidity="high")
    assert case.reasons(t) == "The answer is no because outlook is sunny and humidity is high."
    assert case.evidence(t) == "Rule 4 covers 3 training rows, of which 3 are no."
    assert case.unknowns(t) == []


def test_each_algorithm_says_what_it_did_with_an_unknown():
    stopped = case_of(on_tennis(dtviz.ID3Classifier()), outlook="sunny")
    assert stopped.line.tolist() == pytest.approx([3 / 5, 2 / 5])
    assert "“humidity” is unknown, so the case stops" in stopped.unknowns(t)[0]

    blended = case_of(on_tennis(dtviz.C45Classifier()), outlook="sunny")
    assert "60% rule 4 (no), 40% rule 5 (yes)" in blended.evidence(t)
    assert "every branch" in blended.unknowns(t)[0]

    cart = dtviz.CARTClassifier().fit(
        pd.DataFrame({"a": [1, 2, 3, 4, 5], "b": [9, 8, 3, 2, 1]}), list("xxyyy")
    )
    assert (
        "since b is 6 or more, the case is treated as if a is at most 2" in case_of(cart, b=7).unknowns(t)[0]
    )
    assert "most training rows went: a is 3 or more" in case_of(cart).unknowns(t)[0]


def test_a_change_is_the_nearest_plain_value():
    model = dtviz.CARTClassifier().fit(pd.DataFrame({"age": [20, 30, 31, 50]}), list("aabb"))
    assert [way.sentence(t) for way in alternatives(case_of(model, age=22))] == [
        "Change “age” from 22 to 31, and the answer becomes b."
    ]
    assert alternatives(case_of(fitted("one-class:cart")[0])) == []


@pytest.mark.parametrize(
    "estimator", [dtviz.ID3Classifier(), dtviz.C45Classifier(), dtviz.CARTClassifier(convention="rpart")]
)
def test_the_changes_are_as_few_as_trying_every_case_finds(estimator):
    grid = pd.DataFrame(itertools.product(range(4), range(3), "xyz", range(2)), columns=list("abcd"))
    model = estimator.fit(grid, (grid["a"] > 1) & (grid["b"] > 0) & (grid["c"] != "x") & (grid["d"] > 0))
    answers, needed = model.predict(grid), set()
    for index, row in grid.iterrows():
        fewest = (grid[answers != answers[index]] != row).sum(axis=1).min()
        case = case_of(model, **row)
        assert {(len(way.changes), way.after.label) for way in alternatives(case)} == {
            (fewest, 1 - case.label)
        }
        needed.add(fewest)
    assert needed == {1, 2, 3, 4}


@pytest.mark.parametrize(
    "name", ["mixed:id3", "edited:j48", "mixed:rpart", "mixed:regression", "deep-tree:cart"]
)
def test_cases_with_blanks_agree_with_the_model_and_can_be_changed(name):
    model, rows = fitted(name)
    tree, rows = model.project_.tree, rows.tail(25)
    for values, expected in zip(encode(tree.schema, rows).T, model.predict(rows), strict=True):
        case, ways = Case(Policy.bare(tree), values), alternatives(Case(Policy.bare(tree), values))
        assert case.line[0] == expected if tree.schema.regression else case.answer(t) == expected
        assert case.answer(t) in case.reasons(t) and case.evidence(t) and all(case.unknowns(t))
        assert ways and all(way.after.answer(t) in way.sentence(t) for way in ways)
        assert not any(np.array_equal(way.after.line, case.line) for way in ways)
