"""Marking, against values worked by hand on the tennis table and on tables of a few rows."""

import pandas as pd
import pytest

from dtviz.data.samples import SAMPLES
from dtviz.data.table import Table
from dtviz.explain.practice import mark, mark_sentence, quantities, read_number, standing
from dtviz.grow.recipe import Recipe
from dtviz.i18n import Translator
from dtviz.project import Project
from dtviz.tree.split import Cut

TENNIS = SAMPLES["tennis"].load("en")
BLANKS = pd.DataFrame({"x": [1, 2, 3, 4, None], "y": list("aabba")})
NUMBERS = pd.DataFrame({"x": [1, 2, 3, 4], "y": [1.0, 3.0, 10.0, 14.0]})


def root(frame, algorithm, task="classification"):
    *features, target = frame.columns
    return Project(Table(frame), target, task, tuple(features), Recipe(algorithm)).search(0)


def marked(search, **answers):
    """Mark answers for the best split."""
    return mark(search, search.best, answers)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("4/15", 4 / 15),
        (" .25 ", 0.25),
        ("1,577", 1.577),
        ("０。２５", 0.25),
        ("−2e-3", -0.002),
        ("1.5 ÷ 3", 0.5),
    ],
)
def test_numbers_are_read_as_people_type_them(text, value):
    assert read_number(text).value == pytest.approx(value)


def test_a_comma_marks_thousands_where_numbers_are_large():
    assert [read_number(text, large=True).value for text in ("1,577", "1,5")] == [1577, 1.5]


@pytest.mark.parametrize(
    "text", ["", ".", "1/0", "1/2/3", "nan", "inf", "1e999", "2**3", "abs(1)", "9" * 400]
)
def test_anything_else_is_not_a_number(text):
    assert read_number(text) is None


def test_the_steps_are_the_textbooks():
    search = root(TENNIS, "c45")
    assert {q.key: round(q.value, 3) for q in quantities(search, search.best)} == {
        "entropy": 0.940,
        "entropy_branches_1": 0,
        "entropy_branches_2": 0.971,
        "entropy_branches_3": 0.971,
        "entropy_after": 0.694,
        "gain": 0.247,
        "split_info": 1.577,
        "gain_ratio": 0.156,
    }


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("0.247", "right"),
        ("0.246", "right"),  # 0.940 - 0.694
        ("0.25", "right"),
        ("0.24675", "right"),
        ("0.2", "rough"),
        ("0.24", "rough"),
        ("0.251", "wrong"),
        ("0", "wrong"),
        ("about a quarter", "unreadable"),
        (" ", "empty"),
    ],
)
def test_reasonable_rounding_is_accepted_and_no_more(text, verdict):
    assert marked(root(TENNIS, "id3"), gain=text).verdict == verdict


def test_gini_may_be_a_fraction():
    assert marked(root(TENNIS, "cart"), gini_after="5/14").verdict == "right"  # 10/14 × 1/2 + 4/14 × 0


@pytest.mark.parametrize(
    ("algorithm", "key", "text", "slip"),
    [
        ("id3", "gain", "0.171", "natural_log"),  # 0.652 - 0.481
        ("id3", "gain", "0.074", "log10"),  # 0.283 - 0.209
        ("id3", "gain", "0.293", "unweighted"),  # 0.940 - (0 + 0.971 + 0.971) / 3
        ("id3", "gain", "0.694", "conditional_for_gain"),
        ("id3", "gain", "0.156", "ratio_for_gain"),
        ("id3", "entropy", "-0.940", "sign"),
        ("c45", "gain_ratio", "0.247", "gain_for_ratio"),
        ("c45", "gain_ratio", "0.186", "unweighted"),  # 0.293 / 1.577
        ("c45", "split_info", "1.093", "natural_log"),
        ("cart", "gini_after", "1/4", "unweighted"),  # (0 + 1/2) / 2
        ("cart", "gini_after", "0.102", "drop_for_gini"),  # 0.459 - 0.357
        ("cart", "gini_after", "0.459", "node_for_branches"),
        ("cart", "gini_after", "9/14", "not_from_one"),
    ],
)
def test_the_usual_slips_are_recognised(algorithm, key, text, slip):
    result = marked(root(TENNIS, algorithm), **{key: text})
    assert (result.verdict, result.quantity.key, result.slip) == ("slip", key, slip)
    for t in map(Translator, ("en", "zh")):
        assert t(f"practice.slip.{slip}") in mark_sentence(result, t)


def test_a_wrong_value_is_traced_to_the_first_wrong_step():
    search, start = root(TENNIS, "id3"), {"entropy": "0.94", "entropy_branches_1": "0"}
    assert marked(search, **start).verdict == "right_so_far"
    result = marked(search, **start, entropy_branches_2="0.8", entropy_after="0.63", gain="0.31")
    assert mark_sentence(result, Translator()).startswith("The first wrong step is “Entropy of D₂”.")
    assert not marked(search, **start, gain="0.31").traced


def test_blanks_scale_the_score():
    c45, cart = root(BLANKS, "c45"), root(BLANKS, "cart")
    assert marked(c45, known="4/5", gain="0.8", split_info="1.522", gain_ratio="0.526").verdict == "right"
    assert marked(c45, gain="1").slip == "blanks"
    assert marked(cart, gini_known="0.5", gini_after="0", gini_fall="0.4").verdict == "right"


def test_regression_asks_for_the_squared_error():
    search = root(NUMBERS, "cart", "regression")
    steps = {"mean_branches_1": "2", "sse_branches_1": "2", "mean_branches_2": "12", "sse_branches_2": "8"}
    assert marked(search, **steps, sse_after="10").verdict == "right"
    assert marked(search, sse_after="2.5").slip == "averaged"
    assert marked(search, sse_after="11").verdict != "right"


@pytest.mark.parametrize("algorithm", ["c45", "cart"])
def test_ties_between_columns_and_between_cuts_are_accepted(algorithm):
    frame = pd.DataFrame({"x": [1, 2, 3, 4], "twin": [5, 6, 7, 8], "noise": [1, 1, 2, 2], "y": list("abba")})
    search = root(frame, algorithm)
    cuts = [Cut(0, (1.5,)), Cut(0, (3.5,)), Cut(1, (5.5,)), Cut(0, (2.5,)), Cut(2, (1.5,))]
    standings = [standing(search, search.measured(cut)) for cut in cuts]
    assert standings == ["best", "tie", "tie", "other_cut", "other_column"]
