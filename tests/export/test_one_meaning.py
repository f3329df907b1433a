"""A cell means the same to a scored file, the estimators, the exported module and the SQL."""

import csv
import sqlite3
import warnings
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.cli import main
from dtviz.data import samples
from dtviz.data.encoding import encode
from dtviz.data.reading import ReadOptions, read
from dtviz.evaluate.policy import policy
from dtviz.export.scored import score_file
from dtviz.tree.routing import decide
from tests.export.messy import WRITERS, in_duckdb, in_module, in_sqlite, messy_file, text_rows

pytestmark = pytest.mark.filterwarnings("ignore:.*never saw")
ALGORITHMS = ["cart", "c45", "id3", "chaid"]


def saved_model(folder, content, *flags, target="y"):
    """By way of a project file without its table."""
    file, project = folder / "train.csv", folder / "m.dtviz"
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    assert main(["fit", str(file), "--target", target, "--save", str(project), *flags]) == 0
    return dtviz.load(project), file


def answers_in_the_app(model, file):
    """Those for the very cells that the tree was grown on."""
    tree, frame = model.project_.tree, read(file.read_bytes(), file.name).frame
    if tree.schema.preparation:
        return model.predict(frame).tolist()
    return model.classes_[decide(tree, encode(tree.schema, frame))].tolist()


def messy_model(folder, seed):
    content, separator, is_plain = messy_file(seed)
    algorithm = ALGORITHMS[(seed + seed // len(WRITERS)) % len(ALGORITHMS)]
    return (
        *saved_model(folder, content, "--algorithm", algorithm, "--preset", "textbook"),
        separator,
        is_plain,
    )


def assert_right_or_none(given, expected, is_plain):
    assert [
        want if got is None and not is_plain else got for got, want in zip(given, expected, strict=True)
    ] == expected


@pytest.mark.parametrize("seed", range(2 * len(WRITERS)))
def test_every_back_end_gives_the_apps_answers_on_a_messy_training_file(seed, tmp_path):
    model, file, separator, is_plain = messy_model(tmp_path, seed)
    expected = answers_in_the_app(model, file)
    assert len(set(expected)) > 1
    scored = score_file(policy(model.project_), file.read_bytes(), file.name, ReadOptions())
    assert scored.frame()["prediction"].tolist() == expected
    header, *rows = text_rows(file, separator)
    assert model.predict(pd.DataFrame(rows, columns=header)).tolist() == expected
    assert in_module(model, file, separator) == expected
    for run in (in_sqlite, in_duckdb):
        assert_right_or_none(run(model, file, separator), expected, is_plain)


@pytest.mark.parametrize(
    ("text", "sql_answers"),
    [
        ("amount,y/9,low/20,low/30,low/100,high/250,high/1000,high", True),
        ("plan,y/gold ,no/gold ,no/basic ,yes/basic ,yes", True),
        ("city,y/New  York,a/New\u00a0York,a/Oslo,b/Oslo,b/Oslo,b", True),
        ('\ufeff"age",y/20,a/25,a/30,a/60,b/65,b', True),
        ("age, plan, y/30, gold, a/30, gold, a/30, basic, b/30, basic, b", True),
        ('age, "plan", y/30, "gold", a/30, "gold", a/30, "basic", b/30, "basic", b', True),
        ("born,y/15-03-45,old/20-07-55,old/13-01-85,young/14-02-90,young", False),
    ],
)
def test_small_files_are_answered_as_they_are_labelled(text, sql_answers, tmp_path):
    model, file = saved_model(tmp_path, text.replace("/", "\n"))
    labels = [row[-1].strip() for row in text_rows(file)[1:]]
    assert in_module(model, file) == labels
    assert in_sqlite(model, file) == (labels if sql_answers else [None] * len(labels))


@pytest.mark.parametrize(("name", "target"), [("titanic", "survived"), ("credit", "class")])
def test_a_sample_is_answered_alike_as_text_and_with_guessed_types(name, target, tmp_path):
    content = (Path(samples.__file__).parent / f"{name}.csv").read_bytes()
    model, file = saved_model(tmp_path, content, "--max-depth", "5", target=target)
    expected = answers_in_the_app(model, file)
    assert in_module(model, file) == in_sqlite(model, file) == in_duckdb(model, file) == expected
    assert in_sqlite(model, file, kind="NUMERIC") == in_duckdb(model, file, as_text=False) == expected


@pytest.mark.parametrize(
    ("trained", "cell"),
    [
        *(
            (["1", "2", "80", "90"], cell)
            for cell in ["12 or 13", "1,200", "eleven", "0x10", "1 2", "1e", "--5"]
        ),
        *(
            (["2024-01-13", "2024-01-14", "2024-09-15", "2024-09-16"], cell)
            for cell in ["01/02/2024", "soon"]
        ),
    ],
)
@pytest.mark.parametrize("algorithm", ["cart", "c45"])
def test_a_new_cell_that_cannot_be_read_gets_an_error_or_no_answer(trained, cell, algorithm, tmp_path):
    lines = [f"{x}\t{y}" for x, y in zip(trained, "aabb", strict=True)]
    model, file = saved_model(tmp_path, "\n".join(["x\ty", *lines]), "--algorithm", algorithm)
    file.write_text(f"x\ty\n{cell}\t\n{trained[-1]}\t\n")
    assert in_sqlite(model, file, "\t") == in_duckdb(model, file, "\t") == [None, "b"]
    with pytest.raises(ValueError, match=r"^x: "):
        in_module(model, file, "\t")
    with pytest.raises(dtviz.DtvizError, match=r"[Rr]ow 2\b"):
        model.predict(pd.DataFrame({"x": [trained[0], cell]}))


def test_with_decimal_commas_a_stored_number_is_not_taken_for_thousands(tmp_path):
    model, _ = saved_model(tmp_path, "x;y\n1,5;a\n2,5;a\n900,5;b\n950,5;b\n")
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE data (x)").execute("INSERT INTO data VALUES (1.234), ('1.234')")
        assert [row[-1] for row in database.execute(model.to_sql())] == ["a", None]
    exec(model.to_python(), module := {})
    assert [module["predict"]({"x": x}) for x in (1.234, "1.234")] == ["a", "b"]


def test_the_query_adds_only_its_answers(tmp_path):
    model, _ = saved_model(tmp_path, "x,y\n1,a\n2,a\n8,b\n9,b\n")
    with closing(sqlite3.connect(":memory:")) as database:
        result = database.execute("CREATE TABLE data (x, v, t)").execute(model.to_sql())
        assert [column[0] for column in result.description] == [
            "x",
            "v",
            "t",
            "rule",
            "rate",
            "action",
            "prediction",
        ]


def test_the_module_asks_for_a_column_that_a_question_needs():
    model = dtviz.CARTClassifier().fit(pd.DataFrame({"age": range(7), "twin": range(7)}), list("aaabbbb"))
    exec(model.to_python(), module := {})
    assert [module["predict"](row) for row in ({" Age": 1}, {"age": None}, {"age": "", "twin": 1})] == list(
        "aba"
    )
    with pytest.raises(KeyError, match="age"):
        module["predict"]({"years": 1, "twin": 1})


@pytest.mark.parametrize(
    ("known", "given"), [(["gold", "basic"], ["Gold", "gold ", "ＧＯＬＤ"]), (["007", "010"], [7, 7.0, "7"])]
)
def test_an_estimator_knows_a_respelt_category_and_warns_of_a_new_one(known, given):
    X = pd.DataFrame({"plan": np.repeat(known, [3, 5]), "unused": "same"})
    model = dtviz.CARTClassifier().fit(X, ["stay"] * 3 + ["leave"] * 5)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for cell in given:
            assert model.predict(pd.DataFrame({"plan": [cell], "unused": "new"})).tolist() == ["stay"]
    with pytest.warns(UserWarning, match="“plan” has new values.*platinum"):
        assert model.predict(pd.DataFrame({"plan": ["platinum"], "unused": "same"})).tolist() == ["leave"]


@pytest.mark.parametrize("kind", ["TEXT", "INTEGER", "REAL"])
def test_sql_knows_a_code_that_lost_its_zeros(kind, tmp_path):
    model, file = saved_model(tmp_path, "zip,y\n007,a\n007,a\n010,b\n010,b\n010,b\n")
    assert in_sqlite(model, file, kind=kind) == list("aabbb")


def test_a_tree_carries_no_cell_of_a_column_that_it_was_not_given(tmp_path):
    rows = [[n // 2 + 0.5, f"Mrs  Secret{n % 2}", "ab"[n > 4]] for n in range(10)]
    with open(tmp_path / "t", "w", newline="") as file:
        csv.writer(file).writerows(rows)
    saved_model(
        tmp_path,
        (tmp_path / "t").read_bytes(),
        "--header-row",
        "0",
        "--exclude",
        "Column 2",
        target="Column 3",
    )
    assert b"Secret" not in zipfile.ZipFile(tmp_path / "m.dtviz").read("project.json")
