"""The tree for rates: held-out AUC and leaves beside the peers', and the wait for the first tree.

`python -m benchmarks.rates FOLDER` scores the CSV files of another folder, beside ctree if R has partykit.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

import dtviz
from benchmarks import peers, tables
from dtviz.data.table import Table
from dtviz.evaluate.segments import segments
from dtviz.project import Project

REAL = Path(__file__).parents[2] / "shared" / "real"
NO_PREDICTORS = {"CES11": ["weight", "population"]}  # they describe the survey's design


def load(file: Path) -> tuple[pd.DataFrame, pd.Series]:
    table = dtviz.read_table(file).drop(columns=NO_PREDICTORS.get(file.stem, []))
    return table.iloc[:, :-1], table.iloc[:, -1]


def parts(y: pd.Series) -> list[tuple[np.ndarray, np.ndarray]]:
    return list(StratifiedKFold(5, shuffle=True, random_state=7).split(y, y))


def auc(y: pd.Series, chances: np.ndarray) -> float:
    """Each class against the rest. `chances` has a column for each class, in sorted order."""
    labels = sorted(y.unique())
    return float(np.mean([roc_auc_score(y == label, chances[:, k]) for k, label in enumerate(labels)]))


def scored(X: pd.DataFrame, y: pd.Series) -> dict[str, float]:
    models = [(dtviz.recommend(X.iloc[seen], y.iloc[seen], goal="rates"), test) for seen, test in parts(y)]
    leaves = [model.get_n_leaves() for model, _ in models]
    areas = [auc(y.iloc[test], model.predict_proba(X.iloc[test])) for model, test in models]
    return {"AUC": np.mean(areas), "leaves": np.mean(leaves), "fewest": min(leaves), "most": max(leaves)}


def real_scores() -> pd.DataFrame:
    theirs = json.loads((REAL / "peers.json").read_text("utf-8"))["tables"]
    lines = {
        name: scored(*load(REAL / f"{name}.csv"))
        | {"ctree AUC": known["ctree"]["auc"], "ctree leaves": known["ctree"]["leaves"]}
        for name, known in theirs.items()
    }
    return pd.DataFrame(lines).T


def other_scores(folder: Path) -> pd.DataFrame:
    lines = {}
    for file in sorted(folder.glob("*.csv")):
        X, y = load(file)
        lines[file.stem] = scored(X, y)
        if (theirs := peers.ctree(X, y, [test for _, test in parts(y)])) is not None:
            areas = [auc(y.iloc[test], theirs.iloc[test, 1:].to_numpy()) for _, test in parts(y)]
            lines[file.stem] |= {"ctree AUC": np.mean(areas), "ctree leaves": theirs["leaves"].mean()}
    return pd.DataFrame(lines).T


def first_tree_seconds(X: pd.DataFrame, y: pd.Series, repeats: int) -> float:
    """As the app does it, from the table to its segments on a quarter held out."""
    frame, task = X.assign(**{str(y.name): y}), "regression" if y.nunique() > 100 else "classification"

    def work() -> None:
        project = Project(Table(frame), str(y.name), task, tuple(X.columns))
        segments(project.with_preset("practical", goal="rates"))

    return tables.seconds(work, repeats)


def report(scores: pd.DataFrame) -> None:
    print(pd.concat([scores, scores.mean().to_frame("mean").T]).round(4).to_string(), flush=True)


def main() -> None:
    if REAL.is_dir():
        report(real_scores())
    for file in sorted(REAL.glob("*.csv")):
        print(
            f"First tree on {file.stem:16} {first_tree_seconds(*load(file), 3):5.2f} s",
            flush=True,
        )
    seconds = first_tree_seconds(*tables.classification(10**6), 2)
    print(f"First tree on 1,000,000 × 20   {seconds:5.2f} s")


if __name__ == "__main__":
    report(other_scores(Path(sys.argv[1])))
