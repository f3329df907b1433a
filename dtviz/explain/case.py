"""One case on its way down a tree: the answer, and the reasons for it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dtviz.data.encoding import encode
from dtviz.evaluate.policy import Policy
from dtviz.explain import words
from dtviz.explain.segments import outcome_text
from dtviz.i18n import Translator
from dtviz.i18n.numbers import percent, row_count
from dtviz.tree.conditions import Condition, OneOf, Range, Route, narrowed, route
from dtviz.tree.routing import Arrivals, arrivals, predict, single_leaves
from dtviz.tree.tree import Tree

MOST_VALUES, MOST_BLENDED = 6, 4  # named in one sentence


def asked_columns(tree: Tree) -> list[int]:
    """The columns of the tree's questions, from the top down."""
    columns = tree.splits["column"][tree.nodes["first_split"][~tree.is_leaf]]
    return list(dict.fromkeys(columns.tolist()))


def stand_in_columns(tree: Tree) -> list[int]:
    """The columns that only surrogates ask about."""
    return sorted(set(tree.asked_splits["column"].tolist()) - set(asked_columns(tree)))


@dataclass(frozen=True, eq=False)
class Case:
    plan: Policy
    values: np.ndarray  # encoded, one for each of the tree's columns

    @classmethod
    def of(cls, plan: Policy, cells: Mapping[str, Any]) -> "Case":
        """A case from its values by column name. Those left out are unknown."""
        row = pd.DataFrame([{name: cells.get(name) for name in plan.tree.schema.names}], dtype=object)
        return cls(plan, encode(plan.tree.schema, row)[:, 0])

    @property
    def tree(self) -> Tree:
        return self.plan.tree

    @property
    def figure(self) -> int | None:
        """Which figure of `line` is the answer: the number, or the outcome's rate. None for a class."""
        outcome = self.plan.segments.outcome
        return 0 if outcome is None else outcome if self.plan.for_rates else None

    @cached_property
    def leaf(self) -> int:
        """The segment that it counts in."""
        return int(single_leaves(self.tree, self._as_table)[0][0])

    @cached_property
    def line(self) -> np.ndarray:
        """The true share of each class, or the predicted number."""
        return predict(self.tree, self._as_table, self.plan.answers)[0]

    @cached_property
    def label(self) -> int:
        return int(self.tree.likeliest(predict(self.tree, self._as_table))[0])

    @cached_property
    def ends(self) -> dict[int, float]:
        """The nodes that answer, with their shares of the case, largest first. A blend has several."""
        ended: Arrivals = arrivals(self.tree, self._as_table, np.zeros(1, np.int32))
        order = np.argsort(-ended.shares, kind="stable")
        return dict(zip(ended.nodes[order].tolist(), ended.shares[order].tolist(), strict=True))

    def answer(self, t: Translator) -> str:
        if self.figure is None:
            return words.class_name(self.tree, self.label, t)
        if self.tree.schema.regression:
            return words.amount_text(self.tree, self.line[0])
        return t(
            "case.rate",
            rate=words.rate_text(self.line[self.figure]),
            outcome=outcome_text(self.plan.segments, t),
        )

    def reached(self, most: int) -> list[int]:
        """The ends or, if a blend has too many, the nodes on the way to them at the last level with few."""
        lines, shown = [self.tree.lineage(end) for end in self.ends], [0]
        for depth in range(1, max(map(len, lines))):
            level = sorted({line[min(depth, len(line) - 1)] for line in lines})
            if len(level) > most and depth > 1:
                break
            shown = level
        return shown

    def likeliest(self, most: int, t: Translator) -> list[tuple[str, float]]:
        """The classes with their probabilities, the answer first."""
        labels = [words.class_name(self.tree, label, t) for label in range(len(self.line))]
        order = sorted(range(len(labels)), key=lambda label: (label != self.label, -self.line[label]))
        return [(labels[label], float(self.line[label])) for label in order[:most]]

    def evidence(self, t: Translator) -> str:
        """Which rule answers, and the training rows behind it."""
        tree, numbers, end = self.tree, self.plan.numbers, next(iter(self.ends))
        if len(self.ends) > 1:
            parts = [
                t("case.part", rule=numbers[node], share=percent(share), answer=words.answer_text(tree, node))
                for node, share in list(self.ends.items())[:MOST_BLENDED]
            ]
            rows = row_count(tree.rows[list(self.ends)].sum())
            return t(
                f"case.blend{'_of_many' if len(self.ends) > MOST_BLENDED else ''}",
                count=len(self.ends),
                rules=parts,
                rows=rows,
            )
        if not tree.sizes[end]:
            return t("case.empty_rule", rule=numbers[end])
        kind, label = (
            "number" if tree.schema.regression else "class",
            self.label if self.figure is None else self.figure,
        )
        texts = "case" if tree.schema.weight is None else "weights"
        return t(
            f"{texts}.{'rule' if tree.is_leaf[end] else 'node'}_{kind}",
            share="" if tree.schema.regression else words.rate_text(self.plan.answers[end, label]),
            rule=numbers[end],
            rows=row_count(tree.rows[end]),
            agreeing=row_count(0 if tree.schema.regression else tree.counts[end, label]),
            answer="" if tree.schema.regression else words.class_name(tree, label, t),
        )

    def reasons(self, t: Translator) -> str:
        """What is known of the case and led it here, in one sentence."""
        tree, met = self.tree, dict[int, Condition]()
        for node, branch in self._steps:
            way = route(tree, node)
            if way.test_for(self.values) == 0:
                side = way.splits[0][branch]
                # The case's own category reads better than its whole group, unless that is a range.
                if not (isinstance(side, Range) or tree.schema.columns[way.column].ranked):
                    side = OneOf(way.column, (int(self.values[way.column]),))
                met = narrowed(met, replace(side, blank=False))
            elif self._is_named_blank(way):
                met[way.column] = OneOf(way.column, (), blank=True)
        parts = [self._condition(condition, t) for condition in met.values()]
        conditions = t("words.and").join(filter(None, [t("case.comma").join(parts[:-1]), *parts[-1:]]))
        key = "case.because" if met else "case.nothing_known" if len(tree) > 1 else "case.no_question"
        return t(key, answer=self.answer(t), conditions=conditions)

    def unknowns(self, t: Translator) -> list[str]:
        """What the tree did at each question that the case could not answer."""
        return list(dict.fromkeys(self._unknowns(t)))

    def _unknowns(self, t: Translator) -> Iterator[str]:
        tree, blended = self.tree, list[Route]()
        for node in sorted(
            {node for end in self.ends for node in tree.lineage(end) if not tree.is_leaf[node]}
        ):
            way = route(tree, node)
            test = way.test_for(self.values)
            if test is None and way.blends:
                blended.append(way)
            elif test != 0 and not self._is_named_blank(way):
                yield self._unknown(node, way, test, t)
        subjects = list(dict.fromkeys(self._subject(way, t) for way in blended))
        if len(subjects) > 2:
            names = dict.fromkeys(tree.schema.names[way.column] for way in blended)
            yield t("case.unknown.blended_many", columns=list(names))
        else:
            yield from (t("case.unknown.blended", subject=subject) for subject in subjects)

    def _is_named_blank(self, way: Route) -> bool:
        return math.isnan(self.values[way.column]) and any(side.blank for side in way.splits[0])

    def _unknown(self, node: int, way: Route, test: int | None, t: Translator) -> str:
        sides = () if test is None else way.splits[test]
        holding = (branch for branch, side in enumerate(sides) if side.holds(self.values[side.column]))
        branch = next(holding, way.default_branch)
        if branch is None:
            return t("case.unknown.stopped", subject=self._subject(way, t))
        rows = self.tree.rows[self.tree.children(node)]
        how = "stand_in" if sides else "majority" if rows[branch] == rows.max() else "set_branch"
        return t(
            f"case.unknown.{how}",
            subject=self._subject(way, t),
            stand_in=sides and self._condition(sides[branch], t, MOST_VALUES),
            condition=self._condition(way.splits[0][branch], t, MOST_VALUES),
        )

    def _condition(self, condition: Condition, t: Translator, most: int | None = None) -> str:
        """A case of 2.3 is not "up to 2", so it gets the exact threshold."""
        column, value = self.tree.schema.columns[condition.column], self.values[condition.column]
        exact = column.edges is not None or not (math.isnan(value) or column.is_usual(value))
        return words.condition_text(self.tree, condition, t, most, exact=exact)

    def _subject(self, way: Route, t: Translator) -> str:
        column, value = self.tree.schema.columns[way.column], self.values[way.column]
        if math.isnan(value):
            return t("case.subject.blank", column=column.name)
        return t("case.subject.new_here", column=column.name, value=words.code_name(column, int(value), t))

    @cached_property
    def _steps(self) -> list[tuple[int, int]]:
        """The nodes that the whole case passes, each with the branch that it takes."""
        tree = self.tree
        lines = zip(*(tree.lineage(end) for end in self.ends), strict=False)
        shared = [nodes[0] for nodes in lines if len(set(nodes)) == 1]
        return [(tree.parent(node), tree.branch(node)) for node in shared[1:]]

    @property
    def _as_table(self) -> np.ndarray:
        return np.ascontiguousarray(self.values, np.float64).reshape(-1, 1)
