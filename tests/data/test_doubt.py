"""Rows and values that resemble something else: nothing goes or changes without evidence and a remark."""

import warnings
from dataclasses import asdict

import pandas as pd
import pytest

from dtviz.data.advice import advise
from dtviz.data.reading import read_table
from dtviz.data.table import Table
from tests.data.tables import column_reading, note_of, reading_of, text_of, warnings_of, workbook_of
from tests.shared import TABLES


def lines(text):
    return text.replace(" / ", "\n") + "\n"


def savings(text):
    return lines(text), workbook_of(data=[line.split(",") for line in lines(text).splitlines()])


def pitfall(folder):
    (path,) = (TABLES / folder).iterdir()
    return reading_of(path.read_bytes())


@pytest.mark.parametrize(
    "text",
    [
        *(f"company,sales / Acme,10 / Bolt,20 / {name}," for name in ("Page Ltd", "Source Bio", "注塑一厂")),
        *(f"film,gross / Up,10 / Heat,20 / {name}," for name in ("Notes on Love", "End of Days", "Apollo 2")),
        "shop,sales / Shop 0,10 / Shop 1,20 / Shop 2,",
        "name,age / Ann,30 / Bob,40 / Max,35",
        "name,city,age / Ann,Rome,31 / Bob,Oslo,45 / Max,,27",
        "name,city,age / Ann,Rome,31 / Bob,Oslo,45 / Min,Xian,31",
        "name,age / Ann,30 / Max,40 / Bob,40 / Min,38",
        "film,year,gross / Up,2009,10 / Heat,1995,20 / Total Recall,1990,30",
        "firm,country,staff / Shell,UK,90 / BP,UK,70 / Total,France,100",
        "rating,n / good,1 / average,2 / bad,3",
        "damage,n / partial,1 / partial,2 / total,3 / partial,5 / total,7 / none,1",
    ],
)
def test_a_name_alone_removes_no_row(text):
    for content in savings(text):
        reading = reading_of(content)
        assert (len(reading.frame), warnings_of(reading)) == (text.count(" / "), [])


@pytest.mark.parametrize(
    "text",
    [
        "name,age / Ann,30 / Bob,40 / Max,40",
        "firm,staff / Shell,90 / BP,70 / Total,100",
        "name,city,age / Ann,Rome,31 / Bob,Oslo,45 / These figures are provisional,,",
        "Q1,Q2 / Do you cycle?,Would you again? / yes,no / no,no / yes,yes",
    ],
)
def test_a_row_in_doubt_stays_with_a_remark_and_can_be_left_out(text):
    reading = reading_of(lines(text))
    assert (len(reading.frame), warnings_of(reading)) == (text.count(" / "), ["doubtful"])
    without = reading_of(lines(text), **asdict(note_of(reading, "doubtful").remedy.options))
    assert (len(without.frame), warnings_of(without)) == (len(reading.frame) - 1, [])


@pytest.mark.parametrize(
    "text",
    [
        "k,n / a,30 / b,40 / c,11 / d,7 / Total,88",
        "k,n / a,30 / b,40 / c,11 / d,7 / Min,7 / Max,40",
        "k,n / a,30 / b,40 / c,11 / d,7 / Total,88 / Average,22 / Count,4 / Max,40",
        "k,n / a,30 / b,40 / Subtotal,70 / c,11 / d,7 / Subtotal,18 / Total,88",
        "k,n / a,30 / b,40 / North total,70 / c,11 / d,7 / South total,18 / Grand Total,88",
        "k,n / a,30 / Subtotal,30 / b,40 / c,11 / d,7 / Subtotal,58",
        "year,n / 2001,30 / 2002,40 / 2003,11 / 2004,7 / Total,",
        "k,n,rate / a,30,0.5 / b,40,0.1 / c,11,0.2 / d,7,0.3 / Total,88,0.26",
        "k,n / a,30 / b,40 / c,11 / d,7 / Total,88 / Exported by Anna,",
    ],
)
def test_summaries_that_add_up_are_left_out(text):
    assert reading_of(lines(text)).frame["n"].tolist() == [30, 40, 11, 7]


@pytest.mark.parametrize("header", [",,score", ",score,"])
@pytest.mark.parametrize("first", ["1,2,3", "0,1,2", "9,2,7", "1.5,2,3", "1,2,"])
def test_a_mostly_unnamed_header_loses_no_row(header, first):
    for content in savings(f"{header} / {first} / 4,5,6 / 7,8,8"):
        frame = reading_of(content).frame
        assert (list(frame).index("score"), frame.shape) == (header.split(",").index("score"), (3, 3))


def test_a_mostly_unnamed_header_above_words():
    assert reading_of(lines(",,k / a,x,p / b,y,q / a,y,p")).frame["k"].tolist() == ["p", "q", "p"]


def test_a_first_row_like_the_others_is_data_or_is_remarked_on():
    reading = pitfall("headerless-with-names")
    assert (len(reading.frame), warnings_of(reading)) == (30, ["no_header"])
    for text in ("Ann,yes / Bob,no / Cy,yes / Di,no", "1,2,3 / 4,5,6 / 7,8,8 / 2,2,1"):
        remedy = note_of(reading_of(lines(text)), "doubtful_header").remedy
        assert len(reading_of(lines(text), **asdict(remedy.options)).frame) == 4


def test_the_header_rows_of_orange_and_qualtrics_are_left_out():
    seeds, survey = pitfall("orange-header").frame, pitfall("qualtrics-text-only").frame
    assert (len(seeds), set(seeds["kind"]), seeds["length"][0]) == (30, {"oat", "rye"}, 4.0)
    assert (len(survey), list(survey), set(survey["Q1"])) == (24, ["Q1", "Q2", "Q3"], {"Yes", "No"})


@pytest.mark.parametrize(
    "rows",
    [
        "d,d,d / ,,class",
        "discrete,string,discrete / ,meta,class",
        "red blue,d,no yes / ,i,c",
        "d,d,d / ,,",
        "Response,Open-Ended Response,Response",
    ],
)
def test_descriptions_above_nothing_but_words(rows):
    body = " / red,big,yes / blue,small,no / red,small,no / blue,big,yes"
    frame = reading_of(lines(f"colour,size,ok / {rows}{body}")).frame
    assert (list(frame), frame["ok"].tolist()) == (["colour", "size", "ok"], ["yes", "no", "no", "yes"])


def test_letters_that_are_grades_are_not_types():
    assert len(reading_of(lines("art,maths / c,d / a,c / c,d / d,a / c,b")).frame) == 5


def test_padded_codes_keep_their_spelling_and_padded_amounts_are_numbers():
    codes = set(pitfall("padded-dotted-codes").frame["diagnosis"])
    assert codes == {"008.45", "038.1", "038.10", "250.0", "250.00", "401.9"}
    assert column_reading(["008.45", "038.10", "250.00"]).frame["x"].tolist() == [8.45, 38.1, 250]


def test_versions_that_become_one_number_are_named():
    reading = column_reading(["1.1", "1.9", "1.10"])
    assert note_of(reading, "zeros_lost").parameters["pair"] == ["1.1", "1.10"]
    assert warnings_of(column_reading(["1.1", "1.90", "2", "2.0"])) == []


@pytest.mark.parametrize(
    "cell",
    [
        *("20230115T093000", "20230115T0930Z", "20230115T093000.000+0800", "20230115 09:30:00"),
        *("15JAN2023:09:30:00", "15jan2023 09:30:00", "15JAN23:09:30", "15-JAN-23 09.30.00.000000 AM"),
        *("2023-01-15-09.30.00.000000", "Jan 15 2023  9:30:00:000AM", "2023-01-15 09:30:00.000 +01:00"),
        *("15/Jan/2023:09:30:00 +0000", "Sun Jan 15 09:30:00 UTC 2023", "2023:01:15 09:30:00"),
    ],
)
def test_timestamps_as_programs_write_them(cell):
    assert column_reading([cell]).frame["x"].tolist() == [pd.Timestamp("2023-01-15 09:30")]


def test_compact_timestamps_are_dates_and_order_numbers_are_not():
    assert pitfall("compact-timestamps").frame["sold"][0] == pd.Timestamp("2023-01-15 09:30")
    assert column_reading(["20230115-0001", "20230115-0002"]).frame["x"].dtype == "str"


def test_variant_spellings_get_one_remark_and_merge(tmp_path):
    classes = ["absent", "present"] * 10 + ["ABSENT", "absent.", "ａｂｓｅｎｔ"]
    text = text_of([["x", "y"], *((index % 5, name) for index, name in enumerate(classes))])
    (path := tmp_path / "table.csv").write_text(text, "utf-8")
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        frame = read_table(path)
    assert len(said) == 1 and all(f"{name} / absent" in str(said[0].message) for name in classes[20:])
    (advice,) = advise(frame, "y", "classification", ["x"])
    assert advice.apply(Table(frame), ["x"])[0].frame["y"].value_counts().to_dict() == {
        "absent": 13,
        "present": 10,
    }
    assert warnings_of(reading_of(text)) == []  # the app and the command show both lists
