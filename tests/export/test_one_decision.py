"""Every export has the same numbers, rates and actions, on a table with blanks, bands and new columns."""

import csv
import io
import re
import sqlite3
from contextlib import closing
from xml.etree import ElementTree

import duckdb
import numpy as np
import pandas as pd
import pytest
from lxml import html
from pptx import Presentation

from dtviz.change import with_decision
from dtviz.data.reading import ReadOptions
from dtviz.evaluate.policy import policy
from dtviz.explain.words import rate_text
from dtviz.export.formats import export
from dtviz.export.project_file import project_bytes, read_project
from dtviz.export.python import python_module
from dtviz.export.scored import score_file
from dtviz.export.segment_rows import rows_to_act_on
from dtviz.export.sql import tree_sql
from dtviz.i18n import Translator
from dtviz.tree.names import leaves_by_key
from tests.export.office import answers_in, converted, needs_office, typed_into
from tests.export.policies import LEARNERS, accounts, as_file, automatic, policy_by_hand

T = Translator()
NEW = accounts(400, seed=1).drop(columns="y")


def scored(project, frame=NEW):
    """Each row's rule and action in the scored file, and that rule's rate."""
    plan = policy(project)
    rows = csv.DictReader(
        score_file(plan, as_file(frame), "new.csv", ReadOptions()).csv().decode("utf-8-sig").splitlines()
    )
    rates = {int(plan.numbers[leaf]): plan.values[leaf] for leaf in plan.leaves}
    return [(int(row["rule"]), pytest.approx(rates[int(row["rule"])]), row["action"] or None) for row in rows]


def test_the_bands_and_new_columns_are_those_of_pandas():
    project, raw = policy_by_hand("cart"), accounts()
    income, made = raw["income"].mask(raw["income"] == -9), project.table.frame
    expected = {
        "burden": (raw["debt"] / income.mask(income == 0)).round(9),
        "both": (raw["debt"] + income).round(1),
        "left": (income - raw["debt"]).round(1),
        "year": raw["opened"].dt.year,
        "month": raw["opened"].dt.month,
        "hour": raw["seen"].dt.hour,
        "gap": (raw["seen"].dt.normalize() - raw["opened"]).dt.days,
        "age": (pd.Timestamp("2025-01-01") - raw["opened"]).dt.days,
        "channels: Chat": raw["channels"]
        .str.split("; ?")
        .map(lambda listed: "Chat" in listed, na_action="ignore"),
    }
    for name, values in expected.items():
        np.testing.assert_array_equal(made[name], values.astype(float), name)
    assert made["weekday"].fillna("").tolist() == raw["opened"].dt.strftime("%a").fillna("").tolist()
    burden = expected["burden"].iloc[project.training_rows.rows]
    bands = [*pd.cut(burden, [-1, 1, 3, 7, 99]).value_counts(sort=False), burden.isna().sum()]
    assert (
        project.tree.rows[project.tree.children(0)].tolist() == bands and "channels" not in project.features
    )


@pytest.mark.parametrize("by_hand", [True, False])
@pytest.mark.parametrize("learner", LEARNERS)
def test_files_queries_and_the_module_agree_on_every_row(learner, by_hand):
    project = (
        policy_by_hand(learner) if by_hand else with_decision(automatic(learner), budget=0.5, action="call")
    )
    expected, plan = scored(project), policy(project)
    assert {action for *_, action in expected} == {"call", None}
    answers = score_file(plan, as_file(NEW), "new.csv", ReadOptions()).frame()["prediction"].tolist()
    texts = pd.read_csv(io.BytesIO(as_file(NEW)), dtype="str")
    with closing(sqlite3.connect(":memory:")) as database, duckdb.connect(config={"threads": 1}) as duck:
        texts.assign(place=range(len(NEW))).to_sql("data", database, index=False)
        duck.register("data", NEW.assign(place=range(len(NEW))))
        for dialect, engine in (("sqlite", database), ("duckdb", duck)):
            result = sorted(
                engine.execute(tree_sql(plan, dialect=dialect)).fetchall(), key=lambda row: row[6]
            )
            assert [row[-4:-1] for row in result] == expected and [row[-1] for row in result] == answers, (
                dialect
            )
    module = {}
    exec(python_module(plan, T), module)
    rows = list(csv.DictReader(as_file(NEW).decode().splitlines()))
    assert [tuple(module["decide"](row).values()) for row in rows] == expected
    assert list(map(module["predict"], rows)) == answers
    for with_table in (True, False):
        reopened = read_project(project_bytes(project, with_table=with_table), "a.dtviz")
        assert scored(reopened) == expected and reopened.has_working == with_table


@needs_office
def test_the_calculator_agrees_on_every_row(tmp_path):
    projects = [policy_by_hand(learner) for learner in ("rates", "c45", "id3", "rpart")]
    rows = NEW.assign(**{name: NEW[name].astype(object) for name in ("opened", "seen")}).iloc[:250]
    files = [
        typed_into(export(one, "calculator", T), rows, tmp_path / f"{n}.xlsx")
        for n, one in enumerate(projects)
    ]
    for project, file in zip(projects, converted(files, "xlsx", tmp_path), strict=True):
        assert answers_in(file, len(rows)) == scored(project, rows)


def test_the_list_rules_pictures_slides_and_report_name_the_same_segments():
    project = with_decision(automatic("rates"), budget=0.5, action="call")
    key = next(
        key for key, leaf in leaves_by_key(project.tree).items() if leaf == policy(project).segments.leaves[0]
    )
    project = project.changed(names=((key, "Worst"),))
    raw = accounts().assign(rule=[rule for rule, *_ in scored(project, accounts())])
    training = raw.iloc[project.training_rows.rows]
    rates = (training["y"] == "bad").groupby(training["rule"]).mean()
    acted = {rule for rule, _, action in scored(project, accounts()) if action}
    expected = {rule: (rate_text(rate), rule in acted) for rule, rate in rates.items()}
    assert acted == set(range(1, len(acted) + 1)) and 1 < len(acted) < len(rates)

    listed = pd.read_csv(io.BytesIO(rows_to_act_on(project, None).csv()))
    assert (
        listed["rule"].value_counts().to_dict()
        == raw["rule"][raw["rule"].isin(acted)].value_counts().to_dict()
    )
    assert np.allclose(listed["rate"], listed["rule"].map(rates)) and set(listed["action"]) == {"call"}

    rules = re.findall(
        r"(?m)^Rule (\d+)\b.* is ([\d.]+%) \(.*$", text := export(project, "rules", T).decode()
    )
    lines = [line for line in text.splitlines() if line.startswith("Rule ")]
    assert {
        int(rule): (rate, "call" in line) for (rule, rate), line in zip(rules, lines, strict=True)
    } == expected

    svg = ElementTree.fromstring(export(project, "svg", T))
    drawn = {
        int(badge.find("{*}text").text): (node.find(".//{*}tspan").text, "acted" in badge.get("class"))
        for node in svg.iterfind(".//*[@data-path]")
        if (badge := node.find("{*}g[@class]")) is not None
    }
    assert drawn == expected

    def in_table(headings, rows):
        rate, action = headings.index("Rate"), headings.index("Action")
        return {int(row[0].partition(".")[0]): (row[rate], row[action].strip() == "call") for row in rows}

    first, tree, *others = Presentation(io.BytesIO(export(project, "pptx", T))).slides
    tables = [
        [[cell.text for cell in row.cells] for row in s.table.rows]
        for one in others
        for s in one.shapes
        if s.has_table
    ]
    assert in_table(tables[0][0], [row for table in tables for row in table[1:]]) == expected
    report = html.fromstring(export(project, "html", T))
    head, *rows = (
        [cell.text_content() for cell in row] for row in report.xpath("//table[@class='segments']//tr")
    )
    assert in_table(head, rows) == expected

    said = [" ".join(shape.text for shape in one.shapes if shape.has_text_frame) for one in (first, tree)]
    assert f"Action “call”: segments 1–{len(acted)}." in said[0] and f"{len(listed):,} rows" in said[0]
    assert all(
        "Worst" in one
        for one in (
            said[1],
            text,
            "".join(svg.itertext()),
            rows[0][0],
            *listed["segment"][listed["rule"] == 1],
        )
    )
