"""Tables, merged headings, filters and codebooks, and what stands for them in a CSV."""

import io

import openpyxl
import pytest
from openpyxl.worksheet.table import Table

from tests.data.tables import ods_with, reading_of, warnings_of, workbook_of

NAMES = ["region", "age", "bought"]
ROWS = [["North" if i % 3 else "South", 20 + i, "yes" if i % 2 else "no"] for i in range(12)]
SUMMARY = [[], [], ["Region", "Customers", "Share"], ["North", 8, 0.67], ["South", 4, 0.33]]


def workbook(rows, change):
    book = openpyxl.load_workbook(io.BytesIO(workbook_of(s=rows)))
    change(book.active)
    book.save(content := io.BytesIO())
    return content.getvalue()


def as_csv(rows):
    return "".join(",".join("" if cell is None else str(cell) for cell in row) + "\n" for row in rows)


def is_the_table(reading):
    return list(reading.frame) == NAMES and reading.frame.to_numpy().tolist() == ROWS


@pytest.mark.parametrize("form", [as_csv, lambda rows: workbook_of(s=rows)])
@pytest.mark.parametrize(
    "below",
    [
        SUMMARY,
        [[], ["By region"], *SUMMARY[2:]],
        [[], ["Answer", "Rows"], ["yes", 6]],
        [[], ["Summary"], ["Mean age", 41.5], ["Buyers", 6]],
        [[], [None, "no", "yes"], ["North", 4, 4], ["South", 2, 2]],
    ],
)
def test_a_summary_under_the_table_is_left_out(form, below):
    reading = reading_of(content := form([NAMES, *ROWS, *below]))
    assert is_the_table(reading) and warnings_of(reading) == ["second_table"]
    assert len(reading_of(content, keep=("second_table",)).frame) > len(ROWS)


@pytest.mark.parametrize("between", [[[]], [[], NAMES]])
def test_a_table_that_goes_on_after_an_empty_row_is_whole(between):
    assert is_the_table(reading_of(as_csv([NAMES, *ROWS[:6], *between, *ROWS[6:]])))


def test_a_declared_table_is_read_without_what_stands_around_it():
    above = [[None, "North", 1, "yes"], [None, "South", 2, "no"]]
    inside = [[None, *row, None, f"note {i}"] for i, row in enumerate([NAMES, *ROWS])]
    rows = [*above, *inside, [], [None, "South", 99, "no"], [None, "North", 98, "no"]]
    content = workbook(rows, lambda sheet: sheet.add_table(Table(displayName="T", ref="B3:D14")))
    reading = reading_of(content)  # its last row was typed under it
    assert is_the_table(reading) and warnings_of(reading) == ["beside", "second_table"]
    assert reading_of(content, keep=("beside",)).frame.shape == (12, 4)


@pytest.mark.parametrize("is_filtered", [True, False])
def test_rows_that_a_filter_hides_are_left_out_and_others_named(is_filtered):
    def hide(sheet):
        for number in (2, 5, 8, 11):
            sheet.row_dimensions[number].hidden = True
        if is_filtered:
            sheet.auto_filter.ref = "A1:C13"
            sheet.auto_filter.add_filter_column(0, ["North"])

    reading = reading_of(content := workbook([NAMES, *ROWS], hide))
    (note,) = [note for note in reading.remarks if note.warning]
    other = reading_of(
        content, keep=note.remedy.options.keep, drop_doubtful=note.remedy.options.drop_doubtful
    )
    fewer, whole = (reading, other) if is_filtered else (other, reading)
    assert is_the_table(whole) and fewer.frame["region"].tolist() == ["North"] * 8


def test_a_filter_in_ods():
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'
    row = f'<table:table-row table:visibility="{{}}">{cell}</table:table-row>'
    rows = row.format("filter", 2) + row.format("visible", 3)
    assert reading_of(ods_with([["x"], [1]], rows)).frame["x"].tolist() == [1, 3]


YEARS = [[f"C{i}", i, 10.5 * i, 2 * i, 7.5 * i, "yes" if i % 2 else "no"] for i in range(1, 9)]
JOINED = ["Customer", "2023 Orders", "2023 Spend", "2024 Orders", "2024 Spend", "Left"]


def test_merged_headings_complete_the_names():
    rows = [["Customer", 2023, None, 2024, None, "Left"], [None, *["Orders", "Spend"] * 2], *YEARS]
    content = workbook(rows, lambda sheet: list(map(sheet.merge_cells, ("A1:A2", "B1:C1", "D1:E1", "F1:F2"))))
    assert list(reading_of(content).frame) == JOINED


@pytest.mark.parametrize("upper", [",2023,,2024,,", "Who,2023,,2024,,Result", ",2023,2023,2024,2024,"])
def test_so_do_headings_that_are_not_merged(upper):
    reading = reading_of(f"{upper}\nCustomer,Orders,Spend,Orders,Spend,Left\n{as_csv(YEARS)}")
    assert (list(reading.frame), len(reading.frame)) == (JOINED, 8)


def test_a_survey_goes_by_its_questions_and_items():
    rows = [[i, "Yes" if i % 2 else "No", "Happy", "Sad" if i % 3 else "Happy", "Male"] for i in range(9)]
    reading = reading_of("ID,Recommend?,How happy?,,Gender\n,Response,Price,Staff,Response\n" + as_csv(rows))
    assert (list(reading.frame), len(reading.frame)) == (["ID", "Recommend?", "Price", "Staff", "Gender"], 9)


@pytest.mark.parametrize("place", [0, 1, 2, 5, 15, 29])
@pytest.mark.parametrize("title", ["", "Customers\n"])
def test_an_unquoted_comma_does_not_make_its_row_the_header(place, title):
    rows = [[f"P{i}", 20 + i % 40, "ab"[i % 2]] for i in range(200)]
    rows[place] = ["Smith, John", 41, "b"]
    reading = reading_of(title + as_csv([["name", "age", "y"], *rows]))
    assert (list(reading.frame), len(reading.frame), warnings_of(reading)) == (
        ["name", "age", "y"],
        199,
        ["long_rows"],
    )


def test_the_sheet_with_the_data_wins_over_one_that_describes_it():
    codebook = [["Column", "Meaning"], *([name.upper(), f"The customer’s {name}"] for name in NAMES)]
    assert reading_of(workbook_of(Fields=codebook, Sheet2=[NAMES, *ROWS])).options.sheet == "Sheet2"
    crossed = [["bought", "North", "South"], ["yes", 4, 2], ["no", 4, 2]]
    assert reading_of(workbook_of(First=[NAMES, *ROWS], Second=crossed)).options.sheet == "First"


def test_the_data_wins_over_its_summary_but_not_over_a_short_table_like_it():
    long = [NAMES, *ROWS * 5]
    assert reading_of(workbook_of(First=SUMMARY[2:], Second=long)).options.sheet == "Second"
    assert reading_of(workbook_of(First=long[:4], Second=long)).options.sheet == "First"


def test_years_under_headings():
    reading = reading_of("Customer,Orders,,Spend,,Left\n,2023,2024,2023,2024,\n" + as_csv(YEARS))
    assert list(reading.frame)[1:5] == ["Orders 2023", "Orders 2024", "Spend 2023", "Spend 2024"]
