import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import openpyxl
import pandas as pd
import pytest

import dtviz
from dtviz.explain.rules import RuleBook
from dtviz.export.kinds import FORMATS
from dtviz.i18n import Translator
from dtviz.ui.session.document import from_file
from tests.export.models import table_in
from tests.shared import REPOSITORY


def test_fit_prints_rules_and_tells_what_it_left_out(run):
    status, out, err = run("fit ids-and-dates.csv --target on_time")
    assert status == 0 and re.match(r"Rule 1: if ordered ≤ 2024-0[23]-\d\d, then on_time = ", out)
    assert "“order_id” looks like an ID" in err[0]


def test_flags_become_the_estimators_parameters(run):
    flags = "--algorithm c45 --convention j48 --confidence 0.1 --no-subtree-raising --max-depth 3 --seed 4"
    flags += " --preset textbook"
    _, out, _ = run(
        f"fit credit.csv --target class {flags} --class-weight bad=5 --exclude purpose --save a.dtviz"
    )
    table = dtviz.read_table("credit.csv")
    model = dtviz.C45Classifier(
        convention="j48", pruning=dtviz.EBP(0.1, False), max_depth=3, class_weight={"bad": 5}, random_state=4
    ).fit(table.drop(columns=["class", "purpose"]), table["class"])
    assert out == model.to_rules()
    assert dtviz.load("a.dtviz").get_params() == model.get_params()


def test_fit_grows_the_apps_first_tree(run):
    _, out, err = run("fit credit.csv --target class")
    project = from_file(Path("credit.csv").read_bytes(), "credit.csv").project
    assert out == RuleBook.of(project).text(Translator()) and project.tree.n_leaves < 13
    assert any(re.match(r"AUC 0\.[67]\d on 250 test rows", line) for line in err)


@pytest.mark.parametrize("flags", ["--bins 3", "--significance 0.1", "--algorithm chaid --min-gain 0.1"])
def test_a_flag_that_would_do_nothing_is_refused(run, flags):
    status, out, (refusal,) = run(f"fit credit.csv --target class {flags}")
    assert (status, out) == (2, "") and flags.split()[-2] in refusal and "--algorithm" in refusal


@pytest.mark.parametrize("algorithm", ["id3", "c45"])
def test_numbers_are_classes_under_id3_and_c45(run, algorithm):
    _, out, err = run(f"fit tiny-target.csv --target strain --algorithm {algorithm}")
    assert "100% right" in out and "taken as 2 classes" in err[0]


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_predict_reports_a_new_category(run, algorithm):
    run(f"fit unseen-category.csv --target renewed --algorithm {algorithm} --save a.dtviz")
    status, out, err = run("predict a.dtviz unseen-category-new.csv")
    assert (status, [row["prediction"] for row in table_in(out)]) == (0, ["no", "yes", "yes"])
    assert any("web (1)" in line for line in err)


def test_a_scored_file_keeps_its_own_columns_as_written(run):
    Path("old.csv").write_text("code,x,y\n1,5,10\n1,6,10\n2,5,2\n2,6,2\n")
    Path("new.csv").write_text(
        "备注,x,id,code,y,rule,price\n=1+1,5,007,2.0,2,a,$5\n@高,-6,008,1,2,b,$6.50\n-x,,009,1,,c,$7\n", "gbk"
    )
    run("fit old.csv --target y --categorical code --save a.dtviz")
    _, out, err = run("predict a.dtviz new.csv")
    assert out.splitlines() == [
        "备注,x,id,code,y,rule,price,prediction,probability_2,probability_10,rule_new",
        "'=1+1,5,007,2.0,2,a,$5,2,1.0,0.0,2",
        "'@高,-6,008,1,2,b,$6.50,10,0.0,1.0,1",
        "'-x,,009,1,,c,$7,10,0.0,1.0,1",
    ]
    assert "right on 50.0% of the file’s 2 rows" in err[-1]

    run("predict a.dtviz new.csv --output out.csv")
    assert Path("out.csv").read_bytes() == out.replace("\n", "\r\n").encode("utf-8-sig")
    run("predict a.dtviz new.csv --output out.xlsx")
    first = openpyxl.load_workbook("out.xlsx").active[2]
    assert [cell.value for cell in first] == ["=1+1", 5, "007", 2, 2, "a", "$5", 2, 1, 0, 2]
    assert first[0].data_type == "s"


def test_marks_of_a_missing_value_come_back_as_written(run):
    run("fit blank-feature.csv --target late --max-depth 1 --save a.dtviz")
    Path("new.csv").write_text('income,note,id\n1,?,="007"\n?,#N/A,008\n90,a  b,\n')
    rows = [list(row.values())[:3] for row in table_in(run("predict a.dtviz new.csv")[1])]
    assert rows == [["1", "?", "007"], ["?", "#N/A", "008"], ["90", "a  b", ""]]
    run("predict a.dtviz new.csv --output out.xlsx")
    assert [cell.value for cell in openpyxl.load_workbook("out.xlsx").active["A"]] == ["income", 1, "?", 90]


def test_fit_warns_of_a_column_that_gives_the_target_away_and_of_case(run):
    Path("old.csv").write_text("refund,colour,y\n" + "yes,Red,left\nno,red,stayed\nno,Red,stayed\n" * 12)
    _, _, err = run("fit old.csv --target y")
    assert "“refund”" in err[0] and "red / Red" in err[1]


def test_a_wholly_blank_row_keeps_its_place(run):
    run("fit blank-feature.csv --target late --max-depth 1 --save a.dtviz")
    Path("new.csv").write_text("income,name\n1,a\n,\n2,b\n90,c\n,\n")
    rows = table_in(run("predict a.dtviz new.csv")[1])
    assert [(row["name"], row["rule"]) for row in rows] == [("a", "1"), ("", ""), ("b", "1"), ("c", "2")]


def test_predict_needs_only_the_columns_that_the_tree_asks_about(run):
    run("fit credit.csv --target class --max-depth 1 --save a.dtviz")
    Path("new.csv").write_text("checking_status\nno checking\n<0\n")
    status, out, err = run("predict a.dtviz new.csv")
    assert (status, [row["rule"] for row in table_in(out)]) == (0, ["2", "1"])
    assert "duration" in err[-1]
    status, out, err = run("predict a.dtviz one-class.csv")
    assert (status, out, len(err)) == (2, "", 1) and "checking_status" in err[0]


@pytest.mark.parametrize("kind", FORMATS)
def test_export_writes_each_format(run, kind):
    run("fit blank-feature.csv --target late --save a.dtviz --with-table")
    status, printed, (remark,) = run(f"export a.dtviz --format {kind} --output out")
    assert (status, printed) == (0, "") and remark.startswith("1 leaf has fewer than 5 rows")
    signatures = {
        "png": b"\x89PNG",
        "pdf": b"%PDF",
        "xlsx": b"PK",
        "calculator": b"PK",
        "pptx": b"ppt/slides/slide1.xml",
    }
    assert signatures.get(kind, b"income") in Path("out").read_bytes()
    if FORMATS[kind].is_text:
        assert run(f"export a.dtviz --format {kind}")[1] == Path("out").read_text("utf-8")


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("frobnicate", "frobnicate"),
        ("fit credit.csv", "--target"),
        ("fit credit.csv --target", "--target"),
        ("fit credit.csv --target nope", "nope"),
        ("fit nope.csv --target class", "nope.csv"),
        ("fit credit.csv --target class --wat", "--wat"),
        ("fit credit.csv --target class --max-depth x", "--max-depth"),
        ("fit credit.csv --target class --max-depth -1", "-1"),
        ("fit credit.csv --target class --algorithm c50", "c50"),
        ("fit credit.csv --target class --convention j48", "j48"),
        ("fit credit.csv --target class --pruning pep --alpha 1", "--alpha"),
        ("fit credit.csv --target class --class-weight worse=2", "worse"),
        ("fit credit.csv --target class --class-weight bad", "bad"),
        ("fit credit.csv --target class --task regression", "class"),
        ("fit credit.csv --target age --algorithm c45 --task regression", "C4.5"),
        ("fit credit.csv --target class --save credit.csv", "credit.csv"),
        ("fit ids-and-dates.csv --target on_time --save no/folder.dtviz", "no/folder.dtviz"),
        ("predict credit.csv credit.csv", "credit.csv"),
        ("export nope.dtviz --format sql", "nope.dtviz"),
        ("open credit.csv --target nope", "nope"),
        ("open credit.csv --port 70000", "70000"),
    ],
)
def test_a_refusal_is_one_line_and_status_2(run, command, named, language):
    status, out, err = run(f"{command} --lang {language}")
    assert (status, out, len(err)) == (2, "", 1) and named in err[0]
    assert bool(re.search("[\u4e00-\u9fff]", err[0])) == (language == "zh")


@pytest.mark.parametrize("command", ["", "open", "fit", "predict", "export"])
def test_help_follows_the_locale(run, command, monkeypatch, capsysbinary):
    monkeypatch.setenv("LC_ALL", "zh_CN.UTF-8")
    with pytest.raises(SystemExit, match="0"):
        run(f"{command} --help")
    assert "显示本帮助" in capsysbinary.readouterr().out.decode()


def test_open_hands_its_flags_to_the_server(run, monkeypatch):
    calls = []
    monkeypatch.setitem(
        sys.modules, "dtviz.ui.server.launch", SimpleNamespace(serve=lambda *given: calls.append(given))
    )
    run("")
    run("--no-browser open credit.csv --target class --port 8600 --no-keep --allow-host trees")
    assert calls == [
        (None, None, "127.0.0.1", None, True, None, []),
        (Path("credit.csv").resolve(), "class", "127.0.0.1", 8600, False, False, ["trees"]),
    ]


def test_checking_a_table_does_not_load_the_engine():
    check = (
        "import sys; from dtviz.cli import main;"
        "status = main(['open', 'tests/tables/loan.csv', '--target', 'x']);"
        "print(status, {'numba', 'sklearn'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", check], cwd=REPOSITORY, capture_output=True, text=True)
    assert result.stdout.strip() == "2 set()"


@pytest.mark.parametrize("classes", [("0,5", "1,5"), ("10%", "20%"), ("01", "02")])
def test_classes_that_are_numbers_score_however_the_file_spells_them(run, classes):
    low, high = classes
    Path("a.csv").write_text(f"x;y\n1;{low}\n2;{low}\n3;{high}\n4;{high}\n5;NA\n")
    run("fit a.csv --target y --task classification --save a.dtviz")
    assert "100.0% of the file’s 4 rows" in run("predict a.dtviz a.csv")[2][-1]


def test_a_new_file_may_differ_in_case_and_spaces(run):
    X = pd.DataFrame({"job ": [" clerk", " clerk", " clerk", " cook"], "grade": list("aAaA")})
    dtviz.save(dtviz.CARTClassifier().fit(X, pd.Series(["no", "no", "no", "yes"], name="y")), "a.dtviz")
    Path("new.csv").write_text("Job,grade,y\ncook,a,Yes\nCOOK,A,yes\nClerk,a,no\n")
    _, out, err = run("predict a.dtviz new.csv")
    answers = [(row["Job"], row["prediction"]) for row in table_in(out)]
    assert answers == [("cook", "yes"), ("COOK", "yes"), ("Clerk", "no")]
    assert "COOK → cook" in err[0] and "100.0%" in err[-1] and not any("“grade”" in line for line in err)


def test_rows_that_look_like_totals_can_be_kept(run):
    Path("a.csv").write_text("hours,score\n1,10\n2,20\n3,30\n6,60\n")
    assert "from 3 rows" in " ".join(run("fit a.csv --target score")[2])
    assert "from 4 rows" in " ".join(run("fit a.csv --target score --keep-rows")[2])
    assert len(dtviz.read_table("a.csv", keep_rows=True)) == 4


def test_with_costs_the_score_has_the_total(run):
    X, y = pd.DataFrame({"x": [1, 1, 1, 2]}), pd.Series(["bad", "good", "good", "good"], name="y")
    dtviz.save(dtviz.CARTClassifier(class_weight={"bad": 5}).fit(X, y), "a.dtviz")
    X.assign(y=y).to_csv("a.csv", index=False)
    (score,) = run("predict a.dtviz a.csv")[2]
    assert "2 here, against 3 with no tree" in score


def test_a_scored_workbook_keeps_numbers_as_numbers_beside_a_stray_word(run):
    Path("a.csv").write_text("age,zip,y\n30,10115,a\nN/A,01067,a\n50,80331,b\n")
    run("fit a.csv --target y --save a.dtviz")
    run("predict a.dtviz a.csv --output out.xlsx")
    rows = list(openpyxl.load_workbook("out.xlsx").active.values)[1:]
    assert [row[:2] for row in rows] == [(30, "10115"), ("N/A", "01067"), (50, "80331")]


def test_a_surveys_remarks_are_said_once_and_its_names_may_differ_in_case(run):
    answers = ["Agree", "Disagree", "Agree", "Don't know", "Disagree"]
    columns = {f"Q{n}": [answers[(row * (n + 1) + row // 5) % 5] for row in range(60)] for n in range(30)}
    pd.DataFrame(columns | {"wt": [0.5, 1.2, 1.3] * 20, "LEFT": list("ab") * 30}).to_csv("s.csv", index=False)
    status, _, err = run("fit s.csv --target left")
    (remark,) = [line for line in err if "may stand for a blank" in line]
    assert status == 0 and any('--weight "wt"' in line for line in err)
    assert not any(
        "may stand" in line for line in run(f"fit s.csv --target left {remark.partition(', add ')[2]}")[2]
    )
