"""A later check in words, and as a table."""

import numpy as np
import pandas as pd

from dtviz.evaluate.policy import Policy
from dtviz.evaluate.profit import profit_each
from dtviz.evaluate.recheck import Recheck
from dtviz.explain import words
from dtviz.explain.decision import amount
from dtviz.explain.segments import outcome_text, value_text, who_text
from dtviz.explain.tables import TextTable
from dtviz.i18n import Translator
from dtviz.i18n.numbers import percent, row_count

MOST_TOLD = 3  # segments whose figures the opening sentence gives
MARKS = {1: " ▲", -1: " ▼", 0: ""}


def opening_sentence(check: Recheck, t: Translator) -> str:
    found = check.then.segments
    facts: dict[str, object] = {"target": found.tree.schema.target, "rows": row_count(check.rows.rows.sum())}
    ranks = np.flatnonzero(check.rate_moved if check.verdict == "moved" else check.share_moved).tolist()
    facts |= {"count": len(ranks), "numbers": words.numbers_text(map(found.number, ranks), t)}
    if check.verdict == "moved":
        then, now = found.training.value, _values_now(check)
        moves = [
            t(
                "recheck.move",
                number=found.number(r),
                then=value_text(found, then[r]),
                now=value_text(found, now[r]),
            )
            for r in ranks[:MOST_TOLD]
        ]
        facts["moves"] = t("rules.separator").join(moves + ["…"] * (len(ranks) > MOST_TOLD))
    case = "hold_shares_moved" if check.verdict == "hold" and ranks else check.verdict
    case = (
        "moved_but_useful"
        if case == "moved" and check.standing == "hold" and not check.then.is_empty
        else case
    )
    return t(f"recheck.{case}", **facts)


def chosen_sentences(check: Recheck, plan: Policy, t: Translator) -> list[str]:
    """The chosen segments together: their rate and their profit, as promised and as it turned out."""
    then, found = check.then, check.then.segments
    if then.is_empty or check.now is None or (now := check.now.sides) is None or not now.weight[0]:
        return []
    # The promise was made on the unseen rows, unless these are the very ones.
    is_unseen = check.witness is not None and then.sides is not None and bool(then.sides.weight[0])
    before = then.sides if is_unseen and then.sides else then.sides_of(found.training)
    basis, numbers = (
        "unseen" if is_unseen else "training",
        words.numbers_text(map(found.number, then.chosen), t),
    )
    sentences = [
        t(
            f"recheck.together_{basis}",
            count=len(then.chosen),
            numbers=numbers,
            outcome=outcome_text(found, t),
            then=value_text(found, before.value[0]),
            now=value_text(found, now.value[0]),
            everyone=value_text(found, now.overall),
        )
    ]
    if plan.chosen and plan.decision and plan.decision.money:
        rows = now.shares[0] * now.rows.sum()
        promised, made = (
            amount(profit_each(found, plan.decision, one).value * rows) for one in (before, now)
        )
        sentences.append(
            t(f"recheck.profit_{basis}", rows=row_count(now.rows[0]), promised=promised, made=made)
        )
    return sentences


def recheck_frame(check: Recheck, plan: Policy, t: Translator) -> pd.DataFrame:
    """The table of `dtviz check`, whose headings are public."""
    found, then = plan.segments, plan.segments.training
    leaves, ways = found.leaves.tolist(), words.ways_to_leaves(plan.tree, t.as_in_file())
    moves = {1: "up", -1: "down", 0: ""}
    frame = pd.DataFrame(
        {
            "rule": plan.numbers[leaves],
            "rows_then": then.rows,
            "rate_then": then.value,
            "rows_now": check.rows.rows,
            "rate_now": _values_now(check),
            "share_then": then.shares,
            "share_now": check.rows.shares,
            "rate_moved": [moves[way] for way in check.rate_moved],
            "share_moved": [moves[way] for way in check.share_moved],
            "action": [plan.actions.get(leaf, "") for leaf in leaves],
            "name": [plan.names.get(leaf, "") for leaf in leaves],
            "conditions": [ways[leaf] for leaf in leaves],
        }
    )
    frame[["rows_then", "rows_now"]] = frame[["rows_then", "rows_now"]].convert_dtypes()
    return frame.sort_values("rule", ignore_index=True)


def recheck_table(check: Recheck, plan: Policy, t: Translator, most: int) -> TextTable:
    found, then, now = plan.segments, plan.segments.training, _values_now(check)

    def line(rank: int) -> dict[str, str]:
        leaf = int(found.leaves[rank])
        cells = {
            "who": who_text(plan, leaf, t),
            **({"action": plan.actions.get(leaf, "")} if plan.decision else {}),
            "rows_now": row_count(check.rows.rows[rank]),
            "share_then": percent(then.shares[rank], 1),
            "share_now": percent(check.rows.shares[rank], 1) + MARKS[check.share_moved[rank]],
            f"{plan.measure}_then": value_text(found, then.value[rank]),
        }
        if check.now is None:
            return cells
        return cells | {f"{plan.measure}_now": value_text(found, now[rank]) + MARKS[check.rate_moved[rank]]}

    lines = [line(rank) for rank in range(min(len(found), most))]
    return TextTable(
        [t(f"segments.column.{name}") for name in lines[0]], [list(one.values()) for one in lines]
    )


def _values_now(check: Recheck) -> np.ndarray:
    known = check.now and check.now.segments.unseen
    return known.value if known else np.full(len(check.rows.rows), np.nan)
