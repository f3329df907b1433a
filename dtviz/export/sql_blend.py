"""C4.5 in SQL for rows with blanks: each class's probability as a flat sum over the tree's questions."""

from dataclasses import dataclass, replace

import numpy as np

from dtviz.errors import DtvizError
from dtviz.export.sql_conditions import Conditions, double, joined
from dtviz.tree.conditions import Condition, Range, branch_condition, narrowed
from dtviz.tree.split import Cut

LONGEST_SUMS = 16_000_000  # characters; engines take minutes to plan more


@dataclass(frozen=True)
class _Way:
    """How much of a row reaches a node. Cuts are merged by column, so depth does not lengthen it."""

    ranges: dict[int, Condition]
    blank_shares: dict[int, float]
    category_factors: tuple[str, ...] = ()

    def factors(self, conditions: Conditions) -> list[str]:
        factors = list(self.category_factors)
        for column, span in self.ranges.items():
            assert isinstance(span, Range)
            ends = ((span.low, True), (span.high, False))
            inside = " AND ".join(
                conditions.side_of(column, end, above) for end, above in ends if end is not None
            )
            blank, share = conditions.blank(column), double(self.blank_shares[column])
            factors.append(f"CASE WHEN {blank} THEN {share} WHEN {inside} THEN 1 ELSE 0 END")
        return factors


def all_placed(conditions: Conditions) -> str:
    """True for a row that every question can place, and which therefore follows a single path."""
    tree = conditions.tree
    tests = (conditions.placed(tree.split(node)) for node in np.flatnonzero(~tree.is_leaf).tolist())
    return joined(list(dict.fromkeys(tests)), " AND ")


def blended_probabilities(conditions: Conditions) -> list[str]:
    tree = conditions.tree
    terms: list[list[str]] = [[] for _ in tree.schema.class_labels]
    stack, length = [(0, _Way({}, {}))], 0
    while stack:
        node, way = stack.pop()
        split, children = tree.split(node), np.array(tree.children(node))
        sides, placed = conditions.sides(split), conditions.placed(split)
        shares = tree.weight[children] / tree.weight[node]
        factors = way.factors(conditions)
        from_leaves = tree.answers[children] * tree.is_leaf[children, None]
        for label in np.flatnonzero(from_leaves.any(axis=0)):
            answers = from_leaves[:, label]
            cases = [f"WHEN {sides[b]} THEN {double(answers[b])}" for b in np.flatnonzero(answers)]
            last = f"CASE {' '.join(cases)} WHEN {placed} THEN 0 ELSE {double(shares @ answers)} END"
            terms[label].append(joined([*factors, last], " * "))
            length += len(terms[label][-1])
        if length > LONGEST_SUMS:
            raise DtvizError("sql.too_large", leaves=tree.n_leaves)
        for branch in np.flatnonzero(~tree.is_leaf[children]).tolist():
            if isinstance(split, Cut):
                share = way.blank_shares.get(split.column, 1.0) * shares[branch]
                ranges = narrowed(way.ranges, branch_condition(split, branch))
                onward = replace(way, ranges=ranges, blank_shares=way.blank_shares | {split.column: share})
            else:
                factor = f"CASE WHEN {sides[branch]} THEN 1 WHEN {placed} THEN 0"
                factor += f" ELSE {double(shares[branch])} END"
                onward = replace(way, category_factors=(*way.category_factors, factor))
            stack.append((int(children[branch]), onward))
    return [joined(own, "\n      + ") or "0" for own in terms]
