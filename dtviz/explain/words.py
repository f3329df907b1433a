"""Splits, conditions and answers in a user's words. Everything returned is plain text.

Thresholds are given as people say them. With `exact` they are given as they are applied, with signs.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from dtviz.data.schema import Column
from dtviz.explain.ranges import exact_condition, exact_range, spoken_range
from dtviz.i18n import Translator
from dtviz.i18n.numbers import (
    TOO_MANY_DIGITS,
    percent,
    readable,
    rounded,
    row_count,
    times_ten_to,
    with_power,
)
from dtviz.tree.conditions import (
    Bound,
    Condition,
    OneOf,
    Range,
    branch_condition,
    conditions_at,
    last_condition,
    leaf_conditions,
    range_ends,
    runs,
)
from dtviz.tree.split import Branches, Cut, Split, branch_count
from dtviz.tree.tree import Tree

_READS_AS_A_LIST = re.compile(r"(?<!\d),|,(?!\d)|[，、|]|^“")


def plain_label(labels: tuple[str, ...], index: int, t: Translator) -> str:
    """A category or a class. 0 and 1, alone, are no and yes."""
    is_flag = len(labels) == 2 and {*labels} == {"0", "1"} and not t.verbatim
    return t("words.yes" if labels[index] == "1" else "words.no") if is_flag else labels[index]


def class_name(tree: Tree, label: int, t: Translator) -> str:
    return plain_label(tree.schema.class_labels, label, t)


def asked_name(tree: Tree, node: int, t: Translator) -> str:
    """The column that a node asks about."""
    return t.name(tree.schema.names[tree.split(node).column])


def outcome_facts(tree: Tree, label: int | None, t: Translator, *, is_outcome: bool = True) -> dict[str, str]:
    """Ways to name a class in a sentence: `outcome`, what its rows `did`, and `all_hits`. Or the number."""
    target = t.name(tree.schema.target)
    outcome = (
        target if label is None else t("segments.outcome", target=target, label=class_name(tree, label, t))
    )
    if (deed := t.wording.deed) and is_outcome:
        return {"outcome": outcome, "did": deed, "all_hits": t("words.all_who", deed=deed)}
    return {
        "outcome": outcome,
        "did": t("words.have", outcome=outcome),
        "all_hits": t("words.all", outcome=outcome),
    }


def code_name(column: Column, code: int, t: Translator, *, exact: bool = False) -> str:
    """A category as it is spelled, or one of ID3's ranges."""
    if column.blank_branch and code == column.n_codes - 1:
        return t("words.blank")
    if column.edges is None:
        return plain_label(column.labels, code, t)
    return _range_label(column, *range_ends(column, code), t, exact)


def code_label(column: Column, code: int, t: Translator, *, exact: bool = False) -> str:
    """The same, in quotation marks if it could be taken for several."""
    name = code_name(column, code, t, exact=exact)
    if column.kind == "category" and _READS_AS_A_LIST.search(name):
        return f"“{name.replace('”', '””')}”"
    return name


def _range_label(column: Column, low: Bound | None, high: Bound | None, t: Translator, exact: bool) -> str:
    if low is None and high is None:
        return t("range.any")
    is_said = not exact or (column.numbers == "flags" and not t.verbatim)
    return spoken_range(column, low, high, t) if is_said else exact_range(column, low, high)


def code_list(
    column: Column, codes: tuple[int, ...], t: Translator, most: int | None = None, *, exact: bool = False
) -> str:
    if run := _run(column, codes):
        return _or_blank(_run_label(column, *run, t, exact, _has_blank(column, codes)), column, codes, t)
    if most is None or len(codes) <= most:
        return t.join(code_label(column, code, t, exact=exact) for code in codes)
    return t(
        "words.and_more",
        items=[code_label(column, code, t, exact=exact) for code in codes[: most - 1]],
        more=len(codes) - most + 1,
    )


def _run(column: Column, codes: tuple[int, ...]) -> tuple[int, int] | None:
    """The first and last of several levels or ranges, if none is missing between. A blank is left out."""
    if len(codes) < 2 or not (column.ranked or column.edges is not None):
        return None
    found = runs(code for code in codes if code < column.n_codes - column.blank_branch)
    return found[0] if len(found) == 1 else None


def _run_label(column: Column, first: int, last: int, t: Translator, exact: bool, closed: bool) -> str:
    """`somewhat or more`, `3 to 5`. `closed` names both ends of levels, so that "or blank" can follow."""
    if column.edges is not None:
        return _range_label(column, *range_ends(column, first, last), t, exact)
    if first == last:
        return code_label(column, first, t)
    ends = {(True, False): "up_to", (False, True): "from"}.get(
        (not first, last == len(column.categories) - 1), "between"
    )
    ends = "between" if closed else ends
    return t(f"range.levels.{ends}", first=code_label(column, first, t), last=code_label(column, last, t))


def _or_blank(text: str, column: Column, codes: tuple[int, ...], t: Translator) -> str:
    return t("range.or_blank", range=text) if _has_blank(column, codes) else text


def _has_blank(column: Column, codes: tuple[int, ...]) -> bool:
    return column.blank_branch and column.n_codes - 1 in codes


def branch_label(
    tree: Tree, split: Split, branch: int, t: Translator, most: int | None = None, *, exact: bool = False
) -> str:
    """One side of a split: `up to 2`, `3 to 5`, or the categories."""
    return _label(tree, branch_condition(split, branch), t, most, exact)


def edge_label(tree: Tree, node: int, t: Translator, most: int | None = None) -> str:
    """What is written on the edge that leads to a node."""
    return _label(tree, _edge_condition(tree, node), t, most, False)


def _edge_condition(tree: Tree, node: int) -> Condition:
    """Levels that an earlier question sent elsewhere are left out: "somewhat or more" would claim them."""
    last = last_condition(tree, node)
    if not tree.schema.columns[last.column].ranked:
        return last
    left = next(one for one in conditions_at(tree, node) if one.column == last.column)
    return left if isinstance(left, OneOf) and left.codes else last


def _label(tree: Tree, condition: Condition, t: Translator, most: int | None, exact: bool) -> str:
    column = tree.schema.columns[condition.column]
    if isinstance(condition, Range):
        label = _range_label(column, condition.low, condition.high, t, exact)
    elif _is_any_value(column, condition):
        label = t("range.any")
    else:
        label = code_list(column, condition.codes, t, most, exact=exact)
    return label if not condition.blank else t("range.or_blank", range=label) if label else t("words.blank")


def _is_any_value(column: Column, condition: OneOf) -> bool:
    return 1 < len(condition.codes) == column.n_codes and not condition.blank and not column.blank_branch


def split_label(tree: Tree, split: Split, t: Translator, most: int | None = None) -> str:
    """A candidate without its column's name, always exact: `≤ 2.45`, `a, b | c`."""
    if isinstance(split, Cut):
        branches = range(len(split.thresholds) if split.blanks is None else branch_count(split, 0))
        return " | ".join(branch_label(tree, split, branch, t, exact=True) for branch in branches)
    column = tree.schema.columns[split.column]
    if not isinstance(split, Branches):
        if most is not None and len(split.groups) > max(most, 2) + 1:
            return t("words.branches", count=len(split.groups))
        return " | ".join(branch_label(tree, split, b, t, most, exact=True) for b in range(len(split.groups)))
    if most is not None and column.n_codes > most:
        return t("words.branches", count=column.n_codes)
    return " | ".join(code_label(column, code, t, exact=True) for code in range(column.n_codes))


def condition_text(
    tree: Tree, condition: Condition, t: Translator, most: int | None = None, *, exact: bool = False
) -> str:
    """`age is 31 to 45`, `colour is red or blue`. In rules, `colour is one of {red, blue}`."""
    column = tree.schema.columns[condition.column]
    name = t.name(column.name)
    if condition.blank and isinstance(condition, OneOf) and not condition.codes:
        return t("words.is_blank", column=name)
    if condition.blank:
        known = condition_text(tree, replace(condition, blank=False), t, most, exact=exact)
        return t("range.or_blank", range=known)
    if isinstance(condition, Range):
        return _range_text(column, condition.low, condition.high, t, exact)
    if _is_any_value(column, condition):
        return t("range.has_value", column=name)
    if run := _run(column, condition.codes):
        label = _run_label(column, *run, t, exact, _has_blank(column, condition.codes))
        text = t("range.condition", column=name, range=label)
        if column.edges is not None:
            text = _range_text(column, *range_ends(column, *run), t, exact)
        return _or_blank(text, column, condition.codes, t)
    if len(condition.codes) != 1:
        values = code_list(column, condition.codes, t, most, exact=exact)
        if t.verbatim:
            return t("words.one_of", column=name, values=values)
        if condition.codes and (most is None or len(condition.codes) <= most):
            *others, last = (code_label(column, code, t, exact=exact) for code in condition.codes)
            values = t("words.or", items=others, last=last)
        return t("range.condition", column=name, range=values)
    code = condition.codes[0]
    if column.blank_branch and code == column.n_codes - 1:
        return t("words.is_blank", column=name)
    if column.edges is not None:
        return _range_text(column, *range_ends(column, code), t, exact)
    label = code_label(column, code, t)
    return f"{name} = {label}" if t.verbatim else t("range.condition", column=name, range=label)


def _range_text(column: Column, low: Bound | None, high: Bound | None, t: Translator, exact: bool) -> str:
    if low is None and high is None:
        return t("range.has_value", column=t.name(column.name))
    if exact:
        return exact_condition(replace(column, name=t.name(column.name)), low, high)
    said = spoken_range(column, low, high, t, in_sentence=True)
    # Chinese needs no verb before "over" or "up to", which are verbs there.
    key = "range.phrase" if said[0].isalpha() and column.numbers != "flags" else "range.condition"
    return t(key, column=t.name(column.name), range=said)


def node_name(tree: Tree, node: int, t: Translator, most: int | None = 3) -> str:
    """A node by the last condition on the way to it."""
    if node == 0:
        return t("words.root")
    return condition_text(tree, _edge_condition(tree, node), t, most)


def ways_to_leaves(tree: Tree, t: Translator) -> dict[int, str]:
    """`way_to` of every leaf. Neighbours share most of their conditions, which are worded once."""
    worded = cache(lambda condition: condition_text(tree, condition, t))
    ways = leaf_conditions(tree).items()
    return {leaf: t("words.and").join(map(worded, way)) or t("words.root") for leaf, way in ways}


def way_to(tree: Tree, node: int, t: Translator, most: int | None = None, *, exact: bool = False) -> str:
    """A node by all the conditions on the way to it, merged by column."""
    conditions = [condition_text(tree, one, t, most, exact=exact) for one in conditions_at(tree, node)]
    return t("words.and").join(conditions) or t("words.root")


def target_text(tree: Tree, value: float) -> str:
    """A predicted number, with enough digits to tell this tree's leaves apart."""
    return rounded(value, 4, scale=10 * math.sqrt(tree.impurity[0]))


def amount_text(tree: Tree, value: float) -> str:
    """The same as people read it, with thousands separators."""
    return readable(value, 4, scale=10 * math.sqrt(tree.impurity[0]))


def rate_text(rate: float) -> str:
    """Small rates get a decimal: 2.4% and 1.5% are far apart."""
    return percent(rate, 1 if 0 < rate < 0.0995 else 0)


def answer_text(tree: Tree, node: int, *, exact: bool = False) -> str:
    """The class or number that a node answers. An exact one has no thousands separators."""
    if tree.schema.regression:
        return (target_text if exact else amount_text)(tree, tree.answers[node, 0])
    return tree.schema.class_labels[tree.labels[node]]


def answer_share(tree: Tree, node: int) -> float:
    """The share of a node's rows that have the class it answers."""
    return float(tree.class_shares(node)[tree.labels[node]])


def rows_text(rows: float, t: Translator) -> str:
    return t("words.rows", rows=row_count(rows))


def numbers_text(numbers: Iterable[int], t: Translator) -> str:
    """`1–3, 7`."""
    return t.join(f"{first}–{last}" if last > first else first for first, last in runs(numbers))


def score_text(value: float) -> str:
    """A gain, ratio, Gini or error: three decimals as books print them, more if that would show 0."""
    if math.isnan(value):
        return "–"
    if TOO_MANY_DIGITS <= abs(value) < math.inf:
        return with_power(value)
    if abs(value) >= 1000:
        return f"{value:,.0f}"
    return (
        f"{value + 0.0:.3f}"
        if 0.01 <= abs(value) < 100 or abs(value) == 0
        else rounded(value, 2 if abs(value) < 1 else 4)
    )


def p_text(value: float) -> str:
    """A small one keeps its power of ten, since that is what ranks columns."""
    if math.isnan(value) or value >= 0.001:
        return "–" if math.isnan(value) else f"p = {value:.3f}"
    return f"p = {with_power(value, 2)}" if value > 0 else f"p < {times_ten_to('1', -300)}"


def p_text_of(score: float) -> str:
    """Of a p-value given as -log10, which may be too small for a float."""
    if not 3 < score < math.inf:
        return p_text(10**-score)
    power = math.ceil(score - 0.003)  # what would round to 10 counts as 1
    return f"p = {times_ten_to(f'{10 ** (power - score):.1f}', -power)}"


def figure_text(name: str, value: float) -> str:
    """A figure of a Candidate, given the name of its field."""
    if name == "df" and not math.isnan(value):
        return f"{value:,.0f}"
    if name.endswith("statistic") and value >= 0:
        return "∞" if value == math.inf else f"{value:,.2f}"
    return p_text(value) if name == "p_value" else score_text(value)
