"""What every estimator shares: fitting through a Project, and the views of the fitted tree."""

import warnings
from copy import copy, deepcopy
from dataclasses import fields, replace
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import check_random_state

from dtviz.api.frames import alternatives_frame, candidates_frame, decisions_frame
from dtviz.api.inputs import (
    as_answered_rows,
    as_frame,
    as_project,
    as_refusal,
    class_index,
    encoded_rows,
    prepared_target,
)
from dtviz.data.encoding import encode_target
from dtviz.data.matching import source_names, unseen_classes
from dtviz.data.schema import Task
from dtviz.draw.dot import tree_dot
from dtviz.draw.scene import Focus
from dtviz.draw.svg import tree_svg
from dtviz.errors import DtvizError
from dtviz.evaluate.policy import policy
from dtviz.evaluate.segments import segments, tally
from dtviz.explain.as_dict import tree_as_dict
from dtviz.explain.segments import segments_frame
from dtviz.export.sharing import without_rows
from dtviz.grow.recipe import Recipe, check_choice, check_level
from dtviz.grow.setup import NO_LIMIT
from dtviz.i18n import LANGUAGES, Translator
from dtviz.project import Project
from dtviz.prune.ccp import CcpSequence
from dtviz.prune.methods import COSTS, Cost, Pruning
from dtviz.prune.size import size_of
from dtviz.tree.importance import impurity_importance
from dtviz.tree.routing import decide, predict
from dtviz.tree.split import Path
from dtviz.tree.tree import Tree

ClassWeight = dict[Any, float] | str | None

_RECIPE_FIELDS = {field.name for field in fields(Recipe)}


class NotFitted(DtvizError, NotFittedError):
    """Both dtviz's refusal and the one that scikit-learn expects."""


NODES_IN_NOTEBOOK = 63


class TreeModel(BaseEstimator):
    _algorithm: ClassVar[str]
    _task: ClassVar[Task]

    pruning: Pruning | None
    random_state: Any
    max_leaves: int | None

    def _store(self, given: dict[str, Any]) -> None:
        """Keep the parameters. Each estimator lists its own, as scikit-learn reads its signature."""
        for name in given.keys() - {"self"}:
            setattr(self, name, given[name])

    def __getstate__(self) -> dict[str, Any]:
        """A pickle is how a model is shipped, so it holds no training rows."""
        state = dict(super().__getstate__())
        if "project_" in state:
            bare = without_rows(self.project_)
            state.update(project_=bare, _fitted=bare.tree)
        return state

    def __copy__(self) -> Self:
        """A copy stays in this process, and keeps its working."""
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = copy(self)
        twin._store(deepcopy(self.get_params(deep=False), memo))  # what was fitted is immutable
        return twin

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def set_params(self, **params: Any) -> Self:
        """As in scikit-learn. Pruning methods are immutable, so `pruning__alpha` makes a new one."""
        nested = {key: params.pop(key) for key in list(params) if key.startswith("pruning__")}
        with as_refusal():
            super().set_params(**params)
        for key, value in nested.items():
            name = key.removeprefix("pruning__")
            if not isinstance(self.pruning, Pruning) or name not in self.pruning.get_params():
                raise DtvizError("no_such_setting", name=key, pruning=repr(self.pruning))
            self.pruning = replace(self.pruning, **{name: value})
        return self

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None, times: Any = None
    ) -> Self:
        """Grow and prune a tree. X is a DataFrame or an array; rows without a target are dropped.

        Whatever sizes the tree keeps each of the `groups` on one side, or tests on later `times`.
        """
        if self.pruning is not None and not isinstance(self.pruning, Pruning):
            raise DtvizError("bad_pruning", value=repr(self.pruning))
        seed = self.random_state
        if seed is None or isinstance(seed, np.random.RandomState):
            seed = check_random_state(seed).randint(2**31 - 1)
        project = as_project(X, y, self._task, sample_weight, groups, times).changed(
            recipe=self._recipe(), size=size_of(self.pruning, self.max_leaves), seed=seed
        )
        return self._adopt(project, named=hasattr(X, "columns"))

    def _recipe(self) -> Recipe:
        given = self.get_params(deep=False)
        for name in self._recipe_names:
            check_level(name, given[name])
        # A default is left to the learner, so that another learner can choose its own in the app.
        usual = type(self)().get_params(deep=False)
        fields_of = self._recipe_fields().items()
        settings = {field: given[name] for name, field in fields_of if repr(given[name]) != repr(usual[name])}
        if isinstance(settings.get("class_weight"), dict):
            settings["class_weight"] = tuple(settings["class_weight"].items())
        if given["max_depth"] is None and Recipe(self._algorithm).depth_limit is not None:
            settings["max_depth"] = NO_LIMIT  # to a Recipe, None is the learner's own limit
        return Recipe(self._algorithm, **settings)

    def _parameters_for(self, recipe: Recipe) -> dict[str, Any]:
        """Those that a recipe sets."""
        given = {name: getattr(recipe, field) for name, field in self._recipe_fields().items()}
        given = {name: value for name, value in given.items() if value is not None}
        if isinstance(given.get("class_weight"), tuple):
            given["class_weight"] = dict(given["class_weight"])
        return given | ({"max_depth": None} if recipe.max_depth == NO_LIMIT else {})

    @property
    def _recipe_names(self) -> dict[str, str]:
        return {name: field for field, name in Recipe(self._algorithm).learner.parameter_names}

    def _recipe_fields(self) -> dict[str, str]:
        named = {name: self._recipe_names.get(name, name) for name in self.get_params(deep=False)}
        return {name: field for name, field in named.items() if field in _RECIPE_FIELDS}

    def _adopt(self, project: Project, *, named: bool) -> Self:
        self._fitted = project.tree  # its own, whatever the cache lets go
        sources = source_names(self._fitted.schema, project.features)
        self.project_, self.n_features_in_ = project, len(sources)
        if named:
            self.feature_names_in_ = np.array(sources, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return self

    @property
    def _project(self) -> Project:
        if not hasattr(self, "project_"):
            raise NotFitted("not_fitted", model=type(self).__name__)
        return self.project_

    @property
    def _tree(self) -> Tree:
        _ = self._project  # refuses an estimator that is not fitted
        return self._fitted

    def _encode(self, X: Any) -> np.ndarray:
        schema, frame = self._tree.schema, as_frame(X)
        # A project file does not say whether x0, x1, … were real names, so those match by name too.
        named = hasattr(self, "feature_names_in_") or set(schema.names) <= set(frame.columns)
        if not (hasattr(X, "columns") and named):
            if hasattr(self, "feature_names_in_"):
                warnings.warn(Translator()("model.unnamed", model=type(self).__name__), stacklevel=3)
            if frame.shape[1] != self.n_features_in_:
                raise DtvizError(
                    "column_count",
                    given=frame.shape[1],
                    model=type(self).__name__,
                    expected=self.n_features_in_,
                )
            frame = frame.set_axis(source_names(schema, schema.names), axis=1)
        return encoded_rows(self._tree, frame)

    def _target(self, y: Any) -> pd.Series:
        return prepared_target(self._tree.schema, y)

    def _scored(self, metric: Any, X: Any, y: Any, sample_weight: Any) -> float:
        predicted, target = decide(self._tree, self._encode(X)), self._target(y)
        if len(predicted) != len(target):
            raise DtvizError("lengths_differ", rows=len(predicted), targets=len(target))
        known = target.notna().to_numpy()
        weight = None if sample_weight is None else np.asarray(sample_weight)[known]
        truth = encode_target(self._tree.schema, target)
        schema = self._tree.schema
        if not schema.regression and 2 * (truth < 0).sum() > known.sum():  # a fold may lack a rare class
            warnings.warn(unseen_classes(schema, target)[0].message(Translator()), stacklevel=3)
        with as_refusal():
            return float(metric(truth[known], predicted[known], sample_weight=weight))

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each column's share of the decrease in impurity."""
        return impurity_importance(self._tree)

    def get_n_leaves(self) -> int:
        return self._tree.n_leaves

    def get_depth(self) -> int:
        return self._tree.depth

    def to_dict(self) -> dict[str, Any]:
        """The root, with its children nested in it."""
        return tree_as_dict(self._tree)

    def candidates(self, path: Path = (), feature: str | None = None) -> pd.DataFrame:
        """Each column's best split at a node, ranked; or, given a feature, every split of it."""
        if not np.iterable(path) or not all(isinstance(branch, Integral) for branch in path):
            raise DtvizError("no_such_node", path=repr(path))
        search = self._project.search(self._tree.node_at(tuple(path)))
        return candidates_frame(search) if feature is None else alternatives_frame(search, str(feature))

    def pruning_path(self, cost: Cost = "impurity") -> pd.DataFrame:
        """The cost-complexity sequence of the tree as it was grown."""
        check_choice("cost", cost, COSTS)
        project = self._project
        sequence = project.fit.sequence(cost) if project.has_working else CcpSequence(self._tree, cost)
        return pd.DataFrame({"alpha": sequence.alphas, "leaves": sequence.leaves, "cost": sequence.costs})

    def pruning_decisions(self) -> pd.DataFrame:
        """The verdict at each node that the pruner judged, with the numbers that it compared."""
        if self._project.pruning is None:
            return pd.DataFrame(columns=["path", "verdict", "as_leaf", "as_subtree"])
        project = self._project
        assert project.pruned is not None
        return decisions_frame(project.fit.grown, project.pruned.decisions)

    def segments(
        self, X: Any = None, y: Any = None, *, outcome: Any = None, sample_weight: Any = None
    ) -> pd.DataFrame:
        """A line for each leaf, by training rate or mean. It counts the rows given, or the training rows."""
        project, schema = self._project, self._tree.schema
        found = segments(project, None if outcome is None else class_index(schema, outcome))
        counted = found.training
        if not (X is None and y is None and sample_weight is None):
            rows = as_answered_rows(schema, self._encode(X), self._target(y), sample_weight)
            counted = tally(self._tree, found.leaves, found.outcome, rows)
        return segments_frame(found, counted, policy(project), Translator())

    def to_rules(self, *, language: str = "en") -> str:
        """One rule for each leaf, and then where blanks go."""
        from dtviz.explain.rules import RuleBook

        return RuleBook.of(self._project).text(_translator(language))

    def to_python(self, *, language: str = "en") -> str:
        """A module with `predict(row)` and `decide(row)`, which needs only the standard library."""
        from dtviz.export.python import python_module

        return python_module(policy(self._project), _translator(language))

    def to_sql(self, table: str = "data", dialect: str = "sqlite") -> str:
        """A SELECT over `table` whose last column is `prediction`."""
        from dtviz.export.sql import tree_sql

        return tree_sql(policy(self._project), table, dialect)

    def to_dot(self, *, language: str = "en") -> str:
        return tree_dot(self._tree, _translator(language), Focus.of(self._project))

    def to_svg(self, *, language: str = "en") -> str:
        return tree_svg(self._tree, _translator(language), Focus.of(self._project))

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        """A notebook shows the tree, in place of scikit-learn's box of parameters."""
        bundle: dict[str, str] = super()._repr_mimebundle_(**options)
        if "text/html" in bundle and hasattr(self, "project_"):
            svg = tree_svg(self._tree, Translator(), Focus.of(self._project), most_nodes=NODES_IN_NOTEBOOK)
            bundle["text/html"] = f'<div style="overflow-x: auto">{svg}</div>'
        return bundle


class Classifier(ClassifierMixin, TreeModel):
    _task = "classification"

    @property
    def classes_(self) -> np.ndarray:
        classes = self._tree.schema.classes
        assert classes is not None
        return np.array(classes, dtype=object if isinstance(classes[0], str) else None)

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[decide(self._tree, self._encode(X))]

    def predict_proba(self, X: Any) -> np.ndarray:
        return predict(self._tree, self._encode(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy on the rows that have a target."""
        return self._scored(accuracy_score, X, y, sample_weight)


class Regressor(RegressorMixin, TreeModel):
    _task = "regression"

    def predict(self, X: Any) -> np.ndarray:
        return decide(self._tree, self._encode(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R² on the rows that have a target."""
        return self._scored(r2_score, X, y, sample_weight)


def _translator(language: str) -> Translator:
    check_choice("language", language, tuple(LANGUAGES))
    return Translator(language)
