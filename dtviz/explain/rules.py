"""A tree as numbered rules, one for each leaf from left to right, with where blanks go."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dtviz.data.dataset import Dataset
from dtviz.explain import words
from dtviz.i18n import Translator
from dtviz.i18n.numbers import percent, row_count
from dtviz.project import Project
from dtviz.tree.conditions import Condition, branch_condition, leaf_conditions
from dtviz.tree.routing import arrivals, chunks
from dtviz.tree.split import Groups, Split, Surrogate
from dtviz.tree.tree import Tree


def first_rules(tree: Tree) -> np.ndarray:
    """For each node, the number of the first rule at or under it. Rules count from 1."""
    leaves, first = tree.total_at_leaves(1.0).astype(np.int64), np.ones(len(tree), np.int64)
    before = np.cumsum(leaves) - leaves
    for level in tree.levels[1:]:
        parents = tree.nodes["parent"][level]
        first[level] = first[parents] + before[level] - before[tree.nodes["first_child"][parents]]
    return first


def stand_in_condition(surrogate: Surrogate, branch: int) -> Condition:
    """What a surrogate asks of the rows that it sends down a branch."""
    return branch_condition(surrogate.split, surrogate.to.index(branch))


@dataclass(frozen=True, eq=False)
class Rules:
    tree: Tree
    test: Dataset | None = None

    @classmethod
    def of(cls, project: Project) -> "Rules":
        return project.remember("rules", project.key, lambda: cls(project.tree, project.test_rows))

    @cached_property
    def conditions(self) -> dict[int, list[Condition]]:
        """By leaf, in the order of the rules."""
        return leaf_conditions(self.tree)

    @cached_property
    def numbers(self) -> np.ndarray:
        return first_rules(self.tree)

    @cached_property
    def tested(self) -> tuple[np.ndarray, np.ndarray]:
        """For each node, the test rows that end there, and the share that it gets right or their mean."""
        assert self.test is not None
        tree, rows, total = self.tree, np.zeros(len(self.tree)), np.zeros(len(self.tree))
        for chunk in chunks(len(self.test)):
            ended = arrivals(tree, self.test.values, chunk)
            truth = self.test.target[ended.rows]
            amounts = truth if tree.schema.regression else truth == tree.labels[ended.nodes]
            rows += np.bincount(ended.nodes, ended.shares, len(tree))
            total += np.bincount(ended.nodes, ended.shares * amounts, len(tree))
        return rows, total / np.where(rows > 0, rows, np.nan)

    def text(self, t: Translator) -> str:
        lines = [self._line(leaf, t) for leaf in self.conditions]
        if len(self.tree) > 1:
            lines += ["", *self.blank_notes(t)]
        return "\n".join(lines) + "\n"

    def frame(self, t: Translator, most: int | None = None, most_values: int | None = None) -> pd.DataFrame:
        """A line for each rule, or for the `most` largest. The headings are under `rules.column`."""
        tree, leaves = self.tree, np.array(list(self.conditions))
        leaves = leaves[np.sort(np.argsort(-tree.rows[leaves], kind="stable")[:most])]
        regression = tree.schema.regression
        columns = {
            "rule": self.numbers[leaves],
            "conditions": [self._condition(leaf, t, most_values) for leaf in leaves],
            "answer": tree.answers[leaves, 0] if regression else [words.answer_text(tree, n) for n in leaves],
            "rows": tree.rows[leaves],
        }
        if not regression:
            columns["rate"] = [words.answer_share(tree, n) if tree.rows[n] else np.nan for n in leaves]
        if self.test is not None:
            rows, outcome = self.tested
            columns |= {
                "test_rows": rows[leaves],
                "test_mean" if regression else "test_rate": outcome[leaves],
            }
        return pd.DataFrame(columns | {"blanks": [self._blanks_taken(leaf, t) for leaf in leaves]})

    def blank_policy(self, t: Translator) -> str:
        return t(f"rules.blanks.{self.tree.style.algorithm}")

    def blank_notes(self, t: Translator) -> Iterator[str]:
        """The algorithm's way with blanks and then, under CART, the stand-ins of each question."""
        yield self.blank_policy(t)
        tree = self.tree
        if tree.style.algorithm != "cart":
            return
        inner, leaves = np.flatnonzero(~tree.is_leaf), tree.total_at_leaves(1.0)
        for node in inner[np.argsort(self.numbers[inner], kind="stable")].tolist():
            split, stays = tree.split(node), tree.fallback[node] < 0
            side = 0 if stays else int(tree.fallback[node])
            stand_ins = [
                words.condition_text(tree, stand_in_condition(surrogate, side), t)
                for surrogate in tree.surrogates(node)
            ]
            yield t(
                f"rules.blanks.{'stand_ins_' if stand_ins else ''}{'stay' if stays else 'follow'}",
                first=self.numbers[node],
                last=self.numbers[node] + int(leaves[node]) - 1,
                column=tree.schema.names[split.column],
                condition=words.condition_text(tree, branch_condition(split, side), t),
                stand_ins=t("rules.separator").join(stand_ins),
                answer=words.answer_text(tree, node),
            )

    def _condition(self, leaf: int, t: Translator, most_values: int | None = None) -> str:
        parts = (words.condition_text(self.tree, part, t, most_values) for part in self.conditions[leaf])
        return t("words.and").join(parts) or t("words.root")

    def _line(self, leaf: int, t: Translator) -> str:
        tree = self.tree
        kind = "number" if tree.schema.regression else "class"
        rows, rate = (
            row_count(tree.rows[leaf]),
            0.0 if tree.schema.regression else words.answer_share(tree, leaf),
        )
        evidence = [t(f"rules.training_{kind if tree.rows[leaf] else 'none'}", rows=rows, rate=percent(rate))]
        if self.test is not None:
            count, outcome = (float(array[leaf]) for array in self.tested)
            shown = words.target_text(tree, outcome) if tree.schema.regression else percent(outcome)
            evidence.append(
                t(f"rules.test_{kind if count else 'none'}", rows=row_count(count), outcome=shown)
            )
        line = t(
            "rules.rule" if leaf else "rules.only_rule",
            number=self.numbers[leaf],
            conditions=self._condition(leaf, t),
            target=tree.schema.target,
            answer=words.answer_text(tree, leaf),
            evidence=t("rules.separator").join(evidence),
        )
        return " ".join(line.splitlines())

    @cached_property
    def _blank_shares(self) -> list[dict[int, float]]:
        """For each node and each column asked on the way, how much of a blank comes this way by default."""
        tree, shares = self.tree, [dict[int, float]()]
        for node in np.flatnonzero(~tree.is_leaf).tolist():
            split = tree.split(node)
            for branch, child in enumerate(tree.children(node)):
                share = (
                    tree.weight[child] / tree.weight[node]
                    if tree.style.blends
                    else branch == blank_branch(tree, node, split)
                )
                shares.append(
                    shares[node] | {split.column: shares[node].get(split.column, 1.0) * float(share)}
                )
        return shares

    def _blanks_taken(self, leaf: int, t: Translator) -> str:
        names = self.tree.schema.names
        taken = [
            t("rules.blanks.part", column=names[column], share=percent(share)) if share < 1 else names[column]
            for column, share in self._blank_shares[leaf].items()
            if share
        ]
        return t.join(taken)


def blank_branch(tree: Tree, node: int, split: Split) -> int:
    """The branch of a blank that no surrogate places; -1 if the node answers or blends."""
    column = tree.schema.columns[split.column]
    if not column.blank_branch:
        return int(tree.fallback[node])
    if isinstance(split, Groups):
        return next((side for side, group in enumerate(split.groups) if column.n_codes - 1 in group), -1)
    return column.n_codes - 1
