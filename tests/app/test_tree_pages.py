import re

import pandas as pd
import pytest

from dtviz import steer
from dtviz.evaluate.pruning_curve import pruning_curve
from dtviz.grow.kernels.records import Reason
from dtviz.prune.methods import CCP, EBP, METHODS, PEP
from dtviz.tree.split import Cut, Groups
from tests.shared import TABLES


def root_column(app):
    tree = app.project.tree
    return tree.schema.names[tree.split(0).column]


def test_each_node_has_its_panel(start):
    app = start("grow").set("algorithm", "id3")
    assert "“has a job” wins with the highest information gain: 0.918." in app.said(node="0")
    assert "every row here has the same class" in app.said(node="1")


def test_limits_redraw_the_tree_and_survive_page_switches(start):
    app = start("grow").set("algorithm", "c45").set("max_depth", 1)
    assert "2 leaves · depth 1 · 80% right on 15 training rows" in app.text
    app.go("data").go("prune").go("grow")
    assert (app.widget("algorithm").value, app.widget("max_depth").value) == ("c45", 1)


@pytest.mark.parametrize(
    ("sample", "language", "algorithm"), [("titanic", "en", "chaid"), ("cpu", "zh", "ctree")]
)
def test_the_learners_under_more_work_on_every_page(start, sample, language, algorithm):
    app = start("grow", sample=sample, lang=language).unfold("more_algorithms_cart")
    assert app.project.recipe.algorithm == "cart"  # opening the menu chooses nothing
    assert (app.set("other_algorithm", algorithm).project.recipe.algorithm, app.project.pruning) == (
        algorithm,
        CCP(),
    )
    assert (
        len(set(re.findall(r"p = [\d.]+×10⁻[⁰¹²³⁴⁵⁶⁷⁸⁹]+", app.said()))) > 1
    )  # the powers show what decided
    assert len({app.said(tab=tab) for tab in ("arithmetic", "cuts", "rows")}) == 3
    for page in ("prune", "segments", "story", "compare", "predict", "export", "learn", "grow"):
        assert not app.go(page).at.error
    assert app.set("algorithm", "cart").project.recipe.least_split_rows == 2


def test_practical_holds_out_a_quarter_and_prunes(start):
    app = start("grow", sample="credit", goal="answers")
    assert "on 250 test rows" in app.text and "always guessing the commonest: 70%" in app.text
    assert app.project.pruning == CCP() and app.project.tree.n_leaves < 20
    app.set("algorithm", "c45")
    assert (app.project.recipe.convention, app.project.pruning) == ("j48", EBP())
    assert "on 1,000 training rows" in app.set("preset", "textbook").text


def test_a_cost_makes_the_tree_catch_more_of_that_class(start):
    app = start("grow", sample="credit", goal="answers")

    def bad_rows_caught():
        tree = app.project.tree
        return tree.statistics[tree.is_leaf & (tree.labels == 0), 0].sum()

    before = bad_rows_caught()
    app.unfold("settings_menu").set("focus", 0)
    assert app.project.recipe.class_weight == (("bad", 5.0),) and "total cost" in app.text
    assert bad_rows_caught() > before and app.project.tree.rows[0] == 750


@pytest.mark.parametrize("name", ["rep", "pep", "mep", "ebp"])
def test_each_pruner_shows_verdicts_and_is_used_by_the_other_pages(start, name):
    app = (
        start("prune", sample="credit", goal="answers")
        .set("prune_tab", "methods")
        .set("method", name)
        .set("prune_tab", "nodes")
    )
    assert app.project.pruning == METHODS[name]() and "As a subtree" in app.text
    assert f"pruned by {name.upper()} from" in app.go("grow").text


def test_all_pruners_stand_side_by_side(start):
    app = start("prune", sample="credit", goal="answers").set("prune_tab", "methods")
    assert all(f"({name.upper()})" in app.text for name in METHODS)
    assert "750 training rows and 250 test rows" in app.text
    assert "(PEP)" not in start("prune", sample="cpu").set("prune_tab", "methods").text


def test_the_buttons_pick_the_lowest_and_the_simplest(start):
    app = start("prune", sample="credit", goal="answers").click("lowest")
    validation, lowest = app.project.fit.validation("impurity"), app.project.tree.n_leaves
    assert lowest == app.project.fit.sequence("impurity").leaves[validation.error.argmin()]
    assert app.click("simplest").project.tree.n_leaves < lowest


def test_a_picked_pruner_outlasts_a_change_of_algorithm(start):
    assert (
        start("prune")
        .set("prune_tab", "methods")
        .set("method", "pep")
        .set("algorithm", "id3")
        .project.pruning
        == PEP()
    )


def test_a_tree_can_be_built_from_a_bare_root(start):
    app = start("grow").edit("bare")
    assert len(app.project.tree) == 1
    assert len(app.edit("one_level").project.tree) == 3
    assert len(app.edit("rest").project.tree) == 5
    assert len(app.edit("leaf", "0").project.tree) == 3
    assert "last edit: 100% → 80%" in app.text and "optimistic" in app.text
    assert len(app.click("undo").project.tree) == 5
    assert len(app.click("redo").project.tree) == 3
    assert app.click("reset").project.edits == ()


def test_a_typed_threshold_is_priced_then_applied(start):
    app = start("grow", sample="iris", goal="answers")
    assert "No row here lies above 99" in app.said(cuts="99")
    assert "worse by" in app.said(cuts="4")
    assert app.edit("use-split", cuts="4").project.tree.split(0) == Cut(2, (4.0,))


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("12, twelve", "“twelve” is not a number"),
        ("24, 12, 24", "24 is there twice"),
        ("12.2, 12.4", "No row here lies between 12.2 and 12.4"),
        ("1, 12", "No row here lies below 1"),
        (" , ", "Type from 1 to 30 cuts"),
    ],
)
@pytest.mark.parametrize("algorithm", ["cart", "id3"])
def test_bad_cuts_get_a_message_and_change_nothing(start, algorithm, typed, said):
    app = start("grow", sample="credit", algorithm=algorithm)
    before, query = app.project, {"pick": app.row_of("duration"), "cuts": typed}
    assert said in app.said(**query)
    assert app.edit("use-split", **query).project is before and said in app.text


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "chaid", "ctree"])
def test_the_preview_of_bands_is_the_split_that_is_made(start, algorithm):
    app = start("grow", sample="titanic", algorithm=algorithm)
    query = {"pick": app.row_of("age"), "cuts": "50, 10, 30", "blanks": -1}
    shown = app.panel(**query).xpath("//*[@class='line']//small/text()")[1:]
    ages = app.project.table.frame["age"].iloc[app.project.training_rows.rows]
    bands = [*pd.cut(ages, [-1, 10, 30, 50, 200]).value_counts(sort=False), ages.isna().sum()]
    tree = app.edit("use-split", **query).project.tree
    assert [int(text.split()[0]) for text in shown] == bands == tree.rows[tree.children(0)].tolist()


def test_bands_whose_rate_turns_are_named(start):
    rates = {10: 1, 20: 3, 30: 2, 40: 4}
    rows = "".join(f"{x},{'yes' if n < hits else 'no'}\n" for x, hits in rates.items() for n in range(10))
    app = start().upload("a.csv", f"x,y\n{rows}".encode()).go("grow")
    assert "it turns at “26 to 35”" in app.said(cuts="15, 25, 35")
    assert "steadily" not in app.said(cuts="15, 35")


@pytest.mark.parametrize(("numbers", "groups"), [("1,2,2", ((0,), (1, 2))), ("7,3,5", ((1,), (2,), (0,)))])
def test_categories_can_be_divided_into_any_groups(start, numbers, groups):
    app = start("grow")
    app.edit("use-split", pick=app.row_of("credit"), tab="cuts", groups=numbers)
    assert app.project.tree.split(0) == Groups(3, groups)


def test_settings_that_would_discard_edits_ask_first(start):
    app = start("grow")
    assert root_column(app.edit("use-split", pick=app.row_of("age")).set("max_depth", 3)) == "age"
    app.set("algorithm", "id3")
    assert "discard your 1 hand edit" in app.at.warning[0].value
    assert root_column(app.click("keep_edits")) == "age"
    assert root_column(app.set("algorithm", "id3").click("discard")) == "owns a house"
    assert root_column(app.click("undo").go("data").set("sample", "iris")) == "age"


@pytest.mark.parametrize(
    "file", sorted(set(TABLES.glob("*.csv")) - set(TABLES.glob("*-new.csv"))), ids=lambda file: file.stem
)
def test_awkward_tables_work_on_every_tab(start, file):
    app = start().upload(file.name, file.read_bytes()).go("grow")
    for algorithm in ("cart", "c45", "id3") if app.project.task == "classification" else ("cart",):
        app.set("algorithm", algorithm)
        for tab in ("picture", "arithmetic", "cuts", "rows"):
            assert app.said(tab=tab) and not app.at.error and 'data-path=\\"root\\"' in app.text
    assert not app.go("prune").at.error


def test_a_losing_split_made_by_hand_is_listed_once(start):
    project = start("grow").project
    loser = project.search(0).candidates[-1]
    made, *others = steer.with_split(project, 0, loser.split).search(0).candidates
    assert (made.column, made.reason, len(others)) == (loser.column, Reason.BY_HAND, 3)


def test_grow_tells_of_a_question_that_is_still_open(start):
    app = start().upload("a.csv", b"amount;y\n1,234;a\n2,345;a\n1,234;b\n").go("grow")
    assert "has a question about how to read amount" in app.text


def test_a_split_that_was_only_tried_does_not_follow_to_the_next_table(start):
    def table(plans):
        return ("plan,y\n" + "".join(f"{plan},{'ab'[n % 2]}\n" for n, plan in enumerate(plans))).encode()

    app = start().upload("t.csv", table("pqrst")).go("grow")
    late = app.edit_event("use-split", tab="cuts", groups="1,2,2,2,1")
    app.go("data").upload("t.csv", table("xy")).go("grow")
    assert not app.post(late).project.edits and "had just changed" in app.text


def test_one_click_grows_a_tree_that_does_better_on_its_own_rows_and_worse_on_new_ones(start):
    app = start("prune", sample="credit")
    first = app.project
    full = app.click("grow_fully").project
    assert "against 100% on the rows it learnt from" in app.data("alpha")["stops"][0]["readout"]
    assert full.tree.n_leaves > 100 and (full.test_rows.rows == first.test_rows.rows).all()
    assert app.click("undo").project is first


def test_reset_after_leaves_and_an_edit_gives_the_tree_from_before(start):
    app = start("grow", sample="churn").click("fewer_leaves").click("fewer_leaves")
    before = app.project
    assert app.edit("leaf", "0").project.tree.n_leaves < before.tree.n_leaves
    assert steer.without_edits(app.project).tree is before.tree


@pytest.mark.parametrize("algorithm", ["chaid", "ctree"])
def test_prune_judges_a_tested_tree_for_rates_by_its_auc(start, algorithm):
    app = start("prune", sample="churn", algorithm=algorithm)
    assert pruning_curve(app.project, "impurity", validate=True).measure == "auc"
    assert app.click("simplest").project.tree.n_leaves > 3
