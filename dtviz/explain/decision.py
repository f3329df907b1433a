"""A decision in words: whom to act on, how many they are, and what to expect."""

import numpy as np

from dtviz.evaluate.finding import Finding, finding
from dtviz.evaluate.policy import Policy, break_even, direction, lost_ticks, policy
from dtviz.evaluate.profit import profit_each
from dtviz.evaluate.reach import table_counts
from dtviz.evaluate.segments import Segments
from dtviz.explain import words
from dtviz.explain.segments import outcome_facts, value_text
from dtviz.i18n import Translator
from dtviz.i18n.numbers import in_full, percent, readable, row_count
from dtviz.project import Project

PER_ROWS = 1000


def decision_sentences(project: Project, t: Translator) -> list[str]:
    """All of it, for someone who has not seen the app. Nothing without a decision."""
    plan, found = policy(project), finding(project)
    about = [choice_text(plan, t), money_text(plan, t), lost_text(project, t)]
    if plan.chosen:
        about[1:1] = [reach_text(project, found, t), expected_text(found, t)]
        about.append(profit_text(plan, found, t))
    return list(filter(None, about))


def choice_text(plan: Policy, t: Translator) -> str:
    if plan.decision is None or (plan.decision.is_by_money and not plan.chosen):
        return ""
    if not plan.chosen:
        return t("decision.none")
    numbers = words.numbers_text(map(plan.segments.number, plan.chosen), t)
    return t("decision.choice", action=plan.decision.action, count=len(plan.chosen), numbers=numbers)


def reach_text(project: Project, chosen: Finding, t: Translator) -> str:
    """How many of the table's own rows they are, which is what the list of rows has."""
    if not project.table.has_rows:
        return t("decision.reach_share", share=percent(chosen.sides_of(chosen.segments.training).shares[0]))
    (rows, hits), leaves = table_counts(project), chosen.leaves
    facts = {"rows": int(rows[leaves].sum()), "share": percent(rows[leaves].sum() / rows.sum())}
    if not hits.any():
        return t("decision.reach", **facts)
    caught = percent(hits[leaves].sum() / hits.sum())
    return t("decision.reach_hits", hits=caught, **outcome_facts(chosen.segments, t), **facts)


def expected_text(chosen: Finding, t: Translator) -> str:
    found, sides = chosen.segments, chosen.sides
    if sides is None or np.isnan(sides.interval[0][0]):
        return ""
    value, low, high = (value_text(found, line[0]) for line in (sides.value, *sides.interval))
    facts = {**outcome_facts(found, t), "everyone": value_text(found, sides.overall)}
    return t(f"decision.expect_{_kind(found)}", value=value, low=low, high=high, **facts)


def money_text(plan: Policy, t: Translator) -> str:
    """The break-even point, or why nothing reaches it."""
    found, decision = plan.segments, plan.decision
    if decision is None or (money := decision.money) is None:
        return ""
    way = direction(found, decision)
    best, needed = float(np.nanmax(way * found.training.value)), break_even(money)
    case = "break_even" if best > needed else "none_pays"
    if found.outcome is not None and needed >= 1:
        return t("decision.never_pays", value=in_full(money.hit_value), cost=in_full(money.action_cost))
    return t(
        f"decision.{case}_{'loss' if way < 0 else _kind(found)}",
        value=in_full(money.hit_value),
        cost=in_full(money.action_cost),
        needed=value_text(found, way * needed),
        best=value_text(found, way * best),
    )


def profit_text(plan: Policy, chosen: Finding, t: Translator) -> str:
    """On unseen rows, if there are any."""
    if plan.decision is None or plan.decision.money is None or not plan.chosen:
        return ""
    sides = chosen.sides or chosen.sides_of(plan.segments.training)
    each = profit_each(plan.segments, plan.decision, sides)
    if np.isnan(each).any():
        return t("decision.profit_unknown")
    share, rows = sides.shares[0], sides.rows.sum()
    total, low, high = (amount(figure * share * rows) for figure in each)
    facts = {
        "total": total,
        "rows": row_count(rows),
        "per": PER_ROWS,
        "each": amount(each.value * share * PER_ROWS),
    }
    if chosen.sides is None:
        return t("decision.profit_training", **facts)
    case = "loss" if each.high < 0 else "doubt" if each.low < 0 else "profit"
    return t(f"decision.on_unseen_{case}", low=low, high=high, **facts)


def lost_text(project: Project, t: Translator) -> str:
    names = dict(project.names)
    lost = [
        names.get(key) or t("words.and").join(_condition(*parts, t=t) for parts in key) or t("words.root")
        for key in lost_ticks(project)
    ]
    quoted = [t("keeping.quoted", name=name) for name in lost]
    return t("decision.lost", count=len(lost), segments=quoted) if lost else ""


def amount(money: float) -> str:
    return readable(money, 3).replace("-", "−")


def _condition(column: str, *values: str, t: Translator) -> str:
    return f"{t.name(column)} {t.join(value or t('words.blank') for value in values)}"


def _kind(found: Segments) -> str:
    return "number" if found.outcome is None else "class"
