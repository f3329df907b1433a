"""A story as its player takes it: the steps' texts, and how many dots of each colour are in each pile."""

from dataclasses import asdict
from itertools import count
from typing import Any

import numpy as np

from dtviz.cache import cached
from dtviz.draw.colours import REST, SCALE, class_colour
from dtviz.draw.slider import slider_data
from dtviz.draw.tree_map import tree_map
from dtviz.evaluate.examples import overgrown
from dtviz.explain.story.crowd import Crowd
from dtviz.explain.story.slides import Fork, Pile
from dtviz.explain.story.telling import tell
from dtviz.explain.words import outcome_facts
from dtviz.i18n import Translator
from dtviz.project import Project

MOST_DOTS = 1500
MOST_COLOURS = 7
CONTROLS = ("back", "next", "why", "close", "full_screen")


@cached
def story_data(project: Project, t: Translator) -> dict[str, Any]:
    crowd = Crowd.of(project)
    tree, (legend, counts) = crowd.tree, _colours(crowd, t)
    rounds = (step * 10**power for power in count() for step in (1, 2, 5))
    rows_per_dot = next(rows for rows in rounds if crowd.rows[0] <= rows * MOST_DOTS + 0.5)
    scale = "weights.dots" if tree.schema.weight else "story.dot" if rows_per_dot == 1 else "story.dots"
    # Rounding running totals, from the first leaf to the last, keeps every node within a dot of its due.
    leaves = np.flatnonzero(tree.is_leaf)
    running = np.cumsum(counts[leaves[np.argsort(tree.first_rules[leaves])]], axis=0)
    before = np.vstack([np.zeros(len(legend)), np.rint(running / rows_per_dot)]).astype(int)

    def drawn(part: Fork | Pile) -> dict[str, Any]:
        if isinstance(part, Fork):
            return vars(part) | {"branches": [drawn(branch) for branch in part.branches]}
        nodes = list(part.nodes)
        spans = zip(before[tree.first_rules[nodes] - 1].T, before[crowd.last_rules[nodes]].T, strict=True)
        texts = {name: value for name, value in vars(part).items() if name != "nodes"}
        return texts | {"dots": [_joined(starts, ends) for starts, ends in spans]}

    steps = tell(project, crowd, t)
    return {
        "title": t("story.title", target=t.name(project.target)),
        "legend": legend,
        "dots": before[-1].tolist(),
        "scale": t(scale, rows=rows_per_dot, column=tree.schema.weight),
        "controls": {name: t(f"story.control.{name}") for name in CONTROLS},
        "steps": [asdict(step) | {"picture": [drawn(part) for part in step.picture]} for step in steps],
        "pruning": _pruning(project, t) if any(step.stops for step in steps) else None,
    }


def _pruning(project: Project, t: Translator) -> dict[str, Any]:
    full, curve = overgrown(project)
    drawn = tree_map(full.tree, project.outcome_index, t, curve.gone_at)
    return {"slider": slider_data(curve, t), "map": drawn, "key": t("story.stop.map")}


def _joined(starts: np.ndarray, ends: np.ndarray) -> list[list[int]]:
    """Which of one colour's dots a pile has, as the fewest ranges of their numbers."""
    ranges: list[list[int]] = []
    for start, end in sorted(zip(starts.tolist(), ends.tolist(), strict=True)):
        if ranges and ranges[-1][1] == start:
            ranges[-1][1] = end
        elif end > start:
            ranges.append([start, end])
    return ranges


def _colours(crowd: Crowd, t: Translator) -> tuple[list[dict[str, str]], np.ndarray]:
    """The legend, and each node's rows by its entries."""
    schema = crowd.tree.schema
    if schema.regression:
        above = t(
            "story.legend.above" if crowd.dataset else "story.legend.group_above", **crowd.facts([0], t)
        )
        named = [(1, above, SCALE[2])]
    else:
        commonest = np.argsort(-crowd.counts[0], kind="stable")[:MOST_COLOURS].tolist()
        named = [
            (i, outcome_facts(crowd.tree, i, t)["outcome"], class_colour(i))
            for i in (sorted(commonest) if crowd.outcome is None else [crowd.outcome])
        ]
    columns = [column for column, _, _ in named]
    legend, counts = [{"text": text, "colour": colour} for _, text, colour in named], crowd.counts[:, columns]
    if len(columns) == crowd.counts.shape[1]:
        return legend, counts
    rest = np.delete(crowd.counts, columns, axis=1).sum(axis=1)
    return [*legend, {"text": t("segments.the_rest"), "colour": REST}], np.column_stack([counts, rest])
