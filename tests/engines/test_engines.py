"""The exported SQL on database servers. `tests/engines/run` sets them up."""

import json
import os

import pandas as pd
import pytest

import dtviz
from dtviz.api.estimators import estimator_for
from tests.engine.test_hand_built import ROWS, hand_built
from tests.export import models, policies
from tests.export.messy import WRITERS, text_rows
from tests.export.models import assert_same_answers, quoted, records, sql_types
from tests.export.test_one_meaning import answers_in_the_app, assert_right_or_none, messy_model
from tests.export.test_prepared import NEW, prepared
from tests.shared import without_rows

EVERY_MODEL = [
    *models.EVERY_MODEL,
    "by hand:classes",
    "by hand:regression",
    "truth:words",
    "truth:booleans",
    "prepared:cart",
    "prepared:c45",
    "prepared:id3",
    *(f"policy:{learner}" for learner in policies.LEARNERS),
]
RAW_TYPES = {
    "age": "number",
    "edu": "text",
    "sex": "number",
    "trust": "text",
    "urban": "text",
    "pay": "number",
}


def fitted(name):
    source, _, kind = name.partition(":")
    if source == "by hand":
        return estimator_for(without_rows(hand_built(kind == "regression"))), ROWS
    if source == "truth":  # as a file writes it
        model = dtviz.ID3Classifier().fit(pd.DataFrame({"flag": ["TRUE", "FALSE", None]}), list("abc"))
        return model, pd.DataFrame(
            {"flag": ["TRUE", "False", None] if kind == "words" else [True, False, None]}
        )
    if source == "prepared":
        return estimator_for(prepared(kind)), NEW[list(RAW_TYPES)]
    if source == "policy":
        return estimator_for(policies.policy_by_hand(kind)), policies.accounts(300, seed=1).drop(columns="y")
    return models.fitted(name)


def types_for(name, model, **types):
    if name.startswith("prepared"):
        return {column: types[kind] for column, kind in RAW_TYPES.items()}
    if name.startswith("policy"):
        return {column: types[kind] for column, kind in policies.RAW_TYPES.items()}
    return {"flag": "BOOLEAN"} if name == "truth:booleans" else sql_types(model, **types)


@pytest.fixture(scope="module")
def postgres():
    import psycopg

    with psycopg.connect(autocommit=True) as connection:
        yield connection


@pytest.fixture(scope="module")
def mysql():
    if "DTVIZ_MYSQL_SOCKET" not in os.environ:
        pytest.skip("MySQL's mysqld is not on the PATH")
    import pymysql

    with pymysql.connect(unix_socket=os.environ["DTVIZ_MYSQL_SOCKET"], user="root") as connection:
        connection.cursor().execute("CREATE DATABASE dtviz")
        connection.select_db("dtviz")
        yield connection.cursor()


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    from pyspark.sql import SparkSession

    settings = {
        "spark.ui.enabled": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "3g",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.mark.parametrize("name", EVERY_MODEL)
def test_postgresql_gives_the_models_answers(name, postgres):
    model, rows = fitted(name)
    types = types_for(name, model, text="TEXT", number="DOUBLE PRECISION", moment="TIMESTAMP")
    columns = ", ".join(f"{quoted(name)} {types[name]}" for name in rows.columns)
    with postgres.transaction(force_rollback=True), postgres.cursor() as cursor:
        cursor.execute(f"CREATE TABLE data (place INT, {columns})")
        with cursor.copy("COPY data FROM STDIN") as copy:
            for place, row in enumerate(records(rows)):
                copy.write_row([place, *row.values()])
        result = cursor.execute(model.to_sql(dialect="postgres")).fetchall()
    assert_same_answers([row[-1] for row in sorted(result, key=lambda row: row[0])], model, rows)


@pytest.mark.parametrize("name", EVERY_MODEL)
def test_spark_gives_the_models_answers(name, spark, tmp_path):
    model, rows = fitted(name)
    types = types_for(name, model, text="STRING", number="DOUBLE", moment="TIMESTAMP")
    lines = (json.dumps({"place": place, **row}, default=str) for place, row in enumerate(records(rows)))
    (tmp_path / "rows.json").write_text("\n".join(lines))
    columns = ", ".join(f"`{name}` {kind}" for name, kind in types.items())
    table = spark.read.json(str(tmp_path / "rows.json"), f"place INT, {columns}", mode="FAILFAST")
    table.createOrReplaceTempView("data")
    result = spark.sql(model.to_sql(dialect="spark")).collect()
    assert_same_answers([row[-1] for row in sorted(result, key=lambda row: row[0])], model, rows)


@pytest.mark.parametrize("name", EVERY_MODEL)
def test_mysql_gives_the_models_answers(name, mysql):
    model, rows = fitted(name)
    types = types_for(name, model, text="VARCHAR(100)", number="DOUBLE", moment="DATETIME(6)")
    mysql.execute("DROP TABLE IF EXISTS data")
    mysql.execute(f"CREATE TABLE data (place INT, {', '.join(f'`{name}` {types[name]}' for name in rows)})")
    cells = [[place, *row.values()] for place, row in enumerate(records(rows))]
    mysql.executemany(f"INSERT INTO data VALUES ({', '.join(['%s'] * len(cells[0]))})", cells)
    mysql.execute(model.to_sql(dialect="mysql"))
    assert_same_answers([row[-1] for row in sorted(mysql.fetchall(), key=lambda row: row[0])], model, rows)


@pytest.mark.parametrize("seed", range(len(WRITERS)))
@pytest.mark.parametrize("dialect", ["postgres", "mysql", "spark"])
def test_a_messy_training_file_loaded_as_text_gets_the_apps_answers(dialect, seed, request, tmp_path):
    model, file, separator, is_plain = messy_model(tmp_path, seed)
    engine, (header, *rows) = request.getfixturevalue(dialect), text_rows(file, separator)
    if dialect == "mysql" and any(name.endswith(" ") for name in header):
        pytest.skip("MySQL has no name that ends with a space")
    rows, query = [[place, *row] for place, row in enumerate(rows)], model.to_sql(f"messy{seed}", dialect)
    if dialect == "spark":
        engine.createDataFrame(rows, ["place", *header]).createOrReplaceTempView(f"messy{seed}")
        result = engine.sql(query).collect()
    else:
        cursor = engine.cursor() if dialect == "postgres" else engine
        names = map(quoted if dialect == "postgres" else "`{}`".format, header)
        cursor.execute(f"CREATE TABLE messy{seed} (place INT, {', '.join(f'{name} TEXT' for name in names)})")
        cursor.executemany(f"INSERT INTO messy{seed} VALUES ({', '.join(['%s'] * len(rows[0]))})", rows)
        cursor.execute(query)
        result = cursor.fetchall()
    given = [row[-1] for row in sorted(result, key=lambda row: row[0])]
    assert_right_or_none(given, answers_in_the_app(model, file), is_plain)
