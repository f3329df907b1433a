"""Older project documents, rewritten as the current version. What each version meant never changes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from dtviz.data.folds import drawn
from dtviz.grow.recipe import Recipe
from dtviz.project import Project

Record = dict[str, Any]


def _from_version_1(document: Record) -> None:
    """Version 1 left a tree's criterion, comparisons and rule for blanks to its algorithm's name."""
    settings, tree = document["settings"], document["tree"]
    algorithm, convention, nodes = settings["algorithm"], settings["convention"], tree["nodes"]
    settings["goal"], settings["copies_together"] = "answers", False
    settings["unseen_share"] = settings["test_share"] if document.get("test_table") is None else 0.0
    by_classes = "gini" if algorithm == "cart" else "entropy"
    tree["criterion"] = "squared_error" if tree.get("classes") is None else by_classes
    tree["tie"] = 1e-6 if convention == "j48" else 1e-12
    surrogates = [surrogate for node in nodes for surrogate in node.get("surrogates", ())]
    for surrogate in surrogates:
        surrogate["to"] = [1, 0] if surrogate["reversed"] else [0, 1]
    for split in [*surrogates, *(holder.get("split") for holder in [*nodes, *document["edits"]])]:
        if split is not None and split["kind"] == "cut":
            split["thresholds"] = [split["threshold"]]
            split["comparison"] = {"j48": "at_most_nearly", "rpart": "under"}.get(convention, "at_most")
    for node in nodes:
        if "split" not in node:
            continue
        if algorithm != "cart":
            node["blanks"] = node["training_blanks"] = "by_share" if algorithm == "c45" else "stays"
            continue
        first, second = (sum(nodes[c].get("counts") or [nodes[c]["rows"]]) for c in node["children"])
        node["blanks"] = "stays" if first == second and convention == "rpart" else int(second > first)
        if node.get("training_blanks") is None:
            node["training_blanks"] = "stays"
        node.setdefault("surrogates", [])


def _from_version_2(document: Record) -> None:
    """Version 2 left the roles to the tree, spelt out defaults, and let a test file end the hold-out."""
    settings, tree, table = document["settings"], document["tree"], document.get("table") or {}
    document["task"] = "regression" if tree.get("classes") is None else "classification"
    document["features"] = [column["name"] for column in tree["columns"]]
    document["weight"], document["origin"] = tree.get("weight_column"), None
    document.setdefault("outcome", None)
    document.setdefault("names", [])
    usual = Recipe(settings["algorithm"], settings["convention"]).learner.defaults
    settings |= {
        name: None for name in ("bins", "min_samples_split") if settings[name] == getattr(usual, name)
    }
    settings["test_share"], settings["chosen_alpha"] = settings["unseen_share"], settings.get("held_alpha")
    settings.setdefault("copies_together", False)
    settings |= {"max_leaves": settings.get("max_leaves"), "leaves_for_edits": 0, "held_out": ""}
    if not table.get("steps"):  # its early files had orders that no tree used
        unordered = {column["name"] for column in tree["columns"] if not column.get("ordered")}
        table["orders"] = {name: x for name, x in table.get("orders", {}).items() if name not in unordered}


def _from_version_3(document: Record) -> None:
    document["decision"] = None


STEPS = (_from_version_1, _from_version_2, _from_version_3)  # each leads to the next version
VERSION = len(STEPS) + 1


def migrate(document: Record) -> Callable[[Project], Project]:
    """Return what is left to do once the project has its rows."""
    for step in STEPS[document["version"] - 1 :]:
        step(document)
    return lambda project: project if document["settings"].get("copies_together", True) else _parted(project)


def _parted(project: Project) -> Project:
    """Its hold-out was drawn row by row, so today's would have rows that the tree learned from."""
    if not (project.table.has_rows and project.test_share) or project.dataset.originals is None:
        return project
    held = drawn(project.dataset, np.arange(len(project.dataset)), project.test_share, project.seed)
    return replace(project, held_out=np.packbits(held).tobytes())
