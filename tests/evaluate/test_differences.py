from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz import steer
from dtviz.data.samples import SAMPLES
from dtviz.evaluate.contenders import opening_contenders
from dtviz.evaluate.differences import disagreement, parting
from dtviz.explain.differences import Side, parting_text
from dtviz.i18n import LANGUAGES, Translator


def opening(project):
    return [contender.project(project) for contender in opening_contenders(project)]


def story(one, other, language="en"):
    sides = (
        Side(p.recipe.algorithm, p, node) for p, node in zip((one, other), parting(one, other), strict=True)
    )
    return parting_text(*sides, Translator(language))


def test_the_loan_sample_tells_the_story_of_its_id(loan):
    id3, c45, _ = opening(loan)
    # The table's entropy is 0.971, and 0.971 / log2(15) = 0.249; owning a house has 0.420 / 0.971 = 0.433.
    assert parting(id3, c45) == (0, 0)
    assert story(c45, id3) == (
        "id3 took “ID” for its gain of 0.971. c45 preferred “owns a house”, because the 15 branches "
        "of “ID” cut its gain ratio to 0.249, against 0.433."
    )


def test_without_the_id_branches_and_groups_make_one_tree(loan):
    for one, other in combinations(opening(loan.changed(features=loan.features[1:])), 2):
        assert parting(one, other) is None
        assert len(disagreement(one, other).rows) == 0


def test_thresholds_that_divide_the_rows_alike_are_no_difference(project_of):
    project = project_of(pd.DataFrame({"x": [1.0, 2, 3, 7, 8, 9], "y": list("aaabbb")}))
    j48 = project.with_recipe(algorithm="c45", convention="j48")
    assert (project.tree.split(0).thresholds[0], j48.tree.split(0).thresholds[0]) == (5, 3)
    assert parting(project, j48) is None
    assert "divide it differently" in story(project, project.with_recipe(algorithm="id3"))


def test_a_hand_edit_is_found_at_its_own_node(credit):
    project = credit.with_recipe(max_depth=3)
    node = project.tree.node_at((1, 0))
    assert parting(project, steer.with_leaf(project, node)) == (node, node)
    assert "made a leaf by hand" in story(project, steer.with_leaf(project, node))
    forced = steer.with_split(project, node, project.search(node).candidates[1].split)
    assert "chosen by hand" in story(project, forced)


def test_the_rows_listed_are_those_that_the_estimators_answer_differently(credit):
    _, c45, cart = opening(credit.with_preset("practical"))
    frame = credit.table.frame
    X, y, training, held = frame.iloc[:, :-1], frame["class"], cart.training_rows.rows, cart.test_rows.rows
    models = (
        dtviz.C45Classifier(convention="j48", pruning=dtviz.EBP()),
        dtviz.CARTClassifier(pruning=dtviz.CCP()),
    )
    first, second = (model.fit(X.iloc[training], y.iloc[training]).predict(X.iloc[held]) for model in models)
    found = disagreement(c45, cart)
    assert np.array_equal(found.rows, held[first != second])
    assert (found.among, found.measured_on) == (250, "test")


@pytest.mark.parametrize("preset", ["textbook", "practical"])
@pytest.mark.parametrize("key", SAMPLES)
def test_every_pair_on_every_sample_is_explained_by_the_columns_it_asks_about(project_of, key, preset):
    sample = SAMPLES[key]
    frame = sample.load("en")[[*sample.features("en"), sample.target("en")]]
    for pair in combinations(opening(project_of(frame, sample.task).with_preset(preset)), 2):
        if (nodes := parting(*pair)) is None:
            assert pair[0].tree.depth == pair[1].tree.depth
            continue
        trees = [(p.tree, node) for p, node in zip(pair, nodes, strict=True) if not p.tree.is_leaf[node]]
        for language in LANGUAGES:
            text = story(*pair, language)
            assert all(tree.schema.names[tree.split(node).column] in text for tree, node in trees)
            assert "–" not in text  # no score is missing
