import csv
import io
import json
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from dtviz.data import limits
from dtviz.data.reading import ReadOptions, delimited, grid, read, read_table
from dtviz.errors import DtvizError
from tests.data.tables import (
    CLEAN,
    HEADER,
    ROWS,
    ods_with,
    reading_of,
    refusal_of,
    saved,
    text_of,
    values_of,
    warnings_of,
    workbook_of,
    zipped,
)
from tests.shared import REPOSITORY

TABLE = [HEADER, *ROWS]
CSV = text_of(TABLE)
XLS = Path(__file__).with_name("people.xls").read_bytes()
ARFF = """% a comment
@RELATION people
@attribute\t'the grade' {1,2,10}
@attribute 天气 {晴,雨}
@attribute size integer
@attribute day date "yyyy-MM-dd"
@data
10,晴,1.125,2024-01-31
2,?,?,2024-02-01
"""


SAVED = {
    **{encoding: CSV.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "gb18030")},
    "semicolons": text_of(TABLE, ";"),
    "decimal commas": text_of(TABLE, ";").replace(".", ","),
    "pasted": text_of(TABLE, "\t", "\r\n").rstrip(),
    "full-width commas": text_of(TABLE, "，"),
    "spaces": text_of(TABLE, "   "),
    "full-width spaces": text_of(TABLE, "\u3000"),
    "commas of both widths": text_of(TABLE[:3], "，") + text_of(TABLE[3:]),
    "old Mac": text_of(TABLE, end="\r"),
    "doubled line ends": text_of(TABLE, end="\r\r\n"),
    "padded": text_of(TABLE, "\u3000 , \u00a0"),
    "quoted": text_of([[f'"{cell}"' for cell in row] for row in TABLE], ", "),
    "hint for Excel": "sep=;\n" + text_of(TABLE, ";"),
    "code fence": f"```csv\n{CSV}```\n",
    "Markdown": text_of([["", *row, ""] for row in (HEADER, ["---"] * 7, *ROWS)], " | "),
    "empty rows and columns": text_of(
        [["", *row, "", ""] for row in ([""] * 7, *TABLE[:3], [" "], *TABLE[3:])]
    ),
    "separate accents": CSV.replace("ë", "e\u0308"),
    "hidden characters": CSV.replace("Anna", "\x1b[31mAnna\x1b[0m\u200b\x00"),
    "xlsx": workbook_of(data=TABLE),
    "xlsx of text": workbook_of(data=[list(map(str, row)) for row in TABLE]),
    "xlsx with notes first": workbook_of(Notes=[["a", "b"]] * 5, cover=[["Survey"]], data=TABLE),
    "xls": XLS,
    "ods": ods_with(TABLE),
    "parquet": CLEAN.set_axis([3, 9, 4, 1]).to_parquet(),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(way):
    reading = reading_of(SAVED[way])
    assert_frame_equal(reading.frame, CLEAN, check_exact=True)
    assert warnings_of(reading) == []
    again = ReadOptions(**json.loads(json.dumps(asdict(reading.options))))
    assert hash(again) == hash(reading.options)
    assert_frame_equal(reading_of(SAVED[way], **asdict(again)).frame, CLEAN)


@pytest.mark.parametrize("way", [way for way, content in SAVED.items() if isinstance(content, str)])
def test_the_path_for_large_files_agrees(way, monkeypatch):
    expected = reading_of(SAVED[way])
    monkeypatch.setattr(delimited, "LARGE_TEXT", 0)
    monkeypatch.setattr(grid, "PARALLEL_ROWS", 0)
    monkeypatch.setattr(grid, "BATCH_CELLS", 1)
    for at_once in (0, limits.MEGABYTE):
        monkeypatch.setattr(delimited, "AT_ONCE_BYTES", at_once)
        reading = reading_of(SAVED[way])
        assert_frame_equal(reading.frame, CLEAN)
        assert reading.rows.tolist() == expected.rows.tolist()


def test_windows_1252():
    reading = reading_of("città;prix\nKöln;12 €\nMálaga;7,5 €\n".encode("cp1252"))
    assert reading.frame.to_dict("list") == {"città": ["Köln", "Málaga"], "prix": [12, 7.5]}


def test_options_override_what_is_detected():
    reading = reading_of("а:б\n1,234:да\n".encode("cp1251"), encoding="cp1251", separator=":", decimal=",")
    assert reading.frame.to_dict("list") == {"а": [1.234], "б": ["да"]}


@pytest.mark.parametrize(
    ("text", "values"),
    [("x\n1,5\n2,25\n", [1.5, 2.25]), ("x\nwell, yes\nno\nmaybe\n", ["well, yes", "no", "maybe"])],
)
def test_commas_in_a_single_column_are_not_separators(text, values):
    assert reading_of(text).frame.to_dict("list") == {"x": values}


def test_a_sheet_is_picked_by_name_or_position():
    content = workbook_of(first=TABLE, second=[["a", "b"], [1, True]], blank=[])
    assert reading_of(content).sheets == ("first", "second", "blank")
    for sheet in ("second", 1):
        assert reading_of(content, sheet=sheet).frame.to_dict("list") == {"a": [1], "b": ["TRUE"]}
    assert "first, second, blank" in str(refusal_of(content, sheet="third"))
    assert refusal_of(content, sheet="blank").code == "empty_sheet"


def test_a_decimal_setting_never_changes_a_workbooks_own_numbers():
    content = workbook_of(data=[["x", "y"], [1.234, "1,234"], [2.345, "2,345"]])
    assert [question.parameters["column"] for question in reading_of(content).ambiguities] == ["y"]
    assert reading_of(content, decimal=",").frame.to_numpy().tolist() == [[1.234, 1.234], [2.345, 2.345]]


def test_a_cell_merged_downwards_fills_its_rows():
    rows = [[], [None, "k", "x"], [None, "a", 1], [None, None, 2], [None, "b", 4]]
    book = openpyxl.load_workbook(io.BytesIO(workbook_of(s=rows)))
    book.active.merge_cells("B3:B4")
    reading = reading_of(saved(book))
    assert (reading.frame["k"].tolist(), reading.rows.tolist()) == (["a", "a", "b"], [3, 4, 5])


def test_a_cell_merged_downwards_fills_its_rows_in_ods_too():
    number = '<table:table-cell office:value-type="float" office:value="{}"/>'
    merged = '<table:table-cell office:value-type="string" table:number-rows-spanned="3"><text:p>{}</text:p>'
    firsts = [f"{merged}</table:table-cell>", *["<table:covered-table-cell/>"] * 2] * 2
    rows = [first.format("NS"[i // 3]) + number.format(i) for i, first in enumerate(firsts)]
    content = ods_with(
        [["region", "x"]], "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    )
    assert reading_of(content).frame.to_dict("list") == {"region": list("NNNSSS"), "x": list(range(6))}


def test_a_far_cell_is_refused_only_if_it_holds_something():
    book = openpyxl.load_workbook(io.BytesIO(workbook_of(data=TABLE)))
    book.active["ZZ1000000"].number_format = "0.00"
    assert_frame_equal(reading_of(saved(book)).frame, CLEAN)
    book.active["ZZ1000000"] = "x"
    assert refusal_of(saved(book)).code == "too_many_cells"


def test_arff_keeps_its_declared_kinds():
    frame = reading_of(ARFF).frame
    assert {name: values_of(frame[name]) for name in frame} == {
        "the grade": ["10", "2"],
        "天气": ["晴", None],
        "size": [1.125, None],
        "day": [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-01")],
    }


def test_parquet_keeps_categories_and_long_identifiers():
    stored = pd.DataFrame({"c": pd.Categorical(["1", "2"]), "id": [2**60, 2**60 + 1], "b": [True, False]})
    expected = {"c": ["1", "2"], "id": [str(2**60), str(2**60 + 1)], "b": ["TRUE", "FALSE"]}
    assert reading_of(stored.to_parquet()).frame.to_dict("list") == expected


REFUSED = [
    ("empty_file", b""),
    ("empty_file", b" \r\n,,\n"),
    ("empty_file", workbook_of(blank=[])),
    ("no_data_rows", b"a,b\n"),
    ("open_quote", b'a,b\n1,"x\n2,y\n'),
    ("damaged_workbook", SAVED["xlsx"][:2000]),
    ("damaged_workbook", XLS[:1500]),
    ("damaged_parquet", SAVED["parquet"][:-50]),
    ("nested_column", pd.DataFrame({"a": [[1], [2]]}).to_parquet()),
    ("bad_arff_line", ARFF[:-16].encode()),
    ("pdf", b"%PDF-1.7\n"),
    ("picture", b"\x89PNG\r\n"),
    ("archive", zipped({"table.csv": CSV})),
    ("document", zipped({"[Content_Types].xml": "", "word/document.xml": ""})),
    ("web_page", b"<html><table><tr><td>1"),
    ("json", b'[{"a": 1}]'),
    ("not_text", bytes(range(1, 100))),
]


@pytest.mark.parametrize(("code", "content"), REFUSED, ids=[code for code, _ in REFUSED])
def test_a_file_that_is_no_table_is_refused_by_its_cause(code, content):
    assert refusal_of(content).code == code


@pytest.mark.parametrize(
    ("code", "options"),
    [
        ("bad_encoding", {"encoding": "nonsense"}),
        ("wrong_encoding", {"encoding": "ascii"}),
        ("bad_separator", {"separator": ";;"}),
        ("bad_decimal", {"decimal": ";"}),
        ("bad_header_row", {"header_row": -1}),
        ("empty_header_row", {"header_row": 9}),
        ("bad_kind", {"kinds": [("name", "text")]}),
    ],
)
def test_an_option_that_cannot_work_is_refused(code, options):
    assert refusal_of(CSV, **options).code == code


@pytest.mark.parametrize("way", ["utf-8", "xlsx", "parquet"])
@pytest.mark.parametrize(
    ("limit", "size", "code"),
    [
        ("MAX_ROWS", 4, "too_many_rows"),
        ("MAX_COLUMNS", 7, "too_many_columns"),
        ("MAX_CELLS", 28, "too_many_cells"),
    ],
)
def test_a_table_at_a_limit_is_read_and_one_past_it_refused(way, limit, size, code, monkeypatch):
    monkeypatch.setattr(limits, limit, size)
    assert reading_of(SAVED[way]).frame.shape == (4, 7)
    monkeypatch.setattr(limits, limit, size - 1)
    refusal = refusal_of(SAVED[way])
    assert (refusal.code, refusal.parameters) == (code, {"limit": size - 1})


@pytest.mark.parametrize(
    ("limit", "code"), [("MAX_FILE_BYTES", "file_too_large"), ("MAX_UNPACKED_BYTES", "unpacked_too_large")]
)
def test_size_limits(limit, code, monkeypatch):
    monkeypatch.setattr(limits, limit, 100)
    assert [refusal_of(SAVED[way]).code for way in ("xlsx", "parquet")] == [code, code]


def test_read_table_warns_and_refuses(tmp_path):
    path = tmp_path / "表 (1).CSV"
    with pytest.raises(DtvizError, match="no file at"):
        read_table(path)
    with pytest.raises(DtvizError, match="could not be opened"):
        read_table(tmp_path)
    path.write_text("day,n\n01/02/2024,1\n03/04/2024,2\nTotal,3\n")
    with pytest.raises(DtvizError, match=r"01/02/2024 in “day” \(row 2\).*day_first=True"):
        read_table(path)
    with pytest.warns(UserWarning, match="Row 4 looks like totals"):
        assert read_table(path, day_first=True)["day"].dt.month.tolist() == [2, 4]


def test_a_file_is_known_by_its_content_not_its_name():
    assert_frame_equal(read(CSV.encode(), "table.xlsx").frame, CLEAN)
    assert_frame_equal(read(SAVED["xlsx"], "table.csv").frame, CLEAN)


def test_importing_loads_no_slow_library():
    slow = {"sklearn", "numba", "streamlit", "clevercsv", "charset_normalizer", "python_calamine", "psutil"}
    script = "import sys, dtviz.data.advice, dtviz.data.profile, dtviz.data.samples; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=REPOSITORY, text=True).split()
    assert slow.isdisjoint(loaded)


@pytest.mark.parametrize("cell", ["✓", "≥5", "Łódź", "25℃", "12 €"])
def test_utf8_with_one_unusual_cell_is_not_taken_for_another_encoding(cell):
    rows = [["age", "status"], *([age, "yes"] for age in range(20, 35)), [40, cell]]
    reading = reading_of(text_of(rows))
    assert (reading.options.encoding, reading.frame["status"].iloc[-1]) == ("utf_8", cell)


def test_parquet_times_and_durations_are_read_as_the_estimators_read_them():
    stored = pd.DataFrame(
        {"at": [pd.Timestamp("2024-01-31", tz="Asia/Shanghai")], "took": [pd.Timedelta("90s")]}
    )
    assert reading_of(stored.to_parquet()).frame.values.tolist() == [[pd.Timestamp("2024-01-31"), 90]]


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", "，"])
@pytest.mark.parametrize(
    "cells",
    [
        ["<5", ">=10"],
        ["Smith, J", "Lee, A"],
        ["it's C:\\a|b; c, d", 'a 12" pipe|x\\y'],
        ["好，很好", "a;b;c"],
    ],
)
def test_the_separator_is_told_from_the_marks_inside_cells(separator, cells):
    rows = [["age", "note", "size"], *([20 + row, cells[row % 2], row] for row in range(12))]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    reading = reading_of(text.getvalue().encode())
    assert (reading.options.separator, reading.frame.shape) == (separator, (12, 3))


def test_accents_in_utf8_are_not_taken_for_japanese():
    name = "Gaë Gümé-Liçlôdâ"
    text = "hours,pay\n" + "".join(f"{20 + row},{name if row < 21 else 'high'}\n" for row in range(40))
    assert reading_of(text.encode()).frame["pay"][0] == name
