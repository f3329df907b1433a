"""A figure for a paper or a slide: one of the tree's two pictures, at a printed width."""

import re
from dataclasses import dataclass, replace
from xml.etree import ElementTree

from dtviz.draw.card import SIZE
from dtviz.draw.greyscale import Greys
from dtviz.draw.narrow_flow import narrow_flow_svg
from dtviz.draw.scene import MOST_NODES_DRAWN, Focus, drawn_children, top_levels
from dtviz.draw.segment_table import MOST_SEGMENTS, SegmentTable
from dtviz.draw.spread import spreads_of
from dtviz.draw.svg import PAGE_WIDTH, tree_svg
from dtviz.errors import DtvizError
from dtviz.evaluate.finding import finding
from dtviz.evaluate.policy import Policy, policy
from dtviz.evaluate.segments import Segments, learnt_from
from dtviz.export import pictures
from dtviz.i18n import Translator
from dtviz.project import Project
from dtviz.tree.names import names_by_leaf
from dtviz.tree.tree import Tree

CM_PER_INCH, POINTS_PER_CM = 2.54, 72 / 2.54
MOST_TESTED = 255  # nodes, of which each is searched again
LEGIBLE_TYPE, GOOD_TYPE = 7.0, 8.0  # points
_SIZE = re.compile(r'width="[\d.]+" height="[\d.]+"')


@dataclass(frozen=True)
class Look:
    flow: bool = False
    depth: int | None = None  # questions in a row; None for the whole tree
    grey: bool = False
    narrow: bool = False  # a flow without most of its table
    outline: bool = False  # in place of the diagram
    for_paper: bool = False  # with events over n, and the p-value of a tested split
    room: float = PAGE_WIDTH  # pixels; cards are narrowed to fit it


@dataclass(frozen=True)
class Figure:
    """A drawing and its measures, in its own pixels. The methods take the printed width in centimetres."""

    svg: str
    width: float
    height: float
    smallest_type: float

    @classmethod
    def of(cls, project: Project, look: Look, t: Translator) -> "Figure":
        svg = (_flow if look.flow else _diagram)(project, look, t)
        root = ElementTree.fromstring(svg)
        sizes = (float(part.attrib["font-size"]) for part in root.iterfind(".//*[@font-size]"))
        return cls(svg, float(root.attrib["width"]), float(root.attrib["height"]), min(sizes))

    @property
    def widest(self) -> float:
        """The width at which the longer side fills the largest page of a PDF."""
        return (pictures.LONGEST_PAGE - 1) / POINTS_PER_CM * min(self.width / self.height, 1.0)

    @property
    def legible_width(self) -> float:
        return LEGIBLE_TYPE / self.type_size(1.0)

    def printed_height(self, cm: float) -> float:
        return cm * self.height / self.width

    def type_size(self, cm: float) -> float:
        """Of the smallest text, in points."""
        return self.smallest_type * cm * POINTS_PER_CM / self.width

    def file(self, kind: str, cm: float) -> bytes:
        if kind == "png":
            return pictures.svg_as_png(self.svg, inches=cm / CM_PER_INCH)
        if kind == "pdf":  # the converter takes a pixel for a point
            return pictures.svg_as_pdf(self._sized(cm * POINTS_PER_CM, ""))
        return self._sized(cm, "cm").encode("utf-8", "replace")

    def _sized(self, width: float, unit: str) -> str:
        size = f'width="{width:.6g}{unit}" height="{self.printed_height(width):.6g}{unit}"'
        return _SIZE.sub(size, self.svg, count=1)


def figure_for(project: Project, look: Look, cm: float, t: Translator) -> Figure:
    """A diagram runs downwards, and a flow keeps its whole table, only at a width where that can be read."""

    def drawn(look: Look) -> Figure:
        return project.cache.result(Figure.of, project, look, t)

    if not look.flow:
        return drawn(replace(look, room=cm * POINTS_PER_CM * SIZE / GOOD_TYPE))
    figure = drawn(look)
    return drawn(replace(look, narrow=True)) if cm < figure.legible_width else figure


def _diagram(project: Project, look: Look, t: Translator) -> str:
    tree, focus = project.tree, Focus.of(project)
    most_nodes = _nodes_down_to(tree, look.depth or tree.depth)
    if look.for_paper:
        focus = replace(focus, events=True, p_values=_p_values(project, min(most_nodes, MOST_TESTED)))
    svg = tree_svg(
        tree,
        t,
        focus,
        most_nodes=most_nodes,
        spreads=spreads_of(project),
        room=look.room,
        as_outline=look.outline,
    )
    return Greys(tree, focus.outcome_in(tree)).repaint(svg) if look.grey else svg


def _p_values(project: Project, most_nodes: int) -> tuple[tuple[int, float], ...]:
    """A split that was made by hand has none: it was not chosen by the test."""
    tree = project.tree
    if not (project.has_working and project.recipe.learner.tests_significance):
        return ()
    tested = (node for node in sorted(top_levels(tree, most_nodes)) if not tree.nodes["by_hand"][node])
    return tuple((node, project.search(node, 1).candidates[0].p_value) for node in tested)


def _nodes_down_to(tree: Tree, depth: int) -> int:
    level, count = [0], 1
    for _ in range(depth):
        level = [child for node in level for child in drawn_children(tree, node)]
        if (count := count + len(level)) >= MOST_NODES_DRAWN:
            return MOST_NODES_DRAWN
    return count


def _flow(project: Project, look: Look, t: Translator) -> str:
    """Cut at a depth, its segments are the groups at that depth, to which no decision applies."""
    plan, about = policy(project), finding(project)
    if look.depth is not None and look.depth < plan.tree.depth:
        top = plan.tree.collapsed(plan.tree.nodes["depth"] == look.depth)
        rows = learnt_from(project), project.test_rows
        found = Segments.of(top, plan.segments.outcome, *rows, by_rank=plan.for_rates)
        found = found.at_base_rate(plan.decision)
        plan = Policy(found, plan.for_rates, names_by_leaf(project.names, top))
        about = replace(about, segments=found, chosen=tuple(range(found.leading)))
    if len(plan.segments) > MOST_SEGMENTS:
        raise DtvizError("figure.too_many", count=len(plan.segments), most=MOST_SEGMENTS)
    svg = narrow_flow_svg(plan, t) if look.narrow else SegmentTable(plan, t).picture(about)
    return Greys(plan.tree, plan.segments.outcome).repaint(svg) if look.grey else svg
