"""The estimators of ID3, C4.5 and CART. Their parameters are described in docs/python.md."""

from typing import Any

from dtviz.api.model import Classifier, ClassWeight, Regressor, TreeModel
from dtviz.api.significance import CHAIDClassifier, CHAIDRegressor, CTreeClassifier, CTreeRegressor
from dtviz.project import Project
from dtviz.prune.methods import Pruning
from dtviz.prune.size import max_leaves_of


class _Classifier(Classifier):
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
        self._store(locals())


class ID3Classifier(Classifier):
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
        self._store(locals())


class C45Classifier(_Classifier):
    """Splits by gain ratio. `convention="j48"` with `pruning=EBP()` is Weka's J48."""

    _algorithm = "c45"


class CARTClassifier(_Classifier):
    """Splits in two by Gini, on numbers as scikit-learn does. The other convention is `"rpart"`."""

    _algorithm = "cart"


class CARTRegressor(Regressor):
    """Splits in two by squared error, and answers with a leaf's mean."""

    _algorithm = "cart"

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
        self._store(locals())


_ESTIMATORS: dict[tuple[str, str], type[TreeModel]] = {
    (kind._algorithm, kind._task): kind
    for kind in (
        ID3Classifier,
        C45Classifier,
        CARTClassifier,
        CARTRegressor,
        CHAIDClassifier,
        CHAIDRegressor,
        CTreeClassifier,
        CTreeRegressor,
    )
}


def estimator_for(project: Project, *, named: bool = True) -> TreeModel:
    """Wrap a project in a fitted estimator whose parameters are the project's settings."""
    model = _ESTIMATORS[project.recipe.algorithm, project.task]()
    model.set_params(
        **model._parameters_for(project.recipe),
        pruning=project.pruning,
        random_state=project.seed,
        max_leaves=max_leaves_of(project.size),
    )
    return model._adopt(project, named=named)
