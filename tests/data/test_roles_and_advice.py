import numpy as np
import pandas as pd
import pytest

from dtviz.data.advice import advise
from dtviz.data.profile import ColumnProfile, profile
from dtviz.data.reading import read_table
from dtviz.data.roles import default_features, guess_target, guess_task, is_id_like, kind_of
from dtviz.data.samples import SAMPLES
from dtviz.data.table import Table
from dtviz.i18n import LANGUAGES, Translator
from tests.data.tables import CLEAN
from tests.shared import TABLES

pytestmark = pytest.mark.filterwarnings("error")


def advice_on(frame, target, features=None, task=None):
    features = default_features(frame, target) if features is None else features
    advice = advise(frame, target, task or guess_task(frame[target]), features)
    for t in map(Translator, LANGUAGES):
        assert all(one.column in one.message(t) and one.remedy_label(t) != "" for one in advice)
    return {(one.code, one.column): one for one in advice}


@pytest.mark.parametrize(
    ("name", "rows", "target", "task", "features", "advice"),
    [
        ("unseen-category", 9, "renewed", "c", {"channel": "category"}, []),
        ("close-big-numbers", 8, "result", "c", {"batch": "number"}, []),
        ("tiny-thresholds", 9, "effect", "c", {"dose": "number"}, []),
        ("tiny-target", 8, "strain", "r", {"load": "number"}, []),
        ("huge-target", 8, "total", "r", {"load": "number"}, []),
        ("none-is-a-category", 9, "claim", "c", {"insurance": "category", "region": "category"}, []),
        ("special-characters", 9, "R&D {team}", "c", {'size "A" <cm>': "category"}, []),
        ("chinese-gbk", 8, "出游", "c", {"天气": "category", "风力": "category"}, []),
        ("class-codes", 12, "grade", "c", {"shape": "category"}, []),
        ("one-class", 6, "status", "c", {"height": "number", "colour": "category"}, ["one_value"]),
        (
            "no-useful-split",
            6,
            "outcome",
            "c",
            {"shift": "category", "speed": "number"},
            ["constant_left_out"],
        ),
        ("blank-feature", 10, "late", "c", {"income": "number"}, ["constant_left_out"]),
        ("ids-and-dates", 10, "on_time", "c", {"ordered": "date"}, ["id_left_out"]),
        ("pruning-alphas", 15, "passed", "c", {"level": "number"}, []),
        ("deep-tree", 1200, "side", "c", {"position": "number"}, ["id_in_use"]),
        (
            "tv-habits",
            7,
            "年龄",
            "r",
            {"看电视时间": "number", "婚姻情况": "category", "职业": "category"},
            [],
        ),
    ],
)
def test_pitfall_tables_get_the_right_roles(name, rows, target, task, features, advice):
    frame = read_table(TABLES / f"{name}.csv")
    assert (len(frame), guess_target(frame), guess_task(frame[target])[0]) == (rows, target, task)
    assert {column: kind_of(frame[column]) for column in default_features(frame, target)} == features
    assert [code for code, _ in advice_on(frame, target)] == advice


@pytest.mark.parametrize(
    ("name", "column", "values"),
    [
        ("close-big-numbers-new", "batch", {20240131, 20240131.5, 20240132}),
        ("tiny-target", "strain", {1e-9, 3e-9}),
        ("huge-target", "total", {1000000000000.1, 1000000000002.1}),
        ("none-is-a-category", "region", {"NA", "EU"}),
        ("special-characters", 'size "A" <cm>', {"<5", '12" & up', "new\\old\\"}),
        ("special-characters", "R&D {team}", {"<low>", 'a|b & "c"', "x\\N"}),
        ("chinese-gbk", "出游", {"去", "不去"}),
        ("unseen-category-new", "channel", {"phone", "web", "shop"}),
        ("ids-and-dates-new", "ordered", {pd.Timestamp("2023-12-31"), pd.Timestamp("2024-11-02")}),
    ],
)
def test_pitfall_values_are_exact(name, column, values):
    assert set(read_table(TABLES / f"{name}.csv")[column]) == values


def test_pitfall_counts():
    claims, incomes = (read_table(TABLES / f"{name}.csv") for name in ("none-is-a-category", "blank-feature"))
    assert ((claims["insurance"] == "None").sum(), claims.isna().sum().sum()) == (3, 0)
    assert incomes["income"].isna().sum() == 2
    grades = read_table(TABLES / "class-codes.csv")["grade"]
    assert (grades.dtype, grades.value_counts().to_dict()) == ("int64", {10: 5, 2: 3, 7: 4})


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("PassengerId", [5, 9, 2], True),
        ("客户编号", [105, 309, 212], True),
        ("No.", [1, 2, 3, 4], True),
        ("n", range(1, 51), True),
        ("name", list("abcdefgh"), True),
        ("colour", ["red", "green", "blue"], False),
        ("paid", [105, 309, 212], False),
        ("store_id", [1, 2, 3] * 5, False),
        ("salary", range(30_000, 90_000, 997), False),
        ("age", range(18, 60), False),
        ("year", range(1980, 2024), False),
        ("price index", [101, 140, 187, 230], False),
        ("weight", np.linspace(1, 2, 50), False),
        ("day", pd.date_range("2024", periods=50), False),
    ],
)
def test_only_names_of_rows_are_id_like(name, values, expected):
    assert is_id_like(pd.Series(values, name=name)) == expected


def test_the_target_is_a_named_column_or_the_last_usable_one():
    frame = pd.DataFrame({"a": range(8), "b": list("xy") * 4, "id": range(8), "remark": ["!"] + [None] * 7})
    assert (guess_target(frame), guess_target(frame.rename(columns={"a": "Class"}))) == ("b", "Class")


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("key", SAMPLES)
def test_samples_load_with_their_texts_and_no_false_alarm(key, language):
    sample, t = SAMPLES[key], Translator(language)
    frame, target = sample.load(language), sample.target(language)
    rows = {
        "loan": 15,
        "tv": 7,
        "tennis": 14,
        "iris": 150,
        "penguins": 344,
        "credit": 1000,
        "churn": 5000,
        "titanic": 1309,
        "cpu": 209,
    }
    assert (len(frame), guess_task(frame[target])) == (rows[key], sample.task)
    assert sample.features(language) == default_features(frame, target)
    assert list(advice_on(frame, target)) == [("id_left_out", "ID")] * (key == "loan")
    assert all(t(f"sample.{key}.{text}") for text in ("name", "teaches", "credit"))


@pytest.mark.parametrize(("key", "original"), [("loan", "loan.csv"), ("tv", "tv-habits.csv")])
def test_a_translated_sample_is_the_same_table(key, original):
    tables = [*(SAMPLES[key].load(language) for language in LANGUAGES), read_table(TABLES / original)]
    english, chinese, source = ([pd.factorize(table[name])[0].tolist() for name in table] for table in tables)
    assert english == chinese == source


def test_an_id_can_be_used_anyway_and_left_out_again():
    loan = SAMPLES["loan"].load("en")
    assert kind_of(loan["ID"]) == "category"
    _, features = advice_on(loan, "approved")["id_left_out", "ID"].apply(Table(loan), ("age",))
    assert features == ("ID", "age")
    assert advice_on(loan, "approved", features)["id_in_use", "ID"].apply(Table(loan), features)[1] == (
        "age",
    )


def test_a_column_that_gives_the_target_away_is_named():
    credit, cpu = SAMPLES["credit"].load("en"), SAMPLES["cpu"].load("en")
    bad = credit["class"] == "bad"
    credit["status"] = np.where(bad ^ (credit.index < 3), "sued", "closed")
    credit["loss"] = credit["credit_amount"].where(bad)
    cpu["log"] = np.log(cpu["performance"])
    assert list(advice_on(credit, "class")) == [("gives_away", "status"), ("gives_away", "loss")]
    assert advice_on(cpu, "performance")["gives_away", "log"].apply(Table(cpu), ("vendor", "log"))[1] == (
        "vendor",
    )


def test_remedies_change_a_copy_of_the_table():
    frame = pd.DataFrame({"k": ["Red", "red", "red", "blue"] * 25, "y": ["a", "b"] * 48 + ["c", None] * 2})
    before, advice = frame.copy(), advice_on(frame, "y")
    merged, labelled, common = (
        advice[key].apply(Table(frame), ("k",))[0].frame
        for key in [("case_variants", "k"), ("no_target", "y"), ("rare_classes", "y")]
    )
    assert merged["k"].value_counts().to_dict() == {"red": 75, "blue": 25}
    assert (len(labelled), labelled["y"].count()) == (98, 98)
    assert (list(common.index), set(common["y"].dropna())) == (list(range(98)), {"a", "b"})
    assert frame.equals(before)


def test_a_target_with_one_value_or_none_has_no_remedy():
    frame = pd.DataFrame({"x": [1, 2], "same": "ok", "blank": np.nan})
    assert advice_on(frame, "same")["one_value", "same"].remedy_label(Translator()) is None
    assert list(advice_on(frame, "blank", ("same",))) == [
        ("empty_target", "blank"),
        ("constant_in_use", "same"),
    ]
    assert ("empty_left_out", "blank") in advice_on(frame, "x", ())


def test_profile():
    frame = pd.DataFrame({"n": range(24), "k": ["a"] * 10 + list("bcdefghijklmn") + [None]})
    assert profile(frame) == [
        ColumnProfile("n", "number", 0, 24, (2,) * 12),
        ColumnProfile("k", "category", 1, 14, (10, *(1,) * 11)),
    ]
    assert profile(CLEAN)[2] == ColumnProfile("joined", "date", 0, 4, (1, 1, 1, 1))


def test_a_column_with_a_few_rows_in_each_category_gets_a_warning():
    rows = np.arange(300)
    frame = pd.DataFrame(
        {"name": (rows % 130).astype(str), "town": (rows % 25).astype(str), "y": rows % 7 > 3}
    )
    assert list(advice_on(frame, "y")) == [("many_categories", "name")]
