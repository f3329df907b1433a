"""Pictures, the workbook, the report and the rebuilding script."""

import io
import re
from html.parser import HTMLParser

import openpyxl
import pandas as pd
import pytest
from PIL import Image

import dtviz
from dtviz.api.estimators import estimator_for
from dtviz.change import first_project, with_original
from dtviz.data.reading import ReadOptions, read
from dtviz.data.samples import SAMPLES
from dtviz.data.table import Table
from dtviz.draw.colours import class_colour
from dtviz.export.formats import export
from dtviz.i18n import Translator
from dtviz.project import Origin
from dtviz.ui.session.document import from_file
from tests.export.models import fitted
from tests.shared import TABLES, run_script

t = Translator()


def project_on(path, target=None):
    project = first_project(read(path.read_bytes(), path.name), Origin(path.name, ReadOptions()), target)
    return project.with_preset("textbook")


def two_leaves(first, second):
    return dtviz.CARTClassifier().fit(pd.DataFrame({"x": [1, 2]}), [first, second]).project_


def test_the_png_has_the_class_colours_and_the_pdf_is_one():
    project = fitted("special-characters:cart")[0].project_
    picture = Image.open(io.BytesIO(export(project, "png", t))).convert("RGB")
    colours = {"#" + bytes(colour).hex() for _, colour in picture.getcolors(10**6)}
    assert {class_colour(index) for index in range(3)} <= colours
    assert export(project, "pdf", t).startswith(b"%PDF-")


def test_chinese_is_drawn_or_refused_but_never_boxes():
    try:
        pictures = {export(two_leaves("a", label), "png", t) for label in "晴雨"}
    except dtviz.DtvizError as error:
        assert "no font for 晴" in str(error)
    else:
        assert len(pictures) == 2  # boxes would look alike


@pytest.mark.parametrize("kind", ["png", "pdf"])
def test_a_character_in_no_font_is_named(kind):
    with pytest.raises(dtviz.DtvizError, match="no font for \U0010fff0"):
        export(two_leaves("a", "\U0010fff0"), kind, t)


def test_the_workbook_keeps_formulas_as_text():
    book = openpyxl.load_workbook(io.BytesIO(export(two_leaves("=1+1", "高"), "xlsx", t)))
    assert list(book["Rules"].values) == [
        ("Rule", "If", "Then", "Training rows", "Right in training", "Takes blanks by default in"),
        (1, "x is up to 1", "=1+1", 1, 1, "x"),
        (2, "x is 2 or more", "高", 1, 1, ""),
    ]
    assert book["Rules"]["C2"].data_type == "s"


class Page(HTMLParser):
    def __init__(self, content):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(content.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, text):
        self.texts.append(text)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_report_stands_alone_and_keeps_text_as_text(language):
    label = "<img src=x>&amp;"
    page = Page(export(two_leaves(label, "</table>"), "html", Translator(language)))
    assert "svg" in page.tags and label in page.texts
    assert not {"script", "img", "link", "a"} & page.tags and not {"src", "href"} & page.attributes


def test_the_report_has_the_test_score_and_no_rows():
    project = project_on(SAMPLES["credit"].path("en")).with_preset("practical")
    frame = project.table.frame.assign(name=[f"person{row}" for row in range(1000)])
    project = project.changed(table=Table(frame))
    text = " ".join(Page(export(project, "html", t)).texts)
    test = frame.iloc[project.test_rows.rows]
    train = frame.drop(test.index)
    model = dtviz.CARTClassifier(pruning=dtviz.CCP()).fit(train[list(project.features)], train["class"])
    counts = pd.crosstab(test["class"], model.predict(test))
    assert f"right on {model.score(test, test['class']):.1%} of 250 test rows" in text
    assert f"bad {counts.loc['bad', 'bad']} {counts.loc['bad', 'good']} " in text
    assert "cross-validation" in text and not re.search(r"person\d", text)


@pytest.mark.parametrize(
    ("path", "target", "preset", "algorithm", "settings", "has_equivalent"),
    [
        (SAMPLES["credit"].path("en"), None, "practical", "c45", {}, False),
        (SAMPLES["penguins"].path("en"), "species", "practical", "id3", {"bins": 3}, False),
        (SAMPLES["iris"].path("en"), None, "practical", "cart", {"class_weight": "balanced"}, True),
        (SAMPLES["cpu"].path("en"), None, "practical", "cart", {"convention": "rpart"}, False),
        (TABLES / "class-codes.csv", "grade", "practical", "cart", {"class_weight": (("10", 2.0),)}, False),
        (TABLES / "tiny-target.csv", "strain", "textbook", "cart", {"max_depth": 1}, None),
    ],
)
def test_the_script_grows_the_same_tree(
    path, target, preset, algorithm, settings, has_equivalent, monkeypatch
):
    project = project_on(path, target).with_preset(preset, algorithm).with_recipe(**settings).changed(seed=3)
    project = project.changed(test_share=0)
    monkeypatch.chdir(path.parent)
    names = {}
    exec(export(project, "script", t), names)
    assert names["model"].to_dict() == estimator_for(project).to_dict()
    if has_equivalent is not None:
        assert ("equivalent" in names) == has_equivalent
    if has_equivalent:
        assert names["equivalent"].predict(names["X"]).tolist() == names["model"].predict(names["X"]).tolist()


def test_the_script_takes_fractions_as_classes(monkeypatch):
    project = project_on(TABLES / "tiny-target.csv", "strain").changed(task="classification")
    monkeypatch.chdir(TABLES)
    names = {}
    exec(export(project, "script", t), names)
    assert names["model"].classes_.tolist() == [1e-9, 3e-9]


@pytest.mark.parametrize("change", ["edited", "held out", "corrected"])
def test_the_script_loads_a_tree_that_an_estimator_cannot_grow(change, tmp_path, monkeypatch):
    project = project_on(SAMPLES["iris"].path("en"))
    project = {
        "edited": fitted("edited:cart")[0].project_,
        "held out": project.with_preset("practical"),
        "corrected": with_original(project, Table(project.table.frame[30:], project.table.name)),
    }[change]
    monkeypatch.chdir(tmp_path)
    assert export(run_script(project)["model"].project_, "python", t) == export(project, "python", t)


def test_the_script_reads_the_sheet_that_was_chosen(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pd.ExcelWriter("years.xlsx") as book:
        for sheet, (low, high) in {"2023": ("no", "yes"), "2024": ("yes", "no")}.items():
            pd.DataFrame({"x": range(20), "y": [low] * 10 + [high] * 10}).to_excel(
                book, sheet_name=sheet, index=False
            )
    project = from_file(
        (tmp_path / "years.xlsx").read_bytes(), "years.xlsx", ReadOptions(sheet="2024")
    ).project
    exec(export(project, "script", t), names := {})
    assert names["model"].predict(pd.DataFrame({"x": [0, 19]})).tolist() == ["yes", "no"]
