"""A node's candidates and a split's branches as tables of text, for the screen and for print alike."""

import numpy as np

from dtviz.explain import words
from dtviz.explain.formulas import TextTable
from dtviz.grow.candidates import Candidate, NodeSearch
from dtviz.grow.learners import Learner
from dtviz.i18n import Translator
from dtviz.i18n.numbers import row_count, weight_sum
from dtviz.tree.layout import MEAN, SQUARED_ERROR, WEIGHT
from dtviz.tree.tree import Tree

MOST_BRANCHES_LISTED = 40
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def split_note(search: NodeSearch, candidate: Candidate, t: Translator, most: int | None = 3) -> str:
    return "" if candidate.split is None else words.split_label(search.tree, candidate.split, t, most)


def branch_table(search: NodeSearch, candidate: Candidate, t: Translator) -> TextTable:
    """Rows by branch and class, under the names that the formulas use; or their weights, then the rows."""
    tree, split = search.tree, candidate.split
    assert split is not None
    present, weighted = np.flatnonzero(search.statistics > 0), tree.schema.weight is not None
    amount, branch_of = weight_sum if weighted else row_count, search.branch_of_rows(split)

    def line(name: str, which: np.ndarray) -> list[str]:
        statistics = search.tally(np.where(which, 0, -1), 1)[0]
        if tree.schema.regression:
            cells = [
                amount(statistics[WEIGHT]),
                words.amount_text(tree, statistics[MEAN]),
                words.score_text(statistics[SQUARED_ERROR]),
            ]
        else:
            cells = [*(amount(statistics[label]) for label in present), amount(statistics.sum())]
        return [name, *cells, *[row_count(search.shares[which].sum())] * weighted]

    filled = np.unique(branch_of[branch_of >= 0]).tolist()
    rows = [
        line(
            f"{branch_name(branch)}: {words.branch_label(tree, split, branch, t, most=6, exact=True)}",
            branch_of == branch,
        )
        for branch in filled[:MOST_BRANCHES_LISTED]
    ]
    if rest := filled[MOST_BRANCHES_LISTED:]:
        rows.append(line(t("working.more_branches", count=len(rest)), branch_of >= rest[0]))
    if candidate.has_blanks:
        rows.append(line(t("words.blank"), branch_of < 0))
    rows.append(line(t("working.whole_node"), np.ones(len(branch_of), bool)))
    size = t("weights.sum" if weighted else "working.rows")
    names = (
        [size, t("working.mean"), t("measure.sse.name")]
        if tree.schema.regression
        else [*(tree.schema.class_labels[label] for label in present), size]
    )
    return TextTable(
        [f"A = {tree.schema.names[split.column]}", *names, *[t("working.rows")] * weighted], rows
    )


def counting_notes(tree: Tree, learner: Learner, t: Translator) -> list[str]:
    """How the formulas' numbers come from the rows, where they are not plain counts."""
    if learner.tests_significance:
        return [t("tested.scaled_weights")] * (tree.schema.weight is not None)
    notes = [] if tree.schema.weight is None else [t("weights.in_formulas", column=tree.schema.weight)]
    return notes + [t("working.weighted")] * bool((tree.class_weight != 1).any())


def branch_name(branch: int) -> str:
    return f"D{branch + 1}".translate(_SUBSCRIPTS)
