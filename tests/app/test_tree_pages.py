import pytest

from dtviz import steer
from dtviz.evaluate.pruning_curve import pruning_curve
from dtviz.grow.kernels.records import Reason
from dtviz.prune.methods import CCP, EBP, METHODS, PEP
from dtviz.tree.split import Cut, Groups
from dtviz.ui.grow.state import GrowState
from tests.shared import TABLES


def root_column(app):
    tree = app.project.tree
    return tree.schema.names[tree.split(0).column]


def pick_candidate(app, name):
    search = app.project.search(0)
    names = [search.tree.schema.names[candidate.column] for candidate in search.candidates]
    app.send("candidates", "pick", names.index(name))


def test_the_picker_shows_a_nodes_table(start):
    app = start("grow").set("algorithm", "id3").set("node", "0")
    assert "“has a job” wins with the highest information gain: 0.918." in app.text
    assert "every row here has the same class" in app.set("node", "1").text


def test_limits_redraw_the_tree_and_survive_page_switches(start):
    app = start("grow").set("algorithm", "c45").set("max_depth", 1)
    assert "2 leaves · depth 1 · 80% right on 15 training rows" in app.text
    app.go("data").go("prune").go("grow")
    assert (app.widget("algorithm").value, app.widget("max_depth").value) == ("c45", 1)


@pytest.mark.parametrize(
    ("sample", "language", "algorithm"), [("titanic", "en", "chaid"), ("cpu", "zh", "ctree")]
)
def test_the_learners_under_more_work_on_every_page(start, sample, language, algorithm):
    app = (
        start("grow", sample=sample, lang=language).set("algorithm", "more").set("other_algorithm", algorithm)
    )
    assert (app.project.recipe.algorithm, app.project.pruning) == (algorithm, CCP())
    assert "p < 0.001" in app.text
    for tab in ("arithmetic", "cuts", "rows"):
        assert not app.set("inspector_tab", tab).at.error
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
    app.unfold("settings_costs").set("focus", 0)
    assert app.project.recipe.class_weight == (("bad", 5.0),) and "total cost" in app.text
    assert bad_rows_caught() > before and app.project.tree.rows[0] == 750


@pytest.mark.parametrize("name", ["rep", "pep", "mep", "ebp"])
def test_each_pruner_shows_verdicts_and_is_used_by_the_other_pages(start, name):
    app = start("prune", sample="credit", goal="answers").set("method", name)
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
    assert start("prune").set("method", "pep").set("algorithm", "id3").project.pruning == PEP()


def test_a_tree_can_be_built_from_a_bare_root(start):
    app = start("grow").edit("bare")
    assert len(app.project.tree) == 1
    assert len(app.edit("one_level").project.tree) == 3
    assert len(app.edit("rest").project.tree) == 5
    assert len(app.set("node", "0").edit("leaf").project.tree) == 3
    assert "last edit: 100% → 80%" in app.text and "optimistic" in app.text
    assert len(app.click("undo").project.tree) == 5
    assert len(app.click("redo").project.tree) == 3
    assert app.click("reset").project.edits == ()


def test_a_typed_threshold_is_priced_then_applied(start):
    app = start("grow", sample="iris", goal="answers").set("inspector_tab", "cuts")
    app.set("threshold_number_0.0", 99.0)
    assert "same way" in app.at.warning[0].value
    app.set("threshold_number_0.0", 4.0)
    assert "worse by" in app.text
    assert app.click("use_split").project.tree.split(0) == Cut(2, (4.0,))


def test_categories_can_be_regrouped(start):
    app = start("grow").set("inspector_tab", "cuts")
    pick_candidate(app, "credit")
    assert app.set("first_group", [0]).click("use_split").project.tree.split(0) == Groups(3, ((0,), (1, 2)))


def test_settings_that_would_discard_edits_ask_first(start):
    app = start("grow")
    pick_candidate(app, "age")
    assert root_column(app.click("use_split").set("max_depth", 3)) == "age"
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
            app.session.state(GrowState).tab.pick(tab)
            assert not app.at.run().error and 'data-path=\\"root\\"' in app.text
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

    app = (
        start()
        .upload("t.csv", table("pqrst"))
        .go("grow")
        .set("inspector_tab", "cuts")
        .set("first_group", [0, 4])
    )
    assert "use_split" in [button.key for button in app.at.button]
    app.go("data").upload("t.csv", table("xy")).go("grow")
    assert "use_split" not in [button.key for button in app.at.button] and not app.at.error


def test_reset_after_leaves_and_an_edit_gives_the_tree_from_before(start):
    app = start("grow", sample="churn").click("fewer_leaves").click("fewer_leaves")
    before = app.project
    assert app.set("node", "0").edit("leaf").project.tree.n_leaves < before.tree.n_leaves
    assert steer.without_edits(app.project).tree is before.tree


@pytest.mark.parametrize("algorithm", ["chaid", "ctree"])
def test_prune_judges_a_tested_tree_for_rates_by_its_auc(start, algorithm):
    app = start("prune", sample="churn", algorithm=algorithm)
    assert pruning_curve(app.project, "impurity", validate=True).measure == "auc"
    assert app.click("simplest").project.tree.n_leaves > 3
