"""Runs rpart, ctree, YDF and J48 in processes of their own. A time is that of the fit alone."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

WEKA = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
YDF_PYTHON = os.environ.get("YDF_PYTHON", sys.executable)  # YDF may pin libraries, so it can live apart

_RPART = """
arguments <- commandArgs(TRUE)
table <- read.csv(arguments[1], stringsAsFactors = TRUE, na.strings = "")
control <- rpart::rpart.control(
  minsplit = 2, minbucket = 1, cp = 0, xval = 0, maxcompete = 0, maxsurrogate = as.integer(arguments[2]))
fit <- function() system.time(rpart::rpart(y ~ ., table, method = "class", control = control))[["elapsed"]]
cat("seconds:", min(fit(), fit()))
"""
_CTREE = """
file <- commandArgs(TRUE)[1]
table <- read.csv(file, stringsAsFactors = TRUE, na.strings = "")
table <- table[sapply(table, nlevels) <= 15]  # it tries every grouping
set.seed(0)
results <- lapply(split(seq_len(nrow(table)), table$fold), function(test) {
  tree <- partykit::ctree(y ~ ., table[-test, names(table) != "fold"])
  data.frame(row = test, leaves = partykit::width(tree), predict(tree, table[test, ], type = "prob"))
})
write.csv(do.call(rbind, results), file, row.names = FALSE)
"""
_CTREE_TIME = """
table <- read.csv(commandArgs(TRUE)[1])
table$y <- factor(table$y)
fit <- function() system.time(partykit::ctree(y ~ ., table))[["elapsed"]]
cat("seconds:", min(fit(), fit()))
"""
_YDF = """
import sys, time, timeit, pandas, ydf
table = pandas.read_csv(sys.argv[1])
learner = ydf.CartLearner(label="y", max_depth=-1, min_examples=1, validation_ratio=0.0)
print("seconds:", min(timeit.repeat(lambda: learner.train(table, verbose=0), number=1, repeat=2)))
"""


def rpart(X: pd.DataFrame, y: pd.Series) -> float | None:
    """On complete data rpart is spared its surrogates, since dtviz puts them off too."""
    if not _has_in_r("rpart"):
        return None
    return _run(X, y, ["Rscript", "-e", _RPART, "{}", "5" if X.isna().any(axis=None) else "0"], "seconds:")


def ctree_time(X: pd.DataFrame, y: pd.Series) -> float | None:
    return _run(X, y, ["Rscript", "-e", _CTREE_TIME, "{}"], "seconds:") if _has_in_r("partykit") else None


def _has_in_r(package: str) -> bool:
    return bool(shutil.which("Rscript")) and _succeeds(["Rscript", "-e", f"library({package})"])


def ctree(X: pd.DataFrame, y: pd.Series, tests: list[np.ndarray]) -> pd.DataFrame | None:
    """For each row, the leaves of the tree that did not see it, and then its chance of each class."""
    if not _has_in_r("partykit"):
        return None
    fold = pd.concat([pd.Series(number, test) for number, test in enumerate(tests)])
    table = X.set_axis([f"x{column}" for column in range(X.shape[1])], axis=1)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "table.csv")
        codes = pd.Series(pd.factorize(y, sort=True)[0]).map("c{:03}".format)
        table.copy().assign(fold=fold, y=codes).to_csv(file, index=False)
        subprocess.run(["Rscript", "-e", _CTREE, str(file)], capture_output=True, check=True)
        return pd.read_csv(file, index_col="row").sort_index()


def ydf(X: pd.DataFrame, y: pd.Series) -> float | None:
    if not _succeeds([YDF_PYTHON, "-c", "import ydf"]):
        return None
    return _run(X, y, [YDF_PYTHON, "-c", _YDF, "{}"], "seconds:")


def j48(X: pd.DataFrame, y: pd.Series) -> float | None:
    if not (shutil.which("java") and WEKA.exists()):
        return None
    command = ["java", "-Xmx4g", "-cp", str(WEKA), "weka.classifiers.trees.J48", "-t", "{}", "-no-cv"]
    return _run(X, y, command, "Time taken to build model:")


def _succeeds(command: list[str]) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


def _run(X: pd.DataFrame, y: pd.Series, command: list[str], label: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "table.csv")
        X.assign(y="c" + y.astype(str)).to_csv(file, index=False)
        filled = [str(file) if part == "{}" else part for part in command]
        output = subprocess.run(filled, capture_output=True, text=True, check=True).stdout
    return float(re.findall(rf"{label} ([\d.]+)", output)[0])
