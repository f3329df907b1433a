import re

import pytest

from dtviz.change import with_steps
from dtviz.data.steps import KeepRows, Selection
from dtviz.export.project_file import project_bytes
from tests.shared import TABLES

BUTTONS = {"rules": 2, "report": 3, "pictures": 5, "sql": 1, "python": 2, "project": 1}


@pytest.mark.parametrize(
    ("sample", "language", "with_table"), [("credit", "en", True), ("cpu", "zh", True), ("cpu", "en", False)]
)
def test_every_tab_offers_its_files(start, sample, language, with_table):
    content = project_bytes(start(sample=sample).project, with_table=with_table)
    app = start(lang=language).upload("a.dtviz", content).go("export")
    rules = app.at.dataframe[0].value
    assert len(rules) == app.project.tree.n_leaves and "test_rows" in rules
    for tab, count in BUTTONS.items():
        assert len(app.set("export_tab", tab).at.get("download_button")) == count and not app.at.error


def test_a_large_tree_sends_only_previews(start):
    app = start().upload("deep.csv", (TABLES / "deep-tree.csv").read_bytes()).go("export")
    app.go("grow").set("preset", "textbook").go("export")
    assert (app.project.tree.n_leaves, len(app.at.dataframe[0].value)) == (1200, 1000)
    assert "hold all 1,200" in app.text
    assert "only the beginning" in app.set("export_tab", "sql").text and len(app.text) < 50_000


def test_the_query_follows_the_database_and_the_table_name(start):
    app = start("export").set("export_tab", "sql").set("dialect", "mysql").set("sql_table", "bank.new loans")
    assert "FROM `bank`.`new loans`" in app.at.code[0].value
    assert "is not a table name" in app.set("sql_table", "").text and not app.at.get("download_button")


def test_a_missing_font_is_told_and_leaves_svg(start):
    app = (
        start()
        .upload("a.csv", "x,y\n1,a\n2,\U0010fff0\n1,a\n".encode("utf-8-sig"))
        .go("export")
        .set("export_tab", "pictures")
    )
    assert "no font for" in app.at.warning[0].value
    assert [button.label for button in app.at.get("download_button")] == [
        "PowerPoint",
        "SVG",
        "DOT (Graphviz)",
    ]


def test_the_figure_tells_its_printed_size_and_warns_of_small_type(start):
    app = start(sample="churn").go("export").set("export_tab", "pictures")

    def type_size():
        return float(re.search(r"smallest type is ([\d.]+) pt", app.text)[1])

    assert "prints at 4 ×" in app.set("figure_width", 4.0).text and "hard to read" in app.text
    small, needed = type_size(), float(re.search(r"print it (\d+) cm", app.text)[1])
    assert "hard to read" not in app.set("figure_width", needed).text
    assert type_size() == pytest.approx(small * needed / 4, rel=0.1)
    assert app.set("figure_width", 4.0).set("figure_depth", 1) and type_size() > small
    assert not app.set("figure_kind", "flow").set("figure_grey", True).at.error


def test_a_damaged_project_changes_nothing(start):
    app = start()
    before = app.project
    app.upload("a.dtviz", project_bytes(before, with_table=True)[:-30])
    assert "is damaged" in app.text and app.project is before


def test_saving_with_the_table_says_what_was_left_out_and_offers_to_drop_it(start):
    rows = "".join(f"P{n}x,{'no' if n % 3 else 'yes'},{n},{'ab'[n > 5]}\n" for n in range(12))
    app = start().upload("t.csv", f"name,consent,x,class\n{rows}".encode())
    app.session.commit(with_steps(app.project, [KeepRows("consent", Selection(("yes",)))]))
    app.go("export").set("export_tab", "project")
    assert app.widget("with_table").label == "Include the table (12 rows, 4 columns)"
    assert "8 rows that you filtered out" in app.text and "left out of the tree: name" in app.text
    assert (
        app.set("drop_left_out", True).widget("with_table").label == "Include the table (4 rows, 3 columns)"
    )


def test_leaves_that_describe_individuals_are_named_and_can_be_avoided(start):
    app = start("export")
    assert "1 leaf has fewer than 5 rows" in app.text
    assert "fewer than 5 rows" not in app.click("stop_above").text and app.project.tree.n_leaves > 1
