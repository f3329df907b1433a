"""Blended rows in SQL: each class's probability, or the number, as a flat sum over the tree's questions."""

from dataclasses import dataclass, replace

import numpy as np

from dtviz.errors import DtvizError
from dtviz.export.sql_cells import BREAK, double
from dtviz.export.sql_conditions import Conditions, joined
from dtviz.tree.conditions import Condition, Range, narrowed, route

LONGEST_SUMS = 16_000_000  # characters; engines take minutes to plan more


@dataclass(frozen=True)
class _Reach:
    """How much of a row reaches a node. Lone cuts are merged by column, so depth does not lengthen it."""

    ranges: dict[int, Condition]
    blank_shares: dict[int, float]
    other_factors: tuple[str, ...] = ()

    def factors(self, conditions: Conditions) -> list[str]:
        factors = list(self.other_factors)
        for column, span in self.ranges.items():
            blank, share = conditions.blank(column), double(self.blank_shares[column])
            factors.append(f"CASE WHEN {blank} THEN {share} WHEN {conditions.holds(span)} THEN 1 ELSE 0 END")
        return factors


def all_placed(conditions: Conditions) -> str:
    """True for a row that no question divides, and which therefore follows a single path."""
    tree = conditions.tree
    ways = (route(tree, node) for node in np.flatnonzero(~tree.is_leaf).tolist())
    tests = (conditions.placed(way) for way in ways if way.blends)
    return joined(list(dict.fromkeys(tests)), " AND ")


def blended_answers(conditions: Conditions) -> list[str]:
    tree = conditions.tree
    terms: list[list[str]] = [[] for _ in tree.answers[0]]
    stack, length = [(0, _Reach({}, {}))], 0
    while stack:
        node, reach = stack.pop()
        way, children = route(tree, node), np.array(tree.children(node))
        sides, placed = conditions.taken(way), conditions.placed(way)
        shares = np.array([way.otherwise.get(branch, 0.0) for branch in range(len(children))])
        factors = reach.factors(conditions)
        from_leaves = tree.answers[children] * tree.is_leaf[children, None]
        unplaced = shares @ from_leaves if way.otherwise else tree.answers[node]
        for label in np.flatnonzero(from_leaves.any(axis=0) | (unplaced != 0)):
            answers = from_leaves[:, label]
            cases = [f"WHEN {sides[b]} THEN {double(answers[b])}" for b in np.flatnonzero(answers)]
            last = f"CASE {' '.join(cases)} WHEN {placed} THEN 0 ELSE {double(unplaced[label])} END"
            terms[label].append(joined([*factors, last], " * "))
            length += len(terms[label][-1])
        if length > LONGEST_SUMS:
            raise DtvizError("sql.too_large", leaves=tree.n_leaves)
        for branch in np.flatnonzero(~tree.is_leaf[children]).tolist():
            side = way.splits[0][branch]
            if isinstance(side, Range) and not way.splits[1:]:
                share = reach.blank_shares.get(way.column, 1.0) * shares[branch]
                onward = replace(
                    reach,
                    ranges=narrowed(reach.ranges, side),
                    blank_shares=reach.blank_shares | {way.column: share},
                )
            else:
                factor = f"CASE WHEN {sides[branch]} THEN 1 WHEN {placed} THEN 0"
                factor += f" ELSE {double(shares[branch])} END"
                onward = replace(reach, other_factors=(*reach.other_factors, factor))
            stack.append((int(children[branch]), onward))
    return [joined(own, "\n      + ").replace(BREAK, " ") or "0" for own in terms]
