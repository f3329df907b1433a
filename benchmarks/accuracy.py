"""Accuracy and size of `dtviz.recommend` beside default J48, under 5-fold cross-validation."""

import json
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import StratifiedKFold

import dtviz

REFERENCE = Path(__file__).resolve().parents[2] / "shared" / "reference"
CLASSIC = ("credit-g", "diabetes", "vote", "soybean", "glass", "breast-cancer", "labor", "iris")

Named = tuple[str, pd.DataFrame, pd.Series]


def classic_tables() -> Iterator[Named]:
    for name in CLASSIC:
        case = json.loads((REFERENCE / "cases" / f"{name}.j48.pruned.json").read_text("utf-8"))
        text = dict.fromkeys([*case["categorical"], case["target"]], "str")
        frame = pd.read_csv(REFERENCE / case["data"], dtype=text, keep_default_na=False, na_values=[""])
        yield name, frame[case["features"]], frame[case["target"]]


def other_tables() -> Iterator[Named]:
    tables = {
        "wine": datasets.load_wine(return_X_y=True),
        "wisconsin": datasets.load_breast_cancer(return_X_y=True),
        "digits": datasets.load_digits(return_X_y=True),
        "moons": datasets.make_moons(600, noise=0.3, random_state=0),
        "circles": datasets.make_circles(600, noise=0.15, factor=0.6, random_state=0),
        "noisy labels": datasets.make_classification(1000, 20, n_informative=5, flip_y=0.1, random_state=0),
        "four classes": datasets.make_classification(1000, 12, n_informative=6, n_classes=4, random_state=0),
        "hastie": datasets.make_hastie_10_2(n_samples=1000, random_state=0),
    }
    for name, (X, y) in tables.items():
        yield name, pd.DataFrame(X), pd.Series(y)


def measure(X: pd.DataFrame, y: pd.Series) -> np.ndarray:
    """Return recommend's accuracy and leaves, then J48's, then recommend's seconds: means over the folds."""
    with warnings.catch_warnings(action="ignore"):  # a class may have fewer rows than there are folds
        folds = list(StratifiedKFold(5, shuffle=True, random_state=7).split(X, y))
    lines = []
    for training, test in folds:
        rows = X.iloc[training], y.iloc[training]
        j48 = dtviz.C45Classifier(convention="j48", pruning=dtviz.EBP()).fit(*rows)
        start = time.perf_counter()
        ours = dtviz.recommend(*rows, task="classification")
        seconds = time.perf_counter() - start
        scores = [
            (100 * model.score(X.iloc[test], y.iloc[test]), model.get_n_leaves()) for model in (ours, j48)
        ]
        lines.append([*scores[0], *scores[1], seconds])
    return np.mean(lines, axis=0)


def report(tables: Iterator[Named]) -> pd.Series:
    columns = ["right %", "leaves", "J48 right %", "J48 leaves", "seconds"]
    frame = pd.DataFrame.from_dict({name: measure(X, y) for name, X, y in tables}, "index", columns=columns)
    frame.loc["mean"] = frame.mean()
    print(frame.round(2).to_string())
    return frame.loc["mean"]


def main() -> None:
    dtviz.recommend(*datasets.load_iris(return_X_y=True))  # compiles, so that the times are warm
    if (REFERENCE / "data").is_dir():
        report(classic_tables())
    else:
        print(f"Skipping the eight classic tables: {REFERENCE / 'data'} is absent.\n")
    report(other_tables())


if __name__ == "__main__":
    main()
