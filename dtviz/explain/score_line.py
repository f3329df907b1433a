"""A tree's size and score in one line."""

from dtviz.evaluate.headline import Headline, headline
from dtviz.evaluate.segments import segments
from dtviz.explain.segments import finding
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
    if leads_with_finding(project):
        return f"{t('bar.leaves', leaves=tree.n_leaves)} · {finding(segments(project), t, brief=True)}"
    parts = [t("bar.leaves", leaves=tree.n_leaves), t("bar.depth", depth=tree.depth)]
    if score is not None:
        parts.append(score_phrase(score.value, score.measured_on, score.rows, tree.schema.regression, t))
    return " · ".join(parts)


def context_line(project: Project, score: Headline, t: Translator) -> str:
    """What the first line must be read with."""
    tree = project.tree
    parts = (
        _finding_context(project, score, t) if leads_with_finding(project) else _baseline(project, score, t)
    )
    parts += weighted_by(tree, t, project.test_rows)
    if score.cost is not None and score.baseline_cost is not None:
        parts.append(
            t("bar.cost", cost=in_full(round(score.cost, 1)), baseline=in_full(round(score.baseline_cost, 1)))
        )
    if (
        project.pruning is not None
        and project.has_working
        and not leads_with_finding(project)
        and project.fit.grown.n_leaves > tree.n_leaves
    ):
        parts.append(t("bar.pruned", method=project.pruning.name.upper(), leaves=project.fit.grown.n_leaves))
    if empty := tree.n_leaves - tree.n_filled_leaves:
        parts.append(t("bar.empty", count=empty))
    if score.optimistic:
        parts.append(t("bar.optimistic"))
    return " · ".join(parts)


def edit_effect(before: Project, after: Project, t: Translator) -> list[str]:
    """What a hand edit did to the score and to any cost."""
    old, new = scores = headline(before), headline(after)
    values = [score_value(score.value, after.task == "regression") for score in scores]
    if after.recipe.for_rates and after.task == "classification":
        values = [f"AUC {segments(one).judged.auc or 0.5:.2f}" for one in (before, after)]
    change = t("bar.changed", before=values[0], after=values[1])
    if old.cost is None or new.cost is None:
        return [change]
    costs = [in_full(round(cost, 1)) for cost in (old.cost, new.cost)]
    return [change, t("bar.cost_changed", before=costs[0], after=costs[1])]


def leads_with_finding(project: Project) -> bool:
    """The labels of a tree for rates may all be the same, so how many are right says nothing."""
    return project.recipe.for_rates and project.tree.n_leaves > 1


def _baseline(project: Project, score: Headline, t: Translator) -> list[str]:
    regression = project.task == "regression"
    return [t("bar.guess_mean" if regression else "bar.guess", value=score_value(score.baseline, regression))]


def _finding_context(project: Project, score: Headline, t: Translator) -> list[str]:
    """The rows that the finding is from, and how well the whole tree does on them."""
    if project.task == "regression":
        return [
            score_phrase(score.value, score.measured_on, score.rows, True, t),
            *_baseline(project, score, t),
        ]
    found = segments(project)
    where = score.measured_on if found.judged is found.unseen else "training"
    if (auc := found.judged.auc) is None:
        return [t(f"bar.rows.{where}", rows=round(found.judged.rows.sum()))]
    return [ranking_phrase(auc, "auc", where, round(found.judged.rows.sum()), t), t("bar.auc_scale")]
