"""Columns mean what they say."""

import io
from datetime import time

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from dtviz.api.estimators import estimator_for
from dtviz.cli import main
from dtviz.data.reading import ReadOptions, read
from dtviz.data.roles import guess_target, is_id_like
from dtviz.evaluate.finding import finding
from dtviz.evaluate.policy import policy
from dtviz.evaluate.segments import segments
from dtviz.explain.finding import headline_text
from dtviz.export.scored import score_file
from dtviz.i18n import Translator
from dtviz.ui.session.document import from_file
from tests.export.messy import in_duckdb, in_module, in_sqlite
from tests.shared import SHARED, needs_shared

RANDOM = np.random.default_rng(0)


def as_csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False).encode()


def same_everywhere(project, content, folder):
    (file := folder / "t.csv").write_bytes(content)
    answers = score_file(policy(project), content, "t.csv", ReadOptions()).frame()["prediction"].tolist()
    for run in (in_module, in_sqlite, in_duckdb):
        assert run(estimator_for(project), file, ",") == answers
    return answers


@pytest.mark.parametrize(
    ("cell", "unit", "value"),
    [
        ("90+", "", 90), ("<5", "", 5), (">200", "", 200), ("≥ 65", "", 65), ("65 or more", "", 65),
        ("60以上", "", 60), ("500 g", " kg", 0.5), ("1.2 m", " cm", 120), ("100+ kg", " kg", 100),
    ],
)  # fmt: skip
def test_a_bound_or_another_unit_is_read_as_its_number(cell, unit, value):
    reading = read(as_csv(x=[f"{n}{unit}" for n in range(10, 40)] + [cell] * 9, y=1), "t.csv")
    assert reading.frame["x"].tolist()[-2:] == [value] * 2
    assert any(f"{cell} → {value}" in remark.message(Translator()) for remark in reading.remarks)


def test_bounds_alone_stay_categories():
    frame = read(as_csv(y=["<=50", ">50"] * 20, kids=["0", "1", "2", "3+"] * 10), "t.csv").frame
    assert frame.nunique().tolist() == [2, 4] and not any(map(pd.api.types.is_numeric_dtype, frame.dtypes))


def test_a_bound_gets_the_answer_of_its_number_in_every_back_end(tmp_path):
    ages = [*range(20, 90), "90+"]
    content = as_csv(age=ages, y=["lo"] * 41 + ["hi"] * 30)
    project = from_file(content, "t.csv").project
    assert same_everywhere(project, content, tmp_path)[-1] == "hi"
    scored = score_file(policy(project), b"name,age\nAnn,30\nBo,>95\nCy,<5\n", "new.csv", ReadOptions())
    assert scored.frame()["prediction"].tolist() == ["lo", "hi", "lo"]


@pytest.mark.parametrize("form", ["%H:%M", "%H:%M:%S", "%I:%M %p", "workbook"])
def test_times_of_day_are_cut_in_order(form, tmp_path):
    minutes = np.random.default_rng(0).integers(0, 1440, 600)
    times = [time(*divmod(one, 60)) for one in minutes]
    frame = pd.DataFrame(
        {"time": times, "noise": RANDOM.random(600), "late": np.where(minutes > 1020, "yes", "no")}
    )
    if form == "workbook":
        frame.to_excel(content := io.BytesIO(), index=False)
        project = from_file(content.getvalue(), "t.xlsx").project
    else:
        content = as_csv(**frame.assign(time=[one.strftime(form) for one in times]))
        project = from_file(content, "t.csv").project
    assert "time > 17:00, then the rate of “late = yes” is 100%" in estimator_for(project).to_rules()
    assert headline_text(finding(project), Translator()).endswith("100% of all “late = yes”")
    if form.startswith("%H"):
        assert same_everywhere(project, content, tmp_path) == frame["late"].tolist()


def test_a_far_off_code_is_blank_from_the_start_and_a_near_one_is_not():
    income = RANDOM.integers(30, 60, 200)
    income[:10] = -999
    project = from_file(
        as_csv(g=["a"] * 100 + ["b"] * 100, debt=np.arange(-999, 1001, 10), income=income), "t.csv"
    ).project
    assert [(step.column, step.codes) for step in project.table.preparation.steps] == [("income", ("-999",))]
    assert len(project.tree) == 1 and segments(project).training.overall == pytest.approx(45, abs=2)


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("account", RANDOM.choice(np.arange(10**5, 10**6), 10_000, replace=False), True),
        ("ref", RANDOM.choice(np.arange(10**5, 10**6), 10_000, replace=False), True),
        ("Kunde", np.arange(40_001, 40_301), True),
        ("Beleg", np.arange(40_001, 40_301), True),
        ("CLIENTNUM", RANDOM.integers(7 * 10**8, 71 * 10**7, 200), True),
        ("price", RANDOM.choice(np.arange(10**5, 10**6), 10_000, replace=False), False),
        ("x", RANDOM.integers(10**5, 10**6, 200), False),
        ("x", np.unique(RANDOM.lognormal(11, 1, 300).round()), False),
        ("age", np.arange(20, 90), False),
        ("when", np.arange(1950, 2020), False),
    ],
)
def test_an_id_is_told_from_an_amount_whose_values_are_distinct(name, values, expected):
    assert is_id_like(pd.Series(values, name=name)) == expected


def test_an_id_of_five_values_is_a_category():
    region = RANDOM.integers(1, 6, 500)
    project = from_file(as_csv(region_id=region, y=np.where(region % 2, "odd", "even")), "t.csv").project
    assert project.group is None and project.tree.n_leaves == 2


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ("Age Attrition Years", "Attrition"),
        ("age 是否流失 spend", "是否流失"),
        ("default age flag", "flag"),
        ("age flag spend", "spend"),
    ],
)
def test_the_guessed_target(columns, expected):
    two = ("Attrition", "是否流失", "default", "flag")
    frame = pd.DataFrame({name: RANDOM.integers(0, 2 if name in two else 40, 50) for name in columns.split()})
    assert guess_target(frame) == expected


def test_labels_in_a_stata_file_imply_no_order(tmp_path):
    state = RANDOM.integers(1, 51, 3000)
    frame = pd.DataFrame(
        {"state": state, "vote": 1 * (RANDOM.random(3000) < RANDOM.permutation([0.7, 0.3] * 25)[state - 1])}
    )
    pyreadstat.write_dta(
        frame, tmp_path / "a.dta", variable_value_labels={"state": {n: f"S{n:02}" for n in range(1, 51)}}
    )
    ours = from_file((tmp_path / "a.dta").read_bytes(), "a.dta").project.tree
    plain = from_file(as_csv(state=[f"S{n:02}" for n in state], vote=frame["vote"]), "a.csv").project.tree
    assert ours.statistics.tolist() == plain.statistics.tolist() and ours.n_leaves < 5


@pytest.mark.parametrize(
    ("classes", "expected"),
    [
        ({"no": 283, "yes": 116, "unknown": 1}, "yes"),
        ({"no": 250, "yes": 116, "Don't know": 40}, "yes"),
        ({"no": 283, "yes": 116, "yse": 2}, "yes"),
        ({"0": 461, "1": 468}, "1"),
        ({"no": 190, "yes": 210}, "yes"),
        ({"no": 40, "yes": 360}, "no"),
        ({"ok": 398, "fraud": 3}, "fraud"),
        ({"a": 200, "b": 60, "c": 140}, "b"),
    ],
)
def test_the_outcome_that_matters(classes, expected):
    y = np.repeat(list(classes), list(classes.values()))
    project = from_file(as_csv(x=RANDOM.random(len(y)), y=y), "t.csv").project
    assert project.tree.schema.class_labels[project.outcome_index] == expected
    assert segments(project).outcome == project.outcome_index


@needs_shared
@pytest.mark.parametrize(
    ("file", "flags", "rule", "said"),
    [
        ("rows-of-one-person/orders.csv", "left", "always", "20 other customers"),
        ("telling-blanks/loans.csv", "defaulted", "bureau_score is blank", "It held"),
        ("ticked-or-blank/survey.csv", "cancelled", "Reason: price = Price", "It held"),
        ("top-coded-numbers/members.csv", "upgraded", "visits > 49", "It held"),
        ("table-of-counts/campaign.csv", "bought --weight customers", "contact = ", "It held"),
        ("headline-on-stray-class/customers.csv", "left", "complaints", "of all “left = yes”"),
        ("id-under-another-name/clients.csv", "left", "calls", "“CLIENTNUM” looks like an ID"),
    ],
)
def test_ordinary_files_give_their_true_story(file, flags, rule, said, capsys):
    assert main(["fit", str(SHARED / "pitfalls-3" / file), "--target", *flags.split()]) == 0
    out, err = capsys.readouterr()
    assert rule in out and said in err and "CLIENTNUM" not in out
