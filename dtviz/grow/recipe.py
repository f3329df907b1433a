"""An algorithm as a value: whose rules apply, and the limits on growth."""

import math
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np

from dtviz.data.dataset import Dataset
from dtviz.data.schema import as_text
from dtviz.data.weights import LEAST_WEIGHT, MOST_WEIGHT
from dtviz.errors import DtvizError
from dtviz.grow.learners import ALGORITHM_NAMES, DEFAULT, Learner, conventions
from dtviz.tree.split import Path, Split

Goal = Literal["answers", "rates"]  # the fewest mistakes, or groups that differ
GOALS: tuple[Goal, ...] = ("answers", "rates")
ClassWeight = Literal["balanced"] | tuple[tuple[Any, float], ...] | None


@dataclass(frozen=True, slots=True)
class Recipe:
    algorithm: str = DEFAULT.algorithm
    convention: str = DEFAULT.convention
    bins: int | None = None  # None leaves it to the learner, as it does the three limits below
    max_depth: int | None = None
    min_samples_split: int | None = None
    min_samples_leaf: int | None = None
    min_gain: float | None = None
    min_impurity: float | None = None
    class_weight: ClassWeight = None  # pairs of class and weight; a class not named weighs 1
    goal: Goal = "answers"
    significance: float = 0.05  # the adjusted p-value that a split must reach
    merge_significance: float = 0.05  # CHAID merges two groups while their p-value is above it

    def __post_init__(self) -> None:
        check_choice("algorithm", self.algorithm, tuple(ALGORITHM_NAMES))
        check_choice("convention", self.convention, tuple(conventions(self.algorithm)))
        check_choice("goal", self.goal, GOALS)
        for name in ("significance", "merge_significance"):
            check_level(name, getattr(self, name))
        for name, least in (("bins", 2), ("min_samples_split", 2), ("max_depth", 0), ("min_samples_leaf", 1)):
            if getattr(self, name) is not None:
                check_whole(name, getattr(self, name), least)
        for name in ("min_gain", "min_impurity"):
            if getattr(self, name) is not None:
                check_not_negative(name, getattr(self, name))
        _check_class_weight(self.class_weight)

    @property
    def learner(self) -> Learner:
        learner = conventions(self.algorithm)[self.convention]
        return learner.for_rates if self.for_rates else learner

    @property
    def for_rates(self) -> bool:
        """Whether the tree is measured by how well it ranks rows, rather than by its mistakes."""
        return self.goal == "rates"

    @property
    def tunes_smallest_leaf(self) -> bool:
        return self.for_rates and bool(self.learner.pruner)

    def by(self, learner: Learner) -> "Recipe":
        """The same limits under another learner."""
        return replace(self, algorithm=learner.algorithm, convention=learner.convention)

    @property
    def has_limits(self) -> bool:
        """Whether the user has set any limit on growth."""
        return replace(self.by(DEFAULT), bins=None, class_weight=None, goal="answers") != Recipe()

    @property
    def bin_count(self) -> int:
        return self.bins or self.learner.defaults.bins

    @property
    def least_split_rows(self) -> int:
        return self.min_samples_split or self.learner.defaults.min_samples_split

    @property
    def least_leaf_rows(self) -> int:
        return self.min_samples_leaf or self.learner.defaults.min_samples_leaf

    @property
    def depth_limit(self) -> int | None:
        return self.learner.defaults.max_depth if self.max_depth is None else self.max_depth

    def weights_for(self, dataset: Dataset) -> np.ndarray:
        """The weight of a row of each class."""
        labels = dataset.schema.class_labels
        if not labels or self.class_weight is None:
            return np.ones(len(labels) or 1)
        if self.class_weight == "balanced":
            rows = np.bincount(dataset.target.astype(np.intp), dataset.weights, len(labels))
            return rows.sum() / (np.count_nonzero(rows) * np.where(rows > 0, rows, rows.sum() / len(dataset)))
        classes = {label: label for label in dataset.schema.classes or ()}  # 1 names the class True
        given = {as_text(classes.get(label, label)): float(weight) for label, weight in self.class_weight}
        for weight in given.values():
            if weight and not LEAST_WEIGHT <= weight <= MOST_WEIGHT:
                raise DtvizError("extreme_weight", value=weight, least=LEAST_WEIGHT, most=MOST_WEIGHT)
        # As in scikit-learn, a surplus class is no mistake if all are named: a fold may lack one.
        if (unknown := given.keys() - set(labels)) and set(labels) - given.keys():
            raise DtvizError("unknown_class", value=min(unknown), classes=labels)
        return np.array([given.get(label, 1.0) for label in labels])


@dataclass(frozen=True, slots=True)
class Edit:
    """What the grower must do at one node, in place of searching."""

    path: Path
    split: Split | None  # None makes a leaf
    by_hand: bool = (
        True  # False if it only serves another edit: a split pinned above it, or a leaf just below
    )


def _check_class_weight(value: object) -> None:
    if value is None or (isinstance(value, str) and value == "balanced"):
        return
    if not isinstance(value, tuple) or not all(isinstance(pair, tuple) and len(pair) == 2 for pair in value):
        raise DtvizError("bad_class_weight", value=repr(value))
    for _, weight in value:
        check_not_negative("class_weight", weight)


def check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise DtvizError("bad_choice", name=name, value=repr(value), choices=choices)


def check_whole(name: str, value: Any, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise DtvizError("bad_whole_number", name=name, value=repr(value), least=least)


def check_level(name: str, value: Any) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) <= 1:
        raise DtvizError("bad_level", name=name, value=repr(value))


def check_not_negative(name: str, value: Any) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise DtvizError("bad_number", name=name, value=repr(value))
