"""Steps, likely codes for blanks and likely orders, against values worked by hand."""

import numpy as np
import pandas as pd
import pytest

from dtviz.data.blank_codes import likely_codes
from dtviz.data.offers import likely_weight, order_offers
from dtviz.data.preparing import blanks_step, outside_filters
from dtviz.data.scales import usual_order
from dtviz.data.steps import Blanks, DropRows, KeepRows, Order, Relabel, Rename, Selection, TwoClasses
from dtviz.data.table import Table

AGES = [*range(18, 91)] * 3
POINTS = [1, 2, 3, 4, 5] * 20
AMOUNTS = np.random.default_rng(0).lognormal(4, 1, 500).round().tolist()


@pytest.mark.parametrize(
    ("cells", "codes"),
    [
        ([*AGES, -999], ["-999"]),
        ([*AGES, *[99] * 12], ["99"]),
        ([*AGES, 999, 999, -1, -1], ["-1", "999"]),
        ([*POINTS, 98, 99, 99], ["98", "99"]),
        ([*POINTS, *[9] * 6], ["9"]),
        ([*POINTS, -8, -9, -9], ["-9", "-8"]),
        ([*AMOUNTS, *[-1] * 30], ["-1"]),
        ([*AMOUNTS, *[99999] * 5], ["99999"]),
        ([*np.linspace(-30, 40, 50), -9999, -9999], ["-9999"]),
        (["yes", "no", "Don’t know", "Prefer not to say"], ["Don’t know", "Prefer not to say"]),
        (["是", "否", "不知道", "拒絕回答"], ["不知道", "拒絕回答"]),
        (["low", "medium", "high", "Not applicable"], ["Not applicable"]),
        (["1", "2", "3", "unknown"], ["unknown"]),
        ([*AGES, 99], []),
        ([*AMOUNTS, 9999], []),
        ([*AMOUNTS, *[0] * 900], []),
        ([*range(100)] * 4, []),
        ([19, 29, 49, 99, 999] * 9, []),
        ([-1, 0, 1] * 9, []),
        ([-1, 1] * 9, []),
        ([*range(-9, 30)] * 3, []),
        ([*[1] * 90, *[2] * 40, *[3] * 9, 4, 9, 9, 9], []),
        (["EU", "NA", "Asia", "None"], []),
        (["DK", "SE", "NO", "FI"], []),
        (["approved", "refused", "pending"], []),
    ],
)
def test_codes_for_blanks_are_told_from_real_values(cells, codes):
    assert sorted(likely_codes(pd.Series(cells))) == sorted(codes)


@pytest.mark.parametrize(
    "levels",
    [
        "Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree",
        "Disagree strongly|Somewhat disagree|Somewhat agree|Agree strongly",
        "Very dissatisfied|Dissatisfied|Neutral|Satisfied|Very satisfied",
        "Not at all important|Slightly important|Moderately important|Very important|Extremely important",
        "Not important|Not very important|Somewhat important|Important",
        "Never|Rarely|Sometimes|Often|Always",
        "非常不同意|不同意|一般|同意|非常同意",
        "很不滿意|不太滿意|普通|還算滿意|非常滿意",
        "从不|很少|有时|经常|总是",
        "從不|偶爾|經常|總是",
        "低|中|高",
        "Very_Low|Low|Medium|High",
        "Less than high school|High school|Some college|Bachelor's degree|Master's degree|PhD",
        "小学|初中|高中|大专|本科|硕士|博士",
        "國小|國中|高中職|專科|大學|研究所",
        "XS|S|M|L|XL",
        "Mon|Tue|Sat|Sun",
        "星期一|星期三|星期日",
        "週一|週二|週六",
        "January|April|December",
        "2月|10月|11月",
        "Under 18|18–24|25-34|65+",
        "<$5,000|$5,000 to $9,999|$10k - $50k|$100,000 or more",
        "18岁以下|18-25岁|26至35岁|60歲以上",
        "3000元以下|5000-1万|1-2万|2万以上",
        "Less than 6 months|6-12 months|1-2 years|More than 2 years",
        "0|1-2|3-10|11+",
        "1 - Not at all|2|3|10 - Very",
    ],
)
def test_a_common_scale_is_put_in_order(levels):
    assert usual_order(sorted(levels.split("|"), reverse=True)) == levels.split("|")


@pytest.mark.parametrize(
    "values",
    [
        "red|green|blue",
        "low|high",
        "low|medium|high|other",
        "A-1|B-2|C-3",
        "1-5|2-9|3-4",
        "1 Paris|2 Rome|3 Oslo",
    ],
)
def test_other_values_get_no_order(values):
    assert usual_order(values.split("|")) is None


def test_questions_on_one_scale_share_an_offer_and_only_a_plain_number_may_be_a_weight():
    frame = pd.DataFrame({"a": ["low", "high", "medium", "low"], "b": ["very high", "low", "high", "medium"]})
    (offer,) = order_offers(Table(frame), ["a", "b"])
    assert (offer.columns, offer.levels) == (("a", "b"), ("low", "medium", "high", "very high"))
    frame = pd.DataFrame({"body_weight": [1, 2], "wt": [-1, 2], "Survey weight": [1, 2]})
    assert likely_weight(Table(frame), "y") == "Survey weight"


FRAME = pd.DataFrame(
    {
        "k": ["b", "a", "c", "dk", None],
        "n": ["1,5", "2", "weiß nicht", "4,25", "5"],
        "day": pd.date_range("2024-01-01", periods=5),
    }
)


def test_each_step_can_go_without_disturbing_the_others():
    steps = [Rename("k", "K"), Relabel("k", (("a", "x"), ("b", "x"))), Order("k", ("c", "b", "a"))]
    table = Table(FRAME).prepared([*steps, Blanks("k", ("dk",))])
    assert table.frame["K"].cat.categories.tolist() == ["c", "x"] and table.frame["K"].count() == 3
    assert table.prepared(table.preparation.steps[2:]).frame["k"].cat.categories.tolist() == ["c", "b", "a"]
    assert table.prepared(steps).unfit == (steps[2],)  # "dk" has no place in the order
    assert not table.prepared([*steps, DropRows("k", ("dk",))]).unfit
    assert table.prepared(()) is table.original and table != table.original


def test_steps_that_cannot_work_are_left_out():
    unfit = (Rename("k", "n"), Blanks("gone", ("1",)), KeepRows("k", Selection(("z",))), Order("day", ("a",)))
    table = Table(FRAME).prepared([*unfit, Rename("day", "when")])
    assert table.unfit == unfit and list(table.frame) == ["k", "n", "when"] and len(table.frame) == 5


def test_numbers_beside_a_code_become_numbers_and_can_be_cut_in_two():
    codes = blanks_step(FRAME["n"], ["weiß nicht"])
    assert Table(FRAME).prepared([codes]).frame["n"].dropna().tolist() == [1.5, 2, 4.25, 5]
    two = Table(FRAME).prepared([codes, TwoClasses("n", Selection(least=4.25), "high", "low")])
    assert two.frame["n"].fillna("").tolist() == ["low", "low", "", "high", "high"]


def test_a_filter_counts_new_rows_but_not_answers_yet_to_come():
    second = pd.Timestamp("2024-01-02").timestamp()
    table = Table(FRAME).prepared([KeepRows("day", Selection(least=second)), DropRows("k", ("", "c"))])
    assert table.frame["k"].tolist() == ["a", "dk"]
    assert outside_filters(FRAME, table.preparation, "k").tolist() == [True, False, True, False, False]


def test_a_declared_order_outlasts_merging_and_can_be_taken_away():
    table = Table(pd.DataFrame({"k": pd.Categorical(["z", "a", "m"], ["z", "m", "a"], ordered=True)}))
    assert table.prepared([Relabel("k", (("m", "a"),))]).frame["k"].cat.categories.tolist() == ["z", "a"]
    assert table.prepared([Order("k", ())]).frame["k"].dtype == "str"
