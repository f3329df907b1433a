"""One split as a picture in HTML: a line for the node and for each branch, all on one scale."""

from html import escape

import numpy as np

from dtviz.data.weights import quantiles
from dtviz.draw.colours import class_colour, mean_colour
from dtviz.explain import words
from dtviz.grow.candidates import NodeSearch
from dtviz.grow.learners import BlankRule
from dtviz.i18n import Translator
from dtviz.i18n.numbers import percent, row_count
from dtviz.tree.split import Split

MOST_BRANCHES = 8  # the smaller ones share a line
MOST_CATEGORIES_NAMED = 5
THINNEST, THICKEST = 5, 30  # pixels
SPREAD = (0.05, 0.25, 0.75, 0.95)


def split_picture(search: NodeSearch, split: Split, outcome: int | None, t: Translator) -> str:
    """A bar is as thick as its rows weigh. A dashed line marks the node's own rate or mean."""
    tree, parts = search.tree, _parts(search, split, t)
    drawn = _spreads(search, parts, t) if tree.schema.regression else _mixes(search, parts, outcome, t)
    lines = []
    for (label, rows), (marks, figure) in zip(parts, drawn, strict=True):
        count = search.shares @ rows
        height = THINNEST + (THICKEST - THINNEST) * (search.weights @ rows) / search.weights.sum()
        lines.append(
            f'<div class="line"><span>{escape(label)}</span>'
            f'<div class="track" style="height:{height:.0f}px">{marks}</div>'
            f"<span><b>{escape(figure)}</b><small>{words.rows_text(count, t)}</small></span></div>"
        )
    name = f'<div class="asked">{escape(t.name(tree.schema.names[split.column]))}</div>'
    return f'<div class="split-picture">{lines[0]}{name}{"".join(lines[1:])}</div>'


Parts = list[tuple[str, np.ndarray]]  # a label, and the share of each of the node's rows that it stands for


def _parts(search: NodeSearch, split: Split, t: Translator) -> Parts:
    branch = search.branch_taken(split)
    present, sizes = np.unique(branch[branch >= 0], return_counts=True)
    most = MOST_BRANCHES - (len(present) > MOST_BRANCHES)
    largest = np.sort(present[np.argsort(-sizes, kind="stable")[:most]]).tolist()
    parts = [
        *(
            (words.branch_label(search.tree, split, b, t, MOST_CATEGORIES_NAMED), branch == b)
            for b in largest
        ),
        (t("working.more_branches", count=len(present) - most), (branch >= 0) & ~np.isin(branch, largest)),
    ]
    is_divided = (branch < 0) & (search.training.learner.blanks is BlankRule.BY_SHARE)
    divided = is_divided / search.weights[branch >= 0].sum()
    return [
        (t("picture.node"), np.ones(len(branch))),
        *((label, rows + divided * (search.weights @ rows)) for label, rows in parts if rows.any()),
    ]


def blanks_note(search: NodeSearch, split: Split, t: Translator) -> str:
    """Where the rows go for which a split has no branch, and what they cost it."""
    is_blank = search.branch_of_rows(split) < 0
    if not is_blank.any():
        return ""
    rule = search.training.learner.blanks
    way = {BlankRule.BY_SHARE: "divided", BlankRule.SURROGATES: "stood_in"}.get(rule, "larger")
    is_drawn = way == "divided" or split == search.made
    return t(
        f"picture.blanks_{way}{'' if is_drawn else '_untried'}",
        rows=row_count(search.shares[is_blank].sum()),
        column=t.name(search.tree.schema.names[split.column]),
        known=percent(search.measured(split).known),
    )


def _mixes(search: NodeSearch, parts: Parts, outcome: int | None, t: Translator) -> list[tuple[str, str]]:
    """For each part its classes side by side, the outcome first, and the share to compare."""
    labels = search.tree.schema.class_labels
    order = sorted(range(len(labels)), key=lambda label: label != outcome)
    classes = search.target.astype(np.intp)
    counts = np.array([np.bincount(classes, search.weights * rows, len(labels)) for _, rows in parts])
    mixes = counts / counts.sum(axis=1, keepdims=True)
    usual = "" if outcome is None else _mark("usual", mixes[0, outcome])
    drawn = []
    for mix in mixes:
        ends, named = np.cumsum(mix[order]), int(mix.argmax()) if outcome is None else outcome
        bands = "".join(
            _band(
                "band" if outcome in (None, label) else "band other",
                end - mix[label],
                end,
                class_colour(label),
            )
            for label, end in zip(order, ends, strict=True)
            if mix[label]
        )
        drawn.append(
            (
                bands + usual,
                t(
                    "words.share",
                    share=words.rate_text(mix[named]),
                    label=words.class_name(search.tree, named, t),
                ),
            )
        )
    return drawn


def _spreads(search: NodeSearch, parts: Parts, t: Translator) -> list[tuple[str, str]]:
    """For each part a box plot, and its mean."""

    def figures_of(rows: np.ndarray) -> list[float]:
        taken = rows > 0  # no learner of numbers divides a row
        values, weights = search.target[taken], search.weights[taken] if search.tree.schema.weight else None
        return [*quantiles(values, SPREAD, weights), np.average(values, weights=weights)]

    figures = np.array([figures_of(rows) for _, rows in parts])
    places = (figures - figures.min()) / (np.ptp(figures) or 1.0)
    drawn = []
    for mean, (least, lower, upper, most, middle) in zip(figures[:, -1], places, strict=True):
        colour = mean_colour(search.tree, mean)
        marks = _band("whisker", least, most, colour) + _band("band", lower, upper, colour)
        marks += _mark("usual", places[0, -1]) + _mark("mean", middle)
        drawn.append((marks, t("picture.mean", mean=words.amount_text(search.tree, mean))))
    return drawn


def _band(look: str, start: float, end: float, colour: str) -> str:
    return f'<i class="{look}" style="left:{start:.2%};width:{end - start:.2%};background:{colour}"></i>'


def _mark(look: str, place: float) -> str:
    return f'<i class="{look}" style="left:{place:.2%}"></i>'
