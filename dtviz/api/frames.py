"""The engine's findings as the DataFrames of the public interface."""

import numpy as np
import pandas as pd

from dtviz.errors import DtvizError
from dtviz.explain.words import split_label
from dtviz.grow.alternatives import alternatives
from dtviz.grow.candidates import NodeSearch
from dtviz.grow.kernels.records import Reason
from dtviz.i18n import Translator
from dtviz.prune.decisions import Decisions, Verdict
from dtviz.tree.split import Cut, Split
from dtviz.tree.tree import Tree


def candidates_frame(search: NodeSearch) -> pd.DataFrame:
    lines = []
    for candidate in search.candidates:
        scores = {name: getattr(candidate, name) for name in search.figures.listed}
        if candidate.reason == Reason.BRANCH_TOO_SMALL:
            scores["score"] = np.nan  # it was never ranked
        lines.append(
            _line(search.tree, candidate.column, candidate.split, candidate.known, candidate.reason) | scores
        )
    return _frame(search, lines)


def alternatives_frame(search: NodeSearch, feature: str) -> pd.DataFrame:
    tree = search.tree
    if feature not in tree.schema.names:
        raise DtvizError("no_such_column", column=feature, columns=tree.schema.names)
    column = tree.schema.names.index(feature)
    every = alternatives(search, column)
    known = next(c.known for c in search.candidates if c.column == column)
    lines = [
        _line(tree, column, every.split(index), known, Reason(reason))
        | {name: values[index] for name, values in every.scores.items()}
        for index, reason in enumerate(every.reasons)
    ]
    return _frame(search, lines)


def decisions_frame(grown: Tree, decisions: Decisions) -> pd.DataFrame:
    columns = {
        "path": [grown.path(node) for node in decisions.nodes.tolist()],
        "verdict": [Verdict(verdict).name.lower() for verdict in decisions.verdicts],
        "as_leaf": decisions.as_leaf,
        "as_subtree": decisions.as_subtree,
    }
    return pd.DataFrame(columns | decisions.evidence)


def _line(tree: Tree, column: int, split: Split | None, known: float, reason: Reason) -> dict[str, object]:
    return {
        "feature": tree.schema.names[column],
        "split": "" if split is None else split_label(tree, split, Translator()),
        "threshold": split.thresholds[0] if isinstance(split, Cut) and split.thresholds else np.nan,
        "known": known,
        "chosen": reason in (Reason.CHOSEN, Reason.BY_HAND),
        "reason": reason.name.lower(),
    }


def _frame(search: NodeSearch, lines: list[dict[str, object]]) -> pd.DataFrame:
    names = [
        "feature",
        "split",
        "threshold",
        "known",
        "score",
        "chosen",
        "reason",
        *search.figures.listed[1:],
    ]
    return pd.DataFrame(lines, columns=names).astype({"chosen": bool})
