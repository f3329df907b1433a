"""Where a learner goes beyond its original on a table, or held a column back."""

import numpy as np

from dtviz.grow.kernels.records import MOST_CATEGORIES_FOR_ALL_SUBSETS, MOST_CATEGORIES_MERGED
from dtviz.grow.setup import Training
from dtviz.i18n import Translator
from dtviz.tree.tree import Tree

MANY_CATEGORIES = 8  # fewer are held back only in a close race


def held_back_note(tree: Tree, t: Translator) -> str:
    """Name the columns of categories that would have won a question but for the allowance for chance."""
    positions = tree.nodes["held_back"][~tree.is_leaf if len(tree) > 1 else slice(None)]
    columns = [tree.schema.columns[position - 1] for position in set(positions.tolist()) - {0}]
    many = sorted((c for c in columns if c.n_codes >= MANY_CATEGORIES), key=lambda column: -column.n_codes)
    parts = [t("caveat.held_back_column", column=column.name, count=column.n_codes) for column in many[:3]]
    return t("caveat.held_back", columns=parts + ["…"] * (len(many) > 3)) if many else ""


def caveats(training: Training, t: Translator) -> list[str]:
    """Where an algorithm goes beyond its original on this table, or cannot see all of it."""
    dataset, recipe, learner = training.dataset, training.recipe, training.learner
    found: dict[str, list[str]] = {}
    for column, values in zip(dataset.schema.columns, dataset.values, strict=True):
        is_grouped = learner.splitter.two_groups and not column.ranked
        many = is_grouped and column.n_codes > MOST_CATEGORIES_FOR_ALL_SUBSETS
        holds = {
            "quantiles" if column.merged else "ranges": column.edges is not None,
            "few_values": column.kind != "category" and bool(column.categories),
            "blank_branch": column.blank_branch and not column.merged,
            "many_tested": many and learner.tests_significance,
            "many_categories": many and not learner.tests_significance and len(training.class_weight) > 2,
            "many_merged": column.merged and column.n_codes > MOST_CATEGORIES_MERGED,
            "tiny_scale": column.continuous and _mostly_too_close(values, learner.splitter.least_gap),
        }
        for code in filter(holds.get, holds):
            found.setdefault(code, []).append(column.name)
    facts = {
        "bins": recipe.bin_count,
        "most": MOST_CATEGORIES_FOR_ALL_SUBSETS,
        "merged": MOST_CATEGORIES_MERGED,
    }
    return [
        t(f"caveat.{code}", columns=names[:4] + ["…"] * (len(names) > 4), **facts)
        for code, names in found.items()
    ] + [t("caveat.effective_rows")] * (learner.tests_significance and dataset.weights is not None)


def _mostly_too_close(values: np.ndarray, least_gap: float) -> bool:
    """Judged on a few hundred rows, since any measurement has close neighbours in a large table."""
    some = values[:: max(len(values) // 300, 1)]
    gaps = np.diff(np.unique(some[~np.isnan(some)]))
    return bool(len(gaps)) and float(np.mean(gaps <= least_gap)) >= 0.25
