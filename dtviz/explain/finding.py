"""A finding in words."""

import re

import numpy as np
import pandas as pd

from dtviz.data.schema import as_text
from dtviz.evaluate.finding import Check, Finding
from dtviz.explain import words
from dtviz.explain.segments import outcome_facts, value_text
from dtviz.i18n import Translator, plural
from dtviz.i18n.numbers import percent, row_count
from dtviz.project import Project
from dtviz.prune.ranking import MOST_LEAVES, MOST_SCORED
from dtviz.tree.conditions import branch_condition
from dtviz.tree.layout import MEAN, WEIGHT

_NOUNS = {
    "en": re.compile(r"(?!cust(?!omer))([a-z]{3,}?)[\W_]?(?:id|no|nr|num|number|code|key|name)?"),
    "zh": re.compile(r"([一-鿿]{2,}?)[\W_]?(?:id|编号|编码|代码|号|名称)?"),
}


def headline_text(finding: Finding, t: Translator, *, brief: bool = False) -> str:
    """What the chosen segments hold, on unseen rows if any have the outcome. `brief` omits their number."""
    found, count = finding.segments, len(finding.chosen)
    rows, facts = finding.sides_of(found.judged), outcome_facts(found, t)
    kind = "number" if found.outcome is None else "class"
    if finding.is_empty:
        return t(f"segments.alike_{kind}", value=value_text(found, found.training.overall), **facts)
    if not rows.weight[0]:
        return t("segments.unreached", count=count)
    facts |= {"count": f"{count:,}", "rows": percent(rows.shares[0])}
    hits = "" if found.outcome is None else percent(rows.cumulative_total[0])
    means = {"mean": value_text(found, rows.value[0]), "everyone": value_text(found, rows.overall)}
    return t(f"segments.finding_{kind}{'_brief' * brief}", hits=hits, **means, **facts)


def verdict_text(finding: Finding, t: Translator) -> str:
    """`It held`, without a full stop. Nothing, where there is nothing to judge or nothing to judge by."""
    return "" if finding.verdict in ("nothing", "unchecked") else t(f"finding.verdict.{finding.verdict}")


def check_text(check: Check, t: Translator) -> str:
    """How the rows were divided, if not at random. Without a full stop."""
    if check.kind == "groups":
        return t("finding.check.groups", count=check.groups, noun=_groups_noun(check, t), column=check.column)
    if check.kind == "time" and isinstance(since := check.since, pd.Timestamp):
        day = {"day": since.day, "month": t(f"finding.month.m{since.month}"), "year": since.year}
        return t("finding.check.dates", column=check.column, **day)
    return (
        t("finding.check.time", column=check.column, since=as_text(check.since))
        if check.kind == "time"
        else ""
    )


def _groups_noun(check: Check, t: Translator) -> str:
    """`customers`, for `customer_id`."""
    found = _NOUNS[t.language].fullmatch(check.column.lower())
    noun = found[1] if found else t("finding.check.any_group")
    return noun if check.groups == 1 else plural(noun)


def check_remark(check: Check, t: Translator) -> str:
    """What a score on these rows must be read with, if anything."""
    if check.learnt:
        return t("finding.check.learnt", rows=check.learnt)
    return (
        t("finding.check.same_period", column=check.column) if check.kind == "random" and check.column else ""
    )


def measured_on(finding: Finding, t: Translator, *, with_verdict: bool = True) -> str:
    """Which rows the finding is from, whether it held, and how many of them had no single leaf."""
    found, check = finding.segments, finding.check
    rows = found.judged
    kind = "unseen" if rows is found.unseen else "training" if found.unseen is None else "no_unseen_hits"
    kind, count = (
        "answers" if kind == "unseen" and check.kind == "answers" else kind,
        row_count(rows.rows.sum()),
    )
    sentences = [t(f"segments.measured.{kind}", rows=count), check_remark(check, t)]
    if kind == "unseen" and (how := check_text(check, t)):
        sentences[0] = t("finding.check.with_rows", check=how, rows=count)
    if with_verdict and (verdict := verdict_text(finding, t)):
        sentences.insert(0, t("finding.sentence", text=verdict))
    if (weight := found.tree.schema.weight) is not None:
        case = (
            "segments"
            if found.unseen is None
            else "segments_unseen"
            if found.unseen.weighted
            else "note_but_file"
        )
        sentences.append(t(f"weights.{case}", column=weight))
    if found.training.odds != 1:
        sentences.append(t("decision.corrected", rate=value_text(found, found.training.overall)))
    if forced := found.training.forced + (found.unseen.forced if found.unseen else 0):
        sentences.append(t("segments.forced", rows=forced))
    return t("compare.between_sentences").join(filter(None, sentences))


def finding_text(finding: Finding, t: Translator) -> str:
    return t("cli.finding", finding=headline_text(finding, t), measured=measured_on(finding, t))


def sizing_text(project: Project, t: Translator) -> str:
    """Why a tree for rates has its size."""
    tree, ranking = project.tree, project.fit.ranking
    assert ranking is not None
    rows = row_count(tree.rows[0])
    if tree.n_leaves == 1:
        sentences = [
            t("segments.nothing_found", rows=rows),
            _nearest_miss(project, t),
            t("finding.what_to_try"),
        ]
        return t("compare.between_sentences").join(filter(None, sentences))
    measure, score = (
        "r2" if ranking.auc is None else "auc",
        float(ranking.score(min(tree.n_leaves, MOST_SCORED))),
    )
    facts = {"leaves": tree.n_leaves, "least": ranking.min_samples_leaf, "score": f"{score:.2f}"}
    most = max(MOST_LEAVES, tree.n_leaves)
    return t(f"segments.sized_by_{measure}", name=project.recipe.learner.name, rows=rows, most=most, **facts)


def _nearest_miss(project: Project, t: Translator) -> str:
    """The root's best question, by the branch of it that is highest."""
    search, outcome = project.search(0), project.outcome_index
    candidate = next((one for one in search.candidates if one.split is not None), None)
    if candidate is None or candidate.split is None:
        return ""
    lines = np.vstack([candidate.branches, search.statistics])
    sizes = lines[:, WEIGHT] if outcome is None else lines.sum(axis=1)
    values = lines[:, MEAN] if outcome is None else lines[:, outcome] / np.where(sizes > 0, sizes, 1)
    branch = int(np.where(sizes > 0, values, -np.inf)[:-1].argmax())
    own, everyone = (
        words.amount_text(search.tree, value) if outcome is None else words.rate_text(value)
        for value in values[[branch, -1]]
    )
    where = words.condition_text(search.tree, branch_condition(candidate.split, branch), t, most=4)
    return t("finding.nearest_miss", condition=where, value=own, everyone=everyone)
