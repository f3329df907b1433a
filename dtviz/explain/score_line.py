"""A tree's size and score in one line."""

from dtviz.evaluate.headline import Headline
from dtviz.i18n import Translator
from dtviz.i18n.numbers import in_full, percent, rounded
from dtviz.project import GrownProject, Project


def score_value(value: float, regression: bool) -> str:
    return rounded(value, 3) if regression else percent(value, 1).replace(".0%", "%")


def score_phrase(value: float, measured_on: str, rows: int, regression: bool, t: Translator) -> str:
    """`74% right on 250 test rows`."""
    where = t(f"bar.rows.{measured_on}", rows=rows)
    return t(
        "bar.error" if regression else "bar.accuracy",
        value=score_value(value, regression),
        rows=where,
    )


def size_line(project: Project, score: Headline | None, t: Translator) -> str:
    tree = project.tree
    parts = [t("bar.leaves", leaves=tree.n_leaves), t("bar.depth", depth=tree.depth)]
    if score is not None:
        parts.append(score_phrase(score.value, score.measured_on, score.rows, tree.schema.regression, t))
    return " · ".join(parts)


def context_line(project: Project, score: Headline, t: Translator) -> str:
    """The baseline, and whatever else the score must be read with."""
    tree = project.tree
    regression = tree.schema.regression
    parts = [
        t(
            "bar.guess_mean" if regression else "bar.guess",
            value=score_value(score.baseline, regression),
        )
    ]
    if score.cost is not None and score.baseline_cost is not None:
        parts.append(
            t("bar.cost", cost=in_full(round(score.cost, 1)), baseline=in_full(round(score.baseline_cost, 1)))
        )
    if (
        project.pruning is not None
        and isinstance(project, GrownProject)
        and project.fit.grown.n_leaves > tree.n_leaves
    ):
        parts.append(t("bar.pruned", method=project.pruning.name.upper(), leaves=project.fit.grown.n_leaves))
    if empty := int((tree.is_leaf & (tree.rows == 0)).sum()):
        parts.append(t("bar.empty", count=empty))
    if score.optimistic:
        parts.append(t("bar.optimistic"))
    return " · ".join(parts)
