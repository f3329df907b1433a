"""Asking for every kernel at the start, those needed first before the rest."""

import gc
import logging
import threading
import time
from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd

from dtviz.compiled.background import COMPILER
from dtviz.data.schema import Task
from dtviz.data.table import Table
from dtviz.evaluate.headline import headline
from dtviz.grow.alternatives import alternatives
from dtviz.grow.recipe import Recipe
from dtviz.project import Project
from dtviz.prune.methods import CCP, EBP
from dtviz.prune.ranking import scores_by_size
from dtviz.prune.size import Leaves
from dtviz.ui.session.document import from_sample

FIRST_TREE_SECONDS = 2.5  # importing scikit-learn any sooner would hold up the first tree
_LATER: tuple[tuple[Task, str], ...] = (
    ("classification", "c45"),
    ("regression", "cart"),
    ("classification", "chaid"),
    ("classification", "ctree"),
)


@cache
def start() -> None:
    """Call this before the first session."""
    gc.freeze()  # a full collection stops every visitor, and need not go through the libraries
    COMPILER.in_background = True
    threading.Thread(target=_warm_up, name="dtviz-warm-up", daemon=True).start()


def ask_for_kernels(after_the_first: Callable[[], object] = lambda: None) -> None:
    """Run every kernel once on a tiny table."""
    project = from_sample("tennis", "en").project
    _grow(project)
    after_the_first()
    scores_by_size(project.fit.sequence("impurity"), project.dataset)
    for size in (CCP(0.0), EBP(), CCP(), Leaves(2)):
        _ = project.changed(size=size).tree
    numbers = np.arange(48.0)
    table = Table(pd.DataFrame({"x": np.where(numbers % 7, numbers, np.nan), "y": numbers // 24}))
    for task, algorithm in _LATER:
        _grow(Project(table, "y", task, ("x",), Recipe(algorithm)))


def _grow(project: Project) -> None:
    headline(project)
    _ = project.search(0).candidates, alternatives(project.search(0), 0)


def _warm_up() -> None:
    try:
        ask_for_kernels(lambda: time.sleep(FIRST_TREE_SECONDS))
    except Exception:
        logging.getLogger("dtviz").exception("The kernels could not be prepared")
