"""A prepared tree answers for raw rows, wherever it goes. The oracle is the same steps in pandas."""

import csv
import io
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot

import dtviz
from dtviz.api.estimators import estimator_for
from dtviz.change import with_features, with_steps, with_target, with_weight
from dtviz.cli import main
from dtviz.data.preparing import blanks_step
from dtviz.data.reading import ReadOptions
from dtviz.data.steps import DropRows, KeepRows, Order, Relabel, Rename, Selection, TwoClasses
from dtviz.data.table import Table
from dtviz.evaluate.policy import Policy, policy
from dtviz.export.formats import export
from dtviz.export.kinds import DIALECTS
from dtviz.export.project_file import project_bytes, read_project, save_project
from dtviz.export.scored import score_file
from dtviz.i18n import Translator
from dtviz.project import Project
from dtviz.ui.session.document import from_file
from tests.export.messy import in_duckdb, in_sqlite
from tests.shared import run_script

T = Translator()
EDUCATION = {"lessHS": "No diploma", "HS": "School", "somePS": "School", "uni": "It's a degree"}


def survey(rows, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.choice([*range(20, 30), -999, -999], rows),
            "edu": random.choice([*EDUCATION, "Refused"], rows),
            "sex": random.choice([1, 2, 9], rows),
            "trust": random.choice([*"12345", "Don't know", "Don't know"], rows),
            "urban": random.choice(["TRUE", "FALSE"], rows),
            "pay": random.integers(0, 10, rows),
            "area": random.choice(["north", "south", "west"], rows),
        }
    )
    signs = [frame.age > 24, frame.edu == "uni", frame.sex == 1, frame.trust > "3", frame.urban == "TRUE"]
    level = sum(signs, (frame.pay > 4) + random.integers(0, 2, rows))
    return frame.assign(view=np.array(["no", "no", "no", "maybe", "yes", "sure", "sure", "n.c."])[level])


def by_hand(raw):
    return pd.DataFrame(
        {
            "Age": raw.age.where(raw.age > 0),
            "sex": pd.Categorical(raw.edu.map(EDUCATION), list(dict.fromkeys(EDUCATION.values())), True),
            "edu": raw.sex.map({1: "man", 2: "woman"}),
            "trust": pd.to_numeric(raw.trust, errors="coerce"),
            "urban": raw.urban.map({"TRUE": "town", "FALSE": "country"}),
            "pay": np.where(raw.pay >= 5, "high", "low"),
        }
    ), raw.view.map({"no": "rest", "maybe": "rest", "yes": "agree", "sure": "agree"})


def as_file(frame):
    return frame.to_csv(index=False).encode()


RAW, NEW = survey(240, 0), survey(120, 1)


def prepared(algorithm):
    project = from_file(as_file(RAW), "survey.csv").project.with_preset("textbook", algorithm)
    frame = project.table.frame
    codes = {"age": "-999", "edu": "Refused", "sex": "9", "trust": "Don't know", "view": "n.c."}
    steps = [
        *(blanks_step(frame[name], [code]) for name, code in codes.items()),
        *(Rename(*pair) for pair in {"age": "Age", "edu": "sex", "sex": "edu", "view": "View"}.items()),
        Relabel("edu", tuple(EDUCATION.items())),
        Order("edu", tuple(EDUCATION)),
        Relabel("sex", (("1", "man"), ("2", "woman"))),
        Relabel("urban", (("TRUE", "town"), ("FALSE", "country"))),
        TwoClasses("pay", Selection(least=5.0), "high", "low"),
        TwoClasses("view", Selection(("yes", "sure")), "agree", "rest"),
        KeepRows("area", Selection(("north", "west"))),
    ]
    project = with_steps(project, steps)
    assert not project.table.unfit
    return project.changed(features=project.features[:-1]).with_recipe(max_depth=6)


@pytest.mark.parametrize(
    ("algorithm", "estimator"),
    [("cart", "CARTClassifier"), ("c45", "C45Classifier"), ("id3", "ID3Classifier")],
)
def test_every_way_of_scoring_raw_rows_gives_the_answers_of_a_table_prepared_by_hand(
    algorithm, estimator, tmp_path, monkeypatch
):
    project = prepared(algorithm)
    oracle = getattr(dtviz, estimator)(max_depth=6).fit(*by_hand(RAW[RAW.area != "south"]))
    expected = oracle.predict(by_hand(NEW)[0]).tolist()
    assert len(set(project.tree.asked_splits["column"])) == 6

    scored = score_file(policy(project), as_file(NEW), "new.csv", ReadOptions())
    assert scored.frame()["prediction"].tolist() == expected
    assert f"{(NEW.area == 'south').sum()} rows lie outside the filter on area" in " ".join(scored.remarks(T))

    save_project(project, tmp_path / "p.dtviz", with_table=False)
    model = dtviz.load(tmp_path / "p.dtviz")
    from_pandas = pd.read_csv(io.BytesIO(as_file(NEW)))
    assert model.predict(from_pandas).tolist() == expected
    assert model.score(from_pandas, NEW.view) == oracle.score(*by_hand(NEW))

    with closing(sqlite3.connect(":memory:")) as database:
        from_pandas.to_sql("data", database)
        assert [row[-1] for row in database.execute(model.to_sql())] == expected
    with duckdb.connect(config={"threads": 1}) as database:
        database.register("data", from_pandas.astype({"edu": object, "trust": object}))
        assert [row[-1] for row in database.execute(model.to_sql(dialect="duckdb")).fetchall()] == expected

    (tmp_path / "new.csv").write_bytes(as_file(NEW))
    for run in (in_sqlite, in_duckdb):
        assert run(model, tmp_path / "new.csv") == expected

    exec(model.to_python(), module := {})
    for rows in (from_pandas.to_dict("records"), csv.DictReader(io.StringIO(as_file(NEW).decode()))):
        assert [module["predict"](row) for row in rows] == expected

    monkeypatch.chdir(tmp_path)
    assert run_script(project)["model"].to_dict() == model.to_dict()


def test_the_script_repeats_weights_a_range_of_dates_and_the_hold_out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    raw = pd.concat([RAW, RAW.head(30)]).assign(
        w=np.arange(270) % 4, day=pd.date_range("2024-01-01", periods=270)
    )
    project = with_target(from_file(as_file(raw), "survey.csv").project, "view")
    project = with_features(with_weight(project, "w"), RAW.columns[:-1])
    since = Selection(least=pd.Timestamp("2024-01-09").timestamp())
    project = with_steps(
        project, [Rename("w", "Weight"), KeepRows("day", since), DropRows("view", ("n.c.",))]
    )
    assert project.test_share and len(project.tree) > 1
    assert run_script(project)["model"].to_dict() == estimator_for(project).to_dict()


def test_the_query_is_sound_in_every_dialect():
    project = prepared("cart").with_recipe(max_depth=2)
    for dialect in DIALECTS:
        query = sqlglot.parse_one(export(project, "sql", T, dialect=dialect).decode(), dialect)
        assert {column.name for column in query.find_all(sqlglot.exp.Column)} <= {*RAW.columns, "*", "rule"}


def test_a_project_opens_with_its_steps_its_original_rows_and_a_raw_test_file():
    project = prepared("cart")
    project = project.changed(test_table=from_file(as_file(NEW), "new.csv").project.table)
    opened = read_project(project_bytes(project, with_table=True), "p.dtviz")
    assert opened.table.preparation == project.table.preparation
    assert len(opened.test_rows) == (NEW.view != "n.c.").sum()
    pd.testing.assert_frame_equal(with_steps(opened, ()).table.frame, project.table.original.frame)
    assert "only from rows where “area” is north, west" in export(opened, "html", T).decode()


def test_a_raw_file_is_asked_for_by_its_own_names_and_new_words_are_told():
    tree = prepared("cart").tree
    with pytest.raises(dtviz.DtvizError, match=r"\bage\b"):
        score_file(Policy.bare(tree), as_file(NEW.drop(columns="age")), "new.csv", ReadOptions())
    later = NEW.replace({"trust": {"1": "Skipped"}, "edu": {"lessHS": "LESSHS"}}).drop(columns="area")
    remarks = " ".join(score_file(Policy.bare(tree), as_file(later), "new.csv", ReadOptions()).remarks(T))
    assert all(part in remarks for part in ("blank: Skipped", "LESSHS → lessHS", "chosen by “area”"))


def test_the_command_remarks_on_codes_and_its_flag_is_the_remedy(tmp_path, capsys):
    file, saved = str(tmp_path / "t.csv"), str(tmp_path / "t.dtviz")
    RAW.to_csv(file, index=False)
    fit = ["fit", file, "--target", "trust", "--columns", "age", "--task", "regression"]
    assert main(fit) != 0 and """add --blank "trust=Don't know\"""" in capsys.readouterr().err
    assert main([*fit, "--blank", "trust=Don't know"]) == 0
    assert "In “age”, these count as blank: -999" in capsys.readouterr().err
    assert main([*fit, "--blank", "trust=Don't know", "age=-999", "--save", saved]) == 0
    assert "-999" not in capsys.readouterr().out
    model = dtviz.load(saved)
    assert len(set(model.predict(pd.DataFrame({"age": [-999, None]})))) == 1
    assert main(["predict", saved, file]) == 0 and capsys.readouterr().out.count("\n") == len(RAW) + 1
    assert main([*fit, "--blank", "trust=Dunno"]) != 0 and "Dunno" in capsys.readouterr().err


@pytest.mark.parametrize(("column", "cell"), [("w", -9.0), ("w", np.nan), ("x", np.inf)])
def test_a_refusal_names_the_row_as_it_was_before_any_filter(column, cell):
    frame = pd.DataFrame({"side": list("sssnnnn"), "x": 1.0, "w": 1.0, "y": [*"aba", None, *"aba"]})
    frame.loc[5, column] = cell
    table = Table(frame).prepared([KeepRows("side", Selection(("n",)))])
    with pytest.raises(dtviz.DtvizError, match=r"[Rr]ow 6\b"):
        _ = Project(table, "y", "classification", ("x",), weight="w").tree


def test_the_command_takes_a_variables_name_for_codes_and_says_why_a_test_made_no_split(tmp_path, capsys):
    frame = pd.DataFrame({"q1": [1, 2, 99, 2], "y": list("abab")})
    frame.to_stata(tmp_path / "s.dta", write_index=False, variable_labels={"q1": "Age"})
    flags = ["--target", "y", "--blank", "q1=99", "--algorithm", "ctree", "--lang", "en"]
    assert main(["fit", str(tmp_path / "s.dta"), *flags, "--save", str(tmp_path / "s.dtviz")]) == 0
    assert "a split needs 20 rows, and this node has 4" in capsys.readouterr().err
    (step,) = dtviz.load(tmp_path / "s.dtviz").project_.tree.schema.preparation.steps
    assert (step.column, step.codes) == ("Age", ("99",))
