"""The estimators that split only where a test says so. Their parameters are described in docs/python.md."""

from typing import Any

from dtviz.api.model import Classifier, ClassWeight, Regressor, TreeModel
from dtviz.prune.methods import Pruning


class _CHAID(TreeModel):
    _algorithm = "chaid"

    def __init__(
        self,
        alpha_merge: float = 0.05,
        alpha_split: float = 0.05,
        min_samples_split: int = 100,
        min_samples_leaf: int = 50,
        max_depth: int | None = 3,
        bins: int = 10,
        *,
        pruning: Pruning | None = None,
        random_state: Any = 0,
        max_leaves: int | None = None,
        goal: str = "answers",
    ) -> None:
        self._store(locals())


class CHAIDClassifier(Classifier, _CHAID):
    """Merges the categories that do not differ by a chi-square test, and makes a branch for each group."""

    def __init__(
        self,
        alpha_merge: float = 0.05,
        alpha_split: float = 0.05,
        min_samples_split: int = 100,
        min_samples_leaf: int = 50,
        max_depth: int | None = 3,
        bins: int = 10,
        *,
        class_weight: ClassWeight = None,
        pruning: Pruning | None = None,
        random_state: Any = 0,
        max_leaves: int | None = None,
        goal: str = "answers",
    ) -> None:
        self._store(locals())


class CHAIDRegressor(Regressor, _CHAID):
    """Merges the categories whose means do not differ by an F test, and makes a branch for each group."""


class _CTree(TreeModel):
    _algorithm = "ctree"

    def __init__(
        self,
        alpha: float = 0.05,
        min_samples_split: int = 20,
        min_samples_leaf: int = 7,
        max_depth: int | None = None,
        *,
        pruning: Pruning | None = None,
        random_state: Any = 0,
        max_leaves: int | None = None,
        goal: str = "answers",
    ) -> None:
        self._store(locals())


class CTreeClassifier(Classifier, _CTree):
    """Picks each column by a test of independence, and only then a cut, as partykit's ctree does."""

    def __init__(
        self,
        alpha: float = 0.05,
        min_samples_split: int = 20,
        min_samples_leaf: int = 7,
        max_depth: int | None = None,
        *,
        class_weight: ClassWeight = None,
        pruning: Pruning | None = None,
        random_state: Any = 0,
        max_leaves: int | None = None,
        goal: str = "answers",
    ) -> None:
        self._store(locals())


class CTreeRegressor(Regressor, _CTree):
    """The same for a number, answering with a leaf's mean."""
