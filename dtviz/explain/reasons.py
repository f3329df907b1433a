"""Why a split won or lost, and why growth stopped, in one sentence."""

import numpy as np

from dtviz.explain.words import p_text, p_text_beside, score_text, split_label
from dtviz.grow.candidates import Candidate, NodeSearch
from dtviz.grow.kernels.records import MOST_CATEGORIES_FOR_ALL_SUBSETS, MOST_CATEGORIES_MERGED, Reason
from dtviz.grow.setup import Training
from dtviz.grow.significance import TestedSearch
from dtviz.i18n import Translator
from dtviz.i18n.numbers import in_full, row_count
from dtviz.tree.layout import Stop
from dtviz.tree.tree import Tree

MANY_CATEGORIES = 8  # fewer are held back only in a close race


def reason_text(reason: Reason, gap: float, t: Translator) -> str:
    """`gap` is how far the split is from the best one, in the figure that ranks them."""
    return t(f"reason.{reason.name.lower()}", gap=score_text(abs(gap)))


def verdict_text(search: NodeSearch, candidate: Candidate, t: Translator) -> str:
    if isinstance(search, TestedSearch) and candidate.reason in (Reason.LOWER_SCORE, Reason.TIE):
        return t(f"tested.{candidate.reason.name.lower()}")
    best, measure = search.best or search.candidates[0], search.ranked_by
    return reason_text(candidate.reason, getattr(candidate, measure) - getattr(best, measure), t)


def node_sentence(search: NodeSearch, t: Translator, cut_by: Stop = Stop.PRUNED) -> str:
    """`cut_by` is what made the node a leaf, if it was split as the tree grew."""
    if search.made is None:
        return stop_sentence(search, t, cut_by)
    made, best, names = search.candidates[0], search.best, search.tree.schema.names
    if search.tree.nodes["by_hand"][search.node] or made.reason == Reason.BY_HAND:
        if made.reason != Reason.BY_HAND:
            return t("why.by_hand_and_best", column=names[made.column])
        kind = "by_hand" if search.tree.nodes["by_hand"][search.node] else "held"
        return (
            t(f"why.{kind}", column=names[made.column], cost=cost_sentence(search, made, t))
            if best
            else t("why.by_hand_alone", column=names[made.column])
        )
    if isinstance(search, TestedSearch):
        uncut = [names[c.column] for c in search.candidates if c.reason == Reason.BRANCH_TOO_SMALL]
        key = "tested.wins_after" if uncut else "tested.wins"
        return t(key, column=names[made.column], p=p_text(made.p_value), other=uncut)
    measure = search.ranked_by
    facts = {
        "column": names[made.column],
        "measure": t(f"measure.{measure}.best"),
        "value": score_text(getattr(made, measure)),
    }
    tied = [names[c.column] for c in search.candidates if c.reason == Reason.TIE]
    if tied:
        return t("why.tie", **facts, others=tied[:3] + ["…"] * (len(tied) > 3))
    if held := [
        c
        for c in search.candidates
        if c.reason == Reason.BY_CHANCE and c.score + c.penalty > made.score + made.penalty
    ]:
        lucky = max(held, key=lambda candidate: candidate.score + candidate.penalty)
        kind = "cuts" if search.training.is_cut(lucky.column) else "categories"
        return t(f"why.held_back_{kind}", **facts, other=names[lucky.column], count=lucky.cuts)
    barred = [c for c in search.candidates if c.reason == Reason.BELOW_AVERAGE_GAIN and c.score > made.score]
    if barred:
        return t(
            "why.above_average",
            **facts,
            other=names[barred[0].column],
            average=score_text(search.average_gain),
        )
    return t("why.no_gain" if made.score <= 0 else "why.wins", **facts)


def stop_sentence(search: NodeSearch, t: Translator, cut_by: Stop) -> str:
    tree, node, recipe = search.tree, search.node, search.training.recipe
    stop = tree.stop(node) if tree.is_leaf[node] else cut_by
    if stop == Stop.PURE and tree.schema.regression:
        return t("stop.pure_number")
    if isinstance(search, TestedSearch) and (sentence := _failed_test(search, stop, t)):
        return sentence
    best = search.best
    return t(
        f"stop.{stop.name.lower()}",
        rows=row_count(tree.rows[node]),
        depth=recipe.depth_limit,
        split=recipe.least_split_rows,
        leaf=recipe.least_leaf_rows,
        gain=score_text(np.nan if best is None else getattr(best, search.figures.decrease)),
        least_gain=in_full(recipe.min_gain or 0),
        impurity=score_text(tree.impurity[node]),
        least_impurity=in_full(recipe.min_impurity or 0),
    )


def _failed_test(search: TestedSearch, stop: Stop, t: Translator) -> str:
    nearest = search.nearest
    if nearest is None:
        return t("tested.stops_merged") * (stop == Stop.NOT_SIGNIFICANT)
    facts = {"column": search.tree.schema.names[nearest.column], "p": p_text(nearest.p_value)}
    if stop == Stop.NOT_SIGNIFICANT:
        return t("tested.stops", **facts, level=in_full(search.training.recipe.significance))
    has_no_cut = stop == Stop.MIN_SAMPLES_LEAF and nearest.reason == Reason.BRANCH_TOO_SMALL
    return t("tested.no_cut", **facts) * has_no_cut


def cost_sentence(search: NodeSearch, trial: Candidate, t: Translator) -> str:
    """What a split gives up against the algorithm's own choice."""
    best, measure = search.best, search.ranked_by
    if best is not None and best.column == trial.column and not np.isnan(trial.cut_statistic):
        measure = "cut_statistic"  # all of a column's cuts share its p-value
    own = {"measure": t(f"measure.{measure}.name"), "value": score_text(getattr(trial, measure))}
    if best is None or best.split is None:
        tested = measure == "p_value"
        return t("tested.cost_alone", p=p_text(trial.p_value)) if tested else t("why.cost_alone", **own)
    split = f"{search.tree.schema.names[best.column]} {split_label(search.tree, best.split, t, most=3)}"
    if measure == "p_value":
        own_p, best_p = p_text_beside(trial.score, best.score), p_text_beside(best.score, trial.score)
        return t("tested.cost", p=own_p, best=best_p, split=split)
    gap = abs(getattr(trial, measure) - getattr(best, measure))
    kind = (
        "cost_same"
        if gap <= 1e-9 * abs(getattr(best, measure))
        else "cost"
        if trial.score < best.score or trial.cut_statistic < best.cut_statistic
        else "cost_barred"
    )
    return t(f"why.{kind}", **own, split=split, best=score_text(getattr(best, measure)), gap=score_text(gap))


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
        many = column.n_codes > MOST_CATEGORIES_FOR_ALL_SUBSETS and learner.two_groups and not column.ranked
        holds = {
            "quantiles" if column.merged else "ranges": column.edges is not None,
            "few_values": column.kind != "category" and bool(column.categories),
            "blank_branch": column.blank_branch and not column.merged,
            "many_tested": many and learner.tests,
            "many_categories": many and not learner.tests and len(training.class_weight) > 2,
            "many_merged": column.merged and column.n_codes > MOST_CATEGORIES_MERGED,
            "tiny_scale": column.ordered and _mostly_too_close(values, learner.scoring.least_gap),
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
    ] + [t("caveat.effective_rows")] * (learner.tests and dataset.weights is not None)


def _mostly_too_close(values: np.ndarray, least_gap: float) -> bool:
    """Judged on a few hundred rows, since any measurement has close neighbours in a large table."""
    some = values[:: max(len(values) // 300, 1)]
    gaps = np.diff(np.unique(some[~np.isnan(some)]))
    return bool(len(gaps)) and float(np.mean(gaps <= least_gap)) >= 0.25
