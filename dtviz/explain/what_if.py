"""The fewest changes to a case that make the tree answer otherwise. Each is checked by predicting it."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Decimal
from itertools import islice

import numpy as np

from dtviz.explain import words
from dtviz.explain.case import Case
from dtviz.i18n import Translator
from dtviz.tree.conditions import Condition, OneOf, Range, bounds_on, branch_condition, narrowed, route
from dtviz.tree.routing import predict
from dtviz.tree.tree import Tree

LEAVES_TRIED, CUTS_TRIED, MOST_OFFERED = 60, 400, 3
Changes = dict[int, float]  # new encoded values by column


@dataclass(frozen=True, eq=False)
class Alternative:
    before: Case
    changes: Changes

    @property
    def after(self) -> Case:
        return Case(self.before.plan, _changed(self.before, [self.changes])[:, 0])

    def sentence(self, t: Translator) -> str:
        tree, old = self.before.tree, self.before.values
        parts = [
            t(
                "what_if.change",
                column=t.name(tree.schema.names[column]),
                new=_shown(tree, column, value, t),
                old=_shown(tree, column, old[column], t),
            )
            for column, value in self.changes.items()
        ]
        return t("what_if.sentence", changes=t("what_if.and").join(parts), answer=self.after.answer(t))


def alternatives(case: Case) -> list[Alternative]:
    """Ways to another class with the fewest changes. For a number or a rate: the best single change each way.

    Every single change is tried. Larger sets come from the leaves whose conditions the case breaks least.
    """
    tree, singles = case.tree, list(_single_changes(case))
    if not singles:
        return []
    if case.figure is not None:
        shifts = (
            predict(tree, _changed(case, singles), case.plan.answers)[:, case.figure] - case.line[case.figure]
        )
        moved = [int(shifts.argmax())] * int(shifts.max() > 0) + [int(shifts.argmin())] * int(
            shifts.min() < 0
        )
        return [Alternative(case, singles[index]) for index in moved]
    found = _effective(case, singles)
    if not found:
        found = [_trimmed(case, changes) for changes in _effective(case, list(_toward_leaves(case)))]
    fewest = min(map(len, found), default=0)
    offered: dict[object, Changes] = {}
    for changes, label in zip(found, _labels(case, found), strict=True):
        if len(changes) == fewest:
            offered.setdefault((frozenset(changes), label), changes)
    return [Alternative(case, changes) for changes in islice(offered.values(), MOST_OFFERED)]


def _changed(case: Case, trials: list[Changes]) -> np.ndarray:
    values = np.repeat(case.values[:, None], len(trials), axis=1)
    for trial, changes in enumerate(trials):
        values[list(changes), trial] = list(changes.values())
    return values


def _labels(case: Case, trials: list[Changes]) -> list[int]:
    return case.tree.likeliest(predict(case.tree, _changed(case, trials))).tolist() if trials else []


def _effective(case: Case, trials: list[Changes]) -> list[Changes]:
    return [
        changes for changes, label in zip(trials, _labels(case, trials), strict=True) if label != case.label
    ]


def _trimmed(case: Case, changes: Changes) -> Changes:
    """Drop what is not needed: a blank may get there by itself."""
    while smaller := _effective(case, [{c: v for c, v in changes.items() if c != gone} for gone in changes]):
        changes = smaller[0]
    return changes


def _single_changes(case: Case) -> Iterator[Changes]:
    """Every category, and a value in every range between a column's cuts; the nearest first."""
    tree = case.tree
    passed = sorted({node for end in case.ends for node in tree.lineage(end) if not tree.is_leaf[node]})
    ways = [route(tree, node) for node in passed]
    # A change matters only if some test on the present path asks about its column.
    asked = [*(way.column for way in ways), *(sides[0].column for way in ways for sides in way.splits)]
    for position in dict.fromkeys(asked):
        column, now = tree.schema.columns[position], case.values[position]
        if not column.continuous:
            codes = range(column.n_codes - column.blank_branch)
            yield from ({position: float(code)} for code in sorted(codes, key=lambda code: abs(code - now)))
            continue
        cuts = bounds_on(tree, position)
        ends, here = [None, *cuts, None], int(np.searchsorted([cut.threshold for cut in cuts], now))
        nearest = sorted(range(len(cuts) + 1), key=lambda span: abs(span - here))[:CUTS_TRIED]
        inside = (_inside(tree, Range(position, ends[span], ends[span + 1]), now) for span in nearest)
        values = [value for value in inside if value is not None]
        # Between two close cuts there may be only 11.5 months, where 11 would do as well.
        yield from ({position: v} for v in sorted(values, key=lambda v: _decimals(v) > _decimals(now)))


def _toward_leaves(case: Case) -> Iterator[Changes]:
    """The changes that reach the leaves of other classes, searched in order of how many there are."""
    tree, found = case.tree, 0
    others = tree.total_at_leaves((tree.labels != case.label).astype(float)) > 0
    waiting: list[tuple[int, int, int, dict[int, Condition]]] = [(0, 0, 0, {})]
    while waiting and found < LEAVES_TRIED:
        *_, node, conditions = heapq.heappop(waiting)
        if tree.is_leaf[node]:
            broken = [condition for condition in conditions.values() if not _holds(case, condition)]
            values = {c.column: _inside(tree, c, case.values[c.column]) for c in broken}
            if None not in values.values():
                found += 1
                yield {column: value for column, value in values.items() if value is not None}
            continue
        split = tree.split(node)
        for branch, child in enumerate(tree.children(node)):
            if others[child]:
                onward = narrowed(conditions, branch_condition(split, branch))
                broken = [condition for condition in onward.values() if not _holds(case, condition)]
                known = sum(not math.isnan(case.values[condition.column]) for condition in broken)
                heapq.heappush(waiting, (known, len(broken), child, onward))


def _holds(case: Case, condition: Condition) -> bool:
    value = case.values[condition.column]
    return condition.blank if math.isnan(value) else condition.holds(value)


def _inside(tree: Tree, condition: Condition, now: float) -> float | None:
    """A value that meets the condition: near the present one, and with no more decimals than it takes."""
    if isinstance(condition, OneOf):
        is_level = tree.schema.columns[condition.column].ranked and not math.isnan(now)
        return min(
            map(float, condition.codes), key=lambda code: abs(code - now) if is_level else 0, default=None
        )
    column = tree.schema.columns[condition.column]
    from_above = condition.low is None or (condition.high is not None and now > condition.high.threshold)
    end = condition.high if from_above else condition.low
    if end is None:
        return None
    edge = end.threshold
    if column.kind == "date":
        steps = [Decimal(column.step)] if column.step else [Decimal(1), Decimal("1e-6")]
    else:
        # A threshold is a midpoint, which can have one more decimal than the values have.
        decimals = max(_decimals(edge) - 1, 0 if math.isnan(now) else _decimals(now))
        decimals = min(decimals, max(3 - Decimal(edge).adjusted(), 0))  # four digits are enough to start with
        steps = [Decimal(10) ** -places for places in range(decimals, decimals + 17)]
    for step in steps:
        below = (Decimal(repr(edge)) / step).to_integral_value(ROUND_FLOOR) * step
        for value in (float(below), float(below - step if from_above else below + step)):
            if condition.holds(value):
                return value
    return None


def _decimals(value: float) -> int:
    return (
        max(-int(Decimal(repr(float(value))).normalize().as_tuple().exponent), 0)
        if math.isfinite(value)
        else 0
    )


def _shown(tree: Tree, position: int, value: float, t: Translator) -> str:
    column = tree.schema.columns[position]
    if math.isnan(value):
        return t("predict.unknown")
    return column.show(value) if column.continuous else words.code_name(column, int(value), t)
