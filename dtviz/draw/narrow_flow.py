"""The flow with only each segment's rate or mean and rows, for pages too narrow for the whole table."""

import math

from dtviz.draw.colours import REST, class_colour
from dtviz.draw.elements import FONTS, INK, PAPER, QUIET_INK, element, text
from dtviz.draw.flow import LEAST_LAST_LEVEL, SIZE, Flow
from dtviz.draw.text import shortened, text_width
from dtviz.evaluate.policy import Policy
from dtviz.evaluate.segments import Segments
from dtviz.explain.segments import outcome_text, value_text
from dtviz.explain.weighting import weighted_by
from dtviz.i18n import Translator
from dtviz.i18n.numbers import row_count

LEVEL, LEAST_WIDTH = 112.0, 440.0
LEAF, THICKNESS = 32.0, 150.0  # heights: between two leaves, and of all the rows
MARGIN, HEAD, GAP = 12, 24, 14


def narrow_flow_svg(plan: Policy, t: Translator) -> str:
    found, leaves = plan.segments, plan.segments.leaves.tolist()
    width = max(LEAST_LAST_LEVEL + LEVEL * (found.tree.depth - 1), LEAST_WIDTH)
    flow, own = Flow(found, width, THICKNESS + LEAF * len(found), t), found.training
    columns = {
        "number": [str(plan.numbers[leaf]) for leaf in leaves],
        **(
            {"action": [shortened(plan.actions.get(leaf, ""), SIZE, LEVEL) for leaf in leaves]}
            if plan.actions
            else {}
        ),
        plan.measure: [value_text(found, one) for one in own.value.tolist()],
        "rows": [row_count(rows) for rows in own.rows.tolist()],
    }
    parts, right = [*_legend(found, flow.width, t), flow.svg(plan.names)], flow.width
    for key, cells in columns.items():
        heading, weight = t(f"segments.head.{key}"), "bold" if key == plan.measure else None
        right += GAP + max(text_width(one, SIZE) for one in (heading, *cells))
        parts.append(text(heading, right, -10, text_anchor="end", fill=QUIET_INK))
        parts += [
            text(cell, right, flow.ribbons[leaf].middle + 4, text_anchor="end", font_weight=weight)
            for leaf, cell in zip(leaves, cells, strict=True)
        ]
    notes = [shortened(note, SIZE, right) for note in weighted_by(found.tree, t)]
    parts += [text(note, 0, flow.height + 12, fill=QUIET_INK) for note in notes]
    width, height = math.ceil(right) + 2 * MARGIN, math.ceil(flow.height) + HEAD + MARGIN + 16 * len(notes)
    return element(
        "svg",
        element("rect", width=width, height=height, fill=PAPER),
        element("g", *parts, font_size=SIZE, fill=INK, transform=f"translate({MARGIN} {MARGIN + HEAD})"),
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        xmlns="http://www.w3.org/2000/svg",
        font_family=FONTS,
        role="img",
    )


def _legend(found: Segments, width: float, t: Translator) -> list[str]:
    """A mean needs no key, since it stands at the end of its ribbon."""
    name = shortened(outcome_text(found, t), SIZE, width - 120)
    if found.outcome is None:
        return [text(name, 0, -10, font_weight="bold")]
    parts, x = [], 0.0
    for colour, label in ((class_colour(found.outcome), name), (REST, t("segments.the_rest"))):
        parts += [element("rect", x=x, y=-20, width=11, height=11, fill=colour), text(label, x + 15, -10)]
        x += text_width(label, SIZE) + 28
    return parts
