"""Asking for the common kernels at the start, so that they are ready before a user needs them."""

import gc
import logging
import threading
import time
from functools import cache

from dtviz.compiled.background import COMPILER
from dtviz.evaluate.headline import headline
from dtviz.project import Project
from dtviz.prune.methods import CCP, EBP
from dtviz.prune.size import Leaves
from dtviz.ui.session.document import from_sample

FIRST_TREE_SECONDS = 2.5  # importing scikit-learn any sooner would hold up the first tree


@cache
def start() -> None:
    """Call this before the first session."""
    gc.freeze()  # a full collection stops every visitor, and need not go through the libraries
    COMPILER.in_background = True
    threading.Thread(target=_warm_up, name="dtviz-warm-up", daemon=True).start()


def compile_kernels() -> None:
    """Run every kernel once on a tiny table."""
    _prepare_pruning(_prepare_growing())


def _prepare_growing() -> Project:
    project = from_sample("tennis", "en").project
    headline(project)
    _ = project.search(0).candidates
    return project


def _prepare_pruning(project: Project) -> None:
    for method in (CCP(0.0), EBP(), CCP()):
        _ = project.changed(size=method).tree
    _ = project.changed(size=Leaves(2)).tree


def _warm_up() -> None:
    try:
        project = _prepare_growing()
        time.sleep(FIRST_TREE_SECONDS)
        _prepare_pruning(project)
    except Exception:
        logging.getLogger("dtviz").exception("The kernels could not be prepared")
