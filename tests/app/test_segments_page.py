"""The first tree of a real table, its size and outcome, and the Segments page."""

import io
import json
import re
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from dtviz.evaluate.segments import segments
from dtviz.export.own_file import OwnFile
from dtviz.export.project_file import project_bytes
from dtviz.export.segment_rows import rows_to_act_on
from dtviz.prune.size import Leaves
from dtviz.tree.routing import predict, single_leaves
from dtviz.ui.segments.decide import with_budget
from dtviz.ui.session.document import from_file, from_sample
from dtviz.ui.session.links import document_from, link_query
from tests.shared import REPOSITORY

CREDIT = (REPOSITORY / "dtviz/data/samples/credit.csv").read_bytes()
TABS = ("flow", "curve", "table", "importance")


def table_of(target, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": rng.normal(size=400).round(2), "kind": rng.choice(list("abc"), 400)})
    return frame.assign(y=target(frame, rng)).to_csv(index=False).encode()


def sent(app, key):
    return next(
        json.loads(c.proto.json) for c in app.at.get("bidi_component") if c.proto.id.endswith(f"-{key}")
    )


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_a_first_tree_leads_with_what_it_found_on_unseen_rows(start, algorithm):
    app = start().upload("credit.csv", CREDIT).go("grow").set("algorithm", algorithm)
    project = app.project
    assert project.recipe.goal == "rates" and 1 < project.tree.n_filled_leaves <= 20
    assert re.search(r"the top \d+% of rows hold \d+% of all “class = bad”", app.text)
    assert "always guessing" not in app.text
    test = project.test_rows
    area = roc_auc_score(test.target == 0, predict(project.tree, test.values)[:, 0])
    assert f"AUC {area:.2f} on 250 test rows" in app.text


def test_a_link_opens_the_first_tree_or_the_one_it_was_made_from(start):
    assert start("grow", sample="credit").project == from_sample("credit", "en").project
    app = start("grow", sample="churn").click("fewer_leaves").set("outcome", 0)
    again = document_from(dict(parse_qsl(link_query(app.session.document, "en"))), "en").project
    assert again == app.project and (again.recipe.goal, again.outcome) == ("rates", "no")


def test_the_leaves_control_steps_and_the_slider_takes_over(start):
    app = start("grow", sample="churn")
    first = app.project.tree.n_leaves
    assert app.click("fewer_leaves").click("fewer_leaves").project.tree.n_leaves == first - 2
    assert app.click("more_leaves").project.tree.n_leaves == first - 1
    assert sent(app.go("prune"), "alpha")["between"]["readout"].startswith(f"{first - 1} leaves")
    assert "weakest link" in app.set("prune_tab", "nodes").text
    app.send("alpha", "alpha", len(sent(app, "alpha")["stops"]) - 2)
    assert not isinstance(app.project.size, Leaves) and 1 < app.project.tree.n_leaves < 4
    assert app.click("simplest").project.tree.n_leaves == first


def test_every_node_shows_the_chosen_outcome_and_the_tree_stays(start):
    app = start("grow", sample="credit", goal="rates")
    tree = app.project.tree
    assert ">30%<" in sent(app, "tree")["first"]["svg"] and "bad" in sent(app, "tree")["legend"][0][0]
    app.set("outcome", list(tree.schema.class_labels).index("good"))
    assert ">70%<" in sent(app, "tree")["first"]["svg"] and "good" in sent(app, "tree")["legend"][0][0]
    assert (
        app.project.tree is tree
        and "“class = good”" in sent(app.go("segments"), "budget")["stops"][0]["finding"]
    )


def test_costs_are_for_answers_and_money_takes_their_place_for_rates(start):
    app = start("grow", sample="credit")
    assert "Cost of mistakes" not in [one.label for one in app.at.expander]
    app.unfold("settings_menu").set("goal", "answers").unfold("settings_menu").set("focus", 0)
    assert "total cost" in app.text and "Error, weighted by cost" in app.go("prune").text


def test_money_ticks_and_the_budget_make_one_decision_that_is_undone_like_any_setting(start):
    app = start("segments", sample="churn")
    assert app.project.decision is None
    app.unfold("decide").set("hit_value", -1.0)
    assert "must be a number above 0" in app.text
    app.unfold("decide").set("hit_value", 11.0).unfold("decide").set("action_cost", 3.0)
    paying = (segments(app.project).training.value > 3 / 11).sum()
    assert sent(app, "flow")["ticked"] == list(range(1, paying + 1)) and "above a rate of 27%" in app.text
    assert app.set("segments_tab", "profit").at.get("plotly_chart")
    app.set("segments_tab", "flow").send("flow", "tick", [1, False]).send("flow", "tick", [9, True])
    assert sent(app, "flow")["ticked"] == [*range(2, paying + 1), 9] and "Picked by hand" in app.text
    assert len(sent(app.click("undo").click("undo"), "flow")["ticked"]) == paying
    assert len(sent(app.send("budget", "take", 1).click("best_budget"), "flow")["ticked"]) == paying
    assert "The rules still hold" in app.go("predict").set("predict_tab", "check").text


def test_a_warning_about_a_found_tree_stays_with_it(start):
    app = start("grow", sample="credit", goal="answers").unfold("settings_menu").set("focus", 0)
    app.unfold("settings_menu").set("factor", 7.0).click("recommend")
    for page in ("prune", "grow"):
        assert "do not rely on it" in app.go(page).at.warning[0].value
    assert not app.set("algorithm", "id3").at.warning


def test_no_preset_is_lit_over_a_tree_that_it_would_change(start):
    app = start("grow", sample="credit").unfold("settings_menu").set("test_share", 0)
    assert app.widget("preset").value is None
    assert app.set("preset", "textbook").project.pruning is None
    assert app.widget("preset").value == "textbook"


def test_the_budget_takes_whole_segments_and_says_how_much(start):
    app = start("segments", sample="churn").send("budget", "take", 3)
    project, data = app.project, sent(app, "budget")
    test = project.table.frame.iloc[project.test_rows.rows]
    taken = np.isin(single_leaves(project.tree, project.test_rows.values)[0], segments(project).leaves[:3])
    churned = (test["churn"] == "yes").to_numpy()
    expected = f"3 segments hold {taken.mean():.0%} of the customers and {taken[churned].mean():.0%} of all"
    assert data["shown"]["count"] == 3 and sent(app, "flow")["ticked"] == [1, 2, 3]
    assert data["stops"][2]["finding"].startswith(expected)


def test_a_name_stays_with_its_conditions_through_a_change_of_size(start):
    app = start("segments", sample="churn").send("flow", "select", 1)
    assert "Segment 1 is" in app.text
    app.set("segment_name", "<b>callers</b>").click("fewer_leaves")
    assert "&lt;b&gt;callers&lt;/b&gt;" in sent(app, "flow")["body"]
    assert list(app.project.segment_names.values()) == ["<b>callers</b>"]


def test_noise_says_that_nothing_was_found(start):
    app = start().upload("noise.csv", table_of(lambda frame, rng: rng.choice(["p", "q"], len(frame))))
    assert all("Nothing was found" in app.go(page).text for page in ("grow", "segments"))


@pytest.mark.parametrize(
    "target",
    [
        lambda frame, rng: "same",
        lambda frame, rng: [f"class {rank // 4}" for rank in frame["x"].rank(method="first").astype(int) - 1],
        lambda frame, rng: np.where(frame["x"] > 2.4, "rare", "usual"),
        lambda frame, rng: frame["x"] * 1000 + rng.normal(size=len(frame)),
    ],
    ids=["one class", "100 classes", "a handful of hits", "a number"],
)
def test_odd_tables_never_show_nan(start, target):
    app = start().upload("odd.csv", table_of(target))
    for preset in ("practical", "textbook"):
        app.go("grow").set("preset", preset).go("segments")
        for tab in TABS:
            assert not re.search(r"\bnan\b", app.set("segments_tab", tab).text, re.IGNORECASE)
            assert not app.at.error


@pytest.mark.parametrize("saved", [False, True])
def test_the_rows_to_take_away_are_those_counted_however_the_file_was_written(saved):
    rng = np.random.default_rng(1)
    share, day = (
        rng.integers(0, 1000, 600) / 10,
        pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 360, 600), "D"),
    )
    written = {"share": [f"{one}%".replace(".", ",") for one in share], "day": day.strftime("%d/%m/%Y")}
    frame = pd.DataFrame(written | {"y": np.where((share > 70.5) & (day.month > 6), "hit", "miss")})
    document = from_file(frame.to_csv(index=False, sep=";").encode(), "a.csv")
    if saved:
        document = from_file(project_bytes(document.project, with_table=True), "a.dtviz")
    found = segments(document.project)
    chosen = rows_to_act_on(
        with_budget(document.project, 1),
        None if saved else OwnFile(document.source.content, document.source.reading),
    )
    rows = pd.read_csv(io.BytesIO(chosen.csv(for_excel=False)), sep=None, engine="python")
    assert len(rows) == found.training.rows[0] + found.unseen.rows[0]
    assert (rows["y"] == "hit").mean() > 0.9 and rows["share"].str.endswith("%").all()


def test_groupings_and_cut_points_open_after_a_hand_split(start):
    app = start("grow", sample="credit")
    names = app.project.tree.schema.names
    for column in ("credit_history", "age"):
        position = [one.column for one in app.project.search(0).candidates].index(names.index(column))
        app.edit("use-split", pick=position)
        assert app.project.tree.split(0).column == names.index(column)
        assert app.panel(tab="cuts").xpath("//*[@data-role='groupings'] | //svg")


def test_rows_that_come_as_csv_tell_of_their_apostrophes(start, monkeypatch):
    table = table_of(lambda frame, rng: np.where(frame["x"] > 1, "=hit", "miss"))
    app = start().upload("a.csv", table).go("segments")
    assert "apostrophe" not in app.text
    monkeypatch.setattr("dtviz.ui.segments.take_away.MOST_ROWS_IN_WORKBOOK", 100)
    assert "such as “=hit”, gets an apostrophe" in app.go("segments").text
