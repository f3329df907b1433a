"""What opens whole in the app's view, and what the map and the histograms say."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.draw import folding, text
from dtviz.draw.layout import lay_out
from dtviz.draw.scene import SHAPES, Cards, Focus, drawn_children
from dtviz.draw.spread import BINS, Spreads
from dtviz.draw.tree_map import ACROSS, tree_map
from dtviz.i18n import Translator
from dtviz.tree.routing import rows_at
from dtviz.ui.session.document import from_file
from dtviz.ui.views.tree_view import ROOM
from tests.shared import SHARED, needs_shared

RATES = Focus(rates=True)
REAL = sorted((SHARED / "real").glob("*.csv"))
QUESTION = "How satisfied were you with the following parts of your latest stay? - "


def cards_of(tree, focus=RATES, language="en", **options):
    return Cards(tree, Translator(language), focus, **options)


def assert_opens_whole(cards, *, as_diagram=False):
    shape, opened = folding.opening(cards, ROOM)
    scene = cards.shaped(shape or SHAPES[0]).scene(opened)
    assert len(scene) == np.count_nonzero(cards.tree.rows) and (shape or not as_diagram)
    if shape is None:
        return
    layout = lay_out(scene)
    assert layout.width <= ROOM[0] and layout.height <= ROOM[1]
    places = dict(zip((card.node for card in scene), layout.places, strict=True))
    assert all(places[card.node][1] > places[card.parent][1] for card in scene[1:])  # from the top down
    boxes = [
        (x, y + card.box_height / 2, card.box_width, card.box_height)
        for card, (x, y) in zip(scene, layout.places, strict=True)
    ]
    for one, other in combinations(boxes, 2):
        assert any(abs(one[axis] - other[axis]) >= (one[axis + 2] + other[axis + 2]) / 2 for axis in (0, 1))


@needs_shared
@pytest.mark.parametrize("file", REAL, ids=lambda file: file.stem)
def test_the_first_tree_of_a_real_table_opens_whole(file):
    project = from_file(file.read_bytes(), file.name).project
    tree = project.tree
    spreads = Spreads(tree, project.fit.dataset) if tree.schema.regression else None
    for language in ("en", "zh"):
        assert_opens_whole(cards_of(tree, Focus.of(project), language, spreads=spreads), as_diagram=True)


@pytest.mark.parametrize("seed", range(12))
def test_twelve_leaves_open_whole_however_long_the_names(seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({f"{QUESTION}{n}": random.random(600) * 1e5 for n in range(3)})
    X["department of the employee"] = random.choice([f"Research and development {n}" for n in range(9)], 600)
    y = random.choice(["stayed with us", "left the company"], 600)  # noise gives deep, lopsided trees
    assert_opens_whole(cards_of(dtviz.CARTClassifier(max_leaves=12).fit(X, y).project_.tree))


def test_a_chain_of_twelve_leaves_and_a_fan_of_twelve_open_whole():
    chain = dtviz.CARTClassifier().fit(pd.DataFrame({QUESTION: range(12)}), ["yes", "no"] * 6)
    assert chain.get_depth() == 11
    assert_opens_whole(cards_of(chain.project_.tree))
    X = pd.DataFrame({"place": [f"A town with a very long name indeed, number {n}" for n in range(12)]})
    assert_opens_whole(cards_of(dtviz.ID3Classifier().fit(X, ["yes", "no"] * 6).project_.tree))


def test_names_that_differ_at_the_end_are_told_apart():
    X = pd.DataFrame({QUESTION + "Breakfast": list("aabb"), QUESTION + "Bedroom": list("abab")})
    tree = dtviz.ID3Classifier().fit(X, list("yyyn")).project_.tree
    for cards in map(cards_of(tree).shaped, SHAPES):
        titles = " ".join(line for card in cards.scene(range(len(tree))) for line in card.title)
        assert "Breakfast" in titles and "Bedroom" in titles


def test_long_labels_are_not_measured_whole(monkeypatch):
    X = pd.DataFrame({"x": [f"{n:03d}" + "x" * 29997 for n in range(20)]})
    model, measured = dtviz.CARTClassifier().fit(X, np.arange(20) % 2), []
    monkeypatch.setattr(text, "_character_width", lambda character: measured.append(character) or 0.57)
    assert "000x" in model.to_svg() and 0 < len(measured) < 30_000


def test_the_pages_of_a_wide_node_hold_every_branch_once():
    X = pd.DataFrame({"town": [f"t{n}" for n in range(150)]})
    tree = dtviz.ID3Classifier().fit(X, np.arange(150) % 2).project_.tree
    pages = [drawn_children(tree, 0, page) for page in range(4)]
    assert sorted(pages[0] + pages[1] + pages[2]) == list(tree.children(0)) and pages[3] == pages[0]


@pytest.fixture(scope="module")
def regression():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.random((300, 2)), columns=["a", "b"])
    return dtviz.CARTRegressor(max_depth=4).fit(X, X["a"] + random.lognormal(size=300)).project_


def test_histograms_are_numpys_on_one_scale(regression):
    tree, training = regression.tree, regression.fit.dataset
    spreads = Spreads(tree, training)
    scale = spreads.low, spreads.high
    for node in range(len(tree)):
        counts, _ = np.histogram(training.target[rows_at(tree, training, node)[0]].clip(*scale), BINS, scale)
        assert spreads.at(node) == pytest.approx(counts / counts.max())


def test_on_the_map_children_divide_their_parent_and_go_with_it(regression):
    tree = regression.tree
    strip = tree_map(tree, None, Translator(), np.arange(len(tree)))
    assert strip["widths"][0] == ACROSS
    assert (
        np.diff(np.array(strip["colours"])[np.argsort(tree.answers[:, 0])]) >= 0
    ).all()  # one hue, by the mean
    for node in np.flatnonzero(~tree.is_leaf):
        start = strip["starts"][node]
        for child in tree.children(node):
            assert strip["starts"][child] == pytest.approx(start, abs=2) and strip["cutAt"][child] == node
            start += ACROSS * tree.rows[child] / 300
