"""What is said of CHAID's and ctree's trees."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2

import dtviz
from dtviz.draw.scene import Cards
from dtviz.explain import words
from dtviz.explain.differences import Side, parting_text
from dtviz.explain.explainer import cost_sentence
from dtviz.explain.summary import settings_sentences
from dtviz.i18n import Translator
from dtviz.prune.size import Leaves

t = Translator("en")


def chaid(cells, classes):
    X = pd.DataFrame({"x": cells.repeat(60), "empty": np.nan, "same": 1})
    return dtviz.CHAIDClassifier().fit(X, np.repeat(list(classes), 60))


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_blank_that_joined_levels_is_bracketed_and_a_new_category_has_its_own_line():
    model = chaid(pd.Categorical(["a", "b", None, "c", "d", "e", "f"], ordered=True), "yyynnnn")
    rules = model.to_rules()
    assert "if x is a to b (or blank), then" in rules
    assert "a new category of “x” counts as x is c or more." in rules and "a blank “x”" not in rules
    assert list(model.predict(pd.DataFrame({"x": [None, "new"], "empty": np.nan, "same": 1}))) == ["y", "n"]


def test_two_tiny_p_values_in_one_sentence_can_be_told_apart():
    X = pd.DataFrame({"best": list("a" * 100 + "b" * 100), "next": list("a" * 75 + "b" * 100 + "a" * 25)})
    search = dtviz.CHAIDClassifier().fit(X, list("y" * 100 + "n" * 100)).project_.search(0)
    assert [f"{chi2.sf(value, 1):.1e}" for value in (50, 200)] == ["1.5e-12", "2.1e-45"]
    assert "p = 1.5×10⁻¹², against p = 2.1×10⁻⁴⁵" in cost_sentence(search, search.candidates[1], t)
    assert words.p_text_of(4000.0) == "p = 1.0×10⁻⁴⁰⁰⁰"
    assert words.p_text_of(2.0) == "p = 0.010"


def test_a_tree_that_was_cut_to_size_is_not_said_to_gain_nothing():
    whole = chaid(np.array(["a", "b"]), "yn").project_
    text = parting_text(Side("A", whole, 0), Side("B", whole.changed(size=Leaves(1)), 0), t)
    assert "B stops here, because its number of leaves was limited." in text


def test_the_report_names_no_setting_that_the_learner_ignores():
    project = chaid(np.array(["a", "b"]), "yn").project_.with_recipe(min_gain=0.9)
    text = " ".join(settings_sentences(project, t))
    assert "must gain" not in text and "textbook" not in text and "passed the test" in text


def test_an_edge_names_merged_ranges_as_one():
    tree = chaid(np.arange(1, 7), "yyyynn").project_.tree
    assert [card.edge for card in Cards(tree, t).scene({0})[1:]] == [("up to 4",), ("5 or more",)]
