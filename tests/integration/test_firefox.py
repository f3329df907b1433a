"""The main job in Firefox."""

import re

import pytest

from tests.browser.harness import running_server
from tests.integration.firefox import DOWN, UP, move_to, running_firefox, until
from tests.shared import REPOSITORY

CREDIT = REPOSITORY / "dtviz" / "data" / "samples" / "credit.csv"
TOP_LINK, FADED = "[data-testid=stTopNavLink]", '[data-pruned="true"]'


@pytest.fixture
def window(tmp_path):
    with running_server() as address, running_firefox(tmp_path) as window:
        window.open(address)
        yield window
    assert window.errors == [] and any(url.startswith(address) for url in window.requests)
    assert [url for url in window.requests if not url.startswith((address, "data:", "blob:"))] == []


def leaves(window, selector):
    return int(re.search(r"(\d+) lea", window.shows(selector, " lea"))[1])


def size(window):
    """As the server has it."""
    return int(window.all(".st-key-size .strong")[0])


def test_upload_grow_click_drag_alpha_and_come_back(window):
    window.upload(CREDIT)
    window.shows(".st-key-table_name", "credit.csv: 1,000 rows")
    window.click(".st-key-grow button")
    window.click(".st-key-preset button", "Textbook")
    for algorithm, words in (
        ("ID3", "gain: 0.095"),
        ("C4.5", "highest gain ratio"),
        ("CART", "(Gini): 0.372"),
    ):
        window.click(".st-key-algorithm button", algorithm)
        window.shows(".st-key-inspector", words)
    window.click('[data-path="0"] .title')
    window.shows(".st-key-inspector", "“duration” wins")

    window.click(TOP_LINK, "Prune")
    slider = window.box('[data-role="alpha"]')
    full = leaves(window, '[data-role="readout"]')
    assert window.all(FADED) == []
    window.mouse(move_to(slider, 0.01), DOWN, *(move_to(slider, part) for part in (0.3, 0.6, 0.94)))
    window.shows(FADED)
    pruned = leaves(window, '[data-role="readout"]')
    assert 1 < pruned < 12 < full == size(window)
    window.mouse(UP)
    until(lambda: size(window) == pruned, "the server to prune")

    window.open(window.all(TOP_LINK, "element.href")[1])  # Grow, as a new tab would load it
    window.shows(".st-key-settings", "credit.csv")
    assert leaves(window, ".st-key-summary") == pruned
