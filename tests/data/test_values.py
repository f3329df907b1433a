from dataclasses import asdict

import pandas as pd
import pytest

from dtviz.data.reading import convert_column, unreadable_cells
from dtviz.errors import DtvizError
from dtviz.i18n import Translator
from tests.data.tables import CLEAN, column_reading, note_of, reading_of, values_of, warnings_of


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1.234,5", "2.000"], [1234.5, 2000]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1,234", "0,125"], [1.234, 0.125]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["1\u00a0234,5", "7"], [1234.5, 7]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["7%", "12.5 %"], [0.07, 0.125]),
        (["$1,234", "-$5", "($2)", "$ -"], [1234, -5, -2, 0]),
        (["￥１２", "¥3.5"], [12, 3.5]),
        (["12元", "3元"], [12, 3]),
        (["−2.5", "(3)", "4-", "+5", ".5"], [-2.5, -3, -4, 5, 0.5]),
        (["1,25E+04", "2,5E-01"], [12500, 0.25]),
        (["'12", '="13"'], [12, 13]),
        (["01", "12"], [1, 12]),
        (["1", "?", "NA", "N/A", "-", "#DIV/0!", "NaN", ""], [1] + [None] * 7),
        (["None", "NA", "?", "-", "#N/A"], ["None", "NA", None, "-", None]),
        (["TRUE", "FALSE"], ["TRUE", "FALSE"]),
        (["1.2万", "8000", "-3亿元", "1,234万"], [12_000, 8000, -300_000_000, 12_340_000]),
        (["Dec-23", "Jan-24", "Feb-24"], list(pd.date_range("2023-12", periods=3, freq="MS"))),
        (["Mar-14", "Mar-15", "Apr-02"], ["Mar-14", "Mar-15", "Apr-02"]),
        (["SET-10", "OUT-10"], ["SET-10", "OUT-10"]),
        (["5. März 2024", "5 août 2024"], [pd.Timestamp("2024-03-05"), pd.Timestamp("2024-08-05")]),
        (["New\u00a0York", " New  York"], ["New York", "New York"]),
        (["007", "7", "012"], ["007", "7", "012"]),
        (["9007199254740993", "9007199254740992"], ["9007199254740993", "9007199254740992"]),
        (["1-2", "10-19", "<5"], ["1-2", "10-19", "<5"]),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
        (["2010-11", "2011-12"], ["2010-11", "2011-12"]),
        (["2", "3", "5more"] * 3, ["2", "3", "5more"] * 3),
    ],
)
def test_cells_get_their_value_without_a_warning(cells, values):
    reading = column_reading(cells, encoding="utf_8")  # a few symbols are too little to detect it from
    assert (values_of(reading.frame["x"]), warnings_of(reading), reading.ambiguities) == (values, [], ())


@pytest.mark.parametrize(
    ("cells", "dtype"),
    [(["1.0", "2"], "int64"), (["1", ""], "float64"), (["1e20", "1"], "float64"), (["a", ""], "str")],
)
def test_dtypes(cells, dtype):
    assert column_reading(cells).frame["x"].dtype == dtype


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-01-31", "2024/1/31", "2024.01.31", "31/01/2024", "1/31/2024", "31.01.24", "31-Jan-24"),
        *("31 January 2024", "Jan 31st, 2024", "Wednesday, January 31, 2024", "2024年1月31日"),
        *("2024-01-31T00:00:00Z", "2024-01-31 00:00+08:00", "1/31/2024 12:00 AM", "2024/1/31 上午12:00:00"),
        *("2024/01/31 12:00:00 AM GMT+8", "2024/01/31 12:00:00 AM EST", "1/31/2024 12:00 a.m."),
        *("2024年1月31日 0时00分", "31.01.2024 00:00 Uhr", "31 janv. 2024", "31 de enero de 2024"),
    ],
)
def test_date_spellings(cell):
    assert values_of(column_reading([cell, "n/a"]).frame["x"]) == [pd.Timestamp("2024-01-31"), None]


def test_stray_words_and_infinities_are_named_with_their_rows():
    reading = column_reading(["1.5", "about 3", "2", "inf", "4", "5"])
    assert values_of(reading.frame["x"]) == [1.5, None, 2, None, 4, 5]
    assert "about 3, inf (rows 3, 5)" in note_of(reading, "strays_number").message(Translator())


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        (["1", "2", "inf"], "strays_number"),
        (["2024-01-31", "2024-02-30", "2024-03-01"], "strays_date"),
        ([*map(str, range(12)), *"abcde"], "mixed_number"),
        (["1.5", "2,5"], "two_ways_number"),
        (["13/01/2024", "01/14/2024"], "two_ways_date"),
        (["$1", "€2"], "mixed_signs"),
        (["5%", "7"], "some_percent"),
    ],
)
def test_a_doubtful_column_is_warned_of(cells, code):
    assert warnings_of(column_reading(cells, encoding="utf_8")) == [code]


@pytest.mark.parametrize(
    ("cells", "answers"),
    [
        (["1,234", "980"], [1234, 1.234]),
        (["01/02/2024", "03/03/2024"], [pd.Timestamp("2024-02-01"), pd.Timestamp("2024-01-02")]),
    ],
)
def test_what_is_ambiguous_stays_text_until_it_is_answered(cells, answers):
    reading = column_reading(cells)
    assert reading.frame["x"].tolist() == cells
    (question,) = reading.ambiguities
    assert [column_reading(cells, **asdict(c.options)).frame["x"][0] for c in question.choices] == answers


def test_other_columns_settle_what_a_column_cannot():
    frame = reading_of("a;b;c;d\n1.234;1,5;01/02/2024;01/13/2024\n").frame
    assert frame.iloc[0].tolist() == [1234, 1.5, pd.Timestamp("2024-01-02"), pd.Timestamp("2024-01-13")]
    assert [question.code for question in reading_of("a;k\n1.234;x\n").ambiguities] == ["decimal"]


def test_a_date_with_dots_has_the_day_first_beside_american_dates():
    frame = reading_of("sent,paid\n1/15/2024,05.02.2024\n1/16/2024,06.02.2024\n").frame
    assert frame["paid"][0] == pd.Timestamp("2024-02-05")


def test_an_answer_leaves_clear_columns_alone():
    assert reading_of("a;b\n1,234;3.5\n", decimal=",").frame.iloc[0].tolist() == [1.234, 3.5]


@pytest.mark.parametrize(
    ("kind", "cells", "values"),
    [
        ("category", ["007", "1.50", "NA"], ["007", "1.50", "NA"]),
        ("number", ["007", "a", "b"], [7, None, None]),
        ("date", ["45322", "20240131"], [pd.Timestamp("2024-01-31")] * 2),
    ],
)
def test_a_kind_can_be_forced(kind, cells, values):
    assert values_of(column_reading(cells, kinds=[("x", kind), ("absent", kind)]).frame["x"]) == values
    assert values_of(convert_column(pd.Series(cells), kind)) == values


def test_forcing_long_identifiers_to_numbers_warns_that_they_merge():
    reading = column_reading(["9007199254740993", "9007199254740992"], kinds=[("x", "number")])
    assert warnings_of(reading) == ["digits_lost"]


def test_dates_that_lost_their_format_can_be_restored():
    text = "order date,k\n45322,a\n45323,b\n"
    options = note_of(reading_of(text), "day_counts").remedy.options
    assert reading_of(text, **asdict(options)).frame.iloc[0, 0] == pd.Timestamp("2024-01-31")


def test_convert_column_takes_typed_values_and_keeps_the_index():
    numbers = pd.Series([10.0, None, 1.234], index=[5, 6, 7], name="x")
    converted = convert_column(numbers, "category")
    assert (values_of(converted), list(converted.index), converted.name) == (
        ["10", None, "1.234"],
        [5, 6, 7],
        "x",
    )
    assert values_of(convert_column(numbers, "number", decimal=",")) == [10, None, 1.234]
    assert convert_column(CLEAN["joined"], "date").equals(CLEAN["joined"])
    assert unreadable_cells(pd.Series(["1", "lots", "NA"]), "number").to_dict() == {1: "lots"}


def test_convert_column_refuses_to_guess():
    with pytest.raises(DtvizError, match="1,234 in “x”"):
        convert_column(pd.Series(["1,234"], name="x"), "number")
    assert convert_column(pd.Series(["1,234"]), "number", decimal=".")[0] == 1234
    assert convert_column(pd.Series(["01/02/2024"]), "date", day_first=False)[0].month == 1


@pytest.mark.parametrize("cells", [["1.200", "950", "12.000"], ["1.234", "950", "12.345"]])
def test_points_that_may_group_thousands_are_asked_about(cells):
    assert [question.code for question in column_reading(cells).ambiguities] == ["decimal"]
    assert column_reading(cells, decimal=",").frame["x"].tolist() == [int(c.replace(".", "")) for c in cells]


@pytest.mark.parametrize("cells", [["1.250", "2", "3.125"], ["150.125", "160", "175.375"]])
def test_three_decimals_beside_whole_numbers_are_still_decimals(cells):
    assert column_reading(cells).frame["x"].tolist() == list(map(float, cells))


@pytest.mark.parametrize("spelling", ["{} kg", "{}kg", "{}岁", "{:,}.0 sq ft", "{} m²", "{}°C", "{} km/h"])
def test_a_shared_unit_is_taken_off(spelling):
    values = list(range(995, 1010))
    reading = column_reading([spelling.format(value) for value in values], encoding="utf_8")
    assert (reading.frame["x"].tolist(), warnings_of(reading)) == (values, [])
    assert note_of(reading, "unit").remedy.code == "as_category"


def test_another_unit_is_named_and_a_plural_is_the_same_unit():
    reading = column_reading(["1 year", *(f"{n} years" for n in range(2, 13)), "6 months"])
    assert values_of(reading.frame["x"]) == [*range(1, 13), None]
    assert note_of(reading, "strays_number").parameters["words"] == ["6 months"]


@pytest.mark.parametrize("spelling", ["{}A", "{}th", "{}pm", "00{} box", "{0}-{0}9岁"])
def test_codes_and_ranges_have_no_unit(spelling):
    cells = [spelling.format(value) for value in range(1, 13)]
    assert column_reading(cells, encoding="utf_8").frame["x"].tolist() == cells


def test_a_few_values_with_a_unit_are_categories_until_told_otherwise():
    cells = ["36 months", "60 months", "36 months"]
    assert column_reading(cells).frame["x"].tolist() == cells
    assert column_reading(cells, kinds=(("x", "number"),)).frame["x"].tolist() == [36, 60, 36]
