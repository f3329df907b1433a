import pytest

from dtviz.explain.words import asked_name
from dtviz.prune.methods import CCP, EBP, MEP, PEP, REP
from dtviz.prune.size import Leaves
from tests.app.conftest import table_in


def pruned_by(start, method, sample="credit", **recipe):
    app = start("prune", sample=sample)
    app.session.commit(app.project.with_goal("answers").with_recipe(**recipe).changed(size=method))
    app.at.run()
    return app.set("prune_tab", "nodes")


def test_only_the_questions_still_asked_are_listed_as_kept(start):
    app = pruned_by(start, REP())
    verdicts = [row["verdict"] for row in table_in(app.panel("evidence"))[1]]
    assert verdicts.count("kept") == (~app.project.tree.is_leaf).sum()
    assert "removed with its parent" in verdicts


@pytest.mark.parametrize("method", [CCP(0.01), REP(), PEP(), MEP(), EBP()])
def test_a_cut_node_has_its_row(start, method):
    app = pruned_by(start, method)
    grown, tree = app.project.fit.grown, app.project.tree
    node = next(int(one) for one in tree.nodes["origin"][tree.is_leaf] if not grown.is_leaf[one])
    panel = app.panel("evidence", node=".".join(map(str, grown.path(node))))
    (row,) = (one for one in table_in(panel)[1] if one["picked"])
    assert "cut" in row["verdict"] and f"→ {asked_name(grown, node, app.session.t)}?" in row["cells"][0]
    assert bool(panel.xpath("//math")) == isinstance(method, MEP | EBP)


def test_reps_figures_for_a_number_are_called_squared_errors(start):
    assert "squared errors" in pruned_by(start, REP(), "cpu").text


def test_with_a_cost_of_mistakes_the_pruners_show_it(start):
    app = pruned_by(start, None, class_weight=(("bad", 5.0),), max_depth=0).set("prune_tab", "methods")
    headings, rows = table_in(app.data("pruners")["parts"][0])
    cells = dict(zip(headings, rows[0]["cells"], strict=True))
    assert (cells["Training cost"], cells["Test cost"]) == ("525", "175")  # every good row is called bad


def test_picking_a_pruner_clears_the_size_limit(start):
    app = start("prune", sample="credit")
    app.session.commit(app.project.changed(size=Leaves(3)))
    app.at.run()
    assert app.set("prune_tab", "methods").set("method", "ebp").project.size == EBP()


@pytest.mark.parametrize(
    ("language", "said"), [("en", "must be from 1 to 99"), ("zh", "必须在 1 到 99 之间")]
)
def test_a_number_out_of_range_is_refused_in_the_users_language(start, language, said):
    app = pruned_by(start, REP(0.3), "iris").set("language", language).set("prune_fraction", 150)
    assert said in app.text and app.project.pruning == REP(0.3) and app.widget("prune_fraction").value == 30


def test_the_weakest_link_is_first_and_nothing_scrolls_it_away(start):
    rows = table_in(pruned_by(start, CCP(0.004)).panel("evidence"))[1]
    assert "weakest link" in rows[0]["verdict"] and not any(row["picked"] for row in rows)


def test_rep_says_how_it_divided_the_training_rows(start):
    app = pruned_by(start, REP())
    grew = round(app.project.tree.rows[0])
    assert f"grew on {grew} of the training rows, and the other {750 - grew} pruned it" in app.text
