"""Why two trees part at a node, in sentences, from the two searches' own numbers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dtviz.explain.verdicts import joined
from dtviz.explain.words import branch_label, p_text_of, score_text, split_label
from dtviz.grow.candidates import Candidate
from dtviz.grow.kernels.records import Reason
from dtviz.i18n import Translator
from dtviz.project import Project
from dtviz.tree.layout import Stop
from dtviz.tree.split import Cut, Groups, branch_count

_OWN_WORDS = (
    Reason.TIE,
    Reason.BELOW_AVERAGE_GAIN,
    Reason.BRANCH_TOO_SMALL,
    Reason.PENALTY,
    Reason.MANY_VALUES,
    Reason.BY_CHANCE,
    Reason.NOT_SIGNIFICANT,
    Reason.ALL_MERGED,
)
_STOPS = {
    Stop.PRUNED: "pruned",
    Stop.BY_HAND: "by_hand",
    Stop.MAX_LEAVES: "max_leaves",
    Stop.PURE: "pure",
    Stop.COLLAPSED: "collapsed",
    Stop.NOT_SIGNIFICANT: "not_significant",
}
_LIMITS = (Stop.MAX_DEPTH, Stop.MIN_SAMPLES_SPLIT, Stop.MIN_SAMPLES_LEAF, Stop.MIN_GAIN, Stop.MIN_IMPURITY)


@dataclass(frozen=True)
class Side:
    """One of two trees, at the node where they part."""

    name: str
    project: Project
    node: int

    @cached_property
    def candidates(self) -> list[Candidate]:
        return self.project.search(self.node).candidates

    @property
    def made(self) -> Candidate | None:
        return None if self.project.tree.is_leaf[self.node] else self.candidates[0]

    @property
    def measure(self) -> str:
        """What the algorithm ranks by."""
        return self.project.search(self.node).figures.deciding

    def score(self, candidate: Candidate) -> str:
        return (p_text_of if self.measure == "p_value" else score_text)(candidate.score)

    def column(self, candidate: Candidate) -> str:
        return self.project.tree.schema.names[candidate.column]


def parting_text(one: Side, other: Side, t: Translator) -> str:
    """The tree that splits is told first, then why the other did not follow it."""
    first, second = sorted(
        (one, other), key=lambda side: (side.made is None, side.measure in ("gain_ratio", "p_value"))
    )
    assert first.made is not None
    if second.made is None:
        return joined([_took(first, first.made, t), _stopped(second, t)], t)
    if first.made.column == second.made.column:
        both = t("differ.same_column", column=first.column(first.made))
        return joined([both, _divided(first, first.made, t), _divided(second, second.made, t)], t)
    return joined([_took(first, first.made, t), _preferred(second, second.made, first.made.column, t)], t)


def _took(side: Side, made: Candidate, t: Translator) -> str:
    key = "by_hand" if side.project.tree.nodes["by_hand"][side.node] else side.measure
    return t(f"differ.took.{key}", name=side.name, column=side.column(made), score=side.score(made))


def _stopped(side: Side, t: Translator) -> str:
    stop = side.project.tree.stop(side.node)
    return t(f"differ.stopped.{_STOPS.get(stop, 'limit' if stop in _LIMITS else 'no_gain')}", name=side.name)


def _divided(side: Side, made: Candidate, t: Translator) -> str:
    assert made.split is not None
    tree, kind = side.project.tree, "groups" if isinstance(made.split, Groups) else "branches"
    if isinstance(made.split, Cut) or side.project.fit.training.is_cut(made.column):
        kind = "cut"
    if isinstance(made.split, Cut):
        branches = range(branch_count(made.split, 0))
        split = " | ".join(branch_label(tree, made.split, branch, t) for branch in branches)
    else:
        split = split_label(tree, made.split, t, most=4)
    return t(f"differ.divided.{kind}", name=side.name, split=split, branches=_branches(made))


def _preferred(side: Side, made: Candidate, rival_column: int, t: Translator) -> str:
    if made.reason == Reason.BY_HAND or side.project.tree.nodes["by_hand"][side.node]:
        return _took(side, made, t)
    rival = next(candidate for candidate in side.candidates if candidate.column == rival_column)
    if rival.reason == Reason.TIE and side.measure == "p_value":
        key = "tested_tie"
    elif rival.reason in _OWN_WORDS:
        key = rival.reason.name.lower()
    elif rival.reason != Reason.LOWER_SCORE:
        key = "no_gain"
    elif side.measure == "gain_ratio" and rival.gain > made.gain:  # it lost to the ratio's divisor alone
        key = "branches" if _branches(rival) > _branches(made) else "even"
    else:
        key = side.measure
    return t(
        f"differ.preferred.{key}",
        name=side.name,
        column=side.column(made),
        score=side.score(made),
        rival=side.column(rival),
        rival_score=side.score(rival),
        branches=_branches(rival),
    )


def _branches(candidate: Candidate) -> int:
    """Those that receive rows."""
    return int(np.count_nonzero(candidate.branches.any(axis=1)))
