"""A file to score is read as the training file was."""

import msgspec
import pandas as pd
import pytest

from dtviz.data.matching import read_for
from dtviz.data.reading import ColumnForm, Conventions, ReadOptions
from dtviz.data.roles import kind_of
from dtviz.data.schema import Column, Schema
from dtviz.errors import DtvizError
from dtviz.i18n import LANGUAGES, Translator
from tests.data.tables import reading_of, values_of, warnings_of
from tests.shared import TABLES

DAY_FIRST = "d,y\n13/01/2024,a\n20/03/2024,b\n"
UNNAMED = (TABLES / "headerless-shift" / "train.data").read_text()


def read_after(training, new, target="y", remembered=True, **options):
    earlier = reading_of(training)
    columns = tuple(
        Column(name, kind_of(cells), tuple(cells.unique()) if kind_of(cells) == "category" else ())
        for name, cells in earlier.frame.drop(columns=target).items()
    )
    conventions = earlier.conventions if remembered else None
    schema = Schema(columns, target, tuple(earlier.frame[target].unique()), conventions)
    reading = read_for(schema, new.encode(), "new", ReadOptions(**options))
    assert all(note.message(Translator(language)) for note in reading.remarks for language in LANGUAGES)
    return reading


def test_conventions_say_how_each_column_was_written_and_survive_json():
    conventions = reading_of("d;;rate;price;n;y\n13/01/2024;;2,5%;3 €;7;a\n", encoding="utf_8").conventions
    forms = (
        ColumnForm("d", 0, day_first=True),
        ColumnForm("rate", 2, ",", sign="%"),
        ColumnForm("price", 3, ",", sign="€"),
        ColumnForm("n", 4, ","),
        ColumnForm("y", 5),
    )
    assert conventions == Conventions(True, 6, forms)
    assert {msgspec.json.decode(msgspec.json.encode(conventions), type=Conventions)} == {conventions}


@pytest.mark.parametrize(
    ("new", "options", "day", "remarks"),
    [
        ("d\n01/04/2024\n", {}, "2024-04-01", []),
        ("D \n01/04/2024\n", {}, "2024-04-01", []),
        ("d,shipped\n01/04/2024,01/31/2024\n", {}, "2024-04-01", ["as_before_date"]),
        ("d\n01/04/2024\n01/31/2024\n", {}, "2024-01-04", []),
        ("d\n01/04/2024\n", {"day_first": False}, "2024-01-04", []),
    ],
)
def test_the_date_order_carries_over_unless_the_column_or_the_user_says_otherwise(new, options, day, remarks):
    reading = read_after(DAY_FIRST, new, **options)
    assert (reading.frame["d"][0], warnings_of(reading), reading.ambiguities) == (
        pd.Timestamp(day),
        remarks,
        (),
    )


@pytest.mark.parametrize(("earlier", "values"), [("2,5", [1.234, 1234]), ("2.5", [1234, 1.234])])
def test_the_decimal_mark_carries_over(earlier, values):
    reading = read_after(f"a;b;y\n{earlier};7;p\n", "a;b\n1,234;1.234\n")
    assert reading.frame.iloc[0].tolist() == values


@pytest.mark.parametrize(
    ("earlier", "now", "remarks"),
    [
        ("10%", "0.1", []),
        ("$10", "10 USD", ["other_sign"]),
        ("$10", "10", []),
    ],
)
def test_a_change_of_sign_is_named(earlier, now, remarks):
    assert warnings_of(read_after(f"x,y\n{earlier},a\n", f"x\n{now}\n")) == remarks


@pytest.mark.parametrize("remembered", [True, False])
@pytest.mark.parametrize("rows", [1, 6])
def test_unnamed_columns_keep_their_places_without_the_target(remembered, rows):
    new = (TABLES / "headerless-shift" / "new.data").read_text().splitlines(True)[:rows]
    reading = read_after(UNNAMED, "".join(new), "Column 1", remembered)
    assert reading.frame.iloc[0].to_dict() == {"Column 2": 10, "Column 3": 8, "Column 4": 50, "Column 5": 100}
    assert (len(reading.frame), warnings_of(reading)) == (rows, ["by_position_without_target"])


def test_an_empty_unnamed_column_shifts_nothing():
    frame = read_after(UNNAMED, "ash,10,,50,100\noak,11,,51,101\n", "Column 1").frame
    assert frame.iloc[0].to_dict() == {"Column 1": "ash", "Column 2": 10, "Column 4": 50, "Column 5": 100}


@pytest.mark.parametrize("new", ["8.0,50,100\n2.1,51,101\n", "7,ash,10,8.0,50,100\n9,oak,11,2.1,51,101\n"])
def test_any_other_number_of_unnamed_columns_is_refused(new):
    with pytest.raises(DtvizError, match=r"no column names.*had 5"):
        read_after(UNNAMED, new, "Column 1")


def test_a_few_unnamed_rows_of_words_are_all_cases():
    training = (TABLES / "headerless-with-names" / "rows.data").read_text()
    frame = read_after(training, "fern,red,round,tall\nmoss,green,long,short\n", "Column 5").frame
    assert values_of(frame["Column 2"]) == ["red", "green"]


def test_a_file_that_lost_its_header_is_read_by_position():
    reading = read_after("y,a,b\np,1,2\nq,3,4\n", "5,9\n7,8\n")
    assert reading.frame.to_dict("list") == {"a": [5, 7], "b": [9, 8]}


def test_classes_with_a_final_full_stop_are_matched():
    training, test = (
        (TABLES / "test-labels-differ" / f"{name}.csv").read_text() for name in ("train", "test")
    )
    target = training.splitlines()[0].split(",")[-1]
    reading = read_after(training, test, target)
    assert (set(reading.frame[target]), warnings_of(reading)) == ({"low", "high"}, ["respelt"])
