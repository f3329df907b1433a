"""Whether bands of a number tell a steady story."""

import numpy as np

from dtviz.explain import words
from dtviz.grow.by_hand import as_cut
from dtviz.grow.candidates import Candidate, NodeSearch
from dtviz.i18n import Translator
from dtviz.tree.layout import MEAN, WEIGHT


def unsteady_note(search: NodeSearch, candidate: Candidate, outcome: int | None, t: Translator) -> str:
    """Names the first band at which the rate or mean turns. Nothing if it only rises or only falls."""
    tree, split = search.tree, candidate.split
    if split is None or (column := tree.schema.columns[split.column]).kind == "category":
        return ""
    if (cut := as_cut(split, column)) is None or (outcome is None and not tree.schema.regression):
        return ""
    lines = candidate.branches[: len(cut.thresholds) + 1]
    sizes = lines[:, WEIGHT] if outcome is None else lines.sum(axis=1)
    bands = np.flatnonzero(sizes)
    values = lines[bands, MEAN] if outcome is None else lines[bands, outcome] / sizes[bands]
    ways = np.sign(np.diff(values).round(12))
    moves = np.flatnonzero(ways)
    if not len(turns := moves[ways[moves] != ways[moves[:1]]]):
        return ""
    band = words.branch_label(tree, split, int(bands[turns[0] + 1]), t)
    return t("steer.unsteady_mean" if outcome is None else "steer.unsteady_rate", band=band)
