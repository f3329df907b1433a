"""New rows are read as the training file was, and a scored file's own cells come back unchanged."""

import io
import json
import os
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from datetime import date, datetime, time, timedelta
from pathlib import Path

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pytest

import dtviz
from dtviz.cli import main
from dtviz.data.parsers.spelling import Formatted
from dtviz.data.reading import ReadOptions
from dtviz.evaluate.policy import policy
from dtviz.export import pictures, project_record
from dtviz.export.cells import shown
from dtviz.export.scored import score_file
from dtviz.i18n import Translator
from tests.export.models import table_in
from tests.export.test_code import module_of
from tests.shared import REPOSITORY

SMALL = "x,y\n1,a\n2,a\n3,b\n4,b\n"
DATES = "d,y\n13/01/2024,a\n20/01/2024,a\n13/03/2024,b\n20/03/2024,b\n"


def cells_in(source="p.xlsx"):
    sheet = openpyxl.load_workbook(source).active
    return [[(cell.value, cell.number_format) for cell in row] for row in sheet.iter_rows(min_row=2)]


@pytest.mark.parametrize("flags", ["", "--with-table", "--algorithm id3 --max-depth 0"])
def test_the_saved_project_remembers_how_its_file_was_written(fit, flags):
    assert fit(DATES, flags).project_.tree.schema.form_of("d").day_first is True


@pytest.mark.parametrize(
    ("training", "new"),
    [
        (DATES, "d\n01/04/2024\n"),
        (DATES, "d,shipped\n01/04/2024,01/31/2024\n"),
        ("x;y\n1,5;a\n2,5;a\n900,5;b\n950,5;b\n", "x\n1.200\n"),
    ],
)
def test_predict_reads_as_the_training_file_was_read(fit, predict, training, new):
    fit(training)
    assert predict(new)[0][0]["prediction"] == "b"


def test_a_file_without_names_gets_those_in_the_rules(run):
    main(["fit", "headerless-shift/train.data", "--target", "Column 1", "--save", "m.dtviz"])
    run("predict m.dtviz headerless-shift/new.data --output p.csv")
    scored = pd.read_csv("p.csv")
    assert scored.columns[0] == "Column 2" and scored["prediction"].tolist() == ["ash", "oak"] * 3


def test_a_tree_carries_no_name_of_a_column_that_it_was_not_given(fit):
    fit("x,secret,y\n1,p,a\n2,q,b\n", "--exclude secret")
    assert b"secret" not in zipfile.ZipFile("m.dtviz").read("project.json")


@pytest.mark.parametrize("change", [{"position": 2}, {"position": 1}, {"decimal": ";"}, {"day_first": 1}])
def test_damaged_conventions_are_refused(fit, change):
    fit(DATES)
    document = json.loads(zipfile.ZipFile("m.dtviz").read("project.json"))
    document["tree"]["conventions"]["columns"][0] |= change
    with zipfile.ZipFile("bad.dtviz", "w") as archive:
        archive.writestr("project.json", json.dumps(document))
    with pytest.raises(dtviz.DtvizError, match="is not valid"):
        dtviz.load("bad.dtviz")


def test_classes_that_the_tree_never_saw_are_named(fit, predict):
    model = fit(SMALL)
    _, remarks = predict("x,y\n1,A.\n3,bee\n4,bee\n")
    assert "never saw: bee." in remarks[0] and "2 rows" in remarks[0] and "33.3%" in remarks[-1]
    with pytest.warns(UserWarning, match="never saw: bee"):
        assert model.score(pd.DataFrame({"x": [3]}), ["bee"]) == 0


def test_a_text_files_cells_look_the_same_in_the_workbook(fit, predict):
    fit(SMALL)
    predict(
        "x,version,phone,sum\n1.50,1.10,12345678900,7\n3,1.1,12345678901,123456789012\n", "--output p.xlsx"
    )
    assert [row[:4] for row in cells_in()] == [
        [(1.5, "0.00"), ("1.10", "General"), ("12345678900", "General"), (7, "General")],
        [(3, "General"), ("1.1", "General"), ("12345678901", "General"), (123456789012, "0")],
    ]


STORED = [
    ("1.10", "General", "1.10"),
    ("12345678900", "@", "12345678900"),
    (" padded ", "General", "padded"),
    (123, "000000", "000123"),
    (0.46, "0%", "46%"),
    (0.4567, "0%", "45.67%"),
    (1200.5, '"$"#,##0.00', "$1,200.50"),
    (123456789012, "General", "123456789012"),
    (True, "General", "TRUE"),
    (datetime(2024, 3, 1), "dd/mm/yyyy", "2024-03-01"),
    (time(9, 30), "h:mm", "09:30:00"),
    (timedelta(hours=26), "[h]:mm:ss", "26:00:00"),
]


@pytest.mark.parametrize(("top", "left"), [(1, 1), (3, 29)])
def test_a_workbooks_cells_keep_value_type_and_format(fit, predict, top, left):
    fit(SMALL)
    book, content = openpyxl.Workbook(), io.BytesIO()
    for column, (value, look, _) in enumerate([(1, "0.0", ""), *STORED]):
        book.active.cell(top, left + column, f"c{column}" if column else "x")
        for row in (1, 2, 4):
            book.active.cell(top + row, left + column, value).number_format = look
    book.save(content)
    predict(content.getvalue(), "--output p.xlsx")
    rows = [row[left - 1 :] for row in cells_in()[top - 1 :]]
    assert [row[1 : 1 + len(STORED)] for row in rows[::3]] == [[cell[:2] for cell in STORED]] * 2
    assert rows[2][1][0] is None and type(rows[0][9][0]) is bool
    predict(content.getvalue(), "--output p.csv")
    as_text = pd.read_csv("p.csv", header=top - 1, dtype=str).dropna(axis=1, how="all")
    assert as_text.iloc[0, 1 : 1 + len(STORED)].tolist() == [c[2] for c in STORED]


def test_an_ods_files_cells_keep_value_type_and_format(fit, predict):
    fit(SMALL)
    parts = {
        "number": '<number:number number:decimal-places="0" number:min-integer-digits="6"/>',
        "percentage": '<number:number number:decimal-places="0"/><number:text>%</number:text>',
        "currency": "<number:currency-symbol>$</number:currency-symbol>"
        '<number:number number:decimal-places="2" number:grouping="true"/>',
    }
    styles = "".join(
        f'<number:{kind}-style style:name="N{kind}">{inside}</number:{kind}-style>'
        f'<style:style style:name="{kind}" style:data-style-name="N{kind}"/>'
        for kind, inside in parts.items()
    )
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    number = '<table:table-cell office:value-type="float" office:value="{}" {}/>'.format
    row = number(1, "") + number(123, "") + number(0.46, 'table:style-name="percentage"')
    row += number(1200.5, 'table:style-name="currency"') + text("1.10")
    spaces = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("office", "table", "text", "style", "number"))
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:automatic-styles>{styles}</office:automatic-styles>"
            '<office:body><office:spreadsheet><table:table table:name="cases"><table:table-column/>'
            '<table:table-column table:default-cell-style-name="number"/>'
            f"<table:table-row>{''.join(map(text, 'xabcd'))}</table:table-row>"
            f'<table:table-row table:number-rows-repeated="2">{row}</table:table-row>'
            "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    predict(content.getvalue(), "--output p.xlsx")
    expected = [(123, "000000"), (0.46, "0%"), (1200.5, r"\$#,##0.00"), ("1.10", "General")]
    assert [cells[1:5] for cells in cells_in()] == [expected] * 2
    assert list(predict(content.getvalue())[0][1].values())[1:5] == ["000123", "46%", "$1,200.50", "1.10"]


def test_a_parquet_files_cells_keep_their_types(fit, predict):
    fit(SMALL)
    cells = {"x": 1, "code": "12", "share": 0.25, "flag": True, "day": date(2024, 3, 1), "key": 2**62}
    predict(pd.DataFrame([cells]).to_parquet(), "--output p.xlsx")
    assert [value for value, _ in cells_in()[0][:6]] == [
        1,
        "12",
        0.25,
        True,
        datetime(2024, 3, 1),
        str(2**62),
    ]


@pytest.mark.parametrize(
    ("value", "look", "text"),
    [
        (-3.0, "#,##0.00\\ [$€-407];[Red]-#,##0.00", "-3.00 €"),
        (1200.0, '_("$"* #,##0_)', "$1,200"),
        (5.0, '0"%"', "5%"),
        (0.07, 10, "7.00%"),
        (1200.0, "#,##0,", None),
        (1200.0, "0.00E+00", None),
    ],
)
def test_a_number_is_written_as_its_format_shows_it(value, look, text):
    assert shown(Formatted(value, look)) == text


def test_apostrophes_are_announced(fit, predict):
    fit(SMALL)
    rows, remarks = predict("x,note\n1,@anna\n2,- late\n3,-5\n")
    assert [row["note"] for row in rows] == ["'@anna", "'- late", "-5"]
    assert "2 cells" in remarks[0] and "@anna" in remarks[0]
    assert predict("x,note\n1,@anna\n", "--output p.xlsx")[1] == [] == predict("x,note\n1,anna\n")[1]


def test_files_keep_every_digit_and_people_read_four(fit, predict, monkeypatch):
    money = "x,y\n1,$10.00\n1,$10.00\n1,$20.00\n2,$50.00\n"
    fit(money, "--task regression")
    assert float(predict(money)[0][0]["prediction"]) == pytest.approx(40 / 3, rel=1e-15)
    predict(money, "--output p.xlsx")
    assert cells_in()[0][2] == (pytest.approx(40 / 3, rel=1e-15), "#,##0.00")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert predict(money)[0][0]["prediction"] == "13.33"


def test_only_chosen_rows_can_be_handed_back(fit):
    scored = score_file(policy(fit(SMALL).project_), b"x,code\n1,007\n3,008\n4,009\n", "new", ReadOptions())
    part = scored.only(np.flatnonzero(scored.values[0] == 3))
    assert [(row["code"], row["rule"]) for row in table_in(part.csv().decode())] == [("008", "2")]
    assert [row[1][0] for row in cells_in(io.BytesIO(part.xlsx(Translator())))] == ["008"]
    assert len(scored.frame()) == 3


@pytest.mark.parametrize(
    "cells",
    [
        ["10%", "20%", "80%", "90%"],
        ["($5)", "$10", "$1,200.50", "$2,000"],
        ["-1,5 €", "2,5 €", "1.200 €", "1.300,50 €"],
        ["9000", "1万", "1.5万", "2亿"],
        ["￥10", "￥20", "３０", "40元"],
        [f"{n} kg" for n in range(1, 13)],
        ["13/01/2024", "05/02/2024", "01/03/2024", "02/04/2024"],
        ["1/13/24 9:30 AM", "1/13/24 11:30 AM", "1/13/24 1:30 PM", "2/1/24 9:30 AM"],
        ["2024年1月5日", "2024年2月5日", "2024年3月5日", "2024年4月5日"],
        ["13.01.2024", "05.02.2024", "01.03.2024", "02.04.2024"],
        ["5 Jan 2024", "5 Feb 2024", "5 Mar 2024", "5 Apr 2024"],
    ],
)
def test_the_module_takes_values_as_the_training_file_wrote_them(fit, cells):
    classes = ["ab"[place % 2] for place in range(len(cells))]
    model = fit("x\ty\n" + "".join(f"{c}\t{y}\n" for c, y in zip(cells, classes, strict=True)), "--columns x")
    assert model.project_.tree.schema.columns[0].kind != "category"
    assert [module_of(model)["predict"]({"x": cell}) for cell in cells] == classes


def test_the_query_says_what_each_column_must_hold(fit):
    assert (
        "rate: a number, or text in plain digits, and a fraction: 0.1 for 10%"
        in fit("rate,y\n10%,a\n90%,b\n").to_sql()
    )
    assert "without $" in fit("price,y\n$1,a\n$9,b\n").to_sql()


@pytest.mark.parametrize("name", ["a */ b", "/*/", "*/*", "x\n; --"])
def test_a_name_cannot_leave_the_comment(name):
    data = pd.DataFrame({name: [name, "z"]})
    query = dtviz.CARTClassifier().fit(data, ["a", "b"]).to_sql(dialect="duckdb")
    assert [row[-1] for row in duckdb.sql(query).fetchall()] == ["a", "b"]


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
@pytest.mark.parametrize(
    ("kind", "yes", "no"), [("BOOLEAN", "TRUE", "FALSE"), ("INT", 1, 0), ("TEXT", "'TRUE'", "'False'")]
)
def test_sql_is_right_however_truth_is_stored(fit, algorithm, kind, yes, no):
    model = fit("flag,y\nTRUE,a\nTRUE,a\nFALSE,b\nFALSE,b\n", f"--algorithm {algorithm}")
    for dialect, connect in (("sqlite", sqlite3.connect), ("duckdb", duckdb.connect)):
        with closing(connect(":memory:")) as database:
            database.execute(f"CREATE TABLE data(flag {kind})")
            database.execute(f"INSERT INTO data VALUES ({yes}), ({no})")
            assert [row[-1] for row in database.execute(model.to_sql(dialect=dialect)).fetchall()] == [
                "a",
                "b",
            ]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.parametrize("command", ["predict m.dtviz many.csv", "export m.dtviz --format xlsx"])
def test_a_full_disk_gives_one_line_and_leaves_nothing(fit, tmp_path, command):
    fit(SMALL)
    pd.DataFrame({"x": np.arange(5000)}).to_csv("many.csv", index=False)
    (scratch := tmp_path / "scratch").mkdir()
    before = set(tmp_path.iterdir())
    limited = "import resource as r, sys; r.setrlimit(r.RLIMIT_FSIZE, (2048, 2048))"
    program = f"{limited}; from dtviz.cli import main; sys.exit(main())"
    done = subprocess.run(
        [sys.executable, "-B", "-c", program, *command.split(), "--output", "o.xlsx"],
        env=os.environ | {"TMPDIR": str(scratch), "PYTHONPATH": str(REPOSITORY)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
    assert "temporary folder" in done.stderr
    assert set(tmp_path.iterdir()) == before and not list(scratch.iterdir())


def test_a_font_that_no_pdf_can_hold_is_named(fit, monkeypatch):
    def convert(svg, real=pictures.vl_convert.svg_to_pdf):
        if "é" in svg:
            raise RuntimeError("An error occurred while subsetting a font")
        return real(svg)

    monkeypatch.setattr(pictures.vl_convert, "svg_to_pdf", convert)
    with pytest.raises(dtviz.DtvizError, match="font for é cannot"):
        pictures.svg_as_pdf(fit("x,y\n1,oké\n2,nö\n").to_svg())


def test_what_could_not_be_opened_is_not_saved(fit, monkeypatch):
    model = fit(SMALL)
    monkeypatch.setattr(project_record, "tree_record", lambda tree: {})
    with pytest.raises(dtviz.DtvizError, match="was not saved"):
        dtviz.save(model, "again.dtviz")
    assert not Path("again.dtviz").exists()
