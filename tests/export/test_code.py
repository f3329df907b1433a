"""SQL and Python are tested by running them."""

import csv
import io
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import datetime

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot

import dtviz
from tests.export.models import EVERY_MODEL, assert_same_answers, fitted, quoted, records, sql_types


def run_in_sqlite(model, rows, write_date=lambda moment: moment.isoformat(" "), table="data"):
    types = sql_types(model, text="TEXT", number="REAL", moment="TEXT")
    cells = [
        [write_date(cell) if isinstance(cell, datetime) else cell for cell in row.values()]
        for row in records(rows)
    ]
    with closing(sqlite3.connect(":memory:")) as database:
        columns = ", ".join(f"{quoted(name)} {types[name]}" for name in rows.columns)
        database.execute(f"CREATE TABLE {quoted(table)} ({columns})")
        database.executemany(f"INSERT INTO {quoted(table)} VALUES ({', '.join('?' * rows.shape[1])})", cells)
        result = database.execute(model.to_sql(table))
        assert result.description[-1][0] == "prediction"
        return [row[-1] for row in result]


def module_of(model):
    module = {}
    exec(model.to_python(), module)
    return module


@pytest.fixture(scope="module")
def duck():
    with duckdb.connect(config={"threads": 1}) as database:
        yield database


@pytest.mark.parametrize("name", EVERY_MODEL)
def test_sqlite_duckdb_and_python_give_the_models_answers(name, duck):
    model, rows = fitted(name)
    assert_same_answers(run_in_sqlite(model, rows), model, rows)

    types = sql_types(model, text="TEXT", number="DOUBLE", moment="TIMESTAMP")
    duck.register("given", rows.astype(object).where(rows.notna(), None))
    columns = ", ".join(f"CAST({quoted(name)} AS {kind}) AS {quoted(name)}" for name, kind in types.items())
    duck.execute(f"CREATE OR REPLACE TABLE data AS SELECT {columns} FROM given")
    assert_same_answers(
        [row[-1] for row in duck.execute(model.to_sql(dialect="duckdb")).fetchall()], model, rows
    )

    module = module_of(model)
    assert_same_answers(map(module["predict"], records(rows)), model, rows)


@pytest.mark.parametrize("name", ["mixed:id3", "mixed:c45", "mixed:rpart"])
def test_python_takes_rows_from_pandas_and_from_a_csv_reader(name):
    model, rows = fitted(name)
    module = module_of(model)
    assert_same_answers(map(module["predict"], rows.to_dict("records")), model, rows)
    as_text = csv.DictReader(io.StringIO(rows.to_csv(index=False)))
    assert_same_answers(map(module["predict"], as_text), model, rows)
    probabilities = [list(module["predict_proba"](row).values()) for row in records(rows)]
    np.testing.assert_allclose(probabilities, model.predict_proba(rows), atol=1e-12)


def test_the_python_module_needs_no_package(tmp_path):
    (tmp_path / "tree.py").write_text(fitted("chinese-gbk:cart")[0].to_python(language="zh"), "utf-8")
    check = "import tree; assert tree.predict({'天气': '雨'}) == '不去'"
    assert subprocess.run([sys.executable, "-S", "-c", check], cwd=tmp_path).returncode == 0


@pytest.mark.parametrize("write", [datetime.isoformat, lambda moment: str(moment).removesuffix(" 00:00:00")])
@pytest.mark.parametrize("name", ["mixed:id3", "mixed:rpart"])
def test_sqlite_takes_dates_in_their_usual_spellings(name, write):
    model, rows = fitted(name)
    assert_same_answers(run_in_sqlite(model, rows, write, table='my "table"; --'), model, rows)


@pytest.mark.parametrize("dialect", ["postgres", "mysql", "spark"])
@pytest.mark.parametrize(
    "name", ["edited:id3", "edited:weighted", "special-characters:cart", "tiny-target:regression"]
)
def test_other_dialects_parse_with_the_users_names_intact(name, dialect):
    model, rows = fitted(name)
    (select,) = sqlglot.parse(model.to_sql("sales.new rows", dialect), dialect)
    table = select.find(sqlglot.exp.Table)
    assert (table.db, table.name, select.named_selects[-1]) == ("sales", "new rows", "prediction")
    names = {column.name for column in select.find_all(sqlglot.exp.Column)}
    assert {name for name in names if not name.startswith(("*", "dtviz_blend", "rule"))} <= set(rows.columns)


def test_a_simple_tree_is_a_readable_case():
    sql = fitted("close-big-numbers:cart")[0].to_sql(dialect="postgres")
    assert 'WHEN "batch" > 20240131.5 THEN 2' in sql and "WHEN 2 THEN 'fail'" in sql


def test_sqlite_reports_a_missing_column_rather_than_guess():
    with (
        closing(sqlite3.connect(":memory:")) as database,
        pytest.raises(sqlite3.OperationalError, match="batch"),
    ):
        database.execute("CREATE TABLE data (other)").execute(fitted("close-big-numbers:cart")[0].to_sql())


def full_tree(depth):
    bits = pd.DataFrame(np.arange(2**depth)[:, None] >> np.arange(depth) & 1).add_prefix("bit")
    return dtviz.CARTRegressor().fit(bits, np.arange(2.0**depth)), bits


def test_the_deepest_nesting_that_sqlite_is_given_runs():
    model, rows = full_tree(11)
    assert model.get_n_leaves() == 2**11
    assert_same_answers(run_in_sqlite(model, rows), model, rows)


def test_deeper_nesting_is_refused_for_sqlite_alone():
    model, _ = full_tree(12)
    with pytest.raises(dtviz.DtvizError, match="nests too far for SQLite"):
        model.to_sql()
    assert model.to_sql(dialect="duckdb").count(f"WHEN {2**12} THEN") == 2


@pytest.mark.parametrize("arguments", [{"dialect": "oracle"}, {"table": ""}, {"table": "a..b"}])
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(dtviz.DtvizError):
        fitted("one-class:cart")[0].to_sql(**arguments)


@pytest.mark.parametrize(
    ("trained", "given"),
    [
        ([True, False], ["TRUE", "FALSE"]),
        (["TRUE", "FALSE"], [True, False]),
        ([True, False], [1, 0]),
        ([1, 20], [1.0, 20.0]),
        ([1, 20], ["1.0", "20.0"]),
        (["1.0", "20.0"], [1, 20]),
    ],
)
def test_a_category_is_known_in_another_programs_spelling(trained, given):
    model = dtviz.CARTClassifier().fit(pd.DataFrame({"k": pd.Categorical(trained)}), trained)
    assert model.predict(pd.DataFrame({"k": given})).tolist() == trained
    assert model.score(pd.DataFrame({"k": given}), given) == 1
    assert [module_of(model)["predict"]({"k": value}) for value in given] == trained


ZONED = pd.date_range("2024-03-31 08:00", periods=4, freq="h", tz="Asia/Shanghai")
ODD_COLUMNS = {
    "zoned": ZONED,
    "arrow dates": pd.Series(pd.date_range("2024-01-01", periods=4).date, dtype="date32[pyarrow]"),
    "durations": pd.to_timedelta([1, 2, 8, 9], "h"),
    "ranges": pd.cut([1, 2, 8, 9], 2),
    "sparse": pd.arrays.SparseArray([0.0, 0.0, 1.0, 2.0], fill_value=0.0),
}


@pytest.mark.parametrize("kind", ODD_COLUMNS)
def test_odd_columns_under_a_number_for_a_name_are_exported_and_saved(kind, tmp_path):
    X, y = pd.DataFrame({0: ODD_COLUMNS[kind]}), list("aabb")
    model = dtviz.CARTClassifier().fit(X, y)
    assert list(map(module_of(model)["predict"], X.to_dict("records"))) == y
    dtviz.save(model, tmp_path / "a.dtviz", with_table=True)
    loaded = dtviz.load(tmp_path / "a.dtviz")
    assert loaded.predict(X).tolist() == y and loaded.candidates()["gini"].tolist() == [0]


def test_a_zoned_time_means_the_same_in_a_frame_a_file_and_the_module(tmp_path):
    X, y = pd.DataFrame({"t": ZONED}), list("aabb")
    X.to_csv(file := tmp_path / "a.csv", index=False)
    model, texts = dtviz.CARTClassifier().fit(X, y), pd.read_csv(file)
    assert model.predict(dtviz.read_table(file)).tolist() == model.predict(texts).tolist() == y
    assert list(map(module_of(model)["predict"], texts.to_dict("records"))) == y
    seasons = pd.DataFrame({"t": ["2024-03-30 10:00:00+01:00", "2024-04-01 10:00:00+02:00"]})
    assert model.predict(seasons).tolist() == ["a", "b"]


@pytest.mark.parametrize("mark", ["NA", "?", "n/a", "-"])
def test_the_module_takes_a_files_marks_for_a_missing_number(mark):
    model = dtviz.CARTClassifier().fit(pd.DataFrame({"x": [1, 2, 3]}), list("abb"))
    assert module_of(model)["predict"]({"x": mark}) == "b"
