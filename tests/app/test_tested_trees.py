"""CHAID and ctree on the pages."""

import re

import pytest


def test_chaid_on_a_small_table_says_why_it_is_a_leaf_and_offers_smaller_branches(start):
    app = start("grow", sample="loan", algorithm="chaid")
    assert "It needs 100 rows to split and 50 in each branch, and has only 15" in app.text
    assert "Merging, step by step" in app.text  # a column that merged into one group shows how
    tree = app.click("allow_smaller").project.tree
    assert tree.schema.names[tree.split(0).column] == "owns a house"
    assert "meant for larger tables" not in app.text


@pytest.mark.parametrize(("algorithm", "name"), [("chaid", "CHAID"), ("ctree", "ctree")])
def test_where_smaller_branches_do_not_help_the_test_is_named_as_the_cause(start, algorithm, name):
    app = start("grow", sample="tennis", algorithm=algorithm)
    assert f"{name} makes no split: in these 14 rows" in app.text
    assert "allow_smaller" not in [button.key for button in app.at.button]


def test_a_cut_typed_under_ctree_is_not_given_its_columns_p_value(start):
    app = start("grow", sample="credit", algorithm="ctree")
    said = [
        re.search(r"statistic is ([\d.]+)", app.said(pick=app.row_of("duration"), cuts=cut))[1]
        for cut in (7, 50)
    ]
    assert said[0] != said[1] and "is of the column, wherever it is split" in app.said(
        pick=app.row_of("duration"), cuts=7
    )


def test_a_large_tree_stays_whole_until_its_best_leaves_are_asked_for(start):
    app = start("grow", sample="churn", algorithm="ctree", goal="answers", significance="0.5")
    assert f"the tree has {app.project.tree.n_leaves} leaves" in app.text
    assert app.project.tree.n_leaves > 12 >= app.click("keep_best").project.tree.n_leaves
    assert "So many splits" not in app.text


def test_compare_opens_on_the_users_own_tree_beside_cart(start):
    app = start("compare", sample="titanic", algorithm="chaid", goal="answers")
    assert app.widget("compare_pair").value == "2 3"
    assert "CART and CHAID " in app.text
