"""The fields in which another split is tried at a node, and the lists to pick one from."""

import numpy as np

from dtviz.draw.cut_curve import cut_curve
from dtviz.draw.elements import element, xml_text
from dtviz.explain import words
from dtviz.explain.reasons import reason_text
from dtviz.grow import by_hand
from dtviz.grow.candidates import Candidate
from dtviz.grow.kernels.records import Reason
from dtviz.i18n import Translator
from dtviz.tree.routing import branches_of
from dtviz.tree.split import Cut, Split, branch_count
from dtviz.tree.tree import Tree
from dtviz.ui.grow.trying import Tried
from dtviz.ui.views.panel import paragraph, setting
from dtviz.ui.views.table_view import Heading, Row, table
from dtviz.ui.views.working import measure_headings

MOST_GROUPINGS_LISTED = 500
MOST_CATEGORIES_REGROUPED = 300
MOST_BLANK_CHOICES = 40


def thresholds_of(tried: Tried, split: Split | None) -> tuple[float, ...]:
    cut = split and by_hand.as_cut(split, tried.column)
    return cut.thresholds if cut else ()


def cuts_field(tried: Tried, t: Translator) -> str:
    typed = None if "cut" in tried.query else tried.query.get("cuts")
    shown = (
        ", ".join(map(tried.column.show, thresholds_of(tried, tried.of_values))) if typed is None else typed
    )
    label = t("steer.cuts", column=t.name(tried.column.name))
    field = element(
        "input", type="text", name="cuts", value=shown, data_role="cuts", autocomplete="off", aria_label=label
    )
    return element("label", xml_text(t("steer.cut_at")), field, class_="line-up", title=label)


def blanks_field(tried: Tried, tree: Tree, split: Split, t: Translator) -> str:
    """`tree` is the one whose codes the split is in."""
    column = tree.schema.columns[split.column]
    plain, chosen = by_hand.without_blanks(split, column), by_hand.blanks_branch(split, column)
    ways: dict[int | None, str] = (
        {None: t("steer.blanks_by_rule")} if chosen is None or "blanks" in tried.query else {}
    )
    for branch in range(min(branch_count(plain, 0), MOST_BLANK_CHOICES)):
        ways[branch] = t("steer.blanks_with", branch=words.branch_label(tree, plain, branch, t, most=2))
    if tried.has_blanks or chosen == by_hand.OWN_BRANCH:
        ways[by_hand.OWN_BRANCH] = t("steer.blanks_apart")
    options = (
        element(
            "option", xml_text(text), value="" if way is None else way, selected="" if way == chosen else None
        )
        for way, text in ways.items()
    )
    return element("select", *options, name="blanks", data_role="blanks", aria_label=t("steer.blanks"))


def groups_field(tried: Tried, t: Translator) -> str:
    """A number for each category; those with the same number share a branch."""
    present = by_hand.codes_present(tried.search, tried.listed.column)
    if tried.column.kind != "category" or not 1 < len(present) <= MOST_CATEGORIES_REGROUPED:
        return ""
    if "groups" in tried.query and "cut" not in tried.query:
        numbers = tried.query["groups"].split(",")
    else:
        branches = (
            branches_of(split, np.array(present)) if (split := tried.of_values) else np.zeros(len(present))
        )
        numbers = [str(number + 1) for number in np.unique(branches, return_inverse=True)[1]]
    fields = (
        element(
            "label",
            element("input", type="number", name="groups", min=1, value=number),
            xml_text(words.code_name(tried.column, code, t)),
        )
        for code, number in zip(present, numbers, strict=False)
    )
    return paragraph(t("steer.groups"), "quiet") + element(
        "div", *fields, class_="groups", data_role="groups"
    )


def every_split(tried: Tried, shown: Candidate, t: Translator) -> str:
    """Every cut or grouping of the column, any of which can be tried."""
    if not tried.has_several_values:
        return paragraph(t("steer.only_blank_or_not"), "quiet")
    if tried.column.continuous:
        chosen = shown.split.thresholds if isinstance(shown.split, Cut) else ()
        return cut_curve(tried.search, tried.every, chosen, t, picks=True) + paragraph(
            t("steer.click_curve"), "quiet"
        )
    if tried.column.kind != "category":
        return paragraph(t("steer.id3_ranges"), "quiet")
    return _groupings(tried, shown, t) if len(tried.every.codes) else ""


def _groupings(tried: Tried, shown: Candidate, t: Translator) -> str:
    search, every = tried.search, tried.every
    measures, ranked_by, scores, best = search.among_splits(every.column, every.scores)
    ranked = np.argsort(-scores, kind="stable")[:MOST_GROUPINGS_LISTED].tolist()
    is_cut = search.training.is_cut(every.column)
    ranked = sorted(ranked) if is_cut else ranked  # cuts of levels stay in their order
    top, gaps = max(float(scores.max()), 1e-300), every.scores[ranked_by] - getattr(best, ranked_by)
    rows = [
        Row(
            cells=[
                words.split_label(search.tree, every.split(index), t, most=8),
                *(words.figure_text(name, every.scores[name][index]) for name in measures),
            ],
            verdict=reason_text(Reason(every.reasons[index]), gaps[index], t),
            bar=float(scores[index]) / top,
            marked=bool(every.reasons[index] == Reason.CHOSEN),
        )
        for index in ranked
    ]
    drawn = table(
        [
            Heading(t("solution.split" if is_cut else "steer.grouping")),
            *measure_headings(measures, ranked_by, t),
        ],
        rows,
        height=260,
        picked=next((row for row, index in enumerate(ranked) if every.split(index) == shown.split), None),
        control=lambda row: setting(cut=ranked[row], groups=None),
        role="groupings",
    )
    return drawn + paragraph(t("working.best_listed", count=len(ranked), total=len(every)), "quiet") * (
        len(every) > len(ranked)
    )
