"""A scored file is the user's own file, plus our columns."""

import io
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import xlsxwriter

from tests.export.office import converted, needs_office
from tests.export.test_code import module_of

AGES = "age,y\n20,lo\n30,lo\n60,hi\n70,hi\n"
GOOD = "name,age\n" + "".join(f"P{n},{20 + n}\n" for n in range(30))


@pytest.mark.parametrize(
    ("text", "ends", "reason"),
    [
        (GOOD + "Smith, John,61\nCy,25\n", ["", "lo"], "More cells"),
        (GOOD + "Bo,old\nCy,75\n", ["", "hi"], "Cannot read “old” in “age”"),
        ("age,spend\n20,100\n25,200\n20,50\nTotal,350\n", ["lo", ""], "total"),
        (GOOD + "\n,\nCy,75\n", ["", "", "hi"], None),
    ],
)
def test_every_row_comes_back_in_its_place_with_an_answer_or_a_reason(fit, predict, text, ends, reason):
    fit(AGES)
    rows = predict(text)[0]
    assert [next(iter(row.values())) for row in rows] == [
        line.split(",")[0] for line in text.splitlines()[1:]
    ]
    assert [row["prediction"] for row in rows[-len(ends) :]] == ends
    given = [row["reason"] for row in rows if row.get("reason")]
    assert [reason in one for one in given] == [True] * bool(reason)


@pytest.mark.parametrize(
    "text", ["name,age\nAnn,30\nBo,61\nCy,25\n\nDi,\n", "age,spend\n20,100\n25,200\n20,50\n65,350\n"]
)
def test_a_last_row_that_resembles_a_note_or_a_total_is_not_lost(fit, predict, text):
    fit(AGES)
    rows = predict(text)[0]
    assert len(rows) == text.count("\n") - 1 and (rows[-1]["prediction"] or rows[-1]["reason"])


def test_a_csv_keeps_its_titles_headings_separator_and_decimal_mark(fit, run):
    fit("age,y\n20,lo\n20,hi\n20,lo\n20,lo\n70,hi\n")
    Path("new.csv").write_text("Customers\n\nNote;age;;Note\na;20,5;;b\nc;70,5;;d\ne;71;;f\n", "utf-8")
    assert run("predict m.dtviz new.csv")[1].splitlines()[:4] == [
        "Customers;;;;;;;",
        ";;;;;;;",
        "Note;age;;Note;prediction;probability_hi;probability_lo;rule",
        "a;20,5;;b;lo;0,25;0,75;1",
    ]


@pytest.mark.parametrize(
    ("trained", "later", "flag"), [("5% 15% 45% 55%", "10 20 50", "25"), ("5 15 45 55", "10% 20% 50%", "25")]
)
def test_a_percent_sign_in_only_one_file_is_a_question(fit, predict, run, trained, later, flag):
    fit(
        "x,y\n"
        + "".join(f"{x},{y}\n" for x, y in zip(trained.split(), ["lo", "lo", "hi", "hi"], strict=True))
    )
    rows, _ = predict("x\n" + "\n".join(later.split()), f"--percent-as {flag}")
    assert [row["prediction"] for row in rows] == ["lo", "lo", "hi"]
    status, _, said = run("predict m.dtviz new")
    assert status == 2 and "--percent-as" in said[0]


@pytest.mark.parametrize(("trained", "later"), [("5% 55%", "0.1 0.5"), ("0.05 0.55", "10% 50%")])
def test_fractions_and_percentages_need_no_question(fit, predict, trained, later):
    fit("x,y\n{},lo\n{},hi\n".format(*trained.split()))
    assert [row["prediction"] for row in predict("x\n" + "\n".join(later.split()))[0]] == ["lo", "hi"]


def test_probabilities_are_true_shares_whatever_the_costs(fit, predict):
    model = fit("x,y\n" + "1,bad\n" + "1,good\n" * 3 + "2,good\n" * 4, "--class-weight bad=5")
    (row,), _ = predict("x\n1\n")
    assert (row["prediction"], float(row["probability_bad"])) == ("bad", 0.25)
    module = module_of(model)
    assert (module["predict"]({"x": 1}), module["predict_proba"]({"x": 1})["bad"]) == ("bad", 0.25)


def test_the_query_repeats_no_name_of_the_table(fit):
    text = "age,Rate,prediction,y\n20,1,old,lo\n70,1,old,hi\n"
    model = fit(text, "--columns age")
    with closing(sqlite3.connect(":memory:")) as database:
        pd.read_csv(io.StringIO(text)).to_sql("data", database, index=False)
        result = pd.read_sql(model.to_sql(), database)
    assert list(result)[4:] == ["rule", "rate_new", "action", "prediction_new"]
    assert result["prediction_new"].tolist() == ["lo", "hi"]


def test_the_first_day_of_1900_and_text_are_stored_as_spreadsheets_expect(fit, predict):
    fit(AGES)
    predict("age,since\n20,1900-01-01\n70,2024-01-01\n", "--output p.xlsx")
    archive = zipfile.ZipFile("p.xlsx")
    sheet = archive.read("xl/worksheets/sheet1.xml").decode()
    assert sheet.split('r="B2"')[1].split("<v>")[1].startswith("1<")
    assert "inlineStr" not in sheet and "xl/sharedStrings.xml" in archive.namelist()


def rich_workbook(**options):
    with xlsxwriter.Workbook(content := io.BytesIO(), options) as book:
        sheet, other = book.add_worksheet("Cases"), book.add_worksheet("Other")
        sheet.merge_range("A1:H1", "Customers & co", book.add_format({"bold": True}))
        sheet.write_row("A3", ["name", "age", "double", "site", "check"], book.add_format({"italic": True}))
        for row, age in enumerate([25, 65, 35, 75], 3):
            sheet.write_row(row, 0, [f"P{row}", age])
            sheet.write_formula(row, 2, f"=B{row + 1}*2", None, 2 * age)
            sheet.write_url(row, 3, f"https://example.org/{row}", string="page")
            sheet.write_formula(row, 4, "=NA()", None, "#N/A")
            sheet.write_blank(row, 6, None, book.add_format({"bg_color": "red"}))
        sheet.set_column("F:XFD", None, None, {"hidden": True})
        if options:
            sheet.autofilter("A3:E7")
        else:
            sheet.add_table(
                "A3:E7",
                {"columns": [{"header": name} for name in ("name", "age", "double", "site", "check")]},
            )
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "=Cases!$B$4:$B$7"})
        other.insert_chart("B2", chart)
    return content.getvalue()


@pytest.mark.parametrize("options", [{}, {"constant_memory": True}])
def test_a_workbook_keeps_all_that_it_had(fit, predict, options):
    fit(AGES, "--budget 0.5 --action <call>&")
    content = rich_workbook(**options)
    assert predict(content, "--output p.xlsx")[1] == []
    old, new = (openpyxl.load_workbook(file)["Cases"] for file in (io.BytesIO(content), "p.xlsx"))
    for cell in (cell for row in old["A1:E7"] for cell in row):
        twin = new[cell.coordinate]
        assert (twin.value, twin.font.b, twin.hyperlink) == (cell.value, cell.font.b, cell.hyperlink)
    values = list(openpyxl.load_workbook("p.xlsx", data_only=True)["Cases"].values)
    assert values[2][5:] == ("prediction", "probability_hi", "probability_lo", "rule", "action")
    assert values[4] == ("P4", 65, 130, "page", "#N/A", "hi", 1, 0, 2, "<call>&")
    assert (new.auto_filter.ref if options else new.tables["Table1"].ref) == "A3:J7"
    assert not new.column_dimensions["F"].hidden and new.column_dimensions["K"].hidden
    before, after = (zipfile.ZipFile(file) for file in (io.BytesIO(content), "p.xlsx"))
    assert before.namelist() == after.namelist() and before.read("xl/charts/chart1.xml") == after.read(
        "xl/charts/chart1.xml"
    )


@needs_office
def test_libreoffice_opens_it_and_a_format_that_cannot_be_kept_is_named(fit, predict, tmp_path):
    fit(AGES)
    predict(rich_workbook(), "--output p.xlsx")
    (ods,) = converted([tmp_path / "p.xlsx"], "ods", tmp_path)
    assert pd.read_excel(ods, header=2, engine="calamine")["prediction"].tolist() == ["lo", "hi"] * 2
    assert "nor the other sheets (Other)" in predict(ods.read_bytes(), "--output q.xlsx")[1][0]
