import json

import pandas as pd
import pytest

from dtviz.explain.case import asked_columns
from dtviz.export.project_file import project_bytes
from dtviz.export.sheets import xlsx_bytes
from tests.shared import TABLES


def lit(app):
    views = (json.loads(element.proto.json) for element in app.at.get("bidi_component"))
    return next(view["first"]["lit"] for view in views if "first" in view)


def field(app, name):
    return f"field_{app.project.features.index(name)}"


def test_the_form_lights_the_path_and_gives_reasons(start):
    app = start("predict")
    assert "row 1 of the table" in app.text
    app.set(field(app, "owns a house"), "no").set(field(app, "has a job"), "no")
    assert lit(app) == ["root", "0", "0.0"]
    assert "The answer is no because owns a house is no and has a job is no." in app.text
    assert "Rule 1 covers 6 training rows, of which 6 are no." in app.text
    assert "Change “has a job” from no to yes, and the answer becomes yes." in app.text
    assert "row 1 of the table" not in app.text


def test_the_case_stays_while_each_algorithm_deals_with_an_unknown(start):
    app = start("predict").click("clear_case")
    app.set(field(app, "owns a house"), "no")
    assert "goes the way most training rows went: has a job is no" in app.text
    assert "stops at that question" in app.go("grow").set("algorithm", "id3").go("predict").text and lit(
        app
    ) == ["root", "0"]
    assert "67% rule 1 (no), 33% rule 2 (yes)" in app.go("grow").set("algorithm", "c45").go("predict").text
    assert lit(app) == ["root", "0", "0.0", "0.1"]


def test_a_date_is_typed_and_a_wrong_one_changes_nothing(start):
    app = start().upload("orders.csv", (TABLES / "ids-and-dates.csv").read_bytes()).go("predict")
    assert "because ordered is after 2024-0" in app.set(field(app, "ordered"), "2024-12-01").text
    assert "“soon” is not a date" in app.set(field(app, "ordered"), "soon").text
    assert app.widget(field(app, "ordered")).value == "2024-12-01"


@pytest.mark.parametrize("sample", ["cpu", "penguins"])
@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_project_without_its_table_predicts(start, sample, language):
    saved = start(sample=sample, goal="answers").project
    app = start(lang=language).upload("a.dtviz", project_bytes(saved, with_table=False)).go("predict")
    app.set("more_fields", True)
    assert f"{saved.target} = " in app.text and len(lit(app)) > 1 and not app.at.error
    app.set("predict_tab", "file").upload("new.csv", saved.table.frame.to_csv(index=False).encode())
    assert len(app.at.dataframe[0].value) == 200 and len(app.at.get("download_button")) == 2


def test_a_file_is_scored_and_its_gaps_are_named(start):
    app = start("predict").set("predict_tab", "file")
    assert "in any order: owns a house, has a job" in app.text
    assert (
        "lacks columns that the tree needs: has a job." in app.upload("a.csv", b"owns a house,n\nno,1\n").text
    )
    app.upload("b.csv", b"approved,has a job,note,owns a house\nyes,yes,a,no\nyes,no,b,no\nno,maybe,c,no\n")
    assert app.at.dataframe[0].value["prediction"].tolist() == ["yes", "no", "no"]
    assert "maybe (1)" in app.text and "right on 66.7% of the file’s 3 rows" in app.text


def test_a_date_with_two_readings_is_asked_about_first(start):
    app = start().upload("orders.csv", (TABLES / "ids-and-dates.csv").read_bytes()).go("predict")
    app.set("predict_tab", "file").upload("new.csv", b"ordered,n\n01/06/2024,1\n02/07/2024,2\n")
    assert not app.at.dataframe and not app.at.get("download_button")
    assert app.click("score_day_first").at.dataframe[0].value["rule"].tolist() == [2, 2]


def test_a_row_left_out_of_a_scored_file_can_be_kept(start):
    content = b"owns a house,has a job,loan\nyes,no,10\nno,no,20\nno,yes,40\nTotal,,70\n"
    app = start("predict").set("predict_tab", "file").upload("new.csv", content)
    assert "3 rows of new.csv predicted" in app.text
    assert "4 rows of new.csv predicted" in app.click("score_keep_0").text


def test_hidden_fields_do_not_answer_for_emptied_ones(start):
    app = start("predict", sample="penguins", goal="answers")
    assert "filled in" in app.widget("more_fields").label
    for position in asked_columns(app.project.tree):
        key = f"field_{position}"
        app.set(key, "" if app.widget(key).type == "text_input" else None)
    assert "since" not in app.text and "filled in" not in app.widget("more_fields").label


def test_odd_numbers_are_remarked_on(start):
    app = start("predict", sample="credit")
    key = field(app, "duration")
    assert "46% was read as 0.46" in app.set(key, "46%").text
    for typed in ("-5", "9999"):
        assert (
            f"from 4 to 72 in the table, so the tree has seen nothing like {typed}"
            in app.set(key, typed).text
        )
    assert not app.set(key, "46").at.warning
    assert "is not a number" in app.set(key, "long").text and app.widget(key).value == "46"


def test_what_if_for_a_number_says_what_it_quotes(start):
    assert "largest moves, up and down" in start("predict", sample="cpu").text


def test_a_sheet_can_be_picked_when_the_first_fails_and_a_file_removed(start):
    app = start("predict").set("predict_tab", "file")
    sheets = {"Summary": pd.DataFrame({"a": range(9), "b": range(9)}), "Cases": app.project.table.frame}
    assert "lacks columns" in app.upload("book.xlsx", xlsx_bytes(sheets)).text
    assert "15 rows of book.xlsx predicted" in app.set("score_sheet", "Cases").text
    assert "lacks columns" in app.go("data").set("sample", "iris").go("predict").text
    assert "The file needs these columns" in app.click("score_remove").text and not app.at.error
