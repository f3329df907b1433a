"""What a newcomer meets first: the Data page, and the inspector on a real table."""

import re

import pytest

from dtviz.draw.split_picture import split_picture
from dtviz.i18n import Translator
from dtviz.ui.session.document import from_file, from_sample

EN = Translator("en")


def test_the_first_screen_has_a_name_a_purpose_and_a_tree_until_a_table_is_brought(start):
    app = start()
    assert all(text in app.text for text in ("<h1>dtviz</h1>", "groups that matter", ">owns a house<"))
    text = app.set("sample", "titanic").text
    assert ">female<" in text and "Vanderbilt" in text
    assert "data-path" not in app.upload("own.csv", b"x,y\n1,a\n2,b\n").text
    assert app.widget("sample").value is None


def test_the_inspector_opens_on_a_picture_except_under_textbook(start):
    app = start("grow", sample="titanic")
    assert app.project.recipe.goal == "rates"
    assert '<div class="split-picture">' in app.text and "dfrac" not in app.text
    assert "dfrac" in app.set("preset", "textbook").text
    assert "dfrac" in app.set("preset", "practical").set("inspector_tab", "arithmetic").text


def test_a_worse_score_says_by_how_much(start):
    assert '"worse by 0.053"' in start("grow", sample="loan").text  # a job's Gini is 0.32, a house's 0.267


@pytest.mark.parametrize("page", ["predict", "export"])
def test_a_page_that_only_uses_the_tree_has_no_settings(start, page):
    assert not start(page).at.sidebar.children


def lines_of(project):
    search = project.search(0)
    outcome = None if search.tree.schema.regression else search.tree.outcome_index(None)
    picture = split_picture(search, search.made, outcome, EN)
    return re.findall(r'"line"><span>(.*?)</span>.*?<b>(.*?)</b><small>(\S+)', picture)


def test_the_picture_has_the_published_figures_of_the_titanic():
    project = from_sample("titanic", "en").project.with_preset("textbook")
    assert lines_of(project) == [
        ("This node", "38% yes", "1,309"),
        ("female", "73% yes", "466"),
        ("male", "19% yes", "843"),
    ]


def test_the_picture_keeps_text_as_text_and_accounts_for_every_row():
    rows = "".join(f"{name},{'pq'[n % 2]}\n" * 3 for n, name in enumerate(["<b>", *"abcdefghi", ""]))
    project = from_file(f"x,y\n{rows}".encode(), "many.csv").project.with_preset("textbook", "c45")
    (_, _, total), *lines = lines_of(project)
    assert [lines[0][0], lines[-2][0], lines[-1][0]] == ["&lt;b&gt;", "3 more branches", "(blank)"]
    assert sum(int(rows) for *_, rows in lines) == int(total) == 33
