"""Fitted models with rows to try them on: the ones that every export must agree with."""

import csv
import io
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_regressor

import dtviz
from dtviz import steer
from dtviz.api.estimators import estimator_for as wrapped
from dtviz.tree.split import Groups
from tests.reference import CASES, CASES_2, estimator_for, load_case, load_case_2, load_rows, load_weights
from tests.shared import TABLES, needs_shared

ESTIMATORS = {
    "id3": dtviz.ID3Classifier,
    "c45": dtviz.C45Classifier,
    "j48": lambda: dtviz.C45Classifier(convention="j48", pruning=dtviz.EBP()),
    "cart": dtviz.CARTClassifier,
    "rpart": lambda: dtviz.CARTClassifier(convention="rpart"),
    "weighted": lambda: dtviz.C45Classifier(class_weight="balanced", max_depth=4),
    "chaid": lambda: dtviz.CHAIDClassifier(0.3, 1.0, 12, 4),
    "ctree": lambda: dtviz.CTreeClassifier(0.9, 10, 3),
}
PITFALLS = {
    "unseen-category": "renewed",
    "close-big-numbers": "result",
    "tiny-thresholds": "effect",
    "none-is-a-category": "claim",
    "special-characters": "R&D {team}",
    "chinese-gbk": "出游",
    "class-codes": "grade",
    "one-class": "status",
    "no-useful-split": "outcome",
    "blank-feature": "late",
    "ids-and-dates": "on_time",
}
AWKWARD = ["it's", 'say "hi"', "back\\slash\\", "*/ -- ;", "天气", "Yes", "yes", "two\nlines", "%s {x} `q`"]


def mixed_table(rows=240, seed=0, blanks=0.12):
    """Every kind of column, with blanks, awkward text and numbers that need all their digits."""
    random = np.random.default_rng(seed)
    start = pd.Timestamp("2024-01-01")
    frame = pd.DataFrame(
        {
            "size": random.normal(size=rows),
            "few": random.integers(0, 5, rows) / 10,
            'the "word"': random.choice(AWKWARD, rows),
            "day": start + pd.to_timedelta(random.integers(0, 90, rows), "D"),
            "launch": start + pd.to_timedelta(random.integers(0, 4, rows), "D"),
            "moment": start + pd.to_timedelta(random.integers(0, 40, rows) * 1800, "s"),
            "instant": start + pd.to_timedelta(random.integers(0, 10**9, rows), "us"),
            "select": pd.Series(random.integers(1, 4, rows), dtype="category"),
            "flag": pd.Series(random.random(rows) < 0.5, dtype="boolean"),
        }
    )
    signal = frame["size"] + 5 * frame["few"] + frame['the "word"'].isin(AWKWARD[::2]) + frame["day"].dt.month
    signal += frame["launch"].dt.day / 2 + frame["moment"].dt.hour / 8 + random.normal(size=rows)
    return frame.mask(random.random(frame.shape) < blanks), signal.rename("y")


def mixed_classes(signal):
    return pd.qcut(signal, 3, labels=["o'clock", "=1+1", "高"]).astype(str)


def mixed_probe():
    """New rows, with unseen values and with times of day where training had none."""
    frame, _ = mixed_table(300, seed=1, blanks=0.25)
    frame.loc[::7, 'the "word"'] = "YES"
    frame.loc[::11, "few"] = 0.15
    frame.loc[::3, ["day", "launch"]] += pd.Timedelta(hours=23, minutes=59)
    frame.loc[::5, "moment"] += pd.Timedelta(milliseconds=999)
    return frame


def edited(model):
    """Force a grouping at the root, a cut below it where the algorithm has cuts, and a leaf."""
    project = steer.with_split(model.project_, 0, Groups(2, ((0, 3, 4), (1, 2, 5, 6))))
    if not project.recipe.learner.makes_ranges:
        project = steer.with_split(project, 1, project.fit.training.cut(0, 0.123))
    project = steer.with_leaf(project, project.tree.children(1)[0])
    return wrapped(project)


@cache
def fitted(name):
    """Return a model, and its training rows followed by rows that it has not seen."""
    source, _, kind = name.partition(":")
    if source.startswith("reference"):
        case = (load_case if source == "reference" else load_case_2)(kind)
        X, y = load_rows(case)
        probe = [load_rows(case, case["probe"]["data"])[0]] if "probe" in case else []
        return estimator_for(case).fit(X, y, load_weights(case)), pd.concat([X, *probe], ignore_index=True)
    if source in ("mixed", "complete", "edited"):
        X, signal = mixed_table(blanks=0 if source == "complete" else 0.12)
        model = (
            dtviz.CARTRegressor().fit(X, signal)
            if kind == "regression"
            else ESTIMATORS[kind]().fit(X, mixed_classes(signal))
        )
        return edited(model) if source == "edited" else model, pd.concat(
            [X, mixed_probe()], ignore_index=True
        )
    table = dtviz.read_table(TABLES / f"{source}.csv").drop(columns="order_id", errors="ignore")
    target = PITFALLS.get(source, table.columns[-1])
    X, new = table.drop(columns=target), TABLES / f"{source}-new.csv"
    model = (dtviz.CARTRegressor if kind == "regression" else ESTIMATORS[kind])().fit(X, table[target])
    rows = [X, *([dtviz.read_table(new, header_row=1)[X.columns]] if new.exists() else [])]
    return model, pd.concat(rows, ignore_index=True).reindex(range(sum(map(len, rows)) + 1))


GENERATED = [
    f"{table}:{kind}" for table in ("mixed", "complete", "edited") for kind in (*ESTIMATORS, "regression")
]
SMALL = [f"{table}:{kind}" for table in PITFALLS for kind in ("id3", "c45", "cart")]
SMALL += ["tiny-target:regression", "huge-target:regression", "deep-tree:cart", "deep-tree:c45"]
REFERENCE = [pytest.param(f"reference:{case}", marks=needs_shared) for case in CASES]
REFERENCE += [pytest.param(f"reference-2:{case}", marks=needs_shared) for case in CASES_2]
EVERY_MODEL = [*GENERATED, *SMALL, *REFERENCE]


def records(frame):
    """Rows as dictionaries of plain Python values, with None for a blank."""

    def plain(cell):
        return None if pd.isna(cell) else cell.to_pydatetime() if isinstance(cell, pd.Timestamp) else cell

    return [{name: plain(cell) for name, cell in row.items()} for row in frame.to_dict("records")]


def sql_types(model, *, text, number, moment):
    """A database type for each of the model's columns."""
    by_value = {str: text, bool: "BOOLEAN", int: "BIGINT", float: number}
    return {
        column.name: by_value[type(column.categories[0])]
        if column.kind == "category"
        else {"number": number, "date": moment}[column.kind]
        for column in model.project_.tree.schema.columns
    }


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def assert_same_answers(given, model, rows):
    expected = model.predict(rows).tolist()
    regression = is_regressor(model)
    assert list(given) == (pytest.approx(expected, rel=1e-15, abs=0) if regression else expected)


def table_in(text):
    return list(csv.DictReader(io.StringIO(text)))
