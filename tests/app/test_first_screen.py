"""What a newcomer meets first: the Data page, and the inspector on a real table."""

import re

import pytest

from dtviz.draw.split_picture import blanks_note, split_picture
from dtviz.explain.explainer import node_sentence
from dtviz.i18n import Translator
from dtviz.ui.session.document import from_file, from_sample
from tests.app.test_compare import drawings

EN = Translator("en")


def test_the_first_screen_has_a_name_a_purpose_and_a_tree_until_a_table_is_brought(start):
    app = start()
    assert all(text in app.text for text in ("<h1>dtviz</h1>", "groups that matter"))
    assert "owns a house?" in str(drawings(app))
    assert "Vanderbilt" in app.set("sample", "titanic").text and ">female<" in str(drawings(app))
    assert not drawings(app.upload("own.csv", b"x,y\n1,a\n2,b\n"))
    assert app.widget("sample").value is None


def test_the_inspector_opens_on_a_picture_except_under_textbook(start):
    app = start("grow", sample="titanic")
    assert app.project.recipe.goal == "rates"
    assert "split-picture" in app.text and "mfrac" not in app.text
    assert app.panel(tab="arithmetic").xpath("//mfrac")
    assert "mfrac" in app.set("preset", "textbook").text


def test_a_worse_score_says_by_how_much(start):
    assert ">worse by 0.053<" in start("grow", sample="loan").text  # a job's Gini is 0.32, a house's 0.267


@pytest.mark.parametrize("page", ["predict", "export"])
def test_a_page_that_only_uses_the_tree_has_no_settings(start, page):
    assert start(page)._drawn("algorithm") is None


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
    assert [lines[0][0], lines[-1][0]] == ["&lt;b&gt;", "3 more branches"]
    assert [rows for *_, rows in lines] == ["3.3"] * 7 + ["9.9"] and total == "33"


@pytest.mark.parametrize(("algorithm", "way"), [("c45", "shared among the branches"), ("cart", "stand-in")])
def test_the_picture_puts_blanks_where_the_tree_does(algorithm, way):
    rows = "1,1,a\n2,2,a\n3,7,a\n4,1,a\n7,8,b\n8,9,b\n9,3,b\n9,9,b\n,9,b\n,1,b\n"
    project = from_file(f"x,z,y\n{rows}".encode(), "t.csv").project.with_preset("textbook", algorithm)
    search, tree = project.search(0), project.tree
    assert tree.schema.names[search.made.column] == "x"
    # Under either rule the first branch has four a's, and one b's worth of the two blanks.
    assert [line[1:] for line in lines_of(project)[1:]] == [("80% a", "5"), ("0% a", "5")]
    assert tree.statistics[1:3].tolist() == [[4, 1], [0, 5]]
    note = blanks_note(search, search.made, EN)
    assert note.startswith("2 rows have no “x”") and way in note and "80%" in note


def test_a_lower_gini_that_loses_through_its_blanks_is_explained():
    rows = "1,1,a\n1,,a\n1,,a\n1,,a\n1,,b\n2,2,b\n2,,b\n2,,b\n2,,b\n2,,b\n"
    project = from_file(f"x,z,y\n{rows}".encode(), "t.csv").project.with_preset("textbook", "cart")
    assert "“z” looks better, but only 20% of the rows have it" in node_sentence(project.search(0), EN)
