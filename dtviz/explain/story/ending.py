"""The story's last two steps: what was found, and how well it held on unseen rows."""

from dataclasses import replace

import numpy as np

from dtviz.data.dataset import Dataset
from dtviz.evaluate.finding import Finding, finding
from dtviz.evaluate.segments import Tally
from dtviz.explain import words
from dtviz.explain.finding import check_remark, check_text, headline_text, verdict_text
from dtviz.explain.story.crowd import Crowd, Nodes
from dtviz.explain.story.plot import outside
from dtviz.explain.story.slides import Fork, Pile, Slide
from dtviz.explain.weighting import weighting_notes
from dtviz.i18n import Translator
from dtviz.i18n.numbers import percent, row_count
from dtviz.project import Project
from dtviz.tree.conditions import conditions_at
from dtviz.tree.routing import decide, single_leaves

MOST_GROUPS = 3
MOST_VALUES = 3  # categories named in a condition


def ending(project: Project, crowd: Crowd, notes: list[str], t: Translator) -> list[Slide]:
    unseen = project.test_rows
    if crowd.kind == "commonest":
        groups = _typical_groups(crowd)
        found, held = _sorted_well(crowd, t), _named_well(project, crowd, unseen, t) if unseen else None
    else:
        top = finding(project).highest
        groups = [] if top.is_empty else top.leaves
        found, held = _highest(crowd, groups, t), _still_high(crowd, top, groups, t) if unseen else None
    # A fully grown tree has many groups of one row at 100%, so the largest come first among equals.
    named = (
        sorted(groups, key=lambda leaf: (-crowd.value([leaf]), -crowd.rows[leaf]))
        if crowd.kind != "commonest"
        else groups
    )
    named = named[: MOST_GROUPS - (len(named) > MOST_GROUPS)]
    piles = [Pile.of(crowd, [leaf], _name(project, leaf, t), t, lit=True) for leaf in named]
    if more := [leaf for leaf in groups if leaf not in named]:
        piles.append(Pile.of(crowd, more, t("story.more_groups", count=len(more)), t, lit=True))
    if others := outside(crowd, groups) if groups else [0]:
        piles.append(Pile.of(crowd, others, t("story.other_rows") if groups else "", t, lit=not groups))
    checked: list[Fork | Pile] = list(_with_unseen(crowd, piles, unseen, t) if unseen else piles)
    reason = "no_table" if not project.table.has_rows else "none_kept"
    sentence, detail = held or (t("story.unchecked.sentence"), t(f"story.unchecked.{reason}"))
    return [
        Slide(t("story.place.found"), *found, list(piles), notes),
        Slide(t("story.place.held"), sentence, detail, checked, _how_checked(project, crowd, t)),
    ]


def _how_checked(project: Project, crowd: Crowd, t: Translator) -> list[str]:
    check, unseen = finding(project).check, project.test_rows
    how = check_text(check, t)
    notes = list(filter(None, [how and t("finding.sentence", text=how), check_remark(check, t)]))
    if unseen is None or unseen.weights is None:
        return notes + (weighting_notes(crowd.tree, t, unseen) if unseen else [])
    return [*notes, t("weights.worth", rows=round(unseen.effective_rows))]


def _name(project: Project, leaf: int, t: Translator) -> str:
    """One condition a line, under the name that the user gave."""
    tree, name = project.tree, project.segment_names.get(leaf)
    lines = [words.condition_text(tree, one, t, MOST_VALUES) for one in conditions_at(tree, leaf)]
    return "\n".join([t("story.named", name=name), *lines] if name else lines)


def _highest(crowd: Crowd, groups: list[int], t: Translator) -> tuple[str, str]:
    if not groups:
        return t("story.found.nothing"), t(f"story.opening.{crowd.kind}", **crowd.facts([0], t))
    facts = crowd.facts(groups, t) | {
        "count": str(len(groups)),
        "overall": crowd.value_text(crowd.value([0])),
    }
    facts["share"] = percent(crowd.size(groups) / crowd.sizes[0])
    if crowd.kind == "mean":
        return t("story.found.mean", **facts), t("story.found.holding_mean", **facts)
    facts["caught"] = percent(crowd.total(groups) / crowd.total([0]))
    return t("story.found.rate", **facts), t("story.found.holding", **facts)


def _still_high(crowd: Crowd, top: Finding, groups: list[int], t: Translator) -> tuple[str, str]:
    sides = top.sides
    assert sides is not None
    facts = crowd.facts(groups or [0], t) | {
        "count": str(len(groups)),
        "unseen": row_count(sides.rows.sum()),
        "reached": row_count(sides.rows[0]),
        "overall": crowd.value_text(sides.overall),
    }
    if not groups:
        return t(f"story.held.alike_{crowd.kind}", **facts), ""
    if top.verdict == "too_few" or not sides.rows[0]:
        return t("story.held.too_few"), t("story.held.reached", **facts)
    now = crowd.value_text(sides.value[0])
    sentence = t(f"story.held.{crowd.kind}", verdict=verdict_text(top, t), now=now, **facts)
    return sentence, t("story.held.before", finding=headline_text(top, t), **facts)


def _typical_groups(crowd: Crowd) -> list[int]:
    """For each of the commonest classes, the leaf that it leads with the most rows."""
    leaves = np.flatnonzero(crowd.tree.is_leaf & (crowd.sizes > 0))
    leaves = leaves[np.argsort(-crowd.counts[leaves].max(axis=1), kind="stable")]
    firsts = np.sort(np.unique(crowd.counts[leaves].argmax(axis=1), return_index=True)[1])
    return leaves[firsts[:MOST_GROUPS]].tolist() if len(leaves) > 1 else []


def _purity(crowd: Crowd) -> float:
    return float(crowd.counts[crowd.tree.is_leaf].max(axis=1).sum() / crowd.sizes[0])


def _sorted_well(crowd: Crowd, t: Translator) -> tuple[str, str]:
    count, facts = int((crowd.sizes[crowd.tree.is_leaf] > 0).sum()), crowd.facts([0], t)
    if count == 1:
        return t("story.found.nothing"), t("story.opening.commonest", **facts)
    purity = words.rate_text(_purity(crowd))
    return t("story.found.commonest", count=f"{count:,}", purity=purity, **facts), t("story.found.typical")


def _named_well(project: Project, crowd: Crowd, unseen: Dataset, t: Translator) -> tuple[str, str]:
    rows = np.array([len(unseen.target)])
    right = rows * unseen.mean(decide(crowd.tree, unseen.values) == unseen.target)
    guessed = unseen.mean(unseen.target == crowd.commonest([0]))
    named = Tally(rows, None, rows, right, np.array([unseen.effective_rows]))
    (low,), (high,) = named.interval
    verdict = "like_guessing" if low <= guessed else "weaker" if high < _purity(crowd) else "held"
    facts = crowd.facts([0], t) | {"unseen": row_count(rows[0]), "now": words.rate_text(right[0] / rows[0])}
    if len(crowd.tree) == 1:
        return t("story.held.alike_rate", overall=words.rate_text(guessed), **facts), ""
    verdict = "edited" if project.hand_edits else "too_few" if named.too_few[0] else verdict
    return (
        t("story.held.commonest", verdict=t(f"finding.verdict.{verdict}"), **facts),
        t("story.held.guessing", guessed=words.rate_text(guessed), **facts),
    )


def _with_unseen(crowd: Crowd, piles: list[Pile], unseen: Dataset, t: Translator) -> list[Pile]:
    """Each group's figure again, on the unseen rows that reach it."""
    tree = crowd.tree
    ends = single_leaves(tree, unseen.values)[0]

    def total(nodes: Nodes, amounts: np.ndarray | None) -> float:
        return float(tree.total_below(np.bincount(ends, amounts, len(tree)))[list(nodes)].sum())

    def checked(pile: Pile) -> Pile:
        if not (weight := total(pile.nodes, unseen.unit_weights)):
            return replace(pile, captions=[*pile.captions, t("story.held.none_here")])
        label = crowd.commonest(pile.nodes) if crowd.outcome is None else crowd.outcome
        amounts = unseen.target if crowd.kind == "mean" else unseen.target == label
        value, rows = total(pile.nodes, unseen.unit_weights * amounts) / weight, total(pile.nodes, None)
        texts = t("story.held.here", value=crowd.value_text(value)), words.rows_text(rows, t)
        return replace(pile, captions=[*pile.captions, *texts])

    return [checked(pile) for pile in piles]
