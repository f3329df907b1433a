"""Reading the trees that Weka, rpart and scikit-learn grew, and fitting ours by the same settings."""

import json
from pathlib import Path

import pandas as pd

import dtviz
from tests.shared import REFERENCE, REFERENCE_2

# Listed here, so that each is counted as skipped where the cases are absent.
CASES = Path(__file__).with_name("reference-cases.txt").read_text("utf-8").split()
CASES_2 = Path(__file__).with_name("reference-2-cases.txt").read_text("utf-8").split()


def load_case(name):
    return _load(REFERENCE, name)


def load_case_2(name):
    """One with weights, ordered categories or tests."""
    return _load(REFERENCE_2, name)


def _load(folder, name):
    return json.loads((folder / "cases" / f"{name}.json").read_text("utf-8")) | {"folder": folder}


def load_rows(case, file=None):
    """Return X and y. Only an empty cell is missing, and the case says which columns are categories."""
    text = [*case["categorical"], *([case["target"]] if case["classes"] else [])]
    frame = pd.read_csv(
        case["folder"] / (file or case["data"]),
        dtype={name: "str" if name in text else float for name in [*case["features"], case["target"]]},
        keep_default_na=False,
        na_values=[""],
    )
    frame = frame.astype(
        {name: pd.CategoricalDtype(levels, True) for name, levels in case.get("ordered", {}).items()}
    )
    return frame[case["features"]], frame[case["target"]]


def load_weights(case):
    return pd.read_csv(case["folder"] / case["data"])[case["weight"]] if case.get("weight") else None


def estimator_for(case):
    options = case["options"]
    cart = dtviz.CARTClassifier if case["classes"] else dtviz.CARTRegressor
    if case["peer"] == "ctree":
        make = dtviz.CTreeClassifier if case["classes"] else dtviz.CTreeRegressor
        return make(*(options[name] for name in ("alpha", "minsplit", "minbucket", "maxdepth")))
    if case["peer"] in ("chaid", "chaidr"):
        make = dtviz.CHAIDClassifier if case["classes"] else dtviz.CHAIDRegressor
        names = "alpha_merge", "alpha_split", "min_parent", "min_child", "max_depth", "bins"
        return make(*(options[name] for name in names))
    if case["peer"] == "id3":
        return dtviz.ID3Classifier()
    if case["peer"] == "j48":
        pruning = dtviz.EBP(options["confidence"], options["subtree_raising"]) if options["pruned"] else None
        return dtviz.C45Classifier(convention="j48", min_samples_leaf=options["min_cases"], pruning=pruning)
    if case["peer"] == "rpart":
        return cart(
            convention="rpart", min_samples_split=options["minsplit"], min_samples_leaf=options["minbucket"]
        )
    return cart(max_depth=options["max_depth"], min_samples_leaf=options["min_samples_leaf"])
