"""The four estimators. Their parameters are described in docs/python.md."""

from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import accuracy_score, r2_score

from dtviz.api.model import TreeModel
from dtviz.project import Project
from dtviz.prune.methods import Pruning
from dtviz.tree.routing import decide, predict

ClassWeight = dict[Any, float] | str | None


class _Classifier(ClassifierMixin, TreeModel):
    _task = "classification"

    def __init__(
        self,
        *,
        convention: str = "textbook",
        max_depth: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int | None = None,
        min_gain: float | None = None,
        min_impurity: float | None = None,
        class_weight: ClassWeight = None,
        pruning: Pruning | None = None,
        random_state: Any = 0,
        max_leaves: int | None = None,
        goal: str = "answers",
    ) -> None:
        self.convention = convention
        self.class_weight = class_weight
        self._store(
            max_depth,
            min_samples_split,
            min_samples_leaf,
            min_gain,
            min_impurity,
            pruning,
            random_state,
            max_leaves,
            goal,
        )

    @property
    def classes_(self) -> np.ndarray:
        classes = self._tree.schema.classes
        assert classes is not None
        return np.array(classes, dtype=object if isinstance(classes[0], str) else None)

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self._answer(decide, X)]

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._answer(predict, X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy on the rows that have a target."""
        return self._scored(accuracy_score, X, y, sample_weight)


class ID3Classifier(_Classifier):
    """Splits by information gain, with a branch for each category. Numbers are cut into `bins` ranges."""

    _algorithm = "id3"

    def __init__(
        self,
        *,
        bins: int = 4,
        max_depth: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int | None = None,
        min_gain: float | None = None,
        min_impurity: float | None = None,
        class_weight: ClassWeight = None,
        pruning: Pruning | None = None,
        random_state: Any = 0,
        max_leaves: int | None = None,
        goal: str = "answers",
    ) -> None:
        self.bins = bins
        self.class_weight = class_weight
        self._store(
            max_depth,
            min_samples_split,
            min_samples_leaf,
            min_gain,
            min_impurity,
            pruning,
            random_state,
            max_leaves,
            goal,
        )


class C45Classifier(_Classifier):
    """Splits by gain ratio. `convention="j48"` with `pruning=EBP()` is Weka's J48."""

    _algorithm = "c45"


class CARTClassifier(_Classifier):
    """Splits in two by Gini, on numbers as scikit-learn does. The other convention is `"rpart"`."""

    _algorithm = "cart"


class CARTRegressor(RegressorMixin, TreeModel):
    """Splits in two by squared error, and answers with a leaf's mean."""

    _algorithm = "cart"
    _task = "regression"

    def __init__(
        self,
        *,
        convention: str = "textbook",
        max_depth: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int | None = None,
        min_gain: float | None = None,
        min_impurity: float | None = None,
        pruning: Pruning | None = None,
        random_state: Any = 0,
        max_leaves: int | None = None,
        goal: str = "answers",
    ) -> None:
        self.convention = convention
        self._store(
            max_depth,
            min_samples_split,
            min_samples_leaf,
            min_gain,
            min_impurity,
            pruning,
            random_state,
            max_leaves,
            goal,
        )

    def predict(self, X: Any) -> np.ndarray:
        return self._answer(decide, X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R² on the rows that have a target."""
        return self._scored(r2_score, X, y, sample_weight)


_ESTIMATORS: dict[tuple[str, str], type[TreeModel]] = {
    (kind._algorithm, kind._task): kind
    for kind in (ID3Classifier, C45Classifier, CARTClassifier, CARTRegressor)
}


def estimator_for(project: Project, *, named: bool = True) -> TreeModel:
    """Wrap a project in a fitted estimator whose parameters are the project's settings."""
    recipe = project.recipe
    model = _ESTIMATORS[recipe.algorithm, project.task]()
    settings = {name: getattr(recipe, name) for name in model.get_params(deep=False) if hasattr(recipe, name)}
    if isinstance(settings.get("class_weight"), tuple):
        settings["class_weight"] = dict(settings["class_weight"])
    model.set_params(
        **settings, pruning=project.pruning, random_state=project.seed, max_leaves=project.max_leaves
    )
    return model._adopt(project, named=named)
