"""What a format declares is believed."""

import io
import uuid
import zipfile
from datetime import date, datetime, timedelta

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from dtviz.ui.views.rows_view import with_clock_times
from tests.data.tables import (
    ods_with,
    reading_of,
    refusal_of,
    saved,
    values_of,
    warnings_of,
    workbook_of,
    zipped,
)

UUID = uuid.UUID("f47ac10b-58cc-4372-a567-0e02b2c3d479")
TIMES = [datetime(9999, 12, 31), datetime(1, 1, 1), datetime(1500, 6, 1, 12)]


def parquet_of(table, **options):
    parquet.write_table(pa.table(table), buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def columns_of(reading):
    return {name: values_of(column) for name, column in reading.frame.items()}


def test_parquet_text_and_times_are_believed():
    text = {"a": ["1.10", "1.1", "2"], "b": ["1,234", "2,345", None], "c": ["?", "01/02/2024", "#N/A"]}
    others = {"at": TIMES, "day": [date(1, 1, 1), None, date(2024, 1, 2)]}
    reading = reading_of(parquet_of(text | others, use_deprecated_int96_timestamps=True))
    assert columns_of(reading) == text | {"at": TIMES, "day": [TIMES[1], None, datetime(2024, 1, 2)]}
    assert (warnings_of(reading), reading.ambiguities) == ([], ())


def test_what_pandas_declares_in_parquet_is_believed():
    stored = pd.DataFrame(
        {
            "month": pd.PeriodIndex(["2024-01", None, "2024-02"], freq="M"),
            "quarter": pd.period_range("2024Q1", periods=3, freq="Q"),
            "grade": pd.Categorical([1, None, 3]),
        }
    )
    assert columns_of(reading_of(stored.to_parquet())) == {
        "month": [datetime(2024, 1, 1), None, datetime(2024, 2, 1)],
        "quarter": [datetime(2024, month, 1) for month in (1, 4, 7)],
        "grade": ["1", None, "3"],
    }


def test_no_single_column_makes_a_parquet_file_unreadable():
    prices = [f"{n}.5" for n in range(12)]
    ids = pa.array([UUID.bytes, None] * 6, pa.uuid())
    reading = reading_of(parquet_of({"id": ids, "tags": [[1]] * 12, "price": prices}))
    assert columns_of(reading) == {"id": [str(UUID), None] * 6, "price": prices}
    assert warnings_of(reading) == ["nested_columns", "declared_text_number"]


@pytest.mark.parametrize(
    ("declared", "cell", "moment"),
    [
        ('"yy/MM/dd"', "24/01/02", "2024-01-02"),
        ("dd/MM/yyyy % a comment", "01/02/2024", "2024-02-01"),
        ("'MM/dd/yy hh:mm a'", "'01/02/55 01:30 PM'", "1955-01-02 13:30"),
        ("\"yyyy-dd-MM'T'HH\"", "2024-01-02T07", "2024-02-01 07:00"),
        ("yyyyMMddHHmm", "202401020730", "2024-01-02 07:30"),
        ("", "2024-01-02T07:30:00", "2024-01-02 07:30"),
    ],
)
def test_an_arff_date_follows_its_format(declared, cell, moment):
    text = f"@relation r\n@attribute d date {declared}\n@data\n{cell}\n?\n"
    assert values_of(reading_of(text).frame["d"]) == [pd.Timestamp(moment), None]
    assert reading_of(text, as_written=True).frame["d"][0] == cell.strip("'")


@pytest.mark.parametrize(
    "row", ["1\ta\t1.10", "1 a 1.10", "1,a,1.10 % first", " 1 , 'a' ,\"1.10\",", "{0 1, 2 1.10}"]
)
def test_arff_rows_as_weka_reads_them(row):
    header = "@relation r\n@attribute x numeric\n@attribute y{a, 'b\\'s', 5%} % note\n@attribute s string\n"
    reading = reading_of(f"{header}\n@data % rows\n{row}\n% between\n\n?,'b\\'s','%, {{'\n,5%,'?'\n")
    assert columns_of(reading) == {"x": [1, None, None], "y": ["a", "b's", "5%"], "s": ["1.10", "%, {", "?"]}


@pytest.mark.parametrize("row", ["1,c", "1", "1,a,2", "{5 a}", "{0"])
def test_an_arff_row_that_does_not_fit_is_named(row):
    refusal = refusal_of(f"@relation r\n@attribute x real\n@attribute y {{a,b}}\n@data\n1,a\n{row}\n")
    assert (refusal.code, refusal.parameters) == ("bad_arff_line", {"line": 6})


def test_a_workbooks_durations_are_seconds():
    xlsx = workbook_of(s=[["took"], *([timedelta(hours=hours)] for hours in (1.5, 12, 26, -0.5))])
    cell = '<table:table-cell office:value-type="time" office:time-value="{}M00S"/>'
    times = ["PT01H30", "PT12H00", "PT26H00", "-PT00H30"]
    ods = ods_with([["took"]], "".join(f"<table:table-row>{cell.format(t)}</table:table-row>" for t in times))
    for content in (xlsx, ods):
        assert reading_of(content).frame["took"].tolist() == [5400, 43200, 93600, -1800]
        assert reading_of(content, as_written=True).frame["took"][2] == "26:00:00"


def test_in_ods_the_format_tells_a_short_duration_from_a_time_of_day():
    cell = '<table:table-cell table:style-name="{}" office:value-type="time" office:time-value="PT01H30M0S"/>'
    style = '<number:time-style style:name="{}" {}><number:hours/></number:time-style>'
    row = f"<table:table-row>{cell.format('long')}{cell.format('clock')}</table:table-row>"
    styles = style.format("long", 'number:truncate-on-overflow="false"') + style.format("clock", "")
    content = ods_with([["took", "at"]], row, styles)
    reading = reading_of(content)
    assert columns_of(reading) == {"took": [5400], "at": [5400]}
    shown = with_clock_times(reading.frame, reading.conventions).iloc[0].tolist()
    assert shown == [5400, "01:30"]


@pytest.mark.parametrize(
    ("old", "new"), [("workbook.xml", "workbook2.xml"), ("xl/", "book/"), ("sheet1.xml", "data.xml")]
)
def test_a_workbook_may_name_its_parts_freely(old, new):
    book = openpyxl.Workbook()
    for row in (["x", "y"], [1, "a"], [2, "b"]):
        book.active.append(row)
    archive = zipfile.ZipFile(io.BytesIO(saved(book)))
    parts = {
        n.replace(old, new): archive.read(n).replace(old.encode(), new.encode()) for n in archive.namelist()
    }
    assert columns_of(reading_of(zipped(parts))) == {"x": [1, 2], "y": ["a", "b"]}
