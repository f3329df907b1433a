"""A tree's size and score in one line."""

from dtviz.cache import cached
from dtviz.evaluate.finding import Finding, finding
from dtviz.evaluate.headline import Headline, headline
from dtviz.evaluate.segments import segments
from dtviz.explain.finding import headline_text, verdict_text
from dtviz.explain.weighting import weighted_by
from dtviz.i18n import Translator
from dtviz.i18n.numbers import in_full, percent, readable
from dtviz.project import Project


def score_value(value: float, regression: bool) -> str:
    return readable(value, 3) if regression else percent(value, 1).replace(".0%", "%")


def score_phrase(value: float, measured_on: str, rows: int, regression: bool, t: Translator) -> str:
    """`74% right on 250 test rows`."""
    where = t(f"bar.rows.{measured_on}", rows=rows)
    return t(
        "bar.error" if regression else "bar.accuracy",
        value=score_value(value, regression),
        rows=where,
    )


def ranking_phrase(value: float, measure: str, measured_on: str, rows: int, t: Translator) -> str:
    """`AUC 0.74 on 250 test rows`."""
    return t(f"bar.{measure}", value=f"{value:.2f}", rows=t(f"bar.rows.{measured_on}", rows=rows))


def size_line(project: Project, score: Headline | None, t: Translator) -> str:
    tree = project.tree
    if project.recipe.for_rates:  # its labels may all be the same, so how many are right says nothing
        found = headline_text(finding(project).highest, t, brief=True)
        return f"{t('bar.leaves', leaves=tree.n_leaves)} · {found}"
    parts = [t("bar.leaves", leaves=tree.n_leaves), t("bar.depth", depth=tree.depth)]
    if score is not None:
        parts.append(score_phrase(score.value, score.measured_on, score.rows, tree.schema.regression, t))
    return " · ".join(parts)


@cached
def tree_caption(project: Project, t: Translator) -> str:
    """`12 leaves · AUC 0.77 on 1,114 test rows`."""
    score = headline(project)
    parts = [
        t("bar.leaves", leaves=project.tree.n_leaves),
        score_phrase(score.value, score.measured_on, score.rows, project.task == "regression", t),
    ]
    if project.recipe.for_rates:
        parts[1] = rates_score(finding(project), score, t)[0]
    return " · ".join([*parts, t("bar.optimistic")] if score.optimistic else parts)


def context_line(project: Project, score: Headline, t: Translator) -> str:
    """What the first line must be read with."""
    tree = project.tree
    for_rates = project.recipe.for_rates
    parts = (
        rates_score(finding(project), score, t) if for_rates else _baseline(tree.schema.regression, score, t)
    )
    parts += weighted_by(tree, t, project.test_rows)
    if score.cost is not None and score.baseline_cost is not None:
        parts.append(
            t("bar.cost", cost=in_full(round(score.cost, 1)), baseline=in_full(round(score.baseline_cost, 1)))
        )
    if (
        project.pruning is not None
        and project.has_working
        and not for_rates
        and project.fit.grown.n_leaves > tree.n_leaves
    ):
        parts.append(t("bar.pruned", method=project.pruning.name.upper(), leaves=project.fit.grown.n_leaves))
    if empty := tree.n_leaves - tree.n_filled_leaves:
        parts.append(t("bar.empty", count=empty))
    parts.append(verdict_text(finding(project), t) if for_rates else t("bar.optimistic") * score.optimistic)
    return " · ".join(filter(None, parts))


def edit_effect(before: Project, after: Project, t: Translator) -> list[str]:
    """What a hand edit did to the score and to any cost."""
    old, new = scores = headline(before), headline(after)
    values = [score_value(score.value, after.task == "regression") for score in scores]
    if after.recipe.for_rates and after.task == "classification":
        values = [f"AUC {segments(one).auc or 0.5:.2f}" for one in (before, after)]
    change = t("bar.changed", before=values[0], after=values[1])
    if old.cost is None or new.cost is None:
        return [change]
    costs = [in_full(round(cost, 1)) for cost in (old.cost, new.cost)]
    return [change, t("bar.cost_changed", before=costs[0], after=costs[1])]


def _baseline(regression: bool, score: Headline, t: Translator) -> list[str]:
    return [t("bar.guess_mean" if regression else "bar.guess", value=score_value(score.baseline, regression))]


def rates_score(found: Finding, score: Headline, t: Translator) -> list[str]:
    """How well the whole tree does on the rows of its finding, and what to hold that against."""
    own = found.segments
    if own.outcome is None:
        return [score_phrase(score.value, score.measured_on, score.rows, True, t), *_baseline(True, score, t)]
    where, rows = score.measured_on if own.judged is own.unseen else "training", round(own.judged.rows.sum())
    if own.auc is None:
        return [t(f"bar.rows.{where}", rows=rows)]
    return [ranking_phrase(own.auc, "auc", where, rows, t), t("bar.auc_scale")]
