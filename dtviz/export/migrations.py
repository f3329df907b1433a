"""Older project documents, rewritten as the current version. What each version meant never changes."""

from collections.abc import Callable

from dtviz.export.fields import Record, take


def _from_version_1(document: Record) -> None:
    """Version 1 left a tree's criterion, comparisons and rule for blanks to its algorithm's name."""
    settings, tree = take(document, "settings", dict), take(document, "tree", dict)
    algorithm, convention, nodes = settings["algorithm"], settings["convention"], take(tree, "nodes", list)
    settings["goal"], settings["copies_together"] = "answers", False
    settings["unseen_share"] = settings["test_share"] if document.get("test_table") is None else 0.0
    by_classes = "gini" if algorithm == "cart" else "entropy"
    tree["criterion"] = "squared_error" if tree.get("classes") is None else by_classes
    tree["tie"] = 1e-6 if convention == "j48" else 1e-12
    surrogates = [surrogate for node in nodes for surrogate in node.get("surrogates", ())]
    for surrogate in surrogates:
        surrogate["to"] = [1, 0] if take(surrogate, "reversed", bool) else [0, 1]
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


STEPS: tuple[Callable[[Record], None], ...] = (_from_version_1,)  # each leads to the next version
VERSION = len(STEPS) + 1


def migrate(document: Record, version: int) -> None:
    for step in STEPS[version - 1 :]:
        step(document)
