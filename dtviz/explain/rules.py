"""A tree as numbered rules, one for each leaf, with where blanks go."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dtviz.cache import cached
from dtviz.data.dataset import Dataset
from dtviz.evaluate.policy import Policy, policy
from dtviz.explain import words
from dtviz.explain.segments import outcome_text
from dtviz.explain.weighting import weighting_notes
from dtviz.i18n import Translator
from dtviz.i18n.numbers import percent, row_count
from dtviz.project import Project
from dtviz.tree.conditions import Condition, Route, Sides, leaf_conditions, route
from dtviz.tree.layout import BY_SHARE, STAYS
from dtviz.tree.routing import all_arrivals
from dtviz.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class RuleBook:
    plan: Policy
    test: Dataset | None = None

    @staticmethod
    @cached
    def of(project: Project) -> "RuleBook":
        return RuleBook(policy(project), project.test_rows)

    @property
    def tree(self) -> Tree:
        return self.plan.tree

    @property
    def outcome(self) -> int | None:
        """In a tree for rates, the class whose rate a rule gives in place of an answer."""
        return self.plan.segments.outcome if self.plan.for_rates else None

    @cached_property
    def conditions(self) -> dict[int, list[Condition]]:
        """By leaf, in the order of the rules."""
        return dict(sorted(leaf_conditions(self.tree).items(), key=lambda pair: self.plan.numbers[pair[0]]))

    @cached_property
    def tested(self) -> tuple[np.ndarray, np.ndarray] | None:
        """By node: the test rows that end there, and their rate, their mean or the share that is right."""
        tree, found, (rows, weight, total) = self.tree, self.plan.segments, np.zeros((3, len(self.tree)))
        if self.plan.for_rates and (unseen := found.unseen) is not None:
            rows[found.leaves], weight[found.leaves], total[found.leaves] = (
                unseen.rows,
                unseen.weight,
                unseen.total,
            )
        elif self.test is None:
            return None
        else:
            for ended in all_arrivals(tree, self.test.values):
                truth = self.test.target[ended.rows]
                amounts = truth if tree.schema.regression else truth == tree.labels[ended.nodes]
                rows += np.bincount(ended.nodes, ended.shares, len(tree))
                weights = ended.shares * self.test.unit_weights[ended.rows]
                weight += np.bincount(ended.nodes, weights, len(tree))
                total += np.bincount(ended.nodes, weights * amounts, len(tree))
        return np.where(weight > 0, rows, 0.0), total / np.where(weight > 0, weight, np.nan)

    def text(self, t: Translator) -> str:
        """Programs read this text, so it has signs and exact thresholds, and no thousands separators."""
        t = t.as_in_file()
        lines = [self._line(leaf, t) for leaf in self.conditions]
        if notes := [*weighting_notes(self.tree, t, self.test), *self.blank_notes(t)]:
            lines += ["", *notes]
        return "\n".join(lines) + "\n"

    def frame(self, t: Translator, most: int | None = None, most_values: int | None = None) -> pd.DataFrame:
        """A line for each rule, or for the `most` largest. `heading` names its columns."""
        tree, plan, leaves, t = self.tree, self.plan, np.array(list(self.conditions)), t.as_in_file()
        leaves = leaves[np.sort(np.argsort(-tree.rows[leaves], kind="stable")[:most])]
        columns: dict[str, object] = {
            "rule": plan.numbers[leaves],
            **({"name": [plan.names.get(leaf, "") for leaf in leaves]} if plan.names else {}),
            "conditions": [self._condition(leaf, t, most_values) for leaf in leaves],
        }
        if tree.schema.regression:
            columns["answer"] = tree.answers[leaves, 0]
        elif self.outcome is None:
            columns["answer"] = [words.answer_text(tree, leaf) for leaf in leaves]
        if plan.decision:
            columns["action"] = [plan.actions.get(leaf, "") for leaf in leaves]
        columns["rows"] = tree.rows[leaves]
        if not tree.schema.regression:
            columns["rate"] = [self._rate(leaf) if tree.rows[leaf] else np.nan for leaf in leaves]
        if self.tested is not None:
            columns |= {"test_rows": self.tested[0][leaves], f"test_{plan.measure}": self.tested[1][leaves]}
        return pd.DataFrame(columns | {"blanks": [self._blanks_taken(leaf, t) for leaf in leaves]})

    def _rate(self, leaf: int) -> float:
        return words.answer_share(self.tree, leaf) if self.outcome is None else float(self.plan.values[leaf])

    def heading(self, name: str, t: Translator) -> str:
        if self.outcome is None or not name.endswith("rate"):
            return t(f"rules.column.{name}")
        return t(f"rules.column.outcome_{name}", label=self.tree.schema.class_labels[self.outcome])

    def blank_policy(self, t: Translator) -> str:
        """What happens to a blank, in general. A single leaf has nothing to say."""
        return t(f"rules.blanks.{self._policy}") if len(self.tree) > 1 else ""

    def blank_notes(self, t: Translator) -> Iterator[str]:
        """The policy and then, where questions differ, what each does with a blank."""
        tree, t = self.tree, t.as_in_file()
        yield from filter(None, [self.blank_policy(t)])
        if self._policy in ("by_share", "own_branch"):
            return
        inner, leaves = np.flatnonzero(~tree.is_leaf), tree.total_at_leaves(1.0)
        across = self.plan.numbers[tree.is_leaf][np.argsort(tree.first_rules[tree.is_leaf])].tolist()
        for node in inner[np.argsort(tree.first_rules[inner], kind="stable")].tolist():
            way = route(tree, node)
            branch = self._blank_branch(way)
            first = tree.first_rules[node] - 1
            facts = {
                "rules": words.numbers_text(across[first : first + int(leaves[node])], t),
                "column": tree.schema.names[way.column],
                "condition": words.condition_text(tree, way.splits[0][branch or 0], t, exact=True),
                "stand_ins": t("rules.separator").join(
                    self._stand_in(sides, branch, t) for sides in way.splits[1:]
                ),
                "answer": words.answer_text(tree, node, exact=True),
            }
            column = tree.schema.columns[way.column]
            if self._named_blank_branch(way) is not None:  # the rules themselves say it
                is_apart = column.merged or not column.blank_branch  # or a new category is a blank
                keys = ["new"] * (column.kind == "category" and is_apart and way.default_branch is not None)
                side = way.splits[0][way.default_branch or 0]
                facts["condition"] = words.condition_text(tree, side, t, exact=True)
            elif self._policy == "surrogates":
                keys = ["stand_ins_" * bool(way.splits[1:]) + ("stay" if branch is None else "follow")]
            else:
                keys = ["stand_ins"] * bool(way.splits[1:])
                keys.append("follow" if branch is not None else "share" if way.blends else "answers")
            yield from (t(f"rules.blanks.{key}", **facts) for key in keys)

    @cached_property
    def _policy(self) -> str:
        inner = self.tree.nodes[~self.tree.is_leaf]
        blanks, asks = inner["blanks"], inner["asks_surrogates"]
        holds = {
            "surrogates": asks & (blanks != BY_SHARE) & (inner["n_children"] == 2),
            "by_share": ~asks & (blanks == BY_SHARE),
            "own_branch": ~asks & (blanks == STAYS),
            "one_branch": ~asks & (blanks >= 0),
        }
        return next((policy for policy, nodes in holds.items() if nodes.all()), "mixed")

    def _stand_in(self, sides: Sides, branch: int | None, t: Translator) -> str:
        """Where all questions have two sides, one side says it all."""
        named = [sides[branch or 0]] if self._policy == "surrogates" else sides
        return " | ".join(words.condition_text(self.tree, side, t, exact=True) for side in named)

    def _blank_branch(self, way: Route) -> int | None:
        """The one branch of a blank that no surrogate places. It may be a category of its own."""
        named = self._named_blank_branch(way)
        return way.default_branch if named is None else named

    def _named_blank_branch(self, way: Route) -> int | None:
        column = self.tree.schema.columns[way.column]
        own = (
            b
            for b, side in enumerate(way.splits[0])
            if side.blank or (column.blank_branch and side.holds(column.n_codes - 1))
        )
        return next(own, None)

    def _condition(self, leaf: int, t: Translator, most: int | None = None, *, exact: bool = False) -> str:
        parts = (
            words.condition_text(self.tree, part, t, most, exact=exact) for part in self.conditions[leaf]
        )
        return t("words.and").join(parts) or t("words.root")

    def _line(self, leaf: int, t: Translator) -> str:
        tree, plan, number = self.tree, self.plan, self.plan.numbers[leaf]
        kind = "number" if tree.schema.regression else "class" if self.outcome is None else "rate"

        def spelt(figure: float) -> str:
            if kind == "number":
                return words.target_text(tree, figure)
            return percent(figure) if kind == "class" else words.rate_text(figure)

        rate = spelt(0.0 if tree.schema.regression else self._rate(leaf))
        rows = row_count(tree.rows[leaf])
        evidence = [t(f"rules.training_{kind if tree.rows[leaf] else 'none'}", rows=rows, rate=rate)]
        if self.tested is not None:
            count, outcome = (float(array[leaf]) for array in self.tested)
            evidence.append(
                t(f"rules.test_{kind if count else 'none'}", rows=row_count(count), outcome=spelt(outcome))
            )
        then = f"{tree.schema.target} = {words.answer_text(tree, leaf, exact=True)}"
        line = t(
            "rules.rule" if leaf else "rules.only_rule",
            number=t("rules.named", number=number, name=plan.names[leaf]) if leaf in plan.names else number,
            conditions=self._condition(leaf, t, exact=True),
            then=t("rules.rate", rate=rate, outcome=outcome_text(plan.segments, t))
            if kind == "rate"
            else then,
            evidence=t("rules.separator").join(evidence),
        )
        return " ".join((f"{line} → {plan.actions[leaf]}" if leaf in plan.actions else line).splitlines())

    @cached_property
    def _blank_shares(self) -> list[dict[int, float]]:
        """For each node and each column asked on the way, how much of a blank comes this way by default."""
        tree, shares = self.tree, [dict[int, float]()]
        for node in np.flatnonzero(~tree.is_leaf).tolist():
            way = route(tree, node)
            taken = way.otherwise if (branch := self._blank_branch(way)) is None else {branch: 1.0}
            so_far = shares[node].get(way.column, 1.0)
            shares += [
                shares[node] | {way.column: so_far * taken.get(b, 0.0)} for b in range(len(way.splits[0]))
            ]
        return shares

    def _blanks_taken(self, leaf: int, t: Translator) -> str:
        names = self.tree.schema.names
        taken = [
            t("rules.blanks.part", column=names[column], share=percent(share)) if share < 1 else names[column]
            for column, share in self._blank_shares[leaf].items()
            if share
        ]
        return t.join(taken)
