from dataclasses import asdict

import pytest
from pandas.testing import assert_frame_equal

from dtviz.i18n import Translator
from tests.data.tables import CLEAN, HEADER, ROWS, note_of, reading_of, text_of, warnings_of, workbook_of

WORDS = [["colour", "size", "ok"], ["red", "big", "y"], ["blue", "small", "n"], ["red", "small", "y"]]
PREAMBLES = {
    "title": [["Sales, by town"], []],
    "export details": [["Exported by", "Anna"], ["Date", "2024-05-01"], []],
    "labelled details": [["Author:", "Anna"], ["Rows:", 4]],
    "title and date": [["Report", "", "2024-05-01"], []],
}


def savings(rows):
    width = max(map(len, rows))
    padded = [row + [""] * (width - len(row)) for row in rows]
    return text_of(rows, ";"), text_of(padded, ";"), workbook_of(data=rows)


@pytest.mark.parametrize("preamble", PREAMBLES)
@pytest.mark.parametrize("table", [[HEADER, *ROWS], WORDS], ids=["mixed", "words"])
def test_the_header_is_found_under_a_preamble(preamble, table):
    for content in savings(PREAMBLES[preamble] + table):
        reading = reading_of(content)
        assert reading.options.header_row == len(PREAMBLES[preamble]) + 1
        assert (list(reading.frame), len(reading.frame)) == (table[0], len(table) - 1)


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("P,P,S,S\nname,city,math,art\nA,x,1,2\nB,y,3,4\nC,x,5,5", ["name", "city", "math", "art"], 3),
        ("name,Scores,,ok\n,math,art,\nA,1,2,y\nB,3,4,n", ["name", "math", "art", "ok"], 2),
        ("a,a,,a (2)\n1,2,3,x\n4,5,6,y", ["a", "a (3)", "Column 3", "a (2)"], 2),
        ("a,,,b\n1,2,3,x\n4,5,6,y\n7,8,9,x", ["a", "Column 2", "Column 3", "b"], 3),
        (",x\n0,5\n1,6", ["Column 1", "x"], 2),
        (",width\n4.6,\n5.1,\n6.1,2.9", ["Column 1", "width"], 3),
        ("pay,class\n,\ntc,bad\ntcf,good\nnone,good", ["pay", "class"], 3),
        ("level,\n3,yes\n2,yes\n1,no", ["level", "Column 2"], 3),
        (",size\nred,big\nred,big\nblue,small", ["Column 1", "size"], 3),
        ("channel,ok\n,\nphone,no\nshop,yes\nshop,yes\nphone,no", ["channel", "ok"], 4),
        ("Exported by,Anna\nDate,2024-03-01\n,\nsky,air\nrain,damp\nsun,dry", ["sky", "air"], 2),
        ("country,2019,2020\nA,1,2\nB,3,4", ["country", "2019", "2020"], 2),
        ("country,2019\nA,1\nB,3", ["country", "2019"], 2),
        ("name,1,2,3\nA,10,20,15\nB,30,40,22", ["name", "1", "2", "3"], 2),
        ('"body\nmass",k\n1,a', ["body mass", "k"], 1),
        ("Title\n\nx\n1\n2\n3", ["x"], 3),
        ("name,age\nBob,3\n\nAl,unknown\nCy,4\nDi,5", ["name", "age"], 4),
        ("name,age\nBob,unknown\nAl,3\nCy,4\nDi,5", ["name", "age"], 4),
    ],
)
def test_column_names(text, names, rows):
    frame = reading_of(text).frame
    assert (list(frame), len(frame)) == (names, rows)


def test_a_table_without_a_header_loses_no_row():
    text = "5.1,3.5,setosa\n4.9,3.0,setosa\n4.7,3.2,virginica\n"
    reading = reading_of(text)
    assert (reading.frame["Column 1"].tolist(), warnings_of(reading)) == ([5.1, 4.9, 4.7], ["no_header"])
    assert list(reading_of(text, **asdict(note_of(reading, "no_header").remedy.options)).frame)[2] == "setosa"
    assert len(reading_of("a,b\nx,y\n", header_row=0).frame) == 2


EXTRA_ROWS = [
    ("units", 0, ["", "", "", "EUR", "points", "", ""]),
    ("units", 0, ["", "", "", "(元)", "", "", ""]),
    ("units", 0, ["", "", "", "-", "-", "-", ""]),
    ("totals", 4, ["Total", "", "", 1059800.5, 6.125, 14, ""]),
    ("totals", 4, ["合 计", "", "", 1059800.5, "", "", ""]),
    ("totals", 4, ["Total", 4, "", "", "", "", 4]),
    ("totals", 4, ["Average", "", "", 264950.13, 1.53, 3.5, ""]),
    ("totals", 4, ["", "", "", 1059800.5, 6.125, 14, ""]),
    ("totals", 2, ["Subtotal", "", "", 13820.5, 7.75, 5, ""]),
    ("totals", 0, ["总计", "", "", 1059800.5, 6.125, 14, ""]),
    ("footnotes", 4, ["Source: a survey", "", "", "", "", "", ""]),
    ("units", 0, ["", "Response", "", "Open-Ended Response", "", "", "Response"]),
    ("footnotes", 4, ["共4笔记录", "", "", "", "", "", ""]),
    ("repeated_header", 2, HEADER),
]


@pytest.mark.parametrize(("code", "position", "row"), EXTRA_ROWS)
def test_a_row_that_is_not_data_is_set_aside_and_can_be_kept(code, position, row):
    for content in savings([HEADER, *ROWS[:position], row, *ROWS[position:]]):
        reading = reading_of(content)
        assert_frame_equal(reading.frame, CLEAN)
        note = note_of(reading, code)
        assert f"ow {position + 2}" in note.message(Translator())
        assert len(reading_of(content, **asdict(note.remedy.options)).frame) == 5


@pytest.mark.parametrize(
    "text",
    [
        "rating,n\ngood,1\nbad,3\naverage,5\n",
        "rating,n\naverage,2\ngood,1\nbad,3\naverage,2\n",
        "rating,paid,k\ngood,yes,a\naverage,no,b\nbad,no,a\naverage,,\n",
        "firm,n,k\nShell,1,a\nBP,3,b\nTotal,5,a\n",
        "a,b\n1,0\n1,1\n0,1\n2,2\n",
        "damage,n\npartial,1\ntotal,3\npartial,2\ntotal,7\n",
        "name,age,k\nAnna,3,a\nBob,4,b\nCarl,,\n",
        "h,w,ok\nunknown,unknown,y\n170,60,y\n180,80,n\n160,50,n\n150,52,n\n",
    ],
)
def test_data_that_resembles_a_total_or_units_stays(text):
    assert len(reading_of(text).frame) == text.count("\n") - 1


def test_both_rows_under_the_header_of_a_qualtrics_export_are_set_aside():
    questions = [f"Your {name}?" for name in HEADER]
    imports = [f'{{"ImportId":"QID{number}"}}' for number in range(len(HEADER))]
    for content in savings([HEADER, questions, imports, *ROWS, *ROWS]):
        reading = reading_of(content)
        assert_frame_equal(reading.frame[:4], CLEAN)
        assert note_of(reading, "units").parameters["rows"] == ["2", "3"]


@pytest.mark.parametrize(
    "text",
    [
        " x | y\n---+---\n 1 | a\n 2 | b\n(2 rows)\n",
        "+---+---+\n| x | y |\n+---+---+\n| 1 | a |\n| 2 | b |\n+---+---+\n",
    ],
)
def test_the_lines_that_a_database_client_draws_are_not_rows(text):
    assert reading_of(text).frame.to_dict("list") == {"x": [1, 2], "y": ["a", "b"]}


def test_a_stray_quote_that_swallows_rows_is_named():
    reading = reading_of('item,note,y\npc,ok,a\ntv,"big,b\npc,ok,a\ntv,32" wide,b\npc,ok,a\n')
    assert note_of(reading, "stray_quote").parameters["rows"] == ["3"]
    assert warnings_of(reading_of('item,note,y\npc,ok,a\ntv,"big,\nand heavy",b\npc,ok,a\n')) == []


def test_uneven_lines_are_named():
    reading = reading_of("x,k\n1,a\n2,500,b\n3,a\n4\n5,b\n")
    assert reading.frame["x"].tolist() == [1, 3, 4, 5]
    assert [note_of(reading, code).parameters["rows"] for code in ("long_rows", "short_rows")] == [
        ["3"],
        ["5"],
    ]
    assert warnings_of(reading_of("x,k\nr1,1,a\nr1,2,b\n")) == ["short_header"]


def test_a_file_cut_off_in_its_last_line_says_so():
    reading = reading_of(text_of([HEADER, *ROWS])[:-14])
    assert (len(reading.frame), warnings_of(reading)) == (3, ["cut_off"])


@pytest.mark.parametrize(
    "text",
    [
        '"mpg" "car"\n"1" 21.5 "Mazda RX4"\n"2" 18.5 "Valiant"\n',
        '"mpg"\t"car"\n"1"\t21.5\t"Mazda RX4"\n"2"\t18.5\t"Valiant"\n',
        '"mpg" "car"\n21.5 "Mazda RX4"\n18.5 "Valiant"\n',
    ],
)
def test_what_r_writes_with_and_without_row_names(text):
    frame = reading_of(text).frame
    assert frame[["mpg", "car"]].to_numpy().tolist() == [[21.5, "Mazda RX4"], [18.5, "Valiant"]]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("天气 出游\n晴天 出去\n下雨 不去\n晴天 出去\n", ["天气", "出游"]),
        ("sky play\nsunny no\nsunny yes\nrainy yes\n", ["sky", "play"]),
        ("home town\nNew York\nNew Delhi\nSan Jose\n", ["home town"]),
    ],
)
def test_two_typed_columns_are_told_from_one_column_of_two_words(text, names):
    assert list(reading_of(text).frame.columns) == names


@pytest.mark.parametrize(
    "text",
    [
        "有房,已婚,违约\n有房,已婚,违约\n无房,未婚,正常\n有房,已婚,违约\n有房,未婚,正常\n",
        "age,size,resection\n50,2.1,partial\n61,3.3,none\n44,1.2,partial\n66,5.5,total\n",
        "car,age,loss\na,20,Partial\nb,21,Partial\n,22,Total\na,23,Partial\n",
        "name,a,b,c,d\nann,1,1,1,1\nbob,2,3,4,5\ncy,5,3,4,5\nChristopher Robinson,7,,,\n",
    ],
)
def test_rows_that_only_resemble_a_header_a_total_or_a_note_stay(text):
    reading = reading_of(text)
    assert (len(reading.frame), warnings_of(reading)) == (4, [])
