"""Decision trees that show their working: ID3, C4.5, CART, CHAID and ctree."""

from importlib import import_module
from typing import Any

# Names load at first use, since scikit-learn takes seconds to import and the app starts without it.
_HOMES = {
    "C45Classifier": "api.estimators",
    "CARTClassifier": "api.estimators",
    "CARTRegressor": "api.estimators",
    "CHAIDClassifier": "api.significance",
    "CHAIDRegressor": "api.significance",
    "CTreeClassifier": "api.significance",
    "CTreeRegressor": "api.significance",
    "ID3Classifier": "api.estimators",
    "CCP": "prune.methods",
    "EBP": "prune.methods",
    "MEP": "prune.methods",
    "PEP": "prune.methods",
    "REP": "prune.methods",
    "DtvizError": "errors",
    "read_table": "data.reading",
    "recommend": "api.recommend",
    "save": "api.files",
    "load": "api.files",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dtviz' has no attribute {name!r}")
    return getattr(import_module(f"dtviz.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
