"""One case on its way down a tree: the answer, and the reasons for it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dtviz.data.encoding import encode
from dtviz.explain import words
from dtviz.explain.rules import first_rules, stand_in_condition
from dtviz.i18n import Translator
from dtviz.i18n.numbers import percent, row_count
from dtviz.tree.conditions import Condition, OneOf, branch_condition, narrowed
from dtviz.tree.routing import Arrivals, arrivals, predict
from dtviz.tree.split import Cut, Groups, Split
from dtviz.tree.tree import Tree

MOST_VALUES, MOST_BLENDED = 6, 4  # named in one sentence


def asked_columns(tree: Tree) -> list[int]:
    """The columns of the tree's questions, from the top down."""
    columns = tree.tests["column"][tree.nodes["first_test"][~tree.is_leaf]]
    return list(dict.fromkeys(columns.tolist()))


def stand_in_columns(tree: Tree) -> list[int]:
    """The columns that only surrogates ask about."""
    tree = tree.with_surrogates
    inner = tree.nodes[~tree.is_leaf]
    counts = inner["n_tests"]
    tests = np.repeat(inner["first_test"] - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
    return sorted(set(tree.tests["column"][tests].tolist()) - set(asked_columns(tree)))


def can_place(split: Split, values: np.ndarray) -> bool:
    value = values[split.column]
    return (
        any(value in group for group in split.groups) if isinstance(split, Groups) else not math.isnan(value)
    )


@dataclass(frozen=True, eq=False)
class Case:
    tree: Tree
    values: np.ndarray  # encoded, one for each of the tree's columns

    @classmethod
    def of(cls, tree: Tree, cells: Mapping[str, Any]) -> "Case":
        """A case from its values by column name. Those left out are unknown."""
        row = pd.DataFrame([{name: cells.get(name) for name in tree.schema.names}], dtype=object)
        return cls(tree, encode(tree.schema, row)[:, 0])

    @cached_property
    def line(self) -> np.ndarray:
        """The class probabilities, or the predicted number."""
        return predict(self.tree, self._as_table)[0]

    @cached_property
    def label(self) -> int:
        return int(self.tree.likeliest(self.line[None])[0])

    @cached_property
    def ends(self) -> dict[int, float]:
        """The nodes that answer, with their shares of the case, largest first. Only C4.5 has several."""
        ended: Arrivals = arrivals(self.tree, self._as_table, np.zeros(1, np.int32))
        order = np.argsort(-ended.shares, kind="stable")
        return dict(zip(ended.nodes[order].tolist(), ended.shares[order].tolist(), strict=True))

    @property
    def answer(self) -> str:
        schema = self.tree.schema
        return (
            words.target_text(self.tree, self.line[0])
            if schema.regression
            else schema.class_labels[self.label]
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

    def likeliest(self, most: int) -> list[tuple[str, float]]:
        """The classes with their probabilities, the answer first."""
        labels = self.tree.schema.class_labels
        order = sorted(range(len(labels)), key=lambda label: (label != self.label, -self.line[label]))
        return [(labels[label], float(self.line[label])) for label in order[:most]]

    def evidence(self, t: Translator) -> str:
        """Which rule answers, and the training rows behind it."""
        tree, numbers, end = self.tree, first_rules(self.tree), next(iter(self.ends))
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
        if not tree.rows[end]:
            return t("case.empty_rule", rule=numbers[end])
        kind = "number" if tree.schema.regression else "class"
        return t(
            f"case.{'rule' if tree.is_leaf[end] else 'node'}_{kind}",
            rule=numbers[end],
            rows=row_count(tree.rows[end]),
            agreeing=row_count(0 if tree.schema.regression else tree.statistics[end, self.label]),
            answer=self.answer,
        )

    def reasons(self, t: Translator) -> str:
        """What is known of the case and led it here, in one sentence."""
        tree, met = self.tree, dict[int, Condition]()
        for node, branch in self._steps:
            if can_place(split := tree.split(node), self.values):
                # The case's own category reads better than the whole group that it is in.
                own = (
                    None if isinstance(split, Cut) else OneOf(split.column, (int(self.values[split.column]),))
                )
                met = narrowed(met, own or branch_condition(split, branch))
        parts = [words.condition_text(tree, condition, t) for condition in met.values()]
        conditions = t("words.and").join(filter(None, [t("case.comma").join(parts[:-1]), *parts[-1:]]))
        key = "case.because" if met else "case.nothing_known" if len(tree) > 1 else "case.no_question"
        return t(key, answer=self.answer, conditions=conditions)

    def unknowns(self, t: Translator) -> list[str]:
        """What the tree did at each question that the case could not answer."""
        return list(dict.fromkeys(self._unknowns(t)))

    def _unknowns(self, t: Translator) -> Iterator[str]:
        tree = self.tree
        if tree.style.blends:
            passed = {node for end in self.ends for node in tree.lineage(end)[:-1]}
            splits = [split for split in map(tree.split, sorted(passed)) if not can_place(split, self.values)]
            subjects = list(dict.fromkeys(self._subject(split, t) for split in splits))
            if len(subjects) > 2:
                names = dict.fromkeys(tree.schema.names[split.column] for split in splits)
                yield t("case.unknown.blended_many", columns=list(names))
            else:
                yield from (t("case.unknown.blended", subject=subject) for subject in subjects)
            return
        for node, branch in self._steps:
            if can_place(split := tree.split(node), self.values):
                continue
            stand_in = next((s for s in tree.surrogates(node) if can_place(s.split, self.values)), None)
            asked = stand_in and words.condition_text(
                tree, stand_in_condition(stand_in, branch), t, MOST_VALUES
            )
            yield t(
                "case.unknown.stand_in" if stand_in else "case.unknown.majority",
                subject=self._subject(split, t),
                stand_in=asked,
                condition=words.condition_text(tree, branch_condition(split, branch), t, MOST_VALUES),
            )
        if not tree.is_leaf[end := next(iter(self.ends))]:
            yield t("case.unknown.stopped", subject=self._subject(tree.split(end), t))

    def _subject(self, split: Split, t: Translator) -> str:
        column, value = self.tree.schema.columns[split.column], self.values[split.column]
        if isinstance(split, Cut) or math.isnan(value):
            return t("case.subject.blank", column=column.name)
        return t("case.subject.new_here", column=column.name, value=words.code_label(column, int(value), t))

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
