"""Preparing a table on the Data page."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd

from dtviz.api.estimators import estimator_for
from dtviz.change import with_decision, with_steps
from dtviz.data.dataset import answered_rows
from dtviz.data.steps import Blanks, Order, Relabel, Rename
from dtviz.evaluate.policy import policy
from dtviz.evaluate.segments import segments
from dtviz.explain.segments import segments_frame
from dtviz.export.scored import score_file
from dtviz.export.segment_rows import rows_to_act_on
from dtviz.grow.recipe import Edit
from dtviz.ui.data import steps
from dtviz.ui.data.columns import set_kind
from dtviz.ui.session.document import from_file, from_sample
from tests.app.test_data_page import remedy, typed

RANDOM = np.random.default_rng(0)
SURVEY = pd.DataFrame(
    {
        "weight": RANDOM.uniform(1, 9, 90).round(2),
        "age": RANDOM.choice([*range(20, 40), -999, -999], 90),
        "care": RANDOM.choice(["low", "medium", "high"], 90),
        "school": RANDOM.choice(["PS", "lessHS", "HS"], 90),
        "view": RANDOM.choice([*"1234", "Don't know"], 90),
    }
)
FILE = SURVEY.to_csv(index=False).encode()


def test_a_survey_becomes_a_weighted_tree_whose_rates_are_those_of_a_group_by(start):
    app = start().upload("survey.csv", FILE)
    assert app.project.weight is None and app.project.table.preparation.steps == (Blanks("age", ("-999",)),)
    for label in ("Treat as blank", "Use as row weights", "Use this order"):
        remedy(app, label)
    assert app.project.table.frame["view"].dtype == float and "read as categories" not in app.text
    app.set("data_tab", "prepare").set("prepare_tool", "two").set("two_values", ["3", "4"])
    app.set("two_chosen", "agree").set("prepare_column", "school").set("prepare_tool", "order")
    for level in ("lessHS", "HS", "PS"):
        remedy(app, f"· {level}")
    app.set("prepare_name", "School").set("prepare_tool", "labels").set("label_0", "Commonest")
    app.set("prepare_column", "age").set("prepare_tool", "keep").set("keep_least", "22")
    assert "“School” is in order" in app.text and len(app.project.table.preparation.steps) == 8

    project = app.project.with_recipe(max_depth=2)
    assert (project.weight, project.features, project.outcome) == (
        "weight",
        ("age", "care", "School"),
        "agree",
    )
    assert [column.ranked for column in project.tree.schema.columns] == [False, True, True]
    scored = score_file(policy(project), FILE, "survey.csv", app.session.document.source.options)
    rows = SURVEY.assign(rule=scored.frame()["rule"]).query("age >= 22 and view < '5'")
    sums = rows.assign(hits=rows["weight"] * (rows["view"] > "2")).groupby("rule")[["hits", "weight"]].sum()
    found = segments(project)
    rates = (
        segments_frame(found, found.training, policy(project), app.session.t)
        .set_index("rule")["rate"]
        .sort_index()
    )
    np.testing.assert_allclose(rates, sums["hits"] / sums["weight"])
    as_test_file = answered_rows(
        project.tree.schema, project.changed(test_table=project.table.original).prepared_test_table.frame
    )
    assert as_test_file.weights.tolist() == SURVEY.query("view < '5'")["weight"].tolist()
    assert scored.answered.weights.tolist() == as_test_file.weights.tolist()
    assert len(rows_to_act_on(with_decision(project, budget=1), None).frame()) == (SURVEY["age"] >= 22).sum()

    app.click([button.key for button in app.at.button if button.label == "Remove"][-1])
    assert len(app.project.table.frame) == 90 and len(app.click("undo").project.table.frame) < 90


def test_steps_outlast_typing_and_reading_again_or_go_with_a_notice(start):
    app = start().upload("survey.csv", FILE).set("weight", "weight")
    order, labels = Order("school", ("lessHS", "HS", "PS")), Relabel("school", (("HS", "High"),))
    steps.add(
        app.session,
        Rename("weight", "w"),
        Rename("school", "School"),
        Blanks("age", ("-999",)),
        order,
        labels,
    )
    typed(app, {(0, 3): "edu", (1, 1): "-999"}).click("use_grid")
    frame = app.project.table.frame
    assert frame["School"].cat.categories.tolist() == ["lessHS", "High", "PS"] and np.isnan(frame["age"][0])
    assert app.project.weight == "w" and not app.at.warning[1:]
    assert "no longer fits" in typed(app, {(2, 3): "PhD"}).click("use_grid").text
    set_kind(app.session, "w", "category")
    app.at.run()
    assert "no longer weighted" in app.text and len(app.project.table.preparation.steps) == 4
    assert "already called" in app.set("data_tab", "prepare").set("prepare_name", "School").text


def test_renaming_keeps_hand_edits_and_costs_follow_their_class():
    project = from_sample("tennis", "en").project
    target, labels = project.target, project.tree.schema.class_labels
    project = project.with_recipe(class_weight=((labels[0], 3.0),)).changed(outcome=labels[0])
    relabelled = with_steps(project, [Relabel(target, ((labels[0], "stay in"),))])
    assert (relabelled.outcome, relabelled.recipe.class_weight) == ("stay in", (("stay in", 3.0),))
    edited = project.changed(edits=(Edit((0,), None, True),))
    assert with_steps(edited, [Rename(target, "Go?")]).edits == edited.edits


def test_words_that_the_reader_took_as_blanks_are_blanks_in_exports_too():
    ages = [str(age) if age % 9 else "Refused" for age in range(20, 80)]
    table = pd.DataFrame({"age": ages, "y": ["a"] * 40 + ["b"] * 20})
    model = estimator_for(from_file(table.to_csv(index=False).encode(), "t.csv").project)
    exec(model.to_python(), module := {})
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE data AS SELECT 'Refused' AS age UNION ALL SELECT 75")
        assert [row[-1] for row in database.execute(model.to_sql())] == ["a", "b"]
    assert (
        module["predict"]({"age": "Refused"}) == model.predict(pd.DataFrame({"age": ["Refused"]}))[0] == "a"
    )


def test_a_range_that_ends_before_it_begins_is_refused(start):
    app = start(sample="iris").set("data_tab", "prepare")
    app.set("prepare_column", app.project.features[0]).set("prepare_tool", "keep").set("keep_least", "6")
    steps = app.project.table.preparation.steps
    assert (
        "cannot be above" in app.set("keep_most", "5").text and app.project.table.preparation.steps == steps
    )
