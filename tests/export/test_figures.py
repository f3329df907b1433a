"""Figures at a printed width, in grey, and as slides."""

import io
import re
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from pptx import Presentation
from pptx.util import Pt

import dtviz
from dtviz.export import pictures
from dtviz.export.figure import Figure, Look, figure_for
from dtviz.export.formats import export
from dtviz.export.slides import slides_bytes
from dtviz.i18n import Translator
from tests.export.models import fitted
from tests.shared import without_rows

t = Translator()


def staircase(classes, model=dtviz.CARTClassifier):
    return model().fit(pd.DataFrame({"x": range(len(classes))}), classes).project_


def balanced(depth):
    """A full binary tree, whose leaves count from 0."""
    return staircase(np.arange(2.0**depth), dtviz.CARTRegressor)


def parts(figure, path):
    return ElementTree.fromstring(figure.svg).findall(path)


@pytest.mark.parametrize("flow", [False, True])
@pytest.mark.parametrize("cm", [8.5, 21.0])
def test_every_file_has_the_printed_width(flow, cm):
    figure = Figure.of(balanced(2), Look(flow), t)
    svg = ElementTree.fromstring(figure.file("svg", cm))
    assert svg.get("width") == f"{cm:g}cm"
    png = Image.open(io.BytesIO(figure.file("png", cm)))
    assert png.width / png.info["dpi"][0] * 2.54 == pytest.approx(cm, abs=0.02) and png.info["dpi"][0] > 299
    page = re.search(rb"MediaBox\s*\[0 0 ([\d.]+) ([\d.]+)", figure.file("pdf", cm))
    assert float(page[1]) / 72 * 2.54 == pytest.approx(cm, abs=0.02)
    assert float(page[2]) / float(page[1]) == pytest.approx(png.height / png.width, abs=0.01)


def test_the_type_size_is_that_of_the_smallest_text():
    figure = Figure.of(balanced(2), Look(), t)
    pixels = float(ElementTree.fromstring(figure.svg).get("viewBox").split()[2])
    smallest = min(map(float, re.findall(r'font-size="([\d.]+)"', figure.svg)))
    assert figure.type_size(pixels / 72 * 2.54) == pytest.approx(smallest)  # a point for each pixel
    assert figure.type_size(figure.legible_width) == pytest.approx(7)


@pytest.mark.parametrize(("depth", "nodes", "leaves"), [(None, 127, 64), (1, 3, 2), (3, 15, 8)])
def test_a_figure_is_whole_unless_a_depth_is_given(depth, nodes, leaves):
    project = balanced(6)
    assert len(parts(Figure.of(project, Look(False, depth), t), ".//*[@data-path]")) == nodes
    assert len(parts(Figure.of(project, Look(True, depth), t), ".//*[@data-segment]")) == leaves


def test_a_tree_too_wide_for_a_page_can_be_printed_as_its_outline():
    diagram, outline = (figure_for(balanced(4), Look(outline=kind), 16, t) for kind in (False, True))
    assert diagram.type_size(16) < 7 < outline.type_size(16) and len(parts(outline, ".//*[@data-path]")) == 31


def test_for_a_paper_nodes_have_events_over_n_and_tested_splits_their_p_value():
    X = pd.DataFrame({"arm": ["a"] * 100 + ["b"] * 100})
    project = dtviz.CHAIDClassifier().fit(X, [1] * 10 + [0] * 90 + [1] * 30 + [0] * 70).project_
    svg = Figure.of(project, Look(for_paper=True), t).svg
    assert all(f"{count}<" in svg for count in ("40/200", "10/100", "30/100")) and svg.count("p = ") == 1
    assert "p = 4.1×10⁻⁴" in svg  # χ² is 12.5
    assert "p = " not in Figure.of(project, Look(), t).svg


@pytest.mark.parametrize("kind", ["svg", "html"])
def test_exported_regression_nodes_show_their_distribution_if_the_rows_are_there(kind):
    project = balanced(2)
    with_rows, without = (export(one, kind, t).decode() for one in (project, without_rows(project.tree)))
    assert with_rows.count('class="spread"') == 7 and "histograms: 0.03 to 2.97" in with_rows
    assert "spread" not in without and "histograms" not in without


def test_a_flow_sheds_its_table_to_stay_legible_on_a_page():
    page, slide = (figure_for(balanced(2), Look(flow=True), cm, t) for cm in (16, 32))
    assert page.type_size(16) > 7 and slide.type_size(32) > 7
    assert "Median" in slide.svg and "Median" not in page.svg
    means = sorted(
        parts(page, ".//{*}text[@font-weight='bold'][@text-anchor]"), key=lambda m: float(m.get("y"))
    )
    assert [float(mean.text) for mean in means] == [3, 2, 1, 0]


@pytest.mark.parametrize("flow", [False, True])
@pytest.mark.parametrize("name", ["special-characters:cart", "tiny-target:regression"])
def test_greyscale_leaves_no_colour(name, flow):
    figure = Figure.of(fitted(name)[0].project_, Look(flow, grey=True), t)
    pixels = np.asarray(Image.open(io.BytesIO(figure.file("png", 5))).convert("RGB"))
    assert (np.ptp(pixels, axis=2) == 0).all()


@pytest.mark.parametrize("count", [2, 3, 12])
def test_classes_stay_apart_in_grey(count):
    figure = Figure.of(staircase([f"c{k}" for k in range(count)]), Look(grey=True), t)
    swatches = [part.get("fill") for part in parts(figure, ".//{*}rect[@width='12.0']")]
    patterns = {
        f"url(#{part.get('id')})": [one.attrib for one in part] for part in parts(figure, ".//{*}pattern")
    }
    assert len({str(patterns.get(fill, fill)) for fill in swatches}) == count
    greys = [int(fill[1:3], 16) for fill in swatches if fill not in patterns]
    assert min(abs(one - other) for one, other in combinations(greys, 2)) > 60


def test_a_higher_mean_is_darker_and_text_is_not_repainted():
    table = pd.DataFrame({'a fill="#e69f00"': range(4)})
    figure = Figure.of(dtviz.CARTRegressor().fit(table, [0, 1, 2, 3.0]).project_, Look(grey=True), t)
    tints = [float(part.get("fill-opacity")) for part in parts(figure, ".//*[@class='tint']")]
    assert tints == sorted(set(tints)) and len(tints) == 4
    assert 'a fill="#e69f00"' in figure.svg


@pytest.mark.parametrize("look", [Look(), Look(flow=True), Look(flow=True, narrow=True)])
def test_the_converter_is_offered_chinese_fonts_first(look, monkeypatch):
    monkeypatch.setattr(pictures, "check_fonts", lambda svg: None)
    monkeypatch.setattr(pictures.vl_convert, "svg_to_pdf", lambda svg: svg)
    converted = Figure.of(staircase(["晴", "雨"]), look, t).file("pdf", 16)
    assert ElementTree.fromstring(converted).get("font-family").startswith(pictures.CHINESE_FONTS)


def slides_of(content):
    return list(Presentation(io.BytesIO(content)).slides)


def boxes(slide):
    return [
        shape for shape in slide.shapes if shape.element.xpath("self::p:sp/p:style") and " · " in shape.text
    ]


def tables(slides):
    found = (shape.table for slide in slides for shape in slide.shapes if shape.has_table)
    return [[[cell.text for cell in row.cells] for row in table.rows] for table in found]


def test_slides_join_each_box_to_its_parent_and_list_the_segments():
    _, tree, listed = slides_of(export(balanced(2), "pptx", t))
    means = {str(box.shape_id): float(re.search(r"([\d.]+) · ", box.text)[1]) for box in boxes(tree)}
    ends = (line.element.xpath(".//a:stCxn/@id | .//a:endCxn/@id") for line in tree.shapes)
    joined = {(means[pair[0]], means[pair[1]]) for pair in ends if pair}
    assert joined == {(1.5, 0.5), (1.5, 2.5), (0.5, 0), (0.5, 1), (2.5, 2), (2.5, 3)}
    ((heading, *rows),) = tables([listed])
    assert [float(row[heading.index("Mean")]) for row in rows] == [3, 2, 1, 0]


@pytest.mark.parametrize(("language", "title"), [("en", "Decision tree for"), ("zh", "的决策树")])
def test_text_on_slides_stays_text(language, title):
    table = pd.DataFrame({"<a:b>&amp;\x07": ["x\x0b<y", "天气\n&"]})
    project = dtviz.CARTClassifier().fit(table, pd.Series(["</a:t>", "b\x01"], name="R&D\x02")).project_
    slides = slides_of(export(project, "pptx", Translator(language)))
    assert title in slides[1].shapes.title.text and "R&D" in slides[1].shapes.title.text
    for text in (" ".join(box.text for box in boxes(slides[1])), str(tables(slides))):
        assert all(part in text for part in ("<a:b>&amp;", "x <y", "天气 &")) and "_x00" not in text


def fan(count):
    names = [f"town {k}" for k in range(count)]
    return dtviz.ID3Classifier().fit(pd.DataFrame({"x": names}), ["a", "b"] * (count // 2)).project_


@pytest.mark.parametrize(
    ("make", "leaves"),
    [(lambda: staircase(["a", "a"]), 1), (lambda: fan(70), 70), (lambda: staircase(["a", "b"] * 10), 20)],
)
def test_every_leaf_is_on_some_slide_and_nothing_overlaps(make, leaves):
    slides = slides_of(export(make(), "pptx", t))
    assert sum("roundRect" in box.element.xml for slide in slides for box in boxes(slide)) == leaves
    for slide in slides:
        spans = [(s.left, s.top, s.left + s.width, s.top + s.height) for s in slide.shapes]
        assert all(min(span) >= 0 and span[2] <= Pt(960) and span[3] <= Pt(540) for span in spans)
        for a, b in combinations(boxes(slide), 2):
            assert (
                a.left + a.width <= b.left
                or b.left + b.width <= a.left
                or a.top + a.height <= b.top
                or b.top + b.height <= a.top
            )


def test_a_large_tree_goes_on_where_its_boxes_say_and_tells_what_is_left_out():
    slides = slides_of(export(balanced(8), "pptx", t))
    texts = [shape for shape in slides[1].shapes if shape.has_text_frame]
    links = [(shape, int(found[1])) for shape in texts if (found := re.search(r"slide\s(\d+)", shape.text))]
    assert links and len(slides) < 20
    for link, number in links:
        above = min(
            boxes(slides[1]), key=lambda box: abs(box.left - link.left) + abs(box.top + box.height - link.top)
        )
        assert boxes(slides[number - 1])[0].name == above.name
    assert any("of its 511 nodes" in shape.text for shape in texts)


def test_slides_follow_depth_and_greyscale():
    slides = slides_of(slides_bytes(balanced(3), t, depth=1, grey=True))
    assert len(boxes(slides[1])) == 3
    colours = slides_of(slides_bytes(balanced(2), t, grey=True))[1].element.xpath(".//a:srgbClr/@val")
    assert len(set(colours)) > 4 and all(colour == colour[:2] * 3 for colour in colours)
