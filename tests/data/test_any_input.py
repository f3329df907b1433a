"""Whatever the cells, the result is a table or a DtvizError."""

import csv
import io
import os
from random import Random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dtviz.data.advice import advise
from dtviz.data.profile import profile
from dtviz.data.reading import convert_column
from dtviz.data.roles import default_features, guess_target, guess_task, kind_of
from dtviz.errors import DtvizError
from tests.data.tables import reading_of

seeded = settings(max_examples=120, derandomize=True, deadline=None, database=None)

AWKWARD = [
    "",
    " ",
    "?",
    "NA",
    "-",
    "Total",
    "kg",
    "Remark:",
    "a",
    "1",
    "2020",
    "1,234",
    "1.234",
    "inf",
    "1e999",
]
AWKWARD += ["01/02/2024", "2024-02-30", "9999-12-31 24:00", "0001-01-01", "9" * 30, "007", "5%", "---", "٣"]
cells = st.sampled_from(AWKWARD) | st.text("0123456789.,-/:e%$() 年月", max_size=12) | st.text(max_size=4)
kinds = st.sampled_from(["number", "date", "category"])


def check_table_or_refusal(content, **options):
    try:
        reading = reading_of(content, **options)
    except DtvizError as refusal:
        assert str(refusal)
        return
    frame = reading.frame
    assert frame.index.equals(pd.RangeIndex(len(reading.rows))) and len(frame)
    assert frame.columns.is_unique and all(name.strip() for name in frame)
    assert set(map(str, frame.dtypes)) <= {"int64", "float64", "datetime64[us]", "str"}
    assert not np.isinf(frame.select_dtypes("number").to_numpy(float)).any()
    assert all(column.blanks + sum(column.distribution) == len(frame) for column in profile(frame))
    target = guess_target(frame)
    advice = advise(frame, target, guess_task(frame[target]), default_features(frame, target))
    assert all(one.column in frame for one in advice)


@seeded
@given(
    st.lists(st.lists(cells, max_size=4), max_size=8), st.sampled_from(",;\t"), st.none() | st.integers(0, 3)
)
def test_any_rows(rows, separator, header_row):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    check_table_or_refusal(text.getvalue(), header_row=header_row)


@seeded
@given(st.binary(max_size=40) | st.text('a1,;"\r\n\t \0', max_size=30))
def test_any_bytes(content):
    check_table_or_refusal(content)


@seeded
@given(st.lists(cells, max_size=6), kinds)
def test_any_cells_convert_to_any_kind(values, kind):
    converted = convert_column(pd.Series(values, dtype="str"), kind, decimal=".", day_first=True)
    assert (len(converted), kind_of(converted)) == (len(values), kind)


@seeded
@given(st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=5), st.sampled_from([",.", ".,", " ,"]))
def test_amounts_come_back_in_any_convention(cents, marks):
    written = [f"{amount / 100:,.2f}".translate(str.maketrans(",.", marks)) for amount in cents]
    assert convert_column(pd.Series(written), "number").tolist() == [amount / 100 for amount in cents]


@seeded
@given(
    st.lists(st.dates(pd.Timestamp("1900-01-01").date()), min_size=1, max_size=5),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]),
)
def test_dates_come_back_in_any_spelling(days, spelling):
    written = pd.Series([day.strftime(spelling) for day in days])
    assert convert_column(written, "date", day_first=spelling.startswith("%d")).dt.date.tolist() == days


SOUND = [
    'Sales\n\nwho;day;amount\n;;EUR\nAnn;31.01.2024;1.234,5\n"B;b";20230115T0930;7%\nTotal;;1.234,57\n* a\n',
    "a\tb\tc\nc\td\td\n\t\tclass\n038.1\tx\t1 kg\n038.10\ty\t2 kg\nMax\t\t2\nMin\t\t1\n",
    "@relation r\n@attribute x real\n@attribute 'y z' {a,b}\n@attribute d date \"yy/MM/dd'T'H\"\n@data\n"
    "1,a,24/01/02T3 % first\n{0 2, 1 b}\n?,?,?\n",
]
PIECES = [
    *(bytes([byte]) for byte in b"\0\n\r\t ,;|'\"{}%@?\\09.:-y\xff"),
    *(cell.encode() for cell in AWKWARD),
]


@pytest.mark.parametrize("sound", SOUND, ids=["csv", "tsv", "arff"])
def test_any_damage_to_a_sound_file(sound):
    random = Random(0)
    for _ in range(int(os.environ.get("DTVIZ_FUZZ_CASES", 60))):
        content = bytearray(sound.encode())
        for _ in range(random.randint(1, 6)):
            start = random.randrange(len(content) + 1)
            content[start : start + random.choice([0, 0, 1, 8])] = random.choice(PIECES) * random.choice(
                [1, 1, 2, 500]
            )
        check_table_or_refusal(bytes(content))
