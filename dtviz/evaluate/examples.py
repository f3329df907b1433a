"""The trees that the story's chapters grow beside the user's own. A large table is sampled for them."""

from dataclasses import replace

import numpy as np

from dtviz.cache import cached
from dtviz.data.table import Table
from dtviz.evaluate.contenders import opening_contenders
from dtviz.evaluate.pruning_curve import PruningCurve, fully_grown, pruning_curve
from dtviz.presets import PRACTICAL_TEST_SHARE, ROWS_FOR_PRACTICAL
from dtviz.project import Project

MOST_ROWS, MOST_COLUMNS = 12_000, 30


@cached
def sampled(project: Project) -> Project:
    """Random rows and, of too many columns, the tree's own and the strongest at its top."""
    plain = replace(project.unlabelled, outcome=project.outcome, saved=None).changed(edits=())
    frame, features = project.table.frame, project.features
    if len(features) > MOST_COLUMNS:
        own = project.tree.asked_splits["column"].tolist()
        best = (
            [one.column for one in project.search(0, MOST_COLUMNS).candidates] if project.has_working else []
        )
        kept = list(dict.fromkeys([*best[: MOST_COLUMNS // 2], *own, *best, *range(MOST_COLUMNS)]))[
            :MOST_COLUMNS
        ]
        plain = plain.changed(features=tuple(features[place] for place in sorted(kept)))
    if len(frame) <= MOST_ROWS:
        return plain
    rows = np.sort(np.random.default_rng(project.seed).choice(len(frame), MOST_ROWS, replace=False))
    return plain.changed(
        table=Table(frame.iloc[rows].reset_index(drop=True), project.table.name), test_table=None
    )


def overgrown(project: Project) -> tuple[Project, PruningCurve]:
    """A table that is too small to keep rows aside is cross-validated."""
    full = fully_grown(sampled(project))
    if full.test_rows is None and len(full.dataset) >= ROWS_FOR_PRACTICAL:
        full = full.changed(test_share=PRACTICAL_TEST_SHARE)
    is_tested = full.test_rows is not None
    by_rank = is_tested and (project.recipe.for_rates or project.recipe.class_weight is not None)
    return full, pruning_curve(full, "impurity", validate=not is_tested, by_rank=by_rank)


@cached
def three_ways(project: Project) -> tuple[list[Project], float | None]:
    """ID3, C4.5 and CART. The first two need classes, so a number becomes above or below this median."""
    plain, median = sampled(project), None
    if plain.task == "regression":
        frame, target = plain.table.frame, plain.dataset.target
        median = float(np.quantile(target, 0.5, method="lower"))
        median = (
            float(target[target < median].max(initial=target.min())) if median == target.max() else median
        )
        answers = np.full(len(frame), np.nan)
        answers[plain.dataset.rows] = target > median
        table = Table(frame.assign(**{plain.target: answers}), plain.table.name)
        plain = plain.changed(table=table, task="classification", test_table=None, outcome=None)
    return [one.project(plain) for one in opening_contenders(plain)], median
