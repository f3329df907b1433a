import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from dtviz import steer
from dtviz.data.samples import SAMPLES
from dtviz.errors import DtvizError
from dtviz.evaluate.headline import headline
from dtviz.export.sheets import xlsx_bytes
from dtviz.project import Project
from dtviz.prune.methods import CCP
from dtviz.prune.size import Leaves
from dtviz.ui.compare import lineup
from tests.app.conftest import table_in

WITH_ID = {"sample": "loan", "columns": "[0,1,2,3,4]"}


def components(app, having):
    found = (json.loads(element.proto.json) for element in app.at.get("bidi_component"))
    return [data for data in found if having in data]


def drawings(app):
    return [view["first"] for view in components(app, "first")]


def tables(app):
    return [
        table_in(panel["parts"][0]) for panel in components(app, "parts") if "<table" in panel["parts"][0]
    ]


def board(app):
    return {row["cells"][0]: row for row in tables(app)[0][1]}


def every_view(app):
    """Open each tab and plot in turn, and yield its name."""
    for tab in ("trees", "scores", "stability"):
        app.set("compare_tab", tab)
        yield tab
    app.set("compare_tab", "plots")
    first = ("predicted",) if app.project.task == "regression" else ("confusion", "roc")
    for plot in (*first, "depths", "importance", "regions", "paper"):
        app.set("compare_plot", plot)
        yield plot


def test_with_its_id_the_loan_sample_tells_its_story_at_once(start):
    app = start("compare", **WITH_ID)
    assert "the 15 branches of “ID” cut its gain ratio to 0.249" in app.text
    assert [view["marked"] for view in drawings(app)] == [["root"]] * 3
    assert [rows[0]["cells"][0] for _, rows in tables(app)] == ["ID", "owns a house"]


@pytest.mark.parametrize(("sample", "language"), [("penguins", "zh"), ("cpu", "en")])
def test_every_view_shows_its_content(start, sample, language):
    app = start("compare", sample=sample, lang=language)
    for view in every_view(app):
        assert not app.at.error, view
        assert view == "paper" or app.at.get(
            "bidi_component" if view in ("trees", "scores") else "plotly_chart"
        ), view


def answering(app):
    """Aim at answers, whatever the app's first tree aims at."""
    app.session.commit(app.project.with_goal("answers"))
    app.at.run()
    return app


def test_regression_opens_with_three_prunings(start):
    app = answering(start("compare", sample="cpu")).set("compare_tab", "scores")
    assert list(board(app)) == [
        "CART (unpruned)",
        "Your CART (pruned by CCP)",
        "CART (pruned by REP)",
        "Always the average",
    ]
    assert "clearly beats always" in app.text


def test_contenders_can_be_changed_added_and_removed_and_outlast_a_page_switch(start):
    app = start("compare").set("compare_tab", "scores")
    app.set("learner_0", "cart rpart").set("pruning_0", "pep").click("remove_1")
    assert app.click("add_tree").click("add_tree").at.button(key="add_tree").disabled
    assert list(board(app.go("grow").go("compare")))[:3] == [
        "CART (rpart, pruned by PEP)",
        "Your CART (textbook, unpruned)",
        "CART (rpart, pruned by CCP) 3",
    ]
    names = list(board(app.click("restore_trees")))[:3]
    assert names == ["ID3", "C4.5", "CART"]


def test_the_users_tree_is_there_with_its_edits_and_does_not_follow_to_another_table(start):
    app = start("compare")
    app.session.commit(steer.with_split(app.project, 0, app.project.search(0).candidates[2].split))
    app.at.run()
    assert "because that was chosen by hand" in app.text
    edited = board(app.set("compare_tab", "scores"))["Your CART (unpruned, edited by hand)"]
    assert "optimistic" in edited["note"]
    assert app.click("use_tree_0").project.hand_edits == 1  # it asks first
    app.click("keep_edits").go("data").set("sample", "tennis").click("discard").go("compare")
    assert list(board(app))[:-1] == ["ID3", "C4.5", "CART"]


def test_use_this_tree_makes_a_contender_the_users_own(start):
    app = start("compare", sample="credit")
    app.session.commit(app.project.with_goal("rates").changed(size=Leaves(3)))
    app.at.run()
    assert "Your CART (at most 3 leaves)" in app.text and "3 leaves · AUC 0." in app.text
    project = app.click("use_tree_1").project
    assert (project.recipe.algorithm, project.recipe.goal, project.size) == ("c45", "rates", CCP())
    assert "sized for rates" not in app.text and len(drawings(app)) == 3
    assert app.click("undo").project.size == Leaves(3)


def test_a_stored_tree_is_scored_only_on_rows_that_it_never_saw(start):
    app = start("compare", sample="iris")
    grown = app.project
    app.session.commit(replace(grown, saved=grown.tree))
    app.at.run()
    assert "Your CART (as saved)" in app.text and len(drawings(app)) == 4
    scored = board(app.set("compare_tab", "scores"))["Your CART (as saved)"]
    assert scored["cells"][1].startswith(f"{headline(grown).value:.1%}")
    assert "Your CART (as saved)" not in board(app.set("compare_method", "folds"))
    assert "saved tree is left out" in app.text
    assert isinstance(app.click("use_tree_0").project, Project)


def test_a_test_workbooks_sheet_can_be_picked(start):
    app = start("compare").set("compare_tab", "scores").set("compare_method", "file")
    cases = app.project.table.frame.assign(ID=range(16, 31))
    sheets = {"Summary": pd.DataFrame({"a": [1], "b": [2]}), "Cases": cases}
    app.upload("book.xlsx", xlsx_bytes(sheets))
    assert len(app.click("test_sheet_1").project.test_table.frame) == 15


def test_the_class_that_matters_adds_a_total_cost(start):
    app = start("compare", sample="credit", goal="answers").set("compare_tab", "scores")
    app.unfold("settings_menu").set("focus", 0)
    headings = tables(app)[0][0]
    assert board(app)["Always the cheapest answer"]["cells"][headings.index("Total cost")] == "700"
    assert "250 held-out rows" in app.set("compare_method", "holdout").text


def test_a_test_file_scores_every_page_and_a_bad_one_changes_nothing(start):
    app = start("compare", sample="iris").set("compare_tab", "scores").set("compare_method", "file")
    frame, before = SAMPLES["iris"].load("en"), app.project
    app.upload("few.csv", frame.iloc[:, 1:].to_csv(index=False).encode())
    assert frame.columns[0] in app.at.error[0].value and app.project is before
    app.upload("same.csv", frame.to_csv(index=False).encode())
    assert f"{len(before.training_rows)} rows of the test file were left out" in app.text
    app.click("drop_test_file")
    new = frame.iloc[::5, ::-1].assign(**{frame.columns[0]: frame.iloc[::5, 0] + 0.01})
    app.upload("new.csv", new.to_csv(index=False).encode())
    assert "the 30 rows of your test file" in app.text and app.project.tree is before.tree
    assert "30 rows of the test file" in app.go("grow").text
    assert app.go("compare").click("drop_test_file").project.test_table is None


def test_a_test_file_with_two_readings_is_asked_about(start):
    days = pd.date_range("2024-01-01", periods=60)
    table = pd.DataFrame({"day": days, "late": np.where(days.month == 1, "no", "yes")})
    app = start().upload("days.csv", table.to_csv(index=False).encode()).go("compare")
    app.set("compare_tab", "scores").set("compare_method", "file")
    app.upload("new.csv", b"day,late\n01/02/2025,yes\n02/01/2025,no\n")
    assert app.project.test_table is None and "01/02/2025" in app.at.warning[0].value
    assert len(app.click("test_answer_0").project.test_table.frame) == 2


def test_users_text_reaches_no_chart_as_a_tag(start):
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {"<b>x</b>": random.normal(size=60), "<i>k": random.choice(["<a href=x>", "<br>"], 60)}
    )
    table["class"] = np.where(table["<b>x</b>"] > 0, "<b>up", "<sub>down")
    app = start().upload("tags.csv", table.to_csv(index=False).encode()).go("compare")
    specs = [
        json.dumps(json.loads(c.proto.spec)) for _ in every_view(app) for c in app.at.get("plotly_chart")
    ]
    assert "&lt;b&gt;up" in "".join(specs) and "<" not in "".join(specs)


def test_a_large_table_waits_for_a_click_and_then_does_nothing_twice(start, monkeypatch):
    monkeypatch.setattr(lineup, "CELLS_FOR_FOLDS", 100)
    app = start("compare", sample="iris").click("add_tree").set("compare_tab", "scores")
    assert not tables(app)
    assert len(board(app.click("compare_start"))) == 5
    app.set("compare_tab", "trees")
    monkeypatch.setattr("dtviz.fit.grow", lambda *_: pytest.fail("a tree was grown again"))
    assert len(drawings(app.set("compare_tab", "scores").set("compare_tab", "trees"))) == 4


def test_a_tree_that_is_too_large_leaves_the_others_to_compare(start, monkeypatch):
    def tree(project, real=Project.tree):
        if project.recipe.algorithm == "id3":
            raise DtvizError("tree_too_large", limit=5)
        return real.fget(project)

    monkeypatch.setattr(Project, "tree", property(tree))
    app = start("compare", sample="iris", goal="answers")
    assert re.match(r"ID3 is left out", app.at.warning[0].value)
    assert len(drawings(app)) == 2


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ({"sample": "loan"}, "ID3, C4.5 and CART grow the same tree here."),
        ({"sample": "tennis"}, "On 14 unseen rows, none of these trees does clearly better than guessing"),
        ({"sample": "churn"}, " unseen rows, with an AUC of 0."),
    ],
)
def test_compare_opens_with_its_verdict(start, query, said):
    app = start("compare", **query)
    assert said in app.text and not any(one["isFolded"] for one in drawings(app))
    assert {one["form"] for one in drawings(app)} == {"outline" if query["sample"] == "churn" else "diagram"}


def test_a_version_is_kept_compared_and_brought_back(start):
    app = start("grow", sample="credit").unfold("versions_menu").set("version_name", "first")
    first = app.unfold("versions_menu").click("keep_version").project
    assert "only one tree" in app.go("compare").text
    app.go("grow").edit("use-split", pick=app.row_of("age"), cuts="25, 35, 50").go("compare")
    assert "250 unseen rows" in app.text and "change their action" in app.text and len(drawings(app)) == 2
    assert list(app.at.dataframe[0].value.columns[:3]) == ["Row", "first", "Now on screen"]
    app.unfold("versions_menu").click("restore_version_0").click("discard")
    assert app.project.has_working and app.project.tree_id == first.tree_id
    assert not app.unfold("versions_menu").click("remove_version_0").project.versions
