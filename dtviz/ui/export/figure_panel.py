"""The Export page's pictures: a figure at its printed size, and the slides."""

import math
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from dtviz.errors import DtvizError
from dtviz.export.figure import LEGIBLE_TYPE, Figure, Look, figure_for
from dtviz.export.formats import export
from dtviz.export.pictures import check_fonts
from dtviz.export.slides import slides_bytes
from dtviz.ui.export.panels import file_button
from dtviz.ui.session.session import Session
from dtviz.ui.session.state import Choice, PageState
from dtviz.ui.views.widgets import alert, choice, say

USUAL_WIDTH, LEAST_WIDTH, MOST_WIDTH = 16.0, 3.0, 500.0  # centimetres; the first is the text of an A4 page
MOST_DEPTHS = 30  # offered
CONTROLS_WIDTH, PREVIEW_WIDTH, PREVIEW_HEIGHT, LEAST_PREVIEW_WIDTH = 250, 1000, 530, 600  # pixels
PREVIEW_FRAME = 32


@dataclass
class FigureState(PageState):
    kind: Choice[str] = field(default_factory=Choice)
    depth: Choice[int] = field(default_factory=Choice)
    grey: Choice[bool] = field(default_factory=Choice)
    for_paper: Choice[bool] = field(default_factory=Choice)
    width: Choice[float] = field(default_factory=Choice)


def pictures(session: Session) -> None:
    project, t = session.project, session.t
    with st.container(horizontal=True, wrap=False, gap="medium"):
        controls, preview = st.container(width=CONTROLS_WIDTH), st.container()
    with controls:
        look, cm = _choices(session)
    makers = {
        "pptx": partial(slides_bytes, project, t, depth=look.depth, grey=look.grey),
        "dot": partial(export, project, "dot", t),
    }
    with preview:
        try:
            with st.spinner(t("export.working")):
                figure = figure_for(project, look, cm, t)
            cm = min(cm, figure.widest)
            makers["svg"] = partial(figure.file, "svg", cm)
            _preview(session, figure, cm)
            check_fonts(figure.svg)
            makers |= {kind: partial(figure.file, kind, cm) for kind in ("png", "pdf")}
        except DtvizError as error:  # the formats that are left are still offered
            with preview if "svg" not in makers else controls:
                alert("warning", error.message(t))
    first, second, *others = (kind for kind in ("png", "pptx", "pdf", "svg", "dot") if kind in makers)
    with controls:
        with st.container(horizontal=True):
            file_button(session, first, makers[first], primary=True)
            file_button(session, second, makers[second])
        if others:
            with st.popover(t("figure.other_formats"), type="tertiary", key="other_formats"):
                for kind in others:
                    file_button(session, kind, makers[kind])


def _choices(session: Session) -> tuple[Look, float]:
    t, state, depths = (
        session.t,
        session.state(FigureState),
        range(min(session.project.tree.depth, MOST_DEPTHS + 1)),
    )
    kind = choice(
        session,
        st.segmented_control,
        t("figure.kind"),
        state.kind,
        key="figure_kind",
        default="diagram",
        options=["diagram", "outline", "flow"],
        format_func=lambda name: t(f"figure.{name}"),
        required=True,
        label_visibility="collapsed",
        width="stretch",
    )
    depth = len(depths) > 1 and choice(
        session,
        st.selectbox,
        t("figure.depth"),
        state.depth,
        key="figure_depth",
        default=0,
        options=list(depths),
        format_func=lambda count: t("figure.levels", count=count) if count else t("figure.whole"),
    )
    cm = choice(
        session,
        st.number_input,
        t("figure.width"),
        state.width,
        key="figure_width",
        default=USUAL_WIDTH,
        min_value=LEAST_WIDTH,
        max_value=MOST_WIDTH,
        step=1.0,
        format="%g",
    )
    grey = choice(session, st.toggle, t("figure.grey"), state.grey, key="figure_grey", default=False)
    for_paper = kind != "flow" and choice(
        session, st.toggle, t("figure.for_paper"), state.for_paper, key="figure_for_paper", default=False
    )
    return Look(kind == "flow", depth or None, grey, outline=kind == "outline", for_paper=for_paper), cm


def _preview(session: Session, figure: Figure, cm: float) -> None:
    t, size = session.t, round(figure.type_size(cm), 1)
    width, height = (
        f"{round(length, 2 if length < 1 else 1):g}" for length in (cm, figure.printed_height(cm))
    )
    sentences = [t("figure.printed", width=width, height=height, size=f"{size:g}" if size else "< 0.1")]
    if size < LEGIBLE_TYPE:
        needed = math.ceil(figure.legible_width)
        advice = "too_small" if needed <= min(figure.widest, MOST_WIDTH) else "far_too_small"
        sentences.append(t(f"figure.{advice}", least=f"{LEGIBLE_TYPE:g}", width=needed))
    say(t("compare.between_sentences").join(sentences))
    fitted = max(PREVIEW_HEIGHT * figure.width / figure.height, LEAST_PREVIEW_WIDTH)
    shown = round(min(fitted, PREVIEW_WIDTH, 1.4 * figure.width))
    scrolls = shown * figure.height / figure.width > PREVIEW_HEIGHT + 1
    with st.container(
        border=True,
        width=shown + PREVIEW_FRAME,
        height=PREVIEW_HEIGHT + PREVIEW_FRAME if scrolls else "content",
    ):
        st.image(figure.svg, width=shown)
