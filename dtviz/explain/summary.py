"""A project's size, score and settings in plain sentences, for reports and the command line."""

import math

from dtviz.data.dataset import Dataset
from dtviz.data.table import Table
from dtviz.evaluate.finding import Finding, finding, finding_on
from dtviz.evaluate.headline import Headline, headline, score_tree
from dtviz.explain import words
from dtviz.explain.finding import finding_text
from dtviz.explain.preparation import step_sentences
from dtviz.explain.segments import outcome_text
from dtviz.explain.weighting import weighting_notes
from dtviz.i18n import Translator
from dtviz.i18n.numbers import in_full, percent, rounded, row_count
from dtviz.project import Project, without_learnt
from dtviz.prune.methods import CCP, EBP, MEP, REP
from dtviz.prune.size import max_leaves_of
from dtviz.tree.importance import impurity_importance
from dtviz.tree.tree import Tree


def size_sentence(tree: Tree, t: Translator) -> str:
    size = t(
        "summary.size",
        target=tree.schema.target,
        rules=tree.n_leaves,
        depth=tree.depth,
        rows=row_count(tree.rows[0]),
    )
    return t("compare.between_sentences").join([size, *weighting_notes(tree, t)])


def score_sentence(project: Project, t: Translator) -> str:
    score = _from_leaves(project.tree) if not project.table.has_rows else headline(project)
    if project.recipe.for_rates and project.task == "classification":
        return _ranking_sentence(finding(project), score, t)
    return _headline_sentence(project.tree, score, t)


def file_score_sentence(project: Project, rows: Dataset, file: Table, t: Translator) -> str:
    """For the rows of a scored file that have their true answers, less those that the tree learnt from."""
    new, learnt = without_learnt(
        rows, file, project.table, project.division if project.table.has_rows else None
    )
    if new is None:
        return t("error.all_rows_learnt", rows=learnt)
    left_out = [t("finding.check.learnt", rows=learnt)] if learnt else []
    return t("compare.between_sentences").join([_score_on(project, new, t), *left_out])


def _score_on(project: Project, rows: Dataset, t: Translator) -> str:
    score = score_tree(project.tree, rows, "file", optimistic=False)
    if not project.recipe.for_rates:
        return _headline_sentence(project.tree, score, t)
    found = finding_on(project, rows)
    whole = (
        _headline_sentence(project.tree, score, t)
        if project.task == "regression"
        else _ranking_sentence(found, score, t)
    )
    return t("compare.between_sentences").join([finding_text(found, t), whole])


def _ranking_sentence(found: Finding, score: Headline, t: Translator) -> str:
    own = found.segments
    if own.auc is None:
        return ""
    kind = "training" if own.judged is not own.unseen else "file" if score.measured_on == "file" else "test"
    where = t(f"bar.rows.{kind}", rows=round(own.judged.rows.sum()))
    return t(
        "summary.ranking",
        value=f"{own.auc:.2f}",
        share=percent(own.auc),
        rows=where,
        outcome=outcome_text(own, t),
    )


def _headline_sentence(tree: Tree, score: Headline, t: Translator) -> str:
    regression = tree.schema.regression
    value, baseline = (rounded(x) if regression else percent(x, 1) for x in (score.value, score.baseline))
    key = f"summary.{'error' if regression else 'right'}.{score.measured_on}"
    sentence = t(key, value=value, baseline=baseline, rows=score.rows)
    if tree.schema.weight is not None:
        key = "weights.score_without" if score.lacks_weights else "weights.score"
        sentence = t(key, score=sentence, column=tree.schema.weight)
    if score.cost is None or score.baseline_cost is None:
        return sentence
    cost, without = (in_full(round(total, 1)) for total in (score.cost, score.baseline_cost))
    return t("summary.with_cost", score=sentence, cost=cost, baseline=without)


def _from_leaves(tree: Tree) -> Headline:
    """The training score as the leaves recorded it, for a project without its table."""
    rows, leaves = float(tree.rows[0]), tree.is_leaf
    if tree.schema.regression:
        value, baseline = (
            math.sqrt(error / tree.weight[0]) for error in (tree.error[leaves].sum(), tree.error[0])
        )
    else:
        value = tree.statistics[leaves, tree.labels[leaves]].sum() / tree.statistics[leaves].sum()
        baseline = tree.class_shares(0).max()
    return Headline(float(value), float(baseline), "training", round(rows), optimistic=False)


def ranked_importance(tree: Tree) -> list[tuple[str, float]]:
    """The columns that the tree makes use of, with their shares of its work, largest first."""
    pairs = zip(tree.schema.names, impurity_importance(tree).tolist(), strict=True)
    return sorted((pair for pair in pairs if pair[1] > 0), key=lambda pair: -pair[1])


def settings_sentences(project: Project, t: Translator) -> list[str]:
    recipe, tree = project.fit.recipe if project.has_working else project.recipe, project.tree
    method = recipe.learner.method(project.task)
    lines = [
        t(
            f"summary.method.{method}",
            name=recipe.learner.name,
            bins=recipe.bin_count,
            level=in_full(recipe.significance),
        )
    ]
    if not (recipe.learner.tests_significance or recipe.for_rates):
        lines.append(t(f"summary.convention.{recipe.convention}"))
    if recipe.tunes_smallest_leaf:
        lines.append(t("summary.rates"))
    limits = {
        "max_depth": recipe.depth_limit,
        "min_samples_split": recipe.least_split_rows if recipe.least_split_rows > 2 else None,
        "min_samples_leaf": recipe.least_leaf_rows if recipe.least_leaf_rows > 1 else None,
        "max_leaves": max_leaves_of(project.size),
    }
    limits |= {name: getattr(recipe, name) for name in recipe.learner.own_settings if name.startswith("min_")}
    if recipe.for_rates or recipe.learner.tests_significance or recipe.learner.splitter.two_groups:
        limits["each_branch"] = limits.pop("min_samples_leaf")
    lines += [t(f"summary.limit.{name}", value=in_full(x)) for name, x in limits.items() if x is not None]
    lines.append(_pruning_sentence(project, t))
    if (tree.class_weight != 1).any():
        pairs = zip(tree.schema.class_labels, tree.class_weight.tolist(), strict=True)
        lines.append(t("summary.weights", weights=[f"{label} × {rounded(x, 3)}" for label, x in pairs]))
    if project.test_share:
        how = "_time" if project.time else "_groups" if project.group else ""
        facts = {
            "share": percent(project.test_share),
            "seed": project.seed,
            "column": project.time or project.group,
        }
        lines.append(t(f"summary.held_out{how}", **facts))
    if project.counts is not None:
        lines.append(t("summary.counts", column=project.counts))
    if project.test_table is not None:
        lines.append(t("summary.test_file"))
    if project.hand_edits:
        lines.append(t("summary.edited", count=project.hand_edits))
    lines += step_sentences(tree.schema.preparation, t)
    return [*lines, t("summary.columns", columns=project.features)]


def _pruning_sentence(project: Project, t: Translator) -> str:
    match project.pruning:
        case None:
            return t(f"summary.pruning.{'tested' if project.recipe.learner.tests_significance else 'none'}")
        case CCP(alpha=None):
            return t(f"summary.pruning.ccp_for_{'rates' if project.recipe.for_rates else 'answers'}")
        case CCP(alpha=alpha, cost=cost) if alpha is not None:
            return t(f"summary.pruning.ccp_{cost}", alpha=words.score_text(alpha))
        case REP(fraction=fraction):
            return t("summary.pruning.rep", share=percent(fraction))
        case MEP(m=m) if m is not None:
            return t("summary.pruning.mep_m", m=in_full(m))
        case EBP(confidence=confidence, subtree_raising=raising):
            return t(f"summary.pruning.ebp{'_raising' if raising else ''}", confidence=in_full(confidence))
        case method:
            return t(f"summary.pruning.{method.name}")
