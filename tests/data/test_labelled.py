"""SPSS and Stata files, declared orders and declared weights."""

import io
import struct
from datetime import datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import dtviz
from dtviz.cli import main
from dtviz.data import limits
from dtviz.data.matching import read_for
from dtviz.data.reading import ReadOptions
from dtviz.data.reading.files import whole_grid
from dtviz.data.reading.stored import stored_cells
from dtviz.evaluate.segments import segments
from dtviz.export.project_file import project_bytes, read_project
from dtviz.ui.session.document import from_file
from tests.data.tables import note_of, reading_of, refusal_of, values_of, warnings_of
from tests.data.test_declared import columns_of

AGREE = {1: "Disagree", 2: "Neutral", 3: "Agree", 4: "非常同意"}


@pytest.fixture
def sav(tmp_path):
    def written(columns, **about):
        pyreadstat.write_sav(pd.DataFrame(columns), tmp_path / "t.sav", **about)
        return (tmp_path / "t.sav").read_bytes()

    return written


def dta(columns, **about):
    pd.DataFrame(columns).to_stata(buffer := io.BytesIO(), write_index=False, **about)
    return buffer.getvalue()


def order_of(column):
    return list(column.cat.categories) if column.dtype == "category" and column.cat.ordered else None


@pytest.mark.parametrize("packing", [{}, {"row_compress": True}, {"compress": True}])
def test_spss_labels_missing_values_and_levels(sav, packing):
    content = sav(
        {
            "q1": [3, 1, 9, 4],
            "q2": [1, 2, 5, 1],
            "age": [20.125, -1, 97, -9],
            "zip": [10, 20, 10, None],
            "s": ["m", "f", "x", ""],
        },
        column_labels={"q1": "Do you  agree?", "q2": "Other", "age": "年龄", "zip": "Other"},
        variable_value_labels={
            "q1": AGREE | {9: "Refused"},
            "q2": {1: "North", 2: "Else", 3: "Else"},
            "age": {97: "97 or more"},
            "s": {"m": "Man", "f": "Woman"},
        },
        missing_ranges={"q1": [9], "age": [{"lo": -9, "hi": -1}], "s": ["x"]},
        variable_measure={"q1": "ordinal", "q2": "nominal", "age": "scale", "zip": "nominal"},
        **packing,
    )
    reading = reading_of(content)
    assert columns_of(reading) == {
        "Do you agree?": ["Agree", "Disagree", None, "非常同意"],
        "Other (q2)": ["North", "Else (2)", "5", "North"],
        "年龄": [20.125, None, 97, None],
        "Other (zip)": ["10", "20", "10", None],
        "s": ["Man", "Woman", None, None],
    }
    assert [order_of(column) for _, column in reading.frame.items()] == [list(AGREE.values()), *[None] * 4]
    assert warnings_of(reading) == ["partly_labelled"]
    assert note_of(reading, "declared_missing").parameters["columns"] == ["Do you agree?", "年龄", "s"]
    other = reading_of(content, kinds=(("Do you agree?", "number"), ("年龄", "category")), decimal=",")
    assert values_of(other.frame["Do you agree?"]) == [3, 1, None, 4]
    assert values_of(other.frame["年龄"]) == ["20.125", None, "97 or more", None]
    written = reading_of(content, as_written=True)
    assert stored_cells(content, written, whole_grid(content, written)).iloc[3].tolist() == [
        "非常同意",
        "North",
        -9,
        None,
        None,
    ]


def test_spss_dates_and_durations(sav):
    seconds = (datetime(2024, 4, 1) - datetime(1582, 10, 14)).total_seconds()
    formats = {"a": "ADATE10", "b": "QYR8", "c": "DATETIME20", "d": "TIME8"}
    columns = {"a": [seconds, 1e300], "b": [seconds, None], "c": [seconds + 90, 86400], "d": [90, 100_000]}
    reading = reading_of(sav(columns, variable_format=formats))
    assert columns_of(reading) == {
        "a": [datetime(2024, 4, 1), None],
        "b": [datetime(2024, 4, 1), None],
        "c": [datetime(2024, 4, 1, 0, 1, 30), datetime(1582, 10, 15)],
        "d": [90, 100_000],
    }
    assert warnings_of(reading) == ["strays_date"]


def test_the_weight_that_spss_declares(sav):
    columns = {"n": [1, 2], "text": ["a" * 20, "b"], "w": [0.5, 1.5], "y": [0, 1]}
    content = sav(columns, column_labels={"n": "Count", "w": "Weight"}, missing_ranges={"n": [8, 9]})
    assert reading_of(content).weight is None
    fifth_record = content[:76] + struct.pack("<i", 5) + content[80:]  # the text takes three
    assert reading_of(fifth_record).weight == "Weight"


def test_whole_numbers_under_weight_by_are_counts_and_a_blank_one_is_no_case(sav):
    smoker, ill = ["yes", "yes", "no", "no", "no"], ["yes", "no", "yes", "no", "yes"]
    content = sav({"f": [700, 300, 300, 700, None], "smoker": smoker, "ill": ill})
    project = from_file(content[:76] + struct.pack("<i", 1) + content[80:], "t.sav").project
    project = project.with_preset("textbook", "chaid")
    assert project.tree.rows[0] == 2000
    assert project.search(0).best.statistic == pytest.approx(320)
    low, high = segments(project).training.interval
    assert (round(low[0], 2), round(high[0], 2)) == (0.67, 0.73)


@pytest.mark.parametrize("version", [114, 117, 118])
def test_stata_labels_and_dates(version):
    days = pd.to_datetime(["2024-07-01", None, "1959-01-01"])
    units = {unit: unit for unit in ("tc", "td", "tw", "tm", "tq", "th", "ty")}
    size = pd.Categorical(["large", None, "small"], ["small", "medium", "large"])
    columns = {"size": size, "share": np.float32([0.1, 1.234, None]), **dict.fromkeys(units, days)}
    reading = reading_of(dta(columns, version=version, convert_dates=units, variable_labels={"size": "Firm"}))
    assert columns_of(reading) == {
        "Firm": ["large", None, "small"],
        "share": [0.1, 1.234, None],
        **dict.fromkeys(units, values_of(days)),
        "ty": [datetime(2024, 1, 1), None, datetime(1959, 1, 1)],
    }
    assert (order_of(reading.frame["Firm"]), warnings_of(reading)) == (None, [])


def test_statas_lettered_missing_values(tmp_path):
    pyreadstat.write_dta(
        pd.DataFrame({"x": [1, "a", 2, "z"], "rating": [1, 4, 5, 6]}),
        tmp_path / "t.dta",
        missing_user_values={"x": ["a", "z"]},
        variable_value_labels={"x": {1: "no", 2: "yes", "a": "Refused"}, "rating": {1: "bad", 7: "good"}},
    )
    content = (tmp_path / "t.dta").read_bytes()
    assert columns_of(reading_of(content)) == {"x": ["no", None, "yes", None], "rating": [1, 4, 5, 6]}
    assert reading_of(content, as_written=True).frame["x"].tolist() == ["no", ".a", "yes", ".z"]


def test_an_old_stata_file_in_chinese():
    content = dta({"x": ["AAAA", "b"]}, version=114).replace(b"AAAA", "北京".encode("gbk"))
    remedy = note_of(reading_of(content), "old_stata").remedy
    assert reading_of(content, encoding=remedy.options.encoding).frame["x"][0] == "北京"


def test_damaged_and_oversized_files_are_refused(sav, monkeypatch):
    columns = {"x": range(300), "y": ["some text"] * 300}
    for content in (sav(columns), sav(columns, compress=True), dta(columns, version=118)):
        assert {refusal_of(content[:end]).code for end in (20, -len(content) // 3)} == {"damaged_labelled"}
    monkeypatch.setattr(limits, "MAX_ROWS", 100)
    assert refusal_of(content).code == "too_many_rows"


def test_next_months_file_matches_though_its_labels_changed(sav):
    def survey(answers, **labels):
        columns = {"q": answers, "y": list("aabb")}
        return sav(columns, column_labels=labels, variable_value_labels={"q": AGREE})

    project = from_file(survey([1, 1, 3, 3], q="Opinion in May"), "may.sav").project
    schema = read_project(project_bytes(project, with_table=False), "p.dtviz").tree.schema
    june = read_for(schema, survey([3, 7, 8, 9], q="Opinion in June"), "june.sav", ReadOptions())
    assert june.frame["Opinion in May"].tolist() == ["Agree", "7", "8", "9"]
    assert warnings_of(june) == ["by_variable"]
    assert (
        read_for(schema, b"q,z\nAgree,1\n", "june.csv", ReadOptions()).frame["Opinion in May"][0] == "Agree"
    )


def test_an_order_in_parquet_is_kept_and_saved():
    levels = ["slight", "mild", "severe", "critical"]
    frame = pd.DataFrame(
        {
            "severity": pd.Categorical(["severe", None, "slight", "critical"], levels, ordered=True),
            "grade": pd.Categorical([10, 9, 2, 9], ordered=True),
            "y": pd.Categorical(list("abab")),
        }
    )
    project = from_file(frame.to_parquet(row_group_size=2), "t.parquet").project
    saved = read_project(project_bytes(project, with_table=True), "p.dtviz")
    for table in (project.table, saved.table):
        assert [order_of(column) for _, column in table.frame.items()] == [levels, ["2", "9", "10"], None]
        assert values_of(table.frame["severity"]) == values_of(frame["severity"])


def test_an_order_of_numbers_is_saved():
    X = pd.DataFrame({"grade": pd.Categorical([1, 3, 2, 3], [3, 1, 2], ordered=True)})
    project = dtviz.CARTClassifier().fit(X, list("abab")).project_
    saved = read_project(project_bytes(project, with_table=True), "p.dtviz")
    assert order_of(saved.table.frame["grade"]) == [3, 1, 2]


def test_arff_instance_weights():
    header = "@relation r\n@attribute x numeric\n@attribute y {no,yes}\n@data\n"
    reading = reading_of(f"{header}10,no,{{5}}\n80 yes {{ 0.5 }} % note\n15,no\n{{1 yes}}, {{3}}\n{{0 2}}\n")
    assert list(columns_of(reading).items()) == [
        (reading.weight, [5, 0.5, 1, 3, 1]),
        ("x", [10, 80, 15, 0, 2]),
        ("y", ["no", "yes", "no", "yes", "no"]),
    ]
    assert reading_of(f"{header}10,no\n").weight is None


def test_the_command_takes_variable_names(sav, tmp_path, capsys):
    sav({"q": [1, 1, 3, 3], "n": [1, 2, 3, 4], "y": list("aabb")}, column_labels=["Opinion", "Count", "Vote"])
    assert not main(["fit", str(tmp_path / "t.sav"), "--target", "y", "--exclude", "n", "--categorical", "q"])
    assert "Opinion is 1" in capsys.readouterr().out.replace("=", "is")
