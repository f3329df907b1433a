"""Compiling the kernels in the background, so that the first page need not wait for them."""

import logging
import threading
import time
from functools import cache

import streamlit as st

from dtviz.evaluate.headline import headline
from dtviz.i18n import Translator
from dtviz.project import GrownProject
from dtviz.prune.methods import CCP, EBP
from dtviz.ui.work import from_sample

FIRST_TREE_SECONDS = 2.5  # importing scikit-learn any sooner would hold up the first tree

_can_grow = threading.Event()


@cache
def start() -> None:
    threading.Thread(target=_warm_up, name="dtviz-warm-up", daemon=True).start()


def wait_until_ready(t: Translator) -> None:
    if _can_grow.wait(0.5):
        return
    message = st.empty()
    while not _can_grow.wait(0.1):
        message.info(t("shell.preparing"))  # each call lets Streamlit stop this run if the user moves on
    message.empty()


def compile_kernels() -> None:
    """Run every kernel once on a tiny table."""
    _prepare_pruning(_prepare_growing())


def _prepare_growing() -> GrownProject:
    project = from_sample("tennis", "en").grown
    headline(project)
    _ = project.search(0).candidates
    return project


def _prepare_pruning(project: GrownProject) -> None:
    for method in (CCP(0.0), EBP(), CCP()):
        _ = project.changed(pruning=method).tree
    _ = project.changed(max_leaves=2).tree


def _warm_up() -> None:
    try:
        project = _prepare_growing()
        _can_grow.set()
        time.sleep(FIRST_TREE_SECONDS)
        _prepare_pruning(project)
    except Exception:
        logging.getLogger("dtviz").exception("The kernels could not be prepared")
    finally:
        _can_grow.set()
