"""What a tree's segments come to, in sentences and as a table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from dtviz.evaluate.policy import Policy
from dtviz.evaluate.portrait import Trait
from dtviz.evaluate.segments import Segments, Tally
from dtviz.explain import words
from dtviz.explain.tables import TextTable
from dtviz.i18n import Translator
from dtviz.i18n.numbers import percent, readable, row_count
from dtviz.tree.conditions import conditions_at
from dtviz.tree.tree import Tree

MOST_VALUES = 6  # categories named in a sentence


def outcome_facts(found: Segments, t: Translator) -> dict[str, str]:
    return words.outcome_facts(found.tree, found.outcome, t)


def outcome_text(found: Segments, t: Translator) -> str:
    """`churn = yes`, or the name of the number."""
    return outcome_facts(found, t)["outcome"]


def value_text(found: Segments, value: float) -> str:
    """A rate or a mean; a dash if the rows give none."""
    if np.isnan(value):
        return "–"
    return words.amount_text(found.tree, value) if found.outcome is None else words.rate_text(value)


def portrait(found: Segments, rank: int, traits: list[Trait], t: Translator) -> str:
    """Who is in a segment, in one sentence; then what else sets them apart."""
    tree, own, leaf = found.tree, found.training, int(found.leaves[rank])
    who = t(
        f"segments.who_{'number' if found.outcome is None else 'class'}",
        number=found.number(rank),
        rows=row_count(own.rows[rank]),
        conditions=t("words.and").join(
            words.condition_text(tree, one, t, MOST_VALUES) for one in conditions_at(tree, leaf)
        ),
        **outcome_facts(found, t),
        value=value_text(found, own.value[rank]),
        everyone=value_text(found, own.overall),
    )
    parts = t("rules.separator").join(_trait_text(tree, trait, t) for trait in traits)
    return t("compare.between_sentences").join([who, *[t("segments.also", traits=parts)] * bool(traits)])


def _trait_text(tree: Tree, trait: Trait, t: Translator) -> str:
    column = tree.schema.columns[trait.column]
    if trait.code is not None:
        value = words.code_name(column, trait.code, t)
        return t(
            "segments.trait_share",
            column=t.name(column.name),
            value=value,
            here=percent(trait.here),
            everyone=percent(trait.everyone),
        )
    if column.numbers == "flags":
        shares = {"here": percent(trait.here), "everyone": percent(trait.everyone)}
        return t("segments.trait_share", column=t.name(column.name), value=t("words.yes"), **shares)
    pair = (trait.here, trait.everyone)
    here, everyone = (
        column.show(mean)[:10] if column.kind == "date" else readable(mean, 3, 10 * abs(pair[0] - pair[1]))
        for mean in pair
    )
    return t("segments.trait_mean", column=t.name(column.name), here=here, everyone=everyone)


def doubt(found: Segments, rank: int, t: Translator) -> str:
    """Why a segment is marked; nothing if it is not."""
    if found.unseen is None or not (found.too_few[rank] or found.crossed[rank]):
        return ""
    rows = found.unseen
    return t(
        "segments.too_few" if found.too_few[rank] else "segments.crossed",
        rows=row_count(rows.rows[rank]),
        value=value_text(found, rows.value[rank]),
        everyone=value_text(found, rows.overall),
    )


def segments_frame(found: Segments, rows: Tally, plan: Policy, t: Translator) -> pd.DataFrame:
    """The table of `model.segments`, whose headings are public."""
    tree, leaves, (low, high) = found.tree, found.leaves.tolist(), rows.interval
    ways, names = words.ways_to_leaves(tree, t.as_in_file()), plan.names
    actions = {"action": [plan.actions.get(leaf, "") for leaf in leaves]} if plan.decision else {}
    columns = {
        "rule": found.numbers[leaves],
        **({"name": [names.get(leaf, "") for leaf in leaves]} if names else {}),
        "conditions": [ways[leaf] for leaf in leaves],
        "rows": _whole_if_possible(rows.rows),
    }
    if rows.hits is not None:
        columns |= {"hits": _whole_if_possible(rows.hits), "rate": rows.value, "low": low, "high": high}
        columns |= {"lift": rows.lift, "cumulative_rows": rows.cumulative_rows}
        return pd.DataFrame(columns | {"cumulative_hits": rows.cumulative_total} | actions)
    lower, median, upper = np.full((3, len(leaves)), np.nan) if rows.quartiles is None else rows.quartiles.T
    columns |= {"mean": rows.value, "low": low, "high": high, "median": median, "q1": lower, "q3": upper}
    return pd.DataFrame(columns | {"lift": rows.lift, "cumulative_rows": rows.cumulative_rows} | actions)


def gains_table(plan: Policy, t: Translator, most: int, ranks: Sequence[int] | None = None) -> TextTable:
    """The top segments in words: in training, on unseen rows, and added up on the rows that judge them."""
    found, kind = plan.segments, plan.measure
    own, judged, unseen = found.training, found.judged, found.unseen

    def line(rank: int) -> dict[str, str]:
        leaf = int(found.leaves[rank])
        cells = {
            "who": who_text(plan, leaf, t),
            **({"action": plan.actions.get(leaf, "")} if plan.decision else {}),
            "rows": row_count(own.rows[rank]),
            kind: value_text(found, own.value[rank]),
        }
        if unseen is not None:
            cells["unseen"] = unseen_text(found, rank) + " !" * bool(doubt(found, rank, t))
        cells["lift"] = lift_text(own.lift[rank])
        cells["cumulative_rows"] = percent(judged.cumulative_rows[rank])
        if found.outcome is None:
            return cells | {"cumulative_mean": value_text(found, judged.cumulative_value[rank])}
        return cells | {"cumulative_hits": percent(np.nan_to_num(judged.cumulative_total[rank]))}

    lines = [line(rank) for rank in (ranks or range(len(found)))[:most]]
    return TextTable(
        [t(f"segments.column.{name}") for name in lines[0]], [list(one.values()) for one in lines]
    )


def who_text(plan: Policy, leaf: int, t: Translator) -> str:
    """A segment by its number, any name, and its conditions."""
    way, name = words.way_to(plan.tree, leaf, t, 2 * MOST_VALUES), plan.names.get(leaf)
    return f"{plan.numbers[leaf]}. {t('segments.named', name=name, conditions=way) if name else way}"


def unseen_text(found: Segments, rank: int) -> str:
    """`41% (33%–50%)`."""
    assert found.unseen is not None
    value, low, high = (
        value_text(found, line[rank]) for line in (found.unseen.value, *found.unseen.interval)
    )
    return value if np.isnan(found.unseen.interval[0][rank]) else f"{value} ({low}–{high})"


def unseen_sentence(found: Segments, rank: int, t: Translator) -> str:
    if found.unseen is None or not found.unseen.weight[rank]:
        return ""
    return t("segments.on_unseen", rows=row_count(found.unseen.rows[rank]), value=unseen_text(found, rank))


def lift_text(lift: float) -> str:
    return "–" if np.isnan(lift) else f"{lift:,.1f}×"


def _whole_if_possible(counts: np.ndarray) -> np.ndarray:
    return counts.astype(np.int64) if (counts == np.rint(counts)).all() else counts
