"""Work that could grow out of all proportion: many classes, many categories, many leaves."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import dtviz
from benchmarks import tables
from dtviz.export.formats import export
from dtviz.i18n import Translator


def scoring() -> None:
    x = np.random.default_rng(0).integers(0, 1000, 5_000_000)
    frame = pd.DataFrame({"x": x, "y": np.char.add("k", (x // 10).astype(str))})
    with tempfile.TemporaryDirectory() as name:
        model, rows = Path(name) / "m.dtviz", Path(name) / "new.csv"
        dtviz.save(dtviz.CARTClassifier().fit(frame[["x"]][:20_000], frame["y"][:20_000]), model)
        frame.to_csv(rows, index=False)
        for kind, output in (
            ("CSV", Path(os.devnull)),
            ("Excel", Path(name) / "out.xlsx"),
        ):  # the CSV is 2 GB
            line = [sys.executable, "-m", "dtviz", "predict", model, rows, "--output", output]
            start, child = time.perf_counter(), subprocess.Popen(line, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            print(
                f"5,000,000 rows of 100 classes to {kind:6} {'refused' if status else 'written'} in "
                f"{time.perf_counter() - start:5.1f} s, {usage.ru_maxrss / 2**20:.2f} GB"
            )


def many_categories() -> None:
    random = np.random.default_rng(0)
    x = random.normal(size=100_000)
    y = pd.qcut(x + random.normal(size=len(x)), 100, labels=False)
    few, many = (pd.DataFrame({"x": x, "g": random.integers(0, n, len(x)).astype(str)}) for n in (10, 5000))
    rates = dtviz.CARTClassifier(goal="rates", pruning=dtviz.CCP())
    kinds = (dtviz.CARTClassifier, dtviz.C45Classifier, dtviz.ID3Classifier, dtviz.CHAIDClassifier)
    for model in (rates, *(kind() for kind in (*kinds, dtviz.CTreeClassifier))):
        ten, own = (tables.seconds(partial(model.fit, X, y), 2) for X in (few, many))
        name = type(model).__name__ + " for rates" * (model is rates)
        print(f"5,000 categories, 100 classes: {name:26}{own:5.2f} s, {own / ten:4.1f}× that of 10")


def wording() -> None:
    def once(work: Callable[[], object]) -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    model = dtviz.CARTRegressor(max_depth=14).fit(*tables.regression(100_000))
    rules, segments = once(model.to_rules), once(model.segments)
    print(
        f"segments() of {model.get_n_leaves():,} leaves {segments:5.2f} s, {segments / rules:.1f}× the rules"
    )
    X, y = tables.classification(10**6)
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 2000))).add_prefix("x")
    for rows, target in ((X, y), (wide, wide.iloc[:, :5].sum(axis=1) > 0)):
        project = dtviz.CARTClassifier(goal="rates", max_leaves=12).fit(rows, target).project_
        report, story = (once(partial(export, project, kind, Translator())) for kind in ("html", "story"))
        print(f"Story of {len(rows):,} × {rows.shape[1]:,} {story:5.2f} s, {story / report:.1f}× the report")


def main() -> None:
    for part in (scoring, many_categories, wording):
        part()
