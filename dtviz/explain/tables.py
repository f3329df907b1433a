"""A node's candidates and a split's branches as tables of text, for the screen and for print alike."""

from dataclasses import dataclass

import numpy as np

from dtviz.explain import words
from dtviz.grow.candidates import Candidate, NodeSearch
from dtviz.i18n import Translator
from dtviz.i18n.numbers import row_count
from dtviz.tree.layout import MEAN, SQUARED_ERROR, WEIGHT

MOST_BRANCHES_LISTED = 40
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True)
class TextTable:
    headings: list[str]
    rows: list[list[str]]


def split_note(search: NodeSearch, candidate: Candidate, t: Translator, most: int | None = 3) -> str:
    return "" if candidate.split is None else words.split_label(search.tree, candidate.split, t, most)


def branch_table(search: NodeSearch, candidate: Candidate, t: Translator) -> TextTable:
    """Rows by branch and class, under the names that the formulas use."""
    tree, split = search.tree, candidate.split
    assert split is not None
    present = np.flatnonzero(search.statistics > 0)

    def cells(statistics: np.ndarray) -> list[str]:
        if tree.schema.regression:
            return [
                row_count(statistics[WEIGHT]),
                words.amount_text(tree, statistics[MEAN]),
                words.score_text(statistics[SQUARED_ERROR]),
            ]
        return [*(row_count(statistics[label]) for label in present), row_count(statistics.sum())]

    sizes = candidate.branches[:, WEIGHT] if tree.schema.regression else candidate.branches.sum(axis=1)
    filled = np.flatnonzero(sizes).tolist()
    rows = [
        [
            f"{_symbol(branch)}: {words.branch_label(tree, split, branch, t, most=6, exact=True)}",
            *cells(candidate.branches[branch]),
        ]
        for branch in filled[:MOST_BRANCHES_LISTED]
    ]
    if len(filled) > MOST_BRANCHES_LISTED:
        rest = filled[MOST_BRANCHES_LISTED:]
        rows.append(
            [t("working.more_branches", count=len(rest)), *cells(candidate.branches[rest].sum(axis=0))]
        )
    if candidate.known < 1 - 1e-12:
        rows.append(
            [t("words.blank"), *cells(search.tally(np.where(search.branch_of_rows(split) < 0, 0, -1), 1)[0])]
        )
    rows.append([t("working.whole_node"), *cells(search.statistics)])
    names = (
        [t("working.rows"), t("working.mean"), t("measure.sse.name")]
        if tree.schema.regression
        else [*(tree.schema.class_labels[label] for label in present), t("working.rows")]
    )
    return TextTable([f"A = {tree.schema.names[split.column]}", *names], rows)


def _symbol(branch: int) -> str:
    return f"D{branch + 1}".translate(_SUBSCRIPTS)
